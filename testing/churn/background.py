"""Disturb a host, or its agent, while a test looks on."""

import contextlib
import os
import resource
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import DEADLINE, Agent, Host, wait_until

LONGEST_CHURN = 10 * DEADLINE


class Churn:
    """Runs a script over and over while in a `with` block. It must undo what it does.

    With a pause, in seconds, its items run one at a time and that far apart.
    """

    def __init__(self, host: Host, script: Sequence[str], pause: float = 0) -> None:
        self.rounds = 0
        self._host = host
        self._steps = script if pause else ["\n".join(script)]
        self._pause = pause
        self._done = threading.Event()

    def _repeat(self) -> None:
        deadline = time.monotonic() + LONGEST_CHURN
        while not self._done.is_set():
            if time.monotonic() > deadline:
                raise TimeoutError(f"the test did not finish within {LONGEST_CHURN:g} s of churn")
            for step in self._steps:
                self._host.ip(step)
                self._done.wait(self._pause)
            self.rounds += 1

    def lasted(self, rounds: int) -> bool:
        """Whether so many rounds are done. Raises what stopped them, if anything has."""
        if self._running.done():
            self._running.result()
        return self.rounds >= rounds

    def __enter__(self) -> "Churn":
        self._thread = ThreadPoolExecutor(1)
        self._running = self._thread.submit(self._repeat)
        wait_until(lambda: self.lasted(1), "the first round of churn")
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.shutdown()
        self._running.result()


@contextlib.contextmanager
def stopped(agent: Agent) -> Iterator[None]:
    """Keep every thread of the agent from running."""

    def all_stopped() -> bool:
        threads = Path(f"/proc/{agent.pid}/task").glob("*/status")
        return all("State:\tT" in status.read_text() for status in threads)

    agent.send_signal(signal.SIGSTOP)
    try:
        wait_until(all_stopped, "the agent to stop")
        yield
    finally:
        agent.send_signal(signal.SIGCONT)


@contextlib.contextmanager
def no_more_descriptors(agent: Agent) -> Iterator[None]:
    """Those that are open stay usable. poll() refuses more descriptors than the limit."""
    held = {int(name) for name in os.listdir(f"/proc/{agent.pid}/fd")}
    first_free = min(set(range(len(held) + 1)) - held)
    limits = resource.prlimit(agent.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(agent.pid, resource.RLIMIT_NOFILE, (first_free, limits[1]))
    try:
        yield
    finally:
        resource.prlimit(agent.pid, resource.RLIMIT_NOFILE, limits)
