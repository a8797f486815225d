"""How long a search may go on."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

Pace = Callable[[Iterable[Any]], Iterator[Any]]  # `Budget.paced`, or `iter` for what must finish

_STRIDE = 2**14  # neurons: a small network always gets its first tidying


class OutOfTime(Exception):
    """Raised only between changes, each of which leaves the network right."""


class Budget:
    """Work is counted in rough nanoseconds, and not by a clock, so that searches repeat."""

    def __init__(self, seconds: float, progress: Callable[[float], None]) -> None:
        self.spent, self.planned = 0, 1e18
        self._start, self._seconds, self._progress = time.monotonic(), seconds, progress
        self._shown = 0.0

    def spend(self, work: int) -> None:
        self.spent += work
        if (gone := (time.monotonic() - self._start) / self._seconds) > 1:
            raise OutOfTime
        if self._shown < (share := max(gone, min(self.spent / self.planned, 1))) - 0.001:
            self._shown = share
            self._progress(share)

    def paced(self, neurons: Iterable[Any]) -> Iterator[Any]:
        """Look at the clock now and then, since even copying a large network takes seconds."""
        for count, neuron in enumerate(neurons, 1):
            if not count % _STRIDE:
                self.spend(0)
            yield neuron
