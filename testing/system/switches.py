"""A host's bridges as `bridge -j` and `ip -j` give them, and as the MIBs of a switch do."""

import json
import os
from collections.abc import Iterable
from typing import Any

from harness import Client, Host, HostError, Oid, Unsupported, mib

ON = "netlinkBridges yes"

dot1dBridge = mib.mib2(17)
dot1dBase = dot1dBridge(1)
dot1dBasePortIfIndex = dot1dBase(4, 1, 2)
dot1dStp = dot1dBridge(2)
dot1dStpPortEntry = dot1dStp(15, 1)
dot1dTpAgingTime = dot1dBridge(4, 2)
dot1dTpFdbEntry = dot1dBridge(4, 3, 1)
dot1dTpFdbAddress = dot1dTpFdbEntry(1)
dot1dTpFdbPort = dot1dTpFdbEntry(2)
dot1qNumVlans = dot1dBridge(7, 1, 1, 4)
dot1qFdbDynamicCount = dot1dBridge(7, 1, 2, 1, 1, 2)
dot1qTpFdbEntry = dot1dBridge(7, 1, 2, 2, 1)
dot1qTpFdbPort = dot1qTpFdbEntry(2)
dot1qVlanCurrentEntry = dot1dBridge(7, 1, 4, 2, 1)
dot1qVlanFdbId = dot1qVlanCurrentEntry(3)
dot1qVlanStaticEntry = dot1dBridge(7, 1, 4, 3, 1)
dot1qPortVlanEntry = dot1dBridge(7, 1, 4, 5, 1)
lagMIB = Oid(".1.2.840.10006.300.43")
dot3adAggEntry = lagMIB(1, 1, 1, 1)
dot3adAggPortListPorts = lagMIB(1, 1, 2, 1, 1)
dot3adAggPortEntry = lagMIB(1, 2, 1, 1)

LEARNED, SELF, MGMT = 3, 4, 5
LOCAL_VLANS = 4096

#: Each row's columns by their number, under the row's index.
Table = dict[tuple[int, ...], dict[int, Any]]


def octets(address: str) -> bytes:
    return bytes.fromhex(address.replace(":", ""))


def station(number: int) -> str:
    return (b"\x02\xaa" + number.to_bytes(4)).hex(":")


def bridge(host: Host, script: str | Iterable[str]) -> None:
    """Run lines of `bridge -batch`."""
    text = script if isinstance(script, str) else "\n".join(script)
    host.run("bridge", "-batch", "-", stdin=text + "\n")


def bridge_json(host: Host, command: str) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = json.loads(host.run("bridge", "-json", *command.split()))
    return entries


def add_filtering_bridge(host: Host, name: str) -> None:
    try:
        host.ip(f"link add {name} up type bridge vlan_filtering 1")
    except HostError as error:
        if "not supported" in str(error):
            raise Unsupported("this kernel's bridges cannot filter VLANs") from error
        raise


def add_tap(host: Host, name: str, master: str) -> int:
    """A port at which `speak` can make frames arrive."""
    host.ip(f"tuntap add {name} mode tap")
    tap = host.attach(name)
    host.ip(f"link set {name} master {master} up")
    return tap


def speak(tap: int, address: str, vlan: int = 0) -> None:
    """Send a frame from this address to itself, which a bridge learns and does not forward."""
    tag = b"\x81\x00" + vlan.to_bytes(2) if vlan else b""
    os.write(tap, 2 * octets(address) + tag + b"\x88\xb5" + bytes(46))


def table(client: Client, entry: Oid) -> Table:
    rows: Table = {}
    for oid, value in client.walk(entry):
        column, *index = oid[len(entry) :]
        rows.setdefault(tuple(index), {})[column] = value.value
    return rows


def port_list(ports: Iterable[int]) -> bytes:
    numbers = set(ports)
    size = (max(numbers, default=0) + 7) // 8
    return sum(1 << 8 * size - number for number in numbers).to_bytes(size)


def forwarding(client: Client) -> tuple[Table, Table]:
    return table(client, dot1qTpFdbEntry), table(client, dot1dTpFdbEntry)


def kernel_forwarding(host: Host, hidden: Iterable[str] = ()) -> tuple[Table, Table]:
    """What `forwarding` should give, on a host whose ports are numbered by their ifIndex."""
    indexes = {link["ifname"]: link["ifindex"] for link in host.ip_json("link show")}
    entries = []
    for entry in bridge_json(host, "fdb show"):
        names = {entry["ifname"], entry.get("master")}
        address = octets(entry["mac"])
        if names <= indexes.keys() and names.isdisjoint(hidden) and not address[0] & 1:
            master, link = indexes[entry["master"]], indexes[entry["ifname"]]
            status = {"permanent": SELF, "static": MGMT}.get(entry["state"], LEARNED)
            database = entry.get("vlan", LOCAL_VLANS + master)
            entries.append((database, address, master, 0 if link == master else link, status))
    dot1q: Table = {}
    dot1d: Table = {}
    for database, address, _, port, status in sorted(entries):
        dot1q.setdefault((database, *address), {2: port, 3: status})
        dot1d.setdefault(tuple(address), {1: address, 2: port, 3: status})
    return dot1q, dot1d


def ports(client: Client) -> dict[int, int]:
    """The ifIndex of each port number."""
    return {index[0]: value for index, value in client.column(dot1dBasePortIfIndex).items()}


#: For each address and VLAN, the name of its port.
Locations = dict[tuple[str, int], str]


def _vlans_of_databases(client: Client) -> dict[int, int]:
    return {database: index[1] for index, database in client.column(dot1qVlanFdbId).items()}


def _locate(client: Client, found: dict[tuple[bytes, int], int], names: Oid) -> Locations:
    if_indexes, name_of = ports(client), client.column(names)
    return {
        (address.hex(":"), vlan): name_of[Oid([if_indexes[port]])].decode()
        for (address, vlan), port in found.items()
        if port
    }


def _by_q_bridge(client: Client, repetitions: int) -> dict[tuple[bytes, int], int]:
    vlans = _vlans_of_databases(client)
    return {
        (bytes(oid[-6:]), vlans.get(oid[-7], oid[-7])): value.value
        for oid, value in client.walk(dot1qTpFdbPort, repetitions=repetitions)
    }


def as_librenms(client: Client) -> Locations:
    """Its discovery of the forwarding table, which asks for ten values at a time."""
    return _locate(client, _by_q_bridge(client, 10), mib.ifName)


def as_netdisco(client: Client) -> Locations:
    """Its macsuck job, which asks for twenty values at a time and names ports by ifDescr."""
    return _locate(client, _by_q_bridge(client, 20), mib.ifDescr)


def as_netdisco_without_vlans(client: Client) -> Locations:
    """What that job asks of a switch that has only BRIDGE-MIB."""
    addresses, port_of = client.column(dot1dTpFdbAddress), client.column(dot1dTpFdbPort)
    found = {(address, 0): port_of[index] for index, address in addresses.items()}
    return _locate(client, found, mib.ifDescr)
