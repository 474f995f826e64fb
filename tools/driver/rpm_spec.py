"""Adding the series to a spec file, however that applies its own patches."""

import re
import shlex

from .run import Failure

# Above the release itself, below its next update (.1, _4.1).
MARK = ".dense"
_FIRST_SOURCE = 90000
_AFTER_PREP = (
    "generate_buildrequires|conf|build|install|check|clean|files|changelog|package|description"
    "|pre|post|preun|postun|pretrans|posttrans"
)


def with_series(spec: str, patches: list[str], tree: str, release: str) -> str:
    """`tree` is where %prep leaves Net-SNMP's source, below the build directory.

    The patches are Source files: as Patch files, %autosetup would apply them with its own
    options, and a list of %patch lines would not apply them at all.
    """
    numbered = list(enumerate(patches, _FIRST_SOURCE))
    tags = [
        *(f"Source{number}: {name}" for number, name in numbered),
        "BuildRequires: autoconf automake libmnl-devel",
    ]
    commands = [
        f'cd "%{{_builddir}}"/{shlex.quote(tree)}',
        *(
            f'patch -p1 --fuzz=0 --force --no-backup-if-mismatch -i "%{{SOURCE{number}}}"'
            for number, _ in numbered
        ),
        "aclocal",
        "autoconf --force",
        "autoheader --force",
    ]
    spec = _insert(spec, r"(?=^%description\b)", tags, "%description")
    end_of_prep = rf"^%prep\b(?s:.*?)(?=^%(?:{_AFTER_PREP})(?:\s|\Z)|\Z)"
    spec = _insert(spec, end_of_prep, commands, "%prep")
    # net-snmp-config --agent-libs names libmnl.
    spec = re.sub(r"(?m)^%package\s+devel[ \t]*\n", r"\g<0>Requires: libmnl-devel\n", spec)
    return _with_suffix(spec, MARK + release)


def _insert(spec: str, after: str, lines: list[str], section: str) -> str:
    found = re.search(after, spec, re.MULTILINE)
    if not found:
        raise Failure(f"the spec file has no {section} section")
    added = "".join(f"{line}\n" for line in ("", "# net-snmp-dense", *lines, ""))
    return spec[: found.end()] + added + spec[found.end() :]


def _with_suffix(spec: str, suffix: str) -> str:
    # Without braces, this macro would take the suffix for an argument.
    spec = re.sub(r"(?mi)^(Release:\s*)%(autorelease\b.*?)[ \t]*$", r"\1%{\2}", spec)
    return re.sub(r"(?mi)^(Release:.*?)[ \t]*$", rf"\1{suffix}", spec)
