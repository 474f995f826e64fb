"""The package and its SELinux module, in a guest that enforces Debian's policy."""

import os
import re
import shutil
import subprocess

import pytest

import smoke
from driver.run import output
from harness import wait_until
from test_package_story import OURS, make_root
from vm.boot import QEMU

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="labelling a root needs root")

CONFIG = """\
agentaddress 127.0.0.1
rocommunity public 127.0.0.1
includeAllDisks 10%
proc systemd
extend leader /bin/sh -c "kill -0 -$$"
netlinkBridges yes
netlinkConntrack yes
netlinkDetail full
netlinkDisks all
netlinkLinkTraps yes
netlinkPressure yes
netlinkQueues yes
netlinkStableIndexes yes
"""
INSTALL = """\
mount -t proc proc /proc
dpkg -i /root/package.deb
semodule -i /root/snmpd-dense.cil
systemctl enable shell
setfiles -F -e /proc -c /etc/selinux/default/policy/policy.* \
    /etc/selinux/default/contexts/files/file_contexts /
"""
SHELL = """\
[Unit]
After=auditd.service snmpd.service
[Service]
SELinuxContext=unconfined_u:unconfined_r:unconfined_t:s0
ExecStart=/bin/sh -c 'exec <>/dev/ttyS1 >&0 2>&0; stty raw -echo; echo; cat | sh'
[Install]
WantedBy=multi-user.target
"""
HOST = """\
ip link add br0 up type bridge
ip link add port0 up master br0 type veth peer name wire0
ip link set wire0 up
ip address add 192.0.2.1/24 dev br0
modprobe nf_conntrack_netlink
mkdir -m 700 /srv/private
mkdir /srv/private/volume
mount -t tmpfs -o size=4m tmpfs /srv/private/volume
"""
KERNEL_OPTIONS = (
    "root=/dev/vda rw lsm=selinux enforcing=1 psi=1 panic=-1 mitigations=off norandmaps"
)
GUEST_SECONDS, WALKS_SECONDS = 1200, 180
WALK = "snmpbulkwalk -m '' -Onq -t30 -r0 -v2c -cpublic 127.0.0.1"
EXTEND_RESULT = ".1.3.6.1.4.1.8072.1.3.2.3.1.4"
UDP_LOCAL_PORT = ".1.3.6.1.2.1.7.5.1.2"
DSK_PATH, DSK_TOTAL = ".1.3.6.1.4.1.2021.9.1.2", ".1.3.6.1.4.1.2021.9.1.6"


class Guest(subprocess.Popen):
    """A root shell on the second serial port."""

    def sh(self, script):
        print(f"(set -e\n{script}\n) </dev/null; echo status $?", file=self.stdin, flush=True)
        said = ""
        while not (line := self.stdout.readline()).startswith("status "):
            assert line, f"the guest ended during: {script}\n{said}"
            said += line
        assert line == "status 0\n", f"{script}\n{said}"
        return said.strip()

    def column(self, name):
        rows = (line.partition(" ") for line in self.sh(f"{WALK} {name}").splitlines())
        return {instance.removeprefix(name): value for instance, _, value in rows}

    def subtrees(self):
        """The first arcs of all that the agent serves, down to the groups of our own MIBs."""
        self.sh(f"{WALK} .1 >/run/walk")
        return set(self.sh(r"grep -oE '^\.1\.3\.6(\.[0-9]+){3,8}' /run/walk | uniq").split())


@pytest.fixture(scope="module")
def guest(settings, package, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("selinux")
    root, disk = scratch / "root", scratch / "disk"
    output(["cp", "-a", make_root(settings, "selinux"), root])
    shutil.copy(package, root / "root/package.deb")
    shutil.copy(settings.repository / "packaging/rpm/snmpd-dense.cil", root / "root")
    (root / "etc/snmp/snmpd.conf").write_text(CONFIG)
    (root / "etc/systemd/system/shell.service").write_text(SHELL)
    output(["unshare", "--mount", "chroot", root, "sh", "-ec", INSTALL])
    output(["mke2fs", "-q", "-t", "ext4", "-d", root, disk, "2G"])
    command = [
        *("timeout", str(GUEST_SECONDS), QEMU, "-nodefaults", "-no-reboot", "-display", "none"),
        *("-m", "1024", "-serial", "null", "-serial", "stdio", "-append", KERNEL_OPTIONS),
        *("-kernel", root / "vmlinuz", "-initrd", root / "initrd.img"),
        *("-drive", f"file={disk},format=raw,if=virtio,cache=unsafe"),
    ]
    with Guest(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as guest:
        try:
            assert guest.stdout.readline(), "the guest did not boot"
            guest.sh(f"{HOST}restorecon -R /usr/lib/snmpd-dense\nsystemctl restart snmpd")
            yield guest
        finally:
            guest.terminate()
    shutil.rmtree(scratch)


def test_the_service_runs_ours_in_snmpds_domain(guest):
    process = "/proc/" + guest.sh("systemctl show -P MainPID snmpd")
    assert guest.sh("getenforce") == "Enforcing"
    assert guest.sh(f"readlink {process}/exe") == OURS
    assert ":snmpd_t:" in guest.sh(f"ls -dZ {process}")
    assert guest.column(str(smoke.MIRROR_MODE)) == {"": str(smoke.MIRROR)}


def test_a_script_leads_a_process_group(guest):
    assert list(guest.column(EXTEND_RESULT).values()) == ["0"]


def test_a_mount_below_a_private_directory_has_its_size(guest):
    (index,) = (n for n, path in guest.column(DSK_PATH).items() if "/srv/private/volume" in path)
    assert guest.column(DSK_TOTAL)[index] == "4096"


def test_sockets_are_listed_without_their_kernel_module(guest):
    assert guest.column(UDP_LOCAL_PORT)[".127.0.0.1.161"] == "161"
    assert "udp_diag" not in guest.sh("lsmod")


def test_nothing_is_denied(guest):
    guest.sh("setenforce 0; systemctl restart snmpd")
    permitted = guest.subtrees()
    guest.sh("setenforce 1; systemctl restart snmpd; systemctl reload snmpd")
    # The averages of CPU time appear only after a while.
    wait_until(lambda: permitted <= guest.subtrees(), "all subtrees to be served", WALKS_SECONDS)
    log = guest.sh("cat /var/log/audit/audit.log")
    assert "unit=snmpd" in log
    assert re.findall(r"denied .* scontext=\S+:snmpd_t:.*", log) == []
