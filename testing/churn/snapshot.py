"""The kernel's links, addresses, routes and neighbours, as `ip -json` prints them."""

import ipaddress
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from harness import Host

Entry = dict[str, Any]
Ip = ipaddress.IPv4Address | ipaddress.IPv6Address
Network = ipaddress.IPv4Network | ipaddress.IPv6Network

IP = ("ip", "-json", "-Numeric", "-details", "-force", "-batch", "-")
# Each is answered in one line, but the last not at all by an old kernel.
QUESTIONS = """\
link show
address show
route show table all
neighbour show nud all
neighbour show proxy
nexthop show
"""

MAIN_TABLE = 254
# rtm_type
UNICAST, LOCAL, BROADCAST, ANYCAST, MULTICAST, BLACKHOLE, UNREACHABLE, PROHIBIT, THROW = range(
    1, 10
)
ADDRESS_FLAGS = (
    *("temporary", "nodad", "optimistic", "dadfailed", "home", "deprecated", "tentative"),
    "dynamic",
)


@dataclass(frozen=True)
class Link:
    index: int
    name: str
    kind: str
    hardware_type: int
    hardware_address: bytes
    mtu: int
    flags: frozenset[str]
    state: str
    promiscuity: int
    alias: str
    master: int | None
    parent: int | None
    has_device: bool


@dataclass(frozen=True)
class Address:
    link: int
    local: Ip
    prefix_length: int
    broadcast: Ip | None
    flags: frozenset[str]


@dataclass(frozen=True)
class Hop:
    link: int
    gateway: Ip | None


@dataclass(frozen=True)
class Route:
    destination: Network
    source: Network | None
    table: int
    kind: int
    protocol: int
    tos: int
    metric: int
    hops: tuple[Hop, ...]
    uses_object: bool
    #: RTA_GATEWAY, which a dump gives only for a single hop of the route's own family.
    plain_gateway: Ip | None
    expires: bool


@dataclass(frozen=True)
class Neighbour:
    link: int
    address: Ip
    hardware_address: bytes
    state: str
    external: bool


def _octets(text: str) -> bytes:
    """A hardware address. A tunnel's is printed as an IP address."""
    try:
        return ipaddress.ip_address(text).packed
    except ValueError:
        return bytes.fromhex(text.replace(":", ""))


class Snapshot:
    """Every list is in the kernel's own order, which decides who wins a shared row."""

    def __init__(self, host: Host, if_indexes: Mapping[str, int] | None = None) -> None:
        """`if_indexes` takes the place of the kernel's, for the links that it names."""
        output = host.run(*IP, stdin=QUESTIONS, check=False)
        links, addresses, routes, neighbours, proxies, *objects = (
            json.loads(line, strict=False) for line in output.splitlines()
        )
        self.kernel_indexes = {link["ifname"]: link["ifindex"] for link in links}
        self._index_of = self.kernel_indexes | dict(if_indexes or {})
        for link in (*links, *addresses):
            link["ifindex"] = self._index_of.get(link["ifname"], 0)
        # Of two links with one address, the first is the one with the lower ifIndex.
        addresses.sort(key=lambda link: link["ifindex"] if if_indexes else 0)
        self._objects = {entry["id"]: entry for answer in objects for entry in answer}
        self.links = [self._link(link) for link in links]
        self.addresses = [
            self._address(link, one) for link in addresses for one in link["addr_info"]
        ]
        self.routes = [self._route(entry) for entry in routes]
        self.routes += self._between_ipv6_hops(host)
        self.neighbours = [self._neighbour(entry) for entry in neighbours + proxies]

    def _link(self, entry: Entry) -> Link:
        return Link(
            index=entry["ifindex"],
            name=entry["ifname"],
            kind=entry.get("linkinfo", {}).get("info_kind", ""),
            hardware_type=int(entry["link_type"].strip("[]")),
            hardware_address=_octets(entry.get("address", "")),
            mtu=entry["mtu"],
            flags=frozenset(entry["flags"]),
            state=entry["operstate"],
            promiscuity=entry["promiscuity"],
            alias=entry.get("ifalias", ""),
            master=self._index_of.get(entry.get("master")),
            parent=self._index_of.get(entry.get("link")),
            has_device="parentdev" in entry,
        )

    def _address(self, link: Entry, entry: Entry) -> Address:
        return Address(
            link=link["ifindex"],
            local=ipaddress.ip_address(entry["local"]),
            prefix_length=entry["prefixlen"],
            broadcast=ipaddress.ip_address(entry["broadcast"]) if "broadcast" in entry else None,
            flags=frozenset(flag for flag in ADDRESS_FLAGS if entry.get(flag)),
        )

    def _hops(self, entry: Entry) -> list[Hop]:
        """The hops of a route, of one of its `nexthops`, or of a nexthop object."""
        if "nhid" in entry:
            return self._hops(self._objects.get(entry["nhid"], {}))
        if "group" in entry:
            return [hop for member in entry["group"] for hop in self._hops({"nhid": member["id"]})]
        if "nexthops" in entry:
            return [hop for member in entry["nexthops"] for hop in self._hops(member)]
        gateway = entry.get("gateway") or entry.get("via", {}).get("host")
        link = self._index_of.get("lo" if "blackhole" in entry else entry.get("dev"), 0)
        return [Hop(link, ipaddress.ip_address(gateway) if gateway else None)]

    def _route(self, entry: Entry) -> Route:
        # Only IPv6 routes have a router preference.
        everything = "::/0" if "pref" in entry else "0.0.0.0/0"
        return Route(
            destination=ipaddress.ip_network(entry["dst"].replace("default", everything)),
            source=ipaddress.ip_network(entry["from"]) if "from" in entry else None,
            table=int(entry["table"]),
            kind=int(entry["type"]),
            protocol=int(entry["protocol"]),
            tos=int(entry.get("tos", "0"), 0),
            metric=entry.get("metric", 0),
            hops=tuple(self._hops(entry)),
            uses_object="nhid" in entry,
            plain_gateway=ipaddress.ip_address(entry["gateway"]) if "gateway" in entry else None,
            expires="expires" in entry,
        )

    def _between_ipv6_hops(self, host: Host) -> list[Route]:
        """On 5.10 and 6.1 a dump jumps over the routes between the hops of a multipath route.

        /proc has them, without table or protocol, which are taken to be the multipath route's.
        """
        around = {
            (route.destination, route.metric): route
            for route in self.routes
            if route.destination.version == 6 and len(route.hops) > 1 and not route.uses_object
        }
        dumped = {(one.destination, one.metric, hop) for one in self.routes for hop in one.hops}
        skipped = []
        for line in host.read("/proc/net/ipv6_route").splitlines() if around else ():
            address, length, _, _, gateway, metric, _, _, _, *name = line.split()
            key = ipaddress.IPv6Network((int(address, 16), int(length, 16))), int(metric, 16)
            hop = Hop(self._index_of.get("".join(name), 0), None)
            if key in around and not int(gateway, 16) and (*key, hop) not in dumped:
                skipped.append(replace(around[key], hops=(hop,), expires=False))
        return skipped

    def _neighbour(self, entry: Entry) -> Neighbour:
        link = self._index_of.get(entry.get("dev"), 0)
        # `ip` prints a stray octet where the link has no hardware addresses.
        addressed = any(one.index == link and one.hardware_address for one in self.links)
        return Neighbour(
            link=link,
            address=ipaddress.ip_address(entry["dst"]),
            hardware_address=_octets(entry.get("lladdr", "")) if addressed else b"",
            state="PROXY" if "proxy" in entry else entry.get("state", ["NONE"])[0],
            external="extern_learn" in entry,
        )
