"""The sizes of a run, and the hosts that its scenarios share."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from .hosts import EMPTY, DenseHost, Shape
from .subjects import KINDS, Kind


@dataclass(frozen=True)
class Size:
    """The defaults are the sizes for which the targets were set."""

    links: int = 10_000
    routes: int = 1_000_000
    #: How long a load lasts.
    seconds: int = 60

    def of_links(self, share: float) -> int:
        """An even number, since links come in pairs."""
        return max(2, round(self.links * share / 2) * 2)

    @property
    def watch(self) -> float:
        """Long enough, by default, to catch stock's 60 s timers."""
        return self.seconds * 7 / 6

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
        self.empty = self.enter_context(DenseHost(EMPTY))
        self._dense: dict[Shape, DenseHost] = {}
        self._kept: set[Shape] | None = None
        self.callback(self.drop_hosts)

    def host(self, shape: Shape) -> DenseHost:
        if self._kept is not None:
            self._kept.add(shape)
        for unwanted in self._dense.keys() - (self._kept or {shape}):
            self._dense.pop(unwanted).close()
        if shape not in self._dense:
            print(f"  building a host: {shape}", flush=True)
            self._dense[shape] = DenseHost(shape)
        return self._dense[shape]

    @contextlib.contextmanager
    def keeping_hosts(self) -> Iterator[None]:
        """So that a scenario with several hosts builds each once, though it runs twice."""
        self._kept = set()
        try:
            yield
        finally:
            self._kept = None

    def drop_hosts(self) -> None:
        while self._dense:
            self._dense.popitem()[1].close()
