"""What a file server that has hung costs: few blocked tasks, and nobody else's answers."""

import contextlib
import sys
from pathlib import Path

import pytest

from harness import DEADLINE, wait_until
from harness.mounts import MS_BIND
from harness.nfs import NfsServer
from system.manager import GEN_ERR, get
from system.test_mounts import (
    FUSE_BLOCKS,
    HUNG,
    SIZE,
    UNITS,
    by_path,
    children,
    expect_hung,
    expect_sizes,
    tasks,
)
from system.test_scripts import ONE, OUTPUT, RESULT, named

NAMES = [f"volume{number}" for number in range(20)]
NAS = "nas:/{name}"
SOUND_SCRIPT = "extend sound /bin/echo sound\n"


def count_in(state, among):
    count = 0
    for task in among:
        with contextlib.suppress(OSError):
            count += (task / "stat").read_text().rsplit(")", 1)[1].split()[0] in state
    return count


def blocked_tasks(agent):
    """They count towards the load."""
    return count_in("D", tasks(agent) + children(agent))


def calls(agent):
    """The children that wait. FUSE has them in state S until they are killed."""
    return count_in("DS", children(agent))


def most_while_polled(agent, mounts, count, holes):
    """The highest count that held through a poll, until every hole has been found hung.

    On a starved machine many polls fit between two calls, so only those that saw one count.
    """
    counts = []

    def look(_):
        before = count(agent)
        assert by_path(agent, mounts, SIZE).items() >= dict.fromkeys(holes).items()
        if held := min(before, count(agent)):
            counts.append(held)
        return agent.value(HUNG) == len(holes) and len(counts) > 5

    agent.converges(look, to=True)
    return max(counts)


def expect_rest(agent):
    wait_until(lambda: not calls(agent) and not blocked_tasks(agent), "rest", 10 + DEADLINE)


def extends(paths):
    return "".join(f"extend hung{number} {path}\n" for number, path in enumerate(paths))


def ask_for_extends(manager, count):
    return [manager.send(get(OUTPUT(named(f"hung{number}")))) for number in range(count)]


@pytest.mark.long
def test_a_hung_server_has_one_call_and_none_once_nobody_polls(agents, mounts):
    hung = mounts.add_fuse(*NAMES, source=NAS, mood="stopped")
    mounts.add_fuse("sound", source="other:/sound")
    agent = agents.start()
    expect_sizes(agent, mounts, dict.fromkeys(NAMES) | {"sound": FUSE_BLOCKS})
    assert most_while_polled(agent, mounts, calls, NAMES) == 1
    wait_until(lambda: blocked_tasks(agent) <= 2, "at most two blocked tasks")
    expect_rest(agent)

    for daemon in hung:
        daemon.mood = "answers"
    assert by_path(agent, mounts, SIZE) == dict.fromkeys([*NAMES, "sound"], FUSE_BLOCKS)
    assert agent.value(HUNG) == 0


@pytest.mark.long
def test_reading_the_count_alone_shows_a_recovery(agents, mounts):
    [hung] = mounts.add_fuse("hung", mood="stopped")
    agent = agents.start()
    agent.walk(SIZE)
    expect_hung(agent, 1)
    expect_rest(agent)
    hung.mood = "answers"
    expect_hung(agent, 0)


def test_a_far_server_leaves_no_hole_in_the_first_walk(agents, mounts):
    names = [f"far{number}" for number in range(40)]
    for daemon in mounts.add_fuse(*names, source=NAS):
        daemon.delay = 0.03
    assert by_path(agents.start(), mounts, SIZE) == dict.fromkeys(names, FUSE_BLOCKS)


def test_hung_exports_cost_the_servers_others_nothing(agents, mounts):
    mounts.add_fuse(*NAMES[:3], source=NAS, mood="stopped")
    mounts.add_fuse(NAMES[3], source=NAS, mood="swallows")
    mounts.add_fuse(*NAMES[4:], source=NAS)
    agent = agents.start()
    expect_sizes(agent, mounts, dict.fromkeys(NAMES, FUSE_BLOCKS) | dict.fromkeys(NAMES[:4]))
    expect_hung(agent, 4)


def test_every_mount_of_a_slow_server_gets_its_answer(agents, mounts):
    for daemon in mounts.add_fuse(*NAMES[:4], source=NAS):
        daemon.delay = 0.45
    expect_sizes(agents.start(), mounts, dict.fromkeys(NAMES[:4], FUSE_BLOCKS))


def test_calls_that_cannot_be_killed_do_not_pile_up(agents, mounts):
    mounts.add_fuse(*NAMES, source=NAS, mood="swallows")
    agent = agents.start()
    assert most_while_polled(agent, mounts, calls, NAMES) <= 2


def test_the_bind_mounts_of_one_daemon_are_one_server(agents, mounts):
    [daemon] = mounts.add_fuse("first", mood="swallows")
    mounts.add(*NAMES, source=daemon.path, flags=MS_BIND)
    assert most_while_polled(agents.start(), mounts, calls, ["first", *NAMES]) <= 2


@pytest.mark.long
def test_scripts_on_a_hung_mount_stop_no_other(agents, connect, mounts):
    [hung] = mounts.add_fuse("hung", mood="stopped")
    paths = [f"{hung.path}/script{number}" for number in range(40)]
    agent = agents.start(f"{extends(paths)}{SOUND_SCRIPT}pass {ONE} {hung.path}/pass")
    manager = connect(agent)
    waiting, passed = ask_for_extends(manager, len(paths)), manager.send(get(ONE(1)))
    wait_until(lambda: len(children(agent)) > len(paths), "every script to be stuck")
    assert manager.value(OUTPUT(named("sound"))) == b"sound"
    assert len(manager.answers) == 1

    wait_until(
        lambda: agent.log_lines("hung0: cannot start: Connection timed"), "it", 11 + DEADLINE
    )
    assert manager.values(waiting[0]) == [f"{paths[0]}: Connection timed out".encode()]
    assert manager.answer(passed).status == GEN_ERR
    expect_rest(agent)


@pytest.mark.long
def test_a_start_that_cannot_be_killed_is_not_repeated(agents, connect, mounts):
    [hung] = mounts.add_fuse("hung")
    hung.keeps_lookups = True
    agent = agents.start(f"pass {ONE} {hung.path}/pass")
    manager = connect(agent)
    manager.socket.settimeout(11 + DEADLINE)
    for _ in range(3):
        assert manager.answer(manager.send(get(ONE(1)))).status == GEN_ERR
    assert len(children(agent)) == 2  # One looks for the program, and one starts it.


def test_sigterm_leaves_no_script_behind(agents, connect, mounts, tmp_path):
    [hung] = mounts.add_fuse("hung", mood="stopped")
    [swallower] = mounts.add_fuse("swallower", mood="swallows")
    (tmp_path / "far").write_text(f"#!{hung.path}/python\n")
    (tmp_path / "far").chmod(0o755)
    (tmp_path / "tidy").write_text(
        f"cd {tmp_path}; (trap '' TERM; exec sleep 600) & trap 'echo >tidied; exit' TERM\n"
        "echo $$ $! >pids; wait"
    )
    config = extends([tmp_path / "far", f"/bin/sh {tmp_path}/tidy"])
    # LeakSanitizer would wait for the stuck thread to stop.
    agent = agents.start(config, env={"LSAN_OPTIONS": "detect_leaks=0"})
    agent.walk(SIZE)
    ask_for_extends(connect(agent), 2)
    pids = tmp_path / "pids"
    scripts = wait_until(lambda: pids.exists() and pids.read_text().split(), "the script")
    wait_until(lambda: swallower.times_asked and len(children(agent)) == 4, "all to be stuck")
    left = children(agent) + [Path("/proc", pid) for pid in scripts]
    agent.stop()
    wait_until(lambda: count_in("DRS", left) == 1, "all to end but the swallowed call")
    assert (tmp_path / "tidied").exists()


def test_a_script_that_checks_a_hung_mount_runs(agents, mounts):
    [hung] = mounts.add_fuse("hung", mood="stopped")
    agent = agents.start(f"extend check /usr/bin/timeout 0.1 /usr/bin/stat {hung.path}/file")
    agent.converges(lambda a: a.value(RESULT(named("check"))), to=124)


def test_lines_that_name_a_hung_mount_still_take_turns(agents, connect, mounts, tmp_path):
    [hung] = mounts.add_fuse("hung", mood="stopped")
    (tmp_path / "lock").write_text(f"cd {tmp_path}; mkdir held && sleep 0.3 && rmdir held")
    lines = [f"/bin/sh {tmp_path}/lock {hung.path}/{name}" for name in "ab"]
    manager = connect(agents.start(extends(lines)))
    assert [manager.values(number) for number in ask_for_extends(manager, 2)] == [[b""]] * 2


def test_children_keep_no_descriptor_before_linux_5_9(agents, mounts):
    mounts.add_fuse("hung", mood="stopped")
    without_close_range = (
        "import errno, os, seccomp, sys; rules = seccomp.SyscallFilter(seccomp.ALLOW);"
        "rules.add_rule(seccomp.ERRNO(errno.ENOSYS), 'close_range'); rules.load();"
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    agent = agents.start(
        "extend list /bin/ls /proc/self/fd", wrapper=[sys.executable, "-c", without_close_range]
    )
    assert agent.value(OUTPUT(named("list"))).split() == [b"0", b"1", b"2", b"3"]
    agent.walk(SIZE)
    expect_hung(agent, 1)
    assert [list((child / "fd").iterdir()) for child in children(agent)] == [[]]


class TestRealNfs:
    @pytest.fixture
    def server(self, mounts):
        with NfsServer(mounts) as started:
            yield started

    def test_twenty_hard_mounts(self, agents, mounts, server):
        server.mount(*NAMES)
        mounts.add("local")
        other = mounts.enter_context(NfsServer(mounts, number=1))
        other.mount("other")
        sizes = dict.fromkeys([*NAMES, "other"], 4 * 2**20) | {"local": 2**20}

        def in_bytes(agent):
            """A mount may come back between the two walks."""
            units, found = (by_path(agent, mounts, column) for column in (UNITS, SIZE))
            return {n: size and size * (units[n] or 0) for n, size in found.items()}

        agents.start().converges(in_bytes, to=sizes)
        agent = agents.start()
        with server.hung():
            agent.converges(in_bytes, to=sizes | dict.fromkeys(NAMES))
            assert most_while_polled(agent, mounts, blocked_tasks, NAMES) == 2
            expect_rest(agent)
        agent.converges(in_bytes, to=sizes)
        assert agent.value(HUNG) == 0

    def test_eight_scripts(self, agents, connect, mounts, server):
        server.mount("bin")
        server.shell(f"""
            cd {server.root}/bin
            for n in 0 1 2 3 4 5 6 7; do printf '#!/bin/sh\\necho far' >$n; chmod +x $n; done
        """)
        agent = agents.start(extends(mounts.path(f"bin/{n}") for n in range(8)) + SOUND_SCRIPT)
        manager = connect(agent)
        with server.hung():
            waiting = ask_for_extends(manager, 8)
            assert manager.value(OUTPUT(named("sound"))) == b"sound"
            manager.socket.settimeout(11 + DEADLINE)
            for number in waiting:
                assert manager.values(number)[0].endswith(b"Connection timed out")
            expect_rest(agent)
        agent.converges(lambda a: set(a.column(OUTPUT).values()), to={b"far", b"sound"})
