"""Fixtures of the system suite. To give `agent` another host, override `host` in a test module."""

import contextlib

import pytest

from harness import STOCK, Agents, Host, Unsupported
from harness.mounts import Mounts
from system import tree_faults
from system.manager import Manager

pytest_plugins = ["churn.fixtures"]


@pytest.fixture
def host():
    """A fresh namespace in which only lo exists."""
    with Host() as fresh:
        yield fresh


@pytest.fixture
def agents(host):
    """Starts agents on `host`. Each must last until the test ends, and then exit cleanly.

    None may need a repair.
    """
    with Agents(host, repairs=False) as group:
        yield group
        for started in group.started:
            print(f"--- log of {started.build.name} snmpd\n{started.log[-4000:]}")


@pytest.fixture
def mounts(host, agents):
    """Closes before the agents do, which ends any call that they could not."""
    with Mounts(host) as made:
        yield made


@pytest.fixture
def agent(agents):
    """The patched agent with default settings."""
    return agents.start()


@pytest.fixture
def stock(agents):
    return agents.start(build=STOCK)


@pytest.fixture
def connect(host):
    """Gives an agent a manager, which is closed when the test ends."""
    with contextlib.ExitStack() as managers:
        yield lambda agent: managers.enter_context(contextlib.closing(Manager(host, agent)))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    """Skip, with the cause, a test that needs what this kernel or user lacks."""
    report = (yield).get_result()
    if call.excinfo and call.excinfo.errisinstance(Unsupported):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1] + 1, str(call.excinfo.value))


def pytest_runtest_setup(item):
    if fault := tree_faults.fault_in(f"{item.path.name}::{item.name}"):
        pytest.skip(fault)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.get_closest_marker("long") is None)
