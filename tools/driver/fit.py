"""The export for any Net-SNMP: the patches that apply to it, and why the others are left out."""

import dataclasses
import re

from . import export, series, sources
from .patches import Patch
from .run import say, shown, warn
from .settings import VERSIONS, Settings
from .sources import Source


def write(settings: Settings, name: str) -> None:
    everything = export.complete_series(settings)
    target = sources.load(settings, name, any_version=True)
    nearest = dataclasses.replace(target, version=_nearest_version(target.version))
    left_out = _left_out(nearest, everything)
    directory = settings.top / "series/onto"
    chosen = [patch for patch in everything if patch.name not in left_out]
    written = export.write(settings, nearest, chosen, directory)

    notes = [f"left out {patch}: {why}" for patch, why in left_out.items()]
    listing = directory / "series"
    listing.write_text("".join(f"# {note}\n" for note in notes) + listing.read_text())
    for note in notes:
        say(note)
    say(f"wrote {len(written)} patches for {target} to {shown(directory)}")
    if target.version not in VERSIONS:
        warn(f"they apply to {target.version}, but are built and tested on {', '.join(VERSIONS)}")


def _nearest_version(version: str) -> str:
    """Whose overrides to use: the newest supported version that is no newer, or the oldest."""

    def numbers(text: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", text)]

    no_newer = [known for known in VERSIONS if numbers(known) <= numbers(version)]
    return max(no_newer, key=numbers) if no_newer else min(VERSIONS, key=numbers)


def _left_out(source: Source, everything: list[Patch]) -> dict[str, str]:
    """The reason for each, by its name."""
    reasons = {}
    lacking: set[str] = set()
    with source.store.index(source.commit) as index:
        for patch in everything:
            diff = patch.diff(source.version)
            if missing := sorted(lacking.intersection(patch.needs)):
                reasons[patch.name] = f"it needs {' and '.join(missing)}"
            elif not (refusal := series.apply_diff(index, diff)):
                continue
            elif not series.apply_diff(index, diff, "--reverse", "--check"):
                reasons[patch.name] = "the tree has this change"
                continue
            else:
                files = dict.fromkeys(re.findall(r"(?m)^error: (\S+): ", refusal))
                reasons[patch.name] = f"it does not apply to {' '.join(files)}"
            lacking.add(patch.name[:4])
    return reasons
