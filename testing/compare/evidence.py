"""What a difference is judged by: both walks, and the kernel's own view."""

import time
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from harness import Machine

from .walks import Walk

Entry = dict[str, Any]


@dataclass
class Evidence:
    """The kernel is asked when first needed, so after both walks."""

    machine: Machine
    stock: Walk = field(repr=False)
    patched: Walk = field(repr=False)
    #: By time.monotonic(), before either agent started.
    began: float

    @property
    def seconds(self) -> float:
        """No clock in an answer can have run for longer."""
        return time.monotonic() - self.began

    @cached_property
    def links(self) -> list[Entry]:
        """Links in the order of their indexes, each with its `addr_info`."""
        return sorted(self.machine.ip_json("addr show"), key=lambda link: int(link["ifindex"]))

    @cached_property
    def indexes(self) -> dict[str, int]:
        return {link["ifname"]: link["ifindex"] for link in self.links}

    @cached_property
    def addresses(self) -> list[Entry]:
        """Addresses in the kernel's order, each with its link's `ifindex` and `ifname`."""
        return [
            address | {"ifindex": link["ifindex"], "ifname": link["ifname"]}
            for link in self.links
            for address in link["addr_info"]
        ]

    def hops(self, family: int, table: str) -> list[Entry]:
        """One entry for each hop of each route, with the hop's `ifindex` and a numeric `table`."""
        objects: dict[int, Entry] = {}

        def hops_of(route: Entry) -> list[Entry]:
            if "nhid" not in route:
                return list(route.get("nexthops", [route]))
            if not objects:
                objects.update({entry["id"]: entry for entry in self.machine.ip_json("nexthop")})
            target = objects[route["nhid"]]
            return [objects[member["id"]] for member in target.get("group", [target])]

        return [
            route | hop | {"ifindex": self.indexes.get(hop.get("dev", ""), 0)}
            for route in self.machine.ip_json(f"-{family} -details -N route show table {table}")
            for hop in hops_of(route)
        ]
