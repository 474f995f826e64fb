"""The host's address in an SNMPv1 trap is the one that stock gives, and nobody waits for it."""

import contextlib

import pytest

from churn.receiver import Receiver, snmpTraps
from harness import STOCK, mib, wait_until
from harness.peers import LOOPBACK, get_message

AUTHENTICATION_FAILURE = snmpTraps(5)
STRANGER = get_message(mib.sysUpTime(0)).replace(b"public", b"nobody")
#: Each with the address that it leaves. The kernel's order of links is not that of their indexes.
CHANGES = [
    ("link add old index 90 type ifb\naddr add 192.0.2.1/24 dev old", "0.0.0.0"),
    ("link add young index 80 up type ifb\naddr add 198.51.100.1/24 dev young", "198.51.100.1"),
    ("link set old up", "192.0.2.1"),
    ("link add new index 70 up type ifb\naddr add 203.0.113.1/24 dev new", "192.0.2.1"),
    ("addr add 10.0.0.1/24 dev old\naddr del 192.0.2.1/24 dev old", "10.0.0.1"),
    ("link del old", "198.51.100.1"),
    ("link set young down", "203.0.113.1"),
    ("addr flush dev new", "0.0.0.0"),
]


@pytest.fixture
def start(host, agents, tmp_path):
    """Gives an agent, and a function that has it send a trap and returns that trap's address."""
    with contextlib.ExitStack() as stack:
        receiver = stack.enter_context(Receiver(host, tmp_path))
        stranger = stack.enter_context(host.socket())

        def failures():
            traps = receiver.notifications()
            return [one.agent_address for one in traps if one.trap == AUTHENTICATION_FAILURE]

        def address(agent):
            seen = len(failures())
            stranger.sendto(STRANGER, (LOOPBACK, agent.port))
            wait_until(lambda: len(failures()) > seen, "the trap")
            return failures()[-1]

        config = f"authtrapenable 1\ntrapsink {receiver.address} public"
        yield lambda **options: (agents.start(config, **options), address)


def test_it_follows_the_kernel_as_in_stock(host, start):
    (agent, address), (stock, _) = start(), start(build=STOCK)
    for change, expected in CHANGES:
        host.ip(change)
        stock.converges(address, to=expected)
        agent.converges(address, to=expected)


def test_a_trap_does_not_wait_for_the_rtnl_lock(host, start, shim):
    host.ip(CHANGES[1][0])
    agent, address = start(env=shim.env)
    agent.converges(address, to="198.51.100.1")
    with shim.during("hold-rtnl"):
        host.ip("link set young down")
        wait_until(lambda: shim.strikes("hold-rtnl"), "a worker to ask")
        assert address(agent) == "198.51.100.1"
    agent.converges(address, to="0.0.0.0")
