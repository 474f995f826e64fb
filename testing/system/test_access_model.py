"""Random users, communities and contexts: each gets what its own lines grant, and no more."""

import contextlib
import itertools
import random
import socket

import pytest

from churn import ber
from harness import DEADLINE, mib
from harness.node import Node, index_of, nsContextKind
from system import access_model as model
from system import usm
from system.access_model import ABSENT, EVERYTHING, HOST, OBJECTS, PROXIED, TENANTS, Asker
from system.manager import NO_ERROR, decode_pdu, get, put

PASSWORD = "everybody's"
AUTHORIZATION_ERROR = 16
WITNESS = "rocommunity witness\nrocommunity6 witness\n"


@pytest.fixture
def host():
    with Node() as fresh:
        for name in TENANTS:
            fresh.ip(f"netns add {name}\nlink add in-{name} netns {name} index 2 type ifb")
        fresh.ip("link add in- index 2 type ifb")
        yield fresh


class Prober(contextlib.ExitStack):
    def __init__(self, host, port):
        super().__init__()
        self._numbers = itertools.count(1)
        self._sockets = []
        for family, address in ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")):
            self._sockets.append(made := self.enter_context(host.socket(family)))
            made.settimeout(DEADLINE)
            made.connect((address, port))
        self._sockets[0].send(usm.encode(get().pdu(0), usm.Engine(), "", "", None))
        self._engine, _ = usm.decode(self._sockets[0].recv(65535))

    def _send(self, asker, context, request):
        number = next(self._numbers)
        if asker.level:
            password = PASSWORD if asker.level == model.AUTH else None
            message = usm.encode(request.pdu(number), self._engine, asker.name, context, password)
        else:
            community = f"{asker.name}@{context}" if context else asker.name
            message = request._replace(community=community.encode()).encode(number)
        self._sockets[asker.ipv6].send(message)
        return number

    def _answers_until(self, asker, number):
        answers = {}
        while number not in answers:
            message = self._sockets[asker.ipv6].recv(65535)
            version, _, pdu, *_ = ber.contents(ber.contents(message)[0])
            answers.update([decode_pdu(usm.decode(message)[1] if version == b"\3" else pdu)])
        return answers

    def ask(self, asker, context, request):
        number = self._send(asker, context, request)
        return self._answers_until(asker, number)[number]

    def attempt(self, asker, context, request):
        """None if it is refused. The system group is never parked, so a later answer tells."""
        number = self._send(asker, context, request)
        later = self._send(Asker("witness", ipv6=asker.ipv6), HOST, get(mib.sysUpTime(0)))
        answer = self._answers_until(asker, later).get(number)
        return answer if answer and answer.status != AUTHORIZATION_ERROR else None


def check_list(prober, lines, asker):
    answer = prober.ask(asker, HOST, get(*(nsContextKind(index_of(name)) for name in TENANTS)))
    for name, kind in zip(TENANTS, answer.values, strict=True):
        assert bool(kind) in ({one.reads for one in model.reach(lines, asker, name)[1]} or {False})


def check(prober, lines, asker, asked):
    context, deciding = model.reach(lines, asker, asked)
    answer = prober.attempt(asker, asked, get(*OBJECTS))
    assert (answer is not None) == bool(deciding)
    if not deciding or context == PROXIED:
        return
    seen = {name for name, value in zip(OBJECTS, answer.values, strict=True) if value is not None}
    assert seen <= set().union(*(line.readable() for line in deciding))
    assert any(line.readable() <= seen for line in deciding)
    if seen == set(OBJECTS):
        assert prober.ask(asker, asked, get(mib.ifDescr(2))).values == [f"in-{context}".encode()]
        if context == HOST:
            check_list(prober, lines, asker)
    is_set = prober.attempt(asker, asked, put(mib.sysLocation(0), b"here")).status == NO_ERROR
    assert is_set in {context == HOST and line.may_set(mib.sysLocation(0)) for line in deciding}


@pytest.mark.parametrize("seed", range(1, 5))
def test_each_gets_what_its_own_lines_grant(host, agents, seed):
    rng = random.Random(seed)
    for _ in range(5):
        lines, port = model.random_lines(rng), host.free_port()
        access = model.configuration(lines, f'"{PASSWORD}"') + WITNESS
        config = f"""
            netlinkNamespaces named
            agentaddress udp:127.0.0.1:{port},udp6:[::1]:{port}
            proxy -Cn {PROXIED} -v2c -cwitness 127.0.0.1:{port} {EVERYTHING(3, 9999)}
        """
        agent = agents.start(config, access=access)
        assert not agent.log_lines("Error")
        with Prober(host, port) as prober:
            for asker in model.askers():
                for asked in (HOST, PROXIED, ABSENT, *TENANTS):
                    try:
                        check(prober, lines, asker, asked)
                    except AssertionError as failure:
                        failure.add_note(f"{asker} in {asked!r}, with\n{access}")
                        raise
        agent.stop()
