"""What else used the machine during a scenario.

The load average would not tell, since the benchmark's own loads raise it. Nor would the machine's
busy time, since kernel threads tear down the benchmark's namespaces. So this counts the CPU time of
processes that do not descend from the benchmark, and the time that a hypervisor took away.
"""

import contextlib
import ctypes
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from .report import quantity
from .results import Result

#: A scenario is noisy if other processes take more than this share of one core.
OTHERS_LIMIT = 0.10
#: Likewise for the hypervisor. A guest's own load makes it steal several percent.
STOLEN_LIMIT = 0.25
#: Less CPU time than this, which one shell command can take, is never noise.
NEGLIGIBLE_SECONDS = 0.5
PR_SET_CHILD_SUBREAPER = 36
PF_KTHREAD = 0x200000
TICK = 1 / os.sysconf("SC_CLK_TCK")


class Process(NamedTuple):
    name: str
    parent: int
    is_kernel_thread: bool
    #: With that of the children that it has waited for, so that short lives count too.
    cpu: float


class Reading(NamedTuple):
    time: float
    stolen: float
    others: dict[int, Process]


def _processes(proc: Path) -> dict[int, Process]:
    found = {}
    for stat in proc.glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            start, _, rest = stat.read_text(errors="replace").rpartition(")")
            fields = rest.split()
            found[int(stat.parent.name)] = Process(
                name=start.partition("(")[2],
                parent=int(fields[1]),
                is_kernel_thread=bool(int(fields[6]) & PF_KTHREAD),
                cpu=sum(map(int, fields[11:15])) * TICK,
            )
    return found


def read(proc: Path = Path("/proc"), benchmark: int | None = None) -> Reading:
    processes, root = _processes(proc), benchmark or os.getpid()

    def is_other(pid: int) -> bool:
        while pid in processes:
            if pid == root or processes[pid].is_kernel_thread:
                return False
            pid = processes[pid].parent
        return True

    stolen = int((proc / "stat").read_text().split()[8]) * TICK
    return Reading(time.monotonic(), stolen, {p: processes[p] for p in processes if is_other(p)})


def _busiest(before: dict[int, Process], after: dict[int, Process]) -> str:
    growth = {pid: process.cpu for pid, process in after.items()}
    for pid, process in before.items():
        # One that has ended left all its time, the earlier too, to an ancestor.
        heir = pid
        while heir in before and heir not in after:
            heir = before[heir].parent
        if heir in growth:
            growth[heir] -= process.cpu
    return after[max(growth, key=growth.__getitem__)].name if growth else ""


def between(before: Reading, after: Reading) -> dict[str, float | str]:
    """The form in which a result keeps it. Times are seconds."""
    earlier, later = (sum(p.cpu for p in each.others.values()) for each in (before, after))
    return {
        "seconds": after.time - before.time,
        "others": max(0, later - earlier),
        "busiest": _busiest(before.others, after.others),
        "stolen": after.stolen - before.stolen,
    }


def adopt_orphans() -> None:
    """Or init would, and the agent's opener would pass for somebody else's process."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def reap_orphans() -> None:
    """Only between scenarios, when nobody waits for a child's status."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def share(result: Result, kind: str) -> float:
    """Of one core, taken by "others" or "stolen"."""
    noise = result.run["noise"]
    return float(noise[kind] / noise["seconds"])


def cause(result: Result) -> str:
    """Why this result must not be published, or nothing."""
    if (noise := result.run.get("noise")) is None:
        return "the run did not record what else used the machine"
    sources = (
        ("others", OTHERS_LIMIT, f"other processes (most of all {noise['busiest']}) used"),
        ("stolen", STOLEN_LIMIT, "the hypervisor stole"),
    )
    return "; ".join(
        f"{who} {quantity(share(result, kind), '%')} of a core, "
        f"and the limit is {quantity(limit, '%')}"
        for kind, limit, who in sources
        if share(result, kind) > limit and noise[kind] > NEGLIGIBLE_SECONDS
    )


def complaint(results: Mapping[str, Result]) -> str:
    """Names each noisy scenario and its cause, and how to mend it; empty if there is none."""
    noisy = {name: why for name, result in results.items() if (why := cause(result))}
    if not noisy:
        return ""
    return "\n".join(
        [
            "Too noisy to publish:",
            *(f"  {name}: {why}" for name, why in noisy.items()),
            f'When the machine is idle, run: make bench SCENARIOS="{" ".join(noisy)}"',
        ]
    )
