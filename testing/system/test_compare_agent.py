"""A walk of the whole agent finds the same objects, of the same types, as in stock."""

import pytest

from compare import SUBTREES, walk
from harness import Oid, mib, wait_until
from system.hosts import furnish
from system.pair import MODES, Pair

pytestmark = pytest.mark.compare

EVERYTHING = Oid(".1.3")
# Their rows are processes and files, which differ between any two agents. Columns are compared.
ROWS_OF_THE_MOMENT = (mib.hrSWRunTable, mib.hrSWRunPerfTable, mib.nsLoggingTable)
PROCESSOR, STORAGE = mib.mib2(25, 3, 3, 1), mib.mib2(25, 2, 3, 1)
SYSTEM_STATS = Oid(".1.3.6.1.4.1.2021.11")


def shape(values):
    """Types by OID, outside the subtrees that are compared value by value."""
    found = set()
    for oid, value in values.items():
        table = next(filter(oid.within, ROWS_OF_THE_MOMENT), None)
        if not any(map(oid.within, (*SUBTREES, mib.nsModuleTable, mib.mirrorHealth))):
            found.add((mib.name(Oid(oid[: len(table) + 2]) if table else oid), value.type))
    return found


def mended(stock, covered):
    """Stock's shape with the averages that it lacks for a minute, and without its unknown sizes."""
    averages = [SYSTEM_STATS(column, 0) for column in range(3, 12)]
    averages += [PROCESSOR(2, oid[-1]) for oid in stock if oid.within(PROCESSOR(1))]
    unknown = [oid[-1] for oid, unit in stock.items() if oid.within(STORAGE(4)) and not unit.value]
    unknown += [oid[-1] for oid in stock if oid.within(STORAGE(3)) and stock[oid].value in covered]
    zeros = {(mib.name(STORAGE(column, row)), "INTEGER") for row in unknown for column in (4, 5, 6)}
    return (shape(stock) | {(mib.name(oid), "INTEGER") for oid in averages}) - zeros


def registrations(values):
    """Registered subtrees. The index is a context, a subtree and a priority."""
    start = len(mib.nsModuleName) + 2
    return {Oid(oid[start:-1]) for oid in values if oid.within(mib.nsModuleName)}


@pytest.mark.parametrize("mode", MODES)
def test_the_whole_agent_has_stocks_shape(host, agents, mode):
    furnish(host, "router")
    # Watching for repairs takes a debug token, which would be a row of nsDebugTokenTable.
    pair = Pair(host, agents, mode=mode, repairs=True)
    stock = walk(pair.stock, [EVERYTHING])
    wait_until(lambda: pair.patched.walk(PROCESSOR(2)), "a second sample of the processors")
    patched = walk(pair.patched, [EVERYTHING])
    assert len(shape(stock)) > 1000
    assert shape(patched) == mended(stock, host.covered_mounts() if pair.mirror else ())

    changed = registrations(stock) ^ registrations(patched)
    assert {
        oid for oid in changed if not any(map(oid.within, (*SUBTREES, mib.mirrorHealth)))
    } == set()

    # Reached from the table before, as here, each table is what it is when asked for by name.
    inside = {oid: value for oid, value in patched.items() if any(map(oid.within, SUBTREES))}
    pair.assert_same(walk(pair.patched), inside)
