"""An AgentX subagent that sends notifications, and reads their answers only when told to."""

import contextlib
import socket
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from harness import DEADLINE

OPEN, NOTIFY, RESPONSE, NETWORK_BYTE_ORDER = 1, 12, 18, 0x10


def agentx(kind: int, payload: bytes, session: int = 0, packet: int = 0) -> bytes:
    header = struct.pack("!BBBxIIII", 1, kind, NETWORK_BYTE_ORDER, session, 0, packet, len(payload))
    return header + payload


def agentx_oid(*numbers: int) -> bytes:
    return struct.pack(f"!B3x{len(numbers)}I", len(numbers), *numbers)


def text_varbind(text: bytes) -> bytes:
    padded = text + bytes(-len(text) % 4)
    return struct.pack("!H2x", 4) + agentx_oid(1, 3, 6, 1) + struct.pack("!I", len(text)) + padded


def read_agentx(stream: BinaryIO) -> tuple[int, int]:
    _, kind, _, session, _, packet, length = struct.unpack("!BBBxIIII", stream.read(20))
    stream.read(length)
    assert kind == RESPONSE
    return session, packet


@contextlib.contextmanager
def subagent_in(directory: Path) -> Iterator[tuple[Callable[..., None], Callable[[], int]]]:
    """Gives a function that sends a notification, and one that reads the next answer's number."""
    trap_oid, playpen = (1, 3, 6, 1, 6, 3, 1, 1, 4, 1, 0), (1, 3, 6, 1, 4, 1, 8072, 9999, 9999)
    kind = struct.pack("!H2x", 6) + agentx_oid(*trap_oid) + agentx_oid(*playpen, 0, 1)
    with socket.socket(socket.AF_UNIX) as stream, stream.makefile("rb") as answers:
        stream.settimeout(DEADLINE)
        stream.connect(f"{directory}/agentx")
        stream.sendall(agentx(OPEN, bytes(4) + agentx_oid() + bytes(4)))
        session, _ = read_agentx(answers)
        yield (
            lambda packet, more=b"": stream.sendall(agentx(NOTIFY, kind + more, session, packet)),
            lambda: read_agentx(answers)[1],
        )
