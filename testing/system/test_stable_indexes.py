"""netlinkStableIndexes. test_model.py runs it under churn, and the unit tests have hardware."""

import os
import re
import signal
from pathlib import Path

import pytest

from churn.compare import FULL_DETAIL, converges
from churn.health import by_store
from churn.receiver import LINK_DOWN, LINK_UP, Receiver
from harness import STOCK, Agent, Host, Oid, Unsupported, indexes, mib, wait_until
from harness import node as contexts
from harness.indexes import FIRST_LINE, ON, SAVED, STATE, UNSAVED
from harness.node import ALL_CONTEXTS, Node
from system import queueing, setting, test_disks
from system import switches as sw

DSK_PATH = Oid(".1.3.6.1.4.1.2021.9.1.2")
FS_MOUNT_POINT = Oid(".1.3.6.1.2.1.25.3.8.1.2")


@pytest.fixture
def state(tmp_path):
    (directory := tmp_path / "state").mkdir()
    return directory


@pytest.fixture
def start(agents, state):
    """Each agent finds what the last one left."""

    def started(config="", **options):
        options["env"] = indexes.keeping_state_in(state) | options.get("env", {})
        return agents.start(ON + config, **options)

    return started


def by_text(agent, column):
    return {text.decode(): index[0] for index, text in agent.column(column).items()}


def links(agent):
    return by_text(agent, mib.ifName)


def add_taps(host, *names):
    host.ip(f"tuntap add dev {name} mode tap" for name in names)


def kill_once_saved(agent):
    agent.converges(lambda _: agent.value(STATE), SAVED)
    agent.kill()


# Links


def test_turning_it_on_changes_no_index(host, agent, start):
    host.add_uplink()
    host.ip("link add far index 70000 type bridge")
    lasting = start()
    host.ip("link add later index 9 type bridge")
    wanted = {link.name: host.index(link.name) for link in host.links()}
    agent.converges(links, wanted)
    lasting.converges(links, wanted)
    assert agent.walk(indexes.nsMirrorIndexes) == []


@pytest.mark.parametrize("fadeout", [0, 300])
def test_a_tap_that_is_made_again_has_its_index_and_new_counters(host, start, fadeout):
    add_taps(host, "vm")
    host.ip("link set vm up")
    tap = host.attach("vm")
    for _ in range(3):
        sw.speak(tap, sw.station(1))
    agent = start(f"interface_fadeout {fadeout}")
    first = host.index("vm")
    agent.put((mib.ifAlias(first), "s", "a guest"))
    assert agent.value(mib.ifHCInOctets(first)) == 180
    assert agent.value(mib.ifCounterDiscontinuityTime(first)) == 0

    host.ip("link del vm")
    agent.converges(lambda _: agent.value(indexes.REMEMBERED), 1)
    add_taps(host, "other", "vm")
    host.ip("link set vm up")
    sw.speak(host.attach("vm"), sw.station(1))
    agent.converges(links, {"lo": 1, "vm": first, "other": first + 1})
    agent.converges(lambda _: agent.value(mib.ifHCInOctets(first)), 60)
    assert agent.value(mib.ifCounterDiscontinuityTime(first)) > 0
    assert agent.value(mib.ifAlias(first)) == b"a guest"
    assert agent.value(indexes.KERNEL_INDEX(first)) == host.index("vm") == first + 2
    assert agent.column(indexes.IF_INDEX) == {(1,): 1, (first + 1,): first + 1, (first + 2,): first}


@pytest.mark.parametrize("end", [Agent.stop, kill_once_saved])
def test_links_keep_their_indexes_over_a_reboot(host, start, state, end):
    add_taps(host, "a", "b")
    agent = start()
    add_taps(host, "c", "d")
    host.ip("link del dev b")
    agent.converges(lambda _: "d" in links(agent), True)
    end(agent)

    with Host() as rebooted:
        add_taps(rebooted, "new", "d", "a")
        rebooted.ip("link add name c type bridge")
        with Agent(rebooted, ON, env=indexes.keeping_state_in(state), repairs=False) as later:
            add_taps(rebooted, "b")
            later.converges(links, {"lo": 1, "a": 2, "b": 3, "d": 5, "new": 6, "c": 7})


def test_a_renamed_link_keeps_its_index_or_takes_that_of_its_new_name(host, start):
    host.ip("link add pod index 10 type bridge\nlink add old index 11 type bridge")
    agent = start(FULL_DETAIL)
    converges(agent, host, full=True, lasting=True)
    host.ip("""
        link del pod
        link set old name new
        link add passing index 20 up type bridge
        link add port index 21 master passing type veth peer name wire index 22
        addr add 192.0.2.1/24 dev passing
        route add 10.0.0.0/8 dev passing
        neigh add 192.0.2.9 lladdr 2:0:0:0:0:9 dev passing
    """)
    converges(agent, host, full=True, lasting=True)
    # Before Linux 6.2 only a link that is down can be renamed.
    host.ip("link set passing name pod", check=False)
    host.ip("link set passing down\nlink set passing name pod", check=False)
    converges(agent, host, full=True, lasting=True)
    assert links(agent) == {"lo": 1, "pod": 10, "new": 11, "port": 21, "wire": 22}


@pytest.mark.parametrize("loss", ["silent", "overrun"])
def test_links_made_again_unheard_have_their_indexes(host, start, shim, loss):
    host.add_uplink()
    shim.set("small-buffers", loss == "overrun")
    agent = start(FULL_DETAIL, env=shim.env, repairs=True)
    converges(agent, host, full=True, lasting=True)
    before = links(agent)
    script = """
        link del up0
        link add wire0 up type veth peer name up0
        link set up0 up
        addr add 192.0.2.5/24 dev up0
        route add 10.0.0.0/8 via 192.0.2.9
        neigh add 192.0.2.9 lladdr 2:0:0:0:0:9 dev up0
    """
    if loss == "silent":
        shim.hide(host, script)
    else:
        agent.send_signal(signal.SIGSTOP)
        host.ip("\n".join(f"link set lo mtu {2000 + n}" for n in range(500)) + script)
        agent.send_signal(signal.SIGCONT)
    converges(agent, host, full=True, lasting=True)
    assert links(agent) == before
    assert agent.value(mib.ifCounterDiscontinuityTime(before["up0"])) > 0
    assert loss == "silent" or by_store(agent, mib.mirrorStoreOverruns)[mib.LINK_STORE]


def test_new_links_with_routes_cost_no_resync(host, start):
    agent = start()
    agent.walk(mib.inetCidrRouteIfIndex)
    agent.walk(mib.ipNetToPhysicalPhysAddress)
    host.ip(
        f"link add b{n} up type bridge\nroute add 10.{n}.0.0/16 dev b{n}\n"
        f"neigh add 10.{n}.0.1 lladdr 2:0:0:0:0:1 dev b{n}"
        for n in range(30)
    )
    agent.converges(lambda _: by_store(agent, mib.mirrorStoreRows)[mib.NEIGHBOUR_STORE], 30)
    resyncs = by_store(agent, mib.mirrorStoreResyncs)
    # An audit that is under way may hold back the news of a link, once.
    assert resyncs[mib.NEIGHBOUR_STORE] <= 1
    assert len(agent.column(mib.ipCidrRouteIfIndex)) == 30


EVERY_FEATURE = FULL_DETAIL + "netlinkBridges yes\nnetlinkQueues yes\nnetlinkNamespaces named\n"
NAMES = {"br0": "bridge", "port": "veth", "far": "veth", "up0": "veth", "wire": "veth"}
ROOTS = [
    *(mib.mib2(n) for n in (2, 3, 10, 17, 31, 55)),
    *(mib.mib2(4, n) for n in (20, 21, 22, 24, 32, 34, 35, 36, 37)),
    *(mib.ipIfStatsTable, mib.mib2(25, 3, 4), queueing.QUEUE_TABLE, contexts.nsContextMIB(2)),
]


def furnish(host, numbers):
    def link(name):
        return f"{name} index {numbers[name]} address 2:0:0:0:0:{list(NAMES).index(name) + 1}"

    host.ip(f"""
        link add {link("br0")} type bridge
        link add {link("port")} type veth peer name {link("far")}
        link add {link("up0")} mtu 1400 type veth peer name {link("wire")}
        link set port master br0
    """)
    sw.bridge(host, "link set dev port learning off")
    host.ip(f"link set {name} up" for name in NAMES)
    host.ip("""
        addr add 192.0.2.1/24 dev up0
        addr add 198.51.100.1/24 dev br0
        addr add 2001:db8::1/64 dev up0 nodad
        route add default via 192.0.2.9
        route add 10.0.0.0/8 nexthop via 192.0.2.9 nexthop via 198.51.100.9
        route add default via fe80::9 dev up0 expires 100000
        neigh add 192.0.2.9 lladdr 2:0:0:0:1:9 dev up0
        neigh add proxy 198.51.100.7 dev br0
    """)
    sw.bridge(host, f"fdb add {sw.station(1)} dev port master static")
    queueing.tc(host, ["qdisc add dev up0 root pfifo", "qdisc add dev far ingress"])


def lasting_values(agent):
    """Counters and times show only that they are there."""
    return {
        oid: value.type if value.type.startswith(("Counter", "TimeTicks")) else value
        for root in ROOTS
        for oid, value in agent.walk(root)
    }


def test_every_table_is_as_on_a_host_whose_kernel_gave_those_indexes(state):
    in_kernel = dict(zip(NAMES, range(2, 7), strict=True))
    remembered = dict(zip(NAMES, (6, 5, 900, 2, 3), strict=True))
    env = indexes.remember(state, {f"{NAMES[name]}/{name}": n for name, n in remembered.items()})
    with Node() as host, Node() as twin:
        furnish(host, in_kernel)
        furnish(twin, remembered)
        with (
            Agent(host, ON + EVERY_FEATURE, env=env, repairs=False) as agent,
            Agent(twin, EVERY_FEATURE) as plain,
        ):
            agent.converges(lasting_values, lambda: lasting_values(plain))
            assert [root for root in ROOTS if not agent.walk(root)] == []


def test_traps_name_the_lasting_index(host, start, state, tmp_path):
    indexes.remember(state, {"veth/up0": 40, "veth/wire0": 41})
    host.add_uplink()
    with Receiver(host, tmp_path) as receiver:
        start(f"netlinkLinkTraps yes\ntrap2sink {receiver.address} public")
        host.ip("link del up0")
        wait_until(lambda: receiver.traps_of(40) == [LINK_DOWN], "linkDown")
        host.add_uplink()
        wait_until(lambda: receiver.traps_of(40) == [LINK_DOWN, LINK_UP], "linkUp")
        assert {trap.link for trap in receiver.link_traps()} == {40, 41}


def test_sets_change_the_link_that_has_the_index(host, start, state):
    host.add_uplink()
    up0, absent = host.index("wire0"), host.index("up0")
    indexes.remember(state, {"veth/up0": up0, "veth/wire0": 50, "tun/absent": absent})
    agent = start()

    def on_up0(objects):
        return host.run("ip", *objects.split(), "show", "dev", "up0")

    for address in ("203.0.113.5", "2001:db8:5::5"):
        refused = setting.address(address, setting.CREATE_AND_GO, absent)
        assert setting.attempt(agent, refused) != "noError"
        assert address not in host.run("ip", "addr")
        row = setting.address(address, setting.CREATE_AND_GO, up0)
        assert agent.put(*row)[1].value.value == up0
        assert address in on_up0("addr")
        assert agent.value(row[1][0]) == up0
        agent.put(*setting.address(address, setting.DESTROY))
        assert address not in on_up0("addr")

    for gateway in ("192.0.2.9", None):
        refused = setting.route("10.1.0.0/16", gateway, setting.CREATE_AND_GO, absent)
        assert setting.attempt(agent, refused) != "noError"
        agent.put(*setting.route("10.1.0.0/16", gateway, setting.CREATE_AND_GO, up0))
        assert "10.1.0.0/16" in on_up0("route")
        agent.put(*setting.route("10.1.0.0/16", gateway, setting.DESTROY, up0))
        assert "10.1.0.0/16" not in host.run("ip", "route")

    agent.put((mib.ifAdminStatus(up0), "i", setting.DOWN))
    is_up = {link["ifname"]: "UP" in link["flags"] for link in host.ip_json("link show")}
    assert is_up == {"lo": True, "up0": False, "wire0": True}


def test_stock_reads_what_the_agent_leaves(host, agents, state):
    add_taps(host, "a", "b")
    env = indexes.remember(state, indexes.reversed_order(host))
    agent = agents.start(ON, env=env)
    agent.put((mib.ifAlias(links(agent)["a"]), "s", "of a"))
    agent.stop()
    ledger = (state / "snmpd.indexes").read_text()

    stock = agents.start(build=STOCK, persistent=(state / "snmpd.conf").read_text(), env=env)
    assert stock.value(mib.ifAlias(host.index("a"))) == b"of a"
    stock.stop()
    assert not re.search("Warning|Error", stock.log)
    assert (state / "snmpd.indexes").read_text() == ledger
    again = agents.start(ON, persistent=(state / "snmpd.conf").read_text(), env=env)
    assert links(again)["a"] == host.index("b")
    assert again.value(mib.ifAlias(host.index("b"))) == b"of a"


def test_a_namespace_has_the_kernels_indexes_and_its_peer_the_lasting_one(state):
    with Node() as host:
        tenant = host.tenant("pod")
        host.ip(f"link add outer index 5 type veth peer name inner index 6 netns {tenant.pid}")
        env = indexes.remember(state, {"veth/outer": 6, "veth/inner": 80})
        with Agent(host, ON + "netlinkNamespaces named", access=ALL_CONTEXTS, env=env) as agent:
            assert links(contexts.context(agent, "pod")) == {"lo": 1, "inner": 6}
            assert agent.column(contexts.nsContextPeerContext) == {(6,): b"pod"}
            assert agent.column(contexts.nsContextPeerIfIndex) == {(6,): 6}


# Mounts and disks


def test_mounts_keep_their_indexes_by_path(start, mounts):
    def numbers(agent):
        return [
            {
                Path(path).name: n
                for path, n in by_text(agent, column).items()
                if mounts.root in path
            }
            for column in (mib.hrStorageDescr, FS_MOUNT_POINT, DSK_PATH)
        ]

    mounts.add("a", "b c", "d")
    agent = start(f"disk {mounts.path('d')}\nincludeAllDisks 5%")
    before = numbers(agent)
    assert all(table.keys() > {"a", "b c", "d"} for table in before)
    kill_once_saved(agent)

    mounts.remove("a", "b c", "d")
    mounts.add("new", "d", "b c")
    agent = start(f"disk {mounts.path('new')}\nincludeAllDisks 5%")
    assert "a" not in numbers(agent)[0]
    agent.reload(f"{ON}disk {mounts.path('d')}\nincludeAllDisks 5%")
    mounts.add("a")
    wait_until(lambda: "a" in numbers(agent)[0], "the mount to show")
    for old, new in zip(before, numbers(agent), strict=True):
        assert new.pop("new") not in old.values()
        assert new == old


def test_disks_keep_their_indexes_by_name(host, start, tmp_path):
    devices = test_disks.Devices(host, tmp_path)

    def plug(*names):
        devices.count(dict.fromkeys(names, 0))
        for name in names:
            devices.add_to_sysfs(name)

    plug("vda", "vdb", "vdc")
    agent = start("netlinkDisks all")
    counters, disks = test_disks.names(agent), test_disks.disks(agent)
    assert counters == {1: "vda", 2: "vdb", 3: "vdc"}
    assert min(disks) == test_disks.FIRST_ADDED
    kill_once_saved(agent)

    for name in ("vda", "vdb", "vdc"):
        (devices.block / name).rename(tmp_path / name)
    plug("vdd", "vdc")
    agent = start("netlinkDisks all")
    assert test_disks.names(agent) == {3: "vdc", 4: "vdd"}
    agent.reload(ON + "netlinkDisks all\ndiskio_exclude_loop yes")
    assert test_disks.names(agent) == {3: "vdc", 4: "vdd"}
    assert test_disks.disks(agent) == {
        test_disks.FIRST_ADDED + 2: disks[test_disks.FIRST_ADDED + 2],
        test_disks.FIRST_ADDED + 3: "virtio disk (/dev/vdd)",
    }


# The file


def test_a_full_disk_loses_nothing_that_was_saved(host, agents, mounts):
    mounts.add("small", options="size=64k")
    small = Path(f"/proc/{host.pid}/root{mounts.path('small')}")
    env = indexes.keeping_state_in(Path(mounts.path("small")))
    add_taps(host, "a")
    kill_once_saved(agents.start(ON, env=env))
    saved = (small / "snmpd.indexes").read_text()
    with (small / "filler").open("wb", buffering=0) as filler:
        filler.write(bytes(1 << 16))
    assert os.statvfs(small).f_bfree == 0

    host.ip("link del dev a")
    add_taps(host, "b", "a")
    agent = agents.start(ON, env=env)
    agent.converges(lambda _: agent.value(STATE), UNSAVED)
    assert links(agent) == {"lo": 1, "a": 2, "b": 3}
    assert (small / "snmpd.indexes").read_text() == saved
    (small / "filler").unlink()
    kill_once_saved(agent)
    assert len(agent.log_lines("snmpd.indexes: No space left on device")) == 1
    assert agent.log_lines("snmpd.indexes is up to date again")
    assert "link 3 0 lasting - tun/b\n" in (small / "snmpd.indexes").read_text()


def test_the_file_is_written_as_the_agents_user_and_again_if_it_is_removed(host, agents):
    if not host.privileged:
        raise Unsupported("only root can become another user")
    agent = agents.start(ON, user="nobody")
    file = agent.persistent_file.with_suffix(".indexes")
    agent.converges(lambda _: agent.value(STATE), SAVED)
    assert file.owner() == "nobody"
    file.unlink()
    add_taps(host, "a")
    wait_until(lambda: file.exists() and "tun/a" in file.read_text(), "a new file")


@pytest.mark.parametrize("first_line", ["net-snmp-dense indexes 2\n", "something else\n"])
def test_a_file_of_another_format_is_left_alone(host, start, state, first_line):
    (file := state / "snmpd.indexes").write_text(text := first_line + "link 9 0 lasting - tun/a\n")
    add_taps(host, "a")
    agent = start()
    assert links(agent) == {"lo": 1, "a": 2}
    assert agent.value(STATE) == UNSAVED
    agent.stop()
    assert agent.log_lines(f"cannot read {file}: its first line names no format")
    assert file.read_text() == text


def test_a_damaged_line_costs_only_itself(host, start, state):
    lines = "link 7 0 lasting - tun/a\r\n\nlink 8 0 lasting\nlink\t9 0 lasting  - tun/c\nlink 7"
    (state / "snmpd.indexes").write_text(FIRST_LINE + lines)
    add_taps(host, "a", "b", "c")
    agent = start()
    assert links(agent) == {"lo": 1, "a": 7, "b": 3, "c": 9}
    assert agent.log_lines("snmpd.indexes: line 4 is damaged and is ignored (1 such in all)")


def test_a_reload_says_that_a_change_needs_a_restart(host, start, state):
    add_taps(host, "a")
    indexes.remember(state, {"tun/a": 7})
    agent = start()
    agent.reload()
    assert not agent.log_lines("netlinkStableIndexes")
    agent.reload("")
    assert agent.log_lines("netlinkStableIndexes no takes effect at the next restart")
    assert links(agent)["a"] == 7


def test_it_writes_nothing_without_the_mirror_or_when_told_to_save_nothing(start, state):
    agent = start("netlinkMirror no")
    agent.stop()
    assert agent.log_lines("netlinkStableIndexes has no effect without the mirror")
    agent = start("[snmp] noPersistentSave yes")
    assert agent.value(STATE) == UNSAVED
    agent.stop()
    assert not (state / "snmpd.indexes").exists()
