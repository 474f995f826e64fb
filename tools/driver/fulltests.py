"""Running tests of testing/fulltests in a tree that has been built."""

import re
import tempfile
from pathlib import Path, PurePath

from .patches import Patch
from .run import attempt

PASSES, FAILS, SKIPS = "passes", "fails", "is skipped"


def of(patch: Patch) -> list[str]:
    return [path for path in patch.new_files if PurePath(path).match("fulltests/*/T[0-9]*")]


def files(patch: Patch) -> list[str]:
    """Its tests and their helpers."""
    return [path for path in patch.new_files if path.startswith("testing/")]


def run(tree: Path, test: str, log: Path) -> str:
    """The verdict. A test that does not compile fails."""
    path = PurePath(test)
    options = ("-v", "-F", "-g", path.parent.name, "-r", f"/{path.name}$", "-D", tree, "-d", tree)
    # The runner builds in its working directory, and would run a program left from before.
    with tempfile.TemporaryDirectory() as scratch:
        result = attempt(["perl", tree / "testing/RUNFULLTESTS", *options], Path(scratch))
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_bytes(result.stdout + result.stderr)
    if re.search(rb"(?m)^(1\.\.0 # SKIP|.* \.\. skipped: )", result.stdout):
        return SKIPS
    return FAILS if result.returncode else PASSES
