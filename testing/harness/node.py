"""A host with further network namespaces, and the contexts that serve them."""

import contextlib
import hashlib
import os
import signal
from collections.abc import Iterator
from pathlib import Path

from . import mib
from .host import Host
from .machine import Unsupported
from .snmp import Client, Oid
from .waiting import wait_until

#: As OPEN_ACCESS, for every context.
ALL_CONTEXTS = """\
com2sec tester 127.0.0.1 public
com2secunix tester default public
group testers v1 tester
group testers v2c tester
view everything included .1
access testers "" any noauth prefix everything everything none
access testers * any noauth prefix everything everything none
"""

nsContextMIB = mib.mirrorHealth(20)
nsContextKind, nsContextFullName, nsContextProcess = (nsContextMIB(1, 1, n) for n in (2, 3, 4))
nsContextLinks, nsContextAddresses = (nsContextMIB(1, 1, n) for n in (5, 6))
nsContextRoutes, nsContextNeighbours = (nsContextMIB(1, 1, n) for n in (7, 8))
nsContextRowStatus = nsContextMIB(1, 1, 9)
nsContextPeerContext, nsContextPeerIfIndex = (nsContextMIB(2, 1, n) for n in (2, 3))
nsContextOfNotification, nsContextLinkIndex = nsContextMIB(3, 0), nsContextMIB(5, 0)
nsContextOpenerState, nsContextOpenerRestarts = nsContextMIB(8, 0), nsContextMIB(9, 0)
CONTEXT_LINK_DOWN, CONTEXT_LINK_UP = nsContextMIB(0, 1), nsContextMIB(0, 2)
snmpUnknownContexts = Oid(".1.3.6.1.6.3.12.1.5.0")
NAMED, HELD, VRF = 1, 2, 3
CREATE_AND_GO, DESTROY = 4, 6


class Node(Host):
    """Has a /run of its own, so that its names are seen nowhere else."""

    def __init__(self, *, ipv6: bool = True) -> None:
        self._tenants = contextlib.ExitStack()
        super().__init__(ipv6=ipv6)
        if not self.privileged:
            self.close()
            raise Unsupported("only root can enter the namespaces of other hosts")
        self.run("mount", "-t", "tmpfs", "-o", "mode=755", "run", "/run")

    def close(self) -> None:
        self._tenants.close()
        super().close()

    def tenant(self, name: str | None = None) -> Host:
        """Another namespace, which a process holds until it or the node is closed."""
        tenant = self._tenants.enter_context(Host())
        if name is not None:
            self.run("ip", "netns", "attach", name, str(tenant.pid))
        return tenant

    def names(self) -> set[str]:
        directory = Path(f"/proc/{self.pid}/root/run/netns")
        return {path.name for path in directory.iterdir()} if directory.exists() else set()

    def processes(self, *names: str) -> list[int]:
        """The ids of those that have one of these names and are at home here."""
        home = Path(f"/proc/{self.pid}/ns/mnt").stat().st_ino
        found = []
        for name in Path("/proc").glob("[0-9]*/comm"):
            with contextlib.suppress(OSError):
                is_named = name.read_text(errors="replace").strip() in names
                if is_named and (name.parent / "ns/mnt").stat().st_ino == home:
                    found.append(int(name.parent.name))
        return found

    def openers(self) -> list[int]:
        return self.processes("snmpd-opener")

    def keepers(self) -> list[int]:
        return self.processes("snmpd-keeper", "snmpd-spare")

    @contextlib.contextmanager
    def stopping(self, pids: list[int]) -> Iterator[None]:
        """The agent may kill them meanwhile."""
        handles = [os.pidfd_open(pid) for pid in pids]
        try:
            for handle in handles:
                signal.pidfd_send_signal(handle, signal.SIGSTOP)
            yield
        finally:
            for handle in handles:
                with contextlib.suppress(ProcessLookupError):
                    signal.pidfd_send_signal(handle, signal.SIGCONT)
                os.close(handle)


def index_of(name: str) -> Oid:
    return Oid((len(name), *name.encode()))


def short_name(name: str, start: str) -> str:
    return f"{start}~{hashlib.sha1(os.fsencode(name), usedforsecurity=False).hexdigest()[:16]}"


def held_name(tenant: Host) -> str:
    return str(Path(f"/proc/{tenant.pid}/ns/net").readlink())


def by_name(agent: Client, column: Oid) -> dict[str, object]:
    """A column of nsContextTable."""
    return {bytes(index[1:]).decode(): value for index, value in agent.column(column).items()}


def held_context(agent: Client, tenant: Host) -> str:
    """The name of the context that serves a namespace without a name."""
    row = (held_name(tenant).encode(), tenant.pid)

    def listed() -> list[str]:
        names, holders = by_name(agent, nsContextFullName), by_name(agent, nsContextProcess)
        return [name for name in names if (names[name], holders.get(name)) == row]

    return wait_until(listed, "the namespace to be listed")[0]


def context(agent: Client, name: str) -> Client:
    """Reading the list first has the agent look for contexts that are new."""
    if agent.value(nsContextKind(index_of(name))) is None:
        raise AssertionError(f"there is no context {name}")
    return agent.using("-v2c", f"-cpublic@{name}")
