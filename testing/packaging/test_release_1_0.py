"""What release 1.0 offered its users still holds.

Names and numbers are spelled out here, so that they cannot change along with the harness's.
Later releases may add to them.
"""

import re
from pathlib import Path

import pytest

from churn.receiver import LINK_DOWN, Receiver
from driver.run import output
from harness import PATCHED, Oid, mib, wait_until

pytest_plugins = ["release_fixtures"]

HEALTH = Oid(".1.3.6.1.4.1.8072.9999.1161")
MODE, ROUTE_STATE = HEALTH(1, 0), HEALTH(3, 1, 2, 3)
MIRROR, LOADERS = 1, 2
NOT_FOLLOWED = 3
STORES = (1, 2, 3, 4)
#: By name: the OID below HEALTH, and the type on the wire.
HEALTH_OBJECTS = {
    "nsMirrorMode": ("1", "INTEGER"),
    "nsMirrorFallbackReason": ("2", "STRING"),
    "nsMirrorStoreState": ("3.1.2", "INTEGER"),
    "nsMirrorStoreRows": ("3.1.3", "Gauge32"),
    "nsMirrorStoreEvents": ("3.1.4", "Counter32"),
    "nsMirrorStoreOverruns": ("3.1.5", "Counter32"),
    "nsMirrorStoreResyncs": ("3.1.6", "Counter32"),
    "nsMirrorStoreLastResync": ("3.1.7", "TimeTicks"),
    "nsMirrorStoreLastResyncLength": ("3.1.8", "Gauge32"),
}
ENUMERATIONS = {
    "nsMirrorMode": {"mirror(1)", "loaders(2)"},
    "nsMirrorStore": {"links(1)", "addresses(2)", "routes(3)", "neighbours(4)"},
    "nsMirrorStoreState": {"inSync(1)", "resyncing(2)", "notFollowed(3)"},
}
YES, NO = ("yes", "true", "YES"), ("no", "false", "0", "No")
TARGETS = """
    all both patched stock variant tree edit refresh series rebase install deb dist clean distclean
    lint lint-c lint-python lint-shell demo bench bench-doc soak compare
    check check-abi check-apply check-asan check-compare check-deb check-driver check-fuzz
    check-install check-matrix check-patch-tests check-series check-suppressions check-system
    check-thread-symbols check-tsan check-unit check-upstream check-vm
""".split()


@pytest.mark.parametrize("flags", [[], ["-DOLD_BINARY"]], ids=["recompiled", "old-binary"])
def test_a_program_that_uses_the_btree(settings, tmp_path, flags):
    """The header is not installed, so such a program takes it from the source."""
    source, program = Path(__file__).with_name("btree_1_0.c"), tmp_path / "program"
    compiler = ["cc", "-std=c11", "-Wall", "-Werror", f"-I{settings.repository}/include", *flags]
    library = [f"-L{PATCHED.prefix}/lib", f"-Wl,-rpath,{PATCHED.prefix}/lib", "-lnetsnmp"]
    output([*compiler, "-o", program, source, *library])
    output([program])


@pytest.mark.parametrize("value", [None, *YES, "1", *NO])
def test_netlink_mirror(start, value):
    assert start("netlinkMirror", value).value(MODE) == (LOADERS if value in NO else MIRROR)


@pytest.mark.parametrize("value", [None, "demand", "always", "ALWAYS"])
def test_netlink_routes(start, value):
    followed = start("netlinkRoutes", value).value(ROUTE_STATE) != NOT_FOLLOWED
    assert followed == (value in ("always", "ALWAYS"))


@pytest.mark.parametrize("value", [None, "stock", "full", "Full"])
def test_netlink_detail(host, start, value):
    host.ip("link set lo alias named")
    alias = start("netlinkDetail", value).value(mib.ifAlias(1))
    assert alias == (b"named" if value in ("full", "Full") else b"")


@pytest.mark.parametrize("value", [None, *YES, "1", "1000000", *NO])
def test_netlink_link_traps(host, start, tmp_path, value):
    host.add_uplink()
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    link = host.index("up0")
    with Receiver(host, tmp_path) as receiver:
        agent = start("netlinkLinkTraps", value, f"trap2sink {receiver.address} public")
        host.ip("link set up0 down")
        agent.converges(lambda client: client.value(mib.ifOperStatus(link)), 2)
        if value and value not in NO:
            wait_until(lambda: receiver.traps_of(link) == [LINK_DOWN], "linkDown")
            return
        # Once a later change has been reported, the first no longer can be.
        agent.reload(f"trap2sink {receiver.address} public\nnetlinkLinkTraps yes")
        host.ip("link set up0 up")
        assert LINK_DOWN not in wait_until(lambda: receiver.traps_of(link), "linkUp")


@pytest.mark.parametrize("mirror", ["yes", "no"])
def test_health_objects_keep_their_oids_and_types(start, mirror):
    served = {oid: value.type for oid, value in start("netlinkMirror", mirror).walk(HEALTH)}
    promised = {
        HEALTH(suffix, instance): kind
        for suffix, kind in HEALTH_OBJECTS.values()
        for instance in (STORES if "." in suffix else [0])
    }
    assert {oid: served.get(oid) for oid in promised} == promised


def test_health_objects_keep_their_names(translate):
    for name, (suffix, _) in HEALTH_OBJECTS.items():
        assert Oid(translate("-On", name).strip()) == HEALTH(suffix)
    for name, labels in ENUMERATIONS.items():
        assert labels <= set(re.findall(r"\w+\(\d+\)", translate("-Td", name)))


def test_make_targets(make_targets):
    assert set(TARGETS) - make_targets == set()


@pytest.mark.parametrize("source", ["bookworm", "trixie", "sid", "sid-pristine", "/usr"])
def test_configure_flags(configure, tmp_path, source):
    passed_on = ["--prefix=/opt/snmp", "--without-mnl", "--disable-ipv6", "CFLAGS=-O1 -g"]
    rules = configure(f"--with-net-snmp={source}", "DOWNLOADS=/var/cache/snmp", *passed_on)
    assert f"\nCONFIGURED := {source}\n" in rules
    assert re.search(r"(?m)^DOWNLOADS = .*/var/cache/snmp", rules)
    assert (tmp_path / "config.flags").read_text().splitlines() == passed_on


def test_net_snmps_configure_offers_to_leave_the_mirror_out():
    script = PATCHED.prefix.parent / "tree" / PATCHED.prefix.name / "configure"
    assert "--without-mnl" in output([script, "--help"]).decode()
