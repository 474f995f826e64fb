"""Hosts that provoke stock's habits. Each is a function that furnishes an empty Host."""

import fcntl
import os
import socket
import time
from collections.abc import Callable

from harness import Host, wait_until

TUNSETLINK = 0x400454CD
Scenario = Callable[[Host], None]
HOSTS: dict[str, Scenario] = {}


def scenario(function: Scenario) -> Scenario:
    HOSTS[function.__name__] = function
    return function


def settle(host: Host) -> None:
    """Wait until the kernel has stopped working by itself, so that two agents see the same host.

    Carrier changes take effect up to a second late, and bring addresses and packets with them.
    """

    def state() -> object:
        return host.read("/proc/net/dev"), host.run("ip", "-brief", "addr"), host.neighbours()

    def still() -> bool:
        before = state()
        time.sleep(1.1)
        return state() == before

    wait_until(still, "the host to settle")


def furnish(host: Host, name: str) -> None:
    HOSTS[name](host)
    settle(host)


def veth(host: Host, *names: str) -> None:
    """Add links that are up and have carrier. The far end of each has `p` after its name."""
    for name in names:
        host.ip(f"""
            link add {name} type veth peer name {name}p
            link set {name}p up
            link set {name} up
        """)


def freeze_neighbours(host: Host, name: str) -> None:
    """Stretch the link's neighbour timers to an hour, so that each entry keeps its state."""
    for family in ("ipv4", "ipv6"):
        for timer, value in [
            ("base_reachable_time_ms", 3_600_000),
            ("retrans_time_ms", 3_600_000),
            ("delay_first_probe_time", 3600),
            ("gc_stale_time", 3600),
        ]:
            host.sysctl(f"net/{family}/neigh/{name}/{timer}", value)


@scenario
def bare(host: Host) -> None:
    """Nothing but lo."""


@scenario
def empty(host: Host) -> None:
    """No address and no route, so most tables have no row."""
    host.ip("addr flush dev lo\nlink set lo down")


@scenario
def plain_ipv4(host: Host) -> None:
    """IPv6 is disabled, and stock gets everything right."""
    host.sysctl("net/ipv6/conf/all/disable_ipv6", 1)
    host.sysctl("net/ipv6/conf/default/disable_ipv6", 1)
    for number in range(4):
        veth(host, f"e{number}")
        host.ip(f"""
            addr add 10.0.{number}.1/24 dev e{number}
            route add 172.16.{number}.0/24 via 10.0.{number}.2
            neigh add 10.0.{number}.2 lladdr 02:00:00:00:00:02 dev e{number}
        """)
    host.ip("route add default via 10.0.0.2")


@scenario
def links(host: Host) -> None:
    veth(host, "port0", "port1", "lower0", "small0", "noarp0", "dormant0")
    host.ip("""
        link add br0 type bridge
        link add br1 type bridge
        link set port0 master br0
        link set port1 master br0
        link set br0 up
        link set br1 up
        link add mv0 link lower0 type macvlan mode bridge
        link set mv0 up
        link add vx0 type vxlan id 7 dstport 4789
        link set vx0 up
        link add ifb0 type ifb
        link add ifb1 type ifb
        link set ifb0 up
        link add down0 type veth peer name nocarrier0
        link set nocarrier0 up
        link set small0 mtu 576
        link set lower0 mtu 9000 promisc on txqueuelen 7
        link set lower0 alias "to the core"
        link property add dev lower0 altname a-name-longer-than-fifteen-bytes
        link set noarp0 arp off multicast off address 02:00:00:00:00:00
        link set dormant0 down
        link set dormant0 mode dormant
        link set dormant0 up
        addr add 192.0.2.1/24 dev br0
        addr add 198.51.100.1/24 dev down0
        addr add 198.51.101.1/24 dev nocarrier0
        addr add 198.51.102.1/24 dev small0
        addr add 2001:db8::1/64 dev mv0 nodad
        addr add 2001:db8:1::1/64 dev down0
    """)
    host.sysctl("net/ipv6/conf/br0/forwarding", 1)
    host.sysctl("net/ipv6/conf/vx0/disable_ipv6", 1)


@scenario
def taps(host: Host) -> None:
    """Speeds on both sides of each limit, with and without carrier."""
    for number, speed in enumerate([0, 10, 4294, 4295, 65535, 100_000, 0xFFFFFFFF]):
        name = f"tap{number}"
        host.ip(f"tuntap add {name} mode tap\nlink set {name} up")
        if number != 1:
            host.attach(name)
        duplex = "half" if number % 2 else "full"
        host.run("ethtool", "-s", name, "speed", str(speed), "duplex", duplex)
    host.ip("tuntap add tapdown mode tap")


@scenario
def link_types(host: Host) -> None:
    """A tun can claim any hardware type. Where stock knows none, it guesses from the name."""
    hardware = [0, 1, 6, 7, 32, 256, 257, 280, 512, 513, 768, 769, 772, 774, 776, 778, 801, 823]
    for kind in hardware:
        host.ip(f"tuntap add type{kind} mode tun")
        fcntl.ioctl(host.attach(f"type{kind}", "tun"), TUNSETLINK, kind)
        host.ip(f"link set type{kind} up")
    guessed = ["tun0", "lo2", "eth9", "tr0", "feth0", "gig0", "ib0", "ppp0", "sl0", "bond9"]
    for number, name in enumerate(guessed):
        host.ip(f"tuntap add {name} mode tun")
        host.attach(name, "tun")
        host.ip(f"link set {name} up\naddr add 10.0.{number}.1 peer 10.0.{number}.2 dev {name}")
    host.ip("tuntap add tundown mode tun\ntuntap add tunidle mode tun\nlink set tunidle up")


@scenario
def names(host: Host) -> None:
    odd = [b"fifteen-bytes-0", b"fifteen-bytes-1", b"a", b"ab", b"7", b"e0.100", b"e0@x", b"-n"]
    odd += [
        b"q\"'\\`$(x)",
        b"caf\xc3\xa9",
        b"\xff\xfe",
        b"esc\x1b[0m",
        b"a|b;c#d",
        b".hidden",
        b"99x",
    ]
    for number, name in enumerate(map(os.fsdecode, odd)):
        host.ip(f"""
            link add new0 type veth peer name peer{number}
            link set peer{number} up
        """)
        host.run("ip", "link", "set", "dev", "new0", "name", name, "up")
        for address in (f"10.0.{number}.1/24", f"2001:db8:{number}::1/64"):
            host.run("ip", "addr", "add", address, "dev", name)
        neighbour = [f"10.0.{number}.2", "lladdr", "02:00:00:00:00:02"]
        host.run("ip", "neigh", "add", *neighbour, "dev", name)


@scenario
def addresses(host: Host) -> None:
    veth(host, "e0", "e1", "e2", "e3")
    host.ip("""
        link add down0 type ifb
        addr add 192.0.2.1/24 dev e0
        addr add 192.0.2.2/24 dev e0
        addr add 192.0.2.3/24 dev e0 label e0:1
        addr add 198.51.100.1/28 dev e0 label e0:web
        addr add 203.0.113.0/31 dev e0
        addr add 203.0.113.7/32 dev e0
        addr add 169.254.7.7/16 dev e0 scope link
        addr add 10.0.0.1/8 brd + dev e1
        addr add 192.0.2.1/25 dev e1
        addr add 172.16.0.1 peer 172.16.0.2/32 dev e2
        addr add 172.16.1.1 peer 172.17.0.0/16 dev e2
        addr add 172.16.2.1/24 dev e2 noprefixroute valid_lft 7200 preferred_lft 3600
        addr add 172.16.3.1/24 dev e2 metric 50
        addr add 128.0.0.1/1 dev e3
        addr add 223.255.255.254/30 dev e3
        addr add 100.64.0.1/10 dev down0
        addr add 127.0.0.2/8 dev lo
        addr add 198.18.0.1/32 dev lo
        addr add 2001:db8::1/64 dev e0 nodad
        addr add 2001:db8::2/64 dev e0
        addr add 2001:db8:1::1/127 dev e0
        addr add 2001:db8:2::1/128 dev e0
        addr add 2001:db8:3::1/61 dev e1 noprefixroute
        addr add 2001:db8:4::1/64 dev e1 valid_lft 7200 preferred_lft 3600
        addr add 2001:db8:5::1/64 dev e1 valid_lft 7200 preferred_lft 0
        addr add 2001:db8:6::1/64 dev e1 preferred_lft 0
        addr add 2001:db8:7::1/64 dev e1 valid_lft 7200 preferred_lft 3600 nodad
        addr add fec0::1/64 dev e2
        addr add fd00::1/8 dev e2
        addr add fe80::1/64 dev e2
        addr add 2001:db8:8::1/64 dev down0
        addr add 2001:db8:9::1/64 dev down0 valid_lft 7200 preferred_lft 3600
    """)
    host.sysctl("net/ipv6/conf/e3/use_tempaddr", 2)
    host.sysctl("net/ipv6/conf/e3/forwarding", 1)  # Brings the subnet-router anycast addresses.
    host.ip("addr add 2001:db8:a::1/64 dev e3 mngtmpaddr valid_lft 7200 preferred_lft 3600")


@scenario
def shared_addresses(host: Host) -> None:
    """One address in several places, so the order of loading decides."""
    veth(host, "e0", "e1", "e2")
    host.ip("""
        addr add 192.0.2.1/24 dev e1
        addr add 192.0.2.1/25 dev e0
        addr add 192.0.2.1/26 dev e2
        addr add 198.51.100.1/28 dev e0
        addr add 198.51.100.1/24 dev e0
        addr add 203.0.113.1 peer 203.0.113.3 dev e1
        addr add 203.0.113.1 peer 203.0.113.2 dev e1
        addr add fe80::1/64 dev e1
        addr add fe80::1/64 dev e0
        addr add 2001:db8::1/64 dev e2
        addr add 2001:db8::1/48 dev e1
    """)
    for name in ("e2", "e0", "e1"):
        time.sleep(0.03)  # Long enough for the kernel's time stamps to differ.
        host.ip(f"addr add 2001:db8:1::1/64 dev {name}")


@scenario
def misread_addresses(host: Host) -> None:
    """Addresses that stock drops, or describes with another's attributes."""
    veth(host, "e0", "e1", "e2")
    host.ip("""
        addr add 192.0.2.1/24 brd + dev e0
        addr add 192.0.2.2/24 brd + dev e0
        addr add 198.51.100.9/28 brd + dev e0
        addr add 203.0.113.9/29 dev e0
        addr add 10.0.0.1/24 brd + dev e1 label vip_a
        addr add 10.0.1.1/24 dev e1 label e2
        addr add 10.0.2.1/24 dev e1 label e1x:1
        addr add 10.0.3.1/24 brd 10.0.3.0 dev e2
        addr add 169.254.1.1/16 brd + dev e2
        addr add 2001:db8::1 peer 2001:db8::2/128 dev e2
    """)


def _two_uplinks(host: Host) -> None:
    if any(link.name == "e0" for link in host.links()):
        return
    veth(host, "e0", "e1")
    host.ip("""
        addr add 192.0.2.1/25 dev e0
        addr add 192.0.2.129/25 dev e1
        addr add 2001:db8:a::1/64 dev e0 nodad
        addr add 2001:db8:b::1/64 dev e1 nodad
    """)


@scenario
def ipv4_routes(host: Host) -> None:
    _two_uplinks(host)
    host.ip("""
        link add idle0 type veth peer name idle1
        link set idle0 up
        route add default via 192.0.2.130 metric 5
        route add default via 192.0.2.2 metric 10 proto dhcp
        route add default via 192.0.2.2 metric 20
        route add default dev e0 metric 30
        route add default via 192.0.2.9 table 100
        route add 0.0.0.0/1 via 192.0.2.3
        route add 10.0.0.0/8 via 192.0.2.4
        route add 10.0.0.0/16 via 192.0.2.3
        route add 10.0.0.0/24 via 192.0.2.5
        route add 10.0.0.0/32 via 192.0.2.2
        route add 10.1.0.0/24 via 192.0.2.2 metric 20
        route add 10.1.0.0/24 via 192.0.2.2 metric 10
        route add 10.1.0.0/24 via 192.0.2.130 metric 30
        route add 10.2.0.0/24 via 192.0.2.2 metric 1
        route add 10.2.0.0/24 tos 0x10 via 192.0.2.2 metric 7
        route add 10.2.0.0/24 tos 0x08 via 192.0.2.3
        route add 10.3.0.0/24 dev e1
        route append 10.3.0.0/24 dev e0
        route add 10.4.0.0/24 via 192.0.2.3
        route append 10.4.0.0/24 via 192.0.2.4
        route prepend 10.4.0.0/24 via 192.0.2.5
        route add 10.5.0.0/24 proto bgp nexthop via 192.0.2.130 nexthop via 192.0.2.2
        route add 10.6.0.0/24 nexthop dev e1 nexthop via 192.0.2.2
        route add 10.7.0.0/24 via 172.31.0.1 dev e0 onlink
        route append 10.7.0.0/24 via 172.31.0.1 dev e1 onlink
        route add 10.8.0.0/24 via inet6 fe80::2 dev e0
        route add 10.9.0.0/24 via 192.0.2.2 metric 4294967295
        route add 10.9.1.0/24 via 192.0.2.2 metric 2147483648
        route add 10.10.0.0/24 via 192.0.2.2 proto redirect mtu 1400
        route add 10.11.0.0/24 dev idle0
        route add 10.12.0.0/24 via 192.0.2.2 table 100
        route add 10.12.1.0/24 via 192.0.2.2 table default
        route add 10.12.2.0/24 via 192.0.2.2 table 70000
        route add blackhole 10.13.0.0/24
        route add unreachable 10.13.1.0/24
        route add prohibit 10.13.2.0/24 metric 9
        route add throw 10.13.3.0/24
        route add local 10.13.4.0/24 dev lo table main
        route add broadcast 10.13.5.255 dev e0 table main
        route add multicast 224.1.0.0/16 dev e0 table main
        route add anycast 10.13.6.1 dev e0 table main
        route add 224.0.0.0/4 dev e1
        route add 255.255.255.255/32 dev e1
    """)


@scenario
def ipv6_routes(host: Host) -> None:
    _two_uplinks(host)
    host.sysctl("net/ipv6/conf/e1/forwarding", 1)
    host.ip("""
        route add ::/0 via fe80::2 dev e0 metric 10 expires 3600 pref high proto ra
        route add ::/0 via fe80::2 dev e1 metric 20 expires 1000000
        route add ::/0 via 2001:db8:a::2 metric 30
        route add ::/0 via 2001:db8:a::3 table 100 expires 3600
        route add ::/1 dev e0
        route add 2001:db8:100::/40 via 2001:db8:a::2
        route add 2001:db8:100::/48 via 2001:db8:a::2 metric 20
        route add 2001:db8:100::/48 via 2001:db8:a::2 metric 10
        route add 2001:db8:100::/48 via 2001:db8:a::2 metric 10 table 100
        route add 2001:db8:100::/48 via 2001:db8:a::2 metric 10 table 70000
        route add 2001:db8:100::/128 via 2001:db8:b::2
        route add 2001:db8:200::/48 proto bgp nexthop via 2001:db8:b::2 nexthop via 2001:db8:a::2
        route add 2001:db8:201::/48 nexthop via fe80::2 dev e0 nexthop via fe80::2 dev e1
        route add 2001:db8:202::/48 nexthop via 2001:db8:a::3 nexthop via 2001:db8:a::2
        route add 2001:db8:300::/48 dev e1
        route append 2001:db8:300::/48 dev e0
        route append 2001:db8:300::/48 via 2001:db8:a::2
        route add 2001:db8:301::/48 via 2001:db8:a::2 metric 4294967295
        route add 2001:db8:302::/48 via 2001:db8:a::2 proto redirect mtu 1400
        route add blackhole 2001:db8:400::/48
        route add unreachable 2001:db8:401::/48
        route add prohibit 2001:db8:402::/48
        route add throw 2001:db8:403::/48
        route add 2001:db8:404::/48 dev lo
        route add local 2001:db8:405::/48 dev lo
        route add ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff/128 dev e0
    """)
    # Routes by source address need CONFIG_IPV6_SUBTREES.
    host.ip(
        [f"route add 2001:db8:500::/48 from 2001:db8:{n}::/64 via 2001:db8:a::2" for n in "ab"],
        check=False,
    )


@scenario
def nexthop_objects(host: Host) -> None:
    _two_uplinks(host)
    settle(host)  # A nexthop object needs carrier.
    host.ip("""
        nexthop add id 1 via 192.0.2.2 dev e0
        nexthop add id 2 via 192.0.2.130 dev e1
        nexthop add id 3 group 2/1
        nexthop add id 4 blackhole
        nexthop add id 5 via 2001:db8:a::2 dev e0
        nexthop add id 6 via 2001:db8:b::2 dev e1
        nexthop add id 7 group 6/5
        nexthop add id 8 dev e1
        route add default nhid 1
        route add 10.0.1.0/24 nhid 1
        route add 10.0.3.0/24 nhid 3
        route add 10.0.4.0/24 nhid 4
        route add 10.0.5.0/24 nhid 5
        route add 10.0.8.0/24 nhid 8
        route add 2001:db8:105::/48 nhid 5
        route add 2001:db8:107::/48 nhid 7
    """)


@scenario
def bare_nexthop_objects(host: Host) -> None:
    """Netlink now gives these routes no gateway or link, but /proc still does."""
    host.sysctl("net/ipv4/nexthop_compat_mode", 0)
    nexthop_objects(host)


@scenario
def neighbours(host: Host) -> None:
    _two_uplinks(host)
    states = ["permanent", "noarp", "stale", "reachable", "none", "incomplete", "probe", "failed"]
    for name, ipv4, ipv6 in [("e1", "192.0.2.2", "2001:db8:b::"), ("e0", "192.0.2.", "fe80::")]:
        freeze_neighbours(host, name)
        for number, state in enumerate(states, 10):
            link_address = f"lladdr 02:00:00:00:00:{number}"
            if state in ("none", "incomplete", "failed"):
                link_address = ""
            for prefix in (ipv4, ipv6):
                host.ip(f"neigh add {prefix}{number} {link_address} dev {name} nud {state}")
    host.ip("""
        neigh add 192.0.2.10 lladdr 02:00:00:00:01:10 dev e1
        neigh add 10.0.0.1 lladdr 02:00:00:00:01:11 dev e1 extern_learn nud stale
        neigh add 10.0.0.2 lladdr 02:00:00:00:01:12 dev e1 extern_learn nud noarp
        neigh add fe80::10 lladdr 02:00:00:00:01:13 dev e1 router
        neigh add 192.0.2.50 lladdr 02:00:00:00:01:14 dev e0 nud stale
        neigh add proxy 192.0.2.99 dev e0
        neigh add proxy 2001:db8:a::99 dev e0
    """)
    with host.socket() as sender:
        sender.sendto(b"", ("192.0.2.50", 9))  # Stale becomes delay.
        sender.sendto(b"", ("192.0.2.51", 9))  # Nobody answers, so it stays incomplete.


@scenario
def router(host: Host) -> None:
    """Rows in every table at once."""
    ipv4_routes(host)
    ipv6_routes(host)
    neighbours(host)


@scenario
def high_indexes(host: Host) -> None:
    """On both sides of 15, 16 and 31 bits."""
    for number, index in enumerate([32767, 32768, 65535, 65536, 70000, 2**31 - 3]):
        host.ip(f"""
            link add high{number} index {index} type veth peer name low{number} index {number + 2}
            link set low{number} up
            link set high{number} up
            addr add 10.0.{number}.1/24 dev high{number}
            addr add 2001:db8:{number}::1/64 dev high{number}
            route add default via 10.0.{number}.2 metric {number}
            neigh add 10.0.{number}.2 lladdr 02:00:00:00:00:02 dev high{number}
        """)


@scenario
def crowd(host: Host) -> None:
    """More of everything than one netlink read or one hash bucket holds, added out of order."""
    host.sysctl("net/ipv6/conf/default/addr_gen_mode", 1)
    host.ip(
        f"""
        link add c{n} index {n * 37 % 600 + 2} type ifb
        link set c{n} up
        addr add 10.{n * 7 % 128}.0.1/24 brd + dev c{n}
        addr add 2001:db8:{n * 7 % 128:x}::1/64 dev c{n} nodad
        route add 172.16.{n * 11 % 128}.0/24 via 10.{n * 7 % 128}.0.2
        route add 2001:db8:f{n:02x}::/48 dev c{n}
        neigh add 10.{n * 7 % 128}.0.2 lladdr 02:00:00:00:00:{n:02x} dev c{n}
        """
        for n in range(64)
    )


@scenario
def stacked(host: Host) -> None:
    """What real dense hosts are made of. Small kernels lack these kinds."""
    veth(host, "port0", "port1")
    host.ip("""
        link add dummy9 type dummy
        link add bond9 type bond
        link add red type vrf table 10
        link set port0 down
        link set port1 down
        link set port0 master bond9
        link set port1 master bond9
        link add bond9.100 link bond9 type vlan id 100
        link add bond9.200 link bond9 type vlan id 200
        link set bond9.200 master red
        link set dummy9 up
        link set bond9 up
        link set red up
        link set bond9.100 up
        link set bond9.200 up
        addr add 198.18.0.1/32 dev dummy9
        addr add 192.0.2.1/24 dev bond9.100
        addr add 192.0.2.1/24 dev bond9.200
        addr add 2001:db8::1/64 dev bond9.200 nodad
        route add default via 192.0.2.2 dev bond9.200 vrf red
    """)


@scenario
def traffic(host: Host) -> None:
    """Unicast, multicast, broadcast and dropped packets, a different number of each."""
    host.add_uplink()
    host.ip("""
        link set wire0 address 02:00:00:00:00:02
        link add mv0 link wire0 type macvlan mode bridge
        link set mv0 up
        link add lossy0 type veth peer name narrow0 mtu 68
        link set lossy0 up
        link set narrow0 up
        addr add 198.51.100.1/24 dev lossy0
        neigh add 198.51.100.2 lladdr 02:00:00:00:00:03 dev lossy0
        neigh add 192.0.2.2 lladdr 02:00:00:00:00:02 dev up0
        neigh add 2001:db8::2 lladdr 02:00:00:00:00:02 dev up0
    """)
    settle(host)
    send_traffic(host)


def send_traffic(host: Host) -> None:
    with host.socket() as ipv4, host.socket(socket.AF_INET6) as ipv6:
        ipv4.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        flows: list[tuple[socket.socket, tuple[str | int, ...], int]] = [
            (ipv4, ("192.0.2.2", 9), 31),
            (ipv4, ("192.0.2.255", 9), 7),
            (ipv4, ("198.51.100.2", 9), 5),
            (ipv4, ("127.0.0.1", 9), 3),
            (ipv6, ("2001:db8::2", 9), 17),
            (ipv6, ("ff02::1", 9, 0, host.index("up0")), 11),
        ]
        for sender, target, count in flows:
            for size in range(count):
                sender.sendto(bytes(100 + size), target)
