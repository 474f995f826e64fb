"""Hosts on which stock is wrong. Each test stands for a kind of fault in docs/differences.md."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from compare import walk
from compare.addresses import inet_address
from compare.walks import rows
from harness import ADDRESSES, LINKS, NEIGHBOURS, ROUTES, STOCK, Oid, SnmpError, mib, wait_until
from system.hosts import furnish, send_traffic, settle, veth
from system.pair import reload_table

UP, DOWN = 1, 2
BROADCAST = 3


def reads(oid):
    return lambda client: client.value(oid)


def uptime(agent):
    """A time that lies before whatever happens next, and after the start."""
    time.sleep(0.05)
    return agent.value(mib.sysUpTime(0))


#: From 5.10 on stock names its addresses, and with TLS it makes a directory for certificates.
PREAMBLE = ("Patch set:", "NET-SNMP version", "Listening on", "Created directory")


def complaints(agent, since=0):
    # Stock's host module complains about mounts that the namespace's own /sys hides.
    # It also wants /etc/mtab, which a container may lack.
    lines = [line for line in agent.log_lines()[since:] if not line.startswith(PREAMBLE)]
    return [line for line in lines if "Cannot statfs" not in line and "/etc/mtab" not in line]


def test_routes_just_after_boot(host, agents):
    veth(host, "up0")
    host.ip("addr add 192.0.2.1/24 dev up0")
    booted = ["unshare", "--time", f"--monotonic={10 - int(time.monotonic())}", "--fork"]
    stock = agents.start(build=STOCK, wrapper=booted, daemon=True)
    assert not stock.walk(mib.ipRouteIfIndex)
    agent = agents.start(wrapper=booted, daemon=True)
    assert agent.value(mib.ipRouteIfIndex("192.0.2.0")) == host.index("up0")


class TestLinksAreFoundByIndex:
    def test_a_renamed_link(self, host, agents):
        host.ip("link add ppp0 type veth peer name wire0\nlink set wire0 up")
        index = host.index("ppp0")
        agent = agents.start("interface wan0 23 2000000")
        walk(agent)
        logged = len(agent.log_lines())
        host.ip("""
            link set ppp0 name wan0
            link set wan0 up
            addr add 192.0.2.1/24 dev wan0
            addr add 2001:db8:1::1/64 dev wan0 nodad
            neigh add 192.0.2.2 lladdr 02:00:00:00:00:02 dev wan0
        """)
        agent.converges(LINKS, to=host.links)
        agent.converges(ADDRESSES, to=host.addresses)
        agent.converges(ROUTES, to=host.routes)
        agent.converges(NEIGHBOURS, to=host.neighbours)
        assert agent.value(mib.ifDescr(index)) == b"wan0"
        assert agent.value(mib.ipv6IfDescr(index)) == b"wan0"
        assert b"network interface wan0" in agent.column(mib.hrDeviceDescr).values()
        assert agent.value(mib.ifSpeed(index)) == 2_000_000
        assert agent.value(mib.ipRouteIfIndex("192.0.2.0")) == index
        assert agent.value(mib.ipAdEntIfIndex("192.0.2.1")) == index
        assert agent.value(mib.ipNetToMediaIfIndex(index, "192.0.2.2")) == index
        assert complaints(agent, logged) == []
        agent.put((mib.ifAdminStatus(index), "i", DOWN))
        assert not any(link.admin_up for link in host.links() if link.name == "wan0")

    def test_two_links_that_swap_names(self, host, agents):
        host.ip("link add x type ifb\nlink add y type ifb")
        was_x = host.index("x")
        agent = agents.start("interface_replace_old yes")
        host.ip("link set x name z\nlink set y name x\nlink set z name y")
        agent.converges(LINKS, to=host.links)
        agent.put((mib.ifAdminStatus(was_x), "i", UP))
        assert {link.name for link in host.links() if link.admin_up} == {"lo", "y"}
        agent.put(
            (mib.ipAddressRowStatus(inet_address("10.0.0.1")), "i", 4),
            (mib.ipAddressIfIndex(inet_address("10.0.0.1")), "i", was_x),
        )
        assert ("10.0.0.1", 8, was_x) in host.addresses()

    def test_a_name_that_returns_with_another_index(self, host, agents):
        host.add_uplink()
        agent = agents.start("interface_fadeout 0")
        walk(agent)
        host.ip("link del up0")
        host.add_uplink()
        host.ip("neigh add 192.0.2.2 lladdr 02:00:00:00:00:02 dev up0")
        index = host.index("up0")
        agent.converges(ROUTES, to=host.routes)
        agent.converges(reads(mib.ipRouteIfIndex("192.0.2.0")), to=index)
        agent.converges(reads(mib.ipNetToMediaIfIndex(index, "192.0.2.2")), to=index)

    def test_a_set_on_a_deleted_link_spares_its_namesake(self, host, agents):
        host.ip("link add x type ifb")
        old = host.index("x")
        agent = agents.start()
        host.ip("link del x\nlink add x type ifb")
        agent.converges(reads(mib.ifName(host.index("x"))), to=b"x")
        with pytest.raises(SnmpError, match="Reason"):
            agent.put((mib.ifAdminStatus(old), "i", UP))
        assert {link.name for link in host.links() if link.admin_up} == {"lo"}

    def test_a_name_that_starts_with_a_star(self, host, agent):
        """In /proc/net/route a star means that the route has no link."""
        veth(host, "*a")
        host.ip("addr add 192.0.2.1/24 dev *a")
        agent.converges(ROUTES, to=host.routes)
        assert agent.value(mib.ipRouteIfIndex("192.0.2.0")) == host.index("*a")

    @pytest.mark.parametrize("label", ["vip_a", "wire0", "wire0:1", "up0:1", "up01"])
    def test_a_labelled_address(self, host, agents, label):
        host.add_uplink()
        host.ip(f"addr add 198.51.100.9/28 dev up0 label {label}")
        agent = agents.start()
        walk(agent)
        agent.converges(ADDRESSES, to=host.addresses)
        assert agent.value(mib.ipAdEntIfIndex("198.51.100.9")) == host.index("up0")
        assert agent.value(mib.ipAdEntNetMask("198.51.100.9")) == "255.255.255.240"
        assert complaints(agent) == []


class TestAnAddressHasItsOwnAttributes:
    def test_each_broadcast_address_has_a_row_and_its_own_prefix(self, host, agent):
        host.add_uplink()
        host.ip("addr add 10.0.0.1/24 brd + dev up0\naddr add 198.51.100.9/28 brd + dev up0")
        for address, network, length in [
            ("10.0.0.255", "10.0.0.0", 24),
            ("198.51.100.15", "198.51.100.0", 28),
        ]:
            agent.converges(reads(mib.ipAddressType(inet_address(address))), to=BROADCAST)
            prefix = mib.ipAddressPrefixOrigin(host.index("up0"), inet_address(network), length)
            assert agent.value(mib.ipAddressPrefix(inet_address(address))) == prefix
            assert agent.value(prefix) is not None

    def test_a_broadcast_row_lasts_as_long_as_any_of_its_addresses(self, host, agent):
        host.add_uplink()
        row = reads(mib.ipAddressType(inet_address("10.0.0.255")))
        host.ip("addr add 10.0.0.1/24 brd + dev up0\naddr add 10.0.0.2/24 brd + dev up0")
        agent.converges(ADDRESSES, to=host.addresses)
        host.ip("addr del 10.0.0.2/24 dev up0")
        agent.converges(ADDRESSES, to=host.addresses)
        assert row(agent) == BROADCAST
        host.ip("addr del 10.0.0.1/24 dev up0")
        agent.converges(row, to=None)

    def test_a_peer_is_not_listed_as_ours(self, host, agent):
        veth(host, "t0")
        host.ip("""
            addr add 203.0.113.1 peer 203.0.113.2/32 dev t0
            addr add 2001:db8::1 peer 2001:db8::2/128 dev t0 nodad
        """)
        agent.converges(ADDRESSES, to=host.addresses)
        prefix = Oid()(host.index("t0"), inet_address("2001:db8::1"), 128)
        assert agent.value(mib.ipAddressPrefixAdvValidLifetime(prefix)) == 2**32 - 1


class TestAResetIsNotAWrap:
    @pytest.mark.parametrize("config", ["", "interface_replace_old yes"])
    def test_a_link_made_again_with_the_same_index(self, host, agents, config):
        furnish(host, "traffic")
        index = host.index("up0")
        agent = agents.start(config)
        assert agent.value(mib.ifHCOutOctets(index)) > 0
        before = uptime(agent)
        host.ip(f"link del up0\nlink add up0 index {index} type ifb")
        wait_until(lambda: agent.value(mib.ifLastChange(index)) >= before, "ifLastChange")
        agent.converges(reads(mib.ifMtu(index)), to=1500)
        if not config:  # Otherwise it may be a new row, which needs no warning.
            discontinuity = reads(mib.ifCounterDiscontinuityTime(index))
            wait_until(lambda: discontinuity(agent) >= before, "the discontinuity")
            assert discontinuity(agent) <= agent.value(mib.sysUpTime(0))
        for counter in (mib.ifHCOutOctets, mib.ifOutOctets, mib.ifHCInOctets, mib.ifHCInUcastPkts):
            agent.converges(reads(counter(index)), to=0)

    def test_ipv6_counters_start_again_too(self, host, agents):
        furnish(host, "traffic")
        index = host.index("wire0")
        agent = agents.start()
        received = mib.ipIfStatsHCInOctets(2, index)
        assert agent.value(received) > 0
        host.ip(f"link del wire0\nlink add wire0 index {index} type ifb")
        agent.converges(reads(mib.ifAdminStatus(index)), to=DOWN)
        reload_table(agent, mib.ipIfStatsTable)
        agent.converges(reads(received), to=0)

    def test_other_changes_are_no_discontinuity(self, host, agents):
        furnish(host, "traffic")
        index = host.index("up0")
        agent = agents.start()
        uptime(agent)
        send_traffic(host)
        host.ip("link set up0 down\nlink set up0 name wan0 mtu 1400 up")
        agent.converges(LINKS, to=host.links)
        assert agent.value(mib.ifCounterDiscontinuityTime(index)) == 0


class TestNoChangeIsMissed:
    def test_a_short_flap_moves_the_last_change(self, host, agents):
        host.add_uplink()
        settle(host)
        agent = agents.start()
        changed = reads(mib.ifLastChange(host.index("wire0")))
        before = uptime(agent)
        host.ip("link set wire0 down\nlink set wire0 up")
        wait_until(lambda: changed(agent) >= before, "ifLastChange to move")
        agent.converges(LINKS, to=host.links)

    def test_a_change_that_is_no_flap_leaves_it(self, host, agents):
        host.add_uplink()
        settle(host)
        agent = agents.start()
        uptime(agent)
        host.ip("link set up0 promisc on mtu 1400")
        agent.converges(LINKS, to=host.links)
        assert agent.value(mib.ifLastChange(host.index("up0"))) == 0

    def test_an_address_that_came_back_is_new(self, host, agents):
        host.add_uplink()
        agent = agents.start()
        created = reads(mib.ipAddressCreated(inet_address("192.0.2.1")))
        before = uptime(agent)
        host.ip("addr del 192.0.2.1/24 dev up0\naddr add 192.0.2.1/24 dev up0")
        wait_until(lambda: (created(agent) or 0) >= before, "ipAddressCreated to move")

    def test_a_link_that_came_and_went_changes_the_table(self, host, agent):
        before = uptime(agent)
        host.ip("link add brief type ifb\nlink del brief")
        wait_until(lambda: agent.value(mib.ifTableLastChange(0)) >= before, "ifTableLastChange")


def test_ipv6_tables_follow_links_at_once(host, agent):
    def counted(client):
        return {index[1] for index in client.column(mib.ipIfStatsTable(1, 30))}

    assert counted(agent) == {1}
    host.add_uplink()
    agent.converges(reads(mib.ipv6Interfaces(0)), to=3)
    assert counted(agent) == {1, 2, 3}
    before = uptime(agent)
    host.ip("link del up0")
    agent.converges(counted, to={1})
    assert agent.value(mib.ipIfStatsTableLastChange(0)) >= before


def test_interface_lines_hold_in_the_first_answer(host, agents):
    veth(host, "t0", "t1")
    agent = agents.start("interface t0 6 25000000000\ninterface t1 131 1000000000")
    t0, t1 = host.index("t0"), host.index("t1")
    answers = agent.get(mib.ifHighSpeed(t0), mib.ifSpeed(t0), mib.ifHighSpeed(t1), mib.ifType(t1))
    assert [answer.value.value for answer in answers] == [25_000, 2**32 - 1, 1000, 131]


class TestLoadOrderDoesNotShow:
    def test_the_count_equals_the_rows(self, host, agents):
        furnish(host, "router")
        agent = agents.start()
        for change in ("route add 10.99.0.0/24 dev e0", "route del 10.1.0.0/24 metric 10"):
            host.ip(change)
            agent.converges(ROUTES, to=host.routes)
            count = len(agent.column(mib.inetCidrRouteStatus))
            assert agent.value(mib.inetCidrRouteNumber(0)) == count

    def test_an_index_survives_other_routes_and_a_restart(self, host, agents):
        furnish(host, "ipv6_routes")
        agent = agents.start()

        def table(client):
            return rows(walk(client, [mib.inetCidrRouteTable]), mib.inetCidrRouteTable)

        before = table(agent)
        host.ip("route add 2001:db8:5::/48 via 2001:db8:a::2\nroute add 10.0.0.0/8 dev e0")
        agent.converges(ROUTES, to=host.routes)
        after = table(agent)
        assert len(after) == len(before) + 2
        assert {index: after.get(index) for index in before} == before
        assert table(agents.start()) == after


def test_links_that_come_and_go_during_walks_are_not_logged(host, agents):
    agent = agents.start("interface_fadeout 0")
    walk(agent)
    logged = len(agent.log_lines())
    script = "".join(
        f"link add old{n} group 7 type veth peer name v{n}\n"
        f"link set old{n} name new{n}\n"
        f"link set new{n} up\n"
        f"addr add 198.18.0.{n + 1}/32 dev new{n}\n"
        f"addr add 2001:db8::{n + 1}/128 dev new{n} nodad\n"
        for n in range(10)
    )
    done = threading.Event()

    def churn():
        for _ in range(500):
            if not done.is_set():
                host.ip(script + "link del group 7")
                time.sleep(0.05)

    with ThreadPoolExecutor() as pool:
        churning = pool.submit(churn)
        try:
            for _ in range(4):
                walk(agent)
        finally:
            done.set()
        churning.result()
    assert agent.value(mib.ifTableLastChange(0)) > 0
    assert complaints(agent, logged) == []
