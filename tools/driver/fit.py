"""The series for any Net-SNMP: the patches that apply to it, and why the others are left out."""

import re
from dataclasses import dataclass

from . import export, series, sources
from .patches import Patch
from .run import Failure, say, shown, warn
from .settings import VERSIONS, Settings
from .sources import Source

_PRESENT = "the tree has this change"


@dataclass(frozen=True)
class Fit:
    patches: list[Patch]
    left_out: dict[str, str]  # the reason, by the patch's name

    @property
    def notes(self) -> list[str]:
        return [f"left out {name}: {why}" for name, why in self.left_out.items()]

    @property
    def lacking(self) -> dict[str, str]:
        return {name: why for name, why in self.left_out.items() if why != _PRESENT}


def for_build(source: Source, wanted: list[Patch]) -> Fit:
    """Somebody else's tree may go without repairs of stock, but needs all of the mirror."""
    if source.takes_every_patch:
        return Fit(wanted, {})
    fit = _fit(source, wanted)
    if hooks := {name: why for name, why in fit.left_out.items() if name >= export.FIRST_HOOK}:
        lines = "".join(f"    {name}: {why}\n" for name, why in hooks.items())
        raise Failure(
            f"a build needs every patch from {export.FIRST_HOOK} on, and {source} does not take:\n"
            f"{lines}To port them: make rebase ONTO={source.name}"
        )
    for note in fit.notes:
        say(f"  {note}")
    return fit


def write(settings: Settings, name: str) -> None:
    everything = export.complete_series(settings)
    target = sources.load(settings, name, any_version=True)
    fit = _fit(target, everything)
    directory = settings.top / "series/onto"
    written = export.write(settings, target, fit.patches, directory)

    listing = directory / "series"
    listing.write_text("".join(f"# {note}\n" for note in fit.notes) + listing.read_text())
    for note in fit.notes:
        say(note)
    say(f"wrote {len(written)} patches for {target} to {shown(directory)}")
    if target.version not in VERSIONS:
        warn(f"they apply to {target.version}; to test them: make NET_SNMP={name} check-compare")


def _fit(source: Source, wanted: list[Patch]) -> Fit:
    reasons = {}
    lacking: set[str] = set()
    with source.store.index(source.commit) as index:
        for patch in wanted:
            diff = patch.diff(source.overrides)
            if missing := sorted(lacking.intersection(patch.needs)):
                reasons[patch.name] = f"it needs {' and '.join(missing)}"
            elif not (refusal := series.apply_diff(index, diff)):
                continue
            elif not series.apply_diff(index, diff, "--reverse", "--check"):
                reasons[patch.name] = _PRESENT
                continue
            elif files := dict.fromkeys(re.findall(r"(?m)^error: (\S+): ", refusal)):
                reasons[patch.name] = f"it does not apply to {' '.join(files)}"
            else:
                raise Failure(f"{patch.name} does not apply, since it is malformed:\n{refusal}")
            lacking.add(patch.name[:4])
    return Fit([patch for patch in wanted if patch.name not in reasons], reasons)
