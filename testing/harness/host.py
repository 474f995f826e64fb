"""A throwaway host: a network namespace with its own /sys.

Without root, or with HARNESS_USERNS=1, it lives in a user namespace as well.
"""

import contextlib
import fcntl
import itertools
import json
import os
import socket as sockets
import struct
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from .machine import Command, HostError, Machine, Unsupported

TUNSETIFF = 0x400454CA
IFF_TUN, IFF_TAP, IFF_NO_PI = 0x0001, 0x0002, 0x1000

# New links send nothing by themselves after their first milliseconds, so counters stand still.
QUIET = {
    "net/ipv4/igmp_link_local_mcast_reports": 0,
    "net/ipv6/conf/default/accept_dad": 0,
    "net/ipv6/conf/default/router_solicitations": 0,
    "net/ipv6/conf/default/mldv2_unsolicited_report_interval": 1,
}
NO_IPV6 = {"net/ipv6/conf/default/disable_ipv6": 1, "net/ipv6/conf/all/disable_ipv6": 1}


class Host(Machine):
    """Starts with `lo` up and no other link."""

    def __init__(self, *, ipv6: bool = True) -> None:
        self.privileged = os.geteuid() == 0 and not os.environ.get("HARNESS_USERNS")
        self._ports = itertools.count(16100)
        self._descriptors: list[int] = []
        self._start_keeper()
        for name, value in (QUIET if ipv6 else QUIET | NO_IPV6).items():
            if "ipv6" not in name or Path("/proc/sys/net/ipv6").exists():
                self.sysctl(name, value)
        self.ip("link set lo up")

    def _start_keeper(self) -> None:
        self._channel, theirs = sockets.socketpair(sockets.AF_UNIX, sockets.SOCK_SEQPACKET)
        user = [] if self.privileged else ["--user", "--map-root-user"]
        # sysfs shows the links of the namespace that mounted it.
        script = 'mount -t sysfs sysfs /sys && exec "$@"'
        keeper = [sys.executable, "-IS", str(Path(__file__).with_name("keeper.py"))]
        with theirs:
            self._keeper = subprocess.Popen(
                ["unshare", *user, "--net", "--mount", "sh", "-c", script, "sh", *keeper],
                stdin=theirs.fileno(),
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
        if not self._channel.recv(16):
            self._channel.close()
            cause = self._keeper.communicate()[1].strip()
            raise HostError(
                f"cannot make a network namespace: {cause}\n"
                "Run as root, or allow unprivileged user namespaces."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.pop())
        self._channel.close()
        if self._keeper.returncode is None:
            self._keeper.communicate()

    @property
    def pid(self) -> int:
        """A process on the host, as `ip link set ... netns PID` wants it."""
        return self._keeper.pid

    def free_port(self) -> int:
        return next(self._ports)

    def command(self, argv: Command) -> list[str]:
        """The command line that runs `argv` on the host, with no process in between."""
        user = [] if self.privileged else ["--user", "--preserve-credentials"]
        enter = ["nsenter", f"--target={self.pid}", *user, "--net", "--mount", "--wd=."]
        return [*enter, *map(str, argv)]

    def ip(self, script: str | Iterable[str], *, check: bool = True) -> None:
        """Run lines of `ip -batch`. With check=False, carry on past the lines that fail."""
        text = script if isinstance(script, str) else "\n".join(script)
        force = [] if check else ["-force"]
        self.run("ip", *force, "-batch", "-", stdin=text + "\n", check=check)

    def supports(self, kind: str) -> bool:
        """Whether links of this kind (`tap`, `tun` or an `ip link` type) can be made."""
        command = f"link add probe0 type {kind}"
        if kind in ("tap", "tun"):
            command = f"tuntap add probe0 mode {kind}"
        with Host(ipv6=False) as scratch:
            try:
                scratch.ip(command)
            except HostError as error:
                # Any other complaint is about missing arguments, so the kind is known.
                return not isinstance(error, Unsupported)
        return True

    def sysctl(self, name: str, value: object) -> None:
        """Write /proc/sys/<name>. The name has slashes, since a link's name may hold dots."""
        with os.fdopen(self.open(f"/proc/sys/{name}", os.O_WRONLY), "w") as file:
            file.write(f"{value}\n")

    def read(self, path: str) -> str:
        """A file as the host sees it, such as one under /proc/net or /sys/class/net."""
        with os.fdopen(self.open(path, os.O_RDONLY), errors="surrogateescape") as file:
            return file.read()

    def covered_mounts(self) -> set[bytes]:
        """The mount points whose path, as the kernel resolves it, leads into another mount."""
        mounted: dict[str, set[str]] = {}
        for line in self.read("/proc/self/mountinfo").splitlines():
            number, _, _, _, path, *_ = line.split(" ")
            mounted.setdefault(path, set()).add(number)
        covered = set()
        for path, numbers in mounted.items():
            with contextlib.suppress(OSError):
                descriptor = self.open(path, os.O_PATH)
                facts = Path(f"/proc/self/fdinfo/{descriptor}").read_text().split()
                os.close(descriptor)
                if facts[facts.index("mnt_id:") + 1] not in numbers:
                    covered.add(os.fsencode(path))
        return covered

    def open(self, path: str, flags: int) -> int:
        return self._descriptor("open", path, flags)

    def socket(
        self, family: int = sockets.AF_INET, kind: int = sockets.SOCK_DGRAM, protocol: int = 0
    ) -> sockets.socket:
        """A socket that belongs to the host, for use in this process."""
        fd = self._descriptor("socket", family, kind, protocol)
        return sockets.socket(family, kind, protocol, fd)

    def attach(self, name: str, mode: str = "tap") -> int:
        """Give a tap or tun carrier until the host closes. Frames written to the result arrive."""
        self._descriptors.append(fd := self.open("/dev/net/tun", os.O_RDWR))
        flags = (IFF_TAP if mode == "tap" else IFF_TUN) | IFF_NO_PI
        fcntl.ioctl(fd, TUNSETIFF, struct.pack("16sH22x", os.fsencode(name), flags))
        return fd

    def _descriptor(self, *request: str | int) -> int:
        self._channel.send(json.dumps(request).encode())
        status, fds, _, _ = sockets.recv_fds(self._channel, 16, 1)
        if not fds:
            raise OSError(int(status), os.strerror(int(status)), request[1])
        os.set_inheritable(fds[0], False)
        return fds[0]

    def add_uplink(self) -> None:
        """Add up0 (192.0.2.1/24, 2001:db8::1/64), which has carrier from its veth peer, wire0."""
        self.ip("""
            link add up0 type veth peer name wire0
            link set wire0 up
            link set up0 up
            addr add 192.0.2.1/24 dev up0
        """)
        if self.ip_json("-6 addr show dev lo"):
            self.ip("addr add 2001:db8::1/64 dev up0 nodad")

    def index(self, name: str) -> int:
        return int(self.read(f"/sys/class/net/{name}/ifindex"))
