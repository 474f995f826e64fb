"""SETs reach the kernel as stock's do, read back at once, and cause no full load."""

import random

import pytest

from compare.addresses import inet_address
from harness import ADDRESSES, LINKS, ROUTES, STOCK, Agent, Host, Oid, SnmpError, mib
from system.hosts import settle
from system.pair import MODES
from system.tracing import full_loads

UP0 = 3
CREATE_AND_GO, CREATE_AND_WAIT, DESTROY = 4, 5, 6
REMOTE = 4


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


def address(text, status, if_index=None):
    link = [] if if_index is None else [(mib.ipAddressIfIndex(inet_address(text)), "i", if_index)]
    return [(mib.ipAddressRowStatus(inet_address(text)), "i", status), *link]


def route(destination, length, next_hop, status):
    index = Oid()(inet_address(destination), length, (2, 0, 0), inet_address(next_hop))
    details = [
        (mib.inetCidrRouteIfIndex(index), "i", UP0),
        (mib.inetCidrRouteType(index), "i", REMOTE),
    ]
    return [(mib.inetCidrRouteStatus(index), "i", status), *(details if status != DESTROY else [])]


CHANGES = {
    "link down": [(mib.ifAdminStatus(UP0), "i", 2)],
    "add address": address("10.0.0.1", CREATE_AND_GO, UP0),
    "delete address": address("198.51.100.1", DESTROY),
    "add IPv6 address": address("2001:db8:2::1", CREATE_AND_GO, UP0),
    "delete IPv6 address": address("2001:db8:1::1", DESTROY),
    "add route": route("10.1.0.0", 16, "192.0.2.2", CREATE_AND_GO),
    "delete host route": route("203.0.113.7", 32, "192.0.2.3", DESTROY),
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
    "delete primary address": address("192.0.2.1", DESTROY),
    "existing route": route("203.0.113.0", 24, "192.0.2.2", CREATE_AND_GO),
    "delete network route": route("203.0.113.0", 24, "192.0.2.2", DESTROY),
    "delete absent route": route("10.1.0.0", 16, "192.0.2.2", DESTROY),
    "unreachable gateway": route("10.1.0.0", 16, "10.9.9.9", CREATE_AND_GO),
    "IPv6 route": route("2001:db8:9::", 48, "2001:db8::2", CREATE_AND_GO),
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
            try:
                agent.put(*assignments)
            except SnmpError as error:
                assert error.status, error
                return error.status, kernel(host) != host_before, kernel(host)
            return "noError", kernel(host) != host_before, kernel(host)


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
    # Stock's code lists the labels in use, to choose one for the new address.
    labels = {"SIOCGIFCONF"} if name == "add address" else set()
    assert loads - resync - labels - {"RTM_GETSTATS"} == set()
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


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", range(3))
def test_random_mixtures_of_sets_leave_the_tables_right(host, agents, mode, seed):
    """One part may fail after another has acted, so this also covers undoing."""
    furnish(host)
    agent = agents.start(MODES[mode])
    chance = random.Random(seed)
    for _ in range(100):
        other = chance.choice([OTHERS["alias"], chance.choice([*OTHERS.values()])])
        parts = [*chance.sample([*CHANGES.values()], 2), other]
        mixture = [assignment for part in parts for assignment in part]
        chance.shuffle(mixture)
        try:
            agent.put(*mixture)
        except SnmpError as error:
            assert error.status, mixture
        host.ip("link set up0 up\naddr replace 192.0.2.1/24 dev up0")
    if mode == "mirror":
        agent.converges(LINKS, to=host.links)
        agent.converges(ADDRESSES, to=host.addresses)
        agent.converges(ROUTES, to=host.routes)


def test_a_refused_set_changes_no_table(host, agents):
    furnish(host)
    agent = agents.start(wrapper=["setpriv", "--bounding-set=-net_admin"])
    for assignments in CHANGES.values():
        with pytest.raises(SnmpError, match="Reason"):
            agent.put(*assignments)
        agent.converges(LINKS, to=host.links)
        agent.converges(ADDRESSES, to=host.addresses)
        agent.converges(ROUTES, to=host.routes)
