"""The builds that make offers: those that run in place under build/, and the installed one."""

import filecmp
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from . import features, fit, patches, series, sources
from .build import Build, Stamp, with_defaults
from .patches import Patch
from .run import locked, say, shown, warn
from .settings import Settings

_DIRECTORY_FLAG = re.compile(
    r"--(exec-)?prefix=|--[a-z]+dir=|--with-(persistent-directory|mibdirs|install-prefix)="
)


def whole_series(settings: Settings) -> list[Patch]:
    series_ = patches.load(settings.repository)
    for path in patches.unclaimed(settings.repository, series_):
        warn(f"{path} is left out: no patch has a New-File: line for it")
    return series_


def feature_flags(settings: Settings) -> list[str]:
    """The user's flags, for a build whose directories are not theirs to choose."""
    return [flag for flag in settings.flags if not _DIRECTORY_FLAG.match(flag)]


def in_place(
    settings: Settings, name: str, wanted: list[Patch], extra_flags: Sequence[str] = ()
) -> Build:
    """Build into build/<name>, to run there with no environment."""
    prefix = settings.build / name
    flags = [
        "--disable-manuals",
        "--disable-scripts",
        *feature_flags(settings),
        *extra_flags,
        f"--prefix={prefix}",
        f"--with-persistent-directory={prefix}/var",
    ]
    build = Build(settings, name, with_defaults(flags))
    with locked(build.directory):
        source, fitted = _prepare(build, wanted)
        build.compile()
        _stage(build, prefix)
        (prefix / "left-out").write_text(left_out(fitted))
    say(f"{shown(prefix)}: {source} with {len(fitted.patches)} patches")
    return build


def install(settings: Settings, destdir: str) -> None:
    """Net-SNMP's own make install, from a tree configured for the real directories."""
    build = Build(settings, "install", with_defaults(settings.flags))
    root = str(Path(destdir).absolute()) if destdir else ""
    with locked(build.directory):
        source, _ = _prepare(build, whole_series(settings))
        build.compile()
        build.make("install", "install", f"DESTDIR={root}")
    say(f"installed {source}; the files are listed in {shown(build.log('install'))}")
    say_shortfall(build)


def left_out(fitted: fit.Fit) -> str:
    return "".join(f"{patch}: {why}\n" for patch, why in fitted.lacking.items())


def say_shortfall(build: Build) -> None:
    if note := features.shortfall(build.directory):
        say(note)


def _prepare(build: Build, wanted: list[Patch]) -> tuple[sources.Source, fit.Fit]:
    settings = build.settings
    source = sources.load(settings, settings.source)
    fitted = fit.for_build(source, wanted)
    build.tree.sync(source, series.apply(settings.repository, source, fitted.patches)[-1])
    if edits := build.tree.edits():
        warn(f"{shown(build.directory)} has edits that await make refresh: {' '.join(edits)}")
    return source, fitted


def _stage(build: Build, prefix: Path) -> None:
    """Copy the products, which takes a moment where make install relinks for half a minute."""
    tree = build.directory
    for built in (*tree.glob("*/.libs/*"), *tree.glob("apps/*/.libs/*")):
        if re.fullmatch(r"lib\w+\.so[.\d]*", built.name):
            _copy(built, prefix / "lib")
        elif not built.suffix and not built.name.startswith("lt-"):
            _copy(built, prefix / ("sbin" if built.name in ("snmpd", "snmptrapd") else "bin"))
    _copy(tree / "net-snmp-config", prefix / "bin")
    for mib in tree.glob("mibs/*.txt"):
        _copy(mib, prefix / "share/snmp/mibs")

    # As on Debian, whose source lacks the IETF's MIB texts: load none unless asked.
    client_settings = prefix / "etc/snmp/snmp.conf"
    if not client_settings.exists():
        client_settings.parent.mkdir(parents=True, exist_ok=True)
        client_settings.write_text("mibs :\n")

    headers = Stamp(
        build.tree, "headers", map(Path.read_bytes, sorted(tree.glob("include/**/*.h")))
    )
    if headers.outdated() or not (prefix / "include").exists():
        build.make("headers", "installheaders")
        headers.renew()


def _copy(file: Path, directory: Path) -> None:
    """Replace by renaming, so that a running snmpd keeps the file that it has mapped."""
    target = directory / file.name
    if target.exists() and filecmp.cmp(file, target):
        return
    directory.mkdir(parents=True, exist_ok=True)
    fresh = directory / f".{file.name}.new"
    fresh.unlink(missing_ok=True)
    shutil.copy2(file, fresh, follow_symlinks=False)
    fresh.replace(target)
