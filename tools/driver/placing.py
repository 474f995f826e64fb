"""Making a diff's changes in a C file or a manual page whose nearby lines differ from the diff's.

This is stricter than the fuzz of patch(1), which ignores context and takes the nearest match.
A change stays in its function and needs one place that fits better than any other. One that only
adds to a function needs both its neighbours, since what a tree has put between them may be a
repair of its own; any declaration stands for another. White space does not count, nor do the
spellings that _SAME lists.
"""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, replace

_CONTEXT = 3
# What upstream has respelled throughout: the cast of an allocation, and sockets for Windows.
_SAME = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"\s+", ""),
        (r"\(\w+\*+\)(?=(?:m|c|re)alloc\b)", ""),
        (r"!NETSNMP_IS_VALID_SOCKET\(([\w>.-]+)\)", r"\1<0"),
        (r"NETSNMP_IS_VALID_SOCKET\(([\w>.-]+)\)", r"\1>=0"),
        (r"NETSNMP_INVALID_SOCKET", "-1"),
        (r"sock==-1", "sock<0"),
        (r'"NETSNMP_FMT_SKT"', "d"),
    )
]
_INCLUDE = re.compile(r"#include |$")
_DECLARATION = re.compile(r"\s+(?!return|goto|else)(?:\w+[ \t*]+)+\w+ *[=,;\[][^(]*$")
_INDENT = re.compile(r"(?m)^[ \t]*(?=\S)")
_FUNCTION = re.compile(r"(?:\w+[ \t*]+)*(\w+) *\([^;]*$")


@dataclass(frozen=True)
class Change:
    """One run of removed and added lines."""

    function: str | None  # the last that begins above it, if the diff tells
    above: list[str]
    removed: list[str]
    added: list[str]
    below: list[str]

    def concerns(self, function: str) -> bool:
        """Whether it lies in that function, or adds or removes it."""
        heads = _heads(self.removed + self.added)
        return function in heads if heads else function == self.function

    def removes(self, name: str) -> bool:
        return any(re.search(rf"\b{name}\b", line) for line in self.removed)

    def renamed(self, old: str, new: str) -> Change:
        above, removed, added, below = (
            [re.sub(rf"\b{old}\b", new, line) for line in lines]
            for lines in (self.above, self.removed, self.added, self.below)
        )
        return Change(self.function, above, removed, added, below)


def by_file(diff: str) -> dict[str, str]:
    parts = re.split(r"(?m)^(?=diff --git )", diff)[1:]
    return {part.partition("\n")[0].rpartition(" b/")[2]: part for part in parts}


def changes(diff: str) -> list[Change]:
    """Those of one file's diff."""
    found = []
    pieces = re.split(r"(?m)^@@ .*? @@ ?(.*)\n", diff)
    for heading, hunk in zip(pieces[1::2], pieces[2::2]):
        lines = [line or " " for line in hunk.split("\n")[:-1]]
        old = [line[1:] for line in lines if line[0] in " -"]
        at = 0
        for unchanged, group in itertools.groupby(lines, lambda line: line[0] == " "):
            run = list(group)
            removed = [line[1:] for line in run if line[0] in " -"]
            end = at + len(removed)
            if not unchanged:
                added = [line[1:] for line in run if line[0] == "+"]
                *_, function = None, *_heads([heading, *old[:at]])
                above, below = old[:at][-_CONTEXT:], old[end : end + _CONTEXT]
                found.append(Change(function, above, removed, added, below))
            at = end
    return found


def _heads(lines: list[str]) -> list[str]:
    return [head[1] for line in lines if (head := _FUNCTION.match(line))]


def _functions(lines: list[str]) -> list[str | None]:
    """For each line, the function that is open after it."""
    functions, current = [], None
    for line in lines:
        if head := _FUNCTION.match(line):
            current = head[1]
        elif line.startswith("}"):
            current = None
        functions.append(current)
    return functions


def squeezed(*lines: str) -> str:
    content = "".join(lines)
    for pattern, spelling in _SAME:
        content = pattern.sub(spelling, content)
    return content


class File:
    def __init__(self, content: str, is_c: bool) -> None:
        self.lines = content.split("\n")
        pieces = [squeezed(line) for line in self.lines]
        self._text = "".join(pieces)
        self._starts = [0, *itertools.accumulate(map(len, pieces))]
        self._functions = [None, *_functions(self.lines if is_c else [""] * len(self.lines))]

    def changed(self, wanted: list[Change]) -> str | None:
        """The content with every change that it lacks, or None if one has no place."""
        edits = []
        for change in wanted:
            if self._has(change):
                continue
            if not (span := self.span(change)):
                return None
            edits.append((*span, _indented_like(self.lines[slice(*span)], change)))
        lines, at = [], 0
        for start, end, added in sorted(edits, key=lambda edit: edit[:2]):
            if start < at:
                return None
            lines += [*self.lines[at:start], *added]
            at = end
        return "\n".join([*lines, *self.lines[at:]])

    def _has(self, change: Change) -> bool:
        undoing = replace(change, removed=change.added, added=change.removed)
        done, undone = (max(self._scores(each).values(), default=0) for each in (undoing, change))
        return bool(squeezed(*change.added)) and done > undone

    def span(self, change: Change) -> tuple[int, int] | None:
        """The lines that the change replaces."""
        scores = self._scores(change)
        best = [span for span, score in scores.items() if score == max(scores.values())]
        # Among other headers, either end of what the tree has added will do.
        only_includes = not change.removed and all(map(_INCLUDE.match, change.added))
        return best[0] if len(best) == 1 or (best and only_includes) else None

    def _scores(self, change: Change) -> dict[tuple[int, int], int]:
        """For each place that could do, the number of the diff's lines with a word that fit."""
        removed = squeezed(*change.removed)
        above, below = (
            [*filter(None, map(squeezed, side))] for side in (change.above, change.below)
        )
        # Blank lines have no width, so several lines may begin at one offset.
        lines_at: dict[int, list[int]] = {}
        for line, offset in enumerate(self._starts[:-1]):
            lines_at.setdefault(offset, []).append(line)
        named = change.function if change.function in self._functions else None
        scores = {}
        for offset, starts in lines_at.items():
            end = offset + len(removed)
            if end not in lines_at or not self._text.startswith(removed, offset):
                continue
            before, after = self._before(offset, above), self._after(end, below)
            if function := self._functions[starts[0]]:
                opens_body = _declares(change.above) and _declares(self.lines[: starts[0]])
                lacks_neighbour = (above and not (before or opens_body)) or (below and not after)
                # The body of _f() may have moved to __f().
                elsewhere = named and function not in (named, f"_{named}")
                if elsewhere or (not removed and lacks_neighbour):
                    continue
            fitting = (*before, *change.removed, *after)
            if score := sum(bool(re.search(r"\w", line)) for line in fitting):
                scores[_span(change, starts, lines_at[end])] = score
        return scores

    def _before(self, offset: int, lines: list[str]) -> list[str]:
        while lines and not self._text.endswith("".join(lines), 0, offset):
            lines = lines[1:]
        return lines

    def _after(self, offset: int, lines: list[str]) -> list[str]:
        while lines and not self._text.startswith("".join(lines), offset):
            lines = lines[:-1]
        return lines


def _span(change: Change, starts: list[int], ends: list[int]) -> tuple[int, int]:
    """Choose among the lines at two offsets, so that blank lines fare as in the diff."""
    if starts == ends:
        start = end = starts[min(_blanks(change.above[::-1]), len(starts) - 1)]
    else:
        start = starts[-1 - min(_blanks(change.removed), len(starts) - 1)]
        end = ends[min(_blanks(change.removed[::-1]), len(ends) - 1)]
    return start, end


def _declares(lines: list[str]) -> bool:
    """Whether the last that is not blank declares a local variable."""
    return bool(_DECLARATION.match(next(filter(str.strip, reversed(lines)), "")))


def _blanks(lines: list[str]) -> int:
    return len([*itertools.takewhile(lambda line: not line.strip(), lines)])


def _indented_like(replaced: list[str], change: Change) -> list[str]:
    """The added lines, moved as far as the tree has moved those that they replace."""
    ours, theirs = (_INDENT.findall("\n".join(lines)) for lines in (change.removed, replaced))
    if not ours or not theirs:
        return change.added
    return [re.sub(rf"^{ours[0]}(?=.)", theirs[0], line) for line in change.added]
