"""Change a host step by step, under one agent of each `netlinkDetail`."""

from harness import Agents, Host, wait_until

from .compare import EVERYTHING, FULL_DETAIL, NO_FADEOUT, Part, converges
from .rows import Table
from .snapshot import Snapshot


class Watch:
    """Both agents follow the given parts, or all, from construction on."""

    def __init__(self, host: Host, agents: Agents, *parts: Part, repairs: bool = False) -> None:
        self.host = host
        self.plain = agents.start(NO_FADEOUT, repairs=repairs)
        self.full = agents.start(FULL_DETAIL, repairs=repairs)
        self._parts = parts or EVERYTHING
        self.settles()

    def _expected(self) -> list[Table]:
        kernel = Snapshot(self.host)
        return [
            table for full in (False, True) for part in self._parts for table in part(kernel, full)
        ]

    def settles(self) -> None:
        converges(self.plain, self.host, *self._parts)
        converges(self.full, self.host, *self._parts, full=True)
        self._settled = self._expected()

    def follows(self, script: str = "") -> None:
        """Run a script, if any. The kernel must change some served value, and the agents follow."""
        self.host.ip(script)
        wait_until(lambda: self._expected() != self._settled, "a served value to change")
        self.settles()

    def withstands(self, script: str = "") -> None:
        """Run a script that need not change a served value, and must not corrupt one."""
        self.host.ip(script)
        self.settles()
