"""The commands behind the Makefile's targets."""

import re
import shutil
import sys

from . import deb, dist, export, fit, patches, products, rebase, refresh, rpm, series, sources
from .run import Failure, locked, main, say, shown
from .settings import Settings
from .tree import Tree

_TAKEN = ("patched", "stock", "install", "tree", "logs", "series", "edit", "rebase", "deb", "rpm")


def _variant(settings: Settings, name: str, ranges: list[str], flags: list[str]) -> None:
    if name in _TAKEN or not re.fullmatch(r"\w[\w-]*", name):
        raise Failure(f"'{name}' cannot name a variant: make variant NAME=word")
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
    """All but the downloads and a rebase, unless a tree holds edits."""
    top = settings.top
    for directory in (top / "edit", *top.glob("tree/*/"), *top.glob("*/tree/*/")):
        Tree(directory).remove()
    for entry in top.glob("*/"):
        if entry.is_dir() and entry not in (settings.downloads, top / "rebase"):
            shutil.rmtree(entry)


def _dispatch(settings: Settings) -> None:
    match sys.argv[1:]:
        case ["patched"]:
            built = products.in_place(settings, "patched", products.whole_series(settings))
            products.say_shortfall(built)
        case ["stock"]:
            products.in_place(settings, "stock", [])
        case ["variant", name, ranges, *flags]:
            _variant(settings, name, ranges.split(), flags)
        case ["install", destdir]:
            products.install(settings, destdir)
        case ["tree"]:
            _tree(settings)
        case ["edit", patch]:
            refresh.edit(settings, patch)
        case ["refresh", patch, override, *files]:
            refresh.refresh(settings, patch, files, override == "yes")
        case ["series", *names]:
            export.export(settings, names)
        case ["fit", onto]:
            fit.write(settings, onto)
        case ["rebase", onto]:
            rebase.rebase(settings, onto)
        case ["deb"]:
            deb.build(settings)
        case ["rpm", package]:
            rpm.build(settings, package)
        case ["dist", version]:
            dist.write(settings, version)
        case ["clean"]:
            _clean(settings)
        case other:
            raise Failure(f"unknown command: {' '.join(other)}")


main(lambda: _dispatch(Settings.from_environment()))
