"""The commands behind the Makefile's targets."""

import re
import shutil
import sys
from collections.abc import Callable

from . import (
    deb,
    dist,
    export,
    fit,
    handout,
    package,
    patches,
    products,
    pull_request,
    rebase,
    refresh,
    repository,
    rpm,
    series,
    sources,
)
from .run import Failure, locked, main, say, shown
from .settings import Settings
from .tree import Tree

_TAKEN = (
    *("patched", "stock", "install", "tree", "logs", "series", "edit", "rebase", "deb", "rpm"),
    *("package", "package-source", "package-work", "repository", "timer"),
    *("release", "pull-request"),
)


def _variant(settings: Settings, name: str, wanted: str, *flags: str) -> None:
    if name in _TAKEN or not re.fullmatch(r"\w[\w-]*", name):
        raise Failure(f"'{name}' cannot name a variant: make variant NAME=word")
    ranges = wanted.split()
    chosen = [p for p in products.whole_series(settings) if not ranges or p.name[:2] in ranges]
    products.in_place(settings, name, chosen, flags)


def _tree(settings: Settings) -> None:
    tree = Tree(settings.build / "tree/patched")
    source = sources.load(settings, settings.source)
    fitted = fit.for_build(source, patches.load(settings.repository))
    commits = series.apply(settings.repository, source, fitted.patches)
    with locked(tree.directory):
        tree.sync(source, commits[-1])
    say(f"{shown(tree.directory)}: {source} with the series")


def _clean(settings: Settings) -> None:
    """All but the downloads, a rebase and a repository, unless a tree holds edits."""
    top = settings.top
    for directory in (top / "edit", *top.glob("tree/*/"), *top.glob("*/tree/*/")):
        if directory.is_dir():
            Tree(directory).remove()
    for entry in top.glob("*/"):
        published = [*entry.glob("published"), *entry.glob("repository/published")]
        if entry.is_dir() and entry not in (settings.downloads, top / "rebase") and not published:
            shutil.rmtree(entry)


def _patched(settings: Settings) -> None:
    products.say_shortfall(products.in_place(settings, "patched", products.whole_series(settings)))


# Each takes the settings, and then the words that the Makefile gives it.
_COMMANDS: dict[str, Callable[..., object]] = {
    "patched": _patched,
    "stock": lambda settings: products.in_place(settings, "stock", []),
    "variant": _variant,
    "install": products.install,
    "tree": _tree,
    "edit": refresh.edit,
    "refresh": lambda settings, patch, override, *files: refresh.refresh(
        settings, patch, list(files), override == "yes"
    ),
    "series": lambda settings, *names: export.export(settings, list(names)),
    "fit": fit.write,
    "rebase": rebase.rebase,
    "package": package.command,
    "repository": repository.command,
    "release": handout.write,
    "pull-request": pull_request.write,
    "deb": deb.build,
    "rpm": rpm.build,
    "dist": dist.write,
    "clean": _clean,
}


def _dispatch(settings: Settings) -> None:
    name, *words = sys.argv[1:] or [""]
    if name not in _COMMANDS:
        raise Failure(f"unknown command: {' '.join(sys.argv[1:])}")
    _COMMANDS[name](settings, *words)


main(lambda: _dispatch(Settings.from_environment()))
