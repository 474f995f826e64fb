"""The series as self-contained patches, with a count of the upstream lines that they change."""

import shutil
from pathlib import Path

from . import patches, series, sources
from .patches import Patch
from .run import Failure, say, shown
from .settings import SUITES, Settings
from .sources import Source
from .store import raw

# Patches from this number on are hooks for our own code, which upstream is least likely to take.
FIRST_HOOK = "0400"
HOOK_LINE_LIMIT = 800


def complete_series(settings: Settings) -> list[Patch]:
    """The series, refusing what must not be shipped."""
    everything = patches.load(settings.repository)
    if strays := patches.unclaimed(settings.repository, everything):
        raise Failure(f"no patch has a New-File: line for {' '.join(strays)}")
    return everything


def write(settings: Settings, source: Source, chosen: list[Patch], to: Path) -> dict[str, int]:
    """Write the patches that this version needs; return each one's upstream lines."""
    commits = series.apply(settings.repository, source, chosen)
    shutil.rmtree(to, ignore_errors=True)
    to.mkdir(parents=True)
    counts = {}
    for patch, before, after in zip(chosen, commits, commits[1:]):
        changes = source.store("diff", "--numstat", "--no-renames", before, after).splitlines()
        if not changes:
            continue
        counts[patch.name] = sum(
            int(added) + int(removed)
            for added, removed, path in (change.split("\t") for change in changes)
            if path not in patch.new_files
        )
        options = ("--stdout", "--zero-commit", "--no-signature", "--no-renames", "--keep-subject")
        (to / patch.path.name).write_bytes(source.store.data("format-patch", *options, "-1", after))
    (to / "series").write_bytes(raw("".join(f"{name}.patch\n" for name in counts)))
    return counts


def _hook_lines(counts: dict[str, int]) -> int:
    return sum(lines for name, lines in counts.items() if name >= FIRST_HOOK)


def export(settings: Settings, names: list[str]) -> None:
    everything = complete_series(settings)
    columns: dict[str, dict[str, int]] = {}
    problems = []
    for name in names:
        try:
            source = sources.load(settings, name + sources.PRISTINE if name in SUITES else name)
            directory = settings.top / "series" / source.version
            columns[source.version] = write(settings, source, everything, directory)
        except Failure as failure:
            problems.append(str(failure))

    width = max(len(name) for name in ("Upstream lines changed", *(p.name for p in everything)))
    rows = [
        ["Upstream lines changed", *columns],
        *([p.name, *(str(c.get(p.name, "-")) for c in columns.values())] for p in everything),
        [f"{FIRST_HOOK} and up", *(str(_hook_lines(counts)) for counts in columns.values())],
        ["total", *(str(sum(counts.values())) for counts in columns.values())],
    ]
    for title, *cells in rows:
        say(title.ljust(width) + "".join(cell.rjust(9) for cell in cells))
    for version, counts in columns.items():
        say(f"wrote {shown(settings.top / 'series' / version)}")
        if (hooks := _hook_lines(counts)) > HOOK_LINE_LIMIT:
            problems.append(
                f"patches {FIRST_HOOK} and up change {hooks} lines of {version}; "
                f"the limit is {HOOK_LINE_LIMIT}"
            )
    if problems:
        raise Failure("\n".join(problems))
