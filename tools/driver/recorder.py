"""Learning a distribution's flags, by letting its own recipe call a stand-in for configure."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from pathlib import Path

from .run import Failure, cause, shown
from .store import text

_VARIABLES = ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS")


def flags(stand_in: Path, run_recipe: Callable[[], object], log: Path) -> list[str]:
    """The stand-in fails, so that the recipe goes no further."""
    record = stand_in.with_name("recorded-flags")
    variables = " ".join(f'${{{name}:+"{name}=${name}"}}' for name in _VARIABLES)
    stand_in.write_text(
        f"#!/bin/sh\nprintf '%s\\0' {variables} \"$@\" >{shlex.quote(str(record))}\nexit 1\n"
    )
    stand_in.chmod(0o755)
    run_recipe()
    if not record.exists():
        raise Failure(
            f"the distribution's recipe did not get as far as configure:\n{cause(log)}\n"
            f"The whole log is {shown(log)}"
        )
    return text(record.read_bytes()).split("\0")[:-1]
