"""An operator's way with make deb, in a throwaway root: upgrade, run, walk and roll back."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess

import pytest

import smoke
from driver import debian
from driver.deb_metadata import MARK
from driver.run import output, step
from harness import Host, wait_until

CONFIG = "agentaddress 127.0.0.1\nrocommunity kept 127.0.0.1\nsysLocation rack 7\n"
SYS_LOCATION = ".1.3.6.1.2.1.1.6.0"
SNMP_ENGINE_ID = ".1.3.6.1.6.3.10.2.1.1.0"
TABLES = [str(smoke.IF_DESCR), ".1.3.6.1.2.1.4.20", ".1.3.6.1.2.1.4.24.4"]


@pytest.fixture
def root(settings, tmp_path):
    if os.geteuid():
        pytest.skip("a chroot needs root")
    root = tmp_path / "root"
    archives = [f"deb {uri} {release} main" for uri, release in debian.archives(settings.source)]
    make = ["mmdebstrap", "--variant=apt", "--include=snmpd,snmp", "--skip=cleanup/apt/lists"]
    # What it mounts goes with this namespace, even if it is interrupted.
    command = ["unshare", "--mount", *make, settings.source, root, *archives]
    step("making a Debian root with the stock snmpd", command, settings.logs / "deb-root.log")
    # A maintainer script must not start a daemon on the machine's own network.
    (root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
    (root / "usr/sbin/policy-rc.d").chmod(0o755)
    (root / "etc/snmp/snmpd.conf").write_text(CONFIG)
    yield root
    shutil.rmtree(root)


@contextlib.contextmanager
def unit_running(host, root):
    unit = next(root.glob("usr/lib/systemd/system/snmpd.service")).read_text()
    start = shlex.split(re.search(r"(?m)^ExecStart=(.*)", unit)[1])

    def ask(tool, name):
        command = ["chroot", root, tool, "-v2c", "-c", "kept", "-On", "127.0.0.1", name]
        return host.run(*command, check=False)

    with subprocess.Popen(host.command(["chroot", root, *start])) as agent:
        try:
            wait_until(lambda: "rack 7" in ask("snmpget", SYS_LOCATION), "the agent to answer")
            yield ask
        finally:
            agent.terminate()
    assert agent.returncode == 0


def survey(host, root):
    with unit_running(host, root) as ask:
        walks = [ask("snmpwalk", name) for name in (*TABLES, SNMP_ENGINE_ID)]
        return walks, ask("snmpget", str(smoke.MIRROR_MODE))


def installed(root):
    listing = output(["chroot", root, "dpkg-query", "-Wf", r"${Status} ${Package} ${Version}\n"])
    rows = map(str.split, listing.decode().splitlines())
    return {name: version for _, _, status, name, version in rows if status == "installed"}


def agent_libraries(root):
    listing = output(["chroot", root, "ldd", "/usr/sbin/snmpd"]).decode()
    return set(re.findall(r"(\S+?)\.so\S* =>", listing))


def test_upgrade_and_roll_back(settings, root):
    log = settings.logs / "check-deb.log"
    step("make deb", ["make", "deb", f"NET_SNMP={settings.source}"], log, settings.top.parent)
    install, roll_back = re.findall(r"(?m)^  (apt-get install .*)", log.read_text())
    packages = settings.build / "deb"
    shutil.copytree(packages, root / packages.relative_to("/"))
    assert "libmnl-dev" in next(packages.glob("*.dsc")).read_text()
    assert b"libmnl-dev" in output(["dpkg-deb", "-f", *packages.glob("libsnmp-dev_*"), "Depends"])
    stock_packages = installed(root)

    def apt(command):
        """Returns the packages that are ours afterwards."""
        quiet = {"DEBIAN_FRONTEND": "noninteractive"}
        output(["chroot", root, "sh", "-c", f"{command} -y"], env=quiet)
        assert (root / "etc/snmp/snmpd.conf").read_text() == CONFIG
        assert installed(root).keys() >= stock_packages.keys()
        return {name for name, version in installed(root).items() if MARK in version}

    with Host(ipv6=False) as host:
        host.add_uplink()
        host.ip("route add 198.51.100.0/24 via 192.0.2.2")
        host.run("mount", "-t", "proc", "proc", root / "proc")
        host.run("mount", "-t", "sysfs", "sysfs", root / "sys")
        stock_walks, stock_mode = survey(host, root)
        stock_libraries = agent_libraries(root)
        assert "up0" in stock_walks[0]
        assert "No Such Object" in stock_mode

        assert apt(install) >= {"snmp", "snmpd", "libsnmp-base"}
        assert agent_libraries(root) - stock_libraries == {"libmnl"}
        walks, mode = survey(host, root)
        assert walks == stock_walks
        assert mode.endswith(f"INTEGER: {smoke.MIRROR}\n")
        assert "net-snmp-dense" in (root / "usr/share/doc/snmpd/copyright").read_text()

        assert "KillMode=process" in (root / "usr/lib/systemd/system/snmpd.service").read_text()
        assert apt(roll_back) == set()
        assert survey(host, root) == (stock_walks, stock_mode)
