"""The kernel's own NFSv4 server, on a host of its own, which hangs on demand.

It needs no daemon: what rpc.mountd would tell the kernel on request is written beforehand.
"""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .host import Host
from .machine import Unsupported
from .mounts import Mounts

NEVER = 2**31 - 1
#: NFSEXP_INSECURE_PORT, NFSEXP_NOSUBTREECHECK and NFSEXP_FSID.
EXPORT_FLAGS = 0x2402


class NfsServer(contextlib.ExitStack):
    """Exports the tmpfs `root` to the host of `mounts`. Each has a `number` of its own."""

    def __init__(self, mounts: Mounts, number: int = 0) -> None:
        super().__init__()
        known = Path("/proc/filesystems").read_text().split()
        if not {"nfs4", "nfsd"} <= set(known) or not mounts.host.privileged:
            raise Unsupported("this kernel lacks NFS, or this user the right to it")
        self._mounts = mounts
        self._client, self.address = (f"198.51.100.{4 * number + end}" for end in (1, 2))
        self.root = self.enter_context(tempfile.TemporaryDirectory(prefix="export-"))
        self.host = self.enter_context(Host(ipv6=False))
        link = f"nfs{number}"
        mounts.host.ip(f"""
            link add {link} up type veth peer name {link} netns {self.host.pid}
            addr add {self._client}/30 dev {link}
        """)
        self.host.ip(f"addr add {self.address}/30 dev {link}\nlink set {link} up")
        self.shell(f"""
            mount -t tmpfs -o size=4m tmpfs {self.root}
            mount -t nfsd nfsd /proc/fs/nfsd
            cd /proc/fs/nfsd
            echo -2 -3 +4 >versions
            echo 10 >nfsv4gracetime
            echo 2 >threads
            cd /proc/net/rpc
            echo nfsd {self._client} {NEVER} tests >auth.unix.ip/channel
            echo tests {self.root} {NEVER} {EXPORT_FLAGS} 65534 65534 0 >nfsd.export/channel
            printf '%s\\n' 'tests 1 \\x00000000 {NEVER} {self.root}' >nfsd.fh/channel
        """)
        self.callback(self.shell, "echo 0 >/proc/fs/nfsd/threads")

    def shell(self, script: str) -> None:
        self.host.run("sh", "-ec", script)

    def mount(self, *names: str) -> None:
        """Hard mounts of new directories, none of which shares its superblock."""
        self.shell(f"cd {self.root} && mkdir {' '.join(names)}")
        options = f"vers=4.1,hard,nosharecache,addr={self.address}"
        self._mounts.add(*names, source=self.address + ":/{name}", kind="nfs4", options=options)
        self.callback(self._mounts.remove, *names)

    @contextlib.contextmanager
    def hung(self) -> Iterator[None]:
        self.host.ip(f"route add blackhole {self._client}/32")
        try:
            yield
        finally:
            self.host.ip(f"route del blackhole {self._client}/32")
