"""Start, watch and stop snmpd."""

import contextlib
import ctypes
import os
import re
import shutil
import signal
import subprocess
import tempfile
import textwrap
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from .builds import PATCHED, STOCK, Build
from .machine import Machine, system_path
from .repairs import unexplained
from .snmp import Client
from .waiting import DEADLINE, attempts

T = TypeVar("T")

PR_SET_CHILD_SUBREAPER = 36
#: A subagent logs a longer line that begins alike, before it takes signals.
STARTED = re.compile(r"NET-SNMP version \S+$", re.MULTILINE)
RESTARTED = re.compile(r" restarted$", re.MULTILINE)
SANITIZERS = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|FATAL): \w+Sanitizer|runtime error:")
#: Logs dumps and repairs. Unlike -D it leaves debugging off, so requests take their usual path.
TRACE = "--debugTokens=netlinkMirror"
DEBUG_LINE = re.compile(r"^(registered debug token netlinkMirror|netlinkMirror: ).*\n", re.M)
OPEN_ACCESS = """\
com2sec tester 127.0.0.1 public
com2secunix tester default public
group testers v1 tester
group testers v2c tester
view everything included .1
access testers "" any noauth exact everything everything none
"""


class AgentError(AssertionError):
    """The agent did not start, crashed, exited uncleanly or upset a sanitizer."""


class RepairError(AgentError):
    """An audit found what the events should have told."""


class Agent(Client):
    """One snmpd, running from construction to `stop`, and a client for it.

    `config` follows `access`, which by default lets the community `public` read and write.
    `transport="unix"` keeps requests out of the host's counters. `wrapper` is a command that
    executes snmpd in its own process, such as setpriv. `persistent` is a saved snmpd.conf to start
    from. `user` is who the agent becomes, and owns its files.
    With `wait=False` the constructor does not wait for the agent to be ready. With
    `repairs=False` it fails if an audit repairs anything that the kernel should have announced.
    With `log_file=False`, `args` say what is logged, and nothing can wait for a line of the log.
    """

    def __init__(
        self,
        host: Machine,
        config: str = "",
        *,
        build: Build = PATCHED,
        access: str = OPEN_ACCESS,
        args: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
        wrapper: Sequence[str] = (),
        transport: str = "udp",
        daemon: bool = False,
        user: str | None = None,
        persistent: str | None = None,
        wait: bool = True,
        repairs: bool = True,
        timeout: float = 3 * DEADLINE,
        log_file: bool = True,
    ) -> None:
        self.build = build
        snmpd = str(build.program("snmpd"))
        self.directory = Path(tempfile.mkdtemp(prefix="snmpd-"))
        self.config_file = self.directory / "snmpd.conf"
        self.persistent_file = self.directory / "state" / "snmpd.conf"
        self.persistent_file.parent.mkdir()
        if persistent is not None:
            self.persistent_file.write_text(persistent)
        self._access = access
        self._repairs = repairs or build is STOCK
        self._hides_debugging = not self._repairs and TRACE not in args
        if self._hides_debugging:
            args = [*args, TRACE]
        self._status: int | None = None
        self._stopped = False
        self.configure(config)

        if user is not None:
            args = [*args, "-u", user]
            (self.directory / "log").touch()
            for path in (self.directory, *self.directory.rglob("*")):
                shutil.chown(path, user)
        if transport == "unix":
            super().__init__(f"unix:{self.directory}/socket")
        else:
            self.port = host.free_port()
            super().__init__(f"{transport}:127.0.0.1:{self.port}", host.command)
        files = ["-Lf", str(self.directory / "log")] * log_file
        files += ["-p", str(self.directory / "pid")]
        argv = [*wrapper, snmpd, *([] if daemon else ["-f"]), *files, *args, self.address]
        try:
            self._launch(host.command(argv), self._environment() | dict(env or {}), daemon)
            if wait:
                self.wait_ready(timeout)
        except BaseException:
            self.kill()
            shutil.rmtree(self.directory)
            raise

    def _environment(self) -> dict[str, str]:
        state = self.persistent_file.parent
        reports = f"log_path={self.directory}/sanitizer"
        return {
            **os.environ,
            **{name: f"{os.environ.get(name, '')}:{reports}" for name in SANITIZERS},
            "PATH": system_path(),
            "MIBS": "",
            "MIBDIRS": "",
            "SNMPCONFPATH": f"{self.directory}:{state}",
            "SNMP_PERSISTENT_DIR": str(state),
        }

    def _launch(self, argv: list[str], env: dict[str, str], daemon: bool) -> None:
        if daemon:
            # Adopt the orphan, to learn how it exits.
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        with (self.directory / "output").open("w") as output:
            self._process = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env
            )
        self.pid = self._process.pid
        if daemon:
            self._process.wait()
            for _ in attempts():
                if pid := self._read("pid").strip():
                    self.pid = int(pid)
                    return
            raise AgentError(self._describe("wrote no pid file"))

    def _read(self, name: str) -> str:
        path = self.directory / name
        return path.read_text(errors="backslashreplace") if path.exists() else ""

    def _describe(self, problem: str) -> str:
        tail = "\n".join((self.log + self._read("output")).splitlines()[-40:])
        return f"{self.build.name} snmpd {problem}\n{tail}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def log(self) -> str:
        log = self._read("log")
        return DEBUG_LINE.sub("", log) if self._hides_debugging else log

    def log_lines(self, containing: str = "") -> list[str]:
        return [line for line in self.log.splitlines() if containing in line]

    @property
    def status(self) -> int | None:
        """The exit status, negative for a signal, or None while the agent runs."""
        if self.pid == self._process.pid:
            return self._process.poll()
        if self._status is None:
            # A daemon becomes our child only once the process in between has gone.
            with contextlib.suppress(ChildProcessError):
                pid, status = os.waitpid(self.pid, os.WNOHANG)
                self._status = os.waitstatus_to_exitcode(status) if pid else None
        return self._status

    def cpu_seconds(self) -> float:
        """CPU time of all threads, to the nanosecond."""
        process_clock = (~self.pid << 3) | 2
        return time.clock_gettime(process_clock)

    def memory(self, field: str = "VmRSS") -> int:
        """A size from /proc/PID/status, in bytes."""
        return int(self._status_field(field)) * 1024

    def _status_field(self, field: str) -> str:
        return Path(f"/proc/{self.pid}/status").read_text().split(f"{field}:")[1].split()[0]

    def configure(self, config: str) -> None:
        text = self._access + textwrap.dedent(config) + "\n"
        self.config_file.write_text(text, errors="surrogateescape")

    def wait_ready(self, timeout: float = DEADLINE) -> None:
        """Wait for the main loop to start, without sending a request."""
        self._wait_for_log(STARTED, 1, timeout)

    def reload(self, config: str | None = None) -> None:
        """Send SIGHUP, after replacing the configuration if one is given, and wait for it."""
        if config is not None:
            self.configure(config)
        restarts = len(RESTARTED.findall(self.log))
        self.send_signal(signal.SIGHUP)
        self._wait_for_log(RESTARTED, restarts + 1, DEADLINE)
        # That line comes first. The signal stays blocked until the configuration has been read.
        for _ in attempts():
            self.check()
            if not int(self._status_field("SigBlk"), 16) & 1 << (signal.SIGHUP - 1):
                return
        raise AgentError(self._describe("did not finish its reload"))

    def _wait_for_log(self, line: re.Pattern[str], count: int, timeout: float) -> None:
        for _ in attempts(timeout):
            if len(line.findall(self.log)) >= count:
                return
            self.check()
        raise AgentError(self._describe(f"did not log {line.pattern!r} within {timeout:g} s"))

    def send_signal(self, number: int) -> None:
        if self.status is None:
            os.kill(self.pid, number)

    def converges(
        self, view: Callable[[Client], T], to: Callable[[], T] | T, timeout: float = DEADLINE
    ) -> None:
        """Wait until `view(agent)` equals `to`, which is called anew each time if it can be."""
        for _ in attempts(timeout):
            self.check()
            wanted = to() if callable(to) else to
            if (seen := view(self)) == wanted:
                return
        raise AssertionError(f"no convergence in {timeout:g} s\n{_contrast(seen, wanted)}")

    def check(self) -> None:
        """Fail on a sanitizer report, a repair, or an agent that has gone without being told to."""
        status = self.status
        reports = [path.read_text(errors="replace") for path in self.directory.glob("sanitizer.*")]
        if SANITIZER_REPORT.search(output := self._read("output")):
            reports.append(output)
        if reports:
            raise AgentError(self._describe("has a sanitizer report\n" + "\n".join(reports)))
        if not self._repairs and (repairs := unexplained(self._read("log").split("\n")[:-1])):
            raise RepairError("\n".join(["an audit had to repair:", *repairs[:10]]))
        if status is not None and not self._stopped:
            raise AgentError(self._describe(f"ended by itself with {_outcome(status)}"))

    def stop(self, timeout: float = DEADLINE) -> None:
        """Send SIGTERM, and fail unless the agent exits cleanly."""
        if self._stopped:
            return
        try:
            self.check()
            self._stopped = True
            self.send_signal(signal.SIGTERM)
            self.send_signal(signal.SIGCONT)
            if (status := self._wait(timeout)) is None:
                problem = f"ignored SIGTERM for {timeout:g} s, waiting in {self._kernel_waits()}"
                raise AgentError(self._describe(problem))
            self.check()
            if status:
                raise AgentError(self._describe(f"answered SIGTERM with {_outcome(status)}"))
        finally:
            self.kill()

    def _kernel_waits(self) -> list[str]:
        """Tells a hang of ours from a wait for the RTNL lock or the disk."""
        return [wait.read_text() for wait in Path(f"/proc/{self.pid}/task").glob("*/wchan")]

    def kill(self) -> None:
        """End the agent at once, and excuse how it exits."""
        self._stopped = True
        if hasattr(self, "pid"):
            self.send_signal(signal.SIGKILL)
            self._wait(DEADLINE)

    def _wait(self, timeout: float) -> int | None:
        for _ in attempts(timeout):
            if self.status is not None:
                break
        return self.status

    def close(self) -> None:
        """Stop the agent and remove its files."""
        try:
            self.stop()
        finally:
            shutil.rmtree(self.directory, ignore_errors=True)


class Agents(contextlib.ExitStack):
    """Starts agents on one host, and closes them all on exit."""

    def __init__(self, host: Machine, **defaults: Any) -> None:
        super().__init__()
        self._defaults = defaults
        self._host = host
        self.started: list[Agent] = []

    def start(self, config: str = "", **options: Any) -> Agent:
        options = self._defaults | options
        self.started.append(agent := self.enter_context(Agent(self._host, config, **options)))
        return agent


def _outcome(status: int) -> str:
    return signal.Signals(-status).name if status < 0 else f"status {status}"


def _contrast(seen: object, wanted: object) -> str:
    if isinstance(seen, dict) and isinstance(wanted, dict):
        seen, wanted = set(seen.items()), set(wanted.items())
    if not (isinstance(seen, set) and isinstance(wanted, set)):
        return f"agent:  {seen!r}\nwanted: {wanted!r}"
    lines = []
    for label, rows in (("missing", wanted - seen), ("unwanted", seen - wanted)):
        lines += [f"{label}: {row}" for row in sorted(map(repr, rows))[:20]]
        if len(rows) > 20:
            lines.append(f"{label}: {len(rows) - 20} more")
    return "\n".join(lines)
