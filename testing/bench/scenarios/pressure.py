"""The figures of netlinkPressure, for 512 CPUs and thousands of disks, beside node_exporter."""

import functools
import time
from collections.abc import Callable
from pathlib import Path

from harness import Oid, mib

from ..exporter import DISKS, Collector, Exporter
from ..lab import Lab
from ..manager import Script, walk
from ..results import Result, Target
from ..subjects import Subject
from ..tools import BenchError, scratch_directory
from .disks import host_with_volumes

CONFIG = "netlinkPressure yes"
OBJECTS = mib.mirrorHealth(27, 1)
CPUS = 512
#: The agent keeps a reading for a second, so each round pauses for longer.
ROUNDS, PAUSE = 5, 1.1
TIME_LIMIT = 10


def _least_of(cost: Callable[[], float]) -> float:
    """The first round also pays for starting threads."""
    costs = []
    for _ in range(ROUNDS):
        costs.append(cost())
        time.sleep(PAUSE)
    return min(costs)


def _walk(agent: Subject, root: Oid, least: int) -> float:
    """It ends with the last value, since a step past it would have the next figures read."""
    repetitions = max(count for count in range(1, 26) if least % count == 0)
    tally, cpu = agent.cost(Script([walk(root, repetitions=repetitions, limit=least)]))
    if tally.sound().values < least:
        raise BenchError(f"{root} has only {tally.values} values")
    return cpu


def _scrape(server: Exporter, least: int) -> float:
    before = server.cpu_seconds()
    samples, _ = server.scrape(TIME_LIMIT)
    if (count := sum("node_exporter_" not in line for line in samples)) < least:
        raise BenchError(f"node_exporter gave only {count} samples")
    return server.cpu_seconds() - before


def pressure(lab: Lab) -> Result:
    disks = lab.size.of_links(0.5)
    result = Result(f"{CONFIG}; CPU time for one poll, the least of {ROUNDS}")
    table = result.table({"Figures": "", "Mirror": "s", "node_exporter": "s"})

    def compare(name: str, agent: Subject, root: Oid, collector: Collector, least: int) -> None:
        ours = _least_of(functools.partial(_walk, agent, root, least))
        with Exporter(host, collector) as server:
            # It leaves out the averages of the stalls.
            theirs = _least_of(functools.partial(_scrape, server, least // 5 + 1))
        table.add(name, ours, theirs)
        result.expect(Target(name, ours, "s", theirs / 2, "half of node_exporter's"))

    with (
        scratch_directory() as proc,
        host_with_volumes(disks) as host,
        Subject(host, config=CONFIG) as agent,
    ):
        compare("Open files", agent, OBJECTS(3), Collector("filefd", ""), 2)
        compare("Pressure stalls", agent, OBJECTS(4), Collector("pressure", ""), 24)
        compare(f"Times of {disks:,} disks", agent, OBJECTS(5), DISKS, 4 * disks)
        # The kernel allows no mount below /proc/net, so a directory stands in for all of /proc.
        Path(proc, "net").mkdir()
        Path(proc, "net", "softnet_stat").write_text(
            "".join(f"{cpu:08x} " * 12 + f"{cpu:08x}\n" for cpu in range(CPUS))
        )
        host.run("mount", "--bind", proc, "/proc")
        compare(f"Backlogs of {CPUS} CPUs", agent, OBJECTS(1), Collector("softnet", ""), 3 * CPUS)
    return result
