"""How soon the tables are right again once a fault has ended."""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from churn import health, shim
from churn.background import Churn, no_more_descriptors, stopped
from harness import Oid, mib, wait_until

from ..hosts import DenseHost
from ..lab import Lab
from ..results import Cell, Result, Target
from ..subjects import Subject
from ..tools import BenchError, scratch_directory

TIME_LIMIT = 15
#: Long enough for the agent to try, fail, and back off.
SHORTAGE = 2
BURST = 3000


@dataclass
class Faults:
    """Each method is a fault that lasts while its `with` block changes the host."""

    host: DenseHost
    agent: Subject
    shim: shim.Shim

    def storm(self, rounds: int, link: int = 0) -> list[str]:
        """Events of links, addresses and routes, which leave nothing behind."""
        return [
            *(f"link set v{link} mtu {mtu}" for mtu in (1400, 1500)),
            *(f"addr {verb} 198.51.{link}.1/24 dev v{link}" for verb in ("add", "del")),
        ] * rounds

    @contextlib.contextmanager
    def overrun(self) -> Iterator[None]:
        with stopped(self.agent):
            self.host.ip(self.storm(200))
            yield

    @contextlib.contextmanager
    def blocked(self) -> Iterator[None]:
        with stopped(self.agent):
            self.host.ip(self.storm(5000))
            yield

    @contextlib.contextmanager
    def churn(self) -> Iterator[None]:
        with Churn(self.host, self.storm(20, link=2)):
            with self.overrun():
                yield
            time.sleep(SHORTAGE)

    @contextlib.contextmanager
    def no_memory(self) -> Iterator[None]:
        with self.shim.during("out-of-memory"):
            with self.overrun():
                yield
            time.sleep(SHORTAGE)

    @contextlib.contextmanager
    def no_descriptors(self) -> Iterator[None]:
        with no_more_descriptors(self.agent):
            with self.overrun():
                yield
            time.sleep(SHORTAGE)


FAULTS: dict[str, Callable[[Faults], contextlib.AbstractContextManager[None]]] = {
    "An overrun": Faults.overrun,
    "A blocked main loop": Faults.blocked,
    "Churn that disturbs the dumps": Faults.churn,
    "No memory": Faults.no_memory,
    "No descriptors": Faults.no_descriptors,
}


def _add_marker(host: DenseHost, number: int) -> list[Oid]:
    """Makes a link with an address and a route, and returns an instance of each."""
    host.ip(f"link add marker up type ifb\naddr add 203.0.{number}.1/24 dev marker")
    return [
        mib.ifName(host.index("marker")),
        mib.ipAdEntIfIndex(f"203.0.{number}.1"),
        mib.ipRouteIfIndex(f"203.0.{number}.0"),
    ]


def _time_until_right(agent: Subject, gone: list[Oid], made: list[Oid]) -> Cell:
    start = time.monotonic()
    while time.monotonic() - start < TIME_LIMIT:
        if (
            mib.RESYNCING not in health.by_store(agent, mib.mirrorStoreState).values()
            and all(agent.value(oid) is None for oid in gone)
            and all(agent.value(oid) is not None for oid in made)
        ):
            return time.monotonic() - start
    return f"wrong after {TIME_LIMIT} s"


def _burst(faults: Faults, result: Result) -> None:
    """No fault at all, as long as the subscription thread keeps up."""
    host, agent = faults.host, faults.agent
    with faults.shim.main_thread_held(host, agent):
        host.ip([f"link set v0 mtu {mtu}" for mtu in (1400, 1500)] * (BURST // 2))
    health.comes_into_sync(agent)
    name = f"Overruns from {BURST:,} link events while the main thread is held"
    result.expect(Target(name, health.total(agent, mib.mirrorStoreOverruns), "", 0, relation="="))


def _measure(faults: Faults, result: Result) -> None:
    host, agent = faults.host, faults.agent
    limit = 2 + host.time_dump("link")
    made = _add_marker(host, 0)
    for number, (name, fault) in enumerate(FAULTS.items(), 1):
        wait_until(functools.partial(agent.value, made[-1]), "the marker")
        overruns = health.total(agent, mib.mirrorStoreOverruns)
        with fault(faults):
            host.ip("link del marker")
            gone, made = made, _add_marker(host, number)
        waited = _time_until_right(agent, gone, made)
        if health.total(agent, mib.mirrorStoreOverruns) == overruns:
            raise BenchError(f"{name}: no event was lost, so there was nothing to recover")
        result.expect(Target(name, waited, "s", limit, "2 s + `ip link`"))
    host.ip("link del marker")


def recovery(lab: Lab) -> Result:
    host = lab.host(lab.size.dense)
    result = Result(f"{host.shape}; from the end of a fault until the tables are right")
    with scratch_directory() as scratch:
        directory = Path(scratch)
        faulty = shim.Shim(shim.build(directory), directory)
        faulty.set("small-buffers")
        config = "netlinkRoutes always\ninterface_fadeout 0"
        # Only its own user may be sure of the right to lower its limit on descriptors.
        with Subject(host, config=config, env=faulty.env, user=None) as agent:
            _burst(faults := Faults(host, agent, faulty), result)
            _measure(faults, result)
    return result
