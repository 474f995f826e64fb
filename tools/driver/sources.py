"""From what --with-net-snmp names to a commit in the store."""

import hashlib
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import debian
from .run import Failure, attempt, locked, say
from .settings import OLDEST_VERSION, SUITES, VERSIONS, Settings
from .store import Store, text

PRISTINE = "-pristine"  # after a suite's name: its tarball without Debian's patches


@dataclass(frozen=True)
class Source:
    name: str
    version: str
    commit: str
    store: Store

    def __str__(self) -> str:
        return f"Net-SNMP {self.version} ({self.name})"

    @property
    def takes_every_patch(self) -> bool:
        """True of the Debian sources that the patches are written against."""
        return SUITES.get(self.name.removesuffix(PRISTINE)) in VERSIONS

    @property
    def overrides(self) -> str:
        """The version whose overrides it takes: the newest that is no newer, or the oldest."""
        no_newer = [known for known in VERSIONS if _numbers(known) <= _numbers(self.version)]
        return no_newer[-1] if no_newer else VERSIONS[0]


def _numbers(version: str) -> list[int]:
    """5.9.5.rc1 and 5.9.5.1 both count as 5.9.5."""
    release = re.split("pre|rc", version)[0]
    return [int(number) for number in re.findall(r"\d+", release)[:3]]


def load(settings: Settings, name: str, any_version: bool = False) -> Source:
    if not name:
        raise Failure(
            "this machine is not Debian or Ubuntu, so say which source to build:\n"
            "./configure --with-net-snmp=PATH takes a tarball or a source tree"
        )
    store = Store(settings.top / "store.git")
    suite, path = name.removesuffix(PRISTINE), Path(name).absolute()
    if debian.is_suite(suite):
        dsc = debian.source_package(settings, suite)
        commit = _once(store, name, dsc, lambda to: debian.unpack(dsc, to, name == suite))
    elif path.is_dir():
        _require_net_snmp(path, name)
        commit = store.add_directory(path, "Net-SNMP")
    elif path.is_file() and path.suffix == ".dsc":
        commit = _once(store, "dsc", path, lambda to: debian.unpack(path, to))
    elif path.is_file():
        commit = _once(store, "tarball", path, lambda to: _untar(path, to))
    else:
        raise Failure(f"{name} is not a Debian suite ({', '.join(SUITES)}), a tarball or a tree")

    script = text(store.read(commit, "configure.ac") or b"")
    found = re.search(r"AC_INIT\(\[Net-SNMP\],\s*\[([^]]+)\]", script)
    if not found:
        raise Failure(f"{name} is not Net-SNMP's source: its configure.ac names no version")
    # The 5.9.4 release went out under the name of its last candidate.
    version = "5.9.4" if found[1] == "5.9.4.pre2" else found[1]
    if _numbers(version) < _numbers(OLDEST_VERSION) and not any_version:
        raise Failure(
            f"{name} is Net-SNMP {version}; the series supports {OLDEST_VERSION} and later.\n"
            f"To port it: make rebase ONTO={name}"
        )
    return Source(name, version, commit, store)


def _once(store: Store, kind: str, archive: Path, unpack: Callable[[Path], None]) -> str:
    reference = f"refs/sources/{kind}-{hashlib.sha256(archive.read_bytes()).hexdigest()[:16]}"
    with locked(store.directory):
        if commit := store.resolve(reference):
            return commit
        say(f"  unpacking {archive.name}")
        with tempfile.TemporaryDirectory(dir=store.directory.parent) as scratch:
            top = Path(scratch, "source")
            unpack(top)
            if len(entries := list(top.iterdir())) == 1:
                top = entries[0]
            _require_net_snmp(top, str(archive))
            commit = store.add_directory(top, "Net-SNMP")
        store("update-ref", reference, commit)
        return commit


def _untar(tarball: Path, directory: Path) -> None:
    directory.mkdir()
    result = attempt(["tar", "--no-same-owner", "-xf", tarball, "-C", directory])
    if result.returncode:
        raise Failure(f"cannot unpack {tarball}:\n{text(result.stderr).strip()}")


def _require_net_snmp(directory: Path, name: str) -> None:
    if not (directory / "agent/snmpd.c").is_file():
        raise Failure(f"{name} is not Net-SNMP's source: it has no agent/snmpd.c")
