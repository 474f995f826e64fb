"""A router advertisement, for a host with an uplink (Host.add_uplink)."""

import socket
import struct

from harness import Host, wait_until

ROUTER = "fe80::2"
ROUTER_ADVERTISEMENT = 134
ETHERNET_HEADER = bytes.fromhex("333300000001 020000000002 86dd")


def _frame(lifetime: int) -> bytes:
    ends = b"".join(socket.inet_pton(socket.AF_INET6, end) for end in (ROUTER, "ff02::1"))
    body = struct.pack("!BBHBBHII", ROUTER_ADVERTISEMENT, 0, 0, 64, 0, lifetime, 0, 0)
    summed = ends + struct.pack("!II", len(body), socket.IPPROTO_ICMPV6) + body
    checksum = -sum(struct.unpack(f"!{len(summed) // 2}H", summed)) % 0xFFFF
    header = struct.pack("!IHBB", 6 << 28, len(body), socket.IPPROTO_ICMPV6, 255) + ends
    return ETHERNET_HEADER + header + body[:2] + struct.pack("!H", checksum) + body[4:]


def advertise_router(host: Host, lifetime: int) -> None:
    """Make ROUTER a default router on up0, for so many seconds."""
    host.sysctl("net/ipv6/conf/up0/accept_ra", 2)
    with host.socket(socket.AF_PACKET, socket.SOCK_RAW) as wire:
        wire.bind(("wire0", 0))

        def learned() -> bool:
            wire.send(_frame(lifetime))
            return ROUTER in host.run("ip", "-6", "route", "show", "default")

        wait_until(learned, "the kernel to learn of the router")
