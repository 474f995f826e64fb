"""Monitors and schedules wait as a manager does: alone, and for the same values."""

import pytest

from harness import Oid, mib, wait_until
from system.manager import SET, Request, get, put
from system.registers import (
    ALIAS,
    CONTACT,
    COUNTED,
    DEAD,
    FIRST,
    HELPED,
    OWN_QUERIES,
    PROXIED,
    SLOW,
    Registers,
)

CREATE_AND_WAIT, DESTROY = 5, 6
SLOW_RESULT = Oid(".1.3.6.1.4.1.8072.1.3.2.3.1.4")(4, b"slow")
mteHotValue = mib.mib2(88, 2, 1, 5, 0)
mteTriggerEntryStatus = mib.mib2(88, 1, 2, 2, 1, 15)
schedLastFailure, schedRowStatus = mib.mib2(63, 1, 2, 1, 17), mib.mib2(63, 1, 2, 1, 20)
WAITING = mib.mirrorRequestsWaiting(0)
#: It fires at each sample but the first.
TICK = f"monitor -r 1 -I -i {CONTACT} tick != {mib.sysUpTime(0)}\n"
#: The objects that defaultMonitors names, under ucdavis: a row's name, its flag and its message.
DEFAULTS = {
    "2 1": ("prNames", "prErrorFlag", "prErrMessage"),
    "4": ("memErrorName", "memSwapError", "memSwapErrorMsg"),
    "8 1": ("extNames", "extResult", "extOutput"),
    "9 1": ("dskPath", "dskErrorFlag", "dskErrorMsg"),
    "10 1": ("laNames", "laErrorFlag", "laErrMessage"),
    "15 1": ("fileName", "fileErrorFlag", "fileErrorMsg"),
    "101": ("snmperrNames", "snmperrErrorFlag", "snmperrErrMessage"),
}


@pytest.fixture
def names(tmp_path):
    """A MIB file of those names, since UCD-SNMP-MIB needs IETF modules that Debian leaves out."""
    definitions = "".join(
        f"{name} OBJECT IDENTIFIER ::= {{ iso 3 6 1 4 1 2021 {entry} {column} }}\n"
        for entry, columns in DEFAULTS.items()
        for name, column in zip(columns, (2, 100, 101), strict=True)
    )
    (path := tmp_path / "NAMES-MIB").write_text(
        f"NAMES-MIB DEFINITIONS ::= BEGIN\n{definitions}END\n"
    )
    return path


@pytest.fixture
def start(host, agents, tmp_path):
    return lambda config: Registers(host, agents, tmp_path, config)


def trigger(name):
    return mteTriggerEntryStatus(10, b"snmpd.conf", name)


def test_those_that_wait_hold_up_no_manager_monitor_schedule_or_signal(
    start, connect, names, tmp_path
):
    registers = start(f"[snmp] mibfile {names}")
    agent, manager = registers.agent, connect(registers.agent)
    with registers.held("slow"):
        agent.reload(f"""
            {registers.config}
            monitor -r 1 -I sample {DEAD} != 0
            monitor -r 1 -I -i {DEAD} payload {mib.sysUpTime(0)} > 0
            setEvent stuck -I {DEAD} = 1
            monitor -r 1 -I -e stuck action {mib.sysUpTime(0)} > 0
            repeat 1 {DEAD} = 1
            repeat 1 {COUNTED} = 1
            exec held /bin/sh {tmp_path}/slow
            defaultMonitors yes
            {TICK}
        """)
        assert not agent.log_lines("Error")
        wait_until(lambda: registers.is_at("slow"), "the default monitor of extTable")
        wait_until(lambda: -1 in agent.column(schedLastFailure).values(), "noResponse")
        wait_until(lambda: manager.value(WAITING) >= 5, "all five to wait")
        assert manager.values(manager.send(put(CONTACT, b"second"))) == [b"second"]
        while registers.trap_of(b"tick")[CONTACT] != b"second":
            continue
        runs = len(registers.history(COUNTED))
        wait_until(lambda: len(registers.history(COUNTED)) > runs, "another scheduled SET")
        agent.reload()
        manager.catch_up()


def test_a_sighup_replaces_the_configured_schedules(agents):
    lines = [f"{when} {COUNTED} = 1" for when in ("repeat 600", "cron 0 0 1 1 *", "at 0 0 1 1 *")]
    agent = agents.start(OWN_QUERIES + "\n".join(lines))
    configured = agent.column(schedRowStatus)
    agent.put((created := schedRowStatus(2, b"me", 4, b"mine"), "i", CREATE_AND_WAIT))
    before = agent.column(schedRowStatus)
    assert (len(configured), len(before)) == (3, 4)
    agent.reload()
    assert agent.column(schedRowStatus) == before
    agent.reload(OWN_QUERIES)
    assert [oid for oid, _ in agent.walk(schedRowStatus)] == [created]


def test_a_monitor_gets_the_value_however_long_a_manager_would_wait(start):
    registers = start("")
    with registers.held("slow"):
        monitor = f"monitor -r 1 -I -i {SLOW} -i {PROXIED} ok {SLOW_RESULT} == 0"
        registers.agent.reload(f"{registers.config}\n{monitor}\n{TICK}")
        wait_until(lambda: registers.is_at("slow"), "the monitor's query")
        for _ in range(2):
            registers.trap_of(b"tick")
    trap = registers.trap_of(b"ok")
    assert (trap[mteHotValue], trap[SLOW], trap[PROXIED]) == (0, b"7", FIRST)


def test_a_monitor_runs_beside_a_set_and_sees_no_part_of_it(start, connect):
    registers = start(f"{TICK}monitor -r 1 -I -i {HELPED} alias != {ALIAS}")
    manager = connect(registers.agent)
    for _ in range(2):
        registers.trap_of(b"tick")
    with registers.held("set"):
        number = manager.park(Request(SET, (ALIAS, HELPED), b"second"))
        wait_until(lambda: registers.is_at("set"), "the SET's action")
        wait_until(lambda: manager.value(WAITING) == 2, "the monitor of ifAlias to wait")
        registers.trap_of(b"tick")
    assert manager.values(number) == [b"second"] * 2
    while (trap := registers.trap_of(b"alias"))[mteHotValue] != b"second":
        continue
    assert trap[HELPED] == b"second"


def test_the_events_of_one_sample_come_in_order(host, start):
    host.ip("\n".join(f"link add v{number} type veth" for number in range(20)))
    registers = start(f"""
        setEvent mute {mib.ifLinkUpDownTrapEnable} = 2
        monitor -r 600 -e mute set {mib.ifIndex} > 0
        monitor -r 600 -o {mib.ifDescr} each {mib.ifIndex} > 0
    """)
    links = list(registers.agent.column(mib.ifIndex).values())
    assert [registers.trap_of(b"each")[mteHotValue] for _ in links] == links
    registers.agent.converges(
        lambda agent: set(agent.column(mib.ifLinkUpDownTrapEnable).values()), to={2}
    )


def test_a_trigger_and_a_schedule_may_be_destroyed_while_they_wait(start, connect):
    registers = start(f"monitor -r 1 -I doomed {PROXIED} != 0\nrepeat 1 {COUNTED} = 1\n{TICK}")
    manager = connect(registers.agent)
    ((schedule, _),) = registers.agent.walk(schedRowStatus)
    with registers.stopped(registers.far), registers.held("set"):
        wait_until(lambda: registers.far_has_mail() and registers.is_at("set"), "both to wait")
        for status in (trigger(b"doomed"), schedule):
            assert manager.values(manager.send(put(status, DESTROY))) == [DESTROY]
    wait_until(lambda: manager.value(WAITING) == 0, "their queries to end")
    runs = registers.history(COUNTED)
    began = manager.value(mib.sysUpTime(0))
    while registers.trap_of(b"tick")[mteHotValue] < began + 150:
        continue
    assert registers.history(COUNTED) == runs
    assert manager.values(manager.send(get(trigger(b"doomed"), schedule))) == [None, None]
