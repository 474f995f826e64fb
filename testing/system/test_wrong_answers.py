"""Small inputs on which the mirror once crashed, or answered worse than stock."""

import time

import pytest

from churn import compare
from churn.background import Churn
from churn.compare import FULL_DETAIL, converges
from churn.receiver import LINK_DOWN, LINK_UP, Receiver
from compare import SUBTREES, walk
from compare.addresses import inet_address
from harness import ADDRESSES, LINKS, NEIGHBOURS, ROUTES, SnmpError, mib, wait_until
from system.advertisement import ROUTER, advertise_router
from system.hosts import settle

UP, DOWN, DORMANT, LOWER_LAYER_DOWN = 1, 2, 5, 7
ACTIVE, CREATE_AND_GO, DESTROY = 1, 4, 6
EMPTY = 3


@pytest.fixture
def host(host):
    host.add_uplink()
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    return host


def test_a_set_on_both_sides_of_an_override(host, agents):
    """The override splits the table's registration, so its handler runs twice in each phase."""
    host.ip("addr add 198.51.100.1/24 dev up0 label up0:1")
    first, second, new = map(inet_address, ("192.0.2.1", "198.51.100.1", "10.0.0.1"))
    up0 = host.index("up0")
    # Without a sanitizer, glibc's scribbling on freed memory is what shows a use of it.
    agent = agents.start(
        f"override {mib.ipAddressOrigin(first)} integer 2", env={"MALLOC_PERTURB_": "165"}
    )
    for link_of, status_of, status in [
        (first, second, ACTIVE),
        (second, first, ACTIVE),
        (new, new, CREATE_AND_GO),
        (first, second, DESTROY),
    ]:
        pair = [
            (mib.ipAddressIfIndex(link_of), "i", up0),
            (mib.ipAddressRowStatus(status_of), "i", status),
        ]
        for assignments in (pair, pair[::-1]):
            before = host.addresses()
            try:
                agent.put(*assignments)
            except SnmpError as error:
                agent.check()
                assert error.status, error
                assert host.addresses() == before
            agent.converges(ADDRESSES, to=host.addresses)
    assert agent.value(mib.ipAddressOrigin(first)) == 2


def test_emptying_a_cache_changes_no_table(host, agent):
    host.ip("""
        route add default via 192.0.2.2
        neigh add 192.0.2.2 dev up0 lladdr 02:00:00:00:00:02
    """)
    settle(host)
    agent.put((mib.ifAlias(host.index("up0")), "s", "uplink"))
    instances = set(walk(agent))
    caches = [
        cache
        for cache in agent.column(mib.nsCacheStatus)
        if any(cache.within(root) or root.within(cache) for root in SUBTREES)
    ]
    assert {mib.ifTable, mib.ipAddressTable, mib.inetCidrRouteTable} <= set(caches)
    for cache in caches:
        agent.put((mib.nsCacheStatus(cache), "i", EMPTY))
    assert set(walk(agent)) == instances
    assert agent.value(mib.ifAlias(host.index("up0"))) == b"uplink"

    agent.put((mib.ifAdminStatus(host.index("wire0")), "i", DOWN))
    host.ip("link add new0 type ifb\naddr add 10.0.0.1/8 dev up0")
    agent.converges(LINKS, to=host.links)
    agent.converges(ADDRESSES, to=host.addresses)


def rows_named_as(host, agent, name):
    """The indexes with that name, in the first walk that shows the link which now has it."""
    index = host.index(name)

    def indexes():
        found = [row[0] for row, text in agent.column(mib.ifName).items() if text == name.encode()]
        return index in found and found

    return wait_until(indexes, f"the row of {name}")


def test_a_long_lived_link_that_is_made_again_has_one_row(host, agents):
    """As when a virtual machine restarts. A poller that keys rows by name cannot take two."""
    fadeout = 3
    host.ip("link add early0 up type ifb")
    agent = agents.start(f"interface_fadeout {fadeout}")
    host.ip("link add late0 up type ifb")
    rows_named_as(host, agent, "late0")
    time.sleep(fadeout + 1)
    for name in ("early0", "late0"):
        host.ip(f"link del {name}\nlink add {name} up type ifb")
        assert rows_named_as(host, agent, name) == [host.index(name)]


def test_a_link_renamed_to_a_deleted_ones_name_replaces_it(host, agents):
    host.ip("link add wan0 type ifb")
    agent = agents.start("interface_replace_old yes")
    for _ in range(3):
        host.ip("link del wan0\nlink add tmp0 type ifb")
        rows_named_as(host, agent, "tmp0")
        host.ip("link set tmp0 name wan0")
        assert rows_named_as(host, agent, "wan0") == [host.index("wan0")]
    agent.converges(LINKS, to=host.links)


def test_replacing_a_default_route_under_churn_spares_the_advertised_one(host, agents):
    # Before Linux 6.9 the router's lifetime is unannounced.
    agent = agents.start(repairs=True)
    agent.converges(ROUTES, to=host.routes)

    def default_gateways(client):
        return {route.next_hop for route in ROUTES(client) if route.destination == "::/0"}

    with Churn(host, [f"route {verb} 10.99.0.0/24 dev up0" for verb in ("add", "del")], 0.1):
        host.ip("route add ::/0 via 2001:db8::2")
        advertise_router(host, 1800)
        agent.converges(default_gateways, to={"2001:db8::2", ROUTER})
        host.ip("route replace ::/0 via 2001:db8::3")
        agent.converges(default_gateways, to={"2001:db8::3", ROUTER})
    converges(agent, host, compare.ROUTES)


@pytest.mark.parametrize("config", ["", FULL_DETAIL], ids=["stock", "full"])
def test_default_routers_that_expire_and_share_a_route_have_whole_rows(host, agents, config):
    agent = agents.start(config)
    assert agent.walk(mib.ipDefaultRouterTable) == []
    gateways = ("2001:db8::2", "2001:db8::3")
    host.ip(f"route append ::/0 via {gateway} expires 5000" for gateway in gateways)
    converges(agent, host, compare.ROUTES, full=bool(config))
    lifetimes = agent.column(mib.ipDefaultRouterLifetime)
    assert lifetimes.keys() == agent.column(mib.ipDefaultRouterPreference).keys()
    assert all(lifetimes.values())
    if config:
        assert [*lifetimes] == [(*inet_address(one), host.index("up0")) for one in gateways]


def test_a_long_alias_is_cut_between_characters(host, agents):
    agent, alias = agents.start(FULL_DETAIL), mib.ifAlias(host.index("up0"))
    for shown, cut in [
        ("a" * 63, "é"),
        ("b" * 62 + "é", "é"),
        ("c" * 62, "€"),
        ("d" * 63, "€"),
        ("e" * 61, "\U0001f310"),
        ("f" * 64, "f"),
        ("€" * 21, "€"),
    ]:
        host.ip(f"link set up0 alias {shown}{cut}")
        agent.converges(lambda client: client.value(alias), to=shown.encode())


def test_link_traps_are_for_entering_and_leaving_down(host, agents, tmp_path):
    """RFC 2863. Dormant is what a port that waits for 802.1X shows."""
    host.ip("link add marker up type ifb\nlink set up0 mode dormant")
    link, marker = host.index("up0"), host.index("marker")
    steps = [
        ("up0 state dormant", DORMANT, []),
        ("up0 state up", UP, []),
        ("up0 down", DOWN, [LINK_DOWN]),
        ("up0 up", DORMANT, [LINK_UP]),
        ("up0 state up", UP, []),
        ("wire0 down", LOWER_LAYER_DOWN, [LINK_DOWN]),
        ("wire0 up", DORMANT, [LINK_UP]),
        ("wire0 down", LOWER_LAYER_DOWN, [LINK_DOWN]),
        ("wire0 up", DORMANT, [LINK_UP]),
        ("up0 down", DOWN, [LINK_DOWN]),
    ]
    with Receiver(host, tmp_path) as receiver:
        agent = agents.start(
            f"{FULL_DETAIL}trap2sink {receiver.address} public\nnetlinkLinkTraps yes"
        )
        expected = []
        for done, (change, status, traps) in enumerate(steps):
            host.ip(f"link set {change}")
            agent.converges(lambda client: client.value(mib.ifOperStatus(link)), to=status)
            # Once a later change has been reported, no trap for this one is still to come.
            host.ip(f"link set marker {'up' if done % 2 else 'down'}")
            wait_until(lambda done=done: receiver.traps_of(marker)[done:], "the marker's trap")
            expected += traps
            assert receiver.traps_of(link) == expected, change


@pytest.mark.parametrize("limit", range(14, 21))
def test_every_table_answers_with_few_descriptors(host, agents, limit):
    host.ip("""
        route add default via 192.0.2.2
        route add ::/0 via 2001:db8::2 expires 5000
        neigh add 192.0.2.2 dev up0 lladdr 02:00:00:00:00:02
    """)
    agent, up0 = agents.start(wrapper=["prlimit", f"--nofile={limit}"]), host.index("up0")
    if agent.value(mib.mirrorMode(0)) == mib.LOADERS:
        assert len(agent.log_lines("netlink mirror: not in use")) == 1
    values = {oid: value.value for oid, value in walk(agent).items()}
    assert values[mib.ifHighSpeed(up0)] == 10_000
    assert mib.ifHCInOctets(1) in values
    agent.converges(lambda client: client.value(mib.ifHCInOctets(1)) > 0, True)
    assert values[mib.dot3StatsIndex(up0)] == up0
    assert values[mib.ipDefaultRouterLifetime(inet_address("2001:db8::2"), up0)] > 0
    assert mib.ipIfStatsInReceives(2, up0) in values
    assert values[mib.ipRouteNextHop("0.0.0.0")] == "192.0.2.2"
    assert LINKS(agent) == host.links()
    assert NEIGHBOURS(agent) == host.neighbours()
    assert values[mib.ipAdEntIfIndex("192.0.2.1")] == up0
