"""make release and make pull-request, on the toy source."""

import shutil

import pytest

from driver.run import output
from driver.store import Git
from toy import SNMPD_C, TOY

# The toy builds nothing, and its runner takes a test for a shell script.
RUNNER = """\
my %option = @ARGV[2 .. $#ARGV];
my $test = "$option{-D}/testing/fulltests/$option{-g}" . substr($option{-r}, 0, -1);
exit(system("sh", $test, "$option{-D}/agent/snmpd.c") != 0);
"""
BUILDS = "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT"
TEST = "testing/fulltests/default/T900toy_simple"


@pytest.fixture(autouse=True)
def documents(project, settings):
    shutil.copy(settings.repository / "COPYING", project.directory)
    project.write("SECURITY.md", "0399\n")


def test_a_release_needs_only_patch_or_git(project, tmp_path):
    project.add_patch("0101-first", "line5", "five")
    project.write("snmplib/a.c", "int a;\n")
    project.add_new_file_patch("0401-new", "snmplib/a.c")
    versions = f"SOURCES={project.toy} {project.other_toy('5.9.4')}"
    project.make("release", versions)
    release = project.directory / "build/release"
    assert output(["sha256sum", "-c", "SHA256SUMS"], release).count(b": OK") == 4
    sums = (release / "SHA256SUMS").read_text()

    output(["tar", "-xf", *release.glob("*-for-5.9.3.tar.gz")], tmp_path)
    (here,) = tmp_path.glob("*-for-5.9.3")
    command = next(line for line in (here / "README").read_text().split("\n") if "while" in line)
    unpacked = shutil.copytree(project.toy, tmp_path / "unpacked")
    output(["sh", "-c", command], unpacked, {"HERE": str(here)})
    output(["git", "clone", *release.glob("*-for-5.9.3.bundle"), "cloned"], tmp_path)
    for tree in (unpacked, tmp_path / "cloned"):
        assert (tree / "agent/snmpd.c").read_text() == SNMPD_C.replace("line5;", "five;")
        assert (tree / "snmplib/a.c").read_text() == "int a;\n"
    assert Git(tmp_path / "cloned")("log", "--format=%s", "base..").split() == ["0401-new", "first"]

    project.make("release", versions)
    assert (release / "SHA256SUMS").read_text() == sums


def test_a_release_is_whole_or_absent(project):
    project.add_patch("0101-first", "line5", "five")
    other = project.other_toy("5.9.4", ("line5", "cinq"))
    said = project.refuses("release", f"SOURCES={project.toy} {other}")
    assert "0101-first does not apply to Net-SNMP 5.9.4" in said
    assert not (project.directory / "build/release").exists()


@pytest.fixture
def clone(project, monkeypatch):
    """A contributor's clone, and a repair with a test that needs one of two earlier patches."""
    project.add_patch("0101-needed", "line5", "five")
    project.add_patch("0102-unrelated", "line15", "fifteen")
    project.add_patch("0203-mend-it", "line25", "mended")
    project.write(TEST, 'grep -q mended "$1"\n')
    header = f"Subject: ip-mib: mend it\n\nIt broke.\n\nDepends on 0101.\n\nNew-File: {TEST}\n"
    diff = project.read("patches/0203-mend-it.patch").partition("Forwarded:")[2]
    project.write("patches/0203-mend-it.patch", f"{header}Forwarded:{diff}")

    git = Git(project.other_toy("5.10.pre2"))
    project.write(git.directory / "configure.ac", TOY["configure.ac"].replace("AC_OUTPUT", BUILDS))
    project.write(git.directory / "Makefile.in", "CC = cc\nall:\n")
    project.write(git.directory / "testing/RUNFULLTESTS", RUNNER)
    git("init", "-q")
    git("config", "user.name", "A Contributor")
    git("config", "user.email", "contributor@example.org")
    commit(git)
    monkeypatch.setenv("HOME", str(project.directory))
    return git


def commit(git):
    git("add", "--all")
    git("commit", "-q", "-m", "upstream")


def asking(clone, patch="0203"):
    return "pull-request", f"PATCH={patch}", f"ONTO={clone.directory}"


def test_a_pull_request_is_the_contributors_own(project, clone):
    said = project.make(*asking(clone))

    assert "before the patch, T900toy_simple fails" in said
    assert "after the patch, T900toy_simple passes" in said
    assert "mail it" not in said
    log = clone("log", "--format=%an <%ce>%n%B", "HEAD..mend-it")
    author = "A Contributor <contributor@example.org>"
    assert log == f"{author}\nsnmpd: ip-mib: Mend it\n\nIt broke.\n\n{author}\nsnmpd: needed"
    assert clone.paths("diff", "--name-only", "HEAD", "mend-it") == ["agent/snmpd.c", TEST]
    assert "fifteen" not in clone("show", "mend-it:agent/snmpd.c")
    assert clone("status", "--porcelain") == ""
    assert "already has the branch mend-it" in project.refuses(*asking(clone))

    clone("branch", "-D", "mend-it")
    project.write("SECURITY.md", "0203\n")
    assert "mail it to the maintainers" in project.make(*asking(clone))


@pytest.mark.parametrize(
    ("line", "why"),
    [("line25", "the tree has this change"), ("line35", "its test passes without it")],
)
def test_a_tree_without_the_fault_gets_no_branch(project, clone, line, why):
    project.change(clone.directory / "agent/snmpd.c", line, "mended")
    commit(clone)
    assert f"no longer has the fault of 0203-mend-it: {why}" in project.make(*asking(clone))
    assert clone("branch", "--list", "mend-it") == ""


def test_a_test_that_always_passes_is_not_taken_for_proof(project, clone):
    project.write(TEST, "true\n")
    path = "patches/0203-mend-it.patch"
    trailer = "Test-Passes-Before: it checks only the result\nNew-File:"
    project.write(path, project.read(path).replace("New-File:", trailer))
    assert "does not tell whether the tree needs the patch" in project.make(*asking(clone))
    assert "Test-Passes" not in clone("log", "mend-it")


def test_a_patch_that_does_not_mend_the_tree_gets_no_branch(project, clone):
    project.write(TEST, "false\n")
    assert "the test of 0203-mend-it fails on" in project.refuses(*asking(clone))
    assert clone("branch", "--list", "mend-it") == ""


def test_what_stops_a_pull_request_is_named(project, clone):
    assert "no patch is called '0999'" in project.refuses(*asking(clone, "0999"))
    assert "is not a git clone" in project.refuses(*asking(Git(project.toy)))
    project.change(clone.directory / "agent/snmpd.c", "line5", "cinq")
    assert "not committed, such as in agent/snmpd.c" in project.refuses(*asking(clone))
    commit(clone)
    assert "0101-needed: it does not apply to agent/snmpd.c" in project.refuses(*asking(clone))
    clone("config", "--unset", "user.email")
    assert "set user.name and user.email" in project.refuses(*asking(clone))
