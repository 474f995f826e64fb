"""Debian's kernel packages, downloaded and unpacked."""

import os
from dataclasses import dataclass
from pathlib import Path

from driver import debian
from driver.run import Failure, locked, output, say
from driver.settings import Settings

METAPACKAGE = "linux-image-amd64"


@dataclass(frozen=True)
class Kernel:
    """An unpacked linux-image package."""

    root: Path
    release: str

    @property
    def image(self) -> Path:
        return self.root / "boot" / f"vmlinuz-{self.release}"

    def module_files(self, names: list[str]) -> list[Path]:
        """The files to load for these modules, in order; none for one that is built in."""
        where: list[str | Path] = ["-C", os.devnull, "-d", self.root, "-S", self.release]
        plan = output(["modprobe", *where, "--show-depends", "--all", *names]).decode()
        files = (line.split()[1] for line in plan.splitlines() if line.startswith("insmod "))
        # Those under arch/ only speed up another, and refuse a CPU without their instructions.
        return [Path(file) for file in dict.fromkeys(files) if "/kernel/arch/" not in file]


def package(settings: Settings, suite: str) -> Path:
    """The kernel that `suite` installs by default, downloaded once."""
    directory = settings.downloads / f"linux-{suite}"

    def download(name: str) -> Path:
        # Without the suite, apt would prefer a newer version that is installed here.
        debian.download(settings, suite, ["download", f"{name}/{suite}"], directory, "amd64")
        return next(directory.glob("*.deb"))

    with locked(directory):
        if found := next(directory.glob("linux-image-[0-9]*.deb"), None):
            return found
        depends = output(["dpkg-deb", "--field", download(METAPACKAGE), "Depends"])
        return download(depends.decode().split()[0])


def unpack(deb: Path, directory: Path) -> Kernel:
    root = directory / deb.stem
    finished = root / "unpacked"
    with locked(root):
        if not finished.exists():
            say(f"  unpacking {deb.name}")
            output(["dpkg-deb", "-x", deb, root])
        images = list(root.glob("boot/vmlinuz-*"))
        if not images:
            raise Failure(f"{deb} holds no kernel image")
        kernel = Kernel(root, images[0].name.removeprefix("vmlinuz-"))
        if not finished.exists():
            if not (root / "lib").exists():
                (root / "lib").symlink_to("usr/lib")
            output(["depmod", "-b", root, kernel.release])
            finished.touch()
    return kernel
