"""Stock and patched snmpd side by side on one host."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import pytest

from compare import SUBTREES, Difference, Evidence, Verdict, Walk, judge, walk
from harness import STOCK, Agents, Client, Host, Oid, mib
from system.hosts import furnish

MODES = {"mirror": "", "loaders": "netlinkMirror no\n"}


def assert_none(differences: Iterable[Difference]) -> None:
    """Fail with the number of differences in each column, and the first few of each."""
    counts: Counter[str] = Counter()
    examples = []
    for difference in differences:
        counts[column := mib.name(difference.oid).split(".")[0]] += 1
        if counts[column] <= 3:
            examples.append(repr(difference))
    if examples:
        raise AssertionError("\n".join([f"differences: {dict(counts)}", *examples]))


def reload_table(agent: Client, table: Oid) -> None:
    """Make an agent that runs the loaders read a table again now, not at its next time-out."""
    if (timeout := agent.value(mib.nsCacheTimeout(table))) is None:
        return
    agent.put((mib.nsCacheTimeout(table), "i", 0))
    agent.get_next(table)
    agent.put((mib.nsCacheTimeout(table), "i", timeout))


class Pair:
    """Requests travel over Unix sockets, so they move no counter and counters must be equal."""

    def __init__(
        self, host: Host, agents: Agents, config: str = "", *, mode: str = "mirror", **options: Any
    ) -> None:
        self.host = host
        self.mirror = mode == "mirror"
        self._started = time.monotonic()
        options = {"transport": "unix", **options}
        self.stock = agents.start(config, build=STOCK, **options)
        self.patched = agents.start(MODES[mode] + config, **options)
        self.reload()

    def reload(self, table: Oid = mib.ifTable) -> None:
        """The loaders' first ifTable lacks the unicast counts and ignores the configuration."""
        for agent in [self.stock] if self.mirror else [self.stock, self.patched]:
            reload_table(agent, table)

    def evidence(self, stock: Walk, patched: Walk) -> Evidence:
        return Evidence(self.host, stock, patched, self._started)

    def judge(self, stock: Walk, patched: Walk) -> Verdict:
        return judge(self.evidence(stock, patched), mirror=self.mirror)

    def walks(self, roots: Sequence[Oid] = SUBTREES) -> tuple[Walk, Walk]:
        return walk(self.stock, roots), walk(self.patched, roots)

    def assert_alike(self, roots: Sequence[Oid] = SUBTREES) -> None:
        assert_none(self.judge(*self.walks(roots)).unexpected)

    def assert_same(self, first: Walk, second: Walk) -> None:
        """For two readings that nothing but the passing of time may tell apart."""
        assert_none(judge(self.evidence(first, second), mirror=False).unexpected)


class Scene(NamedTuple):
    pair: Pair
    stock: Walk
    patched: Walk


def scene_fixtures(names: Iterable[str]) -> tuple[object, object]:
    """Fixtures `scenes` and `scene`: each named host in each mode, walked once for a module."""
    hosts = [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names]

    @pytest.fixture(scope="module", params=hosts)
    def scenes(request: Any) -> Iterator[dict[str, Scene]]:
        with Host() as host, Agents(host) as agents:
            furnish(host, request.param)
            pairs = {mode: Pair(host, agents, mode=mode) for mode in MODES}
            yield {mode: Scene(pair, *pair.walks()) for mode, pair in pairs.items()}

    @pytest.fixture(params=MODES)
    def scene(request: Any, scenes: dict[str, Scene]) -> Scene:
        return scenes[request.param]

    return scenes, scene
