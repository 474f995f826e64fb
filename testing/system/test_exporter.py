"""Prometheus's snmp_exporter, which shares no code with Net-SNMP, reads the kernel's truth."""

import contextlib
import http.client
import ipaddress
import json
import re
import socket
import subprocess

from harness import DEADLINE, mib, wait_until
from system.hosts import furnish

EXPORTER = "prometheus-snmp-exporter"
BY_LINK = [{"labelname": "ifIndex", "type": "gauge"}]
BY_ADDRESS = [{"labelname": "address", "type": "InetAddress"}]
METRICS = {
    "ifMtu": ("gauge", BY_LINK),
    "ifOperStatus": ("gauge", BY_LINK),
    "ifHCInOctets": ("counter", BY_LINK),
    "ifHCOutOctets": ("counter", BY_LINK),
    "ifOutDiscards": ("counter", BY_LINK),
    "ipAddressIfIndex": ("gauge", BY_ADDRESS),
}


def numeric(oid):
    return str(oid)[1:]


def configuration(host):
    """snmp.yml, as JSON. Version 0.23 moved the credentials out of the modules."""
    link_name = {
        "labels": ["ifIndex"],
        "labelname": "ifName",
        "oid": numeric(mib.ifName),
        "type": "DisplayString",
    }
    module = {
        "walk": [numeric(table) for table in (mib.ifTable, mib.ifXTable, mib.ipAddressTable)],
        "timeout": f"{DEADLINE:.0f}s",
        "metrics": [
            {
                "name": name,
                "oid": numeric(getattr(mib, name)),
                "type": kind,
                "help": name,
                "indexes": indexes,
                "lookups": [link_name] if indexes is BY_LINK else [],
            }
            for name, (kind, indexes) in METRICS.items()
        ],
    }
    banner = host.run("sh", "-c", f"{EXPORTER} --version 2>&1")
    if tuple(map(int, re.search(r"version (\d+)\.(\d+)", banner).groups())) < (0, 23):
        return {"dense": module}
    return {"auths": {"public_v2": {"version": 2}}, "modules": {"dense": module}}


def connect(host, port):
    connection = host.socket(socket.AF_INET, socket.SOCK_STREAM)
    if connection.connect_ex(("127.0.0.1", port)) == 0:
        return connection
    return connection.close()


def scrape(host, agent, directory):
    """The exporter's samples, as {metric: {label: value}}."""
    (config := directory / "snmp.yml").write_text(json.dumps(configuration(host)))
    port = host.free_port()
    argv = [EXPORTER, f"--config.file={config}", f"--web.listen-address=127.0.0.1:{port}"]
    with subprocess.Popen(host.command(argv)) as exporter, contextlib.ExitStack() as cleanup:
        cleanup.callback(exporter.terminate)
        web = cleanup.enter_context(contextlib.closing(http.client.HTTPConnection("127.0.0.1")))
        web.sock = wait_until(lambda: connect(host, port), "the exporter to listen")
        web.request("GET", f"/snmp?module=dense&target=127.0.0.1:{agent.port}")
        response = web.getresponse()
        page = response.read().decode()
    assert response.status == http.HTTPStatus.OK, page
    samples = {name: {} for name in METRICS}
    for name, label, value in re.findall(r'^(\w+)\{.*(?:ifName|address)="(.*)"\} (.+)', page, re.M):
        samples[name][label] = int(float(value))
    return samples


def test_samples_equal_the_kernel(host, agents, tmp_path):
    furnish(host, "traffic")
    samples = scrape(host, agents.start(), tmp_path)

    assert samples["ifMtu"] == {link.name: link.mtu for link in host.links()}
    assert samples["ifOperStatus"] == {link.name: 2 - link.oper_up for link in host.links()}
    assert {
        (str(ipaddress.ip_address(address)), index)
        for address, index in samples["ipAddressIfIndex"].items()
    } == {(entry.address, entry.if_index) for entry in host.addresses()}
    for metric, direction, field in [
        ("ifHCInOctets", "rx", "bytes"),
        ("ifHCOutOctets", "tx", "bytes"),
        ("ifOutDiscards", "tx", "dropped"),
    ]:
        kernel = {
            link["ifname"]: link["stats64"][direction][field]
            for link in host.ip_json("-stats link show")
        }
        assert samples[metric].pop("lo") <= kernel.pop("lo")  # The scrape itself travels there.
        assert samples[metric] == kernel
        assert any(kernel.values())
