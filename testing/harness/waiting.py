"""Polling with a deadline, so that no test depends on how busy the machine is."""

import os
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")

#: Seconds after which something that should take milliseconds counts as never.
DEADLINE = float(os.environ.get("HARNESS_DEADLINE", "20"))


def attempts(timeout: float = DEADLINE) -> Iterator[None]:
    """Yield at once, then at growing intervals, and a last time after the deadline."""
    deadline = time.monotonic() + timeout
    pause = 0.01
    while time.monotonic() < deadline:
        yield
        time.sleep(pause)
        pause = min(pause * 1.5, 0.25)
    yield


def wait_until(probe: Callable[[], T | None], what: str, timeout: float = DEADLINE) -> T:
    """Return the first true result of `probe`."""
    for _ in attempts(timeout):
        if result := probe():
            return result
    raise AssertionError(f"waited {timeout:g} s for {what}")
