"""The Other-Tree lines of a patch: what it does differently in a tree that passes a test."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import PurePath

from .patches import Patch
from .placing import Change, squeezed
from .run import Failure
from .sources import Source
from .store import text

_FORM = re.compile(
    r"if (?P<path>\S+) (?P<test>has|lacks) \"(?P<text>.+)\", "
    r"(?:skip|skip (?P<word>\w+) in|rename (?P<old>\w+) to (?P<new>\w+) in) (?P<part>\S+)"
)
_WHOLE_PATCH = "all"


@dataclass(frozen=True)
class Allowance:
    part: str  # a function, a file's name, or the whole patch
    old: str | None  # None for all of the part
    new: str | None  # None to skip

    @property
    def skips_all(self) -> bool:
        return self.part == _WHOLE_PATCH and not self.old

    def adapt(self, path: str, changes: list[Change]) -> list[Change]:
        adapted = []
        for change in changes:
            if self.part != PurePath(path).name and not change.concerns(self.part):
                adapted.append(change)
            elif self.old and self.new:
                adapted.append(change.renamed(self.old, self.new))
            elif self.old and not change.removes(self.old):
                adapted.append(change)
        return adapted


def granted(patch: Patch, source: Source) -> list[Allowance]:
    """Those whose test the source passes, as it is without the series."""
    found = []
    for line in patch.other_trees:
        if not (rule := _FORM.fullmatch(line)):
            raise Failure(
                f"patches/{patch.path.name}: cannot read Other-Tree: {line}\n"
                'The form is: if PATH has|lacks "TEXT", '
                "skip PART|skip NAME in PART|rename OLD to NEW in PART"
            )
        content = source.store.read(source.commit, rule["path"])
        if content is None:
            continue
        if (squeezed(rule["text"]) in squeezed(text(content))) == (rule["test"] == "has"):
            found.append(Allowance(rule["part"], rule["old"] or rule["word"], rule["new"]))
    return found
