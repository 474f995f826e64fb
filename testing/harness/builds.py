"""Where the two builds of Net-SNMP are installed."""

import functools
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

BUILD_DIRECTORY = Path(__file__).resolve().parents[2] / "build"


@dataclass(frozen=True)
class Build:
    """An installation prefix."""

    name: str
    prefix: Path

    def program(self, name: str) -> Path:
        for directory in ("sbin", "bin"):
            if (path := self.prefix / directory / name).exists():
                return path
        raise FileNotFoundError(
            f"no {name} under {self.prefix}: run `make {self.name}`, "
            f"or set SNMPD_{self.name.upper()} to an installation prefix"
        )

    def has(self, macro: str) -> bool:
        """Whether configure has defined it."""
        headers = self.prefix.glob("include/net-snmp/**/*config.h")
        return any(f"#define {macro} " in header.read_text(errors="replace") for header in headers)

    @functools.cached_property
    def macros(self) -> set[str]:
        """What its configure has defined, if its headers are installed."""
        header = self.prefix / "include/net-snmp/net-snmp-config.h"
        text = header.read_text(errors="replace") if header.exists() else ""
        return set(re.findall(r"(?m)^#define (\w+)", text))

    @functools.cached_property
    def version(self) -> tuple[int, ...]:
        banner = subprocess.check_output([self.program("snmpd"), "-v"], text=True)
        found = re.search(r"version: +(\d+(?:\.\d+)+)", banner)
        if not found:
            raise ValueError(f"no version in the banner of {self.program('snmpd')}: {banner!r}")
        return tuple(map(int, found[1].split(".")))


def _from_environment(name: str) -> Build:
    prefix = os.environ.get(f"SNMPD_{name.upper()}") or BUILD_DIRECTORY / name
    return Build(name, Path(prefix).absolute())


PATCHED = _from_environment("patched")
STOCK = _from_environment("stock")
