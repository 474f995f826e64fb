"""Decides whether some order of the SETs explains every answer.

Each SET writes a value of its own, and SETs of one object are answered in their order. So each
value read tells which SET a read came after, and which before. With the order of requests that
did not overlap in time, that makes a graph, which must have no cycle.
"""

import graphlib
import itertools
import math
from dataclasses import dataclass, field

from harness import Oid


@dataclass(eq=False)
class Operation:
    name: str
    #: By any clock that the whole history shares.
    sent: float
    answered: float
    values: dict[Oid, object] = field(default_factory=dict)
    is_set: bool = False
    failed: bool = False

    def __repr__(self) -> str:
        values = ", ".join(f"{oid}={value!r}" for oid, value in self.values.items())
        return f"{self.name} [{self.sent}, {self.answered}] {values}"


def _writes(
    sets: list[Operation], reads: list[Operation], cannot_undo: set[Oid]
) -> list[Operation]:
    """Of a SET that failed, a part may take effect where it cannot be undone, even later."""
    seen = {pair for read in reads for pair in read.values.items()}
    writes = []
    for each in sorted(sets, key=lambda each: each.answered):
        if not each.failed:
            writes.append(each)
            continue
        for oid, value in each.values.items():
            if oid in cannot_undo and (oid, value) in seen:
                writes.append(Operation(f"part of {each.name}", each.sent, math.inf, {oid: value}))
    return writes


def contradiction(history: list[Operation], cannot_undo: set[Oid]) -> str | None:
    """The history begins with a SET of every object."""
    reads = [each for each in history if not each.is_set]
    writes = _writes([each for each in history if each.is_set], reads, cannot_undo)
    everything = [*writes, *reads]
    earlier = {
        each: {other for other in everything if other.answered < each.sent} for each in everything
    }
    for oid in {oid for each in everything for oid in each.values}:
        chain = [write for write in writes if oid in write.values]
        for before, after in itertools.pairwise(chain):
            earlier[after].add(before)
        positions = {write.values[oid]: position for position, write in enumerate(chain)}
        for read in (read for read in reads if oid in read.values):
            if (position := positions.get(read.values[oid])) is None:
                return f"no SET that took effect gave {oid} its value in {read}"
            earlier[read].add(chain[position])
            if position + 1 < len(chain):
                earlier[chain[position + 1]].add(read)
    try:
        graphlib.TopologicalSorter(earlier).prepare()
    except graphlib.CycleError as cycle:
        return "each of these comes before the next:\n" + "\n".join(map(repr, cycle.args[1]))
    return None
