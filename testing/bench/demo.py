"""Stock and patched snmpd side by side, on a dense host that is thrown away afterwards."""

import contextlib
import signal
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

from compare import Evidence, Walk, judge
from harness import STOCK, HostError, Oid, SnmpError, mib, snmp

from . import loads, report
from .hosts import DenseHost, Shape
from .manager import Script, get
from .report import quantity
from .scenarios.everything import SLOW_SCRIPT, Crowd
from .subjects import Kind, Subject, cut_off, idle_cpu
from .tools import BenchError

SHAPE = Shape(3000, routes=50_000)
CROWD = Crowd(sockets=10_000, mounts=2000, processes=2000)
#: Two of stock's reloads.
WATCH = 7
TIME_LIMIT = 10
#: Those that stock cannot finish come last, since it stays busy after it is cut off.
WALKS = (
    *(mib.ifTable, mib.ifXTable, mib.ipAddressTable),
    *(mib.hrStorageDescr, mib.tcpConnState, mib.inetCidrRouteIfIndex, mib.ipAddrTable),
)
SLOW_ANSWERS = {
    "processes are read": mib.hrSWRunTable(1, 2, 1),
    "a script takes 3 s": Oid(".1.3.6.1.4.1.8072.1.3.2.3.1.4")(4, b"slow"),
}
CUT_OFF_STATUS = 124  # From timeout(1).

Column = dict[str, str]
#: Whether two walks agree, or None if there is no telling; and the same in words.
Verdict = tuple[bool | None, str]


class Walked(NamedTuple):
    values: Walk
    #: None if the walk was cut off.
    seconds: float | None


def progress(text: str) -> None:
    print(f"{text} ...", flush=True)


def at_rest(agent: Subject) -> Column:
    (idle,) = idle_cpu([agent], WATCH)
    gets = agent.run(Script([get(mib.sysUpTime(0))], rate=100, repeat=True), WATCH).sound()
    return {
        "Start to first answer": quantity(agent.start_time, "s"),
        "Idle CPU": quantity(idle, "%"),
        "Worst GET": quantity(gets.worst, "s"),
    }


def while_another_waits(agent: Subject) -> Column:
    column = {}
    for case, oid in SLOW_ANSWERS.items():
        with agent.managers(loads.bystander([mib.sysUpTime(0)])) as bystander:
            time.sleep(0.2)
            agent.run(Script([get(oid)])).sound()
            time.sleep(0.2)
            column[f"Worst GET while {case}"] = quantity(bystander.stop()[0].sound().worst, "s")
    return column


def bulk_walk(address: str, root: Oid) -> Walked:
    """Over a Unix socket, so that the walk does not move the counters of `lo` that it reads."""
    client = [str(STOCK.program("snmpbulkwalk")), *snmp.PLAIN_OUTPUT, *snmp.V2C, "-Cr25", "-t60"]
    # Line by line, so that a walk that is cut off leaves what it had.
    limited = ["timeout", str(TIME_LIMIT), "stdbuf", "-oL"]
    start = time.monotonic()
    done = subprocess.run(
        [*limited, *client, address, str(root)],
        capture_output=True,
        text=True,
        env=snmp.ENVIRONMENT,
        check=False,
    )
    seconds = time.monotonic() - start
    if done.returncode not in (0, CUT_OFF_STATUS):
        raise BenchError(f"snmpbulkwalk of {mib.name(root)}: {done.stderr}")
    whole_lines = done.stdout.rpartition("\n")[0]
    return Walked(dict(snmp.parse_varbinds(whole_lines)), None if done.returncode else seconds)


def agreement(host: DenseHost, stock: Walked, patched: Walked, age: float) -> Verdict:
    if patched.seconds is None:
        return False, "NO: patched was cut off"
    ours = patched.values
    if stock.seconds is None:
        if not stock.values:
            return None, "stock gave nothing to compare"
        reached = max(stock.values)
        ours = {oid: value for oid, value in ours.items() if oid <= reached}
    if wrong := judge(Evidence(host, stock.values, ours, age)).unexpected:
        return False, f"NO: {len(wrong):,} differ, such as {wrong[0]}"
    share = "all" if stock.seconds else "the first"
    return True, f"yes, {share} {len(ours):,} values"


def main() -> int:
    born = time.monotonic()
    kinds: tuple[Kind, ...] = ("mirror", "stock")
    agents: dict[Kind, Subject] = {}
    columns: dict[Kind, Column] = {}
    verdicts: dict[str, Verdict] = {}
    progress(f"Making a network namespace with {SHAPE}, {CROWD}")
    with DenseHost(SHAPE) as host, CROWD.on(host), contextlib.ExitStack() as stack:
        sockets = f"unix:{stack.enter_context(tempfile.TemporaryDirectory())}"
        for kind in kinds:
            progress(f"Starting {'stock' if kind == 'stock' else 'patched'} snmpd, and watching it")
            agents[kind] = stack.enter_context(
                Subject(host, kind, f"{SLOW_SCRIPT}agentaddress {sockets}/{kind}")
            )
            columns[kind] = at_rest(agents[kind]) | while_another_waits(agents[kind])
        # Let both agents' cached counters catch up with those GETs.
        time.sleep(4)
        for root in WALKS:
            progress(f"Walking {mib.name(root)} with snmpbulkwalk")
            row = f"Walk {mib.name(root)}"
            walks = {kind: bulk_walk(f"{sockets}/{kind}", root) for kind in kinds}
            for kind, (_, seconds) in walks.items():
                columns[kind][row] = quantity(seconds or cut_off(TIME_LIMIT), "s")
            verdicts[row] = agreement(
                host, walks["stock"], walks["mirror"], time.monotonic() - born
            )
        for kind in kinds:
            columns[kind]["Memory"] = quantity(agents[kind].memory(), "B")

    rows = [
        [row, stock, columns["mirror"][row], verdicts[row][1] if row in verdicts else ""]
        for row, stock in columns["stock"].items()
    ]
    print("\n" + report.grid(("", "Stock", "Patched", "Walks agree"), rows))
    print("\nTime stamps are held to each agent's own age; see docs/differences.md.")
    compared = [agrees for agrees, _ in verdicts.values() if agrees is not None]
    if not compared:
        raise BenchError("stock answered no walk in time; try again when the machine is less busy")
    return 0 if all(compared) else 1


if __name__ == "__main__":
    # Unwind as for Ctrl-C, so that no agent is left running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except (AssertionError, BenchError, HostError, SnmpError, FileNotFoundError) as failure:
        sys.exit(f"demo: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
