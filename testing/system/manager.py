"""A manager with many requests under way at once, which notes the order of their answers.

It runs in this process: on a slow machine, starting a tool can outlast a parked request.
"""

import itertools
import socket
from typing import NamedTuple

from churn import ber
from harness import DEADLINE, Agent, Host, Oid, mib

GET, GET_NEXT, SET, GET_BULK = 0xA0, 0xA1, 0xA3, 0xA5
V1, V2C = 0, 1
NO_ERROR, GEN_ERR = 0, 5
EXCEPTIONS = (0x80, 0x81, 0x82)


class Request(NamedTuple):
    kind: int
    oids: tuple[Oid, ...]
    #: For a SET: what each instance is set to.
    value: int | bytes | None = None
    repetitions: int = 0
    version: int = V2C
    community: bytes = b"public"

    def pdu(self, number: int) -> bytes:
        if self.value is None:
            value = ber.element(ber.NULL)
        elif isinstance(self.value, int):
            value = ber.integer(self.value)
        else:
            value = ber.element(ber.OCTET_STRING, self.value)
        varbinds = (ber.element(ber.SEQUENCE, ber.encode_name(oid), value) for oid in self.oids)
        fields = map(ber.integer, (number, 0, self.repetitions))
        return ber.element(self.kind, *fields, ber.element(ber.SEQUENCE, *varbinds))

    def encode(self, number: int) -> bytes:
        community = ber.element(ber.OCTET_STRING, self.community)
        return ber.element(ber.SEQUENCE, ber.integer(self.version), community, self.pdu(number))


def get(*oids: Oid) -> Request:
    return Request(GET, oids)


def get_next(*oids: Oid) -> Request:
    return Request(GET_NEXT, oids)


def get_bulk(*oids: Oid, repetitions: int) -> Request:
    return Request(GET_BULK, oids, repetitions=repetitions)


def put(oid: Oid, value: int | bytes) -> Request:
    return Request(SET, (oid,), value)


class Answer(NamedTuple):
    status: int
    oids: list[Oid]
    #: As harness.Client gives them, with None for an exception.
    values: list[object]


def _decode(message: bytes) -> tuple[int, Answer]:
    (whole,) = ber.contents(message)
    return decode_pdu(ber.contents(whole)[2])


def decode_pdu(contents: bytes) -> tuple[int, Answer]:
    number, status, _position, varbinds = ber.contents(contents)
    answer = Answer(int.from_bytes(status), [], [])
    for varbind in ber.contents(varbinds):
        (_, name), (tag, octets) = ber.elements(varbind)
        answer.oids.append(Oid(ber.decode_name(name)))
        empty = tag == ber.NULL or tag in EXCEPTIONS
        answer.values.append(None if empty else ber.decode_value(tag, octets))
    return int.from_bytes(number), answer


class Manager:
    """Requests are known by the numbers that `send` returns. Works over UDP and TCP."""

    def __init__(self, host: Host, agent: Agent) -> None:
        self._stream = agent.address.startswith("tcp:")
        self.socket = host.socket(kind=socket.SOCK_STREAM if self._stream else socket.SOCK_DGRAM)
        self.socket.settimeout(DEADLINE)
        self.socket.connect(("127.0.0.1", agent.port))
        self._numbers = itertools.count(1)
        #: In the order of their arrival.
        self.answers: dict[int, Answer] = {}

    def close(self) -> None:
        self.socket.close()

    def send(self, request: Request, copies: int = 1) -> int:
        number = next(self._numbers)
        for _ in range(copies):
            self.socket.sendall(request.encode(number))
        return number

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            data += (part := self.socket.recv(size - len(data)))
            assert part, "the agent hung up"
        return data

    def _receive(self) -> bytes:
        if not self._stream:
            return self.socket.recv(65535)
        header = self._read(2)
        if header[1] < 0x80:
            return header + self._read(header[1])
        length = self._read(header[1] & 0x7F)
        return header + length + self._read(int.from_bytes(length))

    def next_answer(self) -> tuple[int, Answer]:
        number, answer = _decode(self._receive())
        assert self.answers.setdefault(number, answer) == answer, "two different answers"
        return number, answer

    def answer(self, number: int) -> Answer:
        while number not in self.answers:
            self.next_answer()
        return self.answers[number]

    def values(self, number: int) -> list[object]:
        answer = self.answer(number)
        assert answer.status == NO_ERROR, answer
        return answer.values

    def value(self, oid: Oid) -> object:
        return self.values(self.send(get(oid)))[0]

    def catch_up(self) -> None:
        """Return once the agent has seen every earlier request, and answered a later one."""
        self.value(mib.sysUpTime(0))

    def park(self, request: Request, copies: int = 1) -> int:
        """Send a request, and see that a later one overtakes it."""
        number = self.send(request, copies)
        self.catch_up()
        assert number not in self.answers, f"not parked: {self.answers[number]}"
        return number
