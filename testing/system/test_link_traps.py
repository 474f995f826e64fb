"""`netlinkLinkTraps`, against a real snmptrapd."""

import collections
import time

import pytest

from churn import health, scripts
from churn.background import Churn, stopped
from churn.receiver import LINK_DOWN, LINK_UP, Receiver, snmpTrapOID
from harness import Host, Value, mib, wait_until

ENGINE = "0x8000000001020304"
SECRETS = "SHA auth-secret AES priv-secret"
V3 = "-v3 -l authPriv -a SHA -A auth-secret -x AES -X priv-secret"
ENABLED, DISABLED = 1, 2
UP, DOWN = 1, 2
#: Longer than the interval at which stock's ifTable notices changes and sends its own traps.
STOCK_POLL_SECONDS = 3.5


@pytest.fixture
def host():
    with Host(ipv6=False) as fresh:
        for name in ("link0", "marker"):
            fresh.ip(f"link add {name} type ifb\nlink set {name} up")
        yield fresh


@pytest.fixture
def receiver(host, tmp_path):
    users = f"createUser -e {ENGINE} trapper {SECRETS}\ncreateUser informer {SECRETS}"
    with Receiver(host, tmp_path, users) as listening:
        yield listening


@pytest.fixture
def start(agents, receiver):
    def with_sink(setting="yes", **options):
        sink = f"trap2sink {receiver.address} public"
        return agents.start(f"{sink}\nnetlinkLinkTraps {setting}", **options)

    return with_sink


def arrive(receiver, link, traps):
    wait_until(lambda: len(receiver.traps_of(link)) >= len(traps), f"{len(traps)} traps")
    assert receiver.traps_of(link) == traps


def drain(host, receiver):
    """Once a later change has been reported, no trap for an earlier one is still to come."""
    marker = host.index("marker")
    seen = len(receiver.traps_of(marker))
    host.ip(f"link set marker {'up' if seen % 2 else 'down'}")
    wait_until(lambda: len(receiver.traps_of(marker)) > seen, "the marker's trap")


def add_up_links(host, count):
    host.ip([*scripts.links(count), f"link set group {scripts.GROUP} up"])
    return {link.if_index for link in host.links() if link.name.startswith("x")}


@pytest.mark.parametrize(
    ("sink", "envelope"),
    [
        ("trapsink {} public", "TRAP, SNMP v1"),
        ("trap2sink {} public", "TRAP2, SNMP v2c"),
        ("informsink {} public", "INFORM, SNMP v2c"),
        (f"trapsess {V3} -u trapper -e {ENGINE} {{}}", "TRAP2, SNMP v3, user trapper"),
        (f"trapsess -Ci {V3} -u informer {{}}", "INFORM, SNMP v3, user informer"),
    ],
    ids=["v1", "v2c", "v2c-inform", "v3", "v3-inform"],
)
def test_each_kind_of_sink_gets_the_standard_varbinds(host, agents, receiver, sink, envelope):
    agents.start(f"{sink.format(receiver.address)}\nnetlinkLinkTraps yes")
    link = host.index("link0")
    host.ip("link set link0 down")
    arrive(receiver, link, [LINK_DOWN])
    host.ip("link set link0 up")
    arrive(receiver, link, [LINK_DOWN, LINK_UP])

    for notification, status in zip(receiver.link_traps(), (DOWN, UP), strict=True):
        assert notification.envelope.startswith(envelope)
        varbinds = notification.varbinds
        if "v1" not in envelope:
            assert [oid for oid, _ in varbinds[:2]] == [mib.sysUpTime(0), snmpTrapOID]
            varbinds = varbinds[2:]
        assert varbinds[:3] == [
            (mib.ifIndex(link), Value("INTEGER", link)),
            (mib.ifAdminStatus(link), Value("INTEGER", status)),
            (mib.ifOperStatus(link), Value("INTEGER", status)),
        ]


def test_lost_carrier_leaves_the_administrative_status_up(host, start, receiver):
    host.add_uplink()
    wait_until(lambda: all(link.oper_up for link in host.links()), "carrier")
    start()
    link = host.index("up0")
    host.ip("link set wire0 down")
    arrive(receiver, link, [LINK_DOWN])
    (notification,) = (one for one in receiver.link_traps() if one.link == link)
    values = {oid: value.value for oid, value in notification.varbinds}
    assert (values[mib.ifAdminStatus(link)], values[mib.ifOperStatus(link)]) == (UP, DOWN)


def test_a_flap_shorter_than_any_poll_is_reported(host, start, receiver):
    start()
    host.ip("link set link0 down\nlink set link0 up")
    arrive(receiver, host.index("link0"), [LINK_DOWN, LINK_UP])


def test_a_deleted_link_goes_down_once(host, start, receiver):
    start()
    link = host.index("link0")
    host.ip("link del link0")
    drain(host, receiver)
    assert receiver.traps_of(link) == [LINK_DOWN]


def test_nothing_is_sent_without_a_change_of_state(host, start, receiver):
    agent = start()
    host.ip("""
        link add down0 type ifb
        link set down0 name down1
        link del down1
        link set link0 mtu 1400 promisc on alias changed
    """)
    agent.reload()
    drain(host, receiver)
    assert [one.link for one in receiver.link_traps()] == [host.index("marker")]


@pytest.mark.parametrize("config", ["", "netlinkLinkTraps no"], ids=["default", "no"])
def test_off_unless_asked_for(host, agents, receiver, config):
    sink = f"trap2sink {receiver.address} public\n"
    agent, link = agents.start(sink + config), host.index("link0")
    host.ip("link set link0 down")
    agent.converges(lambda client: client.value(mib.ifOperStatus(link)), DOWN)
    agent.reload(sink + "netlinkLinkTraps yes")
    drain(host, receiver)
    assert receiver.traps_of(link) == []


def test_an_unset_trap_enable_stays_out_of_walks_and_disabled_silences(host, start, receiver):
    agent, link = start(), host.index("link0")
    assert agent.column(mib.ifLinkUpDownTrapEnable) == {}
    agent.put((mib.ifLinkUpDownTrapEnable(link), "i", DISABLED))
    host.ip("link set link0 down")
    drain(host, receiver)
    assert receiver.traps_of(link) == []
    assert agent.column(mib.ifLinkUpDownTrapEnable) == {(link,): DISABLED}


@pytest.mark.parametrize("setting", ["yes", "no"])
def test_an_enabled_link_gets_one_trap_from_us_or_from_if_table(host, start, receiver, setting):
    agent, link = start(setting), host.index("link0")
    agent.put((mib.ifLinkUpDownTrapEnable(link), "i", ENABLED))
    host.ip("link set link0 down")
    arrive(receiver, link, [LINK_DOWN])
    time.sleep(STOCK_POLL_SECONDS)
    assert receiver.traps_of(link) == [LINK_DOWN]


def test_a_change_lost_in_an_overrun_is_still_reported(host, start, receiver, shim):
    shim.set("small-buffers")
    agent = start(env=shim.env)
    with stopped(agent):
        host.ip([*(f"link set marker mtu {1300 + n}" for n in range(200)), "link set link0 down"])
    arrive(receiver, host.index("link0"), [LINK_DOWN])
    assert health.total(agent, mib.mirrorStoreOverruns)


@pytest.mark.parametrize(("setting", "rate", "count"), [("yes", 1000, 1000), ("100", 100, 150)])
def test_links_that_fail_together_get_one_trap_each_at_the_set_pace(
    host, start, receiver, setting, rate, count
):
    links = add_up_links(host, count)
    agent = start(setting)
    before = agent.value(mib.sysUpTime(0))
    host.ip(f"link set group {scripts.GROUP} down")
    assert agent.value(mib.ifName(1)) == b"lo"
    wait_until(lambda: len(receiver.link_traps()) >= count, "a trap for each link")
    # A busy machine can only make this longer. A first burst of a fifth of a second is allowed.
    assert (agent.value(mib.sysUpTime(0)) - before) / 100 >= count / rate - 0.2
    drain(host, receiver)
    sent = collections.Counter((one.link, one.trap) for one in receiver.link_traps()[:-1])
    assert sent == {(link, LINK_DOWN): 1 for link in links}


def test_a_flapping_link_starves_no_other_and_its_last_state_goes_out(host, start, receiver):
    links, flapper = add_up_links(host, 10), host.index("link0")
    start("20")
    flaps = 50
    with Churn(host, ["link set link0 down", "link set link0 up"] * flaps) as churn:
        wait_until(lambda: churn.lasted(5), "a backlog")
        host.ip(f"link set group {scripts.GROUP} down")
        wait_until(lambda: links <= {one.link for one in receiver.link_traps()}, "the other links")
    host.ip("link set link0 down")
    drain(host, receiver)
    drain(host, receiver)
    traps = receiver.traps_of(flapper)
    assert traps[-1] == LINK_DOWN
    assert len(traps) < churn.rounds * flaps
