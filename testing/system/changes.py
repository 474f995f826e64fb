"""A round of changes to every store, to show that an agent follows the kernel."""

from harness import ADDRESSES, LINKS, NEIGHBOURS, ROUTES, Agent, Host, mib
from system.hosts import settle
from system.pair import reload_table


def _change(host: Host) -> None:
    host.add_uplink()
    host.ip("""
        route add 198.51.100.0/24 via 192.0.2.2
        neigh add 192.0.2.2 lladdr 02:00:00:00:00:02 dev up0
    """)


def _assert_converges(host: Host, agent: Agent) -> None:
    agent.converges(LINKS, to=host.links)
    agent.converges(ADDRESSES, to=host.addresses)
    agent.converges(ROUTES, to=host.routes)
    agent.converges(NEIGHBOURS, to=host.neighbours)


def assert_mirrors(host: Host, agent: Agent) -> None:
    """The loaders would keep addresses and routes for a minute, which is past the deadline."""
    assert agent.value(mib.mirrorMode(0)) == mib.MIRROR
    _assert_converges(host, agent)
    _change(host)
    _assert_converges(host, agent)


def assert_follows(host: Host, agent: Agent) -> None:
    """Holds an agent that says it runs the loaders to no more than they can do."""
    if agent.value(mib.mirrorMode(0)) == mib.MIRROR:
        assert_mirrors(host, agent)
        return
    _change(host)
    settle(host)
    for table in (mib.ifTable, mib.ipAddressTable, mib.inetCidrRouteTable):
        reload_table(agent, table)
    _assert_converges(host, agent)
