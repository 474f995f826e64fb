"""The comparison of patched snmpd with stock, for the system suite and for `make compare`."""

from .evidence import Evidence
from .expected import EXPECTED, Verdict, judge
from .walks import SUBTREES, Difference, Walk, differences, walk

__all__ = [
    "EXPECTED",
    "SUBTREES",
    "Difference",
    "Evidence",
    "Verdict",
    "Walk",
    "differences",
    "judge",
    "walk",
]
