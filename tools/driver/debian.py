"""Debian's source package, from the mirror that this machine's apt is set up with."""

import re
import shutil
import tempfile
from pathlib import Path

from .run import Failure, locked, output, shown, step
from .settings import SUITES, Settings

KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_RELEASES = (*SUITES, "forky", "oldstable", "stable", "testing", "unstable")
_NOT_FOUND = re.compile(r"(?m)^E: Failed to fetch \S+ +(404|File not found)")


def archives(suite: str) -> list[tuple[str, str]]:
    """The (address, release) pairs that make up `suite`, its updates included if apt has them."""
    listing = output(
        [
            *("apt-get", "indextargets", "--no-release-info"),
            *("--format", "$(REPO_URI) $(RELEASE)", "Component: main"),
        ]
    )
    known = [(uri, name) for uri, name in map(str.split, listing.decode().splitlines())]
    mirrors = [uri for uri, name in known if name in _RELEASES]
    # Other vendors' repositories use the same release names.
    mirrors.sort(key=lambda uri: not uri.rstrip("/").endswith("/debian"))
    if not mirrors:
        raise Failure(f"cannot download from {suite}: apt has no Debian mirror among its sources.")
    updates = {pair for pair in known if pair[1] in (f"{suite}-updates", f"{suite}-security")}
    return [(mirrors[0], suite), *sorted(updates)]


def source_package(settings: Settings, suite: str) -> Path:
    """The .dsc of `suite`, downloaded once."""
    directory = settings.downloads / suite
    with locked(directory):
        if not any(directory.glob("*.dsc")):
            try:
                download(settings, suite, ["source", "--download-only", "net-snmp"], directory)
            except Failure as failure:
                raise Failure(
                    f"{failure}\nGive a tarball or a source tree of Net-SNMP {SUITES[suite]} "
                    "instead: ./configure --with-net-snmp=PATH"
                ) from None
    return next(directory.glob("*.dsc"))


def download(
    settings: Settings, suite: str, request: list[str], to: Path, architecture: str | None = None
) -> None:
    """Run apt-get with lists of its own: of sources, or of one architecture's binaries.

    apt checks the archive's signature and the files' sums. `to` appears whole or not at all.
    """
    if not shutil.which("apt-get") or not KEYRING.exists():
        raise Failure(f"cannot download from {suite} without apt-get and {KEYRING}.")
    kind = "deb" if architecture else "deb-src"
    with tempfile.TemporaryDirectory(dir=to.parent) as name:
        scratch = Path(name)
        for part in ("lists/partial", "cache", "parts", "files"):
            (scratch / part).mkdir(parents=True)
        (scratch / "sources.list").write_text(
            "".join(
                f"{kind} [signed-by={KEYRING}] {uri} {release} main\n"
                for uri, release in archives(suite)
            )
        )
        apt = [
            "apt-get",
            f"-oDir::Etc::SourceList={scratch}/sources.list",
            f"-oDir::Etc::SourceParts={scratch}/parts",
            f"-oDir::State::Lists={scratch}/lists",
            f"-oDir::Cache={scratch}/cache",
            "-oAPT::Get::AllowUnauthenticated=false",
            "-oAcquire::AllowInsecureRepositories=false",
            "-oAcquire::Retries=2",
            *([f"-oAPT::Architectures::={architecture}"] if architecture else []),
        ]
        log = settings.top / f"logs/download-{suite}.log"
        step(f"downloading {suite}'s index", [*apt, "update", "--error-on=any"], log)
        try:
            step(f"downloading {suite}'s {request[-1]}", [*apt, *request], log, scratch / "files")
        except Failure:
            if not _NOT_FOUND.search(log.read_text(errors="replace")):
                raise
            raise Failure(
                f"the mirror lists {suite}'s {request[-1]} in its index, but does not have the "
                f"files. The log is {shown(log)}"
            ) from None
        shutil.rmtree(to, ignore_errors=True)
        (scratch / "files").rename(to)


def unpack(dsc: Path, directory: Path, debian_patches: bool = True) -> None:
    skip = [] if debian_patches else ["--skip-patches"]
    output(["dpkg-source", "--no-copy", *skip, "-x", dsc, directory])
