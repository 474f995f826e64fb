"""ipIfStatsTable as the kernel dictates it, and the link names that stock misreads there."""

import re
from functools import cached_property

from harness import Machine, Value, mib

from .evidence import Evidence
from .walks import Difference, Walk

IPV6 = 2
REFRESH_RATE = 60_000
# By column. A name with a star also has a 64-bit column after its own.
COUNTERS = {
    3: "InReceives*",
    5: "InOctets*",
    7: "InHdrErrors",
    8: "InNoRoutes",
    9: "InAddrErrors",
    10: "InUnknownProtos",
    11: "InTruncatedPkts",
    12: "InForwDatagrams*",
    14: "ReasmReqds",
    15: "ReasmOKs",
    16: "ReasmFails",
    17: "InDiscards",
    18: "InDelivers*",
    20: "OutRequests*",
    23: "OutForwDatagrams*",
    25: "OutDiscards",
    26: "FragReqds",
    27: "FragOKs",
    28: "FragFails",
    29: "FragCreates",
    30: "OutTransmits*",
    32: "OutOctets*",
    34: "InMcastPkts*",
    36: "InMcastOctets*",
    38: "OutMcastPkts*",
    40: "OutMcastOctets*",
}


def ipv6_statistics(machine: Machine, name: str, if_index: int) -> Walk:
    """One link's row, which is empty if the link has no IPv6."""
    text = machine.run("cat", f"/proc/net/dev_snmp6/{name}", check=False)
    count = {key: int(value) for key, value in re.findall(r"^Ip6(\w+)\s+(\d+)", text, re.M)}
    if not count:
        return {}
    # Stock derives these three from the others, as RFC 4293's case diagram does.
    count["InForwDatagrams"] = count["InNoRoutes"] + count["OutForwDatagrams"]
    count["FragReqds"] = count["FragOKs"] + count["FragFails"]
    sent = count["OutRequests"] + count["OutForwDatagrams"] + count["FragCreates"]
    count["OutTransmits"] = sent - count["FragReqds"] - count["OutNoRoutes"] - count["OutDiscards"]

    row = {
        mib.ipIfStatsDiscontinuityTime(IPV6, if_index): Value("TimeTicks", 0),
        mib.ipIfStatsRefreshRate(IPV6, if_index): Value("Gauge32", REFRESH_RATE),
    }
    for column, key in COUNTERS.items():
        for offset, bits in enumerate((32, 64) if key.endswith("*") else (32,)):
            oid = mib.ipIfStatsTable(1, column + offset, IPV6, if_index)
            row[oid] = Value(f"Counter{bits}", count[key.rstrip("*")] % 2**bits)
    return row


class StatisticsJudge:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence

    @cached_property
    def _misread(self) -> set[int]:
        """Indexes of the links named like a number or a hidden file, and those numbers."""
        indexes = set()
        for name, index in self._evidence.indexes.items():
            if number := re.match(r"\d+|\.", name):
                indexes |= {index} if number[0] == "." else {index, int(number[0])}
        return indexes

    @cached_property
    def _truth(self) -> Walk:
        truth: Walk = {}
        for name, index in self._evidence.indexes.items():
            if index in self._misread:
                truth |= ipv6_statistics(self._evidence.machine, name, index)
        return truth

    def explains(self, difference: Difference) -> bool:
        oid, _, seen = difference
        if not (oid.within(mib.ipIfStatsTable) and oid[-1] in self._misread):
            return False
        return seen == self._truth.get(oid)
