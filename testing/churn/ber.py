"""As much of BER as SNMPv1 and SNMPv2c messages need."""

import socket
from collections.abc import Iterator

from harness import Oid

INTEGER, OCTET_STRING, NULL, OBJECT_IDENTIFIER, SEQUENCE = 0x02, 0x04, 0x05, 0x06, 0x30
IP_ADDRESS = 0x40

Name = tuple[int, ...]


def element(tag: int, *parts: bytes) -> bytes:
    content = b"".join(parts)
    return bytes([tag, 0x82]) + len(content).to_bytes(2) + content


def integer(value: int) -> bytes:
    return element(INTEGER, value.to_bytes(value.bit_length() // 8 + 1, signed=True))


def encode_name(name: Name) -> bytes:
    octets = bytearray()
    for number in (40 * name[0] + name[1], *name[2:]):
        octets.extend(0x80 | (number >> bits) & 0x7F for bits in (28, 21, 14, 7) if number >> bits)
        octets.append(number & 0x7F)
    return element(OBJECT_IDENTIFIER, bytes(octets))


def elements(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        tag, length, at = data[at], data[at + 1], at + 2
        if length & 0x80:
            end = at + (length & 0x7F)
            length, at = int.from_bytes(data[at:end]), end
        yield tag, data[at : at + length]
        at += length


def contents(data: bytes) -> list[bytes]:
    return [content for _, content in elements(data)]


def decode_name(octets: bytes) -> Name:
    numbers, number = [*divmod(octets[0], 40)], 0
    for octet in octets[1:]:
        number = number << 7 | octet & 0x7F
        if octet < 0x80:
            numbers.append(number)
            number = 0
    return tuple(numbers)


def decode_value(tag: int, octets: bytes) -> object:
    """As harness.Client gives it."""
    if tag == OCTET_STRING:
        return octets
    if tag == OBJECT_IDENTIFIER:
        return Oid(decode_name(octets))
    if tag == IP_ADDRESS:
        return socket.inet_ntoa(octets)
    return int.from_bytes(octets, signed=tag == INTEGER)
