"""snmpd-dense: the distribution's agent with the series, in a package beside the distribution's."""

from __future__ import annotations

import os
import shlex
import shutil
from pathlib import Path

from . import base_rpm, debian, export, fit, machine, products, series
from .base import NAME, SHARE, Base, Recipe, ship
from .base_deb import DebianBase
from .build import Build
from .run import Failure, locked, say, shown
from .settings import Settings

PRIVATE = f"/usr/lib/{NAME}"

# The libraries are private, so nothing interposes on them, and calls within each can be inlined.
_SPEED_FLAGS = {
    "CFLAGS": "-flto=auto -fno-semantic-interposition -fno-plt",
    "LDFLAGS": "-Wl,-Bsymbolic-functions",
}

_OWN_FILES = {
    "packaging/snmpd-dense.sh": f"usr/sbin/{NAME}",
    "packaging/snmpd-dense.8": f"usr/share/man/man8/{NAME}.8",
    "packaging/systemd/generator.sh": f"usr/lib/systemd/system-generators/{NAME}-generator",
    "packaging/systemd/stop.conf": f"usr/lib/systemd/system/snmpd.service.d/10-{NAME}.conf",
}
_OWN_FOLDERS = {"mibs/*.txt": "usr/share/snmp/mibs", "monitoring/*.yml": f"{SHARE}/monitoring"}


class _AgentBuild(Build):
    """configure gets the distribution's libdir, where the agent looks for dlmod modules and
    configuration. Only make gets ours, so that libtool links everything to run from there.
    """

    def make_products(self) -> None:
        for part in ("snmplib", "agent"):
            self._make_in(part, "compile", f"-j{self.settings.jobs}")
        self.make("sedscript", "sedscript")
        self.make("manual", "-C", "man", "snmpd.conf.5")

    def warnings(self) -> list[str]:
        """An operator can do nothing about them."""
        return []

    def install(self, root: Path) -> None:
        self._make_in("snmplib", "install", f"DESTDIR={root}", "installlocallibs")
        goals = ("installlocallibs", "installpostlibs", "installlocalsbin")
        self._make_in("agent", "install", f"DESTDIR={root}", *goals)
        for pattern in ("*.la", "*.so"):
            for file in root.rglob(pattern):
                file.unlink()
        manual = root / f"usr/share/man/man5/{NAME}.conf.5"
        manual.parent.mkdir(parents=True)
        shutil.copyfile(self.directory / "man/snmpd.conf.5", manual)

    def _make_in(self, part: str, what: str, *arguments: str) -> None:
        places = (f"libdir={PRIVATE}", f"sbindir={PRIVATE}")
        flags = (f"{name}={self.variable(name)} {more}" for name, more in _SPEED_FLAGS.items())
        self.make(f"{what}-{part}", "-C", part, *places, *flags, *arguments)


def find_base(settings: Settings, dsc: str, srpm: str) -> Base:
    """The source package that the user brings, or else the newest that the machine is offered."""
    if dsc and srpm:
        raise Failure("give either DSC= or SRPM=, not both")
    if given := dsc or srpm:
        if not (path := Path(given).resolve()).is_file():
            raise Failure(f"{given} is not a file")
        if dsc:
            return DebianBase(settings, path)
        return base_rpm.RpmBase(settings, path)
    if debian.is_suite(settings.source):
        return DebianBase(settings, debian.newest_source(settings, settings.source))
    if not settings.source and machine.is_like("fedora"):
        return base_rpm.RpmBase(settings, base_rpm.newest_source(settings))
    raise Failure(
        "the package is built from a distribution's source package. Name one with "
        "DSC=net-snmp_VERSION.dsc or SRPM=net-snmp-VERSION.src.rpm"
    )


def command(settings: Settings, dsc: str, srpm: str) -> None:
    with locked(settings.top / "package"):
        base = find_base(settings, dsc, srpm)
        package = build(settings, base)
    say(f"wrote {shown(package)}. To install it and switch snmpd.service over, as root:")
    say(f"  {base.installer} {shlex.quote(str(package))}")


def build(settings: Settings, base: Base) -> Path:
    """Leaves the package as the only one of its kind in build/package."""
    os.umask(0o022)
    everything = export.complete_series(settings)
    work = settings.build / "package-work"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    say(f"building {base.product}")
    recipe = base.recipe(work)
    fitted = fit.for_build(recipe.source, everything)

    _compile(settings, recipe, fitted).install(work / "root")
    add_own_files(settings, work / "root", base.version)
    (work / "root" / SHARE / "left-out").write_text(products.left_out(fitted))
    new_files = [path for patch in fitted.patches for path in patch.new_files]
    made = base.wrap(work, recipe.source, new_files)

    directory = settings.build / "package"
    directory.mkdir(exist_ok=True)
    for older in directory.glob(f"{NAME}*{made.suffix}"):
        older.unlink()
    package = made.rename(directory / made.name)
    shutil.rmtree(work)
    return package


def add_own_files(settings: Settings, root: Path, base_version: str) -> None:
    for ours, to in _OWN_FILES.items():
        ship(settings, ours, root / to)
    for pattern, folder in _OWN_FOLDERS.items():
        for file in settings.repository.glob(pattern):
            ship(settings, str(file), root / folder / file.name)
    (root / "etc" / NAME).mkdir(parents=True)
    (root / SHARE).mkdir(parents=True, exist_ok=True)
    (root / SHARE / "base").write_text(f"{base_version}\n")


def _compile(settings: Settings, recipe: Recipe, fitted: fit.Fit) -> _AgentBuild:
    tree = settings.build / "tree/package"
    flags = [
        *(flag.replace(str(recipe.directory), str(tree)) for flag in recipe.flags),
        "--disable-static",
        "--with-mnl",
        *products.feature_flags(settings),
    ]
    agent = _AgentBuild(settings, "package", flags)
    if agent.tree.edits():
        # What is shipped is the series and nothing else.
        shutil.rmtree(tree)
    commits = series.apply(settings.repository, recipe.source, fitted.patches)
    agent.tree.sync(recipe.source, commits[-1])
    agent.compile()
    return agent
