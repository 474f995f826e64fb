"""A source RPM that the user brings, with the series after its own patches."""

import shlex
import shutil
from pathlib import Path

from . import export, fit, release, rpm_spec, series, sources
from .run import Failure, attempt, say, shown, step
from .settings import Settings
from .store import raw, text


def build(settings: Settings, name: str) -> None:
    if not name:
        raise Failure("say which source RPM: make rpm SRPM=net-snmp-VERSION.src.rpm")
    package, top = Path(name).resolve(), settings.top / "rpm"
    if not package.is_file():
        raise Failure(f"{name} is not a file")
    if package.is_relative_to(top.resolve()):
        raise Failure(f"{name} lies in {shown(top)}, which make rpm empties: move it first")
    everything = export.complete_series(settings)
    stock_version(package, top)
    shutil.rmtree(top, ignore_errors=True)
    top.mkdir(parents=True)
    spec = unpack(settings, package, top)

    stock_tree = prepare(settings, spec, "stock")
    source = sources.load(settings, str(stock_tree))
    chosen = fit.for_build(source, everything).patches
    names = [f"{patch}.patch" for patch in export.write(settings, source, chosen, top / "new")]
    for patch in names:
        (top / "new" / patch).rename(top / "SOURCES" / f"dense-{patch}")
    shutil.rmtree(top / "new")
    files = [f"dense-{patch}" for patch in names]
    below = _below_builddir(stock_tree, top / "stock")
    ours = release.package_version(settings.repository)
    spec.write_bytes(raw(rpm_spec.with_series(text(spec.read_bytes()), files, below, ours)))
    if (unit := top / "SOURCES/snmpd.service").exists():
        stop = (settings.repository / "packaging/systemd/stop.conf").read_text()
        unit.write_text(f"{unit.read_text()}\n{stop}")

    made = source.store.add_directory(prepare(settings, spec, "patched"), "Net-SNMP")
    wanted = series.apply(settings.repository, source, chosen)[-1]
    changed = source.store.paths("diff", "--name-only", source.commit, wanted)
    if wrong := set(changed).intersection(source.store.paths("diff", "--name-only", wanted, made)):
        raise Failure(f"%prep in {shown(spec)} did not apply the series to {min(wrong)}")

    command = ["rpmbuild", *options(top), "-bs", "--nodeps", str(spec)]
    step("writing the source RPM", command, settings.top / "logs/rpm.log")
    result = next(top.glob("SRPMS/*.rpm"))
    say(f"wrote {shown(result)}. To build its packages, on the system that they are for:")
    say(f"  rpmbuild --rebuild {shlex.quote(str(result))}")


def options(top: Path, own_database: bool = True) -> list[str]:
    """Whatever ~/.rpmmacros says, nothing outside `top` is written."""
    places = {
        "_topdir": top,
        "_sourcedir": top / "SOURCES",
        "_specdir": top / "SPECS",
        "_srcrpmdir": top / "SRPMS",
        **({"_dbpath": top / "db"} if own_database else {}),
    }
    return [f"--define={macro} {path}" for macro, path in places.items()]


def stock_version(package: Path, top: Path) -> str:
    """Refuses all but a source RPM: rpm --install would put a binary package on this machine."""
    query = ["rpm", *options(top), "--nosignature", "--nomanifest", "-qp"]
    result = attempt([*query, "--qf=%{SOURCEPACKAGE} %{EVR}", package])
    if result.returncode:
        raise Failure(f"cannot read {package}:\n{text(result.stderr).strip()}")
    is_source, _, version = text(result.stdout).partition(" ")
    if is_source != "1":
        raise Failure(f"{package} is a binary package, not a source RPM")
    if rpm_spec.MARK in version:
        raise Failure(f"{package} has the series already: start from the distribution's")
    return version


def unpack(settings: Settings, package: Path, top: Path) -> Path:
    """Returns the spec file."""
    command = ["rpm", *options(top), "--install", "--nodeps", str(package)]
    step(f"unpacking {package.name}", command, settings.top / "logs/rpm-unpack.log")
    return next(top.glob("SPECS/*"))


def prepare(settings: Settings, spec: Path, name: str) -> Path:
    """Run %prep in a directory of that name, and find Net-SNMP's source there."""
    top = spec.parents[1]
    places = [*options(top), f"--define=_builddir {top / name}"]
    command = ["rpmbuild", *places, "-bp", "--nodeps", str(spec)]
    step(f"{name}: %prep", command, settings.top / f"logs/rpm-{name}.log")
    trees = [file.parents[1] for file in (top / name).rglob("agent/snmpd.c")]
    if not trees:
        raise Failure(f"{spec.name} does not unpack Net-SNMP's source: it gives no agent/snmpd.c")
    return min(trees, key=lambda tree: len(tree.parts))


def _below_builddir(tree: Path, given: Path) -> str:
    """From version 4.20 on, rpm makes %_builddir a NAME-VERSION-build inside the one given."""
    first, *rest = tree.relative_to(given).parts
    return "/".join(rest if rest and first.endswith("-build") else [first, *rest])
