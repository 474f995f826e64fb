"""What configure and make decided, as the Makefile hands it over."""

import os
from dataclasses import dataclass
from pathlib import Path

from .run import Failure

SUITES = {"bullseye": "5.9", "bookworm": "5.9.3", "trixie": "5.9.4", "sid": "5.9.5.2"}
OLDEST_VERSION = "5.9"
# Patches are written against these, which may have overrides. Other trees take what applies.
VERSIONS = ("5.9.3", "5.9.4", "5.9.5.2")


@dataclass(frozen=True)
class Settings:
    repository: Path
    top: Path  # build/: what all sources share
    build: Path  # the products for this source
    downloads: Path
    source: str
    configured_source: str
    flags: tuple[str, ...]  # for Net-SNMP's configure
    jobs: int

    @property
    def logs(self) -> Path:
        return self.build / "logs"

    @staticmethod
    def from_environment() -> "Settings":
        try:
            given = {
                name: os.environ[f"DRIVER_{name}"]
                for name in ("SRCDIR", "TOP", "BUILD", "DOWNLOADS", "SOURCE", "CONFIGURED", "JOBS")
            }
        except KeyError as error:
            raise Failure(f"{error} is not set: run this through make") from error
        top = Path(given["TOP"])
        return Settings(
            repository=Path(given["SRCDIR"]).resolve(),
            top=top,
            build=Path(given["BUILD"]).absolute(),
            downloads=Path(given["DOWNLOADS"]).absolute(),
            source=given["SOURCE"],
            configured_source=given["CONFIGURED"],
            flags=tuple((top.parent / "config.flags").read_text().splitlines()),
            jobs=int(given["JOBS"]),
        )
