"""What a scenario found, and its form as JSON."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

#: Seconds, bytes, a share of one, a rate a second, or a plain count.
Unit = Literal["s", "B", "%", "/s", ""]
#: Text stands where there is no number, as when stock was cut off.
Cell = float | str


@dataclass
class Target:
    measure: str
    value: Cell
    unit: Unit
    limit: float
    #: Where the limit comes from, unless it is a constant.
    basis: str = ""
    relation: Literal["<=", ">=", "="] = "<="

    @property
    def met(self) -> bool:
        if isinstance(self.value, str):
            return False
        if self.relation == "=":
            return self.value == self.limit
        return self.value <= self.limit if self.relation == "<=" else self.value >= self.limit


@dataclass
class Table:
    """Figures that explain the targets."""

    columns: dict[str, Unit]
    rows: list[list[Cell]] = field(default_factory=list)

    def add(self, *cells: Cell) -> None:
        self.rows.append(list(cells))


@dataclass
class Headline:
    """A row of the table that leads the page."""

    host: str
    measure: str
    unit: Unit
    #: By server, under the names that the tables use.
    figures: dict[str, Cell]


@dataclass
class Result:
    #: The host and its load, in a line.
    title: str
    targets: list[Target] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    #: The machine, the date and the duration of the run, and what else used the machine.
    run: dict[str, Any] = field(default_factory=dict)
    headlines: list[Headline] = field(default_factory=list)

    def table(self, columns: dict[str, Unit]) -> Table:
        self.tables.append(table := Table(columns))
        return table

    def headline(self, host: str, measure: str, unit: Unit, figures: Mapping[Any, Cell]) -> None:
        self.headlines.append(Headline(host, measure, unit, dict(figures)))

    def expect(self, *targets: Target) -> None:
        self.targets += targets

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"targets": [asdict(t) | {"met": t.met} for t in self.targets]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        targets = [Target(**{k: v for k, v in t.items() if k != "met"}) for t in data["targets"]]
        tables = [Table(**table) for table in data["tables"]]
        headlines = [Headline(**headline) for headline in data.get("headlines", ())]
        return cls(data["title"], targets, tables, data["run"], headlines)


def read(path: Path) -> dict[str, Result]:
    return {name: Result.from_json(data) for name, data in json.loads(path.read_text()).items()}


def merge_into(path: Path, results: dict[str, Result]) -> dict[str, Result]:
    """Replace these scenarios in the file, and keep the others."""
    merged = (read(path) if path.exists() else {}) | results
    text = json.dumps({name: result.to_json() for name, result in merged.items()})
    # Digits beyond these are noise, and would only swell the file.
    rounded = json.loads(text, parse_float=lambda number: float(f"{float(number):.6g}"))
    # An interrupted write must not cost the earlier results.
    (draft := path.with_suffix(".new")).write_text(json.dumps(rounded, indent=1) + "\n")
    draft.replace(path)
    return read(path)
