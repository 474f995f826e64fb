"""One patch and what it needs, as a branch in a contributor's clone of Net-SNMP."""

import os
import re
import tempfile
from dataclasses import replace
from pathlib import Path, PurePath

from . import export, fit, fulltests, patches, series, sources
from .build import Build, with_defaults
from .patches import Patch
from .run import Failure, locked, say, shown, warn
from .settings import Settings
from .sources import Source
from .store import Git, raw

_OURS_ALONE = re.compile(r"(Depends on|Forwarded:) ")
_UPSTREAMS_PREFIXES = ("libsnmp", "snmpd", "testing")
_BUILD = "pull-request"


class Clone(Git):
    """The contributor's repository, with their own identity and settings."""

    def __init__(self, directory: Path, **env: str) -> None:
        super().__init__(directory)
        theirs = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_")
        self.env = {**{k: v for k, v in os.environ.items() if k.startswith(theirs)}, **env}


def write(settings: Settings, wanted: str, onto: str) -> None:
    everything = export.complete_series(settings)
    patch = patches.find(everything, wanted)
    if not patch or not onto:
        problem = f"no patch is called '{wanted}'" if wanted and not patch else "say what and where"
        raise Failure(f"{problem}: make pull-request PATCH=NNNN ONTO=CLONE")
    branch = patch.name[5:]
    clone = _usable_clone(onto, branch)
    source = sources.load(settings, onto, any_version=True)

    fitted = fit.fit_to(source, with_needs(everything, patch))
    if patch.name in fitted.lacking:
        causes = "".join(f"    {name}: {cause}\n" for name, cause in fitted.lacking.items())
        raise Failure(f"{source} does not take:\n{causes}To port that: make rebase ONTO={onto}")
    why = "the tree has this change" if patch.dropped(source.overrides) else None
    if why := fitted.left_out.get(patch.name, why):
        say(f"{source} no longer has the fault of {patch.name}: {why}. No branch was made.")
        return
    chosen = [each for each in fitted.patches if not each.dropped(source.overrides)]
    if not _is_needed(settings, source, chosen):
        say(f"{source} no longer has the fault of {patch.name}: its test passes without it.")
        say("No branch was made.")
        return

    _make_branch(settings, source, chosen, clone, branch)
    say(f"{onto} has the new branch {branch}:")
    say(clone("log", "--reverse", "--format=  %h %s", f"HEAD..refs/heads/{branch}"))
    if _private(settings.repository, chosen):
        warn("SECURITY.md lists this fault: mail it to the maintainers before you push the branch")


def with_needs(everything: list[Patch], *wanted: Patch) -> list[Patch]:
    numbers = {patch.name[:4] for patch in wanted}
    for each in reversed(everything):
        if each.name[:4] in numbers:
            numbers.update(each.needs)
    return [each for each in everything if each.name[:4] in numbers]


def upstream_message(patch: Patch) -> str:
    subject, *paragraphs = patch.message.strip().split("\n\n")
    area, _, title = subject.rpartition(": ")
    if re.match(r"[a-z-]+ ", title):
        title = title[0].upper() + title[1:]
    if area not in _UPSTREAMS_PREFIXES:
        area = "snmpd" if area in ("", "agent") else f"snmpd: {area}"
    body = [paragraph for paragraph in paragraphs if not _OURS_ALONE.match(paragraph)]
    return "\n\n".join([f"{area}: {title}", *body]) + "\n"


def _usable_clone(onto: str, branch: str) -> Clone:
    clone = Clone(Path(onto).absolute())
    if not (clone.directory / ".git").exists() or not clone.resolve("HEAD"):
        raise Failure(f"{onto} is not a git clone of Net-SNMP, so it cannot take a branch")
    if clone.refusal("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT") is not None:
        raise Failure(f"git does not know who you are: set user.name and user.email in {onto}")
    if changed := clone.paths("diff", "--name-only", "HEAD"):
        raise Failure(f"{onto} has changes that are not committed, such as in {changed[0]}")
    if clone.resolve(f"refs/heads/{branch}"):
        raise Failure(f"{onto} already has the branch {branch}: rename or delete it first")
    return clone


def _is_needed(settings: Settings, source: Source, chosen: list[Patch]) -> bool:
    """Whether the test of the last patch fails without it. It has to pass with it."""
    *needs, patch = chosen
    if not (tests := fulltests.of(patch)):
        warn(f"{patch.name} brings no test, so nothing was built")
        return True
    only_tests = replace(patch, fitted_diff="", new_files=fulltests.files(patch))
    before = _verdicts(settings, source, [*needs, only_tests], tests, "before")
    if patch.test_passes_before:
        warn(f"the test does not tell whether the tree needs the patch: {patch.test_passes_before}")
    elif before == {fulltests.PASSES}:
        return False
    after = _verdicts(settings, source, chosen, tests, "after")
    if fulltests.FAILS in after:
        raise Failure(f"the test of {patch.name} fails on {source} with the patch")
    if fulltests.SKIPS in after:
        warn("a test was skipped on this machine, and so has shown nothing")
    return True


def _verdicts(
    settings: Settings, source: Source, chosen: list[Patch], tests: list[str], when: str
) -> set[str]:
    build = Build(settings, _BUILD, with_defaults(settings.flags))
    verdicts = set()
    with locked(build.directory):
        build.tree.sync(source, series.apply(settings.repository, source, chosen)[-1])
        build.compile()
        for test in tests:
            name = PurePath(test).name
            log = settings.logs / _BUILD / f"{name}-{when}.log"
            verdict = fulltests.run(build.directory, test, log)
            say(f"{when} the patch, {name} {verdict}; the log is {shown(log)}")
            verdicts.add(verdict)
    return verdicts


def _make_branch(
    settings: Settings, source: Source, chosen: list[Patch], clone: Clone, branch: str
) -> None:
    """This touches neither the clone's files nor its index."""
    commits = series.apply(settings.repository, source, chosen)
    tip = clone("rev-parse", "HEAD")
    with tempfile.TemporaryDirectory() as scratch:
        index = Clone(clone.directory, GIT_INDEX_FILE=f"{scratch}/index")
        index("read-tree", tip)
        for patch, before, after in zip(chosen, commits, commits[1:]):
            diff = source.store.data("diff", "--no-renames", before, after)
            index("apply", "--cached", "--whitespace=nowarn", stdin=diff)
            message = raw(upstream_message(patch))
            tip = index("commit-tree", "-p", tip, index("write-tree"), stdin=message)
    clone("branch", branch, tip)


def _private(repository: Path, chosen: list[Patch]) -> bool:
    listed = re.findall(r"\b\d{4}\b", (repository / "SECURITY.md").read_text())
    return any(patch.name[:4] in listed for patch in chosen)
