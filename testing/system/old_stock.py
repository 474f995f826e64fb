"""The comparisons in which a fault of stock before 5.9.2 leaves nothing to compare with."""

import re

OLDER_THAN = (5, 9, 2)

# What stock does, by a pattern for "file::test[case]".
FAULTS = {
    r"test_compare\.py::\w+\[(names|shared_addresses)-": (
        "lets a duplicate of a table's first row in"
    ),
    r"test_contexts\.py::test_a_context_equals_stock_inside": (
        "has no ipSystemStatsTable on a recent kernel"
    ),
    r"test_mounts\.py::test_odd_requests_get_stocks_answers": "crashes on these requests",
    r"test_packages\.py::test_walk_equals_stocks\[the test": (
        "takes a package's date from /var/lib/dpkg, whatever DPKG_ADMINDIR says"
    ),
}


def fault_in(test: str) -> str | None:
    return next((fault for pattern, fault in FAULTS.items() if re.match(pattern, test)), None)
