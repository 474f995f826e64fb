"""What a request costs with one line of access control, and with thousands."""

import contextlib
import functools
from collections.abc import Callable
from ipaddress import IPv4Address

from harness import mib

from .. import machine, replay
from ..hosts import DenseHost
from ..lab import Lab
from ..results import Result, Target
from ..subjects import Subject
from .requests import ACCESS, AGENTS, BULK, GET, HOST, SECURE_BULK, Request, ask, median_costs

MOST = 1.5
ROUNDS, REQUESTS_A_ROUND = 15, {"stock": 20, "mirror": 500}
SECURE_GET = Request("GET of one counter, SNMPv3", SECURE_BULK.options, 1)
#: Each line comes before the one that the manager needs, in the file or in the agent's order.
LINES: dict[str, tuple[Callable[[int], str], tuple[Request, ...]]] = {
    "communities": (lambda n: f"rocommunity c{n:05} default {mib.ifDescr(n)}", (GET, BULK)),
    "sources": (lambda n: f"rocommunity public {IPv4Address('10.0.0.0') + n}", (GET, BULK)),
    "users": (lambda n: f"createUser {n:04x}\nrouser {n:04x} noauth", (SECURE_GET, SECURE_BULK)),
    "view lines": (lambda n: f"view polled excluded {mib.ifHCInOctets(1000 + n)}", (GET, BULK)),
}


def access(lab: Lab) -> Result:
    many = lab.size.of_links(0.5)
    result = Result(f"{HOST}; CPU for one request, with the servers and the manager on one core")
    table = result.table(
        {f"With {many:,}": "", "Request": "", "Mirror, with one": "s", "Mirror": "s", "Stock": "s"}
    )
    starts = result.table({f"CPU to start with {many:,}": "", "Mirror": "s", "Stock": "s"})
    with DenseHost(HOST) as host, machine.on_one_core(), Subject(host, access=ACCESS) as plain:
        for things, (line, requests) in LINES.items():
            lines = "".join(f"{line(n)}\n" for n in range(many)) + ACCESS
            with contextlib.ExitStack() as stack:
                stock, ours = (stack.enter_context(Subject(host, k, access=lines)) for k in AGENTS)
                starts.add(things, ours.start_cpu, stock.start_cpu)
                for request in requests:
                    exchanges = {
                        agent: replay.record(agent, functools.partial(ask, request))
                        for agent in (plain, ours, stock)
                    }
                    cost = median_costs(exchanges, ROUNDS, lambda a: REQUESTS_A_ROUND[a.kind])
                    table.add(things, request.name, *cost.values())
                    measure = f"{request.name}, {many:,} {things}"
                    limit = MOST * cost[plain]
                    result.expect(Target(measure, cost[ours], "s", limit, f"{MOST}x that with one"))
    return result
