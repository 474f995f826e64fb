"""What it costs to read a host's processes, and whether anyone else waits for it."""

import contextlib
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import Host, Oid, mib

from .. import exporter, health, loads, readers
from ..lab import Lab
from ..manager import Script, get, walk
from ..results import Result, Target
from ..subjects import Kind, Subject
from ..tools import BenchError

LOADS = 3
FIRST_NAME = mib.hrSWRunTable(1, 2, 1)
STATES = mib.hrSWRunTable(1, 7)
QUESTIONS = {
    "hrSWRunTable": FIRST_NAME,
    "prCount": Oid(".1.3.6.1.4.1.2021.2.1.5.1"),
    "hrSystemProcesses": Oid(".1.3.6.1.2.1.25.1.6.0"),
}


@contextlib.contextmanager
def idle_processes(host: Host, count: int) -> Iterator[None]:
    """Every agent on the machine sees them."""
    generator = Path(__file__).parents[1] / "processgen.py"
    argv = host.command(["unshare", "--pid", "--fork", sys.executable, generator, str(count)])
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout or not holder.stdout.readline():
            raise BenchError(f"cannot start {count} processes: see kernel.pid_max and ulimit -u")
        yield


def _load_cost(agent: Subject, oid: Oid) -> float:
    return statistics.median(agent.cost(Script([get(oid)]))[1] for _ in range(LOADS))


def _worst_get(agent: Subject) -> float:
    with agent.managers(loads.bystander([mib.sysUpTime(0)])) as bystander:
        agent.run(Script([get(oid) for oid in QUESTIONS.values()] * 2)).sound()
        agent.put((mib.nsCacheTimeout(mib.hrSWRunTable), "i", 30))
        agent.run(Script([walk(mib.hrSWRunTable(1, 5), mib.hrSWRunPerfTable(1, 2))])).sound()
        return bystander.stop()[0].sound().worst


def processes(lab: Lab) -> Result:
    count = lab.size.of_links(2)
    result = Result(f"{count:,} processes; the agent's CPU time for a load, and 200 GETs a second")
    table = result.table(
        {"Agent": "", **dict.fromkeys(QUESTIONS, "s"), "Worst GET": "s", "Longest stall": "s"}
    )
    kinds: tuple[Kind, ...] = ("stock", "mirror")
    costs, worst = {}, {}
    with idle_processes(lab.empty, count):
        for kind in kinds:
            with Subject(lab.empty, kind, "proc snmpd") as agent:
                agent.put((mib.nsCacheTimeout(mib.hrSWRunTable), "i", 0))
                if agent.value(QUESTIONS["hrSystemProcesses"]) < count:
                    raise BenchError(f"{kind} does not see the processes")
                costs[kind] = [_load_cost(agent, oid) for oid in QUESTIONS.values()]
                worst[kind] = _worst_get(agent)
                table.add(kind, *costs[kind], worst[kind], health.waiting(agent)[0])
        states = readers.Objects(count, [STATES], exporter.PROCESSES)
        polls = readers.compare(lab, lab.empty, states, result)
    result.headline(f"{count:,} processes", "CPU to read their states", "s", polls)
    result.headline(f"{count:,} processes", "Worst wait of another GET meanwhile", "s", worst)
    for name, ours, stocks in zip(QUESTIONS, costs["mirror"], costs["stock"], strict=True):
        result.expect(Target(f"A load for {name}", ours, "s", stocks, "stock's"))
    result.expect(Target("Worst GET while processes are read", worst["mirror"], "s", 0.020))
    return result
