"""Our directives choose the mode, and stock's directives and options keep working."""

import time

import pytest

from compare import walk
from harness import ADDRESSES, LINKS, ROUTES, mib
from system.changes import assert_follows
from system.hosts import furnish, settle, veth
from system.no_netlink import WITHOUT_NETLINK
from system.pair import MODES, Pair, assert_none

# What systemd's RestrictAddressFamilies does to a service that may not use netlink.
DOWN = 2


def mode_of(agent):
    return agent.value(mib.mirrorMode(0))


def state(agent, store=mib.ROUTE_STORE):
    return agent.value(mib.mirrorStoreState(store))


def names(agent):
    return {index[0]: name.decode() for index, name in agent.column(mib.ifName).items()}


def test_the_mirror_is_on_by_default(agent):
    assert mode_of(agent) == mib.MIRROR
    assert agent.value(mib.mirrorFallbackReason(0)) == b""


def test_turning_it_off_logs_one_line(host, agents):
    agent = agents.start("netlinkMirror no")
    assert mode_of(agent) == mib.LOADERS
    assert_follows(host, agent)
    [line] = agent.log_lines("netlink mirror: ")
    assert "netlinkMirror" in line
    assert agent.value(mib.mirrorFallbackReason(0)).decode() in line


def test_a_refused_socket_logs_one_line_and_gives_the_loaders(host, agents):
    furnish(host, "router")
    pair = Pair(host, agents, "netlinkMirror yes", mode="loaders", wrapper=WITHOUT_NETLINK)
    assert mode_of(pair.patched) == mib.LOADERS
    pair.assert_alike(
        [mib.ifTable, mib.ifXTable, mib.ipAddrTable, mib.ipAddressTable, mib.ipForward]
    )
    [line] = pair.patched.log_lines("netlink mirror: ")
    assert "Address family not supported" in line


@pytest.mark.parametrize("config", ["", "netlinkRoutes demand"])
@pytest.mark.parametrize(
    "first", [mib.ipRouteTable, mib.ipCidrRouteTable, mib.inetCidrRouteTable], ids=mib.name
)
def test_routes_wait_for_the_first_request(host, agents, config, first):
    host.add_uplink()
    agent = agents.start(config)
    for table in (mib.ifTable, mib.ifXTable, mib.ipAddressTable):
        agent.walk(table)
    assert state(agent) == mib.NOT_FOLLOWED
    assert agent.get_next(first)[0].oid.within(first)
    assert state(agent) != mib.NOT_FOLLOWED


def test_the_route_count_may_be_the_first_request(host, agents):
    furnish(host, "ipv4_routes")
    assert agents.start().value(mib.inetCidrRouteNumber(0)) == len(host.routes())


def test_routes_always_loads_them_at_start(host, agents):
    host.add_uplink()
    agent = agents.start("netlinkRoutes always")
    agent.converges(state, to=mib.IN_SYNC)
    assert agent.value(mib.mirrorStoreRows(mib.ROUTE_STORE)) > 0


@pytest.mark.parametrize(
    "config",
    [
        "NETLINKMIRROR NO",
        "netlinkmirror No\r",
        " \tnetlinkMirror \t no \t\r",
        "netlinkMirror false",
        "netlinkMirror 0",
        "netlinkMirror yes\nnetlinkMirror no",
        "[snmpd] netlinkMirror no",
    ],
)
def test_spellings_of_no(agents, config):
    agent = agents.start(config)
    assert mode_of(agent) == mib.LOADERS
    assert agent.log_lines("line ") == []


@pytest.mark.parametrize("config", ["NetlinkRoutes ALWAYS", "\tnetlinkRoutes  always \r"])
def test_spellings_of_always(agents, config):
    agent = agents.start(config)
    assert state(agent) != mib.NOT_FOLLOWED
    assert agent.log_lines("line ") == []


def test_a_directive_on_the_command_line(agents):
    assert mode_of(agents.start(args=["--netlinkMirror=no"])) == mib.LOADERS


@pytest.mark.parametrize(
    "config",
    ["netlinkMirror nope", "netlinkMirror", "netlinkRoutes alway", "netlinkRoutes alwaysx"],
)
def test_a_bad_value_names_its_line_and_keeps_the_default(agents, config):
    agent = agents.start(config)
    number = agent.config_file.read_text().splitlines().index(config) + 1
    assert agent.log_lines(f"{agent.config_file}: line {number}: ")
    assert (mode_of(agent), state(agent)) == (mib.MIRROR, mib.NOT_FOLLOWED)


@pytest.mark.compare
@pytest.mark.parametrize(
    "modules",
    [
        "ifTable",
        "ifTable,ifXTable",
        "ifTable,ipAddressTable",
        "ifTable,ipAddressTable,ipAddressPrefixTable",
        "ifTable,inetCidrRouteTable",
        "ipCidrRouteTable",
        "ifTable,ip",
        "ifTable,at,inetNetToMediaTable,ipDefaultRouterTable",
        "-ifXTable",
        "-ipAddressTable,ipAddressPrefixTable",
        "-inetCidrRouteTable,ipCidrRouteTable",
        "-ip,at,inetNetToMediaTable,ipIfStatsTable,dot3StatsTable,hr_network",
    ],
)
def test_module_lists(host, agents, modules):
    furnish(host, "plain_ipv4")
    needed = "" if modules.startswith("-") else ",vacm_conf,nsCache"
    Pair(host, agents, args=["-I", modules + needed]).assert_alike()


@pytest.mark.parametrize(
    ("modules", "view", "truth"),
    [
        ("ifTable,ifXTable", LINKS, "links"),
        ("ipAddressTable", ADDRESSES, "addresses"),
        ("inetCidrRouteTable", ROUTES, "routes"),
    ],
    ids=["links", "addresses", "routes"],
)
def test_a_lone_table_starts_the_mirror(host, agents, modules, view, truth):
    agent = agents.start(args=["-I", f"{modules},vacm_conf"])
    agent.converges(view, to=getattr(host, truth))
    host.add_uplink()
    agent.converges(view, to=getattr(host, truth))
    assert agent.log_lines("netsnmp_assert") == []


def test_an_agent_without_our_tables_starts_and_stops(agents):
    agent = agents.start(args=["-I", "system_mib,vacm_conf"])
    assert agent.value(mib.sysDescr(0)).startswith(b"Linux")
    assert walk(agent) == {}


@pytest.mark.compare
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "config",
    [
        "interface e0 131 25000000000\ninterface e1 6 9600\ninterface lo 1 0\ninterface x 6 1",
        "include_ifmib_iface_prefix e1 e3p lo",
        "ifmib_max_num_ifaces 5",
        "ifmib_max_num_ifaces 7\ninclude_ifmib_iface_prefix e",
    ],
    ids=["interface", "prefix", "maximum", "both"],
)
def test_the_first_answers_are_those_that_stock_settles_on(host, agents, config, mode):
    furnish(host, "plain_ipv4")
    pair = Pair(host, agents, f"interface_fadeout 0\n{config}", mode=mode)
    pair.reload(mib.ipAddressTable)
    stock, patched = pair.walks()
    if pair.mirror:  # Before 5.9.5, stock gives the links that it leaves out a row 0.
        stock = {
            o: v for o, v in stock.items() if not (o.within(mib.dot3StatsTable) and o[-1] == 0)
        }
    assert_none(pair.judge(stock, patched).unexpected)


@pytest.mark.parametrize(
    "config", ["include_ifmib_iface_prefix lo up", "ifmib_max_num_ifaces 3"], ids=["prefix", "max"]
)
def test_filters_hold_from_the_start_and_for_new_links(host, agents, config):
    host.add_uplink()
    veth(host, "old")
    host.ip("addr add 198.51.100.1/24 dev old")
    agent = agents.start(config)
    shown = {1: "lo", 3: "up0"} | ({2: "wire0"} if "max" in config else {})
    assert names(agent) == shown
    assert agent.value(mib.ifNumber(0)) == len(shown)
    veth(host, "new")
    host.ip("addr add 203.0.113.1/24 dev new\naddr add 10.0.0.1/8 dev up0")
    agent.converges(ADDRESSES, to=lambda: {a for a in host.addresses() if a.if_index in shown})
    assert names(agent) == shown


def test_a_rename_moves_a_link_across_the_prefix_filter(host, agents):
    host.ip("link add x0 type ifb\naddr add 192.0.2.1/24 dev x0")
    agent = agents.start("include_ifmib_iface_prefix lo eth\ninterface_fadeout 0")
    host.ip("link set x0 name eth0")
    agent.converges(LINKS, to=host.links)
    agent.converges(ADDRESSES, to=host.addresses)
    host.ip("link set eth0 name x0")
    agent.converges(names, to={1: "lo"})
    agent.converges(ADDRESSES, to={a for a in host.addresses() if a.if_index == 1})


def test_sighup_applies_a_filter_and_lifts_it(host, agents):
    host.add_uplink()
    agent = agents.start("interface_fadeout 0")
    agent.reload("interface_fadeout 0\ninclude_ifmib_iface_prefix lo")
    agent.converges(names, to={1: "lo"})
    agent.reload("interface_fadeout 0")
    agent.converges(LINKS, to=host.links)
    agent.converges(ADDRESSES, to=host.addresses)


@pytest.mark.compare
@pytest.mark.parametrize(
    ("config", "lingering"),
    [("interface_replace_old no", 4), ("interface_replace_old yes", 2), ("interface_fadeout 0", 0)],
)
def test_deleted_links_linger_as_in_stock(host, agents, config, lingering):
    furnish(host, "plain_ipv4")
    pair = Pair(host, agents, config)
    host.ip("link del e0\nlink del e1")
    veth(host, "e1")
    settle(host)
    pair.reload()

    def rows(client):
        columns = (mib.ifDescr, mib.ifName, mib.ifAdminStatus, mib.ifOperStatus, mib.ifMtu)
        return walk(client, [mib.ifNumber, *columns, mib.hrNetworkIfIndex, mib.ipv6IfDescr])

    assert len(names(pair.stock)) == len(host.links()) + lingering
    pair.patched.converges(rows, to=rows(pair.stock))


@pytest.mark.parametrize("mirror", ["yes", "no"])
def test_a_deleted_link_leaves_when_its_name_returns(host, agents, mirror):
    host.ip("link add vm0 index 3 up type ifb\nlink add vm1 index 4 up type ifb")
    agent = agents.start(f"netlinkMirror {mirror}")
    host.ip("link del vm0\nlink del vm1\nlink add vm0 index 5 up type ifb")
    agent.converges(names, to={1: "lo", 4: "vm1", 5: "vm0"})


def test_a_deleted_link_leaves_after_the_fade_out(host, agents):
    agent = agents.start("interface_fadeout 3")
    time.sleep(4)  # What counts is the link's age, not the agent's.
    host.ip("link add up0 index 3 up type veth\nlink del up0")
    agent.converges(lambda client: client.value(mib.ifAdminStatus(3)), to=DOWN)
    deleted = agent.value(mib.ifLastChange(3))
    agent.converges(names, to={1: "lo"})
    assert agent.value(mib.sysUpTime(0)) - deleted >= 300
    assert agent.value(mib.ifNumber(0)) == 1


def test_the_mirrors_tables_count_as_cached(agent):
    empty, cached = 3, 4
    for table in (mib.ifTable, mib.ipAddressTable, mib.inetCidrRouteTable):
        assert agent.value(mib.nsCacheStatus(table)) == cached
        agent.put((mib.nsCacheStatus(table), "i", empty))
        assert agent.value(mib.nsCacheStatus(table)) == cached
