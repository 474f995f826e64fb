"""Whole polls, as monitoring systems make them."""

import dataclasses
import itertools
import time

from harness import Host, Oid, mib

from .. import loads
from .. import pollers as profiles
from ..hosts import veth_pairs
from ..lab import Lab
from ..manager import V2C, V3, Script, Tally, walk
from ..results import Cell, Result, Target
from ..subjects import TIME_LIMIT, CutOff, Kind, Subject, cut_off

FLAP_GROUP = 2


def _loopback_bytes(host: Host) -> int:
    return int(host.read("/sys/class/net/lo/statistics/tx_bytes"))


def pollers(lab: Lab) -> Result:
    host = lab.host(lab.size.polled)
    result = Result(f"{host.shape}; each poller's discovery and poll, on a fresh agent")
    table = result.table(
        {
            "Poller": "",
            "SNMP": "",
            "Values": "",
            "Time": "s",
            "Median answer": "s",
            "Worst answer": "s",
            "In time": "%",
            "Agent CPU": "s",
            "Memory": "B",
            "On the wire": "B",
        }
    )
    whole_agent = Script([walk(Oid(".1.3"))], timeout=1, retries=5)
    for name, script in (profiles.scripts() | {"Walk of the whole agent": whole_agent}).items():
        late, finished = 0, True
        for version, credentials in (("v2c", V2C), ("v3", V3)):
            with Subject(host) as agent:
                before = _loopback_bytes(host)
                seen, cpu = agent.cost(script, TIME_LIMIT, credentials)
                table.add(
                    name,
                    version,
                    seen.sound().values,
                    cut_off(TIME_LIMIT) if seen.cut_off else seen.seconds,
                    seen.median,
                    seen.worst,
                    1 - seen.late / seen.requests,
                    cpu,
                    agent.memory(),
                    _loopback_bytes(host) - before,
                )
            if seen.late:
                print(f"  {name}, {version}: slowest after {mib.name(Oid(seen.worst_oid))}")
            late += seen.late
            finished &= not seen.cut_off
        value: Cell = late if finished else cut_off(TIME_LIMIT)
        result.expect(Target(f"{name}: time-outs and retries", value, "", 0, relation="="))
    return result


def _start_limit(lab: Lab, kind: Kind) -> float:
    return TIME_LIMIT if kind == "mirror" else lab.size.stock_start_limit


def _crowd(lab: Lab, kind: Kind, seconds: float) -> tuple[list[Tally], float, loads.Pace]:
    """Twelve pollers at once, while spare links go down and up. Also returns the agent's CPU."""
    host = lab.host(lab.size.polled)
    scripts = itertools.islice(itertools.cycle(profiles.scripts().values()), 12)

    def flap(turn: int) -> list[str]:
        state = "up" if turn // 5 % 2 else "down"
        return [f"link set f{2 * (turn % 5 * 10 + n)} {state}" for n in range(10)]

    host.ip(veth_pairs("f", range(100), FLAP_GROUP))
    try:
        with (
            Subject(host, kind, time_limit=_start_limit(lab, kind)) as agent,
            loads.ip_rounds(host, flap, rate=100, changes_a_round=10) as pace,
            agent.managers(*(dataclasses.replace(s, repeat=True) for s in scripts)) as crowd,
        ):
            before = agent.cpu_seconds()
            time.sleep(seconds)
            share = (agent.cpu_seconds() - before) / seconds
            return crowd.stop(), share, pace
    finally:
        host.ip(f"link del group {FLAP_GROUP}")


def managers(lab: Lab) -> Result:
    result = Result(f"{lab.size.polled}; 12 pollers at once, 100 link changes a second")
    table = result.table(
        {
            "Agent": "",
            "Run": "s",
            "Polls": "",
            "Polls in time": "%",
            "Values": "/s",
            "Worst answer": "s",
            "Agent CPU": "%",
        }
    )
    for kind in lab.kinds:
        seconds = lab.size.seconds / (1 if kind == "mirror" else 6)
        try:
            seen, cpu, pace = _crowd(lab, kind, seconds)
        except CutOff:
            if kind == "mirror":
                raise
            table.add(kind, cut_off(_start_limit(lab, kind)), "", "", "", "", "")
            continue
        polls = sum(tally.sound().polls for tally in seen)
        in_time: Cell = (
            sum(tally.polls_in_time for tally in seen) / polls if polls else "none finished"
        )
        values = sum(tally.values for tally in seen) / seconds
        table.add(kind, seconds, polls, in_time, values, max(tally.worst for tally in seen), cpu)
    result.expect(
        pace.target("link changes"),
        Target("Polls answered in time", in_time, "%", 1, relation="="),
    )
    return result
