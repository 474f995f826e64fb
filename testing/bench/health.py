"""What the health MIB says of work in the background. A baseline may lack the newer objects."""

import time

from churn.health import by_store
from harness import Agent, mib

from .results import Cell
from .tools import BenchError

WAITING = (mib.mirrorLongestStall(0), mib.mirrorRequestsParked(0), mib.mirrorRequestsTimedOut(0))
#: An agent is at rest when it takes less than this much CPU time in so many seconds.
RESTING_CPU, RESTING_SECONDS = 0.0005, 0.3
SETTLE_LIMIT = 60


def settle(agent: Agent) -> None:
    """Wait until the agent has finished whatever a request or an event has set off."""
    deadline = time.monotonic() + SETTLE_LIMIT
    while time.monotonic() < deadline:
        before = agent.cpu_seconds()
        time.sleep(RESTING_SECONDS)
        if agent.cpu_seconds() - before < RESTING_CPU and (
            mib.RESYNCING not in by_store(agent, mib.mirrorStoreState).values()
        ):
            return
    raise BenchError(f"the agent is still busy after {SETTLE_LIMIT} s")


def waiting(agent: Agent) -> list[Cell]:
    """The main loop's longest stall, and the numbers of requests parked and timed out."""
    stall, *counts = (found.value.value for found in agent.get(*WAITING))
    return ["" if stall is None else stall / 1000, *("" if n is None else n for n in counts)]
