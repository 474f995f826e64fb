"""netlinkBridges, for what many kernels are built without. `make check-vm` runs these."""

import pytest

from harness import Host
from system import pollers
from system import switches as sw
from system.switches import LOCAL_VLANS, ON, octets, station

TRUE, FALSE = 1, 2
ADMIT_ALL, ADMIT_ONLY_TAGGED = 1, 2
DISABLED, ACTIVE, PERMANENT = 2, 1, 2
COLLECTING_AND_DISTRIBUTING = 0x30


@pytest.fixture
def host():
    with Host(ipv6=False) as fresh:
        yield fresh


@pytest.fixture
def taps(host):
    for name in ("br0", "br1"):
        sw.add_filtering_bridge(host, name)
    masters = {"access": "br0", "trunk": "br0", "other": "br1"}
    made = {name: sw.add_tap(host, name, master) for name, master in masters.items()}
    sw.bridge(
        host,
        """vlan add dev access vid 10 pvid untagged
        vlan del dev access vid 1
        vlan add dev trunk vid 10-13
        vlan add dev trunk vid 20-21 untagged
        vlan add dev trunk vid 4094
        vlan del dev trunk vid 1
        vlan add dev other vid 10
        vlan add dev br0 vid 30 self""",
    )
    sw.wait_for_forwarding(host)
    return made


def vlans(client):
    """With ifIndexes for the ports' numbers."""
    current = sw.table(client, sw.dot1qVlanCurrentEntry)
    static = sw.table(client, sw.dot1qVlanStaticEntry)
    if_indexes = sw.ports(client)
    for rows, lists in ((current, {4, 5}), (static, {2, 4})):
        for row in rows.values():
            row |= {column: sw.listed(row[column], if_indexes) for column in lists & row.keys()}
    return [current, static, sw.by_if_index(client, sw.dot1qPortVlanEntry)]


def kernel_vlans(host):
    links = {link["ifname"]: link for link in host.ip_json("-details link show")}
    members, names, ports = {}, {}, {}
    for listed in sw.bridge_json(host, "vlan show"):
        link = links[listed["ifname"]]
        master = links[link.get("master", link["ifname"])]
        filters = master["linkinfo"]["info_data"]["vlan_filtering"]
        local = {"vlan": LOCAL_VLANS + master["ifindex"], "flags": ["PVID", "Egress Untagged"]}
        names[local["vlan"]] = master["ifname"].encode()
        port = {2: ADMIT_ONLY_TAGGED, 3: TRUE if filters else FALSE, 4: DISABLED}
        for vlan in listed["vlans"] if filters else [local]:
            egress, untagged = members.setdefault(vlan["vlan"], ([], []))
            if link is not master:
                ports[(link["ifindex"],)] = port
                egress.append(link["ifindex"])
                if "Egress Untagged" in vlan.get("flags", ()):
                    untagged.append(link["ifindex"])
                if "PVID" in vlan.get("flags", ()):
                    port |= {1: vlan["vlan"], 2: ADMIT_ALL}
    current, static = {}, {}
    for vlan, lists in members.items():
        egress, untagged = map(set, lists)
        current[0, vlan] = {3: vlan, 4: egress, 5: untagged, 6: PERMANENT}
        static[(vlan,)] = {1: names.get(vlan, b""), 2: egress, 3: b"", 4: untagged, 5: ACTIVE}
    return [current, static, ports]


def test_vlans_follow_the_kernel(host, taps, agents):
    agent = agents.start(ON)
    assert vlans(agent) == kernel_vlans(host)
    assert agent.value(sw.dot1qNumVlans(0)) == len({1, 10, 11, 12, 13, 20, 21, 30, 4094})
    sw.bridge(host, "vlan del dev trunk vid 12\nvlan add dev trunk vid 11 pvid")
    agent.converges(vlans, kernel_vlans(host))
    assert agent.value(sw.dot1qVlanNumDeletes(0)) == 1
    host.ip("link set br1 type bridge vlan_filtering 0\nlink set access nomaster")
    agent.converges(vlans, kernel_vlans(host))


def test_pollers_find_an_address_in_each_vlan(host, taps, agents):
    def follows():
        agent.converges(sw.forwarding, lambda: sw.kernel_forwarding(host))

    host.ip("link add plain up type bridge")
    taps["guest"] = sw.add_tap(host, "guest", "plain")
    sw.wait_for_forwarding(host)
    agent = agents.start(ON + "\nsysServices 78")
    follows()
    sw.speak(taps["guest"], station(3))
    sw.speak(taps["access"], station(1))
    sw.speak(taps["trunk"], station(1), vlan=11)
    sw.speak(taps["other"], station(1), vlan=10)
    sw.speak(taps["other"], station(2), vlan=10)
    follows()
    wanted = {(station(1), 10): "access", (station(1), 11): "trunk", (station(2), 10): "other"}
    assert pollers.librenms_addresses(agent).items() >= wanted.items()
    assert pollers.netdisco_addresses(agent) == wanted | {(station(3), sw.NO_VLAN): "guest"}
    sw.bridge(host, "vlan del dev access vid 10\nvlan del dev trunk vid 11")
    follows()
    assert pollers.librenms_addresses(agent)[station(1), 10] == "other"


def bonds(client):
    bits, if_indexes = client.column(sw.dot3adAggPortListPorts), sw.ports(client)
    lists = {index: sw.listed(port_list, if_indexes) for index, port_list in bits.items()}
    return sw.table(client, sw.dot3adAggEntry), lists, sw.table(client, sw.dot3adAggPortEntry)


def lacp_bits(state):
    return bytes([int(f"{state:08b}"[::-1], 2)])


def kernel_bonds(host):
    aggregators, lists, ports = {}, {}, {}
    for bond in host.ip_json("-details link show type bond"):
        index, info = bond["ifindex"], bond["linkinfo"]["info_data"]
        row, system, lacp = {2: octets(bond["address"]), 5: TRUE}, {}, info.get("ad_info")
        if "ad_actor_system" in info:
            chosen = octets(info["ad_actor_system"])
            row |= {3: info["ad_actor_sys_prio"], 4: chosen if any(chosen) else row[2]}
            system = {2: row[3], 3: row[4]}
        if lacp:
            row |= {7: lacp["actor_key"], 8: octets(lacp["partner_mac"]), 10: lacp["partner_key"]}
        members = host.ip_json(f"-details link show master {bond['ifname']}")
        aggregators[(index,)] = row
        lists[(index,)] = {member["ifindex"] for member in members}
        for member in members:
            state, port = member["linkinfo"]["info_slave_data"], system | {12: index}
            attached = (state["state"], state["mii_status"]) == ("ACTIVE", "UP")
            if lacp:
                attached &= state["ad_aggregator_id"] == lacp["aggregator"]
                actor = state["ad_actor_oper_port_state"]
                port |= {21: lacp_bits(actor), 24: TRUE if actor & 4 else FALSE}
                port |= {23: lacp_bits(state["ad_partner_oper_port_state"])}
                port |= {5: row[7], 9: row[8], 11: row[10]} if attached else {}
            ports[(member["ifindex"],)] = port | {13: index if attached else 0}
    return aggregators, lists, ports


def test_two_bonds_that_speak_lacp(host, agents):
    options = "type bond mode 802.3ad lacp_rate fast miimon 100"
    host.ip(f"""
        link add near {options} ad_actor_sys_prio 100 ad_actor_system 02:00:00:00:00:0a
        link add far {options} ad_user_port_key 5
        link add br0 type bridge
        link set near master br0
    """)
    agent = agents.start(ON)
    for pair in range(3):
        host.ip(f"link add n{pair} type veth peer name f{pair}\nlink set n{pair} master near")
    host.ip("link set f0 master far\nlink set f1 master far\nlink set f2 up")
    host.ip("link set near up\nlink set far up")
    near, n0, n1, n2 = map(host.index, ("near", "n0", "n1", "n2"))

    def carrying(client):
        states = client.column(sw.dot3adAggPortEntry(21))
        mask = lacp_bits(COLLECTING_AND_DISTRIBUTING)[0]
        return {index[0] for index, state in states.items() if state[0] & mask == mask}

    agent.converges(carrying, {n0, n1, host.index("f0"), host.index("f1")})
    agent.converges(bonds, lambda: kernel_bonds(host))
    attached = agent.column(sw.dot3adAggPortEntry(13))
    assert [attached[(port,)] for port in (n0, n1, n2)] == [near, near, 0]
    assert agent.value(sw.dot3adAggEntry(8, host.index("far"))) == octets("02:00:00:00:00:0a")
    assert sw.by_if_index(agent, sw.dot1qPortVlanEntry).keys() == {(near,)}
    host.ip("link set f1 down")
    agent.converges(lambda client: client.value(sw.dot3adAggPortEntry(13, n1)), 0)
    agent.converges(bonds, lambda: kernel_bonds(host))
    host.ip("link set n1 nomaster")
    agent.converges(bonds, lambda: kernel_bonds(host))


def test_a_bond_with_a_backup(host, agents):
    host.ip("""
        link add bond0 up type bond mode active-backup miimon 100
        link add first index 65551 type veth peer name wire1
        link add second index 16 type veth peer name wire2
        link set wire1 up
        link set wire2 up
        link set first master bond0
        link set second master bond0
    """)
    agent = agents.start(ON)
    assert agent.value(sw.dot3adAggPortListPorts(host.index("bond0"))) == b"\xc0"
    for active in ("first", "second"):
        attached = sw.dot3adAggPortEntry(13, host.index(active))
        agent.converges(lambda client, oid=attached: client.value(oid), host.index("bond0"))
        agent.converges(bonds, lambda: kernel_bonds(host))
        host.ip("link set wire1 down")
