"""Every kind of bad peer at once, beside monitors, scheduled SETs and the pollers."""

import time

from harness import Oid, mib
from harness.peers import BadPeers

from .. import health, loads
from .. import pollers as profiles
from ..lab import Lab
from ..results import Result, Target
from ..subjects import TIME_LIMIT, Subject

snmpInSetRequests = mib.mib2(11, 17, 0)
snmpOutTraps = mib.mib2(11, 29, 0)


def _own_work(link: int, unanswered: Oid) -> str:
    """A monitor of all links, one of a dead peer, and a SET each second that changes nothing."""
    return f"""
createUser watcher SHA watcher-secret
rwuser watcher
iquerySecName watcher
monitor -r 5 "link down" {mib.ifOperStatus} == 2
monitor -r 1 -I "dead peer" {unanswered} != 0
repeat 1 {mib.ifAdminStatus(link)} = 1
"""


def peers(lab: Lab) -> Result:
    host = lab.host(lab.size.polled)
    result = Result(f"{host.shape}; 200 GETs a second beside bad peers, monitors and pollers")
    scripts = profiles.scripts()
    with BadPeers(host) as bad:
        config = bad.config + _own_work(host.index("v0"), bad.subtrees[0](1))
        with Subject(host, config=config) as agent, Subject(lab.empty) as control:
            # Debian's unit leaves SMUX out.
            bad.start(smux=not any("smux" in option for option in Subject.contest.options))
            with (
                agent.managers(loads.bystander([mib.sysUpTime(0), mib.ifDescr(1)])) as bystander,
                control.managers(loads.bystander([mib.sysUpTime(0)])) as beside,
            ):
                began, polls = time.monotonic(), []
                while time.monotonic() - began < lab.size.seconds:
                    polls += agent.run_all(list(scripts.values()), 3 * TIME_LIMIT)
                seen, noise = (managers.stop()[0].sound() for managers in (bystander, beside))
            sets, traps = agent.value(snmpInSetRequests), agent.value(snmpOutTraps)
            result.table(
                {
                    "GETs": "",
                    "Median": "s",
                    "99.9%": "s",
                    "Worst on an empty host": "s",
                    "Longest stall": "s",
                    "Polls": "",
                    "Notifications": "",
                    "Peak memory": "B",
                }
            ).add(
                *(seen.requests, seen.median, seen.p999, noise.worst),
                *(health.waiting(agent)[0], len(polls), traps, agent.memory("VmHWM")),
            )
    failed = sum(tally.sound().late + tally.cut_off for tally in polls)
    result.expect(
        Target("Load: fewest bursts of a bad peer", min(bad.bursts.values()), "", 2, relation=">="),
        Target("Load: scheduled SETs", sets, "", lab.size.seconds // 2, "half the plan", ">="),
        Target("Time-outs, and polls cut off", failed, "", 0, relation="="),
        Target("Another manager's worst GET", seen.worst, "s", 0.020),
    )
    return result
