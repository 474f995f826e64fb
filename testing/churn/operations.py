"""Random changes to a host's network, as lines of `ip -batch`.

Names, prefixes and metrics come from small pools, so that they collide often.
The generator never looks at the kernel, so a seed always gives the same lines.
It keeps only a rough idea of what exists, and the kernel refuses some lines.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")

#: The namespaces that a script names: the agent's, and one to move links to.
HOME, AWAY = "home", "away"
ON_AWAY = f"netns exec {AWAY} ip "

BASIC_KINDS = ("veth", "bridge", "ifb", "macvlan", "vxlan", "tap", "tun")
DENSE_HOST_KINDS = ("vlan", "bond", "vrf", "dummy")
MASTER_KINDS = ("bridge", "bond", "vrf")
STACKED_KINDS = ("macvlan", "vlan")
CARRYING_KINDS = ("veth", "ifb", "vxlan", "dummy", "vlan")

NAMES = [f"n{number}" for number in range(12)]
MOST_LINKS = 8
SUBNETS = range(1, 5)
PREFIXES = {
    4: ("0.0.0.0/0", "198.51.100.0/24", "198.51.100.0/25", "203.0.113.7/32", "10.1.0.0/24"),
    6: ("::/0", "2001:db8:100::/48", "2001:db8:100::/64", "2001:db8:200::7/128"),
}
PROTOCOLS = ("static", "bgp", "ospf", "isis", "rip", "dhcp", "zebra")
SETTINGS = (
    "net/ipv4/nexthop_compat_mode",
    "net/ipv4/conf/all/promote_secondaries",
    "net/ipv4/conf/all/ignore_routes_with_linkdown",
    "net/ipv6/conf/all/keep_addr_on_down",
    "net/ipv6/route/skip_notify_on_dev_down",
)


@dataclass(eq=False)
class Link:
    pool_name: str
    kind: str
    index: int
    subnet: int
    #: The veth peer or lower link that takes this one with it when it goes.
    depends_on: "Link | None" = None
    up: bool = False
    addresses: list[str] = field(default_factory=list)
    objects: set[int] = field(default_factory=set)

    @property
    def name(self) -> str:
        """After a refused line a name may be another link's, but never a tun's if this is none.

        A tun must get no neighbours, since the kernel makes some of them without an event.
        """
        return f"t{self.pool_name}" if self.kind == "tun" else self.pool_name


class Generator:
    """Each operation returns its lines, or none if there is nothing to apply it to."""

    def __init__(self, seed: int, kinds: Sequence[str]) -> None:
        self._random = random.Random(seed)
        self._kinds = kinds
        self._links: list[Link] = []
        self._away: list[Link] = []
        self._last_index = 100
        self._routes: list[tuple[int, str, str]] = []
        self._neighbours: list[tuple[str, Link]] = []
        self.settings = {name: self._random.randrange(2) for name in SETTINGS}
        self._weights: dict[Callable[[], list[str]], int] = {
            self.add_link: 6,
            self.delete_link: 1,
            self.recreate_link: 2,
            self.rename_link: 2,
            self.move_link: 2,
            self.flap_link: 5,
            self.change_link: 4,
            self.enslave_or_release: 3,
            self.add_address: 10,
            self.delete_address: 4,
            self.add_route: 30,
            self.delete_route: 9,
            self.add_nexthop: 14,
            self.delete_nexthop: 3,
            self.add_neighbour: 4,
            self.delete_neighbour: 2,
        }

    def burst(self) -> list[str]:
        """Lines to run back to back: mostly a few, so that no later resync hides a mistake."""
        wanted = self._pick(1, 2, 3, 4, 6, 20) if self._links else 30
        lines: list[str] = []
        while len(lines) < wanted:
            (operation,) = self._random.choices(list(self._weights), list(self._weights.values()))
            lines += operation() if len(self._links) > 2 else self.add_link()
        return [" ".join(line.split()) for line in lines]

    def _pick(self, *choices: T) -> T:
        return self._random.choice(choices)

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _maybe(self, probability: float, text: str) -> str:
        return text if self._chance(probability) else ""

    def _any_link(self) -> Link:
        return self._pick(*self._links)

    def _up_link(self) -> Link:
        return self._pick(*[link for link in self._links if link.up] or self._links)

    def _free_name(self) -> str:
        taken = {link.pool_name for link in self._links + self._away}
        return self._pick(*[name for name in NAMES if name not in taken])

    def _hardware_address(self) -> str:
        return f"02:00:00:00:00:{self._random.randrange(1, 256):02x}"

    # Links

    def _new_link(self, kind: str, name: str, index: int | None = None) -> Link:
        self._last_index += self._pick(2, 2, 2, 70000)
        self._links.append(
            link := Link(name, kind, index or self._last_index, self._pick(*SUBNETS))
        )
        return link

    def _create(self, name: str, index: int | None = None) -> list[str]:
        lowers = [link for link in self._links if link.kind in ("veth", "bridge", "bond", "dummy")]
        kinds = [kind for kind in self._kinds if lowers or kind not in STACKED_KINDS]
        link = self._new_link(self._pick("veth", *kinds), name, index)
        created = [link]
        line = f"link add name {link.name} index {link.index} type {link.kind}"
        if link.kind in ("tap", "tun"):
            line = f"tuntap add dev {link.name} mode {link.kind}"
        elif link.kind == "veth":
            created.append(peer := self._new_link("veth", self._free_name()))
            link.depends_on, peer.depends_on = peer, link
            line += f" peer name {peer.name} index {peer.index}"
        elif link.kind in STACKED_KINDS:
            link.depends_on = self._pick(*lowers)
            line = line.replace("add", f"add link {link.depends_on.name}", 1)
        number = self._random.randrange(1, 4000)
        line += {"vlan": f" id {number}", "vxlan": f" id {number} dstport 4789"}.get(link.kind, "")
        line += f" table {self._pick(100, 1000)}" if link.kind == "vrf" else ""
        return [line, *(step for one in created for step in self._bring_up(one))]

    def _bring_up(self, link: Link) -> list[str]:
        if self._chance(0.15):
            return []
        link.up = True
        usual = [f"10.{link.subnet}.0.1/24", f"2001:db8:{link.subnet}::1/64"]
        link.addresses += (added := [address for address in usual if self._chance(0.8)])
        return [
            f"link set dev {link.name} up",
            *(f"addr add {one} dev {link.name}" for one in added),
        ]

    def _forget(self, gone: Link) -> None:
        for links in (self._links, self._away):
            if gone in links:
                links.remove(gone)
                for link in [one for one in self._links + self._away if one.depends_on is gone]:
                    self._forget(link)

    def add_link(self) -> list[str]:
        if len(self._links + self._away) >= MOST_LINKS:
            return self.delete_link() if self._chance(0.2) or len(self._links) <= 2 else []
        return self._create(self._free_name())

    def delete_link(self) -> list[str]:
        link = self._pick(*self._links + self._away)
        place = ON_AWAY if link in self._away else ""
        self._forget(link)
        return [f"{place}link del dev {link.name}"]

    def recreate_link(self) -> list[str]:
        self._forget(old := self._any_link())
        same = old.pool_name
        name, index = self._pick((same, None), (same, old.index), (None, old.index))
        return [f"link del dev {old.name}", *self._create(name or self._free_name(), index)]

    def rename_link(self) -> list[str]:
        link = self._any_link()
        old, link.pool_name, link.objects = link.name, self._free_name(), set()
        lines = [f"link set dev {old} down", f"link set dev {old} name {link.name}"]
        return [*lines, f"link set dev {link.name} up"] if link.up else lines

    def move_link(self) -> list[str]:
        if self._away and self._chance(0.7):
            self._links.append(link := self._away.pop(0))
            return [f"{ON_AWAY}link set dev {link.name} netns {HOME}", *self._bring_up(link)]
        link = self._any_link()
        if link.kind in MASTER_KINDS:
            return []
        self._links.remove(link)
        self._away.append(link)
        link.up, link.addresses, link.objects = False, [], set()
        return [f"link set dev {link.name} netns {AWAY}"]

    def flap_link(self) -> list[str]:
        """Also the way to change carrier: a veth's goes with its peer."""
        link = self._pick(*[link for link in self._links if not link.up], self._any_link())
        states = self._pick(["down"], ["down", "up"]) if link.up else ["up"]
        link.up, link.objects = states[-1] == "up", set()
        return [f"link set dev {link.name} {state}" for state in states]

    def change_link(self) -> list[str]:
        change = self._pick(
            f"mtu {self._pick(1200, 1280, 1400, 1500)}",
            f"address {self._hardware_address()}",
            f"promisc {self._pick('on', 'off')}",
            f"carrier {self._pick('on', 'off')}",
            f"alias {self._pick('uplink', 'customer-7')}",
            f"mode {self._pick('dormant', 'default')}",
        )
        return [f"link set dev {self._any_link().name} {change}"]

    def enslave_or_release(self) -> list[str]:
        masters = [link for link in self._links if link.kind in MASTER_KINDS]
        port = self._any_link()
        if not masters or self._chance(0.3):
            return [f"link set dev {port.name} nomaster"]
        master = self._pick(*masters)
        # A bond takes only a link that is down, and brings it up.
        down = [f"link set dev {port.name} down"] if master.kind == "bond" else []
        lines = [*down, f"link set dev {port.name} master {master.name}"]
        if master.kind == "bridge":
            # Veths can close a loop, in which flooded frames would circle for ever.
            no_floods = "flood off mcast_flood off bcast_flood off"
            lines.append(f"link set dev {port.name} type bridge_slave {no_floods}")
        return lines

    # Addresses

    def add_address(self) -> list[str]:
        link = self._any_link()
        subnet = link.subnet if self._chance(0.7) else self._pick(*SUBNETS)
        host = self._pick(1, 5, 6)
        if self._chance(0.55):
            local = f"10.{subnet}.0.{host}"
            peer = f"{local} peer 10.9.{self._pick(1, 2)}.1/32"
            address = self._pick(f"{local}/24", f"{local}/24", f"{local}/28", peer)
            label = self._pick("", "", f"label {link.name}:{host}", "label vip")
            options = f"{self._maybe(0.4, 'brd +')} {label}"
        else:
            local = f"2001:db8:{subnet}::{host}"
            peer = f"{local} peer 2001:db8:9::{host}/128"
            address = self._pick(f"{local}/64", f"{local}/64", f"fe80::{host}/64", peer)
            options = self._maybe(0.5, "nodad")
        lifetime = self._pick("", "", "", "preferred_lft 0", "valid_lft 1 preferred_lft 1")
        lifetime = "valid_lft 900 preferred_lft 1" if self._chance(0.1) else lifetime
        link.addresses.append(address)
        verb = self._pick("add", "replace")
        return [f"addr {verb} {address} dev {link.name} {options} {lifetime}"]

    def delete_address(self) -> list[str]:
        link = self._any_link()
        if not link.addresses:
            return []
        link.addresses.remove(address := self._pick(*link.addresses))
        return [f"addr del {address} dev {link.name}"]

    # Routes

    def _hop(self, version: int, *, direct: float = 0.0) -> str:
        link, host = self._up_link(), self._pick(2, 3)
        if self._chance(direct):
            return f"dev {link.name}"
        if version == 6:
            gateway = self._pick(
                f"fe80::{host}", f"fe80::{host}", f"2001:db8:{link.subnet}::{host}"
            )
            return f"via {gateway} dev {link.name}"
        if self._chance(0.1):
            return f"via inet6 fe80::{host} dev {link.name}"
        return f"via 10.{link.subnet}.0.{host} dev {link.name} {self._maybe(0.8, 'onlink')}"

    def _multipath(self, version: int) -> str:
        hops = dict.fromkeys(self._hop(version) for _ in range(self._pick(2, 3)))
        return " ".join(f"nexthop {hop} {self._maybe(0.2, 'weight 2')}" for hop in hops)

    def _route_key(self, version: int) -> str:
        metric = self._pick("", "", "", "metric 10", "metric 4278198272")
        table = self._maybe(0.1, f"table {self._pick(100, 1000)}")
        selector = self._maybe(0.05, "tos 0x10" if version == 4 else "from 2001:db8:f::/48")
        return f"{self._pick(*PREFIXES[version])} {metric} {table} {selector}"

    def add_route(self) -> list[str]:
        version = self._pick(4, 6)
        key = self._route_key(version)
        if self._routes and self._chance(0.4):
            version, key, _ = self._pick(*self._routes[-8:])
        objects = self._objects(version)
        shape = self._pick(*["single"] * 5, "multipath", "multipath", "object", "object", "discard")
        kind, path = "", self._hop(version, direct=0.25)
        if shape == "multipath":
            path = self._multipath(version)
        elif shape == "object" and objects:
            path = f"nhid {self._pick(*objects)}"
        elif shape == "discard":
            kind, path = self._pick("blackhole", "unreachable", "prohibit"), ""
        source = f"10.{self._up_link().subnet}.0.1" if version == 4 else "2001:db8:1::1"
        options = [
            self._maybe(0.4, f"proto {self._pick(*PROTOCOLS)}"),
            self._maybe(0.1, "mtu 1400"),
            self._maybe(0.1, f"src {source}"),
        ]
        self._routes.append((version, key, path))
        verb = self._pick("add", "append", "append", "prepend", "replace", "replace")
        return [f"route {verb} {kind} {key} {' '.join(options)} {path}"]

    def delete_route(self) -> list[str]:
        if not self._routes:
            return []
        self._routes.remove(route := self._pick(*self._routes[-12:]))
        _, key, path = route
        # Name the whole path, or one hop of it, or leave the choice to the kernel.
        last_hop = path.rpartition("nexthop")[2].replace("weight 2", "")
        named = self._pick(path, last_hop, "")
        known = {link.name for link in self._links}
        return [f"route del {key} {named if set(named.split()) & set(NAMES) <= known else ''}"]

    def _carrying_links(self) -> list[Link]:
        """A nexthop object lives only while its link has carrier."""
        return [
            link
            for link in self._links
            if link.up and link.kind in CARRYING_KINDS and (link.depends_on or link).up
        ]

    def _objects(self, version: int) -> list[int]:
        """Objects 41 to 43 and 61 to 63 are single hops, and 48, 49, 68 and 69 are groups."""
        alive = {number for link in self._carrying_links() for number in link.objects}
        return sorted(number for number in alive if number // 10 == version)

    def _define_object(self, number: int, links: list[Link], path: str) -> list[str]:
        for link in self._links:
            link.objects.discard(number)
        for link in links:
            link.objects.add(number)
        return [f"nexthop replace id {number} {path}"]

    def add_nexthop(self) -> list[str]:
        if not (links := self._carrying_links()):
            return []
        version = self._pick(4, 6)
        singles = [number for number in self._objects(version) if number % 10 < 8]
        if singles and self._chance(0.5):
            members = self._random.sample(singles, self._random.randint(1, len(singles)))
            used = [link for link in links if link.objects.intersection(members)]
            path = "group " + "/".join(map(str, members))
            return self._define_object(10 * version + self._pick(8, 9), used, path)
        link, host = self._pick(*links), self._pick(2, 3)
        path = f"via fe80::{host} dev {link.name}"
        if version == 4:
            via = f"via 10.{link.subnet}.0.{host} dev {link.name} onlink"
            path = self._pick(*[via] * 7, path, f"dev {link.name}", "blackhole")
        return self._define_object(10 * version + self._pick(1, 2, 3), [link], path)

    def delete_nexthop(self) -> list[str]:
        if not (objects := self._objects(self._pick(4, 6))):
            return []
        self._define_object(number := self._pick(*objects), [], "")
        return [f"nexthop del id {number}"]

    # Neighbours

    def add_neighbour(self) -> list[str]:
        link = self._up_link()
        if link.kind == "tun":
            return []
        address = self._pick(f"10.{link.subnet}.0.", "fe80::") + self._pick("8", "9")
        state = self._pick("permanent", "stale", "reachable", "noarp", "noarp extern_learn")
        self._neighbours.append((address, link))
        hardware = self._hardware_address()
        return [f"neigh replace {address} dev {link.name} lladdr {hardware} nud {state}"]

    def delete_neighbour(self) -> list[str]:
        self._neighbours = [entry for entry in self._neighbours if entry[1] in self._links]
        if not self._neighbours:
            return []
        address, link = self._neighbours.pop()
        return [f"neigh del {address} dev {link.name}"]
