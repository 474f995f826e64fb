"""The files under patches/, their overrides, and the new files that each brings."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from .run import Failure
from .settings import VERSIONS
from .store import AUTHOR, raw, text

NEW_FILE_ROOTS = ("agent", "snmplib", "include", "mibs", "configure.d", "testing/fulltests")
NAME = re.compile(r"\d{4}-[\w.+-]+")

_NEW_FILE = re.compile(r"^New-File:[ \t]*(\S+)[ \t]*\n", re.MULTILINE)
_OTHER_TREE = re.compile(r"^Other-Tree:(.*(?:\n[ \t].*)*)\n", re.MULTILINE)
_ELSE_READ_ONLY = re.compile(r"^Else-Read-Only:[ \t]*(\S+)[ \t]*\n", re.MULTILINE)
_TEST_PASSES_BEFORE = re.compile(r"^Test-Passes-Before:[ \t]*(.+)\n", re.MULTILINE)
_NEEDS = re.compile(r"(?:Depends on|Its test needs) ([^.]*)\.")
_LITTER = (".*", "*~", "#*#", "*.orig", "*.rej", "*.o")


@dataclass
class Patch:
    path: Path
    header: str  # all that stands before the --- line
    common_diff: str
    new_files: list[str] = field(default_factory=list)
    fitted_diff: str | None = None  # its form for the one tree that it has been fitted to

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def message(self) -> str:
        """The commit message: the subject, the body and the trailers that upstream may see."""
        fields, _, body = self.header.partition("\n\n")
        subject = re.search(r"^Subject:(.*(?:\n[ \t].*)*)", fields, re.MULTILINE)
        if not subject:
            raise Failure(f"patches/{self.path.name} has no Subject: line")
        for for_the_driver in (_NEW_FILE, _OTHER_TREE, _ELSE_READ_ONLY, _TEST_PASSES_BEFORE):
            body = for_the_driver.sub("", body)
        return f"{' '.join(subject[1].split())}\n\n{body.strip()}\n"

    @property
    def other_trees(self) -> list[str]:
        return [" ".join(rule.split()) for rule in _OTHER_TREE.findall(self.header)]

    @property
    def else_read_only(self) -> list[str]:
        """The files whose tables must take no SET in a tree that lacks this repair."""
        return _ELSE_READ_ONLY.findall(self.header)

    @property
    def test_passes_before(self) -> str:
        """Why its test cannot tell whether a tree needs it, if that is so."""
        return "".join(_TEST_PASSES_BEFORE.findall(self.header))

    @property
    def needs(self) -> list[str]:
        """The numbers of the patches that the message names for this one or for its test."""
        return re.findall(r"\d{4}", " ".join(_NEEDS.findall(" ".join(self.header.split()))))

    def override(self, version: str) -> Path:
        return self.path.parent / version / self.path.name

    def diff(self, version: str) -> str:
        if self.fitted_diff is not None:
            return self.fitted_diff
        override = self.override(version)
        return text(override.read_bytes()) if override.exists() else self.common_diff

    def dropped(self, version: str) -> bool:
        """Whether an empty override leaves the patch out, and its new files with it."""
        return self.override(version).exists() and not self.diff(version).strip()

    def save(self) -> None:
        self.path.write_bytes(raw(f"{self.header}---\n{self.common_diff}"))


def blank(repository: Path, name: str) -> Patch:
    subject = name[5:].replace("-", " ")
    header = f"From: {AUTHOR[0]} <{AUTHOR[1]}>\nSubject: {subject}\n\nForwarded: no\n"
    return Patch(repository / f"patches/{name}.patch", header, "")


def load(repository: Path) -> list[Patch]:
    """Every patch, in order."""
    patches = [_parse(path) for path in sorted(repository.glob("patches/*.patch"))]
    for override in repository.glob("patches/*/*.patch"):
        where = override.relative_to(repository)
        if override.parent.name not in VERSIONS:
            raise Failure(f"{where}: {override.parent.name} is not a supported version")
        if not (repository / "patches" / override.name).exists():
            raise Failure(f"{where} overrides a patch that does not exist")
    _share_out(_our_files(repository), patches)
    return patches


def find(patches: list[Patch], wanted: str) -> Patch | None:
    """By number, name or path."""
    stem = Path(wanted).name.removesuffix(".patch")
    found = [patch for patch in patches if stem in (patch.name, patch.name[:4])]
    if len(found) > 1:
        raise Failure(f"{wanted} could be any of {', '.join(patch.name for patch in found)}")
    return found[0] if found else None


def unclaimed(repository: Path, patches: list[Patch]) -> list[str]:
    claimed = {path for patch in patches for path in patch.new_files}
    return [path for path in _our_files(repository) if path not in claimed]


def _parse(path: Path) -> Patch:
    if not NAME.fullmatch(path.stem):
        raise Failure(f"patches/{path.name}: the name must be NNNN-words.patch")
    parts = re.split(r"^---(?:\n|\Z)", text(path.read_bytes()), maxsplit=1, flags=re.MULTILINE)
    if len(parts) != 2:
        raise Failure(f"patches/{path.name} has no --- line after its message")
    return Patch(path, parts[0], parts[1])


def _our_files(repository: Path) -> list[str]:
    return sorted(
        str(path.relative_to(repository))
        for root in NEW_FILE_ROOTS
        for path in (repository / root).rglob("*")
        if path.is_file() and not any(fnmatchcase(path.name, litter) for litter in _LITTER)
    )


def _share_out(files: list[str], patches: list[Patch]) -> None:
    """Give each file to the patch that names it, or else to the one whose glob matches."""
    claims = [(glob, patch) for patch in patches for glob in _NEW_FILE.findall(patch.header)]
    for glob, patch in claims:
        if not any(fnmatchcase(path, glob) for path in files):
            raise Failure(f"patches/{patch.path.name}: New-File: {glob} matches no file")
    for path in files:
        owners = {patch.name: patch for glob, patch in claims if glob == path} or {
            patch.name: patch for glob, patch in claims if fnmatchcase(path, glob)
        }
        if len(owners) > 1:
            raise Failure(f"{path} belongs to more than one patch: {', '.join(owners)}")
        for patch in owners.values():
            patch.new_files.append(path)
