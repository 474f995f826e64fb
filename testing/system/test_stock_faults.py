"""Faults in Net-SNMP's own code that the series mends, with the mirror and without."""

import pytest

from harness import ADDRESSES, mib
from system.pair import MODES

pytestmark = pytest.mark.parametrize("mode", MODES)


def test_a_sighup_leaves_the_addresses(host, agents, mode):
    host.add_uplink()
    agent = agents.start(MODES[mode])
    before, caches = agent.walk(mib.ipAddressTable), agent.column(mib.nsCacheTimeout)
    for _ in range(2):
        agent.reload()
        assert ADDRESSES(agent) == host.addresses()
        assert agent.walk(mib.ipAddressTable) == before
    assert agent.column(mib.nsCacheTimeout) == caches
