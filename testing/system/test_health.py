"""NET-SNMP-NETLINK-MIRROR-MIB tells the truth about the mirror."""

import ast
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from churn import health, scripts
from churn.background import stopped
from churn.compare import NO_FADEOUT, converges
from harness import PATCHED, STOCK, TRACE, Oid, mib, wait_until
from system import queueing
from system.package_state import package_options

MIB_FILE = Path(__file__).resolve().parents[2] / "mibs" / "NET-SNMP-NETLINK-MIRROR-MIB.txt"
PATCH_SET = mib.mirrorHealth(11, 0)
IPV4_ROUTE_DUMP = 24 | socket.AF_INET << 16
SMI_TYPES = {
    "Enumeration": "INTEGER",
    "Integer32": "INTEGER",
    "DisplayString": "STRING",
    "SnmpAdminString": "STRING",
    "TimeStamp": "TimeTicks",
}


@pytest.fixture
def host(host):
    host.add_uplink()
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    return host


@pytest.fixture
def following(host, agents, shim):
    agent = agents.start(NO_FADEOUT, env=shim.env, args=[TRACE])
    converges(agent, host)
    health.comes_into_sync(agent)
    return agent


def test_the_mirror_is_on_with_no_reason_to_give(agent):
    assert agent.value(mib.mirrorMode(0)) == mib.MIRROR
    assert agent.value(mib.mirrorFallbackReason(0)) == b""


def test_a_fallback_gives_the_reason_that_the_log_gives(agents):
    agent = agents.start("netlinkMirror no")
    assert agent.value(mib.mirrorMode(0)) == mib.LOADERS
    reason = agent.value(mib.mirrorFallbackReason(0)).decode()
    assert "netlinkMirror" in reason
    assert len(agent.log_lines(reason)) == 1
    assert mib.IN_SYNC not in health.by_store(agent, mib.mirrorStoreState).values()


@pytest.fixture
def patch_set():
    script = (MIB_FILE.parents[1] / "configure.ac").read_text()
    return " ".join(re.search(r"AC_INIT\(\[(.+)\], \[(.+)\]\)", script).groups())


@pytest.mark.parametrize("mirror", ["yes", "no"])
def test_the_mib_and_the_first_log_line_name_the_patch_set(agents, patch_set, mirror):
    agent = agents.start(f"netlinkMirror {mirror}\nnoSuchDirective 1")
    assert agent.value(PATCH_SET) == patch_set.encode()
    assert agent.log_lines()[0] == f"Patch set: {patch_set}"


def test_the_version_banner_is_stocks_with_one_more_line(host, patch_set):
    ours, stocks = (host.run(each.program("snmpd"), "-v").split("\n") for each in (PATCHED, STOCK))
    assert ours.pop(2).split(maxsplit=2) == ["Patch", "set:", patch_set]
    assert ours == stocks


def test_routes_and_neighbours_are_followed_from_their_first_request(agent):
    def states():
        return list(health.by_store(agent, mib.mirrorStoreState).values())

    assert states() == [mib.IN_SYNC, mib.IN_SYNC, mib.NOT_FOLLOWED, mib.NOT_FOLLOWED]
    agent.value(mib.inetCidrRouteNumber(0))
    assert states() == [mib.IN_SYNC, mib.IN_SYNC, mib.IN_SYNC, mib.NOT_FOLLOWED]
    agent.value(mib.ipNetToPhysicalType(1, 1, 4, "192.0.2.7"))
    assert states() == [mib.IN_SYNC] * 4


def test_routes_always_follows_routes_from_the_start(agents):
    agent = agents.start("netlinkRoutes always")
    assert agent.value(mib.mirrorStoreState(mib.ROUTE_STORE)) == mib.IN_SYNC


@pytest.mark.parametrize(
    ("store", "additions", "deletions"),
    [
        (mib.LINK_STORE, scripts.links(10), [f"link del group {scripts.GROUP}"]),
        (mib.ADDRESS_STORE, *(scripts.addresses(verb, range(10)) for verb in ("add", "del"))),
        (mib.ROUTE_STORE, *(scripts.ipv4_routes(verb, range(10)) for verb in ("add", "del"))),
        (mib.NEIGHBOUR_STORE, *(scripts.neighbours(verb, range(10)) for verb in ("add", "del"))),
    ],
    ids=["links", "addresses", "routes", "neighbours"],
)
def test_rows_and_events_are_counted(host, following, store, additions, deletions):
    rows, events = mib.mirrorStoreRows(store), mib.mirrorStoreEvents(store)
    rows_before, events_before = following.value(rows), following.value(events)
    host.ip(additions)
    following.converges(lambda client: client.value(rows), rows_before + 10)
    host.ip(deletions)
    following.converges(lambda client: client.value(rows), rows_before)
    assert following.value(events) >= events_before + 20
    assert health.total(following, mib.mirrorStoreOverruns) == 0


def test_a_resync_shows_while_it_lasts_and_is_recorded(host, following, shim):
    def routes(column):
        return following.value(column(mib.ROUTE_STORE))

    def clock():
        return following.value(mib.sysUpTime(0))

    resyncs, began, logged = routes(mib.mirrorStoreResyncs), clock(), len(following.log)
    with shim.during("hold-dump", IPV4_ROUTE_DUMP):
        with stopped(following):
            shim.set("lose-event")
            host.ip(scripts.EVENT_FOR_EACH_SOCKET)
        wait_until(lambda: shim.strikes("hold-dump"), "the dump to start")
        following.converges(lambda _: routes(mib.mirrorStoreState), mib.RESYNCING)
        held = clock()
        wait_until(lambda: clock() > held + 30, "300 ms to pass")
    health.comes_into_sync(following)

    assert routes(mib.mirrorStoreOverruns) >= 1
    assert routes(mib.mirrorStoreResyncs) > resyncs
    assert began <= routes(mib.mirrorStoreLastResync) <= clock()
    assert 300 <= routes(mib.mirrorStoreLastResyncLength) <= 10 * (clock() - began + 1)
    explanations = [line for line in following.log[logged:].splitlines() if "netlinkMirror" in line]
    assert any("routes" in line for line in explanations), explanations


def test_walks_of_an_idle_host_cause_no_resync(following):
    columns = (mib.mirrorStoreResyncs, mib.mirrorStoreOverruns)
    before = [health.by_store(following, column) for column in columns]
    for table in (mib.ifTable, mib.ipAddressTable, mib.inetCidrRouteTable):
        following.walk(table)
    assert [health.by_store(following, column) for column in columns] == before


@pytest.fixture
def smi(tmp_path):
    """Runs a libsmi tool on our MIB. Debian ships the IETF's base modules only with erlang-snmp."""
    base_modules = list(Path("/usr/lib/erlang/lib").glob("snmp-*/mibs/*.mib"))
    if not base_modules or not shutil.which("smilint"):
        pytest.skip("smitools and erlang-snmp are not both installed")
    for module in base_modules:
        shutil.copy(module, tmp_path / module.stem)
    shutil.copy(next(STOCK.prefix.rglob("NET-SNMP-MIB.txt")), tmp_path)

    def run(*command):
        done = subprocess.run(
            [*command, "-c", os.devnull, MIB_FILE],
            env=os.environ | {"SMIPATH": str(tmp_path)},
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stdout + done.stderr

    return run


def test_the_mib_is_clean_under_smilint(smi):
    assert [line for line in smi("smilint", "-l6").splitlines() if MIB_FILE.name in line] == []


def test_the_agent_serves_the_objects_and_types_of_the_mib(smi, host, agents):
    queueing.tc(host, ["qdisc add dev up0 root pfifo"])
    queueing.track_connections(host, 9)
    config = "netlinkQueues yes\nnetlinkConntrack yes\nnetlinkStableIndexes yes"
    agent = agents.start(config, args=package_options())
    dump = smi("smidump", "-q", "-k", "-fpython")
    nodes = ast.literal_eval(dump.partition("\nMIB = ")[2])["nodes"].values()
    declared = {}
    for node in nodes:
        if node.get("access") == "readonly":
            syntax = node["syntax"]["type"]
            name = syntax.get("name") or syntax["basetype"]
            declared[Oid(node["oid"])] = SMI_TYPES.get(name, name)
    served = {
        Oid(oid[: -2 if oid.within(queueing.QUEUE_TABLE) else -1]): value.type
        for oid, value in agent.walk(mib.mirrorHealth)
    }
    assert served == declared
