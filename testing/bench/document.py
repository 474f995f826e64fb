"""Puts the last run's figures into docs/figures.md, its plot, and other pages."""

import argparse
import re
import sys
from pathlib import Path

from . import exporter, noise, plot, report, results
from .lab import Size
from .results import Result
from .scenarios import SCENARIOS
from .subjects import REFERENCES

BLOCK = re.compile(r"(<!-- figures: (\S+) -->\n).*?(<!-- end -->)", re.S)


def _subjects(found: dict[str, Result]) -> str:
    """Which agents each scenario measured, the latest first."""
    names: dict[str, list[str]] = {}
    for name in sorted(found, key=lambda name: found[name].run.get("ended", ""), reverse=True):
        names.setdefault(found[name].run["subjects"], [])
    for name, result in found.items():
        names[result.run["subjects"]].append(f"`{name}`")
    if len(names) == 1:
        return f"The agents were {next(iter(names))}."
    return " ".join(f"For {', '.join(them)}, the agents were {who}." for who, them in names.items())


def _summary(found: dict[str, Result]) -> str:
    machines = sorted({result.run["machine"] for result in found.values()})
    dates = sorted({result.run["date"] for result in found.values()})
    minutes = sum(result.run["seconds"] for result in found.values()) / 60
    text = (
        f"Measured with {'; '.join(machines)}, on {' and '.join(dates)}. "
        f"{_subjects(found)} The scenarios took {minutes:.0f} minutes in all."
    )
    if not all("noise" in result.run for result in found.values()):
        return f"{text} Some scenarios have no record of what else used the machine."
    others, stolen = (
        sum(result.run["noise"][kind] for result in found.values())
        / sum(result.run["noise"]["seconds"] for result in found.values())
        for kind in ("others", "stolen")
    )
    return (
        f"{text} Meanwhile other processes used {others:.1%} of one core, "
        f"and the hypervisor stole {stolen:.1%}."
    )


def _figures(name: str, found: dict[str, Result]) -> str:
    if name == "headlines":
        return report.headlines(found) or "Not measured."
    if name == "score":
        return report.score(found)
    if name == "summary":
        return _summary(found)
    if name not in found:
        return "Not measured."
    result = found[name]
    parts = [f"{result.title}.", report.tables(result)]
    if len({other.run["machine"] for other in found.values()}) > 1:
        parts.append(f"Measured with {result.run['machine']}, on {result.run['date']}.")
    if len({other.run["subjects"] for other in found.values()}) > 1:
        parts.append(f"The agents were {result.run['subjects']}.")
    if date := result.run.get("references_date"):
        parts.append(f"The rows for other servers than the mirror come from a run on {date}.")
    return "\n\n".join(parts)


def _keep_references(fresh: Result, published: Result) -> None:
    """Fill in the agents that a run left out, if the page has them for the same hosts."""
    usual = [Size.links, Size.routes]
    alike = all(fresh.run[fact] == published.run[fact] for fact in ("machine", "subjects")) and (
        fresh.run.get("size", usual) == published.run.get("size", usual)
    )
    for table, old in zip(fresh.tables, published.tables, strict=False):
        left_out = {*REFERENCES, exporter.NAME}.difference(row[0] for row in table.rows)
        rows = [row for row in old.rows if row[0] in left_out]
        if rows and alike and table.columns == old.columns:
            table.rows[:0] = rows
            date = published.run.get("references_date", published.run["date"])
            fresh.run["references_date"] = date
    for headline, earlier in zip(fresh.headlines, published.headlines, strict=False):
        if alike and (headline.host, headline.measure) == (earlier.host, earlier.measure):
            headline.figures = earlier.figures | headline.figures


def _fill(page: Path, found: dict[str, Result]) -> None:
    text = page.read_text()
    if (filled := BLOCK.sub(lambda b: f"{b[1]}{_figures(b[2], found)}\n{b[3]}", text)) != text:
        page.write_text(filled)
        print(f"Updated {page}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="merged into the JSON file beside the page")
    parser.add_argument("page", type=Path)
    parser.add_argument("others", type=Path, nargs="*", help="more pages, with any of the blocks")
    arguments = parser.parse_args()
    page: Path = arguments.page
    if not arguments.results.exists():
        sys.exit(f"no {arguments.results}: run `make bench` first")

    text, fresh = page.read_text(), results.read(arguments.results)
    if homeless := fresh.keys() - {block[2] for block in BLOCK.finditer(text)}:
        sys.exit(f"{page} has no place for the figures of: {', '.join(sorted(homeless))}")
    if complaint := noise.complaint(fresh):
        sys.exit(f"{complaint}\nNothing was published.")
    record = page.with_suffix(".json")
    published = results.read(record) if record.exists() else {}
    for name in fresh.keys() & published.keys():
        _keep_references(fresh[name], published[name])
    merged = results.merge_into(record, fresh)
    found = {name: merged[name] for name in SCENARIOS if name in merged}
    for each in (page, *arguments.others):
        _fill(each, found)
    if "scaling" in found and found["scaling"].tables:
        page.with_suffix(".svg").write_text(plot.svg(found["scaling"].tables[0]))
    print(report.score(found))


if __name__ == "__main__":
    main()
