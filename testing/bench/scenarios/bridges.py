"""A hypervisor's bridges, with fifty addresses behind each port."""

import os
import subprocess
import time
from collections import Counter

from harness import Host, mib

from .. import health, loads
from ..lab import Lab
from ..manager import Script, walk
from ..results import Result, Target
from ..subjects import Subject
from ..tools import BenchError

#: The kernel allows 1,023.
PORTS_A_BRIDGE = 1000
ENTRIES_A_PORT = 50
FEW_PORTS = 200
ROUNDS = 3
BRIDGE_MIB = mib.mib2(17)
FDB_PORT = BRIDGE_MIB(7, 1, 2, 2, 1, 2)
FDB_TABLES = {
    "dot1qTpFdbTable": BRIDGE_MIB(7, 1, 2, 2),
    "dot1dTpFdbTable": BRIDGE_MIB(4, 3),
}
TABLES = {
    "ifTable": mib.ifTable,
    **FDB_TABLES,
    "dot1dBasePortTable": BRIDGE_MIB(1, 4),
    "dot1dStpPortTable": BRIDGE_MIB(2, 15),
}


def _address(number: int) -> str:
    """Scattered, as real ones are."""
    return (b"\x02\xaa" + (number * 0x9E3779B1 % 2**32).to_bytes(4)).hex(":")


def _add_ports(host: Host, ports: int) -> None:
    host.ip(f"link add br{n} type bridge" for n in range(-(-ports // PORTS_A_BRIDGE)))
    host.ip(
        f"link add p{n} master br{n // PORTS_A_BRIDGE} type veth peer name q{n}"
        for n in range(ports)
    )


def _put_entries(host: Host, ports: int, shift: int = 0, each: int = ENTRIES_A_PORT) -> None:
    """Add each entry, or with a shift move it to another port of its bridge."""
    lines = (
        f"fdb replace {_address(n)} dev p{n % ports ^ shift} master static\n"
        for n in range(ports * each)
    )
    host.run("bridge", "-batch", "-", stdin="".join(lines))


def _load(agent: Subject) -> float:
    """The time to the first value, for a manager that asks again after a genErr."""
    start = time.monotonic()
    while agent.run(Script([f"next {FDB_PORT}"])).errors:
        if time.monotonic() - start > health.SETTLE_LIMIT:
            raise BenchError("the forwarding entries do not load")
    return time.monotonic() - start


def _costs(agent: Subject) -> tuple[dict[str, float], Counter[str]]:
    """The tables take turns, so that a change in the machine's speed touches all alike."""
    cpu, values = dict.fromkeys(TABLES, 0.0), Counter[str]()
    for _ in range(ROUNDS):
        for name, root in TABLES.items():
            seen, spent = agent.cost(Script([walk(root)]))
            cpu[name] += spent
            values[name] = seen.sound().values
    return {name: cpu[name] / ROUNDS / values[name] for name in TABLES}, values


def _load_costs(entries_a_port: int) -> tuple[float, float]:
    """The CPU time of the agent's first load, and that of `bridge fdb show`."""
    with Host(ipv6=False) as host:
        _add_ports(host, FEW_PORTS)
        _put_entries(host, FEW_PORTS, each=entries_a_port)
        with Subject(host, config="netlinkBridges yes") as agent:
            health.settle(agent)
            before = agent.cpu_seconds()
            _load(agent)
            ours = agent.cpu_seconds() - before
        shown = subprocess.Popen(host.command(["bridge", "fdb", "show"]), stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(shown.pid, 0)
        if status:
            raise BenchError("`bridge fdb show` failed")
        return ours, used.ru_utime + used.ru_stime


def bridges(lab: Lab) -> Result:
    ports = lab.size.of_links(0.2)
    entries = ports * ENTRIES_A_PORT
    result = Result(f"{ports:,} bridge ports and {entries:,} forwarding entries")
    with Host(ipv6=False) as host:
        _add_ports(host, ports)
        _put_entries(host, ports)
        with Subject(host, config="netlinkBridges yes") as agent:
            health.settle(agent)
            before = agent.memory()
            with agent.managers(loads.bystander([mib.sysUpTime(0)])) as bystander:
                time.sleep(0.2)
                first_value = _load(agent)
                during_load = bystander.stop()[0].sound().worst
            health.settle(agent)
            held = agent.memory() - before
            rows = agent.run(Script([walk(FDB_PORT)])).sound().values
            # Database 0 repeats the others' entries.
            rows -= agent.run(Script([walk(FDB_PORT(0))])).sound().values
            costs, values = _costs(agent)
            with agent.managers(loads.bystander([mib.sysUpTime(0)])) as bystander:
                time.sleep(0.2)
                _put_entries(host, ports, shift=1)
                during_moves = bystander.stop()[0].sound().worst

    result.expect(
        Target("Rows of dot1qTpFdbTable", rows, "", entries, "the entries added", ">="),
        Target("Memory an entry", held / rows, "B", 64),
        *(
            Target(f"CPU a value of {name}", costs[name], "s", costs["ifTable"], "ifTable's")
            for name in FDB_TABLES
        ),
        Target("Worst GET during the first load", during_load, "s", 0.020),
        Target("Worst GET while every entry moves", during_moves, "s", 0.020),
    )
    ours, theirs = _load_costs(entries // FEW_PORTS)
    measure = f"CPU of the first load, on {FEW_PORTS} ports"
    result.expect(Target(measure, ours, "s", theirs, "`bridge fdb show`"))
    figures = result.table({"Table": "", "Values": "", "CPU a value": "s"})
    for name in TABLES:
        figures.add(name, values[name], costs[name])
    result.table({"First value of the forwarding table": "s"}).add(first_value)
    return result
