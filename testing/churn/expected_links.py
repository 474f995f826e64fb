"""IF-MIB as it should be. `full` stands for `netlinkDetail full`."""

from harness import PATCHED, mib

from .rows import ACTIVE, Table, scalar, truth
from .snapshot import Link, Snapshot

UP, DOWN, DORMANT, LOWER_LAYER_DOWN = 1, 2, 5, 7
OTHER, ETHERNET, LOOPBACK, TUNNEL, VLAN, LAG, BRIDGE = 1, 6, 24, 131, 135, 161, 209
TYPE_OF_HARDWARE = {1: ETHERNET, 768: TUNNEL, 772: LOOPBACK, 776: TUNNEL, 778: TUNNEL}
TYPE_OF_KIND = {"bond": LAG, "bridge": BRIDGE, "vlan": VLAN, "vxlan": TUNNEL}
STACKED_ON_PARENT = ("vlan", "macvlan")


def _type(link: Link, full: bool) -> int:
    if full and link.kind in TYPE_OF_KIND:
        return TYPE_OF_KIND[link.kind]
    if full and link.kind == "tun" and not link.hardware_address:
        return TUNNEL
    return TYPE_OF_HARDWARE.get(link.hardware_type, OTHER)


def _physical_address(link: Link) -> bytes:
    """Stock takes six octets whatever the address's length, and shows zeros as none."""
    return link.hardware_address.ljust(6, b"\0")[:6] if any(link.hardware_address[:6]) else b""


def _operational_status(link: Link, full: bool) -> int:
    if "UP" not in link.flags:
        return DOWN
    if "NO-CARRIER" not in link.flags:
        return UP
    detailed = {"DORMANT": DORMANT, "LOWERLAYERDOWN": LOWER_LAYER_DOWN}
    return detailed.get(link.state, DOWN) if full else DOWN


def _if_table(kernel: Snapshot, full: bool) -> Table:
    columns = (mib.ifType, mib.ifMtu, mib.ifPhysAddress, mib.ifAdminStatus, mib.ifOperStatus)
    table = Table(mib.ifTable, (mib.ifIndex, mib.ifDescr, *columns))
    for link in kernel.links:
        table.add(
            (link.index,),
            link.index,
            link.name.encode(),
            _type(link, full),
            link.mtu,
            _physical_address(link),
            UP if "UP" in link.flags else DOWN,
            _operational_status(link, full),
        )
    return table


def _if_x_table(kernel: Snapshot, full: bool) -> Table:
    columns = (mib.ifName, mib.ifPromiscuousMode, mib.ifConnectorPresent, mib.ifAlias)
    shows_alias = full or "NETSNMP_MIRROR_STOCK_READS_ALIAS" in PATCHED.macros
    table = Table(mib.ifXTable, columns)
    for link in kernel.links:
        table.add(
            (link.index,),
            link.name.encode(),
            truth(link.promiscuity if full else "PROMISC" in link.flags),
            truth(link.has_device if full else "LOOPBACK" not in link.flags),
            link.alias.encode()[:64] if shows_alias else b"",
        )
    return table


def _if_stack_table(kernel: Snapshot) -> Table:
    """RFC 2863: a row for each pair, and one with 0 for a link with no upper or no lower."""
    pairs = {(link.master, link.index) for link in kernel.links if link.master}
    pairs |= {
        (link.index, link.parent)
        for link in kernel.links
        if link.parent and link.kind in STACKED_ON_PARENT
    }
    indexes = {link.index for link in kernel.links}
    tops = {(0, index) for index in indexes - {lower for _, lower in pairs}}
    bottoms = {(index, 0) for index in indexes - {higher for higher, _ in pairs}}
    table = Table(mib.ifStackTable, (mib.ifStackStatus,))
    for pair in pairs | tops | bottoms:
        table.add(pair, ACTIVE)
    return table


def tables(kernel: Snapshot, full: bool) -> list[Table]:
    return [
        scalar(mib.ifNumber, len(kernel.links)),
        _if_table(kernel, full),
        _if_x_table(kernel, full),
        *([_if_stack_table(kernel)] if full else []),
    ]
