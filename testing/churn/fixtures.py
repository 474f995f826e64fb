"""pytest fixtures, which the system suite's conftest.py loads."""

import functools
from collections.abc import Callable
from pathlib import Path

import pytest

from harness import Agents, Host

from . import shim as shims
from .watch import Watch


@pytest.fixture(scope="session")
def shim_library(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return shims.build(tmp_path_factory.mktemp("shim"))


@pytest.fixture
def shim(shim_library: Path, tmp_path: Path) -> shims.Shim:
    """With every fault off."""
    return shims.Shim(shim_library, tmp_path)


@pytest.fixture
def watch(host: Host, agents: Agents) -> Callable[..., Watch]:
    """Call it, with the parts to compare, once the host is set up."""
    return functools.partial(Watch, host, agents)
