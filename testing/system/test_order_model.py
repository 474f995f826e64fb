"""Random reads, SETs and SIGHUPs, beside monitors, schedules, contexts and bad peers.

Every request must be answered in time, with values that some order of the SETs explains.
ORDER_SEEDS=1-40 chooses the seeds and ORDER_STEPS the length of each trial.
"""

import contextlib
import itertools
import os
import random
import select
import signal
import time

import pytest

from harness import DEADLINE, mib
from harness.agent import RESTARTED
from harness.node import ALL_CONTEXTS, Node
from harness.peers import BadPeers
from system.history import Operation, contradiction
from system.manager import NO_ERROR, SET, Manager, Request, get, get_bulk, get_next
from system.registers import (
    ALIAS,
    ALSO_HELPED,
    CONTACT,
    COUNTED,
    DEAD,
    DELEGATED,
    FIRST,
    HELPED,
    LOCATION,
    PASSED,
    PLAYPEN,
    PROXIED,
    SLOW,
    Registers,
)

FIRST_SEED, _, LAST_SEED = os.environ.get("ORDER_SEEDS", "1-2").partition("-")
STEPS = int(os.environ.get("ORDER_STEPS", "300"))
MOST_UNDER_WAY = 10
TENANTS = ("pod1", "pod2")
CANNOT_UNDO = {HELPED, ALSO_HELPED, PASSED, PROXIED, DELEGATED}
#: Each object, and where a search for it starts.
BEFORE = {
    CONTACT: mib.sysUpTime(0),
    LOCATION: mib.sysLocation,
    ALIAS: mib.ifAlias,
    HELPED: PLAYPEN,
    ALSO_HELPED: HELPED,
    PASSED: ALSO_HELPED,
    PROXIED: PASSED,
    DELEGATED: PROXIED,
}
OBJECTS = list(BEFORE)
PAYLOAD = " ".join(f"-i {oid}" for oid in (CONTACT, ALIAS, HELPED, DELEGATED))
MONITORS = f"""
    monitor -r 1 -I {PAYLOAD} tick != {mib.sysUpTime(0)}
    monitor -r 1 -I {PAYLOAD} start {mib.sysUpTime(0)} > 0
    monitor -r 1 -I stuck {DEAD} != 0
    monitor -r 1 walk {mib.ifInErrors} > 0
    setEvent -I count {COUNTED} = 2
    monitor -r 1 -I -e count action != {mib.sysUpTime(0)}
    repeat 1 {COUNTED} = 1
    repeat 1 {mib.ifLinkUpDownTrapEnable(1)} = 1
"""


@pytest.fixture
def host():
    with Node() as fresh:
        yield fresh


class Trial:
    """One socket carries all requests, so that the order of their answers is the agent's."""

    def __init__(self, seed, registers, manager):
        self.rng, self.registers, self.manager = random.Random(seed), registers, manager
        self.clock = itertools.count(1)
        self.history = [Operation("start", 0, 0, dict.fromkeys(OBJECTS, FIRST), is_set=True)]
        #: For each request: itself, when it was sent by both clocks, and the reloads until then.
        self.under_way = {}
        self.reloads = 0
        self.holds = contextlib.ExitStack()
        self.traps = 0

    def some_objects(self):
        chosen = self.rng.sample(OBJECTS, self.rng.choice((1, 1, 2, 3, 5)))
        return (*chosen, DEAD) if self.rng.random() < 0.04 else tuple(chosen)

    def request(self):
        rng, oids = self.rng, self.some_objects()
        starts = [BEFORE.get(oid, PLAYPEN(9)) for oid in oids if oid != DEAD]
        tenant = b"public@" + rng.choice(TENANTS).encode()
        return rng.choice(
            [
                *[Request(SET, oids, b"v%d" % next(self.clock))] * 4,
                *[get(*oids, mib.ifHCInOctets(1))] * 3,
                get_next(*starts),
                get_bulk(PLAYPEN, mib.sysUpTime(0), repetitions=rng.randint(1, 5)),
                get(mib.ifDescr(1), mib.ifHCInOctets(1))._replace(community=tenant),
            ]
        )

    def send(self):
        request = self.request()
        number = self.manager.send(request)
        self.under_way[number] = request, next(self.clock), time.monotonic(), self.reloads

    def judge(self, number, answer):
        request, sent, _, reloads = self.under_way.pop(number)
        failed = answer.status != NO_ERROR
        if DEAD in request.oids:
            assert failed, (request, answer)
        elif reloads == self.reloads:
            assert not failed, (request, answer)
        name = f"request {number} ({request.kind:#x})"
        operation = Operation(
            name, sent, next(self.clock), is_set=request.kind == SET, failed=failed
        )
        if operation.is_set:
            operation.values = {oid: request.value for oid in request.oids if oid != DEAD}
        elif b"@" in request.community:
            assert failed or answer.values[0] == b"lo", (request, answer)
        elif not failed:
            operation.values = self.objects_in(answer)
            if request.repetitions == 0:
                assert len(operation.values) >= len(request.oids) - 1, (request, answer)
        self.history.append(operation)

    @staticmethod
    def objects_in(answer):
        pairs = zip(answer.oids, answer.values, strict=True)
        return {oid: value for oid, value in pairs if oid in OBJECTS}

    def receive(self, seconds):
        """Returns whether anything came."""
        ready, _, _ = select.select([self.manager.socket, self.registers], [], [], seconds)
        if self.manager.socket in ready:
            self.judge(*self.manager.next_answer())
        if self.registers in ready:
            # A varbind that a SIGHUP has failed has no value.
            values = self.objects_in(self.registers.next_trap()).items()
            got = {oid: value for oid, value in values if value is not None}
            self.history.append(Operation("trap", 0, next(self.clock), got))
            self.traps += bool(got)
        for request, _, began, _ in self.under_way.values():
            assert time.monotonic() - began < 3 * DEADLINE, f"no answer to {request}"
        return bool(ready)

    def wait_while(self, condition):
        deadline = time.monotonic() + 3 * DEADLINE
        while condition():
            assert time.monotonic() < deadline
            if not self.receive(0.02):
                self.holds.close()

    def reload(self):
        """No request is sent meanwhile, so that each is known to have come before it or after."""
        agent = self.registers.agent
        restarts = len(RESTARTED.findall(agent.log))
        self.reloads += 1
        agent.send_signal(signal.SIGHUP)
        self.wait_while(lambda: len(RESTARTED.findall(agent.log)) == restarts)

    def hold_something(self):
        registers = self.registers
        self.holds.close()
        peers = (registers.stopped(peer) for peer in (registers.far, registers.subagent))
        gates = map(registers.held, ("get", "next", "set"))
        self.holds.enter_context(self.rng.choice([*peers, *gates]))

    def run(self):
        with self.holds:
            for step in range(1, STEPS + 1):
                if step % 100 == 50:
                    self.reload()
                elif self.rng.random() < 0.1:
                    self.hold_something()
                self.send()
                room = self.rng.randint(1, MOST_UNDER_WAY)
                self.wait_while(lambda room=room: len(self.under_way) > room)
        self.wait_while(lambda: self.under_way or not self.traps)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(int(FIRST_SEED), int(LAST_SEED or FIRST_SEED) + 1))
def test_some_order_of_the_sets_explains_every_answer(host, agents, tmp_path, seed):
    for name in TENANTS:
        host.tenant(name)
    bad_peers = BadPeers(host, burst=20)
    config = f"netlinkNamespaces named\n{bad_peers.config}"
    registers = Registers(host, agents, tmp_path, config, dead_seconds=0.1, access=ALL_CONTEXTS)
    # Only now, so that they see no value from before the history begins.
    registers.agent.reload(registers.config + MONITORS)
    with (
        bad_peers,
        contextlib.closing(Manager(host, registers.agent)) as manager,
        contextlib.closing(Manager(host, registers.agent)) as patient,
    ):
        bad_peers.start()
        with registers.held("slow"):
            hung = patient.park(get(CONTACT, SLOW))
            trial = Trial(seed, registers, manager)
            trial.run()
        assert patient.values(hung)[1] == b"7"
    if problem := contradiction(trial.history, CANNOT_UNDO):
        pytest.fail(problem)
    assert bad_peers.bursts["flooding subagent"] and bad_peers.bursts["manager of the dead"]
    assert sum(each.is_set and not each.failed for each in trial.history) > STEPS / 5


def history(*reads):
    both = (CONTACT, PROXIED)
    return [
        Operation("start", 0, 0, dict.fromkeys(both, 0), is_set=True),
        Operation("good", 10, 20, dict.fromkeys(both, 1), is_set=True),
        Operation("bad", 30, 40, dict.fromkeys(both, 2), is_set=True, failed=True),
        *(Operation("read", *times, dict(zip(both, seen, strict=True))) for times, seen in reads),
    ]


@pytest.mark.parametrize(
    ("reads", "is_explained"),
    [
        ([((5, 25), (0, 0)), ((6, 15), (1, 1)), ((50, 51), (1, 2))], True),
        ([((5, 25), (0, 1))], False),
        ([((21, 22), (0, 0))], False),
        ([((11, 12), (1, 1)), ((13, 14), (0, 0))], False),
        ([((31, 32), (2, 1))], False),
    ],
    ids=["right", "torn", "stale", "backwards", "undone"],
)
def test_the_judge_itself(reads, is_explained):
    assert (contradiction(history(*reads), {PROXIED}) is None) == is_explained
