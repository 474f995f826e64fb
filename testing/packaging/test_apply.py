"""The exported series on Debian's sources, with the tools that distributions use."""

import re
from dataclasses import replace

import pytest

from driver import export, fit, fulltests, pull_request, series, sources
from driver.run import output
from driver.settings import SUITES, VERSIONS
from driver.tree import GENERATED

WHOLE_SUITES = [suite for suite, version in SUITES.items() if version in VERSIONS]
ALL_SIX = [suite + kind for suite in WHOLE_SUITES for kind in (sources.PRISTINE, "")]
RANGES = ["01", "01 02", "03", "03 04", "03 04 05"]


def with_patch(git, exported):
    for name in (exported / "series").read_text().split():
        options = ["-p1", "--fuzz=0", "--force", "--no-backup-if-mismatch"]
        output(["patch", *options, "-i", exported / name], git.directory)


def with_quilt(git, exported):
    push = ["quilt", "--quiltrc=-", "push", "-a", "--fuzz=0"]
    output(push, git.directory, {"QUILT_PATCHES": str(exported)})


def with_git_am(git, exported):
    git("am", *(exported / name for name in (exported / "series").read_text().split()))


TOOLS = [with_patch, with_quilt, with_git_am]


def difference_from_make(settings, source, chosen, tool, exported):
    git = source.store.check_out(source.commit, exported.with_name("tree"))
    tool(git, exported)
    git("add", "--all", "--force", "--", ".", ":!.pc")
    built = series.apply(settings.repository, source, chosen)[-1]
    return git("diff", "--cached", "--stat", built)


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("name", ALL_SIX)
def test_the_export_gives_the_tree_that_make_builds(settings, everything, tmp_path, name, tool):
    source = sources.load(settings, name)
    pristine = sources.load(settings, name.removesuffix(sources.PRISTINE) + sources.PRISTINE)
    assert export.write(settings, pristine, everything, tmp_path / "series")
    assert difference_from_make(settings, source, everything, tool, tmp_path / "series") == ""


@pytest.mark.parametrize("tool", TOOLS)
def test_another_tree_takes_every_hook(settings, everything, tmp_path, tool):
    if settings.source in ALL_SIX:
        pytest.skip(
            "5.9 is checked only on request, since a mirror may lack Debian 11's source: "
            "give NET_SNMP=bullseye, or a tarball or a tree"
        )
    source = sources.load(settings, settings.source)
    chosen = fit.for_build(source, everything).patches
    assert export.write(settings, source, chosen, tmp_path / "series")
    assert difference_from_make(settings, source, chosen, tool, tmp_path / "series") == ""


@pytest.mark.parametrize("ranges", RANGES)
@pytest.mark.parametrize("name", ALL_SIX)
def test_a_range_applies_without_the_others(settings, everything, name, ranges):
    chosen = [patch for patch in everything if patch.name[:2] in ranges.split()]
    commits = series.apply(settings.repository, sources.load(settings, name), chosen)
    assert len(commits) == len(chosen) + 1


@pytest.mark.parametrize("suite", WHOLE_SUITES)
def test_a_patch_applies_with_only_what_it_names(settings, everything, suite):
    source = sources.load(settings, suite + sources.PRISTINE)
    earlier, refusals = set(), {}
    with source.store.index(source.commit) as index:
        for patch in everything:
            assert set(patch.needs) <= earlier, f"{patch.name} names no earlier patch"
            earlier.add(patch.name[:4])
            chosen = pull_request.with_needs(everything, patch)
            diff = "".join(p.diff(source.version) for p in chosen)
            if refusal := series.apply_diff(index, diff, "--check"):
                refusals[patch.name] = refusal
    assert refusals == {}


def test_the_mirror_has_one_form_for_all_versions(everything):
    hooks = [patch for patch in everything if patch.name >= export.FIRST_HOOK]
    overrides = [patch.override(version) for patch in hooks for version in VERSIONS]
    assert [override for override in overrides if override.exists()] == []


def test_every_patch_explains_itself(everything):
    def explained(patch):
        paragraphs = patch.message.split("\n\n")
        return len(paragraphs) > 2 and re.search(r"(?m)^Forwarded: ", paragraphs[-1])

    assert [patch.name for patch in everything if not explained(patch)] == []


# These change no answer. The comparison with stock and the benchmark cover them.
SPEED_UPS_WITHOUT_A_TEST = ["0301", "0303", "0304", "0305", "0306", "0307", "0308", "0310"]


def test_every_repair_brings_a_test(everything):
    untested = [
        patch.name[:4]
        for patch in everything
        if patch.name < export.FIRST_HOOK
        and not patch.message.startswith("testing:")
        and not fulltests.of(patch)
    ]
    assert untested == SPEED_UPS_WITHOUT_A_TEST


def test_a_message_for_upstream_has_none_of_our_numbers(everything):
    ours = re.compile("|".join(rf"\b{patch.name[:4]}\b" for patch in everything))
    repairs = [patch for patch in everything if patch.name < export.FIRST_HOOK]
    assert [p.name for p in repairs if ours.search(pull_request.upstream_message(p))] == []


@pytest.mark.parametrize("suite", WHOLE_SUITES)
def test_a_tree_without_the_repairs_of_sets_can_refuse_them(settings, everything, suite):
    repairs = [patch for patch in everything if patch.else_read_only]
    misfit = "diff --git a/gone b/gone\n--- a/gone\n+++ b/gone\n@@ -1 +1 @@\n-a\n+b\n"
    broken = [replace(patch, fitted_diff=misfit) for patch in repairs]
    fitted = fit.fit_to(sources.load(settings, suite), broken)
    assert set(fitted.read_only) == {path for patch in repairs for path in patch.else_read_only}
    assert fitted.read_only


def test_security_md_names_patches_that_exist(settings, everything):
    listed = set(re.findall(r"\b\d{4}\b", (settings.repository / "SECURITY.md").read_text()))
    assert listed
    assert listed <= {patch.name[:4] for patch in everything}


def test_no_patch_touches_a_generated_file(everything):
    diffs = [patch.diff(version) for patch in everything for version in VERSIONS]
    touched = {path for diff in diffs for path in re.findall(r"(?m)^\+\+\+ b/(\S+)", diff)}
    assert touched.isdisjoint(GENERATED)
