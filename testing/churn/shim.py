"""Build shim.c, preload it into an agent, and switch its faults."""

import contextlib
import mmap
import os
import re
import shlex
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import PATCHED, Agent, Host, Unsupported, wait_until

SOURCE = Path(__file__).with_name("shim.c")
FAULTS = re.findall(r'^ +\[\w+\] = "([\w-]+)",$', SOURCE.read_text(), re.MULTILINE)
SETTING, STRIKES = 0, 1

# Settings of hold-dump.
LINK_DUMP = 16
ADDRESS_DUMP = 20 | socket.AF_INET << 16
ROUTE_DUMP = 24 | socket.AF_INET << 16
NEIGHBOUR_DUMP = 28 | socket.AF_INET << 16


def build(directory: Path) -> Path:
    library = directory / "shim.so"
    compiler = shlex.split(os.environ.get("CC", "cc"))
    flags = ["-O1", "-D_GNU_SOURCE", "-shared", "-fPIC", "-fno-builtin", "-fno-omit-frame-pointer"]
    subprocess.run([*compiler, *flags, "-o", library, SOURCE, "-ldl"], check=True)
    return library


def _refuse_static_sanitizer() -> None:
    """A sanitizer inside the program wraps these calls first, and keeps malloc to itself."""
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", PATCHED.program("snmpd")])
    if re.search(rb" malloc$", symbols, re.MULTILINE):
        raise Unsupported("snmpd defines malloc itself: link the sanitizer's runtime dynamically")


def events_are_read(host: Host) -> bool:
    header, *lines = host.read("/proc/net/netlink").splitlines()
    rows = (dict(zip(header.split(), line.split(), strict=True)) for line in lines)
    return all(row["Rmem"] == "0" for row in rows if int(row["Groups"], 16))


class Shim:
    """Give `env` to the agents that should suffer."""

    def __init__(self, library: Path, directory: Path) -> None:
        self._controls: dict[str, memoryview] = {}
        for fault in FAULTS:
            with (directory / fault).open("w+b") as file:
                file.truncate(8)
                self._controls[fault] = memoryview(mmap.mmap(file.fileno(), 8)).cast("I")
        self.env = {
            "LD_PRELOAD": f"{library} {os.environ.get('LD_PRELOAD', '')}",
            "SHIM_DIRECTORY": str(directory),
            # ASan wants to come first, but works as well when our calls lead to it.
            "ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
        }

    def set(self, fault: str, setting: int = 1) -> None:
        if fault == "out-of-memory":
            _refuse_static_sanitizer()
        self._controls[fault][SETTING] = setting

    @contextlib.contextmanager
    def during(self, fault: str, setting: int = 1) -> Iterator[None]:
        self.set(fault, setting)
        try:
            yield
        finally:
            self._controls[fault][SETTING] = 0

    @contextlib.contextmanager
    def main_thread_held(self, host: Host, agent: Agent) -> Iterator[None]:
        held = self.strikes("hold-main-loop")
        with self.during("hold-main-loop"), host.socket() as knock:
            knock.sendto(b"wake", ("127.0.0.1", agent.port))
            wait_until(lambda: self.strikes("hold-main-loop") > held, "the main thread to stop")
            yield

    def hide(self, host: Host, script: str) -> None:
        """Run lines of `ip -batch` whose events the agents never get, nor hear of as lost."""
        wait_until(lambda: events_are_read(host), "the earlier events to be read")
        hidden = self.strikes("hide-events")
        with self.during("hide-events"):
            host.ip(script)
            wait_until(lambda: self.strikes("hide-events") > hidden, "an event to hide")
            wait_until(lambda: events_are_read(host), "the events to be read")

    def strikes(self, fault: str) -> int:
        """How often the fault has changed the outcome of a call."""
        return self._controls[fault][STRIKES]
