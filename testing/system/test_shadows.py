"""One log line tells of each table in which another registration answers for the mirror."""

import re

import pytest

from harness import STOCK, Oid, mib, wait_until

PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999.9999")
PASS_OVER_ALIASES = f"pass {mib.ifAlias} /bin/true"


def shadows(agent):
    """Asks first, so that the agent has finished what it was doing."""
    agent.value(mib.sysUpTime(0))
    return re.findall(r"netlink mirror: (\S+) is shadowed at (\S+) by (.+), which", agent.log)


@pytest.mark.parametrize(
    ("directive", "table", "oid", "rest"),
    [
        ("pass", "ifXTable", mib.ifAlias, "/bin/true"),
        ("pass_persist", "mibII/iproute", mib.ipRouteMetric1("192.0.2.0"), "/bin/true"),
        ("override", "ifTable", mib.ifType(1), "integer 6"),
    ],
)
def test_a_directive_inside_a_table_is_logged_once(agents, directive, table, oid, rest):
    agent = agents.start(f"{directive} {oid} {rest}")
    assert shadows(agent) == [(table, str(oid), directive)]
    agent.reload()
    assert len(shadows(agent)) == 1


def test_a_shadow_that_comes_back_is_logged_again(agent):
    for config, lines in [(PASS_OVER_ALIASES, 1), ("", 1), (PASS_OVER_ALIASES, 2)]:
        agent.reload(config)
        assert len(shadows(agent)) == lines


def test_a_table_that_stock_lacks_can_be_shadowed_too(agents):
    drops = mib.mirrorHealth(9, 1, 4)
    agent = agents.start(f"netlinkQueues yes\npass {drops} /bin/true")
    assert shadows(agent) == [("nsMirrorQueueTable", str(drops), "pass")]


@pytest.mark.parametrize(
    "config",
    [
        f"pass {PLAYPEN} /bin/true\npass .1.3.6.1.2.1.31 /bin/true\ndisk /\nproc init",
        "netlinkDetail full\nnetlinkQueues yes\nnetlinkVrfs yes\nnetlinkBridges yes",
        f"netlinkMirror no\n{PASS_OVER_ALIASES}",
    ],
    ids=["beside and around", "our own", "no mirror"],
)
def test_what_takes_nothing_from_the_mirror_is_not_logged(agents, config):
    agent = agents.start(config)
    agent.reload()
    assert agent.log_lines(": line ") == []
    assert shadows(agent) == []


def test_a_subagent_is_logged_once_however_often_it_registers(host, agents):
    socket = f"agentXSocket tcp:127.0.0.1:{host.free_port()}\nagentXTimeout 20\n"
    master = agents.start(f"master agentx\n{socket}")
    assert shadows(master) == []
    for mtu in (1111, 2222):
        config = f"{socket}override {mib.ifMtu(1)} integer {mtu}\noverride {mib.ifMtu(2)} integer 1"
        subagent = agents.start(config, build=STOCK, access="", args=["-X", "-I", "override"])
        master.converges(lambda client: client.value(mib.ifMtu(1)), to=mtu)
        subagent.stop()
        wait_until(lambda mtu=mtu: master.value(mib.ifMtu(1)) != mtu, "the subagent to leave")
    [(table, oid, who)] = shadows(master)
    assert (table, oid) == ("ifTable", str(mib.ifMtu(1)))
    assert re.fullmatch(r"AgentX subagent \d+", who)


def test_every_table_that_the_mirror_has_is_put_in_front_of_stocks(agent):
    agent.value(mib.sysUpTime(0))
    assert agent.log_lines("nothing is registered as") == []


def test_a_table_that_is_registered_under_another_name_is_logged(agents):
    agent = agents.start("pass .1.3.6.1.2.1.6.13 /bin/true", args=["-I", "-tcpTable"])
    agent.value(mib.sysUpTime(0))
    assert re.findall(r"nothing is registered as (\S+), so (\S+) answers", agent.log) == [
        ("tcpTable", "pass")
    ]
