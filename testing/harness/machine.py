"""A place to run commands and to ask the kernel what it holds."""

import json
import os
import re
import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import kernel

Command = Sequence[str | Path]

MISSING_FEATURE = re.compile(r"Unknown device type|^open: (Permission denied|No such)", re.M)


class HostError(Exception):
    """A command failed on the host."""


class Unsupported(HostError):
    """This kernel or user lacks what was asked for. The system suite skips the test."""


def system_path() -> str:
    """PATH with the directories in which `ip` hides from ordinary users."""
    return os.environ.get("PATH", os.defpath) + ":/usr/sbin:/sbin"


class Machine:
    """The machine as it is, which is only ever read. Tests use a Host, which they may change."""

    def command(self, argv: Command) -> list[str]:
        return list(map(str, argv))

    def free_port(self) -> int:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            return int(probe.getsockname()[1])

    def run(self, *argv: str | Path, stdin: str | None = None, check: bool = True) -> str:
        """Run a command on the host and return its output."""
        done = subprocess.run(
            self.command(argv),
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            env=os.environ | {"PATH": system_path(), "LC_ALL": "C"},
            check=False,
        )
        if check and done.returncode:
            message = f"{' '.join(map(str, argv))}: {' '.join(done.stderr.splitlines())}"
            if stdin and (line := re.search(r"Command failed -:(\d+)", done.stderr)):
                message += " " + stdin.split("\n")[int(line[1]) - 1].strip()
            raise (Unsupported if MISSING_FEATURE.search(done.stderr) else HostError)(message)
        return done.stdout

    def ip_json(self, command: str) -> list[dict[str, Any]]:
        entries: list[dict[str, Any]] = json.loads(
            self.run("ip", "-json", *command.split()) or "[]", strict=False
        )
        return [entry for entry in entries if entry]

    def links(self) -> set[kernel.Link]:
        return kernel.links(self.ip_json)

    def addresses(self) -> set[kernel.Address]:
        return kernel.addresses(self.ip_json)

    def routes(self) -> set[kernel.Route]:
        return kernel.routes(self.ip_json)

    def neighbours(self) -> set[kernel.Neighbour]:
        return kernel.neighbours(self.ip_json)
