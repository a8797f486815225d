"""Look for a row on which a network's outputs are not those that are expected."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.errors import option
from ..formats.builtin import gate_circuit
from ..gates import ONE
from ..logic.tiles import TILE_ROWS, Bits, Tiles, random_bits
from ..simulator import Network
from .argmax import Strongest
from .paired import Matched
from .sat import find_difference
from .solver import OutOfTime
from .survey import Survey

_QUICK = 2.0  # seconds: with no more than this to do, try every row at once
_COUNTING = 10.0  # seconds that may go on the share of right rows, once a row is known to be wrong
_MOST_SAMPLED = 2**20
_CHUNK_BITS = 2**28

Progress = Callable[[float], None]


class Finding(NamedTuple):
    method: str
    row: Bits | None = None  # one that is wrong
    doubt: str = ""  # why the search is not complete
    share: float | None = None  # of the rows that count, if every one was tried


def bounds_suffice(network: Network, margin: float) -> bool:
    """Do bounds prove the network, and that it has this margin?"""
    # Where the outputs alone are proved, a few rows will tell about the other neurons.
    neurons = 2 ** len(network.inputs) <= TILE_ROWS or network.is_proved(neurons=True)
    least = network.proof.margins[network.signals(neurons)].min(initial=np.inf)
    return network.is_proved(neurons) and least >= margin


@dataclass
class Search:
    """An output counts where the `care` of the expected network is 1."""

    network: Network
    expected: Matched
    judged: NDArray[np.bool_]  # the outputs that can be wrong; with none, this is just a survey
    timeout: float
    margin: float
    answered: Matched | None = None  # where this is 0, an output is wrong whatever its value

    def __post_init__(self) -> None:
        network, expected, judged = self.network, self.expected, self.judged
        care = expected.network.care
        self.care = care and expected._replace(network=Network(care))
        sides = Matched.in_order(network), expected if judged.any() else None, self.care
        self._compared = list(filter(None, sides))
        self._sides = [*self._compared, *filter(None, [self.answered])]
        self._deadline, self._width = time.monotonic() + self.timeout, len(network.inputs)
        self._tried, self.whole = 0, False
        self.survey = None if bounds_suffice(network, self.margin) else Survey(network)
        theirs = judged.all() and judged.any() and not expected.network.is_proved()
        self._their_survey = Survey(expected.network, digital=False) if theirs else None

    @property
    def tie(self) -> Bits | None:
        """The first row on which an output of either side has z within rounding of 0."""
        if self.survey and self.survey.tie is not None:
            return self.survey.tie
        if not self._their_survey or self._their_survey.tie is None:
            return None
        row = np.zeros(self._width, np.uint8)
        row[self.expected.inputs] = self._their_survey.tie
        return row

    @property
    def proved(self) -> bool:
        return all(side.network.is_proved(neurons=True) for side in self._sides)

    def run(self, progress: Progress) -> Finding:
        needed, found = self._seconds(2**self._width), None
        if needed > _QUICK:
            found = self._without_every_row(needed, progress)
            time_left = self._deadline - time.monotonic()
            if found.row is not None:
                time_left = min(time_left, _COUNTING)
            if needed > time_left or (found.row is None and not found.doubt):
                return found
        self._tried = 0
        row, share = self._try(self._counting, 2**self._width, progress)
        self.whole = self._tried == 2**self._width
        if found and found.row is not None:
            return found._replace(row=row, share=share) if self.whole else found
        doubt = "" if self.whole or row is not None else self._unsettled()
        return Finding("rows", row, doubt, share if self.whole else None)

    def _without_every_row(self, needed: float, progress: Progress) -> Finding:
        """Try random rows, and then the solver. Every row would take `needed` seconds."""
        proved, advice = self.proved, ""
        count = 2**16 if proved else _MOST_SAMPLED
        while count > TILE_ROWS and self._seconds(count) > _QUICK:
            count //= 2
        if (row := self._try(self._random, count, None)[0]) is not None:
            return Finding("rows", row)
        left = self._deadline - time.monotonic()
        solvable = proved and self.judged.all() and self.judged.any()
        if solvable and 3 * sum(side.network.costs.to_logic() for side in self._sides) < left:
            try:  # leaving time for every row, if there is enough
                seconds = left if needed > left else min(needed, left - needed)
                return Finding("sat", self._solve(seconds, progress))
            except OutOfTime as error:
                advice = str(error)
        elif self._width > 40 and isinstance(self.network, Strongest):
            advice = f"with {option('argmax')}, only trying every row can settle it"
        elif self._width > 40 and not proved:
            larger = f"a larger {option('scale')} may let the bounds prove it"
            advice = f"the rest are too many to try, but {larger}"
        return Finding("sat" if proved else "rows", doubt=self._unsettled(advice))

    def _solve(self, seconds: float, progress: Progress) -> Bits | None:
        deadline = time.monotonic() + seconds
        if self.answered:
            always = Matched(Network(gate_circuit(ONE, 0)), [], [0] * len(self.judged))
            sides = [self.answered, always, *filter(None, [self.care])]
            if (row := find_difference(sides, seconds, progress)) is not None:
                return row
        return find_difference(self._compared, max(deadline - time.monotonic(), 1e-9), progress)

    def may_fit(self, rivals: Iterable[Matched]) -> bool:
        """Might the network be right, with its ports paired in one of these other ways?"""
        count, ours = min(2**self._width, TILE_ROWS), None
        tiles = (self._counting if count == 2**self._width else self._random)(0, count)
        for rival in rivals:
            ours = self.network.packed(tiles) if ours is None else ours
            wrong = ours ^ rival.packed(tiles, 0)
            if self.care:
                wrong &= rival._replace(network=self.care.network).packed(tiles, 0)
            if not wrong.any() or time.monotonic() > self._deadline + _QUICK:
                return True
        return False

    def _unsettled(self, advice: str = "") -> str:
        advice = advice or f"a longer {option('timeout')} may settle it"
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

    def _try(
        self, rows: Callable[[int, int], Tiles], total: int, progress: Progress | None
    ) -> tuple[Bits | None, float | None]:
        """Return the first wrong row, and the share that are right among those tried.

        Rows go in chunks, which grow until they take a moment each. With no `progress` to tell, or
        with too many rows to count, a wrong row ends it.
        """
        start, size, first, right, counted = 0, TILE_ROWS, None, 0, 0
        ports = self._width + len(self.network.outputs)
        counting = progress and self._seconds(total) <= _COUNTING
        while start < total and (not start or time.monotonic() < self._deadline):
            began, tiles = time.monotonic(), rows(start, min(total, start + size))
            counts, wrong, unsure = self._marked(tiles, total)
            start, self._tried = start + tiles.size, self._tried + tiles.size
            counted += int(np.bitwise_count(counts).sum())
            right += int(np.bitwise_count(counts & ~(wrong | unsure)).sum())
            if first is None and wrong.any():
                octet = int((wrong != 0).argmax())
                row = 8 * octet + 8 - int(wrong[octet]).bit_length()
                first = tiles.rows(row, row + 1)[0]
            if first is not None and not counting:
                break
            size *= 2 if time.monotonic() - began < 0.1 and size * ports < _CHUNK_BITS else 1
            if progress:
                progress(start / total)
        return first, right / counted if counted else None

    def _marked(self, tiles: Tiles, total: int) -> tuple[Bits, Bits, Bits]:
        """Return a bit for each row: whether it counts, is wrong, and is decided by rounding."""
        care, (_, inputs, outputs) = self.care and self.care.packed(tiles, total), self.expected
        every = np.full(-(-tiles.size // 8), 255, np.uint8)
        every[-1] = 255 << -tiles.size % 8 & 255
        unsure = None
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
            unsure = their_unsure if unsure is None else unsure | their_unsure
        wrong = ours ^ theirs
        if unsure is not None:
            wrong &= ~unsure
        if self.answered:
            wrong |= every & ~self.answered.packed(tiles, total)
        if care is not None:
            wrong &= care

        def in_any(bits: Bits) -> Bits:
            return np.bitwise_or.reduce(bits if self.judged.all() else bits[self.judged], axis=0)

        counts = every if care is None else in_any(care)
        return counts, in_any(wrong), 0 * every if unsure is None else in_any(unsure)
