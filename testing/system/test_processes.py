"""hrSWRunTable, hrSWRunPerfTable, hrSystemProcesses and prTable, in a PID namespace."""

import contextlib
import functools
import json
import os
import shutil
import subprocess
import sys

import pytest

from harness import STOCK, Oid, SnmpError, mib, wait_until
from harness.pid_namespace import EnclosedAgent, PidNamespace

RUN, PERF = mib.hrSWRunTable, mib.hrSWRunPerfTable
INDEX, NAME, PATH, PARAMETERS, TYPE, STATUS = (RUN(1, column) for column in (1, 2, 4, 5, 6, 7))
COUNT = Oid(".1.3.6.1.2.1.25.1.6.0")
WATCHES = Oid(".1.3.6.1.4.1.2021.2")
WATCH_COUNT, WATCH_MESSAGE, WATCH_FIX = (WATCHES(1, column) for column in (5, 101, 102))

# Starts a process for each line [program, argv, signal], and prints its pid. It reaps none.
LAUNCHER = """
import json, os, subprocess, sys
never, _ = os.pipe()
children = []
for program, argv, number in map(json.loads, sys.stdin):
    children.append(subprocess.Popen(argv, executable=program, stdin=never, stderr=-3))
    if number:
        os.kill(children[-1].pid, number)
        os.waitid(os.P_PID, children[-1].pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
    print(children[-1].pid, flush=True)
"""
KILL, STOP = 9, 19
ODD_PROCESSES = [
    ("plain", ["plain"]),
    ("twin", ["/usr/bin/twin", "-", "two words", "caf\u00e9"]),
    ("twin", ["p" * 127, "-", "a" * 300]),
    ("a-name-of-more-than-fifteen-bytes", ["p" * 5000, "-", "after a long path"]),
    ("p) R 1 (q", ["brackets", "-", "", "after an empty argument"]),
    ("  back\\slash", ["blanks", "", "-"]),
    ("tab\tbed", ["", "-", "no path"]),
    ("lines", ["lines", "-", "first\nsecond"]),
    ("lines", ["first\nsecond", "-"]),
    ("endless", ["p" * 20_000, "-"]),
    ("stopped", ["stopped"], STOP),
    ("zombie", ["zombie"], KILL),
]
WATCH_LINES = """
    proc plain
    proc absent
    proc twin 1 1
    proc lines 5 3
    proc stopped 0 0
    proc unwanted 0 0
    proc zombie 2
    proc a-name-of-more-
    proc a-name-of-more-than-fifteen-bytes
"""


@pytest.fixture
def inside(host):
    with PidNamespace(host) as namespace:
        yield namespace


@pytest.fixture
def start(inside):
    """Starts an agent that reads the processes anew for each request."""
    with contextlib.ExitStack() as stack:

        def start_agent(config="", **options):
            agent = stack.enter_context(EnclosedAgent(inside, config, **options))
            agent.put((mib.nsCacheTimeout(RUN), "i", 0))
            return agent

        yield start_agent


@pytest.fixture
def launch(inside, tmp_path):
    """Starts `cat` under a name and a command line of the test's choice."""
    argv = inside.command([sys.executable, "-IS", "-c", LAUNCHER])
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def launch_process(name, arguments, signal=0):
            if not (program := tmp_path / name).exists():
                program.symlink_to(shutil.which("cat"))
            print(json.dumps([str(program), arguments, signal]), file=child.stdin, flush=True)
            return int(child.stdout.readline())

        yield launch_process


def shown(oid):
    return lambda agent: agent.value(oid)


@pytest.mark.compare
@pytest.mark.parametrize("config", ["", "netlinkMirror no"])
def test_walks_equal_stocks(start, launch, config):
    pids = [launch(*process) for process in ODD_PROCESSES]
    stock, patched = start(WATCH_LINES + config, build=STOCK), start(WATCH_LINES + config)
    # An agent runs, and grows, while it is being read.
    moving = {
        column(agent.inner_pid)
        for column in (STATUS, PERF(1, 1), PERF(1, 2))
        for agent in (stock, patched)
    }

    def view(agent):
        found = [varbind for root in (RUN, PERF, WATCHES) for varbind in agent.walk(root)]
        return {oid: None if oid in moving else value for oid, value in found + agent.get(COUNT)}

    patched.converges(view, to=lambda: view(stock))
    rows = {index[0] for index in patched.column(INDEX)}
    assert rows >= set(pids)
    assert patched.value(COUNT) == len(rows)
    assert list(patched.column(WATCH_COUNT).values()) == [1, 0, 2, 2, 1, 0, 1, 1, 0]


@pytest.mark.compare
def test_counts_include_the_first_process_which_stock_skips(start, launch):
    launch("zombie", ["zombie"], KILL)
    config = "proc cat\ncount_kthreads 0"
    stock, patched = start(config, build=STOCK), start(config)
    assert patched.value(NAME(1)) == b"cat"
    applications = list(stock.column(TYPE).values()).count(4)
    assert applications == len(stock.column(TYPE)) - 1
    assert (patched.value(COUNT), patched.value(WATCH_COUNT(1))) == (applications, 1)
    assert (stock.value(COUNT), stock.value(WATCH_COUNT(1))) == (applications - 1, 0)


@pytest.mark.compare
def test_odd_requests_and_sets_get_stocks_answers(start, launch, tmp_path):
    pid = launch("plain", ["plain"])
    config = f"proc plain\nproc absent\nprocfix absent {shutil.which('mktemp')} -p {tmp_path}"
    odd = [NAME(0), NAME(pid, 0), NAME(2**32 - 1), RUN(1, 8, pid), PERF(1, 3), COUNT(0), COUNT[:-1]]
    odd += [WATCH_COUNT(0), WATCH_COUNT(2), WATCH_COUNT(3), WATCH_MESSAGE(2), WATCHES(1, 99)]
    sets = [STATUS(pid), STATUS(99999), NAME(pid), COUNT, WATCH_COUNT(1), WATCH_FIX(2)]

    def outcome(agent, oid):
        try:
            return agent.put((oid, "i", 1 if oid == WATCH_FIX(2) else 4))
        except SnmpError as error:
            return error.status

    def answers(agent):
        following = [varbind.oid for varbind in agent.get_next(*map(Oid, odd))]
        return agent.get(*map(Oid, odd)), following, [outcome(agent, oid) for oid in sets]

    stock, patched = start(config, build=STOCK), start(config)
    assert answers(patched) == answers(stock)
    wait_until(lambda: len(list(tmp_path.glob("tmp.*"))) == 2, "each agent's procfix")
    assert patched.value(WATCH_COUNT(1)) == 1


def test_a_newline_in_a_name_does_not_confuse_the_figures(start, launch):
    pid = launch("two\nlines", ["lines"], STOP)
    agent = start()
    assert [found.value.value for found in agent.get(NAME(pid), STATUS(pid))] == [rb"two\nlines", 3]


def test_counts_follow_processes_and_the_configuration(start, launch, inside):
    agent = start("proc twin")
    before = agent.value(COUNT)
    assert agent.value(WATCH_MESSAGE(1)) == b"No twin process running"
    pid = launch("twin", ["twin"])
    agent.converges(shown(WATCH_COUNT(1)), to=1)
    agent.converges(shown(COUNT), to=len(agent.column(INDEX)))
    assert agent.value(COUNT) > before
    agent.reload("proc absent\nproc twin 0 0")
    assert agent.value(WATCH_MESSAGE(2)) == b"twin process should not be running."
    inside.run("sh", "-c", f"kill {pid}")
    agent.converges(shown(TYPE(pid)), to=2)


def test_walks_are_whole_and_ordered_under_churn(start, launch, inside):
    steady = {launch("steady", ["steady"]) for _ in range(40)}
    # A walk runs on into that table, and emulation makes dpkg-query miss its deadline.
    agent = start(args=["-I", "-hrSWInstalledTable"])
    # Several are alive at any time, so that every walk meets new ones.
    brief = "|".join(8 * ["sleep 0.02"])
    churn = f"import os, select\nwhile not select.select([0], [], [], 0)[0]: os.system('{brief}')"
    argv = inside.command([sys.executable, "-IS", "-c", churn])
    passing = set()

    def walk_again():
        # The client fails a walk that is out of order.
        agent.put((mib.nsCacheTimeout(RUN), "i", 0))
        passing.update(index[0] for index in agent.column(INDEX))
        names = agent.column(NAME)
        assert {index[0] for index, name in names.items() if name == b"steady"} == steady
        agent.put((mib.nsCacheTimeout(RUN), "i", 3600))
        found = agent.walk(RUN) + agent.walk(PERF)
        assert len(found) == 9 * len({oid[-1] for oid, _ in found})
        return len(passing) > len(steady) + 8

    with subprocess.Popen(argv, stdin=subprocess.PIPE):
        wait_until(walk_again, "walks to meet short-lived processes")


@pytest.fixture
def hang(inside, tmp_path):
    """Puts a FIFO in the place of a process's file, which then blocks as under its mmap lock."""

    def hang_file(pid, name):
        os.mkfifo(fifo := tmp_path / f"{pid}-{name}")
        inside.run("mount", "--bind", fifo, f"/proc/{pid}/{name}")

        def release():
            inside.run("umount", "--lazy", f"/proc/{pid}/{name}")
            os.close(os.open(fifo, os.O_WRONLY | os.O_NONBLOCK))

        return release

    return hang_file


def test_a_count_reads_no_command_line(start, launch, hang):
    pid = launch("stuck", ["stuck"])
    release = hang(pid, "cmdline")
    agent = start("proc stuck\ncount_kthreads 0")
    assert agent.value(COUNT) > 1
    assert agent.value(WATCH_COUNT(1)) == 1
    with pytest.raises(OSError, match="No such device"):
        release()  # The FIFO has no reader.


@pytest.mark.parametrize("file", ["cmdline", "stat"])
def test_a_stuck_process_costs_only_its_own_values(start, launch, hang, file):
    stuck, later = launch("stuck", ["stuck"]), launch("later", ["later", "-"])
    release = hang(stuck, file)
    agent = start()
    for _ in range(3):
        assert agent.value(PARAMETERS(later)) == b"-"
    assert agent.value(NAME(stuck)) == b"stuck"
    assert agent.value(PATH(stuck)) == (None if file == "cmdline" else b"stuck")
    assert (agent.value(PERF(1, 2, stuck)) is None) == (file == "stat")
    assert len(agent.log_lines(f"cannot read process {stuck}:")) == 1
    release()
    agent.converges(shown(PATH(stuck)), to=b"stuck")
    wait_until(lambda: agent.value(PERF(1, 2, stuck)), "its size")


@pytest.mark.parametrize("file", ["cmdline", "stat"])
def test_many_stuck_processes_take_few_threads_and_hold_up_no_signal(start, launch, hang, file):
    pids = [launch("stuck", ["stuck"]) for _ in range(40)]
    for pid in pids:
        hang(pid, file)
    agent = start("proc stuck")
    for _ in range(3):
        assert {Oid([pid]) for pid in pids} <= agent.column(NAME).keys()
    assert len(os.listdir(f"/proc/{agent.pid}/task")) < 30
    assert agent.value(WATCH_COUNT(1)) == len(pids)
    agent.reload()
    agent.stop()


def test_the_tables_return_after_memory_ran_out(start, launch, shim):
    pid = launch("plain", ["plain"])
    agent = start("proc plain", env=shim.env)
    hasty = agent.using("-v2c", "-cpublic", "-t0.2")

    def ask(earlier_strikes):
        with contextlib.suppress(SnmpError):
            hasty.get(PATH(pid), COUNT, WATCH_COUNT(1))
        return shim.strikes("out-of-memory") > earlier_strikes

    for period in (1, 2, 3, 5):
        with shim.during("out-of-memory", period):
            wait_until(functools.partial(ask, shim.strikes("out-of-memory")), "a failure")

    def view(client):
        with contextlib.suppress(SnmpError):
            return client.value(PATH(pid)), client.value(WATCH_COUNT(1))

    agent.converges(view, to=(b"plain", 1))
