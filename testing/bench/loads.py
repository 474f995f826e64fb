"""Changes made to a host while it is measured, and the GETs that watch the agent meanwhile."""

import contextlib
import itertools
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from harness import Oid, mib

from .hosts import DenseHost
from .manager import Script, Tally, get
from .results import Result, Target
from .tools import ROUTEGEN, BenchError


@dataclass
class Pace:
    """How many changes a second a load has really made. Known once it has ended."""

    wanted: float
    reached: float = 0

    def target(self, what: str) -> Target:
        """A load that fell short would flatter the agent."""
        return Target(f"Load: {what}", self.reached, "/s", 0.95 * self.wanted, "95% of plan", ">=")


@contextlib.contextmanager
def ip_rounds(
    host: DenseHost, commands: Callable[[int], Iterable[str]], rate: int, changes_a_round: int
) -> Iterator[Pace]:
    """Run `commands(0)`, `commands(1)` and so on, at `rate` changes a second."""
    pace, done = Pace(rate), threading.Event()

    def work() -> None:
        start = time.monotonic()
        for rounds in itertools.count(1):
            host.ip(commands(rounds - 1))
            if done.wait(start + rounds * changes_a_round / rate - time.monotonic()):
                pace.reached = min(rate, rounds * changes_a_round / (time.monotonic() - start))
                return

    with ThreadPoolExecutor(1) as executor:
        worker = executor.submit(work)
        try:
            yield pace
        finally:
            done.set()
            worker.result()


@contextlib.contextmanager
def route_churn(host: DenseHost, rate: int) -> Iterator[Pace]:
    """Delete and restore the routes through the first link."""
    pace, start = Pace(rate), time.monotonic()
    argv = [str(ROUTEGEN), "churn", *host.route_block(0), str(rate)]
    with host.spawn(*argv, stdout=subprocess.PIPE) as generator:
        try:
            yield pace
        finally:
            generator.terminate()
            changes = generator.communicate()[0]
    if generator.returncode:
        raise BenchError(f"routegen ended with {generator.returncode}")
    pace.reached = int(changes) / (time.monotonic() - start)


def probe(oids: Iterable[Oid], rate: float = 200) -> Script:
    """Steady GETs. One that takes over a second is lost."""
    return Script([get(oid) for oid in oids], timeout=1, rate=rate, repeat=True)


def bystander(oids: Iterable[Oid]) -> Script:
    """Steady GETs that wait however long it takes, so that the worst is the whole of a stall."""
    return Script([get(oid) for oid in oids], rate=200, repeat=True)


def link_and_address(host: DenseHost) -> list[Oid]:
    last = host.shape.links - 1
    return [mib.ifOperStatus(host.index(f"v{last}")), mib.ipAdEntIfIndex(str(host.address(last)))]


def churn_probes(host: DenseHost) -> list[Script]:
    """GETs of a link, an address and a route; and, beside them, GETs of counters."""
    subnet = host.address(host.shape.links - 1) - 1
    route = mib.ipCidrRouteIfIndex(str(subnet), "255.255.255.240", 0, "0.0.0.0")
    links = range(0, host.shape.links, max(1, host.shape.links // 100))
    counters = [mib.ifHCInOctets(host.index(f"v{link}")) for link in links]
    return [probe([*link_and_address(host), route]), probe(counters, rate=10)]


def judge_churn_probes(result: Result, mixed: Tally, counters: Tally) -> None:
    result.expect(
        Target("Requests lost", mixed.sound().lost + counters.sound().lost, "", 0, relation="="),
        Target("GET, 99.9th percentile", mixed.p999, "s", 0.020),
        Target("GET, worst", mixed.worst, "s", 0.150),
        Target("Counter GET, worst", counters.worst, "s", 0.150),
    )
