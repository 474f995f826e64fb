"""netlinkOwners: the pod behind a veth, the process behind a tap, and a context's sysName."""

import contextlib
import os
import signal
import sys
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

from harness import mib, wait_until
from harness import node as contexts
from harness.node import ALL_CONTEXTS, Node, by_name, context, held_context

CONTEXT_OWNER, PEER_OWNER, TAP_OWNER = (contexts.nsContextMIB(10, n, 1) for n in (1, 2, 3))
PROCESS, COMMAND, CGROUP, HOST_NAME = 2, 3, 4, 5
sysName = mib.mib2(1, 5, 0)
CAP_DAC_READ_SEARCH, CAP_SYS_PTRACE, CAP_SYS_ADMIN = 2, 19, 21
ONE_TENANT = """\
rocommunity public 127.0.0.1 .1 *
createUser me
rouser me noauth .1 mine
rouser me noauth
"""
#: Runs some code, takes a name, becomes another user, and lasts until its input ends.
PROGRAM = """
import fcntl, os, socket, stat, struct, sys
def tap(name):
    fcntl.ioctl(os.open("/dev/net/tun", os.O_RDWR), 0x400454CA, struct.pack("16sH22x", name, 2))
exec(sys.argv[2])
open("/proc/self/comm", "w").write(sys.argv[1])
os.setgid(4242)
os.setuid(4242)
print(os.getpid(), flush=True)
sys.stdin.read()
"""


@pytest.fixture
def host():
    with Node(ipv6=False) as fresh:
        yield fresh


@pytest.fixture
def start(agents):
    def serving(config="netlinkNamespaces named", access=ALL_CONTEXTS):
        config = f"netlinkOwners yes\nsysName the-host\n{config}"
        return agents.start(config, access=access, user="nobody")

    return serving


@pytest.fixture
def run(host):
    with contextlib.ExitStack() as stack:

        def running(command, code="", wrapper=()):
            argv = host.command([*wrapper, sys.executable, "-c", PROGRAM, command, code])
            process = stack.enter_context(Popen(argv, stdin=PIPE, stdout=PIPE))
            return int(process.stdout.readline())

        yield running


@pytest.fixture
def pod(run):
    def starting(name, host_name):
        wrapper = ["nsenter", f"--net=/run/netns/{name}", "unshare", "--uts"]
        return run("pause", f"socket.sethostname({host_name!r})", wrapper)

    return starting


def cgroup_of(pid):
    paths = [line.split(b":", 2)[2] for line in Path(f"/proc/{pid}/cgroup").read_bytes().split()]
    return [b"/", *(path for path in paths if path != b"/")][-1]


def rows(agent, entry):
    found = {}
    for oid, value in agent.walk(entry):
        found.setdefault(tuple(oid[len(entry) + 1 :]), []).append(value.value)
    return found


def test_one_walk_leads_from_a_veth_to_its_pod(host, start, run, pod):
    for name in ("cni-1", "plain", "empty"):
        host.ip(f"netns add {name}\nlink add to-{name} type veth peer name eth0 netns {name}")
    host.ip("link add near type veth peer name far")
    run("visitor", wrapper=["nsenter", "--net=/run/netns/cni-1"])
    pause = pod("cni-1", b"web-0")
    daemon = run("bird", wrapper=["nsenter", "--net=/run/netns/plain"])
    wanted = {
        "cni-1": [pause, b"pause", cgroup_of(pause), b"web-0"],
        "plain": [daemon, b"bird", cgroup_of(daemon), b""],
    }
    agent = start()
    assert rows(agent, CONTEXT_OWNER) == {contexts.index_of(n): row for n, row in wanted.items()}
    assert rows(agent, PEER_OWNER) == {(host.index(f"to-{n}"),): row for n, row in wanted.items()}
    names = {name: context(agent, name).value(sysName) for name in ("cni-1", "plain", "empty")}
    assert names == {"cni-1": b"web-0", "plain": b"plain", "empty": b"empty"}
    assert agent.value(sysName) == b"the-host"
    agent.reload("netlinkNamespaces named\nsysName the-host")
    assert context(agent, "cni-1").value(sysName) == b"the-host"
    assert agent.walk(contexts.nsContextMIB(10)) == []


def test_a_namespace_without_a_name_has_an_owner_too(host, start, run):
    tenant = host.tenant()
    wrapper = ["nsenter", f"--net=/proc/{tenant.pid}/ns/net", "unshare", "--uts"]
    run("nginx", "socket.sethostname('3f2a')", wrapper)
    agent = start("netlinkNamespaces all")
    name = held_context(agent, tenant)
    assert by_name(agent, CONTEXT_OWNER(COMMAND))[name] == b"nginx"
    assert context(agent, name).value(sysName) == b"3f2a"


def test_a_tenants_texts_stay_data(host, start, pod):
    host.ip("netns add mine\nnetns add theirs\nnetns add odd")
    host.ip(f"link add to-{n} type veth peer name eth0 netns {n}" for n in ("mine", "theirs"))
    odd = b'a"\n\xff%s;' + b"x" * 57
    for name, host_name in {"mine": b"theirs", "theirs": b"mine", "odd": odd}.items():
        pod(name, host_name)
    agent = start(access=ONE_TENANT)
    assert by_name(agent, CONTEXT_OWNER(HOST_NAME))["odd"] == odd
    assert context(agent, "odd").value(sysName) == b'a"??%s;' + b"x" * 57
    mine = agent.using("-v3", "-ume", "-lnoAuthNoPriv")
    assert by_name(mine, CONTEXT_OWNER(HOST_NAME)) == {"mine": b"theirs"}
    assert mine.column(PEER_OWNER(HOST_NAME)) == {(host.index("to-mine"),): b"theirs"}


def test_a_new_namespace_never_shows_the_owner_of_an_old_one(host, start, pod):
    host.ip("netns add old\nlink add outer type veth peer name eth0 netns old")
    pause = pod("old", b"secret")
    agent = start()
    assert context(agent, "old").value(sysName) == b"secret"
    os.kill(pause, signal.SIGKILL)
    host.ip("netns del old")
    wait_until(lambda: len(host.links()) == 1, "the namespace to go, and free its inode")
    host.ip(f"netns add new{n}" for n in range(20))
    assert by_name(agent, CONTEXT_OWNER(HOST_NAME)) == {}


def test_a_tap_shows_the_process_that_holds_it(host, start, run):
    host.ip("tuntap add unheld mode tap\nnetns add tenant")
    run("claimant", "tap(b'unheld'); tap(b'vnet0')", ["nsenter", "--net=/run/netns/tenant"])
    first = run("qemu-one", "tap(b'vnet0'); tap(b'fifteen-letters')")
    second = run("qemu-two", "tap(b'vnet1'); tap(b'hidden')")
    agent = start("netlinkExclude name hidden")
    one, two = [first, b"qemu-one", cgroup_of(first)], [second, b"qemu-two", cgroup_of(second)]
    wanted = {"vnet0": one, "fifteen-letters": one, "vnet1": two}
    assert rows(agent, TAP_OWNER) == {(host.index(name),): row for name, row in wanted.items()}
    third = run("qemu-three", "tap(b'unheld')")
    agent.converges(lambda client: client.value(TAP_OWNER(PROCESS, host.index("unheld"))), third)


def test_a_macvtap_shows_it_too(host, start, run):
    host.ip("link add lower type veth peer name other\nlink add link lower name vm0 type macvtap")
    node = f"tap{host.index('vm0')}"
    major, minor = host.read(f"/sys/class/macvtap/{node}/dev").split(":")
    code = f"""
os.mknod("/dev/{node}", stat.S_IFCHR | 0o600, os.makedev({major}, {minor}))
os.open("/dev/{node}", os.O_RDWR)"""
    own_devices = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs dev /dev && exec "$@"', "sh"]
    holder = run("qemu", code, own_devices)
    assert start("").column(TAP_OWNER(PROCESS)) == {(host.index("vm0"),): holder}


@pytest.mark.parametrize(("line", "further"), [("", 0), ("netlinkNamespaces named", CAP_SYS_ADMIN)])
def test_the_helper_keeps_only_what_it_needs(host, start, line, further):
    agent = start(line)
    wait_until(lambda: host.processes("owners-spare"), "the spare")
    needed = 1 << CAP_SYS_PTRACE | 1 << CAP_DAC_READ_SEARCH | (further and 1 << further)
    for pid in host.processes("owners-helper", "owners-spare"):
        assert f"CapPrm:\t{needed:016x}\n" in Path(f"/proc/{pid}/status").read_text()
    agent.kill()
    wait_until(lambda: not host.processes("owners-helper", "owners-spare"), "the helper to end")


def test_it_is_off_by_default_and_takes_a_restart(host, agents, run):
    run("qemu", "tap(b'vnet0')")
    agent = agents.start()
    agent.reload("netlinkOwners yes")
    assert agent.log_lines("netlinkOwners takes effect at the next restart")
    assert agent.walk(contexts.nsContextMIB) == []
    assert not host.processes("owners-helper")
