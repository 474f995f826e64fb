"""Many links going down together."""

import contextlib
import re
import socket
import time
from collections.abc import Iterator

from harness import DEADLINE, mib, wait_until

from .. import loads
from ..hosts import GROUP, DenseHost, Shape
from ..lab import Lab
from ..results import Result, Target
from ..subjects import Subject

# In BER: the OID linkDown, and the varbind name ifIndex.N.
LINK_DOWN = bytes.fromhex("06092b0601060301010503")
IF_INDEX = re.compile(
    re.escape(bytes.fromhex("2b0601020102020101")) + rb"([\x80-\xff]*[\x00-\x7f])"
)
SILENCE = 2


def _receive(sink: socket.socket) -> list[tuple[float, bytes]]:
    """The time and the link of each linkDown. snmptrapd would lose some at this pace."""
    traps: list[tuple[float, bytes]] = []
    sink.settimeout(SILENCE)
    while True:
        try:
            packet = sink.recv(2048)
        except TimeoutError:
            return traps
        if LINK_DOWN in packet and (index := IF_INDEX.search(packet)):
            traps.append((time.monotonic(), index[1]))


@contextlib.contextmanager
def _sending(host: DenseHost, setting: str) -> Iterator[tuple[Subject, socket.socket]]:
    """An agent on a host whose links are all up, and its sink."""
    # The kernel brings operational states up a hundred a second, and a link not up sends nothing.
    # Newer kernels do it at once for a link that is asked for by name.
    host.ip(f"link show dev v{link}" for link in range(host.shape.links))
    wait_until(
        lambda: host.run("ip", "-o", "link").count(" state UP ") >= host.shape.links,
        "every link to be up",
        timeout=host.shape.links / 20,
    )
    with host.socket() as sink:
        sink.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        sink.bind(("127.0.0.1", port := host.free_port()))
        config = f"netlinkLinkTraps {setting}\ntrap2sink 127.0.0.1:{port} public"
        with Subject(host, config=config) as agent:
            yield agent, sink


def _await_link_down(sink: socket.socket) -> None:
    while LINK_DOWN not in sink.recv(2048):
        pass


def _worst_delay(host: DenseHost) -> float:
    """From before `ip` starts, so a little too long."""
    delays = []
    with _sending(host, "yes") as (_, sink):
        sink.settimeout(DEADLINE)
        for link in range(0, 20, 2):
            start = time.monotonic()
            with host.spawn("ip", "link", "set", f"v{link}", "down"):
                _await_link_down(sink)
                delays.append(time.monotonic() - start)
            # Its peer's trap must not pass for the next link's.
            _await_link_down(sink)
    host.ip(f"link set group {GROUP} up")
    return max(delays)


def _outage(host: DenseHost, setting: str) -> tuple[int, int, float, int, float]:
    """Traps, links that they name, their rate, GETs lost, and the worst GET."""
    with (
        _sending(host, setting) as (agent, sink),
        agent.managers(loads.probe([mib.sysUpTime(0), mib.ifOperStatus(2)])) as managers,
    ):
        time.sleep(1)
        with host.spawn("ip", "link", "set", "group", str(GROUP), "down"):
            traps = _receive(sink)
        gets = managers.stop()[0].sound()
    host.ip(f"link set group {GROUP} up")
    rate = (len(traps) - 1) / (traps[-1][0] - traps[0][0]) if len(traps) > 1 else 0
    return len(traps), len({link for _, link in traps}), rate, gets.lost, gets.worst


def traps(lab: Lab) -> Result:
    host = lab.host(Shape(lab.size.of_links(0.2), addresses_a_link=0))
    result = Result(f"{host.shape} go down together")
    table = result.table({"netlinkLinkTraps": "", "Traps": "", "Pace": "/s", "Worst GET": "s"})
    for setting in ("yes", "20000"):
        count, links, rate, lost, worst = _outage(host, setting)
        table.add(setting, count, rate, worst)
    result.expect(
        Target("linkDown traps", count, "", host.shape.links, relation="="),
        Target("Links that they name", links, "", host.shape.links, relation="="),
        Target("Pace", rate, "/s", 5000, relation=">="),
        Target("GETs lost", lost, "", 0, relation="="),
        Target("Delay of a single link's trap, worst of 10", _worst_delay(host), "s", 0.050),
    )
    return result
