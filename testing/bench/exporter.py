"""Prometheus's node_exporter, on a host's loopback and with one collector."""

import http.client
import shutil
import socket
import subprocess
import time
from typing import NamedTuple

from harness import Host
from harness.server import Server

from .machine import process_cpu, process_memory
from .tools import BenchError

NAME = "node_exporter"
#: Debian's name for it, or its makers'.
PROGRAM = shutil.which("prometheus-node-exporter") or shutil.which(NAME)
LOOPBACK = "127.0.0.1"


class Collector(NamedTuple):
    name: str
    #: Has a sample for each object, or, if the collector only `counts` them, for each state.
    metric: str
    counts: bool = False
    flags: tuple[str, ...] = ()

    def objects(self, samples: list[str]) -> int:
        own = [sample for sample in samples if sample.startswith(self.metric + "{")]
        return round(sum(float(s.rpartition(" ")[2]) for s in own)) if self.counts else len(own)


LINKS = Collector("netdev", "node_network_receive_bytes_total")
ROUTES = Collector("network_route", "node_network_route_info")
SOCKETS = Collector("tcpstat", "node_tcp_connection_states", counts=True)
PROCESSES = Collector("processes", "node_processes_state", counts=True)
DISKS = Collector("diskstats", "node_disk_reads_completed_total")
# It prefers the mounts of process 1, which lives outside the host.
MOUNTS = Collector("filesystem", "node_filesystem_size_bytes", flags=("--path.procfs=/proc/self",))


class Exporter(Server):
    """Listens from construction until the end of its `with` block."""

    def __init__(self, host: Host, collector: Collector) -> None:
        if not PROGRAM:
            raise BenchError("not installed")
        self._host, self._port = host, host.free_port()
        argv = [
            PROGRAM,
            f"--web.listen-address={LOOPBACK}:{self._port}",
            "--web.disable-exporter-metrics",
            "--collector.disable-defaults",
            f"--collector.{collector.name}",
            *collector.flags,
        ]
        process = subprocess.Popen(host.command(argv), stderr=subprocess.DEVNULL)
        self.pid = process.pid
        super().__init__(process, self._listens, f"{NAME} to listen")

    def _listens(self) -> bool:
        if self._process.poll() is not None:
            raise BenchError(f"ended with status {self._process.returncode}")
        with self._host.socket(kind=socket.SOCK_STREAM) as probe:
            return probe.connect_ex((LOOPBACK, self._port)) == 0

    def cpu_seconds(self) -> float:
        return process_cpu(self.pid)

    def memory(self) -> int:
        return process_memory(self.pid)

    def scrape(self, time_limit: float) -> tuple[list[str], float]:
        """The collector's samples, and how long they took to come. May raise TimeoutError."""
        with self._host.socket(kind=socket.SOCK_STREAM) as channel:
            channel.settimeout(time_limit)
            channel.connect((LOOPBACK, self._port))
            connection = http.client.HTTPConnection(LOOPBACK, self._port)
            connection.sock = channel
            start = time.monotonic()
            try:
                connection.request("GET", "/metrics")
                page = connection.getresponse().read()
            except (ConnectionError, http.client.HTTPException) as error:
                raise BenchError(f"failed: {error!r}") from None
            if (seconds := time.monotonic() - start) > time_limit:
                raise TimeoutError
        lines = page.decode().splitlines()
        return [line for line in lines if not line.startswith(("#", "node_scrape_"))], seconds
