"""Random communities, sources, groups, users and views: each lookup ends where stock's does."""

import contextlib
import itertools
import random
import socket
from ipaddress import ip_address

import pytest

from churn import ber
from harness import DEADLINE, STOCK, Host, Oid
from system import usm
from system.manager import NO_ERROR, decode_pdu, get, get_next, put

pytestmark = pytest.mark.compare

GRID = Oid(".1.3.6.1.4.1.8072.9999.7")
POINTS = [GRID(*point) for point in itertools.product((1, 2, 3), repeat=3)]
NAMES = ["".join(name) for size in (1, 2) for name in itertools.product("ab", repeat=size)]
CONTEXTS = ("", "a", "ab", "b")
SOURCES = ("127.0.0.1", "127.0.0.2", "127.0.1.1", "127.0.1.2", "fd00::1", "fd00::2", "fd01::1")
MASKS = {
    4: ("0.0.0.0", "255.255.255.0", "255.255.0.255", "255.255.255.255"),
    6: ("::", "ffff::", "::ff", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"),
}
VACM, USM_USERS = Oid(".1.3.6.1.6.3.16.1"), Oid(".1.3.6.1.6.3.15.1.2.2")
UNKNOWN_ENGINE_IDS = Oid(".1.3.6.1.6.3.15.1.1.4.0")
ACCESS, VIEW_ENTRY = VACM(4), VACM(5, 2, 1)
MASK, TYPE, STATUS = 3, 4, 6
CREATE_AND_GO, DESTROY = 4, 6
NS_ACCESS, NS_MODULES = Oid(".1.3.6.1.4.1.8072.1.9.1"), Oid(".1.3.6.1.4.1.8072.1.2.1")
TABLES = (VACM(2), ACCESS, VACM(5, 2), USM_USERS, NS_ACCESS, NS_MODULES(1, 4, 0, len(POINTS[0])))
ADMIN = """\
engineID compared
com2sec admin 127.0.0.1 admin
com2sec6 admin default admin
group admins v2c admin
view everything included .1
access admins "" any noauth exact everything everything none
"""


@pytest.fixture
def host():
    with Host() as fresh:
        fresh.ip(f"addr add {source}/128 dev lo nodad" for source in SOURCES if ":" in source)
        yield fresh


def random_subtree(rng):
    return GRID(*rng.choices((1, 2, 3), k=rng.randint(0, 4)))


def random_mask(rng):
    """Its zeros fall on the subidentifiers after the grid's."""
    return bytes([0xFF, 0x80 | rng.getrandbits(7)])


def random_lines(rng):
    for _ in range(40):
        source = ip_address(rng.choice(SOURCES))
        mask = ip_address(rng.choice(MASKS[source.version]))
        network = f"{'!' * (rng.random() < 0.1)}{type(mask)(int(source) & int(mask))}/{mask}"
        directive = "com2sec6" if source.version == 6 else "com2sec"
        yield f"{directive} {rng.choice(NAMES)} {network} {rng.choice(NAMES)}"
    for _ in range(24):
        yield f"group {rng.choice(NAMES)} {rng.choice(('v1', 'v2c', 'usm'))} {rng.choice(NAMES)}"
    for _ in range(50):
        context, model = rng.choice(CONTEXTS) or '""', rng.choice(("any", "any", "v2c", "usm"))
        level, match = rng.choice(("noauth", "noauth", "auth")), rng.choice(("exact", "prefix"))
        group, view = rng.choices(NAMES, k=2)
        yield f"access {group} {context} {model} {level} {match} {view} none none"
    for _ in range(50):
        mask = random_mask(rng).hex(":") if rng.random() < 0.5 else ""
        kind = rng.choice(("included", "excluded"))
        yield f"view {rng.choice(NAMES)} {kind} {random_subtree(rng)} {mask}"
    for _ in range(8):
        engine = rng.choice(("", "", "-e 0x0102030405", "-e 0x010203040506"))
        yield f"createUser {engine} {rng.choice(NAMES)}"
    yield from (f"override {point} integer 1" for point in rng.sample(POINTS, len(POINTS)))
    # These only make the contexts known. Their subtree lies before any request.
    yield from (f"proxy -Cn {name} -v2c -cx 127.0.0.1:9 .1.3.1" for name in CONTEXTS[1:])


class Prober(contextlib.ExitStack):
    def __init__(self, host, port):
        super().__init__()
        self._numbers = itertools.count(1)
        self._sockets = {}
        for source in SOURCES:
            family = socket.AF_INET6 if ":" in source else socket.AF_INET
            self._sockets[source] = made = self.enter_context(host.socket(family))
            made.settimeout(DEADLINE)
            made.bind((source, 0))
            made.connect(("::1" if ":" in source else "127.0.0.1", port))
        self._first = self._sockets[SOURCES[0]]
        self._first.send(usm.encode(get().pdu(0), usm.Engine(), "", "", None))
        self._engine, _ = usm.decode(self._first.recv(65535))

    def as_admin(self, request):
        self._first.send(request._replace(community=b"admin").encode(0))
        return self._decode(self._first.recv(65535))

    @staticmethod
    def _decode(message):
        version, _, pdu, *_ = ber.contents(ber.contents(message)[0])
        return decode_pdu(usm.decode(message)[1] if version == b"\3" else pdu)[1]

    def ask(self, source, name, context, request):
        """As the community, or with a context as the user. None if there is no answer."""
        asker, number = self._sockets[source], next(self._numbers)
        if context is None:
            asker.send(request._replace(community=name.encode()).encode(number))
        else:
            asker.send(usm.encode(request.pdu(number), self._engine, name, context, None))
        # Discovery is answered from any source, and after the request.
        asker.send(usm.encode(get().pdu(0), usm.Engine(), "", "", None))
        answers = []
        while (answer := self._decode(asker.recv(65535))).oids != [UNKNOWN_ENGINE_IDS]:
            answers.append(answer)
        return answers[0] if answers else None

    def walk(self, root):
        rows = [root]
        while rows[-1] < (answer := self.as_admin(get_next(rows[-1]))).oids[0] < root(2**32):
            yield answer
            rows += answer.oids


def random_change(rng):
    """Destroying works only on the rows that were created here."""
    name, subtree = rng.choice(NAMES), random_subtree(rng)
    column, value = rng.choice(
        ((MASK, random_mask(rng)), (TYPE, rng.randint(1, 2)), (STATUS, CREATE_AND_GO))
    )
    index = (len(name), *name.encode(), len(subtree), *subtree)
    yield put(VIEW_ENTRY(column, *index), value)
    if rng.random() < 0.2:
        yield put(VIEW_ENTRY(STATUS, *index), DESTROY)


def same(probers, method, *arguments):
    stock, patched = (method(prober, *arguments) for prober in probers)
    assert patched == stock, arguments
    return stock


@pytest.mark.parametrize("seed", range(1, 5))
def test_each_answer_is_stocks(host, agents, seed):
    rng = random.Random(seed)
    access = ADMIN + "\n".join(random_lines(rng)) + "\n"
    with contextlib.ExitStack() as stack:
        probers = []
        for options in ({"build": STOCK}, {}):
            port = host.free_port()
            config = f"agentaddress udp:127.0.0.1:{port},udp6:[::1]:{port}"
            agents.start(config, access=access, **options)
            probers.append(stack.enter_context(Prober(host, port)))

        partial_views = changes = 0
        for _ in range(400):
            asker = rng.choice(SOURCES), rng.choice(NAMES), rng.choice((None,) * 6 + CONTEXTS)
            answer = same(probers, Prober.ask, *asker, get(*POINTS))
            partial_views += bool(answer and {1, None} == set(answer.values))
            same(probers, Prober.ask, *asker, get_next(random_subtree(rng))._replace(version=0))
            for change in random_change(rng) if rng.random() < 0.1 else ():
                changes += same(probers, Prober.as_admin, change).status == NO_ERROR
        assert partial_views > 10
        assert changes > 10

        for table in TABLES:
            rows = same(probers, lambda prober, root: [*prober.walk(root)], table)
            names = [row.oids[0] for row in rows]
            assert names, table
            for _ in range(30):
                chosen = rng.choices(names, k=rng.randint(1, 3))
                if table == ACCESS:
                    # Stock answers a GET from any row that covers the one asked for.
                    walked = [rows[names.index(name)].values[0] for name in chosen]
                    assert probers[1].as_admin(get(*chosen)).values == walked
                else:
                    same(probers, Prober.as_admin, get(*chosen))
                cut = (Oid(name[: rng.randint(len(table), len(name))]) for name in chosen)
                same(probers, Prober.as_admin, get_next(*cut))
