"""The agent's CPU time for each value of a walk."""

from collections import Counter
from collections.abc import Iterator, Sequence

from harness import Oid, mib

from ..hosts import DenseHost, Shape
from ..lab import Lab
from ..manager import Script, walk
from ..results import Result, Target
from ..subjects import TIME_LIMIT, Subject
from ..tools import BenchError

SMALL = Shape(200, routes=200)
ROUNDS = 3
#: From each column of a large table.
ROWS = 10_000
#: From a small table, which is walked again and again.
SMALL_WALKS = 20


def _columns(agent: Subject, table: Oid) -> Iterator[Oid]:
    cursor = table
    while (found := agent.get_next(cursor)[0].oid).within(table):
        column = found[len(table) + 1]
        yield table(1, column)
        cursor = table(1, column + 1)


def costs(cases: dict[str, tuple[Subject, Script]]) -> dict[str, float]:
    """The cases take turns, so that a change in the machine's speed touches all alike."""
    cpu = dict.fromkeys(cases, 0.0)
    values = Counter[str]()
    for turn in range(ROUNDS + 1):
        for name, (agent, script) in cases.items():
            seen, spent = agent.cost(script)
            if seen.sound().cut_off or not seen.values:
                raise BenchError(f"{name}: {seen.values} values, in {TIME_LIMIT} s at most")
            if turn:  # The first turn loads the tables.
                cpu[name] += spent
                values[name] += seen.values
    return {name: cpu[name] / values[name] for name in cases}


def _measure(host: DenseHost, tables: Sequence[Oid]) -> Result:
    result = Result(f"Agent CPU for each value. Small host: {SMALL}. Large host: {host.shape}")
    figures = result.table(
        {
            "Table": "",
            "Stock's ifXTable, small": "s",
            "Small, 25": "s",
            "Large, 25": "s",
            "Large, 100": "s",
            "Large, 1,000": "s",
        }
    )
    with (
        DenseHost(SMALL) as small_host,
        Subject(small_host, "stock") as stock,
        Subject(small_host) as small,
        Subject(host) as large,
        Subject(host, config="maxGetbulkResponses -1") as unlimited,
    ):
        for table in tables:
            name, columns = mib.name(table), list(_columns(large, table))
            cases = {
                "stock": (stock, Script([walk(mib.ifXTable)] * SMALL_WALKS)),
                "small": (small, Script([walk(table)] * SMALL_WALKS)),
            }
            for agent, repetitions in ((large, 25), (unlimited, 100), (unlimited, 1000)):
                steps = [walk(column, repetitions=repetitions, limit=ROWS) for column in columns]
                cases[str(repetitions)] = agent, Script(steps)
            cost = costs(cases)
            figures.add(name, *cost.values())
            dearer = max(cost["small"], cost["25"])
            result.expect(
                Target(
                    f"{name}, 25 repetitions", dearer, "s", cost["stock"] / 2.5, "stock's / 2.5"
                ),
                Target(f"{name}, 1,000 repetitions", cost["1000"], "s", cost["100"], "as at 100"),
            )
    return result


def link_values(lab: Lab) -> Result:
    tables = (mib.ifTable, mib.ifXTable, mib.ipAddrTable, mib.ipAddressTable)
    return _measure(lab.host(lab.size.largest), tables)


def route_values(lab: Lab) -> Result:
    tables = (mib.ipRouteTable, mib.ipCidrRouteTable, mib.inetCidrRouteTable)
    return _measure(lab.host(lab.size.router), tables)
