"""A save of the persistent file is whole or does not happen."""

import os
import pwd
import re
import shutil
import signal
import stat
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness import PATCHED, STOCK, Oid, Unsupported, mib, wait_until
from system.tracing import traced

snmpEngineID = Oid(".1.3.6.1.6.3.10.2.1.1.0")
versionSavePersistentData = Oid(".1.3.6.1.4.1.2021.100.13.0")
sysLocation = Oid(".1.3.6.1.2.1.1.6.0")
USER = "createUser keeper SHA passphrase AES passphrase\n"
LOGIN = ("-v3", "-ukeeper", "-lauthPriv", "-aSHA", "-Apassphrase", "-xAES", "-Xpassphrase")
#: Rows of the other modules that save any.
ROWS = """\
vacmView 1 3 1 "kept" .1.3.6 0xff
vacmGroup 1 3 3 "kept" "kept"
vacmAccess 1 3 3 1 1 "kept" "" "kept" "none" "none"
targetAddr "kept" .1.3.6.1.6.1.1 0x7f0000010009 1500 3 "unused" kept 3 1
targetParams kept 1 2 public 1 3 1
snmpNotifyTable "kept" "tag" 1 3 1
snmpNotifyFilterProfileTable "kept" "profile" 3 1
snmpNotifyFilterTable .1.102.1.3 2:0xff 3:1 4:3 5:1 $
_schedTable "o" "kept" "" 3600 0x00000000000000000000000000000000000000000000 "" .1.3.6 1 1 0
_mteTTable "o" "kept" "" .1.3.6 "" "" 600 "" "" 0
_mteETable "o" "kept" "" 0
_mteOTable "o" "kept" 1 .1.3.6 0
"""


@pytest.fixture(autouse=True)
def no_leak_check(monkeypatch):
    """LeakSanitizer cannot run under strace, and stock does not free these rows at exit."""
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")


def lasting(text):
    """The lines of a persistent file, less comments and the counters of starts."""
    lines = text.replace('""', "0x").splitlines()
    return [line for line in lines if re.match(r"(?!engineBoots|setserialno)\w", line)]


def names_in(directory):
    return sorted(path.name for path in directory.iterdir() if path.is_file())


@pytest.fixture
def saved(agents):
    """A file with an engine ID, a user, an alias and more."""
    agent = agents.start(persistent=USER + ROWS)
    agent.put((mib.ifAlias(1), "s", "local"), (sysLocation, "s", "old"))
    agent.stop()
    return agent.persistent_file.read_text()


@pytest.fixture
def start_in(agents):
    """Starts an agent that keeps its state in this directory."""

    def start(directory, **options):
        (directory.parent / "etc").mkdir(exist_ok=True)
        agent_config = directory.parent / "etc" / "snmpd.conf"
        agent_config.write_text("rwcommunity public 127.0.0.1\nrouser keeper priv\n")
        env = {
            "SNMP_PERSISTENT_DIR": directory,
            "SNMPCONFPATH": f"{agent_config.parent}:{directory}",
        }
        agent = agents.start(env=env | options.pop("env", {}), **options)
        # Restoring some rows asks for another save, which ends the main loop's first round.
        for _ in range(2):
            agent.value(sysLocation)
        return agent

    return start


@pytest.fixture
def state(tmp_path, saved):
    (directory := tmp_path / "state").mkdir()
    (directory / "snmpd.conf").write_text(saved)
    return directory


@pytest.fixture
def small_disk(host, tmp_path):
    """A tmpfs of 64 KB: its path on the host, and the same as this process reaches it."""
    (inside := tmp_path / "disk").mkdir()
    host.run("mount", "-t", "tmpfs", "-o", "size=64k", "small", inside)
    return inside, Path(f"/proc/{host.pid}/root{inside}")


def fill(disk, leaving=0):
    space = os.statvfs(disk)
    with (disk / "filler").open("ab") as filler:
        filler.write(bytes(space.f_bavail * space.f_frsize - leaving))


@pytest.mark.parametrize("left", [0, 4096], ids=["full", "room-for-a-part"])
def test_a_full_disk_leaves_the_old_file(start_in, small_disk, saved, left):
    inside, disk = small_disk
    views = "".join(f'vacmView 1 3 1 "v{number}" .1.3.6 0xff\n' for number in range(200))
    (disk / "snmpd.conf").write_text(saved + views)
    agent = start_in(inside)
    before = (disk / "snmpd.conf").read_text()
    fill(disk, left)
    agent.put((sysLocation, "s", "new"))
    agent.stop()
    assert (disk / "snmpd.conf").read_text() == before
    assert names_in(disk) == ["filler", "snmpd.conf"]
    failure = f"Cannot save {inside}/snmpd.conf, which is left as it was: No space left on device"
    assert set(agent.log_lines("Cannot")) == {failure}

    agent = start_in(inside)
    assert agent.using(*LOGIN).value(mib.ifAlias(1)) == b"local"
    agent.put((sysLocation, "s", "newer"))
    (disk / "filler").unlink()
    agent.stop()
    assert "psyslocation newer\n" in (disk / "snmpd.conf").read_text()


def test_the_trap_receiver_keeps_its_users_on_a_full_disk(host, small_disk):
    inside, disk = small_disk
    (disk / "snmptrapd.conf").write_text(USER)
    fill(disk)
    env = os.environ | {"MIBS": "", "SNMP_PERSISTENT_DIR": inside, "SNMPCONFPATH": inside}
    argv = [PATCHED.program("snmptrapd"), "-f", "-Le", "-X", f"127.0.0.1:{host.free_port()}"]
    with subprocess.Popen(host.command(argv), env=env, stderr=subprocess.PIPE, text=True) as trapd:
        assert any("NET-SNMP version" in line for line in trapd.stderr)
        trapd.terminate()
        assert "No space left on device" in trapd.stderr.read()
    assert (disk / "snmptrapd.conf").read_text() == USER


def stop_under_strace(host, agent, directory, *options):
    """The system calls on files, each with whether it concerns this directory."""
    with traced(host, agent, "-y", "-e", "trace=%file,write,fsync,fchmod,close", *options) as trace:
        agent.send_signal(signal.SIGTERM)
        wait_until(lambda: agent.status is not None, "the agent's end")
        agent.kill()
    calls = re.findall(rf"(?m)^{agent.pid} +(\w+)\((.*)", trace.read_text())
    return [(name, str(directory) in arguments) for name, arguments in calls]


def test_a_kill_at_any_system_call_leaves_a_whole_file(host, start_in, state, saved):
    calls = stop_under_strace(host, start_in(state), state)
    steps = [name for name, is_of_save in calls if is_of_save]
    # Only this order is safe when the power goes: the data, then the name, then the directory.
    order = [name for name in steps if re.match("write|fsync|rename", name)]
    assert re.fullmatch(r"write fsync rename\w* fsync", " ".join(order))

    seen = Counter()
    for name, is_of_save in calls:
        seen[name] += 1
        if not is_of_save or "stat" in name:
            continue
        agent = start_in(state)
        wait_until(lambda: names_in(state) == ["snmpd.conf"], "a save to remove the leftover")
        stop_under_strace(host, agent, state, f"--inject={name}:signal=KILL:when={seen[name]}")
        assert agent.status == -signal.SIGKILL
        assert lasting((state / "snmpd.conf").read_text()) == lasting(saved)


@pytest.mark.parametrize("call", ["fsync", "/^rename"])
def test_a_failing_disk_is_logged(host, start_in, state, call):
    agent = start_in(state)
    before = (state / "snmpd.conf").read_text()
    with traced(host, agent, "-e", f"inject={call}:error=EIO"):
        agent.put((sysLocation, "s", "new"))
        wait_until(lambda: agent.log_lines("left as it was: Input/output error"), "a log line")
    assert (state / "snmpd.conf").read_text() == before
    assert names_in(state) == ["snmpd.conf"]


@pytest.mark.parametrize("end", ["nothing", "in-a-key", "in-the-engine-id", "whole", "zeros"])
def test_what_an_interrupted_save_of_stock_left_is_mended(start_in, state, saved, end):
    (state / "snmpd.0.conf").write_text(saved)
    unfinished = {
        "nothing": "",
        "in-a-key": saved[: saved.index(" 0x", saved.index(" NULL ")) + 9],
        "in-the-engine-id": saved[: saved.index("oldEngineID") + 26],
        "whole": saved,
        "zeros": saved[: saved.index("usmUser")] + "\0" * 300,
    }
    (state / "snmpd.conf").write_text(unfinished[end])
    agent = start_in(state)
    assert f"oldEngineID 0x{agent.using(*LOGIN).value(snmpEngineID).hex()}\n" in saved
    assert names_in(state) == ["snmpd.conf"]
    assert lasting((state / "snmpd.conf").read_text()) == lasting(saved)


def test_mode_and_owner_are_those_of_stock(host, agents):
    if not host.privileged:
        raise Unsupported("only root can become another user")
    for build in (STOCK, PATCHED):
        agent = agents.start(build=build, user="nobody", persistent=USER)
        shutil.chown(agent.persistent_file, "root")
        agent.persistent_file.chmod(0o644)
        agent.stop()
        found = agent.persistent_file.stat()
        assert (found.st_uid, stat.S_IMODE(found.st_mode)) == (pwd.getpwnam("nobody").pw_uid, 0o600)
        assert "\nusmUser " in agent.persistent_file.read_text()


def test_a_file_that_is_a_mount_is_still_written(host, start_in, state, saved, tmp_path):
    (volume := tmp_path / "volume").write_text(saved)
    host.run("mount", "--bind", volume, state / "snmpd.conf")
    agent = start_in(state)
    agent.put((sysLocation, "s", "new"))
    agent.stop()
    assert start_in(state).using(*LOGIN).value(sysLocation) == b"new"


def test_a_file_named_in_the_environment_grows_by_whole_saves(start_in, state, saved, small_disk):
    inside, disk = small_disk
    (disk / "named").write_text("# Another program's line\n")
    agent = start_in(state, env={"SNMP_PERSISTENT_FILE": inside / "named"})
    fill(disk)
    for _ in range(3):
        agent.put((versionSavePersistentData, "i", 1))
    agent.stop()
    text = (disk / "named").read_text()
    assert text.startswith("# Another program's line\n")
    assert lasting(text) == lasting(saved) * text.count("DO NOT EDIT THIS FILE") != []
    assert agent.log_lines("No space left on device")


def test_a_device_named_in_the_environment_stays_one(host, start_in, state, tmp_path):
    (device := tmp_path / "null").touch()
    host.run("mount", "--bind", "/dev/null", device)
    agent = start_in(state, env={"SNMP_PERSISTENT_FILE": device})
    agent.stop()
    host.run("test", "-c", device)
    assert agent.log_lines("Cannot") == []


def test_clients_that_save_at_once_leave_one_whole_file(host, tmp_path):
    env = os.environ | {"MIBS": "", "SNMP_PERSISTENT_DIR": tmp_path, "SNMPCONFPATH": tmp_path}
    argv = host.command([PATCHED.program("snmptrap"), "-v2c", "-cpublic", "127.0.0.1", "0", ".1.3"])
    subprocess.run(argv, env=env, check=True, capture_output=True)
    first = (tmp_path / "snmpapp.conf").read_text()
    clients = [subprocess.Popen(argv, env=env, stderr=subprocess.PIPE) for _ in range(8)]
    assert [client.communicate()[1] for client in clients] == [b""] * 8
    assert lasting((tmp_path / "snmpapp.conf").read_text()) == lasting(first) != []
    assert names_in(tmp_path) == ["snmpapp.conf"]
