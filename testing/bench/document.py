"""Brings the figures in docs/performance.md, and its plot, up to date with the last run."""

import argparse
import re
import sys
from pathlib import Path

from . import plot, report, results
from .lab import Size
from .results import Result
from .subjects import REFERENCES

BLOCK = re.compile(r"(<!-- figures: (\S+) -->\n).*?(<!-- end -->)", re.S)


def _summary(found: dict[str, Result]) -> str:
    machines = sorted({result.run["machine"] for result in found.values()})
    dates = sorted({result.run["date"] for result in found.values()})
    minutes = sum(result.run["seconds"] for result in found.values()) / 60
    load = max(result.run.get("load", 0) for result in found.values())
    # The benchmark itself keeps up to about four threads busy.
    caveat = " Other work shared the machine, so times are too long." if load > 6 else ""
    return (
        f"Measured with {'; '.join(machines)}, on {' and '.join(dates)}. "
        f"The run took {minutes:.0f} minutes, at a load average of up to {load}.{caveat}"
        f"\n\n{report.score(found)}"
    )


def _figures(name: str, found: dict[str, Result]) -> str:
    if name == "summary":
        return _summary(found)
    if name not in found:
        return "Not measured."
    result = found[name]
    parts = [f"{result.title}.", report.tables(result)]
    if len({other.run["machine"] for other in found.values()}) > 1:
        parts.append(f"Measured with {result.run['machine']}, on {result.run['date']}.")
    if date := result.run.get("references_date"):
        parts.append(f"Rows for stock or the loader fixes come from a run on {date}.")
    return "\n\n".join(parts)


def _keep_references(fresh: Result, published: Result) -> None:
    """Fill in the agents that a run left out, if the page has them for the same hosts."""
    usual = [Size.links, Size.routes]
    alike = fresh.run["machine"] == published.run["machine"] and (
        fresh.run.get("size", usual) == published.run.get("size", usual)
    )
    for table, old in zip(fresh.tables, published.tables, strict=False):
        left_out = set(REFERENCES).difference(row[0] for row in table.rows)
        rows = [row for row in old.rows if row[0] in left_out]
        if rows and alike and table.columns == old.columns:
            table.rows[:0] = rows
            date = published.run.get("references_date", published.run["date"])
            fresh.run["references_date"] = date


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="merged into the JSON file beside the page")
    parser.add_argument("page", type=Path)
    arguments = parser.parse_args()
    page: Path = arguments.page
    if not arguments.results.exists():
        sys.exit(f"no {arguments.results}: run `make bench` first")

    text, fresh = page.read_text(), results.read(arguments.results)
    if homeless := fresh.keys() - {block[2] for block in BLOCK.finditer(text)}:
        sys.exit(f"{page} has no place for the figures of: {', '.join(sorted(homeless))}")
    record = page.with_suffix(".json")
    published = results.read(record) if record.exists() else {}
    for name in fresh.keys() & published.keys():
        _keep_references(fresh[name], published[name])
    found = results.merge_into(record, fresh)
    page.write_text(BLOCK.sub(lambda b: f"{b[1]}{_figures(b[2], found)}\n{b[3]}", text))
    if "scaling" in found and found["scaling"].tables:
        page.with_suffix(".svg").write_text(plot.svg(found["scaling"].tables[0]))
    print(f"Updated {page}. {report.score(found)}")


if __name__ == "__main__":
    main()
