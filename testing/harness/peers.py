"""Peers that are dead, slow, flood or never read. Each talks only to an agent of the test's own."""

import contextlib
import socket
import struct
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from churn import ber

from .host import Host
from .snmp import Oid
from .waiting import DEADLINE

LOOPBACK = "127.0.0.1"
PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999.9999")
SYS_DESCR = Oid(".1.3.6.1.2.1.1.1.0")
SNMP_TRAP_OID = Oid(".1.3.6.1.6.3.1.1.4.1.0")
GET, GET_NEXT, RESPONSE, SET, TRAP = range(0xA0, 0xA5)


def connect(host: Host, port: int) -> socket.socket:
    stream = host.socket(kind=socket.SOCK_STREAM)
    stream.settimeout(DEADLINE)
    stream.connect((LOOPBACK, port))
    return stream


def listen(host: Host, port: int, queue: int = 8) -> socket.socket:
    listener = host.socket(kind=socket.SOCK_STREAM)
    listener.settimeout(DEADLINE)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind((LOOPBACK, port))
    listener.listen(queue)
    return listener


def receive(stream: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (part := stream.recv(size - len(data))):
            raise ConnectionResetError("the agent hung up")
        data += part
    return data


def varbind(name: Oid, value: bytes = ber.element(ber.NULL)) -> bytes:
    return ber.element(ber.SEQUENCE, ber.encode_name(name), value)


def pdu(kind: int, *varbinds: bytes, number: int = 1, status: int = 0) -> bytes:
    fields = map(ber.integer, (number, status, 0))
    return ber.element(kind, *fields, ber.element(ber.SEQUENCE, *varbinds))


def get_message(*names: Oid) -> bytes:
    community = ber.element(ber.OCTET_STRING, b"public")
    return ber.element(ber.SEQUENCE, ber.integer(1), community, pdu(GET, *map(varbind, names)))


class BlackHole(contextlib.ExitStack):
    """A TCP port whose queue is full, so that the kernel drops each SYN."""

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.port = host.free_port()
        self.listener = self.enter_context(listen(host, self.port, queue=0))
        self.enter_context(connect(host, self.port))

    def open_up(self) -> None:
        self.listener.accept()[0].close()


class Subagent(contextlib.ExitStack):
    """An AgentX session that reads and answers only when told to."""

    OPEN, REGISTER, NOTIFY, RESPONSE = 1, 3, 12, 18
    HEADER, NETWORK_BYTE_ORDER = struct.Struct("!BBBxIIII"), 0x10

    def __init__(self, path: Path | str, subtree: Oid | None = None) -> None:
        super().__init__()
        self.socket = self.enter_context(socket.socket(socket.AF_UNIX))
        self.socket.settimeout(DEADLINE)
        self.socket.connect(str(path))
        self._session = 0
        self.socket.sendall(self.message(self.OPEN, bytes(4) + self.oid(Oid()) + bytes(4)))
        self.read()
        if subtree:
            self.socket.sendall(self.message(self.REGISTER, b"\0\x7f\0\0" + self.oid(subtree)))
            self.read()

    @staticmethod
    def oid(name: Oid) -> bytes:
        return struct.pack(f"!B3x{len(name)}I", len(name), *name)

    @classmethod
    def text(cls, text: bytes, name: Oid = PLAYPEN) -> bytes:
        """A varbind."""
        padded = text + bytes(-len(text) % 4)
        return struct.pack("!H2x", 4) + cls.oid(name) + struct.pack("!I", len(text)) + padded

    def message(self, kind: int, payload: bytes, number: int = 0) -> bytes:
        fields = (self.NETWORK_BYTE_ORDER, self._session, 0, number, len(payload))
        return self.HEADER.pack(1, kind, *fields) + payload

    def notification(self, number: int = 0, varbinds: bytes = b"") -> bytes:
        kind = struct.pack("!H2x", 6) + self.oid(SNMP_TRAP_OID) + self.oid(PLAYPEN(0, 1))
        return self.message(self.NOTIFY, kind + varbinds, number)

    def notify(self, number: int = 0, varbinds: bytes = b"") -> None:
        self.socket.sendall(self.notification(number, varbinds))

    def read(self) -> int:
        """The number of the master's next PDU, which is an answer or a request."""
        header = self.HEADER.unpack(receive(self.socket, self.HEADER.size))
        self._session, _, number, length = header[3:]
        receive(self.socket, length)
        return int(number)

    def answer(self, number: int, varbinds: bytes) -> None:
        self.socket.sendall(self.message(self.RESPONSE, bytes(8) + varbinds, number))


class SmuxPeer(contextlib.ExitStack):
    """A SMUX peer with whole numbers for values, which answers only when told to."""

    CONFIG = f"smuxpeer {PLAYPEN} secret\nsmuxsocket {LOOPBACK}:{{port}}\n"
    OPEN, REGISTER, COMMIT_OR_ROLLBACK = 0x60, 0x62, 0x44
    NO_SUCH_NAME, BAD_VALUE = 2, 3

    def __init__(self, host: Host, port: int, subtree: Oid) -> None:
        super().__init__()
        self.subtree = subtree
        self.values: dict[Oid, int] = {}
        self._staged: dict[Oid, int] = {}
        self.socket = self.enter_context(connect(host, port))
        words = (ber.element(ber.OCTET_STRING, word) for word in (b"test", b"secret"))
        hello = ber.element(self.OPEN, ber.integer(0), ber.encode_name(PLAYPEN), *words)
        self.socket.sendall(hello + self.registration())
        self.read()

    def registration(self, operation: int = 2) -> bytes:
        """Operation 0 withdraws it."""
        fields = ber.encode_name(self.subtree), ber.integer(-1), ber.integer(operation)
        return ber.element(self.REGISTER, *fields)

    def read(self) -> tuple[int, bytes]:
        kind, length = receive(self.socket, 2)
        if length & 0x80:
            length = int.from_bytes(receive(self.socket, length & 0x7F))
        return kind, receive(self.socket, length)

    def response(self, kind: int, contents: bytes) -> bytes:
        """It refuses to be set below zero."""
        if kind == self.COMMIT_OR_ROLLBACK:
            self.values |= self._staged if contents == b"\0" else {}
            self._staged = {}
            return b""
        number, _, _, varbinds = ber.contents(contents)
        encoded, value = ber.contents(ber.contents(varbinds)[0])
        name, status = Oid(ber.decode_name(encoded)), 0
        if kind == GET_NEXT:
            name = min((later for later in self.values if later > name), default=Oid((1, 4)))
        if name not in self.values:
            status = self.NO_SUCH_NAME
        elif kind == SET:
            self._staged[name] = int.from_bytes(value, signed=True)
            status = self.BAD_VALUE if self._staged[name] < 0 else 0
        found = varbind(name, ber.integer(self.values.get(name, 0)))
        return pdu(RESPONSE, found, number=int.from_bytes(number), status=status)

    def serve(self) -> None:
        """Until the connection ends."""
        self.socket.settimeout(None)
        with contextlib.suppress(OSError):
            while True:
                self.socket.sendall(self.response(*self.read()))


class BadPeers(contextlib.ExitStack):
    """All of them at once. Give the agent `config`, and call `start` when it runs.

    Nothing below `ROOT` is ever answered. `pause` is the time between a peer's bursts.
    """

    ROOT = PLAYPEN(66)

    def __init__(self, host: Host, burst: int = 1000, pause: float = 0.2) -> None:
        super().__init__()
        self._host, self._burst, self._pause = host, burst, pause
        self._stopping = threading.Event()
        self._agentx = Path(self.enter_context(tempfile.TemporaryDirectory()), "agentx")
        self._port, self._smux_port, down, deaf, dead = (host.free_port() for _ in range(5))
        self.enter_context(listen(host, deaf))
        self.enter_context(host.socket()).bind((LOOPBACK, dead))
        black_hole = self.enter_context(BlackHole(host)).port
        v3 = "-v3 -u nobody -l authPriv -a SHA -A password -x AES -X password"
        peers = [
            f"{v3} udp:{LOOPBACK}:{dead}",
            f"-v2c -c public udp:{LOOPBACK}:{dead}",
            *(f"-v2c -c public tcp:{LOOPBACK}:{port}" for port in (down, deaf, black_hole)),
        ]
        #: Those of the proxies, then the subagent's and the SMUX peer's.
        self.subtrees = [self.ROOT(number) for number in range(1, len(peers) + 3)]
        self.config = "\n".join(
            [
                f"agentaddress tcp:{LOOPBACK}:{self._port}",
                f"master agentx\nagentXSocket {self._agentx}",
                *(f"proxy {peer} {at}" for peer, at in zip(peers, self.subtrees, strict=False)),
                *(f"trapsess -Ci {peer}" for peer in peers[:2]),
                *(f"trapsess {peer}" for peer in peers[2:]),
                SmuxPeer.CONFIG.format(port=self._smux_port),
            ]
        )
        #: How many bursts each has sent.
        self.bursts: dict[str, int] = {}

    def start(self, smux: bool = True) -> None:
        host, port, many = self._host, self._port, self._burst
        one_get, large_get = get_message(SYS_DESCR), get_message(*[SYS_DESCR] * 100)
        dead_gets = b"".join(get_message(subtree(1)) for subtree in self.subtrees)

        def subagent(subtree: Oid | None, count: int) -> tuple[socket.socket, bytes]:
            session = Subagent(self._agentx, subtree)
            return session.socket, session.notification() * count

        def smux_peer() -> tuple[socket.socket, bytes]:
            return SmuxPeer(host, self._smux_port, self.subtrees[-1]).socket, b""

        self._keep_up("flooding subagent", lambda: subagent(None, many), reads=False)
        self._keep_up("mute subagent", lambda: subagent(self.subtrees[-2], 0))
        if smux:
            self._keep_up("mute SMUX peer", smux_peer)
            self._keep_up("silent SMUX connection", lambda: (connect(host, self._smux_port), b""))
        self._keep_up("flooding manager", lambda: (connect(host, port), one_get * many))
        self._keep_up("deaf manager", lambda: (connect(host, port), large_get * 20), reads=False)
        self._keep_up("manager of the dead", lambda: (connect(host, port), dead_gets * 10))

    def _keep_up(
        self, name: str, begin: Callable[[], tuple[socket.socket, bytes]], reads: bool = True
    ) -> None:
        """Send one burst after another, and begin again whenever the agent hangs up."""

        def run() -> None:
            while not self._stopping.wait(self._pause):
                with contextlib.suppress(OSError):
                    stream, burst = begin()
                    with stream:
                        stream.setblocking(False)
                        self._send_bursts(name, stream, burst, reads)

        self.bursts[name] = 0
        thread = threading.Thread(target=run)
        thread.start()
        self.callback(thread.join)
        self.callback(self._stopping.set)

    def _send_bursts(self, name: str, stream: socket.socket, burst: bytes, reads: bool) -> None:
        unsent = b""
        while not self._stopping.wait(self._pause):
            if not unsent:
                unsent = burst
                self.bursts[name] += 1
            with contextlib.suppress(BlockingIOError):
                unsent = unsent[stream.send(unsent) :]
            with contextlib.suppress(BlockingIOError):
                if reads and not stream.recv(1 << 22):
                    return
