"""Many network namespaces as contexts, beside one stock snmpd in each."""

import contextlib
import re
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Agent, Oid, mib
from harness import node as mibs
from harness.node import ALL_CONTEXTS, Node

from .. import health, loads
from ..lab import Lab
from ..manager import V2C, V3, Script, get, put, walk
from ..results import Result, Target
from ..subjects import Subject, idle_as_on_empty_host, idle_cpu
from ..tools import BenchError

CONFIG = "netlinkNamespaces named\n"
#: What a monitoring system reads of a router.
POLL = Script(
    [
        get(mib.sysUpTime(0)),
        *map(walk, (mib.ifTable, mib.ifXTable, mib.ipAddressTable, mib.inetCidrRouteTable)),
        walk(mib.ipNetToPhysicalTable),
        walk(mib.mib2(4, 31, 1)),
    ]
)
STOCK_AGENTS, CREATIONS, ROUNDS = 50, 100, 9
#: Samples are freed ten seconds after their last use; this allows twice that.
FREED_AFTER = 20
#: What two measurements of one cost may differ by.
ALIKE = 1.1


def _enter(pod: int) -> list[str]:
    """Quicker than `ip -n`, which copies the mount of every namespace."""
    return ["nsenter", f"--net=/run/netns/pod{pod}"]


def _add_pods(host: Node, count: int) -> None:
    """Each has lo, a veth to the host and another link, with addresses and a default route."""
    host.ip(f"netns add pod{pod}" for pod in range(count))
    host.ip(f"link add v{pod} up type veth peer name eth0 netns pod{pod}" for pod in range(count))
    for pod in range(count):
        network = f"10.{pod // 256}.{pod % 256}"
        inside = [
            "link add svc0 up type ifb",
            *(f"link set {name} up" for name in ("lo", "eth0")),
            f"addr add {network}.2/24 dev eth0",
            f"route add default via {network}.1",
            f"neigh add {network}.1 lladdr 2:0:0:0:0:1 dev eth0",
        ]
        host.run(*_enter(pod), "ip", "-batch", "-", stdin="\n".join(inside))


def _threads(pid: int) -> int:
    return len(list(Path(f"/proc/{pid}/task").iterdir()))


def _own_memory(pid: int | None) -> int:
    """Shared pages count in part, as they must where many processes are compared with one."""
    sizes = re.findall(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
    return int(sizes[0]) * 1024


def _opener_cpu(host: Node) -> float:
    times = (Path(f"/proc/{pid}/schedstat").read_text().split()[0] for pid in host.openers())
    return sum(map(int, times)) / 1e9


def _default_costs(agents: list[Subject]) -> list[float]:
    """The agents take turns, so that a change in the machine's speed touches all alike."""
    script = Script([get(mib.ifOperStatus(1))] * 2000 + [walk(mib.ifDescr, limit=500)] * 20)
    rounds = [[agent.cost(script)[1] for agent in agents] for _ in range(ROUNDS)]
    return [statistics.median(costs) for costs in zip(*rounds, strict=True)]


def _poll(agent: Subject, pod: int) -> float:
    seen = agent.run(POLL, credentials=[f"public@pod{pod}"]).sound()
    if seen.values < 3 * 40:
        raise BenchError(f"only {seen.values} values of pod{pod}")
    return seen.seconds


@contextlib.contextmanager
def _stock_in_each(host: Node, count: int) -> Iterator[list[Agent]]:
    with contextlib.ExitStack() as stack:
        yield [
            stack.enter_context(Subject.launch(host, "stock", wrapper=_enter(pod)))
            for pod in range(count)
        ]


def contexts(lab: Lab) -> Result:
    count = lab.size.of_links(0.2)
    few = min(count, STOCK_AGENTS)
    result = Result(f"{count:,} named namespaces of three links each, served under -u nobody")
    with Node() as host:
        _add_pods(host, count)
        with (
            Subject(host, config=CONFIG, access=ALL_CONTEXTS, user="nobody") as agent,
            Subject(host, access=ALL_CONTEXTS, user="nobody") as without,
            Subject(lab.empty) as empty,
        ):
            health.settle(agent)
            unpolled = agent.memory("RssAnon")
            for_names = (unpolled - without.memory("RssAnon")) / count
            with (
                agent.managers(loads.bystander([mib.sysUpTime(0)])) as bystander,
                empty.managers(loads.bystander([mib.sysUpTime(0)])) as beside,
            ):
                cpu = agent.cpu_seconds() + _opener_cpu(host)
                polls = [_poll(agent, pod) for pod in range(count)]
                cpu = agent.cpu_seconds() + _opener_cpu(host) - cpu
                worst, noise = (one.stop()[0].sound().worst for one in (bystander, beside))
            polled, threads = agent.memory("RssAnon"), _threads(agent.pid)
            whole = sum(map(_own_memory, [agent.pid, *host.openers(), *host.keepers()]))
            with_contexts, plain = _default_costs([agent, without])
            at_rest = time.monotonic() + FREED_AFTER
            with (
                Subject(host, config=CONFIG, access=ALL_CONTEXTS, user="nobody") as fresh,
                _stock_in_each(host, few) as stocks,
            ):
                time.sleep(max(0, at_rest - time.monotonic()))
                idle, after, idle_empty, *shares = idle_cpu(
                    [fresh, agent, empty, *stocks], lab.size.watch
                )
                stock_memory = statistics.mean(_own_memory(one.pid) for one in stocks)

    each = result.table({"For each namespace": "", "Memory": "B", "Idle CPU": "%"})
    each.add(f"a stock snmpd in each of {few}", stock_memory, statistics.mean(shares))
    each.add(f"one agent and its opener, all {count:,} polled", whole / count, after / count)
    result.table({"Median poll of a context": "s", "Its CPU, with the opener's": "s"}).add(
        statistics.median(polls), cpu / count
    )
    result.table({"Worst GET": "s", "On an empty host": "s"}).add(worst, noise)
    result.expect(
        idle_as_on_empty_host("Idle CPU, before any poll", idle, idle_empty),
        idle_as_on_empty_host("Idle CPU, after polls of all", after, idle_empty),
        Target("Memory for a namespace that is not polled", for_names, "B", 1000),
        Target("Memory for one that is", (polled - unpolled) / count, "B", 64_000),
        Target("CPU of a poll of a context", cpu / count, "s", 0.002),
        Target("Threads", threads, "", 16),
        Target("Polls of the default context", with_contexts, "s", ALIKE * plain, "as without"),
        Target("Another poller's worst GET", worst, "s", 0.020),
    )
    return result


def creation(_: Lab) -> Result:
    result = Result(f"{CREATIONS} namespaces are created, read and destroyed, one after another")
    rows = [mibs.nsContextRowStatus(mibs.index_of(f"made{n}")) for n in range(CREATIONS)]
    steps: dict[str, Callable[[Oid], str]] = {
        "Create": lambda row: put(row, mibs.CREATE_AND_GO),
        "Retrieve": get,
        "Remove": lambda row: put(row, mibs.DESTROY),
    }
    table = result.table({"Median of": "", **dict.fromkeys(steps, "s")})
    config = f"{CONFIG}netlinkCreateNamespaces {CREATIONS}\n"
    # An earlier line for the user wins over the subject's own, which only reads.
    access = f"{ALL_CONTEXTS}rwuser {V3[0]} priv .1 *\n"
    with Node() as host, Subject(host, config=config, access=access, user="nobody") as agent:
        for version, credentials in (("v2c", V2C), ("v3 authPriv", V3)):
            medians = []
            for name, step in steps.items():
                script = Script([step(row) for row in rows])
                medians.append(agent.run(script, credentials=credentials).sound().median)
                if len(host.names()) != (0 if name == "Remove" else CREATIONS):
                    raise BenchError(f"{len(host.names())} namespaces after {name}")
            table.add(version, *medians)
    return result
