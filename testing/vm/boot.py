"""Run a command under Debian's packaged kernel, in qemu.

The guest sees this machine's files through a read-only share and keeps its
own writes in memory, so the programs and builds that are here run there
unchanged.  It has one PCI NIC, which is connected to nothing.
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
from dataclasses import dataclass
from pathlib import Path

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
    "dummy": "numdummies=0",
    "ifb": "numifbs=0",
    "ip_gre": "",
    "ipip": "",
    "macvlan": "",
    "tun": "",
    "veth": "",
    "vrf": "",
    "vxlan": "",
}
PASSED_ENVIRONMENT = re.compile(r"PATH|CC|PYTHON.*|(SNMPD|HARNESS|MODEL)_.*")
STATUS_LINE = re.compile(r"guest command exited with (\d+)")
KVM_PROBE_SECONDS = 10


class VmError(Exception):
    """The guest could not be prepared, or did not finish."""


@dataclass(frozen=True)
class Kernel:
    """An unpacked linux-image package."""

    root: Path
    release: str

    @property
    def image(self) -> Path:
        return self.root / "boot" / f"vmlinuz-{self.release}"

    def module_files(self, name: str) -> list[Path]:
        """The files to load for a module, in order; none if it is built in."""
        plan = run(
            "modprobe",
            "-C",
            os.devnull,
            "-d",
            self.root,
            "-S",
            self.release,
            "--show-depends",
            name,
        )
        return [Path(line.split()[1]) for line in plan.splitlines() if line.startswith("insmod ")]


def run(*command: str | Path, cwd: Path | None = None, stdin: str = "") -> str:
    done = subprocess.run(
        command, cwd=cwd, input=stdin, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise VmError(f"{shlex.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def download_kernel(directory: Path) -> Path:
    depends = re.search(
        r"Depends: (linux-image-\S+)", run("apt-cache", "depends", "linux-image-amd64")
    )
    if not depends:
        raise VmError("apt knows no linux-image-amd64: run apt-get update, or give --kernel-deb")
    pattern = f"{depends[1]}_*.deb"
    if not any(directory.glob(pattern)):
        print(f"Downloading {depends[1]}", flush=True)
        run("apt-get", "download", depends[1], cwd=directory)
    return max(directory.glob(pattern))


def unpack_kernel(deb: Path, directory: Path) -> Kernel:
    root = directory / deb.stem
    finished = root / "unpacked"
    if not finished.exists():
        print(f"Unpacking {deb.name}", flush=True)
        run("dpkg-deb", "-x", deb, root)
    images = list(root.glob("boot/vmlinuz-*"))
    if not images:
        raise VmError(f"{deb} holds no kernel image")
    kernel = Kernel(root, images[0].name.removeprefix("vmlinuz-"))
    if not finished.exists():
        if not (root / "lib").exists():
            (root / "lib").symlink_to("usr/lib")
        run("depmod", "-b", root, kernel.release)
        finished.touch()
    return kernel


def guest_script(command: list[str]) -> str:
    exports = [
        f"export {name}={shlex.quote(value)}"
        for name, value in os.environ.items()
        if PASSED_ENVIRONMENT.fullmatch(name)
    ]
    return "\n".join([*exports, f"cd {shlex.quote(os.getcwd())} && exec {shlex.join(command)}", ""])


def build_initramfs(kernel: Kernel, command: list[str], directory: Path) -> Path:
    tree = directory / "tree"
    (tree / "modules").mkdir(parents=True)
    shutil.copy(str(shutil.which("busybox")), tree / "busybox")
    shutil.copy(Path(__file__).with_name("init.sh"), tree / "init")
    (tree / "command").write_text(guest_script(command))

    load_order: dict[str, str] = {}
    for module in MODULES:
        for path in kernel.module_files(module):
            name = path.name.partition(".")[0]
            content = path.read_bytes()
            (tree / "modules" / name).write_bytes(
                lzma.decompress(content) if path.suffix == ".xz" else content
            )
            load_order[name] = MODULES.get(name, "")
    (tree / "load-order").write_text(
        "".join(f"{name} {options}\n" for name, options in load_order.items())
    )

    archive = directory / "initramfs"
    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    run("cpio", "--quiet", "-o", "-H", "newc", "-O", archive, cwd=tree, stdin=names)
    return archive


def qemu_command(kernel: Kernel, accelerator: str) -> list[str]:
    return [
        QEMU,
        *("-nodefaults", "-no-reboot", "-display", "none", "-serial", "stdio"),
        *("-accel", accelerator, "-cpu", "host" if accelerator == "kvm" else "qemu64"),
        *("-m", "2048", "-smp", "2"),
        *("-kernel", str(kernel.image)),
        # Without norandmaps qemu translates every program anew each time that it runs.
        *(
            "-append",
            "console=ttyS0 loglevel=1 panic=-1 mitigations=off norandmaps fb_tunnels=none",
        ),
    ]


def kvm_works(kernel: Kernel) -> bool:
    """Nested KVM may open and then hang, so boot as far as the missing root file system."""
    if not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return False
    try:
        probe = subprocess.run(
            qemu_command(kernel, "kvm"),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=KVM_PROBE_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    return b"Unable to mount root fs" in probe.stdout


def boot(kernel: Kernel, initramfs: Path, timeout: int) -> int:
    """Copy the guest's console to our output and return its command's exit status."""
    accelerator = "kvm" if kvm_works(kernel) else "tcg"
    print(f"Booting Linux {kernel.release} with {accelerator}", flush=True)
    command = [
        *("timeout", "--foreground", str(timeout)),
        *qemu_command(kernel, accelerator),
        *("-initrd", str(initramfs)),
        *("-device", "e1000,romfile="),
        *("-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"),
    ]
    status = None
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, errors="replace"
    ) as qemu:
        for line in qemu.stdout or ():
            print(line, end="", flush=True)
            if exited := STATUS_LINE.match(line):
                status = int(exited[1])
    if status is None:
        raise VmError(f"the guest crashed, or its command ran for more than {timeout} s")
    return status


def check_machine() -> None:
    if platform.machine() != "x86_64":
        raise VmError(
            f"the guest runs this machine's programs on x86-64, not on {platform.machine()}"
        )
    missing = [package for program, package in PACKAGE_OF.items() if not shutil.which(program)]
    if missing:
        raise VmError(f"install {' '.join(missing)}")
    if (
        subprocess.run(
            ["ldd", str(shutil.which("busybox"))], capture_output=True, check=False
        ).returncode
        == 0
    ):
        raise VmError("busybox is linked dynamically: install busybox-static")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--cache", type=Path, required=True, help="where to keep the unpacked kernel"
    )
    parser.add_argument(
        "--kernel-deb", type=Path, help="a linux-image package to use in place of apt's"
    )
    parser.add_argument("--timeout", type=int, default=7200, help="seconds to give the guest")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()

    os.environ["PATH"] += ":/usr/sbin:/sbin"
    cache = options.cache.resolve()
    try:
        check_machine()
        cache.mkdir(parents=True, exist_ok=True)
        kernel = unpack_kernel(options.kernel_deb or download_kernel(cache), cache)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            return boot(
                kernel, build_initramfs(kernel, options.command, Path(scratch)), options.timeout
            )
    except VmError as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
