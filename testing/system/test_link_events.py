"""Changes to links and their settings that the kernel announces oddly, or not at all."""

import os
import socket
import struct

import pytest

from churn.compare import ADDRESSES, LINKS, NEIGHBOURS, ROUTES
from harness import Host, mib

SOL_PACKET, PACKET_ADD_MEMBERSHIP, PACKET_MR_PROMISC = 263, 1, 1
TRUE, FALSE = 1, 2
ipDefaultTTL, ipv6IpDefaultHopLimit = mib.mib2(4, 2, 0), mib.mib2(4, 26, 0)


@pytest.fixture
def host(host):
    host.add_uplink()
    return host


def test_a_port_that_leaves_its_bridge_is_not_deleted(host, watch):
    host.ip("link add br0 type bridge\nlink set br0 up\nroute add 198.51.100.0/24 via 192.0.2.2")
    everything = watch()
    everything.follows("link set up0 master br0")
    everything.follows("link set up0 nomaster")
    assert everything.plain.value(mib.ifCounterDiscontinuityTime(host.index("up0"))) == 0


def test_partial_messages_of_other_families_change_nothing(host, watch):
    host.ip("link add br0 type bridge\nlink set up0 master br0 alias uplink promisc on")
    links = watch(LINKS, NEIGHBOURS)
    host.run("bridge", "link", "set", "dev", "up0", "cost", "7")
    host.run("bridge", "fdb", "add", "02:00:00:00:00:07", "dev", "up0", "master", "static")
    host.sysctl("net/ipv6/neigh/up0/retrans_time_ms", 700)
    links.follows("link set wire0 mtu 1400")


def test_a_link_returns_from_another_namespace_with_its_index(host, watch):
    index = host.index("up0")
    everything = watch()
    with Host() as away:
        everything.follows(f"link set up0 netns {away.pid}")
        away.ip(f"link set up0 netns {host.pid}")
    everything.follows()
    assert everything.plain.value(mib.ifName(index)) == b"up0"


def test_mtu_hardware_address_and_promiscuity(watch):
    links = watch(LINKS)
    for change in ("mtu 9000", "address 02:00:00:00:00:07", "promisc on", "promisc off"):
        links.follows(f"link set up0 {change}")


def test_promiscuity_by_packet_socket_shows_only_in_full_detail(host, watch):
    links, index = watch(LINKS), host.index("up0")
    with host.socket(socket.AF_PACKET, socket.SOCK_RAW) as sniffer:
        membership = struct.pack("iHH8x", index, PACKET_MR_PROMISC, 0)
        sniffer.setsockopt(SOL_PACKET, PACKET_ADD_MEMBERSHIP, membership)
        links.follows()
        assert links.plain.value(mib.ifPromiscuousMode(index)) == FALSE
        assert links.full.value(mib.ifPromiscuousMode(index)) == TRUE
    links.follows()


def test_promiscuity_that_a_second_unicast_address_brings_silently(host, watch):
    host.ip("link add link up0 name mac0 type macvlan")
    links = watch(LINKS)
    links.follows("link set mac0 up")
    assert links.full.value(mib.ifPromiscuousMode(host.index("up0"))) == TRUE
    links.follows("link set mac0 down")


def test_an_mtu_below_1280_takes_ipv6_away(host, watch):
    host.ip("route add 2001:db8:100::/48 via 2001:db8::2")
    everything = watch()
    everything.follows("link set up0 mtu 1200")
    everything.follows("link set up0 mtu 1500")


@pytest.mark.parametrize("state", ["up", "down"])
def test_alias(host, watch, state):
    host.ip(f"link set up0 {state}")
    links = watch(LINKS)
    links.follows("link set up0 alias to-the-core")
    assert links.full.value(mib.ifAlias(host.index("up0"))) == b"to-the-core"


def test_speed_set_through_ethtool(host, agent):
    host.ip("tuntap add tap0 mode tap\nlink set tap0 up")
    for speed in (2500, 100):
        host.run("ethtool", "-s", "tap0", "speed", str(speed), "duplex", "half", "autoneg", "off")
        agent.converges(lambda client: client.value(mib.ifHighSpeed(host.index("tap0"))), speed)


def test_speed_that_comes_with_carrier(host, agents):
    """A bridge has the speed of its fastest working port, and announces no change of it."""
    host.ip(
        "link add br0 type bridge\nlink set br0 up\nlink set wire0 down\nlink set up0 master br0"
    )
    agent, speed = agents.start(), mib.ifHighSpeed(host.index("br0"))
    assert agent.value(speed) == 0
    host.ip("link set wire0 up")
    agent.converges(lambda client: client.value(speed), 10000)


def test_disable_ipv6(host, watch):
    ipv6 = watch(ADDRESSES, ROUTES)
    for disabled in (1, 0):
        host.sysctl("net/ipv6/conf/up0/disable_ipv6", disabled)
        ipv6.follows()


@pytest.mark.parametrize(
    ("setting", "instance"),
    [
        ("net/ipv4/ip_default_ttl", ipDefaultTTL),
        ("net/ipv6/conf/all/hop_limit", ipv6IpDefaultHopLimit),
    ],
    ids=["ip_default_ttl", "hop_limit"],
)
def test_global_setting(host, agent, setting, instance):
    assert agent.value(instance) == 64
    host.sysctl(setting, 99)
    agent.converges(lambda client: client.value(instance), 99)


@pytest.mark.parametrize(
    ("setting", "value", "column"),
    [
        ("net/ipv6/conf/up0/forwarding", 1, "ipv6InterfaceForwarding"),
        ("net/ipv6/conf/all/forwarding", 1, "ipv6InterfaceForwarding"),
        ("net/ipv6/neigh/up0/retrans_time_ms", 700, "ipv6InterfaceRetransmitTime"),
        ("net/ipv6/neigh/up0/base_reachable_time_ms", 9000, "ipv6InterfaceReachableTime"),
        ("net/ipv4/neigh/up0/retrans_time_ms", 700, "ipv4InterfaceRetransmitTime"),
    ],
)
@pytest.mark.compare
def test_setting_of_a_link(host, agent, setting, value, column):
    instance = getattr(mib, column)(host.index("up0"))
    if agent.get(instance)[0].value.type == "noSuchObject" and not os.environ.get("SNMPD_OPTIONAL"):
        pytest.skip(f"{column} is not compiled in; `make check-optional-tables` has it")
    before = int(host.read(f"/proc/sys/{setting}"))
    if column == "ipv6InterfaceForwarding":
        before = TRUE if before else FALSE
    assert agent.value(instance) == before != value
    host.sysctl(setting, value)
    agent.converges(lambda client: client.value(instance), value)
