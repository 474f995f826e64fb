"""The tests that CI may skip, as allowed.toml lists them."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

LIST = Path(__file__).with_name("allowed.toml")


@dataclass(frozen=True)
class Entry:
    test: str
    reason: str

    @property
    def file(self) -> str:
        return self.test.partition("::")[0]

    def names(self, test: str) -> bool:
        """Whether `file::class::test[case]` is this entry's test, or lies within it."""
        pattern = ".*".join(map(re.escape, self.test.split("*")))
        return re.match(rf"{pattern}($|::|\[)", test) is not None

    def allows(self, test: str, reason: str) -> bool:
        return self.names(test) and self.reason in reason


def entries(section: str) -> list[Entry]:
    return [
        Entry(test, group["reason"])
        for group in tomllib.loads(LIST.read_text())[section]
        for test in group["tests"]
    ]


RUN_IN_VM = entries("run_in_vm")
EXCUSED = entries("excused")
