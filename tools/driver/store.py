"""One git object store for every source, and for the series on top of each."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from .run import attempt, locked, output

AUTHOR = ("net-snmp-dense", "maintainers@net-snmp-dense.invalid")

# The same input gives the same commit, whatever the user's own settings.
GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": "/dev/null",
    "GIT_CONFIG_NOSYSTEM": "1",
    **{
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in zip(("NAME", "EMAIL", "DATE"), (*AUTHOR, "1767225600 +0000"))
    },
}


def text(data: bytes) -> str:
    """Net-SNMP's files are not all UTF-8; `raw` gives the same bytes back."""
    return data.decode(errors="surrogateescape")


def raw(string: str) -> bytes:
    return string.encode(errors="surrogateescape")


class Git:
    """A repository, and perhaps an index other than its own."""

    def __init__(self, directory: Path, env: Mapping[str, str] | None = None) -> None:
        self.directory = directory
        self.env = {**GIT_ENVIRONMENT, **(env or {})}

    def data(self, *arguments: str | Path, stdin: bytes = b"") -> bytes:
        return output(["git", *arguments], self.directory, self.env, stdin)

    def __call__(self, *arguments: str | Path, stdin: bytes = b"") -> str:
        return text(self.data(*arguments, stdin=stdin)).rstrip("\n")

    def paths(self, command: str, *arguments: str) -> list[str]:
        return [path for path in text(self.data(command, "-z", *arguments)).split("\0") if path]

    def refusal(self, *arguments: str | Path, stdin: bytes = b"") -> str | None:
        """What git said if the command failed, else None."""
        result = attempt(["git", *arguments], self.directory, self.env, stdin)
        return text(result.stderr).strip() if result.returncode else None

    def resolve(self, name: str) -> str | None:
        result = attempt(["git", "rev-parse", "-q", "--verify", name], self.directory, self.env)
        return text(result.stdout).strip() or None

    def read(self, commit: str, path: str) -> bytes | None:
        result = attempt(["git", "cat-file", "blob", f"{commit}:{path}"], self.directory, self.env)
        return None if result.returncode else result.stdout

    def put(self, path: str, content: bytes | None) -> None:
        """Replace a file of the index, or with None remove it."""
        mode = "0" if content is None else self("ls-files", "--stage", path).split()[0]
        blob = self("hash-object", "-w", "--stdin", stdin=content or b"")
        self("update-index", "--index-info", stdin=raw(f"{mode} {blob}\t{path}\n"))

    def initialise(self, bare: bool = False) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        self("init", "-q", "--template=", "-b", "series", *(["--bare"] if bare else []))
        # The series' commits have no reference, and must outlive a collection.
        self("config", "gc.auto", "0")
        self("config", "core.compression", "1")
        info = self.directory / ("info" if bare else ".git/info")
        info.mkdir(exist_ok=True)
        (info / "attributes").write_text("* -text -ident -filter -export-ignore -export-subst\n")


class Store(Git):
    def __init__(self, directory: Path) -> None:
        super().__init__(directory)
        with locked(directory):
            if not (directory / "info/attributes").exists():
                self.initialise(bare=True)

    @contextlib.contextmanager
    def index(self, commit: str | None = None) -> Iterator[Git]:
        """A scratch index that starts as `commit`."""
        with tempfile.TemporaryDirectory() as scratch:
            git = Git(self.directory, {"GIT_INDEX_FILE": f"{scratch}/index"})
            if commit:
                git("read-tree", commit)
            yield git

    def add_directory(self, directory: Path, message: str) -> str:
        """Commit a source directory, which is only read."""
        with self.index() as index:
            git = Git(
                directory,
                {**index.env, "GIT_DIR": str(self.directory), "GIT_WORK_TREE": str(directory)},
            )
            # In a tree that has been built, .gitignore tells the source from the products.
            force = [] if (directory / "config.status").exists() else ["--force"]
            git("add", "--all", *force, "--", ".", ":!.pc", ":!debian")
            return self("commit-tree", "-m", message, git("write-tree"))

    def check_out(self, commit: str, directory: Path) -> Git:
        """A new repository at `commit` that borrows this store's objects."""
        git = Git(directory)
        git.initialise()
        (directory / ".git/objects/info/alternates").write_text(f"{self.directory}/objects\n")
        git("reset", "-q", "--hard", commit)
        return git
