"""A lasting source tree that follows the series by content, and keeps what was edited in it."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from .run import Failure, attempt, shown
from .sources import Source
from .store import Git

# Shipped by Net-SNMP, but written anew by autoreconf or the build.
GENERATED = (
    "aclocal.m4",
    "configure",
    "include/net-snmp/net-snmp-config.h.in",
    "stamp-h",
    "stamp-h.in",
)
_NOT_GENERATED = [f":(exclude,literal){path}" for path in GENERATED]


def merge(ours: bytes | None, base: bytes | None, theirs: bytes | None) -> bytes | None:
    """Both sides' changes to a file, where None is no file. Raises ValueError on a conflict."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    if ours is None or base is None or theirs is None:
        raise ValueError
    with tempfile.TemporaryDirectory() as scratch:
        names = ("ours", "base", "theirs")
        for name, content in zip(names, (ours, base, theirs)):
            Path(scratch, name).write_bytes(content)
        result = attempt(["git", "merge-file", "-p", *names], Path(scratch))
    if result.returncode:
        raise ValueError
    return result.stdout


class Tree:
    """refs/source is the source it was made from; refs/synced is the commit it was brought to."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.git = Git(directory)

    def synced(self) -> str | None:
        return self.git.resolve("refs/synced") if (self.directory / ".git").is_dir() else None

    def read(self, path: str) -> bytes | None:
        file = self.directory / path
        return file.read_bytes() if file.is_file() else None

    def edits(self) -> list[str]:
        """The files changed by hand, committed there or not, and new C files."""
        if not self.synced():
            return []
        changed = self.git.paths(
            "diff", "--name-only", "--no-renames", "refs/synced", "--", *_NOT_GENERATED
        )
        added = self.git.paths("ls-files", "--others", "--exclude-standard", "*.c", "*.h")
        return sorted({*changed, *added})

    def remove(self) -> None:
        if edits := self.edits():
            raise Failure(
                f"{shown(self.directory)} holds edits that are in no patch: {' '.join(edits)}\n"
                "Keep them with make refresh, or drop them by removing that directory."
            )
        shutil.rmtree(self.directory, ignore_errors=True)

    def sync(self, source: Source, commit: str) -> None:
        """Write only the files that differ, so that only they are rebuilt."""
        old = self.synced()
        if not old or self.git.resolve("refs/source") != source.commit:
            self.remove()
            source.store.check_out(commit, self.directory)
            self.git("update-ref", "refs/source", source.commit)
        elif old != commit:
            self._carry_over(old, commit)
            self.git("reset", "-q", commit)
        self.git("update-ref", "refs/synced", commit)

    def _carry_over(self, old: str, new: str) -> None:
        merged = {}
        for path in self.git.paths("diff", "--name-only", "--no-renames", old, new):
            try:
                merged[path] = merge(
                    self.read(path), self.git.read(old, path), self.git.read(new, path)
                )
            except ValueError:
                raise Failure(
                    f"{shown(self.directory / path)} has edits where the series has changed too; "
                    "nothing was overwritten.\n"
                    f"Set them aside with git -C {shown(self.directory)} stash -- {path}, "
                    "run make, then stash pop."
                ) from None
        for path, content in merged.items():
            file = self.directory / path
            if content is None:
                file.unlink(missing_ok=True)
                continue
            if content != self.read(path):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            file.chmod(0o755 if self.git("ls-tree", new, path).startswith("100755") else 0o644)
