"""A clocked network's logic on many sequences: the bit kernel's steps, tick after tick.

A tile of sequences goes through a stretch of ticks. Tiles are as narrow as the batch allows, so one
long sequence costs a single vector operation for each step.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.processor import WORKERS, aligned, in_parallel
from ...base.vectors.tracing import kernel, span
from ...base.vectors.values import Array, Value
from ...logic.tiles import Bits
from ..ands import Ands
from ..feedback import Feedback
from .bit_code import lowered
from .bits import copy
from .ternary import one_by_one, tables_for

_STRIP = 64  # bytes
_WIDEST = 1024  # bytes of a tile
_TASK_WORK = 2**22  # steps × strips × ticks: about 10 ms
_TASK_BYTES = 2**20  # of inputs and results, if they must be copied to fill whole strips


class BitTicks:
    """Computes the `wanted` signals on each tick, with a bit for each sequence."""

    def __init__(self, ands: Ands, feedback: Feedback, wanted: NDArray) -> None:
        literals = ands.signals[np.append(wanted, feedback.nexts)]
        self._code = lowered(ands, literals, np.full(ands.inputs, -1))
        self._tables = tables_for(self._code)
        self._inputs = 1 + np.append(feedback.given, feedback.held)
        self._work = 1 + len(self._code.steps) // 5 + len(self._inputs) + len(self._code.results)

    def run(self, given: Bits, state: Bits, out: Bits) -> None:
        """Take (ticks, inputs, bytes), fill (ticks, wanted, bytes), and move the `state` on."""
        size, held = state.shape[1], _whole(state)
        if not (strips := held.shape[1] * 8 // _STRIP):
            return
        threads = WORKERS if self._work * strips * len(given) > _TASK_WORK // 16 else 1
        width = min(_WIDEST // _STRIP, -(-strips // threads))
        step = _TASK_WORK // (self._work * width)
        if size % _STRIP:
            step = min(step, _TASK_BYTES // (size + _STRIP) // (1 + given.shape[1] + out.shape[1]))
        for start in range(0, len(given), step := max(1, step)):
            lines, part = _whole(given[start : start + step]), out[start : start + step]
            shape = (*part.shape[:2], held.shape[1])
            found = np.empty(shape, np.int64) if size % _STRIP else part.view(np.int64)
            self._stretch(lines, held, found, width * _STRIP // 8)
            if size % _STRIP:
                part[:] = found.view(np.uint8)[..., :size]
        state[:] = held.view(np.uint8)[:, :size]

    def _stretch(self, given: NDArray, state: NDArray, out: NDArray, words: int) -> None:
        code, inputs, line = self._code.widened(words), words * self._inputs, state.shape[1]
        sizes = len(given), given.shape[1], len(code.steps) // 5, line

        def task(first: int) -> None:
            slots, left = aligned(code.slots * words, np.int64), min(words, line - first)
            _run(slots, code, self._tables, inputs, (given, state, out), sizes, first, left)

        in_parallel(task, range(0, line, words))


def _whole(lines: Bits) -> NDArray[np.int64]:
    """Fill up each line to whole strips."""
    if (size := lines.shape[-1]) % _STRIP:
        lines, short = np.zeros((*lines.shape[:-1], size + -size % _STRIP), np.uint8), lines
        lines[..., :size] = short
    return np.require(lines, None, ["C", "A", "W", "E"]).view(np.int64)


@kernel
def _run(
    slots: Array,
    code: Any,
    tables: frozenset[int],
    inputs: Array,
    arrays: tuple[Array, ...],
    sizes: tuple[Value, ...],
    first: Value,
    words: Value,
) -> None:
    """Run the sequences in `words` from `first` on."""
    (given, state, out), (ticks, width, steps, line) = (x.after(first) for x in arrays), sizes
    held, strip = inputs.size - width, _STRIP // 8
    wanted = code.results.size - held

    def take(lines: Array, places: Array, count: Value) -> None:
        for k in span(0, count):
            copy(lines.after(k * line), slots.after(places[k]), words, strip)

    def give(lines: Array, literals: Array, count: Value) -> None:
        for k in span(0, count):
            literal = literals[k]
            copy(slots.after(literal >> 1), lines.after(k * line), words, strip, literal & 1)

    for tick in span(0, ticks):
        take(given.after(tick * width * line), inputs, width)
        take(state, inputs.after(width), held)
        one_by_one(slots, code.steps, 0, steps, tables, words, strip)
        give(out.after(tick * wanted * line), code.results, wanted)
        give(state, code.results.after(wanted), held)
