"""Watch an agent's system calls, to see whether it reads a whole table from the kernel."""

import contextlib
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import Agent, Host, wait_until

WHOLE_READ = re.compile(
    r'(?<=")/proc/net/(?:dev|if_inet6|route|ipv6_route|arp|dev_snmp6)(?=/?")'
    r"|/proc/diskstats|SIOCGIFCONF"
)
# strace names a message's type only where the kernel has sock_diag.
DUMP = re.compile(r"nlmsg_type=(\w+)[^}]*(?:NLM_F_DUMP|NLM_F_ROOT|\|0x[13]00\b)")
TYPES = {
    "0x12": "RTM_GETLINK",
    "0x16": "RTM_GETADDR",
    "0x1a": "RTM_GETROUTE",
    "0x1e": "RTM_GETNEIGH",
    "0x5e": "RTM_GETSTATS",
    "0x6a": "RTM_GETNEXTHOP",
}


@contextlib.contextmanager
def traced(host: Host, agent: Agent, *options: str) -> Iterator[Path]:
    """Attach strace to every thread. Yields the path of its output."""
    output, notes = agent.directory / "trace", agent.directory / "trace-notes"
    argv = ["strace", "-f", "-o", str(output), "-p", str(agent.pid), *options]
    with notes.open("w") as stderr, subprocess.Popen(host.command(argv), stderr=stderr) as strace:
        try:
            wait_until(notes.read_text, "strace to attach")
            assert "attached" in notes.read_text()
            yield output
        finally:
            strace.terminate()


@contextlib.contextmanager
def full_loads(host: Host, agent: Agent) -> Iterator[set[str]]:
    """Yields a set that holds, once the block ends, the files and dumps that were read whole."""
    loads: set[str] = set()
    with traced(host, agent, "-e", "trace=openat,ioctl,sendto,sendmsg") as output:
        yield loads
    calls = output.read_text()
    loads.update(WHOLE_READ.findall(calls), (TYPES.get(kind, kind) for kind in DUMP.findall(calls)))
