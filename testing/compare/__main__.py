"""Run stock and patched snmpd on this host, read-only, and print where their answers differ."""

import argparse
import secrets
import signal
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from harness import (
    PATCHED,
    STOCK,
    Agent,
    AgentError,
    Build,
    HostError,
    Machine,
    Oid,
    SnmpError,
    Value,
    mib,
)

from .evidence import Evidence
from .expected import Verdict, judge
from .walks import SUBTREES, Difference, Walk

# Anything else in an snmpd.conf could send traps, run scripts or take the real agent's sockets.
BORROWED_DIRECTIVES = ("interface", "include_ifmib_iface_prefix", "ifmib_max_num_ifaces")
# Stock applies directives and counts unicast packets only from its first reload of ifTable.
FIRST_RELOAD = 3.1
MOVED = "changed during the run"
EXAMPLES = 3
ALIKE, DIFFERENT, FAILED, INCOMPLETE = 0, 1, 2, 3


@dataclass
class Reading:
    """All that one agent answered, from its start to its end."""

    values: Walk = field(default_factory=dict)
    seconds: dict[Oid, float] = field(default_factory=dict)
    #: Why a subtree's walk did not finish.
    failures: dict[Oid, str] = field(default_factory=dict)
    start_seconds: float = 0
    fallback_reason: str = ""


def progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)


def read(build: Build, config: str, limit: float) -> Reading:
    reading = Reading()
    community = secrets.token_hex(16)
    access = f"rocommunity {community} 127.0.0.1\n"
    progress(f"starting {build.name}")
    began = time.monotonic()
    options = ["-r", "-I", "-smux"]
    with Agent(Machine(), config, build=build, access=access, args=options, timeout=limit) as agent:
        reading.start_seconds = time.monotonic() - began
        client = agent.using("-v2c", f"-c{community}", f"-t{limit:g}")
        if build is PATCHED:
            reading.fallback_reason = (client.value(mib.mirrorFallbackReason(0)) or b"").decode()
        if build is STOCK or reading.fallback_reason:
            time.sleep(FIRST_RELOAD)
        for root in SUBTREES:
            progress(f"walking {mib.name(root)} of {build.name}")
            began = time.monotonic()
            try:
                varbinds = client.walk(root, limit=limit)
            except SnmpError as error:
                varbinds = error.varbinds
                reading.failures[root] = str(error)
            reading.seconds[root] = time.monotonic() - began
            reading.values.update(varbinds)
        if reading.failures:
            agent.check()
            agent.kill()  # It may be at work on a request for minutes yet.
    progress("")
    return reading


def comparable(first: Reading, second: Reading) -> tuple[Walk, Walk]:
    """Both walks, less what lies beyond the point at which either was cut off."""
    ends: dict[Oid, Oid] = {}
    for reading in (first, second):
        for root in reading.failures:
            last = max((oid for oid in reading.values if oid.within(root)), default=root)
            # A route is judged by its whole row, so a part of that table is of no use.
            ends[root] = root if root == mib.ipForward else min(last, ends.get(root, last))

    def kept(values: Walk) -> Walk:
        return {
            oid: value
            for oid, value in values.items()
            if not any(oid.within(root) and oid > end for root, end in ends.items())
        }

    return kept(first.values), kept(second.values)


def counted_on(difference: Difference, after: Value | None) -> bool:
    """Whether the patched value is a counter that lies between two of stock's readings."""
    _, before, seen = difference
    if not (before and seen and after and before.type == seen.type == after.type):
        return False
    modulus = {"Counter32": 2**32, "Counter64": 2**64}.get(seen.type)
    if modulus is None:
        return False
    return bool((seen.value - before.value) % modulus <= (after.value - before.value) % modulus)


def excuse_changes(verdict: Verdict, later: Reading, patched: Reading, began: float) -> Verdict:
    """Set aside what a second stock agent, started after the patched one, accounts for."""
    evidence = Evidence(Machine(), later.values, patched.values, began)
    again = {found.oid for found in judge(evidence, mirror=not patched.fallback_reason).unexpected}
    moved: list[Difference] = []
    still: list[Difference] = []
    for difference in verdict.unexpected:
        oid = difference.oid
        read_again = not any(map(oid.within, later.failures))
        excused = (read_again and oid not in again) or counted_on(difference, later.values.get(oid))
        (moved if excused else still).append(difference)
    return Verdict(verdict.expected | ({MOVED: moved} if moved else {}), still)


def print_timings(stock: Reading, patched: Reading) -> None:
    def cell(reading: Reading, root: Oid) -> str:
        return "cut off" if root in reading.failures else f"{reading.seconds[root]:.2f} s"

    line = "{:<30}{:>10}{:>12}{:>12}".format
    print(line("", "values", "stock", "patched"))
    print(line("start", "", f"{stock.start_seconds:.2f} s", f"{patched.start_seconds:.2f} s"))
    for root in SUBTREES:
        count = sum(oid.within(root) for oid in patched.values)
        if count or root in stock.failures | patched.failures:
            print(line(mib.name(root), count, cell(stock, root), cell(patched, root)))
    for name, reading in (("stock", stock), ("patched", patched)):
        for root, cause in reading.failures.items():
            print(f"{mib.name(root)} of {name} is compared only in part: {cause}")
    if patched.fallback_reason:
        print(f"The patched agent ran without its mirror: {patched.fallback_reason}")


def print_differences(verdict: Verdict, everything: bool) -> None:
    for kind, found in verdict.expected.items():
        where = "" if kind == MOVED else " (docs/differences.md)"
        print(f"\nexpected, {kind}{where}: {len(found)}")
        shown = found if everything else found[:EXAMPLES]
        print(*(f"  {difference}" for difference in shown), sep="\n")
        if len(shown) < len(found):
            print(f"  and {len(found) - len(shown)} more, which --all lists")
    if verdict.unexpected:
        print(f"\nUNEXPECTED: {len(verdict.unexpected)}")
        print(*(f"  {difference}" for difference in verdict.unexpected), sep="\n")


def borrowed_directives(path: Path) -> str:
    lines = path.read_text(errors="surrogateescape").splitlines()
    words = ((line, line.lower().split()) for line in lines)
    kept = [line for line, word in words if word and word[0] in BORROWED_DIRECTIVES]
    # Without this, links that stock lists before it reads its filters stay for five minutes.
    return "\n".join([*kept, "interface_fadeout 0"])


def compare(config: str, limit: float, everything: bool) -> int:
    began = time.monotonic()
    stock = read(STOCK, config, limit)
    patched = read(PATCHED, config, limit)
    evidence = Evidence(Machine(), *comparable(stock, patched), began)
    verdict = judge(evidence, mirror=not patched.fallback_reason)
    if verdict.unexpected:
        verdict = excuse_changes(verdict, read(STOCK, config, limit), patched, began)

    print_timings(stock, patched)
    print_differences(verdict, everything)
    expected = sum(map(len, verdict.expected.values()))
    print(
        f"\n{len(evidence.patched)} values compared: "
        f"{expected} expected differences, {len(verdict.unexpected)} unexpected"
    )
    if verdict.unexpected:
        return DIFFERENT
    return INCOMPLETE if stock.failures or patched.failures else ALIKE


def seconds(text: str) -> float:
    if not 0 < (value := float(text)) <= 86400:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 86400 seconds")
    return value


def main() -> int:
    parser = argparse.ArgumentParser(prog="make compare COMPARE_FLAGS=...", description=__doc__)
    parser.add_argument("--all", action="store_true", help="list every expected difference")
    parser.add_argument(
        "--config",
        type=Path,
        metavar="FILE",
        help=f"an snmpd.conf from which to take the {', '.join(BORROWED_DIRECTIVES)} lines",
    )
    parser.add_argument(
        "--limit",
        type=seconds,
        default=60,
        metavar="SECONDS",
        help="time for an agent to start, and for each table's walk (default: %(default)s)",
    )
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Leave no agent behind.
    try:
        config = borrowed_directives(options.config) if options.config else ""
        return compare(config, options.limit, options.all)
    except (AgentError, HostError, OSError, SnmpError) as error:
        print(f"compare: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("compare: interrupted", file=sys.stderr)
    return FAILED


if __name__ == "__main__":
    sys.exit(main())
