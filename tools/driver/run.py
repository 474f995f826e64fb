"""Running commands: progress for the long ones, the cause for those that fail."""

from __future__ import annotations

import contextlib
import fcntl
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Union

Command = Sequence[Union[str, Path]]

_PROGRESS_SECONDS = 15
_CAUSE = re.compile(r"\berror\b[: ]|undefined reference|\*\*\* |^E: |^Err:", re.IGNORECASE)


class Failure(Exception):
    """An error for the user to read, without a traceback."""


def say(text: str) -> None:
    print(text, flush=True)


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr, flush=True)


def shown(path: Path) -> str:
    """The path as the user would type it."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Ours, less what would carry our make's variables or a git hook's repository along."""
    dropped = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEOVERRIDES", "DESTDIR")
    kept = {k: v for k, v in os.environ.items() if k not in dropped and not k.startswith("GIT_")}
    return {**kept, "LC_ALL": "C", **(extra or {})}


def attempt(
    command: Command,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> subprocess.CompletedProcess[bytes]:
    """Run a short command whose failure the caller judges."""
    try:
        return subprocess.run(
            command, cwd=cwd, env=environment(env), input=stdin, capture_output=True, check=False
        )
    except FileNotFoundError as error:
        raise Failure(f"{error.filename} is missing; ./bootstrap installs it") from error


def output(
    command: Command,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
) -> bytes:
    """Run a short command that has to succeed."""
    result = attempt(command, cwd, env, stdin)
    if result.returncode:
        said = (result.stderr or result.stdout).decode(errors="replace").strip()
        raise Failure(f"{shlex.join(map(str, command))} failed:\n{said}")
    return result.stdout


def step(
    title: str,
    command: Command,
    log: Path,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    check: bool = True,
) -> int:
    """Run a long command into a log, with a sign of life now and then."""
    say(f"  {title}")
    log.parent.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    with log.open("wb") as sink:
        try:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=environment(env),
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=subprocess.STDOUT,
            )
        except FileNotFoundError as error:
            raise Failure(f"{error.filename} is missing; ./bootstrap installs it") from error
        while process.returncode is None:
            try:
                process.wait(_PROGRESS_SECONDS)
            except subprocess.TimeoutExpired:
                lines = log.read_bytes().count(b"\n")
                say(f"    {time.monotonic() - start:.0f} s, {lines} lines of log")
    if check and process.returncode:
        raise Failure(f"{title} failed:\n{cause(log)}\nThe whole log is {shown(log)}")
    return process.returncode


def cause(log: Path) -> str:
    lines = [
        line
        for line in log.read_text(errors="replace").splitlines()
        if line.strip() and " --mode=" not in line
    ]
    first = next((n for n, line in enumerate(lines) if _CAUSE.search(line)), None)
    excerpt = lines[-15:] if first is None else lines[max(first - 2, 0) : first + 25]
    return "\n".join(f"    {line[:300]}" for line in excerpt)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs away from `path`, as under make -j."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def main(command: Callable[[], None]) -> None:
    """Run a command of ours and exit as it deserves."""
    try:
        command()
    except (Failure, OSError) as failure:
        sys.exit(f"error: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
