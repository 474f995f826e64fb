"""The patch set's name and version, which configure.ac alone holds."""

import re
from pathlib import Path

from .run import Failure

# The one new file in which the series fills them in.
HEADER = "agent/mibgroup/netlink-mirror/base/release.h"


def name_and_version(repository: Path) -> str:
    script = (repository / "configure.ac").read_text()
    found = re.search(r"(?m)^AC_INIT\(\[([\w-]+)\],\s*\[([\w.+~-]+)\]", script)
    if not found:
        raise Failure("configure.ac has no line of the form AC_INIT([name], [version])")
    return f"{found[1]} {found[2]}"


def package_version(repository: Path) -> str:
    """For dpkg and rpm, to which a tilde says that 3.0.pre1 comes before 3.0."""
    return re.sub(r"[.-]?(pre|rc)", r"~\1", name_and_version(repository).split()[1])


def header(repository: Path) -> bytes:
    template = (repository / HEADER).read_text()
    return template.replace("@PACKAGE_STRING@", name_and_version(repository)).encode()
