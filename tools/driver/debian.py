"""Debian's or Ubuntu's source package, from the mirror that this machine's apt is set up with."""

from __future__ import annotations

import re
import shutil
import tempfile
from pathlib import Path

from . import machine
from .run import Failure, locked, output, shown, step
from .settings import OLDEST_VERSION, SUITES, Settings

_RELEASES = (*SUITES, "forky", "oldstable", "stable", "testing", "unstable")
_NOT_FOUND = re.compile(r"(?m)^E: Failed to fetch \S+ +(404|File not found)")


def is_suite(name: str) -> bool:
    return bool(name) and name in (*SUITES, machine.suite())


def _vendor(suite: str) -> str:
    return "ubuntu" if suite not in SUITES and machine.is_like("ubuntu") else "debian"


def archives(suite: str) -> list[tuple[str, str]]:
    """The (address, release) pairs that make up `suite`, its updates included if apt has them."""
    listing = output(
        [
            *("apt-get", "indextargets", "--no-release-info"),
            *("--format", "$(REPO_URI) $(RELEASE)", "Component: main"),
        ]
    )
    known = [(uri, name) for uri, name in map(str.split, listing.decode().splitlines())]
    vendor = _vendor(suite)
    # Any of Debian's releases leads to the others.
    releases = (suite, *(_RELEASES if vendor == "debian" else ()))
    mirrors = [uri for uri, name in known if name in releases]
    updates = {pair for pair in known if pair[1] in (f"{suite}-updates", f"{suite}-security")}
    # Others' repositories use the same release names, and a PPA also ends as Ubuntu's does.
    mirrors.sort(
        key=lambda uri: (
            not uri.rstrip("/").endswith((f"/{vendor}", f"/{vendor}-ports")),
            (uri, f"{suite}-updates") not in updates,
        )
    )
    if not mirrors:
        raise Failure(
            f"cannot download from {suite}: apt has no {vendor.title()} mirror among its sources."
        )
    return [(mirrors[0], suite), *sorted(updates)]


def source_package(settings: Settings, suite: str) -> Path:
    """The .dsc of `suite`, downloaded once."""
    directory = settings.downloads / suite
    with locked(directory):
        if not any(directory.glob("*.dsc")):
            try:
                download(settings, suite, ["source", "--download-only", "net-snmp"], directory)
            except Failure as failure:
                version = SUITES.get(suite, f"{OLDEST_VERSION} or later")
                raise Failure(
                    f"{failure}\nGive a tarball or a source tree of Net-SNMP {version} "
                    "instead: ./configure --with-net-snmp=PATH"
                ) from None
    return next(directory.glob("*.dsc"))


def newest_source(settings: Settings, suite: str) -> Path:
    """The .dsc that the mirror offers now. The lists and files are kept, so asking is cheap."""
    state = settings.top / "package-source" / suite
    try:
        _apt_get(settings, suite, ["source", "--download-only", "net-snmp"], state)
    except Failure as failure:
        raise Failure(
            f"{failure}\nTo build from a source package of your own, add DSC=PATH"
        ) from None
    query = [*_apt(state), "source", "--print-uris", "-qq", "net-snmp"]
    listing = output(query, state / "parts").decode()
    return state / "files" / str(re.findall(r"(?m)^\S+ (\S+\.dsc) ", listing)[0])


def download(
    settings: Settings, suite: str, request: list[str], to: Path, architecture: str | None = None
) -> None:
    """Get sources, or one architecture's binaries. `to` appears whole or not at all."""
    with tempfile.TemporaryDirectory(dir=to.parent) as scratch:
        _apt_get(settings, suite, request, Path(scratch), architecture)
        shutil.rmtree(to, ignore_errors=True)
        Path(scratch, "files").rename(to)


def _apt(state: Path, architecture: str | None = None) -> list[str]:
    return [
        "apt-get",
        f"-oDir::Etc::SourceList={state}/sources.list",
        f"-oDir::Etc::SourceParts={state}/parts",
        f"-oDir::State::Lists={state}/lists",
        f"-oDir::Cache={state}/cache",
        "-oAPT::Get::AllowUnauthenticated=false",
        "-oAcquire::AllowInsecureRepositories=false",
        "-oAcquire::Retries=2",
        *([f"-oAPT::Architectures::={architecture}"] if architecture else []),
    ]


def _apt_get(
    settings: Settings, suite: str, request: list[str], state: Path, architecture: str | None = None
) -> None:
    """Run apt-get in state/files, with lists of its own. It checks the signature and the sums."""
    keyring = Path(f"/usr/share/keyrings/{_vendor(suite)}-archive-keyring.gpg")
    if not shutil.which("apt-get") or not keyring.exists():
        raise Failure(f"cannot download from {suite} without apt-get and {keyring}.")
    kind = "deb" if architecture else "deb-src"
    for part in ("lists/partial", "cache", "parts", "files"):
        (state / part).mkdir(parents=True, exist_ok=True)
    (state / "sources.list").write_text(
        "".join(
            f"{kind} [signed-by={keyring}] {uri} {release} main\n"
            for uri, release in archives(suite)
        )
    )
    apt = _apt(state, architecture)
    log = settings.top / f"logs/download-{suite}.log"
    step(f"downloading {suite}'s index", [*apt, "update", "--error-on=any"], log)
    try:
        step(f"downloading {suite}'s {request[-1]}", [*apt, *request], log, state / "files")
    except Failure:
        if not _NOT_FOUND.search(log.read_text(errors="replace")):
            raise
        raise Failure(
            f"the mirror lists {suite}'s {request[-1]} in its index, but does not have the "
            f"files. The log is {shown(log)}"
        ) from None


def unpack(dsc: Path, directory: Path, debian_patches: bool = True) -> None:
    skip = [] if debian_patches else ["--skip-patches"]
    output(["dpkg-source", "--no-copy", *skip, "-x", dsc, directory])
