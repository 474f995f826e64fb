"""The series as commits on top of a source."""

from __future__ import annotations

import re
import stat
from pathlib import Path

from . import release
from .patches import Patch
from .run import Failure
from .sources import Source
from .store import Git, raw, text


def apply(repository: Path, source: Source, patches: list[Patch]) -> list[str]:
    """The source's commit, then one for each patch. Like patch --fuzz=0, this allows no fuzz."""
    commits = [source.commit]
    with source.store.index(source.commit) as index:
        upstream = set(index.paths("ls-files"))
        for patch in patches:
            if refusal := apply_diff(index, patch.diff(source.overrides)):
                raise Failure(
                    f"{patch.name} does not apply to {source}:\n{refusal}\n"
                    f"To mend it: make edit PATCH={patch.name[:4]} NET_SNMP={source.name}"
                )
            if taken := upstream.intersection(patch.new_files):
                raise Failure(f"{patch.name} brings {min(taken)}, which {source} already has")
            if not patch.dropped(source.overrides):
                add_new_files(index, repository, patch)
            commits.append(commit(index, commits[-1], patch))
    return commits


def apply_diff(index: Git, diff: str, *options: str) -> str | None:
    """Apply all of `diff` to the index, or none of it and say why."""
    if not diff.strip():
        return None
    return index.refusal("apply", "--cached", "--whitespace=nowarn", *options, stdin=raw(diff))


def add_new_files(index: Git, repository: Path, patch: Patch) -> None:
    if not patch.new_files:
        return
    files = [repository / path for path in patch.new_files]
    blobs = index("hash-object", "-w", "--no-filters", "--", *files).split()
    if release.HEADER in patch.new_files:
        filled_in = index("hash-object", "-w", "--stdin", stdin=release.header(repository))
        blobs[patch.new_files.index(release.HEADER)] = filled_in
    entries = "".join(
        f"{'100755' if file.stat().st_mode & stat.S_IXUSR else '100644'} {blob}\t{path}\n"
        for file, blob, path in zip(files, blobs, patch.new_files)
    )
    index("update-index", "--add", "--index-info", stdin=raw(entries))


def commit(index: Git, parent: str, patch: Patch) -> str:
    return index("commit-tree", "-p", parent, index("write-tree"), stdin=raw(patch.message))


def upstream_diff(git: Git, before: str, after: str, ours: list[str]) -> str:
    """A diff as patches/ holds it: without our own files, or blob names that differ by version."""
    paths = [f":(exclude,literal){path}" for path in ours]
    diff = text(git.data("diff", "--no-renames", before, after, "--", *paths))
    return re.sub(r"^index [0-9a-f]+\.\.[0-9a-f]+.*\n", "", diff, flags=re.MULTILINE)
