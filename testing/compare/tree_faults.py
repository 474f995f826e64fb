"""Faults of stock that Debian's trees lack. Each counts only if stock's own walk shows it."""

from collections import Counter
from functools import cached_property

from harness import Oid, Value, mib

from .addresses import ROUTER_ADVERTISEMENT, UNICAST, AddressJudge
from .evidence import Evidence
from .walks import Difference, index_of

TEN_TERABITS = Value("Gauge32", 10**7)
LINK_LOCAL = (2, 16, 0xFE, 0x80)


def _is_link_local_origin(oid: Oid) -> bool:
    return (
        oid.within(mib.ipAddressPrefixOrigin)
        and index_of(oid, mib.ipAddressPrefixTable)[1:5] == LINK_LOCAL
    )


class TreeJudge:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    @cached_property
    def _addresses(self) -> AddressJudge:
        return AddressJudge(self._evidence)

    @cached_property
    def _lists_one_address(self) -> bool:
        stock = self._evidence.stock
        indexes = [
            index_of(oid, mib.ipAddressTable)
            for oid, value in stock.items()
            if oid.within(mib.ipAddressType) and value.value == UNICAST
        ]
        listed = Counter((stock[mib.ipAddressIfIndex(at)].value, at[0]) for at in indexes)
        assigned = Counter((each["ifindex"], each["family"]) for each in self._evidence.addresses)
        return max(listed.values(), default=0) == 1 < max(assigned.values(), default=0)

    def one_address(self, difference: Difference) -> bool:
        """Stock has only the first address of each link and family."""
        oid = difference.oid
        in_tables = oid.within(mib.ipAddressTable) or oid.within(mib.ipAddressPrefixTable)
        return in_tables and self._lists_one_address and self._addresses.is_true(difference)

    def link_local_origin(self, difference: Difference) -> bool:
        """A row that stock lacks has the origin that stock gives every other link-local prefix."""
        oid, stock, patched = difference
        if stock is not None or not _is_link_local_origin(oid):
            return False
        given = {value for at, value in self._evidence.stock.items() if _is_link_local_origin(at)}
        return given == {patched} == {Value("INTEGER", ROUTER_ADVERTISEMENT)}

    def unknown_speed(self, difference: Difference) -> bool:
        """Stock takes its default of 10 Mbit/s for megabits."""
        oid = difference.oid
        return (
            (oid.within(mib.ifSpeed) or oid.within(mib.ifHighSpeed))
            and self._evidence.stock.get(mib.ifHighSpeed(oid[-1])) == TEN_TERABITS
            and difference.patched == Value("Gauge32", 0)
        )
