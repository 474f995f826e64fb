"""The kernel changes while the agent reads a dump.

The shim holds the dump after its first part, so the race is not left to chance.
"""

import contextlib
import socket

import pytest

from churn import health, scripts
from churn.background import Churn, stopped
from churn.compare import ADDRESSES, LINKS, NEIGHBOURS, NO_FADEOUT, ROUTES, converges
from harness import mib, wait_until

LINK_DUMP = 16
ADDRESS_DUMP = 20 | socket.AF_INET << 16
IPV4_ROUTE_DUMP = 24 | socket.AF_INET << 16
IPV6_ROUTE_DUMP = 24 | socket.AF_INET6 << 16
NEIGHBOUR_DUMP = 28 | socket.AF_INET << 16

#: Enough for a dump of several parts. The kernel prepares one part ahead.
MANY = range(2000)
EARLY, LATE = range(20), range(1900, 1920)


@pytest.fixture
def host(host):
    host.add_uplink()
    return host


@pytest.fixture(params=["flagged", "no-dump-intr"])
def kernel_flags_dumps(request, shim):
    shim.set("no-dump-intr", request.param == "no-dump-intr")


@pytest.fixture
def resyncing(host, agents, shim):
    """`with resyncing(dump, part) as agent` runs its block in the middle of such a dump."""

    @contextlib.contextmanager
    def in_the_middle(dump, part):
        agent = agents.start(NO_FADEOUT, env=shim.env)
        converges(agent, host, part)
        health.comes_into_sync(agent)
        with shim.during("hold-dump", dump):
            with stopped(agent):
                shim.set("lose-event")
                host.ip(scripts.EVENT_FOR_EACH_SOCKET)
            wait_until(lambda: shim.strikes("hold-dump"), "the dump to start")
            yield agent
        health.comes_into_sync(agent)
        converges(agent, host, part)

    return in_the_middle


@pytest.mark.usefixtures("kernel_flags_dumps")
def test_links_come_and_go_during_their_dump(host, resyncing):
    host.ip(scripts.links(20, "early", group=8) + scripts.links(150) + scripts.links(20, "late", 9))
    with resyncing(LINK_DUMP, LINKS) as agent:
        host.ip(["link del group 8", "link del group 9", *scripts.links(5, "new")])
        host.ip("link set x0 mtu 1400\nlink set x149 name renamed")
        assert agent.value(mib.ifName(host.index("x140"))) == b"x140"


@pytest.mark.usefixtures("kernel_flags_dumps")
def test_deleted_addresses_make_their_dump_skip_others(host, resyncing):
    host.ip(scripts.addresses("add", MANY))
    with resyncing(ADDRESS_DUMP, ADDRESSES) as agent:
        host.ip(scripts.addresses("del", EARLY))
        assert agent.value(mib.ipAdEntIfIndex("172.16.7.200")) == host.index("up0")


def test_a_dump_of_ipv4_routes_is_overtaken(host, resyncing):
    host.ip(scripts.ipv4_routes("add", MANY))
    with resyncing(IPV4_ROUTE_DUMP, ROUTES) as agent:
        host.ip(scripts.ipv4_routes("del", EARLY) + scripts.ipv4_routes("del", LATE))
        host.ip(scripts.ipv4_routes("add", range(5), "via 192.0.2.3"))
        assert agent.value(mib.ipRouteNextHop(scripts.ipv4(1800))) == "192.0.2.2"


@pytest.mark.parametrize("number", [0, 1900], ids=["already-dumped", "not-yet-dumped"])
def test_replacements_in_a_list_of_equal_routes_during_the_dump(host, resyncing, number):
    """Replayed on a dump that already has their result, these would hit the wrong route."""
    host.ip(scripts.ipv4_routes("add", MANY))
    one = range(number, number + 1)
    with resyncing(IPV4_ROUTE_DUMP, ROUTES):
        for verb, gateway in [("append", 3), ("replace", 4), ("prepend", 5), ("append", 2)]:
            host.ip(scripts.ipv4_routes(verb, one, f"via 192.0.2.{gateway}"))


def test_one_prefix_spans_the_parts_of_a_dump(host, resyncing):
    padding = " ".join(f"nexthop via 192.0.2.{n}" for n in range(2, 42))
    host.ip(
        f"route add 10.0.0.0/8 metric {n} nexthop via 10.1.0.{n} dev up0 onlink {padding}"
        for n in range(1, 200)
    )
    with resyncing(IPV4_ROUTE_DUMP, ROUTES):
        host.ip(f"route del 10.0.0.0/8 metric {n}" for n in range(1, 20))


@pytest.mark.parametrize("added", [0, 5, 40])
def test_changed_ipv6_routes_make_their_dump_skip_or_repeat_others(host, resyncing, added):
    host.ip(scripts.ipv6_routes("add", range(100, 2100)))
    with resyncing(IPV6_ROUTE_DUMP, ROUTES):
        host.ip(
            scripts.ipv6_routes("del", range(100, 120)) + scripts.ipv6_routes("add", range(added))
        )


@pytest.mark.parametrize("change", ["growth", "deletion"])
def test_changed_neighbours_make_their_dump_skip_or_repeat_others(host, resyncing, change):
    host.ip(scripts.neighbours("add", MANY))
    with resyncing(NEIGHBOUR_DUMP, NEIGHBOURS):
        if change == "growth":
            host.ip(scripts.neighbours("add", range(2000, 4200)))
        else:
            host.ip(scripts.neighbours("del", range(0, 2000, 2)))


SILENT_FLUSHES = {
    "link-down": ("via 192.0.2.2", "link set up0 down"),
    "last-address": ("via 192.0.2.2", "addr del 192.0.2.1/24 dev up0"),
    "nexthop-object": ("nhid 1", "nexthop del id 1"),
}


def add_doomed_routes(host, numbers, path):
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    host.ip(
        ["nexthop replace id 1 via 192.0.2.2 dev up0", *scripts.ipv4_routes("add", numbers, path)]
    )


@pytest.mark.parametrize("cause", SILENT_FLUSHES)
def test_routes_are_flushed_silently_during_their_dump(host, resyncing, cause):
    path, flush = SILENT_FLUSHES[cause]
    add_doomed_routes(host, MANY, path)
    with resyncing(IPV4_ROUTE_DUMP, ROUTES):
        host.ip(flush)


@pytest.mark.parametrize("cause", SILENT_FLUSHES)
def test_the_dump_that_an_event_starts_does_not_outrun_the_flush(host, agents, cause):
    """The event comes first, and the kernel takes a while over so many routes."""
    path, flush = SILENT_FLUSHES[cause]
    add_doomed_routes(host, range(30_000), path)
    agent = agents.start(NO_FADEOUT)
    assert agent.value(mib.inetCidrRouteNumber(0)) > 30_000
    host.ip(flush)
    agent.converges(lambda client: client.value(mib.inetCidrRouteNumber(0)) < 100, True)
    converges(agent, host, ROUTES)


@pytest.mark.usefixtures("kernel_flags_dumps")
def test_constant_churn_does_not_starve_a_resync(host, agents, shim):
    host.ip(scripts.links(300) + scripts.addresses("add", range(800)))
    host.ip(scripts.ipv4_routes("add", range(600)) + scripts.ipv6_routes("add", range(100, 700)))
    shim.set("small-buffers")
    agent = agents.start(NO_FADEOUT, env=shim.env)
    converges(agent, host)
    lost = (
        mib.ifName(host.index("x299")),
        mib.ipAdEntAddr("172.16.3.0"),
        mib.ipRouteDest("10.0.2.0"),
    )
    one = range(5000, 5001)
    constant = [
        *scripts.links(3, "brief", group=8),
        *(scripts.addresses("add", one) + scripts.addresses("del", one)) * 5,
        *(scripts.ipv6_routes("add", range(1)) + scripts.ipv6_routes("del", range(1))) * 5,
        "link del group 8",
    ]
    with Churn(host, constant):
        with stopped(agent):
            host.ip(scripts.storm(700))
            host.ip("link del x299\naddr del 172.16.3.0/32 dev up0\nroute del 10.0.2.0/32")
        agent.converges(lambda client: [client.value(one) for one in lost], [None] * 3)
    converges(agent, host)
    health.comes_into_sync(agent)
