"""SNMPv2c GETBULK walks from inside this process.

A comparison takes some fifty walks. Starting snmpbulkwalk for each costs many
times what the walks do, and under emulation it costs minutes.
"""

import itertools
import socket
from collections.abc import Iterator
from typing import Self

from harness import DEADLINE, Agent, Host, Oid, SnmpError

INTEGER, OCTET_STRING, NULL, OBJECT_IDENTIFIER, SEQUENCE = 0x02, 0x04, 0x05, 0x06, 0x30
IP_ADDRESS, END_OF_MIB_VIEW, GET_BULK = 0x40, 0x82, 0xA5
VERSION_2C, COMMUNITY, MOST_REPETITIONS = 1, b"public", 100

Name = tuple[int, ...]


def _element(tag: int, *contents: bytes) -> bytes:
    content = b"".join(contents)
    return bytes([tag, 0x82]) + len(content).to_bytes(2) + content


def _integer(value: int) -> bytes:
    return _element(INTEGER, value.to_bytes(value.bit_length() // 8 + 1))


def _encode_name(name: Name) -> bytes:
    octets = bytearray()
    for number in (40 * name[0] + name[1], *name[2:]):
        octets.extend(0x80 | (number >> bits) & 0x7F for bits in (28, 21, 14, 7) if number >> bits)
        octets.append(number & 0x7F)
    return _element(OBJECT_IDENTIFIER, bytes(octets))


def _elements(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        tag, length, at = data[at], data[at + 1], at + 2
        if length & 0x80:
            end = at + (length & 0x7F)
            length, at = int.from_bytes(data[at:end]), end
        yield tag, data[at : at + length]
        at += length


def _contents(data: bytes) -> list[bytes]:
    return [content for _, content in _elements(data)]


def _decode_name(octets: bytes) -> Name:
    numbers, number = [*divmod(octets[0], 40)], 0
    for octet in octets[1:]:
        number = number << 7 | octet & 0x7F
        if octet < 0x80:
            numbers.append(number)
            number = 0
    return tuple(numbers)


def _decode_value(tag: int, octets: bytes) -> object:
    """As harness.Client gives it."""
    if tag == OCTET_STRING:
        return octets
    if tag == OBJECT_IDENTIFIER:
        return Oid(_decode_name(octets))
    if tag == IP_ADDRESS:
        return socket.inet_ntoa(octets)
    return int.from_bytes(octets, signed=tag == INTEGER)


class Walker:
    """For an agent that listens on UDP and serves the community `public`."""

    def __init__(self, host: Host, agent: Agent) -> None:
        self._request_ids = itertools.count(1)
        self._socket = host.socket()
        self._socket.settimeout(DEADLINE)
        self._socket.connect(("127.0.0.1", agent.port))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def _get_bulk(self, name: Name, repetitions: int) -> list[bytes]:
        varbind = _element(SEQUENCE, _encode_name(name), _element(NULL))
        fields = map(_integer, (next(self._request_ids), 0, min(repetitions, MOST_REPETITIONS)))
        request = _element(GET_BULK, *fields, _element(SEQUENCE, varbind))
        community = _element(OCTET_STRING, COMMUNITY)
        self._socket.send(_element(SEQUENCE, _integer(VERSION_2C), community, request))

        (message,) = _contents(self._socket.recv(65535))
        _request_id, status, _position, varbinds = _contents(_contents(message)[2])
        if any(status) or not varbinds:
            raise SnmpError(f"error status {int.from_bytes(status)} after {Oid(name)}")
        return _contents(varbinds)

    def walk(self, root: Oid, repetitions: int = 25) -> Iterator[tuple[Name, object]]:
        last: Name = root
        while True:
            for varbind in self._get_bulk(last, repetitions):
                (_, encoded), (tag, octets) = _elements(varbind)
                name = _decode_name(encoded)
                if tag == END_OF_MIB_VIEW:
                    return
                if name <= last:
                    raise SnmpError(f"the walk went from {Oid(last)} to {Oid(name)}")
                if name[: len(root)] != root:
                    return
                yield name, _decode_value(tag, octets)
                last = name
