"""netlinkHostRoot: an agent in a container answers as one on the host does."""

import contextlib
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import SnmpError, mib, wait_until
from harness.node import ALL_CONTEXTS, Node, by_name, context, nsContextKind, nsContextProcess
from harness.pid_namespace import EnclosedAgent, PidNamespace
from system.test_mounts import DESCR, DSK_PATH, DSK_TOTAL, FS, SIZE, TMPFS_BLOCKS, by_path
from system.test_processes import COUNT, NAME, PATH, WATCH_COUNT


class ContainedAgent(EnclosedAgent):
    """It has a /proc of its own, and sees the host's mounts and names only below `root`."""

    def __init__(self, node, root, hidden, config, **options):
        script = f'mount --rbind / {root} && umount -l /run {hidden} && exec "$@"'
        enter = [
            *(*node.enter, "unshare", "--mount", "--propagation=slave", "sh", "-c", script, "sh"),
            *("unshare", "--pid", "--fork", "--mount-proc", "--propagation=unchanged"),
        ]
        self._node = node
        super().__init__(SimpleNamespace(host=node.host, enter=enter), config, **options)

    def _launch(self, argv, env, daemon):
        super()._launch(argv, env, daemon)
        child = ["pgrep", "--oldest", f"--parent={self.pid}", "snmpd"]
        self.pid = int(wait_until(lambda: self._node.host.run(*child, check=False), "the agent"))


@pytest.fixture
def host():
    with Node() as fresh:
        yield fresh


@pytest.fixture
def node(host, mounts):
    """The host, with processes of its own."""
    mounts.add("plain", "private/a b")
    mounts.add("large", options="size=3m")
    host.run("chmod", "700", mounts.path("private"))
    host.tenant("pod").ip("link add inner type veth peer name outer")
    with PidNamespace(host) as namespace:
        yield namespace


@pytest.fixture
def contained(node, mounts):
    def start(config="", **options):
        root = f"{mounts.root}-host"
        Path(root).mkdir()
        mounts.callback(Path(root).rmdir)
        config = f'netlinkHostRoot "{root}/"\n{config}'
        return stack.enter_context(
            ContainedAgent(node, root, mounts.root, config, access=ALL_CONTEXTS, **options)
        )

    with contextlib.ExitStack() as stack:
        yield start


@pytest.mark.parametrize("user", [None, "nobody"])
def test_mounts_are_the_hosts(node, mounts, contained, user):
    config = f"disk {mounts.path('large')}\nignoremount {mounts.path('plain')}\nincludeAllDisks 5%"
    agent = contained(config, user=user)
    with EnclosedAgent(node, config, user=user) as native:
        for column in (FS, DESCR, DSK_PATH, DSK_TOTAL):
            assert agent.walk(column) == native.walk(column)
    assert by_path(agent, mounts, SIZE) == {"large": 3 * TMPFS_BLOCKS, "private/a b": TMPFS_BLOCKS}
    assert agent.value(DSK_TOTAL(1)) == 3072


@pytest.mark.parametrize(("propagation", "size"), [("rshared", 2048), ("rprivate", None)])
def test_a_later_mount_has_its_own_size_or_none(node, mounts, contained, propagation, size):
    node.run("mount", f"--make-{propagation}", mounts.root)
    agent = contained("includeAllDisks 5%")
    assert by_path(agent, mounts, DSK_TOTAL, DSK_PATH)["plain"] == 1024
    node.run("mount", "--mkdir", "-t", "tmpfs", "-o", "size=2m", "none", mounts.path("later"))
    agent.converges(lambda a: by_path(a, mounts, DSK_TOTAL, DSK_PATH).get("later", 0), to=size)


def test_processes_are_the_hosts(node, contained):
    agent = contained("proc cat\n", transport="tcp")
    names = agent.column(NAME)
    assert list(names.values()) == [b"cat", b"unshare", b"snmpd"]
    assert [agent.value(oid) for oid in (PATH(1), WATCH_COUNT(1), COUNT)] == [b"cat", 1, 3]
    assert set(agent.column(mib.tcpListenerTable(1, 4)).values()) == set(list(names)[-1])


def test_namespaces_are_the_hosts(node, contained):
    hold = node.command(["unshare", "--net", "sh", "-c", "echo $$ && exec cat"])
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        pid = int(holder.stdout.readline())
        agent = contained("netlinkNamespaces all", user="nobody")
        assert len(by_name(agent, nsContextKind)) == 2
        assert pid in by_name(agent, nsContextProcess).values()
        assert set(context(agent, "pod").column(mib.ifName).values()) == {b"lo", b"inner", b"outer"}


def test_a_root_without_proc_gives_errors_and_never_the_containers_figures(agents, tmp_path):
    agent = agents.start(f"netlinkHostRoot {tmp_path}")
    assert agent.log_lines(f"needs the host's /proc there: {tmp_path}/proc/1/mountinfo: No such")
    for table in (FS, NAME):
        with pytest.raises(SnmpError, match="genError"):
            agent.get_next(table)


@pytest.mark.parametrize("value", ["host", "/a /b", "/" + "x" * 127])
def test_a_bad_root_is_named(agents, value):
    assert agents.start(f"netlinkHostRoot {value}").log_lines("takes one absolute path")


def test_a_change_needs_a_restart(agents):
    agent = agents.start("netlinkHostRoot /")
    agent.reload()
    assert not agent.log_lines("netlinkHostRoot")
    agent.reload("netlinkHostRoot /proc")
    assert agent.log_lines("netlinkHostRoot takes effect at the next restart")
    assert agent.walk(FS)
