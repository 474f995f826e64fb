"""Over IPv6, as over IPv4, an answer comes from the address that was asked."""

import socket

import pytest

from harness import DEADLINE, Host, mib
from system.manager import get

PORT = 161


@pytest.fixture
def neighbour(host, agents):
    """The far end of the uplink of a host whose agent listens on the wildcard address."""
    with Host() as other:
        host.add_uplink()
        host.ip(f"""
            link set wire0 netns {other.pid}
            addr add 2001:db8:1::1/128 dev lo nodad
            addr add 2001:db8::3/64 dev up0 nodad
            addr add fe80::1/64 dev up0 nodad
            addr add fe80::3/64 dev up0 nodad
        """)
        other.ip("""
            link set wire0 up
            addr add 2001:db8::2/64 dev wire0 nodad
            addr add fe80::2/64 dev wire0 nodad
            route add default via 2001:db8::1
        """)
        agents.start(f"agentaddress udp6:[::]:{PORT}\nrocommunity6 public default")
        yield other


def source_of_answer(neighbour, asked, source="::"):
    with neighbour.socket(socket.AF_INET6) as manager:
        manager.settimeout(DEADLINE)
        manager.bind((source, 0))
        manager.sendto(get(mib.sysUpTime(0)).encode(1), (asked, PORT, 0, neighbour.index("wire0")))
        return manager.recvfrom(1500)[1][0]


def test_an_answer_comes_from_the_address_asked(neighbour):
    for asked in ("2001:db8:1::1", "2001:db8::1", "2001:db8::3", "fe80::1", "fe80::3"):
        assert source_of_answer(neighbour, asked) == asked


def test_a_link_local_address_answers_a_global_one(neighbour):
    assert source_of_answer(neighbour, "fe80::3", source="2001:db8::2") == "fe80::3"


def test_a_request_to_a_group_is_answered_from_the_link(neighbour):
    assert source_of_answer(neighbour, "ff02::1").startswith("fe80:")
