"""The role, from this machine as the controller, against a root that runs its own systemd."""

import functools
import json
import os
import shutil
import subprocess

import pytest

import smoke
from booted import Booted
from driver.run import output
from harness import STOCK, Host
from test_package_story import OURS, SYS_LOCATION, THEIRS, make_root

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="booting a root needs root")

CONFIG = "agentaddress 127.0.0.1\nrocommunity fleet 127.0.0.1\nsysLocation rack 7"


class Managed(Booted):
    def play(self, settings, scratch, succeeds=True, **variables):
        """Returns all that Ansible printed. In place of ssh it gets a way into the root."""
        ssh = scratch / "ssh"
        enter = f"env -i PATH=/usr/sbin:/usr/bin nsenter --target={self.pid} --all --root --wd"
        ssh.write_text(f'#!/bin/sh\nfor last; do :; done\nexec {enter} sh -c "$last"\n')
        ssh.chmod(0o755)
        (scratch / "variables").write_text(
            json.dumps({f"snmpd_dense_{name}": value for name, value in variables.items()})
        )
        options = {
            "ANSIBLE_SSH_EXECUTABLE": str(ssh),
            "ANSIBLE_SSH_TRANSFER_METHOD": "piped",
            "ANSIBLE_PIPELINING": "true",
            "ANSIBLE_HOME": str(scratch),
            "LC_ALL": "C.UTF-8",
        }
        playbook = settings.repository / "packaging/ansible/playbook.yml"
        done = subprocess.run(
            ["ansible-playbook", "-iroot,", "-uroot", f"-e@{scratch}/variables", playbook],
            env=os.environ | options,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout

    def program(self):
        return self.sh("readlink /proc/$(systemctl show -P MainPID snmpd)/exe").strip()

    def ask(self, name):
        client = ["env", "MIBS=", STOCK.program("snmpget"), "-v2c", "-cfleet", "-Oqv", "-t10"]
        return self.host.run(*client, "127.0.0.1", str(name)).strip()


@pytest.fixture
def managed(settings, tmp_path):
    (srv := tmp_path / "srv").mkdir()
    with (
        Host() as host,
        Managed(host, make_root(settings, "host"), {"/srv": srv}) as root,
    ):
        root.sh(": >/etc/apt/sources.list")
        assert root.program() == THEIRS
        yield root


@pytest.fixture
def play(settings, managed, tmp_path):
    return functools.partial(managed.play, settings, tmp_path)


def test_from_the_repository_and_back(managed, play, package, tmp_path, gnupg):
    (repository := tmp_path / "srv/dense").mkdir()
    shutil.copy(package, repository)
    output(["make", "repository", f"REPOSITORY={repository}"])
    source = {"repository": "file:/srv/dense", "repository_key": f"{repository}/snmpd-dense.asc"}

    play(**source, config=CONFIG, keep_outdated=True)
    assert managed.program() == OURS
    assert [managed.ask(SYS_LOCATION), managed.ask(smoke.MIRROR_MODE)] == ['"rack 7"', "1"]
    managed.sh("test -e /etc/snmpd-dense/keep")
    assert " changed=0 " in play(**source, config=CONFIG, keep_outdated=True)

    play(state="absent")
    assert managed.program() == THEIRS
    assert managed.ask(SYS_LOCATION) == '"rack 7"'
    assert not managed.sh("find /etc -name '*snmpd-dense*' ! -type d ! -path '*/apt.conf.d/*'")


def test_from_a_file(managed, play, package):
    config = managed.sh("cat /etc/snmp/snmpd.conf")
    assert "Set one of snmpd_dense_repository and" in play(succeeds=False)
    play(package_file=str(package))
    assert managed.program() == OURS
    assert managed.sh("cat /etc/snmp/snmpd.conf") == config
    assert " changed=0 " in play(package_file=str(package))
