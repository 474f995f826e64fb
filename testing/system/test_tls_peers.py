"""Peers over TLS, in a build that has it: `make check-optional-tables`."""

import contextlib
import socket
import ssl
import subprocess

import pytest

from harness import DEADLINE, PATCHED, SnmpError, mib
from harness.agent import OPEN_ACCESS
from harness.peers import LOOPBACK, PLAYPEN, BlackHole, Subagent, connect, listen

#: 5.9.3 speaks only TLS 1.0, which OpenSSL 3 has to be told to allow.
OLD_TLS = """openssl_conf = a
[a]
ssl_conf = b
[b]
system_default = c
[c]
MinProtocol = TLSv1
CipherString = DEFAULT:@SECLEVEL=0
"""
pytestmark = [
    pytest.mark.skipif(
        not PATCHED.has("NETSNMP_TRANSPORT_TLSTCP_DOMAIN"), reason="TLS is not compiled in"
    ),
    pytest.mark.filterwarnings("ignore:ssl.TLSVersion:DeprecationWarning"),
]


class Keys:
    """Two certificates that agents trust, and one that they do not.

    They go by their files' names, since versions differ in the hash of a fingerprint.
    """

    def __init__(self, directory):
        self.directory = directory
        for name in ("certs", "private"):
            (directory / "tls" / name).mkdir(parents=True, mode=0o700)
        for name in ("near", "far", "stranger"):
            certificate, key = self.files(name)
            request = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN={name}".split()
            subprocess.run(
                [*request, "-keyout", key, "-out", certificate], check=True, capture_output=True
            )
        (directory / "openssl.cnf").write_text(OLD_TLS)

    def files(self, name):
        return self.directory / f"tls/certs/{name}.crt", self.directory / f"tls/private/{name}.key"

    def context(self, name, side):
        context = ssl.SSLContext(side)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.minimum_version = ssl.TLSVersion.TLSv1
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
        context.load_cert_chain(*self.files(name))
        return context

    def start(self, agents, name, config):
        """An agent with that certificate, which lets the one called near read."""
        common = self.directory / "snmp.conf"
        common.write_text(f"localCert {name}\n")
        rights = "certSecName 1 near --sn me\nrouser -s tsm me authpriv\n"
        (self.directory / "snmpd.conf").write_text(OPEN_ACCESS + rights + config + "\n")
        environment = {
            "SNMPCONFPATH": str(self.directory),
            "OPENSSL_CONF": str(self.directory / "openssl.cnf"),
        }
        return agents.start(env=environment, args=["-I", "-smux"])

    def to(self, port, name="near", host=LOOPBACK):
        return f"-v3 -T localCert={name} -T peerCert=far tlstcp:{host}:{port}"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    return Keys(tmp_path_factory.mktemp("keys"))


@pytest.fixture
def port(host):
    return host.free_port()


def start_far(keys, agents, port, name="far"):
    config = f"agentaddress tlstcp:{LOOPBACK}:{port}\noverride {PLAYPEN(1)} integer 7"
    return keys.start(agents, name, config)


def test_silent_and_halting_clients_hold_up_nobody(host, agents, keys, port):
    far = start_far(keys, agents, port)
    with contextlib.ExitStack() as stack:
        stack.enter_context(connect(host, port))
        stack.enter_context(connect(host, port)).sendall(b"\x16\x03\x01\x02\x00\x01")
        context = keys.context("near", ssl.PROTOCOL_TLS_CLIENT)
        tunnel = stack.enter_context(context.wrap_socket(connect(host, port)))
        socket.socket.send(tunnel, b"\x17\x03\x03\x01\x00half a record")
        assert far.value(mib.ifDescr(1)) == b"lo"
        near = keys.start(agents, "near", f"proxy -t 10 {keys.to(port)} {PLAYPEN}")
        assert near.value(PLAYPEN(1)) == 7


def test_a_proxied_agent_is_late_and_restarts(agents, keys, port):
    near = keys.start(agents, "near", f"proxy -t 10 {keys.to(port, host='localhost')} {PLAYPEN}")
    for _ in range(2):
        with pytest.raises(SnmpError, match="genError"):
            near.value(PLAYPEN(1))
        far = start_far(keys, agents, port)
        assert near.value(PLAYPEN(1)) == 7
        far.stop()
        near.value(mib.ifDescr(1))


def test_a_stranger_is_not_answered(agents, keys, port):
    start_far(keys, agents, port)
    near = keys.start(agents, "near", f"proxy -t 1 -r 0 {keys.to(port, 'stranger')} {PLAYPEN}")
    with pytest.raises(SnmpError, match="genError"):
        near.value(PLAYPEN(1))


def accept(keys, listener, name="far"):
    stream = listener.accept()[0]
    stream.settimeout(DEADLINE)
    return keys.context(name, ssl.PROTOCOL_TLS_SERVER).wrap_socket(stream, server_side=True)


def test_a_stranger_is_told_nothing(host, agents, keys, port):
    with listen(host, port) as listener:
        keys.start(agents, "near", f"trapsess {keys.to(port)}")
        heard = b""
        with (
            contextlib.suppress(ssl.SSLError, ConnectionError),
            accept(keys, listener, "stranger") as tunnel,
        ):
            heard = tunnel.recv(1000)
        assert heard == b""


def test_a_receiver_drops_the_syn_and_then_never_reads(host, agents, keys, tmp_path):
    with BlackHole(host) as receiver:
        config = f"master agentx\nagentXSocket {tmp_path}/x\ntrapsess {keys.to(receiver.port)}"
        agent = keys.start(agents, "near", config)
        with Subagent(tmp_path / "x") as subagent:
            subagent.notify(1, Subagent.text(b"early"))
            subagent.read()
            receiver.open_up()
            with accept(keys, receiver.listener) as tunnel:
                assert b"early" in tunnel.recv(1000)
                for number in range(600):
                    subagent.notify(number, Subagent.text(bytes(50_000)))
                    subagent.read()
                assert agent.log_lines("its peer is over 16 MB behind")
        agent.reload()
        assert agent.value(mib.ifDescr(1)) == b"lo"
