"""What netlinkStableIndexes costs, where no link has the kernel's index."""

from pathlib import Path

from harness import indexes, mib

from .. import pollers as profiles
from ..lab import Lab
from ..manager import Script, walk
from ..results import Result, Target
from ..subjects import Subject
from ..tools import scratch_directory
from .values import costs

MOST_EXTRA = 0.05


def stable_indexes(lab: Lab) -> Result:
    host = lab.host(lab.size.polled)
    result = Result(
        f"{host.shape}; agent CPU for each value, with netlinkStableIndexes and without"
    )
    table = result.table({"Requests": "", "Off": "s", "On": "s"})
    walks = {
        mib.name(root): Script([walk(root)])
        for root in (mib.ifXTable, mib.ipAddressTable, mib.inetCidrRouteTable)
    }
    with scratch_directory() as state:
        env = indexes.remember(Path(state), indexes.reversed_order(host))
        with Subject(host) as off, Subject(host, config=indexes.ON, env=env) as on:
            for name, script in (walks | profiles.scripts()).items():
                cost = costs({"off": (off, script), "on": (on, script)})
                table.add(name, cost["off"], cost["on"])
                limit = cost["off"] * (1 + MOST_EXTRA)
                result.expect(Target(name, cost["on"], "s", limit, "5% above off"))
    return result
