"""Stock, the mirror and node_exporter each read the same objects of a host, once."""

import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from harness import Host, Oid

from . import exporter
from .lab import Lab
from .machine import cpu_with_children
from .manager import Script, walk
from .results import Cell, Result, Unit
from .subjects import CutOff, Kind, Subject, cut_off
from .tools import BenchError

#: Prometheus's default time-out for a scrape.
TIME_LIMIT = 10
#: A quick poll is repeated, up to so many times within so many seconds.
MOST_ROUNDS, REPEAT_SECONDS = 5, 1.5
COLUMNS: dict[str, Unit] = {
    "One poll of": "",
    "Values": "",
    "Poll's time": "s",
    "Poll's CPU": "s",
    "Memory after it": "B",
}


class Poll(NamedTuple):
    values: Cell
    seconds: Cell
    cpu: Cell
    memory: Cell


@dataclass(frozen=True)
class Objects:
    """So many objects of one kind, and how each server is asked for them."""

    count: int
    roots: Sequence[Oid]
    collector: exporter.Collector
    config: str = ""


def _walk(host: Host, kind: Kind, objects: Objects) -> Poll:
    with Subject(host, kind, objects.config if kind == "mirror" else "", TIME_LIMIT) as agent:
        before = cpu_with_children(agent.pid)
        seen = agent.run(Script([walk(root) for root in objects.roots]), TIME_LIMIT)
        cpu = cpu_with_children(agent.pid) - before
        if seen.cut_off:
            raise TimeoutError
        if seen.errors or seen.values < objects.count * len(objects.roots):
            raise BenchError(f"{seen.values:,} values and {seen.errors} errors")
        return Poll(seen.values, seen.seconds, cpu, agent.memory())


def _scrape(host: Host, objects: Objects) -> Poll:
    with exporter.Exporter(host, objects.collector) as server:
        before = server.cpu_seconds()
        samples, seconds = server.scrape(TIME_LIMIT)
        cpu = server.cpu_seconds() - before
        if (seen := objects.collector.objects(samples)) < objects.count:
            raise BenchError(f"saw {seen:,} of {objects.count:,}")
        return Poll(len(samples), seconds, cpu, server.memory())


def _failed(why: str) -> Poll:
    return Poll("", why, why, "")


def _median(poll: Callable[[], Poll]) -> Poll:
    """By CPU time. One server's failure is a finding, and must not cost the others' figures."""
    polls: list[Poll] = []
    end = time.monotonic() + REPEAT_SECONDS
    try:
        while len(polls) < MOST_ROUNDS and time.monotonic() < end:
            polls.append(poll())
    except (CutOff, TimeoutError):
        return _failed(cut_off(TIME_LIMIT))
    except BenchError as error:
        return _failed(str(error).partition("\n")[0])
    return sorted(polls, key=lambda each: each.cpu)[len(polls) // 2]


def compare(
    lab: Lab, host: Host, objects: Objects, result: Result, stock_is_too_slow: bool = False
) -> dict[str, Cell]:
    """Adds a table to the result, and returns the CPU time of each server's poll."""
    polls = {"mirror": _median(functools.partial(_walk, host, "mirror", objects))}
    if "stock" in lab.kinds:
        stock = functools.partial(_walk, host, "stock", objects)
        polls = {
            "stock": _failed(cut_off(TIME_LIMIT)) if stock_is_too_slow else _median(stock),
            exporter.NAME: _median(functools.partial(_scrape, host, objects)),
        } | polls
    table = result.table(COLUMNS)
    for server, poll in polls.items():
        table.add(server, *poll)
    return {server: poll.cpu for server, poll in polls.items()}
