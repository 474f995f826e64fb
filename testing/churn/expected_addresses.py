"""IP-MIB's address tables as they should be. `full` stands for `netlinkDetail full`.

Of equal addresses on one link the first is shown. Between links any may be:
stock goes by the order of creation (IPv4) or of a hash table (IPv6).
"""

import ipaddress
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from harness import mib

from .rows import ACTIVE, Index, Table, inet_address
from .snapshot import Address, Ip, Snapshot

UNICAST, BROADCAST = 1, 3
MANUAL, LINK_LAYER, RANDOM = 2, 5, 6
PREFERRED, DEPRECATED, UNKNOWN, TENTATIVE, DUPLICATE, OPTIMISTIC = 1, 2, 5, 6, 7, 8


class Listed(NamedTuple):
    """A row of ipAddressTable: an address itself, or its broadcast address."""

    ip: Ip
    kind: int
    source: Address
    zone: int | None


def _listed(kernel: Snapshot, full: bool) -> Iterator[Listed]:
    seen = set()
    holders: Counter[Ip] = Counter(
        address.local for address in kernel.addresses if address.local.version == 6
    )
    for address in kernel.addresses:
        zoned = full and address.local.is_link_local and holders[address.local] > 1
        for ip, kind in ((address.broadcast, BROADCAST), (address.local, UNICAST)):
            if ip and (address.link, ip) not in seen:
                seen.add((address.link, ip))
                yield Listed(ip, kind, address, address.link if zoned else None)


def _status(address: Address, full: bool) -> int:
    flags = address.flags
    if full:
        ranked = {
            "dadfailed": DUPLICATE,
            "optimistic": OPTIMISTIC,
            "tentative": TENTATIVE,
            "deprecated": DEPRECATED,
        }
        return next((status for flag, status in ranked.items() if flag in flags), PREFERRED)
    # Stock calls every IPv4 address preferred, and every permanent IPv6 address.
    if address.local.version == 4 or "dynamic" not in flags or "temporary" in flags:
        return PREFERRED
    if "deprecated" in flags:
        return DEPRECATED
    if "tentative" in flags:
        return TENTATIVE
    return PREFERRED if flags == {"dynamic"} else UNKNOWN


def _origin(address: Address) -> int:
    if address.local.version == 4:
        return RANDOM if address.local.is_link_local else MANUAL
    if "temporary" in address.flags:
        return RANDOM
    return LINK_LAYER if address.local.is_link_local or address.flags == {"dynamic"} else MANUAL


def _prefix_index(row: Listed) -> Index:
    length = row.source.prefix_length
    prefix = ipaddress.ip_network((row.ip, length), strict=False).network_address
    return (row.source.link, *inet_address(prefix), length)


def _ip_address_table(kernel: Snapshot, full: bool) -> Table:
    columns = (mib.ipAddressIfIndex, mib.ipAddressType, mib.ipAddressPrefix, mib.ipAddressOrigin)
    table = Table(mib.ipAddressTable, (*columns, mib.ipAddressStatus, mib.ipAddressRowStatus))
    for row in _listed(kernel, full):
        table.allow(
            inet_address(row.ip, row.zone),
            row.source.link,
            row.kind,
            mib.ipAddressPrefixOrigin(_prefix_index(row)),
            _origin(row.source),
            _status(row.source, full),
            ACTIVE,
        )
    return table


def _ip_addr_table(kernel: Snapshot) -> Table:
    columns = (mib.ipAdEntAddr, mib.ipAdEntIfIndex, mib.ipAdEntNetMask, mib.ipAdEntBcastAddr)
    table = Table(mib.ipAddrTable, columns)
    seen = set()
    for address in kernel.addresses:
        if address.local.version == 4 and (address.link, address.local) not in seen:
            seen.add((address.link, address.local))
            table.allow(
                address.local.packed,
                str(address.local),
                address.link,
                str(ipaddress.IPv4Network((0, address.prefix_length)).netmask),
                int(address.broadcast or 0) & 1,
            )
    return table


def _ipv6_link_tables(kernel: Snapshot) -> list[Table]:
    """The tables in which a link has a row on account of its IPv6 addresses."""
    zones = Table(mib.ipv6ScopeZoneIndexTable, (mib.ipv6ScopeZoneIndexLinkLocal,))
    interfaces = Table(mib.ipv6IfTable, (mib.ipv6IfDescr, mib.ipv6IfEffectiveMtu))
    for link in kernel.links:
        for address in kernel.addresses:
            if address.link == link.index and address.local.version == 6:
                interfaces.add((link.index,), link.name.encode(), link.mtu)
                if address.local.is_link_local:
                    zones.add((link.index,), link.index)
    return [zones, interfaces]


def tables(kernel: Snapshot, full: bool) -> list[Table]:
    return [_ip_addr_table(kernel), _ip_address_table(kernel, full), *_ipv6_link_tables(kernel)]
