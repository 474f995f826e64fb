"""A sink or a proxied agent on a stream goes away, and comes back."""

import signal
import socket
import struct
from pathlib import Path

import pytest

from harness import DEADLINE, SnmpError, mib, wait_until
from harness.peers import PLAYPEN, BlackHole, Subagent


def listen(host, family, address):
    listener = host.socket(family, socket.SOCK_STREAM)
    listener.settimeout(DEADLINE)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(address)
    listener.listen(0)
    return listener


def read_until(connection, text):
    connection.settimeout(DEADLINE)
    heard = b""
    while text not in heard:
        more = connection.recv(65536)
        assert more
        heard += more
    return heard


def has_hung_up(host, port):
    return not host.run("ss", "-Htn", f"dport = :{port}").strip()


@pytest.mark.parametrize(
    ("line", "family", "address"),
    [
        ("trap2sink tcp:127.0.0.1:{} public", socket.AF_INET, "127.0.0.1"),
        ("trapsink tcp6:[::1]:{} public", socket.AF_INET6, "::1"),
        ("informsink tcp:127.0.0.1:{} public", socket.AF_INET, "127.0.0.1"),
        ("trapsess -v3 -u me -l noAuthNoPriv tcp:127.0.0.1:{}", socket.AF_INET, "127.0.0.1"),
    ],
    ids=["trap2sink", "trapsink", "informsink", "trapsess"],
)
def test_a_receiver_that_comes_back_gets_traps(host, agents, tmp_path, line, family, address):
    port = host.free_port()
    listener = listen(host, family, (address, port))
    agent = agents.start(f"master agentx\nagentXSocket {tmp_path}/agentx\n{line.format(port)}")
    with Subagent(tmp_path / "agentx") as subagent:
        for life in range(3):
            subagent.notify(life, Subagent.text(b"life %d" % life))
            assert subagent.read() == life
            with listener, listener.accept()[0] as connection:
                read_until(connection, b"life %d" % life)
            wait_until(lambda: has_hung_up(host, port), "the agent to see the end")
            subagent.notify(9)
            assert subagent.read() == 9
            listener = listen(host, family, (address, port))
    listener.close()
    assert agent.log_lines("There is no connection")


@pytest.fixture
def listener(host):
    with listen(host, socket.AF_INET, ("127.0.0.1", host.free_port())) as listening:
        yield listening


@pytest.fixture
def sender(agents, listener, tmp_path):
    return agents.start(f"""
        master agentx
        agentXSocket {tmp_path}/agentx
        trap2sink tcp:127.0.0.1:{listener.getsockname()[1]} public
    """)


def test_a_trap_outlives_a_reset_that_is_not_yet_read(listener, sender, tmp_path):
    with Subagent(tmp_path / "agentx") as subagent:
        sender.send_signal(signal.SIGSTOP)
        with listener.accept()[0] as old:
            old.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        subagent.notify(1, Subagent.text(b"kept"))
        sender.send_signal(signal.SIGCONT)
        with listener.accept()[0] as connection:
            read_until(connection, b"kept")


def test_a_receiver_that_does_not_accept_holds_up_nobody(host, listener, sender, tmp_path):
    address = listener.getsockname()
    listener.accept()[0].close()
    wait_until(lambda: has_hung_up(host, address[1]), "the agent to see the end")
    with host.socket(kind=socket.SOCK_STREAM) as other, Subagent(tmp_path / "agentx") as subagent:
        # It fills the listener's queue, so the kernel drops the agent's SYN.
        other.connect(address)
        subagent.notify(1, Subagent.text(b"kept"))
        assert subagent.read() == 1
        assert "SYN-SENT" in host.run("ss", "-Htn")
        assert sender.value(mib.ifDescr(1)) == b"lo"
        listener.accept()[0].close()
        with listener.accept()[0] as connection:
            read_until(connection, b"kept")


@pytest.mark.parametrize("transport", ["tcp", "unix"])
def test_a_proxied_agent_restarts(host, agents, tmp_path, transport):
    place = f"127.0.0.1:{host.free_port()}" if transport == "tcp" else tmp_path / "far"

    def start_far(value):
        config = f"override {PLAYPEN(1)} integer {value}\nagentaddress {transport}:{place}"
        return agents.start(config, args=["-I", "-smux"])

    agent = agents.start(f"proxy -v2c -c public -t 5 -r 0 {transport}:{place} {PLAYPEN}")
    with pytest.raises(SnmpError, match="genError"):
        agent.value(PLAYPEN(1))
    far = start_far(1)
    assert agent.value(PLAYPEN(1)) == 1
    far.stop()
    for _ in range(3):
        with pytest.raises(SnmpError, match="genError"):
            agent.value(PLAYPEN(1))
    start_far(2)
    assert agent.value(PLAYPEN(1)) == 2
    assert len(agent.log_lines("There is no connection")) == 2


@pytest.mark.parametrize(
    "lines",
    [
        "trap2sink tcp:127.0.0.1:{port} public",
        "trapsess -Ci -v2c -c public tcp:127.0.0.1:{port}",
        """
        targetAddr sink .1.3.6.1.2.1.100.1.5 0x7f000001{port:04x} 100 5 tag "to" 3 1
        targetParams to 1 2 public 1 3 1
        snmpNotifyTable "all" "tag" 1 3 1
        """,
    ],
    ids=["trap2sink", "trapsess", "targetAddr"],
)
def test_a_receiver_drops_the_syn_from_the_start(host, agents, lines):
    with BlackHole(host) as receiver:
        agent = agents.start(lines.format(port=receiver.port))
        assert agent.value(mib.ifDescr(1)) == b"lo"
        receiver.open_up()
        with receiver.listener.accept()[0] as connection:
            read_until(connection, b"public")


def test_a_reload_closes_the_old_connections(listener, sender):
    def descriptors():
        assert sender.value(mib.ifDescr(1)) == b"lo"
        return len(list(Path(f"/proc/{sender.pid}/fd").iterdir()))

    listener.listen(8)
    before = descriptors()
    for _ in range(3):
        sender.reload()
    wait_until(lambda: descriptors() == before, "the old connections to be closed")
