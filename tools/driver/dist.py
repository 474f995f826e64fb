"""The release tarball: the repository's files and a ready configure."""

import tarfile

from .run import say, shown
from .settings import Settings
from .store import Git, Store


def write(settings: Settings, version: str) -> None:
    repository = settings.repository
    if (repository / ".git").exists():
        paths = Git(repository).paths("ls-files")
    else:
        paths = _unignored(settings)
    name = f"net-snmp-dense-{version}"
    tarball = settings.top / f"{name}.tar.gz"
    tarball.parent.mkdir(exist_ok=True)
    with tarfile.open(tarball, "w:gz") as archive:
        for path in (*paths, "configure"):
            archive.add(repository / path, f"{name}/{path}", filter=_anonymous)
    say(f"wrote {shown(tarball)}")


def _unignored(settings: Settings) -> list[str]:
    """In an unpacked tarball, .gitignore still tells the sources from the products."""
    store = Store(settings.top / "store.git")
    with store.index() as index:
        where = {"GIT_DIR": str(store.directory), "GIT_WORK_TREE": str(settings.repository)}
        git = Git(settings.repository, {**index.env, **where})
        return git.paths("ls-files", "--others", "--exclude-standard")


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    return member
