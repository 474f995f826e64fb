"""Who may see what, as docs/contexts.md says it, and random access lines to try it on."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from harness import Oid, mib

HOST, PROXIED = "", "proxied"
TENANTS = ("pod1", "pod10", "team-a", "team-b")
#: A line can name it, but there is no such namespace.
ABSENT = "team-z"
NO_AUTH, AUTH = 1, 2
LEVELS = {NO_AUTH: "noauth", AUTH: "auth"}

OBJECTS = (mib.sysDescr(0), mib.sysUpTime(0), mib.sysLocation(0))
EVERYTHING = Oid(".1")
VIEWS = (EVERYTHING, EVERYTHING, *(Oid(name[:-1]) for name in OBJECTS))
WORDS = (None, None, '""', "*", "pod1", "pod1*", "team-*", "team-b", "p*", PROXIED, ABSENT)

LONG = "twenty-eight-characters-long"
#: Stock gives several of these one group, and some a community's.
USERS = ("ops-team", "ops.team", "ops_team", f"{LONG}1", f"{LONG}2", "comm1", "comm2", "comm3")
COMMUNITIES = ("it", "it's", "comm1", "ops-team", "a@b")


class Asker(NamedTuple):
    name: str
    #: None for a community.
    level: int | None = None
    ipv6: bool = False


class Line(NamedTuple):
    directive: str
    name: str
    level: int | None
    view: Oid
    word: str | None
    reads: bool = True
    writes: bool = False

    def text(self) -> str:
        level = LEVELS[self.level or NO_AUTH]
        if self.directive == "access":
            stem = (self.word or "").removesuffix("*") or self.word or '""'
            match = "prefix" if self.word is None or self.word.endswith("*") else "exact"
            view, group = f"v{VIEWS.index(self.view)}", f"g{USERS.index(self.name)}"
            views = f"{view} {view if self.writes else 'none'} none"
            access = f"access {group} {stem} usm {level} {match} {views}"
            return f"group {group} usm {self.name}\n{access}"
        kinds = ",".join(["read"] * self.reads + ["write"] * self.writes)
        words = (
            self.directive,
            kinds if self.directive.startswith("auth") else None,
            f'"{self.name}"',
            level if self.level else "default",
            str(self.view),
            self.word,
        )
        return " ".join(word for word in words if word)

    def is_for(self, asker: Asker) -> bool:
        if self.name != asker.name or (self.level is None) != (asker.level is None):
            return False
        if self.level and asker.level:
            return self.level <= asker.level
        return self.directive == "authcommunity" or self.directive.endswith("6") == asker.ipv6

    def opens(self, context: str) -> bool:
        is_stock = context in (HOST, PROXIED)
        if self.word is None:
            return is_stock
        if self.word == "*":
            return not is_stock or self.directive != "access"
        if self.word.endswith("*"):
            return context.startswith(self.word[:-1])
        return context == self.word.strip('"')

    def readable(self) -> set[Oid]:
        return {name for name in OBJECTS if self.reads and name.within(self.view)}

    def may_set(self, name: Oid) -> bool:
        return self.writes and name.within(self.view)


def random_lines(rng: random.Random) -> list[Line]:
    raw_users = rng.sample(USERS, 2)

    def one() -> Line:
        view, word, writes = rng.choice(VIEWS), rng.choice(WORDS), rng.random() < 0.4
        short = "rw" if writes else "ro"
        if rng.random() < 0.3:
            directive = rng.choice((f"{short}community", f"{short}community6", "authcommunity"))
            return Line(directive, rng.choice(COMMUNITIES), None, view, word, writes=writes)
        user = rng.choice(USERS)
        directive = "access" if user in raw_users else rng.choice((f"{short}user", "authuser"))
        reads = directive != "authuser" or not writes or rng.random() < 0.5
        return Line(directive, user, rng.choice(list(LEVELS)), view, word, reads, writes)

    return [one() for _ in range(rng.randint(8, 24))]


def configuration(lines: list[Line], password: str) -> str:
    users = (f"createUser {user} SHA {password}" for user in USERS)
    views = (f"view v{number} included {view}" for number, view in enumerate(VIEWS))
    return "\n".join((*users, *views, *(line.text() for line in lines), ""))


def askers() -> Iterator[Asker]:
    yield from (Asker(user, level) for user in USERS for level in LEVELS)
    yield from (Asker(name, None, ipv6) for name in COMMUNITIES for ipv6 in (False, True))


def reach(lines: list[Line], asker: Asker, asked: str) -> tuple[str, list[Line]]:
    """The context that a request is for, and the lines of which one will decide it."""
    own = [line for line in lines if line.is_for(asker)]
    context = asked
    if asker.level is None:
        # A community has its first line only. Without an @ it is in the context named there.
        own = own[:1] if asked != PROXIED else []
        if own and asked == HOST:
            context = (own[0].word or "").strip('"').removesuffix("*")
    exists = context in (HOST, PROXIED, *TENANTS)
    return context, [line for line in own if exists and line.opens(context)]
