"""A SET orders itself only against requests for what it touches, and is atomic to every reader.

Whatever is to be slow is held or stopped by the test, so the tests rest on order.
"""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Oid, mib, wait_until
from harness.agent import OPEN_ACCESS
from system.manager import GEN_ERR, NO_ERROR, SET, Request, get, get_bulk, get_next, put
from system.registers import (
    ALIAS,
    ALSO_HELPED,
    CONTACT,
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

NO_ACCESS, RESOURCE_UNAVAILABLE = 6, 13
MOST_HELD_UP = 1024
CLEAR_CACHE = Oid(".1.3.6.1.4.1.2021.100.10.0")
snmpInGetRequests = mib.mib2(11, 15, 0)
PARKED, WAITING = mib.mirrorRequestsParked(0), mib.mirrorRequestsWaiting(0)
TIMED_OUT = mib.mirrorRequestsTimedOut(0)
PLACES = {"script": HELPED, "proxy": PROXIED, "subagent": DELEGATED}
USER = "createUser operator SHA authentic AES confidential\nrwuser operator priv\n"
V3 = ["-v3", "-uoperator", "-lauthPriv", "-aSHA", "-Aauthentic", "-xAES", "-Xconfidential"]


@pytest.fixture
def registers(host, agents, tmp_path):
    access = f"{OPEN_ACCESS}rocommunity reader 127.0.0.1\n{USER}"
    return Registers(host, agents, tmp_path, access=access)


@pytest.fixture
def manager(registers, connect):
    return connect(registers.agent)


@contextlib.contextmanager
def silent(registers, oid):
    if oid == HELPED:
        with registers.held("get"), registers.held("next"):
            yield
    else:
        with registers.stopped(registers.far if oid == PROXIED else registers.subagent):
            yield


def change(manager, value, *oids):
    assert manager.values(manager.send(Request(SET, oids, value))) == [value] * len(oids)


@pytest.mark.parametrize("kind", ["get", "set", "mixed set"])
@pytest.mark.parametrize("place", PLACES)
def test_what_does_not_answer_holds_up_nothing_else(registers, manager, place, kind):
    oid = PLACES[place]
    request = {
        "get": get(CONTACT, ALIAS, oid),
        "set": put(oid, b"late"),
        "mixed set": Request(SET, (LOCATION, oid), b"late"),
    }[kind]
    others = [CONTACT, ALIAS, *(other for other in PLACES.values() if other != oid)]
    with silent(registers, oid):
        parked = manager.park(request)
        change(manager, b"second", *others)
        assert manager.values(manager.send(get(*others))) == [b"second"] * len(others)
        assert manager.values(manager.send(put(CLEAR_CACHE, 1))) == [1]
        assert manager.value(WAITING) == 1
        assert parked not in manager.answers
    assert set(manager.values(parked)) == {FIRST if kind == "get" else b"late"}
    assert manager.value(WAITING) == 0


@pytest.mark.parametrize("place", PLACES)
def test_nobody_sees_a_part_of_a_set(registers, manager, place):
    oid = PLACES[place]
    with silent(registers, oid):
        first = manager.park(Request(SET, (CONTACT, ALIAS, oid), b"second"))
        # ifTable and ifXTable are one table to a SET.
        reads = [get(CONTACT), get(ALIAS, mib.ifDescr(1)), get_next(mib.mib2(1, 3, 0)), get(oid)]
        numbers = [manager.park(read) for read in reads]
        manager.park(get(mib.ifDescr(1)))
        second = manager.park(put(CONTACT, b"third"))
        last = manager.park(get(CONTACT))
    assert manager.values(last) == [b"third"]
    assert manager.values(first) == [b"second"] * 3 and manager.values(second) == [b"third"]
    assert [manager.values(number)[0] for number in numbers] == [b"second"] * len(reads)


@pytest.mark.parametrize("place", PLACES)
def test_a_read_that_would_see_a_part_is_served_again(registers, manager, place):
    oid = PLACES[place]
    counted = manager.value(snmpInGetRequests)
    with silent(registers, oid):
        read = manager.send(get(CONTACT, oid))
        number = manager.send(Request(SET, (CONTACT, oid), b"second"))
        manager.catch_up()
    assert manager.values(read) == manager.values(number) == [b"second"] * 2
    assert manager.value(snmpInGetRequests) == counted + 3


def test_so_is_a_walk_that_comes_upon_the_rest_of_it(registers, manager):
    with registers.stopped(registers.far):
        read = manager.park(get_bulk(PLAYPEN, repetitions=5))
        wait_until(registers.far_has_mail, "the walk to reach the proxy")
        change(manager, b"second", HELPED, DELEGATED)
    answer = manager.answer(read)
    assert answer.oids == [HELPED, ALSO_HELPED, PASSED, PROXIED, DELEGATED]
    assert answer.values == [b"second", FIRST, FIRST, FIRST, b"second"]


def test_sets_cannot_starve_a_slow_read(registers, manager):
    """Only once the read has had to begin again does a SET wait for it."""
    with contextlib.ExitStack() as second_run:
        with registers.stopped(registers.far):
            with registers.held("slow"):
                read = manager.park(get(SLOW, PROXIED))
                change(manager, b"second", HELPED)
                change(manager, b"third", HELPED)
            assert manager.value(SLOW) == b"7"
            second_run.enter_context(registers.held("slow"))
        wait_until(lambda: registers.is_at("slow"), "the second run")
        number = manager.park(put(HELPED, b"fourth"))
        change(manager, b"fourth", CONTACT)
        assert registers.history(HELPED) == ["second", "third"]
    assert manager.values(read) == [b"7", FIRST]
    assert manager.values(number) == [b"fourth"]


def test_a_set_is_checked_for_access_before_it_waits(manager):
    manager.park(get(DEAD))
    manager.park(put(DEAD, b"never"))
    refused = manager.send(put(DEAD, b"never")._replace(community=b"reader"))
    assert manager.answer(refused).status == NO_ACCESS


def test_the_queue_behind_one_set_is_bounded(registers, manager):
    manager.park(put(DEAD, b"never"))
    for _ in range(MOST_HELD_UP // 32):
        for _ in range(32):
            manager.send(get(DEAD))
        manager.catch_up()
    assert manager.answer(manager.send(get(DEAD))).status == GEN_ERR
    assert manager.answer(manager.send(put(DEAD, b"never"))).status == RESOURCE_UNAVAILABLE
    assert (manager.value(WAITING), manager.value(TIMED_OUT)) == (1 + MOST_HELD_UP, 2)
    with registers.stopped(registers.far):
        numbers = [manager.park(put(PROXIED, b"second")), manager.park(get(PROXIED))]
    assert [manager.values(number) for number in numbers] == [[b"second"]] * 2


def test_the_health_mib_shows_each_kind_of_wait(host, agents, tmp_path, connect):
    manager = connect(Registers(host, agents, tmp_path, dead_seconds=1).agent)
    parked = manager.value(PARKED)
    numbers = [manager.send(request) for request in (put(DEAD, b"never"), get(DEAD))]
    assert NO_ERROR not in [manager.answer(number).status for number in numbers]
    assert (manager.value(PARKED), manager.value(TIMED_OUT)) == (parked + 2, 2)
    assert manager.value(mib.mirrorLongestStall(0)) >= 500
    assert manager.value(mib.mirrorLongestWait(0)) >= 1500


def test_an_snmpv3_set_that_is_repeated_runs_once(registers, manager):
    operator = registers.agent.using(*V3, "-t0.1", "-r600")
    snmpInPkts = mib.mib2(11, 1, 0)
    with ThreadPoolExecutor(1) as background:
        with registers.held("set"):
            done = background.submit(operator.put, (HELPED, "s", "once"))
            wait_until(lambda: manager.value(WAITING), "the SET")
            # Each look counts as one packet.
            seen, looks = manager.value(snmpInPkts), iter(range(1, 10_000))
            wait_until(lambda: manager.value(snmpInPkts) - next(looks) > seen + 2, "copies")
            assert manager.value(WAITING) == 1
        done.result()
    # A copy may cross the answer.
    assert registers.history(HELPED) in (["once"], ["once"] * 2)


def test_a_set_that_waited_outlasts_a_sighup(registers, manager):
    change(manager, b"second", CONTACT, PROXIED)
    registers.agent.reload()
    assert manager.value(CONTACT) == b"second"


def test_a_queued_set_is_served_after_a_sighup(registers, manager):
    first = manager.park(Request(SET, (CONTACT, DEAD), b"never"))
    queued = manager.park(put(CONTACT, b"second"))
    assert manager.value(WAITING) == 2
    registers.agent.reload()
    assert manager.answer(first).status == GEN_ERR
    assert manager.values(queued) == [b"second"]
    assert manager.value(CONTACT) == b"second"


def test_a_getbulk_that_fails_gets_its_own_varbinds_back(registers, manager):
    number = manager.park(get_bulk(CONTACT[:-1], DEAD, repetitions=5))
    registers.agent.reload()
    assert manager.answer(number) == (GEN_ERR, [CONTACT[:-1], DEAD], [None, None])


def test_a_read_that_waits_for_a_script_and_a_proxy_is_served_anew(registers, manager):
    with registers.stopped(registers.far), registers.held("slow"):
        number = manager.park(get(SLOW, PROXIED))
        registers.agent.reload()
    assert manager.values(number) == [b"7", FIRST]


def test_nothing_stays_saved_of_a_set_that_is_undone(registers, manager):
    with registers.held("set"):
        number = manager.park(Request(SET, (CONTACT, HELPED), b"undone"))
        wait_until(lambda: registers.is_at("set"), "the SET's action")
        change(manager, b"second", LOCATION)
        registers.agent.reload()
        assert manager.answer(number).status != NO_ERROR
    assert manager.values(manager.send(get(CONTACT, LOCATION))) == [FIRST, b"second"]


def test_a_subagent_leaves_while_its_values_are_in_a_parked_read(registers, manager):
    with registers.held("slow"):
        read = manager.park(get(DELEGATED, SLOW))
        assert manager.value(DELEGATED) == FIRST
        registers.subagent.stop()
        wait_until(lambda: manager.answer(manager.send(get(DELEGATED))).values == [None], "its end")
    assert manager.answer(read).status == GEN_ERR
    assert manager.value(WAITING) == 0
