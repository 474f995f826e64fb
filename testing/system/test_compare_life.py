"""Both agents watch one host over time, and settle on the same rows.

Stock drops a deleted link's row at once if its status had lasted for `interface_fadeout`, and else
keeps it that long. So that no result hangs on the machine's speed, each life makes its links
either all older than the fade-out or all younger.
"""

import itertools
import time

import pytest

from churn.background import stopped
from compare import walk
from compare.walks import differences
from harness import STOCK, Host, Value, mib, wait_until
from harness.waiting import attempts
from system.pair import Pair, assert_none

pytestmark = [pytest.mark.compare, pytest.mark.long]

SHORT, ENDLESS = 2, 86400
NAMES = (mib.ifDescr, mib.ifName)
STATE = (mib.ifAdminStatus, mib.ifOperStatus, mib.ifType, mib.ifMtu, mib.ifPhysAddress)
DOWN = 2


def add(name, peer=None):
    peer = peer or f"{name}p"
    return f"link add {name} type veth peer name {peer}\nlink set {peer} up\nlink set {name} up\n"


def rename(old, new):
    return f"link set {old} down\nlink set {old} name {new}\nlink set {new} up\n"


AT_BIRTH = add("vm0") + add("vm1") + add("wan0") + add("lan0")
LIFE = {
    "a link is added": add("vm2"),
    "two restart": "link del vm0\nlink del vm2\n" + add("vm0") + add("vm2"),
    "one restarts again, and one goes down": "link del vm0\n" + add("vm0") + "link set vm1 down",
    "the one that is down is deleted": "link del vm1",
    "one is made anew under a passing name": (
        "link del wan0\n" + add("tmp0", "wan0p") + rename("tmp0", "wan0")
    ),
    "one is renamed": rename("lan0", "old0"),
    "the renamed one is deleted": "link del old0",
}


@pytest.fixture
def host():
    with Host(ipv6=False) as fresh:
        fresh.ip(AT_BIRTH)
        yield fresh


def rows(client):
    return walk(client, [mib.ifNumber, *NAMES, *STATE, mib.hrNetworkIfIndex])


def indexes_of(client, name):
    return [index[0] for index, its in client.column(mib.ifName).items() if its == name.encode()]


class Witnesses(Pair):
    def __init__(self, host, agents, fadeout, replace_old="no"):
        super().__init__(
            host, agents, f"interface_fadeout {fadeout}\ninterface_replace_old {replace_old}"
        )
        self.fadeout = fadeout
        self.renamed = {}
        self._marks = itertools.count(2000)
        self.see("")

    def _has_carrier(self):
        links = self.host.ip_json("link show")
        return all((one["operstate"] == "UP") == ("LOWER_UP" in one["flags"]) for one in links[1:])

    def see(self, script):
        """Run a script between two of stock's reloads, and wait until both have seen all of it."""
        before = {link.if_index: link.name for link in self.host.links()}
        with stopped(self.stock):
            self.host.ip(script)
            wait_until(self._has_carrier, "the kernel to note the carrier")
        for link in self.host.links():
            if before.get(link.if_index, link.name) != link.name:
                self.renamed[link.if_index] = link.name
        # Events come in order, so one more change tells when the mirror has had the others.
        self.host.ip(f"link set lo mtu {(mark := next(self._marks))}")
        self.patched.converges(lambda client: client.value(mib.ifMtu(1)), mark)
        self.reload()
        assert self.stock.value(mib.ifMtu(1)) == mark

    def grow_old(self):
        def is_old(agent):
            changed = max(agent.column(mib.ifLastChange).values())
            return agent.value(mib.sysUpTime(0)) - changed > 100 * self.fadeout

        wait_until(lambda: is_old(self.stock) and is_old(self.patched), "the links to age")

    def stock_rows(self):
        """With the one listed difference: ifName follows a rename, and before 5.9.2 ifDescr."""
        found = rows(self.stock)
        stale = NAMES if STOCK.version < (5, 9, 2) else [mib.ifName]
        for column, (index, name) in itertools.product(stale, self.renamed.items()):
            if column(index) in found:
                found[column(index)] = Value("STRING", name.encode())
        return found

    def differences(self):
        return differences(self.stock_rows(), rows(self.patched))


@pytest.mark.parametrize("replace_old", ["no", "yes"])
def test_links_that_outlived_the_fade_out_leave_at_once(host, agents, replace_old):
    both = Witnesses(host, agents, SHORT, replace_old)
    for event, script in LIFE.items():
        both.grow_old()
        print(event)
        both.see(script)
        assert_none(both.differences())
        assert both.stock.value(mib.ifNumber(0)) == len(host.links()), event


@pytest.mark.parametrize(("replace_old", "generations"), [("no", 3), ("yes", 1)])
def test_younger_links_linger_unless_they_are_replaced(host, agents, replace_old, generations):
    both = Witnesses(host, agents, ENDLESS, replace_old)
    for event, script in LIFE.items():
        print(event)
        both.see(script)
        assert_none(both.differences())
    assert len(indexes_of(both.patched, "vm0")) == generations
    assert len(indexes_of(both.patched, "vm1")) == 1


def test_a_rename_that_stock_sees_replaces_the_old_row_too(host, agents):
    """Stock also has one wan0, but it is the deleted one: the live link stays tmp0 there."""
    both = Witnesses(host, agents, ENDLESS, "yes")
    deleted = host.index("wan0")
    both.see("link del wan0\n" + add("tmp0", "wan0p"))
    assert_none(both.differences())
    both.see(rename("tmp0", "wan0"))
    assert indexes_of(both.stock, "wan0") == [deleted]
    assert indexes_of(both.patched, "wan0") == [host.index("wan0")]


def test_a_young_link_fades_from_its_deletion_on(host, agents):
    both = Witnesses(host, agents, 4 * SHORT)
    # A round that the machine was too slow for shows nothing, and is done again.
    for _ in attempts(20 * both.fadeout):
        born = time.monotonic()
        both.see(add("brief0"))
        status = mib.ifOperStatus(host.index("brief0"))
        time.sleep(SHORT)
        deleted = time.monotonic()
        both.see("link del brief0")
        lingering = rows(both.patched), both.stock_rows()
        if time.monotonic() - born < both.fadeout:
            break
    else:
        pytest.fail(f"no round took less than {both.fadeout} s")
    assert lingering[0] == lingering[1]
    assert lingering[0][status].value == DOWN

    both.patched.converges(lambda client: client.value(status), None, 10 * both.fadeout)
    assert time.monotonic() - deleted > both.fadeout - 1
    wait_until(lambda: not both.differences(), "stock to drop the row too")
