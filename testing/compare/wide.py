"""The tables in which stock loses links with a large ifIndex, as the kernel dictates them."""

from functools import cached_property

from harness import Oid, Value, mib

from .evidence import Entry, Evidence
from .walks import Difference, Walk

TABLES = (
    mib.atTable,
    mib.ipNetToMediaTable,
    mib.ipv6ScopeZoneIndexTable,
    mib.hrNetworkTable,
    mib.ipv6Interfaces,
    mib.ipv6IfTable,
)
# An hrDeviceIndex is the device's type times 2^16 plus a number. Type 22 is past the last.
NETWORK_DEVICES, WIDE_DEVICES = 4 << 16, 22 << 16
NETWORK_DEVICE_TYPE = mib.mib2(25, 3, 1, 4)
NULL_OID = Value("OID", Oid((0, 0)))
UP, DOWN = 1, 2
DEVICE_RUNNING, DEVICE_DOWN = 2, 5
DYNAMIC, STATIC = 3, 4
WIDER_SCOPES = range(3, 14)


def _integer(number: int) -> Value:
    return Value("INTEGER", number)


def _text(text: str) -> Value:
    return Value("STRING", text.encode(errors="surrogateescape"))


def _link_address(text: str) -> Value:
    return Value("STRING", bytes.fromhex(text.replace(":", "")))


def _running(link: Entry) -> bool:
    return "UP" in link["flags"] and "NO-CARRIER" not in link["flags"]


def _arp_rows(neighbour: Entry, index: int) -> Walk:
    address = neighbour["dst"]
    link_address = _link_address(neighbour.get("lladdr", "00" * 6))
    static = "proxy" in neighbour or "PERMANENT" in neighbour["state"]
    return {
        mib.atIfIndex(index, 1, address): _integer(index),
        mib.atPhysAddress(index, 1, address): link_address,
        mib.atNetAddress(index, 1, address): Value("IpAddress", address),
        mib.ipNetToMediaIfIndex(index, address): _integer(index),
        mib.ipNetToMediaPhysAddress(index, address): link_address,
        mib.ipNetToMediaNetAddress(index, address): Value("IpAddress", address),
        mib.ipNetToMediaType(index, address): _integer(STATIC if static else DYNAMIC),
    }


def _ipv6_rows(link: Entry) -> Walk:
    index = link["ifindex"]
    scopes = {entry["scope"] for entry in link["addr_info"] if entry["family"] == "inet6"}
    values: Walk = {}
    if scopes:
        link_address = link.get("address", "") if link["link_type"] == "ether" else ""
        values |= {
            mib.ipv6IfDescr(index): _text(link["ifname"]),
            mib.ipv6IfLowerLayer(index): NULL_OID,
            mib.ipv6IfEffectiveMtu(index): Value("Gauge32", link["mtu"]),
            mib.ipv6IfPhysicalAddress(index): _link_address(link_address),
            mib.ipv6IfAdminStatus(index): _integer(UP if "UP" in link["flags"] else DOWN),
            mib.ipv6IfOperStatus(index): _integer(UP if _running(link) else DOWN),
        }
    if "link" in scopes:
        values[mib.ipv6ScopeZoneIndexLinkLocal(index)] = Value("Gauge32", index)
        for column in WIDER_SCOPES:
            values[mib.ipv6ScopeZoneIndexTable(1, column, index)] = Value("Gauge32", 0)
    return values


def _device_rows(link: Entry, errors: int) -> Walk:
    device = link["ifindex"] + (NETWORK_DEVICES if link["ifindex"] < 2**16 else WIDE_DEVICES)
    if device >= 2**31:
        return {}
    return {
        mib.hrDeviceIndex(device): _integer(device),
        mib.hrDeviceType(device): Value("OID", NETWORK_DEVICE_TYPE),
        mib.hrDeviceDescr(device): _text(f"network interface {link['ifname']}"),
        mib.hrDeviceID(device): NULL_OID,
        mib.hrDeviceStatus(device): _integer(
            DEVICE_RUNNING if "UP" in link["flags"] else DEVICE_DOWN
        ),
        mib.hrDeviceErrors(device): Value("Counter32", errors),
        mib.hrNetworkIfIndex(device): _integer(link["ifindex"]),
    }


class WideJudge:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    @cached_property
    def _wide_indexes(self) -> set[int]:
        return {index for index in self._evidence.indexes.values() if index >= 2**15}

    @cached_property
    def truth(self) -> Walk:
        evidence = self._evidence
        values: Walk = {}
        for link in evidence.machine.ip_json("-stats link show"):
            errors = sum(link["stats64"][direction]["errors"] for direction in ("rx", "tx"))
            values |= _device_rows(link, errors % 2**32)
        for link in evidence.links:
            values |= _ipv6_rows(link)
        count = sum(oid.within(mib.ipv6IfDescr) for oid in values)
        values[mib.ipv6Interfaces(0)] = Value("Gauge32", count)
        for command in ("-4 neigh show proxy", "-4 neigh show"):
            for entry in evidence.machine.ip_json(command):
                resolved = "lladdr" in entry and "NOARP" not in entry["state"]
                if "dev" in entry and (resolved or "proxy" in entry):
                    values |= _arp_rows(entry, evidence.indexes[entry["dev"]])
        return values

    def explains(self, difference: Difference) -> bool:
        oid = difference.oid
        # In stock, the first wide link overflows into the range of the next type of device.
        link_device = oid.within(mib.hrDeviceTable) and (
            oid[-1] >= WIDE_DEVICES or oid[-1] - NETWORK_DEVICES in self._wide_indexes
        )
        concerned = link_device or any(map(oid.within, TABLES))
        return concerned and bool(self._wide_indexes) and difference.patched == self.truth.get(oid)
