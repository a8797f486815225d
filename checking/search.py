"""Look for a row on which a network's outputs are not those that are expected."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..logic.tiles import TILE_ROWS, Bits, Tiles, random_bits
from ..simulator import Network
from .matching import Matched, matched
from .sat import OutOfTime, find_difference
from .survey import Survey

_QUICK = 2.0  # seconds: with no more than this to do, try every row at once
_MOST_SAMPLED = 2**20
_CHUNK_BITS = 2**28


class Finding(NamedTuple):
    method: str
    row: Bits | None = None  # one that is wrong
    doubt: str = ""  # why the search is not complete


class Search:
    """Only the `judged` outputs can be wrong. With none, the search just surveys the network."""

    def __init__(
        self,
        network: Network,
        expected: Matched,
        care: Matched | None,
        judged: NDArray[np.bool_],
        timeout: float,
    ) -> None:
        self.network, self.expected, self.care = network, expected, care
        self.judged, self._sides = judged, [matched(network, network)]
        self._sides += filter(None, [expected if judged.any() else None, care])
        self._deadline, self._width = time.monotonic() + timeout, len(network.inputs)
        self._tried, self.whole = 0, False
        # Where the outputs alone are proved, a few rows will tell about the other neurons.
        proved = network.is_proved(neurons=2**self._width <= TILE_ROWS)
        self.survey = None if proved else Survey(network)
        theirs = judged.all() and judged.any() and not expected.network.is_proved()
        self._their_survey = Survey(expected.network, digital=False) if theirs else None

    @property
    def tie(self) -> Bits | None:
        """The first row on which an output of either side has z within rounding of 0."""
        if self.survey and self.survey.tie is not None:
            return self.survey.tie
        row = self._their_survey.tie if self._their_survey else None
        return None if row is None else row[np.argsort(self.expected.inputs)]

    @property
    def proved(self) -> bool:
        return all(side.network.is_proved(neurons=True) for side in self._sides)

    def run(self, progress: Callable[[float], None]) -> Finding:
        every_row = 2**self._width
        needed, doubt = self._seconds(every_row), "more --timeout may settle it"
        if needed > _QUICK:
            proved = self.proved
            count = 2**16 if proved else _MOST_SAMPLED
            while count > TILE_ROWS and self._seconds(count) > _QUICK:
                count //= 2
            if (row := self._first_wrong(self._random, count, lambda share: None)) is not None:
                return Finding("rows", row)
            left = self._deadline - time.monotonic()
            solvable = proved and self.judged.all() and self.judged.any()
            # Leave time for every row, if there is enough.
            if solvable and 3 * sum(side.network.costs.to_logic() for side in self._sides) < left:
                try:
                    seconds = left if needed > left else min(needed, left - needed)
                    return Finding("sat", find_difference(self._sides, seconds, progress))
                except OutOfTime as error:
                    doubt = str(error) or doubt
            elif self._width > 40 and not proved:
                doubt = "only networks that bounds prove, as at a larger --scale, can be settled"
            if needed > left:
                return Finding("sat" if proved else "rows", doubt=self._unsettled(doubt))
        self._tried = 0
        row = self._first_wrong(self._counting, every_row, progress)
        self.whole = self._tried == every_row
        return Finding("rows", row, "" if self.whole or row is not None else self._unsettled(doubt))

    def _unsettled(self, advice: str) -> str:
        return f"Nothing is wrong on {self._tried:,} of its 2^{self._width} rows; {advice}."

    def _seconds(self, rows: int) -> float:
        if rows > 2**60:
            return math.inf
        watching = 5 if self.survey or self._their_survey else 1
        return watching * sum(side.network.seconds(rows) for side in self._sides)

    def _counting(self, start: int, stop: int) -> Tiles:
        return Tiles.counting(self._width, start, stop)

    def _random(self, start: int, stop: int) -> Tiles:
        return Tiles.of_packed(random_bits(self._width, (stop - start) // 8, start), stop - start)

    def _first_wrong(
        self, rows: Callable[[int, int], Tiles], total: int, progress: Callable[[float], None]
    ) -> Bits | None:
        """Try rows in chunks, which grow until they take a moment each."""
        start, size = 0, TILE_ROWS
        ports = self._width + len(self.network.outputs)
        while start < total and (not start or time.monotonic() < self._deadline):
            began, tiles = time.monotonic(), rows(start, min(total, start + size))
            wrong = self._wrong(tiles, total)
            start, self._tried = start + tiles.size, self._tried + tiles.size
            if wrong.any():
                octet = int((wrong != 0).argmax())
                row = 8 * octet + 8 - int(wrong[octet]).bit_length()
                return tiles.rows(row, row + 1)[0]
            size *= 2 if time.monotonic() - began < 0.1 and size * ports < _CHUNK_BITS else 1
            progress(start / total)
        return None

    def _wrong(self, tiles: Tiles, total: int) -> Bits:
        """Return a bit for each row."""
        care, (_, inputs, outputs, _) = self.care and self.care.packed(tiles, total), self.expected
        unsure = their_unsure = np.uint8(0)
        if self.survey is None:
            ours = self.network.packed(tiles, total)
        else:
            ours, unsure = self.survey.packed(tiles, care, total)
        if self._their_survey is None:
            theirs = self.expected.packed(tiles, total) if self.judged.any() else ours
        else:
            counts = None if care is None else care[np.argsort(outputs)]
            both = self._their_survey.packed(tiles.columns(inputs), counts, total)
            theirs, their_unsure = both[:, outputs]
        wrong = ours ^ theirs
        wrong &= ~(unsure | their_unsure) if care is None else care & ~(unsure | their_unsure)
        return np.bitwise_or.reduce(wrong if self.judged.all() else wrong[self.judged], axis=0)
