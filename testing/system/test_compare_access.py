"""Access control is exactly stock's: the same requests and views give the same answers."""

import bisect
import random

import pytest

from compare import walk
from harness import Agent, Agents, Host, Oid, SnmpError, mib
from harness.agent import OPEN_ACCESS
from system.hosts import furnish
from system.pair import MODES, Pair, reload_table

pytestmark = [pytest.mark.compare, pytest.mark.xdist_group("access")]

EVERYTHING = Oid(".1.3")
TABLES = [
    mib.ifTable,
    mib.ipAddrTable,
    mib.ipRouteTable,
    mib.ipNetToMediaTable,
    mib.ipCidrRouteTable,
    mib.inetCidrRouteTable,
    mib.ipAddressPrefixTable,
    mib.ipAddressTable,
    mib.ipNetToPhysicalTable,
    mib.ifXTable,
]
ALL = [f"included {table}" for table in TABLES]


def any_column(table, *index):
    """A subtree and a mask that match one row, or the rows that start so, in every column."""
    subtree = table(1, 0, *index)
    bits = "1" * (len(table) + 1) + "0" + "1" * (len(subtree) - len(table) - 2)
    bits += "1" * (-len(bits) % 8)
    return f"{subtree} {int(bits, 2).to_bytes(len(bits) // 8).hex(':')}"


VIEWS = {
    "tables": ALL,
    "columns": [
        *ALL,
        *(f"excluded {column}" for column in (mib.ifIndex, mib.ifMtu, mib.ifSpeed, mib.ifSpecific)),
        *(f"excluded {column}" for column in (mib.ifHCInOctets, mib.ipAddressType, mib.ifName)),
        f"excluded {mib.inetCidrRouteIfIndex}",
    ],
    "instances": [
        *ALL,
        *(f"excluded {mib.ifDescr(index)}" for index in (1, 3, 4, 9)),
        f"excluded {mib.ifHCInOctets(2)}",
        f"excluded {mib.ipAdEntIfIndex('10.0.2.1')}",
        f"excluded {mib.ipAddressIfIndex('1.4.10.0')}",
        f"excluded {mib.ipRouteNextHop('172.16.1.0')}",
    ],
    "rows": [
        *ALL,
        *(f"excluded {any_column(mib.ifTable, index)}" for index in (1, 4, 5)),
        f"excluded {any_column(mib.ifXTable, 9)}",
        f"excluded {any_column(mib.ipAddrTable, '10.0.1.1')}",
        f"excluded {any_column(mib.ipAddressTable, '1.4.10.0.2')}",
        f"excluded {any_column(mib.ipCidrRouteTable, '172.16')}",
        f"excluded {any_column(mib.inetCidrRouteTable, '1.4.172.16.1')}",
        f"excluded {any_column(mib.ipNetToMediaTable, 3)}",
    ],
    "customer": [
        f"included {any_column(mib.ifTable, 3)}",
        f"included {any_column(mib.ifXTable, 3)}",
        f"included {any_column(mib.ipAddressTable, '1.4.10.0.0.1')}",
        f"included {mib.inetCidrRouteType('1.4.172.16.0.0')}",
    ],
    "nested": [
        *ALL,
        f"excluded {mib.ifTable(1)}",
        f"included {mib.ifDescr}",
        f"excluded {mib.ifDescr(2)}",
        f"included {mib.ifOperStatus(5)}",
        f"excluded {mib.ipAddressTable(1)}",
        f"included {mib.ipAddressPrefix('1.4.10.0.3.1')}",
    ],
    "nothing": [f"included {mib.ifDescr(99)}"],
}
PASSWORDS = ["-aSHA", "-Aauthentic", "-xAES", "-Xconfidential"]
VERSIONS = {
    "v1": lambda view: ["-v1", f"-c{view}"],
    "v2c": lambda view: ["-v2c", f"-c{view}"],
    "v3": lambda view: ["-v3", f"-u{view}", "-lauthPriv", *PASSWORDS],
}


def access():
    """A community and a user for each view, named after it."""
    lines = [OPEN_ACCESS, "engineID compared", "maxGetbulkResponses -1"]
    for name, entries in VIEWS.items():
        lines += [f"view {name} {entry}" for entry in entries]
        lines += [f"group {name} {model} {name}" for model in ("v1", "v2c", "usm")]
        lines += [
            f"com2secunix {name} default {name}",
            f"createUser {name} SHA authentic AES confidential",
            f'access {name} "" any noauth exact {name} none none',
        ]
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="module")
def small_router():
    with Host() as host:
        furnish(host, "plain_ipv4")
        yield host


@pytest.fixture(scope="module")
def pair(small_router):
    with Agents(small_router) as agents:
        yield Pair(small_router, agents, access=access())


@pytest.fixture(scope="module")
def oids(pair):
    return [oid for table in TABLES for oid, _ in pair.stock.walk(table)]


def answer(client, request):
    try:
        return request(client)
    except SnmpError as error:
        assert error.status, error
        return str(error)  # It names the status and the varbind at fault.


def assert_same_varbinds(pair, stock, patched):
    assert [(o, v.type) for o, v in patched] == [(o, v.type) for o, v in stock]
    pair.assert_same(dict(stock), dict(patched))


def same_answer(pair, options, request):
    """Fail unless both agents answer alike. Returns the answer."""
    # Request IDs are random, and a short one now and then leaves room for one more varbind.
    for _ in range(3):
        stock, patched = (answer(a.using(*options), request) for a in (pair.stock, pair.patched))
        if len(stock) == len(patched):
            break
    if isinstance(stock, str) or isinstance(patched, str):
        assert patched == stock
    else:
        assert_same_varbinds(pair, stock, patched)
    return stock


def starting_points(generator, oids):
    """Instances, columns, tables and indexes cut short."""
    chosen = generator.choices(oids, k=generator.randint(1, 6))
    return [Oid(oid[: generator.choice([99, 99, 99, -1, 11, 10, 8])]) for oid in chosen]


@pytest.mark.parametrize("view", VIEWS)
def test_walks(pair, oids, view):
    for version, repetitions in [("v1", 0), ("v2c", 1), ("v2c", 7), ("v2c", 1000), ("v3", 25)]:
        seen = same_answer(
            pair, VERSIONS[version](view), lambda c, n=repetitions: c.walk(mib.mib2, repetitions=n)
        )
        if version != "v1":
            assert (len(seen) == len(oids)) == (view == "tables")
            assert (len(seen) == 0) == (view == "nothing")


def bulk_requests(seed, oids):
    generator = random.Random(seed)
    for _ in range(12):
        starts = starting_points(generator, oids)
        yield (
            starts,
            generator.randint(0, len(starts) - 1),
            generator.choice([0, 1, 2, 10, 40, 300]),
        )


def composed(visible, starts, non_repeaters, repetitions):
    """The OIDs in a GETBULK's answer by RFC 3416, with None for endOfMibView."""

    def successor(start, steps):
        position = bisect.bisect_right(visible, start) + steps
        return visible[position] if position < len(visible) else None

    answer = [successor(start, 0) for start in starts[:non_repeaters]]
    return answer + [successor(s, n) for n in range(repetitions) for s in starts[non_repeaters:]]


def names(varbinds):
    return [None if value.type == "endOfMibView" else oid for oid, value in varbinds]


def with_right_ends(varbinds, starts):
    """Stock's answer for one repeater, with each endOfMibView named as RFC 3416 asks."""
    right = []
    for place, varbind in enumerate(varbinds):
        asked = starts[place] if place < len(starts) else right[-1].oid
        ended = varbind.value.type == "endOfMibView"
        right.append(varbind._replace(oid=asked) if ended else varbind)
    return right


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("version", ["v2c", "v3"])
def test_getbulk_with_non_repeaters(pair, oids, view, version):
    for starts, _, repetitions in bulk_requests(f"{view} {version}", oids):
        shape = {"non_repeaters": len(starts) - 1, "repetitions": repetitions}
        stock, patched = (
            agent.using(*VERSIONS[version](view)).get_bulk(*starts, **shape)
            for agent in (pair.stock, pair.patched)
        )
        assert_same_varbinds(pair, with_right_ends(stock, starts), patched)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("mode", MODES)
def test_getbulk_with_several_repeaters(small_router, pair, oids, view, mode):
    """Some of these make stock spin for ever, so its walk under the same view is the measure."""
    visible = walk(pair.stock.using(*VERSIONS["v2c"](view)), [EVERYTHING])
    with Agent(small_router, MODES[mode], access=access(), transport="unix") as agent:
        reload_table(agent, mib.ifTable)
        for version in ("v2c", "v3"):
            client = agent.using(*VERSIONS[version](view))
            for starts, non_repeaters, repetitions in bulk_requests(f"{view} {version}", oids):
                shape = {"non_repeaters": non_repeaters, "repetitions": repetitions}
                ours = client.get_bulk(*starts, **shape)
                right = composed([*visible], starts, **shape)
                # As in stock, an answer may stop once a repeater has ended.
                assert names(ours) == right[: len(ours)], (starts, shape)
                assert len(ours) == len(right) or None in names(ours)[non_repeaters:], (
                    starts,
                    shape,
                )
                values = {oid: value for oid, value in ours if value.value is not None}
                pair.assert_same({oid: visible[oid] for oid in values}, values)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("version", ["v1", "v2c"])
def test_get_and_getnext(pair, oids, view, version):
    generator = random.Random(f"{view} {version}")
    for _ in range(6):
        starts = starting_points(generator, oids)
        same_answer(pair, VERSIONS[version](view), lambda c, o=starts: c.get(*o))
        same_answer(pair, VERSIONS[version](view), lambda c, o=starts: c.get_next(*o))


def limited_requests():
    requests = [(view, [mib.ifName, mib.ifDescr]) for view in ("columns", "instances", "rows")]
    requests.append(("tables", [mib.ifName, mib.ifDescr, mib.ifMtu, mib.ipAddressPrefix]))
    for view, starts in requests:
        yield view, lambda c, o=starts: c.get_bulk(*o, non_repeaters=1, repetitions=100)


@pytest.mark.parametrize("limit", ["maxGetbulkResponses 20", "maxGetbulkRepeats 3"])
def test_answers_cut_by_a_count(small_router, limit):
    with Agents(small_router) as agents:
        pair = Pair(small_router, agents, limit, access=access())
        for version in ("v2c", "v3"):
            for view, request in limited_requests():
                cut = same_answer(pair, VERSIONS[version](view), request)
                assert isinstance(cut, list)
                assert 0 < len(cut) < 100


@pytest.mark.parametrize("size", [484, 700, 1472])
def test_answers_cut_by_a_size(small_router, oids, size):
    """For v2c only: see the next test. Stock spends more bytes on lengths, so fewer values fit."""
    prefixes = [oid for oid in oids if oid.within(mib.ipAddressPrefix)]
    with Agents(small_router) as agents:
        pair = Pair(small_router, agents, f"[snmp] sendMessageMaxSize {size}", access=access())
        for view, request in limited_requests():
            options = VERSIONS["v2c"](view)
            stock, patched = (request(a.using(*options)) for a in (pair.stock, pair.patched))
            assert 0 < len(stock) < 100
            assert patched[: len(stock)] == stock
        for version in ("v1", "v2c"):
            same_answer(pair, VERSIONS[version]("tables"), lambda c: c.get(*prefixes * 3))


@pytest.mark.parametrize("size", [484, 700, 1472])
def test_a_v3_answer_over_the_managers_limit_is_cut(pair, size):
    """Stock refuses some, and spins for ever on others."""
    client = pair.patched.using(*VERSIONS["v3"]("rows"), f"--sendMessageMaxSize={size}")
    unlimited = pair.patched.using(*VERSIONS["v2c"]("rows"))
    for repetitions in (5, 20, 40, 100):
        found = client.get_bulk(mib.ifDescr, repetitions=repetitions)
        assert len(found) >= min(repetitions, size // 50)
        assert found == unlimited.get_bulk(mib.ifDescr, repetitions=repetitions)[: len(found)]


def test_a_read_only_view_refuses_sets(pair):
    refusal = same_answer(
        pair, VERSIONS["v2c"]("tables"), lambda c: c.put((mib.ifAdminStatus(3), "i", 2))
    )
    assert "noAccess" in refusal


def test_repetitions_give_way_to_a_registration_inside_a_table(small_router):
    taken = [mib.ifDescr(3), mib.ifDescr(99), mib.ifName(1), mib.ifAlias(9)]
    config = "".join(f"override {oid} octet_str taken\n" for oid in taken)
    config += f"pass {mib.ifMtu} /bin/true\n"
    with Agents(small_router) as agents:
        pair = Pair(small_router, agents, config, access=access())
        options = VERSIONS["v2c"]("tables")
        for repetitions in (2, 7, 1000):
            seen = same_answer(
                pair, options, lambda c, n=repetitions: c.walk(mib.mib2, repetitions=n)
            )
            assert [oid for oid, value in seen if value.value == b"taken"] == taken
        starts = [mib.ifIndex, mib.ifType, mib.ifName]
        same_answer(pair, options, lambda c: c.get_bulk(*starts, repetitions=30))


def test_users_with_different_protocols_take_turns(agents):
    """The agent keeps its cipher and its keyed hash from one message to the next."""
    protocols = [
        ("SHA", "AES"),
        ("SHA", "AES-256"),
        ("SHA-256", "AES"),
        ("SHA-512", "AES-192"),
        ("MD5", "DES"),
    ]
    users = {f"u{n}": protocol for n, protocol in enumerate(protocols * 2)}
    agent = agents.start(
        "".join(
            f"createUser {name} {auth} authentic-{name} {priv} secret-of-{name}\nrouser {name}\n"
            for name, (auth, priv) in users.items()
        )
    )
    for name in random.Random(1).choices([*users], k=40):
        auth, priv = users[name]
        options = [
            "-v3",
            "-lauthPriv",
            f"-u{name}",
            f"-a{auth}",
            f"-x{priv}",
            f"-Xsecret-of-{name}",
        ]
        assert agent.using(*options, f"-Aauthentic-{name}").value(mib.ifDescr(1)) == b"lo"
        with pytest.raises(SnmpError, match="Authentication failure"):
            agent.using(*options, "-Aanother-password").value(mib.ifDescr(1))
