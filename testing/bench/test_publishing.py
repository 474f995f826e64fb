"""`make bench-doc`: what it publishes, and what it refuses."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench import document, noise, results
from bench.results import Result, Target
from bench.scenarios import SCENARIOS

DOCS = Path(__file__).parents[2] / "docs"
HEADLINES = "<!-- figures: headlines -->\n<!-- end -->\n"


def measured(value=1.0, others=0.0, stolen=0.0, seconds=60):
    result = Result("A host", [Target("A wait", value, "s", 2, "twice stock's")])
    result.headline("7 links", "A wait", "s", {"stock": "cut off at 9 s", "mirror": value})
    record = {"seconds": seconds, "others": others, "busiest": "make", "stolen": stolen}
    result.run = {"machine": "a machine", "date": "2026-01-01", "seconds": seconds, "noise": record}
    result.run |= {"subjects": "today's packages", "ended": "2999-01-01T00:00:00+00:00"}
    return result


@pytest.fixture
def docs(tmp_path):
    (directory := tmp_path / "docs").mkdir()
    for name in ("figures.md", "figures.json", "performance.md"):
        shutil.copy(DOCS / name, directory)
    (directory / "README.md").write_text(HEADLINES)
    return directory


@pytest.fixture
def publish(docs, monkeypatch):
    """As `make bench` for these scenarios, and then `make bench-doc`."""
    monkeypatch.setattr(document.plot, "svg", lambda _: "")

    def run(**scenarios):
        results.merge_into(last_run := docs.parent / "results.json", scenarios)
        paths = (last_run, docs / "figures.md", docs / "performance.md", docs / "README.md")
        monkeypatch.setattr(sys, "argv", ["document", *map(str, paths)])
        document.main()

    return run


def contents(directory):
    return {path.name: path.read_text() for path in directory.iterdir()}


def test_each_figure_has_one_place_in_the_manual():
    pages = (DOCS / "figures.md", DOCS / "performance.md", DOCS.parent / "README.md")
    blocks = [block[2] for page in pages for block in document.BLOCK.finditer(page.read_text())]
    assert sorted(blocks) == sorted([*SCENARIOS, "headlines", "score", "summary"])


@pytest.mark.parametrize(
    ("disturbance", "cause"),
    [
        ({"others": 30}, "dense: other processes (most of all make) used 50% of a core"),
        ({"stolen": 18}, "dense: the hypervisor stole 30% of a core"),
    ],
)
def test_a_noisy_run_is_refused_and_changes_nothing(publish, docs, disturbance, cause):
    before = contents(docs)
    with pytest.raises(SystemExit) as refusal:
        publish(taps=measured(), dense=measured(**disturbance))
    assert cause in str(refusal.value)
    assert 'SCENARIOS="dense"' in str(refusal.value)
    assert "taps" not in str(refusal.value)
    assert contents(docs) == before


def test_a_run_with_no_record_of_noise_is_refused(publish):
    del (result := measured()).run["noise"]
    with pytest.raises(SystemExit, match="dense: the run did not record"):
        publish(dense=result)


def test_a_rerun_of_the_noisy_scenario_is_enough(publish, docs):
    with pytest.raises(SystemExit):
        publish(taps=measured(1.25), dense=measured(1.5, others=30))
    publish(dense=measured(1.75))
    published = results.read(docs / "figures.json")
    assert [published[name].targets[0].value for name in ("taps", "dense")] == [1.25, 1.75]


def test_one_shell_command_does_not_spoil_a_short_scenario():
    assert not noise.cause(measured(others=0.4, seconds=1))
    assert noise.cause(measured(others=0.6, seconds=1))


def test_the_background_of_an_idle_virtual_machine_is_accepted():
    assert not noise.cause(measured(others=2, stolen=5, seconds=60))


def test_headlines_and_missed_targets_reach_their_pages(publish, docs):
    publish(dense=measured(3.5))
    lead = " ".join((docs / "performance.md").read_text().partition("## Running")[0].split())
    row = "| 7 links | A wait | cut off at 9 s | 3.5 s | |"
    assert row in " ".join((docs / "README.md").read_text().split())
    assert "| `dense` | A wait | 3.5 s | ≤ 2 s (twice stock's) |" in lead


def test_a_run_without_stock_keeps_its_headline_figure(publish, docs):
    publish(dense=measured())
    del (alone := measured(1.5)).headlines[0].figures["stock"]
    publish(dense=alone)
    (headline,) = results.read(docs / "figures.json")["dense"].headlines
    assert headline.figures == {"stock": "cut off at 9 s", "mirror": 1.5}


def fake_proc(directory, stolen, processes):
    """Each process is a name, a parent, flags, its own ticks and its ended children's."""
    directory.mkdir()
    (directory / "stat").write_text(f"cpu  1 2 3 4 5 6 7 {stolen} 0 0\n")
    for pid, (name, parent, flags, own, ended) in processes.items():
        (directory / str(pid)).mkdir()
        line = f"{pid} ({name}) S {parent} 0 0 0 0 {flags} 0 0 0 0 {own} 0 {ended} 0 20\n"
        (directory / str(pid) / "stat").write_text(line)
    return noise.read(directory, benchmark=10)


def test_only_the_work_of_other_processes_counts(tmp_path):
    def machine(ours, kernel):
        return {
            1: ("init", 0, 0, 5, 0),
            2: ("kworker", 0, noise.PF_KTHREAD, kernel, 0),
            10: ("python3", 1, 0, ours, ours),
            11: ("snmpd", 10, 0, ours, 0),
            12: ("script", 11, 0, ours, 0),
        }

    compiling = {20: ("a (b) c", 1, 0, 0, 0), 21: ("cc1", 20, 0, 100, 0)}
    before = fake_proc(tmp_path / "before", 10, machine(0, 0) | compiling)
    compiled = {20: ("a (b) c", 1, 0, 0, 300)}
    after = fake_proc(tmp_path / "after", 60, machine(900, 900) | compiled)
    found = noise.between(before, after)
    assert found["others"] == pytest.approx(200 * noise.TICK)
    assert found["stolen"] == pytest.approx(50 * noise.TICK)
    assert found["busiest"] == "a (b) c"


def test_a_parent_is_not_blamed_for_what_its_child_did_earlier(tmp_path):
    start = {1: ("init", 0, 0, 0, 0), 20: ("old", 1, 0, 9000, 0), 30: ("make", 1, 0, 0, 0)}
    end = {1: ("init", 0, 0, 0, 9000), 30: ("make", 1, 0, 0, 500)}
    found = noise.between(fake_proc(tmp_path / "a", 0, start), fake_proc(tmp_path / "b", 0, end))
    assert (found["busiest"], found["others"]) == ("make", pytest.approx(500 * noise.TICK))


def test_the_real_proc_tells_a_child_from_the_rest():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        assert child.pid not in noise.read().others
        assert os.getpid() in noise.read(benchmark=child.pid).others


def test_a_run_of_some_scenarios_does_not_pass_for_the_others(publish, docs):
    earlier = results.read(docs / "figures.json")["routes"].run["subjects"]
    publish(taps=measured())
    readme = (docs / "README.md").read_text()
    assert "Measured on today's packages. Rows marked †" in readme
    assert earlier in readme
    assert ["†" in line for line in readme.splitlines() if " routes" in line] == [True]
    assert ["†" in line for line in readme.splitlines() if "7 links" in line] == [False]
    assert "For `taps`, the agents were today's packages." in (docs / "figures.md").read_text()
