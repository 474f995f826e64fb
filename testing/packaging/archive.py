"""A signed stand-in for Debian's archive, with Debian's own net-snmp and updates made from it."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from driver import deb_metadata, debian
from driver.run import output

#: What versionIdent says before and after the update's one fix, which is of equal length so
#: that Debian's binaries can have it without being compiled.
FAULTY, FIXED = b"$Id$", b"$Ok$"


class Archive:
    """gpg signs it with the default key of GNUPGHOME."""

    def __init__(self, directory: Path, suite: str) -> None:
        self.directory, self.suite = directory, suite
        self.security = f"{suite}-security"
        self.publish(self.security, [])
        (directory / "keyring.gpg").write_bytes(output(["gpg", "--export"]))

    def publish(self, release: str, files: Iterable[Path]) -> None:
        pool, lists = self.directory / "pool" / release, self.directory / "dists" / release
        pool.mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copy(file, pool)
        shutil.rmtree(lists, ignore_errors=True)
        architecture = output(["dpkg", "--print-architecture"]).decode().strip()
        for index in (f"main/binary-{architecture}/Packages", "main/source/Sources"):
            (file := lists / index).parent.mkdir(parents=True)
            command = ["apt-ftparchive", file.name.lower(), f"pool/{release}"]
            file.write_bytes(output(command, self.directory))
        label = "Debian-Security" if release == self.security else "Debian"
        fields = {"Origin": "Debian", "Label": label, "Codename": release, "Components": "main"}
        options = [f"-oAPT::FTPArchive::Release::{name}={value}" for name, value in fields.items()]
        listing = output(["apt-ftparchive", *options, "release", lists])
        (lists / "InRelease").write_bytes(output(["gpg", "--batch", "--clearsign"], stdin=listing))

    def publish_fix(self, ending: str) -> None:
        """A security update, whose version has that ending."""
        pool = self.directory / "pool" / self.suite
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            _fixed_source(next(pool.glob("*.dsc")), ending, scratch)
            for package in pool.glob("*.deb"):
                repack(package, ending, scratch, _fix_binaries)
            self.publish(self.security, filter(Path.is_file, scratch.iterdir()))


def repack(package: Path, ending: str, to: Path, change: Callable[[Path], None]) -> None:
    """The same package, as if from a source whose version has that ending."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name, "root")
        output(["dpkg-deb", "--raw-extract", package, root])
        version = output(["dpkg-deb", "--field", package, "Version"]).decode().strip()
        control = root / "DEBIAN/control"
        text = re.sub(r"(?m)^(Source: \S+) .*", r"\1", control.read_text())
        control.write_text(text.replace(version, version + ending))
        change(root)
        output(["dpkg-deb", "-Znone", "--build", root, to])


def _fix(file: Path) -> None:
    content = file.read_bytes()
    assert FAULTY in content, file
    file.write_bytes(content.replace(FAULTY, FIXED))


def _fix_binaries(root: Path) -> None:
    for library in root.rglob("libnetsnmpmibs.so.*.*"):
        _fix(library)


def _fixed_source(dsc: Path, ending: str, to: Path) -> None:
    for tarball in dsc.parent.glob("*.orig.tar.*"):
        shutil.copy(tarball, to)
    debian.unpack(dsc, tree := to / "net-snmp")
    _fix(tree / "agent/mibgroup/ucd-snmp/versioninfo.c")
    version = output(["dpkg-parsechangelog", "-SVersion"], tree).decode().strip()
    entry = deb_metadata.changelog("net-snmp", version + ending, "Fix it.")
    changelog = tree / "debian/changelog"
    changelog.write_bytes(f"{entry}\n".encode() + changelog.read_bytes())
    output(["dpkg-source", "--auto-commit", "-Zgzip", "--build", os.fspath(tree)], to)
