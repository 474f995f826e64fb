"""Cut a failing list of steps down (Zeller's delta debugging, by complements)."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def shrink(steps: list[T], fails: Callable[[list[T]], bool], seconds: float) -> list[T]:
    """Drop ever smaller runs of steps while the rest still fails, for at most `seconds`."""
    deadline = time.monotonic() + seconds
    size = max(len(steps) // 2, 1)
    while True:
        before, start = len(steps), 0
        while start < len(steps):
            if time.monotonic() > deadline:
                return steps
            rest = steps[:start] + steps[start + size :]
            if fails(rest):
                steps = rest
            else:
                start += size
        if size == 1 and len(steps) == before:
            return steps
        size = max(min(size, len(steps)) // 2, 1)
