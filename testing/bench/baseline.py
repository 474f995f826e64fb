"""Another patched build, and how the current one's figures compare with its."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from harness import Build

from . import report
from .results import Cell, Result, Table, Unit
from .tools import BenchError

#: A smaller change is not marked.
TOLERANCE = 1.1


class Figure(NamedTuple):
    value: Cell
    unit: Unit
    more_is_better: bool


def build_at(prefix: Path) -> Build:
    """Most of snmpd is in its libraries, and a copied prefix still loads the original's."""
    build = Build("baseline", prefix.resolve())
    if not (build.prefix / "sbin/snmpd").exists():
        raise BenchError(f"the baseline {prefix} has no sbin/snmpd")
    loaded = subprocess.check_output(["ldd", build.program("snmpd")], text=True)
    for library in re.findall(r"libnetsnmp\S* => (\S+)", loaded):
        if not Path(library).resolve().is_relative_to(build.prefix):
            raise BenchError(f"the baseline {prefix} loads {library}: build it where it is")
    return build


def _table_figures(table: Table) -> dict[str, Figure]:
    """Times, sizes and rates of the patched agent. Plain counts are neither good nor bad."""
    figures = {}
    for row in table.rows:
        cells = list(zip(table.columns.items(), row, strict=True))
        labels = [
            f"{cell:,} links" if heading == "Links" else str(cell)
            for (heading, unit), cell in cells
            if heading == "Links" or (not unit and isinstance(cell, str) and cell)
        ]
        for (heading, unit), cell in cells:
            name = ", ".join([*labels, heading])
            if unit and cell != "" and not re.search("[Ss]tock|`ip |node_exporter|Echo", name):
                more_is_better = unit == "/s" or heading.lower().endswith("in time")
                figures[name] = Figure(cell, unit, more_is_better)
    return figures


def _figures(result: Result) -> dict[str, Figure]:
    figures = {
        target.measure: Figure(
            target.value,
            target.unit,
            target.relation == ">=" or (target.relation == "=" and target.limit > 0),
        )
        for target in result.targets
    }
    for table in result.tables:
        figures |= _table_figures(table)
    return figures


def _change(before: Cell, now: Figure) -> tuple[str, str]:
    """The ratio, and what it means. Text stands for a failure, which is worse than any number."""
    if isinstance(now.value, str):
        return "", "" if isinstance(before, str) else "WORSE"
    if isinstance(before, str):
        return "", "better"
    ratio = f"{now.value / before:.2f}" if before > 0 else ""
    low, high = sorted((before, now.value))
    if high - low <= abs(low) * (TOLERANCE - 1):
        return ratio, ""
    return ratio, "better" if (now.value > before) == now.more_is_better else "WORSE"


def ratios(baseline: dict[str, Result], current: dict[str, Result]) -> str:
    rows = []
    for scenario, result in current.items():
        old, new = _figures(baseline[scenario]), _figures(result)
        if not old.keys() & new.keys():
            rows.append([scenario, "Broke down on one of the two", "", "", "", ""])
        for name, now in new.items():
            if name in old:
                values = (report.quantity(figure.value, now.unit) for figure in (old[name], now))
                rows.append([scenario, name, *values, *_change(old[name].value, now)])
    worse = sum(row[-1] == "WORSE" for row in rows)
    table = report.grid(("Scenario", "Figure", "Baseline", "Now", "Ratio", ""), rows)
    return f"{table}\n\n{worse} of {len(rows)} figures are worse by over {TOLERANCE - 1:.0%}."
