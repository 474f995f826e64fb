"""The roads by which something of a tenant could reach others. test_access_model.py has more."""

import os
import socket
from pathlib import Path

import pytest

from harness import STOCK, Oid, SnmpError, mib, wait_until
from harness import node as contexts
from harness.node import ALL_CONTEXTS, Node, by_name, context, held_name, index_of

NAMED = "netlinkNamespaces named"
CLOSED = "no line opens a namespace or VRF"
vacmMIB = Oid(".1.3.6.1.6.3.16")
vacmAccessTable, vacmContextName = vacmMIB(1, 4), vacmMIB(1, 1, 1, 1)
tcpConnectionProcess, udpEndpointProcess = mib.mib2(6, 19, 1, 8), mib.mib2(7, 7, 1, 8)


@pytest.fixture
def host():
    with Node(ipv6=False) as fresh:
        for name in ("pod7", "pod8"):
            fresh.ip(f"netns add {name}\nlink add to-{name} type veth peer name eth0 netns {name}")
        yield fresh


def as_user(agent, user, name=""):
    return agent.using("-v3", "-lnoAuthNoPriv", f"-u{user}", "-n", name)


def refusal(request):
    with pytest.raises(SnmpError) as refused:
        request()
    return refused.value.status


def test_the_log_says_once_that_no_line_opens_a_context(agents):
    access = 'rocommunity public\nrouser u\naccess g "" any noauth prefix _all_ none none\n'
    agent = agents.start(NAMED, access=access)
    agent.reload()
    assert len(agent.log_lines(CLOSED)) == 1
    for line in ("rouser v auth .1 *", "rouser v auth .1 pod9", "authaccess read g _all_ auth *"):
        assert not agents.start(f"{NAMED}\n{line}", access=access).log_lines(CLOSED)
    assert not agents.start(access=access).log_lines(CLOSED)


@pytest.mark.compare
def test_without_contexts_the_access_tables_equal_stock_s(agents):
    access = """\
rocommunity public
rocommunity every default .1 *
rocommunity team default .1 team-*
rwuser ops.team auth .1 *
rouser ops.team auth .1 pod7
authuser read,log other priv -V some *
authaccess read,write group some auth *
"""
    ours, stock = (agents.start(access=access, **build) for build in ({}, {"build": STOCK}))
    for table in (vacmMIB(1, 2), vacmAccessTable, vacmMIB(1, 5, 2)):
        assert ours.walk(table) == stock.walk(table) != []


def test_a_unix_community_needs_a_line_too(agents):
    access = "authcommunity read public\nauthcommunity read seven default .1 pod7*\n"
    agent = agents.start(NAMED, access=access, transport="unix")
    assert agent.using("-v2c", "-cseven@pod7").value(mib.ifName(1)) == b"lo"
    for community in ("public@pod7", "seven@pod8"):
        with pytest.raises(SnmpError, match="Timeout"):
            agent.using("-v2c", f"-c{community}", "-t0.1").get(mib.ifName(1))


def test_a_saved_row_opens_only_what_it_names(agents):
    saved = "".join(
        f'vacmGroup 1 3 3 "{user}" "{user}"\n'
        f'vacmAccess 1 3 3 1 2 "{user}" "{prefix}" "_all_" "none" "none"\n'
        for user, prefix in (("old", ""), ("new", "*"))
    )
    agent = agents.start(f"{NAMED}\ncreateUser old\ncreateUser new", persistent=saved)
    assert as_user(agent, "old").value(mib.ifName(1)) == b"lo"
    assert refusal(lambda: as_user(agent, "old", "pod7").get(mib.ifName(1))) == "authorizationError"
    assert as_user(agent, "new", "pod7").value(mib.ifName(1)) == b"lo"


def test_a_refusal_does_not_tell_whether_the_context_exists(agents):
    agent = agents.start(f"{NAMED}\ncreateUser u\nrouser u noauth .1 pod7")
    for name in ("pod8", "pod9"):
        client = as_user(agent, "u", name)
        assert refusal(lambda client=client: client.get(mib.ifName(1))) == "authorizationError"


def test_the_host_s_tables_name_only_the_contexts_that_the_reader_may_open(agents):
    lines = "createUser u\nrouser u noauth\nrouser u noauth .1 pod8"
    agent = agents.start(f"{NAMED}\n{lines}", transport="unix")
    user = as_user(agent, "u")
    assert by_name(user, contexts.nsContextLinks) == {"pod8": 2}
    assert by_name(user, vacmContextName).keys() == {"", "pod8"}
    assert list(user.column(contexts.nsContextPeerContext).values()) == [b"pod8"]
    for root in (contexts.nsContextMIB, vacmContextName):
        for oid, value in agent.walk(root):
            assert "112.111.100" not in repr(oid)
            assert "pod" not in repr(value)


def test_a_writer_creates_and_destroys_only_what_its_lines_name(host, agents):
    lines = "createUser u\nrwuser u noauth\nrwuser u noauth .1 lab-*\nrouser u noauth .1 seen"
    agent = agents.start(f"{NAMED}\nnetlinkCreateNamespaces 9\n{lines}")

    def put(client, name, status):
        return client.put((contexts.nsContextRowStatus(index_of(name)), "i", status))

    user = as_user(agent, "u")
    put(user, "lab-1", contexts.CREATE_AND_GO)
    for name in ("other", "seen", "pod7"):
        assert refusal(lambda name=name: put(user, name, contexts.CREATE_AND_GO)) == "noAccess"
    assert refusal(lambda: put(agent, "lab-1", contexts.DESTROY)) == "noAccess"
    assert host.names() == {"pod7", "pod8", "lab-1"}


def test_an_interface_line_is_for_the_host_s_link(host, agents):
    host.ip("link add eth0 type ifb")
    agent = agents.start(f"{NAMED}\ninterface eth0 161 25000000000", access=ALL_CONTEXTS)
    assert agent.value(mib.ifHighSpeed(host.index("eth0"))) == 25000
    pod = context(agent, "pod7")
    assert pod.value(mib.ifName(2)) == b"eth0"
    assert (pod.value(mib.ifType(2)), pod.value(mib.ifHighSpeed(2))) == (6, 10000)


def test_a_context_shows_process_ids_only_if_asked_to(host, agents):
    tenant = host.tenant("pod")
    with (
        tenant.socket(kind=socket.SOCK_STREAM) as listener,
        tenant.socket(kind=socket.SOCK_STREAM) as client,
        tenant.socket() as endpoint,
    ):
        listener.bind(("127.0.0.1", 80))
        listener.listen()
        client.connect(("127.0.0.1", 80))
        endpoint.bind(("127.0.0.1", 53))
        agent = agents.start(NAMED, access=ALL_CONTEXTS)

        def highest_ids():
            columns = (mib.tcpListenerProcess, tcpConnectionProcess, udpEndpointProcess)
            return [max(context(agent, "pod").column(column).values()) for column in columns]

        assert highest_ids() == [0, 0, 0]
        agent.reload(f"{NAMED}\nnetlinkContextProcesses yes")
        assert highest_ids() == [os.getpid()] * 3


def test_only_a_network_namespace_that_is_mounted_there_has_a_name(host, agents):
    held = host.tenant()
    host.run(
        "sh",
        "-c",
        f"""
        cd /run/netns
        touch uts && unshare --uts=uts true
        ln -s /proc/{held.pid}/ns/net pod3 && ln -s pod7 alias
    """,
    )
    assert {"uts", "pod3", "alias"} <= host.names()
    agent = agents.start(NAMED, access=ALL_CONTEXTS)
    assert by_name(agent, contexts.nsContextKind).keys() == {"pod7", "pod8"}
    agent.reload()
    assert by_name(agent, contexts.nsContextKind).keys() == {"pod7", "pod8"}
    assert len(agent.log_lines("symbolic links in /run/netns are not served")) == 1


def test_a_held_namespace_s_name_lasts_as_long_as_it_does_and_never_returns(host, agents):
    agent = agents.start("netlinkNamespaces all", access=ALL_CONTEXTS, user="nobody")
    names = {}

    def inode_was_reused():
        tenant = host.tenant()
        inode, name = held_name(tenant), contexts.held_context(agent, tenant)
        assert name not in names
        if not names:
            other = agents.start("netlinkNamespaces all", access=ALL_CONTEXTS)
            assert contexts.held_context(other, tenant) == name
        names[name] = inode
        tenant.close()
        return len(set(names.values())) < len(names)

    wait_until(inode_was_reused, "the kernel to reuse an inode number", timeout=60)


def test_a_directory_that_only_root_may_read_is_served(host, agents):
    Path(f"/proc/{host.pid}/root/run/netns").chmod(0o700)
    agent = agents.start(NAMED, access=ALL_CONTEXTS, user="nobody")
    assert context(agent, "pod7").value(mib.ifName(2)) == b"eth0"
