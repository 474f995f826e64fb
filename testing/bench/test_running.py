"""`make bench` survives a scenario that breaks down."""

import sys
import time

import pytest

from bench import __main__ as bench
from bench import machine, noise, results
from bench.lab import Lab
from bench.results import Result


def spoil_the_host(lab: Lab) -> Result:
    lab.empty.ip("link add left0 type veth")
    raise KeyError("surprise")


def hang(_: Lab) -> Result:
    with bench.time_limit(1):
        time.sleep(60)
    return Result("Woke up")


def look_at_the_host(lab: Lab) -> Result:
    return Result("spoilt" if "left0" in lab.empty.run("ip", "link") else "clean")


@pytest.mark.parametrize(
    ("broken", "cause"), [(spoil_the_host, "'surprise'"), (hang, "still running after 1 s")]
)
def test_the_other_scenarios_keep_their_results(tmp_path, monkeypatch, broken, cause):
    scenarios = {"first": look_at_the_host, "broken": broken, "last": look_at_the_host}
    monkeypatch.setattr(bench, "SCENARIOS", scenarios)
    monkeypatch.setattr(machine, "describe", lambda: "a machine")
    monkeypatch.setattr(noise, "adopt_orphans", lambda: None)
    monkeypatch.setattr(sys, "argv", ["bench", f"--json={tmp_path}/results.json"])

    assert bench.main() == 1
    found = results.read(tmp_path / "results.json")
    assert [result.title for result in found.values()] == ["clean", "Broke down", "clean"]
    assert found["broken"].targets[0].value == cause
