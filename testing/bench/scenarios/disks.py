"""Thousands of device-mapper volumes, in a /proc/diskstats and a /sys/block made for the run."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from harness import Host, Oid, mib

from .. import exporter, loads, readers
from ..lab import Lab
from ..manager import Script, walk
from ..results import Result, Target
from ..subjects import Subject, idle_cpu
from ..tools import BenchError, scratch_directory

TABLES = {
    "diskIOTable": Oid(".1.3.6.1.4.1.2021.13.15.1"),
    "hrDiskStorageTable": Oid(".1.3.6.1.2.1.25.3.6"),
    "hrPartitionTable": Oid(".1.3.6.1.2.1.25.3.7"),
    "hrDeviceTable": mib.hrDeviceTable,
}
CONFIG = "netlinkDisks all"
#: Two turns of stock's timer.
IDLE_SECONDS = 10


@contextlib.contextmanager
def host_with_volumes(count: int) -> Iterator[Host]:
    with scratch_directory("/dev/shm") as name, Host() as host:
        stats, block = Path(name, "diskstats"), Path(name, "block")
        stats.write_text("".join(f" 253 {n} dm-{n}{f' {n}' * 17}\n" for n in range(count)))
        for n in range(count):
            (volume := block / f"dm-{n}").joinpath("dm").mkdir(parents=True)
            for file, text in {"size": "2048", "dev": f"253:{n}", "dm/name": f"vg-{n}"}.items():
                (volume / file).write_text(f"{text}\n")
        host.run("mount", "--bind", stats, "/proc/diskstats")
        host.run("mount", "--bind", block, "/sys/block")
        yield host


def _walk_all(agent: Subject, count: int) -> tuple[list[float], float]:
    """The CPU time of a value of each table, its load included, and another poller's worst GET."""
    costs = []
    for name, root in TABLES.items():
        tally, cpu = agent.cost(Script([walk(root)]))
        if tally.sound().values < count:
            raise BenchError(f"{name} has {tally.values} values for {count} disks")
        costs.append(cpu / tally.values)
    # So that everything is read again.
    agent.reload()
    with agent.managers(loads.bystander([mib.sysUpTime(0)])) as bystander:
        agent.run(Script([walk(root) for root in TABLES.values()])).sound()
        return costs, bystander.stop()[0].sound().worst


def disks(lab: Lab) -> Result:
    few, many = lab.size.of_links(0.05), lab.size.of_links(0.5)
    result = Result(f"{CONFIG}; the agent's CPU time for a value, and 200 GETs a second")
    table = result.table({"Disks": "", **dict.fromkeys(TABLES, "s"), "Worst GET": "s"})
    with host_with_volumes(few) as host, Subject(host, config=CONFIG) as agent:
        small, worst = _walk_all(agent, few)
        table.add(few, *small, worst)
    with host_with_volumes(many) as host:
        with Subject(host, config=CONFIG) as agent:
            with Subject(host, "stock") as stock:
                ours, stocks = idle_cpu([agent, stock], IDLE_SECONDS)
            large, worst = _walk_all(agent, many)
        table.add(many, *large, worst)
        counters = readers.Objects(many, [TABLES["diskIOTable"]], exporter.DISKS, CONFIG)
        polls = readers.compare(lab, host, counters, result)
    result.headline(f"{many:,} disks", "CPU to read their counters", "s", polls)
    result.table({"Idle, with the most disks": "", "Mirror": "%", "Stock": "%"}).add(
        "CPU", ours, stocks
    )
    for name, cost, base in zip(TABLES, large, small, strict=True):
        result.expect(Target(f"A value of {name}", cost, "s", 2 * base, f"2x that at {few} disks"))
    result.expect(Target("Worst GET while disks are read", worst, "s", 0.020))
    return result
