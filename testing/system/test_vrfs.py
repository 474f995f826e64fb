"""VRFs as contexts, against `ip`. `make check-vm` has a kernel with them."""

import pytest

from churn.receiver import LINK_DOWN, Receiver
from harness import indexes, mib, wait_until
from harness import node as contexts
from harness.node import ALL_CONTEXTS, CONTEXT_LINK_DOWN, Node, by_name, context


@pytest.fixture
def host():
    """Two VRFs and the default one, each with the same network."""
    with Node() as fresh:
        fresh.ip("link add red type vrf table 10\nlink add blue type vrf table 70000")
        for number, vrf in enumerate(("red", "blue", "main"), 1):
            scope = "" if vrf == "main" else f"vrf {vrf}"
            if scope:
                fresh.ip(f"link set {vrf} up")
            fresh.ip(f"""
                link add {vrf}0 {scope} type veth peer name {vrf}-wire
                link set {vrf}-wire up
                link set {vrf}0 up
                addr add 192.0.2.{number}/24 dev {vrf}0
                addr add 2001:db8::{number}/64 dev {vrf}0 nodad
                neigh add 192.0.2.9 lladdr 2:0:0:0:0:{number} dev {vrf}0
                route add 10.{number}.0.0/16 via 192.0.2.9 {scope}
                route add 2001:db8:{number}::/48 via 2001:db8::9 {scope}
            """)
        yield fresh


@pytest.fixture
def agent(agents):
    return agents.start("netlinkVrfs yes", access=ALL_CONTEXTS, user="nobody")


def test_a_vrf_has_its_links_addresses_neighbours_and_routes(host, agent):
    assert by_name(agent, contexts.nsContextKind) == {"red": contexts.VRF, "blue": contexts.VRF}
    for number, name in enumerate(("red", "blue"), 1):
        vrf, port = context(agent, name), host.index(f"{name}0")
        assert set(vrf.column(mib.ifName).values()) == {name.encode(), f"{name}0".encode()}
        assert vrf.value(mib.ifNumber(0)) == 2
        assert vrf.column(mib.ipAdEntIfIndex) == {(192, 0, 2, number): port}
        assert set(vrf.column(mib.ipAddressIfIndex).values()) == {port}
        assert vrf.column(mib.ipNetToMediaPhysAddress) == {
            (port, 192, 0, 2, 9): bytes([2, 0, 0, 0, 0, number])
        }
        assert set(vrf.column(mib.ipCidrRouteDest).values()) == {"192.0.2.0", f"10.{number}.0.0"}
        remote = {row[:9] for row in vrf.column(mib.inetCidrRouteIfIndex) if row[0] == 2 and row[7]}
        assert remote == {(2, 16, 0x20, 1, 0x0D, 0xB8, 0, number, 0)}
        assert vrf.value(mib.ifHCOutOctets(port)) > 0
        assert vrf.walk(mib.mib2(1))
        assert vrf.walk(mib.mib2(6)) == []
        assert vrf.walk(mib.mib2)
    assert set(agent.column(mib.ipCidrRouteDest).values()) == {"192.0.2.0", "10.3.0.0"}


def test_a_vrf_has_only_its_own_proxies_and_routers(host, agent):
    for number, name in enumerate(("red", "blue"), 1):
        host.ip(f"""
            neigh add proxy 192.0.2.10{number} dev {name}0
            route add default via fe80::{number} dev {name}0 expires 900 vrf {name}
        """)
    red, port = context(agent, "red"), host.index("red0")
    assert set(red.column(mib.ipNetToMediaPhysAddress)) == {
        (port, 192, 0, 2, 9),
        (port, 192, 0, 2, 101),
    }
    ((router, lifetime),) = red.column(mib.ipDefaultRouterLifetime).items()
    assert router[-2:] == (1, port)
    assert 0 < lifetime <= 900


def test_vrfs_and_their_ports_come_go_and_return(host, agent):
    def links_of_red(client):
        return set(context(client, "red").column(mib.ifName).values())

    assert links_of_red(agent) == {b"red", b"red0"}
    host.ip("link set blue0 master red")
    agent.converges(links_of_red, {b"red", b"red0", b"blue0"})
    host.ip("link del red\nlink set blue down\nlink set blue name green")
    agent.converges(lambda client: by_name(client, contexts.nsContextKind).keys(), {"green"})
    host.ip("link add red type vrf table 11")
    agent.converges(lambda client: len(by_name(client, contexts.nsContextKind)), 2)
    assert links_of_red(agent) == {b"red"}
    assert context(agent, "red").column(mib.ipCidrRouteDest) == {}


def test_a_vrf_keeps_a_name_that_a_namespace_has_too(host, agents):
    host.ip("netns add red")
    agent = agents.start("netlinkVrfs yes\nnetlinkNamespaces named", access=ALL_CONTEXTS)
    kinds = by_name(agent, contexts.nsContextKind)
    assert (kinds["red"], kinds[contexts.short_name("red", "red")]) == (
        contexts.VRF,
        contexts.NAMED,
    )


def test_a_port_s_trap_comes_from_the_host_and_from_its_vrf(host, agents, tmp_path):
    with Receiver(host, tmp_path) as receiver:
        sink = f"trap2sink {receiver.address} public"
        config = f"netlinkVrfs yes\nnetlinkLinkTraps yes\n{sink}\nnetlinkContextSink red {sink}"
        agent, port = agents.start(config, access=ALL_CONTEXTS), host.index("red0")
        agent.converges(lambda _: context(agent, "red").value(mib.ifOperStatus(port)), 1)
        host.ip("link set red0 down")
        wait_until(lambda: LINK_DOWN in receiver.traps_of(port), "the host's trap")
        (trap,) = wait_until(
            lambda: [one for one in receiver.notifications() if one.trap == CONTEXT_LINK_DOWN],
            "the VRF's trap",
        )
    assert (trap.context, dict(trap.varbinds)[contexts.nsContextLinkIndex].value) == ("red", port)


def test_a_vrf_has_the_hosts_lasting_indexes(host, agents, tmp_path):
    lasting = indexes.reversed_order(host)
    env = indexes.remember(tmp_path, lasting)
    agent = agents.start(f"{indexes.ON}netlinkVrfs yes", access=ALL_CONTEXTS, env=env)
    red, port = context(agent, "red"), lasting["veth/red0"]
    names = {(lasting["vrf/red"],): b"red", (port,): b"red0"}
    assert red.column(mib.ifName) == names
    assert red.column(mib.ipAdEntIfIndex) == {(192, 0, 2, 1): port}
    assert list(red.column(mib.ipNetToMediaPhysAddress)) == [(port, 192, 0, 2, 9)]
    assert set(red.column(mib.ipCidrRouteIfIndex).values()) == {port}
    assert red.value(mib.ifHCOutOctets(port)) > 0

    host.ip("link del red\nlink add red up type vrf table 10\nlink set red0 master red")
    agent.converges(lambda _: agent.value(indexes.IF_INDEX(host.index("red"))), lasting["vrf/red"])
    agent.converges(lambda _: by_name(agent, contexts.nsContextLinks).get("red"), 2)
    assert red.column(mib.ifName) == names
