"""A clocked network on many sequences: the forward kernel's steps, tick after tick.

A tile of sequences goes through a stretch of ticks, and its state stays in the form of slots. The
inputs and results of several ticks are turned on their side at once, since one tick's may be few.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Indices
from ...base.processor import WORKERS, aligned, in_parallel
from ...base.vectors.tracing import Fixed, kernel, span
from ...base.vectors.values import Array, Value, maximum, minimum
from ...composer.wiring import Wiring
from .. import ticks
from ..feedback import Feedback
from .floats import run_neurons
from .program import SLOT, program
from .tiles import Lines, fill_spare_lanes, largest_of, listed, spaced, transpose

_TASK_WORK = 2**21  # wires × tiles × ticks: about 10 ms
_TASK_VALUES = 2**20  # of inputs and results, which bounds the copies
_TURNED = 64  # columns


class Places(NamedTuple):
    """Slots, by their first elements."""

    given: Indices
    held: Indices
    nexts: Indices
    shown: Indices


class Ticks:
    """Computes the `wanted` signals' activations or, with `sums`, their z."""

    def __init__(
        self, wiring: Wiring, feedback: Feedback, wanted: NDArray, dtype: np.dtype, sums: bool
    ) -> None:
        self._code = code = program(wiring, np.append(wanted, feedback.nexts), dtype, sums)
        self._in_numpy = partial(ticks.Ticks, wiring, feedback, wanted, dtype, sums)
        self._tile, self._width = SLOT // dtype.itemsize, 1 + len(feedback.given) + len(wanted)
        self._work = len(code.sources) + 4 * (wiring.signals + len(wanted))
        given, held = code.inputs[feedback.given], code.inputs[feedback.held]
        nexts, shown = code.values[len(wanted) :], code.results[: len(wanted)]
        self._fixed = Fixed(code, Places(given, held, nexts, shown))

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
        rows, held = np.ascontiguousarray(given, state.dtype), state.copy()
        found = out if out.flags.c_contiguous else np.empty(out.shape, out.dtype)
        size = self._tile * max(_TURNED, self._width, state.shape[1])
        slots = tuple(aligned(n, state.dtype) for n in (size, size, size, self._code.size))
        batch, count = given.shape[:2]
        together = max(1, _TURNED // max(1, given.shape[2], out.shape[2]))
        if not _run(self._fixed, batch, count, together, (rows, held, found), slots):
            self._in_numpy().run(given, state, out, first)  # which says what is out of range
            return
        state[:] = held
        if found is not out:
            out[:] = found


@kernel
def _run(
    code: Any, places: Any, batch: Value, count: Value, together: Value, arrays: Any, work: Any
) -> None:
    """Run `count` ticks, unless a value is out of range. So many are turned `together`.

    The `arrays` are the inputs, the state and the results. `work` has slots for each of them, and
    then for the network.
    """
    (rows, state, out), (given, held, shown, slots) = arrays, work
    width, registers, wanted = places.given.size, places.held.size, places.shown.size
    tile = slots.fit(SLOT)
    for top in span(0, batch, tile):
        height, its_state = minimum(batch - top, tile), state.after(top * registers)
        _turn(spaced(its_state, registers), height, held, registers)
        for tick in span(0, count, together):
            several, at = minimum(together, count - tick), top * count + tick
            _turn(spaced(rows.after(at * width), count * width), height, given, several * width)
            largest = largest_of(given, several * width * tile)
            for k in span(0, several):
                _copy(
                    spaced(given.after(k * width * tile), tile), listed(slots, places.given), width
                )
                _copy(spaced(held, tile), listed(slots, places.held), registers)
                most = maximum(largest, largest_of(held, registers * tile))
                run_neurons(code, most, slots, rows.after((at + several) * width))
                _copy(
                    listed(slots, places.shown),
                    spaced(shown.after(k * wanted * tile), tile),
                    wanted,
                )
                _copy(listed(slots, places.nexts), spaced(held, tile), registers)
            results = spaced(out.after(at * wanted), count * wanted)
            transpose(spaced(shown, tile), several * wanted, results, height)
        transpose(spaced(held, tile), registers, spaced(its_state, registers), height)


def _turn(rows: Lines, height: Value, slots: Array, width: Value) -> None:
    """Put columns in slots."""
    fill_spare_lanes(rows(0), height, slots, width)
    transpose(rows, height, spaced(slots, slots.fit(SLOT)), width)


def _copy(source: Lines, target: Lines, count: Value) -> None:
    for k in span(0, count):
        slot = source(k)
        target(k)[0] = slot.load(0, slot.fit(SLOT))
