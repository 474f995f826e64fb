"""Trying the series on any Net-SNMP, and leaving a repository in which to finish the job."""

from __future__ import annotations

import re

from . import export, series, sources
from .run import Failure, attempt, output, say, shown, warn
from .settings import SUITES, Settings
from .sources import Source
from .store import Git, text

_APPLIES = "applies"
# As quilt, rpm and dpkg-source run it.
_PATCH = ("patch", "-p1", "--fuzz=0", "--force", "--no-backup-if-mismatch")


def rebase(settings: Settings, name: str) -> None:
    if not name:
        raise Failure("say where to: make rebase ONTO=TREE, a tarball or a suite")
    directory = settings.top / "rebase"
    if directory.exists():
        raise Failure(f"{shown(directory)} may hold your work: move or remove it first")
    everything = export.complete_series(settings)
    target = sources.load(settings, name, any_version=True)
    origin = _nearest(settings, target)
    commits = series.apply(settings.repository, origin, everything)

    git = target.store.check_out(target.commit, directory)
    git("branch", "base")
    verdicts = [_try(git, commit) for commit in commits[1:]]
    say(f"The series for {origin} on {target}:")
    for patch, verdict in zip(everything, verdicts):
        say(f"  {patch.name}: {verdict}")
    say(f"{verdicts.count(_APPLIES)} of {len(verdicts)} patches apply at fuzz 0.")

    git("reset", "-q", "--hard", commits[-1])
    git("branch", "original")
    git("repack", "-a", "-d", "-q")
    (directory / ".git/objects/info/alternates").unlink()
    if git.refusal("rebase", "--empty=drop", "--onto", "base", origin.commit):
        say(f"{shown(directory)} has stopped at the first conflict. Resolve it there, then:")
        say("  git add -u && git rebase --continue")
    else:
        say(f"{shown(directory)} holds the result. To export it from there:")
    say("  git format-patch base")


def _nearest(settings: Settings, target: Source) -> Source:
    """A source of the version whose overrides the target takes."""
    configured = sources.load(settings, settings.source)
    if configured.version == target.overrides:
        return configured
    suite = {version: suite for suite, version in SUITES.items()}[target.overrides]
    try:
        return sources.load(settings, suite + sources.PRISTINE)
    except Failure as failure:
        warn(f"starting from {configured}, because: {failure}")
        return configured


def _try(git: Git, commit: str) -> str:
    """Keep the commit if it applies or merges, so that the later ones meet it."""
    diff = git.data("diff", "--no-renames", f"{commit}^", commit)
    trial = attempt([*_PATCH, "--dry-run"], git.directory, stdin=diff)
    if trial.returncode == 0:
        output(_PATCH, git.directory, stdin=diff)
        git("add", "--all", "--force")
    elif git.refusal("cherry-pick", "--no-commit", commit) is not None:
        files = git.paths("diff", "--name-only", "--diff-filter=U")
        git("reset", "-q", "--hard")
        return f"conflicts in {' '.join(files)}"
    if not git("status", "--porcelain"):
        return "already there"
    git("commit", "-q", "-C", commit)
    if trial.returncode:
        return f"fails at fuzz 0 in {' '.join(_rejected(text(trial.stdout)))}, but git merges it"
    return _APPLIES


def _rejected(report: str) -> list[str]:
    """The files in which patch --dry-run could not place a hunk, or that it could not find."""
    failed = re.findall(r"(?m)^checking file (.+)\n(?:(?!checking file ).*\n)*?.*FAILED", report)
    return failed + re.findall(r"(?m)^\|\+\+\+ b/(.+)", report)
