"""Compare an agent's walks with the tables that the kernel's state calls for."""

from collections.abc import Callable, Iterator, Sequence
from unittest.mock import ANY

from harness import Agent, Host, indexes, mib
from harness.snmp import Oid, SnmpError
from harness.waiting import DEADLINE, attempts

from . import expected_addresses, expected_links, expected_neighbours, expected_routes
from .rows import Index, Row, Table
from .snapshot import Snapshot
from .walker import Walker

Part = Callable[[Snapshot, bool], list[Table]]

LINKS: Part = expected_links.tables
ADDRESSES: Part = expected_addresses.tables
ROUTES: Part = expected_routes.tables
NEIGHBOURS: Part = expected_neighbours.tables
EVERYTHING = (LINKS, ADDRESSES, ROUTES, NEIGHBOURS)

#: Without it deleted links keep their rows for five minutes, as in stock.
NO_FADEOUT = "interface_fadeout 0\n"
FULL_DETAIL = "netlinkDetail full\n"
SHOWN_DIFFERENCES = 12


class Drift(AssertionError):
    """The agent's tables did not come to equal the kernel's."""

    @property
    def table(self) -> str:
        """The first table that differs."""
        return str(self).splitlines()[1].partition("[")[0]


def served_rows(walker: Walker, table: Table) -> dict[Index, Row]:
    rows: dict[Index, Row] = {}
    for column in table.columns:
        for oid, value in walker.walk(column, repetitions=len(table.rows) + 1):
            rows.setdefault(oid[len(column) :], {})[column] = value
    return rows


def _show(row: Row) -> str:
    return " ".join(f"{mib.name(column)}={value!r}" for column, value in row.items())


def row_differences(served: dict[Index, Row], table: Table) -> Iterator[str]:
    for index in sorted(served.keys() | table.rows.keys()):
        name = f"{mib.name(table.root)}[{'.'.join(map(str, index))}]"
        if index not in served:
            yield f"{name} is missing: {_show(table.rows[index][0])}"
        elif index not in table.rows:
            yield f"{name} is not in the kernel: {_show(served[index])}"
        elif served[index] not in table.rows[index]:
            right = table.rows[index][0]
            wrong = [column for column in right if served[index].get(column) != right[column]]
            yield (
                f"{name} has {_show({column: served[index].get(column) for column in wrong})}, "
                f"not {_show({column: right[column] for column in wrong})}"
            )


def _prefix_differences(walker: Walker, addresses: dict[Index, Row]) -> Iterator[str]:
    """ipAddressPrefixTable holds exactly the prefixes that ipAddressTable points at."""
    depth = len(mib.ipAddressPrefixOrigin)
    table = Table(mib.ipAddressPrefixTable, (mib.ipAddressPrefixOnLinkFlag,))
    for row in addresses.values():
        if isinstance(pointer := row.get(mib.ipAddressPrefix), Oid):
            table.add(pointer[depth:], ANY)
    return row_differences(served_rows(walker, table), table)


def differences(
    walker: Walker, kernel: Snapshot, parts: Sequence[Part] = EVERYTHING, *, full: bool = False
) -> list[str]:
    found: list[str] = []
    for part in parts:
        for table in part(kernel, full):
            served = served_rows(walker, table)
            found += row_differences(served, table)
            if table.root == mib.ipAddressTable:
                found += _prefix_differences(walker, served)
    return found


def _index_tables(kernel: Snapshot, _full: bool) -> list[Table]:
    """netlinkStableIndexes' way from an ifIndex to the kernel's index, and back."""
    there = Table(indexes.KERNEL_INDEX, (indexes.KERNEL_INDEX,))
    back = Table(indexes.IF_INDEX, (indexes.IF_INDEX,))
    for link in kernel.links:
        there.add((link.index,), kernel.kernel_indexes[link.name])
        back.add((kernel.kernel_indexes[link.name],), link.index)
    return [there, back]


def _if_indexes(walker: Walker) -> dict[str, int]:
    names = walker.walk(mib.ifName)
    return {name.decode(): oid[-1] for oid, name in names if isinstance(name, bytes)}


def converges(
    agent: Agent,
    host: Host,
    *parts: Part,
    full: bool = False,
    lasting: bool = False,
    timeout: float = DEADLINE,
) -> Snapshot:
    """Wait until the given parts, or all, equal the kernel's, and return those.

    With `lasting`, each link may have any ifIndex, as long as all tables agree on it.
    """
    parts = (*(parts or EVERYTHING), *([_index_tables] if lasting else []))
    for _ in attempts(timeout):
        agent.check()
        try:
            with Walker(host, agent) as walker:
                kernel = Snapshot(host, _if_indexes(walker) if lasting else None)
                found = differences(walker, kernel, parts, full=full)
        except SnmpError as error:
            # An emulated kernel may miss the deadline for a new link's speed.
            if not agent.value(mib.mirrorRequestsTimedOut(0)):
                raise
            found = [str(error)]
        if not found:
            return kernel
    summary = f"after {timeout:g} s the agent differs from the kernel in {len(found)} rows"
    raise Drift("\n".join([summary, *found[:SHOWN_DIFFERENCES]]))
