"""An agent's tables in the form that kernel.py gives the kernel's state.

Columns are walked one after another, so a row that changes meanwhile may be incomplete. It is left
out, and the next attempt of `converges` finds it.
"""

import ipaddress
from collections.abc import Iterator
from typing import Any

from . import mib
from .kernel import Address, Link, Neighbour, Route
from .snmp import Client, Oid

UP = 1
UNICAST = 1


def take(index: Oid) -> tuple[Oid, Oid]:
    """Split a length-prefixed field off the front of an index."""
    return Oid(index[1 : 1 + index[0]]), Oid(index[1 + index[0] :])


def take_address(index: Oid) -> tuple[str, Oid]:
    """Split an InetAddressType and InetAddress off the front of an index, dropping any zone."""
    octets, rest = take(Oid(index[1:]))
    return str(ipaddress.ip_address(bytes(octets[: 4 if len(octets) < 16 else 16]))), rest


def _rows(client: Client, *columns: Oid) -> Iterator[tuple[Oid, list[Any]]]:
    first, *others = (client.column(column) for column in columns)
    for index, value in first.items():
        if all(index in other for other in others):
            yield index, [value, *(other[index] for other in others)]


def _links(client: Client) -> set[Link]:
    columns = (mib.ifName, mib.ifMtu, mib.ifAdminStatus, mib.ifOperStatus)
    return {
        Link(index[0], name.decode(errors="surrogateescape"), mtu, admin == UP, oper == UP)
        for index, (name, mtu, admin, oper) in _rows(client, *columns)
    }


def _addresses(client: Client) -> set[Address]:
    columns = (mib.ipAddressIfIndex, mib.ipAddressType, mib.ipAddressPrefix)
    return {
        Address(take_address(index)[0], prefix[-1], if_index)
        for index, (if_index, kind, prefix) in _rows(client, *columns)
        if kind == UNICAST
    }


def _routes(client: Client) -> set[Route]:
    routes = set()
    columns = (mib.inetCidrRouteIfIndex, mib.inetCidrRouteMetric1)
    for index, (if_index, metric) in _rows(client, *columns):
        destination, rest = take_address(index)
        _policy, hop = take(Oid(rest[1:]))
        next_hop = take_address(hop)[0] if any(hop[2:]) else None
        routes.add(Route(f"{destination}/{rest[0]}", next_hop, if_index, metric))
    return routes


def _neighbours(client: Client) -> set[Neighbour]:
    return {
        Neighbour(index[0], take_address(Oid(index[1:]))[0], link_address.hex(":"))
        for index, link_address in client.column(mib.ipNetToPhysicalPhysAddress).items()
        if link_address
    }


LINKS = _links
ADDRESSES = _addresses
ROUTES = _routes
NEIGHBOURS = _neighbours
