"""Cost against host size, drawn by gnuplot from the scaling scenario's table."""

import subprocess

from .results import Table

COLOURS = {"stock": "#d55e00", "loader fixes": "#0072b2", "mirror": "#009e73"}
#: A column of the table, its heading in the plot, and the size of the heading's unit.
PANELS = (
    ("First answer", "Start to first answer (s)", 1),
    ("Walk", "Walk of four columns (s)", 1),
    ("Memory", "Memory (MB)", 1 << 20),
)
PREAMBLE = """
set terminal svg size 960,340 font "sans-serif,13" background "white"
set multiplot layout 1,3
set logscale xy
set grid linetype 1 linecolor "#dddddd"
set xlabel "Links, with two addresses each"
set format x "%.0s%c"
set key top left Left reverse samplen 2
"""


def _panel(table: Table, column: str, heading: str, unit: int) -> list[str]:
    position = list(table.columns).index(column)
    kinds = [kind for kind in COLOURS if any(row[0] == kind for row in table.rows)]
    styles = [
        f'"-" with linespoints linewidth 2 pointtype {5 + 2 * n} pointsize 0.6 '
        f'linecolor "{colour}" title "{kind}"'
        for n, (kind, colour) in enumerate(COLOURS.items())
        if kind in kinds
    ]
    lines = [f'set title "{heading}"', f"plot {', '.join(styles)}"]
    for kind in kinds:
        points = ((row[1], row[position]) for row in table.rows if row[0] == kind)
        lines += [f"{links} {cost / unit}" for links, cost in points if not isinstance(cost, str)]
        lines.append("e")
    return [*lines, "unset key"]


def svg(table: Table) -> str:
    lines = [line for panel in PANELS for line in _panel(table, *panel)]
    script = "\n".join([PREAMBLE, *lines, "unset multiplot", ""])
    return subprocess.check_output(["gnuplot"], input=script, text=True)
