"""`make bench` keeps its results when a scenario breaks down or the run is interrupted."""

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


def interrupt(_: Lab) -> Result:
    raise KeyboardInterrupt


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "results.json"


@pytest.fixture
def make_bench(saved, monkeypatch):
    """Runs the named ones of three scenarios, of which the caller gives the second."""
    monkeypatch.setattr(machine, "describe", lambda: "a machine")
    monkeypatch.setattr(noise, "adopt_orphans", lambda: None)
    monkeypatch.setattr(noise, "cause", lambda result: "noise" * (result.title == "noisy"))

    def run(second, *names):
        scenarios = {"first": look_at_the_host, "second": second, "last": look_at_the_host}
        monkeypatch.setattr(bench, "SCENARIOS", scenarios)
        monkeypatch.setattr(sys, "argv", ["bench", f"--json={saved}", *names])
        return bench.main()

    return run


@pytest.mark.parametrize(
    ("broken", "cause"), [(spoil_the_host, "'surprise'"), (hang, "still running after 1 s")]
)
def test_the_other_scenarios_keep_their_results(make_bench, saved, broken, cause):
    assert make_bench(broken) == 1
    found = results.read(saved)
    assert [result.title for result in found.values()] == ["clean", "Broke down", "clean"]
    assert found["second"].targets[0].value == cause


def test_an_interrupted_run_can_be_finished(make_bench, saved, capsys):
    with pytest.raises(KeyboardInterrupt):
        make_bench(interrupt)
    assert list(results.read(saved)) == ["first"]
    assert 'make bench SCENARIOS="second last"' in capsys.readouterr().out

    assert make_bench(look_at_the_host, "second", "last") == 0
    assert list(results.read(saved)) == ["first", "second", "last"]


@pytest.mark.parametrize(
    ("spare", "tries", "kept"),
    [(60, ["noisy", "quiet"], "quiet"), (60, ["noisy", "noisy"], "noisy"), (0, ["noisy"], "noisy")],
)
def test_a_noisy_scenario_gets_one_more_try(make_bench, saved, monkeypatch, spare, tries, kept):
    titles = list(tries)
    monkeypatch.setattr(bench, "SPARE_SECONDS", spare)
    monkeypatch.setattr(bench, "run", lambda *_: Result(titles.pop(0), run={"seconds": 5}))
    make_bench(look_at_the_host, "second")
    assert not titles
    assert results.read(saved)["second"].title == kept
