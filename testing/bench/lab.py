"""The sizes of a run, and the hosts that its scenarios share."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from harness import HostError

from .hosts import EMPTY, DenseHost, Shape
from .subjects import KINDS, Kind


@dataclass(frozen=True)
class Size:
    """The defaults are the sizes for which the targets were set."""

    links: int = 10_000
    routes: int = 1_000_000
    #: How long a load lasts.
    seconds: int = 60
    #: Of the sweep's hosts and samples.
    seed: int = 1

    def of_links(self, share: float) -> int:
        """An even number, since links come in pairs."""
        return max(2, round(self.links * share / 2) * 2)

    @property
    def watch(self) -> float:
        """Long enough, by default, to catch stock's 60 s timers."""
        return self.seconds * 31 / 30

    @property
    def stock_start_limit(self) -> float:
        """On a dense host, a stock agent that takes longer goes on to do little but reload."""
        return max(5, self.seconds / 4)

    @property
    def scenario_limit(self) -> int:
        """Seconds after which a scenario is taken to hang. The kernel's share is quadratic."""
        scale = max(1, self.links / Size.links, self.routes / Size.routes)
        return round(300 * scale**2 + 3 * self.seconds)

    @property
    def dense(self) -> Shape:
        return Shape(self.of_links(1))

    @property
    def polled(self) -> Shape:
        return Shape(self.of_links(1), neighbours_a_link=2)

    @property
    def largest(self) -> Shape:
        return Shape(self.of_links(5), addresses_a_link=2)

    @property
    def router(self) -> Shape:
        return Shape(EMPTY.links, routes=self.routes // 2 * 2, routes6=self.routes // 5)


class Lab(contextlib.ExitStack):
    """Holds an empty host, and the last dense one. A scenario leaves a host as it found it."""

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.size = size
        #: The agents to measure, besides those that a target needs.
        self.kinds: tuple[Kind, ...] = KINDS
        self.empty = DenseHost(EMPTY)
        self._dense: dict[Shape, DenseHost] = {}
        self._kept: set[Shape] | None = None
        self.callback(self._drop_hosts)

    def host(self, shape: Shape) -> DenseHost:
        if self._kept is not None:
            self._kept.add(shape)
        for unwanted in self._dense.keys() - (self._kept or {shape}):
            self._dense.pop(unwanted).close()
        if shape not in self._dense:
            print(f"  building a host: {shape}", flush=True)
            self._dense[shape] = DenseHost(shape)
        self._dense[shape].restore_addresses()
        return self._dense[shape]

    @contextlib.contextmanager
    def keeping_hosts(self) -> Iterator[None]:
        """So that a scenario with several hosts builds each once, though it runs twice."""
        self._kept = set()
        try:
            yield
        finally:
            self._kept = None

    def start_afresh(self) -> None:
        """For after a scenario that broke down, and may have left any host in any state."""
        self._drop_hosts()
        self.empty = DenseHost(EMPTY)

    def _drop_hosts(self) -> None:
        for host in (self.empty, *self._dense.values()):
            # The namespace goes even if emptying it fails.
            with contextlib.suppress(HostError):
                host.close()
        self._dense.clear()
