"""What was SET in ifXTable returns to its own link. A reboot is a new namespace, with the old file.

testing/unit/test_if_saved.c has the cases that need hardware.
"""

import os
import re
import time
from pathlib import Path

import pytest

from harness import STOCK, Agents, Build, Host, mib

DISABLED = 2
DAY = 24 * 3600
#: An installation of release 1.0, whose reader and writer of the file are stock's and patch 0208's.
RELEASE_1_0 = os.environ.get("SNMPD_RELEASE_1_0")
OLDER = {
    "stock": STOCK,
    **({"1.0": Build("release 1.0", Path(RELEASE_1_0))} if RELEASE_1_0 else {}),
}


def add(host, *names):
    host.ip(f"link add name {name} type bridge" for name in names)


def aliases(agent, host):
    """The aliases that are not empty, by the name that `ip -json` gives their index."""
    names = {link["ifindex"]: link["ifname"] for link in host.ip_json("link show")}
    shown = agent.column(mib.ifAlias).items()
    return {names[index]: alias for (index,), alias in shown if alias and index in names}


def name_links(agent, host, **given):
    agent.put(*((mib.ifAlias(host.index(name)), "x", text.hex()) for name, text in given.items()))


def sees(agent, host):
    """Waits until the agent has heard of every change to the links so far."""
    mtu = agent.value(mib.ifMtu(1)) - 1
    host.ip(f"link set lo mtu {mtu}")
    agent.converges(lambda client: client.value(mib.ifMtu(1)), mtu)


def shut_down(agent):
    agent.stop()
    return agent.persistent_file.read_text()


def complaints(agent):
    return [line for line in agent.log_lines() if re.search("line |ifXTable|buffer|string", line)]


@pytest.fixture
def rebooted():
    with Host() as later, Agents(later) as agents:
        yield later, agents


def test_values_follow_their_links_to_other_indexes(host, agent, rebooted):
    given = {"a": b'"x" $ name:"b" #', "b": bytes(range(64)), "c": b"c" * 64, "lo": b"local"}
    given["é$#\\"] = b"odd name"
    host.run("ip", "link", "add", "é$#\\", "type", "bridge")
    add(host, "a", "b", "c", "quiet", "old")
    sees(agent, host)
    name_links(agent, host, old=b"renamed", **given)
    agent.put((mib.ifLinkUpDownTrapEnable(host.index("quiet")), "i", DISABLED))
    host.ip("link set old name new")
    sees(agent, host)

    later, agents = rebooted
    add(later, "old", "quiet", "stranger", "new", "c", "b", "a")
    later.run("ip", "link", "add", "é$#\\", "type", "bridge")
    agent = agents.start(persistent=shut_down(agent))
    assert aliases(agent, later) == given | {"new": b"renamed"}
    silenced = {index for index, value in agent.column(mib.ifLinkUpDownTrapEnable).items() if value}
    assert silenced == {(later.index("quiet"),)}
    assert complaints(agent) == []


def test_an_alias_waits_for_its_link_through_restarts(host, agents, rebooted):
    add(host, "late", "later")
    first = agents.start()
    name_links(first, host, late=b"one", later=b"two")

    host, agents = rebooted
    host.ip("tuntap add late mode tap")
    add(host, "stranger")
    agent = agents.start(persistent=shut_down(first))
    assert aliases(agent, host) == {}
    agent = agents.start(persistent=shut_down(agent))
    host.ip("link del late\nlink set stranger name later")
    add(host, "late")
    sees(agent, host)
    assert aliases(agent, host) == {"late": b"one", "later": b"two"}


@pytest.mark.parametrize("config", ["", "interface_fadeout 0"], ids=["fading", "gone"])
def test_a_deleted_links_alias_is_kept_unless_another_takes_its_name(host, agents, config):
    add(host, "guest", "ppp0")
    agent = agents.start(config)
    name_links(agent, host, guest=b"stopped first", ppp0=b"last customer")
    host.ip("link del guest\nlink del ppp0")
    add(host, "ppp0")
    sees(agent, host)
    assert aliases(agent, host) == {}
    saved = shut_down(agent)
    add(host, "guest")
    assert aliases(agents.start(persistent=saved), host) == {"guest": b"stopped first"}


def test_an_alias_waits_for_30_days(host, agents):
    since = {days: int(time.time()) - days * DAY for days in (29, 31)}
    saved = "".join(
        f'ifXTable .1 14:0 $ name:"br{days}" kind:"bridge" absent:{since[days]} 18:"x"\n'
        for days in since
    )
    saved = shut_down(agents.start(persistent=saved))
    assert re.findall(r"absent:(\d+)", saved) == [str(since[29])]
    add(host, "br29", "br31")
    assert aliases(agents.start(persistent=saved), host) == {"br29": b"x"}


def test_sighup_moves_no_alias_after_a_rename(host, agents):
    add(host, "a", "b", "c")
    agent = agents.start()
    name_links(agent, host, a=b"first", c=b"saved")
    agent = agents.start(persistent=shut_down(agent))
    name_links(agent, host, c=b"newer")
    agent.get(mib.ifAlias(1))
    host.ip("link set dev a name was-a\nlink set dev b name a")
    sees(agent, host)
    agent.reload()
    assert aliases(agent, host) == {"was-a": b"first", "c": b"newer"}


def test_an_excluded_link_keeps_its_alias(host, agents):
    add(host, "a", "b")
    agent = agents.start()
    name_links(agent, host, a=b"one", b=b"two")
    agent.reload("netlinkExclude name a x*")
    host.ip("link set dev b name x1\nlink set x1 name x2")
    sees(agent, host)
    assert aliases(agent, host) == {}
    agent = agents.start("netlinkExclude name a x*", persistent=shut_down(agent))
    host.ip("link set x2 name c")
    sees(agent, host)
    assert aliases(agent, host) == {"c": b"two"}
    agent.reload("")
    assert aliases(agent, host) == {"a": b"one", "c": b"two"}


def test_a_cleared_alias_stays_cleared(host, agents):
    agent = agents.start(persistent='ifXTable .1 14:0 18:"local" $ name:"lo"\n')
    assert aliases(agent, host) == {"lo": b"local"}
    agent.put((mib.ifAlias(1), "s", ""))
    assert aliases(agents.start(persistent=shut_down(agent)), host) == {}


def test_a_set_and_many_waiting_aliases_outlast_a_crash(host, agents):
    names = [f"br{number}" for number in range(400)]
    lines = (f'ifXTable .1 14:0 $ name:"{name}" kind:"bridge" 18:0x{"2d" * 64}\n' for name in names)
    agent = agents.start(persistent="".join(lines))
    agent.put((mib.ifAlias(1), "s", "local"))
    agent.get(mib.ifAlias(1))  # The file is written between the two answers.
    saved = agent.persistent_file.read_text()
    agent.kill()
    assert sorted(re.findall(r'name:"(br\d+)"', saved)) == sorted(names)
    assert aliases(agents.start(persistent=saved), host) == {"lo": b"local"}


@pytest.mark.parametrize("older", OLDER)
def test_older_agents_read_the_file_and_theirs_is_read(host, agents, older):
    add(host, "a", "long", "gone")
    agent = agents.start()
    name_links(agent, host, lo=b"local", a=b"to $ core", long=b"-" * 64, gone=b"absent")
    agent.put((mib.ifLinkUpDownTrapEnable(1), "i", DISABLED))
    reused = host.index("gone")
    host.ip("link del gone")
    sees(agent, host)
    saved = shut_down(agent)
    host.ip(f"link add stranger index {reused} type bridge")

    for options in ({"build": OLDER[older]}, {}):
        agent = agents.start(persistent=saved, **options)
        assert aliases(agent, host) == {"lo": b"local", "a": b"to $ core", "long": b"-" * 63}
        assert agent.value(mib.ifLinkUpDownTrapEnable(1)) == DISABLED
        saved = shut_down(agent)
        assert complaints(agent) == []
    assert 'name:"a" kind:"bridge"' in saved


def test_a_run_without_the_mirror_loses_and_moves_nothing(host, agent, rebooted):
    add(host, "a", "long", "cleared", "away", "late")
    sees(agent, host)
    name_links(agent, host, a=b"old", long=b"-" * 64, cleared=b"x", away=b"absent", late=b"first")

    host, agents = rebooted
    add(host, "stranger", "cleared", "long", "a")
    polling = agents.start("netlinkMirror no", persistent=shut_down(agent))
    assert aliases(polling, host) == {"a": b"old", "long": b"-" * 64, "cleared": b"x"}
    add(host, "late")
    polling.converges(lambda client: client.value(mib.ifName(host.index("late"))), b"late")
    name_links(polling, host, a=b"new", cleared=b"", late=b"second", lo=b"local")
    polling.reload()
    saved = shut_down(polling)
    assert complaints(polling) == []

    host.ip("link del dev a\nlink del dev late")
    add(host, "away", "late", "a")
    assert aliases(agents.start(persistent=saved), host) == {
        "a": b"new",
        "long": b"-" * 64,
        "away": b"absent",
        "late": b"second",
        "lo": b"local",
    }


@pytest.mark.parametrize("config", ["", "netlinkMirror no"], ids=["mirror", "loaders"])
def test_a_bad_line_names_its_fault_and_sets_nothing(host, agents, config):
    faults = {
        'lo 18:"x" $': "ifIndex",
        '.1 18:"x"': "lacks the $",
        '.1 18:"x" 14:7 $': "ifLinkUpDownTrapEnable",
        ".1 18:0x414 $": "ifAlias",
        f'.1 18:"{"x" * 65}" $': "ifAlias",
        '.1 18:"x" 16:1 $': "columns 14 and 18",
        '.1 18:"x" $ lo': "NAME:VALUE",
        '.1 18:"x" $ kind:"tun"': "lacks the link's name",
        f'.1 18:"x" $ name:"{"n" * 16}"': "the name",
        '.1 18:"x" $ name:"lo" mac:0x00': "the address",
        '.1 18:"x" $ name:"lo" absent:soon': "absence",
    }
    agent = agents.start(config, persistent="".join(f"ifXTable {line}\n" for line in faults))
    assert aliases(agent, host) == {}
    for number, fault in enumerate(faults.values(), 1):
        [error] = agent.log_lines(f"{agent.persistent_file}: line {number}: ")
        assert fault in error
