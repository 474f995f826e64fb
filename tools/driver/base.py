"""The distribution's source package that snmpd-dense is built from, whatever its family."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from .settings import Settings
from .sources import Source

NAME = "snmpd-dense"
SHARE = f"usr/share/{NAME}"


@dataclass(frozen=True)
class Recipe:
    source: Source  # with the distribution's patches
    flags: list[str]  # what the distribution gives to configure
    directory: Path  # where it would have built, which the flags may name


class Base(Protocol):
    version: str  # as the package manager reports that of the installed snmpd
    product: str  # the name of the file that is made from it
    installer: str

    def recipe(self, work: Path) -> Recipe: ...

    def wrap(self, work: Path, source: Source, new_files: list[str]) -> Path:
        """Make the package of work/root."""

    def index(self, directory: Path, key: str) -> list[str]:
        """Make a signed repository of `directory`; name its index files, the signed ones last."""


def without_unasked(build_needs: str) -> list[str]:
    """configure takes these libraries wherever it finds them, as the distribution's did not."""
    libraries = {"libnl": "--without-nl", "pcre": "--without-pcre"}
    return [flag for library, flag in libraries.items() if library not in build_needs]


def ship(settings: Settings, ours: str, to: Path) -> None:
    """Copy a file of this project, with modes that owe nothing to how it was checked out."""
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(settings.repository / ours, to)
    to.chmod(0o755 if to.read_bytes().startswith(b"#!") else 0o644)
