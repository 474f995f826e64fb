"""Every subtree of the whole agent, on a small and a large host: which values are dear?"""

import contextlib
import dataclasses
import itertools
import random
import socket
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness import Oid, mib
from harness.node import ALL_CONTEXTS, context
from harness.snmp import Client
from system.manager import get_bulk

from .. import machine
from ..hosts import DenseHost, Shape
from ..lab import Lab
from ..manager import Managers, Script, get
from ..probing import OPERATIONS, PASSWORD, REPETITIONS, USER, Probe, Sample, Way
from ..results import Result, Target
from ..subjects import TIME_LIMIT, Kind, Subject
from .everything import Crowd

#: The large host has this many times as much of everything.
SCALE = 10
#: For a value, n log n allows about 1.5, and n squared gives 10.
GROWTH_LIMIT = 3
#: What two measurements of one cost may differ by.
ALIKE = 1.2
SAMPLES, ROUNDS, ROUNDS_IN_DOUBT, DEAREST = 8, 3, 25, 10
AGENTS: tuple[Kind, ...] = ("stock", "mirror")
MODULE_NAME = Oid(".1.3.6.1.4.1.8072.1.2.1.1.4.0")
PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999")
TENANT = "tenant"
WAYS = {
    "v1": Way("v1"),
    "v2c": Way(),
    "v3": Way("v3"),
    "TCP": Way(kind=socket.SOCK_STREAM),
    "IPv6": Way(family=socket.AF_INET6),
}
FEATURES = """\
netlinkDetail full allTables memory fileSystems
netlinkDisks all
netlinkLinkTraps yes
netlinkQueues yes
netlinkConntrack yes
netlinkBridges yes
netlinkPressure yes
netlinkOwners yes
netlinkStableIndexes yes
"""
CONTEXTS = "netlinkNamespaces named\nnetlinkVrfs yes\nnetlinkContextProcesses yes\n"


@dataclasses.dataclass(frozen=True)
class Draw:
    """How much there is of each thing."""

    links: int
    routes: int
    sockets: int
    mounts: int
    processes: int
    communities: int
    users: int
    views: int
    overrides: int
    extends: int

    @classmethod
    def of(cls, seed: int, size: float) -> "Draw":
        rng = random.Random(seed)
        shares = (1, 10, 2, 0.5, 0.5, 1, 1, 1, 0.5, 0.05)
        return cls(*(2 * max(1, round(size * share * rng.uniform(0.35, 0.65))) for share in shares))

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in dataclasses.asdict(self).items())

    @property
    def shape(self) -> Shape:
        return Shape(self.links, neighbours_a_link=2, routes=self.routes, routes6=self.routes // 5)

    def access(self) -> str:
        lines = [
            *(f"rocommunity c{n} 192.0.2.0/24 {mib.interfaces}" for n in range(self.communities)),
            *(f"createUser u{n}\nrouser u{n} noauth" for n in range(self.users)),
            *(f"view everything excluded {PLAYPEN(1, n)}" for n in range(self.views)),
            f'engineID swept\ncreateUser {USER} SHA "{PASSWORD}"\ngroup testers usm {USER}',
            "com2sec6 tester ::1 public",
        ]
        return "\n".join([*lines, ALL_CONTEXTS])

    def objects(self) -> str:
        lines = [
            *(f"override {PLAYPEN(2, n, 0)} integer {n}" for n in range(self.overrides)),
            *(f"extend e{n} /bin/echo {n}" for n in range(self.extends)),
        ]
        return "\n".join([*lines, "includeAllDisks 10%", "proc snmpd", ""])


class Item(NamedTuple):
    subtree: str
    operation: str
    way: str


Costs = dict[Item, dict[Kind, float]]


@contextlib.contextmanager
def _furnished(draw: Draw) -> Iterator[DenseHost]:
    with DenseHost(draw.shape) as host, DenseHost(draw.shape) as tenant:
        host.sysctl("net/ipv6/conf/lo/disable_ipv6", 0)
        ports = range(2, 2 + min(draw.links // 4, 1000))
        host.ip(["link add br0 type bridge", *(f"link set v{n} master br0" for n in ports)])
        entries = (
            f"fdb add 2:aa:{k}:0:{n >> 8:x}:{n & 255:x} dev v{n} master static\n"
            for n in ports
            for k in range(8)
        )
        host.run("bridge", "-batch", "-", stdin="".join(entries))
        host.run("mount", "-t", "tmpfs", "-o", "mode=755", "run", "/run")
        host.run("ip", "netns", "attach", TENANT, str(tenant.pid))
        with Crowd(draw.sockets, draw.mounts, draw.processes).on(host):
            yield host


def draw_samples(agent: Client, walker: Client, seed: int) -> dict[str, list[Sample]]:
    """Some values of each table, and of each group of scalars, by the names of their modules."""
    modules = {
        Oid(index[1:-1]): name.decode()
        for index, name in agent.column(MODULE_NAME).items()
        if isinstance(name, bytes)
    }

    def subtree(oid: Oid) -> str:
        root = next((oid[:n] for n in range(len(oid), 1, -1) if oid[:n] in modules), oid[:1])
        if oid.within(PLAYPEN):
            return "override"
        is_scalar = oid[len(root) :] in ((), (0,))
        return f"{'scalars' if is_scalar else modules.get(Oid(root))} in {Oid(root[:-1])}"

    walk = [Oid(".1.0"), *(oid for oid, _ in walker.walk(Oid(".1"), repetitions=100))]
    found: dict[str, list[tuple[int, Oid, int]]] = defaultdict(list)
    for name, run in itertools.groupby(range(1, len(walk)), lambda place: subtree(walk[place])):
        places = list(run)
        # The value before the first lies in another subtree, perhaps beyond empty ones.
        before = [max(walk[places[0] - 1], Oid(walk[places[0]][:-1])), *(walk[p] for p in places)]
        found[name] += [(p, oid, places[-1] - p) for p, oid in zip(places, before, strict=False)]
    rng = random.Random(seed)
    return {
        name: [
            Sample(walk[place], previous, following)
            for place, previous, following in rng.sample(places, min(SAMPLES, len(places)))
        ]
        for name, places in found.items()
    }


def _compare(
    probes: dict[Kind, Probe], operation: str, samples: Sequence[Sample]
) -> dict[Kind, float]:
    """Where both agents have a subtree, they are timed on the values that both have."""
    served = {kind: probe.served(operation, samples) for kind, probe in probes.items()}
    if shared := {s: n for s, n in served["mirror"].items() if served.get("stock", {}).get(s) == n}:
        for rounds in (ROUNDS, ROUNDS_IN_DOUBT):
            costs = {kind: probe.cost(operation, shared, rounds) for kind, probe in probes.items()}
            if costs["mirror"] <= ALIKE * costs["stock"]:
                break
        return costs
    if served["mirror"]:
        return {"mirror": probes["mirror"].cost(operation, served["mirror"], ROUNDS)}
    return {}


def _measure(way: str, probes: dict[Kind, Probe], samples: dict[str, list[Sample]]) -> Costs:
    return {
        Item(subtree, operation, way): costs
        for subtree in samples
        for operation in OPERATIONS
        if (costs := _compare(probes, operation, samples[subtree]))
    }


def _serves_links(client: Client) -> bool:
    return client.value(mib.ifIndex(1)) is not None


def _through_agentx(host: DenseHost, draw: Draw, samples: dict[str, list[Sample]]) -> Costs:
    with contextlib.ExitStack() as stack:
        probes = {}
        for kind in AGENTS:
            link = f"agentXSocket tcp:127.0.0.1:{host.free_port()}\nagentXTimeout 20\n"
            master = stack.enter_context(
                Subject.launch(host, kind, f"master agentx\n{link}", args=["-I", "vacm_conf"])
            )
            knock = Script([get(mib.sysUpTime(0))], timeout=0.05, retries=10**9)
            Managers(host, master, [knock], TIME_LIMIT).wait()
            config = f"{link}agentXPingInterval 1\n{FEATURES * (kind == 'mirror')}{draw.objects()}"
            subagent = stack.enter_context(Subject.launch(host, kind, config, args=["-X"]))
            # The modules register in turn, so give the last as long again as this one took.
            began = time.monotonic()
            master.converges(_serves_links, to=True, timeout=60)
            time.sleep(1 + time.monotonic() - began)
            probes[kind] = stack.enter_context(Probe(host, [master, subagent], master.port, Way()))
        costs = _measure("AgentX", probes, samples)
    return costs


def _cold(
    probes: dict[Kind, Probe],
    agents: dict[Kind, Subject],
    samples: dict[str, list[Sample]],
    pause: float,
) -> dict[str, dict[Kind, float]]:
    """One GETBULK of each subtree, after a pause. Stock loads some tables during the pause."""
    before = {kind: agent.cpu_seconds() for kind, agent in agents.items()}
    time.sleep(pause)
    costs = {"": {kind: agent.cpu_seconds() - before[kind] for kind, agent in agents.items()}}
    for subtree, (sample, *_) in samples.items():
        request = get_bulk(sample.previous, repetitions=min(REPETITIONS, 1 + sample.following))
        costs[subtree] = {kind: probe.once(request) for kind, probe in probes.items()}
    return costs


def _sweep(draw: Draw, seed: int, pause: float) -> tuple[Costs, dict[str, dict[Kind, float]]]:
    with _furnished(draw) as host, machine.on_one_core():
        with contextlib.ExitStack() as stack:
            ports = {kind: host.free_port() for kind in AGENTS}
            agents = {}
            for kind, port in ports.items():
                config = (
                    f"agentaddress udp:127.0.0.1:{port},tcp:127.0.0.1:{port},udp6:[::1]:{port}\n"
                )
                config += (FEATURES + CONTEXTS) * (kind == "mirror") + draw.objects()
                agents[kind] = stack.enter_context(
                    Subject(host, kind, config, access=draw.access())
                )

            def probes(way: Way, kinds: Sequence[Kind] = AGENTS) -> dict[Kind, Probe]:
                return {
                    k: stack.enter_context(Probe(host, [agents[k]], ports[k], way)) for k in kinds
                }

            ours = agents["mirror"]
            samples = draw_samples(ours, ours, seed)
            costs: Costs = {}
            for name, way in WAYS.items():
                costs |= _measure(name, probes(way), samples)
            inside = probes(Way(community=f"public@{TENANT}".encode()), ["mirror"])
            costs |= _measure("a context", inside, draw_samples(ours, context(ours, TENANT), seed))
            cold = _cold(probes(Way()), agents, samples, pause) if pause else {}
        return costs | _through_agentx(host, draw, samples), cold


def _worst_of_each(ranks: dict[Item, float], above: float) -> list[Item]:
    worst: dict[str, Item] = {}
    for item in sorted(ranks, key=ranks.__getitem__, reverse=True):
        if ranks[item] > above:
            worst.setdefault(item.subtree, item)
    return list(worst.values())


def growing_too_fast(small: Costs, large: Costs) -> list[Item]:
    """The ways in share a subtree's code, so their median is surer than any one."""
    ratios = defaultdict(list)
    for item in large.keys() & small.keys():
        ratios[item[:2]].append((large[item]["mirror"] / small[item]["mirror"], item))
    medians = (sorted(ways)[(len(ways) - 1) // 2] for ways in ratios.values())
    return _worst_of_each({item: ratio for ratio, item in medians}, GROWTH_LIMIT)


def dearer_than_stock(small: Costs, large: Costs) -> list[Item]:
    ratios: dict[Item, float] = defaultdict(float)
    for item, costs in (*small.items(), *large.items()):
        if "stock" in costs:
            ratios[item] = max(ratios[item], costs["mirror"] / costs["stock"])
    return _worst_of_each(ratios, ALIKE)


def sweep(lab: Lab) -> Result:
    seed, size = lab.size.seed, lab.size.of_links(0.1)
    draws = Draw.of(seed, size / SCALE), Draw.of(seed, size)
    small, _ = _sweep(draws[0], seed, 0)
    large, cold = _sweep(draws[1], seed, lab.size.watch)
    result = Result(
        f"Seed {seed}: {draws[1]}, and a small host with a tenth of each. "
        f"{len({item.subtree for item in large})} subtrees, in {len(large):,} ways"
    )

    def show(heading: str, items: Sequence[Item]) -> None:
        columns = ("Small", "Stock, small", "Large", "Stock, large")
        table = result.table({heading: "", "By": "", "Over": "", **dict.fromkeys(columns, "s")})
        for item in items:
            cells = (host.get(item, {}).get(k, "") for host in (small, large) for k in AGENTS[::-1])
            table.add(*item, *cells)

    growing, dearer = growing_too_fast(small, large), dearer_than_stock(small, large)
    show("Dearest values", _worst_of_each({i: c["mirror"] for i, c in large.items()}, 0)[:DEAREST])
    show("Growing faster than n log n", growing)
    show("Dearer than in stock", dearer)

    stock, ours = (sum(costs[kind] for costs in cold.values()) for kind in AGENTS)
    table = result.table({"Dearest cold requests": "", "Mirror": "s", "Stock": "s"})
    pause = cold.pop("")
    for subtree in sorted(cold, key=lambda name: -cold[name]["mirror"])[:DEAREST]:
        table.add(subtree, cold[subtree]["mirror"], cold[subtree]["stock"])
    table.add(f"the pause of {lab.size.watch:.0f} s before them", pause["mirror"], pause["stock"])
    result.expect(
        Target("Subtrees that grow faster than n log n", len(growing), "", 0, relation="="),
        Target("Subtrees that are dearer than in stock", len(dearer), "", 0, relation="="),
        Target("CPU of a pause and a cold poll", ours, "s", stock, "stock's"),
    )
    return result
