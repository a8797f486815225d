"""The SAT solver, and the time that it may take."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from ..logic.tiles import Bits
from ..simulator.ands import AndGraph

T = TypeVar("T")

_BUDGET = 1000  # conflicts in one try at a question; the clock and Ctrl-C are heeded between tries


class OutOfTime(Exception):
    """The question is open. Any text says what would help."""


class Stopwatch:
    def __init__(self, seconds: float, progress: Callable[[float], None]) -> None:
        self._start, self._seconds, self._progress = time.monotonic(), seconds, progress
        self._stopped = False

    def tick(self, share: float = 1) -> None:
        """End the work once this share of the time is spent."""
        if (spent := time.monotonic() - self._start) >= share * self._seconds or self._stopped:
            raise OutOfTime
        self._progress(spent / self._seconds)

    def aside(self, work: Callable[[], T]) -> T:
        """On the main thread, python-sat takes over Ctrl-C, and then crashes on a second one."""
        with ThreadPoolExecutor(1) as thread:
            try:
                result = thread.submit(work)
                while wait([result], 0.1).not_done:  # Windows sees Ctrl-C only between waits
                    pass
                return result.result()
            finally:
                self._stopped = True


class Solver:
    """A graph of ANDs, of which CaDiCaL is told only as much as it is asked about."""

    def __init__(self, inputs: int, tick: Callable[[], None] = lambda: None) -> None:
        try:
            from pysat.solvers import Cadical195
        except ModuleNotFoundError:
            raise OutOfTime("the rest needs a SAT solver, so run pip install python-sat") from None
        self.graph, self._solver = AndGraph(inputs), Cadical195([[-1]])
        self._untold: dict[int, tuple[int, int]] = {}
        self._tick, self._seen = tick, 0

    def can_be(self, *literals: int) -> bool | None:
        """Can all these be true on one row? None if that is not soon known."""
        self._tick()
        self._tell(literals)
        self._solver.conf_budget(_BUDGET)
        return self._solver.solve_limited(list(map(_signed, literals)))

    def require(self, *literals: int) -> None:
        """From now on, one of these is true."""
        self._tell(literals)
        self._solver.add_clause(list(map(_signed, literals)))

    def row(self) -> Bits:
        """Return the row that the last answer found."""
        model: Any = self._solver.get_model()
        row = np.zeros(len(self.graph.inputs), np.uint8)
        known = model[1 : len(row) + 1]
        row[: len(known)] = np.array(known) > 0
        return row

    def _tell(self, literals: tuple[int, ...]) -> None:
        ands, pending = self.graph.ands, list(literals)
        for pair, node in islice(reversed(ands.items()), len(ands) - self._seen):
            self._untold[node] = pair
        self._seen = len(ands)
        while pending:
            if pair := self._untold.pop(node := pending.pop() & ~1, None):
                a, b, both = map(_signed, (*pair, node))
                for clause in [a, -both], [b, -both], [-a, -b, both]:
                    self._solver.add_clause(clause)
                pending += pair


def _signed(literal: int) -> int:
    return (literal // 2 + 1) * (-1 if literal & 1 else 1)
