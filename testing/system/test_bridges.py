"""netlinkBridges: ports, the spanning tree and the forwarding table equal the kernel's."""

import random
import re
import socket

import pytest

from churn.background import Churn, stopped
from harness import TRACE, Host, Oid, SnmpError, mib, wait_until
from system import pollers
from system import switches as sw
from system.switches import LEARNED, LOCAL_VLANS, MGMT, ON, SELF, octets, station

FDB_STORE = 5
FDB_DUMP = 28 | socket.AF_BRIDGE << 16
DEBUG = [TRACE]
STP_STATES = {"disabled": 1, "blocking": 2, "listening": 3, "learning": 4, "forwarding": 5}


@pytest.fixture
def host():
    """Without IPv6, so that no link speaks unasked."""
    with Host(ipv6=False) as fresh:
        yield fresh


@pytest.fixture
def taps(host):
    """Two bridges, whose ports the kernel numbers alike."""
    host.ip("link add br0 up type bridge\nlink add br1 up type bridge")
    masters = {"a0": "br0", "a1": "br0", "b0": "br1", "b1": "br1"}
    made = {name: sw.add_tap(host, name, master) for name, master in masters.items()}
    sw.wait_for_forwarding(host)
    return made


def follows(agent, host, hidden=()):
    agent.converges(sw.forwarding, lambda: sw.kernel_forwarding(host, hidden))


def dumps(agent, kind):
    return len(re.findall(rf"netlinkMirror: {kind} of forwarding entries", agent.log))


def test_sighup_turns_it_on_and_off(host, taps, agents):
    agent = agents.start(args=DEBUG)
    for turn in range(2):
        assert agent.walk(sw.dot1dBridge) == []
        assert agent.value(mib.mirrorStoreState(FDB_STORE)) is None
        sw.speak(taps["a0"], station(turn))
        agent.reload(ON)
        assert dumps(agent, "load") == turn, "nobody has asked yet"
        assert sw.forwarding(agent) == sw.kernel_forwarding(host)
        agent.reload(ON)
        assert len(sw.ports(agent)) == 4
        assert sw.forwarding(agent) == sw.kernel_forwarding(host)
        assert dumps(agent, "load") == turn + 1
        assert agent.value(mib.mirrorStoreRows(FDB_STORE)) >= len(sw.forwarding(agent)[1])
        agent.reload("netlinkBridges no")
        host.ip("link set br0 type bridge fdb_flush")


def test_turning_it_off_and_on_during_a_load(host, taps, agents, shim):
    agent = agents.start(ON, env=shim.env)
    with shim.during("hold-dump", FDB_DUMP):
        with pytest.raises(SnmpError, match="Timeout"):
            agent.using("-v2c", "-cpublic", "-t0.05").get_next(sw.dot1qTpFdbPort)
        wait_until(lambda: shim.strikes("hold-dump"), "the dump to start")
        assert len(sw.ports(agent)) == 4, "others are served meanwhile"
        agent.reload("")
        host.ip("link del a1")
        agent.reload(ON)
    assert sw.forwarding(agent) == sw.kernel_forwarding(host)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("netlinkBridges br0", 'netlinkBridges takes yes or no, not "br0"'),
        ("netlinkBridges yes please", 'netlinkBridges takes yes or no, not "yes please"'),
        (f"netlinkMirror no\n{ON}", "netlinkBridges has no effect without the mirror"),
    ],
)
def test_a_line_that_cannot_work_says_why(host, agents, config, message):
    host.ip("link add br0 type bridge")
    agent = agents.start(config)
    assert len(agent.log_lines(message)) == 1
    assert agent.walk(sw.dot1dBridge) == []


def test_a_host_without_bridges_is_no_switch(host, agents):
    host.add_uplink()
    agent = agents.start(ON)
    assert agent.walk(sw.dot1dBridge) == agent.walk(sw.lagMIB) == []


def test_entries_follow_events(host, taps, agents):
    agent = agents.start(ON, args=DEBUG)
    address = station(1)
    index = (LOCAL_VLANS + host.index("br0"), *octets(address))

    def shows(port=None, status=None):
        row = {2: host.index(port), 3: status} if port else None
        agent.converges(lambda client: sw.forwarding(client)[0].get(index), row)
        follows(agent, host)

    shows()
    sw.speak(taps["a0"], address)
    shows("a0", LEARNED)
    sw.speak(taps["a1"], address)
    sw.speak(taps["b0"], address)
    shows("a1", LEARNED)
    assert agent.value(sw.dot1qFdbDynamicCount(index[0])) == 1
    sw.bridge(host, f"fdb replace {address} dev a0 master static")
    shows("a0", MGMT)
    assert agent.value(sw.dot1qFdbDynamicCount(index[0])) == 0
    sw.bridge(host, f"fdb replace {address} dev a0 master permanent")
    shows("a0", SELF)
    sw.bridge(host, f"fdb del {address} dev a0 master")
    shows()
    sw.speak(taps["a1"], address)
    shows("a1", LEARNED)
    host.ip("link set br0 type bridge ageing_time 1")
    shows()
    sw.bridge(host, f"fdb add {station(2)} dev a0 self\nfdb add 01:00:5e:01:02:03 dev a0 self")
    sw.bridge(host, f"fdb add {station(3)} dev b1 master extern_learn")
    host.ip("link set br0 address 02:00:00:00:00:01\nlink set a0 master br1\nlink del b0")
    follows(agent, host)
    assert agent.value(sw.dot1dTpFdbPort(octets("02:00:00:00:00:01"))) == 0
    host.ip("link del br1")
    follows(agent, host)
    assert dumps(agent, "resync") == 0


def test_getnext_from_any_index(host, taps, agents):
    edges = ["00:00:00:00:00:01", "02:00:00:00:00:ff", "02:00:00:00:01:00", "fe:ff:ff:ff:ff:ff"]
    for address in edges:
        sw.speak(taps["a0"], address)
        sw.speak(taps["b0"], address)
    agent = agents.start(ON)
    everything = [oid for oid, _ in agent.walk(sw.dot1dBridge)]
    assert everything == [oid for oid, _ in agent.walk(sw.dot1dBridge, repetitions=0)]
    starts = sorted(
        {
            Oid((*oid[:length], *tail))
            for oid in everything
            for length in range(len(sw.dot1dBridge) + 2, len(oid) + 1)
            for tail in ((), (0,), (255,), (256,), (2**32 - 1,))
        }
    )
    starts = [start for start in starts if start < everything[-1]]
    for first in range(0, len(starts), 100):
        batch = starts[first : first + 100]
        wanted = [next(oid for oid in everything if oid > start) for start in batch]
        assert [oid for oid, _ in agent.get_next(*batch)] == wanted
    with pytest.raises(SnmpError, match="notWritable"):
        agent.put((sw.dot1dStp(2, 0), "i", 4096))


def test_port_numbers_are_the_lowest_free_and_stable(host, agents):
    def add(index, master):
        return f"link add p{index} index {index} master {master} type veth peer name q{index}"

    host.ip(["link add br0 type bridge", "link add br1 type bridge"])
    host.ip([add(100, "br0"), add(200, "br1"), add(65535, "br0"), add(65535 + 100, "br1")])
    agent = agents.start(ON)
    numbered = {1: 100, 2: 200, 3: 65535, 4: 65535 + 100}
    assert sw.ports(agent) == numbered
    host.ip("link del p200\nlink del p100")
    del numbered[1], numbered[2]
    agent.reload()
    agent.converges(sw.ports, numbered)
    host.ip([add(2**31 - 9, "br0"), add(50, "br1"), add(300, "br0")])
    numbered |= {1: 2**31 - 9, 2: 50, 5: 300}
    agent.converges(sw.ports, numbered)
    assert agent.value(sw.dot1dBase(2, 0)) == len(numbered)
    follows(agent, host)
    members = agent.value(sw.dot1qVlanStaticEntry(2, LOCAL_VLANS + host.index("br0")))
    assert members == bytes([0b10101000])


def test_port_lists_stay_short_whatever_the_if_index(host, agents):
    """The agent meets each port before its bridge."""
    host.ip(f"link add br{n} index {54000 + n} type bridge" for n in range(100))
    host.ip(f"link add p{n} index {53000 + n} master br{n} type ifb" for n in range(100))
    agent = agents.start(ON)
    lists, if_indexes = agent.column(sw.dot1qVlanStaticEntry(2)), sw.ports(agent)
    assert max(map(len, lists.values())) == 13
    assert {index[0]: sw.listed(bits, if_indexes) for index, bits in lists.items()} == {
        LOCAL_VLANS + 54000 + number: {53000 + number} for number in range(100)
    }


def test_deleted_vlans_are_counted(host, taps, agents):
    def deletes(client):
        return client.value(sw.dot1qVlanNumDeletes(0))

    agent = agents.start(ON)
    assert agent.value(sw.dot1qNextFreeLocalVlanIndex(0)) == 0
    assert deletes(agent) == 0
    host.ip("link add br2 type bridge")
    agent.converges(lambda client: len(client.column(sw.dot1qVlanFdbId)), 3)
    host.ip("link del br2\nlink del br0\nlink add br3 type bridge")
    agent.converges(deletes, 2)
    assert len(agent.column(sw.dot1qVlanFdbId)) == deletes(agent) == 2


def test_hidden_links_are_left_out(host, taps, agents):
    for number, tap in enumerate(taps.values()):
        sw.speak(tap, station(number))
    agent = agents.start(f"{ON}\ninclude_ifmib_iface_prefix lo br0 a0 b0")
    follows(agent, host, hidden=("br1", "a1", "b1"))
    assert sw.ports(agent) == {1: host.index("a0")}
    vlans = sw.table(agent, sw.dot1qVlanStaticEntry).values()
    assert [(vlan[1], vlan[2]) for vlan in vlans] == [(b"br0", b"\x80")]
    host.ip("link set a1 down\nlink set a1 name a0x")
    follows(agent, host, hidden=("br1", "b1"))


def test_the_spanning_tree_of_a_loop(host, agents):
    host.ip("""
        link add br0 type bridge stp_state 1 forward_delay 200 hello_time 100 ageing_time 12300
        link add br1 type bridge stp_state 1 forward_delay 300 hello_time 100 priority 4096
        link add x0 master br0 type veth peer name y0
        link add x1 master br0 type veth peer name y1
        link set x0 type bridge_slave cost 70 priority 9
        link set x1 type bridge_slave cost 7
        link add unused master br0 type veth peer name spare
        link set y0 master br1
        link set y1 master br1
    """)
    agent = agents.start(ON)
    assert agent.value(sw.dot1dStp(7, 0)) == 0
    assert agent.value(sw.dot1dStp(14, 0)) == 200
    assert agent.value(sw.dot1dTpAgingTime(0)) == 123
    host.ip(f"link set {name} up" for name in ("br0", "br1", "x0", "x1", "y0", "y1"))

    def bridge_id(path):
        return bytes.fromhex(host.read(f"/sys/class/net/{path}").strip().replace(".", ""))

    number = {if_index: number for number, if_index in sw.ports(agent).items()}

    def kernel_ports():
        rows = {}
        for link in host.ip_json("-details link show type bridge_slave"):
            port, name = link["linkinfo"]["info_slave_data"], link["ifname"]
            rows[(number[link["ifindex"]],)] = {
                1: number[link["ifindex"]],
                2: int(port["id"], 16) >> 8,
                3: STP_STATES[port["state"]],
                4: 1 if "UP" in link["flags"] else 2,
                5: port["cost"],
                6: bridge_id(f"{name}/brport/designated_root"),
                7: port["designated_cost"],
                8: bridge_id(f"{name}/brport/designated_bridge"),
                9: port["designated_port"].to_bytes(2),
                11: port["cost"],
            }
        return rows

    blocked = sw.dot1dStpPortEntry(3, number[host.index("x0")])
    agent.converges(lambda client: client.value(blocked), STP_STATES["blocking"])
    agent.converges(lambda client: sw.table(client, sw.dot1dStpPortEntry), kernel_ports)
    root = bridge_id("br1/bridge/bridge_id")
    agent.converges(
        lambda client: sw.table(client, sw.dot1dStp)[(0,)],
        {1: 3, 2: 32768, 5: root, 6: 7, 7: number[host.index("x1")], 8: 2000, 9: 100, 11: 300},
    )
    address = bridge_id("br0/bridge/bridge_id")[2:]
    assert sw.table(agent, sw.dot1dBase)[(0,)] == {1: address, 2: 5, 3: 2}


def test_a_designated_cost_beyond_16_bits(host, agents):
    host.ip(f"link add br{n} up type bridge stp_state 1 priority {n}" for n in range(4))
    for n in range(3):
        host.ip(f"""
            link add down{n} master br{n} type veth peer name up{n + 1}
            link set up{n + 1} master br{n + 1}
            link set up{n + 1} type bridge_slave cost 60000
            link set up{n + 1} up
            link set down{n} up
        """)

    def costs(client):
        rows = sw.by_if_index(client, sw.dot1dStpPortEntry)
        return [rows[(host.index(name),)][7] for name in ("down1", "up2", "down2", "up3")]

    agents.start(ON).converges(costs, [60000, 60000, 120000, 120000])


def test_each_bridge_is_a_vlan_with_its_own_addresses(host, taps, agents):
    agent = agents.start(ON)
    br0, br1 = (LOCAL_VLANS + host.index(name) for name in ("br0", "br1"))
    wanted = {(station(1), br0): "a1", (station(2), br1): "b0", (station(1), br1): "b1"}
    for (address, _), port in wanted.items():
        sw.speak(taps[port], address)
    follows(agent, host)
    assert pollers.librenms_addresses(agent).items() >= wanted.items()
    pvids = {index: row[1] for index, row in sw.by_if_index(agent, sw.dot1qPortVlanEntry).items()}
    assert pvids == {(host.index(name),): br0 if name[0] == "a" else br1 for name in taps}


def test_churn_needs_no_repair(host, taps, agents):
    chance = random.Random(14)
    comings_and_goings = [
        "link add c0 up master br0 type veth peer name c1",
        "link set c1 master br1",
        "link set c0 address 02:00:00:00:00:02",
        "link set c0 master br1",
        "link del c0",
    ]

    def stir():
        for _ in range(300):
            sw.speak(taps[chance.choice(list(taps))], station(chance.randrange(1000)))
        port = chance.choice(list(taps))
        sw.bridge(host, f"fdb replace {station(chance.randrange(1000))} dev {port} master static")
        host.ip(f"link set {chance.choice(list(taps))} type bridge_slave fdb_flush")
        return agent.walk(sw.dot1qTpFdbPort)

    agent = agents.start(ON, args=DEBUG)
    with Churn(host, comings_and_goings):
        wait_until(lambda: stir() and dumps(agent, "audit"), "an audit under churn")
    follows(agent, host)


def test_lost_events_are_made_up_for(host, taps, agents, shim):
    shim.set("small-buffers")
    agent = agents.start(ON, env=shim.env, args=DEBUG)
    sw.speak(taps["b0"], station(0))
    follows(agent, host)
    with stopped(agent):
        for number in range(1, 1000):
            sw.speak(taps["a0"], station(number))
        host.ip("link set br1 type bridge fdb_flush")
    follows(agent, host)
    wait_until(lambda: dumps(agent, "resync"), "the resync to end")
    assert agent.value(mib.mirrorStoreOverruns(FDB_STORE)) > 0


def test_the_audit_repairs_what_no_event_told(host, taps, agents, shim):
    agent = agents.start(ON, env=shim.env, args=DEBUG, repairs=True)
    sw.speak(taps["a0"], station(1))
    follows(agent, host)
    shim.hide(host, "link set br0 type bridge fdb_flush")
    follows(agent, host)
    assert agent.log_lines(f"repair of forwarding entries: removed entry {station(1)}")
    assert agent.value(mib.mirrorStoreRepairs(FDB_STORE)) == 1
