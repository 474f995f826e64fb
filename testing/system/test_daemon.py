"""The patched snmpd is a good daemon, however it is started and whatever it is asked to run."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from compare import walk
from harness import (
    DEADLINE,
    LINKS,
    PATCHED,
    ROUTES,
    STOCK,
    Host,
    Oid,
    SnmpError,
    mib,
    wait_until,
)
from system.changes import assert_follows, assert_mirrors
from system.hosts import furnish, settle
from system.pair import Pair
from system.tracing import traced

NOBODY = 65534
EXTEND_OUTPUT = Oid(".1.3.6.1.4.1.8072.1.3.2.3.1.2")
PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999.9999")
USER = "createUser operator SHA authentic AES confidential\nrouser operator priv\n"
V3 = ["-v3", "-uoperator", "-lauthPriv", "-aSHA", "-Aauthentic", "-xAES", "-Xconfidential"]


def status_field(pid, name):
    return re.search(rf"^{name}:\s*(.*)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]


def threads(agent):
    return {int(task.name) for task in Path(f"/proc/{agent.pid}/task").iterdir()}


def descriptors(agent):
    """Whether each descriptor closes on exec."""
    flags = {
        int(info.name): int(re.search(r"flags:\s*(\d+)", info.read_text())[1], 8)
        for info in Path(f"/proc/{agent.pid}/fdinfo").iterdir()
    }
    return {fd: bool(bits & os.O_CLOEXEC) for fd, bits in flags.items()}


def settled_descriptors(agent):
    """The agent opens files for a moment now and then, so read until twice alike."""

    def read():
        try:
            return (first := descriptors(agent)) == descriptors(agent) and first
        except FileNotFoundError:
            return None

    return wait_until(read, "the descriptors to stand still")


@pytest.mark.parametrize("daemon", [False, True], ids=["foreground", "daemonised"])
def test_it_follows_the_kernel(host, agents, daemon):
    agent = agents.start(daemon=daemon)
    assert_mirrors(host, agent)
    assert agent.log_lines("netlink mirror: ") == []


@pytest.mark.parametrize("daemon", [False, True], ids=["foreground", "daemonised"])
def test_every_thread_drops_root(host, agents, daemon):
    if not host.privileged:
        pytest.skip("changing user needs real root")
    agent = agents.start(daemon=daemon, args=["-u", str(NOBODY), "-g", str(NOBODY)])
    assert_mirrors(host, agent)
    assert len(threads(agent)) > 1
    for thread in threads(agent):
        assert status_field(thread, "Uid").split() == [str(NOBODY)] * 4
        assert status_field(thread, "Gid").split() == [str(NOBODY)] * 4
        assert int(status_field(thread, "CapEff"), 16) == 0


@pytest.mark.parametrize("dropped", ["-net_admin", "-all"])
def test_it_needs_no_capability(host, agents, dropped):
    assert_mirrors(host, agents.start(wrapper=["setpriv", f"--bounding-set={dropped}"]))


class TestWithoutIpv6:
    @pytest.fixture
    def host(self):
        with Host(ipv6=False) as fresh:
            yield fresh

    def test_it_follows_the_kernel_quietly(self, host, agent, stock):
        assert_mirrors(host, agent)
        walk(agent)
        walk(stock)
        with_own_paths = ("Listening on", "Created directory")
        said = {line for line in agent.log_lines()[1:] if not line.startswith(with_own_paths)}
        assert said <= set(stock.log_lines())


def test_sighup_applies_a_changed_configuration(host, agent):
    host.add_uplink()
    speed = mib.ifHighSpeed(host.index("up0"))
    agent.converges(lambda client: client.value(speed), to=10_000)
    agent.reload("interface up0 6 25000000000")
    assert agent.value(speed) == 25_000
    agent.reload("")
    assert agent.value(speed) == 10_000
    agent.reload("netlinkRoutes always")
    state = mib.mirrorStoreState(mib.ROUTE_STORE)
    agent.converges(lambda client: client.value(state), to=mib.IN_SYNC)


def test_sighup_keeps_the_thread_and_its_sockets(host, agent):
    walk(agent)
    before, descriptors, reloads = threads(agent), settled_descriptors(agent), 6
    for _ in range(reloads):
        agent.reload()
    assert settled_descriptors(agent) == descriptors
    # The pool grows when two jobs happen to meet, but not with each reload.
    assert before <= threads(agent)
    assert len(threads(agent) - before) < reloads
    assert_mirrors(host, agent)


@pytest.mark.parametrize(("first", "then"), [("yes", "no"), ("no", "yes")])
def test_sighup_does_not_switch_the_mirror_and_says_so(host, agents, first, then):
    agent = agents.start(f"netlinkMirror {first}")
    mode, lines = agent.value(mib.mirrorMode(0)), agent.log_lines("netlink mirror: ")
    agent.reload(f"netlinkMirror {then}")
    assert agent.value(mib.mirrorMode(0)) == mode
    assert len(agent.log_lines("netlink mirror: ")) == len(lines) + 1
    assert_follows(host, agent)


def test_sigterm_ends_a_dump(host, agents):
    """strace makes each read last 100 ms, so that a second is ten reads on any machine."""
    host.add_uplink()
    host.ip(f"route add 10.{n >> 8}.{n & 255}.0/24 dev up0" for n in range(50_000))
    # LeakSanitizer cannot work in a process that is being traced, and TSan sleeps at the exit.
    agent = agents.start(
        env={"LSAN_OPTIONS": "detect_leaks=0", "TSAN_OPTIONS": "atexit_sleep_ms=0"}
    )
    reads = "recvmsg,recvfrom,recvmmsg"
    slowly = ["-e", f"trace={reads}", "-e", f"inject={reads}:delay_exit=100000"]
    ask = [STOCK.program("snmpgetnext"), "-m", "", "-v2c", "-cpublic", "-r0", "-t60"]
    with (
        traced(host, agent, *slowly) as trace,
        subprocess.Popen(host.command([*ask, agent.address, str(mib.ipRouteTable)])) as manager,
    ):
        try:
            wait_until(lambda: trace.read_text().count("NLM_F_MULTI") > 3, "the dump to start")
            agent.stop()
        finally:
            manager.kill()
    _, terminated, afterwards = trace.read_text().partition("--- SIGTERM")
    assert terminated
    assert afterwards.count("(DELAYED)") <= 10


def test_sigterm_right_after_the_start(agents):
    for config in ("", "netlinkRoutes always") * 3:
        agents.start(config).stop()


@pytest.mark.parametrize(
    ("number", "logged"), [(signal.SIGTERM, "shutting down"), (signal.SIGHUP, " restarted")]
)
def test_a_signal_just_before_the_agent_sleeps_is_not_lost(agents, shim, number, logged):
    """With these modules no timer would wake it."""
    agent = agents.start(env=shim.env, args=["-I", "system_mib,vacm_conf"])
    shim.set("late-signal", number)
    # It may not have slept yet, and then goes without answering.
    with contextlib.suppress(SnmpError):
        agent.using("-v2c", "-cpublic", "-t1").value(mib.sysUpTime(0))
    wait_until(lambda: agent.log_lines(logged), "the signal to take effect")
    if number == signal.SIGTERM:
        wait_until(lambda: agent.status == 0, "the agent to exit")
        agent.kill()


def test_our_descriptors_close_on_exec(host, agent, stock):
    walk(agent)
    netlink = {
        f"socket:[{line.split()[-1]}]" for line in host.read("/proc/net/netlink").splitlines()
    }

    def close_on_exec(process):
        """For the kinds of descriptor that the mirror uses. Stock has one: it hears prefixes."""
        flags = settled_descriptors(process)
        targets = {fd: os.readlink(f"/proc/{process.pid}/fd/{fd}") for fd in flags}
        return [flags[fd] for fd, to in targets.items() if to in netlink or "anon_inode" in to]

    assert close_on_exec(agent).count(True) >= 3
    assert close_on_exec(agent).count(False) <= close_on_exec(stock).count(False)


def test_children_inherit_what_stocks_do(agents, tmp_path):
    script = tmp_path / "inheritance"
    script.write_text(
        "inherited=$(ls /proc/self/fd; grep -E '^Sig(Blk|Ign)' /proc/self/status)\n"
        f'[ "$1" = -g ] && echo {PLAYPEN(1)} && echo string\n'
        "echo $inherited\n"
    )
    config = f"extend x /bin/sh {script}\npass {PLAYPEN} /bin/sh {script}"
    answers = []
    for build in (STOCK, PATCHED):
        agent = agents.start(config, build=build)
        walk(agent)
        answers.append([agent.value(EXTEND_OUTPUT(1, ord("x"))), agent.value(PLAYPEN(1))])
    assert all(answer.startswith(b"0 1 2 3 SigBlk") for answer in answers[0])
    assert answers[1] == answers[0]


def test_only_the_main_thread_takes_signals(host, agent):
    assert_mirrors(host, agent)
    for thread in threads(agent) - {agent.pid}:
        blocked = int(status_field(thread, "SigBlk"), 16)
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGCHLD):
            assert blocked >> (number - 1) & 1, number


def test_as_an_agentx_subagent(host, agents):
    socket = f"agentXSocket tcp:127.0.0.1:{host.free_port()}\nagentXTimeout 20\n"
    bare = ["-I", "vacm_conf,system_mib"]
    master = agents.start(f"master agentx\n{socket}", build=STOCK, args=bare)
    assert master.value(mib.ifNumber(0)) is None
    agents.start(socket, access="", args=["-X"])
    master.converges(lambda client: client.value(mib.mirrorMode(0)), to=mib.MIRROR)
    assert_follows(host, master)
    index = host.index("up0")
    master.put((mib.ifAdminStatus(index), "i", 2), (mib.ifAlias(index), "s", "uplink"))
    assert master.value(mib.ifAdminStatus(index)) == 2
    assert master.value(mib.ifAlias(index)) == b"uplink"
    master.converges(LINKS, to=host.links)
    master.converges(ROUTES, to=host.routes)


def test_as_an_agentx_master(host, agents):
    socket = f"agentXSocket tcp:127.0.0.1:{host.free_port()}\nagentXTimeout 20\n"
    master = agents.start(f"master agentx\n{socket}", args=["-I", "-extend"])
    options = {"build": STOCK, "access": "", "args": ["-X", "-I", "extend"]}
    agents.start(f"{socket}extend x /bin/echo hello", **options)
    master.converges(lambda client: client.value(EXTEND_OUTPUT(1, ord("x"))), to=b"hello")
    assert_mirrors(host, master)
    # One GETBULK whose repeaters are answered here and by the subagent.
    mixed = master.get_bulk(mib.ifName, EXTEND_OUTPUT, repetitions=3)
    assert [value.value for _, value in mixed[::2]] == [b"lo", b"wire0", b"up0"]
    assert mixed[1].value.value == b"hello"


@pytest.mark.parametrize(
    ("expression", "change", "instance"),
    [
        (f"{mib.ifOperStatus} == 2", "link set wire0 down", mib.ifOperStatus(3)),
        (f"{mib.ifOutOctets} > 999999", None, mib.ifOutOctets(3)),
        (f"{mib.ipAdEntIfIndex} == 2", "addr add 10.0.0.1/8 dev wire0", mib.ipAdEntIfIndex(10)),
        (f"{mib.ipRouteType} == 4", "route add 10.0.0.0/8 via 192.0.2.2", mib.ipRouteType(10)),
    ],
    ids=["link", "counter", "address", "route"],
)
def test_disman_monitors_our_tables(host, agents, expression, change, instance):
    """Its queries run in a nested loop, where nothing else of the agent's gets a turn."""
    host.add_uplink()
    host.ip("neigh add 192.0.2.2 lladdr 02:00:00:00:00:02 dev up0")
    settle(host)
    with host.socket() as sink:
        sink.bind(("127.0.0.1", port := host.free_port()))
        sink.settimeout(DEADLINE)
        agents.start(
            "createUser internal SHA authentic\nrouser internal\niquerySecName internal\n"
            f"trap2sink 127.0.0.1:{port} public\nmonitor -r 1 watch {expression}"
        )
        assert b"watch" not in sink.recv(2000)  # coldStart
        if change:
            host.ip(change)
        else:
            with host.socket() as sender:
                for _ in range(1000):
                    sender.sendto(bytes(1000), ("192.0.2.2", 9))
        encoded = bytes([40 * instance[0] + instance[1], *instance[2:]])
        traps = (sink.recv(2000) for _ in range(4))
        assert any(b"watch" in trap and encoded in trap for trap in traps)


@pytest.mark.compare
def test_v1_v2c_and_v3(host, agents):
    furnish(host, "router")
    pair = Pair(host, agents, USER)
    v2c = walk(pair.patched)
    pair.assert_same(v2c, walk(pair.patched.using(*V3)))
    narrow = {oid: value for oid, value in v2c.items() if value.type != "Counter64"}
    assert len(narrow) < len(v2c)
    pair.assert_same(narrow, walk(pair.patched.using("-v1", "-cpublic"), repetitions=0))


@pytest.mark.compare
@pytest.mark.parametrize(
    ("writer", "reader"), [(STOCK, PATCHED), (PATCHED, STOCK)], ids=["upgrade", "rollback"]
)
def test_saved_state_opens_whole_in_the_other_build(host, agents, writer, reader):
    host.add_uplink()
    settings = [
        (mib.ifAlias(3), "s", 'to "the" core'),
        (mib.ifAlias(1), "x", "00ff0a"),
        (mib.ifLinkUpDownTrapEnable(3), "i", 2),
        (mib.sysLocation(0), "s", "rack 7"),
    ]
    first = agents.start(USER, build=writer)
    stored = first.put(*settings)
    first.stop()
    saved = first.persistent_file.read_text()

    def reopened(build):
        agent = agents.start("rouser operator priv", build=build, persistent=saved)
        assert agent.using(*V3).get(*(oid for oid, _, _ in settings)) == stored
        agent.stop()
        assert agent.log_lines("line ") == []
        # Stock also writes a line with nothing but defaults for each link.
        # The patched agent names the link after the $, where stock does not read.
        text = re.sub(r"(?m)^(ifXTable .* \$) name:.*", r"\1", agent.persistent_file.read_text())
        lines = text.splitlines()
        return [line for line in lines if not re.fullmatch(r"ifXTable \.\d+ 14:0 18:\S* \$", line)]

    assert reopened(reader) == reopened(writer)
