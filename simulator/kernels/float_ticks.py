"""A clocked network on many sequences: the forward kernel's steps, tick after tick.

A tile of sequences goes through a stretch of ticks, and its state stays in the form of slots. The
inputs and results of several ticks are turned on their side at once, since one tick's may be few.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Indices
from ...base.jit import inline, kernel
from ...base.processor import WORKERS, aligned, in_parallel
from ...composer.wiring import Wiring
from .. import ticks
from ..feedback import Feedback
from .floats import largest_of, run_neurons, transpose_lines
from .program import SLOT, Program, program
from .simd import align_stack, item, lanes, load, splat, store

_TASK_WORK = 2**21  # wires × tiles × ticks: about 10 ms
_TASK_VALUES = 2**20  # of inputs and results, which bounds the copies
_TURNED = 64  # columns


class Places(NamedTuple):
    """Slots, by their first elements."""

    given: Indices
    held: Indices
    nexts: Indices
    shown: Indices
    lines: Indices  # those of any other array of slots


class Ticks:
    """Computes the `wanted` signals' activations or, with `sums`, their z."""

    def __init__(
        self, wiring: Wiring, feedback: Feedback, wanted: NDArray, dtype: np.dtype, sums: bool
    ) -> None:
        self._code = code = program(wiring, np.append(wanted, feedback.nexts), dtype, sums)
        self._in_numpy = partial(ticks.Ticks, wiring, feedback, wanted, dtype, sums)
        self._tile, self._width = SLOT // dtype.itemsize, 1 + len(feedback.given) + len(wanted)
        self._work = len(code.sources) + 4 * (wiring.signals + len(wanted))
        lines = self._tile * np.arange(max(_TURNED, self._width, len(feedback.held)))
        given, held = code.inputs[feedback.given], code.inputs[feedback.held]
        nexts, shown = code.values[len(wanted) :], code.results[: len(wanted)]
        self._places = Places(given, held, nexts, shown, lines)

    def run(self, given: NDArray, state: NDArray, out: NDArray, first: int = 0) -> None:
        """Take (batch, ticks, inputs), fill (batch, ticks, wanted), and move the `state` on."""
        (batch, count), tile = given.shape[:2], self._tile
        most = max(1, min(_TASK_WORK // self._work, _TASK_VALUES // (tile * self._width)))
        stretch = max(1, min(count, most))
        threads = WORKERS if self._work * stretch * batch > tile * _TASK_WORK // 16 else 1
        step = tile * max(1, min(most // stretch, -(-batch // (tile * threads))))

        def task(tick: int, start: int) -> None:
            piece = slice(start, start + step), slice(tick, tick + stretch)
            self._run_piece(given[piece], state[piece[0]], out[piece], first + tick)

        for tick in range(0, count, stretch):
            in_parallel(partial(task, tick), range(0, batch, step))

    def _run_piece(self, given: NDArray, state: NDArray, out: NDArray, first: int) -> None:
        rows, held = np.require(given, state.dtype, ["C", "A", "W", "E"]), state.copy()
        found = out if out.flags.c_contiguous else np.empty(out.shape, out.dtype)
        arrays = tuple(array.reshape(len(held), -1) for array in (rows, held, found))
        starts = tuple(array.shape[1] * np.arange(self._tile) for array in arrays)
        size = self._tile * len(self._places.lines)
        slots = tuple(aligned(n, state.dtype) for n in (size, size, size, self._code.size))
        flat = tuple(array.ravel() for array in arrays)
        if not _run(self._code, self._places, *given.shape[:2], flat, starts, slots):
            self._in_numpy().run(given, state, out, first)  # which says what is out of range
            return
        state[:] = held
        if found is not out:
            out[:] = found


@kernel
def _run(
    code: Program, places: Places, batch: int, count: int, arrays: tuple, starts: tuple, work: tuple
) -> bool:
    """Run `count` ticks, unless a value is out of range.

    Each tuple has an array for the inputs, the state and the results: those themselves, flattened;
    where each sequence of a tile starts in them; and slots for them, and then for the network.
    """
    align_stack()
    (rows, state, out), (given, held, shown, slots), lines = arrays, work, places.lines
    width, registers, wanted = len(places.given), len(places.held), len(places.shown)
    tile, together = lanes(slots, SLOT), max(1, _TURNED // max(1, width, wanted))
    for top in range(0, batch, tile):
        height = min(batch - top, tile)
        _turn(state[top * registers :], starts[1][:height], held, lines[:registers])
        for tick in range(0, count, together):
            several, at = min(together, count - tick), top * count + tick
            _turn(rows[at * width :], starts[0][:height], given, lines[: several * width])
            largest = largest_of(given[: several * width * tile])
            for k in range(several):
                _copy(given, lines[k * width :], slots, places.given)
                _copy(held, lines, slots, places.held)
                most = max(largest, largest_of(held[: registers * tile]))
                if not run_neurons(code, most, slots, rows[(at + several) * width :]):
                    return False
                _copy(slots, places.shown, shown, lines[k * wanted : (k + 1) * wanted])
                _copy(slots, places.nexts, held, lines[:registers])
            transpose_lines(
                shown, lines[: several * wanted], out[at * wanted :], starts[2][:height]
            )
        transpose_lines(held, lines[:registers], state[top * registers :], starts[1][:height])
    return True


@inline
def _turn(rows: NDArray, starts: NDArray, slots: NDArray, lines: NDArray) -> None:
    """Put columns in slots. Spare lanes repeat a row, since leftovers could overflow."""
    if len(starts) < lanes(slots, SLOT):
        for column in range(len(lines)):
            store(slots, item(lines, column), splat(rows, column, SLOT))
    transpose_lines(rows, starts, slots, lines)


@inline
def _copy(source: NDArray, from_lines: NDArray, target: NDArray, to_lines: NDArray) -> None:
    for k in range(len(to_lines)):
        store(target, item(to_lines, k), load(source, item(from_lines, k), SLOT))
