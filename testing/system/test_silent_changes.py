"""Where some kernel says nothing, or says it wrongly. The shim acts for the kernels not at hand."""

import ipaddress
import os
import socket
import struct
import subprocess
import sys
import time

import pytest

from churn import compare, health
from churn.compare import FULL_DETAIL, converges
from churn.receiver import LINK_DOWN, Receiver
from compare.addresses import inet_address
from harness import ADDRESSES, DEADLINE, STOCK, mib, wait_until
from system.advertisement import ROUTER, advertise_router
from system.audits import AUDIT_SECONDS, audited, poll
from system.hosts import settle

PHY = os.environ.get("GUEST_SPARE_PHY")
MAIN_TABLE, IPV6_METRIC = 254, 1024


@pytest.fixture
def host(host):
    host.add_uplink()
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    return host


def reads(oid):
    return lambda client: client.value(oid)


def ipv6_row(host, prefix, gateway="::"):
    """inetCidrRouteIfIndex of a route through up0."""
    address, length = prefix.split("/")
    policy = (5, 0, 0, host.index("up0"), MAIN_TABLE, IPV6_METRIC)
    return mib.inetCidrRouteIfIndex(
        inet_address(address), int(length), policy, inet_address(gateway)
    )


def test_a_router_whose_event_has_no_lifetime(host, agents, shim):
    shim.set("no-router-lifetime")
    agent = agents.start(env=shim.env, repairs=True)
    assert agent.column(mib.ipDefaultRouterLifetime) == {}
    advertise_router(host, 1800)
    lifetime = mib.ipDefaultRouterLifetime(inet_address(ROUTER), host.index("up0"))
    assert 1000 < wait_until(lambda: agent.value(lifetime), "the router's row") <= 1800
    assert shim.strikes("no-router-lifetime")
    converges(agent, host, compare.ROUTES)


class TestWirelessEvents:
    """A scan ends in an RTM_NEWLINK that has nothing but a name and IFLA_WIRELESS."""

    COLUMNS = (
        *(mib.ifName, mib.ifType, mib.ifMtu, mib.ifPhysAddress, mib.ifAlias),
        *(mib.ifAdminStatus, mib.ifOperStatus, mib.ifLastChange, mib.ifConnectorPresent),
    )

    @pytest.fixture
    def changes_nothing(self, host, agents, shim, tmp_path):
        def check(link, scan, config=""):
            host.ip("link add marker type ifb\nlink set marker up")
            index, marker = host.index(link), host.index("marker")
            with Receiver(host, tmp_path) as receiver:
                traps = f"trap2sink {receiver.address} public\nnetlinkLinkTraps yes"
                agent = agents.start(config + traps, env=shim.env)
                row = [column(index) for column in self.COLUMNS]
                before = agent.get(*row)
                scan()
                host.ip("link set marker down")
                wait_until(lambda: receiver.traps_of(marker) == [LINK_DOWN], "the marker's trap")
                assert agent.get(*row) == before
                # The next whole event must not look like a change either.
                host.ip(f"link set {link} group 2\nlink set marker up")
                wait_until(lambda: len(receiver.traps_of(marker)) == 2, "the marker's trap")
                assert agent.get(*row) == before
                assert receiver.traps_of(index) == []

        return check

    @pytest.mark.parametrize("config", ["", FULL_DETAIL], ids=["stock", "full"])
    def test_from_the_shim(self, host, shim, changes_nothing, config):
        def scan():
            with shim.during("wireless-event", host.index("up0")):
                host.ip("link set up0 group 1")
                wait_until(lambda: shim.strikes("wireless-event"), "the event")

        changes_nothing("up0", scan, config)

    @pytest.fixture
    def radio(self, host):
        """The spare radio, lent to the host, with a station that is up."""
        subprocess.run(["iw", "phy", PHY, "set", "netns", str(host.pid)], check=True)
        try:
            host.run("iw", "phy", PHY, "interface", "add", "station0", "type", "managed")
            host.ip("link set station0 address 02:00:00:00:77:01 up")
            settle(host)  # The event for its carrier comes late.
            yield "station0"
        finally:
            host.run("iw", "dev", "station0", "del", check=False)
            host.run("iw", "phy", PHY, "set", "netns", str(os.getpid()))

    @pytest.mark.skipif(not PHY, reason="needs the simulated radio of `make check-vm`")
    def test_from_a_real_scan(self, host, radio, changes_nothing):
        def scan():
            # A plain `iw scan` waits for ever if the scan ends before it listens.
            with host.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE) as events:
                events.bind((0, 1))  # RTMGRP_LINK
                events.settimeout(DEADLINE)
                host.run("iw", "dev", radio, "scan", "trigger", "freq", "2412")
                # The wireless event has a name and little else; a whole link takes a kilobyte.
                while len(events.recv(8192)) > 128:
                    continue

        changes_nothing(radio, scan)


@pytest.mark.parametrize(
    ("kind", "change", "column"),
    [
        ("link up0 up type ipvlan", "up0 mtu 1400", mib.ifMtu),
        (
            "link up0 up type macvlan mode passthru",
            "up0 address 02:00:00:00:00:42",
            mib.ifPhysAddress,
        ),
        (
            "type gre local 192.0.2.1 remote 192.0.2.2",
            "quiet0 type gre local 192.0.2.5 remote 192.0.2.2",
            mib.ifPhysAddress,
        ),
        ("type vxlan id 7 dstport 4789", "quiet0 type vxlan remote 192.0.2.2 dev up0", mib.ifMtu),
    ],
    ids=["ipvlan-mtu", "passthru-macvlan-address", "down-gre", "down-vxlan"],
)
def test_a_link_changes_with_no_event(host, agents, kind, change, column):
    host.ip(f"link add name quiet0 {kind}")
    settle(host)  # A late event for its carrier would tell of the change too.
    agent = agents.start(repairs=True)
    converges(agent, host, compare.LINKS)
    value = reads(column(host.index("quiet0")))
    before = value(agent)
    host.ip(f"link set {change}")
    converges(agent, host, compare.LINKS)
    assert value(agent) != before


def test_an_address_that_the_kernel_makes_is_listed_while_tentative(host, agents):
    host.ip("link add slow0 type veth peer name slow1")
    host.sysctl("net/ipv6/conf/slow0/accept_dad", 1)
    host.sysctl("net/ipv6/conf/slow0/dad_transmits", 10_000)
    agent = agents.start(repairs=True)
    agent.converges(ADDRESSES, to=host.addresses)
    host.ip("link set slow0 up\nlink set slow1 up")
    wait_until(lambda: host.ip_json("addr show dev slow0 tentative"), "the tentative address")
    converges(agent, host, compare.ADDRESSES)
    assert host.ip_json("addr show dev slow0 tentative")


class TestANexthopDumpThatSkipsAnObject:
    NEXT_HOP = mib.ipRouteNextHop("10.2.0.0")

    @pytest.fixture(autouse=True)
    def objects(self, host):
        for n in (1, 2, 3):
            host.ip(
                f"nexthop add id {n} via 192.0.2.1{n} dev up0\nroute add 10.{n}.0.0/16 nhid {n}"
            )

    def test_at_the_first_load(self, host, agents, shim):
        agent = agents.start(env=shim.env, repairs=True)
        with shim.during("skip-nexthop", 2):
            poll(agent, mib.ROUTE_STORE)
        assert shim.strikes("skip-nexthop")
        agent.converges(reads(self.NEXT_HOP), to="192.0.2.12")
        converges(agent, host, compare.ROUTES)

    def test_in_an_audit(self, host, agents, shim):
        agent = agents.start(env=shim.env)

        def route_stays():
            assert agent.value(self.NEXT_HOP) == "192.0.2.12"

        route_stays()
        with shim.during("skip-nexthop", 2):
            wait_until(lambda: route_stays() or shim.strikes("skip-nexthop"), "an audit")
            polled_for(AUDIT_SECONDS + 1, route_stays)
        audited(agent, mib.ROUTE_STORE, check=route_stays)
        assert health.total(agent, mib.mirrorStoreRepairs) == 0


def polled_for(seconds, check):
    """For where an audit may be given up, and so never counted."""
    for _ in range(4 * seconds):
        time.sleep(0.25)
        check()


def test_an_ipv6_route_that_dumps_jump_over_survives_audits(host, agents, shim):
    prefix = "2001:db8:100::/48"
    shim.set("skip-between-hops")
    agent = agents.start(env=shim.env)
    poll(agent, mib.ROUTE_STORE)
    host.ip(f"""
        route add {prefix} via 2001:db8::2
        route append {prefix} dev up0
        route append {prefix} via 2001:db8::3
    """)
    rows = [ipv6_row(host, prefix, gateway) for gateway in ("2001:db8::2", "::", "2001:db8::3")]

    def listed(client):
        return [value.value is not None for _, value in client.get(*rows)]

    def all_stay():
        assert listed(agent) == [True, True, True]

    agent.converges(listed, to=[True, True, True])
    audited(agent, mib.ROUTE_STORE, times=2, check=all_stay)
    kernel_jumps = len(host.ip_json(f"-6 route show {prefix}")) == 1
    assert kernel_jumps or shim.strikes("skip-between-hops")
    assert health.total(agent, mib.mirrorStoreRepairs) == 0

    host.ip(f"route del {prefix} via 2001:db8::2\nroute del {prefix} via 2001:db8::3")
    agent.converges(listed, to=[False, True, False])


@pytest.mark.parametrize("flagged", [True, False], ids=["flagged", "no-dump-intr"])
def test_a_link_that_the_dump_of_speeds_skips_keeps_its_speed(host, agents, shim, flagged):
    host.ip(f"link add a{n} up type veth peer name b{n}" for n in range(10))
    veths = {(link.if_index,): 10_000 for link in host.links() if link.name != "lo"}
    shim.set("no-dump-intr", not flagged)
    shim.set("skip-link-mode", host.index("a5"))
    agent = agents.start(env=shim.env)

    def speeds(client):
        return {
            index: speed for index, speed in client.column(mib.ifHighSpeed).items() if index > (1,)
        }

    def speeds_stay():
        assert speeds(agent) == veths

    agent.converges(speeds, to=veths)
    skipped = shim.strikes("skip-link-mode")
    wait_until(lambda: speeds_stay() or shim.strikes("skip-link-mode") > skipped, "the next dump")
    polled_for(1, speeds_stay)


def add_multipath_route(host, prefix, hops):
    """In one request, which `ip` cannot make so large. Every gateway is on up0."""
    RTM_NEWROUTE, REQUEST_ACK_CREATE = 24, 0x405
    RTA_DST, RTA_GATEWAY, RTA_MULTIPATH = 1, 5, 9
    BOOT, UNICAST = 3, 1

    def attribute(kind, value):
        return struct.pack("HH", 4 + len(value), kind) + value

    network, link = ipaddress.ip_network(prefix), host.index("up0")
    family = socket.AF_INET if network.version == 4 else socket.AF_INET6
    first = ipaddress.ip_address("172.16.0.2" if network.version == 4 else "2001:db8::2")
    gateways = (attribute(RTA_GATEWAY, (first + n).packed) for n in range(hops))
    multipath = b"".join(struct.pack("HBBi", 8 + len(one), 0, 0, link) + one for one in gateways)
    body = struct.pack("8BI", family, network.prefixlen, 0, 0, MAIN_TABLE, BOOT, 0, UNICAST, 0)
    body += attribute(RTA_DST, network.network_address.packed) + attribute(RTA_MULTIPATH, multipath)
    with host.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE) as kernel:
        kernel.send(
            struct.pack("IHHII", 16 + len(body), RTM_NEWROUTE, REQUEST_ACK_CREATE, 1, 0) + body
        )
        (error,) = struct.unpack_from("i", kernel.recv(64), 16)
    assert error == 0, os.strerror(-error)


class TestHugeRoutes:
    @pytest.fixture
    def agent(self, host, agents):
        host.ip("addr add 172.16.0.1/16 dev up0")
        agent = agents.start()
        poll(agent, mib.ROUTE_STORE)
        return agent

    @pytest.mark.parametrize(
        ("huge", "hops", "later"),
        [("10.0.0.0/8", 2200, "198.51.100.0/24"), ("2001:db8:100::/48", 1200, "2001:db8:200::/48")],
        ids=["ipv4", "ipv6"],
    )
    def test_one_that_ends_the_dump_takes_no_other_with_it(self, host, agent, huge, hops, later):
        ipv6 = ":" in huge
        row = ipv6_row(host, later) if ipv6 else mib.ipRouteIfIndex(later.split("/")[0])
        up0 = host.index("up0")
        host.ip(f"route add {later} dev up0")
        agent.converges(reads(row), to=up0)
        add_multipath_route(host, huge, hops)
        if later in host.run("ip", "-6" if ipv6 else "-4", "route", check=False):
            pytest.skip(f"this kernel can dump a route of {hops} hops")

        def route_stays():
            assert agent.value(row) == up0

        wait_until(lambda: route_stays() or agent.log_lines("too large"), "the log line")
        polled_for(AUDIT_SECONDS + 1, route_stays)
        assert len(agent.log_lines("too large")) == 1

        host.ip(f"route del {later}")
        agent.converges(reads(row), to=None)

    def test_hops_beyond_the_limit_are_logged(self, host, agent):
        add_multipath_route(host, "10.0.0.0/8", 1024)
        agent.converges(reads(mib.ipRouteNextHop("10.0.0.0")), to="172.16.0.2")
        assert agent.log_lines("1024 hops") == []
        add_multipath_route(host, "11.0.0.0/8", 1025)
        agent.converges(reads(mib.ipRouteNextHop("11.0.0.0")), to="172.16.0.2")
        wait_until(lambda: agent.log_lines("1024 hops"), "the log line")
        assert len(agent.log_lines("1024 hops")) == 1


def test_an_ipv4_route_outlives_a_twin_whose_only_hop_has_another_weight(host, agents):
    agent = agents.start(repairs=True)
    poll(agent, mib.ROUTE_STORE)
    host.ip(
        """
        route add 198.51.100.0/24 nexthop via 192.0.2.2 weight 1
        route append 198.51.100.0/24 nexthop via 192.0.2.2 weight 2
    """,
        check=False,
    )
    if len(host.ip_json("route show 198.51.100.0/24")) < 2:
        pytest.skip("this kernel takes the two for one route")
    host.ip("route del 198.51.100.0/24\nroute add 203.0.113.0/24 dev up0")
    converges(agent, host, compare.ROUTES)
    assert agent.value(mib.ipRouteNextHop("198.51.100.0")) == "192.0.2.2"


class TestCountersThatGoBack:
    """The link is idle, so the shim's setting is what each of its counters reads."""

    WIDE = (mib.ifHCInOctets, mib.ifHCInUcastPkts, mib.ifHCOutOctets, mib.ifHCOutUcastPkts)

    @pytest.fixture
    def shows(self, host, shim):
        host.ip("link add idle0 index 50 type ifb")
        shim.set("narrow-counters", 2**32 - 100)

        def check(agent, reading, count):
            shim.set("narrow-counters", reading)
            oids = [column(50) for column in (*self.WIDE, mib.ifInOctets)]
            agent.put((mib.nsCacheTimeout(mib.ifTable), "i", 1))
            agent.converges(
                lambda client: [value.value for _, value in client.get(*oids)],
                to=[*[count] * len(self.WIDE), reading],
            )

        return check

    def test_on_a_32_bit_kernel_they_have_wrapped(self, agents, shim, shows, host):
        if "64" in (host.run("setarch", "linux32", "uname", "-m", check=False) or "64"):
            pytest.skip("this machine cannot pose as a 32-bit one")
        agent = agents.start(env=shim.env, wrapper=["setarch", "linux32"])
        for count in (2**32 - 100, 2**32 + 50, 2**33 - 1, 2**33 + 7):
            shows(agent, count % 2**32, count)
        assert agent.value(mib.ifCounterDiscontinuityTime(50)) == 0

    @pytest.mark.skipif(sys.maxsize < 2**32, reason="needs a 64-bit machine")
    def test_on_a_64_bit_kernel_they_were_reset(self, agents, shim, shows):
        agent = agents.start(env=shim.env)
        for count in (2**32 - 100, 50):
            shows(agent, count, count)
        assert agent.value(mib.ifCounterDiscontinuityTime(50)) > 0


def test_a_kernel_that_takes_no_ethtool_ioctl_on_a_netlink_socket(host, agents, shim):
    for fault in ("no-netlink-ioctl", "no-ethtool-netlink", "no-glinksettings"):
        shim.set(fault)
    agent, up0 = agents.start(env=shim.env), host.index("up0")
    agent.converges(reads(mib.ifHighSpeed(up0)), to=10_000)
    # Full duplex, or from 5.9.5 on no such column.
    duplex = reads(mib.dot3StatsDuplexStatus(up0))
    stocks = duplex(agents.start(build=STOCK))
    assert stocks in (3, None)
    agent.converges(duplex, to=stocks)
