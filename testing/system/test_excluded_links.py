"""`netlinkExclude`: every table is that of a host without those links."""

import copy
from dataclasses import replace

import pytest

from churn.compare import EVERYTHING, FULL_DETAIL, NO_FADEOUT, converges
from churn.receiver import LINK_DOWN, Receiver
from churn.snapshot import Snapshot
from harness import mib, wait_until

#: Columns that the model lacks, each with an ifIndex at the end of its index.
PER_LINK = (mib.ipIfStatsRefreshRate, mib.dot3StatsIndex, mib.hrNetworkIfIndex)


def add_pod(host, name, number):
    """A veth with a row in every table. Its peer stays, as `peerN`."""
    host.ip(f"""
        link add {name} type veth peer name peer{number}
        link set peer{number} up
    """)
    configure_pod(host, name, number)


def configure_pod(host, name, number):
    host.ip(f"""
        link set {name} up
        addr replace 10.{number}.0.1/24 brd + dev {name}
        addr replace 172.16.0.1/32 dev {name}
        addr replace 2001:db8:{number}::1/64 dev {name} nodad
        neigh replace 10.{number}.0.2 lladdr 02:00:00:00:00:02 dev {name}
        neigh replace 2001:db8:{number}::2 lladdr 02:00:00:00:00:02 dev {name}
        neigh replace proxy 10.{number}.0.9 dev {name}
        route replace default via 10.{number}.0.2 metric {number}
        route replace 198.51.100.0/24 via 10.{number}.0.2 metric {number}
    """)


@pytest.fixture
def host(host):
    add_pod(host, "cali1", 1)
    add_pod(host, "eth2", 2)
    add_pod(host, "cali3", 3)
    host.ip("link add br0 type bridge\nlink set peer1 master br0\ntuntap add vnet0 mode tap")
    return host


def without(kernel, is_excluded):
    gone = {link.index for link in kernel.links if is_excluded(link)}
    kept = copy.copy(kernel)
    kept.links = [
        replace(link, master=None if link.master in gone else link.master)
        for link in kernel.links
        if link.index not in gone
    ]
    kept.addresses = [one for one in kernel.addresses if one.link not in gone]
    kept.neighbours = [one for one in kernel.neighbours if one.link not in gone]
    routes = (
        replace(route, hops=tuple(hop for hop in route.hops if hop.link not in gone))
        for route in kernel.routes
    )
    kept.routes = [route for route in routes if route.hops]
    return kept


def assert_leaves_out(agent, host, is_excluded, full=False):
    def tables(kernel, detail):
        kept = without(kernel, is_excluded)
        return [table for part in EVERYTHING for table in part(kept, detail)]

    converges(agent, host, tables, full=full)


def is_cali(link):
    return link.name.startswith("cali")


@pytest.mark.parametrize("full", [False, True], ids=["stock", "full"])
def test_links_that_come_are_renamed_and_go(host, agents, full):
    agent = agents.start((FULL_DETAIL if full else NO_FADEOUT) + "netlinkExclude name cali*")
    assert_leaves_out(agent, host, is_cali, full)
    add_pod(host, "cali4", 4)
    add_pod(host, "eth5", 5)
    assert_leaves_out(agent, host, is_cali, full)
    for old, new, number in (("cali1", "eth1", 1), ("eth2", "cali2", 2)):
        # From Linux 6.2 a link can be renamed while up, and no event comes for its routes.
        host.ip(f"link set {old} name {new}", check=False)
        if old in {link.name for link in host.links()}:
            host.ip(f"link set {old} down\nlink set {old} name {new}")
            configure_pod(host, new, number)
        assert_leaves_out(agent, host, is_cali, full)
    host.ip("link del cali2\nlink del eth5")
    assert_leaves_out(agent, host, is_cali, full)


def test_sighup_changes_which_links_are_left_out(host, agents):
    agent = agents.start()
    converges(agent, host)
    for config, is_excluded in {
        "netlinkExclude kind veth": lambda link: link.kind == "veth",
        "netlinkExclude KIND Bridge,tun # veth": lambda link: link.kind in ("bridge", "tun"),
        'netlinkExclude name "eth?" *[!0-2]\r\nnetlinkExclude kind tun': lambda link: (
            link.name in ("eth2", "cali3", "peer3", "lo", "vnet0")
        ),
        "netlinkExclude name cali CALI1 veth": lambda link: False,
        "netlinkExclude name *": lambda link: True,
        "": lambda link: False,
    }.items():
        agent.reload(config)
        assert_leaves_out(agent, host, is_excluded)
    assert agent.log_lines("line ") == []


def test_statistics_devices_and_counts(host, agents):
    plain, agent = agents.start(), agents.start("netlinkExclude name cali*")
    for change in ("", "link set cali1 down\nlink set cali1 name eth1\nlink set eth1 up"):
        host.ip(change)
        assert_leaves_out(agent, host, is_cali)
        kernel = Snapshot(host)
        gone = {link.index for link in kernel.links if is_cali(link)}
        for column in PER_LINK:
            everything = {index[-1] & 0xFFFF for index in plain.column(column)}
            assert gone <= everything
            assert {index[-1] & 0xFFFF for index in agent.column(column)} == everything - gone
        with_ipv6 = {one.link for one in kernel.addresses if one.local.version == 6}
        assert agent.value(mib.ipv6Interfaces(0)) == len(with_ipv6 - gone)


def test_a_multipath_route_keeps_its_other_hops(host, agents):
    host.ip("route add 203.0.113.0/24 nexthop via 10.1.0.2 nexthop via 10.2.0.2")
    agent = agents.start(FULL_DETAIL + "netlinkExclude name cali*")
    assert_leaves_out(agent, host, is_cali, full=True)
    assert agent.value(mib.ipRouteIfIndex("203.0.113.0")) == host.index("eth2")


def test_sighup_takes_away_the_row_of_a_deleted_link(host, agents):
    agent, vnet0 = agents.start(), host.index("vnet0")
    host.ip("link del vnet0\nlink set lo mtu 9000")
    agent.converges(lambda client: client.value(mib.ifMtu(1)), 9000)
    assert agent.value(mib.ifName(vnet0)) == b"vnet0"
    agent.reload("netlinkExclude kind tun")
    assert agent.value(mib.ifName(vnet0)) is None


def test_it_wins_over_stocks_prefixes(host, agents):
    agent = agents.start("include_ifmib_iface_prefix cali lo\nnetlinkExclude name cali1")
    assert set(agent.column(mib.ifName).values()) == {b"lo", b"cali3"}


def test_an_excluded_link_sends_no_trap_and_moves_no_timestamp(host, agents, tmp_path):
    wait_until(lambda: all(one.oper_up for one in host.links() if "cali" in one.name), "carrier")
    stamps = (mib.ifTableLastChange(0), mib.ipIfStatsTableLastChange(0))
    with Receiver(host, tmp_path) as receiver:
        agent = agents.start(f"""
            netlinkExclude name cali* peer*
            netlinkLinkTraps yes
            trap2sink {receiver.address} public
        """)
        before, eth2 = agent.get(*stamps), host.index("eth2")
        add_pod(host, "cali4", 4)
        host.ip("link del cali3\nlink set cali1 down\nlink set eth2 down")
        wait_until(lambda: LINK_DOWN in receiver.traps_of(eth2), "linkDown")
        assert {trap.link for trap in receiver.link_traps()} <= {eth2}
        assert agent.get(*stamps) == before


def test_a_bad_line_names_its_fault_and_leaves_nothing_out(host, agents):
    faults = {
        "veth": "takes name PATTERN... or kind KIND...",
        "name": "takes name PATTERN... or kind KIND...",
        "names cali*": "takes name PATTERN... or kind KIND...",
        "kind # veth": "takes name PATTERN... or kind KIND...",
        "kind veth tap": '"tap": the kernel\'s kind for a tap is tun',
        "kind veth*": "a kind is a word",
        f"kind {'v' * 16}": "at most 15 characters",
        "name eth2 ^cali": "not regular expressions",
        "name cali[0-9": "a [ without a ]",
        "name net/cali1": "holds a /",
        "name cali\\": "backslash",
        f"name {'c' * 16}": "at most 15 characters",
        f"name {'*' * 128}": "1 to 127 characters",
    }
    config = (f"netlinkExclude {words}" for words in ["name vnet0", *faults])
    agent = agents.start("\n".join(config))
    assert_leaves_out(agent, host, lambda link: link.name == "vnet0")
    lines = agent.config_file.read_text().splitlines()
    for words, fault in faults.items():
        number = lines.index(f"netlinkExclude {words}") + 1
        [error] = agent.log_lines(f"{agent.config_file}: line {number}: Error: netlinkExclude ")
        assert fault in error


def test_without_the_mirror_it_warns(agents):
    agent = agents.start("netlinkMirror no\nnetlinkExclude kind veth")
    assert agent.log_lines("netlinkExclude has no effect without the mirror")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("kind veths", '"veths" is no kind that the agent knows'),
        ("name \N{LEFT DOUBLE QUOTATION MARK}cali*\N{RIGHT DOUBLE QUOTATION MARK}", "typographic"),
        ("name cali*\N{NO-BREAK SPACE}tap*", "typographic"),
    ],
)
def test_a_word_that_would_hide_nothing_is_logged(agents, words, complaint):
    agent = agents.start(f"netlinkExclude kind veth Bridge\nnetlinkExclude {words}")
    (line,) = agent.log_lines("netlinkExclude")
    assert complaint in line


def test_long_runs_of_hidden_routes_are_skipped_only_while_they_are_hidden(host, agents):
    def shown(_):
        columns = (mib.ipRouteDest, mib.ipCidrRouteDest)
        ours = [{v for v in agent.column(one).values() if v.startswith("100.")} for one in columns]
        return ours[0] if ours[0] == ours[1] else None

    everything = {f"100.{high}.{low}.0" for high in range(3) for low in range(200)}
    host.ip("\n".join(f"route add {prefix}/24 dev cali1" for prefix in sorted(everything)))
    agent = agents.start("netlinkExclude name cali*")
    agent.converges(shown, to=set())
    uncovered = {"100.0.150.0", "100.1.100.0", "100.2.199.0"}
    host.ip("\n".join(f"route replace {prefix}/24 dev eth2" for prefix in uncovered))
    agent.converges(shown, to=uncovered)
    host.ip("route replace 100.1.100.0/24 dev cali1")
    agent.converges(shown, to=uncovered - {"100.1.100.0"})
    agent.reload("")
    agent.converges(shown, to=everything)
