"""The comparison can fail, its exceptions are the documented ones, and `make compare` works."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from compare import EXPECTED, walk, wide
from compare.addresses import address_tables
from harness import PATCHED, STOCK, Oid, Value, mib
from system.hosts import furnish
from system.pair import Pair

ROOT = Path(__file__).resolve().parents[2]
PROVOKED_BY = {
    "clocks": "neighbours",
    "ipv6-route-policy": "ipv6_routes",
    "route-count": "ipv4_routes",
    "address-labels": "misread_addresses",
    "broadcast-addresses": "misread_addresses",
    "ipv6-lifetimes": "misread_addresses",
    "shared-ipv6-address": "shared_addresses",
    "link-names": "names",
    "wide-indexes": "high_indexes",
}
SPOILERS = {
    int: lambda number: number + 10**6,
    bytes: lambda octets: octets + b"x",
    str: lambda _: "9.9.9.9",
    Oid: lambda oid: oid(1),
}


def columns(found):
    return {mib.name(difference.oid).split(".")[0] for difference in found}


def test_a_wrong_value_fails(host, agents):
    host.add_uplink()
    furnish(host, "bare")
    pair = Pair(host, agents)
    pair.patched.reload("interface up0 6 1000")
    with pytest.raises(AssertionError, match=r"ifSpeed\.3: stock .*4294967295, patched .*: 1000"):
        pair.assert_alike()


def test_a_missing_row_fails(host, agents):
    furnish(host, "plain_ipv4")
    pair = Pair(host, agents)
    stock = walk(pair.stock)
    host.ip("route del 172.16.1.0/24")
    verdict = pair.judge(stock, walk(pair.patched))
    assert {"ipRouteDest", "ipCidrRouteDest", "inetCidrRouteType"} <= columns(verdict.unexpected)


@pytest.mark.compare
@pytest.mark.parametrize("name", sorted(set(PROVOKED_BY.values())))
def test_no_exception_is_a_mask(host, agents, name):
    """Spoil each column where an exception applies: the comparison must object every time."""
    furnish(host, name)
    pair = Pair(host, agents)
    stock, patched = pair.walks()
    expected = pair.judge(stock, patched).expected
    certain = {kind for kind in PROVOKED_BY if PROVOKED_BY[kind] == name}
    assert certain - {"clocks", "shared-ipv6-address"} <= set(expected)  # Those two need luck.
    for found in expected.values():
        by_column = {mib.name(d.oid).split(".")[0]: d for d in found if d.patched}
        for oid, _, value in by_column.values():
            wrong = Value(value.type, SPOILERS[type(value.value)](value.value))
            assert pair.judge(stock, patched | {oid: wrong}).unexpected, f"wrong {mib.name(oid)}"
            without = {other: patched[other] for other in patched.keys() - {oid}}
            if oid in stock:
                assert pair.judge(stock, without).unexpected, f"missing {mib.name(oid)}"


def test_the_address_model_describes_stock_where_stock_is_right(host, agents):
    furnish(host, "addresses")
    pair = Pair(host, agents)
    stock = walk(pair.stock, [mib.ipAddrTable, mib.ipAddressTable, mib.ipAddressPrefixTable])
    pair.assert_same(stock, address_tables(pair.evidence({}, {}).addresses))


@pytest.mark.parametrize("name", ["links", "neighbours"])
def test_the_wide_index_model_describes_stock_where_indexes_are_small(host, agents, name):
    furnish(host, name)
    pair = Pair(host, agents)
    truth = wide.WideJudge(pair.evidence({}, {})).truth
    devices = {
        oid: value for oid, value in walk(pair.stock, [mib.hrDeviceTable]).items() if oid in truth
    }
    pair.assert_same(walk(pair.stock, wide.TABLES) | devices, truth)


def test_each_exception_is_documented_and_provoked():
    manual = (ROOT / "docs" / "differences.md").read_text()
    assert set(re.findall(r"^\| `([a-z][a-z0-9-]+)` \|", manual, re.M)) == set(EXPECTED)
    assert set(PROVOKED_BY) == set(EXPECTED)


def make_compare(host, *flags, patched=PATCHED.prefix):
    prefixes = {"SNMPD_STOCK": str(STOCK.prefix), "SNMPD_PATCHED": str(patched)}
    return subprocess.run(
        host.command([sys.executable, "-B", "-m", "compare", *flags]),
        env=os.environ | prefixes | {"PYTHONPATH": str(ROOT / "testing")},
        capture_output=True,
        text=True,
        check=False,
    )


def altered(prefix, arguments="", before=""):
    """A prefix whose snmpd is the patched one, started differently."""
    (prefix / "sbin").mkdir()
    (snmpd := prefix / "sbin" / "snmpd").write_text(
        f'#!/bin/sh\n{before}\nexec {PATCHED.program("snmpd")} {arguments} "$@"\n'
    )
    snmpd.chmod(0o755)
    return prefix


class TestMakeCompare:
    def test_it_marks_what_is_expected_and_changes_nothing(self, host):
        furnish(host, "misread_addresses")
        before = host.links(), host.addresses(), host.routes()
        done = make_compare(host)
        assert done.returncode == 0, done.stdout + done.stderr
        assert re.search(r"^ifTable +154 +[\d.]+ s +[\d.]+ s$", done.stdout, re.M)
        assert "expected, address-labels" in done.stdout
        assert "expected, changed during the run" in done.stdout  # Its own requests cross lo.
        assert (host.links(), host.addresses(), host.routes()) == before

    def test_it_reports_what_is_not_expected(self, host, tmp_path):
        done = make_compare(host, patched=altered(tmp_path, '"--interface=lo 24 7"'))
        assert done.returncode == 1, done.stdout + done.stderr
        assert "ifSpeed.1: stock Gauge32: 10000000, patched Gauge32: 7" in done.stdout

    def test_a_change_between_the_agents_is_not_held_against_patched(self, host, tmp_path):
        host.add_uplink()
        furnish(host, "bare")
        change = "ip route add 2001:db8:1::/48 dev up0; ip addr add 10.0.0.1/8 dev up0"
        done = make_compare(host, "--all", patched=altered(tmp_path, before=change))
        assert done.returncode == 0, done.stdout + done.stderr
        assert "ipAdEntAddr.10.0.0.1: stock absent" in done.stdout.split("during the run")[1]

    def test_a_walk_that_is_cut_off_is_not_called_equal(self, host, tmp_path):
        (script := tmp_path / "stall").write_text(
            f"exec tail -s 0.1 --pid=$(cat {tmp_path}/pid) -f /dev/null"
        )
        stall = f'"--pass=-p 1 {mib.ipv6MIB(1, 1)} /bin/sh {script}"'
        done = make_compare(
            host, "--limit=5", patched=altered(tmp_path, stall, f"echo $$ >{tmp_path}/pid")
        )
        assert done.returncode == 3, done.stdout + done.stderr
        assert "ipv6MIB of patched is compared only in part" in done.stdout

    def test_it_borrows_only_harmless_directives(self, host, tmp_path):
        furnish(host, "plain_ipv4")
        (config := tmp_path / "snmpd.conf").write_text(
            "Interface e0 6 1000\r\nagentaddress udp:127.0.0.1:161\ntrap2sink 127.0.0.1 public\n"
        )
        with host.socket() as real_agent, host.socket() as sink:
            real_agent.bind(("127.0.0.1", 161))
            sink.bind(("127.0.0.1", 162))
            done = make_compare(host, f"--config={config}")
            assert done.returncode == 0, done.stdout + done.stderr
            sink.setblocking(False)
            with pytest.raises(BlockingIOError):
                sink.recv(1)

    def test_a_missing_build_is_named(self, host, tmp_path):
        done = make_compare(host, patched=tmp_path)
        assert done.returncode == 2
        assert f"no snmpd under {tmp_path}" in done.stderr
