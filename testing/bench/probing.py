"""The CPU time of a value at chosen OIDs, by any operation and over any way in."""

import contextlib
import socket
from collections.abc import Callable, Sequence
from typing import NamedTuple

from churn import ber
from harness import Agent, Host, Oid
from system import usm
from system.manager import NO_ERROR, V1, Request, decode_pdu, get, get_bulk, get_next

from .tools import BenchError

USER, PASSWORD = "sweeper", "sweeper's"
REPETITIONS = 10
ANSWER_SECONDS = 30
#: A batch that takes more CPU time is timed only twice.
SLOW_BATCH = 0.02


class Sample(NamedTuple):
    """A value of a subtree, an OID just before it, and how many more the subtree has."""

    oid: Oid
    previous: Oid
    following: int


OPERATIONS: dict[str, Callable[[Sample], Request]] = {
    "GET": lambda sample: get(sample.oid),
    "GETNEXT": lambda sample: get_next(sample.previous),
    "GETBULK": lambda sample: get_bulk(
        sample.previous, repetitions=min(REPETITIONS, 1 + sample.following)
    ),
}


class Way(NamedTuple):
    """How requests reach an agent."""

    version: str = "v2c"
    family: socket.AddressFamily = socket.AF_INET
    kind: socket.SocketKind = socket.SOCK_DGRAM
    community: bytes = b"public"


class Probe(contextlib.ExitStack):
    """Sends to the first of the agents, and counts the CPU time of all."""

    def __init__(self, host: Host, agents: Sequence[Agent], port: int, way: Way) -> None:
        super().__init__()
        self._agents, self._way = agents, way
        self._socket = self.enter_context(host.socket(way.family, way.kind))
        self._socket.settimeout(ANSWER_SECONDS)
        self._socket.connect(("::1" if way.family == socket.AF_INET6 else "127.0.0.1", port))
        self._stream = self.enter_context(self._socket.makefile("rb"))

    def _exchange(self, message: bytes) -> bytes:
        self._socket.sendall(message)
        if self._way.kind == socket.SOCK_DGRAM:
            return self._socket.recv(65535)
        header = self._stream.read(2)
        length = self._stream.read(header[1] & 0x7F) if header[1] & 0x80 else b""
        return header + length + self._stream.read(int.from_bytes(length or header[1:]))

    def _encode(self, requests: Sequence[Request]) -> list[bytes]:
        if self._way.version == "v3":
            discovery = usm.encode(get().pdu(0), usm.Engine(), "", "", None)
            engine, _ = usm.decode(self._exchange(discovery))
            return [usm.encode(one.pdu(1), engine, USER, "", PASSWORD) for one in requests]
        if self._way.version == "v1":
            requests = [request._replace(version=V1) for request in requests]
        return [request._replace(community=self._way.community).encode(1) for request in requests]

    def _values(self, message: bytes, first: Oid) -> int:
        """0 unless the answer begins with that value."""
        pdu = ber.contents(ber.contents(message)[0])[2]
        _, answer = decode_pdu(usm.decode(message)[1] if self._way.version == "v3" else pdu)
        has_it = answer.status == NO_ERROR and answer.oids[:1] == [first]
        return sum(value is not None for value in answer.values) if has_it else 0

    def _cpu(self) -> float:
        return sum(agent.cpu_seconds() for agent in self._agents)

    def once(self, request: Request) -> float:
        """The CPU time of one request, with whatever it has to load."""
        (message,), before = self._encode([request]), self._cpu()
        self._exchange(message)
        return self._cpu() - before

    def served(self, operation: str, samples: Sequence[Sample]) -> dict[Sample, int]:
        """The values in each answer, for the samples that this agent has. It loads them too."""
        if operation == "GETBULK" and self._way.version == "v1":
            return {}
        messages = self._encode([OPERATIONS[operation](sample) for sample in samples])
        try:
            answers = [self._exchange(message) for message in messages]
        except TimeoutError:
            raise BenchError(f"no answer to a {operation} near {samples[0].oid}") from None
        counts = (self._values(a, sample.oid) for a, sample in zip(answers, samples, strict=True))
        return {sample: count for sample, count in zip(samples, counts, strict=True) if count}

    def cost(self, operation: str, served: dict[Sample, int], rounds: int) -> float:
        """The least of some rounds, since a timer or a reload may fall into any one."""
        messages = self._encode([OPERATIONS[operation](sample) for sample in served])
        costs = []
        for _ in range(rounds):
            before = self._cpu()
            for message in messages:
                self._exchange(message)
            costs.append(self._cpu() - before)
            if len(costs) > 1 and costs[-1] > SLOW_BATCH:
                break
        return min(costs) / sum(served.values())
