"""A polled table comes right when an event never came, and is left alone when all did."""

import time
from typing import Any, NamedTuple

import pytest

from churn import compare, health, scripts
from churn import shim as shims
from churn.background import Churn
from churn.compare import NO_FADEOUT, converges
from harness import ADDRESSES, DEADLINE, LINKS, NEIGHBOURS, ROUTES, TRACE, Host, mib, wait_until
from harness.repairs import unexplained
from harness.waiting import attempts
from system.audits import AUDIT_SECONDS, STORE_NAMES, audited, audits, logged_repairs, poll

ALL_STORES = tuple(STORE_NAMES)
#: Between a churned object's addition and its deletion, so each comes every 0.2 s.
PAUSE = 0.1
BRIEF_INDEX = 9000


class Case(NamedTuple):
    store: int
    part: compare.Part
    view: Any
    kernel: Any
    #: An addition, a change and a deletion.
    changes: str
    #: An object comes and goes.
    churn: tuple[str, str]
    setup: str = ""


CASES = {
    "links": Case(
        mib.LINK_STORE,
        compare.LINKS,
        LINKS,
        Host.links,
        "link add new0 type ifb\nlink set up0 mtu 1400\nlink del old0",
        (f"link add brief0 index {BRIEF_INDEX} type ifb", "link del brief0"),
    ),
    "addresses": Case(
        mib.ADDRESS_STORE,
        compare.ADDRESSES,
        ADDRESSES,
        Host.addresses,
        """
            addr add 10.9.9.2/32 dev up0
            addr add 2001:db8:9::2/128 dev up0 nodad
            addr change 2001:db8:9::1/128 dev up0 nodad valid_lft 5000 preferred_lft 0
            addr del 10.9.9.1/32 dev up0
        """,
        ("addr add 10.99.0.1/32 dev up0", "addr del 10.99.0.1/32 dev up0"),
    ),
    "routes": Case(
        mib.ROUTE_STORE,
        compare.ROUTES,
        ROUTES,
        Host.routes,
        """
            route add 203.0.113.0/24 via 192.0.2.3
            route add 2001:db8:300::/48 via 2001:db8::3
            route replace 198.51.100.0/25 via 192.0.2.3
            route replace 2001:db8:100::/48 via 2001:db8::3
            route del 198.51.100.128/25
            route del 2001:db8:200::/48
        """,
        tuple(
            f"route {verb} 10.99.0.0/24 dev up0\nroute {verb} 2001:db8:99::/48 dev up0"
            for verb in ("add", "del")
        ),
    ),
    "neighbours": Case(
        mib.NEIGHBOUR_STORE,
        compare.NEIGHBOURS,
        NEIGHBOURS,
        Host.neighbours,
        """
            neigh add 2001:db8::9 dev up0 lladdr 02:00:00:00:00:09
            neigh change 192.0.2.7 dev up0 lladdr 02:00:00:00:01:07
            neigh del 192.0.2.8 dev up0
        """,
        ("neigh replace 10.99.0.2 dev up0 lladdr 02:00:00:00:00:99", "neigh del 10.99.0.2 dev up0"),
    ),
    "nexthops": Case(
        mib.ROUTE_STORE,
        compare.ROUTES,
        ROUTES,
        Host.routes,
        """
            nexthop add id 3 via 192.0.2.13 dev up0
            route add 10.3.0.0/16 nhid 3
            nexthop replace id 1 via 192.0.2.21 dev up0
            nexthop del id 2
        """,
        (
            "nexthop add id 99 via 192.0.2.99 dev up0\nroute add 10.99.1.0/24 nhid 99",
            "route del 10.99.1.0/24\nnexthop del id 99",
        ),
        """
            nexthop add id 1 via 192.0.2.11 dev up0
            nexthop add id 2 via 192.0.2.12 dev up0
            route add 10.1.0.0/16 nhid 1
            route add 10.2.0.0/16 nhid 2
        """,
    ),
}
STORE_CASES = [CASES[name] for name in STORE_NAMES.values()]
CHURN_OF_ALL = ["\n".join(case.churn[step] for case in STORE_CASES) for step in (0, 1)]
DUMPS = {
    "links": shims.LINK_DUMP,
    "addresses": shims.ADDRESS_DUMP,
    "routes": shims.ROUTE_DUMP,
    "neighbours": shims.NEIGHBOUR_DUMP,
}
ROW_TIMESTAMPS = (
    *(mib.ifLastChange, mib.ifCounterDiscontinuityTime),
    *(mib.ipAddressCreated, mib.ipAddressLastChanged, mib.ipNetToPhysicalLastUpdated),
)
TABLE_TIMESTAMPS = (mib.ifTableLastChange, mib.ipIfStatsTableLastChange)


@pytest.fixture
def host(host):
    # No link-local addresses, which come when the kernel gets round to them.
    host.sysctl("net/ipv6/conf/default/addr_gen_mode", 1)
    host.add_uplink()
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    host.ip("""
        link add old0 type ifb
        addr add 10.9.9.1/32 dev up0
        addr add 2001:db8:9::1/128 dev up0 nodad valid_lft 5000 preferred_lft 5000
        route add 198.51.100.0/25 via 192.0.2.2
        route add 198.51.100.128/25 via 192.0.2.2
        route add 2001:db8:100::/48 via 2001:db8::2
        route add 2001:db8:200::/48 via 2001:db8::2
        neigh add 192.0.2.7 dev up0 lladdr 02:00:00:00:00:07
        neigh add 192.0.2.8 dev up0 lladdr 02:00:00:00:00:08
    """)
    return host


@pytest.fixture
def start(agents, shim):
    def with_shim(config="", **options):
        return agents.start(NO_FADEOUT + config, env=shim.env, args=[TRACE], **options)

    return with_shim


@pytest.fixture(params=CASES)
def case(request, host):
    host.ip(CASES[request.param].setup)
    return CASES[request.param]


def without_churn(rows):
    marks = ("brief0", "10.99.", "2001:db8:99:")
    return {row for row in rows if not any(mark in repr(row) for mark in marks)}


def assert_no_repairs(agent):
    assert agent.log_lines("repair of") == []
    assert health.by_store(agent, mib.mirrorStoreRepairs) == dict.fromkeys(ALL_STORES, 0)


def test_hidden_changes_are_repaired_counted_and_named(host, start, shim, case):
    agent = start(repairs=True)
    converges(agent, host, case.part)
    shim.hide(host, case.changes)
    converges(agent, host, case.part)

    verbs = logged_repairs(agent, case.store)
    # A route with another gateway may as well count as another route.
    changed = set() if case.store == mib.ROUTE_STORE else {"changed"}
    assert {"added", "removed"} | changed <= set(verbs) <= {"added", "removed", "changed"}
    assert agent.value(mib.mirrorStoreRepairs(case.store)) == len(verbs)
    assert agent.value(mib.mirrorStoreAudits(case.store)) > 0
    assert health.total(agent, mib.mirrorStoreOverruns) == 0

    audited(agent, case.store)
    assert logged_repairs(agent, case.store) == verbs, "the same difference was repaired again"


def test_hidden_changes_are_repaired_under_steady_churn(host, start, shim, case):
    agent = start(repairs=True)
    agent.converges(case.view, to=lambda: case.kernel(host))
    with Churn(host, case.churn, PAUSE):
        before = without_churn(case.kernel(host))
        shim.hide(host, case.changes)
        after = without_churn(case.kernel(host))
        assert after != before
        agent.converges(lambda client: without_churn(case.view(client)), to=after)
    converges(agent, host, case.part)
    assert health.total(agent, mib.mirrorStoreOverruns) == 0


def test_a_thousand_links_and_routes_are_repaired_under_steady_churn(host, start, shim):
    host.ip(scripts.links(1000) + scripts.ipv4_routes("add", range(1000)))
    agent = start(repairs=True)
    probes = [
        *(mib.ifName(8000), mib.ifMtu(host.index("x500")), mib.ifName(host.index("x999"))),
        *(mib.ipRouteNextHop(scripts.ipv4(number)) for number in (1000, 500, 999)),
    ]

    def values(client):
        return [value.value for _, value in client.get(*probes)]

    assert values(agent) == [None, 1500, b"x999", None, "192.0.2.2", "192.0.2.2"]
    changes = f"""
        link add new0 index 8000 type ifb
        link set x500 mtu 1400
        link del x999
        route add {scripts.ipv4(1000)} via 192.0.2.3
        route replace {scripts.ipv4(500)} via 192.0.2.3
        route del {scripts.ipv4(999)}
    """
    with Churn(host, CHURN_OF_ALL, PAUSE):
        shim.hide(host, changes)
        # Audits are spaced by what they cost, which on a slow machine is much more.
        agent.converges(values, [b"new0", 1400, None, "192.0.2.3", "192.0.2.3", None], 3 * DEADLINE)


@pytest.mark.parametrize("detail", ["stock", "full"])
def test_audits_of_a_quiet_host_repair_nothing_and_move_no_timestamp(host, start, detail):
    host.ip(CASES["nexthops"].setup)
    agent = start(f"netlinkDetail {detail}")
    poll(agent, *ALL_STORES)
    # Rows that came by event must compare equal too, and have timestamps other than 0.
    host.ip(case.changes for case in CASES.values())
    converges(agent, host, full=detail == "full")

    def timestamps():
        return [agent.walk(root) for root in (*ROW_TIMESTAMPS, *TABLE_TIMESTAMPS)]

    before = timestamps()
    audited(agent, *ALL_STORES, times=2)
    assert_no_repairs(agent)
    assert timestamps() == before


def test_audits_under_churn_repair_nothing_and_move_no_other_timestamp(host, start):
    agent = start()
    converges(agent, host)

    def timestamps():
        return {varbind for column in ROW_TIMESTAMPS for varbind in agent.walk(column)}

    before = timestamps()
    with Churn(host, CHURN_OF_ALL, PAUSE / 4):
        audited(agent, *ALL_STORES, times=2)
    converges(agent, host)
    assert_no_repairs(agent)
    assert before <= timestamps()


@pytest.mark.parametrize("name", DUMPS)
def test_a_held_audit_delays_no_request_and_undoes_no_event(host, start, shim, name):
    agent, case = start(), CASES[name]
    converges(agent, host)
    with shim.during("hold-dump", DUMPS[name]):
        wait_until(lambda: poll(agent, case.store) or shim.strikes("hold-dump"), "an audit")
        counters = mib.mirrorRequestsTimedOut(0), mib.mirrorStoreAudits(case.store)
        before = agent.get(*counters)
        poll(agent, case.store)
        assert agent.get(*counters) == before
        assert case.view(agent) == case.kernel(host)
        # The dump that is held knows nothing of these.
        host.ip(case.changes)
        (finished,) = audits(agent, case.store)
    wait_until(lambda: audits(agent, case.store)[0] > finished, "the held audit to end")
    converges(agent, host, case.part)
    assert_no_repairs(agent)


def test_only_polling_starts_audits(host, start):
    agent = start("netlinkRoutes always")

    def audits_after_a_while():
        """Meanwhile the host changes and the health objects are read."""
        with Churn(host, CHURN_OF_ALL, 5 * PAUSE):
            for _ in range(2 * AUDIT_SECONDS + 1):
                time.sleep(1)
                agent.walk(mib.mirrorHealth)
        return audits(agent, *ALL_STORES)

    assert audits_after_a_while() == [0, 0, 0, 0]
    audited(agent, mib.LINK_STORE)
    (seen,) = audits(agent, mib.LINK_STORE)
    links, _, routes, neighbours = audits_after_a_while()
    # The last poll may have started one more.
    assert links <= seen + 1
    assert (routes, neighbours) == (0, 0)


def test_the_first_poll_after_a_pause_sees_an_unannounced_change(host, agents):
    host.ip("link add down0 type ifb")
    alias = mib.ifAlias(host.index("down0"))
    agent = agents.start("netlinkDetail ifAlias")
    # A busy machine can make the audit outlast its deadline, which the agent then counts.
    for attempt, _ in enumerate(attempts(3 * DEADLINE)):
        agent.value(alias)
        timed_out = agent.value(mib.mirrorRequestsTimedOut(0))
        host.ip(f"link set down0 alias uplink-{attempt}")
        time.sleep(AUDIT_SECONDS + 1)
        seen = agent.value(alias)
        if agent.value(mib.mirrorRequestsTimedOut(0)) == timed_out:
            break
    assert seen == f"uplink-{attempt}".encode()


def test_a_lost_change_of_the_administrative_state_fails_a_test(host, start, shim):
    agent = start(repairs=True)
    converges(agent, host)
    shim.hide(host, "link set old0 up")
    agent.converges(LINKS, to=host.links)
    assert any(line.endswith(": flags") for line in unexplained(agent.log_lines()))
