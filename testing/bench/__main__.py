"""Runs the benchmark's scenarios, and merges their results into a JSON file."""

import argparse
import contextlib
import dataclasses
import datetime
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import Build, HostError

from . import baseline, machine, noise, report, results, shipped
from .lab import Lab, Size
from .results import Result, Target
from .scenarios import SCENARIOS
from .subjects import Subject
from .tools import DIRECTORY, BenchError

#: For second tries, in all. One burst of other work is enough to make a short scenario noisy.
SPARE_SECONDS = 60


class Overdue(Exception):
    """Not a BenchError, which a scenario may catch."""


def between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low} and {high}")
        return int(text)

    return number


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--links", type=between(100, 100_000), default=Size.links)
    parser.add_argument("--routes", type=between(1000, 5_000_000), default=Size.routes)
    parser.add_argument("--seconds", type=between(1, 1800), default=Size.seconds)
    parser.add_argument("--seed", type=int, default=Size.seed)
    parser.add_argument("--package", type=Path, help="measure it and the distribution's snmpd")
    parser.add_argument("--release", default="this tree", help="else the builds, by this name")
    parser.add_argument("--json", type=Path, default=DIRECTORY / "results.json")
    parser.add_argument(
        "--references",
        choices=("yes", "no"),
        default="yes",
        help="no: measure the other servers only where a target needs them",
    )
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="PREFIX",
        help="another patched build, to run each scenario on too and to compare with",
    )
    parser.add_argument("scenarios", nargs="*", help=f"default: all of {' '.join(SCENARIOS)}")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.scenarios if name not in SCENARIOS]:
        parser.error(f"no scenario {unknown[0]}; there are: {' '.join(SCENARIOS)}")
    if arguments.baseline and arguments.package:
        parser.error("a baseline is a source build: add SUBJECTS=source")
    return arguments


@contextlib.contextmanager
def time_limit(seconds: int) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise Overdue(f"still running after {seconds} s")

    signal.signal(signal.SIGALRM, expire)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)


def run(name: str, lab: Lab) -> Result:
    """A scenario that breaks down or hangs is a miss, and the others still run."""
    start, before = time.monotonic(), noise.read()
    try:
        with time_limit(lab.size.scenario_limit):
            result = SCENARIOS[name](lab)
    except Exception as error:
        traceback.print_exc()
        lab.start_afresh()
        cause = str(error).partition("\n")[0] or type(error).__name__
        result = Result("Broke down", [Target("Failures", cause, "", 0, relation="=")])
    noise.reap_orphans()
    result.run = {
        "machine": machine.describe(),
        "subjects": Subject.contest.description,
        "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
        "ended": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "seconds": round(time.monotonic() - start),
        "size": [lab.size.links, lab.size.routes],
        "noise": noise.between(before, noise.read()),
    }
    return result


def run_baseline(name: str, lab: Lab, build: Build) -> Result:
    current = Subject.contest, lab.kinds
    Subject.contest = dataclasses.replace(Subject.contest, patched=shipped.Contender(build))
    lab.kinds = ("mirror",)
    try:
        return run(name, lab)
    finally:
        Subject.contest, lab.kinds = current


@contextlib.contextmanager
def resumable(names: list[str], found: dict[str, Result]) -> Iterator[None]:
    """Tells how to finish a run that is interrupted."""
    try:
        yield
    except KeyboardInterrupt:
        if left := " ".join(name for name in names if name not in found):
            print(f'\nInterrupted. To finish, run: make bench SCENARIOS="{left}"', flush=True)
        raise


def main() -> int:
    arguments = parse_arguments()
    names = [name for name in SCENARIOS if name in (arguments.scenarios or SCENARIOS)]
    found: dict[str, Result] = {}
    before: dict[str, Result] = {}
    older = baseline.build_at(arguments.baseline) if arguments.baseline else None
    if arguments.package:
        Subject.contest = shipped.from_package(arguments.package)
    else:
        Subject.contest = shipped.from_source(arguments.release)
    print(f"{machine.describe()}: {Subject.contest.description}")
    noise.adopt_orphans()
    size = Size(arguments.links, arguments.routes, arguments.seconds, arguments.seed)
    spare = SPARE_SECONDS
    with Lab(size) as lab, resumable(names, found):
        if arguments.references == "no":
            lab.kinds = ("mirror",)
        for number, name in enumerate(names, 1):
            print(f"\n[{number}/{len(names)}] {name}", flush=True)
            with lab.keeping_hosts() if older else contextlib.nullcontext():
                result = run(name, lab)
                if (why := noise.cause(result)) and result.run["seconds"] <= spare:
                    print(f"  Trying once more, because {why}.", flush=True)
                    result = run(name, lab)
                    spare -= result.run["seconds"]
                found[name] = result
                results.merge_into(arguments.json, {name: result})
                print(f"  {result.title} (took {result.run['seconds']} s)\n")
                print(report.tables(result), flush=True)
                if why := noise.cause(result):
                    print(f"\n  Noisy: {why}.", flush=True)
                if older:
                    before[name] = run_baseline(name, lab, older)
                    results.merge_into(arguments.json.with_suffix(".baseline.json"), before)
                    print(f"\n  The baseline took {before[name].run['seconds']} s.", flush=True)
    if older:
        print(f"\nAgainst {older.prefix}:\n\n{baseline.ratios(before, found)}")
    closing = (report.headlines(found), report.score(found), noise.complaint(found))
    print("", *filter(None, closing), f"Results: {arguments.json}", sep="\n\n")
    return 0 if all(target.met for result in found.values() for target in result.targets) else 1


if __name__ == "__main__":
    # Unwind as for Ctrl-C, so that no agent is left running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except (BenchError, HostError, FileNotFoundError) as failure:
        sys.exit(f"bench: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
