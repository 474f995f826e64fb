"""The kernel's state as `ip -json` prints it, seen through stock snmpd's habits."""

import ipaddress
from collections.abc import Callable
from typing import Any, NamedTuple

Entry = dict[str, Any]
IpJson = Callable[[str], list[Entry]]


class Link(NamedTuple):
    if_index: int
    name: str
    mtu: int
    admin_up: bool
    oper_up: bool


class Address(NamedTuple):
    address: str
    prefix_length: int
    if_index: int


class Route(NamedTuple):
    destination: str
    next_hop: str | None
    if_index: int
    metric: int


class Neighbour(NamedTuple):
    if_index: int
    address: str
    link_address: str


def _canonical(address: str) -> str:
    return str(ipaddress.ip_address(address))


def _indexes(ip: IpJson) -> dict[str, int]:
    return {link["ifname"]: link["ifindex"] for link in ip("link show")}


def links(ip: IpJson) -> set[Link]:
    """Operationally up means IFF_RUNNING, which `ip` prints as the absence of NO-CARRIER."""
    return {
        Link(
            link["ifindex"],
            link["ifname"],
            link["mtu"],
            "UP" in link["flags"],
            "UP" in link["flags"] and "NO-CARRIER" not in link["flags"],
        )
        for link in ip("link show")
    }


def addresses(ip: IpJson) -> set[Address]:
    """Unicast addresses. One that is on several links goes to the first, as IPv4 ones do."""
    found: dict[str, Address] = {}
    for link in ip("addr show"):
        for entry in link["addr_info"]:
            address = _canonical(entry["local"])
            found.setdefault(address, Address(address, entry["prefixlen"], link["ifindex"]))
    return set(found.values())


def _route(entry: Entry, everything: str, indexes: dict[str, int]) -> Route:
    hop = entry.get("nexthops", [entry])[0]
    destination = everything if entry["dst"] == "default" else entry["dst"]
    metric = entry.get("metric", 0)
    return Route(
        str(ipaddress.ip_network(destination)),
        _canonical(hop["gateway"]) if "gateway" in hop else None,
        indexes.get(hop.get("dev"), 0),
        metric - 2**32 if metric >= 2**31 else metric,
    )


def routes(ip: IpJson) -> set[Route]:
    """The rows of inetCidrRouteTable.

    IPv4: the main table and each route's first hop; of routes that share an index, the first.
    IPv6: every table and every hop, but no route that discards packets, as most through lo do.
    """
    indexes = _indexes(ip)
    ipv4: dict[object, Route] = {}
    for entry in ip("-4 route show table main"):
        if entry.get("type") not in ("broadcast", "multicast"):
            route = _route(entry, "0.0.0.0/0", indexes)
            ipv4.setdefault((route.destination, route.next_hop or route.if_index), route)
    ipv6 = {
        _route(entry | {"nexthops": [hop]}, "::/0", indexes)
        for entry in ip("-6 route show table all")
        if entry.get("type") not in ("blackhole", "unreachable", "prohibit", "throw")
        if "type" in entry or entry.get("dev") != "lo" or entry["dst"] == "::1"
        for hop in entry.get("nexthops", [entry])
    }
    return set(ipv4.values()) | ipv6


def neighbours(ip: IpJson) -> set[Neighbour]:
    """Neighbours with a link-layer address, bar those that need no resolution."""
    indexes = _indexes(ip)
    return {
        Neighbour(indexes[entry["dev"]], _canonical(entry["dst"]), entry["lladdr"])
        for entry in ip("neigh show")
        if "lladdr" in entry and "NOARP" not in entry["state"]
    }
