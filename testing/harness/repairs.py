"""The changes that the kernel does not announce. Any other repair shows a wrong event rule."""

import itertools
import re
from collections.abc import Iterable

REPAIR = "netlinkMirror: repair of "

#: Each case, and the line that the debug token netlinkMirror logs when an audit repairs it.
UNANNOUNCED = {
    "the kernel holds back a change of carrier for up to a second": (
        r"links: changed link .*: (carrier|oper_state|carrier_changes)"
    ),
    "the alias of a link that is down": r"links: changed link .* flags (0|0x\w*[02468ace]): alias",
    "promiscuity that a link above brings": r"links: changed link .*: promiscuous",
    "the parent of a stacked link changes namespace": r"links: changed link .*: parent",
    "an IPv6 address is tentative": (
        r"addresses: \w+ address \S*:\S* link \d+ flags 0x\w*[4-7c-f]\w( on a link that is down)?"
    ),
    "a link goes down before the kernel's worker has announced its new nodad address": (
        r"addresses: added address \S*:\S* link \d+ flags 0x\w*[2367abef] on a link that is down"
    ),
    "a neighbour turns NONE, INCOMPLETE or DELAY": r"neighbours: \w+ neighbour .* state (0|0x[18])",
    "an IPv6 hop is dumped with the protocol, and in the place, of its route's first hop": (
        r"routes: changed route \S*:\S* .* via \S*:\S*"
    ),
}


def _field_by_field(repair: str) -> list[str]:
    """One audit may repair several fields of a link, each for a reason of its own."""
    if not repair.startswith("links: changed "):
        return [repair]
    link, _, fields = repair.rpartition(": ")
    return [f"{link}: {field}" for field in fields.split()] or [repair]


def unexplained(log: Iterable[str]) -> list[str]:
    """The repairs in a log that are on no list."""
    repairs = (line.partition(REPAIR)[2] for line in log if REPAIR in line)
    return [
        repair
        for repair in itertools.chain.from_iterable(map(_field_by_field, repairs))
        if not any(re.fullmatch(case, repair) for case in UNANNOUNCED.values())
    ]
