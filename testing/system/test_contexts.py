"""Network namespaces as contexts: what they answer, and how they come and go."""

import os
import socket
import time
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

from compare import SUBTREES, Evidence, judge, walk
from harness import (
    ADDRESSES,
    LINKS,
    NEIGHBOURS,
    ROUTES,
    STOCK,
    Agents,
    Oid,
    SnmpError,
    mib,
    wait_until,
)
from harness import node as contexts
from harness.node import ALL_CONTEXTS, Node, by_name, context, held_context, held_name, short_name
from system.hosts import furnish
from system.pair import assert_none, reload_table

#: All of the system, interfaces, at, ip, icmp, tcp and udp groups, and what extends them.
NETWORK = (*(mib.mib2(n) for n in range(1, 8)), mib.dot3StatsTable, mib.ifMIB, mib.ipv6MIB)
sysORLastChange, sysORUpTime = mib.mib2(1, 8), mib.mib2(1, 9, 1, 4)
#: Each agent has its own start, and its own random lock.
OF_THE_PROCESS = (mib.sysUpTime, sysORLastChange, sysORUpTime, mib.ipAddressSpinLock)
SO_NETNS_COOKIE = 71
vacmContextName = Oid(".1.3.6.1.6.3.16.1.1.1.1")


@pytest.fixture
def host():
    with Node() as fresh:
        yield fresh


@pytest.fixture
def start(agents):
    def serving(config="netlinkNamespaces named", **options):
        return agents.start(config, access=ALL_CONTEXTS, **options)

    return serving


def names_of_links(client):
    return set(client.column(mib.ifName).values())


@pytest.mark.compare
@pytest.mark.parametrize("scene", ["bare", "links", "addresses", "router", "traffic"])
def test_a_context_equals_stock_inside_its_namespace(host, start, scene):
    host.add_uplink()
    tenant = host.tenant("pod")
    furnish(tenant, scene)
    began = time.monotonic()
    with (
        Agents(tenant) as inside,
        tenant.socket(kind=socket.SOCK_STREAM) as listener,
        tenant.socket(kind=socket.SOCK_STREAM) as client,
        tenant.socket() as endpoint,
    ):
        listener.bind(("127.0.0.1", 80))
        listener.listen()
        client.connect(("127.0.0.1", 80))
        endpoint.bind(("0.0.0.0", 53))
        stock = inside.start("sysLocation rack 7", build=STOCK, transport="unix")
        reload_table(stock, mib.ifTable)
        config = "netlinkNamespaces named\nnetlinkContextProcesses yes\nsysLocation rack 7"
        agent = start(config, transport="unix")
        walks = walk(stock, NETWORK), walk(context(agent, "pod"), [Oid(".1")])
        assert walks[0].keys() & {mib.tcpListenerProcess(1, 4, 127, 0, 0, 1, 80)}
        for values in walks:
            for oid in [oid for oid in values if any(map(oid.within, OF_THE_PROCESS))]:
                values[oid] = values[oid]._replace(value=0)
        assert_none(judge(Evidence(tenant, *walks, began)).unexpected)


@pytest.mark.compare
def test_the_default_context_does_not_change(host, agents, start):
    furnish(host, "router")
    host.tenant("pod").add_uplink()
    began = time.monotonic()
    stock, agent = agents.start(build=STOCK, transport="unix"), start(transport="unix")
    reload_table(stock, mib.ifTable)
    assert context(agent, "pod").walk(Oid(".1"))
    assert_none(judge(Evidence(host, walk(stock, SUBTREES), walk(agent), began)).unexpected)


def test_a_context_follows_its_kernel(host, start):
    tenant = host.tenant("pod")
    tenant.add_uplink()
    agent = start()
    pod = context(agent, "pod")
    assert pod.value(mib.ifTableLastChange(0)) == 0
    for change in (
        "route add 198.51.100.0/24 via 192.0.2.9\nneigh add 192.0.2.9 lladdr 2:0:0:0:0:9 dev up0",
        "link del up0\nlink add new0 type ifb\nlink set new0 up\naddr add 10.0.0.1/8 dev new0",
    ):
        tenant.ip(change)
        for view, kernel in (
            (LINKS, tenant.links),
            (ADDRESSES, tenant.addresses),
            (ROUTES, tenant.routes),
            (NEIGHBOURS, tenant.neighbours),
        ):
            agent.converges(lambda _, view=view: view(pod), kernel)
    assert pod.value(mib.ifNumber(0)) == len(tenant.links())
    assert pod.value(mib.ifTableLastChange(0)) > 0


def test_a_name_comes_goes_and_returns_and_its_veths_go_with_it(host, start):
    agent = start()
    for inner in ("first0", "second0"):
        host.ip(f"netns add pod\nlink add outer0 type veth peer name {inner} netns pod")
        pod = context(agent, "pod")
        assert names_of_links(pod) == {b"lo", inner.encode()}
        assert pod.walk(Oid(".1"))
        host.ip("netns del pod")
        wait_until(lambda: len(host.links()) == 1, "the veth to go with its namespace")
        assert by_name(agent, contexts.nsContextKind) == {}


def test_a_new_name_is_found_without_the_list_being_read(host, start):
    agent = start()
    host.ip("netns add pod")
    assert agent.using("-v2c", "-cpublic@pod", "-r40", "-t0.5").value(mib.ifName(1)) == b"lo"


def test_all_finds_what_only_a_process_holds(host, start):
    named, held = host.tenant("pod"), host.tenant()
    held.ip("link add inner0 type ifb")
    assert by_name(start(), contexts.nsContextKind) == {"pod": contexts.NAMED}

    agent = start("netlinkNamespaces all")
    name = held_context(agent, held)
    assert by_name(agent, contexts.nsContextKind)[name] == contexts.HELD
    full_names = by_name(agent, contexts.nsContextFullName).values()
    assert held_name(named).encode() not in full_names
    assert held_name(host).encode() not in full_names
    assert names_of_links(context(agent, name)) == {b"lo", b"inner0"}


def test_a_namespace_outlives_the_process_through_which_it_was_found(host, start):
    held = host.tenant()
    with held.socket() as probe:
        try:
            probe.getsockopt(socket.SOL_SOCKET, SO_NETNS_COOKIE, 8)
        except OSError:
            pytest.skip("before Linux 5.14 a namespace is known only by the process that holds it")
    with Popen(held.command(["cat"]), stdin=PIPE, stdout=PIPE, bufsize=0) as heir:
        heir.stdin.write(b"\n")
        heir.stdout.readline()
        agent = start("netlinkNamespaces all")
        client = context(agent, held_context(agent, held))
        held.close()
        assert names_of_links(client) == {b"lo"}


def test_the_list_gives_names_and_counts(host, start):
    long_name = "cni-6f1c0a52-9d3e-4b7a-8c21-0e5d7a9b3c44"
    tenant = host.tenant(long_name)
    tenant.add_uplink()
    tenant.ip("neigh add 192.0.2.9 lladdr 2:0:0:0:0:9 dev up0")
    odd = "a b@c\n\udcff%s"
    for name in ("x" * 32, odd):
        host.run("ip", "netns", "add", name)
    agent = start()
    short = short_name(long_name, "cni-6f1c0a52-9d")
    assert by_name(agent, contexts.nsContextFullName) == {
        "x" * 32: b"x" * 32,
        short: long_name.encode(),
        short_name(odd, "a_b_c___s"): os.fsencode(odd),
    }
    assert by_name(agent, contexts.nsContextLinks)[short] == len(tenant.links())
    assert by_name(agent, contexts.nsContextAddresses)[short] == len(tenant.addresses())
    assert by_name(agent, contexts.nsContextNeighbours)[short] == 1
    assert by_name(agent, contexts.nsContextRoutes)["x" * 32] == 0
    assert by_name(agent, contexts.nsContextRoutes)[short] >= len(tenant.routes())
    assert b"up0" in names_of_links(context(agent, short))
    assert by_name(agent, vacmContextName).keys() == {"", *by_name(agent, contexts.nsContextKind)}


def test_each_veth_tells_where_its_other_end_is(host, start):
    pod, unserved = host.tenant("pod"), host.tenant()
    host.ip(f"""
        link add to-pod type veth peer name eth0 netns {pod.pid}
        link add to-other type veth peer name eth0 netns {unserved.pid}
        link add near type veth peer name far
        link add no-veth type ifb
    """)
    agent = start()

    def peers(client):
        names = client.column(contexts.nsContextPeerContext)
        indexes = client.column(contexts.nsContextPeerIfIndex)
        return {row[0]: (names.get(row), index) for row, index in indexes.items()}

    wanted = {
        host.index("to-pod"): (b"pod", pod.index("eth0")),
        host.index("to-other"): (None, unserved.index("eth0")),
    }
    near, far = host.index("near"), host.index("far")
    assert peers(agent) == wanted | {near: (b"", far), far: (b"", near)}
    host.ip(f"link set far netns {pod.pid}")
    agent.converges(peers, wanted | {near: (b"pod", pod.index("far"))})


def test_a_sighup_can_serve_less_but_not_more(host, start):
    host.ip("netns add pod")
    agent = start()
    assert context(agent, "pod").walk(mib.ifTable)
    agent.reload("netlinkNamespaces all\nnetlinkDetail full")
    assert by_name(agent, contexts.nsContextKind) == {"pod": contexts.NAMED}
    assert len(agent.log_lines("netlinkNamespaces all takes effect at the next restart")) == 1
    assert context(agent, "pod").value(mib.ifStackLastChange(0)) is not None
    agent.reload("")
    assert agent.walk(contexts.nsContextMIB) == []
    with pytest.raises(SnmpError, match="Timeout"):
        agent.using("-v2c", "-cpublic@pod", "-t0.2").get(mib.ifName(1))
    agent.reload("netlinkNamespaces named")
    assert context(agent, "pod").value(mib.ifName(1)) == b"lo"
    assert context(agent, "pod").value(mib.ifStackLastChange(0)) is None


def test_sighup_and_sigterm_end_requests_that_wait_for_the_opener(host, start):
    host.ip("netns add pod")
    agent = start()
    pod = context(agent, "pod").using("-v2c", "-cpublic@pod", "-t0.2")
    with host.stopping(host.keepers() + host.openers()):
        for end in (agent.reload, agent.stop):
            with pytest.raises(SnmpError):
                pod.get(mib.ifName(1))
            assert agent.value(mib.ifName(1)) == b"lo"
            end()


@pytest.mark.parametrize(
    "line",
    [
        "netlinkNamespaces yes",
        "netlinkNamespaces named all",
        "netlinkVrfs all",
        "netlinkContextProcesses all",
        "netlinkContextRows 0",
        "netlinkContextRows 10k",
        "netlinkCreateNamespaces yes",
        "netlinkCreateNamespaces 16385",
    ],
)
def test_a_bad_line_is_named(host, start, line):
    token, value = line.split(" ", 1)
    (complaint,) = start(line).log_lines(f"{token} takes ")
    assert complaint.endswith(f'not "{value}"')
    assert not host.keepers()


def test_without_the_mirror_the_log_says_why(start):
    agent = start("netlinkMirror no\nnetlinkNamespaces named")
    assert agent.log_lines("no contexts are served: netlinkMirror no")


def test_contexts_share_a_few_threads_and_keep_no_descriptor(host, start):
    host.ip(f"netns add pod{n}" for n in range(40))
    agent = start()

    def count(what):
        return len(list(Path(f"/proc/{agent.pid}/{what}").iterdir()))

    assert context(agent, "pod0").walk(Oid(".1"))
    descriptors = count("fd")
    assert len(by_name(agent, contexts.nsContextRoutes)) == 40
    agent.converges(lambda _: count("fd") <= descriptors, True)
    assert count("task") < 16
