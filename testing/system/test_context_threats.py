"""The threat model of docs/contexts.md, line by line. test_opener.c has the opener's guards."""

import pwd
import signal
import subprocess
from pathlib import Path

import pytest

from churn.receiver import Receiver
from harness import Oid, SnmpError, mib, wait_until
from harness import node as contexts
from harness.node import ALL_CONTEXTS, Node, by_name, context, short_name

CAP_DAC_OVERRIDE, CAP_NET_ADMIN, CAP_SYS_PTRACE, CAP_SYS_ADMIN = 1, 12, 19, 21
SECRET = ("-v3", "-lauthNoPriv", "-aSHA", "-Atenant-secret")
snmpInBadCommunityNames = mib.mib2(11, 4, 0)
ACCESS = """\
createUser tenant SHA tenant-secret
rouser tenant auth .1 pod7
createUser admin SHA tenant-secret
rwuser admin auth .1 *
rocommunity public 127.0.0.1 .1 *
rocommunity far 192.0.2.0/24 .1 *
rocommunity narrow 127.0.0.1 .1.3.6.1.2.1.2 *
rocommunity seven 127.0.0.1 .1 pod7
rocommunity old@pod8 127.0.0.1 .1 *
rocommunity old 127.0.0.1 .1 *
rwcommunity private 127.0.0.1 .1 *
com2sec classic 127.0.0.1 exact
group classics v2c classic
view everything included .1
access classics "" any noauth exact everything none none
com2sec -Cn kept keeper 127.0.0.1 keys
"""


@pytest.fixture
def host():
    with Node(ipv6=False) as fresh:
        for name in ("pod7", "pod8"):
            fresh.ip(f"netns add {name}\nlink add in-{name} netns {name} index 2 type ifb")
        fresh.ip("link add on-host index 2 type ifb")
        yield fresh


@pytest.fixture
def guarded(agents):
    return agents.start("netlinkNamespaces named", access=ACCESS, user="nobody")


def link_seen(agent, *credentials):
    return agent.using(*credentials).value(mib.ifDescr(2))


def assert_dropped(agent, counter, *credentials):
    before = agent.value(counter)
    with pytest.raises(SnmpError, match="Timeout"):
        agent.using(*credentials, "-t0.1").get(mib.ifDescr(2))
    agent.converges(lambda client: client.value(counter), before + 1)


def test_a_user_sees_only_the_context_that_it_is_given(guarded):
    assert link_seen(guarded, *SECRET, "-utenant", "-npod7") == b"in-pod7"
    for other in ("pod8", ""):
        with pytest.raises(SnmpError) as refusal:
            link_seen(guarded, *SECRET, "-utenant", "-n", other)
        assert refusal.value.status == "authorizationError"
    assert link_seen(guarded, *SECRET, "-uadmin", "-npod8") == b"in-pod8"


def test_a_context_has_nothing_of_the_host_but_its_system_group(guarded):
    seen = guarded.using(*SECRET, "-utenant", "-npod7").walk(Oid(".1"))
    assert {oid[:7] for oid, _ in seen} <= {mib.mib2(n) for n in (1, 2, 3, 4, 5, 6, 7, 10, 31, 55)}
    assert not {b"on-host", b"in-pod8"} & {value.value for _, value in seen}
    assert not [oid for oid, _ in seen if oid.within(mib.udpTable)]


def test_a_community_keeps_its_source_its_view_and_its_context(guarded):
    for version in ("-v1", "-v2c"):
        assert link_seen(guarded, version, "-cpublic@pod8") == b"in-pod8"
    narrow = guarded.using("-v2c", "-cnarrow@pod7").walk(Oid(".1"))
    assert narrow
    assert all(oid.within(mib.interfaces) for oid, _ in narrow)
    for community in ("seven", "seven@pod7"):
        assert link_seen(guarded, "-v2c", f"-c{community}") == b"in-pod7"
    for community in ("far@pod7", "seven@pod8", "wrong@pod7", "@pod7", "public@", "keys@pod7"):
        assert_dropped(guarded, snmpInBadCommunityNames, "-v2c", f"-c{community}")
    assert link_seen(guarded, "-v2c", "-cexact") == b"on-host"
    with pytest.raises(SnmpError, match="Timeout"):
        link_seen(guarded, "-v2c", "-cexact@pod7", "-t0.1")


def test_a_community_with_an_at_sign_keeps_its_meaning(guarded):
    assert link_seen(guarded, "-v2c", "-cold@pod8") == b"on-host"
    assert link_seen(guarded, "-v2c", "-cold@pod8@pod7") == b"in-pod7"


def test_a_community_opens_no_context_of_another_module(agents):
    agent = agents.start(
        "netlinkNamespaces named\nproxy -Cn kept -v2c -cpublic 127.0.0.1:9 .1.3.6.1.4.1.8072.9999",
        access=ACCESS,
    )
    assert_dropped(agent, snmpInBadCommunityNames, "-v2c", "-cpublic@kept")


def test_an_unknown_context_is_counted_and_dropped(guarded):
    tree = "the netlink mirror's tables of a namespace"
    for name in ("pod9", tree):
        assert_dropped(guarded, contexts.snmpUnknownContexts, *SECRET, "-uadmin", f"-n{name}")
    assert_dropped(guarded, contexts.snmpUnknownContexts, "-v2c", "-cpublic@pod9")


def test_nothing_in_a_context_can_be_set(guarded):
    writer = guarded.using("-v2c", "-cprivate@pod7")
    for assignment in (
        (mib.ifAdminStatus(2), "i", 1),
        (mib.sysLocation(0), "s", "elsewhere"),
        (mib.mib2(4, 1, 0), "i", 1),
    ):
        with pytest.raises(SnmpError) as refusal:
            writer.put(assignment)
        assert refusal.value.status == "notWritable"


def test_off_by_default_there_is_no_context_and_no_opener(host, agents):
    agent = agents.start(access=ACCESS)
    assert_dropped(agent, snmpInBadCommunityNames, "-v2c", "-cpublic@pod7")
    assert agent.walk(contexts.nsContextMIB) == []
    assert not host.keepers()


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return dict(line.split(":\t", 1) for line in lines if ":\t" in line)


@pytest.mark.parametrize(
    ("line", "further", "daemon"),
    [
        ("", 0, False),
        ("", 0, True),
        ("netlinkNamespaces all", 1 << CAP_SYS_PTRACE, False),
        ("netlinkContextSink * trap2sink 127.0.0.1:9", 1 << CAP_NET_ADMIN, False),
        ("netlinkCreateNamespaces 1", 1 << CAP_DAC_OVERRIDE, False),
    ],
)
def test_only_the_opener_keeps_privilege_and_it_ends_with_the_agent(
    host, agents, line, further, daemon
):
    agent = agents.start(
        f"netlinkNamespaces named\n{line}", access=ALL_CONTEXTS, user="nobody", daemon=daemon
    )
    assert context(agent, "pod7").value(mib.ifDescr(2)) == b"in-pod7"
    assert int(status_of(agent.pid)["CapEff"], 16) == 0
    nobody = pwd.getpwnam("nobody")
    openers, keepers = host.openers(), host.keepers()
    assert (len(openers), len(keepers)) == (2, 2)
    for status in map(status_of, openers + keepers):
        assert int(status["CapPrm"], 16) == 1 << CAP_SYS_ADMIN | further
        assert (status["NoNewPrivs"], status["Groups"].strip()) == ("1", "")
        assert set(status["Uid"].split()) == {str(nobody.pw_uid)}
        assert set(status["Gid"].split()) == {str(nobody.pw_gid)}
    for pid in openers:
        assert status_of(pid)["Seccomp"] == "2"
        # The standard streams, the agent's socket, and the way home.
        agent.converges(lambda _, pid=pid: len(list(Path(f"/proc/{pid}/fd").iterdir())), 5)
    agent.kill()
    wait_until(lambda: not host.openers() + host.keepers(), "the opener to end")


def test_a_name_cannot_pass_for_another(host, agents):
    victim = "v" * 40
    short = short_name(victim, "v" * 15)
    host.ip(f"netns add {victim}\nlink add of-victim netns {victim} index 2 type ifb")
    host.ip(f"netns add {short}\nnetns add net:[1]")
    agent = agents.start("netlinkNamespaces named", access=ALL_CONTEXTS)
    assert context(agent, short).value(mib.ifDescr(2)) == b"of-victim"
    assert by_name(agent, contexts.nsContextKind).keys() == {
        "pod7",
        "pod8",
        short,
        short_name(short, "v" * 15),
        short_name("net:[1]", "net:_1_"),
    }


def test_what_is_no_namespace_is_passed_over(host, agents):
    script = "cd /run/netns && mkfifo fifo && touch file && mkdir dir && ln -s /dev/zero zero"
    host.run("sh", "-c", script)
    agent = agents.start("netlinkNamespaces named", access=ALL_CONTEXTS)
    assert by_name(agent, contexts.nsContextKind).keys() == {"pod7", "pod8"}


def test_past_the_limit_a_tenant_is_refused_that_table_alone(host, agents):
    tenant = host.tenant("greedy")
    tenant.ip(f"route add 10.0.{n // 256}.{n % 256}/32 dev lo" for n in range(3000))
    sockets = [tenant.socket() for _ in range(210)]
    for port, endpoint in enumerate(sockets, 2000):
        endpoint.bind(("127.0.0.1", port))
    agent = agents.start("netlinkNamespaces named\nnetlinkContextRows 200", access=ALL_CONTEXTS)
    greedy = context(agent, "greedy")
    for table, rows in ((mib.inetCidrRouteTable, "routes"), (mib.udpTable, "UDP sockets")):
        with pytest.raises(SnmpError) as refusal:
            greedy.get_next(table)
        assert refusal.value.status == "genError"
        assert len(agent.log_lines(f"context greedy has over 200 {rows}, and is refused")) == 1
    for endpoint in sockets:
        endpoint.close()
    assert greedy.value(mib.ifName(1)) == b"lo"
    assert by_name(agent, contexts.nsContextRoutes) == {"pod7": 0, "pod8": 0}
    agent.reload("netlinkNamespaces named\nnetlinkContextRows 4000")
    assert context(agent, "greedy").value(
        mib.ipCidrRouteIfIndex("10.0.0.9.255.255.255.255.0.0.0.0.0")
    )


def test_a_flood_of_events_costs_another_tenant_no_trap(host, agents, tmp_path):
    flooder = host.tenant("flooder")
    flooder.ip("link add noisy type ifb\nlink set noisy up")
    (flood := tmp_path / "flood").write_text(
        "link set noisy mtu 1400\nlink set noisy mtu 1500\n" * 15000
    )
    with Receiver(host, tmp_path) as receiver:
        sink = f"netlinkContextSink * trap2sink {receiver.address} public"
        agent = agents.start(
            f"netlinkNamespaces named\nnetlinkLinkTraps yes\n{sink}", access=ALL_CONTEXTS
        )
        assert context(agent, "pod7").value(mib.ifOperStatus(2)) == 2
        # While the agent is stopped the flood overruns its socket, and pod7's event is lost.
        agent.send_signal(signal.SIGSTOP)
        subprocess.run(flooder.command(["ip", "-batch", flood]), check=True)
        host.run("ip", "-n", "pod7", "link", "set", "in-pod7", "up")
        agent.send_signal(signal.SIGCONT)
        (trap,) = wait_until(receiver.notifications, "pod7's trap")
    assert trap.context == "pod7"
