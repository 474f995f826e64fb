"""The benchmark's own programs, which bench.mk builds."""

import os
from pathlib import Path

from harness.builds import BUILD_DIRECTORY

DIRECTORY = Path(os.environ.get("BENCH_DIR") or BUILD_DIRECTORY / "bench").absolute()
ECHO = DIRECTORY / "echo"
MANAGER = DIRECTORY / "manager"
ROUTEGEN = DIRECTORY / "routegen"


class BenchError(Exception):
    """A measurement would not mean what it says."""
