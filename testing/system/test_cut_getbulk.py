"""A cut GETBULK is the start of the whole one, whatever cuts it and whoever serves the values.

The whole answer is worked out by RFC 3416, 4.2.3, from a walk by GETNEXT.
"""

import bisect
import itertools
import random
from typing import NamedTuple

import pytest

from churn import ber
from harness import Agents, Client, Host, Oid, SnmpError, Value, Varbind, mib

PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999.9999")
SHORT, PROXIED, LONG_NAMES, SUBAGENT, LONG_VALUES = (PLAYPEN(n) for n in range(1, 6))
FAR = PLAYPEN(9)
VISIBLE = [
    mib.sysDescr,
    mib.sysLocation,
    mib.ifDescr,
    mib.ipAddrTable,
    mib.inetCidrRouteIfIndex,
    mib.inetCidrRouteMetric1,
    PLAYPEN,
]
#: A repeater falls behind the others while it passes these.
HIDDEN = [mib.ipAdEntIfIndex, *(SHORT(n) for n in range(3, 12)), SUBAGENT(4), LONG_VALUES(90)]
END = Value("endOfMibView", None)

DATAGRAM = 65507
#: No more than this goes on the headers, the padding and, over IPv6, a smaller datagram.
HEADERS = 160
#: The agent asks its modules for no more varbinds than would fit at this size.
AVERAGE_VARBIND = 15
REQUESTS = 60
V3 = ("-v3", "-uu", "-lauthPriv", "-aSHA-256", "-Aauthentic", "-xAES", "-Xprivate1")


class Limits(NamedTuple):
    size: int = 2**31 - 1
    responses: int = 2**31 - 1

    def config(self) -> str:
        return f"[snmp] sendMessageMaxSize {self.size}\nmaxGetbulkResponses {self.responses}\n"


def overrides(root: Oid, count: int, length: int, suffix: tuple[int, ...] = ()) -> str:
    lines = (f'override {root(n, suffix)} octet_str "x{n:0{length}}"\n' for n in range(count))
    return "".join(lines)


def access() -> str:
    return "\n".join([
        "com2sec manager 127.0.0.1 public",
        "com2sec6 manager ::1 public",
        "com2secunix manager default public",
        "createUser u SHA-256 authentic AES private1",
        "group managers v2c manager",
        "group managers usm u",
        *(f"view some included {oid}" for oid in VISIBLE),
        *(f"view some excluded {oid}" for oid in HIDDEN),
        'access managers "" any noauth exact some none none\n',
    ])  # fmt: skip


@pytest.fixture(scope="module")
def router():
    with Host() as host:
        host.add_uplink()
        host.ip(f"addr add 198.51.100.{n}/24 dev up0" for n in range(1, 12))
        host.ip(f"route add 2001:db8:{n}::/48 via 2001:db8::2" for n in range(1, 40))
        yield host


def start(host, agents, limits, directory):
    """Returns the agent's addresses, once its subagent has registered."""
    bare = ["-I", "vacm_conf,override"]
    far = agents.start(overrides(FAR, 8, 30), access=f"rocommunity far default {FAR}\n", args=bare)
    port = host.free_port()
    others = [f"udp6:[::1]:{port}", f"tcp:127.0.0.1:{port}", f"unix:{directory}/snmp"]
    agentx = f"agentXSocket tcp:127.0.0.1:{host.free_port()}\nagentXTimeout 20\n"
    agent = agents.start(
        f"{limits.config()}agentaddress {','.join(others)}\nmaster agentx\n{agentx}"
        f"proxy -t 20 -v2c -c far {far.address} {PROXIED} {FAR}\n"
        + overrides(SHORT, 15, 1)
        + overrides(LONG_NAMES, 12, 1, (1,) * 40)
        + overrides(LONG_VALUES, 91, 900),
        access=access(),
    )
    agents.start(agentx + overrides(SUBAGENT, 10, 5, (2,) * 20), access="", args=["-X", *bare])
    agent.converges(lambda client: client.value(SUBAGENT(9, (2,) * 20)), to=b"x00009")
    return [agent.address, *others]


def whole_answer(walk, starts, non_repeaters, repetitions):
    def after(oid):
        at = bisect.bisect_right(walk, oid, key=lambda varbind: varbind.oid)
        return walk[at] if at < len(walk) else Varbind(oid, END)

    answer = [after(oid) for oid in starts[:non_repeaters]]
    names = starts[non_repeaters:]
    for _ in range(repetitions if names else 0):
        answer += (row := [after(oid) for oid in names])
        names = [varbind.oid for varbind in row]
        # Net-SNMP does not wait for the last of several repeaters to end.
        if all(varbind.value == END for varbind in row[:-1] or row):
            break
    return answer


def size_of(varbinds):
    """At most, in BER."""
    values = (len(v.value) if isinstance(v.value, bytes) else 5 for _, v in varbinds)
    return sum(len(ber.encode_name(oid)) + 6 for oid, _ in varbinds) + sum(values)


@pytest.fixture(scope="module")
def walk(router, tmp_path_factory):
    with Agents(router) as agents:
        address, *_ = start(router, agents, Limits(), tmp_path_factory.mktemp("walk"))
        found = Client(address, router.command).walk(Oid(".1.3"), repetitions=0)
    for root in (*VISIBLE, SHORT, PROXIED, LONG_NAMES, SUBAGENT, LONG_VALUES):
        assert any(oid.within(root) for oid, _ in found), root
    return found


def random_request(generator, walk):
    roots = [*VISIBLE, *HIDDEN[:2], PROXIED, LONG_NAMES, SUBAGENT, LONG_VALUES, LONG_VALUES(88)]
    starts = [
        generator.choice(roots) if generator.random() < 0.7 else generator.choice(walk).oid
        for _ in range(generator.randint(1, 5))
    ]
    if generator.random() < 0.2:
        starts.insert(generator.randrange(len(starts)), generator.choice([walk[-1].oid, FAR]))
    return starts, generator.choice([0, 0, 0, 1, 2]), generator.choice([1, 7, 50, 50, 200])


@pytest.mark.xdist_group("cut_getbulk")
@pytest.mark.parametrize(
    "limits",
    [Limits(), Limits(size=484), Limits(size=1472), Limits(size=70000), Limits(responses=3)],
    ids=str,
)
def test_a_cut_answer_is_the_start_of_the_whole_one(router, walk, limits, tmp_path_factory):
    generator = random.Random(repr(limits))
    cuts = 0
    with Agents(router) as agents:
        addresses = start(router, agents, limits, tmp_path_factory.mktemp("cut"))
        ways = itertools.cycle(itertools.product(addresses, ["v2c", "v3"]))
        for address, version in itertools.islice(ways, REQUESTS):
            size = min(limits.size, DATAGRAM) if address.startswith("udp") else limits.size
            client = Client(address, router.command)
            if version == "v3":
                asked = generator.choice([700, 1472, 4000, 65000])
                client, size = client.using(*V3, f"--sendMessageMaxSize={asked}"), min(size, asked)
            starts, non_repeaters, repetitions = request = random_request(generator, walk)
            non_repeaters = min(non_repeaters, len(starts))
            whole = whole_answer(walk, starts, non_repeaters, repetitions)
            case = (address, version, size, request)

            try:
                cut = client.get_bulk(*starts, non_repeaters=non_repeaters, repetitions=repetitions)
                assert cut, case
            except SnmpError as error:
                if error.status != "tooBig":
                    pytest.fail(f"{case}: {error}")
                cut = []

            assert cut == whole[: len(cut)], case
            if cut != whole:
                cuts += 1
                allowed = min(limits.responses, size // AVERAGE_VARBIND)
                full = size_of(whole[: len(cut) + 1]) + HEADERS > size
                assert full or (cut and len(cut) + len(starts) > allowed), case
    assert cuts >= REQUESTS // 5
