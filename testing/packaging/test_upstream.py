"""Net-SNMP's own suite gives the same result on patched as on stock, test by test."""

import re
import shutil
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from driver.run import step
from harness import PATCHED, STOCK, Host

KNOWN_FAILURES = Path(__file__).with_name("upstream_failures.toml")
REASONS = {
    test: cause["reason"]
    for cause in tomllib.loads(KNOWN_FAILURES.read_text())["cause"]
    for test in cause["tests"]
}


def run_group(settings, build, group, scratch):
    """Each test's result by its file. The suite's ports are those of a namespace of its own."""
    name = build.name
    built = build.prefix.parent / "tree" / build.prefix.name
    if not (built / "agent/snmpd").exists():
        pytest.fail(f"{build.prefix} has no built tree beside it, in {built}")
    # The suite writes among its sources, which would look like edits to the build.
    tree = scratch / name
    shutil.copytree(built, tree, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    tests = sorted(
        test
        for test in (tree / "testing/fulltests" / group).glob("T*")
        if re.fullmatch(r"T.*_(simple|c[a-z]+\.c)", test.name)
    )
    results = {}
    with Host() as host:
        for test in tests:
            log = settings.logs / f"upstream-{name}" / f"{test.name}.log"
            suite = ["./RUNFULLTESTS", "-v", "-F", "-g", group, "-r", f"/{re.escape(test.name)}$"]
            command = host.command(["timeout", "600", *suite])
            failed = step(f"{name}: {test.name}", command, log, tree / "testing", check=False)
            said = log.read_text(errors="replace")
            skipped = re.search(r"(?m)^Result: NOTESTS|skipped: ", said)
            results[test.name] = "skipped" if skipped else "failed" if failed else "passed"
    return results


@pytest.mark.parametrize("group", ["unit-tests", "default"])
def test_same_results(settings, tmp_path, group):
    with ThreadPoolExecutor() as pool:
        stock, patched = pool.map(
            lambda build: run_group(settings, build, group, tmp_path), [STOCK, PATCHED]
        )
    for name, results in (("stock", stock), ("patched", patched)):
        counts = {kind: list(results.values()).count(kind) for kind in sorted({*results.values()})}
        print(f"{group} on {name}: {counts}; logs in {settings.logs}/upstream-{name}")
    on_both = [test for test in stock if stock[test] == patched.get(test) == "failed"]
    for test in on_both:
        print(f"fails on both: {test}: {REASONS.get(test, 'NOT KNOWN')}")

    assert "passed" in stock.values()
    assert {test: patched.get(test) for test in stock} == stock
    ours = {test: result for test, result in patched.items() if test not in stock}
    assert {test: result for test, result in ours.items() if result != "passed"} == {}
    assert set(on_both) - REASONS.keys() == set(), f"{KNOWN_FAILURES.name} lacks these"
