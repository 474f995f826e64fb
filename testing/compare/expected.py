"""The differences from stock that the manual lists, and no others.

None is a mask. Each holds only where the kernel shows its cause and confirms the patched value.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from harness import mib

from .addresses import FOREVER, LIFETIMES, STAMPS, AddressJudge
from .evidence import Evidence
from .ipv6_counters import StatisticsJudge
from .routes import RouteJudge
from .tree_faults import TreeJudge
from .walks import Difference, differences
from .wide import WideJudge

UPTIME_STAMPS = (
    *STAMPS,
    mib.ipNetToPhysicalLastUpdated,
    mib.ipv4InterfaceTableLastChange,
    mib.ipv6InterfaceTableLastChange,
)
COUNTDOWNS = (*LIFETIMES, mib.ipDefaultRouterLifetime)


class Judges:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.routes = RouteJudge(evidence)
        self.statistics = StatisticsJudge(evidence)
        self.wide = WideJudge(evidence)
        self.tree = TreeJudge(evidence)

    @cached_property
    def addresses(self) -> AddressJudge:
        return AddressJudge(self.evidence)

    def clock(self, difference: Difference) -> bool:
        """Two stock agents differ here too, but by no more than the time that has passed."""
        oid, stock, patched = difference
        if stock is None or patched is None or stock.type != patched.type:
            return False
        seconds = self.evidence.seconds
        if any(map(oid.within, UPTIME_STAMPS)):
            return bool(patched.value <= 100 * seconds)
        if any(map(oid.within, COUNTDOWNS)) and FOREVER not in (stock.value, patched.value):
            return bool(abs(stock.value - patched.value) <= seconds + 1)
        return False

    def wide_index(self, difference: Difference) -> bool:
        rules = (self.addresses.wide_index, self.routes.wide_index, self.wide.explains)
        return any(rule(difference) for rule in rules)


Rule = Callable[[Judges, Difference], bool]

CLOCKS: dict[str, Rule] = {"clocks": Judges.clock}
#: By their names in docs/differences.md.
EXPECTED: dict[str, Rule] = {
    **CLOCKS,
    "ipv6-route-policy": lambda judges, difference: judges.routes.policy(difference),
    "route-count": lambda judges, difference: judges.routes.count(difference),
    "address-labels": lambda judges, difference: judges.addresses.label(difference),
    "broadcast-addresses": lambda judges, difference: judges.addresses.broadcast(difference),
    "shared-ipv6-address": lambda judges, difference: judges.addresses.shared(difference),
    "ipv6-lifetimes": lambda judges, difference: judges.addresses.lifetime(difference),
    "link-names": lambda judges, difference: judges.statistics.explains(difference),
    "wide-indexes": Judges.wide_index,
}
#: By their names in docs/other-trees.md.
ON_OTHER_TREES: dict[str, Rule] = {
    "one-address": lambda judges, difference: judges.tree.one_address(difference),
    "link-local-origin": lambda judges, difference: judges.tree.link_local_origin(difference),
    "unknown-speed": lambda judges, difference: judges.tree.unknown_speed(difference),
}


class Verdict(NamedTuple):
    expected: dict[str, list[Difference]]
    unexpected: list[Difference]


def judge(evidence: Evidence, *, mirror: bool = True) -> Verdict:
    """Sort the differences by their kind. Without the mirror, only clocks may differ."""
    judges = Judges(evidence)
    rules = EXPECTED | ON_OTHER_TREES if mirror else CLOCKS
    verdict = Verdict({}, [])
    for difference in differences(evidence.stock, evidence.patched):
        if kind := next((name for name, rule in rules.items() if rule(judges, difference)), None):
            verdict.expected.setdefault(kind, []).append(difference)
        else:
            verdict.unexpected.append(difference)
    return verdict
