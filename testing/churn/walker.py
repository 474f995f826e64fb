"""SNMPv2c GETBULK walks from inside this process.

A comparison takes some fifty walks. Starting snmpbulkwalk for each costs many
times what the walks do, and under emulation it costs minutes.
"""

import itertools
from collections.abc import Iterator
from typing import Self

from harness import DEADLINE, Agent, Host, Oid, SnmpError

from . import ber
from .ber import NULL, OCTET_STRING, SEQUENCE, Name

END_OF_MIB_VIEW, GET_BULK = 0x82, 0xA5
VERSION_2C, COMMUNITY, MOST_REPETITIONS = 1, b"public", 100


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
        varbind = ber.element(SEQUENCE, ber.encode_name(name), ber.element(NULL))
        fields = map(ber.integer, (next(self._request_ids), 0, min(repetitions, MOST_REPETITIONS)))
        request = ber.element(GET_BULK, *fields, ber.element(SEQUENCE, varbind))
        community = ber.element(OCTET_STRING, COMMUNITY)
        self._socket.send(ber.element(SEQUENCE, ber.integer(VERSION_2C), community, request))

        (message,) = ber.contents(self._socket.recv(65535))
        _request_id, status, _position, varbinds = ber.contents(ber.contents(message)[2])
        if any(status) or not varbinds:
            raise SnmpError(f"error status {int.from_bytes(status)} after {Oid(name)}")
        return ber.contents(varbinds)

    def walk(self, root: Oid, repetitions: int = 25) -> Iterator[tuple[Name, object]]:
        last: Name = root
        while True:
            for varbind in self._get_bulk(last, repetitions):
                (_, encoded), (tag, octets) = ber.elements(varbind)
                name = ber.decode_name(encoded)
                if tag == END_OF_MIB_VIEW:
                    return
                if name <= last:
                    raise SnmpError(f"the walk went from {Oid(last)} to {Oid(name)}")
                if name[: len(root)] != root:
                    return
                yield name, ber.decode_value(tag, octets)
                last = name
