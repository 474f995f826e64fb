"""A host with many mounts, which come and go, and of which some hang."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from harness import Oid, mib, wait_until
from harness.mounts import Mounts

from .. import exporter, loads, readers
from ..hosts import DenseHost, Shape
from ..lab import Lab
from ..machine import cpu_with_children
from ..manager import Script, walk
from ..results import Result, Target
from ..subjects import Subject
from ..tools import BenchError

TABLES = {
    "hrStorageTable": mib.mib2(25, 2, 3),
    "hrFSTable": mib.mib2(25, 3, 8),
    "dskTable": Oid(".1.3.6.1.4.1.2021.9"),
}
STORAGE = TABLES["hrStorageTable"]
HUNG_MOUNTS = mib.mirrorHealth(8, 0)
CONFIG = "includeAllDisks 10%\n"
LINKS, HUNG, REPLACEMENTS, ROUNDS = 2000, 100, 10, 3
#: What two measurements of one cost, or of one heap, may differ by.
FLAT_TIME, FLAT_MEMORY = 1.25, 1.1


def _value_costs(agent: Subject, rows: int) -> dict[str, float]:
    """The tables take turns, so that a change in the machine's speed touches all alike."""
    tables = {"ifTable": mib.ifTable, **TABLES}
    cpu, values = dict.fromkeys(tables, 0.0), dict.fromkeys(tables, 0)
    for _ in range(ROUNDS):
        for name, table in tables.items():
            before = cpu_with_children(agent.pid)
            seen = agent.run(Script([walk(table)])).sound()
            if seen.cut_off or (name in TABLES and seen.values < 6 * rows):
                raise BenchError(f"{name}: only {seen.values} values for {rows} mounts")
            cpu[name] += cpu_with_children(agent.pid) - before
            values[name] += seen.values
    return {name: cpu[name] / values[name] for name in tables}


def _generation(number: int, count: int) -> Iterator[str]:
    yield "pods"
    yield from (f"pods/{number:02}-{pod:06}/volumes/secret" for pod in range(count))


def _replace(agent: Subject, mounts: Mounts, number: int, count: int) -> None:
    """Returns once the agent has given the size of every new mount."""
    *names, last = _generation(number, count)
    mounts.remove("pods")
    mounts.add(*names, last)
    shown = os.fsencode(mounts.path(last))
    wait_until(lambda: shown in agent.column(STORAGE(1, 3)).values(), "the new mounts")
    agent.run(Script([walk(STORAGE(1, 5))])).sound()


def _hang(agent: Subject, mounts: Mounts, result: Result) -> None:
    mounts.add_fuse(*(f"hung{number}" for number in range(HUNG)), mood="stopped", allow_other=True)
    shown = os.fsencode(mounts.path(f"hung{HUNG - 1}"))
    wait_until(lambda: shown in agent.column(STORAGE(1, 3)).values(), "the hung mounts")
    slowest = agent.run(Script([walk(STORAGE)] * 2)).sound().worst
    agent.converges(lambda client: int(client.value(HUNG_MOUNTS)), to=HUNG)
    threads = len(list(Path(f"/proc/{agent.pid}/task").iterdir()))
    result.expect(
        Target(f"The walker's worst request, as {HUNG} mounts hang", slowest, "s", 1),
        Target(f"Threads with {HUNG} hung mounts", threads, "", HUNG / 3),
    )


def _compare_readers(lab: Lab, count: int, result: Result) -> None:
    """On a host with few links, so that stock's reloads of those do not count."""
    with Mounts(lab.empty) as made:
        made.add(*_generation(0, count))
        sizes = readers.Objects(count, [STORAGE], exporter.MOUNTS)
        polls = readers.compare(lab, lab.empty, sizes, result)
    result.headline(f"{count:,} mounts", "CPU to read their sizes", "s", polls)


def mounts(lab: Lab) -> Result:
    count = lab.size.of_links(1)
    result = Result(f"{count:,} tmpfs mounts, replaced {REPLACEMENTS} times; then {HUNG} that hang")
    with (
        DenseHost(Shape(min(LINKS, count))) as host,
        Mounts(host) as made,
        Subject(host, config=CONFIG) as agent,
        Subject(lab.empty) as control,
    ):
        unpolled = agent.memory()
        made.add(*_generation(0, count))
        with (
            agent.managers(loads.bystander([mib.sysUpTime(0)])) as bystander,
            control.managers(loads.bystander([mib.sysUpTime(0)])) as beside,
        ):
            first = _value_costs(agent, count)
            loaded = agent.memory()
            _replace(agent, made, 1, count)
            early = agent.memory()
            for number in range(2, REPLACEMENTS + 1):
                _replace(agent, made, number, count)
            late = agent.memory()
            last = _value_costs(agent, count)
            _hang(agent, made, result)
            time.sleep(0.5)
            worst, noise = (managers.stop()[0].sound().worst for managers in (bystander, beside))

    costs = result.table({"CPU for a value of": "", "At first": "s", "At last": "s"})
    for name in first:
        costs.add(name, first[name], last[name])
    for name in TABLES:
        as_before = FLAT_TIME * first[name] * last["ifTable"] / first["ifTable"]
        result.expect(
            Target(f"A value of {name}", first[name], "s", 2 * first["ifTable"], "2x ifTable's"),
            Target(f"A value of {name}, at last", last[name], "s", as_before, "as at first"),
        )
    result.table({"Unpolled": "B", "Polled": "B", "Replaced once": "B", "At last": "B"}).add(
        unpolled, loaded, early, late
    )
    result.table({"Worst GET": "s", "On an empty host": "s"}).add(worst, noise)
    result.expect(
        Target("Memory at last", late, "B", FLAT_MEMORY * early, "as when replaced once"),
        Target("Another poller's worst GET", worst, "s", 0.020),
    )
    _compare_readers(lab, count, result)
    return result
