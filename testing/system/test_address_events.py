"""Changes to addresses and neighbours that the kernel announces oddly, or not at all."""

import socket

import pytest

from churn.compare import ADDRESSES, NEIGHBOURS, ROUTES
from harness import mib, wait_until

DEPRECATED, TENTATIVE, DUPLICATE = 2, 6, 7
DELAY, INCOMPLETE = 3, 7
ADDRESS = "2001:db8::7"
NEIGHBOUR = "192.0.2.7"


@pytest.fixture
def host(host):
    host.add_uplink()
    return host


def status(agent):
    return agent.value(mib.ipAddressStatus(2, 16, socket.inet_pton(socket.AF_INET6, ADDRESS)))


def flagged(host, flag):
    return lambda: ADDRESS in host.run("ip", "addr", "show", "dev", "up0", flag)


def test_lifetimes_are_edited_and_run_out(host, watch):
    addresses = watch(ADDRESSES)
    both = (f"{ADDRESS}/64 dev up0", "192.0.2.7/24 dev up0")
    addresses.follows("\n".join(f"addr add {one} valid_lft 900 preferred_lft 900" for one in both))
    addresses.follows("\n".join(f"addr change {one} valid_lft 900 preferred_lft 1" for one in both))
    wait_until(flagged(host, "deprecated"), "deprecation")
    addresses.settles()
    assert status(addresses.plain) == DEPRECATED
    host.ip(f"addr change {one} valid_lft 1 preferred_lft 0" for one in both)
    wait_until(lambda: "dynamic" not in host.run("ip", "addr"), "expiry")
    addresses.settles()
    assert status(addresses.plain) is None


def test_duplicate_address_detection_succeeds(host, watch):
    host.ip("link set wire0 down")
    host.sysctl("net/ipv6/conf/up0/accept_dad", 1)
    host.sysctl("net/ipv6/neigh/up0/retrans_time_ms", 50)
    host.sysctl("net/ipv6/conf/up0/router_solicitation_delay", 0)
    host.ip("link set up0 down\nlink set up0 up")
    addresses = watch(ADDRESSES)
    addresses.follows(f"addr add {ADDRESS}/64 dev up0 valid_lft 900 preferred_lft 900")
    assert status(addresses.plain) == status(addresses.full) == TENTATIVE
    host.ip("link set wire0 up")
    wait_until(flagged(host, "-tentative"), "detection to end")
    addresses.settles()


def test_duplicate_address_detection_fails(host, watch):
    host.sysctl("net/ipv6/conf/up0/accept_dad", 1)
    host.sysctl("net/ipv6/conf/up0/router_solicitation_delay", 0)
    host.ip(f"addr add {ADDRESS}/64 dev wire0 nodad")
    addresses = watch(ADDRESSES)
    host.ip(f"addr add {ADDRESS}/64 dev up0")
    wait_until(flagged(host, "dadfailed"), "detection to fail")
    addresses.follows(f"addr del {ADDRESS}/64 dev wire0")
    assert status(addresses.full) == DUPLICATE


def test_an_address_kept_on_a_down_link_turns_tentative(host, watch):
    host.sysctl("net/ipv6/conf/up0/keep_addr_on_down", 1)
    addresses = watch(ADDRESSES)
    addresses.follows(f"addr add {ADDRESS}/64 dev up0")
    addresses.follows("link set up0 down")
    assert status(addresses.full) == TENTATIVE
    addresses.follows("link set up0 up")


@pytest.mark.parametrize("promote", [0, 1])
def test_secondaries_go_with_their_primary_or_take_its_place(host, watch, promote):
    for scope in ("all", "up0"):
        host.sysctl(f"net/ipv4/conf/{scope}/promote_secondaries", promote)
    addresses = watch(ADDRESSES, ROUTES)
    addresses.follows("addr add 192.0.2.7/24 brd + dev up0\naddr add 192.0.2.8/24 dev up0")
    addresses.follows("addr del 192.0.2.1/24 dev up0")
    assert (addresses.plain.value(mib.ipAdEntAddr("192.0.2.8")) is not None) == promote


def test_addresses_survive_the_relabelling_that_a_rename_brings(host, watch):
    host.ip("addr add 192.0.2.7/24 dev up0 label up0:a\naddr add 10.0.0.1/8 dev up0 label vip")
    everything = watch()
    everything.follows("link set up0 down\nlink set up0 name wan0")
    everything.follows("addr del 192.0.2.7/24 dev wan0\naddr del 10.0.0.1/8 dev wan0")


@pytest.mark.parametrize(
    ("first", "twin"),
    [
        ("10.0.0.1/24 dev up0", "10.0.0.1/24 dev wire0"),
        ("10.0.0.1/24 dev up0", "10.0.0.1/28 dev up0"),
        ("10.0.0.1/28 dev up0", "10.0.0.1/24 dev up0"),
        ("10.0.0.1 peer 10.0.1.1 dev up0", "10.0.0.1 peer 10.0.1.2 dev up0"),
    ],
)
def test_an_ipv4_address_outlives_a_twin_that_differs_in_one_attribute(watch, first, twin):
    addresses = watch(ADDRESSES)
    addresses.follows(f"addr add {first}\naddr add {twin}")
    addresses.follows(f"addr del {first}\naddr add 10.9.9.9/32 dev up0")
    assert addresses.plain.value(mib.ipAdEntAddr("10.0.0.1")) == "10.0.0.1"
    addresses.follows(f"addr del {twin}")


def test_of_equal_addresses_on_a_link_a_primary_is_shown_before_an_older_secondary(watch):
    addresses = watch(ADDRESSES)
    addresses.follows("addr add 192.0.2.6/24 dev up0")
    addresses.follows("addr add 192.0.2.6/28 dev up0")
    assert addresses.plain.value(mib.ipAdEntNetMask("192.0.2.6")) == "255.255.255.240"


def send_to_neighbour(host):
    with host.socket() as sender:
        sender.sendto(b"", (NEIGHBOUR, 9))


def state(host, agent):
    return agent.value(mib.ipNetToPhysicalState(host.index("up0"), 1, 4, NEIGHBOUR))


def test_a_neighbour_silently_becomes_incomplete(host, watch):
    host.sysctl("net/ipv4/neigh/up0/retrans_time_ms", 900_000)
    neighbours = watch(NEIGHBOURS)
    send_to_neighbour(host)
    neighbours.follows()
    assert state(host, neighbours.plain) == INCOMPLETE


def test_a_neighbour_silently_enters_delay(host, watch):
    host.sysctl("net/ipv4/neigh/up0/delay_first_probe_time", 900)
    neighbours = watch(NEIGHBOURS)
    neighbours.follows(f"neigh add {NEIGHBOUR} dev up0 lladdr 02:00:00:00:00:07 nud stale")
    send_to_neighbour(host)
    neighbours.follows()
    assert state(host, neighbours.plain) == DELAY


def test_a_proxy_entry_silently_comes_and_goes(watch):
    neighbours = watch(NEIGHBOURS)
    neighbours.follows(f"neigh add proxy {NEIGHBOUR} dev up0")
    neighbours.follows(f"neigh del proxy {NEIGHBOUR} dev up0")


def test_announced_neighbour_states(host, watch):
    host.sysctl("net/ipv4/neigh/up0/retrans_time_ms", 900_000)
    neighbours = watch(NEIGHBOURS)
    entry = f"{NEIGHBOUR} dev up0 lladdr 02:00:00:00:00:07"
    for nud in ("reachable", "stale", "probe", "failed", "permanent"):
        neighbours.follows(f"neigh replace {entry} nud {nud}")
    for removal in (f"neigh del {entry}", "neigh flush dev up0", "link set up0 down"):
        neighbours.withstands(f"neigh replace {entry} nud stale")
        neighbours.follows(removal)
        assert state(host, neighbours.plain) is None
