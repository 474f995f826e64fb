"""Dense hosts, built to a shape."""

import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address

from harness import Host
from harness.machine import system_path

from .tools import ROUTEGEN

GROUP = 1
FIRST_ADDRESS = IPv4Address("10.0.0.1")
SUBNET_SIZE = 16
#: The IPv6 routes leave by the first link.
ROUTE_BLOCK6, GATEWAY6 = IPv6Address("2a00::"), IPv6Address("2001:db8::2")
#: Half of the IPv4 routes leave by each of the first two links.
ROUTE_BLOCKS = (IPv4Address("32.0.0.0"), IPv4Address("80.0.0.0"))


@dataclass(frozen=True)
class Shape:
    links: int
    addresses_a_link: int = 1
    neighbours_a_link: int = 0
    routes: int = 0
    routes6: int = 0
    taps: bool = False

    @property
    def addresses(self) -> int:
        return self.links * self.addresses_a_link

    def __str__(self) -> str:
        parts = {
            "taps" if self.taps else "links": self.links,
            "addresses": self.addresses,
            "neighbours": self.links * self.neighbours_a_link,
            "IPv4 routes": self.routes,
            "IPv6 routes": self.routes6,
        }
        return ", ".join(f"{count:,} {name}" for name, count in parts.items() if count)


EMPTY = Shape(links=10)


def veth_pairs(prefix: str, numbers: range, group: int) -> Iterator[str]:
    """`ip` commands that make the numbered links, and bring them up."""
    for number in numbers[::2]:
        near, far = f"{prefix}{number}", f"{prefix}{number + 1}"
        yield f"link add {near} group {group} up type veth peer name {far} group {group}"
        yield f"link set {far} up"


class DenseHost(Host):
    """Links v0, v1 and so on, in pairs. IPv6 stays off, since the kernel would crawl."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(ipv6=False)
        self.shape = shape
        self._has_addresses = False
        try:
            self._add_links()
            self.restore_addresses()
            self._add_neighbours()
            self._add_routes()
        except BaseException:
            super().close()
            raise

    def close(self) -> None:
        """Empty the host first, or the kernel would do it in the background of the next run."""
        try:
            # The kernel scans every route for each link that goes while it still has one.
            self.ip("link set v0 down\nlink set v1 down")
            self.remove_addresses()
            self.ip(f"link del group {GROUP}")
        finally:
            super().close()

    def address(self, link: int, nth: int = 0) -> IPv4Address:
        return FIRST_ADDRESS + (link + nth * self.shape.links) * SUBNET_SIZE

    def gateway(self, link: int) -> IPv4Address:
        return self.address(link) + 1

    def _add_links(self) -> None:
        numbers = range(self.shape.links)
        if self.shape.taps:
            self.ip(f"tuntap add v{n} mode tap\nlink set v{n} group {GROUP} up" for n in numbers)
        else:
            self.ip(veth_pairs("v", numbers, GROUP))

    def _change_addresses(self, verb: str) -> None:
        self.ip(
            f"addr {verb} {self.address(link, nth)}/28 dev v{link}"
            for link in range(self.shape.links)
            for nth in range(self.shape.addresses_a_link)
        )

    def _add_neighbours(self) -> None:
        self.ip(
            f"neigh add {self.gateway(link) + n} lladdr 02:00:00:00:00:{n + 1:02x} dev v{link}"
            for link in range(self.shape.links)
            for n in range(self.shape.neighbours_a_link)
        )

    def _add_routes(self) -> None:
        if self.shape.routes:
            self.fill_route_block(0)
            self.fill_route_block(1)
        if self.shape.routes6:
            self.sysctl("net/ipv6/conf/v0/disable_ipv6", 0)
            self.ip("addr add 2001:db8::1/64 dev v0 nodad")
            self.run(ROUTEGEN, "fill", str(ROUTE_BLOCK6), str(self.shape.routes6), str(GATEWAY6))

    def route_block(self, link: int) -> list[str]:
        """The routes that leave by link 0 or 1, as routegen's arguments."""
        return [str(ROUTE_BLOCKS[link]), str(self.shape.routes // 2), str(self.gateway(link))]

    def fill_route_block(self, link: int) -> None:
        self.run(ROUTEGEN, "fill", *self.route_block(link))

    def remove_addresses(self) -> None:
        if self._has_addresses:
            self._change_addresses("del")
        self._has_addresses = False

    def restore_addresses(self) -> None:
        if not self._has_addresses:
            self._change_addresses("add")
        self._has_addresses = True

    def spawn(self, *argv: str, stdout: int = subprocess.DEVNULL) -> subprocess.Popen[str]:
        command = self.command(argv)
        return subprocess.Popen(command, stdout=stdout, text=True, env={"PATH": system_path()})

    def time_dump(self, command: str) -> float:
        """The best of three runs of an `ip` command whose output is thrown away."""
        times = []
        for _ in range(3):
            start = time.monotonic()
            if status := self.spawn("ip", *command.split()).wait():
                raise subprocess.CalledProcessError(status, f"ip {command}")
            times.append(time.monotonic() - start)
        return min(times)
