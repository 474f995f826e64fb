"""What a maintainer takes without our tools: ready patches, and the patched source for git."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from . import export, release, series, sources
from .patches import Patch
from .run import Failure, output, say, shown
from .settings import SUITES, Settings
from .sources import Source

_README = """\
{release}: patches for Net-SNMP {version}

They apply to the pristine source, or after Debian's patches. At the top of the
source, with this directory as $HERE, run one of these two commands:

    while read -r name; do patch -p1 --fuzz=0 -i "$HERE/$name" || break; done < "$HERE/series"
    QUILT_PATCHES="$HERE" quilt push -a

The patches leave the generated configure script alone. Install the headers of
libmnl, without which the netlink mirror is left out, and build like this:

    aclocal && autoconf && autoheader
    ./configure && make

Each patch begins with what it mends and which other patches it needs.
SECURITY.md lists those that mend a fault which a request can reach.
"""


def write(settings: Settings, *names: str) -> None:
    everything = export.complete_series(settings)
    directory = settings.top / "release"
    # A failure for one version must not leave what looks like a whole release.
    shutil.rmtree(directory, ignore_errors=True)
    settings.top.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.top) as temporary:
        scratch, files = Path(temporary), Path(temporary, "release")
        files.mkdir()
        for name in names:
            source = sources.load(settings, name + sources.PRISTINE if name in SUITES else name)
            ours = release.name_and_version(settings.repository).replace(" ", "-")
            stem = f"{ours}-for-{source.version}"
            if (scratch / stem).exists():
                raise Failure(f"{source} is the second source of that version")
            _tarball(settings, source, everything, scratch / stem, files / f"{stem}.tar.gz")
            _bundle(settings, source, everything, scratch / "git" / stem, files / f"{stem}.bundle")
        sums = "".join(
            f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n"
            for file in sorted(files.iterdir())
        )
        (files / "SHA256SUMS").write_text(sums)
        files.rename(directory)
    for file in sorted(directory.iterdir()):
        say(f"wrote {shown(file)}")


def _tarball(settings: Settings, source: Source, chosen: list[Patch], top: Path, to: Path) -> None:
    export.write(settings, source, chosen, top)
    ours = release.name_and_version(settings.repository)
    (top / "README").write_text(_README.format(release=ours, version=source.version))
    for name in ("COPYING", "SECURITY.md"):
        shutil.copyfile(settings.repository / name, top / name)
    repeatable = ("--sort=name", "--mtime=2026-01-01Z", "--owner=root:0", "--group=root:0")
    output(["tar", *repeatable, "--mode=a+rX,go-w", "-czf", to, top.name], top.parent)


def _bundle(settings: Settings, source: Source, chosen: list[Patch], top: Path, to: Path) -> None:
    """The branch `series` has a commit for each patch, on top of the tag `base`."""
    needed = [patch for patch in chosen if not patch.dropped(source.overrides)]
    git = source.store.check_out(series.apply(settings.repository, source, needed)[-1], top)
    git("tag", "base", source.commit)
    git("bundle", "create", "-q", to, "HEAD", "series", "base")
