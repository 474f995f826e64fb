"""The two agents that a run compares: as users install them, or as built from source here."""

import os
import pwd
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from harness import PATCHED, STOCK, Build

from .tools import DIRECTORY, BenchError

UNPACKED = DIRECTORY / "shipped"
#: Stands in for the unit's user on a machine where snmpd is not installed.
OTHER_USER = "nobody"


@dataclass(frozen=True)
class Contender:
    build: Build
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Contest:
    #: Completes "Measured on".
    description: str
    stock: Contender
    patched: Contender
    #: The unit's, without those that name the user. They also say what is logged.
    options: tuple[str, ...] = ()
    user: str | None = None

    @property
    def as_shipped(self) -> bool:
        return bool(self.options)


def from_source(release: str) -> Contest:
    return Contest(f"source builds of {release}", Contender(STOCK), Contender(PATCHED))


def _field(package: Path, name: str) -> str:
    return subprocess.check_output(["dpkg-deb", "--field", package, name], text=True).strip()


def _download(name: str) -> Path:
    done = subprocess.run(
        ["apt-get", "download", name], cwd=UNPACKED, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise BenchError(f"cannot download {name}: {done.stderr.strip()}")
    return next(UNPACKED.glob(f"{name}_*.deb"))


def _unpack(name: str, packages: list[Path]) -> Contender:
    """Nothing is installed, so no service starts, and the machine's own agent stays."""
    root = UNPACKED / name
    for package in packages:
        subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
    agent = next(
        path for path in root.glob("usr/**/snmpd") if os.access(path, os.X_OK) and path.is_file()
    )
    (root / "bin").mkdir()
    (root / "bin/snmpd").symlink_to(agent)
    libraries = next(root.rglob("libnetsnmpagent.so.*")).parent
    return Contender(Build(name, root), {"LD_LIBRARY_PATH": str(libraries)})


def unit_command(unit: str) -> tuple[tuple[str, ...], str]:
    """The options and the user of snmpd.service. The harness adds -f, and the user's group."""
    (line,) = re.findall(r"^ExecStart=(.*)", unit, re.M)
    words = iter(shlex.split(line)[1:])
    options, user = [], "root"
    for word in words:
        if word == "-u":
            user = next(words)
        elif word == "-g":
            next(words)
        elif word != "-f":
            options.append(word)
    return tuple(options), user


def from_package(package: Path) -> Contest:
    """Ours against the distribution's snmpd, each run as the distribution's unit runs it."""
    if os.geteuid() != 0:
        raise BenchError("only root can run the agents as their unit does: or use SUBJECTS=source")
    if not package.is_file():
        raise BenchError(f"there is no package {package}: run `make package`, or give PACKAGE=")
    shutil.rmtree(UNPACKED, ignore_errors=True)
    UNPACKED.mkdir(parents=True)
    theirs = _download("snmpd")
    library = _download(re.findall(r"libsnmp\d\w*", _field(theirs, "Depends"))[0])
    stock = _unpack("distribution", [theirs, library])
    options, user = unit_command(next(stock.build.prefix.rglob("snmpd.service")).read_text())
    if user not in {entry.pw_name for entry in pwd.getpwall()}:
        user = OTHER_USER
    description = (
        f"the packages snmpd-dense {_field(package, 'Version')} and "
        f"snmpd {_field(theirs, 'Version')}, run with `{shlex.join([*options, '-u', user])}`"
    )
    return Contest(description, stock, _unpack("package", [package]), options, user)
