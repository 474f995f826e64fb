"""`netlinkCreateNamespaces`: named namespaces that a manager creates and destroys."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Oid, SnmpError, mib, wait_until
from harness.node import ALL_CONTEXTS, CREATE_AND_GO, DESTROY, Node, index_of, nsContextRowStatus

CONFIG = "netlinkNamespaces named\nnetlinkCreateNamespaces 2"
ACTIVE, CREATE_AND_WAIT = 1, 5


@pytest.fixture
def host():
    with Node(ipv6=False) as fresh:
        yield fresh


@pytest.fixture
def start(agents):
    def as_nobody(config=CONFIG):
        access = ALL_CONTEXTS + "rocommunity reader 127.0.0.1 .1 *\n"
        return agents.start(config, access=access, user="nobody")

    return as_nobody


def row(name, status):
    return nsContextRowStatus(index_of(name)), "i", status


def refusal(client, *assignments):
    with pytest.raises(SnmpError) as refused:
        client.put(*assignments)
    return refused.value.status


def test_a_namespace_is_created_used_and_destroyed(host, start):
    agent = start()
    agent.put(row("made", CREATE_AND_GO))
    assert agent.using("-v2c", "-cpublic@made").value(mib.ifName(1)) == b"lo"
    assert agent.column(nsContextRowStatus) == {index_of("made"): ACTIVE}
    agent.put(row("made", ACTIVE))
    assert refusal(agent, row("made", CREATE_AND_GO)) == "inconsistentValue"
    host.ip("link add outer0 type veth peer name inner0 netns made")
    assert "inner0" in host.run("ip", "netns", "exec", "made", "ip", "link")

    for _ in range(2):
        agent.put(row("made", DESTROY))
        assert (host.names(), agent.column(nsContextRowStatus)) == (set(), {})
    wait_until(lambda: len(host.links()) == 1, "the veth to go with its namespace")


def test_only_what_was_created_this_way_can_be_destroyed_even_after_a_restart(host, start):
    host.ip("netns add theirs")
    first = start()
    for name in ("ours", "retaken"):
        first.put(row(name, CREATE_AND_GO))
    first.stop()
    host.ip("netns del retaken\nnetns add retaken")
    agent = start()
    for name in ("theirs", "retaken"):
        assert refusal(agent, row(name, DESTROY)) == "inconsistentValue"
    agent.put(row("ours", DESTROY))
    assert host.names() == {"theirs", "retaken"}


def test_the_maximum_holds(host, start):
    host.ip("netns add theirs")
    agent = start()
    for name in ("one", "two"):
        agent.put(row(name, CREATE_AND_GO))
    assert refusal(agent, row("three", CREATE_AND_GO)) == "resourceUnavailable"
    assert agent.log_lines("cannot create namespace three: netlinkCreateNamespaces allows no more")
    agent.put(row("one", DESTROY))
    agent.put(row("three", CREATE_AND_GO))
    assert host.names() == {"theirs", "two", "three"}


def test_bad_names_and_values_change_nothing(host, start):
    agent = start()
    for name in ("", ".", "..", "../x", "a/b", "-n", "a b", "a@b", "a~b", "a\n", "x" * 33):
        assert refusal(agent, row(name, CREATE_AND_GO)) == "noCreation", name
    for index in ("2.97", "1.97.97", "2.97.0", "1.353"):
        assert refusal(agent, (nsContextRowStatus(Oid(index)), "i", CREATE_AND_GO)) == "noCreation"
    assert refusal(agent, row("a", CREATE_AND_WAIT)) == "wrongValue"
    assert refusal(agent, row("a", ACTIVE)) == "inconsistentValue"
    assert refusal(agent, (nsContextRowStatus(index_of("a")), "s", "4")) == "wrongType"
    two_rows = row("a", CREATE_AND_GO), row("b", CREATE_AND_GO)
    assert refusal(agent, *two_rows) == "resourceUnavailable"
    assert refusal(agent.using("-v2c", "-creader"), row("a", CREATE_AND_GO)) == "noAccess"
    assert host.names() == set()


def test_a_set_that_fails_elsewhere_changes_nothing(host, start):
    failing = Oid(".1.3.6.1.4.1.8072.9999.7")
    agent = start(f"{CONFIG}\npass {failing} /bin/echo not-writable #")
    agent.put(row("kept", CREATE_AND_GO))
    for change in (row("new", CREATE_AND_GO), row("kept", DESTROY)):
        assert refusal(agent, change, (mib.sysDescr(0), "s", "x")) == "notWritable"
        assert refusal(agent, change, (failing(0), "i", 1)) == "notWritable"
        assert host.names() == {"kept"}


def test_off_by_default_and_after_a_sighup(host, start):
    agent = start("netlinkNamespaces named")
    assert refusal(agent, row("a", CREATE_AND_GO)) == "notWritable"
    agent.reload(CONFIG)
    assert refusal(agent, row("a", CREATE_AND_GO)) == "notWritable"
    assert agent.log_lines("netlinkCreateNamespaces 2 takes effect at the next restart")
    agent = start()
    agent.reload("netlinkNamespaces named")
    assert refusal(agent, row("a", CREATE_AND_GO)) == "notWritable"
    assert host.names() == set()


def test_reads_do_not_wait_for_a_creation(host, start):
    agent = start()
    with ThreadPoolExecutor() as pool:
        with host.stopping(host.keepers() + host.openers()):
            creation = pool.submit(agent.put, row("slow", CREATE_AND_GO))
            wait_until(lambda: agent.value(mib.mib2(11, 17, 0)), "the SET to arrive")
            assert not creation.done()
        creation.result()
    assert host.names() == {"slow"}
