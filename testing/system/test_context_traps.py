"""`netlinkContextSink`: who hears of a tenant's links, and in what form."""

import pytest

from churn.receiver import LINK_DOWN, Receiver
from harness import Oid, mib, wait_until
from harness import node as contexts
from harness.node import ALL_CONTEXTS, CONTEXT_LINK_DOWN, CONTEXT_LINK_UP, Node, context

TRAPS = "netlinkNamespaces named\nnetlinkLinkTraps yes"
ENGINE = "0x8000000001020304"
TENANTS = ("pod1", "pod10", "team-a")
SINKS = ("trapsink", "trap2sink", "informsink")


@pytest.fixture
def host():
    """Every namespace has a link with the index 3, which is up."""
    with Node(ipv6=False) as fresh:
        for name in TENANTS:
            fresh.ip(f"netns add {name}")
            fresh.run("ip", "-n", name, *"link add link0 index 3 up type ifb".split())
        fresh.ip("link add link0 index 3 up type ifb")
        yield fresh


@pytest.fixture
def receiver(host, tmp_path):
    with Receiver(host, tmp_path, f"createUser -e {ENGINE} trapper") as started:
        yield started


def start(agents, config):
    agent = agents.start(f"{TRAPS}\n{config}", access=ALL_CONTEXTS, user="nobody")
    for name in TENANTS:
        assert context(agent, name).value(mib.ifOperStatus(3)) == 1
    return agent


def set_link(host, name, state):
    host.run("ip", "-n", name, "link", "set", "link0", state)


def heard(receiver):
    """Each link trap as its community, and its context or None."""
    return sorted(
        (one.envelope.split()[-1], one.context or "")
        for one in receiver.notifications()
        if one.trap in (LINK_DOWN, CONTEXT_LINK_DOWN)
    )


def test_each_sink_gets_only_what_it_asked_for(host, agents, receiver):
    sinks = {"one": "pod1", "pods": "pod*", "every": "*", "none": "pod2"}
    lines = [
        f"netlinkContextSink {word} trap2sink {receiver.address} {name}"
        for name, word in sinks.items()
    ]
    agent = start(agents, "\n".join([f"trap2sink {receiver.address} plain", *lines]))
    agent.reload()
    for name in TENANTS:
        set_link(host, name, "down")
    wanted = [("one", "pod1"), ("pods", "pod1"), ("pods", "pod10")]
    wanted += [("every", name) for name in TENANTS]
    agent.converges(lambda _: heard(receiver), sorted(wanted))
    host.ip("link set link0 down")
    agent.converges(lambda _: heard(receiver), sorted([*wanted, ("plain", "")]))
    others = (one for one in receiver.notifications() if not one.context)
    assert {one.envelope.split()[-1] for one in others} == {"plain"}
    # Neither the targets nor the log of notifications tell the host's readers of them.
    tables = [*agent.walk(Oid(".1.3.6.1.6.3.12")), *agent.walk(mib.mib2(92))]
    values = {value.value for _, value in tables}
    assert b"plain" in values
    assert not values & {name.encode() for name in (*sinks, *TENANTS)}


def test_without_a_context_sink_nobody_hears_and_the_log_says_so_once(host, agents, receiver):
    agent = start(agents, f"trap2sink {receiver.address} plain")
    agent.reload()
    set_link(host, "pod1", "down")
    agent.converges(lambda _: context(agent, "pod1").value(mib.ifOperStatus(3)), 2)
    host.ip("link set link0 down")
    agent.converges(lambda _: heard(receiver), [("plain", "")])
    assert len(agent.log_lines("no netlinkContextSink asks for the link traps")) == 1
    assert "id:" not in host.run("ip", "netns", "list")


def test_no_version_s_trap_can_pass_for_the_host_s(host, agents, receiver):
    sinks = [f"{kind} {receiver.address} public" for kind in SINKS]
    sinks.append(f"trapsess -v3 -e {ENGINE} -u trapper -l noAuthNoPriv {receiver.address}")
    start(agents, "\n".join(f"netlinkContextSink pod1 {sink}" for sink in sinks))
    for count, state in ((4, "down"), (8, "up")):
        set_link(host, "pod1", state)
        wait_until(lambda count=count: len(receiver.notifications()) == count, f"link {state}")
    traps = receiver.notifications()
    assert [one.trap for one in traps] == [CONTEXT_LINK_DOWN] * 4 + [CONTEXT_LINK_UP] * 4
    assert len({one.envelope for one in traps}) == len(sinks)
    assert sum(one.envelope.endswith("context pod1") for one in traps) == 2
    for one, status in zip(traps, [2] * 4 + [1] * 4, strict=True):
        ours = [value.value for oid, value in one.varbinds if oid.within(contexts.nsContextMIB)]
        assert ours == ['"pod1"', 3, status, status]
        assert not any(oid.within(mib.interfaces) for oid, _ in one.varbinds)


@pytest.mark.parametrize(
    "rest",
    [
        "pod1",
        "pod1 trap2sink",
        "pod1 127.0.0.1 public",
        '"" trap2sink 127.0.0.1',
        "p*d trap2sink 127.0.0.1",
        f"{'x' * 33} trap2sink 127.0.0.1",
    ],
)
def test_a_bad_line_is_named(agents, rest):
    agent = agents.start(f"{TRAPS}\nnetlinkContextSink {rest}")
    assert len(agent.log_lines("Error: netlinkContextSink takes ")) == 1
