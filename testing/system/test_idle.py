"""No timer reloads anything."""

import time

import pytest

from compare import walk
from system.hosts import furnish
from system.tracing import full_loads

LONGEST_STOCK_TIMER = 60


@pytest.mark.long
def test_an_idle_agent_reads_no_table(host, agents, stock):
    furnish(host, "router")
    never_asked, once_asked = agents.start(), agents.start()
    walk(once_asked)
    time.sleep(1)  # Counters are fetched ahead of a walk.
    with (
        full_loads(host, stock) as by_stock,
        full_loads(host, never_asked) as by_never_asked,
        full_loads(host, once_asked) as by_once_asked,
    ):
        time.sleep(LONGEST_STOCK_TIMER + 3)
    assert {"/proc/diskstats", "RTM_GETADDR"} <= by_stock
    # From 5.10 on stock dumps the links.
    assert {"/proc/net/dev", "SIOCGIFCONF"} <= by_stock or "RTM_GETLINK" in by_stock
    assert by_never_asked == set()
    assert by_once_asked == set()
