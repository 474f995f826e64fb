"""netlinkStableIndexes: its objects, and a ledger for an agent to start from."""

from collections.abc import Mapping
from pathlib import Path

from . import mib
from .host import Host

ON = "netlinkStableIndexes yes\n"
FIRST_LINE = "net-snmp-dense indexes 1\n"

nsMirrorIndexes = mib.mirrorHealth(26)
STATE, REMEMBERED, FORGOTTEN = (nsMirrorIndexes(1, n, 0) for n in (1, 2, 3))
KERNEL_INDEX, IF_INDEX = nsMirrorIndexes(2, 1, 2), nsMirrorIndexes(3, 1, 2)
SAVED, SAVING, UNSAVED = 1, 2, 3


def keeping_state_in(directory: Path) -> dict[str, str]:
    """The environment of agents that follow one another on a host."""
    return {"SNMP_PERSISTENT_DIR": str(directory)}


def remember(directory: Path, if_indexes: Mapping[str, int]) -> dict[str, str]:
    """Write a ledger of links, each given as KIND/NAME. Returns the environment to use it."""
    lines = (f"link {number} 0 lasting - {link}\n" for link, number in if_indexes.items())
    (directory / "snmpd.indexes").write_text(FIRST_LINE + "".join(lines))
    return keeping_state_in(directory)


def reversed_order(host: Host) -> dict[str, int]:
    """Gives each link but lo the index of another, so that a missed translation names that one."""
    links = [link for link in host.ip_json("-details link show") if link["ifindex"] != 1]
    numbers = sorted((link["ifindex"] for link in links), reverse=True)
    return {
        f"{link.get('linkinfo', {}).get('info_kind', '')}/{link['ifname']}": number
        for link, number in zip(links, numbers, strict=True)
    }
