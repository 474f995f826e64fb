"""Each feature of `netlinkDetail` changes its own objects, and no others."""

import pytest

from churn import expected_routes
from churn.compare import ADDRESSES, EVERYTHING, LINKS, NEIGHBOURS, converges
from churn.rows import Table
from churn.snapshot import Snapshot
from harness import SnmpError, mib, wait_until

#: The tables, or the columns of ifTable and ifXTable, that each feature gives as `full` does.
FEATURES = {
    "ifAlias": {mib.ifAlias},
    "ifOperStatus": {mib.ifOperStatus},
    "ifType": {mib.ifType},
    "ifConnectorPresent": {mib.ifConnectorPresent},
    "ifPromiscuousMode": {mib.ifPromiscuousMode},
    "ifStackTable": {mib.ifStackTable},
    "addresses": {mib.ipAddressTable},
    "neighbours": {mib.ipNetToPhysicalTable, mib.ipNetToMediaTable, mib.atTable},
    "routers": {mib.ipDefaultRouterTable},
    "routes": {
        *(mib.inetCidrRouteTable, mib.ipCidrRouteTable, mib.ipRouteTable),
        *(mib.inetCidrRouteNumber, mib.ipCidrRouteNumber),
    },
    "ifSpeed": set(),
    "deletions": set(),
}
DESTROY = 6


@pytest.fixture
def host(host):
    """Has something for each feature to change."""
    host.add_uplink()
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    host.ip("""
        link add br0 type bridge
        link add port0 type veth peer name port1
        link set port0 master br0 up
        link set up0 alias uplink
        addr add fe80::1/64 dev up0 nodad
        addr add fe80::1/64 dev wire0 nodad
        addr add 2001:db8::7/64 dev up0 nodad preferred_lft 0
        neigh add 192.0.2.7 dev up0 lladdr 02:00:00:00:00:07 extern_learn nud noarp
        route add default proto bgp nexthop via 192.0.2.2 nexthop via 192.0.2.3
        route add 2001:db8:300::/48 via 2001:db8::2 table 100
        tuntap add tun0 mode tun
    """)
    host.run("ethtool", "-s", "tun0", "speed", "2500", "duplex", "full", "autoneg", "off")
    return host


def with_features(*features):
    """The model's tables: those of full detail for the features' objects, and else stock's."""
    objects = set().union(*(FEATURES[feature] for feature in features))

    def tables(kernel, _full):
        stock, full = (
            {table.root: table for part in EVERYTHING for table in part(kernel, detail)}
            for detail in (False, True)
        )
        for root, detailed in full.items():
            table = detailed if root in objects else stock.get(root, Table(root, detailed.columns))
            for column in objects & set(table.columns) - {root}:
                for index, (row,) in table.rows.items():
                    row[column] = detailed.rows[index][0][column]
            yield table

    return tables


def test_each_feature_alone(host, agents):
    agent, tun0, kernel = agents.start(), host.index("tun0"), Snapshot(host)
    for feature, objects in FEATURES.items():
        if objects:
            assert list(with_features(feature)(kernel, False)) != list(
                with_features()(kernel, False)
            )
        agent.reload(f"netlinkDetail {feature}\ninterface_fadeout 0")
        converges(agent, host, with_features(feature))
        speed = 2500 if feature == "ifSpeed" else 0
        agent.converges(lambda client: client.value(mib.ifHighSpeed(tun0)), to=speed)
    assert agent.log_lines("line ") == []


@pytest.mark.parametrize(("feature", "name"), [("deletions", None), ("ifAlias", b"tun0")])
def test_only_deletions_ends_the_fade_out(host, agents, feature, name):
    agent, tun0 = agents.start(f"netlinkDetail {feature}"), host.index("tun0")
    host.ip("link del tun0\nlink set lo mtu 9000")
    agent.converges(lambda client: client.value(mib.ifMtu(1)), 9000)
    assert agent.value(mib.ifName(tun0)) == name


def test_ways_to_write_a_list(host, agents):
    agent = agents.start()
    for config, features in {
        "netlinkDetail ifAlias,IFTYPE , routes\r": ("ifAlias", "ifType", "routes"),
        'netlinkDetail stock "ifAlias"\tneighbours # routes': ("ifAlias", "neighbours"),
        "netlinkDetail full\nnetlinkDetail ifType": ("ifType",),
        "netlinkDetail full\nnetlinkDetail stock": (),
        "netlinkDetail ifAlias full": FEATURES,
        f"netlinkDetail {' '.join(FEATURES)}": FEATURES,
    }.items():
        agent.reload(config)
        converges(agent, host, with_features(*features))
    assert agent.log_lines("line ") == []


def test_a_bad_list_is_refused_whole(host, agents):
    bad = {"ifType route": "route", "full,extra": "extra", "ifAliases": "ifAliases", '""': ""}
    agent = agents.start("\n".join(f"netlinkDetail {words}" for words in ["ifAlias", *bad]))
    converges(agent, host, with_features("ifAlias"))
    lines = agent.config_file.read_text().splitlines()
    for words, culprit in bad.items():
        number = lines.index(f"netlinkDetail {words}") + 1
        [error] = agent.log_lines(f"{agent.config_file}: line {number}: ")
        assert error.endswith(f'not "{culprit}"')
        assert all(feature in error for feature in FEATURES)


def routes_of_all_tables(kernel, _full):
    return expected_routes.tables(kernel, True, all_tables=True)


def test_the_routes_of_every_table(host, agents):
    agent = agents.start("netlinkDetail full")
    converges(agent, host, full=True)
    agent.reload("netlinkDetail full allTables")
    for change in (
        """
        route add 10.0.0.0/8 via 192.0.2.2
        route add 10.0.0.0/8 via 192.0.2.2 table 100
        route add 10.0.0.0/8 dev wire0 table 70000
        route add 10.0.0.0/8 dev up0 table 7 metric 5
        route add 10.0.0.0/8 table 8 nexthop via 192.0.2.2 nexthop via 192.0.2.3
        route add unreachable 10.0.0.0/8 table 300
        route add local 2001:db8:300::/48 dev lo table 7
        route add blackhole 2001:db8:300::/48 table 300
        route add 2001:db8:300::/48 dev wire0
        """,
        "route del 10.0.0.0/8 table 100\naddr add 198.51.100.1/24 dev wire0",
        "link set up0 down",
    ):
        host.ip(change)
        converges(agent, host, LINKS, ADDRESSES, NEIGHBOURS, routes_of_all_tables, full=True)
    tables = {index[index[1] + 7] for index in agent.column(mib.inetCidrRouteIfIndex)}
    assert tables == {7, 254, 255, 300, 70000}
    agent.reload("netlinkDetail full")
    converges(agent, host, full=True)


def test_a_route_of_another_table_cannot_be_destroyed(host, agents):
    """Stock's SET code would take it for its twin in the main table."""
    host.ip("route add 10.0.0.0/8 via 192.0.2.2\nroute add 10.0.0.0/8 via 192.0.2.2 table 100")
    agent, up0 = agents.start("netlinkDetail allTables"), host.index("up0")

    def destroy(table):
        index = (1, 4, "10.0.0.0", 8, 5, 0, 0, up0, table, 0, 1, 4, "192.0.2.2")
        assert agent.value(mib.inetCidrRouteIfIndex(*index)) == up0
        agent.put((mib.inetCidrRouteStatus(*index), "i", DESTROY))

    def tables():
        return {one.get("table", "main") for one in host.ip_json("route show 10/8 table all")}

    with pytest.raises(SnmpError, match="genError"):
        destroy(100)
    assert tables() == {"100", "main"}
    destroy(254)
    assert tables() == {"100"}
