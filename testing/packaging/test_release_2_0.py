"""What release 2.0 added for its users still holds. test_release_1_0.py has the rest.

Names and numbers are spelled out here, so that they cannot change along with the harness's.
persistent_2_0.conf is a file that release 2.0 wrote, and must stay as it is.
"""

import re
import time
from pathlib import Path

from harness import PATCHED, STOCK, Agents, Oid, mib

pytest_plugins = ["release_fixtures"]

HEALTH = Oid(".1.3.6.1.4.1.8072.9999.1161")
#: By name: the OID below HEALTH, and the type in the MIB module.
OBJECTS = {
    "nsMirrorStoreAudits": ("3.1.9", "Counter32"),
    "nsMirrorStoreRepairs": ("3.1.10", "Counter32"),
    "nsMirrorLongestStall": ("5", "Gauge32"),
    "nsMirrorRequestsParked": ("6", "Counter32"),
    "nsMirrorRequestsTimedOut": ("7", "Counter32"),
    "nsMirrorHungMounts": ("8", "Gauge32"),
    "nsMirrorQueueKind": ("9.1.3", "OCTET STRING"),
    "nsMirrorQueueDrops": ("9.1.4", "Counter32"),
    "nsMirrorQueueOverlimits": ("9.1.5", "Counter32"),
    "nsMirrorQueueBacklogOctets": ("9.1.6", "Gauge32"),
    "nsMirrorQueueBacklogPackets": ("9.1.7", "Gauge32"),
    "nsMirrorConntrackEntries": ("10.1", "Gauge32"),
    "nsMirrorConntrackMaximum": ("10.2", "Gauge32"),
    "nsMirrorConntrackFailedInserts": ("10.3", "Counter32"),
    "nsMirrorConntrackDrops": ("10.4", "Counter32"),
    "nsMirrorConntrackEarlyDrops": ("10.5", "Counter32"),
    "nsMirrorPatchSet": ("11", "OCTET STRING"),
    "nsContextKind": ("20.1.1.2", "INTEGER"),
    "nsContextFullName": ("20.1.1.3", "OCTET STRING"),
    "nsContextProcess": ("20.1.1.4", "Unsigned32"),
    "nsContextLinks": ("20.1.1.5", "Gauge32"),
    "nsContextAddresses": ("20.1.1.6", "Gauge32"),
    "nsContextRoutes": ("20.1.1.7", "Gauge32"),
    "nsContextNeighbours": ("20.1.1.8", "Gauge32"),
    "nsContextRowStatus": ("20.1.1.9", "INTEGER"),
    "nsContextPeerContext": ("20.2.1.2", "OCTET STRING"),
    "nsContextPeerIfIndex": ("20.2.1.3", "Integer32"),
    "nsContextOfNotification": ("20.3", "OCTET STRING"),
}
ENUMERATIONS = {
    "nsMirrorStore": {"fdb(5)"},
    "nsMirrorQueueHook": {"root(1)", "ingress(2)"},
    "nsContextKind": {"namedNamespace(1)", "heldNamespace(2)", "vrf(3)"},
}
DETAILS = """
    ifAlias ifOperStatus ifType ifConnectorPresent ifPromiscuousMode ifSpeed ifStackTable deletions
    addresses neighbours routers routes allTables
""".split()
#: Each value of each directive.
DIRECTIVES = {
    "netlinkDetail": [*DETAILS, "ifAlias,ifType routes"],
    "netlinkExclude": ["name cali* tap[0-9]* eth?", "kind veth tun"],
    "netlinkDisks": ["all", "stock"],
    "ignoremount": ["/mnt", "-r ^/var/lib/.*"],
    "netlinkBridges": ["yes", "no"],
    "netlinkQueues": ["yes", "no"],
    "netlinkConntrack": ["yes", "no"],
    "netlinkNamespaces": ["named", "all", "no"],
    "netlinkVrfs": ["yes", "no"],
    "netlinkContextRows": ["100000"],
    "netlinkCreateNamespaces": ["10", "no"],
}
TARGETS = """
    rpm asan tsan sanitized check-sanitized check-interface check-optional-tables check-bench
""".split()

PERSISTENT = Path(__file__).with_name("persistent_2_0.conf").read_text()
USERS = {
    "ops": ("-lauthPriv", "-aSHA-256", "-Aauth phrase", "-xAES", "-Xpriv phrase"),
    "legacy": ("-lauthNoPriv", "-aMD5", "-Apassphrase"),
}
ALIASES = {"uplink": b'to $ "core"', "long": b"x" * 64}
snmpEngineID, snmpEngineBoots = (Oid(".1.3.6.1.6.3.10.2.1")(number, 0) for number in (1, 2))
sysLocation = Oid(".1.3.6.1.2.1.1.6.0")


def test_directives_take_their_values(start):
    lines = [f"{name} {value}" for name, values in DIRECTIVES.items() for value in values]
    start(None, None, "\n".join(lines))


def test_directives_turn_their_objects_on(host, start):
    host.add_uplink()
    host.ip("link add br0 type bridge\nlink set wire0 master br0\nlink add hidden type bridge")
    host.run("tc", "qdisc", "add", "dev", "up0", "root", "pfifo")
    agent = start("netlinkBridges", "yes", "netlinkQueues yes\nnetlinkExclude name hid*")
    assert agent.walk(Oid(".1.3.6.1.2.1.17.1"))
    assert agent.walk(HEALTH(9, 1, 4))
    assert b"hidden" not in agent.column(mib.ifName).values()
    served = {oid: value.type for oid, value in agent.walk(HEALTH)}
    for suffix, kind in OBJECTS.values():
        if suffix.isdigit():
            assert served[HEALTH(suffix, 0)] == kind.removeprefix("OCTET ")


def test_objects_keep_their_names_and_types(translate):
    for name, (suffix, kind) in OBJECTS.items():
        assert Oid(translate("-On", name).strip()) == HEALTH(suffix)
        assert kind in translate("-Td", name).partition("DESCRIPTION")[0]
    for name, labels in ENUMERATIONS.items():
        assert labels <= set(re.findall(r"\w+\(\d+\)", translate("-Td", name)))


def test_make_targets(make_targets):
    assert set(TARGETS) - make_targets == set()


def other_lines(text):
    """What does not depend on the start or the links. An empty string has two forms."""
    varying = r"#|$|engineBoots|setserialno|ifXTable"
    return {line.replace('""', "0x") for line in text.splitlines() if not re.match(varying, line)}


def test_its_persistent_file_opens_whole_and_stock_reads_ours(host):
    # The links have other indexes than they had, and the absent one is not yet forgotten.
    host.ip(f"link add {name} type bridge" for name in ("stranger", "quiet", "long", "uplink"))
    saved = re.sub(r"absent:\d+", f"absent:{int(time.time())}", PERSISTENT)
    with Agents(host) as agents:
        for boots, build in enumerate((PATCHED, STOCK), 2):
            agent = agents.start(persistent=saved, build=build)
            for user, secrets in USERS.items():
                assert agent.using("-v3", f"-u{user}", *secrets).value(sysLocation) == b"rack 7"
            assert f"oldEngineID 0x{agent.value(snmpEngineID).hex()}\n" in PERSISTENT
            assert agent.value(snmpEngineBoots) == boots
            room = 64 if build is PATCHED else 63
            assert {
                index: text for (index,), text in agent.column(mib.ifAlias).items() if text
            } == {host.index(name): text[:room] for name, text in ALIASES.items()}
            assert agent.value(mib.ifLinkUpDownTrapEnable(host.index("quiet"))) == 2
            if build is PATCHED:
                host.ip("link add guest type bridge")
                agent.converges(
                    lambda client: client.value(mib.ifAlias(host.index("guest"))), b"absent"
                )
                agent.put((mib.ifAlias(host.index("guest")), "s", ""))
            agent.stop()
            assert agent.log_lines(": line ") == []
            saved = agent.persistent_file.read_text()
            assert other_lines(saved) == other_lines(PERSISTENT)
