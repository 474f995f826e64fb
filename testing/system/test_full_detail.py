"""`netlinkDetail full`, with the values that the RFCs and IANA's registries give written out.

Each test also compares every table with `ip -json`, with and without the directive.
"""

import ipaddress

import pytest

from churn.compare import ADDRESSES, FULL_DETAIL, LINKS, NEIGHBOURS, ROUTES, converges
from harness import Host, mib, wait_until
from harness.views import take, take_address

REJECT, REMOTE, BLACKHOLE = 2, 4, 5
DOWN, DORMANT, LOWER_LAYER_DOWN = 2, 5, 7
FALSE = 2


@pytest.fixture
def host(host):
    host.add_uplink()
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    return host


def hops(agent, destination, column=mib.inetCidrRouteType):
    """The next hop and one column of each row for a prefix."""
    found = []
    for index, value in agent.column(column).items():
        address, rest = take_address(index)
        _policy, hop = take(rest[1:])
        if f"{address}/{rest[0]}" == destination:
            found.append((take_address(hop)[0], value))
    return found


def packed(address):
    return ipaddress.ip_address(address).packed


def test_every_hop_of_a_multipath_route_or_group(watch):
    routes = watch(ROUTES)
    routes.follows("""
        route add 198.51.100.0/24 nexthop via 192.0.2.2 nexthop via 192.0.2.3
        route add 2001:db8:100::/48 nexthop via 2001:db8::2 nexthop via 2001:db8::3
        nexthop add id 1 via 192.0.2.2 dev up0
        nexthop add id 2 via 192.0.2.3 dev up0
        nexthop add id 3 group 1/2
        route add 10.0.0.0/8 nhid 3
    """)
    both = [("192.0.2.2", REMOTE), ("192.0.2.3", REMOTE)]
    assert hops(routes.full, "198.51.100.0/24") == hops(routes.full, "10.0.0.0/8") == both
    assert hops(routes.plain, "198.51.100.0/24") == both[:1]
    assert hops(routes.full, "2001:db8:100::/48") == [
        ("2001:db8::2", REMOTE),
        ("2001:db8::3", REMOTE),
    ]
    assert routes.full.value(mib.ipCidrRouteNumber(0)) == 5
    assert routes.plain.value(mib.ipCidrRouteNumber(0)) is None


def test_every_metric(watch):
    routes = watch(ROUTES)
    routes.follows("\n".join(f"route add 10.0.0.0/8 via 192.0.2.2 metric {n}" for n in (10, 20)))
    metrics = hops(routes.full, "10.0.0.0/8", mib.inetCidrRouteMetric1)
    assert metrics == [("192.0.2.2", 10), ("192.0.2.2", 20)]


def test_protocols_are_those_of_iana_ip_route_protocol(watch):
    iana = {
        "static": 3,
        "rip": 8,
        "isis": 9,
        "ospf": 13,
        "bgp": 14,
        "dhcp": 19,
        "kernel": 2,
        "99": 1,
    }
    routes = watch(ROUTES)
    routes.follows("\n".join(f"route add 10.{n}.0.0/16 dev up0 proto {p}" for p, n in iana.items()))
    for number in iana.values():
        shown = hops(routes.full, f"10.{number}.0.0/16", mib.inetCidrRouteProto)
        assert shown == [("0.0.0.0", number)]


@pytest.mark.parametrize("prefix", ["10.0.0.0/8", "2001:db8:400::/48"])
def test_routes_that_discard(watch, prefix):
    routes = watch(ROUTES)
    for kind, shown in (("blackhole", BLACKHOLE), ("unreachable", REJECT), ("prohibit", REJECT)):
        routes.follows(f"route add {kind} {prefix}")
        assert hops(routes.full, prefix) == [("::" if ":" in prefix else "0.0.0.0", shown)]
        routes.follows(f"route del {prefix}")


def test_an_ipv4_route_with_an_ipv6_gateway(watch):
    routes = watch(ROUTES)
    routes.follows("route add 10.0.0.0/8 via inet6 fe80::2 dev up0")
    assert hops(routes.full, "10.0.0.0/8") == [("fe80::2", REMOTE)]


def test_other_tables_show_for_ipv6_alone_as_in_stock(watch):
    routes = watch(ROUTES)
    routes.follows("""
        route add 2001:db8:300::/48 via 2001:db8::2 table 100
        route add 10.0.0.0/8 via 192.0.2.2 table 100
    """)
    for elsewhere in ("2001:db8:300::/48", "2001:db8::1/128", "ff00::/8"):
        assert hops(routes.full, elsewhere) == hops(routes.plain, elsewhere) != []
    assert not hops(routes.full, "10.0.0.0/8")


def test_a_set_alias_wins_over_the_kernels(host, watch):
    links, alias = watch(LINKS), mib.ifAlias(host.index("up0"))
    links.follows("link set up0 alias uplink-a")
    assert (links.plain.value(alias), links.full.value(alias)) == (b"", b"uplink-a")
    links.full.put((alias, "s", "from-the-manager"))
    host.ip("link set up0 alias uplink-b mtu 1400")
    links.full.converges(lambda client: client.value(mib.ifMtu(host.index("up0"))), 1400)
    assert links.full.value(alias) == b"from-the-manager"


def test_a_long_alias_is_cut_to_the_64_octets_of_rfc_2863(host, watch):
    links = watch(LINKS)
    links.follows(f"link set up0 alias {'x' * 255}")
    assert links.full.value(mib.ifAlias(host.index("up0"))) == b"x" * 64


@pytest.mark.parametrize(
    ("change", "state", "shown"),
    [
        ("link set wire0 down", "LOWERLAYERDOWN", LOWER_LAYER_DOWN),
        ("link set up0 mode dormant\nlink set up0 state dormant", "DORMANT", DORMANT),
    ],
    ids=["lowerLayerDown", "dormant"],
)
def test_operational_status(host, watch, change, state, shown):
    links, status = watch(LINKS), mib.ifOperStatus(host.index("up0"))
    host.ip(change)
    wait_until(lambda: host.ip_json("link show up0")[0]["operstate"] == state, state)
    links.settles()
    assert (links.plain.value(status), links.full.value(status)) == (DOWN, shown)


@pytest.mark.parametrize(
    ("kind", "iana_if_type"),
    [
        ("bridge", 209),
        ("bond", 161),
        ("vlan id 7", 135),
        ("vxlan id 7 dstport 4789", 131),
        ("gre remote 192.0.2.2", 131),
        ("ipip remote 192.0.2.2", 131),
        ("veth", 6),
    ],
)
def test_type_and_connector(host, watch, kind, iana_if_type):
    links = watch(LINKS)
    links.follows(f"link add {'link up0' if 'vlan' in kind else ''} name new0 type {kind}")
    new0 = host.index("new0")
    assert links.full.value(mib.ifType(new0)) == iana_if_type
    assert links.full.value(mib.ifConnectorPresent(new0)) == FALSE


def test_speed_of_a_link_that_is_not_ethernet(host, watch):
    host.ip("tuntap add tun0 mode tun")
    host.run("ethtool", "-s", "tun0", "speed", "2500", "duplex", "full", "autoneg", "off")
    links, tun0 = watch(LINKS), host.index("tun0")
    assert links.plain.value(mib.ifHighSpeed(tun0)) == 0
    links.full.converges(lambda client: client.value(mib.ifHighSpeed(tun0)), 2500)
    assert links.full.value(mib.ifSpeed(tun0)) == 2_500_000_000


@pytest.mark.parametrize("meanwhile", ["link set mac0 mtu 1400", "link add e0 index 50 type ifb"])
def test_a_parent_leaves_the_namespace_and_returns(host, watch, meanwhile):
    """The link above it has no event either time."""
    host.ip("link add base0 index 50 type veth\nlink add link base0 name mac0 type macvlan")
    links = watch(LINKS)
    with Host() as away:
        links.follows(f"link set base0 netns {away.pid}")
        links.follows(meanwhile)
        away.ip(f"link set base0 netns {host.pid}")
    links.follows()
    assert links.full.value(mib.ifStackStatus(host.index("mac0"), host.index("base0"))) == 1


def test_the_stack_of_a_port_and_a_macvlan(host, watch):
    links = watch(LINKS)
    assert links.full.value(mib.ifStackLastChange(0)) == 0
    wait_until(lambda: links.full.value(mib.sysUpTime(0)), "the clock to leave zero")
    links.follows("""
        link add br0 type bridge
        link set up0 master br0
        link add link br0 name mac0 type macvlan
    """)
    lo, wire0, up0, br0, mac0 = map(host.index, ("lo", "wire0", "up0", "br0", "mac0"))
    alone = {(0, lo), (lo, 0), (0, wire0), (wire0, 0)}
    stack = {(0, mac0), (mac0, br0), (br0, up0), (up0, 0)}
    assert set(links.full.column(mib.ifStackStatus)) == alone | stack
    assert links.plain.walk(mib.ifStackTable) == links.plain.walk(mib.ifStackLastChange) == []

    changed = links.full.value(mib.ifStackLastChange(0))
    assert changed > 0
    wait_until(lambda: links.full.value(mib.sysUpTime(0)) > changed, "the clock to move")
    links.follows("link set wire0 mtu 1400")
    assert links.full.value(mib.ifStackLastChange(0)) == changed
    links.follows("link set up0 nomaster")
    assert links.full.value(mib.ifStackLastChange(0)) > changed


@pytest.mark.parametrize(
    ("config", "name"),
    [(FULL_DETAIL, None), (FULL_DETAIL + "interface_fadeout 300", b"up0"), ("", b"up0")],
    ids=["full", "full-with-fadeout", "stock"],
)
def test_a_deleted_link_leaves_at_once_unless_a_fadeout_is_set(host, agents, config, name):
    agent, up0 = agents.start(config), host.index("up0")
    host.ip("link del up0\nlink set lo mtu 9000")
    agent.converges(lambda client: client.value(mib.ifMtu(1)), 9000)
    assert agent.value(mib.ifName(up0)) == name


def test_a_link_local_address_on_two_links_gives_zoned_rows(host, watch):
    addresses = watch(ADDRESSES)
    addresses.follows("addr add fe80::1/64 dev up0\naddr add fe80::1/64 dev wire0")
    for link in map(host.index, ("up0", "wire0")):
        ipv6z = (4, 20, *packed("fe80::1"), *link.to_bytes(4))
        assert addresses.full.value(mib.ipAddressIfIndex(ipv6z)) == link
    assert addresses.full.value(mib.ipAddressIfIndex(2, 16, packed("fe80::1"))) is None


def test_a_permanent_address_can_be_deprecated(watch):
    addresses = watch(ADDRESSES)
    addresses.follows("addr add 2001:db8::7/64 dev up0 nodad preferred_lft 0")
    status = mib.ipAddressStatus(2, 16, packed("2001:db8::7"))
    assert (addresses.plain.value(status), addresses.full.value(status)) == (1, 2)


def test_an_externally_learned_neighbour(host, watch):
    neighbours = watch(NEIGHBOURS)
    neighbours.follows(
        "neigh add 192.0.2.7 dev up0 lladdr 02:00:00:00:00:07 extern_learn nud noarp"
    )
    row = mib.ipNetToPhysicalPhysAddress(host.index("up0"), 1, 4, "192.0.2.7")
    assert neighbours.plain.value(row) is None
    assert neighbours.full.value(row) == bytes.fromhex("020000000007")


def test_sighup_switches_the_detail_both_ways(host, agents):
    host.ip("""
        link add br0 type bridge
        link set up0 alias uplink-a
        link set wire0 master br0
        route add 10.0.0.0/8 proto bgp nexthop via 192.0.2.2 nexthop via 192.0.2.3
        route add 2001:db8:300::/48 via 2001:db8::2 table 100
        neigh add 192.0.2.7 dev up0 lladdr 02:00:00:00:00:07 extern_learn nud noarp
    """)
    agent = agents.start()
    converges(agent, host)
    agent.reload(FULL_DETAIL)
    converges(agent, host, full=True)
    agent.reload("")
    converges(agent, host)
    assert agent.walk(mib.ifStackTable) == []
