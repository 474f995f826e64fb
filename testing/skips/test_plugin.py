"""The plugin, on small suites that have a list of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

LIST = """
[[run_in_vm]]
reason = "no bonds"
tests = ["test_one.py::test_bond[fast-*]"]

[[excused]]
reason = "no disk"
tests = ["test_one.py::test_disk"]
"""
TESTS = """
import os
import pytest

@pytest.mark.xdist_group("bonds")
@pytest.mark.parametrize("mode", ["fast-1", "slow-1"])
def test_bond(mode):
    if mode in os.environ["SKIP"]:
        pytest.skip("no bonds here")

def test_disk():
    if "disk" in os.environ["SKIP"]:
        pytest.skip(os.environ["SKIP"])

@pytest.mark.skipif(os.environ["SKIP"] == "marked", reason="no disk")
def test_disk_too():
    if os.environ["SKIP"] == "xfail":
        pytest.xfail("no disk")

if os.environ["SKIP"] == "module":
    pytest.skip("no disk", allow_module_level=True)
"""


@pytest.fixture
def run(tmp_path):
    shutil.copytree(Path(__file__).parent, tmp_path / "skips")
    (tmp_path / "skips" / "allowed.toml").write_text(LIST)

    def run(skip, *flags, tests=TESTS):
        (tmp_path / "test_one.py").write_text(tests)
        env = {"SKIP": skip, "PYTHONPATH": str(tmp_path), "PYTEST_PLUGINS": "skips.plugin"}
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-q", *flags, "test_one.py"],
            cwd=tmp_path,
            env=os.environ | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        return done.returncode, done.stdout

    return run


def test_listed_tests_may_skip(run):
    status, said = run("fast-1, no disk", "-n1", "--dist=loadgroup")
    assert status == 0, said
    assert "2 passed, 2 skipped" in said


@pytest.mark.parametrize(
    ("skip", "test"),
    [
        ("slow-1", "test_one.py::test_bond[slow-1]"),
        ("the disk is full", "test_one.py::test_disk"),
        ("marked", "test_one.py::test_disk_too"),
        ("xfail", "test_one.py::test_disk_too"),
        ("module", "test_one.py"),
    ],
)
def test_another_test_or_reason_fails_the_run(run, skip, test):
    status, said = run(skip)
    assert status != 0
    assert f"does not let {test} skip" in said


def test_the_virtual_machine_runs_its_share_and_may_skip_none(run):
    status, said = run("", "--listed-for-vm")
    assert status == 0, said
    assert "1 passed" in said
    status, said = run("fast-1", "--listed-for-vm")
    assert status != 0
    assert "does not let test_one.py::test_bond[fast-1] skip" in said


def test_its_share_must_exist(run):
    status, said = run("", "--listed-for-vm", tests=TESTS.replace("fast", "quick"))
    assert status != 0
    assert "there is no such test" in said
