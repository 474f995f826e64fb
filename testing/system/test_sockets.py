"""TCP's and UDP's tables equal stock's and the kernel's, and nobody waits for them."""

import contextlib
import itertools
import random
import socket
import subprocess
from socket import AF_INET, AF_INET6, SOCK_DGRAM, SOCK_STREAM

import pytest

from compare import differences, walk
from compare.addresses import inet_address
from harness import DEADLINE, STOCK, Oid, SnmpError, mib, wait_until
from system.manager import GEN_ERR, Manager, get, get_next
from system.pair import assert_none

TABLES = (
    mib.tcpConnTable,
    mib.tcpConnectionTable,
    mib.tcpListenerTable,
    mib.udpTable,
    mib.udpEndpointTable,
)
#: Stock registers IPV6-TCP-MIB's and IPV6-UDP-MIB's tables, but leaves them empty on Linux.
GROUPS = (mib.mib2(6), mib.mib2(7))
LISTEN, SYN_SENT, ESTABLISHED, FIN_WAIT2, CLOSE_WAIT, TIME_WAIT = 2, 3, 5, 7, 8, 11
DELETE_TCB = 12
#: As Debian runs it. Otherwise the agent has a listener of its own.
NO_SMUX = ("-I", "-smux")


class Sockets(contextlib.ExitStack):
    """Sockets on a host, which last until the test ends."""

    def __init__(self, host):
        super().__init__()
        self.host = host
        self.opened = []

    def bound(self, address, port, kind=SOCK_STREAM):
        made = self.host.socket(AF_INET6 if ":" in address else AF_INET, kind)
        made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        made.bind((address, port))
        self.opened.append(self.enter_context(made))
        return made

    def listener(self, address, port):
        (made := self.bound(address, port)).listen()
        made.settimeout(DEADLINE)
        return made

    def connection(self, listener, address, port):
        client = self.bound(address, port)
        client.connect((address, listener.getsockname()[1]))
        self.opened.append(server := self.enter_context(listener.accept()[0]))
        return client, server

    def hand_over(self):
        """To a process on the host, whose id is returned."""
        held = [one for one in self.opened if one.fileno() >= 0]
        holder = subprocess.Popen(
            self.host.command(["sh", "-c", "echo; exec cat"]),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[one.fileno() for one in held],
        )
        self.enter_context(holder).stdout.readline()
        for one in held:
            one.close()
        return holder.pid


@pytest.fixture
def agent(agents):
    return agents.start(args=NO_SMUX)


@pytest.fixture
def sockets(host):
    with Sockets(host) as made:
        yield made


def end(address, port):
    return Oid(inet_address(address))(port)


def open_every_kind(host, sockets):
    host.add_uplink()
    host.ip("neigh add 192.0.2.9 dev up0 lladdr 02:00:00:00:00:09")
    for address in ("127.0.0.1", "192.0.2.1", "::1", "2001:db8::1"):
        listener = sockets.listener(address, 256)
        sockets.connection(listener, address, 255)
        sockets.connection(listener, address, 40_001)[0].shutdown(socket.SHUT_WR)
        for closing in sockets.connection(listener, address, 40_002):
            closing.close()
        sockets.bound(address, 40_003)
        for port in (53, 53, 65_535):
            sockets.bound(address, port, SOCK_DGRAM)
        sockets.bound(address, 54, SOCK_DGRAM).connect((address, 53))
    sockets.connection(sockets.listener("::", 80), "127.0.0.1", 40_004)
    for _ in range(4):
        sockets.listener("0.0.0.0", 443)
    sockets.bound("0.0.0.0", 123, SOCK_DGRAM)
    (unanswered := sockets.bound("192.0.2.1", 40_005)).setblocking(False)
    unanswered.connect_ex(("192.0.2.9", 22))
    # The last acknowledgements may be delayed.
    wait_until(lambda: " 04 " not in host.read("/proc/net/tcp"), "IPv4's FINs")
    wait_until(lambda: " 04 " not in host.read("/proc/net/tcp6"), "IPv6's FINs")
    return sockets.hand_over()


@pytest.mark.compare
class TestAgainstStock:
    @pytest.fixture
    def pair(self, host, agents, sockets, shim):
        self.holder = open_every_kind(host, sockets)
        return (
            agents.start(build=STOCK, transport="unix", args=NO_SMUX),
            agents.start(transport="unix", args=NO_SMUX, env=shim.env),
        )

    @pytest.mark.parametrize("source", ["sock_diag", "proc"])
    def test_walks(self, pair, shim, source):
        shim.set("no-sock-diag", source == "proc")
        stock, patched = (walk(agent, TABLES) for agent in pair)
        assert_none(differences(stock, patched))
        assert bool(shim.strikes("no-sock-diag")) == (source == "proc")
        assert walk(pair[0], GROUPS).keys() == walk(pair[1], GROUPS).keys()

        states = set(pair[1].column(mib.tcpConnState).values())
        assert states == {LISTEN, SYN_SENT, ESTABLISHED, FIN_WAIT2, CLOSE_WAIT, TIME_WAIT}
        for column in (mib.tcpListenerProcess, mib.udpEndpointProcess):
            assert set(pair[1].column(column).values()) == {self.holder}
        assert set(pair[1].column(mib.tcpConnectionProcess).values()) == {0, self.holder}

    def test_without_the_mirror(self, pair, agents):
        loaders = agents.start("netlinkMirror no", transport="unix", args=NO_SMUX)
        assert_none(differences(walk(pair[0], TABLES), walk(loaders, TABLES)))

    def test_sets_fail_alike(self, pair):
        def refusal(agent, oid, value):
            with pytest.raises(SnmpError) as error:
                agent.put((oid, "i", value))
            return error.value.status

        ends = end("127.0.0.1", 255)(end("127.0.0.1", 256))
        for oid, value in (
            (mib.tcpConnectionState(ends), DELETE_TCB),
            (mib.tcpConnectionState(ends), ESTABLISHED),
            (mib.tcpConnectionState(ends[:-1], 257), DELETE_TCB),
            (mib.tcpConnectionProcess(ends), 1),
            (mib.tcpConnState("127.0.0.1", 255, "127.0.0.1", 256), DELETE_TCB),
        ):
            assert refusal(pair[1], oid, value) == refusal(pair[0], oid, value), oid
        assert pair[1].value(mib.tcpConnectionState(ends)) == ESTABLISHED


def test_any_name_finds_its_place_in_the_walk(host, agent, sockets):
    open_every_kind(host, sockets)
    chance = random.Random(1)
    for table in TABLES:
        values = walk(agent, [table])
        names = [*values]
        for _ in range(3):
            asked = []
            for name in chance.choices(names[:-1], k=40):
                kept = name[: chance.randint(len(table) + 2, len(name))]
                tail = chance.choices([0, 1, 4, 255, 256, 65_536, 2**32 - 1], k=chance.randrange(3))
                asked += [oid] if (oid := Oid(kept)(tail)) < names[-1] else []
            following = [next(name for name in names if name > oid) for oid in asked]
            assert [found.oid for found in agent.get_next(*asked)] == following
            found = {oid: value for oid, value in agent.get(*asked) if value.value is not None}
            assert found == {oid: values[oid] for oid in asked if oid in values}


def test_listeners_that_share_a_port_make_one_row_and_no_complaint(agent, sockets):
    for _ in range(4):
        sockets.listener("127.0.0.1", 443)
    holder, log = sockets.hand_over(), agent.log
    assert agent.column(mib.tcpListenerProcess) == {end("127.0.0.1", 443): holder}
    assert agent.log == log


def test_a_listener_behind_many_descriptors_has_its_process(agent, sockets):
    for port in range(1000, 1100):
        sockets.bound("127.0.0.1", port, SOCK_DGRAM)
    sockets.listener("127.0.0.1", 443)
    holder = sockets.hand_over()
    assert agent.column(mib.tcpListenerProcess) == {end("127.0.0.1", 443): holder}


def test_a_new_connection_has_its_process_as_soon_as_its_row(agent, sockets):
    agent.put((mib.nsCacheTimeout(mib.tcpConnectionTable), "i", 0))
    for port in (1, 2):
        sockets.connection(sockets.listener("127.0.0.1", port), "127.0.0.1", 1000 + port)
        holder = sockets.hand_over()
        row = end("127.0.0.1", port)(end("127.0.0.1", 1000 + port))
        assert agent.value(mib.tcpConnectionProcess(row)) == holder


def test_a_walk_sees_one_state_of_the_host(host, agent, sockets):
    listeners = [sockets.listener("127.0.0.1", port) for port in range(1, 4)]
    agent.put((mib.nsCacheTimeout(mib.tcpConnTable), "i", 0))
    with contextlib.closing(Manager(host, agent)) as manager:
        last, ports = mib.tcpConnState, []
        for port in itertools.count(100):
            answer = manager.answer(manager.send(get_next(last)))
            if not (last := answer.oids[0]).within(mib.tcpConnTable):
                break
            ports.append(last[-6])
            sockets.listener("127.0.0.1", port)
            listeners[-1].close()
    assert ports == [1, 2, 3] * 5
    assert [index[4] for index in agent.column(mib.tcpConnState)] == [1, 2, *range(100, 115)]


def test_only_the_asker_waits_and_retransmissions_share_a_reading(host, agents, sockets, shim):
    sockets.listener("127.0.0.1", 443)
    state = get(mib.tcpConnState("127.0.0.1", 443, "0.0.0.0", 0))
    with contextlib.closing(Manager(host, agents.start(env=shim.env, args=NO_SMUX))) as manager:
        assert manager.value(mib.mib2(6, 9, 0)) == 0
        with shim.during("hold-sock-diag"):
            parked = manager.park(state, copies=5)
            wait_until(lambda: shim.strikes("hold-sock-diag"), "the reading to start")
            assert manager.value(mib.ifName(1)) == b"lo"
            assert shim.strikes("hold-sock-diag") == 1
        assert manager.values(parked) == [LISTEN]


def test_a_table_that_cannot_be_read_is_an_error_and_not_empty(host, agents, sockets, shim):
    sockets.listener("127.0.0.1", 443)
    agent = agents.start(env=shim.env, args=NO_SMUX)
    with contextlib.closing(Manager(host, agent)) as manager:
        host.run("mount", "-t", "tmpfs", "none", f"/proc/{agent.pid}/net")
        with shim.during("no-sock-diag"):
            assert manager.answer(manager.send(get_next(mib.tcpConnTable))).status == GEN_ERR
        assert agent.log_lines("cannot read TCP sockets: No such file")
        first = get_next(mib.tcpConnTable)
        agent.converges(lambda _: manager.answer(manager.send(first)).values, to=[LISTEN])


def test_a_repeated_getnext_is_no_walk(host, agent):
    agent.put((mib.nsCacheTimeout(mib.tcpConnTable), "i", 0))
    start = mib.tcpConnState(127, 0, 0, 1, 80)
    with Sockets(host) as sockets:
        sockets.listener("127.0.0.1", 80)
        for _ in range(2):
            assert agent.get_next(start)[0].oid == start(0, 0, 0, 0, 0)
    assert agent.get_next(start)[0].oid != start(0, 0, 0, 0, 0)
