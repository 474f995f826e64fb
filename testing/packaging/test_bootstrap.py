"""bootstrap, with stand-ins for the package manager and for make."""

import shutil
import subprocess

import pytest

REAL_TOOLS = ["awk", "cat", "dirname", "env", "fold", "mkdir", "sed", "sort", "tail"]
NEEDS = """\
# needs(all): gcc make
# needs(check demo): iproute2
# needs(lint): +check shellcheck
# needs(bench): gnuplot
# needs(SRPM=): rpm
"""


class Machine:
    def __init__(self, directory):
        self.directory = directory
        (directory / "bin").mkdir()
        for tool in REAL_TOOLS:
            (directory / "bin" / tool).symlink_to(shutil.which(tool))
        for tool in ("bin/apt-get", "bin/autoreconf", "bin/make", "bin/sudo", "configure"):
            self.script(tool, f'echo "{tool.removeprefix("bin/")} $*" >>calls')
        self.script("bin/id", "echo 0")
        self.script("bin/dpkg-query", 'case $4 in gcc | make) printf "installed ";; esac')
        (directory / "Makefile.in").write_text(NEEDS)

    def script(self, name, body):
        (self.directory / name).write_text(f"#!/bin/sh\n{body}\n")
        (self.directory / name).chmod(0o755)

    def run(self, *arguments):
        calls = self.directory / "calls"
        calls.write_text("")
        self.result = subprocess.run(
            [self.directory / "bootstrap", *arguments],
            env={"PATH": str(self.directory / "bin")},
            capture_output=True,
            text=True,
        )
        return calls.read_text().splitlines()


@pytest.fixture
def machine(settings, tmp_path):
    shutil.copy(settings.repository / "bootstrap", tmp_path)
    return Machine(tmp_path)


def test_installs_what_the_target_lacks_and_says_so(machine):
    calls = machine.run("lint", "JOBS=1")
    assert "installing iproute2 shellcheck\n" in machine.result.stdout
    assert calls[1].endswith("--no-install-recommends iproute2 shellcheck")
    assert calls[2:] == ["autoreconf -i", "configure --quiet", "make lint JOBS=1"]


def test_it_reads_every_makefile_of_the_project(settings, machine):
    wanted = []
    for top in ("tools", "testing"):
        for makefile in (settings.repository / top).rglob("*.mk"):
            copy = machine.directory / makefile.relative_to(settings.repository)
            copy.parent.mkdir(parents=True, exist_ok=True)
            wanted.append(f"for-{makefile.stem}")
            copy.write_text(f"# needs(all): {wanted[-1]}\n")
    assert "for-lint" in wanted
    assert set(wanted) <= set(machine.run()[1].split())


def test_leaves_apt_alone_when_nothing_is_missing(machine):
    assert machine.run() == ["autoreconf -i", "configure --quiet", "make "]


def test_configure_flags_go_to_configure_and_then_stand(machine):
    calls = machine.run("--with-net-snmp=sid", "-j2", "stock")
    assert calls[1:] == ["configure --quiet --with-net-snmp=sid", "make -j2 stock"]
    (machine.directory / "Makefile").touch()
    assert machine.run("stock") == ["make stock"]


def test_python_goes_to_configure_and_undoes_no_configuration(machine):
    python = "PYTHON=/opt/python3"
    assert machine.run("series", python)[1:] == [
        f"configure --quiet {python}",
        f"make series {python}",
    ]
    (machine.directory / "Makefile").touch()
    assert machine.run("series", python) == [f"make series {python}"]


def test_a_variable_can_call_for_packages(machine):
    assert machine.run("package", "SRPM=a=b.rpm")[1].endswith("--no-install-recommends rpm")


def test_uses_sudo_when_not_root(machine):
    machine.script("bin/id", "echo 1000")
    assert machine.run("demo")[1].startswith("sudo env DEBIAN_FRONTEND=noninteractive apt-get")
    (machine.directory / "bin/sudo").unlink()
    assert machine.run("demo") == []
    assert "as root, run: apt-get install iproute2" in machine.result.stderr


def test_a_failed_installation_shows_the_cause_and_the_log(machine):
    machine.script("bin/apt-get", "echo 'E: no space left'; exit 100")
    assert machine.run("demo") == []
    assert "E: no space left" in machine.result.stderr
    assert "build/logs/bootstrap-apt.log" in machine.result.stderr


def test_without_apt_it_names_the_packages(machine):
    (machine.directory / "bin/apt-get").unlink()
    assert machine.run("bench")[-1] == "make bench"
    assert "gcc gnuplot make" in machine.result.stdout
