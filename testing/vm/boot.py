"""Run a command under Debian's packaged kernel, in qemu.

The guest sees this machine's files through a read-only share and keeps its
own writes in memory, so the programs and builds that are here run there
unchanged.  It has one PCI NIC and two simulated radios, connected to nothing.
"""

from __future__ import annotations

import argparse
import lzma
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from driver.run import Failure, main, output, say
from driver.settings import Settings
from harness import PATCHED, STOCK

from . import kernels
from .kernels import Kernel

QEMU = "qemu-system-x86_64"
PACKAGE_OF = {
    QEMU: "qemu-system-x86",
    "busybox": "busybox-static",
    "cpio": "cpio",
    "depmod": "kmod",
}

# Each module with the options that keep it from creating links of its own.
MODULES = {
    "virtio_pci": "",
    "9pnet_virtio": "",
    "9p": "",
    "overlay": "",
    "e1000": "",
    "8021q": "",
    "bonding": "max_bonds=0",
    "bridge": "",
    "cls_bpf": "",
    "dummy": "numdummies=0",
    "ifb": "numifbs=0",
    "ip_gre": "",
    "ip6_gre": "",
    "ipip": "",
    "ipvlan": "",
    "mac80211_hwsim": "radios=2",
    "macvlan": "",
    "nf_conntrack": "",
    "nf_conntrack_netlink": "",
    "nfsd": "",
    "nfsv4": "",
    "nft_ct": "",
    "sch_htb": "",
    "sch_ingress": "",
    "sch_netem": "",
    "sch_tbf": "",
    "tun": "",
    "veth": "",
    "vrf": "",
    "vxlan": "",
}
KERNEL_OPTIONS = (
    *("console=ttyS0", "loglevel=1", "panic=-1", "fb_tunnels=none"),
    # Hardening and self-tests, which are dear under emulation.
    *("mitigations=off", "init_on_alloc=0", "hardened_usercopy=off", "lsm=capability"),
    *("audit=0", "cryptomgr.notests"),
    # Else every reading of the clock is a system call to an emulated HPET.
    *("clocksource=tsc", "tsc=reliable"),
    # Else qemu translates every program anew each time that it runs.
    "norandmaps",
)
# Each opening of a shared file is a round trip to qemu, so the guest keeps these in its memory.
BUSY_PROGRAMS = ("ip", "mount", "nsenter", "sh", "unshare")
BUSY_SNMP_PROGRAMS = ("snmpd", "snmpget", "snmpbulkwalk")
PASSED_ENVIRONMENT = re.compile(r"PATH|CC|PYTHON.*|PYTEST_.*|(SNMPD|HARNESS|MODEL)_.*")
STATUS_LINE = re.compile(r"guest command exited with (\d+)")
KVM_PROBE_SECONDS = 10


def guest_script(command: list[str]) -> str:
    exports = [
        f"export {name}={shlex.quote(value)}"
        for name, value in os.environ.items()
        if PASSED_ENVIRONMENT.fullmatch(name)
    ]
    return "\n".join([*exports, f"cd {shlex.quote(os.getcwd())} && exec {shlex.join(command)}", ""])


def busy_files() -> set[Path]:
    """The programs that tests start all the time, with their libraries."""
    programs = [sys.executable, *(str(shutil.which(name)) for name in BUSY_PROGRAMS)]
    programs += [
        str(build.program(name)) for build in (PATCHED, STOCK) for name in BUSY_SNMP_PROGRAMS
    ]
    libraries = re.findall(r"(/\S+) \(0x", output(["ldd", *programs]).decode())
    return {Path(file).resolve() for file in (*programs, *libraries, "/etc/ld.so.cache")}


def build_initramfs(kernel: Kernel, command: list[str], directory: Path) -> Path:
    tree = directory / "tree"
    (tree / "modules").mkdir(parents=True)
    shutil.copy(str(shutil.which("busybox")), tree / "busybox")
    shutil.copy(Path(__file__).with_name("init.sh"), tree / "init")
    (tree / "command").write_text(guest_script(command))
    (tree / "busy-files").write_text("".join(f"{file}\n" for file in busy_files()))

    with (tree / "load-order").open("w") as load_order:
        for path in kernel.module_files(list(MODULES)):
            name = path.name.partition(".")[0]
            content = path.read_bytes()
            (tree / "modules" / name).write_bytes(
                lzma.decompress(content) if path.suffix == ".xz" else content
            )
            print(name, MODULES.get(name, ""), file=load_order)

    archive = directory / "initramfs"
    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    output(["cpio", "--quiet", "-o", "-H", "newc", "-O", archive], tree, stdin=names.encode())
    return archive


def qemu_command(kernel: Kernel, accelerator: str, cpus: int) -> list[str]:
    return [
        QEMU,
        *("-nodefaults", "-no-reboot", "-display", "none", "-serial", "stdio"),
        *("-accel", accelerator, "-cpu", "host" if accelerator == "kvm" else "qemu64"),
        *("-m", "2048", "-smp", str(cpus)),
        *("-kernel", str(kernel.image)),
        *("-append", " ".join(KERNEL_OPTIONS)),
    ]


def kvm_works(kernel: Kernel) -> bool:
    """Nested KVM may open and then hang, so boot as far as the missing root file system."""
    extensions = re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text())
    if not extensions or not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return False
    try:
        probe = subprocess.run(
            qemu_command(kernel, "kvm", 1),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=KVM_PROBE_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    return b"Unable to mount root fs" in probe.stdout


def boot(kernel: Kernel, initramfs: Path, cpus: int | None, timeout: int) -> int:
    """Copy the guest's console to our output and return its command's exit status."""
    accelerator = "kvm" if kvm_works(kernel) else "tcg"
    # A second emulated CPU costs more, in locks and TLB flushes, than it gives.
    cpus = cpus or (2 if accelerator == "kvm" else 1)
    say(f"Booting Linux {kernel.release} with {accelerator}")
    command = [
        *("timeout", "--foreground", str(timeout)),
        *qemu_command(kernel, accelerator, cpus),
        *("-initrd", str(initramfs)),
        *("-device", "e1000,romfile="),
        *("-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"),
    ]
    status = None
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, errors="replace"
    ) as qemu:
        for line in qemu.stdout or ():
            say(f"{kernel.release.partition('-')[0]}| {line.rstrip()}")
            if exited := STATUS_LINE.match(line):
                status = int(exited[1])
    if status is None:
        raise Failure(f"the guest crashed, or its command ran for more than {timeout} s")
    return status


def check_machine() -> None:
    if platform.machine() != "x86_64":
        raise Failure(
            f"the guest runs this machine's programs on x86-64, not on {platform.machine()}"
        )
    missing = [package for program, package in PACKAGE_OF.items() if not shutil.which(program)]
    if missing:
        raise Failure(f"install {' '.join(missing)}")
    if (
        subprocess.run(
            ["ldd", str(shutil.which("busybox"))], capture_output=True, check=False
        ).returncode
        == 0
    ):
        raise Failure("busybox is linked dynamically: install busybox-static")


def run_guest() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--suite", help="the Debian release whose kernel to boot")
    which.add_argument("--kernel-deb", type=Path, help="a linux-image package to boot")
    parser.add_argument("--cpus", type=int, help="default: two with KVM, and one without")
    parser.add_argument("--timeout", type=int, default=7200, help="seconds to give the guest")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()

    os.environ["PATH"] += ":/usr/sbin:/sbin"
    check_machine()
    settings = Settings.from_environment()
    cache = settings.top / "vm"
    kernel = kernels.unpack(options.kernel_deb or kernels.package(settings, options.suite), cache)
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        initramfs = build_initramfs(kernel, options.command, Path(scratch))
        if status := boot(kernel, initramfs, options.cpus, options.timeout):
            raise Failure(f"on Linux {kernel.release} the command exited with {status}")


if __name__ == "__main__":
    main(run_guest)
