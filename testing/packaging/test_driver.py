"""The driver as a user meets it, on a toy source that stands in for Net-SNMP."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from driver import deb, debian, release
from driver.run import Failure, attempt, output
from driver.store import Git
from toy import SNMPD_C, TOY


def test_a_source_that_is_not_there_is_named(project):
    status, said = project.run("./configure", "--with-net-snmp=buster")
    assert status != 0
    assert "buster is not a Debian suite" in said


def test_a_bad_source_is_named(project, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.tar.gz").write_bytes(b"\x1f\x8b cut short")
    assert "empty is not Net-SNMP's source" in project.refuses(f"NET_SNMP={tmp_path}/empty")
    assert f"cannot unpack {tmp_path}/cut" in project.refuses(f"NET_SNMP={tmp_path}/cut.tar.gz")
    assert "is Net-SNMP 5.8; the series supports 5.9 and later" in project.refuses(
        f"NET_SNMP={project.other_toy('5.8')}"
    )


def test_a_tarball_is_a_source(project, tmp_path):
    output(["tar", "-czf", "toy.tar.gz", "toy"], tmp_path)
    project.make("tree", f"NET_SNMP={tmp_path}/toy.tar.gz")
    assert project.read("build/toy.tar.gz/tree/patched/agent/snmpd.c") == SNMPD_C


@pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")
@pytest.mark.parametrize(
    ("release", "cause"),
    [(None, "does not have a Release file"), ("Suite: sid\n", "is not signed")],
)
def test_a_broken_or_unsigned_mirror_stops_the_download(project, tmp_path, release, cause):
    (tmp_path / "debian/dists/sid").mkdir(parents=True)
    if release:
        (tmp_path / "debian/dists/sid/Release").write_text(release)
    (tmp_path / "list").write_text(f"deb file:{tmp_path}/debian sid main\n")
    (tmp_path / "apt.conf").write_text(
        f'Dir::Etc::SourceList "{tmp_path}/list"; Dir::Etc::SourceParts "{tmp_path}/none";\n'
    )
    env = {"APT_CONFIG": f"{tmp_path}/apt.conf"}
    said = project.refuses("NET_SNMP=sid", "DOWNLOADS=build/downloads", env=env)
    assert "downloading sid's index failed" in said
    assert cause in said
    assert "build/logs/download-sid.log" in said
    assert not (project.directory / "build/downloads/sid").exists()


@pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")
def test_a_mirror_that_lacks_the_files_of_its_index_is_named(settings, tmp_path, monkeypatch):
    index = "Package: net-snmp\nVersion: 5.9\nDirectory: pool\nChecksums-Sha256:\n"
    (tmp_path / "debian").mkdir()
    (tmp_path / "debian/Sources").write_text(f"{index} {'0' * 64} 1 net-snmp_5.9.dsc\n")
    real_step = debian.step

    def step_on_this_mirror(title, command, *rest):
        """Nothing here can sign as Debian, so apt gets a list that trusts the directory."""
        listing = next(word for word in command if "SourceList=" in word).partition("=")[2]
        Path(listing).write_text(f"deb-src [trusted=yes] file:{tmp_path}/debian ./\n")
        return real_step(title, command, *rest)

    monkeypatch.setattr(debian, "archives", lambda suite: [])
    monkeypatch.setattr(debian, "step", step_on_this_mirror)
    with pytest.raises(Failure) as refusal:
        debian.source_package(replace(settings, top=tmp_path, downloads=tmp_path), "bullseye")
    assert "lists bullseye's net-snmp in its index, but does not have" in str(refusal.value)
    assert "Give a tarball or a source tree of Net-SNMP 5.9 " in str(refusal.value)
    assert not (tmp_path / "bullseye").exists()


def test_flags_reach_net_snmp_whole_and_a_failure_shows_its_cause(project):
    project.run("./configure", f"--with-net-snmp={project.toy}", "--with-trouble=two  'words'")
    said = project.refuses()
    assert "trouble is two  'words'" in said
    assert "build/logs/patched-configure.log" in said


def test_the_users_tree_is_never_changed(project):
    project.add_patch("0101-first", "line5", "five")
    project.make("series", f"SOURCES={project.toy}")
    files = (path for path in project.toy.rglob("*") if path.is_file())
    assert {str(path.relative_to(project.toy)): path.read_text() for path in files} == TOY


def test_a_patch_that_needs_fuzz_is_named(project):
    project.add_patch("0101-first", "line5", "five")
    said = project.refuses("series", f"SOURCES={project.other_toy('5.9.4', ('line2', 'two'))}")
    assert "0101-first does not apply to Net-SNMP 5.9.4" in said
    assert "agent/snmpd.c" in said


@pytest.mark.parametrize(
    ("path", "content", "complaint"),
    [
        ("patches/fix.patch", "Subject: x\n---\n", "must be NNNN-words.patch"),
        ("patches/0101-a.patch", "Subject: x\n", "has no --- line"),
        ("patches/0101-a.patch", "From: x\n\nbody\n---\n", "has no Subject"),
        ("patches/0101-a.patch", "Subject: x\n---\nnot a diff\n", "0101-a does not apply"),
        ("patches/0101-a.patch", "Subject: x\n\nNew-File: a/*\n---\n", "a/* matches no file"),
        ("patches/5.9.4/0101-a.patch", "", "overrides a patch that does not exist"),
        ("patches/5.8/0101-a.patch", "", "5.8 is not a supported version"),
    ],
)
def test_a_malformed_patch_is_named(project, path, content, complaint):
    project.write(path, content)
    assert complaint in project.refuses("tree")


def test_a_new_file_belongs_to_exactly_one_patch(project):
    series = ("series", f"SOURCES={project.toy}")
    project.write("snmplib/a.c", "int a;\n")
    project.write("snmplib/b.c", "int b;\n")
    assert "no patch has a New-File: line for snmplib/a.c" in project.refuses(*series)
    project.add_new_file_patch("0401-all", "snmplib/*")
    project.add_new_file_patch("0501-b", "snmplib/b*")
    assert "snmplib/b.c belongs to more than one patch" in project.refuses(*series)
    project.add_new_file_patch("0501-b", "snmplib/b.c")
    project.make(*series)
    assert "+int b;" in project.read("build/series/5.9.3/0501-b.patch")
    assert "+int b;" not in project.read("build/series/5.9.3/0401-all.patch")


def test_a_sync_writes_only_what_changed_and_keeps_edits(project):
    project.write("snmplib/a.c", "int a;\n")
    project.add_new_file_patch("0401-a", "snmplib/a.c")
    project.add_patch("0101-first", "line5", "five")
    ours = project.directory / "build/tree/patched/snmplib/a.c"
    age = ours.stat().st_mtime_ns
    project.change(project.edited, "line30", "thirty")

    project.change(project.directory / "patches/0101-first.patch", "five", "cinq")
    project.make("tree")

    expected = SNMPD_C.replace("line5;", "cinq;").replace("line30;", "thirty;")
    assert project.edited.read_text() == expected
    assert ours.stat().st_mtime_ns == age


def test_nothing_overwrites_an_edit(project):
    project.add_patch("0101-first", "line5", "five")
    project.change(project.edited, "five", "mine")
    assert "holds edits that are in no patch: agent/snmpd.c" in project.refuses("clean")
    project.change(project.directory / "patches/0101-first.patch", "five", "theirs")
    assert "nothing was overwritten" in project.refuses("tree")
    project.change(project.toy / "agent/snmpd.c", "line40", "forty")
    assert "holds edits" in project.refuses("tree")
    assert "int mine;" in project.edited.read_text()


def test_refresh_folds_edits_into_an_earlier_patch(project):
    project.add_patch("0101-first", "line5", "five")
    project.add_patch("0201-second", "line20", "twenty")
    second = project.read("patches/0201-second.patch")
    project.change(project.edited, "line35", "more")
    project.write("build/tree/patched/agent/extra.c", "int extra;\n")
    assert "say which patch" in project.refuses("refresh")

    project.make("refresh", "PATCH=0101")

    first = project.read("patches/0101-first.patch")
    assert all(part in first for part in ("+int five;", "+int more;", "New-File: agent/extra.c"))
    assert "twenty" not in first
    assert project.read("patches/0201-second.patch") == second
    assert project.read("agent/extra.c") == "int extra;\n"
    assert "has no edits" in project.make("refresh")


def test_refresh_refuses_to_break_a_later_patch(project):
    project.add_patch("0101-first", "line5", "five")
    project.add_patch("0201-second", "line20", "twenty")
    first = project.read("patches/0101-first.patch")
    project.change(project.edited, "line22", "near")
    assert "nothing was written" in project.refuses("refresh", "PATCH=0101")
    assert project.read("patches/0101-first.patch") == first
    assert "int near;" in project.edited.read_text()


def test_an_edit_on_another_version_becomes_its_override(project):
    project.add_patch("0101-first", "line5", "five")
    common = project.read("patches/0101-first.patch")
    other = project.other_toy("5.9.4", ("line5", "renamed"))
    project.make("edit", "PATCH=0101", f"NET_SNMP={other}")
    assert "snmpd.c.rej" in project.refuses("refresh")
    project.change(project.directory / "build/edit/agent/snmpd.c", "renamed", "five")
    (project.directory / "build/edit/agent/snmpd.c.rej").unlink()

    project.make("refresh")

    assert project.read("patches/0101-first.patch") == common
    project.make("series", f"SOURCES={other}")
    assert "-int renamed;" in project.read("build/series/5.9.4/0101-first.patch")
    project.write("patches/5.9.4/0101-first.patch", "")
    project.make("series", f"SOURCES={other}")
    assert project.read("build/series/5.9.4/series") == ""


@pytest.mark.parametrize(
    ("sizes", "refused"),
    [
        ({"0399": 3000, "0400": 400, "0501": 400}, False),
        ({"0399": 1, "0400": 400, "0501": 401}, True),
    ],
)
def test_upstream_lines_are_counted_and_the_hooks_limited(project, sizes, refused):
    for number, lines in sizes.items():
        project.write(f"snmplib/a{number}.c", "int a;\n" * 100)
        project.add_new_file_patch(f"{number}-big", f"snmplib/a{number}.c")
        project.make("tree")
        project.edited.write_text(project.edited.read_text() + f"int more{number};\n" * lines)
        project.make("refresh", f"PATCH={number}")
    status, said = project.run("make", "series", f"SOURCES={project.toy}")
    for number, lines in sizes.items():
        assert [f"{number}-big", str(lines)] in map(str.split, said.splitlines())
    assert (status != 0) == ("the limit is 800" in said) == refused


def test_rebase_reports_each_patch_and_stops_at_the_conflict(project):
    project.add_patch("0101-merged", "line5", "five")
    project.add_patch("0102-contested", "line20", "twenty")
    project.add_patch("0103-clean", "line35", "ours")
    other = project.other_toy("5.9.3", ("line5", "five"), ("line20", "vingt"))

    said = project.make("rebase", f"ONTO={other}")

    assert "0101-merged: already there" in said
    assert "0102-contested: conflicts in agent/snmpd.c" in said
    assert "0103-clean: applies" in said
    assert "may hold your work" in project.refuses("rebase", f"ONTO={other}")
    project.make("clean")
    git = Git(project.directory / "build/rebase", {"GIT_EDITOR": "true"})
    git("checkout", "--theirs", "agent/snmpd.c")
    git("add", "-u")
    git("rebase", "--continue")
    assert git("log", "--format=%s", "base..").split() == ["clean", "contested"]


def test_rebase_does_not_count_what_only_a_merge_can_place(project):
    project.add_patch("0101-near", "line5", "five")
    project.add_patch("0102-shifted", "line30", "thirty")
    project.add_patch("0103-on-top", "five", "cinq")
    other = project.other_toy("5.9.3", ("line2", "two"), ("line15", "one;\nint more"))

    said = project.make("rebase", f"ONTO={other}")

    assert "0101-near: fails at fuzz 0 in agent/snmpd.c, but git merges it" in said
    assert "0102-shifted: applies" in said
    assert "1 of 3 patches apply at fuzz 0" in said
    merged = project.read("build/rebase/agent/snmpd.c")
    assert all(f"int {name};" in merged for name in ("two", "cinq", "thirty"))


def test_an_export_for_another_tree_leaves_out_what_cannot_apply_and_says_so(project):
    project.add_patch("0101-merged", "line5", "five")
    project.add_patch("0102-contested", "line15", "fifteen")
    project.add_patch("0103-dependent", "line25", "ours")
    project.add_patch("0104-clean", "line35", "clean")
    for name, number in (("0103-dependent", "0102"), ("0104-clean", "0101")):
        path = f"patches/{name}.patch"
        named = project.read(path).replace("Forwarded:", f"Depends on {number}.\n\nForwarded:")
        project.write(path, named)
    other = project.other_toy("5.10.pre2", ("line5", "five"), ("line15", "quinze"))

    said = project.make("series", f"ONTO={other}")

    notes = [
        "left out 0101-merged: the tree has this change",
        "left out 0102-contested: it does not apply to agent/snmpd.c",
        "left out 0103-dependent: it needs 0102",
    ]
    assert all(note in said for note in notes)
    assert "they apply to 5.10.pre2; to test them" in said
    listing = project.read("build/series/onto/series").splitlines()
    assert listing == [*(f"# {note}" for note in notes), "0104-clean.patch"]
    exported = project.directory / "build/series/onto/0104-clean.patch"
    output(["patch", "-p1", "--fuzz=0", "-i", exported], other)
    assert "int clean;" in (other / "agent/snmpd.c").read_text()
    assert "is not a Debian suite" in project.refuses("series", "ONTO=nowhere")


@pytest.mark.parametrize(
    ("version", "form"),
    [("5.9", "old"), ("5.9.4", "old"), ("5.9.5.1", "new"), ("5.10.pre2", "new")],
)
def test_an_export_for_another_tree_takes_the_nearest_versions_override(project, version, form):
    project.add_patch("0101-first", "line5", "old")
    diff = project.read("patches/0101-first.patch").partition("\n---\n")[2]
    project.write("patches/5.9.5.2/0101-first.patch", diff.replace("int old;", "int new;"))
    project.make("series", f"ONTO={project.other_toy(version)}")
    assert f"+int {form};" in project.read("build/series/onto/0101-first.patch")


@pytest.mark.parametrize("version", ["5.9", "5.9.4", "5.10.pre2"])
def test_a_users_tree_goes_without_a_repair_but_never_a_hook(project, version):
    project.add_patch("0101-repair", "line5", "five")
    project.add_patch("0401-hook", "line20", "twenty")
    other = project.other_toy(version, ("line5", "cinq"))

    said = project.make("tree", f"NET_SNMP={other}")

    assert "left out 0101-repair: it does not apply to agent/snmpd.c" in said
    expected = SNMPD_C.replace("line5;", "cinq;").replace("line20;", "twenty;")
    assert project.read(f"build/{other.name}/tree/patched/agent/snmpd.c") == expected
    project.change(other / "agent/snmpd.c", "line20", "vingt")
    for target in ("tree", "patched", "install"):
        said = project.refuses(target, f"NET_SNMP={other}")
        assert "a build needs every patch from 0400 on" in said
        assert "0401-hook: it does not apply to agent/snmpd.c" in said


def test_patches_are_not_edited_on_a_version_without_overrides(project):
    project.add_patch("0101-repair", "line5", "five")
    said = project.refuses("edit", "PATCH=0101", f"NET_SNMP={project.other_toy('5.9.1')}")
    assert "patches are edited on 5.9.3, 5.9.4, 5.9.5.2, and not on Net-SNMP 5.9.1" in said


def test_the_series_takes_its_version_from_configure_ac(project, settings):
    project.write(release.HEADER, (settings.repository / release.HEADER).read_text())
    project.add_new_file_patch("0401-release", release.HEADER)
    script = project.read("configure.ac")
    project.write("configure.ac", re.sub(r"AC_INIT.*", "AC_INIT([other], [7.5])", script))
    project.make("series", f"SOURCES={project.toy}")
    assert 'RELEASE "other 7.5"\n' in project.read("build/series/5.9.3/0401-release.patch")


def test_dist_holds_the_sources_and_no_product(project):
    project.add_patch("0101-first", "line5", "five")
    tarball = project.make("-s", "dist").split()[-1]
    listing = output(["tar", "-tf", tarball], project.directory).decode().split()
    paths = {path.partition("/")[2] for path in listing}
    assert {"configure", "patches/0101-first.patch", "tools/driver/dist.py"} <= paths
    assert not [path for path in paths if path.startswith(("build/", "config.")) or ".pyc" in path]


def test_deb_wants_a_suite(project):
    assert f"{project.toy} is not a suite" in project.refuses("deb")


@pytest.mark.skipif(not shutil.which("dpkg"), reason="needs dpkg")
@pytest.mark.parametrize(
    ("stock", "update"),
    [("2", "2+deb13u1"), ("2", "2.1"), ("2", "3"), ("2+deb12u1", "2+deb12u2")],
)
def test_the_package_sorts_between_stock_and_its_next_update(settings, stock, update):
    def below(low, high):
        compare = ["dpkg", "--compare-versions", f"5.9-{low}", "lt", f"5.9-{high}"]
        return attempt(compare).returncode == 0

    ours = stock + deb.suffix(settings.repository)
    assert below(f"{stock}+custom.dense1", ours)
    assert below(stock, ours)
    assert below(f"{stock}+b1", ours)
    assert below(ours, update)
