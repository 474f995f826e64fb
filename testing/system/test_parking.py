"""A request that must wait for the kernel is parked, and everyone else is served meanwhile.

The shim holds what the request waits for, so the tests rest on order and not on speed.
"""

import os
import re
import socket
import struct
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from churn import ber
from churn.compare import FULL_DETAIL
from churn.shim import NEIGHBOUR_DUMP, ROUTE_DUMP
from compare import walk
from compare.addresses import inet_address
from harness import DEADLINE, LINKS, ROUTES, STOCK, Oid, mib, wait_until
from system import tracing
from system.manager import GEN_ERR, NO_ERROR, V1, get, get_bulk, get_next, put

LOAD_SECONDS, NEWER_SAMPLE_SECONDS, MOST_PARKED = 5, 0.1, 256
UP0 = 3
DESTROY = 6
GATEWAY = "192.0.2.2"
NEXT_HOP = mib.ipRouteNextHop("198.51.100.0")
NEIGHBOUR = mib.ipNetToMediaPhysAddress(UP0, GATEWAY)
HOST_ROUTE_STATUS = mib.inetCidrRouteStatus(
    inet_address("203.0.113.7"), 32, (2, 0, 0), inet_address(GATEWAY)
)
#: A walk of ipAddrTable, which is loaded, runs on into ipRouteTable.
INTO_ROUTES = get_bulk(mib.ipAdEntBcastAddr, repetitions=16)
PARKED, TIMED_OUT = mib.mirrorRequestsParked(0), mib.mirrorRequestsTimedOut(0)
FRAME = b"\xff" * 6 + b"\x02\0\0\0\0\x01\x88\xb5" + bytes(86)
NARROW_VIEW = f"""
view narrow included .1
view narrow excluded {mib.ipRouteDest("192.0.2.0")}
view narrow excluded {mib.ipRouteIfIndex}
rocommunity narrow 127.0.0.1 -V narrow
"""
USER = "createUser operator SHA authentic AES confidential\nrouser operator priv\n"
V3 = ["-v3", "-uoperator", "-lauthPriv", "-aSHA", "-Aauthentic", "-xAES", "-Xconfidential"]


@pytest.fixture
def host(host):
    host.add_uplink()
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    host.ip(f"""
        route add 198.51.100.0/24 via {GATEWAY}
        route add 203.0.113.7/32 via {GATEWAY}
        neigh add {GATEWAY} dev up0 lladdr 02:00:00:00:00:02
    """)
    return host


@pytest.fixture
def start(agents, shim):
    def with_shim(config="", **options):
        # Without a sanitizer, glibc's scribbling on freed memory is what shows a use of it.
        return agents.start(config, env=shim.env | {"MALLOC_PERTURB_": "165"}, **options)

    return with_shim


@pytest.fixture
def agent(start):
    return start()


@pytest.fixture
def manager(agent, connect):
    ready = connect(agent)
    ready.catch_up()
    return ready


def held_routes(shim):
    return shim.during("hold-dump", ROUTE_DUMP)


def assert_others_are_served(manager):
    others = get(mib.ifName(UP0), mib.ipAdEntIfIndex("192.0.2.1"), mib.ifMtu(UP0))
    assert manager.values(manager.send(others)) == [b"up0", UP0, 1500]


FIRST_REQUESTS = {
    "get": get(NEXT_HOP),
    "get-absent": get(mib.ipRouteNextHop("10.9.9.0")),
    "get-from-two-tables": get(mib.ipRouteType("198.51.100.0"), HOST_ROUTE_STATUS),
    "getnext": get_next(mib.ipRouteNextHop("192.0.2.0")),
    "getnext-from-the-table-before": get_next(mib.ipAddrTable(2)),
    "getbulk-from-the-table-before": INTO_ROUTES,
    "get-mixed": get(mib.ifName(UP0), NEXT_HOP, mib.ipAdEntIfIndex("192.0.2.1"), NEIGHBOUR),
    "getnext-mixed": get_next(mib.ifName, mib.ipRouteNextHop, mib.ipAdEntAddr, mib.atPhysAddress),
    "getbulk-mixed": get_bulk(mib.ifDescr, mib.ipAdEntBcastAddr, mib.ipRouteDest, repetitions=7),
    "v1-get": get(mib.ifName(UP0), NEXT_HOP)._replace(version=V1),
    "v1-get-absent": get(mib.ifName(UP0), mib.ipRouteNextHop("10.9.9.0"))._replace(version=V1),
    "v1-getnext": get_next(mib.ipAddrTable(2))._replace(version=V1),
    "view-getnext": get_next(mib.ipAddrTable(2))._replace(community=b"narrow"),
    "view-getbulk": INTO_ROUTES._replace(community=b"narrow"),
}


class TestAFirstLoad:
    @pytest.mark.parametrize("name", FIRST_REQUESTS)
    def test_others_go_first_and_the_answer_is_stocks(self, agents, start, connect, shim, name):
        stock = connect(agents.start(NARROW_VIEW, build=STOCK))
        right = stock.answer(stock.send(FIRST_REQUESTS[name]))
        manager = connect(start(NARROW_VIEW))
        with held_routes(shim):
            parked = manager.park(FIRST_REQUESTS[name])
            assert_others_are_served(manager)
            assert parked not in manager.answers
        assert manager.answer(parked) == right
        assert manager.value(PARKED) >= 1
        assert manager.value(TIMED_OUT) == 0

    def test_of_neighbours(self, manager, shim):
        with shim.during("hold-dump", NEIGHBOUR_DUMP):
            parked = manager.park(get(NEIGHBOUR))
            assert_others_are_served(manager)
        assert manager.values(parked) == [bytes.fromhex("020000000002")]

    def test_behind_the_rtnl_lock(self, manager, shim):
        with shim.during("hold-rtnl"):
            parked = manager.park(get(NEXT_HOP))
            assert_others_are_served(manager)
        assert manager.values(parked) == [GATEWAY]

    def test_for_snmpv3(self, start, connect, shim):
        agent = start(USER)
        manager = connect(agent)
        with ThreadPoolExecutor(1) as background:
            with held_routes(shim):
                request = background.submit(agent.using(*V3).value, NEXT_HOP)
                wait_until(lambda: manager.value(PARKED), "the request to be parked")
                assert_others_are_served(manager)
                assert not request.done()
            assert request.result() == GATEWAY

    def test_that_outlasts_the_deadline(self, manager, shim):
        assert (manager.value(PARKED), manager.value(TIMED_OUT)) == (0, 0)
        with held_routes(shim):
            began = time.monotonic()
            parked = manager.park(get(NEXT_HOP))
            assert (manager.value(PARKED), manager.value(TIMED_OUT)) == (1, 0)
            bulk = manager.park(INTO_ROUTES)
            assert manager.answer(parked).status == GEN_ERR
            assert time.monotonic() - began > 0.9 * LOAD_SECONDS
            # An answer that skipped the table would pass for an empty one.
            assert manager.answer(bulk).status == GEN_ERR
            assert (manager.value(PARKED), manager.value(TIMED_OUT)) == (2, 2)
            assert manager.value(mib.mirrorLongestStall(0)) < 900 * LOAD_SECONDS
        assert manager.value(NEXT_HOP) == GATEWAY

    def test_is_joined_by_retransmissions(self, host, agent, manager, shim):
        with tracing.traced(host, agent, "-e", "trace=sendto,sendmsg") as trace:
            with held_routes(shim):
                first = manager.park(get(NEXT_HOP))
                wait_until(lambda: shim.strikes("hold-dump"), "the dump to start")
                again = manager.park(get(NEXT_HOP), copies=10)
            assert manager.values(first) == manager.values(again) == [GATEWAY]
            manager.catch_up()
        dumps = [tracing.TYPES.get(kind, kind) for kind in tracing.DUMP.findall(trace.read_text())]
        # One for each family, and on a slow machine the first audit's.
        assert 1 <= dumps.count("RTM_GETROUTE") <= 4

    def test_with_more_requests_than_can_be_parked(self, agent, connect, shim):
        """Several managers share them, so that no socket's buffer overflows."""
        sent = []
        with held_routes(shim):
            for _ in range(10):
                manager = connect(agent)
                sent += [(manager, manager.send(get(NEXT_HOP))) for _ in range(30)]
                manager.catch_up()
            at_once = [number in manager.answers for manager, number in sent]
        excess = len(sent) - MOST_PARKED
        assert at_once == [False] * MOST_PARKED + [True] * excess
        answers = [manager.answer(number) for manager, number in sent]
        assert [one.status for one in answers] == [NO_ERROR] * MOST_PARKED + [GEN_ERR] * excess
        assert all(one.values == [GATEWAY] for one in answers[:MOST_PARKED])
        assert manager.value(PARKED) == MOST_PARKED


class TestASample:
    @pytest.fixture
    def tap0(self, host, agent, manager):
        """A link whose speed and counters have been read, but too long ago."""
        host.ip("tuntap add tap0 mode tap\nlink set tap0 up")
        self.wire, index = host.attach("tap0"), host.index("tap0")
        host.run("ethtool", "-s", "tap0", "speed", "2500", "duplex", "full", "autoneg", "off")
        agent.put((mib.nsCacheTimeout(mib.ifTable), "i", 1))
        agent.converges(lambda _: manager.value(mib.ifHighSpeed(index)), to=2500)
        assert manager.value(mib.ifHCInOctets(index)) == 0
        time.sleep(1.1)
        return index

    def test_that_comes_late_is_waited_for(self, host, manager, shim, tap0):
        timed_out = manager.value(TIMED_OUT)
        with shim.during("hold-rtnl"):
            host.run("ethtool", "-s", "tap0", "speed", "100")
            parked = manager.park(get(mib.ifName(tap0), mib.ifHighSpeed(tap0)))
            assert_others_are_served(manager)
        values = manager.values(parked)
        # A very slow machine reaches the deadline all the same.
        assert values == [b"tap0", 100 if manager.value(TIMED_OUT) == timed_out else 2500]

    def test_that_never_comes_gives_way_to_the_last(self, host, agent, manager, shim, tap0):
        before = manager.value(PARKED), manager.value(TIMED_OUT)
        with shim.during("hold-rtnl"):
            host.run("ethtool", "-s", "tap0", "speed", "100")
            began = time.monotonic()
            assert manager.values(manager.park(get(mib.ifHighSpeed(tap0)))) == [2500]
            assert time.monotonic() - began > 0.9 * NEWER_SAMPLE_SECONDS
            assert manager.value(PARKED) == before[0] + 1
            assert manager.value(TIMED_OUT) == before[1] + 1
        agent.converges(lambda _: manager.value(mib.ifHighSpeed(tap0)), to=100)

    def test_that_is_the_first_outwaits_the_lock(self, manager, shim):
        """An error would end the whole walk, and name the table from which it came."""
        with shim.during("hold-rtnl"):
            parked = manager.park(get_bulk(mib.tcpConnTable, repetitions=25))
            wait_until(lambda: shim.strikes("hold-rtnl"), "dot3StatsTable to be reached")
            time.sleep(1)
            assert_others_are_served(manager)
        answer = manager.answer(parked)
        # A very slow machine reaches the deadline all the same.
        assert answer.status == NO_ERROR or manager.value(mib.sysUpTime(0)) > 100 * LOAD_SECONDS
        assert answer.status != NO_ERROR or answer.oids[-1].within(mib.dot3StatsTable)

    def test_that_never_came_is_an_error(self, host, agent, manager, shim):
        with shim.during("hold-rtnl"):
            host.ip("link add new0 index 50 up type veth")
            agent.converges(lambda _: manager.value(mib.ifName(50)), to=b"new0")
            assert manager.answer(manager.park(get(mib.ifHighSpeed(50)))).status == GEN_ERR
            assert manager.value(TIMED_OUT) == 1
        speed = get(mib.ifHighSpeed(50))
        agent.converges(lambda _: manager.answer(manager.send(speed)).values, to=[10_000])

    def test_of_a_link_that_is_deleted_meanwhile(self, host, start, connect, shim):
        agent = start("interface_fadeout 0")
        manager = connect(agent)
        manager.catch_up()
        with shim.during("hold-rtnl"):
            host.ip("link add new0 index 50 up type veth")
            agent.converges(lambda _: manager.value(mib.ifName(50)), to=b"new0")
            parked = manager.park(get(mib.ifHighSpeed(50)))
            host.ip("link del new0")
            agent.converges(lambda _: manager.value(mib.ifName(50)), to=None)
        answer = manager.answer(parked)
        assert answer.values == [None]
        assert answer.status == NO_ERROR or manager.value(TIMED_OUT) == 1

    def test_of_counters_needs_no_lock(self, agent, manager, shim, tap0):
        with shim.during("hold-rtnl"):
            for frames in (1, 2):
                os.write(self.wire, FRAME)
                agent.converges(
                    lambda _: manager.value(mib.ifHCInOctets(tap0)), to=frames * len(FRAME)
                )
            assert shim.strikes("hold-rtnl")


class TestASet:
    def test_that_destroys_a_route_lists_no_others(self, host, manager, shim):
        assert manager.value(HOST_ROUTE_STATUS) == 1
        with held_routes(shim):
            assert manager.answer(manager.send(put(HOST_ROUTE_STATUS, DESTROY))).status == NO_ERROR
        assert "203.0.113.7" not in host.run("ip", "route")

    def test_overtakes_a_parked_read_of_anything_else(self, manager, shim):
        with held_routes(shim):
            parked = manager.park(get(mib.ifAlias(UP0), NEXT_HOP))
            assert manager.values(manager.send(put(mib.ifAlias(UP0), b"uplink"))) == [b"uplink"]
            assert manager.value(mib.ifAlias(UP0)) == b"uplink"
            assert parked not in manager.answers
        assert manager.values(parked) == [b"", GATEWAY]

    def test_and_reads_that_wait_do_not_add_up_their_deadlines(self, manager, shim):
        with held_routes(shim):
            began = time.monotonic()
            requests = [get(HOST_ROUTE_STATUS), put(HOST_ROUTE_STATUS, DESTROY)] * 3
            numbers = [manager.send(request) for request in requests]
            assert all(manager.answer(number).status != NO_ERROR for number in numbers)
            # Each but the first ones gets a second more. They would take 30 s in turn.
            assert time.monotonic() - began < 4 * LOAD_SECONDS
            assert manager.value(mib.mirrorLongestStall(0)) > 900 * LOAD_SECONDS
            assert manager.value(TIMED_OUT) == len(requests)

    @pytest.mark.parametrize("load_ends", [True, False], ids=["loaded", "timed-out"])
    def test_that_needs_the_routes_loaded(self, host, agent, manager, shim, load_ends):
        with held_routes(shim):
            change = manager.send(put(HOST_ROUTE_STATUS, DESTROY))
            wait_until(lambda: shim.strikes("hold-dump"), "the dump to start")
            assert_others_are_served(manager)
            assert manager.values(manager.send(put(mib.ifAlias(UP0), b"uplink"))) == [b"uplink"]
            assert change not in manager.answers
            if not load_ends:
                manager.answer(change)
        assert (manager.answer(change).status == NO_ERROR) == load_ends
        assert bool(host.ip_json("route show 203.0.113.7")) != load_ends
        agent.converges(ROUTES, to=host.routes)


def test_a_monitor_of_a_table_that_is_not_loaded_is_parked(host, start, connect, shim):
    with host.socket() as sink:
        sink.bind(("127.0.0.1", port := host.free_port()))
        sink.settimeout(DEADLINE)
        with held_routes(shim):
            agent = start(
                "createUser internal SHA authentic\nrouser internal\niquerySecName internal\n"
                f"trap2sink 127.0.0.1:{port} public\nmonitor -r 1 watch {mib.ipRouteType} == 4"
            )
            wait_until(lambda: shim.strikes("hold-dump"), "the monitor's query")
            manager = connect(agent)
            assert manager.value(PARKED) >= 1
        (encoded,) = ber.contents(ber.encode_name(mib.ipRouteType("198.51.100.0")))
        traps = (sink.recv(2000) for _ in range(6))
        assert any(b"watch" in trap and encoded in trap for trap in traps)


@pytest.mark.parametrize(
    "hold", [("hold-dump", ROUTE_DUMP), ("hold-rtnl", 1)], ids=["dump", "rtnl"]
)
class TestASignal:
    @pytest.fixture
    def agent(self, start):
        """The override splits the table's registration, and a reload frees the parts."""
        return start(f"override {mib.ipRouteMetric1('192.0.2.0')} integer 9")

    def test_sighup_has_each_parked_read_served_anew(self, host, agent, manager, shim, hold):
        requests = get(NEXT_HOP), INTO_ROUTES
        with shim.during(*hold):
            parked = [manager.park(request) for request in requests]
            agent.reload("")
            assert_others_are_served(manager)
        answers = [manager.answer(number) for number in parked]
        agent.converges(ROUTES, to=host.routes)
        for request, answer in zip(requests, answers, strict=True):
            assert answer == manager.answer(manager.send(request))

    def test_sigterm_ends_the_agent_cleanly(self, agent, manager, shim, hold):
        with ThreadPoolExecutor(1) as background:
            with shim.during(*hold):
                manager.park(get(NEXT_HOP))
                manager.park(INTO_ROUTES)
                manager.park(put(HOST_ROUTE_STATUS, DESTROY))
                manager.park(get(HOST_ROUTE_STATUS))
                stopping = background.submit(agent.stop)
                wait_until(lambda: agent.log_lines("shutting down"), "the signal to take effect")
            stopping.result()


@pytest.mark.parametrize("reset", [False, True], ids=["fin", "reset"])
def test_a_tcp_manager_hangs_up_while_parked(start, connect, shim, reset):
    agent = start(transport="tcp")
    staying, leaving = connect(agent), connect(agent)
    with held_routes(shim):
        leaving.park(INTO_ROUTES)
        leaving.park(get(NEXT_HOP))
        parked = staying.park(get(NEXT_HOP))
        leaving.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", reset, 0))
        leaving.close()
        staying.catch_up()
        # It gets the descriptor of the one that left, and must not get its answers.
        newcomer = connect(agent)
        newcomer.catch_up()
    assert staying.values(parked) == [GATEWAY]
    assert newcomer.value(NEXT_HOP) == GATEWAY
    assert len(newcomer.answers) == 2
    wait_until(lambda: newcomer.value(mib.mirrorRequestsWaiting(0)) == 0, "every request to end")


class TestAsAnAgentxSubagent:
    @pytest.fixture
    def start_master(self, host, agents):
        self.agentx = f"agentXSocket tcp:127.0.0.1:{host.free_port()}\n"
        config = f"master agentx\n{self.agentx}agentXTimeout {DEADLINE:.0f}\nagentXRetries 0"
        return lambda: agents.start(config, build=STOCK, args=["-I", "vacm_conf,system_mib"])

    @pytest.fixture
    def master(self, start_master):
        return start_master()

    @pytest.fixture
    def subagent(self, master, start):
        agent = start(f"{self.agentx}agentXPingInterval 1", access="", args=["-X"])
        # It first logs its version on connecting, when it has yet to register its tables.
        wait_until(lambda: len(agent.log_lines("NET-SNMP version")) > 1, "the subagent to start")
        return agent

    @pytest.mark.usefixtures("subagent")
    def test_others_go_first(self, master, connect, shim):
        manager, requests = connect(master), (get(NEXT_HOP), INTO_ROUTES)
        with held_routes(shim):
            parked = [manager.park(request) for request in requests]
            assert_others_are_served(manager)
            assert not manager.answers.keys() & parked
        assert manager.values(parked[0]) == [GATEWAY]
        assert mib.ipRouteDest("198.51.100.0") in manager.answer(parked[1]).oids
        assert manager.answer(parked[1]) == manager.answer(manager.send(INTO_ROUTES))
        assert manager.value(TIMED_OUT) == 0

    def test_the_master_goes_away(self, host, start_master, master, subagent, connect, shim):
        manager = connect(master)
        with held_routes(shim):
            manager.park(get(NEXT_HOP))
            manager.park(get_next(mib.ipRouteDest))
            assert_others_are_served(manager)
            master.kill()
            wait_until(lambda: subagent.log_lines("disconnected"), "the subagent to notice")
        successor = start_master()
        wait_until(lambda: len(subagent.log_lines("subagent connected")) > 1, "the new session")
        successor.converges(ROUTES, to=host.routes)
        successor.converges(lambda agent: agent.value(mib.ifAlias(UP0)), to=b"")
        successor.put((mib.ifAlias(UP0), "s", "uplink"))
        assert successor.value(mib.ifAlias(UP0)) == b"uplink"
        # First, since stock crashes if its master leaves while it is still registering.
        subagent.stop()

    def test_the_master_goes_away_during_a_set(self, master, subagent, connect, shim):
        manager = connect(master)
        with held_routes(shim):
            manager.send(
                put(mib.inetCidrRouteStatus(1, 4, "10.9.0.0", 16, 2, 0, 0, 1, 4, GATEWAY), 6)
            )
            wait_until(lambda: shim.strikes("hold-dump"), "the SET to ask for the routes")
            master.kill()
            wait_until(lambda: subagent.log_lines("disconnected"), "the subagent to notice")
        time.sleep(0.5)  # For the SET to end, which shows nowhere.
        subagent.check()


def test_a_script_that_blocks_shows_as_a_stall(agents):
    """As it does without the mirror."""
    began = time.monotonic()
    agent = agents.start("netlinkMirror no\nextend slow /bin/sleep 1")
    stall = mib.mirrorLongestStall(0)
    before = agent.value(stall)
    nsExtendResult = Oid(".1.3.6.1.4.1.8072.1.3.2.3.1.4")
    assert agent.value(nsExtendResult(4, b"slow")) == 0
    after = agent.value(stall)
    assert 950 <= after <= 1000 * (time.monotonic() - began)
    assert after >= before
    assert agent.value(stall) >= after, "reading it must not reset it"


@pytest.mark.parametrize("hardware", ["virtual", "older-than-ethtool"])
def test_the_main_thread_asks_the_kernel_nothing_that_takes_the_rtnl_lock(
    host, start, shim, hardware
):
    old = hardware == "older-than-ethtool"
    for fault in ("old-hardware", "no-ethtool-netlink"):
        shim.set(fault, old)
    agent = start(FULL_DETAIL)
    assert agent.value(mib.mirrorMode(0)) == mib.MIRROR
    with tracing.traced(host, agent, "-e", "trace=ioctl,sendto,sendmsg") as trace:
        host.ip("link add new0 up type veth\nroute add ::/0 via 2001:db8::2 expires 5000")
        agent.converges(LINKS, to=host.links)
        walk(agent)
        host.ip("link set up0 down")
        agent.reload()
        walk(agent)
    locking = re.compile(r"^(\d+) .*?(SIOCGMII|SIOCETHTOOL|nlmsg_type|AF_NETLINK).*", re.MULTILINE)
    calls = list(locking.finditer(trace.read_text()))
    assert [call[0][:200] for call in calls if int(call[1]) == agent.pid] == []
    # On old hardware the shim refuses SIOCETHTOOL before the kernel sees it.
    assert ("SIOCGMII" if old else "SIOCETHTOOL") in {call[2] for call in calls}
