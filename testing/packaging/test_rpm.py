"""make rpm, with the machine's rpmbuild, on spec files of our own for the toy source."""

import shlex
import shutil

import pytest

from driver import release
from driver.run import output

pytestmark = pytest.mark.skipif(not shutil.which("rpmbuild"), reason="rpmbuild is not installed")

SPEC = """\
Name: net-snmp
Version: 5.9.3
Release: 4%{{?dist}}
Summary: A toy
License: BSD
BuildArch: noarch
Source0: toy.tar.gz
Source1: snmpd.service
Patch0: theirs.patch

%description
A toy.

%package devel
Summary: Nothing

%description devel
Nothing.

%prep
{prep}

%install
cp %{{SOURCE1}} %{{_topdir}}/BUILD
install -D -m 644 agent/snmpd.c %{{buildroot}}/snmpd.c

%files
/snmpd.c

%files devel
"""
AUTOSETUP = "%autosetup -n toy -p0"
BY_NUMBER = "%setup -q -n toy\n%patch -P 0 -p0\ncd agent"


def rpmbuild(top, *arguments):
    places = [f"--define=_topdir {top}", f"--define=_dbpath {top}/db"]
    output(["rpmbuild", *places, "--define=dist %{nil}", "--nodeps", *arguments])


def source_rpm(project, prep, line=20):
    """The distribution's own patch changes that line."""
    top = project.toy.with_name("theirs")
    change = f"@@ -{line} +{line} @@\n-int line{line};\n+int theirs;\n"
    project.write(top / "SOURCES/theirs.patch", f"--- agent/snmpd.c\n+++ agent/snmpd.c\n{change}")
    project.write(top / "SOURCES/snmpd.service", "[Service]\n")
    project.write(top / "net-snmp.spec", SPEC.format(prep=prep))
    output(["tar", "-czf", top / "SOURCES/toy.tar.gz", "toy"], top.parent)
    rpmbuild(top, "-bs", top / "net-snmp.spec")
    return next(top.glob("SRPMS/*.rpm"))


@pytest.mark.parametrize("prep", [AUTOSETUP, BY_NUMBER], ids=["autosetup", "by number"])
def test_the_source_rpm_builds_with_their_patches_and_ours(project, tmp_path, prep):
    project.add_patch("0101-first", "line5", "five")
    project.write("snmplib/a.c", "int a;\n")
    project.add_new_file_patch("0401-a", "snmplib/a.c")

    said = project.make("-s", "rpm", f"SRPM={source_rpm(project, prep)}")

    ours = shlex.split(said.splitlines()[-1])[-1]
    again = shutil.copy(ours, tmp_path)
    rpmbuild(top := tmp_path / "rebuilt", "--rebuild", "--noclean", again)
    built = next(top.glob("BUILD/**/agent/snmpd.c"))
    assert all(f"int {name};" in built.read_text() for name in ("five", "theirs"))
    assert (built.parents[1] / "snmplib/a.c").read_text() == "int a;\n"
    assert (built.parents[1] / "configure").exists()
    version = f"5.9.3-4.dense{release.package_version(project.directory)}"
    devel = top / f"RPMS/noarch/net-snmp-devel-{version}.noarch.rpm"
    assert "KillMode=process" in (top / "BUILD/snmpd.service").read_text()
    for package in (again, devel):
        assert b"libmnl-devel" in output(["rpm", f"--dbpath={top}/db", "-qpR", package])
    assert "has the series already" in project.refuses("rpm", f"SRPM={again}")
    assert "is a binary package" in project.refuses("rpm", f"SRPM={devel}")
    assert "which make rpm empties" in project.refuses("rpm", f"SRPM={ours}")


@pytest.mark.parametrize(
    ("prep", "line", "complaint"),
    [
        (AUTOSETUP, 5, "0401-first: it does not apply to agent/snmpd.c"),
        (f"{AUTOSETUP}\nexit 0", 20, "did not apply the series to agent/snmpd.c"),
        ("true", 20, "does not unpack Net-SNMP's source"),
    ],
    ids=["collides", "ends early", "no source"],
)
def test_no_package_is_written_without_the_series(project, prep, line, complaint):
    project.add_patch("0401-first", "line5", "five")
    assert complaint in project.refuses("rpm", f"SRPM={source_rpm(project, prep, line)}")
    assert not list(project.directory.glob("build/rpm/SRPMS/*"))


def test_a_repair_that_collides_with_the_distributions_patch_is_left_out(project):
    project.add_patch("0101-repair", "line5", "five")
    project.add_patch("0401-hook", "line30", "thirty")
    said = project.make("rpm", f"SRPM={source_rpm(project, AUTOSETUP, 5)}")
    assert "left out 0101-repair: it does not apply to agent/snmpd.c" in said
    ours = (project.directory / "build/rpm/SOURCES").glob("dense-*")
    assert [patch.name for patch in ours] == ["dense-0401-hook.patch"]


def test_a_bad_argument_is_named(project):
    assert "make rpm SRPM=" in project.refuses("rpm")
    assert "missing.rpm is not a file" in project.refuses("rpm", "SRPM=missing.rpm")
    assert "cannot read" in project.refuses("rpm", "SRPM=configure.ac")
