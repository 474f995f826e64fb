"""What a figure was measured on."""

import os
import platform
import re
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
