"""Writable strings in every kind of place that a request can wait for."""

import contextlib
import fcntl
import re
import signal
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from churn import ber
from harness import DEADLINE, STOCK, Agent, Agents, Host, Oid, SnmpError, mib, wait_until
from system.manager import Answer, decode_pdu

PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999.9999")
#: In the order of a walk. The proxy of DEAD leads nowhere.
HELPED, ALSO_HELPED, PASSED = PLAYPEN(1, 1), PLAYPEN(1, 2), PLAYPEN(2, 1)
PROXIED, DELEGATED, DEAD = PLAYPEN(3, 1, 0), PLAYPEN(4, 1, 0), PLAYPEN(9, 1, 0)
CONTACT, LOCATION, ALIAS = mib.mib2(1, 4, 0), mib.sysLocation(0), mib.ifAlias(1)
#: Its script ends only when the gate `slow` is open.
SLOW = Oid(".1.3.6.1.4.1.8072.1.3.2.3.1.1")(4, b"slow")
#: An integer of the helper's, for the agent's own SETs.
COUNTED = PLAYPEN(5, 1)
FIRST = b"first"
OWN_QUERIES = "createUser internal SHA authentic\nrwuser internal\niquerySecName internal\n"

ANSWER = """
root=$1
answer() {
    flock -s "$1-gate" true
    case $1 in
    set) value=${3#* }; value=${value#\\"}; echo "${value%\\"}" >>"$2"; echo DONE; return ;;
    next) case $2 in $root) oid=$root.1 ;; $root.1) oid=$root.2 ;; *) oid=none ;; esac ;;
    get) oid=$2
    esac
    if [ -e "$oid" ]; then printf '%s\\n' $oid string "$(tail -n 1 $oid)"; else echo $none; fi
}
"""
PASS = 'case $2 in -g) answer get $3 ;; -n) answer next $3 ;; -s) answer set $3 "$4 $5" ;; esac'
PASS_PERSIST = """
none=NONE
while read -r verb; do
    case $verb in PING) echo PONG; continue ;; "") continue ;; esac
    read -r oid
    [ $verb != set ] || read -r value
    [ $verb != getnext ] || verb=next
    answer $verb $oid "$value"
done
"""


class Registers:
    """Starts the agent with its scripts, a subagent, a proxied agent and a trap receiver."""

    def __init__(
        self,
        host: Host,
        agents: Agents,
        directory: Path,
        config: str = "",
        dead_seconds: float = 600,
        **options: Any,
    ) -> None:
        self._host, self._directory = host, directory
        for oid in (HELPED, ALSO_HELPED, PASSED):
            (directory / str(oid)).write_bytes(FIRST + b"\n")
        self._sink: socket.socket = agents.enter_context(host.socket())
        self._sink.bind(("127.0.0.1", 0))
        self._sink.settimeout(DEADLINE)
        self.far = agents.start(
            f"override -rw {PROXIED} octet_str first",
            build=STOCK,
            args=["-I", "override,vacm_conf"],
        )
        # The last such line counts, so it names any other's socket too.
        address = f"tcp:127.0.0.1:{host.free_port()}"
        sockets = ",".join([address, *re.findall(r"agentXSocket (\S+)", config)])
        self.config = f"""
            {OWN_QUERIES}
            master agentx
            agentXTimeout 600
            trap2sink 127.0.0.1:{self._sink.getsockname()[1]} public
            pass_persist {PLAYPEN(1)} {self._write("helper", ANSWER + PASS_PERSIST)} {PLAYPEN(1)}
            pass {PLAYPEN(2)} {self._write("program", ANSWER + PASS)} {PLAYPEN(2)}
            proxy -v2c -c public -t 600 -r 0 127.0.0.1:{self.far.port} {PLAYPEN(3)}
            pass_persist {PLAYPEN(5)} {self._write("counter", ANSWER + PASS_PERSIST)} {PLAYPEN(5)}
            proxy -v2c -c public -t {dead_seconds} -r 0 127.0.0.1:{host.free_port()} {PLAYPEN(9)}
            extend -cacheTime -1 slow {self._write("slow", "flock -s slow-gate true; echo 7")}
            {config}
            agentXSocket {sockets}
        """
        (directory / str(COUNTED)).write_text("0\n")
        # Without a sanitizer, glibc's scribbling on freed memory is what shows a use of it.
        self.agent = agents.start(self.config, env={"MALLOC_PERTURB_": "165"}, **options)
        agents.callback(self._see_the_subagent_go)
        self.subagent = agents.start(
            f"agentXSocket {address}\noverride -rw {DELEGATED} octet_str first",
            build=STOCK,
            access="",
            args=["-X", "-I", "override"],
        )
        wait_until(lambda: bool(self.agent.value(DELEGATED)), "the subagent to register")
        self.agent.put(*((oid, "s", "first") for oid in (CONTACT, LOCATION, ALIAS)))

    def _see_the_subagent_go(self) -> None:
        """A master that exits before it has noticed does not free the session."""

        def has_gone() -> bool:
            with contextlib.suppress(SnmpError):
                return self.agent.status is not None or self.agent.value(DELEGATED) is None
            return False

        wait_until(has_gone, "the subagent to go")

    def _write(self, name: str, body: str) -> str:
        (self._directory / name).write_text(f"cd {self._directory}\n{body}")
        return f"/bin/sh {self._directory / name}"

    def history(self, oid: Oid) -> list[str]:
        """The values that a script has been given."""
        return (self._directory / str(oid)).read_text().splitlines()[1:]

    @contextlib.contextmanager
    def held(self, gate: str) -> Iterator[None]:
        """The gates are get, next, set and slow."""
        with (self._directory / f"{gate}-gate").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def is_at(self, gate: str) -> bool:
        """Whether a script waits there."""
        inode = (self._directory / f"{gate}-gate").stat().st_ino
        locks = Path("/proc/locks").read_text().splitlines()
        return any("->" in lock and f":{inode} " in lock for lock in locks)

    def far_has_mail(self) -> bool:
        sockets = (line.split() for line in self._host.read("/proc/net/udp").splitlines())
        (queues,) = (each[4] for each in sockets if each[1].endswith(f":{self.far.port:04X}"))
        return int(queues.split(":")[1], 16) > 0

    @staticmethod
    @contextlib.contextmanager
    def stopped(peer: Agent) -> Iterator[None]:
        peer.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            peer.send_signal(signal.SIGCONT)

    def fileno(self) -> int:
        """Readable when there is a trap."""
        return self._sink.fileno()

    def next_trap(self) -> Answer:
        (message,) = ber.contents(self._sink.recv(65535))
        return decode_pdu(ber.contents(message)[2])[1]

    def trap_of(self, monitor: bytes) -> dict[Oid, object]:
        while monitor not in (trap := self.next_trap()).values:
            continue
        return dict(zip(trap.oids, trap.values, strict=True))
