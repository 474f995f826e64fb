"""The package's generator and snmpd-dense(8), laid over a Host's /usr and /etc."""

import re
import shlex

import pytest

from driver import package
from driver.base import SHARE, ship
from driver.run import output
from harness import Host
from system.package_state import CURRENT, FALLBACK, KEPT, package_options

OURS, THEIRS, CHOSEN = "/usr/lib/snmpd-dense/snmpd", "/usr/sbin/snmpd", "/run/snmpd-dense/snmpd"
UNIT = "usr/lib/systemd/system/snmpd.service"
LOCAL = "etc/systemd/system/snmpd.service"
RESET = "ExecStart=\nExecStart="


@pytest.fixture
def installed(settings, tmp_path):
    """Returns a Host that has the package's own files, and these."""
    with Host(ipv6=False) as host:

        def install(files, family="debian", base="5.9.3-2"):
            root = tmp_path / "root"
            package.add_own_files(settings, root, base)
            ship(settings, f"packaging/{family}/versions.sh", root / SHARE / "versions.sh")
            for path, content in files.items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_text(content)
            host.run("mount", "-t", "tmpfs", "tmpfs", "/run")
            for top in ("/etc", "/usr"):
                host.run("mount", "-t", "overlay", f"-olowerdir={root}{top}:{top}", "overlay", top)
            return host

        yield install


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, "{} $OPTIONS -f"),
        ({f"{LOCAL}.d/override.conf": f"{RESET}{THEIRS} -f 'a b' %n"}, "{} -f 'a b' %n"),
        ({f"{LOCAL}.d/a.conf": f" ExecStart =\r\n ExecStart = -{THEIRS} \r\n"}, "-{}"),
        ({f"{LOCAL}.d/a.conf": f"{RESET}snmpd \\\n# -x \\\n-f\n#{RESET[11:]}no"}, "{}  -f"),
        ({f"{LOCAL}.d/a.conf": f"{RESET}/sbin/ip vrf exec m {THEIRS}"}, "/sbin/ip vrf exec m {}"),
        (
            {f"{LOCAL}.d/a.conf": f"{RESET}{THEIRS} -a", f"{UNIT}.d/b.conf": f"{RESET}snmpd -b"},
            "{} -b",
        ),
        ({f"{LOCAL}.d/a.conf": "", f"{UNIT}.d/a.conf": f"{RESET}snmpd -a"}, "{} $OPTIONS -f"),
        ({LOCAL: f'ExecStart="{THEIRS}" -c /etc/snmpd'}, "{} -c /etc/snmpd"),
        ({f"{LOCAL}.d/a.conf": f"{RESET}/usr/local/sbin/snmpd -f"}, None),
        ({f"{LOCAL}.d/a.conf": f"{RESET}/bin/sh -c 'exec {THEIRS} -f'"}, None),
        ({LOCAL: ""}, None),
    ],
    ids=[
        *("stock", "override", "loosely typed", "continued", "wrapped", "ordered by name"),
        *("hidden", "own unit", "own agent", "in a shell", "masked"),
    ],
)
def test_the_drop_in_changes_only_the_program(installed, tmp_path, files, command):
    host = installed({UNIT: f"[Service]\nExecStart={THEIRS} $OPTIONS -f\n"} | files)
    host.run("/usr/lib/systemd/system-generators/snmpd-dense-generator", tmp_path / "made")
    drop_ins = "".join(file.read_text() for file in tmp_path.glob("made/snmpd.service.d/*.conf"))
    wanted = ["", f"{command.format(CHOSEN)} $SNMPD_DENSE_OPTIONS"] if command else []
    assert re.findall(r"(?m)^ExecStart=(.*)", drop_ins) == wanted


def chooses(host, environment, state, base, version):
    logged = host.run("env", environment, "snmpd-dense", "choose")
    name = {CURRENT: "current", FALLBACK: "fallback", KEPT: "kept"}[state]
    assert logged.startswith(f"<{6 if state == CURRENT else 4}>{name}: ")
    assert host.run("env", environment, "snmpd-dense", "status") == logged[3:]
    assert host.run("readlink", CHOSEN).strip() == (THEIRS if state == FALLBACK else OURS)
    [setting] = shlex.split(host.run("cat", "/run/snmpd-dense/environment"))
    assert shlex.split(setting.partition("=")[2]) == package_options(state, base, version)


@pytest.mark.parametrize(
    ("fields", "keep", "state", "version"),
    [
        ("Version: 5.9.3-2", False, CURRENT, "5.9.3-2"),
        ("Version: 5.9.3-2", True, CURRENT, "5.9.3-2"),
        ("Version: 5.9.3-1", False, CURRENT, "5.9.3-1"),
        ("Version: 5.9.3-2+b1\nSource: net-snmp (5.9.3-2)", False, CURRENT, "5.9.3-2"),
        ("Version: 5.9.3-2+custom.dense1", False, CURRENT, "5.9.3-2"),
        ("Version: 5.9.3-2+deb12u1", False, FALLBACK, "5.9.3-2+deb12u1"),
        ("Version: 5.9.3-10", True, KEPT, "5.9.3-10"),
        ("Version: 5.9.3-2\ndamaged", False, FALLBACK, "unknown"),
    ],
)
def test_dpkgs_snmpd_runs_while_it_is_newer(installed, tmp_path, fields, keep, state, version):
    # The distribution's postinst restarts the service, so that is when the choice is made.
    entry = f"Package: snmpd\nStatus: install ok half-configured\nArchitecture: all\n{fields}\n"
    (tmp_path / "status").write_text(entry)
    host = installed({"etc/snmpd-dense/keep": ""} if keep else {})
    chooses(host, f"DPKG_ADMINDIR={tmp_path}", state, "5.9.3-2", version)


@pytest.mark.parametrize(
    ("release", "state", "version"),
    [
        ("9.el9", CURRENT, "1:5.9.1-9.el9"),
        ("11.el9.dense3.0", CURRENT, "1:5.9.1-11.el9"),
        ("11.el9_3.1", FALLBACK, "1:5.9.1-11.el9_3.1"),
        (None, FALLBACK, "unknown"),
    ],
)
def test_rpms_snmpd_runs_while_it_is_newer(installed, tmp_path, release, state, version):
    (tmp_path / ".rpmmacros").write_text(f"%_topdir {tmp_path}\n%_dbpath {tmp_path}/db\n")
    if release:
        tags = f"Name: net-snmp\nEpoch: 1\nVersion: 5.9.1\nRelease: {release}\n"
        (tmp_path / "spec").write_text(f"{tags}Summary: s\nLicense: l\n%description\n%files\n")
        script = "rpmbuild -bb spec && rpm --install --justdb --nodeps RPMS/*/*.rpm"
        output(["sh", "-c", script], tmp_path, {"HOME": str(tmp_path)})
    host = installed({}, "rpm", "1:5.9.1-11.el9")
    chooses(host, f"HOME={tmp_path}", state, "1:5.9.1-11.el9", version)
