"""Results as tables, which read as well in a terminal as in Markdown."""

from collections.abc import Sequence
from decimal import Decimal

from .results import Cell, Result, Table, Target, Unit

SCALES = {
    "s": ((1, "s"), (1e-3, "ms"), (1e-6, "µs")),
    "B": ((1 << 30, "GB"), (1 << 20, "MB"), (1 << 10, "KB")),
}
RELATIONS = {"<=": "≤ ", ">=": "≥ ", "=": ""}


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else format(Decimal(f"{value:.3g}"), "f")


def quantity(value: Cell, unit: Unit) -> str:
    if isinstance(value, str):
        return value
    if unit == "%":
        # Just short of all must not read as all.
        return f"{value * 100:.3f}%" if 0.995 <= value < 1 else f"{number(value * 100)}%"
    if unit not in SCALES:
        return number(value) + unit
    if unit == "B" and abs(value) < 10_000:
        return f"{number(value)} B"
    scales = SCALES[unit]
    scale, name = next((pair for pair in scales if abs(value) >= pair[0]), scales[-1])
    return f"{number(value / scale)} {name}"


def grid(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = (header, ["-" * width for width in widths], *rows)
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def figures(table: Table) -> str:
    units = table.columns.values()
    rows = [[quantity(*cell) for cell in zip(row, units, strict=True)] for row in table.rows]
    return grid(list(table.columns), rows)


def verdict(target: Target) -> list[str]:
    limit = RELATIONS[target.relation] + quantity(target.limit, target.unit)
    return [
        target.measure,
        quantity(target.value, target.unit),
        f"{limit} ({target.basis})" if target.basis else limit,
        "met" if target.met else "MISSED",
    ]


def tables(result: Result) -> str:
    targets = grid(("Target", "Measured", "Limit", ""), list(map(verdict, result.targets)))
    return "\n\n".join(
        ([targets] if result.targets else []) + [figures(t) for t in result.tables if t.rows]
    )


def headlines(results: dict[str, Result]) -> str:
    """Rows that were measured on other agents than the latest are marked, and a line names all."""
    servers = {"stock": "Stock", "mirror": "Patched", "node_exporter": "node_exporter"}
    shown = [result for result in results.values() if result.headlines]
    latest_first = sorted(shown, key=lambda result: result.run.get("ended", ""), reverse=True)
    subjects = list(dict.fromkeys(result.run["subjects"] for result in latest_first))
    marks = {who: f" {'†' * number}".rstrip() for number, who in enumerate(subjects)}
    rows = [
        [
            row.host + marks[result.run["subjects"]],
            row.measure,
            *(quantity(row.figures.get(server, ""), row.unit) for server in servers),
        ]
        for result in shown
        for row in result.headlines
    ]
    if not rows:
        return ""
    notes = [f"Measured on {subjects[0]}."]
    notes += [f"Rows marked{marks[who]} were measured on {who}." for who in subjects[1:]]
    return f"{grid(('Host', 'Measure', *servers.values()), rows)}\n\n{' '.join(notes)}"


def score(results: dict[str, Result]) -> str:
    """How many targets were met, and the figures and limits of the rest."""
    targets = [(name, target) for name, result in results.items() for target in result.targets]
    missed = [[f"`{name}`", *verdict(target)[:-1]] for name, target in targets if not target.met]
    line = f"{len(targets) - len(missed)} of {len(targets)} targets are met."
    if not missed:
        return line
    return (
        f"{line} These are missed:\n\n{grid(('Scenario', 'Target', 'Measured', 'Limit'), missed)}"
    )
