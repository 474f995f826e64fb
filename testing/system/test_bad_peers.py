"""A peer that is dead, slow or broken harms only its own requests."""

import contextlib
import signal
import socket
import threading
from pathlib import Path

import pytest

from churn.receiver import Receiver
from harness import STOCK, SnmpError, mib, wait_until
from harness.peers import LOOPBACK, PLAYPEN, BadPeers, SmuxPeer, Subagent, connect, get_message
from system.manager import GEN_ERR, Manager, get, get_next

V3 = "-v3 -u me -l authPriv -a SHA -A password -x AES -X password"
V3_USER = "createUser me SHA password AES password"
#: Longer than any test, so that whoever waited for it would fail.
PATIENT = "-t 600 -r 0"


@pytest.fixture
def agentx(tmp_path):
    return tmp_path / "agentx"


def master_at(path):
    return f"master agentx\nagentXSocket {path}\n"


@pytest.fixture
def dead(host):
    with host.socket() as deaf:
        deaf.bind((LOOPBACK, host.free_port()))
        yield f"udp:{LOOPBACK}:{deaf.getsockname()[1]}"


def managing(host, agent):
    return contextlib.closing(Manager(host, agent))


def test_all_at_once(host, agents):
    with BadPeers(host, burst=200) as peers:
        agent = agents.start(peers.config)
        peers.start()
        with managing(host, agent) as manager:
            for rounds in (3, 6):
                wait_until(
                    lambda: manager.value(mib.ifDescr(1)) == b"lo"
                    and min(peers.bursts.values()) >= rounds,  # noqa: B023
                    "every peer to have had its turns",
                )
                agent.reload()
                assert manager.value(mib.ifDescr(1)) == b"lo"
        agent.stop()


class TestEngineDiscovery:
    def test_a_dead_receiver_and_a_dead_proxy(self, host, agents, dead, agentx):
        agent = agents.start(
            f"{master_at(agentx)}trapsess -Ci {V3} {PATIENT} {dead}\n"
            f"proxy {V3} {PATIENT} {dead} {PLAYPEN}"
        )
        with managing(host, agent) as manager, Subagent(agentx) as subagent:
            waiting = manager.park(get(PLAYPEN(1)))
            for number in range(5):
                subagent.notify(number)
                assert subagent.read() == number
            agent.reload()
            assert manager.answer(waiting).status == GEN_ERR

    def test_a_proxied_agent_that_is_late(self, host, agents):
        address = f"udp:{LOOPBACK}:{host.free_port()}"
        agent = agents.start(f"proxy {V3} -t 0.2 -r 1 {address} {PLAYPEN}")
        with pytest.raises(SnmpError, match="genError"):
            agent.value(PLAYPEN(1))
        assert agent.log_lines("does not give its engine ID")
        agent.reload(f"proxy {V3} -t 0.2 -r 600 {address} {PLAYPEN}")
        with managing(host, agent) as manager:
            waiting = [manager.park(get(PLAYPEN(1))) for _ in range(3)]
            far = f"agentaddress {address}\n{V3_USER}\nrouser me\noverride {PLAYPEN(1)} integer 7"
            agents.start(far, build=STOCK, args=["-I", "-smux"])
            assert [manager.values(number) for number in waiting] == [[7]] * 3

    def test_reports_from_a_proxied_agent(self, host, agents):
        """With the engine ID given, the first request has the wrong time and is sent again."""
        address, engine = f"udp:{LOOPBACK}:{host.free_port()}", "0x80001f8804666172"
        far = f"agentaddress {address}\nexactEngineID {engine}\n{V3_USER}\nrouser me\n"
        agents.start(f"{far}override {PLAYPEN(1)} integer 7", build=STOCK, args=["-I", "-smux"])
        agent = agents.start(
            f"proxy {V3} -e {engine} -t 600 -r 1 {address} {PLAYPEN(1)}\n"
            f"proxy {V3} -u nobody {PATIENT} {address} {PLAYPEN(2)}"
        )
        for _ in range(2):
            assert agent.value(PLAYPEN(1)) == 7
            with pytest.raises(SnmpError, match="genError"):
                agent.value(PLAYPEN(2))

    def test_a_burst_of_informs_arrives_whole_at_a_late_receiver(
        self, host, agents, tmp_path, agentx
    ):
        with Receiver(host, tmp_path, V3_USER) as receiver:
            receiver.send_signal(signal.SIGSTOP)
            agents.start(f"{master_at(agentx)}trapsess -Ci {V3} {PATIENT} {receiver.address}")
            with Subagent(agentx) as subagent:
                for number in range(300):
                    subagent.notify(number, Subagent.text(b"%d" % number))
                    subagent.read()
            receiver.send_signal(signal.SIGCONT)
            wait_until(lambda: len(receiver.notifications()) == 301, "coldStart and the burst")
            texts = [one.varbinds[-1].value.value for one in receiver.notifications()[1:]]
        assert texts == [f'"{number}"' for number in range(300)]


def test_informs_for_a_dead_receiver_are_bounded(agents, dead, agentx):
    agent = agents.start(f"{master_at(agentx)}trapsess -Ci -v2c -c x {PATIENT} {dead}")
    before = agent.value(mib.mib2(11, 29, 0))
    with Subagent(agentx) as subagent:
        for number in range(2000):
            subagent.notify(number, Subagent.text(bytes(60_000)))
            subagent.read()
    assert 1000 < agent.value(mib.mib2(11, 29, 0)) - before < 1600
    assert agent.log_lines("No buffer space available")


@pytest.mark.parametrize("peer", ["proxy", "subagent", "smux"])
def test_only_so_many_managers_wait_for_a_peer(host, agents, dead, agentx, peer):
    port = host.free_port()
    config = master_at(agentx) + "agentXTimeout 600\n" + SmuxPeer.CONFIG.format(port=port)
    config += f"proxy -v2c -c x {PATIENT} {dead} {PLAYPEN(1)}"
    agent = agents.start(config, transport="tcp")
    asked = get(PLAYPEN(["proxy", "subagent", "smux"].index(peer) + 1, 0))
    with (
        Subagent(agentx, PLAYPEN(2)),
        SmuxPeer(host, port, PLAYPEN(3)),
        managing(host, agent) as manager,
    ):
        numbers = [manager.send(asked) for _ in range(1030)]
        assert [manager.answer(number).status for number in numbers[1024:]] == [GEN_ERR] * 6
        assert len(manager.answers) == 6
        # The manager's session is the newest, so the exit closes it before the peer's.
        agent.stop()


def test_a_proxy_lends_its_community_to_requests_that_wait(host, agents):
    far = agents.start(f"override {PLAYPEN(1)} integer 7", build=STOCK, args=["-I", "-smux"])
    agent = agents.start(f"proxy -Cc -v2c {PATIENT} {far.address} {PLAYPEN}", transport="tcp")
    far.send_signal(signal.SIGSTOP)
    with managing(host, agent) as manager:
        numbers = [manager.send(get(PLAYPEN(1))) for _ in range(140)]
        manager.catch_up()
        far.send_signal(signal.SIGCONT)
        assert all(manager.values(number) == [7] for number in numbers)


class TestSubagent:
    @pytest.fixture
    def agent(self, agents, agentx):
        hiding = f"view everything excluded {PLAYPEN(1)}\n"
        return agents.start(hiding + master_at(agentx) + "agentXTimeout 600", transport="tcp")

    def test_an_answer_lacks_varbinds(self, host, agent, agentx):
        with Subagent(agentx, PLAYPEN) as subagent, managing(host, agent) as manager:
            number = manager.send(get(PLAYPEN(2), PLAYPEN(3), PLAYPEN(4)))
            subagent.answer(subagent.read(), Subagent.text(b"one", PLAYPEN(2)))
            assert manager.answer(number).status == GEN_ERR

    def test_it_reads_no_more(self, host, agent, agentx):
        with Subagent(agentx, PLAYPEN) as subagent, managing(host, agent) as manager:
            subagent.socket.shutdown(socket.SHUT_RD)
            assert manager.answer(manager.send(get(PLAYPEN(2), PLAYPEN(3)))).status == GEN_ERR

    def test_it_never_advances_and_the_view_hides_that(self, host, agent, agentx):
        with Subagent(agentx, PLAYPEN) as subagent, managing(host, agent) as manager:
            number = manager.send(get_next(PLAYPEN(1, 5)))
            for step in range(2003):
                subagent.answer(subagent.read(), Subagent.text(b"", PLAYPEN(1, 4 + step % 2)))
            assert manager.answer(number).status == GEN_ERR

    def test_our_subagent_outlasts_a_master_that_hangs(self, agents, agentx):
        master = agents.start(master_at(agentx), build=STOCK)
        config = f"agentXSocket {agentx}\nagentXPingInterval 1\noverride {PLAYPEN(1)} integer 7"
        subagent = agents.start(config, args=["-X", "-I", "override"], access="")
        master.converges(lambda client: client.value(PLAYPEN(1)), to=7)
        master.kill()
        with socket.socket(socket.AF_UNIX) as hung:
            agentx.unlink()
            hung.bind(str(agentx))
            hung.listen()
            hung.settimeout(30)
            with hung.accept()[0] as connection:
                assert connection.recv(100)
        agents.start(master_at(agentx), build=STOCK).converges(
            lambda client: client.value(PLAYPEN(1)), to=7
        )
        subagent.check()


class TestManagers:
    def test_a_message_of_over_a_megabyte_is_refused_at_once(self, host, agents):
        agent = agents.start(transport="tcp")
        with connect(host, agent.port) as stream:
            stream.sendall(b"\x30\x83\x10\x00\x00")
            assert stream.recv(1) == b""

    def test_the_quietest_connection_makes_room(self, host, agents):
        agent = agents.start(transport="tcp", wrapper=["prlimit", "--nofile=200"])
        with contextlib.ExitStack() as stack:
            manager = stack.enter_context(managing(host, agent))
            silent = []
            for _ in range(150):
                silent.append(stack.enter_context(connect(host, agent.port)))
                manager.catch_up()
            assert silent[0].recv(1) == b""
            silent[-1].sendall(get_message(mib.ifDescr(1)))
            assert silent[-1].recv(100).endswith(b"lo")


class TestSmux:
    VALUES = {PLAYPEN(1, column, row): column * row for column in (1, 2) for row in (1, 2, 3)}  # noqa: RUF012

    @pytest.fixture
    def port(self, host):
        return host.free_port()

    @pytest.fixture
    def agent(self, agents, port):
        return agents.start(SmuxPeer.CONFIG.format(port=port))

    @pytest.fixture
    def peer(self, host, agent, port):
        with SmuxPeer(host, port, PLAYPEN(1)) as connected:
            connected.values = dict(self.VALUES)
            yield connected

    def test_answers_and_sets_are_stocks(self, host, agents):
        def story(**options):
            port = host.free_port()
            config = SmuxPeer.CONFIG.format(port=port) + f"override {PLAYPEN(2)} integer 9"
            agent = agents.start(config, **options)
            with SmuxPeer(host, port, PLAYPEN(1)) as peer:
                peer.values = dict(self.VALUES)
                threading.Thread(target=peer.serve, daemon=True).start()
                agent.put((PLAYPEN(1, 1, 1), "i", 50), (PLAYPEN(1, 2, 2), "i", 60))
                with pytest.raises(SnmpError, match="badValue|wrongValue") as refusal:
                    agent.put((PLAYPEN(1, 1, 2), "i", 70), (PLAYPEN(1, 2, 3), "i", -1))
                told = [
                    str(refusal.value),
                    agent.walk(PLAYPEN),
                    agent.walk(PLAYPEN, repetitions=0),
                    agent.get(PLAYPEN(1, 1, 1), PLAYPEN(1, 9), PLAYPEN(1, 2, 3)),
                    agent.get_bulk(PLAYPEN(1, 1), PLAYPEN(1, 2), repetitions=4),
                ]
                peer.socket.shutdown(socket.SHUT_RDWR)
            agent.converges(lambda client: len(client.walk(PLAYPEN)), to=1)
            return told

        ours = story()
        assert [value.value for _, value in ours[1]] == [50, 2, 3, 2, 60, 6, 9]
        assert ours == story(build=STOCK)

    def test_a_slow_answer_comes_a_byte_at_a_time(self, host, agent, peer):
        with managing(host, agent) as manager:
            number = manager.park(get(PLAYPEN(1, 2, 3)))
            for byte in peer.response(*peer.read()):
                manager.catch_up()
                peer.socket.sendall(bytes([byte]))
            assert manager.values(number) == [6]

    @pytest.mark.parametrize("farewell", ["hangs up", "closes", "withdraws", "babbles"])
    def test_a_peer_goes_while_requests_wait(self, host, agent, peer, farewell):
        last_words = {
            "closes": b"\x41\x01\x00",
            "withdraws": peer.registration(operation=0),
            "babbles": b"\xa2\x84\xff\xff\xff\xff",
        }
        with managing(host, agent) as manager:
            numbers = [manager.park(ask(PLAYPEN(1, 1, 1))) for ask in (get, get_next)]
            if farewell in last_words:
                peer.socket.sendall(last_words[farewell])
            else:
                peer.close()
            assert [manager.answer(number).status for number in numbers] == [GEN_ERR] * 2
            assert manager.value(PLAYPEN(1, 1, 1)) is None

    def test_silent_connections_leave_room_for_a_peer(self, host, agent, port):
        before = len(list(Path(f"/proc/{agent.pid}/fd").iterdir()))
        with contextlib.ExitStack() as stack:
            for _ in range(100):
                stack.enter_context(connect(host, port))
            stack.enter_context(SmuxPeer(host, port, PLAYPEN(1)))
            assert len(list(Path(f"/proc/{agent.pid}/fd").iterdir())) < before + 32
