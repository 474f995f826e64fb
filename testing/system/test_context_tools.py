"""Contexts as tools that share no code with Net-SNMP see them: snmp_exporter and smilint."""

import json
import re
import shutil

import pytest

from harness.node import Node
from system.test_exporter import configuration, page_of
from system.test_health import MIB_FILE, smi

__all__ = ["smi"]

MIB = MIB_FILE.with_name("NET-SNMP-NETLINK-CONTEXT-MIB.txt")
#: As docs/contexts.md has them.
AUTHS = {
    2: {"community": "fleet@pod7"},
    3: {
        "username": "tenant",
        "security_level": "authNoPriv",
        "auth_protocol": "SHA",
        "password": "tenant-secret",
        "context_name": "pod7",
    },
}


@pytest.fixture
def host():
    with Node() as fresh:
        yield fresh


@pytest.mark.parametrize("version", AUTHS)
def test_snmp_exporter_scrapes_a_context(host, agents, tmp_path, version):
    tenant = host.tenant("pod7")
    tenant.add_uplink()
    tenant.ip("link set up0 mtu 1400")
    access = "createUser tenant SHA tenant-secret\nrouser tenant auth .1 pod7\n"
    access += "rocommunity fleet 127.0.0.1 .1 *\n"
    agent = agents.start("netlinkNamespaces named", access=access, user="nobody")
    config = configuration(host)
    if "auths" in config:
        config["auths"]["public_v2"] = {"version": version, **AUTHS[version]}
    else:
        config["dense"] |= {"version": version, "auth": AUTHS[version]}
    page = page_of(host, agent, tmp_path, json.dumps(config), "dense")
    samples = re.findall(r'^ifMtu\{.*ifName="(.*)"\} (.+)', page, re.M)
    assert {name: int(mtu) for name, mtu in samples} == {
        link.name: link.mtu for link in tenant.links()
    }


def test_the_mib_is_clean_under_smilint(smi, tmp_path):
    shutil.copy(MIB_FILE, tmp_path)
    assert MIB.name not in smi("smilint", "-l6", MIB)
    assert "nsContextRowStatus" in smi("smidump", "-k", "-fidentifiers", MIB)
