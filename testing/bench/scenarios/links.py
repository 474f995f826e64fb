"""Many links: starting, idling, answering, and links that come and go."""

import contextlib
import functools
import itertools
import statistics
import time
from collections.abc import Iterator

from harness import Agent, mib, wait_until

from .. import exporter, loads, readers
from ..hosts import EMPTY, DenseHost, Shape, veth_pairs
from ..lab import Lab
from ..manager import Script, get, walk
from ..results import Cell, Result, Target
from ..subjects import KINDS, TIME_LIMIT, CutOff, Kind, Subject, cut_off, idle_cpu

CHURN_GROUP = 2
RELOAD_PERIOD, QUIET_SECONDS = 3, 0.5
#: As many columns as node_exporter has counters for a link.
COUNTER_COLUMNS = (
    mib.ifName,
    *(mib.ifXTable(1, column) for column in range(6, 14)),
    *(mib.ifInNUcastPkts, mib.ifInDiscards, mib.ifInErrors, mib.ifInUnknownProtos),
    *(mib.ifOutNUcastPkts, mib.ifOutDiscards, mib.ifOutErrors),
)


def small(lab: Lab) -> Result:
    result = Result(str(EMPTY))
    table = result.table({"Agent": "", "Memory at start": "B", "After a walk of MIB-2": "B"})
    memory: dict[Kind, tuple[int, int]] = {}
    for kind in KINDS:
        with Subject(lab.empty, kind) as agent:
            at_start = agent.memory()
            agent.run(Script([walk(mib.mib2)])).sound()
            memory[kind] = at_start, agent.memory()
            table.add(kind, *memory[kind])
    for when, ours, stock in zip(
        ("at start", "after a walk"), memory["mirror"], memory["stock"], strict=True
    ):
        result.expect(Target(f"Memory {when}", ours, "B", stock + (1 << 20), "stock's + 1 MB"))
    return result


def taps(lab: Lab) -> Result:
    host = lab.host(Shape(lab.size.of_links(0.3), taps=True))
    result = Result(f"{host.shape}, idle for {lab.size.watch:.0f} s")
    with contextlib.ExitStack() as stack:
        # The mirror goes first, so that nothing starts beside stock's reloads.
        agents = [stack.enter_context(Subject(host, kind)) for kind in reversed(KINDS)][::-1]
        servers: dict[str, Subject | exporter.Exporter] = {agent.kind: agent for agent in agents}
        if "stock" in lab.kinds and exporter.PROGRAM:
            servers[exporter.NAME] = stack.enter_context(exporter.Exporter(host, exporter.LINKS))
        idle = dict(zip(servers, idle_cpu(list(servers.values()), lab.size.watch), strict=True))
        table = result.table(
            {"Agent": "", "Idle CPU": "%", "CPU to first answer": "s", "Memory": "B"}
        )
        for name, server in servers.items():
            start_cpu: Cell = server.start_cpu if isinstance(server, Subject) else ""
            table.add(name, idle[name], start_cpu, server.memory())
    counters = readers.Objects(host.shape.links, COUNTER_COLUMNS, exporter.LINKS)
    polls = readers.compare(lab, host, counters, result)
    result.headline(f"{host.shape.links:,} taps", "Idle CPU, of one core", "%", idle)
    result.headline(f"{host.shape.links:,} taps", "CPU to read their counters", "s", polls)
    stock, _, mirror = agents
    result.expect(
        Target("Idle CPU", idle["mirror"], "%", idle["stock"] / 100, "1/100 of stock's"),
        Target(
            "CPU to first answer", mirror.start_cpu, "s", stock.start_cpu / 12, "1/12 of stock's"
        ),
    )
    return result


def _bursts(agent: Agent) -> Iterator[float]:
    """The CPU time of each spell of work. Reloads are 3 s apart, so a quiet spell ends one."""
    before = last = agent.cpu_seconds()
    deadline = time.monotonic() + TIME_LIMIT
    while time.monotonic() < deadline:
        time.sleep(QUIET_SECONDS)
        now = agent.cpu_seconds()
        if now - last < 0.001:
            if last > before:
                yield last - before
            before = now
        last = now
    raise CutOff("the agent does not reload, or never pauses")


def _reload_cpu(host: DenseHost, kind: Kind, count: int) -> float:
    with Subject(host, kind) as agent:
        return statistics.median(itertools.islice(_bursts(agent), count))


def _busy_stock_reload_cpu(host: DenseHost, start_limit: float) -> Cell:
    """For where stock hardly pauses. It is too low if a reload outlasts its period."""
    try:
        with Subject(host, "stock", time_limit=start_limit) as agent:
            return RELOAD_PERIOD * idle_cpu([agent], RELOAD_PERIOD)[0]
    except CutOff:
        return cut_off(start_limit)


def reload(lab: Lab) -> Result:
    result = Result(f"{lab.size.dense}, without the mirror")
    table = result.table({"Agent": "", "Links": "", "CPU for one reload": "s"})
    host = lab.host(Shape(lab.size.of_links(0.25)))
    table.add("stock", host.shape.links, smaller_stock := _reload_cpu(host, "stock", 1))
    table.add("loader fixes", host.shape.links, smaller := _reload_cpu(host, "loader fixes", 3))
    host = lab.host(lab.size.dense)
    stock = _busy_stock_reload_cpu(host, 2 * lab.size.stock_start_limit)
    table.add("stock", host.shape.links, stock)
    table.add("loader fixes", host.shape.links, larger := _reload_cpu(host, "loader fixes", 3))
    basis = "1/5 of stock's"
    if isinstance(stock, str):
        stock, basis = 4 * smaller_stock, "1/5 of 4x stock's on the smaller host"
    result.expect(
        Target("CPU for one reload", larger, "s", stock / 5, basis),
        Target("Its growth, for 4x the host", larger / smaller, "", 6, "linear, and half again"),
    )
    return result


def dense(lab: Lab) -> Result:
    host = lab.host(lab.size.dense)
    watch = lab.size.seconds * 7 / 6
    result = Result(f"{host.shape}, 200 GETs a second for {watch:.0f} s")
    table = result.table({"Agent": "", "First answer": "s", "Median GET": "s", "Worst GET": "s"})
    gets = Script([get(mib.sysUpTime(0)), get(mib.ifOperStatus(2))], rate=200, repeat=True)
    dump = host.time_dump("-s link")
    starts = []
    for _ in range(3):
        with Subject(host) as agent:
            starts.append(agent.start_time)

    # Side by side, so that both meet the same disturbances.
    with Subject(host) as agent, Subject(lab.empty) as baseline, baseline.managers(gets) as beside:
        ours = agent.run(gets, watch).sound()
        empty = beside.stop()[0].sound()
    for kind in lab.kinds[:-1]:
        try:
            with Subject(host, kind, time_limit=lab.size.stock_start_limit) as agent:
                seen = agent.run(gets, lab.size.seconds / 6).sound()
                worst: Cell = (
                    f"over {seen.worst:.0f} s" if seen.worst > 5 and seen.cut_off else seen.worst
                )
                table.add(kind, agent.start_time, seen.median, worst)
        except CutOff:
            table.add(kind, cut_off(lab.size.stock_start_limit), "", "")
    table.add("mirror", min(starts), ours.median, ours.worst)
    table.add("mirror, empty host", baseline.start_time, empty.median, empty.worst)
    table.add("`ip -s link`", dump, "", "")
    result.expect(
        Target("First answer", min(starts), "s", 3 * dump, "3x `ip -s link`"),
        Target(
            "Worst GET",
            ours.worst,
            "s",
            max(2 * empty.worst, 0.010),
            "2x an empty host's, or 10 ms",
        ),
    )
    return result


def churn(lab: Lab) -> Result:
    rate = 200
    host = lab.host(lab.size.dense)
    result = Result(
        f"{host.shape}; {rate} links made and deleted a second for {lab.size.seconds} s"
    )

    def replace_links(turn: int) -> Iterator[str]:
        yield from veth_pairs("c", range(turn * rate, (turn + 1) * rate), CHURN_GROUP + turn % 2)
        if turn:
            yield f"link del group {CHURN_GROUP + (turn - 1) % 2}"

    with Subject(host, config="netlinkRoutes always") as agent:
        before = agent.cpu_seconds()
        with (
            loads.ip_rounds(host, replace_links, rate, rate) as pace,
            agent.managers(*loads.churn_probes(host)) as managers,
        ):
            time.sleep(lab.size.seconds)
            mixed, counters = managers.stop()
        share = (agent.cpu_seconds() - before) / mixed.seconds
    host.ip((f"link del group {CHURN_GROUP + n}" for n in range(2)), check=False)
    result.expect(pace.target("links made and deleted"))
    loads.judge_churn_probes(result, mixed, counters)
    result.table({"GETs": "", "Median GET": "s", "Agent CPU": "%"}).add(
        mixed.requests, mixed.median, share
    )
    return result


def _cycle_links(lab: Lab, agent: Subject, numbers: range) -> None:
    """Make and delete links, and see that the agent has both listed and forgotten them."""
    batch = lab.size.of_links(0.1)
    for first in numbers[::batch]:
        lab.empty.ip(veth_pairs("c", range(first, first + batch), CHURN_GROUP))
        newest = mib.ifDescr(lab.empty.index(f"c{first + batch - 2}"))
        wait_until(functools.partial(agent.value, newest), "the newest link")
        lab.empty.ip(f"link del group {CHURN_GROUP}")
    wait_until(lambda: len(agent.walk(mib.ifIndex)) == EMPTY.links + 1, "links to fade out")


def cycle(lab: Lab) -> Result:
    half = 50 * lab.size.of_links(0.1)
    result = Result(f"{2 * half:,} links with fresh names made and deleted, `interface_fadeout 1`")
    with Subject(lab.empty, config="interface_fadeout 1") as agent:
        memory = [agent.memory()]
        for start in (0, half):
            readings = []
            for first in range(start, start + half, half // 10):
                _cycle_links(lab, agent, range(first, first + half // 10))
                readings.append(agent.memory())
            # The heap's size wanders by 2% either way.
            memory.append(statistics.median_low(readings[5:]))
    result.table({"Memory at start": "B", "Half way": "B", "At the end": "B"}).add(*memory)
    result.expect(Target("Memory added by the second half", memory[2] / memory[1] - 1, "%", 0.01))
    return result
