"""Drives the C manager. manager/plan.h describes the plans written here."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from harness import Agent, Host, Oid
from harness.machine import system_path

from .tools import MANAGER, BenchError

V2C = ("public",)
V3 = ("bench", "benchmark")
V3_USER = "createUser {0} SHA {1} AES {1}\nrouser {0} priv\n".format(*V3)
#: The end of a run that the caller means to stop, in case the caller dies.
BACKSTOP = 3600


def get(oid: Oid) -> str:
    return f"get {oid}"


def put(oid: Oid, value: int) -> str:
    return f"set {value} {oid}"


def walk(*roots: Oid, repetitions: int = 25, limit: int = 0) -> str:
    return f"walk {repetitions} {limit} {' '.join(map(str, roots))}"


@dataclass(frozen=True)
class Script:
    """What one manager asks. By default it waits for as long as the run lasts."""

    steps: Sequence[str]
    timeout: float = 1000
    retries: int = 0
    #: Requests a second, or 0 for each as soon as the last is answered.
    rate: float = 0
    repeat: bool = False

    def __str__(self) -> str:
        interval = round(1e6 / self.rate) if self.rate else 0
        settings = f"manager {round(self.timeout * 1e6)} {self.retries} {interval} {self.repeat:d}"
        return "\n".join([settings, *self.steps, ""])


@dataclass(frozen=True)
class Tally:
    """What one manager saw; see manager/poller.h. Times are seconds, on the monotonic clock."""

    requests: int
    late: int
    lost: int
    values: int
    missing: int
    errors: int
    polls: int
    polls_in_time: int
    last_integer: int
    cut_off: bool
    started: float
    ended: float
    median: float
    p999: float
    worst: float
    worst_oid: str

    @property
    def seconds(self) -> float:
        return self.ended - self.started

    def sound(self) -> Self:
        """Refuse to time an agent that answers with errors."""
        if self.errors or self.missing:
            raise BenchError(f"{self.errors} errors and {self.missing} missing values: {self}")
        return self


class Managers:
    """Runs scripts side by side, in the background, for `seconds` at most."""

    def __init__(
        self,
        host: Host,
        agent: Agent,
        scripts: Sequence[Script],
        seconds: float = BACKSTOP,
        credentials: Sequence[str] = V2C,
    ) -> None:
        plan = agent.directory / f"plan-{id(self)}"
        plan.write_text("".join(map(str, scripts)))
        state = str(agent.directory / "manager")
        with plan.open() as source:
            self._process = subprocess.Popen(
                host.command([MANAGER, agent.address, str(seconds), *credentials]),
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                env={"PATH": system_path(), "SNMP_PERSISTENT_DIR": state},
            )
        plan.unlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def wait(self) -> list[Tally]:
        output, complaint = self._process.communicate()
        if self._process.returncode:
            raise BenchError(f"the manager ended with {self._process.returncode}: {complaint}")
        return [Tally(**json.loads(line)) for line in output.splitlines()]

    def stop(self) -> list[Tally]:
        self._process.terminate()
        return self.wait()
