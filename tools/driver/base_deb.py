"""snmpd-dense for Debian and Ubuntu."""

from __future__ import annotations

import re
from pathlib import Path

from . import deb_metadata, debian, recorder, release, sources
from .base import NAME, SHARE, Recipe, ship, without_unasked
from .run import Failure, attempt, output, step
from .settings import Settings
from .sources import Source
from .store import text

ORIGIN = "net-snmp-dense"  # packaging/debian/unattended-upgrades.conf allows it

# Read after debian/rules, whose settings for dpkg-buildflags it then has.
_CONFIGURE = (
    'dense: ; eval "$$(dpkg-buildflags --export=sh)" && debian/rules override_dh_auto_configure'
)


def version_of(ours: str, base: str) -> str:
    """It rises with our release, and within one release with the source."""
    return f"{ours}+{base.split(':')[-1]}"


class DebianBase:
    installer = "apt-get install"

    def __init__(self, settings: Settings, dsc: Path) -> None:
        self.settings = settings
        self.dsc = dsc
        fields = dict(re.findall(r"(?m)^(Source|Version): (\S+)$", text(dsc.read_bytes()))[::-1])
        if fields.get("Source") != "net-snmp" or "Version" not in fields:
            raise Failure(f"{dsc} is not the .dsc file of a net-snmp source package")
        self.version = fields["Version"]
        if deb_metadata.MARK in self.version:
            raise Failure(f"{dsc} has the series already: start from the distribution's")
        self._ours = version_of(release.package_version(settings.repository), self.version)
        architecture = text(output(["dpkg", "--print-architecture"])).strip()
        self.product = f"{NAME}_{self._ours}_{architecture}.deb"

    def recipe(self, work: Path) -> Recipe:
        tree = work / "net-snmp"
        debian.unpack(self.dsc, tree)
        # The one conflict, libsnmp-dev, concerns the Perl modules, which are not built here.
        complaints = text(attempt(["dpkg-checkbuilddeps"], tree).stderr)
        if unmet := re.search(r"(?i)unmet build dependencies.*", complaints):
            raise Failure(f"{unmet[0]}\nTo install them: apt-get build-dep {self.dsc}")
        log = self.settings.logs / "package-flags.log"
        command = ["make", "-f", "debian/rules", f"--eval={_CONFIGURE}", "dense"]
        flags = recorder.flags(
            tree / "configure",
            lambda: step("reading the distribution's flags", command, log, tree, check=False),
            log,
        )
        flags += without_unasked((tree / "debian/control").read_text())
        return Recipe(sources.load(self.settings, str(self.dsc)), flags, tree)

    def wrap(self, work: Path, source: Source, new_files: list[str]) -> Path:
        settings, top = self.settings, work / NAME
        for name in ("control", "rules", "postinst", "postrm"):
            ship(settings, f"packaging/debian/{name}", top / "debian" / name)
        root = (work / "root").rename(top / "root")
        ship(settings, "packaging/debian/versions.sh", root / SHARE / "versions.sh")
        allowance = root / f"etc/apt/apt.conf.d/52{NAME}"
        ship(settings, "packaging/debian/unattended-upgrades.conf", allowance)
        ship(settings, "ChangeLog", top / "ChangeLog")

        theirs = (work / "net-snmp/debian/copyright").read_text()
        copying = (settings.repository / "COPYING").read_text()
        (top / "debian/copyright").write_text(deb_metadata.copyright_(theirs, copying, new_files))
        change = f"Build {release.name_and_version(settings.repository)} on {self.version}."
        (top / "debian/changelog").write_text(deb_metadata.changelog(NAME, self._ours, change))

        command = ["dpkg-buildpackage", "--build=binary", "--no-sign", "--no-pre-clean"]
        step("making the package", command, settings.logs / "package-wrap.log", top)
        return work / self.product

    def index(self, directory: Path, key: str) -> list[str]:
        (directory / "Packages").write_bytes(output(["apt-ftparchive", "packages", "."], directory))
        fields = {"Origin": ORIGIN, "Label": ORIGIN}
        options = [f"-oAPT::FTPArchive::Release::{name}={value}" for name, value in fields.items()]
        listing = output(["apt-ftparchive", *options, "release", "."], directory)
        sign = ["gpg", "--batch", "--local-user", key, "--digest-algo=SHA512", "--clearsign"]
        (directory / "InRelease").write_bytes(output(sign, stdin=listing))
        return ["Packages", "InRelease"]
