"""Whatever check-asan excuses, a sanitized stock does too."""

import contextlib
from pathlib import Path

import pytest

import smoke
from harness import AgentError, Agents, Build, Host, Oid, wait_until
from system import test_sets as sets

SCOPE_ZONES = Oid(".1.3.6.1.2.1.4.36")
IF_STATS = Oid(".1.3.6.1.2.1.4.31.3.1.3")
PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999.9999.1")
MONITOR = (
    "createUser internal SHA authentic\nrouser internal\niquerySecName internal\n"
    f"monitor -r 1 watch {smoke.SYS_UP_TIME} > 0"
)
SUPPRESSIONS = Path(__file__).with_name("suppressions")
EXCUSED = [
    line.partition(":")[2]
    for file in sorted(SUPPRESSIONS.iterdir())
    for line in file.read_text().splitlines()
    if not line.startswith("#")
]


def reload_with_extend(host, start):
    start("extend x /bin/true").reload()


def interleaved_addresses(host, start):
    links = ("up0", "wire0")
    host.ip(f"addr add fe80::{n}/64 dev {links[n % 2]} nodad" for n in range(1, 21))
    start().walk(SCOPE_ZONES)


def link_named_like_an_index(host, start):
    host.ip("link add 1 type veth")
    start().walk(IF_STATS)


def link_fades_out(host, start):
    agent = start("interface_fadeout 1")
    host.ip("link del up0")
    wait_until(lambda: len(agent.column(smoke.IF_DESCR)) == 1, "the link to fade out")


def monitor(host, start):
    agent = start(MONITOR)
    with contextlib.suppress(AgentError):
        wait_until(agent.check, "a report")
    # It answers once it has written the whole stack.
    agent.value(smoke.SYS_UP_TIME)


def monitor_until_exit(host, start):
    """With UBSan's report excused, so that the agent is let to reach its leak check."""
    excuses = f"suppressions={SUPPRESSIONS}/ubsan"
    agent = start(MONITOR, env={"UBSAN_OPTIONS": excuses}, args=["-Ddisman:event:trigger"])
    wait_until(lambda: agent.log_lines("Running trigger"), "the trigger to run")


def inform_probe(host, start):
    start("trapsess -Ci -v3 -l noAuthNoPriv -u informer -t 1 -r 0 127.0.0.1:16200")


def notify_row_until_exit(host, start):
    start('snmpNotifyTable "all" "tag" 1 3 1')


def subagent_until_exit(host, start):
    socket = f"agentXSocket tcp:127.0.0.1:{host.free_port()}\n"
    master = start(f"master agentx\n{socket}")
    config = f"{socket}override {PLAYPEN} integer 7"
    # The subagent has a leak of its own, whose report would replace the master's.
    start(config, access="", args=["-X", "-I", "override"], env={"LSAN_OPTIONS": "detect_leaks=0"})
    wait_until(lambda: master.value(PLAYPEN), "the subagent to register")
    master.stop()


SCENARIOS = {
    "agent/extend.c": reload_with_extend,
    "_snarf_zoneindex_entry": interleaved_addresses,
    "_systemstats_v6_load_ifstats": link_named_like_an_index,
    "_ssll_insert": link_fades_out,
    "mteTrigger_run": monitor_until_exit,
    "netsnmp_iquery_session": monitor_until_exit,
    "parse_snmpNotifyTable": notify_row_until_exit,
    "register_agentx_list": subagent_until_exit,
    "snmpv3_verify_msg": monitor,
    "asn1.c": inform_probe,
}


@pytest.mark.parametrize("excused", EXCUSED)
def test_stock_shows_it(settings, excused):
    stock = Build("stock", settings.build / "asan-stock")
    with pytest.raises(AgentError) as report, Host() as host, Agents(host) as agents:
        sets.furnish(host)
        SCENARIOS[excused](host, lambda *args, **kw: agents.start(*args, build=stock, **kw))
    assert excused in str(report.value)
