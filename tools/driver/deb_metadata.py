"""What the series adds to debian/control, debian/copyright and debian/changelog."""

import email.utils
import re

from .run import Failure
from .store import AUTHOR

# Above the version itself and its rebuilds (+b1), below its next update (+deb12u1, .1).
MARK = "+custom.dense"
_LIBMNL = "libmnl-dev [linux-any],"


def control(stock: str) -> str:
    """net-snmp-config --agent-libs names libmnl, so libsnmp-dev needs it as the build does."""
    fields = {
        "Build-Depends": r"^Build-Depends:",
        "Depends for libsnmp-dev": r"^Package: libsnmp-dev\n(?:.+\n)*?Depends:",
    }
    for name, field in fields.items():
        stock, found = re.subn(field, rf"\g<0> {_LIBMNL}", stock, count=1, flags=re.MULTILINE)
        if not found:
            raise Failure(f"debian/control has no {name} to add libmnl-dev to")
    return stock


def copyright_(stock: str, copying: str, files: list[str]) -> str:
    """The last paragraph that matches a file counts, so ours goes at the end."""
    notice, _, terms = copying.strip().partition("\n\n")
    lines = [
        "Files: debian/patches/dense/*",
        *(f" {path}" for path in sorted(files)),
        f"Copyright: {notice.removeprefix('Copyright (c) ')}",
        # Debian's own BSD-3-clause paragraph names a university.
        "License: BSD-3-clause-net-snmp-dense",
        *(f" {line or '.'}" for line in terms.splitlines()),
    ]
    return f"{stock.rstrip()}\n\n" + "".join(f"{line}\n" for line in lines)


def changelog(source: str, version: str, change: str) -> str:
    return (
        f"{source} ({version}) UNRELEASED; urgency=medium\n\n  * {change}\n\n"
        f" -- {AUTHOR[0]} <{AUTHOR[1]}>  {email.utils.formatdate(localtime=True)}\n"
    )
