"""The pollers that the manual names keep what the agent serves."""

from pathlib import Path

import pytest

from harness import STOCK, indexes, wait_until
from system import pollers
from system import switches as sw

MANUAL = Path(__file__).parents[2] / "docs" / "bridges.md"
#: What Debian's snmpd.conf grants and claims.
DEBIAN = """\
sysServices 72
view systemonly included .1.3.6.1.2.1.1
view systemonly included .1.3.6.1.2.1.25.1
rocommunity public default -V systemonly
"""


@pytest.mark.parametrize("numbering", ["", indexes.ON], ids=["kernel", "lasting"])
def test_netdisco_stores_every_address_with_the_manuals_lines(host, agents, tmp_path, numbering):
    host.ip("link add br0 up type bridge\nlink add br1 index 70000 up type bridge")
    masters = {"tap0": "br0", "tap1": "br0", "tap2": "br1"}
    taps = {name: sw.add_tap(host, name, master) for name, master in masters.items()}
    sw.wait_for_forwarding(host)
    wanted = {sw.station(number): f"tap{number % 3}" for number in range(23)}
    for number, (address, port) in enumerate(wanted.items()):
        sw.speak(taps[port], address, vlan=number % 2 * 100)

    env = indexes.remember(tmp_path, indexes.reversed_order(host))
    agent = agents.start(numbering + MANUAL.read_text().split("```")[1], access=DEBIAN, env=env)
    assert pollers.netdisco_addresses(agent) == {
        (address, sw.NO_VLAN): port for address, port in wanted.items()
    }


@pytest.mark.parametrize("detail", ["routes", "allTables"])
def test_librenms_keeps_every_route_that_it_keeps_of_stock(host, agents, tmp_path, detail):
    host.add_uplink()
    host.ip("""
        route add default via 192.0.2.2
        route add 10.1.0.0/16 nexthop via 192.0.2.2 nexthop via 192.0.2.3
        route add blackhole 10.2.0.0/16
        route add 2001:db8:1::/48 via 2001:db8::2
        route add 2001:db8:2::/48 dev up0 table 100
    """)
    wait_until(lambda: len(host.ip_json("-6 route show table local")) == 6, "the local routes")
    kept = pollers.librenms_routes(agents.start(build=STOCK))
    assert len(kept) == 13
    assert pollers.librenms_routes(agents.start(f"netlinkDetail {detail}")) > kept

    env = indexes.remember(tmp_path, {"veth/up0": 70})
    lasting = agents.start(f"{indexes.ON}netlinkDetail {detail}", env=env)
    up0 = host.index("up0")
    assert pollers.librenms_routes(lasting) > {
        route._replace(if_index=70) if route.if_index == up0 else route for route in kept
    }
