"""The three agents under measurement."""

import pwd
import signal
import time
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, Protocol

from harness import Agent, Host, mib

from .manager import V2C, V3_USER, Managers, Script, Tally, get
from .results import Cell, Target
from .shipped import Contest, from_source
from .tools import BenchError

Kind = Literal["stock", "loader fixes", "mirror"]
#: The agents that are mostly measured for comparison.
REFERENCES: tuple[Kind, ...] = ("stock", "loader fixes")
KINDS: tuple[Kind, ...] = (*REFERENCES, "mirror")
#: Seconds after which an agent is cut off.
TIME_LIMIT = 60


def cut_off(seconds: float) -> str:
    return f"cut off at {seconds:g} s"


class CutOff(BenchError):
    """An agent did not give its first answer in time."""


class Subject(Agent):
    """An agent that has just given its first answer from ifTable."""

    contest: ClassVar[Contest] = from_source("this tree")

    @classmethod
    def _run_as(cls, kind: Kind, options: dict[str, Any]) -> dict[str, Any]:
        """Adds the contest's options for an Agent to those of a scenario."""
        contest = cls.contest
        contender = contest.stock if kind == "stock" else contest.patched
        user = options.get("user", contest.user)
        group = ["-g", str(pwd.getpwnam(user).pw_gid)] if user and contest.as_shipped else []
        return options | {
            "build": contender.build,
            "args": [*contest.options, *group, *options.get("args", ())],
            "env": contender.environment | options.get("env", {}),
            "user": user,
            "log_file": not contest.as_shipped,
            "wait": False,
        }

    @classmethod
    def launch(cls, host: Host, kind: Kind, config: str = "", **options: Any) -> Agent:
        """An agent that need not be ready, nor ever answer for ifTable."""
        return Agent(host, config, **cls._run_as(kind, options))

    def __init__(
        self,
        host: Host,
        kind: Kind = "mirror",
        config: str = "",
        time_limit: float = TIME_LIMIT,
        **options: Any,
    ) -> None:
        self.host = host
        self.kind = kind
        config = V3_USER + ("netlinkMirror no\n" if kind == "loader fixes" else "") + config
        launched = time.monotonic()
        super().__init__(host, config, **self._run_as(kind, options))
        try:
            knock = Script([get(mib.ifOperStatus(1))], timeout=0.001, retries=10**9)
            first = self.run(knock, time_limit)
            if first.cut_off:
                raise CutOff(f"{kind}: no first answer in {time_limit:g} s")
            self.start_cpu = self.cpu_seconds()
            self.start_time = first.sound().ended - launched
            # The knocks may have filled its socket, which would drop the next request.
            self.run(Script(knock.steps, timeout=0.1, retries=10**9))
            if kind == "mirror" and self.value(mib.mirrorMode(0)) == mib.LOADERS:
                raise BenchError(f"the mirror is off: {self.value(mib.mirrorFallbackReason(0))}")
        except BaseException:
            self.kill()
            self.close()
            raise

    def close(self) -> None:
        if self.kind != "mirror":
            # It may be minutes into a reload, deaf to SIGTERM.
            self.kill()
        super().close()

    def reload(self, config: str | None = None) -> None:
        """The unit's options hide the line of the log. The second answer follows the reload."""
        if config is not None:
            self.configure(V3_USER + config)
        self.send_signal(signal.SIGHUP)
        self.run(Script([get(mib.sysUpTime(0))] * 2)).sound()

    def managers(self, *scripts: Script) -> Managers:
        return Managers(self.host, self, scripts)

    def run(
        self, script: Script, seconds: float = TIME_LIMIT, credentials: Sequence[str] = V2C
    ) -> Tally:
        return self.run_all([script], seconds, credentials)[0]

    def run_all(
        self, scripts: Sequence[Script], seconds: float, credentials: Sequence[str] = V2C
    ) -> list[Tally]:
        with Managers(self.host, self, scripts, seconds, credentials) as managers:
            tallies = managers.wait()
        self.check()
        return tallies

    def count_routes(self) -> int:
        return self.run(Script([get(mib.inetCidrRouteNumber(0))])).sound().last_integer

    def cost(
        self, script: Script, seconds: float = TIME_LIMIT, credentials: Sequence[str] = V2C
    ) -> tuple[Tally, float]:
        """Run a script; also return the CPU time that the agent spent meanwhile."""
        before = self.cpu_seconds()
        tally = self.run(script, seconds, credentials)
        return tally, self.cpu_seconds() - before


class Server(Protocol):
    def cpu_seconds(self) -> float: ...


def idle_cpu(agents: Sequence[Server], seconds: float) -> list[float]:
    """The share of a core that each agent takes while nobody asks it anything."""
    # What is left of starting up is not idling.
    time.sleep(2)
    before = [agent.cpu_seconds() for agent in agents]
    time.sleep(seconds)
    return [(a.cpu_seconds() - cpu) / seconds for a, cpu in zip(agents, before, strict=True)]


def idle_as_on_empty_host(measure: str, share: Cell, empty_share: float) -> Target:
    # An idle agent wakes a dozen times a minute, so two of them differ by this much.
    return Target(measure, share, "%", 2 * empty_share, "2x an empty host's")
