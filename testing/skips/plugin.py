"""A pytest plugin that fails each test that skips without being listed in allowed.toml.

With --listed-for-vm it runs only the tests that the list leaves to the virtual machine.
"""

from collections.abc import Callable, Generator
from typing import Any, TypeVar

import pytest

from . import EXCUSED, RUN_IN_VM

Hook = TypeVar("Hook", bound=Callable[..., Any])
#: Outermost, to see the skips that other wrappers make.
_wrapper: Callable[[Hook], Hook] = pytest.hookimpl(hookwrapper=True, tryfirst=True)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--listed-for-vm", action="store_true", help="run the list's run_in_vm")


def _name(node: pytest.Item | pytest.Collector) -> str:
    """Without directories, which depend on where pytest was started, and without xdist's group."""
    _, colons, rest = node.nodeid.partition("::")
    if node.get_closest_marker("xdist_group"):
        rest = rest.rpartition("@")[0] or rest
    return node.path.name + colons + rest


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if not config.getoption("--listed-for-vm"):
        return
    for entry in RUN_IN_VM:
        if not any(entry.names(_name(item)) for item in items):
            raise pytest.UsageError(f"allowed.toml lists {entry.test}, but there is no such test")
    items[:] = [item for item in items if any(entry.names(_name(item)) for entry in RUN_IN_VM)]


def _judge(node: pytest.Item | pytest.Collector, report: Any) -> None:
    if not report.skipped:
        return
    test = _name(node)
    # An expected failure counts as a skip, and has no tuple.
    reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "xfail"
    allowed = [] if node.config.getoption("--listed-for-vm") else RUN_IN_VM + EXCUSED
    if not any(entry.allows(test, reason) for entry in allowed):
        vars(report).pop("wasxfail", None)
        report.outcome = "failed"
        report.longrepr = f"testing/skips/allowed.toml does not let {test} skip here: {reason}"


@_wrapper
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    _judge(item, (yield).get_result())


@_wrapper
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    _judge(collector, (yield).get_result())
