"""hrSWInstalledTable equals stock's, and nobody waits for dpkg-query."""

import contextlib
import os
import shutil

import pytest

from compare import differences, walk
from harness import STOCK, mib
from system.manager import Manager, get
from system.pair import assert_none

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-query"), reason="the host has no dpkg")

LONG_NAME = "long" * 20


def record(name, *fields, status="install ok installed"):
    lines = [f"Package: {name}", f"Status: {status}", "Version: 1:2.0-1", *fields]
    return "\n".join([*lines, "Maintainer: none", "Description: none", "", ""])


@pytest.fixture
def database(tmp_path):
    """dpkg's, with packages a and b, and one whose name is too long for the table."""
    usual = ("Section: net", "Priority: optional")
    (tmp_path / "info").mkdir()
    (tmp_path / "status").write_text(
        record("a", *usual, "Architecture: amd64", "Essential: yes")
        + record("b", *usual, "Architecture: all", status="deinstall ok config-files")
        + record(LONG_NAME, *usual, "Architecture: all")
    )
    for age, name in enumerate(("a", "b", LONG_NAME)):
        (listing := tmp_path / "info" / f"{name}.list").touch()
        os.utime(listing, (0, 1_700_000_000 - 100_000 * age))
    return tmp_path


@pytest.mark.compare
@pytest.mark.parametrize("whose", ["this machine's", "the test's"])
def test_walk_equals_stocks(agents, database, whose):
    env = {"DPKG_ADMINDIR": str(database)} if whose == "the test's" else {}
    stock = walk(agents.start(build=STOCK, env=env), [mib.hrSWInstalledTable])
    assert len(stock) >= 15
    if env and not stock[mib.hrSWInstalledTable(1, 5, 1)].value.startswith((2023).to_bytes(2)):
        pytest.skip("Stock takes a package's date from /var/lib/dpkg, whatever DPKG_ADMINDIR says.")
    assert_none(differences(stock, walk(agents.start(env=env), [mib.hrSWInstalledTable])))


def test_a_package_with_no_section_has_its_own_values(agents, database):
    with (database / "status").open("a") as status:
        status.write(record("aa", "Architecture: i386"))
    agent = agents.start(env={"DPKG_ADMINDIR": str(database)})
    assert agent.value(mib.hrSWInstalledName(2)) == b"aa_1:2.0-1_i386"
    assert agent.column(mib.hrSWInstalledTable(1, 4))[(2,)] == 4


def test_only_the_asker_waits_for_dpkg(host, agents, database):
    records = (status := database / "status").read_text()
    status.unlink()
    os.mkfifo(status)
    agent = agents.start(env={"DPKG_ADMINDIR": str(database)})
    with contextlib.closing(Manager(host, agent)) as manager:
        parked = manager.park(get(mib.hrSWInstalledName(1)))
        status.write_text(records)
        assert manager.values(parked) == [b"a_1:2.0-1_amd64"]
