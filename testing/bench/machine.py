"""The machine that a figure is measured on."""

import contextlib
import os
import platform
import re
import time
from collections.abc import Iterator
from pathlib import Path

from harness import STOCK


def describe() -> str:
    model = re.search(r"model name\s*: (.*)", info := Path("/proc/cpuinfo").read_text())
    cpu = f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}"
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / (1 << 30)
    kind = "a virtual machine with " if " hypervisor" in info else ""
    kernel = platform.release().split("-")[0]
    version = ".".join(map(str, STOCK.version))
    return f"Net-SNMP {version} on Linux {kernel}, {kind}{cpu} and {memory:.0f} GB"


def process_cpu(pid: int) -> float:
    """CPU time of all threads, to the nanosecond."""
    return time.clock_gettime((~pid << 3) | 2)


def cpu_with_children(pid: int) -> float:
    """With that of the children that have ended, such as those that call statfs."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return process_cpu(pid) + (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def process_memory(pid: int) -> int:
    """The resident set, in bytes."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


@contextlib.contextmanager
def on_one_core() -> Iterator[None]:
    """Pins this thread, and so every process that it starts meanwhile."""
    allowed = os.sched_getaffinity(0)
    # The first core tends to take the machine's interrupts.
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
