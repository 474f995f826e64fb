"""Random SETs among split registrations, cache controls and SIGHUPs.

Whenever the agent accepts a SET, `ip` makes the changes that it names on a twin host. The two
kernels must stay equal, so a refused SET may change nothing, and an accepted one nothing else.
"""

import random
from collections import Counter
from typing import NamedTuple

import pytest

from compare.addresses import inet_address
from harness import ADDRESSES, LINKS, NEIGHBOURS, ROUTES, Host, mib
from system.pair import MODES
from system.setting import (
    CREATE_AND_GO,
    CREATE_AND_WAIT,
    DESTROY,
    DISABLED,
    DOWN,
    EMPTY,
    ENABLED,
    SPOILER,
    SPOILER_CONFIG,
    UP,
    address,
    assert_same_kernel,
    attempt,
    nsCacheEnabled,
    route,
    route_index,
)

STEPS = 32
INDEXES = {"up0": 3, "up1": 5}
NET = "20.0.2.0/24"
# Each link keeps an IPv4 address that no SET names: with its last, Linux drops all its routes.
FURNITURE = f"""
    link set up0 up
    link set up1 up
    addr add 100.64.0.1/32 dev up0
    addr add 100.64.0.2/32 dev up1
    addr add 192.0.2.1/24 dev up0
    addr add 192.0.2.5/24 dev up0
    addr add 198.51.100.1/24 dev up1 label up1:1
    addr add 2001:db8::1/64 dev up0 nodad
    addr add 2001:db8:1::1/56 dev up1 nodad
    route add {NET} dev up0 metric 2
    route add {NET} dev up1 metric 3
    route add {NET} via 192.0.2.2 metric 4
    route add {NET} via 192.0.2.2 metric 5 mtu 1400
    route add {NET} via 192.0.2.2 metric 4 tos 0x10
    route add {NET} via 198.51.100.2 metric 6 src 198.51.100.1
    route add 20.0.3.0/24 nexthop via 192.0.2.2 nexthop via 198.51.100.2
    route add 2001:db8:9::/48 via 2001:db8::2
    neigh replace 192.0.2.2 lladdr 02:00:00:00:00:02 dev up0
"""
# With the link that they go on, and the prefix length that the agent gives them.
NEW_ADDRESSES = [
    ("10.0.0.1", "up0", 8),
    ("172.16.0.1", "up1", 16),
    ("198.51.100.9", "up1", 24),
    ("2001:db8:2::1", "up0", 64),
]
GATEWAYS = [(None, "up0"), (None, "up1"), ("192.0.2.3", "up0"), ("198.51.100.3", "up1")]
NEIGHBOUR = (INDEXES["up0"], inet_address("192.0.2.2"))
CACHED = [mib.ifTable, mib.ipAddressTable, mib.inetCidrRouteTable, mib.ipNetToPhysicalTable]

# Each takes over a column or an instance that the checks do not read.
SPLITS = [
    f"override {mib.ipAddressOrigin(inet_address('192.0.2.1'))} integer 2",
    f"override {mib.ipAddressStorageType(inet_address('192.0.2.5'))} integer 2",
    f"override {mib.inetCidrRouteProto(route_index(NET, '192.0.2.2'))} integer 2",
    f"override {mib.ifType(3)} integer 6",
    f"override {mib.ifHighSpeed(3)} uinteger 10",
    f"pass {mib.ipAddressStatus} /bin/true",
    f"pass {mib.inetCidrRouteAge} /bin/true",
    f"pass {mib.ifConnectorPresent} /bin/true",
    f"pass {mib.ipNetToPhysicalState} /bin/true",
]
INVALID = [
    [(mib.ifAdminStatus(99), "i", DOWN)],
    [(mib.ifAdminStatus(1), "s", "down")],
    [(mib.ifAlias(1), "s", "x" * 65)],
    [(mib.ifMtu(3), "i", 1400)],
    [(mib.ipRouteType("20.0.2.0"), "i", 2)],
    [(mib.ipNetToPhysicalRowStatus(*NEIGHBOUR), "i", DESTROY)],
    address("10.9.0.1", CREATE_AND_GO, 99),
    address("10.9.0.2", CREATE_AND_WAIT, 3),
    address("10.9.0.3", DESTROY, 3),
    route("20.9.0.0/16", "203.0.113.1", CREATE_AND_GO),
    route("2001:db8:8::/48", "2001:db8::2", CREATE_AND_GO),
]


class Part(NamedTuple):
    """Varbinds for one row, and what they mean."""

    kind: str
    assignments: list
    command: str = ""


# The order in which the twin applies the parts of one SET.
CHANGES = ["new address", "new route", "old route", "old address", "link"]


class Parts:
    """Makes up the parts of a SET, for the host as it is now."""

    def __init__(self, chance, host):
        self.chance = chance
        self.host = host

    def new_address(self):
        text, link, length = self.chance.choice(NEW_ADDRESSES)
        row = address(text, CREATE_AND_GO, INDEXES[link])
        return Part("new address", row, f"addr add {text}/{length} dev {link}")

    def old_address(self):
        names = {index: name for name, index in INDEXES.items()}
        found = [a for a in self.host.addresses() if a.if_index in names and a.prefix_length != 32]
        if not found:
            return self.new_address()
        text, length, index = self.chance.choice(sorted(found))
        # Naming the link too is valid, and may put the row into two registrations.
        row = address(text, DESTROY, self.chance.choice([None, None, index]))
        return Part("old address", row, f"addr del {text}/{length} dev {names[index]}")

    def new_route(self):
        prefix = self.chance.choice([NET, "20.0.4.0/24"])
        gateway, link = self.chance.choice(GATEWAYS)
        metric = self.chance.choice([None, 1, 9])
        via = f"via {gateway}" if gateway else ""
        row = route(prefix, gateway, CREATE_AND_GO, INDEXES[link], metric)
        return Part(
            "new route", row, f"route prepend {prefix} {via} dev {link} metric {metric or 0}"
        )

    def old_route(self):
        shown = {}
        for entry in self.host.ip_json("-4 route show root 20.0.0.0/8"):
            hop = entry.get("nexthops", [entry])[0]
            (row,) = route(entry["dst"], hop.get("gateway"), DESTROY, INDEXES[hop["dev"]])
            shown.setdefault(row, entry)
        if not shown:
            return self.new_route()
        row, entry = self.chance.choice([*shown.items()])
        words = {"tos": "tos", "via": "gateway", "dev": "dev", "metric": "metric", "scope": "scope"}
        details = " ".join(f"{word} {entry[key]}" for word, key in words.items() if key in entry)
        if "nexthops" in entry:
            return Part("invalid", [row])
        return Part("old route", [row], f"route del {entry['dst']} {details}")

    def link(self):
        name = self.chance.choice([*INDEXES])
        status, word = self.chance.choice([(UP, "up"), (DOWN, "down")])
        return Part(
            "link", [(mib.ifAdminStatus(INDEXES[name]), "i", status)], f"link set {name} {word}"
        )

    def alias(self):
        index = self.chance.choice([*INDEXES.values()])
        return Part("alias", [(mib.ifAlias(index), "s", f"alias {self.chance.randrange(1000)}")])

    def cache(self):
        table = self.chance.choice(CACHED)
        controls = [
            (mib.nsCacheStatus(table), "i", EMPTY),
            (mib.nsCacheStatus(table), "i", self.chance.choice([EMPTY, ENABLED, DISABLED])),
            (mib.nsCacheTimeout(table), "i", self.chance.choice([0, 1, 60])),
            (nsCacheEnabled, "i", self.chance.choice([1, 2])),
        ]
        return Part("cache", [self.chance.choice(controls)])

    def invalid(self):
        return Part("invalid", self.chance.choice([SPOILER, self.chance.choice(INVALID)]))

    def mixture(self):
        valid = [self.new_address, self.old_address, self.new_route, self.old_route]
        makers = self.chance.choices(
            [*valid, self.link, self.alias, self.cache], k=self.chance.choice([1, 2, 2, 4])
        )
        if self.chance.random() < 0.3:
            makers.append(self.invalid)
        # An instance is named once in a SET.
        return [*{part.assignments[0][0]: part for part in (make() for make in makers)}.values()]


def reload_caches(agent):
    """The loaders see a change only when they read the kernel again."""
    controls = [(mib.nsCacheStatus(t), "i", status) for t in CACHED for status in (ENABLED, EMPTY)]
    agent.put((nsCacheEnabled, "i", 1), *controls)


@pytest.fixture
def twin(host):
    with Host() as second:
        for each in (host, second):
            each.sysctl("net/ipv6/conf/default/addr_gen_mode", 1)
            for n in range(2):
                each.ip(f"link add up{n} type veth peer name wire{n}\nlink set wire{n} up")
            each.ip(FURNITURE)
        yield second


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", range(2))
def test_each_set_changes_what_it_names_or_nothing(host, twin, agents, mode, seed):
    chance = random.Random(f"{mode} {seed}")
    parts = Parts(chance, host)
    config = MODES[mode] + SPOILER_CONFIG
    agent = agents.start(config)
    aliases = agent.column(mib.ifAlias)
    done = Counter()

    def tables(client):
        if mode == "loaders":
            reload_caches(client)
        views = (LINKS, ADDRESSES, ROUTES, NEIGHBOURS)
        return *(view(client) for view in views), client.column(mib.ifAlias)

    def kernel():
        return host.links(), host.addresses(), host.routes(), host.neighbours(), aliases

    for step in range(STEPS):
        if step % 8 == 7:
            for each in (host, twin):
                each.ip(FURNITURE, check=False)
            # A table stays split once it has been, so the lines come a few at a time.
            splits = chance.sample(SPLITS, chance.randrange(step // 8 + 2))
            print("SIGHUP with", splits)
            agent.reload(config + "\n".join(splits))
            agent.converges(tables, to=kernel)

        mixture = parts.mixture()
        assignments = [assignment for part in mixture for assignment in part.assignments]
        chance.shuffle(assignments)
        status = attempt(agent, assignments)
        print(step, status, [(mib.name(oid), value) for oid, _, value in assignments])
        if status == "noError":
            assert "invalid" not in [part.kind for part in mixture]
            twin.ip(part.command for kind in CHANGES for part in mixture if part.kind == kind)
            for oid, _, value in assignments:
                if oid.within(mib.ifAlias):
                    aliases[oid[-1:]] = value.encode()
            done.update(part.kind for part in mixture)
        assert_same_kernel(host, twin)
        agent.converges(tables, to=kernel)

    # An agent that refused everything would have passed so far.
    assert sum(done[kind] for kind in CHANGES) >= 5, done
