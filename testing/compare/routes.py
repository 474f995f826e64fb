"""Where the route tables differ from stock's, and what the kernel says there."""

import ipaddress
from collections import Counter
from functools import cached_property

from harness import Oid, Value, mib
from harness.views import take

from .addresses import inet_address
from .evidence import Entry, Evidence
from .walks import Difference, Walk, index_of, rows

IPV6 = 2
TABLE = mib.inetCidrRouteTable
POLICY_OFFSET = (
    19  # After the type, length and 16 octets of the destination, and its prefix length.
)


def _network(hop: Entry, everything: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network:
    return ipaddress.ip_network(everything if hop["dst"] == "default" else hop["dst"])


def _ipv6_index(hop: Entry) -> Oid:
    network = _network(hop, "::/0")
    policy: tuple[int, ...] = (0, 0, hop["ifindex"], int(hop["table"]), hop["metric"])
    if "from" in hop:
        source = ipaddress.ip_network(hop["from"])
        policy += (source.prefixlen, *source[0].packed)
    destination, next_hop = (inet_address(str(a)) for a in (network[0], hop.get("gateway", "::")))
    return Oid()(destination, network.prefixlen, len(policy), policy, next_hop)


def _ipv6_rows_without_policy(values: Walk) -> dict[Oid, object]:
    return {
        index: (index[:POLICY_OFFSET], take(Oid(index[POLICY_OFFSET:]))[1], *columns.items())
        for index, columns in rows(values, TABLE).items()
        if index[0] == IPV6
    }


class RouteJudge:
    """Each method says whether a difference is of its kind, and the patched value the kernel's."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    @cached_property
    def _renumbered(self) -> set[Oid]:
        """Indexes of the rows that both agents have equally often, policy aside."""
        stock = _ipv6_rows_without_policy(self._evidence.stock)
        patched = _ipv6_rows_without_policy(self._evidence.patched)
        in_stock, in_patched = Counter(stock.values()), Counter(patched.values())
        true_indexes = set(map(_ipv6_index, self._evidence.hops(6, "all")))
        candidates = stock | {i: row for i, row in patched.items() if i in true_indexes}
        return {index for index, row in candidates.items() if in_stock[row] == in_patched[row]}

    @cached_property
    def _ipv4_links(self) -> set[tuple[str, int]]:
        hops = self._evidence.hops(4, "main")
        return {(str(_network(hop, "0.0.0.0/0")[0]), hop["ifindex"]) for hop in hops}

    def policy(self, difference: Difference) -> bool:
        oid, stock, patched = difference
        one_sided = stock is None or patched is None
        return one_sided and oid.within(TABLE) and index_of(oid, TABLE) in self._renumbered

    def count(self, difference: Difference) -> bool:
        return difference.oid == mib.inetCidrRouteNumber(0) and difference.patched == Value(
            "Gauge32", len(rows(self._evidence.patched, TABLE))
        )

    def wide_index(self, difference: Difference) -> bool:
        oid, stock, patched = difference
        if not (oid.within(mib.ipRouteIfIndex) and stock and patched):
            return False
        truncated = stock == Value(patched.type, (patched.value + 2**15) % 2**16 - 2**15)
        destination = str(index_of(oid, mib.ipRouteTable))[1:]
        return truncated and (destination, patched.value) in self._ipv4_links
