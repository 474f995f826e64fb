"""One run of the model test: bursts of random operations, each followed by a comparison."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from harness import PATCHED, Agent, Build, Host, indexes
from harness.agent import RepairError
from harness.waiting import DEADLINE

from .compare import FULL_DETAIL, NO_FADEOUT, Drift, converges
from .lasting import Promises
from .operations import AWAY, HOME, ON_AWAY, Generator
from .shrink import shrink

#: Ends a burst. It is a comment to `ip -batch`.
COMPARE = "# compare"
SHRINK_SECONDS = float(os.environ.get("MODEL_SHRINK_SECONDS", "120"))
#: How long a candidate gets to converge while shrinking. The result is confirmed with DEADLINE.
SHRINK_TIMEOUT = max(DEADLINE / 20, 1)


def supported(kinds: Sequence[str]) -> list[str]:
    """Those kinds of link that this kernel and user can make."""
    with Host() as host:
        return [kind for kind in kinds if host.supports(kind)]


def apply(lines: Sequence[str], home: Host, away: Host) -> None:
    """Run lines back to back, whether or not the kernel accepts them."""
    pids = {HOME: home.pid, AWAY: away.pid}
    for elsewhere, run in itertools.groupby(lines, lambda line: line.startswith(ON_AWAY)):
        script = "\n".join(line.removeprefix(ON_AWAY) for line in run)
        script = re.sub(r"netns (\w+)", lambda name: f"netns {pids[name[1]]}", script)
        (away if elsewhere else home).ip(script, check=False)


@dataclass
class Trial:
    seed: int
    kinds: Sequence[str]
    bursts: int
    full: bool = False
    #: With netlinkStableIndexes.
    lasting: bool = False
    build: Build = PATCHED
    env: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        generator = Generator(self.seed, self.kinds)
        self.settings = generator.settings
        self.script = [line for _ in range(self.bursts) for line in (*generator.burst(), COMPARE)]
        self.config = (FULL_DETAIL if self.full else NO_FADEOUT) + indexes.ON * self.lasting

    @contextlib.contextmanager
    def hosts(self) -> Iterator[tuple[Host, Host]]:
        with Host() as home, Host() as away:
            for name, value in self.settings.items():
                with contextlib.suppress(FileNotFoundError):
                    home.sysctl(name, value)
            yield home, away

    def _first_drift(self, script: list[str], timeout: float) -> tuple[list[str], Drift] | None:
        """Run a script on fresh hosts. If the agent drifts, return the lines up to there."""
        with (
            self.hosts() as (home, away),
            Agent(home, self.config, build=self.build, env=self.env, repairs=False) as agent,
        ):
            script, start = [COMPARE, *script, COMPARE], 0
            promises = Promises()
            for position, line in enumerate(script):
                if line == COMPARE and (position == 0 or position > start):
                    apply(script[start:position], home, away)
                    promises.note(script[start:position])
                    try:
                        shown = converges(
                            agent, home, full=self.full, lasting=self.lasting, timeout=timeout
                        )
                        if self.lasting and (broken := promises.broken_by(shown)):
                            raise Drift("\n".join(["an index did not last", *broken]))
                    except Drift as drift:
                        return script[1:position], drift
                    except RepairError as repair:
                        agent.kill()
                        return script[1:position], Drift(str(repair).replace(": ", "[", 1))
                if line == COMPARE:
                    start = position + 1
        return None

    def _shrunk(self, script: list[str], drift: Drift) -> tuple[list[str], Drift]:
        def fails(candidate: list[str]) -> bool:
            # In so little time another table may merely be late.
            failure = self._first_drift(candidate, SHRINK_TIMEOUT)
            return failure is not None and failure[1].table == drift.table

        # Comparisons take nearly all the time, so first try to do without most of them.
        last = max((at for at, line in enumerate(script) if line == COMPARE), default=0)
        hurried = [line for line in script[:last] if line != COMPARE] + script[last:]
        smallest = shrink(hurried if fails(hurried) else script, fails, SHRINK_SECONDS)
        return self._first_drift(smallest, DEADLINE) or (script, drift)

    def run(self) -> None:
        """Fail, with the seed and a short script, unless the agent follows the kernel."""
        if failure := self._first_drift(self.script, DEADLINE):
            script, drift = self._shrunk(*failure)
            settings = " ".join(f"{name}={value}" for name, value in self.settings.items())
            report = [
                f"seed {self.seed}: {drift}",
                f"# In namespace {HOME}: sysctl {settings}",
                f"# snmpd.conf: {'; '.join(self.config.splitlines())}",
                "# Walk the tables once, then give this to `ip -force -batch`:",
                *script,
            ]
            raise Drift("\n".join(report))
