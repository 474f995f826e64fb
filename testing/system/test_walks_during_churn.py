"""While the host changes, a walk increases and returns every row that stood throughout."""

import itertools

import pytest

from churn import health, scripts
from churn.background import Churn, stopped
from churn.compare import NO_FADEOUT, converges
from harness import mib

COLUMNS = (
    *(mib.ifDescr, mib.ifHCInOctets, mib.ipAdEntIfIndex, mib.ipAddressIfIndex),
    *(mib.ipAddressPrefixOrigin, mib.ipRouteNextHop, mib.ipCidrRouteType, mib.inetCidrRouteType),
    *(mib.atPhysAddress, mib.ipNetToMediaType, mib.ipNetToPhysicalType),
)
# The rows that come and go lie between those that stay.
STANDING, PASSING = range(0, 300, 2), range(1, 300, 14)
ROUNDS = 10


def rows(numbers, group):
    return [
        *(f"link add x{n} index {100 + n} group {group} type ifb" for n in numbers),
        *scripts.addresses("add", numbers),
        *scripts.ipv4_routes("add", numbers),
        *scripts.ipv6_routes("add", numbers),
        *scripts.neighbours("add", numbers),
    ]


ORDINARY = [
    *rows(PASSING, group=8),
    "link set x1 name flapping",
    "link set flapping up",
    "addr add 10.200.0.1/24 dev flapping",
    "route add 10.0.0.3/32 via 10.200.0.2",
    "link set flapping down",
    "link del group 8",
    *scripts.addresses("del", PASSING),
    *scripts.ipv4_routes("del", PASSING),
    *scripts.ipv6_routes("del", PASSING),
    *scripts.neighbours("del", PASSING),
]


@pytest.fixture
def host(host):
    host.add_uplink()
    host.ip(rows(STANDING, scripts.GROUP))
    return host


@pytest.mark.parametrize("overruns", [False, True], ids=["ordinary", "with-overruns"])
def test_walks_return_every_standing_row(host, agents, shim, overruns):
    shim.set("small-buffers", overruns)
    agent = agents.start(NO_FADEOUT, env=shim.env)
    converges(agent, host)
    standing = {column: {varbind.oid for varbind in agent.walk(column)} for column in COLUMNS}
    assert all(len(oids) >= len(STANDING) for oids in standing.values())

    with Churn(host, ORDINARY) as churn:
        for repetitions in itertools.cycle((0, 7, 50)):
            if overruns:
                with stopped(agent):
                    host.ip(scripts.storm(400))
            for column, oids in standing.items():
                walked = [varbind.oid for varbind in agent.walk(column, repetitions=repetitions)]
                assert walked == sorted(set(walked)), mib.name(column)
                assert not oids - set(walked), mib.name(column)
            if repetitions == 50 and churn.lasted(ROUNDS):
                break
    converges(agent, host)
    assert not overruns or health.total(agent, mib.mirrorStoreOverruns)


@pytest.mark.parametrize("config", ["", "netlinkDetail full"], ids=["stock", "full"])
def test_ordinary_churn_is_not_logged(host, agents, config):
    # A Unix socket, since snmpd logs each request over UDP.
    agent = agents.start(config, transport="unix")
    for column in COLUMNS:
        agent.walk(column)
    before = len(agent.log_lines())
    with Churn(host, ORDINARY) as churn:
        while not churn.lasted(ROUNDS):
            for column in (*COLUMNS, mib.ifHighSpeed, mib.ipIfStatsInReceives, mib.dot3StatsIndex):
                agent.walk(column)
    health.comes_into_sync(agent)
    assert agent.log_lines()[before:] == []
