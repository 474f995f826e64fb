"""Prometheus's snmp_exporter, which shares no code with Net-SNMP, reads the kernel's truth."""

import contextlib
import http.client
import ipaddress
import json
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from harness import DEADLINE, PATCHED, STOCK, Agent, Host, mib, wait_until
from system import queueing
from system.hosts import furnish
from system.package_state import FALLBACK, package_options

EXPORTER = "prometheus-snmp-exporter"
MONITORING = Path(__file__).resolve().parents[2] / "monitoring"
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


def has_auths(host):
    """Version 0.23 moved the credentials out of the modules."""
    banner = host.run("sh", "-c", f"{EXPORTER} --version 2>&1")
    return tuple(map(int, re.search(r"version (\d+)\.(\d+)", banner).groups())) >= (0, 23)


def configuration(host):
    """snmp.yml, as JSON."""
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
    if not has_auths(host):
        return {"dense": module}
    return {"auths": {"public_v2": {"version": 2}}, "modules": {"dense": module}}


def connect(host, port):
    connection = host.socket(socket.AF_INET, socket.SOCK_STREAM)
    if connection.connect_ex(("127.0.0.1", port)) == 0:
        return connection
    return connection.close()


def shipped_configuration(host):
    """monitoring/snmp.yml, installed as docs/monitoring.md says."""
    if has_auths(host):
        return (MONITORING / "snmp.yml").read_text() + "auths: {public_v2: {version: 2}}\n"
    return host.run("sed", "1,/^modules:/d; s/^  //", MONITORING / "snmp.yml")


def page_of(host, agent, directory, text, module):
    (config := directory / "snmp.yml").write_text(text)
    port = host.free_port()
    argv = [EXPORTER, f"--config.file={config}", f"--web.listen-address=127.0.0.1:{port}"]
    with subprocess.Popen(host.command(argv)) as exporter, contextlib.ExitStack() as cleanup:
        cleanup.callback(exporter.terminate)
        web = cleanup.enter_context(contextlib.closing(http.client.HTTPConnection("127.0.0.1")))
        web.sock = wait_until(lambda: connect(host, port), "the exporter to listen")
        web.request("GET", f"/snmp?module={module}&target=127.0.0.1:{agent.port}")
        response = web.getresponse()
        page = response.read().decode()
    assert response.status == http.HTTPStatus.OK, page
    return page


def scrape(host, agent, directory):
    """The exporter's samples, as {metric: {label: value}}."""
    page = page_of(host, agent, directory, json.dumps(configuration(host)), "dense")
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


def scrape_shipped(host, agent, directory):
    """The samples of our own module, by their names with labels."""
    page = page_of(host, agent, directory, shipped_configuration(host), "netlink_mirror")
    samples = re.findall(r"^((?:nsMirror|snmpdUpTime).*) (\S+)$", page, re.M)
    return {name: float(value) for name, value in samples}


def metrics_in(text):
    return set(re.findall(r"nsMirror\w+", text))


def test_the_shipped_module_gives_queues_connections_and_health(tmp_path):
    config = "netlinkQueues yes\nnetlinkConntrack yes\nnetlinkStableIndexes yes"
    with Host(ipv6=False) as host, Agent(host, config, args=package_options()) as agent:
        queueing.add_link(host, "shaped")
        queueing.tc(host, [f"qdisc add dev shaped root {queueing.STUCK_SHAPER}"])
        queueing.send_frames(host, "shaped", 30)
        queueing.track_connections(host, 9)
        host.sysctl("net/netfilter/nf_conntrack_udp_timeout", 3600)
        queueing.open_flows(host, 9, range(12))
        samples = scrape_shipped(host, agent, tmp_path)
        [((link, hook), queue)] = queueing.queues(host).items()
        tracking, links = queueing.tracking(host), len(host.links())

    labels = f'{{ifIndex="{link}",ifName="shaped",nsMirrorQueueHook="{hook}"}}'
    columns = ("Drops", "Overlimits", "BacklogOctets", "BacklogPackets")
    assert tuple(samples[f"nsMirrorQueue{column}{labels}"] for column in columns) == queue[1:]
    assert samples[f'nsMirrorQueueKind{labels[:-1]},nsMirrorQueueKind="tbf"}}'] == 1
    scalars = ("Entries", "Maximum", "FailedInserts", "Drops", "EarlyDrops")
    assert tuple(samples.get(f"nsMirrorConntrack{scalar}") for scalar in scalars) == tracking
    assert tracking.entries == 12
    assert samples["nsMirrorMode"] == mib.MIRROR
    assert samples[f'nsMirrorStoreRows{{nsMirrorStore="{mib.LINK_STORE}"}}'] == links

    scraped = metrics_in(" ".join(samples))
    expressions = re.findall(r"expr: .*", (MONITORING / "alerts.yml").read_text())
    assert metrics_in(" ".join(expressions)) <= scraped
    assert metrics_in((MONITORING / "snmp.yml").read_text()) == scraped


def test_the_shipped_module_gives_health_alone_by_default(host, agent, tmp_path):
    samples = scrape_shipped(host, agent, tmp_path)
    assert samples["nsMirrorMode"] == mib.MIRROR
    assert not [name for name in samples if "Queue" in name or "Conntrack" in name]


@pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")
def test_an_alert_fires_once_the_patch_set_is_gone(host, agents, tmp_path):
    patched, stock = (
        scrape_shipped(host, agents.start(build=build), tmp_path) for build in (PATCHED, STOCK)
    )
    chosen = agents.start(build=STOCK, args=package_options(FALLBACK))
    fallen_back = scrape_shipped(host, chosen, tmp_path)
    assert fallen_back["nsMirrorPackageState"] == FALLBACK
    assert any(name.startswith('nsMirrorPatchSet{nsMirrorPatchSet="net-snmp-') for name in patched)

    def case(later, fires):
        """Ten minutes of the patched agent's samples, and then twenty of these."""
        series = [
            {"series": name, "values": "1x9 " + ("1x20" if name in later else "stale")}
            for name in patched | later
        ]
        firing = [{"labels": '{alertname="PatchSetGone"}', "value": 1}] if fires else []
        count = 'count by (alertname) (ALERTS{alertstate="firing"})'
        check = {"expr": count, "eval_time": "30m", "exp_samples": firing}
        return {"interval": "1m", "input_series": series, "promql_expr_test": [check]}

    # An agent that is down gives no samples, and is another alert's business.
    tests = [case(stock, fires=True), case(patched, fires=False), case({}, fires=False)]
    tests.append(case(fallen_back, fires=False))
    (file := tmp_path / "cases.yml").write_text(
        json.dumps({"rule_files": [str(MONITORING / "patch-set.yml")], "tests": tests})
    )
    host.run("promtool", "test", "rules", file)
