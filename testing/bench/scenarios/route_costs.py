"""Small changes to a large routing table, which must cost far less than loading it."""

import functools
from collections.abc import Callable, Sequence
from ipaddress import IPv6Address
from typing import NamedTuple

from harness import mib

from .. import health
from ..hosts import EMPTY, GATEWAY6, ROUTE_BLOCK6, DenseHost, Shape
from ..lab import Lab
from ..manager import Script, walk
from ..results import Result, Target
from ..subjects import Subject
from ..tools import BenchError

ROUNDS = 3
HOPS = 200
HOPS_PREFIX = "2001:db8:1::/64"
FIRST_TABLE = 1000
WALK_SECONDS = 1
IPV6 = 2


class Change(NamedTuple):
    #: It may cost a full load divided by this.
    part: int
    #: `ip` commands, and the number of routes that the host has gained once they have run.
    steps: Sequence[tuple[Sequence[str], int]]
    prepare: str = ""
    undo: str = ""


def _without_audits(agent: Subject, measure: Callable[[], float]) -> float:
    """Measure again if an audit fell due meanwhile. One that comes each time is a real cost."""
    audits = functools.partial(agent.value, mib.mirrorStoreAudits(mib.ROUTE_STORE))
    for _ in range(ROUNDS):
        before, cost = audits(), measure()
        if audits() == before:
            break
    return cost


def _load_cpu(host: DenseHost) -> float:
    """Up to the first answer: an audit can only come after it."""
    costs = []
    for _ in range(ROUNDS):
        with Subject(host) as agent:
            before = agent.cpu_seconds()
            agent.count_routes()
            costs.append(agent.cpu_seconds() - before)
    return min(costs)


def _change_cpu(agent: Subject, change: Change) -> float:
    """The count is read before the steps, and again after each as part of their cost."""
    host = agent.host
    host.ip(change.prepare)
    health.settle(agent)
    routes = agent.count_routes()
    health.settle(agent)
    before = agent.cpu_seconds()
    for commands, gained in change.steps:
        host.ip(commands)
        health.settle(agent)
        if (count := agent.count_routes()) != routes + gained:
            raise BenchError(f"{count} routes, not {routes + gained}, after `{commands[-1]}`")
    health.settle(agent)
    cost = agent.cpu_seconds() - before
    host.ip(change.undo)
    return cost


def _changes(host: DenseHost) -> dict[str, Change]:
    address = "198.51.100.1/32 dev v0"
    hops = [f"route append {HOPS_PREFIX} via {GATEWAY6 + n}" for n in range(HOPS)]
    nexthop = f"nexthop add id 1 via {host.gateway(0)} dev v0\nroute add 203.0.113.0/24 nhid 1"
    return {
        "A /32 comes and goes": Change(
            10, [([f"addr add {address}"], 0), ([f"addr del {address}"], 0)]
        ),
        "A nexthop object with one route goes": Change(10, [(["nexthop del id 1"], -1)], nexthop),
        f"{HOPS} IPv6 hops are appended": Change(
            2, [(hops, HOPS)], undo=f"route del {HOPS_PREFIX}"
        ),
    }


def _value_cpu(agent: Subject, prefix: bytes, rows: int) -> float:
    """For each value of the IPv6 routes whose destination starts so."""
    script = Script([walk(mib.inetCidrRouteIfIndex(IPV6, 16, prefix))])
    seen, cpu = agent.cost(script, WALK_SECONDS)
    if not seen.sound().values or (seen.values != rows and not seen.cut_off):
        raise BenchError(f"a walk gave {seen.values} of {rows} routes")
    return cpu / seen.values


def _value_costs(host: DenseHost, rows: int) -> tuple[float, float]:
    """An IPv6 default's, and an ordinary IPv6 route's. The best round is one with no audit."""
    prefixes = IPv6Address("::").packed, ROUTE_BLOCK6.packed[:2]
    with Subject(host) as agent:
        agent.count_routes()
        health.settle(agent)
        rounds = [[_value_cpu(agent, prefix, rows) for prefix in prefixes] for _ in range(ROUNDS)]
    return min(default for default, _ in rounds), min(ordinary for _, ordinary in rounds)


def _defaults(host: DenseHost, verb: str, gateway: object, tables: int) -> None:
    host.ip(f"route {verb} default via {gateway} table {FIRST_TABLE + n}" for n in range(tables))


def route_costs(lab: Lab) -> Result:
    routes, tables = lab.size.routes // 10 * 2, lab.size.routes * 6 // 1000 * 2
    # As many ordinary IPv6 routes as there will be defaults, for a walk of the same length.
    host = lab.host(Shape(EMPTY.links, routes=routes - tables, routes6=tables))
    load = _load_cpu(host)
    result = Result(f"{host.shape}; agent CPU")
    table = result.table({"Case": "", "Agent CPU": "s", "Of a full load": "%"})
    table.add("A full load", load, "")

    def judge(case: str, cost: float, part: int) -> None:
        table.add(case, cost, cost / load)
        result.expect(Target(case, cost, "s", load / part, f"1/{part} of a full load"))

    for case, change in _changes(host).items():
        with Subject(host) as agent:
            cost = _without_audits(agent, functools.partial(_change_cpu, agent, change))
        judge(case, cost, change.part)

    for family, gateway in (("IPv4", host.gateway(0)), ("IPv6", GATEWAY6)):
        _defaults(host, "add", gateway, tables)
        judge(f"Loading {tables:,} tables with an {family} default", _load_cpu(host) - load, 2)
        if family == "IPv6":
            default, ordinary = _value_costs(host, tables)
        _defaults(host, "del", gateway, tables)
    result.expect(
        Target("A value of an IPv6 default", default, "s", 2 * ordinary, "2x an ordinary route's")
    )
    return result
