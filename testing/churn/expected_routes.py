"""The route tables as they should be. `full` stands for `netlinkDetail full`."""

import ipaddress
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harness import mib

from . import snapshot
from .rows import ACTIVE, Index, Table, inet_address, scalar
from .snapshot import BROADCAST, MAIN_TABLE, MULTICAST, Hop, Ip, Route, Snapshot

OTHER, REJECT, LOCAL, REMOTE, BLACKHOLE = 1, 2, 3, 4, 5
OTHER_PROTOCOL, LOCAL_PROTOCOL = 1, 2
# From rtm_protocol to IANAipRouteProtocol.
PROTOCOLS = {1: 4, 2: 2, 3: 2, 4: 3, 9: 4, 16: 19, 186: 14, 187: 9, 188: 13, 189: 8, 192: 16}
DISCARDS = {
    snapshot.BLACKHOLE: BLACKHOLE,
    snapshot.UNREACHABLE: REJECT,
    snapshot.PROHIBIT: REJECT,
    snapshot.THROW: OTHER,
}
LOOPBACK_INDEX = 1
NO_IPV4, NO_IPV6 = ipaddress.IPv4Address(0), ipaddress.IPv6Address(0)


class Path(NamedTuple):
    """One hop of one route, with the type and protocol that it is shown with."""

    route: Route
    link: int
    gateway: Ip | None
    kind: int
    protocol: int

    @property
    def ipv4_gateway(self) -> Ip:
        return self.gateway if self.gateway and self.gateway.version == 4 else NO_IPV4

    @property
    def metric(self) -> int:
        return int.from_bytes(self.route.metric.to_bytes(4), signed=True)


def _stock_hops(route: Route) -> tuple[Hop, ...]:
    """What /proc/net/route shows of a route, or /proc/net/ipv6_route with RTF_UP."""
    if route.destination.version == 4:
        hidden = route.table != MAIN_TABLE or route.kind in (BROADCAST, MULTICAST)
        return () if hidden else route.hops[:1]
    if route.uses_object:
        return route.hops[:1]
    through_loopback = route.kind == snapshot.UNICAST and route.hops[0].link == LOOPBACK_INDEX
    if route.kind in DISCARDS or (through_loopback and not route.destination.is_loopback):
        return ()
    return route.hops


def _stock_paths(kernel: Snapshot) -> Iterator[Path]:
    for route in kernel.routes:
        for hop in _stock_hops(route):
            yield Path(
                route, hop.link, hop.gateway, REMOTE if hop.gateway else LOCAL, LOCAL_PROTOCOL
            )


def _full_paths(kernel: Snapshot, all_tables: bool = False) -> Iterator[Path]:
    for route in kernel.routes:
        if route.destination.version == 4 and route.table != MAIN_TABLE and not all_tables:
            continue
        if route.destination.version == 4 and route.kind in (BROADCAST, MULTICAST):
            continue
        protocol = PROTOCOLS.get(route.protocol, OTHER_PROTOCOL)
        if route.kind in DISCARDS:
            yield Path(route, 0, None, DISCARDS[route.kind], protocol)
            continue
        for hop in route.hops:
            yield Path(route, hop.link, hop.gateway, REMOTE if hop.gateway else LOCAL, protocol)


def _inet_index(path: Path, full: bool) -> Index:
    route = path.route
    policy: Index = (0, 0, path.link, route.table, route.metric)
    if route.source:
        policy += (route.source.prefixlen, *route.source.network_address.packed)
    if full or route.destination.version == 6:
        zeros: Ip = NO_IPV6 if route.destination.version == 6 else NO_IPV4
        next_hop = inet_address(path.gateway or zeros)
    else:
        next_hop = inet_address(path.ipv4_gateway)
        policy = (0, 0, path.link) if path.ipv4_gateway == NO_IPV4 else (0, 0)
    destination = inet_address(route.destination.network_address)
    return (*destination, route.destination.prefixlen, len(policy), *policy, *next_hop)


def _inet_cidr_route_table(paths: list[Path], full: bool) -> Table:
    columns = (mib.inetCidrRouteIfIndex, mib.inetCidrRouteType, mib.inetCidrRouteProto)
    table = Table(
        mib.inetCidrRouteTable, (*columns, mib.inetCidrRouteMetric1, mib.inetCidrRouteStatus)
    )
    for path in paths:
        table.add(_inet_index(path, full), path.link, path.kind, path.protocol, path.metric, ACTIVE)
    return table


def _ip_cidr_route_table(paths: list[Path], full: bool) -> Table:
    """RFC 2096 has no blackhole(5), and no protocol above ciscoEigrp(16)."""
    columns = (mib.ipCidrRouteIfIndex, mib.ipCidrRouteType, mib.ipCidrRouteProto)
    table = Table(mib.ipCidrRouteTable, (*columns, mib.ipCidrRouteMetric1))
    for path in paths:
        network = path.route.destination
        index = (
            *network.network_address.packed,
            *network.netmask.packed,
            path.route.tos if full else 0,
        )
        kind = REJECT if path.kind == BLACKHOLE else path.kind
        protocol = path.protocol if path.protocol <= 16 else OTHER_PROTOCOL
        values = (path.link, kind, protocol, path.metric)
        table.add((*index, *path.ipv4_gateway.packed), *values)
    return table


def _ip_route_table(paths: list[Path]) -> Table:
    """RFC 1213 has no type for a route that discards, and no protocol above bgp(14)."""
    columns = (mib.ipRouteIfIndex, mib.ipRouteMetric1, mib.ipRouteNextHop, mib.ipRouteType)
    table = Table(mib.ipRouteTable, (*columns, mib.ipRouteProto, mib.ipRouteMask))
    for path in paths:
        network = path.route.destination
        table.add(
            tuple(network.network_address.packed),
            path.link,
            1 if path.gateway else 0,
            str(path.ipv4_gateway),
            path.kind if path.kind in (LOCAL, REMOTE) else OTHER,
            path.protocol if path.protocol <= 14 else OTHER_PROTOCOL,
            str(NO_IPV4 if network.network_address == NO_IPV4 else network.netmask),
        )
    return table


def _stock_routers(defaults: list[Route]) -> Iterable[tuple[Ip, int]]:
    """Of single-hop routes only, of IPv6's only those that expire, and each router once."""
    links: dict[Ip, int] = {}
    for route in defaults:
        if route.plain_gateway and (route.destination.version == 4 or route.expires):
            links.setdefault(route.plain_gateway, route.hops[0].link)
    return links.items()


def _ip_default_router_table(kernel: Snapshot, full: bool) -> Table:
    defaults = [route for route in kernel.routes if route.destination.prefixlen == 0]
    every = [(hop.gateway, hop.link) for route in defaults for hop in route.hops if hop.gateway]
    table = Table(mib.ipDefaultRouterTable, (mib.ipDefaultRouterPreference,))
    for router, link in every if full else _stock_routers(defaults):
        table.add((*inet_address(router), link), 0)
    return table


def _ipv4(paths: list[Path]) -> list[Path]:
    return [path for path in paths if path.route.destination.version == 4]


def tables(kernel: Snapshot, full: bool, all_tables: bool = False) -> list[Table]:
    paths = list(_full_paths(kernel) if full else _stock_paths(kernel))
    inet_cidr, ip_cidr = (
        _inet_cidr_route_table(list(_full_paths(kernel, True)) if all_tables else paths, full),
        _ip_cidr_route_table(_ipv4(paths), full),
    )
    return [
        inet_cidr,
        scalar(mib.inetCidrRouteNumber, len(inet_cidr.rows)),
        ip_cidr,
        *([scalar(mib.ipCidrRouteNumber, len(ip_cidr.rows))] if full else []),
        _ip_route_table(_ipv4(paths)),
        _ip_default_router_table(kernel, full),
    ]
