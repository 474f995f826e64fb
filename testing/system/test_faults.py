"""Lost events and scarce resources: the agent answers from what it has, and comes right."""

import contextlib
import os
import socket
import struct
import time
from collections import Counter
from pathlib import Path

import pytest

from churn import health, scripts
from churn.background import no_more_descriptors, stopped
from churn.compare import NO_FADEOUT, converges
from harness import SnmpError, mib, wait_until

STORM = scripts.storm(700)
#: An addition, a change and a deletion for each store.
CHANGES = """
    link add new0 type ifb
    link set up0 mtu 1400
    link del old0
    addr add 10.9.9.2/32 dev up0
    addr add 2001:db8:9::2/128 dev up0 nodad
    addr del 10.9.9.1/32 dev up0
    route add 203.0.113.0/24 via 192.0.2.3
    route replace 2001:db8:100::/48 via 2001:db8::3
    route del 198.51.100.0/24
    neigh add 192.0.2.9 dev up0 lladdr 02:00:00:00:00:09
    neigh del 192.0.2.8 dev up0
"""
MOST_LOG_LINES, LINES_FOR_A_SUBJECT = 10, 3
#: With a limiter each: the four stores, counters, speeds, threads and memory.
SUBJECTS = 8
#: Its timer uses what realloc() returns unchecked, and so crashes when memory is out, as in stock.
WITHOUT_DISKIO = ["-I", "-diskio"]


@pytest.fixture
def host(host):
    host.add_uplink()
    host.ip("""
        link add old0 type ifb
        addr add 10.9.9.1/32 dev up0
        route add 198.51.100.0/24 via 192.0.2.2
        route add 2001:db8:100::/48 via 2001:db8::2
        neigh add 192.0.2.8 dev up0 lladdr 02:00:00:00:00:08
    """)
    return host


@pytest.fixture
def start(host, agents, shim):
    """Starts an agent that follows every store, with the socket buffers of a container."""

    def following(config=""):
        shim.set("small-buffers")
        agent = agents.start(NO_FADEOUT + config, env=shim.env, args=WITHOUT_DISKIO)
        converges(agent, host)
        return agent

    return following


def answers_from_what_it_has(host, agent):
    assert agent.value(mib.ifName(host.index("up0"))) == b"up0"
    assert agent.value(mib.ipAdEntIfIndex("192.0.2.1")) == host.index("up0")
    assert agent.value(mib.ipRouteIfIndex("192.0.2.0")) == host.index("up0")


def recovers(host, agent):
    converges(agent, host)
    health.comes_into_sync(agent)
    host.ip("link set wire0 mtu 1300\nroute add 10.7.7.0/24 dev up0")
    converges(agent, host)


def netlink_sockets(agent):
    """The rows of /proc/net/netlink for the agent's NETLINK_ROUTE sockets."""
    held = set()
    for descriptor in Path(f"/proc/{agent.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            held.add(os.readlink(descriptor))
    header, *lines = Path(f"/proc/{agent.pid}/net/netlink").read_text().splitlines()
    rows = (dict(zip(header.split(), line.split(), strict=True)) for line in lines)
    return [row for row in rows if row["Eth"] == "0" and f"socket:[{row['Inode']}]" in held]


def dropped(agent):
    return sum(int(row["Drops"]) for row in netlink_sockets(agent))


def test_socket_overrun(host, start):
    agent = start()
    with stopped(agent):
        host.ip(STORM)
        host.ip(CHANGES)
        assert dropped(agent)
    answers_from_what_it_has(host, agent)
    recovers(host, agent)
    assert all(health.by_store(agent, mib.mirrorStoreOverruns).values())


def test_events_queued_before_an_overrun_are_not_applied_after_the_resync(host, start):
    """The kernel reports the loss first, and then delivers the older events."""
    agent = start()
    few = range(20)
    with stopped(agent):
        host.ip(scripts.links(20) + scripts.addresses("add", few) + scripts.ipv4_routes("add", few))
        host.ip(STORM)
        host.ip(f"link del group {scripts.GROUP}")
        host.ip(scripts.addresses("del", few) + scripts.ipv4_routes("del", few))
    recovers(host, agent)


def test_a_link_recreated_during_an_overrun(host, start):
    agent, index = start(), host.index("old0")
    with stopped(agent):
        host.ip(STORM)
        host.ip(f"link del old0\nlink add other0 index {index} type bridge")
        host.ip("link add old0 type ifb\nlink set up0 down\nlink set up0 up")
    recovers(host, agent)


def test_repeated_overruns_are_not_each_logged(host, start):
    agent = start()
    before = len(agent.log_lines())
    for _ in range(2 * MOST_LOG_LINES):
        overruns = health.total(agent, mib.mirrorStoreOverruns)
        with stopped(agent):
            host.ip([f"link set wire0 mtu {1300 + n}" for n in range(200)])
        wait_until(
            lambda known=overruns: health.total(agent, mib.mirrorStoreOverruns) > known,
            "an overrun",
        )
        health.comes_into_sync(agent)
    assert len(agent.log_lines()[before:]) <= MOST_LOG_LINES, agent.log


@pytest.mark.parametrize("overflow", [False, True], ids=["few-events", "more-than-the-queue-holds"])
def test_main_loop_held_up(host, start, overflow):
    agent = start()
    # Some 3 KB an event, and 6 MB in all.
    hops = " ".join(f"nexthop via 192.0.2.{n}" for n in range(2, 102))
    large_events = [f"route add 10.0.0.0/8 {hops}", "route del 10.0.0.0/8"] * 1000
    with stopped(agent):
        host.ip(large_events if overflow else [])
        host.ip(CHANGES)
    answers_from_what_it_has(host, agent)
    recovers(host, agent)
    assert bool(health.total(agent, mib.mirrorStoreOverruns)) == overflow


def altnames(link, count):
    return [f"link property add dev {link} altname {link}-{n}-{'a' * 110}" for n in range(count)]


@pytest.mark.parametrize("when", ["before-start", "while-running"])
def test_very_large_link_messages(host, agents, when):
    """With 450 alternative names a link's message is some 60 KB, and can end a dump in silence."""
    change = [*altnames("old0", 450), "link set old0 mtu 1400", "link add last0 type ifb"]
    if when == "before-start":
        host.ip(change)
    agent = agents.start(NO_FADEOUT)
    if when == "while-running":
        host.ip(change)
    recovers(host, agent)
    assert agent.value(mib.ifInOctets(host.index("last0"))) == 0


@pytest.mark.parametrize("index", [65536, 70000, 2**31 - 1])
def test_large_if_index(host, start, index):
    agent = start()
    host.ip(f"""
        link add big0 index {index} type ifb
        link set big0 up
        addr add 10.1.0.1/24 dev big0
        addr add 2001:db8:1::1/64 dev big0 nodad
        route add 10.2.0.0/16 via 10.1.0.2
        neigh add 10.1.0.2 dev big0 lladdr 02:00:00:00:00:02
    """)
    converges(agent, host)
    assert agent.value(mib.ipRouteIfIndex("10.2.0.0")) == index
    host.ip("link del big0")
    converges(agent, host)


@pytest.mark.parametrize("one_in", [1, 2, 7, 50])
def test_out_of_memory(host, start, shim, one_in):
    agent = start()
    before = len(agent.log_lines())
    many = range(300)
    with shim.during("out-of-memory", one_in):
        host.ip(CHANGES)
        host.ip(scripts.links(30) + scripts.addresses("add", many))
        host.ip(scripts.ipv4_routes("add", many) + scripts.neighbours("add", many))
        wait_until(lambda: shim.strikes("out-of-memory"), "an allocation to fail")
        answers_from_what_it_has(host, agent)
    recovers(host, agent)
    repeats = Counter(agent.log_lines()[before:])
    # Stock's logger writes this in place of any line that it has no memory for.
    unformatted = repeats.pop("Could not format log-string", 0)
    assert unformatted <= SUBJECTS * LINES_FOR_A_SUBJECT, agent.log
    assert max(repeats.values(), default=0) <= LINES_FOR_A_SUBJECT, agent.log


@pytest.mark.parametrize("one_in", [1, 3])
def test_out_of_memory_during_a_resync(host, start, shim, one_in):
    agent = start()
    with shim.during("out-of-memory", one_in):
        with stopped(agent):
            host.ip(STORM)
            host.ip(CHANGES)
        wait_until(lambda: shim.strikes("out-of-memory"), "an allocation to fail")
        does_not_spin(agent)
        answers_from_what_it_has(host, agent)
    recovers(host, agent)


def does_not_spin(agent):
    before = agent.cpu_seconds()
    time.sleep(1)
    assert agent.cpu_seconds() - before < 0.5


def test_out_of_descriptors(host, start):
    agent = start()
    before = len(agent.log_lines("netlink mirror: "))
    with no_more_descriptors(agent):
        with stopped(agent):
            host.ip(STORM)
            host.ip(CHANGES)
            host.ip("link add new1 type veth peer name new2")
        does_not_spin(agent)
        answers_from_what_it_has(host, agent)
        assert agent.value(mib.ifInOctets(1)) is not None
    recovers(host, agent)
    agent.converges(lambda client: client.value(mib.ifHighSpeed(host.index("new1"))), 10000)
    repeats = Counter(agent.log_lines("netlink mirror: ")[before:])
    assert max(repeats.values(), default=0) <= LINES_FOR_A_SUBJECT, agent.log


def test_out_of_descriptors_at_the_first_request_for_routes_and_neighbours(host, agents):
    agent = agents.start(NO_FADEOUT)
    assert agent.value(mib.ifName(1)) == b"lo"
    with no_more_descriptors(agent):
        # With nothing to answer from, an error is right and an empty table is not.
        for column in (mib.ipRouteDest, mib.atPhysAddress):
            with pytest.raises(SnmpError, match="genError"):
                agent.get_next(column)
        assert agent.value(mib.ifName(1)) == b"lo"
    health.comes_into_sync(agent)
    recovers(host, agent)


def test_messages_that_do_not_come_from_the_kernel_are_dropped(host, start):
    RTM_DELLINK, RTM_DELADDR, RTM_NEWROUTE, RTM_DELNEIGH = 17, 21, 24, 29
    agent, up0 = start(), host.index("up0")

    def attribute(kind, value):
        return struct.pack("HH", 4 + len(value), kind) + value

    def address(kind, text):
        return attribute(kind, socket.inet_aton(text))

    bodies = {
        RTM_DELLINK: struct.pack("BxHiII", 0, 1, up0, 0, 0) + attribute(3, b"up0\0"),
        RTM_DELADDR: struct.pack("4BI", socket.AF_INET, 32, 0x80, 0, up0)
        + address(1, "10.9.9.1")
        + address(2, "10.9.9.1"),
        RTM_NEWROUTE: struct.pack("8BI", socket.AF_INET, 8, 0, 0, 254, 3, 253, 1, 0)
        + address(1, "11.0.0.0")
        + attribute(4, struct.pack("I", up0)),
        RTM_DELNEIGH: struct.pack("B3xiHBB", socket.AF_INET, up0, 0x80, 0, 1)
        + address(1, "192.0.2.8"),
    }
    wait_until(lambda: all(link.oper_up for link in host.links() if link.admin_up), "carrier")
    health.comes_into_sync(agent)
    resyncs = health.by_store(agent, mib.mirrorStoreResyncs)
    ports = [int(row["Pid"]) for row in netlink_sockets(agent) if row["Pid"] != "0"]
    assert ports
    with host.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE) as sender:
        for port in ports:
            for kind, body in bodies.items():
                # The header names the kernel as the sender. Only the socket address is truthful.
                sender.sendto(struct.pack("IHHII", 16 + len(body), kind, 0, 0, 0) + body, (port, 0))

    # These queue behind the others on every socket.
    host.ip("link add new0 type ifb\nroute add 12.0.0.0/8 dev up0")
    host.ip("addr add 10.9.9.2/32 dev up0\nneigh add 192.0.2.9 dev up0 lladdr 02:00:00:00:00:09")
    converges(agent, host)
    assert agent.value(mib.ifCounterDiscontinuityTime(up0)) == 0
    after = health.by_store(agent, mib.mirrorStoreResyncs)
    assert after == resyncs, "a resync may have repaired what the messages did"
