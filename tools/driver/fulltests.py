"""Running tests of testing/fulltests in a tree that has been built."""

import os
import re
import shutil
import tempfile
from pathlib import Path, PurePath

from .patches import Patch
from .run import Command, attempt, output

PASSES, FAILS, SKIPS = "passes", "fails", "is skipped"


def of(patch: Patch) -> list[str]:
    return [path for path in patch.new_files if PurePath(path).match("fulltests/*/T[0-9]*")]


def files(patch: Patch) -> list[str]:
    """Its tests and their helpers."""
    return [path for path in patch.new_files if path.startswith("testing/")]


def _apart() -> list[str]:
    """The start of a command that has its own processes and ports.

    An agent that lacks a repair may kill() whatever number it finds in stray memory.
    """
    rights = ["--map-root-user"] if os.geteuid() else []
    namespaces = ["unshare", *rights, "--net", "--pid", "--kill-child", "--mount-proc"]
    # If this is refused, say so, and not that the test fails.
    output([*namespaces, "ip", "link", "set", "lo", "up"])
    # The shell stays, to reap orphans.
    return [*namespaces, "setsid", "sh", "-c", 'ip link set lo up; "$@"; exit', "sh"]


def _copy_if_plain(source: str, target: str) -> None:
    """A test may leave sockets and pipes."""
    if os.path.isfile(source):
        shutil.copy(source, target)


def run(tree: Path, test: str, log: Path) -> str:
    """The verdict. A test that does not compile fails."""
    path = PurePath(test)
    runner = tree / "testing/RUNFULLTESTS"
    options = ("-v", "-F", "-g", path.parent.name, "-r", f"/{path.name}$", "-D", tree, "-d", tree)
    log.parent.mkdir(parents=True, exist_ok=True)
    # The runner builds in its working directory, and would run a program left from before.
    with tempfile.TemporaryDirectory() as scratch:
        # The runner names this after its process ID, which is the same in every namespace.
        files = Path(scratch, "files")
        command: Command = [*_apart(), "perl", runner, *options]
        result = attempt(command, Path(scratch), {"SNMP_TMPDIR": str(files)})
        kept = log.with_suffix("")
        shutil.rmtree(kept, ignore_errors=True)
        if result.returncode and files.exists():
            shutil.move(files, kept, copy_function=_copy_if_plain)
    log.write_bytes(result.stdout + result.stderr)
    if re.search(rb"(?m)^(1\.\.0 # SKIP|.* \.\. skipped: )", result.stdout):
        return SKIPS
    return FAILS if result.returncode else PASSES
