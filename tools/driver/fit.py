"""The series for any Net-SNMP: the patches that apply to it, and why the others are left out."""

import re
from dataclasses import dataclass, field, replace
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
_REFUSAL = "0999-agent-refuse-sets-that-lack-their-repair"
_REFUSAL_HEADER = """\
Subject: agent: refuse SETs that could change another object

This tree does not take the repairs that keep a SET of these tables to the
object that it names. Register the tables as read-only.

Forwarded: not-needed
"""
_WRITABLE = re.compile(rb"\b(HANDLER_CAN_|NETSNMP_OLDAPI_)RWRITE\b")


@dataclass(frozen=True)
class Fit:
    patches: list[Patch]
    left_out: dict[str, str]  # the reason, by the patch's name
    adapted: list[str]  # the names of those that do not apply as they are written
    read_only: list[str] = field(default_factory=list)  # the files whose tables take no SET

    @property
    def notes(self) -> list[str]:
        notes = [f"left out {name}: {why}" for name, why in self.left_out.items()]
        if self.adapted:
            notes.append(f"adapted to the tree: {' '.join(name[:4] for name in self.adapted)}")
        return notes + [f"SETs are refused for the tables of {path}" for path in self.read_only]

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
        _refuse_unrepaired_sets(fit, index, [each for each in wanted if each.name in fit.lacking])
    return fit


def _refuse_unrepaired_sets(fit: Fit, index: Git, lacking: list[Patch]) -> None:
    repairs = {path: patch for patch in lacking for path in patch.else_read_only}
    if not repairs:
        return
    before = index("write-tree")
    for path, patch in repairs.items():
        content, count = _WRITABLE.subn(rb"\1RONLY", index.read("", path) or b"")
        if not count:
            raise Failure(
                f"{patch.name} is left out, since {fit.lacking[patch.name]}, and a SET could then "
                f"change the wrong object.\n{path} has no registration to make read-only. "
                "Port the patch with make rebase."
            )
        index.put(path, content)
        fit.read_only.append(path)
    diff = series.upstream_diff(index, before, index("write-tree"), [])
    fit.patches.append(Patch(lacking[0].path.with_stem(_REFUSAL), _REFUSAL_HEADER, diff))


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
    is_c = file.suffix in (".c", ".h")
    if not is_c and file.parts[0] != "man":
        return False
    # A tree may have moved the file, or split it into one for each system.
    for names in ([path], [f"*/{file.name}", f"*/{file.stem}_linux{file.suffix}"]):
        results = {
            each: content
            for each in index.paths("ls-files", "--", *names)
            if (content := placing.File(text(index.read("", each) or b""), is_c).changed(changes))
        }
        if len(results) == 1:
            target, content = results.popitem()
            index.put(target, raw(content))
            return True
    return False
