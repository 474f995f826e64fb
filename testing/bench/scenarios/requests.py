"""The CPU time of one request: stock's, the mirror's, and that of a bare UDP echo."""

import contextlib
import functools
import statistics
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from harness import Client, mib, snmp

from .. import machine, replay
from ..hosts import DenseHost, Shape
from ..lab import Lab
from ..manager import V3
from ..results import Result, Target
from ..subjects import Kind, Subject
from ..tools import BenchError

Key = TypeVar("Key")

HOST = Shape(50)
ROUNDS, REQUESTS_A_ROUND = 25, 1000
HIDDEN = mib.mib2(1, 9)
#: Debian's default view, widened to what a poller reads, with two subtrees taken out again.
ACCESS = f"""\
view polled included {mib.mib2(1)}
view polled excluded {HIDDEN}
view polled included {mib.interfaces}
view polled included {mib.mib2(4)}
view polled excluded {mib.ipForward}
view polled included {mib.mib2(25, 1)}
view polled included {mib.ifMIB}
view polled included .1.3.6.1.4.1.2021
view polled included {mib.mirrorHealth}
rocommunity public 127.0.0.1 -V polled
rouser {V3[0]} priv -V polled
"""
AUTH_PRIV = ("-v3", "-lauthPriv", f"-u{V3[0]}", "-aSHA", f"-A{V3[1]}", "-xAES", f"-X{V3[1]}")


class Request(NamedTuple):
    name: str
    options: tuple[str, ...]
    counters: int


GET = Request("GET of one counter", tuple(snmp.V2C), 1)
BULK = Request("GETBULK of 25 counters", tuple(snmp.V2C), 25)
SECURE_BULK = Request("GETBULK of 25 counters, SNMPv3", AUTH_PRIV, 25)
REQUESTS = (GET, BULK, SECURE_BULK)
AGENTS: tuple[Kind, ...] = ("stock", "mirror")


def ask(request: Request, client: Client) -> None:
    """Starts after `lo`, whose counters grow with every request and would lengthen the answer."""
    client = client.using(*request.options)
    if client.get_next(HIDDEN)[0].oid.within(HIDDEN):
        raise BenchError(f"{request.name}: the view does not apply")
    if request.counters == 1:
        found = client.get(mib.ifHCInOctets(2))
    else:
        found = client.get_bulk(mib.ifHCInOctets(1), repetitions=request.counters)
    counters = sum(oid.within(mib.ifHCInOctets) and v.value is not None for oid, v in found)
    if counters != request.counters:
        raise BenchError(f"{request.name}: the answer has {counters} counters")


def median_costs(
    exchanges: dict[Key, replay.Exchange], count: int, requests_of: Callable[[Key], int]
) -> dict[Key, float]:
    """The servers take turns, so that a change in the machine's speed touches all alike."""
    rounds = [[each.cpu(requests_of(key)) for key, each in exchanges.items()] for _ in range(count)]
    return dict(zip(exchanges, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def requests(_: Lab) -> Result:
    result = Result(f"{HOST}; CPU for one request, with the servers and the manager on one core")
    exchanges: dict[tuple[Request, str], replay.Exchange] = {}
    with DenseHost(HOST) as host, machine.on_one_core(), contextlib.ExitStack() as stack:
        agents = [stack.enter_context(Subject(host, kind, access=ACCESS)) for kind in AGENTS]
        for request in REQUESTS:
            for agent in agents:
                asking = functools.partial(ask, request)
                exchanges[request, agent.kind] = replay.record(agent, asking)
            echo = replay.echo(exchanges[request, "mirror"])
            exchanges[request, "echo"] = stack.enter_context(echo)
        cost = median_costs(exchanges, ROUNDS, lambda _: REQUESTS_A_ROUND)

    table = result.table(
        {
            "Request": "",
            "Answer": "B",
            "Stock": "s",
            "Mirror": "s",
            "Echo": "s",
            "Stock / mirror": "",
            "Mirror / echo": "",
        }
    )
    for request in REQUESTS:
        stock, ours, floor = (cost[request, server] for server in (*AGENTS, "echo"))
        size = exchanges[request, "mirror"].answer_size
        table.add(request.name, size, stock, ours, floor, stock / ours, ours / floor)
    for request in (GET, BULK):
        figures = {kind: cost[request, kind] for kind in AGENTS}
        result.headline(f"{HOST.links} links", f"CPU for a {request.name}", "s", figures)
    # The distribution's agent also has TCP wrappers to pay for.
    gains = (3, 6, 4) if Subject.contest.as_shipped else (1.25, 4, 4)
    for request, gain in zip(REQUESTS, gains, strict=True):
        stock, ours = (cost[request, kind] for kind in AGENTS)
        result.expect(Target(request.name, ours, "s", stock / gain, f"stock's / {gain}"))
    bulk, floor = cost[BULK, "mirror"], cost[BULK, "echo"]
    result.expect(Target(f"{BULK.name}, against the echo", bulk, "s", 2 * floor, "2x the echo"))
    return result
