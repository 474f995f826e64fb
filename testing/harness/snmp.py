"""An SNMP manager made of Net-SNMP's command-line tools, with numeric OIDs and typed values."""

import os
import re
import subprocess
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self

from .builds import STOCK
from .waiting import DEADLINE

V2C = ("-v2c", "-cpublic")
#: Seconds for one run of a tool, however many requests it makes.
LIMIT = 15 * DEADLINE
# No MIB, no configuration file, no state: the output depends on the answer alone.
ENVIRONMENT = {"MIBS": "", "MIBDIRS": "", "SNMPCONFPATH": "/dev/null", "LC_ALL": "C"}
PLAIN_OUTPUT = ("-On", "-Ox", "-Ir", "--hexOutputLength=0", "--noPersistentSave=1")
NUMBERS = ("INTEGER", "Counter32", "Counter64", "Gauge32")
EXCEPTIONS = {
    "No Such Object": "noSuchObject",
    "No Such Instance": "noSuchInstance",
    "No more variables": "endOfMibView",
}


class Oid(tuple[int, ...]):
    """Oid(".1.3.6") or Oid((1, 3, 6)). Sorts as SNMP does."""

    __slots__ = ()

    def __new__(cls, value: str | Iterable[int] = ()) -> Self:
        if isinstance(value, str):
            value = (int(part) for part in value.split(".") if part)
        numbers: Iterable[Any] = value
        return super().__new__(cls, numbers)

    def __call__(self, *suffix: int | str | Iterable[int]) -> "Oid":
        """A descendant: ifName(3), ipAdEntIfIndex("192.0.2.1")."""
        parts = ((part,) if isinstance(part, int) else Oid(part) for part in suffix)
        return Oid((*self, *(number for part in parts for number in part)))

    def __repr__(self) -> str:
        return "." + ".".join(map(str, self))

    def within(self, root: "Oid") -> bool:
        return self[: len(root)] == root


class Value(NamedTuple):
    """`value` is an int, bytes (STRING), str (IpAddress), an Oid, or None for an exception."""

    type: str
    value: Any

    def __repr__(self) -> str:
        return self.type if self.value is None else f"{self.type}: {self.value!r}"


class Varbind(NamedTuple):
    oid: Oid
    value: Value

    def __repr__(self) -> str:
        return f"{self.oid!r} = {self.value!r}"


class SnmpError(Exception):
    """A time-out, an error status, or a walk that did not increase."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        #: What had arrived by then.
        self.varbinds = parse_varbinds(output[: output.rfind("\n") + 1])

    @property
    def status(self) -> str | None:
        """The error status by its name, such as notWritable."""
        found = re.search(r"Reason: \(?(\w+)", str(self))
        return found[1] if found else None


def parse_value(text: str) -> Value:
    kind, _, rest = text.partition(": ")
    if kind in NUMBERS:
        return Value(kind, int(rest))
    if kind == "Hex-STRING" or text == '""':
        return Value("STRING", bytes.fromhex(rest))
    if kind == "Timeticks":
        return Value("TimeTicks", int(rest[1 : rest.index(")")]))
    if kind == "OID":
        return Value(kind, Oid(rest))
    for start, name in EXCEPTIONS.items():
        if text.startswith(start):
            return Value(name, None)
    return Value(kind, rest)


def parse_varbinds(output: str) -> list[Varbind]:
    pairs = (line.split(" = ", 1) for line in output.splitlines() if line.startswith("."))
    return [Varbind(Oid(oid), parse_value(value)) for oid, value in pairs]


class Client:
    """Always uses stock's tools, so that a fault in the patched library cannot hide itself."""

    def __init__(
        self,
        address: str,
        enter: Callable[[Sequence[str]], list[str]] = list,
        options: Sequence[str] = V2C,
    ) -> None:
        self.address = address
        self._enter = enter
        self._options = options

    def using(self, *options: str) -> "Client":
        """The same agent with other credentials or options: using("-v1", "-cpublic")."""
        return Client(self.address, self._enter, options)

    def request(
        self, tool: str, *arguments: object, flags: Sequence[str] = (), limit: float = LIMIT
    ) -> list[Varbind]:
        one_try = ("-r0", f"-t{DEADLINE:g}")
        argv = [str(STOCK.program(tool)), *PLAIN_OUTPUT, *one_try, *self._options, *flags]
        try:
            done = subprocess.run(
                self._enter([*argv, "--", self.address, *map(str, arguments)]),
                capture_output=True,
                text=True,
                errors="replace",
                env=ENVIRONMENT,
                timeout=limit,
                check=False,
            )
        except subprocess.TimeoutExpired as expiry:
            output = os.fsdecode(expiry.stdout or b"")
            raise SnmpError(f"{tool}: cut off after {limit:g} s", output) from None
        if done.returncode:
            raise SnmpError(f"{tool}: {done.stderr.strip()}", done.stdout)
        return parse_varbinds(done.stdout)

    def get(self, *oids: Oid) -> list[Varbind]:
        return self.request("snmpget", *oids, flags=["-Cf"])

    def get_next(self, *oids: Oid) -> list[Varbind]:
        return self.request("snmpgetnext", *oids, flags=["-Cf"])

    def get_bulk(self, *oids: Oid, non_repeaters: int = 0, repetitions: int = 10) -> list[Varbind]:
        flags = [f"-Cn{non_repeaters}", f"-Cr{repetitions}"]
        return self.request("snmpbulkget", *oids, flags=flags)

    def walk(self, root: Oid, *, repetitions: int = 25, limit: float = LIMIT) -> list[Varbind]:
        """Walk by GETBULK, or by GETNEXT with repetitions=0. Fails unless the OIDs increase."""
        if repetitions:
            found = self.request("snmpbulkwalk", root, flags=[f"-Cr{repetitions}"], limit=limit)
        else:
            found = self.request("snmpwalk", root, limit=limit)
        return [varbind for varbind in found if varbind.value.value is not None]

    def value(self, oid: Oid) -> Any:
        """The bare value of one instance, or None where there is none."""
        return self.get(oid)[0].value.value

    def column(self, column: Oid) -> dict[Oid, Any]:
        """Bare values by index, in the agent's order."""
        return {Oid(oid[len(column) :]): value.value for oid, value in self.walk(column)}

    def put(self, *assignments: tuple[Oid, str, object]) -> list[Varbind]:
        """One SET, with snmpset's type letters: put((ifAlias(2), "s", "uplink"))."""
        return self.request("snmpset", *(part for triple in assignments for part in triple))
