"""Varbinds for SETs, and the kernel's state in enough detail to see any side effect."""

import json

from compare.addresses import inet_address
from harness import Client, Host, Oid, SnmpError, mib
from harness.waiting import attempts

Assignment = tuple[Oid, str, object]

UP0 = 3
UP, DOWN = 1, 2
CREATE_AND_GO, CREATE_AND_WAIT, DESTROY = 4, 5, 6
LOCAL, REMOTE = 3, 4
ENABLED, DISABLED, EMPTY = 1, 2, 3

nsCacheDefaultTimeout = Oid(".1.3.6.1.4.1.8072.1.5.1.0")
nsCacheEnabled = Oid(".1.3.6.1.4.1.8072.1.5.2.0")

# A varbind that passes every check and fails in the action phase, so that the others are undone.
_SPOILER = Oid(".1.3.6.1.4.1.8072.9999.7")
SPOILER_CONFIG = f"pass {_SPOILER} /bin/echo not-writable\n"
SPOILER: list[Assignment] = [(_SPOILER(0), "i", 1)]


def address(text: str, status: int, if_index: int | None = None) -> list[Assignment]:
    row: list[Assignment] = [(mib.ipAddressRowStatus(inet_address(text)), "i", status)]
    if if_index is not None:
        row.append((mib.ipAddressIfIndex(inet_address(text)), "i", if_index))
    return row


def route_index(prefix: str, gateway: str | None, if_index: int = UP0) -> Oid:
    destination, length = prefix.split("/")
    policy = (2, 0, 0) if gateway else (3, 0, 0, if_index)
    return Oid()(inet_address(destination), int(length), policy, inet_address(gateway or "0.0.0.0"))


def route(
    prefix: str, gateway: str | None, status: int, if_index: int = UP0, metric: int | None = None
) -> list[Assignment]:
    index = route_index(prefix, gateway, if_index)
    row: list[Assignment] = [(mib.inetCidrRouteStatus(index), "i", status)]
    if status != DESTROY:
        row.append((mib.inetCidrRouteIfIndex(index), "i", if_index))
        row.append((mib.inetCidrRouteType(index), "i", REMOTE if gateway else LOCAL))
    if metric is not None:
        row.append((mib.inetCidrRouteMetric1(index), "i", metric))
    return row


def attempt(agent: Client, assignments: list[Assignment]) -> str:
    """The error status of a SET, which must be answered."""
    try:
        agent.put(*assignments)
    except SnmpError as error:
        if not error.status:
            raise
        return error.status
    return "noError"


def kernel_state(host: Host) -> set[str]:
    """A line for each link, address, route and neighbour, without what follows the carrier."""
    commands = "addr show\nroute show table all\nneigh show nud permanent\n"
    output = host.run("ip", "-json", "-batch", "-", stdin=commands)
    links, routes, neighbours = map(json.loads, output.splitlines())
    for entry in routes:
        for hop in (entry, *entry.get("nexthops", [])):
            hop.pop("flags", None)
    return {
        *(f"{link['ifname']} {'up' if 'UP' in link['flags'] else 'down'}" for link in links),
        *(
            f"{link['ifname']} {entry['local']}/{entry['prefixlen']}"
            for link in links
            for entry in link["addr_info"]
        ),
        *map(str, routes + neighbours),
    }


def assert_same_kernel(host: Host, twin: Host) -> None:
    """It waits, since IPv6 adds an address's routes a moment after the address."""
    for _ in attempts():
        if (seen := kernel_state(host)) == (wanted := kernel_state(twin)):
            return
    raise AssertionError(f"missing: {sorted(wanted - seen)}\nunwanted: {sorted(seen - wanted)}")
