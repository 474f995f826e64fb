"""What the health MIB says of the mirror."""

from harness import Agent, Oid, mib


def by_store(agent: Agent, column: Oid) -> dict[int, int]:
    return {index[0]: value for index, value in agent.column(column).items()}


def total(agent: Agent, column: Oid) -> int:
    return sum(by_store(agent, column).values())


def comes_into_sync(agent: Agent) -> None:
    """Wait until no store is resyncing, in an agent that does use the mirror."""
    assert agent.value(mib.mirrorMode(0)) == mib.MIRROR, agent.value(mib.mirrorFallbackReason(0))
    agent.converges(
        lambda _: mib.RESYNCING in by_store(agent, mib.mirrorStoreState).values(), False
    )
