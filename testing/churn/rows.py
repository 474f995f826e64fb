"""The form in which the model says what an agent should serve."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from harness.snmp import Oid

from .snapshot import Ip

Index = tuple[int, ...]
Row = dict[Oid, object]

TRUE, FALSE = 1, 2
ACTIVE = 1


@dataclass
class Table:
    """The rows under `root`, each with the values of `columns`.

    An index has more than one acceptable row only where stock's choice rests on
    an order that netlink does not reveal.
    """

    root: Oid
    columns: tuple[Oid, ...]
    rows: dict[Index, list[Row]] = field(default_factory=dict)

    def allow(self, index: Iterable[int], *values: object) -> None:
        self.rows.setdefault(tuple(index), []).append(dict(zip(self.columns, values, strict=True)))

    def add(self, index: Index, *values: object) -> None:
        """Add a row, unless an earlier one has its index."""
        if index not in self.rows:
            self.allow(index, *values)


def scalar(name: Oid, value: object) -> Table:
    table = Table(name, (name,))
    table.add((0,), value)
    return table


def truth(condition: object) -> int:
    return TRUE if condition else FALSE


def inet_address(address: Ip, zone: int | None = None) -> Index:
    """An InetAddressType and InetAddress as part of an index (RFC 4001)."""
    kind = 1 if address.version == 4 else 2
    if zone is None:
        return (kind, len(address.packed), *address.packed)
    return (kind + 2, len(address.packed) + 4, *address.packed, *zone.to_bytes(4))
