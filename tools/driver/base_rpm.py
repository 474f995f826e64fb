"""snmpd-dense for the RHEL family."""

from __future__ import annotations

import shutil
from pathlib import Path

from . import machine, recorder, release, rpm, sources
from .base import NAME, SHARE, Recipe, ship, without_unasked
from .run import Failure, output, step, warn
from .settings import Settings
from .sources import Source
from .store import text


def release_of(base: str) -> str:
    """rpm sees no separators, but sorts a letter below a digit: 5.9.5-3 stays below 5.9.5.2-1."""
    return base.split(":")[-1].replace("-", ".r")


def newest_source(settings: Settings) -> Path:
    directory = settings.top / "package-source/rpm"
    shutil.rmtree(directory, ignore_errors=True)
    command = ["dnf", "-y", "--refresh", "download", "--source", f"--destdir={directory}"]
    step("downloading net-snmp", [*command, "net-snmp"], settings.logs / "download-rpm.log")
    if len(found := list(directory.glob("*.src.rpm"))) != 1:
        raise Failure(f"dnf gave {len(found)} source RPMs of net-snmp: name one with SRPM=")
    return found[0]


class RpmBase:
    installer = "dnf install"

    def __init__(self, settings: Settings, srpm: Path) -> None:
        self.settings = settings
        self.srpm = srpm
        self.version = rpm.stock_version(srpm, settings.top / "package-source")
        self._ours = release.package_version(settings.repository)
        architecture = text(output(["rpm", "--eval=%{_target_cpu}"])).strip()
        self.product = f"{NAME}-{self._ours}-{release_of(self.version)}.{architecture}.rpm"

    def recipe(self, work: Path) -> Recipe:
        spec = rpm.unpack(self.settings, self.srpm, work)
        source = sources.load(self.settings, str(tree := rpm.prepare(self.settings, spec, "stock")))
        stand_in, log = work / "configure", self.settings.logs / "package-flags.log"
        options = [
            *rpm.options(work, own_database=machine.uses_dpkg()),
            f"--define=_builddir {work / 'stock'}",
            f"--define=_configure {stand_in}",
        ]
        if machine.uses_dpkg():
            warn("this RPM will need this machine's libraries: build it on the system it is for")
            options.append("--nodeps")
        command = ["rpmbuild", *options, "-bc", str(spec)]
        flags = recorder.flags(
            stand_in,
            lambda: step("reading the distribution's flags", command, log, check=False),
            log,
        )
        needs = text(output(["rpm", *rpm.options(work), "-qp", "--requires", self.srpm]))
        return Recipe(source, flags + without_unasked(needs), tree)

    def wrap(self, work: Path, source: Source, new_files: list[str]) -> Path:
        settings, root = self.settings, work / "root"
        for name in ("versions.sh", f"{NAME}.cil"):
            ship(settings, f"packaging/rpm/{name}", root / SHARE / name)
        licences = root / "usr/share/licenses" / NAME
        ship(settings, "COPYING", licences / "COPYING.net-snmp-dense")
        (licences / "COPYING").write_bytes(source.store.read(source.commit, "COPYING") or b"")
        macros = {
            "dense_root": root,
            "dense_version": self._ours,
            "dense_release": release_of(self.version),
            "_rpmdir": work,
            "_rpmfilename": self.product,
        }
        command = [
            *("rpmbuild", *rpm.options(work), "-bb"),
            *(f"--define={macro} {value}" for macro, value in macros.items()),
            str(settings.repository / f"packaging/rpm/{NAME}.spec"),
        ]
        step("making the package", command, settings.logs / "package-wrap.log")
        return work / self.product

    def index(self, directory: Path, key: str) -> list[str]:
        signer = [f"--define=_gpg_name {key}", "--define=__gpg /usr/bin/gpg"]
        output(["rpmsign", *signer, "--addsign", directory / self.product])
        output(["createrepo_c", "--no-database", directory])
        summary = "repodata/repomd.xml"
        output(["gpg", "--batch", "--local-user", key, "--armor", "-b", summary], directory)
        lists = [f"repodata/{file.name}" for file in directory.glob("repodata/*-*")]
        return [*lists, summary, f"{summary}.asc"]
