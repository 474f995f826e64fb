"""A signed apt or dnf repository of snmpd-dense, and the timer that keeps it current."""

from __future__ import annotations

import os
import pwd
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from . import package
from .base import NAME, Base, ship
from .run import Failure, attempt, locked, output, say, shown
from .settings import Settings
from .store import text

_KEY_NAME = f"{NAME} repository"
_PUBLIC_KEY = f"{NAME}.asc"
# Written last: the newest package, and the key that has signed the index.
_PUBLISHED = "published"
_UNIT = f"{NAME}-repository"


def command(settings: Settings, place: str, key_name: str, dsc: str, srpm: str) -> None:
    os.umask(0o022)
    directory = Path(place).resolve() if place else settings.build / "repository"
    directory.mkdir(parents=True, exist_ok=True)
    with locked(settings.top / "package"):
        base = package.find_base(settings, dsc, srpm)
        key = _signing_key(directory, key_name)
        record = directory / _PUBLISHED
        if record.exists() and record.read_text() == f"{base.product} {key}\n":
            say(f"{shown(directory)} is up to date, with {base.product}")
        else:
            # Hosts may have a version that was published before, so it is never built again.
            known = directory / base.product
            _publish(
                directory, base, known if known.exists() else package.build(settings, base), key
            )
            say(f"published {base.product} in {shown(directory)}")
    paths = {"DSC": dsc, "SRPM": srpm, "REPOSITORY": str(directory)}
    paths["GNUPGHOME"] = os.environ.get("GNUPGHOME", "")
    given = {name: os.path.abspath(path) for name, path in paths.items() if path}
    _offer_timer(settings, {**given, "KEY": key, "NET_SNMP": settings.source})


def _publish(directory: Path, base: Base, new: Path, key: str) -> None:
    """All that can fail is done in a copy, whose files then move in by renaming."""
    with tempfile.TemporaryDirectory(prefix=".new-", dir=directory) as scratch:
        copy = Path(scratch)
        shutil.copyfile(new, copy / new.name)
        for older in directory.glob(f"{NAME}*{new.suffix}"):
            if older.name != new.name:
                shutil.copy2(older, copy)
        index = base.index(copy, key)
        (copy / _PUBLIC_KEY).write_bytes(output(["gpg", "--armor", "--export", key]))
        (copy / _PUBLISHED).write_text(f"{new.name} {key}\n")
        for name in (new.name, _PUBLIC_KEY, *index, _PUBLISHED):
            (directory / name).parent.mkdir(exist_ok=True)
            (copy / name).replace(directory / name)


def _fingerprints(*listing: str | Path) -> list[str]:
    said = text(attempt(["gpg", "--batch", "--with-colons", *listing]).stdout)
    return re.findall(r"(?m)^(?:sec|pub):.*\nfpr:+(\w+):", said)


def _signing_key(directory: Path, wanted: str) -> str:
    """Hosts trust the key that the repository has, so only KEY= changes it."""
    if wanted:
        if len(found := _fingerprints("--list-secret-keys", "--", wanted)) != 1:
            raise Failure(
                f"KEY={wanted} must name one of gpg's secret keys, and names {len(found)}"
            )
        return found[0]
    if in_use := _fingerprints("--show-keys", directory / _PUBLIC_KEY):
        if not _fingerprints("--list-secret-keys", in_use[0]):
            raise Failure(
                f"{shown(directory)} is signed with {in_use[0]}, whose secret key gpg does not "
                "have. Import it, or name another with KEY= and give that one to every host."
            )
        return in_use[0]
    own = ("--list-secret-keys", f"={_KEY_NAME}")
    if not _fingerprints(*own):
        say(f"  making the key '{_KEY_NAME}' in gpg's keyring, without a passphrase")
        generate = ["--quick-generate-key", _KEY_NAME, "rsa3072", "sign", "never"]
        output(["gpg", "--batch", "--passphrase=", *generate])
    return _fingerprints(*own)[0]


def _offer_timer(settings: Settings, variables: dict[str, str]) -> None:
    """Write units that repeat this run."""
    words = [f"{name}={value}" for name, value in variables.items() if value]
    line = shlex.join(["/usr/bin/make", "repository", *words])
    values = {
        "@USER@": pwd.getpwuid(os.getuid()).pw_name,
        "@DIRECTORY@": str(settings.top.parent),
        "@COMMAND@": line.replace("%", "%%").replace("\\", "\\\\"),
    }
    service = (settings.repository / f"packaging/systemd/{_UNIT}.service.in").read_text()
    for placeholder, value in values.items():
        service = service.replace(placeholder, value)
    units = settings.build / "timer"
    ship(settings, f"packaging/systemd/{_UNIT}.timer", units / f"{_UNIT}.timer")
    (units / f"{_UNIT}.service").write_text(service)
    if not Path(f"/etc/systemd/system/{_UNIT}.timer").exists():
        say("To repeat this every hour, as root:")
        say(f"  cp {units}/* /etc/systemd/system/ && systemctl enable --now {_UNIT}.timer")
