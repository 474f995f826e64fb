"""A full routing table: loading it, ignoring it, and following its changes."""

import time

from harness import Oid, mib

from .. import exporter, loads, readers
from ..hosts import ROUTE_BLOCKS, DenseHost
from ..lab import Lab
from ..machine import process_cpu
from ..manager import Script, walk
from ..results import Cell, Result, Target
from ..subjects import Subject, cut_off, idle_as_on_empty_host, idle_cpu
from ..tools import BenchError

ROUTE_COLUMNS = (mib.inetCidrRouteIfIndex, mib.ipCidrRouteIfIndex, mib.ipRouteIfIndex)
TIME_LIMIT = 15


def _load_routes(agent: Subject, routes: int) -> tuple[Cell, Cell]:
    """The wait for the first route, and the memory for each once all three tables are read."""
    before, limit = agent.memory(), readers.TIME_LIMIT
    first = agent.run(Script([walk(ROUTE_COLUMNS[0], repetitions=0, limit=1)]), limit).sound()
    if first.cut_off:
        return cut_off(limit), ""
    rest = agent.run(Script([walk(c, limit=1000) for c in ROUTE_COLUMNS]), limit).sound()
    if rest.cut_off:
        return first.seconds, cut_off(limit)
    memory = agent.memory() - before
    if (count := agent.count_routes()) < routes:
        raise BenchError(f"{agent.kind} holds {count} of {routes} routes")
    return first.seconds, memory / routes


def first_answer(lab: Lab) -> Result:
    host = lab.host(lab.size.router)
    result = Result(str(host.shape))
    table = result.table({"Agent": "", "First route answer": "s", "Memory a route": "B"})
    count, stock_is_too_slow = host.shape.routes + host.shape.routes6, False
    for kind in lab.kinds:
        with Subject(host, kind) as agent:
            wait, memory = _load_routes(agent, count)
        table.add(kind, wait, memory)
        stock_is_too_slow |= kind == "stock" and isinstance(wait, str)
    dump = host.time_dump("-4 route") + host.time_dump("-6 route")
    table.add("`ip route`, both families", dump, "")
    routes = readers.Objects(count, ROUTE_COLUMNS[:1], exporter.ROUTES)
    polls = readers.compare(lab, host, routes, result, stock_is_too_slow)
    result.headline(f"{count:,} routes", "CPU to list them", "s", polls)
    result.expect(
        Target("First route answer", wait, "s", dump, "`ip route`"),
        Target("Memory a route, all three tables", memory, "B", 64),
    )
    return result


def unasked(lab: Lab) -> Result:
    rate = 1000
    host = lab.host(lab.size.router)
    result = Result(
        f"{host.shape}, {rate:,} changes a second for {lab.size.watch:.0f} s, never asked for"
    )
    with Subject(host) as agent, Subject(lab.empty) as baseline:
        with loads.route_churn(host, rate):
            idle, idle_empty = idle_cpu([agent, baseline], lab.size.watch)
        memory_limit = baseline.memory() + (256 << 10)
        result.expect(
            Target(
                "CPU to first answer",
                agent.start_cpu,
                "s",
                1.5 * baseline.start_cpu,
                "1.5x an empty host's",
            ),
            idle_as_on_empty_host("Idle CPU", idle, idle_empty),
            Target("Memory", agent.memory(), "B", memory_limit, "an empty host's + 256 KB"),
        )
    return result


def churn(lab: Lab) -> Result:
    rate = 20_000
    host = lab.host(lab.size.router)
    result = Result(f"{host.shape}; {rate:,} route changes a second for {lab.size.seconds} s")
    with (
        Subject(host, config="netlinkRoutes always") as agent,
        host.spawn("ip", "-rcvbuf", str(4 << 20), "monitor", "route") as monitor,
    ):
        try:
            routes = agent.count_routes()
            before = agent.cpu_seconds()
            with (
                loads.route_churn(host, rate) as pace,
                agent.managers(*loads.churn_probes(host)) as managers,
            ):
                time.sleep(lab.size.seconds)
                mixed, counters = managers.stop()
            share = (agent.cpu_seconds() - before) / mixed.seconds
            monitor_share = process_cpu(monitor.pid) / mixed.seconds
        finally:
            monitor.terminate()
        agent.converges(lambda _: agent.count_routes(), to=routes)
    result.expect(pace.target("route changes"))
    loads.judge_churn_probes(result, mixed, counters)
    result.expect(
        Target("Agent CPU, GETs included", share, "%", 2 * monitor_share, "2x `ip monitor route`")
    )
    return result


def _first_route(host: DenseHost, link: int) -> Oid:
    return mib.ipCidrRouteIfIndex(
        str(ROUTE_BLOCKS[link]), "255.255.255.0", 0, str(host.gateway(link))
    )


def _time_until_right(host: DenseHost, agent: Subject, routes: int) -> Cell:
    start = time.monotonic()
    while (waited := time.monotonic() - start) < TIME_LIMIT:
        if agent.count_routes() == routes:
            waited = time.monotonic() - start
            kept, dropped = (agent.value(_first_route(host, link)) for link in range(2))
            if kept is not None and dropped is None:
                return waited
        time.sleep(0.05)
    return f"wrong after {waited:.0f} s"


def flap(lab: Lab) -> Result:
    host = lab.host(lab.size.router)
    dropped = host.shape.routes // 2
    result = Result(f"{host.shape}; a link flap silently drops {dropped:,} routes")
    with Subject(host, config="netlinkRoutes always") as agent:
        routes = agent.count_routes() - dropped
        with agent.managers(loads.probe(loads.link_and_address(host))) as managers:
            time.sleep(1)
            host.ip("link set v1 down\nlink set v1 up")
            waited = _time_until_right(host, agent, routes)
            time.sleep(1)
            others = managers.stop()[0].sound()
        result.table(
            {"Worst GET of other tables": "s", "Peak memory": "B", "Memory after": "B"}
        ).add(others.worst, agent.memory("VmHWM"), agent.memory())
    host.fill_route_block(1)
    result.expect(
        Target("Right again, after the kernel has finished", waited, "s", 3),
        Target("GETs of other tables lost", others.lost, "", 0, relation="="),
    )
    return result
