"""A real snmptrapd on a host's loopback, and the link traps that it has received."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from harness import STOCK, Host, Oid, Varbind, mib
from harness.node import nsContextOfNotification
from harness.server import Server
from harness.snmp import ENVIRONMENT, parse_varbinds

snmpTrapOID = Oid(".1.3.6.1.6.3.1.1.4.1.0")
snmpTraps = Oid(".1.3.6.1.6.3.1.1.5")
LINK_DOWN, LINK_UP = snmpTraps(3), snmpTraps(4)

# One line a notification: kind, SNMPv1's address, enterprise and types, then the varbinds.
FORMAT = r"received\t%P\t%a\t%N\t%w\t%q\t%v\n"
RECEIVE_BUFFER = 8 << 20
ENTERPRISE_SPECIFIC = 6


class Notification(NamedTuple):
    #: The PDU's type and version and who sent it, such as "INFORM, SNMP v3, user u, context ".
    envelope: str
    trap: Oid
    varbinds: list[Varbind]
    agent_address: str

    @property
    def link(self) -> int:
        return next(int(value.value) for oid, value in self.varbinds if oid.within(mib.ifIndex))

    @property
    def context(self) -> str | None:
        name = dict(self.varbinds).get(nsContextOfNotification)
        return str(name.value).strip('"') if name else None


def _parse(line: str) -> Notification:
    _, envelope, address, enterprise, generic, specific, *texts = line.split("\t")
    varbinds = parse_varbinds("\n".join(texts))
    named = (value.value for oid, value in varbinds if oid == snmpTrapOID)
    is_specific = int(generic) == ENTERPRISE_SPECIFIC
    in_v1 = Oid(enterprise)(0, specific) if is_specific else snmpTraps(int(generic) + 1)
    return Notification(envelope, next(named, in_v1), varbinds, address)


class Receiver(Server):
    def __init__(self, host: Host, directory: Path, config: str = "") -> None:
        self.address = f"udp:127.0.0.1:{host.free_port()}"
        self._log = directory / "snmptrapd.log"
        self._log.touch()
        config_file = directory / "snmptrapd.conf"
        config_file.write_text(
            f"[snmp] serverRecvBuf {RECEIVE_BUFFER}\ndisableAuthorization yes\n{config}\n"
        )
        options = ["-f", "-C", "-X", "-n", "-On", "-c", str(config_file), "-F", FORMAT]
        process = subprocess.Popen(
            host.command([STOCK.program("snmptrapd"), *options, "-Lf", self._log, self.address]),
            env={"PATH": os.environ["PATH"], **ENVIRONMENT, "SNMP_PERSISTENT_DIR": str(directory)},
        )
        super().__init__(
            process, lambda: "NET-SNMP version" in self._log.read_text(), "snmptrapd to start"
        )

    def notifications(self) -> list[Notification]:
        *whole_lines, _ = self._log.read_text(errors="replace").split("\n")
        return [_parse(line) for line in whole_lines if line.startswith("received\t")]

    def link_traps(self) -> list[Notification]:
        return [one for one in self.notifications() if one.trap in (LINK_DOWN, LINK_UP)]

    def traps_of(self, link: int) -> list[Oid]:
        return [one.trap for one in self.link_traps() if one.link == link]
