"""A PID namespace on a host, for agents that must see only the test's processes."""

import contextlib
import subprocess
from pathlib import Path
from typing import Any, Self

from .agent import Agent
from .host import Host
from .machine import Command, Unsupported
from .waiting import wait_until


def _child_of(parent: int) -> int | None:
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_bytes().rsplit(b")", 1)[1].split()[1]) == parent:
                return int(stat.parent.name)
    return None


class PidNamespace:
    """It has its own /proc. Its first process is `cat`, and all the others end with that."""

    def __init__(self, host: Host) -> None:
        self.host = host
        argv = ["unshare", "--pid", "--fork", "--mount-proc", "sh", "-c", "echo && exec cat"]
        pipe = subprocess.PIPE
        self._unshare = subprocess.Popen(host.command(argv), stdin=pipe, stdout=pipe, stderr=pipe)
        assert self._unshare.stdout
        if not self._unshare.stdout.readline():
            raise Unsupported(f"no PID namespace: {self._unshare.communicate()[1].decode()}")
        self._first = _child_of(self._unshare.pid)
        #: Runs a command inside, as a child of its own.
        self.enter = ["nsenter", f"--target={self._first}", "--pid", "--mount", "--wd=."]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._unshare.communicate()

    def command(self, argv: Command) -> list[str]:
        return self.host.command([*self.enter, *argv])

    def run(self, *argv: str | Path) -> str:
        return self.host.run(*self.enter, *argv)


class EnclosedAgent(Agent):
    """An agent inside. Its clients stay outside."""

    def __init__(self, namespace: PidNamespace, config: str = "", **options: Any) -> None:
        super().__init__(namespace.host, config, wrapper=namespace.enter, **options)

    def _launch(self, argv: list[str], env: dict[str, str], daemon: bool) -> None:
        super()._launch(argv, env, daemon)
        self.pid = wait_until(lambda: _child_of(self._process.pid), "nsenter's child")

    @property
    def status(self) -> int | None:
        """nsenter ends as its child did."""
        return self._process.poll()

    @property
    def inner_pid(self) -> int:
        return int(self._read("pid"))
