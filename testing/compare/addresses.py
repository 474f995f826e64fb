"""The address tables as the kernel's view dictates them, and the addresses that stock misreads."""

import ipaddress
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from harness import Oid, Value, mib
from harness.views import take_address

from .evidence import Entry, Evidence
from .walks import Difference, Walk, index_of

FOREVER = 2**32 - 1
UNICAST, BROADCAST = 1, 3
MANUAL, WELL_KNOWN, LINK_LAYER, ROUTER_ADVERTISEMENT, RANDOM = 2, 3, 5, 5, 6
PREFERRED, DEPRECATED, UNKNOWN, TENTATIVE = 1, 2, 5, 6
VOLATILE, PERMANENT = 2, 4
ACTIVE = TRUE = 1
FALSE = 2
# With "permanent", these are the flags that fit the one byte in /proc/net/if_inet6.
FLAGS = {"temporary", "nodad", "optimistic", "dadfailed", "home", "deprecated", "tentative"}
LIFETIMES = (mib.ipAddressPrefixAdvPreferredLifetime, mib.ipAddressPrefixAdvValidLifetime)
STAMPS = (mib.ipAddressCreated, mib.ipAddressLastChanged)


class Traits(NamedTuple):
    origin: int
    prefix_origin: int
    status: int = PREFERRED
    lifetimes: tuple[int, int] = (FOREVER, FOREVER)


def _traits(entry: Entry) -> Traits:
    link_local = ipaddress.ip_address(entry["local"]).is_link_local
    if entry["family"] == "inet":
        return Traits(RANDOM, WELL_KNOWN) if link_local else Traits(MANUAL, MANUAL)
    flags = FLAGS & entry.keys() | (set() if "dynamic" in entry else {"permanent"})
    status = UNKNOWN
    if not flags or flags & {"permanent", "temporary"}:
        status = PREFERRED
    elif flags & {"deprecated", "tentative"}:
        status = DEPRECATED if "deprecated" in flags else TENTATIVE
    origins = (LINK_LAYER, WELL_KNOWN) if link_local else (MANUAL, MANUAL)
    if not flags or "temporary" in flags:
        origins = (RANDOM if flags else LINK_LAYER, ROUTER_ADVERTISEMENT)
    return Traits(*origins, status, (entry["preferred_life_time"], entry["valid_life_time"]))


def inet_address(address: str) -> Oid:
    """InetAddressType and InetAddress, as part of an index."""
    octets = ipaddress.ip_address(address).packed
    return Oid((1 if len(octets) == 4 else 2, len(octets), *octets))


def _legacy_row(entry: Entry) -> Walk:
    address = entry["local"]
    mask = ipaddress.ip_network((0, entry["prefixlen"])).netmask
    broadcast = int(ipaddress.ip_address(entry.get("broadcast", 0)))
    return {
        mib.ipAdEntAddr(address): Value("IpAddress", address),
        mib.ipAdEntIfIndex(address): Value("INTEGER", entry["ifindex"]),
        mib.ipAdEntNetMask(address): Value("IpAddress", str(mask)),
        mib.ipAdEntBcastAddr(address): Value("INTEGER", broadcast & 1),
    }


def _row_and_prefix(address: str, kind: int, entry: Entry) -> Walk:
    network = ipaddress.ip_network((address, entry["prefixlen"]), strict=False)
    index = inet_address(address)
    prefix = Oid()(entry["ifindex"], inet_address(str(network[0])), network.prefixlen)
    traits = _traits(entry)
    integers = {
        mib.ipAddressIfIndex(index): entry["ifindex"],
        mib.ipAddressType(index): kind,
        mib.ipAddressOrigin(index): traits.origin,
        mib.ipAddressStatus(index): traits.status,
        mib.ipAddressRowStatus(index): ACTIVE,
        mib.ipAddressStorageType(index): PERMANENT if traits.origin == LINK_LAYER else VOLATILE,
        mib.ipAddressPrefixOrigin(prefix): traits.prefix_origin,
        mib.ipAddressPrefixOnLinkFlag(prefix): TRUE,
        mib.ipAddressPrefixAutonomousFlag(prefix): FALSE,
    }
    return {
        **{oid: Value("INTEGER", number) for oid, number in integers.items()},
        **{column(index): Value("TimeTicks", 0) for column in STAMPS},
        mib.ipAddressPrefix(index): Value("OID", mib.ipAddressPrefixOrigin(prefix)),
        **{
            column(prefix): Value("Gauge32", seconds)
            for column, seconds in zip(LIFETIMES, traits.lifetimes, strict=True)
        },
    }


def address_tables(addresses: list[Entry]) -> Walk:
    """ipAddrTable, ipAddressTable and ipAddressPrefixTable of an agent that has just started.

    An IPv4 address belongs to the first link that has it, an IPv6 address to the last, and a
    prefix to its lowest address.
    """
    values: Walk = {}
    owners: dict[Oid, tuple[str, int, Entry]] = {}
    for entry in addresses:
        for key, kind in (("broadcast", BROADCAST), ("local", UNICAST)):
            if key in entry:
                index = inet_address(entry[key])
                if index not in owners or entry["family"] == "inet6":
                    owners[index] = (entry[key], kind, entry)
    for entry in reversed(addresses):
        if entry["family"] == "inet":
            values |= _legacy_row(entry)
    for index in sorted(owners, reverse=True):
        values |= _row_and_prefix(*owners[index])
    return values


class AddressJudge:
    """Each method says whether a difference is of its kind, and the patched value the kernel's."""

    def __init__(self, evidence: Evidence) -> None:
        entries = evidence.addresses
        self._evidence = evidence
        self._seconds = evidence.seconds
        self._truth = address_tables(entries)
        self._mislabelled = {
            entry["local"]
            for entry in entries
            if entry.get("label", entry["ifname"]).split(":")[0] != entry["ifname"]
        }
        self._broadcast = {entry["broadcast"] for entry in entries if "broadcast" in entry}
        owners = Counter(entry["local"] for entry in entries if entry["family"] == "inet6")
        self._shared = {address for address, count in owners.items() if count > 1}
        self._wide = {entry["local"] for entry in entries if entry["ifindex"] >= 2**15}
        self._prefix_members: dict[Oid, set[str]] = defaultdict(set)
        for oid, value in (*evidence.stock.items(), *evidence.patched.items()):
            if oid.within(mib.ipAddressPrefix):
                prefix = index_of(value.value, mib.ipAddressPrefixTable)
                self._prefix_members[prefix] |= self._subjects(oid)

    def _subjects(self, oid: Oid) -> set[str]:
        """The addresses from which this instance is made."""
        if oid.within(mib.ipAddrTable):
            return {str(index_of(oid, mib.ipAddrTable))[1:]}
        if oid.within(mib.ipAddressTable):
            return {take_address(index_of(oid, mib.ipAddressTable))[0]}
        if oid.within(mib.ipAddressPrefixTable):
            return self._prefix_members[index_of(oid, mib.ipAddressPrefixTable)]
        return set()

    def is_true(self, difference: Difference) -> bool:
        oid, _, seen = difference
        truth = self._truth.get(oid)
        if seen is None or truth is None or seen.type != truth.type:
            return seen == truth
        if any(map(oid.within, STAMPS)):
            return bool(seen.value <= 100 * self._seconds)
        if any(map(oid.within, LIFETIMES)) and truth.value not in (0, FOREVER):
            return bool(0 <= seen.value - truth.value <= self._seconds + 1)
        return seen == truth

    def _concerns(self, difference: Difference, addresses: set[str]) -> bool:
        return bool(self._subjects(difference.oid) & addresses) and self.is_true(difference)

    @cached_property
    def _hidden_ipv4_links(self) -> Walk:
        """ipv4InterfaceTable's rows for the links whose IPv4 addresses all have a foreign label."""
        rows: Walk = {}
        for link in self._evidence.links:
            own = {entry["local"] for entry in link["addr_info"] if entry["family"] == "inet"}
            if own and own <= self._mislabelled:
                setting = f"/proc/sys/net/ipv4/neigh/{link['ifname']}/retrans_time_ms"
                milliseconds = int(self._evidence.machine.run("cat", setting))
                index, status = link["ifindex"], 1 if "UP" in link["flags"] else 2
                rows[mib.ipv4InterfaceReasmMaxSize(index)] = Value("INTEGER", 65535)
                rows[mib.ipv4InterfaceEnableStatus(index)] = Value("INTEGER", status)
                rows[mib.ipv4InterfaceRetransmitTime(index)] = Value("Gauge32", milliseconds)
        return rows

    def label(self, difference: Difference) -> bool:
        if difference.oid.within(mib.ipv4InterfaceTable) and difference.stock is None:
            return difference.patched == self._hidden_ipv4_links.get(difference.oid)
        return self._concerns(difference, self._mislabelled)

    def broadcast(self, difference: Difference) -> bool:
        return self._concerns(difference, self._broadcast)

    def shared(self, difference: Difference) -> bool:
        return self._concerns(difference, self._shared)

    def lifetime(self, difference: Difference) -> bool:
        unread = difference.stock == Value("Gauge32", 0)
        return unread and any(map(difference.oid.within, LIFETIMES)) and self.is_true(difference)

    def wide_index(self, difference: Difference) -> bool:
        return difference.oid.within(mib.ipAddrTable) and self._concerns(difference, self._wide)
