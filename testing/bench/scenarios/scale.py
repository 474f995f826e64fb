"""How cost grows with the host, up to the largest."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from harness import mib

from ..hosts import EMPTY, DenseHost, Shape
from ..lab import Lab
from ..manager import Script, get, walk
from ..results import Cell, Result, Target
from ..subjects import CutOff, Kind, Subject, cut_off, idle_as_on_empty_host, idle_cpu

SHARES = (0.05, 0.15, 0.5, 1.5, 5)
TIME_LIMIT = 15
POLL = Script(
    [walk(c) for c in (mib.ifDescr, mib.ifOperStatus, mib.ifHCInOctets, mib.ipAddressIfIndex)]
)


class Cost(NamedTuple):
    start: Cell
    walk: Cell
    memory: Cell


def _cost(host: DenseHost, kind: Kind) -> Cost:
    try:
        with Subject(host, kind, time_limit=TIME_LIMIT) as agent:
            seen = agent.run(POLL, TIME_LIMIT).sound()
            return Cost(
                agent.start_time,
                cut_off(TIME_LIMIT) if seen.cut_off else seen.seconds,
                agent.memory(),
            )
    except CutOff:
        return Cost(cut_off(TIME_LIMIT), "", "")


def _best(costs: list[Cost]) -> Cost:
    return Cost(
        *(min(cells, key=lambda c: (isinstance(c, str), c)) for cells in zip(*costs, strict=True))
    )


def scaling(lab: Lab) -> Result:
    sizes = [lab.size.of_links(share) for share in SHARES]
    result = Result(f"{sizes[0]:,} to {sizes[-1]:,} links, with two addresses each")
    costs: dict[Kind, dict[int, Cost]] = {kind: {} for kind in lab.kinds}
    for links, kind in itertools.product(sizes, lab.kinds):
        if failed := [size for size, cost in costs[kind].items() if isinstance(cost.start, str)]:
            costs[kind][links] = Cost(f"cut off already at {failed[0]:,} links", "", "")
        else:
            host = lab.host(Shape(links, addresses_a_link=2))
            costs[kind][links] = _best(
                [_cost(host, kind) for _ in range(3 if kind == "mirror" else 1)]
            )

    table = result.table(
        {"Agent": "", "Links": "", "First answer": "s", "Walk": "s", "Memory": "B"}
    )
    for kind, links in itertools.product(lab.kinds, sizes):
        table.add(kind, links, *costs[kind][links])
    smaller, larger = (lab.size.of_links(share) for share in (0.5, 5))
    for links in (smaller, larger):
        starts = {kind: costs[kind][links].start for kind in lab.kinds}
        result.headline(f"{links:,} links", "Time from start to first answer", "s", starts)
    for name, low, high in zip(
        ("Start time", "Walk time", "Memory"),
        costs["mirror"][smaller],
        costs["mirror"][larger],
        strict=True,
    ):
        growth: Cell = "cut off" if isinstance(low, str) or isinstance(high, str) else high / low
        result.expect(
            Target(f"{name}, growth from {smaller:,} to {larger:,} links", growth, "", 12)
        )
    memory = costs["mirror"][larger].memory or "cut off"
    result.expect(Target(f"Memory at {larger:,} links", memory, "B", 60 << 20))
    return result


def _memory_when_polled(host: DenseHost) -> int:
    with Subject(host) as agent:
        # GETNEXT, so that no walk runs on into the routes and loads them.
        columns = (
            mib.ifHCInOctets,
            mib.ifInOctets,
            mib.ipAdEntIfIndex,
            mib.ipAddressIfIndex,
            mib.ipAddressPrefixOrigin,
        )
        agent.run(
            Script(
                [walk(c, repetitions=0, limit=1) for c in columns[2:]]
                + [walk(c) for c in columns[:2]]
            )
        ).sound()
        return agent.memory()


def _poll_after_pause_cpu(agent: Subject) -> float:
    """Its first request starts an audit of the links, which may outlast that request."""
    before = agent.cpu_seconds()
    agent.run(Script([get(mib.ifDescr(1))], rate=2, repeat=True), 2).sound()
    return agent.cpu_seconds() - before


def _counter_get_cpu(agents: list[Subject], seconds: float) -> list[float]:
    """Each GET comes over 3 s after the last for its link, so none finds a cached counter."""
    gets = Script(
        [get(mib.ifHCInOctets(index)) for index in range(2, 2 + EMPTY.links)], rate=2.5, repeat=True
    )
    with ThreadPoolExecutor(len(agents)) as executor:
        runs = [executor.submit(agent.cost, gets, seconds) for agent in agents]
    return [cpu / seen.sound().requests for seen, cpu in (run.result() for run in runs)]


def largest(lab: Lab) -> Result:
    host = lab.host(lab.size.largest)
    result = Result(f"{host.shape}, idle for {lab.size.watch:.0f} s")
    with Subject(host) as agent, Subject(lab.empty) as baseline:
        idle, idle_empty = idle_cpu([agent, baseline], lab.size.watch)
        _, audit = (_poll_after_pause_cpu(each) for each in (baseline, agent))
        counter, counter_empty = _counter_get_cpu([agent, baseline], lab.size.seconds / 6)
    empty, full = _memory_when_polled(lab.empty), _memory_when_polled(host)
    # The lab restores them, should the host be wanted again.
    host.remove_addresses()
    links_only = _memory_when_polled(host)
    result.table({"CPU for the audit that begins a poll": "s"}).add(audit)
    result.expect(
        idle_as_on_empty_host("Idle CPU", idle, idle_empty),
        Target(
            "Agent CPU for one GET of a counter",
            counter,
            "s",
            2 * counter_empty,
            "2x that at 10 links",
        ),
        Target("Memory a link", (links_only - empty) / host.shape.links, "B", 1024),
        Target("Memory an address", (full - links_only) / host.shape.addresses, "B", 512),
    )
    return result
