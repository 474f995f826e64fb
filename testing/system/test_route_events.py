"""Route changes that the kernel announces in part, or not at all."""

import socket
import struct

import pytest

from churn.background import stopped
from churn.compare import ROUTES, converges
from harness import Host, mib, wait_until

V4 = "198.51.100.0/24"
V6 = "2001:db8:100::/48"
BOTH_HOPS_V4 = "nexthop via 192.0.2.2 dev up0 nexthop via 203.0.113.2 dev up1"
BOTH_HOPS_V6 = "nexthop via 2001:db8::2 dev up0 nexthop via 2001:db8:1::2 dev up1"
# IANAipRouteProtocol
LOCAL, RIP = 2, 8


@pytest.fixture
def host(host):
    host.add_uplink()
    host.ip("""
        link add up1 type veth peer name wire1
        link set wire1 up
        link set up1 up
        addr add 203.0.113.1/24 dev up1
        addr add 2001:db8:1::1/64 dev up1 nodad
    """)
    return host


@pytest.fixture
def routes(watch):
    return watch(ROUTES)


@pytest.fixture(params=[1, 0], ids=["compat", "no-compat"])
def objects(request, host, watch):
    """Routes on single nexthop objects (1, 2, 11, 12) and on groups of them (3, 13)."""
    try:
        host.sysctl("net/ipv4/nexthop_compat_mode", request.param)
    except FileNotFoundError:
        pytest.skip("this kernel has no nexthop_compat_mode")
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    routes = watch(ROUTES)
    routes.follows(f"""
        nexthop add id 1 via 192.0.2.2 dev up0
        nexthop add id 2 via 203.0.113.2 dev up1
        nexthop add id 3 group 1/2
        nexthop add id 11 via 2001:db8::2 dev up0
        nexthop add id 12 via 2001:db8:1::2 dev up1
        nexthop add id 13 group 11/12
        route add {V4} nhid 1
        route add {V6} nhid 11
        route add 10.0.0.0/8 nhid 3
        route add 2001:db8:200::/48 nhid 13
    """)
    return routes


def gateway(agent, destination="198.51.100.0"):
    return agent.value(mib.ipRouteNextHop(destination))


def test_routes_leave_with_their_link_and_do_not_return_with_it(routes):
    routes.follows(f"route add {V4} via 192.0.2.2")
    routes.follows("link set up0 down")
    routes.follows("link set up0 up")
    assert gateway(routes.plain) is None
    assert gateway(routes.plain, "192.0.2.0") == "0.0.0.0"


def test_a_flap_too_short_to_see_still_takes_the_routes(routes):
    routes.follows(f"route add {V4} via 192.0.2.2")
    routes.follows("link set up0 down\nlink set up0 up")
    assert gateway(routes.plain) is None


def test_a_route_added_again_right_after_a_flap_stays(routes):
    routes.follows(f"route add {V4} via 192.0.2.2")
    routes.follows(f"link set up0 down\nlink set up0 up\nroute add {V4} via 192.0.2.2")
    assert gateway(routes.plain) == "192.0.2.2"


def test_routes_leave_with_the_last_address_of_any_subnet(routes):
    routes.follows(f"route add {V4} via 192.0.2.2\naddr add 10.9.9.9/32 dev up0")
    routes.follows("addr del 192.0.2.1/24 dev up0")
    assert gateway(routes.plain) == "192.0.2.2"
    routes.follows("addr del 10.9.9.9/32 dev up0")
    assert gateway(routes.plain) is None


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ("wire1", "dev wire1"),
        ("wire1", "nexthop via 10.9.9.1 dev wire1 onlink nexthop via 10.9.9.2 dev wire1 onlink"),
        ("up1", "via 192.0.2.2 src 10.9.9.9"),
    ],
    ids=["last-address", "multipath", "source"],
)
def test_a_route_whose_address_is_gone_before_the_agent_hears_of_either(routes, link, path):
    """Addresses and routes come on two sockets, so the loss can be read before the route."""
    with stopped(routes.plain), stopped(routes.full):
        routes.host.ip(f"""
            addr add 10.9.9.9/32 dev {link}
            route add {V4} {path}
            addr del 10.9.9.9/32 dev {link}
        """)
    routes.follows("route add 10.0.0.0/8 via 192.0.2.2")
    assert gateway(routes.plain) is None


@pytest.mark.parametrize("departure", ["link del up0", "link set up0 netns {away}"])
def test_routes_leave_with_a_link_that_is_deleted_or_moved(routes, departure):
    routes.follows(f"route add {V4} via 192.0.2.2\nroute add {V6} via 2001:db8::2")
    with Host() as away:
        routes.follows(departure.format(away=away.pid))
    assert gateway(routes.plain) is None


def test_removing_a_preferred_source(routes):
    routes.follows(f"""
        addr add 10.9.9.9/32 dev up1
        addr add 2001:db8:9::9/128 dev up1 nodad
        route add {V4} via 192.0.2.2 src 10.9.9.9
        route add 10.0.0.0/8 via 192.0.2.2 src 10.9.9.9 table 100
        route add {V6} via 2001:db8::2
    """)
    routes.withstands(f"route replace {V6} via 2001:db8::2 src 2001:db8:9::9")
    routes.follows("addr del 10.9.9.9/32 dev up1\naddr del 2001:db8:9::9/128 dev up1")
    assert gateway(routes.plain) is None
    # The IPv6 route has silently lost its source, and must still be known by its deletion.
    routes.follows(f"route del {V6}")


@pytest.mark.parametrize("ignore", [0, 1])
def test_routes_stay_when_carrier_goes(host, routes, ignore):
    for family in ("ipv4", "ipv6"):
        host.sysctl(f"net/{family}/conf/all/ignore_routes_with_linkdown", ignore)
    routes.follows(f"route add {V4} via 192.0.2.2\nroute add {V6} via 2001:db8::2")
    routes.follows("link set wire0 down")
    assert gateway(routes.plain) == "192.0.2.2"
    routes.follows("link set wire0 up")
    routes.follows("link set wire0 down")
    # The deletions carry flags that the additions did not.
    routes.follows(f"route del {V4}\nroute del {V6}")


def test_a_multipath_route_outlives_one_link_going_down(routes):
    routes.follows(f"route add {V4} {BOTH_HOPS_V4}\nroute add {V6} {BOTH_HOPS_V6}")
    routes.follows("link set up0 down")
    assert gateway(routes.plain) is not None
    routes.follows("link set up0 up")
    routes.follows("link set up1 down")
    routes.follows("link set up0 down")
    assert gateway(routes.plain) is None


def test_deleting_one_link_takes_a_whole_ipv4_multipath_route_and_one_ipv6_hop(routes):
    routes.follows(f"route add {V4} {BOTH_HOPS_V4}\nroute add {V6} {BOTH_HOPS_V6}")
    routes.follows("link set up1 down")
    routes.follows("link del up1")
    assert gateway(routes.plain) is None


@pytest.mark.parametrize("skip_notify", [0, 1])
def test_ipv6_routes_leave_with_their_link(host, watch, skip_notify):
    """With skip_notify, only an audit sees what disable_ipv6 takes."""
    routes = watch(ROUTES, repairs=bool(skip_notify))
    host.sysctl("net/ipv6/route/skip_notify_on_dev_down", skip_notify)
    routes.follows(f"route add {V6} via 2001:db8::2\nroute add ::/0 via 2001:db8:1::2 table 9")
    routes.follows("link set up0 down")
    host.sysctl("net/ipv6/conf/up1/disable_ipv6", 1)
    routes.follows()


def test_ipv4_routes_with_one_prefix_and_metric_keep_their_order(routes):
    for change, first in [
        (f"route add {V4} via 192.0.2.2", "192.0.2.2"),
        (f"route append {V4} via 192.0.2.3", "192.0.2.2"),
        (f"route prepend {V4} via 192.0.2.4", "192.0.2.4"),
        (f"route replace {V4} via 192.0.2.5", "192.0.2.5"),
        (f"route del {V4} via 192.0.2.2", "192.0.2.5"),
        (f"route del {V4}", "192.0.2.3"),
    ]:
        routes.follows(change)
        assert gateway(routes.plain) == first


@pytest.mark.parametrize(
    "difference",
    ["proto bgp", "mtu 1400", "src 192.0.2.1", "dev up0 onlink", "realm 5", "scope site"],
)
def test_an_ipv4_route_outlives_a_twin_that_differs_in_one_attribute(routes, difference):
    routes.follows(f"route add {V4} via 192.0.2.2")
    routes.withstands(f"route prepend {V4} via 192.0.2.2 {difference}")
    routes.follows(f"route del {V4}\nroute add 10.0.0.0/8 dev up0")
    assert gateway(routes.plain) == "192.0.2.2"


def test_a_deletion_uncovers_the_route_that_shared_its_row(routes):
    routes.follows(f"route add {V4} via 192.0.2.2 metric 20")
    routes.follows(f"route add {V4} via 192.0.2.2 metric 10")
    routes.follows(f"route add {V4} via 192.0.2.2 metric 30 tos 0x10")
    routes.follows(f"route del {V4} tos 0x10")
    routes.follows(f"route del {V4} metric 10")


def test_ipv6_hops_are_appended_and_deleted_one_by_one(routes):
    routes.follows(f"route add {V6} via 2001:db8::3")
    routes.follows(f"route append {V6} {BOTH_HOPS_V6}")
    routes.follows(f"route append {V6} dev up1")
    routes.follows(f"route append {V6} via 2001:db8::4")
    routes.follows(f"route del {V6} via 2001:db8::2")
    routes.follows(f"route del {V6} nexthop via 2001:db8::3 nexthop via 2001:db8::4")
    routes.follows(f"route del {V6}")


def test_ipv6_replacement_takes_the_routes_of_its_own_kind(routes):
    routes.follows(f"route add {V6} {BOTH_HOPS_V6}\nroute append {V6} dev up0")
    routes.follows(f"route replace {V6} via 2001:db8::7")
    routes.follows(f"route replace {V6} dev up1")
    routes.follows(f"route del {V6} dev up1")
    # With none of its own kind, it takes the other.
    routes.follows(f"route replace {V6} dev up0")
    routes.follows(f"route replace {V6} {BOTH_HOPS_V6}")


@pytest.mark.parametrize("protocol", ["boot", "ospf"])
@pytest.mark.parametrize("path", ["dev up0", "nhid 6"])
def test_an_ipv6_replacement_duplicates_a_later_route(host, watch, path, protocol):
    """For a nexthop object, that event is the same as when the object changes."""
    routes = watch(ROUTES, repairs="nhid" in path)
    if "nhid" in path:
        host.ip("nexthop add id 6 via 2001:db8::2 dev up0")
    routes.follows(f"route add {V6} dev up1\nroute append {V6} {path}")
    routes.follows(f"route replace {V6} proto {protocol} {path}")
    routes.withstands(f"route del {V6} {path}")
    assert V6 in host.run("ip", "-6", "route")
    # An agent that had yet to apply the deletion would have passed too.
    routes.follows("route add 2001:db8:200::/48 dev up0")
    routes.follows(f"route del {V6} {path}")


def test_the_first_ipv6_hop_hides_the_protocol_of_the_others(routes):
    routes.follows(f"route add {V6} proto ospf via 2001:db8::2")
    routes.follows(f"route append {V6} via 2001:db8:1::2")
    routes.follows(f"route del {V6} via 2001:db8::2")


def shared_row_protocol(agent):
    """That of the row for V6 through 2001:db8::2."""
    prefix, hop = (
        (2, 16, *socket.inet_pton(socket.AF_INET6, address))
        for address in (V6.partition("/")[0], "2001:db8::2")
    )
    (protocol,) = (
        value
        for index, value in agent.column(mib.inetCidrRouteProto).items()
        if tuple(index[: len(prefix)]) == prefix and tuple(index[-len(hop) :]) == hop
    )
    return protocol


def test_a_later_ipv6_hop_goes_before_an_object_that_its_first_hop_precedes(host, routes):
    host.ip("nexthop add id 6 via 2001:db8::2 dev up0")
    routes.follows(f"route add {V6} via 2001:db8:1::2\nroute append {V6} proto rip nhid 6")
    assert shared_row_protocol(routes.full) == RIP
    routes.follows(f"route append {V6} via 2001:db8::2")
    assert shared_row_protocol(routes.full) == LOCAL
    routes.follows(f"route del {V6} via 2001:db8:1::2")
    assert shared_row_protocol(routes.full) == RIP


def test_an_audit_finds_that_a_dumped_object_lay_between_two_ipv6_hops(host, watch):
    host.ip(f"""
        nexthop add id 6 via 2001:db8::2 dev up0
        route add {V6} via 2001:db8:1::2
        route append {V6} proto rip nhid 6
        route append {V6} via 2001:db8::2
    """)
    routes = watch(ROUTES, repairs=True)
    assert shared_row_protocol(routes.full) == LOCAL
    routes.follows(f"route del {V6} via 2001:db8:1::2")
    assert shared_row_protocol(routes.full) == RIP


def test_a_small_mtu_silently_takes_the_ipv6_routes_of_a_link_without_addresses(host, routes):
    host.sysctl("net/ipv6/route/skip_notify_on_dev_down", 1)
    routes.follows(f"link add bare0 up type veth\nroute add {V6} dev bare0")
    routes.follows("link set bare0 mtu 1200")


def test_an_expired_route_leaves_when_the_kernel_collects_it(host, watch):
    host.sysctl("net/ipv6/route/gc_interval", 1)
    routes = watch(ROUTES)
    routes.withstands(f"route add {V6} via 2001:db8::2 expires 1\nroute add {V4} dev up0 expires 1")
    wait_until(lambda: not host.ip_json(f"-6 route show {V6}"), "garbage collection")
    routes.settles()
    assert gateway(routes.plain) == "0.0.0.0"


def checksum(data):
    total = sum(struct.unpack(f"!{len(data) // 2}H", data))
    return struct.pack("!H", -total % 0xFFFF)


@pytest.mark.parametrize("strict", [True, False], ids=["strict", "not-strict"])
def test_path_mtu_exceptions_are_not_routes(host, agents, shim, strict):
    host.ip(f"route add {V4} via 192.0.2.2")
    near, far = socket.inet_aton("192.0.2.1"), socket.inet_aton("198.51.100.7")
    echo_reply = struct.pack("!BBHIBBH4s4s8x", 0x45, 0, 1500, 0x4000, 64, 1, 0, near, far)
    too_big = struct.pack("!BBHHH", 3, 4, 0, 0, 1300) + echo_reply
    with host.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_ICMP) as icmp:
        icmp.sendto(too_big[:2] + checksum(too_big) + too_big[4:], ("192.0.2.1", 0))
    wait_until(lambda: host.ip_json("route show cache"), "the exception")

    shim.set("no-strict-check", not strict)
    agent = agents.start(env=shim.env)
    converges(agent, host, ROUTES)
    assert gateway(agent, "198.51.100.7") is None


def test_routes_follow_a_replaced_nexthop_object(objects):
    objects.follows("nexthop replace id 1 via 192.0.2.9 dev up0")
    assert gateway(objects.plain) == gateway(objects.plain, "10.0.0.0") == "192.0.2.9"
    objects.follows("nexthop replace id 11 via 2001:db8::9 dev up0")
    objects.follows("nexthop replace id 3 group 2\nnexthop replace id 13 group 12")
    objects.follows("nexthop replace id 1 blackhole")


def test_routes_leave_and_groups_shrink_with_a_deleted_nexthop_object(objects):
    objects.follows("nexthop del id 1\nnexthop del id 11")
    assert gateway(objects.plain) is None
    assert gateway(objects.plain, "10.0.0.0") == "203.0.113.2"
    objects.follows("nexthop del id 2\nnexthop del id 12")


def test_a_lost_objects_id_is_used_again_at_once(host, routes):
    routes.withstands("link add bare0 up type veth peer name bare1\nlink set bare1 up")
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    routes.follows(f"nexthop add id 7 dev bare0\nroute add {V4} nhid 7")
    routes.follows("link del bare0\nnexthop add id 7 via 192.0.2.2 dev up0")
    assert gateway(routes.plain) is None


def test_routes_leave_and_groups_shrink_when_an_object_loses_carrier(host, objects):
    host.ip("link set wire0 down")
    wait_until(lambda: not host.ip_json(f"route show {V4}"), "the kernel to notice")
    objects.settles()
    assert gateway(objects.plain, "10.0.0.0") == "203.0.113.2"
    objects.follows("link set wire0 up")
    assert gateway(objects.plain) is None
