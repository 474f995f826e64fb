"""What pollers ask of an agent, and what they keep of its answers.

The rules are those of Netdisco 2.105 with SNMP::Info 3.977, and of LibreNMS's discovery.
"""

import ipaddress
from typing import Any, NamedTuple

from harness import Client, Oid, mib
from harness.views import take
from system import switches as sw

#: For each address and VLAN, the name of its port.
Locations = dict[tuple[str, int], str]

sysServices = mib.mib2(1, 7)
LAYER_2 = 0x02
LAST_VLAN = 4094
LIBRENMS_MOST_ROUTES = 999


def _locations(client: Client, repetitions: int, names: Oid) -> Locations:
    """An address goes by its port's number to an ifIndex and a name, or is dropped."""

    def column(root: Oid) -> dict[tuple[int, ...], Any]:
        found = client.walk(root, repetitions=repetitions)
        return {tuple(oid[len(root) :]): value.value for oid, value in found}

    vlans = {database: index[1] for index, database in column(sw.dot1qVlanFdbId).items()}
    if_indexes, name_of = column(sw.dot1dBasePortIfIndex), column(names)
    return {
        (bytes(address).hex(":"), vlans.get(database, database)): name.decode()
        for (database, *address), port in column(sw.dot1qTpFdbPort).items()
        if (name := name_of.get((if_indexes.get((port,), 0),)))
    }


def librenms_addresses(client: Client) -> Locations:
    return _locations(client, 10, mib.ifName)


def netdisco_addresses(client: Client) -> Locations:
    """What its macsuck job stores."""
    if not (client.value(sysServices(0)) or 0) & LAYER_2:
        return {}
    own = {address.hex(":") for address in client.column(mib.ifPhysAddress).values()}
    found = {
        (address, vlan): port
        for (address, vlan), port in _locations(client, 20, mib.ifDescr).items()
        if vlan <= LAST_VLAN and address not in own
    }
    in_a_vlan = {address for address, vlan in found if vlan}
    return {key: port for key, port in found.items() if key[1] or key[0] not in in_a_vlan}


class Route(NamedTuple):
    destination: str
    if_index: int
    next_hop: str


def librenms_routes(client: Client) -> set[Route]:
    """What its route discovery keeps of inetCidrRouteTable."""
    if not 0 < client.value(mib.inetCidrRouteNumber(0)) <= LIBRENMS_MOST_ROUTES:
        return set()
    kept = set()
    for index, if_index in client.column(mib.inetCidrRouteIfIndex).items():
        octets, rest = take(Oid(index[1:]))
        _policy, typed_hop = take(Oid(rest[1:]))
        hop, _ = take(Oid(typed_hop[1:]))
        destination = ipaddress.ip_address(bytes(octets))
        if hop and str(destination) != "fe80::":
            next_hop = ipaddress.ip_address(bytes(hop))
            kept.add(Route(f"{destination}/{rest[0]}", if_index, str(next_hop)))
    return kept
