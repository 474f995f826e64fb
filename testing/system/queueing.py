"""Qdiscs and tracked connections: how to make them, and what the kernel says of them."""

import contextlib
import json
import socket
from collections.abc import Iterable
from typing import NamedTuple

from harness import Host, HostError, Unsupported, mib

QUEUE_TABLE = mib.mirrorHealth(9)
CONNTRACK = mib.mirrorHealth(10)
ROOT, INGRESS = 1, 2
#: Nothing ever leaves it but the first packet, so its counters stand still.
STUCK_SHAPER = "tbf rate 8bit burst 1600 limit 8000"
SYSCTLS = "/proc/sys/net/netfilter/nf_conntrack_"


class Queue(NamedTuple):
    """In the order of the table's columns."""

    kind: str
    drops: int
    overlimits: int
    backlog_octets: int
    backlog_packets: int


class Tracking(NamedTuple):
    """In the order of the scalars."""

    entries: int | None
    maximum: int | None
    failed_inserts: int | None
    drops: int | None
    early_drops: int | None


def tc(host: Host, lines: Iterable[str]) -> None:
    try:
        host.run("tc", "-batch", "-", stdin="\n".join(lines) + "\n")
    except HostError as error:
        if "is unknown" in str(error) or "not found" in str(error):
            raise Unsupported(f"this kernel lacks a qdisc or filter: {error}") from error
        raise


def add_link(host: Host, name: str, options: str = "") -> None:
    host.ip(f"""
        link add {name} {options} type veth peer name {name}p
        link set {name}p up
        link set {name} up
    """)


def send_frames(host: Host, link: str, count: int) -> None:
    """Each comes from a socket of its own, which no full queue can block."""
    frame = b"\xff" * 6 + b"\x02" * 6 + b"\x88\xb5" + bytes(986)
    for _ in range(count):
        # The kernel reports a drop as ENOBUFS.
        with host.socket(socket.AF_PACKET, socket.SOCK_RAW) as sender, contextlib.suppress(OSError):
            sender.sendto(frame, (link, 0))


def queues(host: Host) -> dict[tuple[int, int], Queue]:
    """By ifIndex and hook."""
    indexes = {link["ifname"]: link["ifindex"] for link in host.ip_json("link show")}
    return {
        (indexes[qdisc["dev"]], ROOT if qdisc.get("root") else INGRESS): Queue(
            *(qdisc[field] for field in ("kind", "drops", "overlimits", "backlog", "qlen"))
        )
        for qdisc in json.loads(host.run("tc", "-json", "-stats", "qdisc", "show"))
        if qdisc["kind"] != "noqueue" and (qdisc.get("root") or qdisc["parent"] == "ffff:fff1")
    }


def track_connections(host: Host, port: int) -> None:
    """Track only UDP to this port, so that polling adds no entry."""
    rules = f"""
        table ip tracking {{
            chain exempt {{
                type filter hook output priority raw
                udp dport {port} accept
                notrack
            }}
            chain count {{
                type filter hook output priority filter
                ct state new accept
            }}
        }}
    """
    try:
        host.run("nft", "-f", "-", stdin=rules)
    except HostError as error:
        raise Unsupported(f"cannot track connections with nftables: {error}") from error


def open_flows(host: Host, port: int, numbers: range) -> None:
    with host.socket() as receiver, host.socket() as sender:
        receiver.bind(("0.0.0.0", port))
        for number in numbers:
            sender.sendto(b"", (socket.inet_ntoa((0x7F010000 + number).to_bytes(4)), port))


def tracking(host: Host) -> Tracking:
    def total(counter: str) -> int | None:
        try:
            header, *cpus = map(str.split, host.read("/proc/net/stat/nf_conntrack").splitlines())
        except FileNotFoundError:
            return None
        return sum(int(cpu[header.index(counter)], 16) for cpu in cpus)

    entries, maximum = (int(host.read(SYSCTLS + name)) for name in ("count", "max"))
    return Tracking(entries, maximum, total("insert_failed"), total("drop"), total("early_drop"))
