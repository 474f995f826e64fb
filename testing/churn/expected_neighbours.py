"""The neighbour tables as they should be. `full` stands for `netlinkDetail full`."""

from harness import mib

from .rows import Table, inet_address
from .snapshot import Neighbour, Snapshot

INVALID, DYNAMIC, STATIC = 2, 3, 4
REACHABLE, STALE, DELAY, PROBE, UNKNOWN, INCOMPLETE = 1, 2, 3, 4, 6, 7
# ipNetToPhysicalType and ipNetToPhysicalState of the entries that are listed.
TYPE_AND_STATE = {
    "PERMANENT": (STATIC, REACHABLE),
    "REACHABLE": (DYNAMIC, REACHABLE),
    "STALE": (DYNAMIC, STALE),
    "DELAY": (DYNAMIC, DELAY),
    "PROBE": (DYNAMIC, PROBE),
    "INCOMPLETE": (INVALID, INCOMPLETE),
    "LEARNED": (DYNAMIC, UNKNOWN),
    "NONE": (INVALID, UNKNOWN),
}
IN_ARP_TABLES = ("PERMANENT", "REACHABLE", "STALE", "DELAY", "PROBE", "PROXY", "LEARNED")


def _state(neighbour: Neighbour, full: bool) -> str:
    """Other NOARP entries are broadcast and multicast addresses, and are never listed."""
    learned = full and neighbour.external and neighbour.state == "NOARP"
    return "LEARNED" if learned else neighbour.state


def tables(kernel: Snapshot, full: bool) -> list[Table]:
    physical = Table(
        mib.ipNetToPhysicalTable,
        (mib.ipNetToPhysicalPhysAddress, mib.ipNetToPhysicalType, mib.ipNetToPhysicalState),
    )
    media = Table(mib.ipNetToMediaTable, (mib.ipNetToMediaPhysAddress, mib.ipNetToMediaType))
    at = Table(mib.atTable, (mib.atPhysAddress,))
    for neighbour in kernel.neighbours:
        link, address, state = neighbour.link, neighbour.address, _state(neighbour, full)
        if state in TYPE_AND_STATE:
            index = (link, *inet_address(address))
            physical.add(index, neighbour.hardware_address, *TYPE_AND_STATE[state])
        hardware = bytes(6) if state == "PROXY" else neighbour.hardware_address
        # Stock cannot read a line of /proc/net/arp that has no hardware address, as on a tun.
        if state in IN_ARP_TABLES and address.version == 4 and hardware:
            kind = STATIC if state in ("PERMANENT", "PROXY") else DYNAMIC
            media.add((link, *address.packed), hardware, kind)
            at.add((link, 1, *address.packed), hardware)
    return [physical, media, at]
