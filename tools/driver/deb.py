"""The distribution's own source package, rebuilt with the series after Debian's."""

import os
import shlex
import shutil
from pathlib import Path

from . import deb_metadata, debian, export, fit, release, sources
from .run import Failure, attempt, output, say, shown, step
from .settings import SUITES, Settings
from .store import text

_MASQUERADE = Path("/usr/lib/ccache")


def build(settings: Settings) -> None:
    if settings.source not in SUITES:
        raise Failure(
            f"make deb rebuilds Debian's package, and {settings.source} is not a suite: "
            f"make deb NET_SNMP={'|'.join(SUITES)}"
        )
    everything = export.complete_series(settings)
    source = sources.load(settings, settings.source)
    chosen = fit.for_build(source, everything).patches
    dsc = debian.source_package(settings, settings.source)
    directory = settings.build / "deb"
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    for tarball in dsc.parent.glob("*.orig.tar.*"):
        shutil.copy(tarball, directory)
    tree = directory / "net-snmp"
    debian.unpack(dsc, tree)

    names = export.write(settings, source, chosen, tree / "debian/patches/dense")
    (tree / "debian/patches/dense/series").unlink()
    listing = tree / "debian/patches/series"
    ours = "".join(f"dense/{name}.patch\n" for name in names)
    listing.write_text(f"{listing.read_text().rstrip()}\n{ours}")
    control = tree / "debian/control"
    control.write_text(deb_metadata.control(control.read_text()))
    notices = tree / "debian/copyright"
    new_files = [path for patch in everything if patch.name in names for path in patch.new_files]
    copying = (settings.repository / "COPYING").read_text()
    notices.write_text(deb_metadata.copyright_(notices.read_text(), copying, new_files))
    stop = (settings.repository / "packaging/systemd/stop.conf").read_text()
    unit = tree / "debian/snmpd.service"
    unit.write_text(f"{unit.read_text()}\n{stop}")
    stock_version = _add_changelog_entry(tree, settings.repository)

    if (unmet := attempt(["dpkg-checkbuilddeps"], tree)).returncode:
        raise Failure(text(unmet.stderr).strip())
    environment = {
        "PATH": f"{_MASQUERADE}:/usr/sbin:/usr/bin:/sbin:/bin",
        # Debian keeps these in another archive, so they could not be rolled back.
        "DEB_BUILD_OPTIONS": f"{os.environ.get('DEB_BUILD_OPTIONS', '')} noautodbgsym".strip(),
    }
    if "libnl" not in control.read_text():
        # configure would find the one that bootstrap installs, and TCP-MIB would change loaders.
        environment["with_nl"] = "no"
    step(
        "building the packages (Debian's rules use one core)",
        ["dpkg-buildpackage", "--no-sign"],
        settings.logs / "deb.log",
        tree,
        environment,
    )
    shutil.rmtree(tree)
    _explain(directory, stock_version)


def suffix(repository: Path) -> str:
    return deb_metadata.MARK + release.package_version(repository)


def _add_changelog_entry(tree: Path, repository: Path) -> str:
    """Returns the version that it succeeds."""
    version = text(output(["dpkg-parsechangelog", "-SVersion"], tree)).strip()
    change = f"Apply the series of {release.name_and_version(repository)}, and build with libmnl."
    entry = deb_metadata.changelog("net-snmp", version + suffix(repository), change)
    changelog = tree / "debian/changelog"
    changelog.write_bytes(f"{entry}\n".encode() + changelog.read_bytes())
    return version


def _explain(directory: Path, stock_version: str) -> None:
    """The packages need each other's exact version, so apt would remove any that stayed behind."""
    names = sorted(file.name.partition("_")[0] for file in directory.glob("*.deb"))
    pins = (f"{name}={stock_version}" for name in names)
    replace = "apt-get install --only-upgrade --no-remove --allow-change-held-packages"
    say(f"The packages are in {shown(directory)}. To replace those that are installed:")
    say(f"  {replace} {shlex.quote(str(directory))}/*.deb")
    say("To go back:")
    say(f"  {replace} --allow-downgrades {' '.join(pins)}")
    say("Debian's next update replaces them. For a package that lasts: ./bootstrap package")
