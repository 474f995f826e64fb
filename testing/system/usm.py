"""SNMPv3 messages without privacy, for tests that make more requests than tools could."""

import functools
import hashlib
import hmac
from typing import NamedTuple

from churn import ber

AUTHENTICATED, REPORTABLE = 1, 4
USM, DIGEST_SIZE = 3, 12


class Engine(NamedTuple):
    id: bytes = b""
    boots: int = 0
    time: int = 0


@functools.cache
def _key(password: str, engine: bytes) -> bytes:
    """RFC 3414, A.2.2."""
    stretched = (password.encode() * (2**20 // len(password) + 1))[: 2**20]
    master = hashlib.sha1(stretched, usedforsecurity=False).digest()
    return hashlib.sha1(master + engine + master, usedforsecurity=False).digest()


def _text(value: bytes) -> bytes:
    return ber.element(ber.OCTET_STRING, value)


def encode(pdu: bytes, engine: Engine, user: str, context: str, password: str | None) -> bytes:
    flags = _text(bytes([REPORTABLE | (AUTHENTICATED if password else 0)]))
    header = ber.element(ber.SEQUENCE, ber.integer(1), ber.integer(65507), flags, ber.integer(USM))
    scoped = ber.element(ber.SEQUENCE, _text(engine.id), _text(context.encode()), pdu)

    def with_digest(digest: bytes) -> bytes:
        clock = ber.integer(engine.boots), ber.integer(engine.time)
        names = map(_text, (user.encode(), digest, b""))
        security = _text(ber.element(ber.SEQUENCE, _text(engine.id), *clock, *names))
        return ber.element(ber.SEQUENCE, ber.integer(3), header, security, scoped)

    if not password:
        return with_digest(b"")
    unsigned = with_digest(bytes(DIGEST_SIZE))
    return with_digest(hmac.digest(_key(password, engine.id), unsigned, "sha1")[:DIGEST_SIZE])


def decode(message: bytes) -> tuple[Engine, bytes]:
    """The sender, and the contents of the PDU."""
    _version, _header, security, scoped = ber.contents(ber.contents(message)[0])
    name, boots, time, *_ = ber.contents(ber.contents(security)[0])
    return Engine(name, int.from_bytes(boots), int.from_bytes(time)), ber.contents(scoped)[2]
