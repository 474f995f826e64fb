"""One request, recorded from a real client and sent again and again.

A manager that parses its answers could not talk to the echo. This one treats all servers alike.
"""

import contextlib
import select
import socket
import struct
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from harness import Client, Host

from .machine import process_cpu
from .subjects import Subject
from .tools import ECHO, BenchError

LOOPBACK = "127.0.0.1"
LARGEST_DATAGRAM = 65_535
ANSWER_SECONDS = 5


@dataclass(frozen=True)
class Exchange:
    """A request, the server that takes it, and the size of the right answer."""

    host: Host
    pid: int
    port: int
    request: bytes
    answer_size: int

    def cpu(self, count: int) -> float:
        """The server's CPU time for one request, over so many in a row."""
        answer = bytearray(LARGEST_DATAGRAM)
        with self.host.socket() as manager:
            # Python's own time-out would add a poll to every call.
            limit = struct.pack("ll", ANSWER_SECONDS, 0)
            manager.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, limit)
            manager.connect((LOOPBACK, self.port))
            before = process_cpu(self.pid)
            for _ in range(count):
                manager.send(self.request)
                try:
                    size = manager.recv_into(answer)
                except BlockingIOError:
                    raise BenchError(f"no answer in {ANSWER_SECONDS} s") from None
                # An error, a report or a missing value makes an answer shorter.
                if size < self.answer_size:
                    raise BenchError(f"an answer of {size} bytes, not {self.answer_size}")
            return (process_cpu(self.pid) - before) / count


def record(agent: Subject, ask: Callable[[Client], object]) -> Exchange:
    """Relay what `ask` sends, and keep the last exchange: SNMPv3's discovery comes before it."""
    host = agent.host
    with host.socket() as front, host.socket() as back, ThreadPoolExecutor(1) as executor:
        front.bind((LOOPBACK, port := host.free_port()))
        back.connect((LOOPBACK, agent.port))
        back.settimeout(ANSWER_SECONDS)
        asking = executor.submit(ask, Client(f"udp:{LOOPBACK}:{port}", host.command))
        while not asking.done():
            if select.select([front], [], [], 0.01)[0]:
                request, client = front.recvfrom(LARGEST_DATAGRAM)
                back.send(request)
                front.sendto(answer := back.recv(LARGEST_DATAGRAM), client)
        asking.result()
    return Exchange(host, agent.pid, agent.port, request, len(answer))


@contextlib.contextmanager
def echo(model: Exchange) -> Iterator[Exchange]:
    """The same request and as long an answer, from a server that does nothing else."""
    with model.host.socket() as listener:
        listener.bind((LOOPBACK, port := model.host.free_port()))
        server = subprocess.Popen([ECHO, str(model.answer_size)], stdin=listener.fileno())
    with server:
        try:
            yield Exchange(model.host, server.pid, port, model.request, model.answer_size)
        finally:
            server.kill()
