"""A clocked network's logic on many sequences: the bit kernel's steps, tick after tick.

A tile of sequences goes through a stretch of ticks. Tiles are as narrow as the batch allows, so one
long sequence costs a single vector operation for each step.
"""

import numpy as np
from numpy.typing import NDArray

from ...base.jit import kernel
from ...base.processor import WORKERS, aligned, in_parallel
from ...logic.tiles import Bits
from ..ands import Ands
from ..feedback import Feedback
from .bit_code import Code, lowered
from .bits import copy
from .simd import align_stack, item
from .ternary import ternary

_STRIP = 64  # bytes
_WIDEST = 1024  # bytes of a tile
_TASK_WORK = 2**22  # steps × strips × ticks: about 10 ms
_TASK_BYTES = 2**20  # of inputs and results, if they must be copied to fill whole strips


class BitTicks:
    """Computes the `wanted` signals on each tick, with a bit for each sequence."""

    def __init__(self, ands: Ands, feedback: Feedback, wanted: NDArray) -> None:
        literals = ands.signals[np.append(wanted, feedback.nexts)]
        self._code = lowered(ands, literals, np.full(ands.inputs, -1))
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
            found = np.empty(shape, np.uint64) if size % _STRIP else part.view(np.uint64)
            self._stretch(lines, held, found, width * _STRIP // 8)
            if size % _STRIP:
                part[:] = found.view(np.uint8)[..., :size]
        state[:] = held.view(np.uint8)[:, :size]

    def _stretch(self, given: NDArray, state: NDArray, out: NDArray, words: int) -> None:
        code, inputs, firsts = (
            self._code.widened(words),
            words * self._inputs,
            range(0, state.shape[1], words),
        )

        def task(first: int) -> None:
            slots, last = (
                aligned(code.slots * words, np.uint64),
                min(state.shape[1], first + words),
            )
            _run(code, inputs, given, state, out, first, last - first, slots)

        in_parallel(task, firsts)


def _whole(lines: Bits) -> NDArray[np.uint64]:
    """Fill up each line to whole strips."""
    if (size := lines.shape[-1]) % _STRIP:
        lines, short = np.zeros((*lines.shape[:-1], size + -size % _STRIP), np.uint8), lines
        lines[..., :size] = short
    return np.require(lines, None, ["C", "A", "W", "E"]).view(np.uint64)


@kernel
def _run(
    code: Code,
    inputs: NDArray,
    given: NDArray,
    state: NDArray,
    out: NDArray,
    first: int,
    words: int,
    slots: NDArray,
) -> None:
    """Run the sequences in `words` from `first` on."""
    align_stack()
    line, width, wanted = state.shape[1], given.shape[1], out.shape[1]
    for tick in range(len(given)):
        for k in range(width):
            copy(given, (tick * width + k) * line + first, slots, item(inputs, k), words, 0)
        for k in range(len(state)):
            copy(state, k * line + first, slots, item(inputs, width + k), words, 0)
        for at in range(0, len(code.steps), 5):
            a, b, c = item(code.steps, at), item(code.steps, at + 1), item(code.steps, at + 2)
            target, table = item(code.steps, at + 3), item(code.steps, at + 4)
            ternary(slots, a, slots, b, slots, c, slots, target, table, words, _STRIP)
        for k in range(wanted):
            literal = item(code.results, k)
            copy(slots, literal >> 1, out, (tick * wanted + k) * line + first, words, literal & 1)
        for k in range(len(state)):
            literal = item(code.results, wanted + k)
            copy(slots, literal >> 1, state, k * line + first, words, literal & 1)
