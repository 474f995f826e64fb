"""Bringing edits in a patched tree back to patches/ and to our own files."""

from __future__ import annotations

import json
import shutil
from dataclasses import replace
from pathlib import Path

from . import patches, series, sources
from .patches import Patch
from .run import Failure, attempt, locked, say, shown, warn
from .settings import VERSIONS, Settings
from .sources import Source
from .store import raw, text
from .tree import Tree, merge


def _editable(settings: Settings, name: str) -> Source:
    """Only a version that may have overrides can take an edit."""
    source = sources.load(settings, name)
    if source.version not in VERSIONS:
        raise Failure(f"patches are edited on {', '.join(VERSIONS)}, and not on {source}")
    return source


def edit(settings: Settings, wanted: str) -> None:
    """Lay out build/edit with the series up to one patch, and what applies of that patch."""
    everything = patches.load(settings.repository)
    patch = patches.find(everything, wanted)
    if not patch:
        raise Failure(f"no patch is called '{wanted}': make edit PATCH=NNNN")
    tree = Tree(settings.top / "edit")
    if tree.directory.exists():
        raise Failure(f"{shown(tree.directory)} is in use: make refresh, or remove it")
    source = _editable(settings, settings.source)
    before = series.apply(settings.repository, source, everything[: everything.index(patch)])[-1]
    tree.sync(source, before)
    (tree.directory / ".git/editing").write_text(json.dumps([patch.name, source.name]))
    result = attempt(
        ["patch", "-p1", "--force", "--no-backup-if-mismatch"],
        tree.directory,
        stdin=raw(patch.diff(source.version)),
    )
    say(text(result.stdout + result.stderr).strip())
    say(f"{shown(tree.directory)} is {source} as {patch.name} leaves it.")
    say("Edit it, work in and delete any .rej file, then: make refresh")


def refresh(settings: Settings, wanted: str, only: list[str], override: bool) -> None:
    if (settings.top / "edit/.git/editing").exists():
        _finish_edit(settings, wanted, override)
        return
    tree = Tree(settings.build / "tree/patched")
    with locked(tree.directory):
        if not tree.synced():
            raise Failure(f"{shown(tree.directory)} does not exist yet: run make tree")
        source = _editable(settings, settings.source)
        everything = patches.load(settings.repository)
        tree.sync(source, series.apply(settings.repository, source, everything)[-1])
        edits = tree.edits()
        if unedited := set(only) - set(edits):
            raise Failure(f"{min(unedited)} has no edits in {shown(tree.directory)}")
        if not edits:
            say(f"{shown(tree.directory)} has no edits")
            return
        _fold(settings, source, tree, wanted, only or edits, override)
        everything = patches.load(settings.repository)
        tree.sync(source, series.apply(settings.repository, source, everything)[-1])


def _fold(
    settings: Settings, source: Source, tree: Tree, wanted: str, edits: list[str], override: bool
) -> None:
    """Check everything, then write."""
    repository = settings.repository
    everything = patches.load(repository)
    ours = {path for patch in everything for path in patch.new_files}
    upstream = [path for path in edits if source.store.read(source.commit, path) is not None]
    added = [path for path in edits if path not in ours and path not in upstream]
    for path in edits:
        if path not in upstream and tree.read(path) is None:
            raise Failure(f"{path} is one of our files: delete it in the repository instead")
    for path in added:
        if not path.startswith(tuple(f"{root}/" for root in patches.NEW_FILE_ROOTS)):
            raise Failure(f"{path}: new files go under {', '.join(patches.NEW_FILE_ROOTS)}")
        if (repository / path).exists():
            raise Failure(f"{path} is in the repository too, where no patch claims it")

    if upstream or added:
        patch = patches.find(everything, wanted)
        if not patch:
            if not patches.NAME.fullmatch(name := Path(wanted).name.removesuffix(".patch")):
                raise Failure(
                    f"say which patch takes the edits to {' '.join(upstream + added)}:\n"
                    "make refresh PATCH=NNNN, or PATCH=NNNN-name for a new one"
                )
            patch = patches.blank(repository, name)
            everything = sorted([*everything, patch], key=lambda each: each.path.name)
        diff = _folded_diff(repository, source, tree, everything, patch, upstream)
        patch.header += "".join(f"New-File: {path}\n" for path in added)
        _save(settings, source, patch, diff, override)
    for path in edits:
        if path not in upstream:
            (repository / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(tree.directory / path, repository / path)
            say(f"wrote {path}")


def _folded_diff(
    repository: Path,
    source: Source,
    tree: Tree,
    everything: list[Patch],
    patch: Patch,
    edits: list[str],
) -> str:
    """The patch's diff with the edits in it, provided that the later patches still apply."""
    position = everything.index(patch)
    commits = series.apply(repository, source, everything)
    store = source.store
    overlap = Failure(
        f"the edits touch lines that a patch after {patch.name} relies on; nothing was written.\n"
        f"Give them to that patch, or make them in place with make edit PATCH={patch.name[:4]}"
    )
    with store.index(commits[position + 1]) as index:
        for path in edits:
            then, now = store.read(commits[position + 1], path), store.read(commits[-1], path)
            try:
                index.put(path, merge(then, now, tree.read(path)))
            except ValueError:
                raise overlap from None
        diff = series.upstream_diff(store, commits[position], index("write-tree"), patch.new_files)
        for later in everything[position + 1 :]:
            if series.apply_diff(index, later.diff(source.version)):
                raise overlap
    return diff


def _finish_edit(settings: Settings, wanted: str, override: bool) -> None:
    tree = Tree(settings.top / "edit")
    name, source_name = json.loads((tree.directory / ".git/editing").read_text())
    everything = patches.load(settings.repository)
    patch = patches.find(everything, name)
    if not patch or (wanted and patches.find(everything, wanted) is not patch):
        raise Failure(f"{shown(tree.directory)} is open for {name}: make refresh, or remove it")
    for stray in tree.git.paths("ls-files", "--others"):
        if stray.endswith(".rej"):
            raise Failure(f"work in {shown(tree.directory / stray)} and delete it first")
        if not stray.endswith(("~", ".orig")):
            raise Failure(f"{shown(tree.directory / stray)} is new: move it to the repository")
    source = sources.load(settings, source_name)
    for path in tree.edits():
        if source.store.read(source.commit, path) is None:
            raise Failure(f"{path} is one of our files: edit it in the repository instead")
    tree.git("add", "--update")
    diff = series.upstream_diff(tree.git, "refs/synced", tree.git("write-tree"), [])
    _save(settings, source, patch, diff, override)
    shutil.rmtree(tree.directory)
    try:
        series.apply(settings.repository, source, patches.load(settings.repository))
    except Failure as failure:
        warn(str(failure))


def _save(settings: Settings, source: Source, patch: Patch, diff: str, override: bool) -> None:
    """Edits made on another version than the configured one are that version's alone."""
    file = patch.override(source.version)
    if override or file.exists() or source.version != _configured_version(settings):
        patch.save()
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(raw(diff))
    else:
        file = patch.path
        file.parent.mkdir(exist_ok=True)
        replace(patch, common_diff=diff).save()
        for other in file.parent.glob(f"*/{file.name}"):
            warn(f"{shown(other)} may need the same change")
    say(f"wrote {shown(file)}")


def _configured_version(settings: Settings) -> str:
    return sources.load(settings, settings.configured_source).overrides
