"""librpm, lpstat and PCRE, which Debian's build lacks. `make check-other-readers` has them."""

import os
import subprocess

import pytest

from harness import PATCHED, mib, wait_until
from system.manager import get
from system.test_errands import INLINE, needs
from system.test_processes import WATCH_COUNT, WATCHES

hrDeviceDescr, hrPrinterTable = mib.mib2(25, 3, 2, 1, 3), mib.mib2(25, 3, 5)
FIRST_PRINTER = 5 << 16
SPEC = """Name: {}
Version: 1.0
Release: 2
Summary: none
License: none
Group: {}
BuildArch: noarch
%description
%files
"""


@needs("HAVE_LIBRPM")
def test_rpms_packages_are_stocks(agents, tmp_path):
    (tmp_path / ".rpmmacros").write_text(f"%_topdir {tmp_path}\n%_dbpath {tmp_path}/db\n")
    env = {"HOME": str(tmp_path)}

    def install(name, group):
        (tmp_path / "spec").write_text(SPEC.format(name, group))
        script = f"rpmbuild -bb spec && rpm --install --justdb --nodeps RPMS/*/{name}-*.rpm"
        subprocess.run(["sh", "-c", script], cwd=tmp_path, env=os.environ | env, check=True)

    install("b", "System Environment/Base")
    install("a", "Applications")
    agent, inline = agents.start(env=env), agents.start(INLINE, env=env)
    assert list(agent.column(mib.hrSWInstalledName).values()) == [b"b-1.0-2", b"a-1.0-2"]
    assert list(agent.column(mib.hrSWInstalledTable(1, 4)).values()) == [2, 4]
    assert agent.walk(mib.hrSWInstalledTable) == inline.walk(mib.hrSWInstalledTable)

    agent.put((mib.nsCacheTimeout(mib.hrSWInstalledTable), "i", 0))
    install("c", "Applications")
    assert agent.value(mib.hrSWInstalledName(3)) == b"c-1.0-2"
    agent.reload()


@needs("HAVE_LPSTAT")
class TestLpstat:
    @pytest.mark.parametrize(
        ("script", "printers"),
        [
            ("echo device for hall: ipp://hall; echo device for desk: usb://desk", 2),
            # CUPS without a printer. Stock takes the complaint for one.
            ("echo lpstat: No destinations added. >&2", 1),
            ("", 0),
        ],
    )
    def test_printers_are_stocks(self, agents, script, printers):
        env = {"LPSTAT": script}
        agent, inline = agents.start(env=env), agents.start(INLINE, env=env)
        assert len(agent.column(hrPrinterTable(1, 1))) == printers
        for root in (hrPrinterTable, hrDeviceDescr):
            assert agent.walk(root) == inline.walk(root)

    def test_one_that_hangs_holds_up_nobody_and_has_nothing_of_the_agents(
        self, agents, connect, tmp_path
    ):
        os.mkfifo(gate := tmp_path / "gate")
        seen = tmp_path / "seen"
        script = (
            f"ls -l /proc/$$/fd >{seen}; grep SigBlk /proc/self/status >>{seen}; exec cat {gate}"
        )
        manager = connect(agents.start(env={"LPSTAT": script}))
        parked = manager.park(get(hrPrinterTable(1, 1, FIRST_PRINTER)))
        gate.write_text("device for hall: ipp://hall\n")
        assert manager.values(parked) == [2]
        assert "socket:" not in seen.read_text()
        assert int(seen.read_text().split()[-1], 16) == 0


@pytest.mark.skipif(
    not (PATCHED.has("HAVE_PCRE_H") or PATCHED.has("HAVE_PCRE2_H")),
    reason="PCRE is not compiled in",
)
def test_patterns_count_as_in_stock(agents):
    """Over 1,000 processes, so that the count takes more than one turn."""
    mark = f"99{os.getpid()}"
    config = f"proc all 5 1 ^sleep.{mark}\\d$\nproc odd 0 0 {mark}[13]$\nproc bad 0 0 (\n"
    sleepers = [subprocess.Popen(["sleep", f"{mark}{n % 4}"]) for n in range(1100)]
    try:
        agent, inline = agents.start(config), agents.start(INLINE + config)
        wait_until(lambda: list(agent.column(WATCH_COUNT).values()) == [1100, 550, 0], "counts")
        assert agent.walk(WATCHES) == inline.walk(WATCHES)
    finally:
        for sleeper in sleepers:
            sleeper.kill()
            sleeper.wait()
