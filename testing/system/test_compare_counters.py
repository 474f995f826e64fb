"""Counters equal the kernel's after real traffic."""

import pytest

from compare import walk
from compare.ipv6_counters import ipv6_statistics
from harness import mib, wait_until
from system.hosts import furnish, send_traffic
from system.pair import MODES, reload_table

pytestmark = pytest.mark.compare


def link_counters(host):
    counters = {}
    for link in host.ip_json("-stats link show"):
        received, sent = link["stats64"]["rx"], link["stats64"]["tx"]
        unicast = received["packets"] - received["multicast"]
        for columns, count in [
            ((mib.ifInOctets, mib.ifHCInOctets), received["bytes"]),
            ((mib.ifInUcastPkts, mib.ifHCInUcastPkts), unicast),
            ((mib.ifInMulticastPkts, mib.ifHCInMulticastPkts), received["multicast"]),
            ((mib.ifInNUcastPkts,), received["multicast"]),
            ((mib.ifInDiscards,), received["dropped"]),
            ((mib.ifInErrors,), received["errors"]),
            ((mib.ifOutOctets, mib.ifHCOutOctets), sent["bytes"]),
            ((mib.ifOutUcastPkts, mib.ifHCOutUcastPkts), sent["packets"]),
            ((mib.ifOutDiscards,), sent["dropped"]),
            ((mib.ifOutErrors,), sent["errors"]),
        ]:
            counters |= {column(link["ifindex"]): count for column in columns}
    return counters


def ipv6_counters(host):
    rows = (ipv6_statistics(host, link.name, link.if_index) for link in host.links())
    return {oid: value for row in rows for oid, value in row.items()}


def read(agent, oids):
    return {oid: value.value for oid, value in agent.get(*oids)}


@pytest.mark.parametrize("mode", MODES)
def test_link_counters_follow_traffic(host, agents, mode):
    furnish(host, "traffic")
    agent = agents.start(MODES[mode], transport="unix")
    before = link_counters(host)
    agent.converges(lambda client: read(client, before), to=before)
    send_traffic(host)

    def all_have_moved():
        """A macvlan counts multicast later, from a work queue."""
        after = link_counters(host)
        moved = {mib.name(oid).split(".")[0] for oid in after if after[oid] > before[oid]}
        return moved >= {"ifHCInOctets", "ifHCInMulticastPkts", "ifHCOutUcastPkts", "ifOutDiscards"}

    wait_until(all_have_moved, "the traffic to be counted")
    agent.converges(lambda client: read(client, before), to=lambda: link_counters(host))


@pytest.mark.parametrize("mode", MODES)
def test_ipv6_counters_follow_traffic(host, agents, mode):
    furnish(host, "traffic")
    agent = agents.start(MODES[mode], transport="unix")
    before = ipv6_counters(host)
    assert walk(agent, [mib.ipIfStatsTable]) == before
    send_traffic(host)
    assert ipv6_counters(host) != before
    reload_table(agent, mib.ipIfStatsTable)  # They may be a minute old otherwise.
    agent.converges(
        lambda client: walk(client, [mib.ipIfStatsTable]), to=lambda: ipv6_counters(host)
    )


def test_counters_are_right_in_the_first_answer(host, agents):
    """Stock reports no unicast packets until its first reload."""
    furnish(host, "traffic")
    kernel = link_counters(host)
    assert kernel[mib.ifHCInUcastPkts(host.index("wire0"))] > 0
    assert read(agents.start(transport="unix"), kernel) == kernel
