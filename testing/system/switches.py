"""A host's bridges as `bridge -j` and `ip -j` give them, and as the MIBs of a switch do."""

import json
import os
from collections.abc import Iterable
from typing import Any

from harness import Client, Host, HostError, Oid, Unsupported, mib, wait_until

ON = "netlinkBridges yes"

dot1dBridge = mib.mib2(17)
dot1dBase = dot1dBridge(1)
dot1dBasePortIfIndex = dot1dBase(4, 1, 2)
dot1dStp = dot1dBridge(2)
dot1dStpPortEntry = dot1dStp(15, 1)
dot1dTpAgingTime = dot1dBridge(4, 2)
dot1dTpFdbEntry = dot1dBridge(4, 3, 1)
dot1dTpFdbPort = dot1dTpFdbEntry(2)
dot1qNumVlans = dot1dBridge(7, 1, 1, 4)
dot1qFdbDynamicCount = dot1dBridge(7, 1, 2, 1, 1, 2)
dot1qTpFdbEntry = dot1dBridge(7, 1, 2, 2, 1)
dot1qTpFdbPort = dot1qTpFdbEntry(2)
dot1qVlanNumDeletes = dot1dBridge(7, 1, 4, 1)
dot1qNextFreeLocalVlanIndex = dot1dBridge(7, 1, 4, 4)
dot1qVlanCurrentEntry = dot1dBridge(7, 1, 4, 2, 1)
dot1qVlanFdbId = dot1qVlanCurrentEntry(3)
dot1qVlanStaticEntry = dot1dBridge(7, 1, 4, 3, 1)
dot1qPortVlanEntry = dot1dBridge(7, 1, 4, 5, 1)
lagMIB = Oid(".1.2.840.10006.300.43")
dot3adAggEntry = lagMIB(1, 1, 1, 1)
dot3adAggPortListPorts = lagMIB(1, 1, 2, 1, 1)
dot3adAggPortEntry = lagMIB(1, 2, 1, 1)

LEARNED, SELF, MGMT = 3, 4, 5
NO_VLAN, LOCAL_VLANS = 0, 4096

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


def wait_for_forwarding(host: Host) -> None:
    wait_until(
        lambda: all(port["state"] == "forwarding" for port in bridge_json(host, "link show")),
        "the ports to forward",
    )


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


def ports(client: Client) -> dict[int, int]:
    """The ifIndex of each port number."""
    return {index[0]: value for index, value in client.column(dot1dBasePortIfIndex).items()}


def listed(port_list: bytes, if_indexes: dict[int, int]) -> set[int | None]:
    """The ifIndex of each port in a list, or None for a bit that is no port's."""
    assert not port_list.endswith(b"\0"), "the list is longer than its last port needs"
    bits = "".join(f"{octet:08b}" for octet in port_list)
    return {if_indexes.get(number) for number, bit in enumerate(bits, 1) if bit == "1"}


def by_if_index(client: Client, entry: Oid) -> Table:
    """A table of ports, under their ifIndex instead of their number."""
    rows, if_indexes = table(client, entry), ports(client)
    return {(if_indexes.get(index[0], -1),): row for index, row in rows.items()}


def forwarding(client: Client) -> tuple[Table, Table, dict[Oid, int]]:
    """Both tables, with each port's ifIndex for its number, and the counts of learned entries."""
    dot1q, dot1d = table(client, dot1qTpFdbEntry), table(client, dot1dTpFdbEntry)
    if_indexes = ports(client) | {0: 0}
    for row in (*dot1q.values(), *dot1d.values()):
        row[2] = if_indexes.get(row.get(2, -1))
    return dot1q, dot1d, client.column(dot1qFdbDynamicCount)


def kernel_forwarding(
    host: Host, hidden: Iterable[str] = ()
) -> tuple[Table, Table, dict[Oid, int]]:
    """What `forwarding` should give."""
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
    counts: dict[Oid, int] = {}
    for database, address, _, port, status in sorted(entries):
        dot1d.setdefault(tuple(address), {1: address, 2: port, 3: status})
        for number in (database, NO_VLAN) if database > LOCAL_VLANS else (database,):
            dot1q.setdefault((number, *address), {2: port, 3: status})
            counts[Oid([number])] = counts.get(Oid([number]), 0) + (status == LEARNED)
    return dot1q, dot1d, counts
