"""OIDs that no walk would ask for: partial, over-long and out-of-range indexes."""

from collections.abc import Callable, Iterator

from compare.walks import SUBTREES, Walk, rows
from harness import Oid, Varbind, mib

LARGEST = 2**32 - 1
# The walk takes the last four as parts of wider subtrees.
TABLES = [root for root in SUBTREES if mib.name(root).endswith("Table")]
TABLES += [mib.ifXTable, mib.ipCidrRouteTable, mib.inetCidrRouteTable, mib.ipv6IfTable]
SCALARS = [mib.ifNumber, mib.ifTableLastChange, mib.inetCidrRouteNumber, mib.ipv6Interfaces]


def _bent(index: Oid) -> Iterator[tuple[int, ...]]:
    yield from (index, (*index, 0), (*index, LARGEST), (*index, *[1] * 40))
    for position, number in enumerate(index):
        before, after = index[:position], index[position + 1 :]
        yield before
        # The numbers that equal the true one once cut to 8 or 16 bits are the treacherous ones.
        for other in (0, number - 1, number + 1, number + 2**8, number + 2**16, 2**31, LARGEST):
            if 0 <= other <= LARGEST:
                yield from ((*before, other), (*before, other, *after))


def around(values: Walk) -> list[Oid]:
    """Probes around the first, the last and a few other rows of each table in a walk."""
    probes = {scalar(suffix) for scalar in SCALARS for suffix in ("", "0", "1", "0.0")}
    for table in TABLES:
        found = rows(values, table)
        indexes = sorted(found) or [Oid((1,))]
        columns = sorted({column for row in found.values() for column in row}) or [1]
        probes |= {table, table(0), table(1), table(2), table(2, 1), table(1, LARGEST)}
        for column in range(columns[-1] + 3):
            probes |= {table(1, column), table(1, column, indexes[0])}
            probes |= {table(1, column, indexes[-1])}
        for index in indexes[:: len(indexes) // 5 + 1]:
            probes |= {table(1, columns[0], bent) for bent in _bent(index)}
        probes |= {table(1, columns[-1], bent) for bent in _bent(indexes[-1])}
    return sorted(probes)


def ask(request: Callable[..., list[Varbind]], oids: list[Oid]) -> dict[Oid, Varbind]:
    """The answers of `request` by question, asked as many at a time as the tools allow."""
    chunks = (oids[start : start + 120] for start in range(0, len(oids), 120))
    answers = (varbind for chunk in chunks for varbind in request(*chunk))
    return dict(zip(oids, answers, strict=True))
