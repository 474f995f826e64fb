"""A reload that a manager asks for, while the agent is busy with what the reload frees."""

import signal
from concurrent.futures import ThreadPoolExecutor

from harness import Oid, wait_until

versionUpdateConfig = Oid(".1.3.6.1.4.1.2021.100.11.0")
sysLocation = Oid(".1.3.6.1.2.1.1.6.0")
mteTriggerEnabled = Oid(".1.3.6.1.2.1.88.1.2.2.1.14")
MONITOR = """
createUser internal
iquerySecName internal
iquerySecLevel noAuthNoPriv
rouser internal noauth
monitor -r 600 mtu .1.3.6.1.2.1.2.2.1.4 != 0
"""
#: Has glibc overwrite what is freed, so that its use shows without a sanitizer.
SCRIBBLING = {"MALLOC_PERTURB_": "90"}


def bytes_waiting_for(agent, host):
    sockets = map(str.split, host.read("/proc/net/udp").splitlines())
    [queues] = (fields[4] for fields in sockets if fields[1].endswith(f":{agent.port:X}"))
    return int(queues.split(":")[1], 16)


def test_a_reload_that_arrives_during_a_monitors_query(host, agents):
    """The first SET makes the monitor run, and the agent reads the next while it queries itself."""
    agent = agents.start(MONITOR, env=SCRIBBLING)
    agent.configure(f"{MONITOR}sysLocation reloaded")
    agent.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor(4) as pool:
        sets = []
        for _ in range(4):
            before = bytes_waiting_for(agent, host)
            sets.append(pool.submit(agent.put, (versionUpdateConfig, "i", 1)))
            wait_until(lambda least=before: bytes_waiting_for(agent, host) > least, "the SET")
        agent.send_signal(signal.SIGCONT)
        assert [len(done.result()) for done in sets] == [1] * 4
    assert agent.value(sysLocation) == b"reloaded"
    assert list(agent.column(mteTriggerEnabled).values()) == [1]


def test_the_next_request_sees_the_reload(agent):
    for place in ("first", "second"):
        agent.configure(f"sysLocation {place}")
        agent.put((versionUpdateConfig, "i", 1))
        assert agent.value(sysLocation) == place.encode()
