"""The check of a polled store against the kernel: how soon it repairs, and what it costs."""

import contextlib
import itertools
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from churn import shim
from churn.health import by_store, total
from harness import Oid, mib, wait_until

from .. import health, loads
from ..hosts import ROUTE_BLOCKS, DenseHost, Shape
from ..lab import Lab
from ..results import Cell, Result, Target
from ..subjects import Subject, idle_as_on_empty_host
from ..tools import BenchError, scratch_directory

STORES = {
    mib.LINK_STORE: "links",
    mib.ADDRESS_STORE: "addresses",
    mib.ROUTE_STORE: "routes",
    mib.NEIGHBOUR_STORE: "neighbours",
}
POLL_INTERVAL = 0.5
REPAIR_LIMIT = 10
#: Seconds after which a table counts as never right, and audits as never coming.
REPAIR_CUT_OFF, AUDITS_CUT_OFF = 12, 45
#: Three audits bound two whole periods.
FEWEST_AUDITS = 3
CHURN_RATE = 100
HIDE = "hide-events"


class Sample(NamedTuple):
    """Time and CPU just before a poll, and the store's audits as that poll found them."""

    time: float
    cpu: float
    audits: int | None


@contextlib.contextmanager
def _faulty_agent(host: DenseHost) -> Iterator[tuple[Subject, shim.Shim]]:
    with scratch_directory() as scratch:
        faults = shim.Shim(shim.build(Path(scratch)), Path(scratch))
        with Subject(host, env=faults.env) as agent:
            yield agent, faults


def _polls() -> Iterator[float]:
    """Seconds since the first, at the pace of a poller."""
    start = time.monotonic()
    for number in itertools.count():
        time.sleep(max(0, start + number * POLL_INTERVAL - time.monotonic()))
        yield time.monotonic() - start


def _instances(host: DenseHost) -> dict[int, Oid]:
    """One from each store, which `_toggle` changes."""
    link, gateway = host.index("v0"), str(host.gateway(0))
    return {
        mib.LINK_STORE: mib.ifMtu(host.index("v2")),
        mib.ADDRESS_STORE: mib.ipAdEntIfIndex(str(host.address(4))),
        mib.ROUTE_STORE: mib.ipCidrRouteIfIndex(str(ROUTE_BLOCKS[0]), "255.255.255.0", 0, gateway),
        mib.NEIGHBOUR_STORE: mib.ipNetToMediaIfIndex(link, str(host.gateway(0) + 1)),
    }


def _toggle(host: DenseHost, restore: bool) -> dict[int, int | None]:
    """Change one object of each store, or change it back. Returns the instances' new values."""
    verb, mtu = ("add", 1500) if restore else ("del", 1400)
    host.ip(f"""
        link set v2 mtu {mtu}
        addr {verb} {host.address(4)}/28 dev v4
        route {verb} {ROUTE_BLOCKS[0]}/24 via {host.gateway(0)}
        neigh {verb} {host.gateway(0) + 1} lladdr 02:00:00:00:00:02 dev v0
    """)
    links = (host.index(name) if restore else None for name in ("v4", "v0", "v0"))
    return dict(zip(STORES, (mtu, *links), strict=True))


def _churn(host: DenseHost) -> contextlib.AbstractContextManager[loads.Pace]:
    """Changes to every store, none of them to an object that `_toggle` changes."""
    commands = [
        command
        for verb, mtu, lifetime in (("add", 1400, 600), ("del", 1500, "forever"))
        for command in (
            f"link set v6 mtu {mtu}",
            # The loss of an address may set off a resync, which would do the audit's work.
            f"addr change {host.address(6)}/28 dev v6 preferred_lft {lifetime}",
            f"route {verb} 203.0.113.0/24 via {host.gateway(6)}",
            f"neigh {verb} {host.gateway(6) + 5} lladdr 02:00:00:00:00:06 dev v6",
        )
    ]
    return loads.ip_rounds(host, lambda _: commands, CHURN_RATE, len(commands))


def _time_until_right(
    host: DenseHost, agent: Subject, faults: shim.Shim, restore: bool
) -> dict[int, float]:
    """By store, from a change whose events the agent never sees; the cut-off if it stays wrong."""
    instances, hidden, start = _instances(host), faults.strikes(HIDE), time.monotonic()
    with faults.during(HIDE):
        wanted = _toggle(host, restore)
        # The agent has yet to read the events.
        time.sleep(0.3)
    if faults.strikes(HIDE) - hidden < len(STORES):
        raise BenchError("the events were not hidden, so there was nothing to repair")
    waits: dict[int, float] = {}
    for waited in _polls():
        for store, found in zip(instances, agent.get(*instances.values()), strict=True):
            if found.value.value == wanted[store]:
                waits.setdefault(store, time.monotonic() - start)
        if len(waits) == len(STORES) or waited >= REPAIR_CUT_OFF:
            break
    return dict.fromkeys(STORES, REPAIR_CUT_OFF) | waits


def _repair_times(host: DenseHost) -> dict[int, float]:
    """The worse of two changes. Each comes just after a dump, when the next is furthest off."""
    with _faulty_agent(host) as (agent, faults):
        agent.get(*_instances(host).values())
        rounds = [_time_until_right(host, agent, faults, restore) for restore in (False, True)]
        if total(agent, mib.mirrorStoreOverruns):
            raise BenchError("an overrun gave the hidden events away")
    return {store: max(waits[store] for waits in rounds) for store in STORES}


def _repair_cell(seconds: float) -> Cell:
    return f"wrong after {REPAIR_CUT_OFF} s" if seconds == REPAIR_CUT_OFF else seconds


def _audit_starts(samples: Sequence[Sample]) -> list[int]:
    """Which polls started an audit."""
    pairs = enumerate(itertools.pairwise(samples))
    return [number for number, (poll, following) in pairs if following.audits != poll.audits]


def _audit_figures(samples: Sequence[Sample], control: Sequence[Sample]) -> tuple[Cell, Cell]:
    """The period and the share of a core, from the start of the first audit to that of the last."""
    if len(starts := _audit_starts(samples)) < FEWEST_AUDITS:
        return "", f"{len(starts)} audits"
    first, last = starts[0], starts[-1]
    cpu, polling = (each[last].cpu - each[first].cpu for each in (samples, control))
    seconds = samples[last].time - samples[first].time
    return seconds / (len(starts) - 1), (cpu - polling) / seconds


def _poll(agent: Subject, instance: Oid, store: int) -> Sample:
    now, cpu = time.monotonic(), agent.cpu_seconds()
    audits, value = (
        found.value.value for found in agent.get(mib.mirrorStoreAudits(store), instance)
    )
    if value is None:
        raise BenchError(f"no {mib.name(instance)}")
    return Sample(now, cpu, audits)


def _costs(lab: Lab, host: DenseHost) -> tuple[dict[int, tuple[Cell, Cell]], list[Target]]:
    """Side by side: an agent for each store, one polled for no store, and two left alone."""
    instances = _instances(host)
    with contextlib.ExitStack() as stack:
        agents = {store: stack.enter_context(Subject(host)) for store in STORES}
        control, *idlers = (stack.enter_context(Subject(h)) for h in (host, host, lab.empty))
        for idler in idlers:
            idler.get(*instances.values())
            health.settle(idler)
        audits = total(idlers[0], mib.mirrorStoreAudits)
        # What is left of starting up is not idling.
        time.sleep(2)
        before = [idler.cpu_seconds() for idler in idlers]

        samples: dict[int, list[Sample]] = {store: [] for store in STORES}
        polling = []
        for seconds in _polls():
            for store, agent in agents.items():
                samples[store].append(_poll(agent, instances[store], store))
            polling.append(_poll(control, mib.sysUpTime(0), mib.LINK_STORE))
            fewest = min(len(_audit_starts(each)) for each in samples.values())
            hopeless = polling[0].audits is None or seconds >= AUDITS_CUT_OFF
            if seconds >= lab.size.seconds / 2 and (fewest >= FEWEST_AUDITS or hopeless):
                break

        idle, empty = ((a.cpu_seconds() - b) / seconds for a, b in zip(idlers, before, strict=True))
        audits = total(idlers[0], mib.mirrorStoreAudits) - audits
    return {store: _audit_figures(samples[store], polling) for store in STORES}, [
        idle_as_on_empty_host("CPU once polling has stopped", idle, empty),
        Target("Audits once polling has stopped", audits, "", 0, relation="="),
    ]


def audit(lab: Lab) -> Result:
    links = lab.size.of_links(0.1)
    host = lab.host(Shape(links, neighbours_a_link=2, routes=links))
    result = Result(f"{host.shape}; polled twice a second")
    costs, idle_targets = _costs(lab, host)
    quiet = _repair_times(host)
    with _churn(host) as pace:
        busy = _repair_times(host)
    for case, waits in (("a hidden event", quiet), ("a hidden event, under churn", busy)):
        worst = _repair_cell(max(waits.values()))
        result.expect(Target(f"Right after {case}", worst, "s", REPAIR_LIMIT))
    result.expect(pace.target("changes"))
    table = result.table(
        {"Store": "", "Right after": "s", "Under churn": "s", "Audited every": "s"}
    )
    for store, name in STORES.items():
        period, share = costs[store]
        table.add(name, _repair_cell(quiet[store]), _repair_cell(busy[store]), period)
        result.expect(Target(f"CPU for audits of {name}", share, "%", 0.002))
    result.expect(*idle_targets)
    return result


def large(lab: Lab) -> Result:
    """An audit is minutes off at this size, so a lost event forces the same dump and merge."""
    host = lab.host(lab.size.router)
    result = Result(f"{host.shape}; the routes are read again after a lost event")
    route = _instances(host)[mib.ROUTE_STORE]
    gets = loads.bystander([*loads.link_and_address(host), route])
    with _faulty_agent(host) as (agent, faults):

        def resyncs() -> int:
            return by_store(agent, mib.mirrorStoreResyncs)[mib.ROUTE_STORE]

        routes = agent.count_routes()
        health.settle(agent)
        before, memory, cpu = resyncs(), agent.memory(), agent.cpu_seconds()
        # Forget the first load's peak.
        Path(f"/proc/{agent.pid}/clear_refs").write_text("5")
        with agent.managers(gets) as bystander, faults.during("lose-event"):
            time.sleep(0.5)
            host.ip(f"route add 203.0.113.0/24 via {host.gateway(0)}")
            wait_until(lambda: resyncs() > before, "the resync")
            time.sleep(1)
            worst = bystander.stop()[0].sound().worst
        peak, cpu = agent.memory("VmHWM"), agent.cpu_seconds() - cpu
        if (count := agent.count_routes()) != routes + 1:
            raise BenchError(f"{count} routes after the resync, not {routes + 1}")
        result.table({"Memory before": "B", "After": "B", "Agent CPU, GETs included": "s"}).add(
            memory, agent.memory(), cpu
        )
    host.ip("route del 203.0.113.0/24")
    result.expect(
        Target("Peak memory", peak, "B", 2 * memory, "2x that before"),
        Target("Worst GET", worst, "s", 0.020),
    )
    return result
