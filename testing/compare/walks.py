"""Compare what two agents answer."""

from collections.abc import Iterable
from typing import NamedTuple

from harness import Client, Oid, Value, mib

Walk = dict[Oid, Value]

#: Everything that grows with links, addresses, routes or neighbours, and the scalars about it.
SUBTREES = (
    mib.ifNumber,
    mib.ifTable,
    mib.atTable,
    mib.ipAddrTable,
    mib.ipRouteTable,
    mib.ipNetToMediaTable,
    mib.ipForward,
    mib.ipv4InterfaceTableLastChange,
    mib.ipv4InterfaceTable,
    mib.ipv6InterfaceTableLastChange,
    mib.ipv6InterfaceTable,
    mib.ipIfStatsTableLastChange,
    mib.ipIfStatsTable,
    mib.ipAddressPrefixTable,
    mib.ipAddressTable,
    mib.ipNetToPhysicalTable,
    mib.ipv6ScopeZoneIndexTable,
    mib.ipDefaultRouterTable,
    mib.dot3StatsTable,
    mib.hrDeviceTable,
    mib.hrNetworkTable,
    mib.ifMIB,
    mib.ipv6MIB,
)


class Difference(NamedTuple):
    """One instance on which the agents disagree. None stands for an instance that is absent."""

    oid: Oid
    stock: Value | None
    patched: Value | None

    def __repr__(self) -> str:
        stock, patched = (value or "absent" for value in (self.stock, self.patched))
        return f"{mib.name(self.oid)}: stock {stock}, patched {patched}"


def walk(client: Client, roots: Iterable[Oid] = SUBTREES, repetitions: int = 25) -> Walk:
    """The client insists that OIDs increase, so two walks with equal contents had equal order."""
    return {
        oid: value for root in roots for oid, value in client.walk(root, repetitions=repetitions)
    }


def differences(stock: Walk, patched: Walk) -> list[Difference]:
    return sorted(
        Difference(oid, stock.get(oid), patched.get(oid))
        for oid in stock.keys() | patched.keys()
        if stock.get(oid) != patched.get(oid)
    )


def rows(values: Walk, table: Oid) -> dict[Oid, dict[int, Value]]:
    """A table's values by index and column."""
    found: dict[Oid, dict[int, Value]] = {}
    for oid, value in values.items():
        if oid.within(table):
            found.setdefault(index_of(oid, table), {})[oid[len(table) + 1]] = value
    return found


def index_of(oid: Oid, table: Oid) -> Oid:
    return Oid(oid[len(table) + 2 :])
