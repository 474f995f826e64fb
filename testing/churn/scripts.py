"""Bulk changes, as lines of `ip -batch`, for a host with an uplink (Host.add_uplink)."""

import ipaddress

# Deleting links one by one costs the kernel some 20 ms each, and a group the same in all.
GROUP = 7

#: None of these is itself a cause for a resync, which could hide the faults of another.
EVENT_FOR_EACH_SOCKET = (
    "link set dev lo mtu 9000",
    "neigh add 192.0.2.200 dev up0 lladdr 02:00:00:00:00:01",
)


def ipv4(number: int, base: str = "10.0.0.0") -> str:
    return str(ipaddress.IPv4Address(base) + number)


def links(count: int, prefix: str = "x", group: int = GROUP) -> list[str]:
    return [f"link add name {prefix}{n} group {group} type ifb" for n in range(count)]


def addresses(verb: str, numbers: range, link: str = "up0") -> list[str]:
    return [f"addr {verb} {ipv4(n, '172.16.0.0')}/32 dev {link}" for n in numbers]


def ipv4_routes(verb: str, numbers: range, path: str = "via 192.0.2.2") -> list[str]:
    return [f"route {verb} {ipv4(n)}/32 {path}" for n in numbers]


def ipv6_routes(verb: str, numbers: range, path: str = "via 2001:db8::2") -> list[str]:
    return [f"route {verb} 2001:db8:1:{n:x}::/64 {path}" for n in numbers]


def neighbours(verb: str, numbers: range) -> list[str]:
    hardware = "lladdr 02:00:00:00:00:01 nud permanent" if verb != "del" else ""
    return [f"neigh {verb} {ipv4(n, '172.20.0.0')} dev up0 {hardware}" for n in numbers]


def storm(events: int) -> list[str]:
    """At least so many events for each store, which leave nothing behind."""
    one = range(60000, 60001)
    there_and_back = [
        *("link set dev wire0 mtu 1400", "link set dev wire0 mtu 1500"),
        *(line for verb in ("add", "del") for line in addresses(verb, one)),
        *(line for verb in ("add", "del") for line in ipv4_routes(verb, one)),
        *(line for verb in ("replace", "del") for line in neighbours(verb, one)),
    ]
    return there_and_back * (events // 2)
