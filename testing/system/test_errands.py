"""Stock's modules whose slow step runs on a thread: the same answers, and nobody else waits."""

import contextlib
import os
import time
from pathlib import Path

import pytest

from harness import PATCHED, STOCK, Oid, mib, wait_until
from system.manager import Manager, get

UCD = Oid(".1.3.6.1.4.1.2021")
FILES, LOGS, SENSORS, MTA = UCD(15, 1), UCD(16, 2, 1), UCD(13, 16), mib.mib2(28)
fileSize, logMatchGlobalCounter, logMatchCurrentCounter = FILES(3), LOGS(5), LOGS(7)
logMatchCount = LOGS(10)
#: The same program, in which stock's code then does all the work.
INLINE = "netlinkMirror no\n"


def needs(macro):
    return pytest.mark.skipif(not PATCHED.has(macro), reason=f"{macro} is not compiled in")


def managing(host, agent):
    return contextlib.closing(Manager(host, agent))


def append(path, text):
    with path.open("a") as file:
        file.write(text)


class TestFile:
    def test_answers_are_stocks_and_fresh(self, agents, tmp_path):
        for name in "ac":
            (tmp_path / name).write_bytes(bytes(3000))
        config = f"file {tmp_path}/a 1\nfile {tmp_path}/b\nfile {tmp_path}/c 5"
        agent, inline = agents.start(config), agents.start(INLINE + config)
        for size in (2, 7):
            os.truncate(tmp_path / "c", size * 1024)
            assert agent.column(fileSize) == {(1,): 2, (3,): size}
            assert agent.walk(FILES) == agent.walk(FILES, repetitions=0) == inline.walk(FILES)
        agent.reload(f"file {tmp_path}/c")
        assert agent.column(fileSize) == {(1,): 7}

    def test_one_hangs(self, host, agents, mounts, tmp_path):
        (daemon,) = mounts.add_fuse("hung", mood="stopped")
        (tmp_path / "sound").write_bytes(bytes(2048))
        agent = agents.start(f"file {daemon.path}/x\nfile {tmp_path}/sound")
        with managing(host, agent) as manager:
            assert manager.values(manager.park(get(fileSize(1)))) == [None]
        assert agent.column(fileSize) == {(2,): 2}
        assert agent.log_lines(f"cannot read {daemon.path}/x")

    def test_only_so_many_threads_hang(self, agents, mounts):
        (daemon,) = mounts.add_fuse("hung", mood="stopped")
        agent = agents.start("".join(f"file {daemon.path}/{n}\n" for n in range(20)))
        threads = Path(f"/proc/{agent.pid}/task")
        before = len(list(threads.iterdir()))
        assert agent.column(fileSize) == {}
        agent.reload()
        assert agent.column(fileSize) == {}
        assert len(list(threads.iterdir())) - before in range(16, 20)
        assert agent.value(mib.ifDescr(1)) == b"lo"

    def test_reloads_leave_no_more_threads_on_one_that_hangs(self, agents, mounts):
        (daemon,) = mounts.add_fuse("hung", mood="stopped")
        agent = agents.start("".join(f"file {daemon.path}/{n}\n" for n in range(6)))
        for _ in range(3):
            assert agent.column(fileSize) == {}
            agent.reload()
        agent.reload(f"file {__file__}")
        assert list(agent.column(fileSize)) == [(1,)]


class TestLogmatch:
    def test_a_logs_life_is_counted_as_in_stock(self, agents, tmp_path):
        log = tmp_path / "log"
        log.write_text("bad\ngood\n")
        config = f"logmatch a {log} 0 ^bad\nlogmatch b {tmp_path}/%Y 0 x\nlogmatch c {log} 0 ("
        agent, stock = agents.start(config), agents.start(config, build=STOCK)
        changes = [
            lambda: append(log, "bad\n" * 3),
            lambda: log.write_text("bad\n"),
            lambda: append(tmp_path / time.strftime("%Y"), "x\n"),
            lambda: (agent.reload(), stock.reload(), append(log, "bad\n")),
        ]
        for change in changes:
            change()
            asked = logMatchCount(1), logMatchCount(1), logMatchCurrentCounter(1)
            assert agent.get(*asked) == stock.get(*asked)
            assert agent.walk(LOGS) == stock.walk(LOGS)
        assert agent.column(logMatchGlobalCounter) == {(1,): 6, (2,): 1, (3,): 0}

    def test_the_timer_scans_with_nobody_asking(self, agents, tmp_path):
        (log := tmp_path / "log").write_text("bad\n")
        agent = agents.start("".join(f"logmatch m{n} {log} 1 bad\n" for n in range(40)))
        saved = agent.persistent_file.parent
        wait_until(lambda: len(list(saved.glob("*.pos"))) == 40, "each line to save its place")

    def test_one_hangs_and_comes_back(self, host, agents, tmp_path):
        os.mkfifo(pipe := tmp_path / "pipe")
        (log := tmp_path / "log").write_text("bad\n")
        agent = agents.start(f"logmatch a {pipe} 0 bad\nlogmatch b {log} 0 bad")
        with managing(host, agent) as manager:
            waiting = manager.park(get(logMatchGlobalCounter(1)))
            assert manager.value(logMatchGlobalCounter(2)) == 1
            assert manager.values(waiting) == [None]
        assert agent.column(logMatchGlobalCounter) == {(2,): 1}
        with pipe.open("w") as writer:
            log.replace(pipe)
            writer.write("good\n")
        agent.converges(lambda client: client.value(logMatchGlobalCounter(1)), to=1)


@needs("USING_UCD_SNMP_LMSENSORSMIB_MODULE")
class TestSensors:
    @pytest.fixture
    def chips(self, host, tmp_path):
        """Two chips, in place of the machine's, that have the same names for their sensors."""
        for number in range(2):
            (chip := tmp_path / f"class/hwmon/hwmon{number}").mkdir(parents=True)
            values = {"name": f"chip{number}", "temp1_input": 41500 + number, "fan1_input": 900}
            for name, value in (values | {"in0_input": 1200, "temp1_max": 90000}).items():
                (chip / name).write_text(f"{value}\n")
        host.run("mount", "--bind", tmp_path / "class", "/sys/class")
        return tmp_path / "class/hwmon"

    def test_answers_are_stocks(self, agents, chips):
        agent, inline = agents.start(), agents.start(INLINE)
        assert agent.walk(SENSORS) == inline.walk(SENSORS)
        assert sorted(agent.column(SENSORS(2, 1, 3)).values()) == [41500, 41501]
        (chips / "hwmon0/temp1_input").write_text("50000\n")
        agent.converges(lambda client: max(client.column(SENSORS(2, 1, 3)).values()), to=50000)
        # Some versions have a fourth column of temperatures, with a sign.
        assert len(agent.walk(SENSORS)) >= 18
        assert agent.walk(SENSORS) == agents.start(build=STOCK).walk(SENSORS)

    def test_a_slow_chip_holds_up_nobody(self, host, agents, chips):
        agent = agents.start()
        (fan := chips / "hwmon1/fan1_input").unlink()
        os.mkfifo(fan)
        with managing(host, agent) as manager:
            manager.park(get(SENSORS(3, 1, 3, 2)))
            fan.write_text("750\n")
            assert sorted(agent.column(SENSORS(3, 1, 3)).values()) == [750, 900]


@needs("USING_MIBII_MTA_SENDMAIL_MODULE")
class TestSendmail:
    def test_answers_are_stocks(self, agents, tmp_path):
        for name, size in (("q1/qfA", 1), ("q1/dfA", 2500), ("q2/qfB", 1), ("q2/dfB", 10)):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(bytes(size))
        config = f"sendmail_queue {tmp_path}/q*\nsendmail_queue {tmp_path}/q2"
        agent, inline = agents.start(config), agents.start(INLINE + config)
        assert [value.value for _, value in agent.get(MTA(1, 1, 2, 1), MTA(1, 1, 5, 1))] == [3, 5]
        assert agent.walk(MTA) == inline.walk(MTA)

    def test_a_queue_hangs(self, host, agents, mounts):
        agent = agents.start(f"sendmail_queue {mounts.path('queue')}")
        mounts.add_fuse("queue", mood="stopped")
        with managing(host, agent) as manager:
            manager.park(get(MTA(1, 1, 2, 1)))
