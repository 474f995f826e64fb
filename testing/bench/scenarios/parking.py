"""One poller asks for something slow, and another must not wait for it."""

import time
from collections.abc import Callable

from harness import mib

from .. import health, loads
from ..hosts import DenseHost, veth_pairs
from ..lab import Lab
from ..manager import Script, Tally, get, walk
from ..results import Result, Target
from ..subjects import Subject
from ..tools import BenchError
from .routes import ROUTE_COLUMNS

DOOMED_GROUP = 2
#: Seconds for which the lock must be held, and for which we try to hold it.
SHORTEST_HOLD, PLANNED_HOLD = 2, 4
TRIAL_LINKS, MOST_LINKS = 20, 4000
LOAD_ATTEMPTS = 10


def _load_routes(host: DenseHost, agent: Subject) -> list[Tally]:
    """Asks again, as a poller would, if the request reaches its deadline before the load ends."""
    tallies = []
    for _ in range(LOAD_ATTEMPTS):
        tallies.append(seen := agent.run(Script([get(mib.inetCidrRouteNumber(0))])))
        if seen.last_integer >= host.shape.routes + host.shape.routes6:
            return [*tallies, agent.run(Script([walk(c, limit=1000) for c in ROUTE_COLUMNS]))]
    raise BenchError(f"the routes did not load: {seen}")


def _add_doomed_links(host: DenseHost, count: int) -> None:
    """Deleting a link that has an address scans every route, and all under the RTNL lock."""
    host.ip(veth_pairs("d", range(count), DOOMED_GROUP))
    host.ip(f"addr add 198.18.{n >> 8}.{n & 255}/32 dev d{n}" for n in range(count))


def _links_for_planned_hold(host: DenseHost) -> int:
    _add_doomed_links(host, TRIAL_LINKS)
    start = time.monotonic()
    host.ip(f"link del group {DOOMED_GROUP}")
    return min(MOST_LINKS, round(TRIAL_LINKS * PLANNED_HOLD / (time.monotonic() - start) / 2) * 2)


def _ask_under_lock(host: DenseHost, agent: Subject, result: Result) -> list[Tally]:
    """Counters and speeds that the agent has not read before, each from a manager of its own."""
    links = [host.index(f"v{link}") for link in range(host.shape.links)]
    scripts = [
        Script([get(column(link)) for link in links], rate=10, repeat=True)
        for column in (mib.ifHCInOctets, mib.ifHighSpeed, mib.dot3StatsDuplexStatus)
    ]
    with host.spawn("ip", "link", "del", "group", str(DOOMED_GROUP)):
        time.sleep(0.2)
        with agent.managers(*scripts) as askers:
            start = time.monotonic()
            host.ip("link show dev lo")
            held = time.monotonic() - start
            # The agent now has the deletions to apply, and the answers that waited to send.
            time.sleep(1)
            tallies = askers.stop()
    result.expect(Target("Load: the lock holds up `ip link`", held, "s", SHORTEST_HOLD, "", ">="))
    return tallies


def parking(lab: Lab) -> Result:
    host = lab.host(lab.size.router)
    result = Result(f"{host.shape}; 200 GETs a second, while another poller waits")
    table = result.table(
        {
            "While": "",
            "Worst GET": "s",
            "On an empty host": "s",
            "Asker's worst": "s",
            "Asker's errors": "",
            "Longest stall": "s",
            "Parked": "",
            "Timed out": "",
        }
    )
    gets = loads.bystander([mib.sysUpTime(0), mib.ifDescr(host.index("v0"))])

    def measure(case: str, ask: Callable[[Subject], list[Tally]]) -> None:
        with (
            Subject(host) as agent,
            Subject(lab.empty) as control,
            agent.managers(gets) as bystander,
            control.managers(loads.bystander([mib.sysUpTime(0)])) as beside,
        ):
            time.sleep(0.5)
            asked = ask(agent)
            time.sleep(0.5)
            worst, noise = (managers.stop()[0].sound().worst for managers in (bystander, beside))
            slowest, errors = max(t.worst for t in asked), sum(t.errors for t in asked)
            table.add(case, worst, noise, slowest, errors, *health.waiting(agent))
        result.expect(Target(f"Worst GET while {case}", worst, "s", 0.020))

    measure("the routes load", lambda agent: _load_routes(host, agent))
    _add_doomed_links(host, _links_for_planned_hold(host))
    measure("the RTNL lock is held", lambda agent: _ask_under_lock(host, agent, result))
    return result
