"""Poll an agent until it has audited its stores, and read what it repaired."""

import re
from collections.abc import Callable

from harness import DEADLINE, Agent, mib, wait_until

#: The least time between two audits of a store.
AUDIT_SECONDS = 3
STORE_NAMES = {
    mib.LINK_STORE: "links",
    mib.ADDRESS_STORE: "addresses",
    mib.ROUTE_STORE: "routes",
    mib.NEIGHBOUR_STORE: "neighbours",
}
#: A column that reads each store, and needs no sample.
COLUMNS = {
    mib.LINK_STORE: mib.ifName,
    mib.ADDRESS_STORE: mib.ipAdEntIfIndex,
    mib.ROUTE_STORE: mib.ipRouteIfIndex,
    mib.NEIGHBOUR_STORE: mib.ipNetToPhysicalPhysAddress,
}


def poll(agent: Agent, *stores: int) -> None:
    agent.get_next(*(COLUMNS[store] for store in stores))


def audits(agent: Agent, *stores: int) -> list[int]:
    counts = [value.value for _, value in agent.get(*map(mib.mirrorStoreAudits, stores))]
    assert None not in counts, "the agent counts no audits"
    return counts


def audited(
    agent: Agent, *stores: int, times: int = 1, check: Callable[[], None] = lambda: None
) -> None:
    """Poll until each store has been audited so many more times. `check` runs all along."""
    before = audits(agent, *stores)

    def done() -> bool:
        poll(agent, *stores)
        now = audits(agent, *stores)
        check()
        return all(new >= old + times for new, old in zip(now, before, strict=True))

    wait_until(done, "the audits", times * DEADLINE)


def logged_repairs(agent: Agent, store: int) -> list[str]:
    """The verb of each repair, from an agent that runs with TRACE."""
    return re.findall(rf"netlinkMirror: repair of {STORE_NAMES[store]}: (\w+) ", agent.log)
