"""Scripts that are slow, hang or flood, beside a poller that wants none of them."""

import contextlib
import fcntl
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Oid, mib

from .. import health, loads
from ..hosts import GROUP, DenseHost, Shape
from ..lab import Lab
from ..manager import Script, get, walk
from ..results import Result, Target
from ..subjects import Kind, Subject
from ..tools import scratch_directory
from .traps import LINK_DOWN

RESULT = Oid(".1.3.6.1.4.1.8072.1.3.2.3.1.4")
PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999.9999")
#: A SET of it writes no persistent file, which would be a stall of its own.
CLEAR_CACHE = Oid(".1.3.6.1.4.1.2021.100.10.0")
PASS, PERSIST, HUNG_PASS, HUNG_PERSIST, QUICK_PERSIST = (PLAYPEN(n) for n in range(1, 6))
SIDE_BY_SIDE, FLOODS, QUICK_VALUES, QUICK_RUNS = 16, 4, 5000, 500
SLOW_SECONDS = 2

#: Its first argument says what it does before each answer; with no more it is a helper.
SCRIPT = f"""
cd "$(dirname "$0")"
pause() {{ sleep {SLOW_SECONDS}; }}
slow() {{ echo >>runs; pause; }}
flood() {{ exec yes; }}
hang() {{ flock -s gate true; }}
if [ $# -gt 1 ]; then $1; printf '%s\\n' "$3" integer 1; exit; fi
while read -r verb; do
    case $verb in
    PING) echo PONG; continue ;;
    get) read -r oid ;;
    getnext) read -r oid; row=$((row + 1)); oid={QUICK_PERSIST}.$row ;;
    *) read -r oid; read -r value; $1; echo DONE; continue ;;
    esac
    $1; printf '%s\\n' $oid integer 1
done
"""


def _result(name: str) -> Oid:
    return RESULT(len(name), name.encode())


def _configuration(directory: Path) -> str:
    """Each line gets a file of its own, since lines that share a program take turns."""
    lines = [
        (f"pass {PASS}", "slow"),
        (f"pass_persist {PERSIST}", "slow"),
        (f"pass {HUNG_PASS}", "hang"),
        (f"pass_persist {HUNG_PERSIST}", "hang"),
        (f"pass_persist {QUICK_PERSIST}", "true"),
        ("extend once", "slow once"),
        ("extend hung", "hang once"),
        ("extend -cacheTime -1 quick", "true once"),
        *((f"extend slow{n}", "pause once") for n in range(SIDE_BY_SIDE)),
        *((f"extend -cacheTime -1 flood{n}", "flood once") for n in range(FLOODS)),
    ]
    config = ""
    for number, (directive, arguments) in enumerate(lines):
        (script := directory / f"script{number}").write_text(SCRIPT)
        config += f"{directive} /bin/sh {script} {arguments}\n"
    return config


def _trap_delay(host: DenseHost, sink: socket.socket, link: int) -> float:
    """From before `ip` starts, so a little too long."""
    sink.setblocking(False)
    with contextlib.suppress(BlockingIOError):
        while sink.recv(2048):
            pass
    sink.settimeout(2 * SLOW_SECONDS)
    start = time.monotonic()
    with host.spawn("ip", "link", "set", f"v{link}", "down"):
        while LINK_DOWN not in sink.recv(2048):
            pass
        return time.monotonic() - start


def _side_by_side(agent: Subject, _: Path, result: Result, meanwhile: Callable[[], None]) -> None:
    asking = (Script([get(_result(f"slow{n}"))]) for n in range(SIDE_BY_SIDE))
    with agent.managers(*asking) as managers:
        meanwhile()
        worst = max(tally.sound().worst for tally in managers.wait())
    name = f"{SIDE_BY_SIDE} scripts of {SLOW_SECONDS} s, asked for together"
    result.expect(Target(name, worst, "s", 1.25 * SLOW_SECONDS))


def _retransmitted(
    agent: Subject, directory: Path, result: Result, meanwhile: Callable[[], None]
) -> None:
    oids = (_result("once"), PASS(1), PERSIST(1))
    with agent.managers(*(Script([get(oid)], timeout=0.3, retries=20) for oid in oids)) as managers:
        meanwhile()
        answered = sum(tally.sound().values for tally in managers.wait())
    # A second run would follow the first.
    time.sleep(0.5)
    runs = len((directory / "runs").read_text())
    result.expect(
        Target("Answers to 3 requests, each sent again every 0.3 s", answered, "", 3, relation="="),
        Target("Runs for them", runs, "", 3, relation="="),
    )


def _hung(agent: Subject, directory: Path, _: Result, meanwhile: Callable[[], None]) -> None:
    oids = (_result("hung"), HUNG_PASS(1), HUNG_PERSIST(1))
    asking = (Script([get(oid)], timeout=0.02, repeat=True) for oid in oids)
    with (directory / "gate").open("w") as gate:
        fcntl.flock(gate, fcntl.LOCK_EX)
        with agent.managers(*asking):
            meanwhile()
            for _second in range(5):
                agent.put((CLEAR_CACHE, "i", 1))
                time.sleep(1)


def _flooding(agent: Subject, _: Path, __: Result, meanwhile: Callable[[], None]) -> None:
    asking = (Script([get(_result(f"flood{n}"))], rate=10, repeat=True) for n in range(FLOODS))
    with agent.managers(*asking) as managers:
        meanwhile()
        time.sleep(1)
        for tally in managers.stop():
            tally.sound()


def _set(agent: Subject, _: Path, __: Result, meanwhile: Callable[[], None]) -> None:
    with ThreadPoolExecutor(1) as background:
        setting = background.submit(agent.put, (PERSIST(1), "i", 1))
        meanwhile()
        setting.result()


CASES = {
    "scripts run side by side": _side_by_side,
    "requests are sent again": _retransmitted,
    "scripts hang, and SETs arrive": _hung,
    "scripts flood": _flooding,
    "a SET waits for its script": _set,
}


def _quick_costs(host: DenseHost, config: str, result: Result) -> None:
    costs = result.table({"A value of a quick script": "", "Agent": "", "Time": "s", "CPU": "s"})
    kinds: tuple[Kind, ...] = ("stock", "mirror")
    asking = {
        "pass_persist": Script([walk(QUICK_PERSIST, limit=QUICK_VALUES)]),
        "extend": Script([get(_result("quick"))] * QUICK_RUNS),
    }
    for directive, script in asking.items():
        spent = {}
        for kind in kinds:
            with Subject(host, kind, config) as agent:
                seen, cpu = agent.cost(script)
                spent[kind] = cpu / seen.sound().values
                costs.add(directive, kind, seen.seconds / seen.values, spent[kind])
        measure = f"CPU a value of a quick {directive}"
        result.expect(Target(measure, spent["mirror"], "s", spent["stock"], "stock's"))


def scripts(lab: Lab) -> Result:
    host = lab.host(Shape(2 * len(CASES), addresses_a_link=0))
    result = Result("200 GETs a second and a link trap, while other pollers ask for scripts")
    table = result.table(
        {
            "While": "",
            "Worst GET": "s",
            "Trap's delay": "s",
            "Longest stall": "s",
            "Parked": "",
            "Timed out": "",
        }
    )
    with scratch_directory() as scratch, host.socket() as sink:
        scripts_config = _configuration(Path(scratch))
        sink.bind(("127.0.0.1", port := host.free_port()))
        config = f"netlinkLinkTraps yes\ntrap2sink 127.0.0.1:{port} public\n"
        config += scripts_config
        delays: list[float] = []

        def take_a_link_down() -> None:
            time.sleep(SLOW_SECONDS / 2)
            delays.append(_trap_delay(host, sink, 2 * len(delays)))

        for case, ask in CASES.items():
            with (
                Subject(host, config=config) as agent,
                agent.managers(loads.bystander([mib.sysUpTime(0), mib.ifDescr(1)])) as bystander,
            ):
                time.sleep(0.5)
                ask(agent, Path(scratch), result, take_a_link_down)
                worst = bystander.stop()[0].sound().worst
                table.add(case, worst, delays[-1], *health.waiting(agent))
            result.expect(
                Target(f"Worst GET while {case}", worst, "s", 0.020),
                Target(f"Delay of a link trap while {case}", delays[-1], "s", 0.050),
            )
        host.ip(f"link set group {GROUP} up")
        _quick_costs(host, scripts_config, result)
    return result
