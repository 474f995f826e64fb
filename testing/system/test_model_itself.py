"""The model test is only as good as its model, and as its ability to fail."""

import collections
import re

import pytest

from churn import compare
from churn.operations import BASIC_KINDS, DENSE_HOST_KINDS
from churn.shrink import shrink
from churn.snapshot import Snapshot
from churn.trial import COMPARE, Trial, apply, supported
from churn.walker import Walker
from harness import DEADLINE, STOCK, Agent, Host, mib
from harness.waiting import attempts

IPV6 = 2
POLICY_START = 19


def by_index_without_ipv6_policy(rows):
    """Stock's IPv6 policy is a position in its load."""
    merged = collections.defaultdict(set)
    for index, row in rows:
        if index[0] == IPV6:
            index = index[:POLICY_START] + index[POLICY_START + 1 + index[POLICY_START] :]
        merged[index].add(tuple(row.values()))
    return merged


def differences_from_fresh_stock(host):
    with Agent(host, build=STOCK) as stock, Walker(host, stock) as walker:
        kernel = Snapshot(host)
        found = []
        for table in (table for part in compare.EVERYTHING for table in part(kernel, False)):
            served = compare.served_rows(walker, table)
            if table.root == mib.inetCidrRouteTable:
                got = by_index_without_ipv6_policy(served.items())
                wanted = by_index_without_ipv6_policy(
                    (index, rows[0]) for index, rows in table.rows.items()
                )
                found += [(i, got[i], wanted[i]) for i in {*got, *wanted} if got[i] != wanted[i]]
            elif table.root != mib.inetCidrRouteNumber:
                found += compare.row_differences(served, table)
        return found


@pytest.mark.parametrize("seed", range(2))
def test_model_agrees_with_a_freshly_started_stock_agent(seed):
    trial = Trial(seed, supported(BASIC_KINDS + DENSE_HOST_KINDS), bursts=60)
    # Stock is wrong about free labels, broadcast addresses and indexes above 65,535.
    script = [re.sub(r"label vip|brd \+", "", line) for line in trial.script]
    script = [re.sub(r"index (\d+)", lambda n: f"index {int(n[1]) % 30011}", x) for x in script]
    with trial.hosts() as (home, away):
        for start in range(0, len(script), 100):
            apply(script[start : start + 100], home, away)
            for _ in attempts():
                if not (found := differences_from_fresh_stock(home)):
                    break
            assert not found


def test_the_walker_reads_what_snmpbulkwalk_reads(host, stock):
    host.add_uplink()
    with Walker(host, stock) as walker:
        for root in (mib.ifPhysAddress, mib.ipAddrTable, mib.ipAddressPrefix, mib.ipRouteTable):
            assert list(walker.walk(root)) == [(oid, one.value) for oid, one in stock.walk(root)]


def test_a_seed_always_gives_the_same_script():
    first, again, other = (Trial(seed, BASIC_KINDS, bursts=20).script for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("link set dev up0 mtu 1400", "has ifMtu=1500 .*not ifMtu=1400"),
        ("route add 198.51.100.0/24 dev up0", r"ipRouteTable\[198.51.100.0\] is missing"),
        ("addr del 192.0.2.1/24 dev up0", r"ipAddrTable\[192.0.2.1\] is not in the kernel"),
    ],
)
def test_a_wrong_value_a_missing_row_and_a_stale_row_are_noticed(host, agents, change, complaint):
    host.add_uplink()
    agent = agents.start()
    with Host() as twin, Walker(host, agent) as walker:
        twin.add_uplink()
        twin.ip(change)
        found = compare.differences(walker, Snapshot(twin))
    assert re.search(complaint, "\n".join(found))


def test_shrinking_keeps_just_the_steps_that_matter():
    assert shrink(list(range(200)), lambda steps: {3, 77, 150} <= set(steps), 60) == [3, 77, 150]


def test_a_failure_gives_its_seed_and_a_shrunk_script(monkeypatch):
    monkeypatch.setattr("churn.trial.DEADLINE", DEADLINE / 20)
    trial = Trial(9, BASIC_KINDS, bursts=0)
    # The model expects every link, and this agent is told to show only some.
    trial.config += "include_ifmib_iface_prefix lo shown\n"
    trial.script = [
        "link add name shown0 type ifb",
        COMPARE,
        "link add name hidden0 type ifb",
        "link set dev shown0 mtu 1400",
    ]
    with pytest.raises(compare.Drift, match="seed 9") as failure:
        trial.run()
    assert str(failure.value).endswith("-batch`:\nlink add name hidden0 type ifb")
