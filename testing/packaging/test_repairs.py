"""The test of each repair fails on the source without the series."""

from dataclasses import replace

import pytest

import smoke
from driver import export, fulltests, patches, series, sources
from driver.build import Build, with_defaults
from driver.run import locked
from driver.settings import Settings

REPAIRS = [
    patch
    for patch in patches.load(Settings.from_environment().repository)
    if patch.name < export.FIRST_HOOK
    and fulltests.of(patch)
    and not patch.message.startswith("testing:")
]


@pytest.fixture(scope="module")
def unrepaired(settings, everything):
    source = sources.load(settings, settings.source)
    tests = [
        replace(patch, fitted_diff="", new_files=fulltests.files(patch)) for patch in everything
    ]
    build = Build(settings, "unrepaired", with_defaults([*settings.flags, *smoke.TLS_FLAGS]))
    with locked(build.directory):
        build.tree.sync(source, series.apply(settings.repository, source, tests)[-1])
        build.compile()
    return source, build


@pytest.mark.parametrize("patch", REPAIRS, ids=lambda patch: patch.name)
def test_it_fails_without_the_repair(settings, unrepaired, patch):
    source, build = unrepaired
    if patch.dropped(source.overrides):
        pytest.skip(f"{source} has this repair")
    log = settings.logs / f"unrepaired/{patch.name}.log"
    verdicts = {fulltests.run(build.directory, test, log) for test in fulltests.of(patch)}
    assert (fulltests.FAILS in verdicts) == (not patch.test_passes_before), log
