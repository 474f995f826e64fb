"""A SET changes exactly what it names, or fails and changes nothing. It reads back at once."""

import pytest

from compare.addresses import inet_address
from harness import ADDRESSES, LINKS, ROUTES, STOCK, Agent, Host, SnmpError, mib
from system.hosts import settle
from system.pair import MODES
from system.setting import (
    CREATE_AND_GO,
    CREATE_AND_WAIT,
    DESTROY,
    SPOILER,
    SPOILER_CONFIG,
    UP0,
    address,
    assert_same_kernel,
    attempt,
    kernel_state,
    route,
    route_index,
)
from system.tracing import full_loads


def furnish(host):
    host.sysctl("net/ipv6/conf/default/addr_gen_mode", 1)  # No link-local, so hosts are equal.
    host.add_uplink()
    host.ip("""
        addr add 198.51.100.1/24 dev up0 label up0:1
        addr add 2001:db8:1::1/64 dev up0 nodad
        route add 203.0.113.0/24 via 192.0.2.2
        route add 203.0.113.7/32 via 192.0.2.3
        neigh add 192.0.2.2 lladdr 02:00:00:00:00:02 dev up0
    """)


CHANGES = {
    "link down": [(mib.ifAdminStatus(UP0), "i", 2)],
    "add address": address("10.0.0.1", CREATE_AND_GO, UP0),
    "delete address": address("198.51.100.1", DESTROY),
    "add IPv6 address": address("2001:db8:2::1", CREATE_AND_GO, UP0),
    "delete IPv6 address": address("2001:db8:1::1", DESTROY),
    "add route": route("10.1.0.0/16", "192.0.2.2", CREATE_AND_GO),
    "delete host route": route("203.0.113.7/32", "192.0.2.3", DESTROY),
}
OTHERS = {
    "alias": [(mib.ifAlias(UP0), "s", "uplink")],
    "alias too long": [(mib.ifAlias(UP0), "s", "x" * 65)],
    "trap enable": [(mib.ifLinkUpDownTrapEnable(UP0), "i", 2)],
    "promiscuous": [(mib.ifPromiscuousMode(UP0), "i", 1)],
    "testing": [(mib.ifAdminStatus(UP0), "i", 3)],
    "bad value": [(mib.ifAdminStatus(UP0), "i", 9)],
    "bad type": [(mib.ifAdminStatus(UP0), "s", "down")],
    "no such link": [(mib.ifAdminStatus(99), "i", 2)],
    "read-only column": [(mib.ifMtu(UP0), "i", 1400)],
    "read-only table": [(mib.ipAdEntIfIndex("192.0.2.1"), "i", 1)],
    "one bad of two": [(mib.ifAdminStatus(UP0), "i", 2), (mib.ifAlias(99), "s", "x")],
    "existing address": address("192.0.2.1", CREATE_AND_GO, UP0),
    "address on no link": address("10.0.0.1", CREATE_AND_GO, 99),
    "address without a link": address("10.0.0.1", CREATE_AND_GO),
    "address in two steps": address("10.0.0.1", CREATE_AND_WAIT, UP0),
    "delete absent address": address("10.0.0.1", DESTROY),
    "existing route": route("203.0.113.0/24", "192.0.2.2", CREATE_AND_GO),
    "delete network route": route("203.0.113.0/24", "192.0.2.2", DESTROY),
    "delete absent route": route("10.1.0.0/16", "192.0.2.2", DESTROY),
    "unreachable gateway": route("10.1.0.0/16", "10.9.9.9", CREATE_AND_GO),
    "IPv6 route": route("2001:db8:9::/48", "2001:db8::2", CREATE_AND_GO),
    "old route type": [(mib.ipRouteType("203.0.113.7"), "i", 2)],
    "old route metric": [(mib.ipRouteMetric1("203.0.113.7"), "i", 5)],
    "old route bad type": [(mib.ipRouteNextHop("203.0.113.7"), "i", 5)],
    "cidr route": [(mib.ipCidrRouteStatus("203.0.113.7.255.255.255.255.0.192.0.2.3"), "i", 6)],
    "old neighbour": [(mib.ipNetToMediaType(UP0, "192.0.2.2"), "i", 2)],
    "neighbour": [(mib.ipNetToPhysicalRowStatus(UP0, inet_address("192.0.2.2")), "i", DESTROY)],
}


def kernel(host):
    admin = {(link.name, link.admin_up) for link in host.links()}
    return admin, host.addresses(), host.routes(), host.neighbours()


def outcome(assignments, config="", **options):
    """The error status of a SET on a fresh host, and that host afterwards."""
    with Host() as host:
        furnish(host)
        with Agent(host, config, **options) as agent:
            host_before = kernel(host)
            return attempt(agent, assignments), kernel(host) != host_before, kernel(host)


@pytest.mark.compare
@pytest.mark.parametrize("name", CHANGES | OTHERS)
def test_a_set_does_what_stocks_does(name):
    assignments = (CHANGES | OTHERS)[name]
    stock = outcome(assignments, build=STOCK)
    if name in CHANGES:
        assert stock[:2] == ("noError", True)
    for config in MODES.values():
        assert outcome(assignments, config) == stock, config


@pytest.mark.parametrize("name", CHANGES)
def test_a_set_reads_back_at_once_and_loads_nothing(host, agents, name):
    furnish(host)
    settle(host)
    agent = agents.start("netlinkRoutes always")
    agent.converges(ROUTES, to=host.routes)
    with full_loads(host, agent) as loads:
        agent.put(*CHANGES[name])
        seen = agent.value(CHANGES[name][0][0])
    assert seen == {2: 2, CREATE_AND_GO: 1, DESTROY: None}[CHANGES[name][0][2]]
    # The kernel drops routes silently with a link or an address, so those must be read again.
    routes_may_go = name in ("link down", "delete address")
    resync = {"RTM_GETROUTE", "RTM_GETNEXTHOP"} if routes_may_go else set()
    # Stock's code lists the labels in use for a new address. A worker finds the address for traps.
    labels = {"SIOCGIFCONF"} if routes_may_go or name == "add address" else set()
    # To change just one address, the agent lists those of its link.
    lookup = {"RTM_GETADDR"} if "address" in name else set()
    assert loads - resync - labels - lookup - {"RTM_GETSTATS"} == set()
    agent.converges(LINKS, to=host.links)
    agent.converges(ADDRESSES, to=host.addresses)
    agent.converges(ROUTES, to=host.routes)


def test_an_alias_outlives_changes_to_its_link(host, agent):
    host.add_uplink()
    agent.converges(LINKS, to=host.links)
    agent.put((mib.ifAlias(UP0), "s", "uplink"))
    assert agent.value(mib.ifAlias(UP0)) == b"uplink"
    host.ip("link set up0 down\nlink set up0 mtu 1400 name wan0 alias other")
    agent.converges(LINKS, to=host.links)
    assert agent.value(mib.ifAlias(UP0)) == b"uplink"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("order", [1, -1], ids=["ifTable-first", "ifXTable-first"])
def test_one_set_names_a_link_in_both_tables(host, agents, mode, order):
    """Stock crashes when ifXTable comes first."""
    host.add_uplink()
    agent = agents.start(MODES[mode])
    agent.put(*[*CHANGES["link down"], *OTHERS["alias"]][::order])
    assert agent.value(mib.ifAlias(UP0)) == b"uplink"
    assert ("up0", False) in kernel(host)[0]
    assert agent.log_lines("undo") == []


SECOND_LINK = "link add up1 type veth peer name wire1\nlink set wire1 up\nlink set up1 up"
UP1 = 5
NET = "20.0.2.0/24"
VIA = f"{NET} via 192.0.2.2 dev up0"
REFUSED = None

# What the host has besides, the SET, and the `ip` commands that do the same.
EXACT = {
    "address without a label": ("", address("192.0.2.1", DESTROY), "addr del 192.0.2.1/24 dev up0"),
    "address that shares a label": (
        "addr add 10.0.0.1/24 dev up0 label up0:1",
        address("10.0.0.1", DESTROY),
        "addr del 10.0.0.1/24 dev up0",
    ),
    "address with a peer": (
        "addr add 10.0.0.1 peer 10.0.0.2/32 dev up0",
        address("10.0.0.1", DESTROY),
        "addr del 10.0.0.1 peer 10.0.0.2/32 dev up0",
    ),
    "secondary": (
        "addr add 192.0.2.9/24 dev up0",
        address("192.0.2.9", DESTROY),
        "addr del 192.0.2.9/24 dev up0",
    ),
    "primary with a secondary": (
        "addr add 192.0.2.9/24 dev up0",
        address("192.0.2.1", DESTROY),
        REFUSED,
    ),
    "primary, and then a new secondary": (
        "",
        address("192.0.2.1", DESTROY) + address("192.0.2.9", CREATE_AND_GO, UP0),
        REFUSED,
    ),
    "address with two prefixes": (
        "addr add 192.0.2.1/25 dev up0",
        address("192.0.2.1", DESTROY),
        REFUSED,
    ),
    "broadcast row": (
        "addr add 10.0.0.1/24 brd + dev up0",
        address("10.0.0.255", DESTROY),
        REFUSED,
    ),
    "absent address on a link": ("", address("10.0.0.1", DESTROY, UP0), REFUSED),
    "IPv6 address that is no /64": (
        "addr add 2001:db8:7::1/56 dev up0 nodad",
        address("2001:db8:7::1", DESTROY),
        "addr del 2001:db8:7::1/56 dev up0",
    ),
    "new address": ("", address("10.0.0.1", CREATE_AND_GO, UP0), "addr add 10.0.0.1/8 dev up0"),
    "new IPv6 address": (
        "",
        address("2001:db8:7::1", CREATE_AND_GO, UP0),
        "addr add 2001:db8:7::1/64 dev up0",
    ),
    "new address of zeros": ("", address("0.0.0.0", CREATE_AND_GO, UP0), REFUSED),
    "new address on a long name": (
        "link add fifteen-letters index 9 type veth\naddr add 10.9.0.1/24 dev fifteen-letters",
        address("10.0.0.1", CREATE_AND_GO, 9),
        REFUSED,
    ),
    "route on the second link": (
        f"{SECOND_LINK}\nroute add {NET} dev up0 metric 2\nroute add {NET} dev up1 metric 3",
        route(NET, None, DESTROY, UP1),
        f"route del {NET} dev up1",
    ),
    "route behind one with a gateway": (
        f"route add {VIA} metric 2\nroute add {NET} dev up0 metric 3",
        route(NET, None, DESTROY),
        f"route del {NET} dev up0 metric 3",
    ),
    "route that cannot be told from an earlier one": (
        f"route add {VIA}\nroute append {NET} dev up0 scope global",
        route(NET, None, DESTROY),
        REFUSED,
    ),
    "route with a TOS": (
        f"route add {VIA}\nroute add {VIA} tos 0x10",
        route(NET, "192.0.2.2", DESTROY),
        f"route del {VIA} tos 0x10",
    ),
    "route that hides another": (
        f"route add {VIA} metric 2 mtu 1400 proto static\nroute add {VIA} metric 3",
        route(NET, "192.0.2.2", DESTROY),
        f"route del {VIA} metric 2",
    ),
    "route that is in two tables": (
        f"route add {VIA} table 7\nroute add {VIA}",
        route(NET, "192.0.2.2", DESTROY),
        f"route del {VIA}",
    ),
    "default route": (
        "route add default via 192.0.2.2\nroute append default via 192.0.2.3",
        route("0.0.0.0/0", "192.0.2.3", DESTROY),
        "route del default via 192.0.2.3",
    ),
    "blackhole": (
        f"route add {VIA}\nroute add blackhole {NET} metric 3",
        route(NET, None, DESTROY, 0),
        f"route del blackhole {NET} metric 3",
    ),
    "route on a nexthop object": (
        f"nexthop add id 1 via 192.0.2.2 dev up0\nroute add {NET} nhid 1",
        route(NET, "192.0.2.2", DESTROY),
        f"route del {NET} nhid 1",
    ),
    "route with a source, on a link that it need not reach": (
        f"route add {NET} via 203.0.113.9 dev up0 onlink src 192.0.2.1\nroute append {VIA}",
        route(NET, "203.0.113.9", DESTROY),
        f"route del {NET} via 203.0.113.9",
    ),
    "route with two hops": (
        f"route add {NET} nexthop via 192.0.2.2 nexthop via 192.0.2.3\nroute append {VIA}",
        route(NET, "192.0.2.2", DESTROY),
        REFUSED,
    ),
    "new route with a metric": (
        "",
        route(NET, "192.0.2.2", CREATE_AND_GO, metric=7),
        f"route add {VIA} metric 7",
    ),
    "new route without a gateway": (
        f"route add {VIA}",
        route(NET, None, CREATE_AND_GO),
        f"route prepend {NET} dev up0",
    ),
    "new route on the wrong link": (
        SECOND_LINK,
        route(NET, "192.0.2.2", CREATE_AND_GO, UP1),
        REFUSED,
    ),
    "new route with a length of 280": (
        "",
        route("20.0.2.0/280", "192.0.2.2", CREATE_AND_GO),
        REFUSED,
    ),
    "new address, and a route through it": (
        "",
        address("10.0.0.1", CREATE_AND_GO, UP0) + route(NET, "10.0.0.2", CREATE_AND_GO),
        f"addr add 10.0.0.1/8 dev up0\nroute add {NET} via 10.0.0.2",
    ),
    "link down": ("", CHANGES["link down"], "link set up0 down"),
}


@pytest.fixture
def twin(host):
    """A host like `host`, on which `ip` does what a SET should."""
    with Host() as second:
        for each in (host, second):
            furnish(each)
            each.sysctl("net/ipv4/conf/all/promote_secondaries", 0)
            each.sysctl("net/ipv4/conf/up0/promote_secondaries", 0)
        yield second


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", EXACT)
def test_a_set_changes_what_it_names_or_nothing(host, twin, agents, mode, name):
    setup, assignments, commands = EXACT[name]
    host.ip(setup)
    twin.ip(setup)
    agent = agents.start(MODES[mode] + SPOILER_CONFIG)
    for spoiled in (assignments + SPOILER, SPOILER + assignments):
        assert attempt(agent, spoiled) != "noError"
        assert_same_kernel(host, twin)
    assert attempt(agent, assignments) == ("noError" if commands else "genError")
    twin.ip(commands or "")
    assert_same_kernel(host, twin)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("where", ["all", "up0"])
def test_a_primary_goes_where_its_secondary_is_promoted(host, twin, agents, mode, where):
    for each in (host, twin):
        each.sysctl(f"net/ipv4/conf/{where}/promote_secondaries", 1)
        each.ip("addr add 192.0.2.9/24 dev up0")
    agents.start(MODES[mode]).put(*address("192.0.2.1", DESTROY))
    twin.ip("addr del 192.0.2.1/24 dev up0")
    assert_same_kernel(host, twin)
    assert "up0 192.0.2.9/24" in kernel_state(host)


@pytest.mark.parametrize("mode", MODES)
def test_no_ipv6_route_is_destroyed(host, twin, agents, mode):
    agent = agents.start(MODES[mode])
    rows = [index for index in agent.column(mib.inetCidrRouteStatus) if index[0] == 2]
    assert rows
    for index in rows:
        assert attempt(agent, [(mib.inetCidrRouteStatus(index), "i", DESTROY)]) == "genError"
    assert_same_kernel(host, twin)


def test_in_full_detail_each_route_is_named_by_its_own_row(host, twin, agents):
    for each in (host, twin):
        each.ip(f"""
            route add {VIA} metric 2
            route add {VIA} metric 3
            route add {NET} dev up0 metric 4
            route append {NET} via inet6 2001:db8::2 metric 4
        """)
    agent = agents.start("netlinkDetail full")
    destination = route_index(NET, "192.0.2.2")[:7]
    for metric, gateway, status in ((4, "2001:db8::2", "genError"), (3, "192.0.2.2", "noError")):
        policy = (5, 0, 0, UP0, 254, metric)
        row = mib.inetCidrRouteStatus(destination, policy, inet_address(gateway))
        assert agent.value(row) == 1
        assert attempt(agent, [(row, "i", DESTROY)]) == status
    twin.ip(f"route del {VIA} metric 3")
    assert_same_kernel(host, twin)


@pytest.mark.parametrize("mode", MODES)
def test_a_row_that_an_override_splits_is_not_set_in_two_parts(host, twin, agents, mode):
    split = mib.ipAddressOrigin(inet_address("192.0.2.1"))
    agent = agents.start(f"{MODES[mode]}override {split} integer 2")
    assert attempt(agent, address("198.51.100.1", DESTROY, UP0)[::-1]) != "noError"
    assert_same_kernel(host, twin)
    agent.converges(ADDRESSES, to=host.addresses)


def test_a_refused_set_changes_no_table(host, agents):
    furnish(host)
    agent = agents.start(wrapper=["setpriv", "--bounding-set=-net_admin"])
    for assignments in CHANGES.values():
        with pytest.raises(SnmpError, match="Reason"):
            agent.put(*assignments)
        agent.converges(LINKS, to=host.links)
        agent.converges(ADDRESSES, to=host.addresses)
        agent.converges(ROUTES, to=host.routes)


@pytest.mark.parametrize("mode", MODES)
def test_a_failed_set_of_a_first_address_loses_no_route(host, agents, mode):
    host.ip("link add bare0 index 40 up type ifb\nroute add 10.8.0.0/16 dev bare0")
    agent = agents.start(MODES[mode] + SPOILER_CONFIG)
    routes, creation = host.routes(), address("10.0.0.1", CREATE_AND_GO, 40)
    with pytest.raises(SnmpError):
        agent.put(*creation, *SPOILER)
    assert host.routes() == routes
    agent.put(*creation)
    assert host.ip_json("addr show to 10.0.0.1")[0]["ifname"] == "bare0"


@pytest.mark.parametrize("mode", MODES)
def test_a_set_says_when_a_part_of_it_stays(host, agents, mode):
    host.ip("link add vx0 index 40 type vxlan id 1 dstport 4789")
    agent = agents.start(MODES[mode])
    up = (mib.ifAdminStatus(40), "i", 1)
    with host.socket() as taken:
        taken.bind(("0.0.0.0", 4789))
        for others, status in (([], "commitFailed"), ([(mib.ifAlias(40), "s", "x")], "undoFailed")):
            with pytest.raises(SnmpError) as refusal:
                agent.put(up, *others)
            assert refusal.value.status == status
