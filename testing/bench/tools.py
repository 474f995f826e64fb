"""The benchmark's own programs, which bench.mk builds."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness.builds import BUILD_DIRECTORY

DIRECTORY = Path(os.environ.get("BENCH_DIR") or BUILD_DIRECTORY / "bench").absolute()
ECHO = DIRECTORY / "echo"
MANAGER = DIRECTORY / "manager"
ROUTEGEN = DIRECTORY / "routegen"


class BenchError(Exception):
    """A measurement would not mean what it says."""


@contextlib.contextmanager
def scratch_directory(parent: str | None = None) -> Iterator[str]:
    """A temporary directory that an agent can use as the unit's user."""
    with tempfile.TemporaryDirectory(dir=parent) as name:
        Path(name).chmod(0o1777)
        yield name
