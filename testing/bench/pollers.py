"""Turns pollers.toml into scripts for the manager."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

from harness import Oid, mib

from .manager import Script, walk


def _oid(name: str) -> Oid:
    base, _, suffix = name.partition(".")
    oid: Oid = getattr(mib, base)
    return oid(suffix)


def _steps(lines: list[str], repetitions: int) -> Iterator[str]:
    for line in lines:
        verb, *names = line.split()
        oids = list(map(_oid, names))
        if verb == "walk":
            yield from (walk(oid, repetitions=repetitions) for oid in oids)
        elif verb == "together":
            yield walk(*oids, repetitions=repetitions)
        else:
            yield " ".join([verb, *map(str, oids)])


def scripts() -> dict[str, Script]:
    pollers = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())["pollers"]
    return {
        name: Script(list(_steps(p["steps"], p["repetitions"])), p["timeout"], p["retries"])
        for name, p in pollers.items()
    }
