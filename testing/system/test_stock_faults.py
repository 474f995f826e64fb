"""Faults in Net-SNMP's own code that the series mends. test_sets.py has those of SETs."""

import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from compare.addresses import inet_address
from harness import ADDRESSES, DEADLINE, STOCK, Oid, SnmpError, mib, wait_until
from harness.agent import OPEN_ACCESS
from system.pair import MODES
from system.setting import (
    CREATE_AND_GO,
    EMPTY,
    UP0,
    attempt,
    nsCacheDefaultTimeout,
    route_index,
)

PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999.8")
MEMORY_CACHE = Oid(".1.3.6.1.4.1.8072.1.31")
memTotalReal = Oid(".1.3.6.1.4.1.2021.4.5.0")
snmpTargetAddrTable = Oid(".1.3.6.1.6.3.12.1.2")
snmpTargetParamsTable = Oid(".1.3.6.1.6.3.12.1.3")
snmpNotifyFilterRowStatus = Oid(".1.3.6.1.6.3.13.1.3.1.5")
# The encoding of 8072.4, under which nsNotifyRestart lies.
RESTART = b"\xbf\x08\x04"
# One row for each request that is waiting for a proxy or a subagent.
nsTransactionMode = Oid(".1.3.6.1.4.1.8072.1.8.1.1.2")
EXTEND_OUTPUT = Oid(".1.3.6.1.4.1.8072.1.3.2.3.1.1")


@pytest.mark.parametrize("mode", MODES)
def test_a_sighup_leaves_the_addresses(host, agents, mode):
    host.add_uplink()
    agent = agents.start(MODES[mode])
    before, caches = agent.walk(mib.ipAddressIfIndex), agent.column(mib.nsCacheTimeout)
    for _ in range(2):
        agent.reload()
        assert ADDRESSES(agent) == host.addresses()
        assert agent.walk(mib.ipAddressIfIndex) == before
    assert agent.column(mib.nsCacheTimeout) == caches


@pytest.mark.parametrize("mode", MODES)
def test_every_cache_can_be_emptied(host, agents, mode):
    host.add_uplink()
    agent = agents.start(MODES[mode])
    agent.put((mib.ifAlias(UP0), "s", "uplink"))
    caches = agent.column(mib.nsCacheStatus)
    assert MEMORY_CACHE in caches
    for cache in caches:
        first = agent.get_next(cache)[0].oid
        for _ in range(2):
            agent.put((mib.nsCacheStatus(cache), "i", EMPTY))
        # The sockets of the requests themselves come and go, so only the column is compared.
        assert agent.get_next(cache)[0].oid[: len(cache) + 2] == first[: len(cache) + 2]
    assert agent.value(memTotalReal) > 0
    assert agent.value(mib.ifAlias(UP0)) == b"uplink"


def test_an_emptied_cache_is_loaded_again(host, agents):
    host.add_uplink()
    agent = agents.start(MODES["loaders"])
    assert ADDRESSES(agent) == host.addresses()
    host.ip("addr del 192.0.2.1/24 dev up0\naddr add 192.0.2.1/25 dev up0")
    agent.put((mib.nsCacheStatus(mib.ipAddressTable), "i", EMPTY))
    assert ADDRESSES(agent) == host.addresses()


@pytest.mark.parametrize("timeout", [nsCacheDefaultTimeout, mib.nsCacheTimeout(MEMORY_CACHE)])
def test_a_cache_timeout_must_fit_in_milliseconds(agent, timeout):
    assert attempt(agent, [(timeout, "i", 2**31 // 1000 + 1)]) == "wrongValue"
    assert attempt(agent, [(timeout, "i", 2**31 // 1000)]) == "noError"
    assert agent.value(memTotalReal) > 0


# A read that also waited for the kernel, as one of ifTable may, would be served anew.
PROXIED = {
    "get": lambda agent: agent.get(mib.sysDescr(0), PLAYPEN(1, 0)),
    "getnext": lambda agent: agent.get_next(PLAYPEN),
    "getbulk": lambda agent: agent.get_bulk(mib.sysDescr, PLAYPEN),
    "set": lambda agent: agent.put((mib.ifAlias(1), "s", "x"), (PLAYPEN(1, 0), "i", 1)),
}


@pytest.mark.parametrize("kind", PROXIED)
def test_a_sighup_ends_a_proxied_request(host, agents, kind):
    with host.socket() as silent, ThreadPoolExecutor() as pool:
        silent.bind(("127.0.0.1", port := host.free_port()))
        silent.settimeout(DEADLINE)
        agent = agents.start(f"proxy -v2c -cpublic -t 600 -r 0 127.0.0.1:{port} {PLAYPEN}")
        for _ in range(2):
            request = pool.submit(PROXIED[kind], agent)
            silent.recv(1500)
            agent.reload()
            assert request.exception().status == "genError"
            assert agent.value(mib.ifAlias(1)) == b""
        assert not agent.log_lines("snmp_build")


def ber(tag, *contents):
    content = b"".join(contents)
    return bytes([tag, 0x82]) + len(content).to_bytes(2) + content


def set_request(*assignments):
    """An SNMPv2c SET of integers below 128, for tests that need many or must know it has left."""

    def name(oid):
        octets = [40 * oid[0] + oid[1]]
        for number in oid[2:]:
            octets += [0x80 | number >> 7, number & 0x7F] if number > 127 else [number]
        return ber(6, bytes(octets))

    def integer(value):
        return ber(2, bytes([value]))

    varbinds = ber(0x30, *(ber(0x30, name(oid), integer(value)) for oid, value in assignments))
    pdu = ber(0xA3, integer(1), integer(0), integer(0), varbinds)
    return ber(0x30, integer(1), ber(4, b"public"), pdu)


def error_status(response):
    return response[response.index(b"\x02\x01\x01\x02\x01") + 5]


def test_a_request_for_a_subagent_outlasts_a_sighup(host, agents):
    agentx = f"agentXSocket tcp:127.0.0.1:{host.free_port()}\nagentXTimeout 60\n"
    master = agents.start(f"master agentx\n{agentx}", args=["-I", "-extend"])
    options = {"build": STOCK, "access": "", "args": ["-X", "-I", "extend"]}
    subagent = agents.start(f"{agentx}extend x /bin/echo hello", **options)
    output = EXTEND_OUTPUT(1, ord("x"))
    master.converges(lambda client: client.value(output), to=b"hello")
    with ThreadPoolExecutor() as pool:
        subagent.send_signal(signal.SIGSTOP)
        request = pool.submit(master.value, output)
        wait_until(lambda: master.walk(nsTransactionMode), "the request to be passed on")
        master.reload()
        subagent.send_signal(signal.SIGCONT)
        assert request.result() == b"hello"


def test_a_subagent_keeps_its_session_over_a_sighup(host, agents):
    agentx = f"agentXSocket tcp:127.0.0.1:{host.free_port()}\nagentXTimeout 60\n"
    master = agents.start(f"master agentx\n{agentx}", build=STOCK, args=["-I", "vacm_conf"])
    subagent = agents.start(agentx, access="", args=["-X"])
    master.converges(lambda client: client.value(mib.ifNumber(0)), to=1)
    subagent.reload()
    assert master.value(mib.ifNumber(0)) == 1


@pytest.mark.parametrize(
    "sink",
    [
        "trapsink {} public",
        "trap2sink {} public",
        "trap2sink -name a -tag b {} public",
        "informsink {} public",
        "trapsess -v2c -cpublic {}",
        "trapsess -v2c -Ci -cpublic {}",
    ],
)
def test_a_sighup_replaces_the_sinks(host, agents, sink):
    def holdings():
        targets = agent.walk(snmpTargetAddrTable), agent.walk(snmpTargetParamsTable)
        return targets, len([*Path(f"/proc/{agent.pid}/fd").iterdir()])

    with host.socket() as receiver:
        receiver.bind(("127.0.0.1", port := host.free_port()))
        receiver.settimeout(DEADLINE)
        agent = agents.start(sink.format(f"127.0.0.1:{port}"))
        before = holdings()
        assert all(before[0])
        for _ in range(5):
            agent.reload()
            wait_until(lambda: RESTART in receiver.recv(1500), "a notification of the restart")
            agent.converges(lambda _: holdings(), to=before)
        agent.reload("")
        agent.converges(lambda _: holdings(), to=(([], []), before[1] - 1))


MISSING_ROWS = {
    "address": mib.ipAddressRowStatus(inet_address("10.0.0.1")),
    "route": mib.inetCidrRouteStatus(route_index("10.1.0.0/16", "192.0.2.2")),
    "neighbour": mib.ipNetToPhysicalRowStatus(1, inet_address("10.0.0.1")),
    "notification filter": snmpNotifyFilterRowStatus(1, ord("a"), 1, 3),
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("table", MISSING_ROWS)
def test_refused_sets_of_a_missing_row_keep_no_memory(host, agents, mode, table):
    """A row takes over 1 KB. ASan is told not to hold on to what is freed."""
    unheld = {"ASAN_OPTIONS": "quarantine_size_mb=0:thread_local_quarantine_size_kb=0"}
    agent = agents.start(MODES[mode] + "dontLogTCPWrappersConnects yes", env=unheld)
    row = MISSING_ROWS[table]
    # One is refused as it is checked, and the other is undone.
    spoiler = (mib.ipAddressRowStatus(inet_address("10.0.0.2")), CREATE_AND_GO)
    requests = [set_request((row, 99)), set_request((row, CREATE_AND_GO), spoiler)]

    def refuse(count):
        for request in requests * count:
            manager.send(request)
            assert error_status(manager.recv(1500))
        return agent.memory("RssAnon")

    with host.socket() as manager:
        manager.connect(("127.0.0.1", agent.port))
        manager.settimeout(DEADLINE)
        before = refuse(200)
        assert refuse(1000) - before < 500_000


USERS = {
    "noAuthNoPriv": ("", []),
    "authNoPriv": ("SHA-512 authentic", ["-aSHA-512", "-Aauthentic"]),
    "authPriv": (
        "SHA-256 authentic AES private1",
        ["-aSHA-256", "-Aauthentic", "-xAES", "-Xprivate1"],
    ),
}


def v3_agent(agents, level, values):
    keys, options = USERS[level]
    lines = [f'override {oid} octet_str "{text}"' for oid, text in values]
    agent = agents.start("\n".join([f"createUser u {keys}", "rouser u noauth", *lines]))
    return lambda size: agent.using(
        "-v3", "-uu", f"-l{level}", *options, f"--sendMessageMaxSize={size}"
    )


@pytest.mark.parametrize("level", USERS)
@pytest.mark.parametrize(
    ("suffix", "length"), [((), 100), ((1,) * 90, 1)], ids=["long values", "long names"]
)
def test_a_v3_getbulk_is_cut_to_the_managers_limit(agents, level, suffix, length):
    values = [(PLAYPEN(n, suffix, 0), "x" * length) for n in range(1, 26)]
    client = v3_agent(agents, level, values)
    whole = client(65000).get_bulk(PLAYPEN, repetitions=25)
    assert len(whole) == 25
    each = len(values[0][0]) + length + 7
    for size in (484, 700, 1472, 2000):
        cut = client(size).get_bulk(PLAYPEN, repetitions=25)
        assert cut == whole[: len(cut)]
        # The headers take between 60 and 200 bytes.
        assert size - 200 - each < len(cut) * each < size - 60
    assert client(1472).walk(PLAYPEN) == whole


def test_a_v3_getbulk_whose_first_value_does_not_fit_is_too_big(agents):
    client = v3_agent(agents, "authPriv", [(PLAYPEN(1, 0), "x" * 600)])
    with pytest.raises(SnmpError, match="tooBig"):
        client(484).get_bulk(PLAYPEN)


@pytest.mark.parametrize("first", ["sysLocation attic", "# A comment\n\ufeffsysLocation attic"])
def test_a_byte_order_mark_is_skipped(agents, first):
    agent = agents.start(access=f"\ufeff{first}\n{OPEN_ACCESS}")
    assert agent.value(mib.sysLocation(0)) == b"attic"
    assert agent.log_lines("Unknown token") == []


@pytest.mark.parametrize("far", ["down", "refuses"])
def test_a_failing_snmpv3_proxy_holds_up_no_set(host, agents, far):
    playpen = Oid(".1.3.6.1.4.1.8072.9999.9999")
    port = host.free_port() if far == "down" else agents.start(args=["-I", "-smux"]).port
    login = "-v3 -u nobody -l noAuthNoPriv -t 0.5 -r 0"
    agent = agents.start(f"proxy {login} 127.0.0.1:{port} {playpen}")
    for value in (7, 8):
        with pytest.raises(SnmpError) as failure:
            agent.value(playpen(1))
        assert failure.value.status == "genError"
        agent.put((nsCacheDefaultTimeout, "i", value))
