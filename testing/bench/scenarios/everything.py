"""A host that is dense in everything at once, and everyone who polls it."""

import contextlib
import dataclasses
from collections.abc import Iterator

from harness import Host, Oid, mib
from harness.mounts import Mounts

from .. import health, loads
from .. import pollers as profiles
from ..hosts import DenseHost
from ..lab import Lab
from ..manager import Script, walk
from ..results import Cell, Result, Target
from ..subjects import TIME_LIMIT, CutOff, Kind, Subject, cut_off
from .processes import idle_processes
from .sockets import open_sockets

SLOW_SCRIPT = "extend slow /bin/sleep 3\n"
CONFIG = "includeAllDisks 10%\nproc snmpd\n" + SLOW_SCRIPT
WHOLE_AGENT = "Walk of the whole agent"


@dataclasses.dataclass(frozen=True)
class Crowd:
    """What a host holds besides its network."""

    sockets: int
    mounts: int
    processes: int

    def __str__(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in dataclasses.asdict(self).items())

    @contextlib.contextmanager
    def on(self, host: Host) -> Iterator[Mounts]:
        with (
            Mounts(host) as mounts,
            open_sockets(host, self.sockets, self.sockets // 10),
            idle_processes(host, self.processes),
        ):
            mounts.add(*(f"pod{number}" for number in range(self.mounts)))
            yield mounts


def _poll(lab: Lab, host: DenseHost, kind: Kind, result: Result) -> Cell:
    """Returns the worst wait of one more poller, which asks only for sysUpTime."""
    scripts = profiles.scripts() | {WHOLE_AGENT: Script([walk(Oid(".1.3"))], timeout=5, retries=1)}
    limit = 3 * TIME_LIMIT if kind == "mirror" else lab.size.stock_start_limit
    table = result.tables[0]
    # Debian's own command line leaves smux out.
    with (
        Subject(host, kind, CONFIG, limit, args=["-I", "-smux"]) as agent,
        Subject(lab.empty) as control,
        agent.managers(loads.bystander([mib.sysUpTime(0)])) as bystander,
        control.managers(loads.bystander([mib.sysUpTime(0)])) as beside,
    ):
        seen = dict(zip(scripts, agent.run_all(list(scripts.values()), limit), strict=True))
        worst, noise = (managers.stop()[0].sound().worst for managers in (bystander, beside))
        for name, tally in seen.items():
            took: Cell = cut_off(limit) if tally.cut_off else tally.seconds
            table.add(kind, name, tally.values, took, tally.worst, tally.late)
        if kind != "mirror":
            return worst
        stall, parked, timed_out = health.waiting(agent)
        result.table(
            {"Worst GET on an empty host": "s", "Parked": "", "Timed out": "", "Peak memory": "B"}
        ).add(noise, parked, timed_out, agent.memory("VmHWM"))
    failed = sum(tally.sound().late + tally.cut_off for tally in seen.values())
    result.expect(
        Target("Time-outs, and polls cut off", failed, "", 0, relation="="),
        Target("The main loop's longest stall", stall, "s", 0.020),
        Target("Another poller's worst GET", worst, "s", 0.020),
    )
    return worst


def everything(lab: Lab) -> Result:
    size = lab.size
    shape = dataclasses.replace(size.polled, routes=size.of_links(5))
    crowd = Crowd(sockets=size.of_links(20), mounts=size.of_links(1), processes=size.of_links(2))
    result = Result(f"{shape}, {crowd}; one mount hangs, and an extend takes 3 s")
    table = result.table(
        {"Agent": "", "Poller": "", "Values": "", "Time": "s", "Worst answer": "s", "Time-outs": ""}
    )
    host = lab.host(shape)
    worst: dict[Kind, Cell] = {}
    with crowd.on(host) as mounts:
        if "stock" in lab.kinds:
            try:
                worst["stock"] = _poll(lab, host, "stock", result)
            except CutOff:
                worst["stock"] = cut_off(size.stock_start_limit)
                table.add("stock", "Its first answer", "", worst["stock"], "", "")
        # Only now, since stock would not get past it.
        mounts.add_fuse("hung", mood="stopped", allow_other=True)
        worst["mirror"] = _poll(lab, host, "mirror", result)
    result.headline("Dense in everything", "Worst wait of a GET beside nine pollers", "s", worst)
    return result
