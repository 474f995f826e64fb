"""A load balancer's sockets."""

import contextlib
import socket
import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Iterator

from harness import Host, Oid, mib

from .. import exporter, health, loads, readers, socketgen
from ..lab import Lab
from ..manager import Script, walk
from ..results import Cell, Result, Target
from ..subjects import TIME_LIMIT, Subject, cut_off
from ..tools import BenchError

#: Each process holds this many, to stay within a common limit on descriptors.
SHARE = 10_000
NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, DUMP_REQUEST, NLMSG_DONE = 4, 20, 0x301, 3
#: Seconds after which the agent has freed what nobody polls.
FREED_AFTER = 12
REPEATS = 5
COLUMNS = (
    mib.tcpConnState,
    mib.tcpConnectionState,
    mib.tcpConnectionProcess,
    mib.tcpListenerProcess,
    mib.udpLocalPort,
    mib.udpEndpointProcess,
)


@contextlib.contextmanager
def open_sockets(host: Host, tcp: int, udp: int = 0, servers: int = 0) -> Iterator[None]:
    """Shared among server processes, each with a listener."""
    servers = servers or max(1, -(-tcp // SHARE))
    with contextlib.ExitStack() as stack:
        for number in range(servers):
            arguments = [f"127.1.0.{number + 1}", str(tcp // servers), str(udp // servers)]
            command = host.command([sys.executable, "-IS", socketgen.__file__, *arguments])
            server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            if not (output := stack.enter_context(server).stdout) or not output.readline():
                raise BenchError("socketgen could not open its sockets")
        yield


def _bare_dump(host: Host) -> float:
    """The CPU time of listing every TCP socket, with the answer thrown away."""
    buffer = bytearray(1 << 16)
    with host.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_SOCK_DIAG) as diag:
        start = time.thread_time()
        for family in (socket.AF_INET, socket.AF_INET6):
            body = struct.pack("BBxxI48x", family, socket.IPPROTO_TCP, 0xFFF)
            header = struct.pack("IHH8x", 16 + len(body), SOCK_DIAG_BY_FAMILY, DUMP_REQUEST)
            diag.send(header + body)
            while struct.unpack_from("IH", buffer, diag.recv_into(buffer) - 20) != (20, NLMSG_DONE):
                pass
        return time.thread_time() - start


def _load(host: Host, column: Oid) -> float:
    """The CPU time of a table's first value, on a fresh agent with no listener of its own."""
    with Subject(host, args=["-I", "-smux"]) as agent:
        health.settle(agent)
        seen, cpu = agent.cost(Script([f"next {column}"]))
        seen.sound()
        return cpu


def _median_load(host: Host, column: Oid) -> float:
    return statistics.median(_load(host, column) for _ in range(REPEATS))


def _measure_memory(host: Host, count: int, result: Result) -> None:
    with Subject(host) as agent:
        health.settle(agent)
        before = agent.memory()
        agent.put((mib.nsCacheTimeout(mib.tcpConnectionTable), "i", 0))
        agent.run(Script(3 * [f"next {mib.tcpConnectionProcess}"])).sound()
        health.settle(agent)
        held = agent.memory() - before
        time.sleep(FREED_AFTER)
        left = agent.memory() - before
    result.expect(
        Target("Memory a socket, with its process", held / count, "B", 100),
        Target("Memory left when nobody polls", max(0, left), "B", held / 10, "a tenth"),
    )


def _measure_walks(lab: Lab, host: Host, result: Result) -> None:
    table = result.table(
        {"Agent": "", "Walk": "", "Values": "", "Time": "s", "Another's worst GET": "s"}
    )
    for kind in (kind for kind in lab.kinds if kind != "loader fixes"):
        limit = TIME_LIMIT if kind == "mirror" else max(1, lab.size.seconds / 20)
        worst = 0.0
        for column in COLUMNS:
            with (
                Subject(host, kind) as agent,
                agent.managers(loads.bystander([mib.sysUpTime(0)])) as bystander,
            ):
                time.sleep(0.2)
                seen = agent.run(Script([walk(column)]), limit).sound()
                time.sleep(0.1)
                other = bystander.stop()[0].sound().worst
            took: Cell = cut_off(limit) if seen.cut_off else seen.seconds
            table.add(kind, mib.name(column), seen.values, took, other)
            worst = max(worst, other)
    result.expect(Target("Worst GET during the walks", worst, "s", 0.020))


def sockets(lab: Lab) -> Result:
    host, tcp, udp = lab.empty, lab.size.of_links(20), lab.size.of_links(2)
    servers = -(-tcp // SHARE)
    result = Result(f"{tcp:,} TCP and {udp:,} UDP sockets in {servers} processes")
    with open_sockets(host, 0, servers=servers):
        idle_listeners = _median_load(host, mib.tcpListenerProcess)
    with open_sockets(host, tcp, udp):
        # In turns, since the kernel's share varies by half with the state of the machine's caches.
        turns = [(_bare_dump(host), _load(host, mib.tcpConnState)) for _ in range(REPEATS)]
        floor = statistics.median(dump for dump, _ in turns)
        load = statistics.median(cpu for _, cpu in turns)
        listeners = _median_load(host, mib.tcpListenerProcess)
        result.expect(
            Target("CPU for a load", load, "s", 2 * floor, "2x the bare sock_diag dump"),
            Target(
                "CPU for the listeners",
                listeners,
                "s",
                1.25 * idle_listeners,
                "1.25x as with no connection",
            ),
        )
        _measure_memory(host, tcp, result)
        _measure_walks(lab, host, result)
        states = readers.Objects(tcp, [mib.tcpConnState], exporter.SOCKETS)
        polls = readers.compare(lab, host, states, result)
    result.headline(f"{tcp:,} TCP sockets", "CPU to read their states", "s", polls)
    return result
