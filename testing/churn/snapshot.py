"""The kernel's links, addresses, routes and neighbours, as `ip -json` prints them."""

import ipaddress
from dataclasses import dataclass
from typing import Any

from harness import Host

Entry = dict[str, Any]
Ip = ipaddress.IPv4Address | ipaddress.IPv6Address
Network = ipaddress.IPv4Network | ipaddress.IPv6Network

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
    dead: bool


@dataclass(frozen=True)
class Route:
    destination: Network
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

    def __init__(self, host: Host) -> None:
        links = host.ip_json("-Numeric -details address show")
        self._index_of = {link["ifname"]: link["ifindex"] for link in links}
        self.addresses = [self._address(link, one) for link in links for one in link["addr_info"]]
        # Only `ip link` prints the alias.
        self.links = [self._link(link) for link in host.ip_json("-Numeric -details link show")]

        routes = {
            version: host.ip_json(f"-Numeric -details -{version} route show table all")
            for version in (4, 6)
        }
        self._objects: dict[int, Entry] = {}
        if any("nhid" in route for family in routes.values() for route in family):
            self._objects = {entry["id"]: entry for entry in host.ip_json("nexthop show")}
        self.routes = [self._route(one, version) for version in routes for one in routes[version]]

        neighbours = host.ip_json("neighbour show nud all") + host.ip_json("neighbour show proxy")
        self.neighbours = [self._neighbour(entry) for entry in neighbours]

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
        dead = "dead" in entry.get("flags", ())
        return [Hop(link, ipaddress.ip_address(gateway) if gateway else None, dead)]

    def _route(self, entry: Entry, version: int) -> Route:
        everything = "0.0.0.0/0" if version == 4 else "::/0"
        return Route(
            destination=ipaddress.ip_network(entry["dst"].replace("default", everything)),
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

    def _neighbour(self, entry: Entry) -> Neighbour:
        return Neighbour(
            link=self._index_of.get(entry.get("dev"), 0),
            address=ipaddress.ip_address(entry["dst"]),
            hardware_address=_octets(entry.get("lladdr", "")),
            state="PROXY" if "proxy" in entry else entry.get("state", ["NONE"])[0],
            external="extern_learn" in entry,
        )
