"""A toy source that stands in for Net-SNMP, and a copy of the driver to try on it."""

import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from driver.run import environment

SNMPD_C = "".join(f"int line{number};\n" for number in range(1, 41))
TOY = {
    "agent/snmpd.c": SNMPD_C,
    ".gitignore": "Makefile\n",
    "configure.ac": """\
AC_INIT([Net-SNMP], [5.9.3])
AC_CONFIG_HEADERS([config.h])
AC_ARG_WITH([trouble], [], [AC_MSG_ERROR([trouble is $withval])])
AC_OUTPUT
""",
}


class Project:
    """A copy of the driver with no patches, configured for the toy."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory / "project"
        self.toy = directory / "toy"
        self.edited = self.directory / "build/tree/patched/agent/snmpd.c"
        for path, content in TOY.items():
            self.write(self.toy / path, content)

    def write(self, path: str | Path, content: str) -> None:
        (self.directory / path).parent.mkdir(parents=True, exist_ok=True)
        (self.directory / path).write_text(content)

    def read(self, path: str) -> str:
        return (self.directory / path).read_text()

    def run(self, *command: str, env: Mapping[str, str] | None = None) -> tuple[int, str]:
        inherited = {k: v for k, v in environment(env).items() if not k.startswith("SNMPD_")}
        done = subprocess.run(
            command, cwd=self.directory, env=inherited, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done.returncode, done.stdout + done.stderr

    def make(self, *arguments: str) -> str:
        status, said = self.run("make", *arguments)
        assert status == 0, said
        return said

    def refuses(self, *arguments: str, env: Mapping[str, str] | None = None) -> str:
        status, said = self.run("make", *arguments, env=env)
        assert status != 0, said
        return said

    def change(self, file: Path, line: str, to: str) -> None:
        file.write_text(file.read_text().replace(f"int {line};", f"int {to};"))

    def add_patch(self, name: str, line: str, to: str) -> None:
        self.make("tree")
        self.change(self.edited, line, to)
        self.make("refresh", f"PATCH={name}")

    def add_new_file_patch(self, name: str, glob: str) -> None:
        self.write(f"patches/{name}.patch", f"Subject: {name}\n\nNew-File: {glob}\n---\n")

    def other_toy(self, version: str, *changes: tuple[str, str]) -> Path:
        other = self.toy.with_name(f"toy-{version}")
        shutil.copytree(self.toy, other)
        (other / "configure.ac").write_text(TOY["configure.ac"].replace("5.9.3", version))
        for line, to in changes:
            self.change(other / "agent/snmpd.c", line, to)
        return other
