"""netlinkQueues: nsMirrorQueueTable agrees with tc."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from churn import scripts
from churn.background import Churn
from harness import Host, SnmpError, mib, wait_until
from system.queueing import (
    CONNTRACK,
    INGRESS,
    QUEUE_TABLE,
    ROOT,
    STUCK_SHAPER,
    Queue,
    add_link,
    queues,
    send_frames,
    tc,
)

ON = "netlinkQueues yes"
QDISC_DUMP = 36
KIND, DROPS = QUEUE_TABLE(1, 3), QUEUE_TABLE(1, 4)
STUCK_CLASS = "htb rate 8bit ceil 8bit burst 1600 cburst 1600 quantum 1500"


@pytest.fixture
def host():
    """Without IPv6, links send nothing by themselves."""
    with Host(ipv6=False) as fresh:
        yield fresh


def served(client):
    rows = {}
    for oid, value in client.walk(QUEUE_TABLE):
        rows.setdefault(oid[-2:], []).append(value.value)
    return {index: Queue(kind.decode(), *counts) for index, (kind, *counts) in rows.items()}


def test_a_shapers_drops_show_where_ifoutdiscards_has_none(host, agents):
    add_link(host, "shaped")
    tc(host, [f"qdisc add dev shaped root {STUCK_SHAPER}"])
    send_frames(host, "shaped", 100)
    agent = agents.start(ON)
    link = host.index("shaped")

    rows = served(agent)
    assert rows == queues(host)
    assert list(rows) == [(link, ROOT)]
    assert (rows[link, ROOT].drops, rows[link, ROOT].backlog_packets) == (91, 8)
    assert agent.value(mib.ifOutDiscards(link)) == 0
    assert agent.value(DROPS(link, ROOT)) == 91
    assert agent.value(DROPS(link, INGRESS)) is None
    assert agent.get_next(DROPS(link))[0].oid == DROPS(link, ROOT)
    assert agent.get_next(KIND(link, ROOT, 0))[0].oid == DROPS(link, ROOT)
    assert agent.get_next(KIND(2**32 - 1))[0].oid == DROPS(link, ROOT)

    send_frames(host, "shaped", 9)
    agent.converges(lambda client: client.value(DROPS(link, ROOT)), 100)


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        (
            "numtxqueues 4",
            ["qdisc add dev q root handle 1: mq"]
            + [f"qdisc add dev q parent 1:{n} pfifo limit 0" for n in range(1, 5)],
        ),
        (
            "",
            [
                "qdisc add dev q root handle 1: htb default 1",
                f"class add dev q parent 1: classid 1:1 {STUCK_CLASS}",
                "qdisc add dev q parent 1:1 pfifo limit 5",
            ],
        ),
    ],
    ids=["mq", "htb"],
)
def test_a_packet_in_a_child_counts_once(host, agents, options, lines):
    add_link(host, "q", options)
    tc(host, lines)
    send_frames(host, "q", 50)
    rows = served(agents.start(ON))

    assert rows == queues(host)
    [queue] = rows.values()
    sent = int(host.read("/sys/class/net/q/statistics/tx_packets"))
    assert queue.drops > 0
    assert sent + queue.drops + queue.backlog_packets == 50


@pytest.mark.parametrize("kind", ["ingress", "clsact"])
def test_what_filters_drop_has_a_row_of_its_own(host, agents, kind):
    add_link(host, "q")
    drop_all = "bpf da bytecode '1,6 0 0 2'"
    tc(
        host,
        [
            "qdisc add dev q root pfifo",
            f"qdisc add dev q {kind}",
            f"filter add dev q ingress {drop_all}",
        ],
    )
    send_frames(host, "qp", 7)
    agent = agents.start(ON)
    link = host.index("q")

    agent.converges(
        served, {(link, ROOT): Queue("pfifo", 0, 0, 0, 0), (link, INGRESS): Queue(kind, 7, 0, 0, 0)}
    )
    assert served(agent) == queues(host)


def test_only_the_links_of_iftable_have_rows(host, agents):
    names = [f"{prefix}{n}" for n in range(3) for prefix in ("hidden", "shown", "other")]
    host.ip(f"link add name {name} type ifb" for name in names)
    tc(host, (f"qdisc add dev {name} root pfifo" for name in names))
    agent = agents.start(f"{ON}\ninclude_ifmib_iface_prefix shown")
    first, *rest = ((host.index(f"shown{n}"), ROOT) for n in range(3))
    assert list(served(agent)) == [first, *rest]

    host.ip("link del shown0")
    agent.converges(lambda client: list(served(client)), rest)


def test_rows_follow_qdiscs_while_links_come_and_go(host, agents):
    host.ip(scripts.links(40))
    tc(host, (f"qdisc add dev x{n} root pfifo" for n in range(30)))
    agent = agents.start(ON)
    assert served(agent) == queues(host)
    tc(host, (f"qdisc del dev x{n} root" for n in range(10)))
    tc(host, (f"qdisc replace dev x{n} root bfifo" for n in range(20, 40)))
    wanted = queues(host)
    assert len(wanted) == 30

    with Churn(host, [*scripts.links(5, "brief", group=8), "link del group 8"]):
        agent.converges(served, wanted)


def test_links_that_go_during_the_dump_take_no_other_row_with_them(host, agents, shim):
    """Linux 5.10 and 6.1 skip as many links as went."""
    host.ip(scripts.links(5, "early", group=8) + scripts.links(600))
    tc(host, (f"qdisc add dev x{n} root pfifo" for n in range(600)))
    agent = agents.start(ON, env=shim.env)

    def first_answer():
        with contextlib.suppress(SnmpError):  # A slow machine holds the dump for too long.
            return agent.column(KIND)
        return agent.column(KIND)

    with ThreadPoolExecutor(1) as manager:
        with shim.during("hold-dump", QDISC_DUMP):
            answer = manager.submit(first_answer)
            wait_until(lambda: shim.strikes("hold-dump"), "the dump to start")
            host.ip("link del group 8")
            assert agent.value(mib.ifName(1)) == b"lo"
        assert set(answer.result()) == set(queues(host))


@pytest.mark.parametrize(
    ("directive", "root"), [("netlinkQueues", QUEUE_TABLE), ("netlinkConntrack", CONNTRACK)]
)
def test_a_directive_turns_it_on_and_off(agents, directive, root):
    def is_registered():
        return any(name.startswith(b"nsMirror") for name in agent.column(modules).values())

    modules = mib.nsModuleName(0, len(root) + (root == QUEUE_TABLE), root)
    agent = agents.start()
    assert not is_registered()
    agent.reload(f"{directive} yes # as a test")
    assert is_registered()
    agent.reload(f"{directive} yes please")
    assert not is_registered()
    assert agent.log_lines(f'{directive} takes yes or no, not "yes please"')

    without = agents.start(f"netlinkMirror no\n{directive} yes")
    assert without.walk(root) == []
    assert without.log_lines(f"{directive} has no effect without the mirror")
