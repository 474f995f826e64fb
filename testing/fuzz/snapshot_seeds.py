"""Writes a well-formed input for each reader of fuzz_snapshots.c into a directory."""

import struct
import sys
from pathlib import Path

RTM_NEWLINK, SOCK_DIAG_BY_FAMILY, RTM_NEWQDISC = 16, 20, 36
IFLA_LINK, IFLA_MASTER, IFLA_LINKINFO, IFLA_AF_SPEC, IFLA_LINK_NETNSID = 5, 10, 18, 26, 37
KIND, PORT_KIND = 1, 4
IFLA_BR_VLAN_FILTERING, IFLA_BR_ROOT_PORT, IFLA_BRPORT_NO, IFLA_BRIDGE_VLAN_INFO = 7, 12, 18, 2
IFLA_BOND_MODE, IFLA_BOND_AD_INFO, MODE_8023AD = 1, 23, 4
PVID, RANGE_BEGIN, RANGE_END = 2, 8, 16
RTM_NEWNEIGHTBL, NDTA_CONFIG = 64, 5
TCA_KIND, TCA_STATS2, TCA_STATS_QUEUE, TC_H_ROOT = 1, 7, 3, 0xFFFFFFFF


def attribute(kind: int, *parts: bytes) -> bytes:
    payload = b"".join(parts)
    return struct.pack("HH", 4 + len(payload), kind) + payload + bytes(-len(payload) % 4)


def number(kind: int, value: int) -> bytes:
    return attribute(kind, struct.pack("I", value))


def message(kind: int, *parts: bytes) -> bytes:
    payload = b"".join(parts)
    return struct.pack("IH10x", 16 + len(payload), kind) + payload


def link(index: int, *attributes: bytes) -> bytes:
    return message(RTM_NEWLINK, struct.pack("4xI8x", index), *attributes)


def role(kind: int, name: bytes, *data: bytes) -> bytes:
    return attribute(IFLA_LINKINFO, attribute(kind, name + b"\0"), attribute(kind + 1, *data))


def vlans(*items: tuple[int, int]) -> bytes:
    infos = (attribute(IFLA_BRIDGE_VLAN_INFO, struct.pack("HH", *item)) for item in items)
    return attribute(IFLA_AF_SPEC, *infos)


BRIDGE = role(KIND, b"bridge", number(IFLA_BR_VLAN_FILTERING, 1), number(IFLA_BR_ROOT_PORT, 1))
BRIDGE_PORT = role(PORT_KIND, b"bridge", number(IFLA_BRPORT_NO, 1))
BOND = role(KIND, b"bond", number(IFLA_BOND_MODE, MODE_8023AD), attribute(IFLA_BOND_AD_INFO))
VLANS = vlans((PVID, 1), (RANGE_BEGIN, 10), (RANGE_END, 20))
QUEUE = attribute(TCA_STATS2, attribute(TCA_STATS_QUEUE, bytes(20)))

#: In the order of the readers.
SEEDS = [
    link(2, BRIDGE)
    + link(3, number(IFLA_MASTER, 2), BRIDGE_PORT, VLANS)
    + link(4, BOND)
    + link(5, role(PORT_KIND, b"bond", number(1, 0))),
    message(RTM_NEWQDISC, struct.pack("4xI4xI4x", 2, TC_H_ROOT), attribute(TCA_KIND, b"fq"), QUEUE),
    link(2, number(IFLA_LINK, 3), number(IFLA_LINK_NETNSID, 0), role(KIND, b"veth")),
    message(SOCK_DIAG_BY_FAMILY, bytes(range(72))),
    b"  sl  local_address\n 0: 0100007F:0016 00000000:0000 0A 0:0 00:0 0 0 0 1234\n",
    b"entries insert_failed drop early_drop\n00000001 00000002 00000003 00000004\n",
    b"Ip: Forwarding DefaultTTL\nIp: 1 64\nIp6OutForwDatagrams 1\n"
    b"Icmp6InType1 2\nIcmp6InType128 3\nIcmp6OutType129 3\n",
    b"1 2 3 0 0 0 0 0 0 0 0 0 5\n",
    message(RTM_NEWNEIGHTBL, bytes(4), attribute(NDTA_CONFIG, bytes(32))),
    b"1\t0\t2\n",
    b"some avg10=0.01 avg60=0.02 avg300=0.03 total=4\n",
]

if __name__ == "__main__":
    for reader, seed in enumerate(SEEDS):
        Path(sys.argv[1], f"snapshot{reader}").write_bytes(bytes([reader]) + seed)
