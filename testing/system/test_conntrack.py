"""netlinkConntrack: nsMirrorConntrack agrees with the kernel's files."""

import contextlib
import sys

import pytest

from system.queueing import CONNTRACK, SYSCTLS, Tracking, open_flows, track_connections, tracking

ON = "netlinkConntrack yes"
NOBODY = "65534"
PORT = 9
MOST_FLOWS = 300_000
# umount(8) cannot work without /proc.
UNMOUNT_PROC = "import ctypes; assert ctypes.CDLL(None).umount(b'/proc') == 0"
NOTHING = Tracking(None, None, None, None, None)
# Linux 5.10's layout, on two CPUs whose drops add up to more than 32 bits.
OLD_STATISTICS = (
    "entries  clashres found new invalid ignore delete delete_list insert insert_failed drop "
    "early_drop icmp_error  expect_new expect_create expect_delete search_restart\n"
    "00000007  00000001 00000002 00000000 00000003 00000000 00000000 00000000 00000004 "
    "0000000a fffffff0 00000100 00000005  00000000 00000000 00000000 00000006\n"
    "00000007  00000001 00000002 00000000 00000003 00000000 00000000 00000000 00000004 "
    "00000010 00000013 00000200 00000005  00000000 00000000 00000000 00000006\n"
)


def served(client):
    found = client.get(*(CONNTRACK(scalar, 0) for scalar in range(1, 6)))
    return Tracking(*(varbind.value.value for varbind in found))


@pytest.fixture
def tracked(host):
    track_connections(host, PORT)
    host.sysctl("net/netfilter/nf_conntrack_udp_timeout", 3600)
    return host


def test_entries_are_counted_without_privilege(tracked, agents):
    agent = agents.start(ON, args=["-u", NOBODY, "-g", NOBODY] if tracked.privileged else [])
    open_flows(tracked, PORT, range(25))
    assert served(agent) == tracking(tracked)
    assert served(agent).entries == 25

    open_flows(tracked, PORT, range(25, 60))
    agent.converges(lambda client: served(client).entries, 60)
    assert served(agent) == tracking(tracked)


def test_a_full_table_shows_what_it_turned_away(tracked, agents):
    """The maximum is the whole machine's, so the test must not lower it."""
    maximum = tracking(tracked).maximum
    if not 0 < maximum <= MOST_FLOWS or tracking(tracked).drops is None:
        pytest.skip(f"nf_conntrack_max is {maximum}, or the kernel has no counters in /proc")
    open_flows(tracked, PORT, range(maximum))
    for number in range(maximum, maximum + 200):
        with contextlib.suppress(PermissionError):  # The packet was dropped.
            open_flows(tracked, PORT, range(number, number + 1))

    agent = agents.start(ON)
    agent.converges(served, lambda: tracking(tracked))  # The kernel may still be evicting.
    figures = served(agent)
    assert figures.drops + figures.early_drops > 0


def test_the_figures_appear_when_the_module_does(host, agents):
    """A directory of the test's own stands in for /proc."""

    def write(path, text):
        host.run("sh", "-c", 'mkdir -p "${0%/*}" && cat >"$0"', path, stdin=text)

    agent = agents.start(ON)
    host.run("mount", "-t", "tmpfs", "none", "/proc")
    try:
        assert served(agent) == NOTHING
        assert agent.walk(CONNTRACK) == []
        write(SYSCTLS + "count", "7\n")
        write(SYSCTLS + "max", "65536\n")
        agent.converges(served, NOTHING._replace(entries=7, maximum=65536))
        write("/proc/net/stat/nf_conntrack", OLD_STATISTICS)
        agent.converges(served, Tracking(7, 65536, 0x1A, 3, 0x300))
    finally:
        host.run(sys.executable, "-c", UNMOUNT_PROC)
    assert agent.log_lines("netlink mirror:") == []
