"""Which distribution this machine runs. As a program, it prints the suite for configure."""

import re
from pathlib import Path

OS_RELEASE = Path("/etc/os-release")
DEBIAN_VERSION = Path("/etc/debian_version")


def _fact(name: str) -> str:
    facts = OS_RELEASE.read_text(errors="replace") if OS_RELEASE.exists() else ""
    found = re.search(rf"(?m)^{name}=(.*)", facts)
    return found[1].strip().strip("\"'") if found else ""


def is_like(distribution: str) -> bool:
    return distribution in f"{_fact('ID')} {_fact('ID_LIKE')}".split()


def uses_dpkg() -> bool:
    return is_like("debian") or is_like("ubuntu")


def suite() -> str:
    """The release of Debian or Ubuntu whose packages it uses, or nothing on any other system."""
    if is_like("ubuntu"):
        return _fact("UBUNTU_CODENAME") or _fact("VERSION_CODENAME")
    if not is_like("debian"):
        return ""
    # Sid's os-release names the next release.
    if DEBIAN_VERSION.exists() and DEBIAN_VERSION.read_text().strip().endswith("/sid"):
        return "sid"
    return _fact("VERSION_CODENAME")


if __name__ == "__main__":
    print(suite())
