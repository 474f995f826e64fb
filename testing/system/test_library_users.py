"""Programs that link the library behave as they do with stock's."""

import hashlib
import socket
import struct
import subprocess
from pathlib import Path

import pytest

from harness import DEADLINE, PATCHED, STOCK, Oid, mib

PLAYPEN = Oid(".1.3.6.1.4.1.8072.9999.9999")
ENGINE_ID = Oid(".1.3.6.1.6.3.10.2.1.1.0")
LIBRARY = "lib/libnetsnmp.so"
MASTER_KEY = hashlib.sha1(b"any key").digest()

# RFC 2741.
REGISTER, GET_BULK, RESPONSE = 3, 7, 18
NETWORK_BYTE_ORDER, INTEGER = 0x10, 2


def test_unloading_the_library_loses_nothing_and_leaves_no_key(host, agents, tmp_path):
    if b"san.so" in (PATCHED.prefix / LIBRARY).read_bytes():
        pytest.skip("a sanitizer replaces the heap that this test looks into")
    key = MASTER_KEY.hex()
    agent = agents.start(f"createUser u SHA -m 0x{key} AES -m 0x{key}\nrouser u priv")
    localized = hashlib.sha1(MASTER_KEY + agent.value(ENGINE_ID) + MASTER_KEY).hexdigest()
    source, client = Path(__file__).with_name("reloading_client.c"), tmp_path / "client"
    subprocess.run(["gcc", f"-I{STOCK.prefix}/include", "-o", client, source], check=True)

    def run(build):
        library = build.prefix / LIBRARY
        plain = ["MIBS=", "MIBDIRS=", "SNMPCONFPATH=/dev/null", f"SNMP_PERSISTENT_DIR={tmp_path}"]
        # The allocator's cache would count as memory in use.
        plain.append("GLIBC_TUNABLES=glibc.malloc.tcache_count=0")
        said = host.run("env", *plain, client, library, agent.address, key, localized)
        return map(int, said.split())

    (stock_lost, _), (lost, keys) = run(STOCK), run(PATCHED)
    assert keys == 0
    # The library's own path is among what the loader allocates.
    assert lost <= stock_lost + 64


class Master:
    """The least of an AgentX master: it agrees to everything, and can send a GetBulk."""

    def __init__(self, connection):
        connection.settimeout(DEADLINE)
        self.stream = connection.makefile("rwb")

    def send(self, kind, ids, payload):
        header = struct.pack(">4B4I", 1, kind, NETWORK_BYTE_ORDER, 0, 1, *ids, len(payload))
        self.stream.write(header + payload)
        self.stream.flush()

    def receive(self, wanted):
        """The byte order and the payload of the next PDU of this kind."""
        while True:
            header = self.stream.read(20)
            order = ">" if header[2] & NETWORK_BYTE_ORDER else "<"
            *ids, length = struct.unpack(f"{order}3I", header[8:])
            payload = self.stream.read(length)
            if header[1] != RESPONSE:
                self.send(RESPONSE, ids, bytes(8))
            if header[1] == wanted:
                return order, payload

    def get_bulk(self, start, inclusive, repetitions):
        """The integers in the answer, with None for anything else."""
        search = struct.pack(f">4B{len(start)}I4x", len(start), 0, inclusive, 0, *start)
        self.send(GET_BULK, (1, 1), struct.pack(">2H", 0, repetitions) + search)
        order, payload = self.receive(RESPONSE)
        values, at = [], 8
        while at < len(payload):
            kind, name_length = struct.unpack_from(f"{order}H2xB", payload, at)
            at += 8 + 4 * name_length
            values += struct.unpack_from(f"{order}I", payload, at) if kind == INTEGER else [None]
            at += 4 * (kind == INTEGER)
        return values


@pytest.mark.parametrize("inclusive", [False, True])
def test_a_subagent_answers_a_getbulk(host, agents, inclusive):
    host.add_uplink()
    with host.socket(kind=socket.SOCK_STREAM) as listener:
        listener.settimeout(DEADLINE)
        listener.bind(("127.0.0.1", port := host.free_port()))
        listener.listen()
        config = [f"agentXSocket tcp:127.0.0.1:{port}", "agentXTimeout 20"]
        config += (f"override {PLAYPEN(n)} integer {n}" for n in range(1, 5))
        subagent = agents.start("\n".join(config), access="", args=["-X"], wait=False)
        with listener.accept()[0] as connection:
            master = Master(connection)
            master.receive(REGISTER)
            first = 1 if inclusive else 2
            assert master.get_bulk(PLAYPEN(1), inclusive, 3) == [first, first + 1, first + 2]
            assert master.get_bulk(mib.ifIndex(1), inclusive, 2) == [first, first + 1]
            master.stream.close()
    subagent.wait_ready()
