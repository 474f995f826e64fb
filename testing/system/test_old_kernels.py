"""Each feature that an older kernel lacks is taken away by the shim, alone and with the rest."""

import os
import re

import pytest

from churn import health
from churn.compare import FULL_DETAIL, converges
from churn.operations import BASIC_KINDS
from churn.trial import Trial, supported
from harness import mib

MISSING = [
    "no-dump-intr",
    "no-getnetconf",
    "no-linkdown-flag",
    "no-skip-stats",
    "no-glinksettings",
    "no-getstats",
    "no-strict-check",
    "no-nexthops",
    "no-ethtool-netlink",
]
FRAME = b"\xff" * 6 + b"\x02\0\0\0\0\x01\x88\xb5" + bytes(86)


@pytest.fixture(params=[*MISSING, "all"])
def old_kernel(request, shim):
    for fault in MISSING:
        shim.set(fault, request.param in (fault, "all"))
    return shim


def test_the_mirror_works_without(host, agents, old_kernel):
    host.add_uplink()
    host.ip("""
        tuntap add tap0 mode tap
        link set tap0 up
        addr add 203.0.113.1/24 dev tap0
        route add 10.0.0.0/8 nexthop via 192.0.2.2 nexthop via 203.0.113.2
        route add 10.1.0.0/16 via 192.0.2.2 table 100
        route add 10.2.0.0/16 via 192.0.2.2
    """)
    host.run("ethtool", "-s", "tap0", "speed", "2500", "duplex", "full", "autoneg", "off")
    agent, tap0 = agents.start(FULL_DETAIL, env=old_kernel.env), host.index("tap0")
    converges(agent, host, full=True)
    agent.converges(lambda client: client.value(mib.ifHighSpeed(tap0)), 2500)
    assert agent.value(mib.ifHCInOctets(tap0)) == 0

    os.write(host.attach("tap0"), FRAME)
    host.run("ethtool", "-s", "tap0", "speed", "100")
    host.ip("link set wire0 down\nlink set up0 down")
    converges(agent, host, full=True)
    agent.converges(lambda client: client.value(mib.ifHighSpeed(tap0)), 100)
    agent.converges(lambda client: client.value(mib.ifHCInOctets(tap0)), len(FRAME))
    assert agent.column(mib.ifHCInOctets)[(tap0,)] == len(FRAME)
    health.comes_into_sync(agent)
    assert len(agent.log_lines("netlink mirror: ")) <= 1, agent.log


def test_the_model_holds_on_the_oldest_kernel(shim):
    for fault in MISSING:
        shim.set(fault)
    trial = Trial(3, supported(BASIC_KINDS), bursts=20, env=shim.env)
    trial.script = [line for line in trial.script if not re.search("^nexthop|nhid", line)]
    trial.run()
    assert shim.strikes("no-skip-stats")
