"""A peer on a stream that is slow to read, or never does, holds up nobody else."""

import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Oid, mib, wait_until
from harness.peers import Subagent
from system.manager import Manager, get

SYS_LOCATION = Oid(".1.3.6.1.2.1.1.6.0")
LOCATION = b"x" * 250
#: Its answer takes 54 KB.
LARGE = get(*[SYS_LOCATION] * 200)


@pytest.fixture
def agent(agents, tmp_path):
    config = f"sysLocation {LOCATION.decode()}\nmaster agentx\nagentXSocket {tmp_path}/agentx"
    return agents.start(config, transport="tcp")


@pytest.fixture
def manager(host, agent):
    with contextlib.closing(Manager(host, agent)) as connected:
        yield connected


def is_behind(host, agent):
    """Whether the agent has sent more than a manager's side of the connection has taken."""
    sockets = host.run("ss", "-Htn", f"sport = :{agent.port}").splitlines()
    return any(int(line.split()[2]) > 0 for line in sockets)


@pytest.mark.parametrize("leaves", [False, True], ids=["stays", "half-closes"])
def test_a_late_reader_gets_every_answer_in_order(host, agent, manager, leaves):
    def ask():
        numbers = [manager.send(LARGE) for _ in range(300)]
        if leaves:
            manager.socket.shutdown(socket.SHUT_WR)
        return numbers

    with ThreadPoolExecutor(1) as background:
        asking = background.submit(ask)
        wait_until(lambda: is_behind(host, agent), "the connection to fill")
        for _ in range(20):
            assert agent.value(mib.ifDescr(1)) == b"lo"
        assert all(manager.values(number) == [LOCATION] * 200 for number in range(1, 301))
    assert list(manager.answers) == asking.result()
    assert not agent.log_lines("Closing the connection")


def test_the_requests_of_a_deaf_manager_are_left_unread(agent, manager):
    agent.value(mib.ifDescr(1))
    before = agent.value(mib.mib2(11, 1, 0))
    manager.socket.settimeout(1)
    with pytest.raises(TimeoutError):
        for _ in range(20_000):
            manager.send(LARGE)
    # Their answers would take 1 GB.
    assert agent.value(mib.mib2(11, 1, 0)) - before < 500


def test_a_subagent_sends_a_burst_before_it_reads(agent, tmp_path):
    with Subagent(tmp_path / "agentx") as subagent:
        for packet in range(2000):
            subagent.notify(packet)
        assert agent.value(mib.ifDescr(1)) == b"lo"
        assert [subagent.read() for _ in range(2000)] == list(range(2000))


def test_a_receiver_that_never_reads_is_hung_up_on(host, agents, tmp_path):
    text = Subagent.text(bytes(1000))
    with host.socket(kind=socket.SOCK_STREAM) as listener:
        listener.bind(("127.0.0.1", port := host.free_port()))
        listener.listen()
        agent = agents.start(f"""
            master agentx
            agentXSocket {tmp_path}/agentx
            trap2sink tcp:127.0.0.1:{port} public
        """)
        with Subagent(tmp_path / "agentx") as subagent:
            for packet in range(1000):
                subagent.notify(packet, text * 30)
                assert subagent.read() == packet
        assert len(agent.log_lines("its peer is over 16 MB behind")) == 1
        assert agent.value(mib.ifDescr(1)) == b"lo"
