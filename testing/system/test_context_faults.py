"""Contexts when all are asked at once, one tenant is heavy, or the opener is lost."""

import contextlib
import os
import signal
import socket
import sys
from subprocess import PIPE, Popen
from types import SimpleNamespace

import pytest

from churn.background import no_more_descriptors, stopped
from churn.receiver import Receiver
from harness import SnmpError, mib, wait_until
from harness import node as contexts
from harness.node import ALL_CONTEXTS, Node, by_name, context
from system.manager import GET, Manager, Request
from system.tracing import traced

RUNNING, FAILING, GONE = 1, 2, 3
SO_RCVBUFFORCE = 33
#: Holds that many descriptors of one socket until its input ends.
HOG = """
import os, resource, socket, sys
count = int(sys.argv[1])
resource.setrlimit(resource.RLIMIT_NOFILE, (count + 100,) * 2)
held = socket.socket(socket.AF_UNIX)
for _ in range(count):
    os.dup(held.fileno())
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def host():
    with Node(ipv6=False) as fresh:
        yield fresh


@pytest.fixture
def start(agents):
    def serving(config="", user="nobody"):
        return agents.start(f"netlinkNamespaces named\n{config}", access=ALL_CONTEXTS, user=user)

    return serving


def ask_at_once(host, agent, questions):
    """Takes pairs of a context and its OIDs.  The agent finds them all in its socket."""
    with contextlib.closing(Manager(host, agent)) as manager:
        manager.socket.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 32 << 20)
        with stopped(agent):
            numbers = [
                manager.send(Request(GET, oids, community=f"public@{name}".encode()))
                for name, oids in questions
            ]
        return [manager.answer(number) for number in numbers]


def is_served(agent, name):
    with contextlib.suppress(SnmpError):
        return agent.using("-v2c", f"-cpublic@{name}", "-t0.5").value(mib.ifName(1)) == b"lo"
    return False


def opener_health(client):
    return tuple(
        map(client.value, (contexts.nsContextOpenerState, contexts.nsContextOpenerRestarts))
    )


def test_5000_contexts_asked_at_once_are_all_answered(host, start):
    # Each name is a context with an instance of its own, and is far quicker to make.
    tenants = [host.tenant() for _ in range(4)]
    for number, tenant in enumerate(tenants):
        tenant.ip(f"link set lo up mtu {2000 + number}")
        with tenant.socket() as endpoint:
            endpoint.bind(("127.0.0.1", 9))
            for _ in range(number + 1):
                endpoint.sendto(b"", ("127.0.0.1", 9))
    host.ip(f"netns attach pod{n} {tenants[n % 4].pid}" for n in range(5000))
    oids = (mib.ifMtu(1), mib.ifInUcastPkts(1), mib.mib2(7, 4, 0))
    answers = ask_at_once(host, start(), [(f"pod{n}", oids) for n in range(5000)])
    assert [(answer.status, answer.values) for answer in answers] == [
        (0, [2000 + n % 4, n % 4 + 1, n % 4 + 1]) for n in range(5000)
    ]


def test_a_flood_of_requests_for_one_tenant_fails_no_other(host, start):
    host.ip("netns add flooded\nnetns add quiet")
    oids = (mib.ifName(1),)
    answers = ask_at_once(host, start(), [("flooded", oids)] * 2000 + [("quiet", oids)])
    assert answers[-1].values == [b"lo"]


def test_one_search_finds_the_owners_of_every_tenants_sockets(host, start):
    tenant, heavy = host.tenant(), host.tenant("heavy")
    host.ip(f"netns attach pod{n} {tenant.pid}" for n in range(25))
    with contextlib.ExitStack() as stack:
        for _ in range(10):
            argv = heavy.command([sys.executable, "-c", HOG, "10000"])
            assert stack.enter_context(Popen(argv, stdin=PIPE, stdout=PIPE)).stdout.readline()
        listener, client = (
            stack.enter_context(tenant.socket(kind=socket.SOCK_STREAM)) for _ in range(2)
        )
        listener.bind(("127.0.0.1", 80))
        listener.listen()
        client.bind(("127.0.0.1", 81))
        client.connect(("127.0.0.1", 80))
        here = (1, 4, 127, 0, 0, 1)
        oids = (mib.mib2(6, 19, 1, 8, here, 81, here, 80), mib.tcpListenerProcess(here, 80))
        agent, costs = start("netlinkContextProcesses yes", user=None), []
        for pods in (range(1), range(1, 25)):
            before = agent.cpu_seconds()
            for answer in ask_at_once(host, agent, [(f"pod{n}", oids) for n in pods]):
                assert (answer.status, answer.values) == (0, [os.getpid()] * 2)
            costs.append(agent.cpu_seconds() - before)
    assert costs[1] < 8 * costs[0]


def test_a_scan_asks_only_for_the_ids_of_new_namespaces(host, start, tmp_path):
    host.ip(f"netns add pod{n}" for n in range(30))
    with Receiver(host, tmp_path) as receiver:
        agent = start(
            f"netlinkLinkTraps yes\nnetlinkContextSink * trap2sink {receiver.address} public"
        )
        # The second to start is the one that lists.
        lister = SimpleNamespace(pid=max(host.openers()), directory=tmp_path)
        with traced(host, lister, "-e", "trace=sendto") as calls:
            # The new one may get the inode of the old, but not its id.
            host.ip("netns del pod0\nnetns del pod1")
            wait_until(lambda: len(by_name(agent, contexts.nsContextKind)) == 28, "a scan")
            host.ip("netns add pod1\nlink add in1 netns pod1 index 2 type ifb")
            assert context(agent, "pod1").value(mib.ifOperStatus(2)) == 2
        assert 0 < calls.read_text().count("sendto(") < 10
        host.run("ip", "-n", "pod1", "link", "set", "in1", "up")
        (trap,) = wait_until(receiver.notifications, "pod1's trap")
    assert trap.context == "pod1"


def test_no_request_waits_for_a_scan(host, start):
    host.ip("netns add pod\nnetns add gone")
    agent = start()
    host.ip("netns del gone")
    lister = max(host.openers())
    with host.stopping([*host.keepers(), lister]), contextlib.closing(Manager(host, agent)) as one:
        one.park(Request(GET, (mib.ifName(1),), community=b"public@gone"))
        asked = one.send(Request(GET, (mib.ifName(1),), community=b"public@pod"))
        assert one.values(asked) == [b"lo"]


@pytest.mark.parametrize("who", ["agent", "opener"])
def test_a_lack_of_descriptors_drops_no_context(host, start, who):
    host.ip("netns add old")
    agent = start(user=None)
    with contextlib.ExitStack() as stack:
        for pid in host.openers() if who == "opener" else [agent.pid]:
            stack.enter_context(no_more_descriptors(SimpleNamespace(pid=pid)))
        host.ip("netns add new")
        if who == "opener":
            wait_until(lambda: agent.log_lines("cannot list the namespaces: Too many"), "a scan")
        # An error, where a context that had been dropped would give no answer.
        with pytest.raises(SnmpError, match="genError"):
            agent.using("-v2c", "-cpublic@old").get(mib.ifName(1))
    for name in ("new", "old"):
        wait_until(lambda name=name: is_served(agent, name), name)


def test_a_namespace_that_was_just_polled_ends_when_it_is_deleted(host, start):
    host.ip("netns add pod\nlink add outer type veth peer name eth0 netns pod")
    agent = start()
    assert context(agent, "pod").value(mib.ifNumber(0)) == 2
    host.ip("netns del pod")
    wait_until(lambda: "outer" not in host.run("ip", "link"), "the end of its veth")
    assert opener_health(agent) == (RUNNING, 0)


def test_an_opener_that_dies_is_restarted_unasked(host, start):
    host.ip("netns add pod")
    agent = start()
    assert opener_health(agent) == (RUNNING, 0)
    for pid in host.openers():
        os.kill(pid, signal.SIGKILL)
    wait_until(lambda: agent.log_lines("the opener has died, and has been restarted"), "the log")
    agent.converges(opener_health, (RUNNING, 2))
    assert context(agent, "pod").value(mib.ifName(1)) == b"lo"


def test_an_opener_that_hangs_is_replaced_and_the_request_is_answered(host, start):
    host.ip("netns add pod")
    agent = start()
    with host.stopping(hung := host.openers()):
        assert agent.using("-v2c", "-cpublic@pod").value(mib.ifName(1)) == b"lo"
        agent.converges(opener_health, (RUNNING, 2))
        wait_until(lambda: not set(hung) & set(host.openers()), "the old ones to end")
    assert agent.log_lines("the opener has hung, and has been restarted")


def test_the_keepers_replace_each_other(host, start):
    agent = start()
    for number, keeper in enumerate(host.keepers()):
        os.kill(keeper, signal.SIGKILL)
        wait_until(lambda old=keeper: len(set(host.keepers()) - {old}) == 2, "a new keeper")
        host.ip(f"netns add pod{number}")
        wait_until(lambda number=number: is_served(agent, f"pod{number}"), "an answer")


def test_while_no_opener_can_be_started_the_state_says_so(host, start):
    host.ip("netns add pod")
    agent = start()
    with host.stopping(host.keepers()):
        os.kill(min(host.openers()), signal.SIGKILL)
        agent.converges(opener_health, (FAILING, 0))
        assert len(agent.log_lines("the opener's keepers do not answer")) == 1
    agent.converges(opener_health, (RUNNING, 1))
    assert context(agent, "pod").value(mib.ifName(1)) == b"lo"


def test_with_its_keepers_gone_the_agent_says_so_and_serves_the_host(host, start):
    host.ip("netns add pod")
    agent = start()
    os.killpg(os.getpgid(host.keepers()[0]), signal.SIGKILL)
    agent.converges(opener_health, (GONE, 0))
    with pytest.raises(SnmpError, match="genError"):
        agent.using("-v2c", "-cpublic@pod").get(mib.ifName(1))
    assert len(agent.log_lines("the opener and its keepers have ended; restart snmpd")) == 1
    assert agent.value(mib.ifName(1)) == b"lo"
