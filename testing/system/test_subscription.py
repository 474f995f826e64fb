"""The subscription thread keeps the events that a held main thread could not."""

from pathlib import Path

import pytest

from churn import health
from churn.compare import NO_FADEOUT, converges
from churn.shim import events_are_read
from harness import mib, wait_until

#: A socket of 208 KB holds 92 link events, and the thread may be slow to get a busy machine's CPU.
BURST = 60


@pytest.fixture
def agent(host, agents, shim):
    host.ip("link add up0 up type ifb")
    shim.set("small-buffers")
    agent = agents.start(NO_FADEOUT, env=shim.env)
    converges(agent, host)
    return agent


def change_mtu(host, values):
    host.ip("\n".join(f"link set up0 mtu {1300 + value % 4000}" for value in values))


def test_no_event_is_lost_while_the_main_thread_is_held(host, agent, shim):
    before = agent.value(mib.mirrorStoreEvents(mib.LINK_STORE))
    with shim.main_thread_held(host, agent):
        for first in range(0, 3000, BURST):
            change_mtu(host, range(first, first + BURST))
            wait_until(lambda: events_are_read(host), "the thread to read the events")
    agent.converges(lambda client: client.value(mib.ifMtu(host.index("up0"))), to=1300 + 2999)
    assert agent.value(mib.mirrorStoreEvents(mib.LINK_STORE)) - before >= 3000
    assert health.total(agent, mib.mirrorStoreOverruns) == 0
    assert health.total(agent, mib.mirrorStoreResyncs) == 0


def test_a_full_queue_is_an_overrun_like_any_other(host, agent, shim):
    # They make each event some 30 KB long, so that 16 MB are soon reached.
    host.ip("\n".join(f"link property add dev up0 altname {n:0120}" for n in range(240)))
    converges(agent, host)
    health.comes_into_sync(agent)
    overruns = agent.value(mib.mirrorStoreOverruns(mib.LINK_STORE))
    with shim.main_thread_held(host, agent):
        for first in range(0, 800, 2):
            change_mtu(host, (first, first + 1))
        assert not events_are_read(host), "the queue has no bound"
        host.ip("link add late0 type ifb")
    converges(agent, host)
    assert agent.value(mib.mirrorStoreOverruns(mib.LINK_STORE)) > overruns

    health.comes_into_sync(agent)
    with shim.main_thread_held(host, agent):
        change_mtu(host, [1])
        wait_until(lambda: events_are_read(host), "the thread to read again")


def test_the_thread_sleeps_while_nothing_changes(agent):
    tasks = Path(f"/proc/{agent.pid}/task").iterdir()
    (thread,) = (task for task in tasks if (task / "comm").read_text() == "snmpd-netlink\n")

    def switches_over_polls():
        before = (thread / "status").read_text().partition("voluntary_ctxt_switches")[2]
        for _ in range(20):
            agent.value(mib.ifMtu(1))
        return (thread / "status").read_text().partition("voluntary_ctxt_switches")[2] != before

    wait_until(lambda: not switches_over_polls(), "the thread to rest")
