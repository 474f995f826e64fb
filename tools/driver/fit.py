"""The series for any Net-SNMP: the patches that apply to it, and why the others are left out."""

from dataclasses import dataclass, replace
from pathlib import PurePath

from . import allowances, export, placing, series, sources
from .allowances import Allowance
from .patches import Patch
from .run import Failure, say, shown, warn
from .settings import VERSIONS, Settings
from .sources import Source
from .store import Git, raw, text

_PRESENT = "the tree has this change"
_NEEDLESS = "the tree does this in its own way"


@dataclass(frozen=True)
class Fit:
    patches: list[Patch]
    left_out: dict[str, str]  # the reason, by the patch's name
    adapted: list[str]  # the names of those that do not apply as they are written

    @property
    def notes(self) -> list[str]:
        notes = [f"left out {name}: {why}" for name, why in self.left_out.items()]
        if self.adapted:
            notes.append(f"adapted to the tree: {' '.join(name[:4] for name in self.adapted)}")
        return notes

    @property
    def lacking(self) -> dict[str, str]:
        met = (_PRESENT, _NEEDLESS)
        return {name: why for name, why in self.left_out.items() if why not in met}


def for_build(source: Source, wanted: list[Patch]) -> Fit:
    """Somebody else's tree may go without repairs of stock, but needs all of the mirror."""
    if source.takes_every_patch:
        return Fit(wanted, {}, [])
    fit = fit_to(source, wanted)
    if hooks := {name: why for name, why in fit.lacking.items() if name >= export.FIRST_HOOK}:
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
    fit = fit_to(target, everything)
    directory = settings.top / "series/onto"
    written = export.write(settings, target, fit.patches, directory)

    listing = directory / "series"
    listing.write_text("".join(f"# {note}\n" for note in fit.notes) + listing.read_text())
    for note in fit.notes:
        say(note)
    say(f"wrote {len(written)} patches for {target} to {shown(directory)}")
    if target.version not in VERSIONS:
        warn(f"they apply to {target.version}; to test them: make NET_SNMP={name} check-compare")


def fit_to(source: Source, wanted: list[Patch]) -> Fit:
    fit = Fit([], {}, [])
    with source.store.index(source.commit) as index:
        for patch in wanted:
            allowed = allowances.granted(patch, source)
            if any(allowance.skips_all for allowance in allowed):
                fit.left_out[patch.name] = _NEEDLESS
            elif missing := sorted({name[:4] for name in fit.lacking}.intersection(patch.needs)):
                fit.left_out[patch.name] = f"it needs {' and '.join(missing)}"
            elif not allowed and not series.apply_diff(index, patch.diff(source.overrides)):
                fit.patches.append(patch)
            else:
                _adapt(fit, index, patch, patch.diff(source.overrides), allowed)
    return fit


def _adapt(fit: Fit, index: Git, patch: Patch, diff: str, allowed: list[Allowance]) -> None:
    """Apply a patch file by file, or leave it out."""
    if refusal := series.apply_diff(index, diff, "--numstat"):
        raise Failure(f"{patch.name} does not apply, since it is malformed:\n{refusal}")
    before = index("write-tree")
    misfits = [
        path
        for path, part in placing.by_file(diff).items()
        if not _change_file(index, path, part, allowed)
    ]
    after = index("write-tree")
    if misfits:
        index("read-tree", before)
        fit.left_out[patch.name] = f"it does not apply to {' '.join(misfits)}"
    elif after == before:
        fit.left_out[patch.name] = _PRESENT
    else:
        fit.adapted.append(patch.name)
        fitted = series.upstream_diff(index, before, after, [])
        fit.patches.append(replace(patch, fitted_diff=fitted))


def _change_file(index: Git, path: str, diff: str, allowed: list[Allowance]) -> bool:
    changes = written = placing.changes(diff)
    for allowance in allowed:
        changes = allowance.adapt(path, changes)
    if changes == written and not series.apply_diff(index, diff):
        return True
    if not changes or not series.apply_diff(index, diff, "--reverse", "--check"):
        return True
    file = PurePath(path)
    if file.suffix not in (".c", ".h"):
        return False
    # A tree may have moved the file, or split it into one for each system.
    for names in ([path], [f"*/{file.name}", f"*/{file.stem}_linux{file.suffix}"]):
        results = {
            each: content
            for each in index.paths("ls-files", "--", *names)
            if (content := placing.File(text(index.read("", each) or b"")).changed(changes))
        }
        if len(results) == 1:
            target, content = results.popitem()
            index.put(target, raw(content))
            return True
    return False
