"""Prometheus, through snmp_exporter, keeps one series for a VM's tap under netlinkStableIndexes."""

import contextlib
import http.client
import json
import shutil
import subprocess
import urllib.parse

import pytest

from harness import indexes, wait_until
from harness.server import Server
from system import switches as sw
from system import test_exporter as exporter

FRAME_SIZE = 60


def serve(host, port, *argv):
    def listens():
        connection = exporter.connect(host, port)
        return connection is not None and connection.close() is None

    command = host.command([*argv, f"--web.listen-address=127.0.0.1:{port}"])
    return Server(subprocess.Popen(command, stderr=subprocess.DEVNULL), listens, argv[0])


@contextlib.contextmanager
def prometheus(host, directory, targets):
    """Scrapes the agents at the targets' ports. Yields a function that runs a query."""
    exporter_port, port = host.free_port(), host.free_port()
    jobs = [
        {
            "job_name": name,
            "scrape_interval": "1s",
            "metrics_path": "/snmp",
            "params": {"module": ["dense"], "target": [f"127.0.0.1:{target}"]},
            "static_configs": [{"targets": [f"127.0.0.1:{exporter_port}"]}],
        }
        for name, target in targets.items()
    ]
    (snmp := directory / "snmp.yml").write_text(json.dumps(exporter.configuration(host)))
    (config := directory / "prometheus.yml").write_text(json.dumps({"scrape_configs": jobs}))

    def query(expression):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1")) as web:
            web.sock = exporter.connect(host, port)
            web.request("GET", f"/api/v1/query?query={urllib.parse.quote(expression)}")
            response = web.getresponse()
            return json.load(response)["data"]["result"] if response.status == 200 else []

    storage = f"--storage.tsdb.path={directory}/data"
    with (
        serve(host, exporter_port, exporter.EXPORTER, f"--config.file={snmp}"),
        serve(host, port, "prometheus", f"--config.file={config}", storage),
    ):
        yield query


@pytest.mark.skipif(not shutil.which("prometheus"), reason="prometheus is not installed")
def test_a_restarted_vm_keeps_its_history(host, agents, tmp_path):
    lasting, plain = agents.start(indexes.ON), agents.start()

    def history(job):
        """For each series, the counts of frames that it has held."""
        found = query(f'ifHCInOctets{{job="{job}",ifName="tap7"}}[1h]')
        return sorted(sorted({int(n) // FRAME_SIZE for _, n in s["values"]} - {0}) for s in found)

    def run_vm(frames):
        host.ip("tuntap add tap7 mode tap\nlink set tap7 up")
        tap = host.attach("tap7")
        for _ in range(frames):
            sw.speak(tap, sw.station(1))
        for job in ("lasting", "plain"):
            wait_until(lambda job=job: any(frames in one for one in history(job)), "a scrape", 60)
        host.ip("link del tap7")

    with prometheus(host, tmp_path, {"lasting": lasting.port, "plain": plain.port}) as query:
        run_vm(2)
        run_vm(1)
        assert history("lasting") == [[1, 2]]
        assert len(history("plain")) == 2
