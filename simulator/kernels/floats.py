"""The forward pass for large jobs: a SIMD kernel, run on threads."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.jit import inline, kernel
from ...base.limits import VALUE
from ...base.processor import WORKERS, aligned, in_parallel
from ...composer.wiring import Wiring
from .. import chunks
from .program import AHEAD, BUNDLE, FIRST, LATER, LINE, PAIR, PLAIN, SLOT, Program, program
from .shapes import CURVE, RAMP, STEP, UNIT_CURVE, numbers_of, reported, value
from .simd import (
    REGISTER,
    WIDEST,
    align_stack,
    item,
    lanes,
    larger_magnitude,
    largest_magnitude,
    load,
    prefetch,
    splat,
    store,
    transpose,
)

STRIP = 128  # bytes: as much of a slot as a sigmoid has registers for
BUNDLE_STRIP = 2 * WIDEST  # and a bundle

_TASK_WORK = 2**27  # wires × rows: about 10 ms
_TASK_VALUES = 2**19  # of inputs and results, if they are copied
_THREAD_WORK = 2**23  # below this, starting threads costs more than they save


class Plan:
    """Computes the `wanted` signals' activations or, with `sums`, their z."""

    def __init__(self, wiring: Wiring, wanted: NDArray, dtype: np.dtype, sums: bool) -> None:
        self.program, self.dtype = program(wiring, wanted, dtype, sums), dtype
        self._in_numpy = partial(chunks.Plan, wiring, wanted, dtype, sums)
        self._idle: list[NDArray] = []  # slots that no thread is using

    def run(self, rows: NDArray, out: NDArray) -> None:
        """Fill `out`, of shape (rows, wanted)."""
        tile, width = SLOT // self.dtype.itemsize, 1 + rows.shape[1] + out.shape[1]
        work = len(self.program.sources) + 4 * (len(self.program.biases) + width)
        threads = WORKERS if work * len(rows) > _THREAD_WORK else 1
        copies = not (rows.dtype == out.dtype == self.dtype and rows.flags.carray)
        most = max(tile, min(_TASK_WORK // work, _TASK_VALUES // width if copies else len(rows)))
        tasks = threads * -(-len(rows) // (threads * most))
        step = -(-len(rows) // (tasks * tile)) * tile

        def task(start: int) -> None:
            self._run_piece(rows[start : start + step], out[start : start + step], start)

        in_parallel(task, range(0, len(rows), step))

    def _run_piece(self, rows: NDArray, out: NDArray, first: int) -> None:
        try:
            slots = self._idle.pop()
        except IndexError:
            slots = aligned(self.program.size, self.dtype)
        given = np.require(rows, self.dtype, ["C", "A", "W", "E"])  # one layout, compiled once
        exact = out if out.dtype == self.dtype else np.empty(out.shape, self.dtype)
        if not _run(self.program, len(given), given.ravel(), exact.ravel(), slots):
            self._in_numpy().run(rows, exact, first)  # which says what is out of range
        if exact is not out:
            out[:] = exact
        self._idle.append(slots)


@kernel
def _run(code: Program, count: int, rows: NDArray, out: NDArray, slots: NDArray) -> bool:
    """Compute `count` rows, unless a value is out of range. `rows` and `out` are flattened."""
    align_stack()
    for start in range(0, count, lanes(slots, SLOT)):
        height = min(count - start, lanes(slots, SLOT))
        largest = _load_tile(code, rows[start * len(code.inputs) :], height, slots)
        coming = rows[(start + height) * len(code.inputs) :]
        if not (largest <= VALUE and run_neurons(code, largest, slots, coming)):
            return False
        transpose_lines(
            slots, code.results, out[start * len(code.results) :], code.out_starts[:height]
        )
    return True


@inline
def run_neurons(code: Program, largest: float, slots: NDArray, coming: NDArray) -> bool:
    """Compute a tile from its inputs, of that magnitude. Say whether all values are in range.

    Meanwhile, start fetching the rows that are `coming` next.
    """
    neuron = np.intp(0)
    while neuron < len(code.biases):
        safe, place = largest <= item(code.reaches, neuron), item(code.places, neuron)
        if place < PLAIN:
            if not _any_neuron(code, neuron, safe, slots):
                return False
            neuron += 1
        elif place == PLAIN + UNIT_CURVE:  # a shape that is named gets its own copy of the loop
            neuron = _plain_neurons(code, neuron, UNIT_CURVE, largest, slots)
        elif place < PAIR or not safe:
            neuron = _plain_neurons(code, neuron, item(code.shapes, neuron), largest, slots)
        elif place == PAIR + UNIT_CURVE:
            neuron = _two_input_neurons(code, neuron, UNIT_CURVE, largest, slots, coming)
        elif place == PAIR + RAMP:
            neuron = _two_input_neurons(code, neuron, RAMP, largest, slots, coming)
        elif place == PAIR + STEP:
            neuron = _two_input_neurons(code, neuron, STEP, largest, slots, coming)
        else:
            neuron = _two_input_neurons(code, neuron, CURVE, largest, slots, coming)
    return True


@inline
def _load_tile(code: Program, rows: NDArray, height: int, slots: NDArray) -> float:
    """Put the inputs in their slots, and return the largest magnitude among them."""
    largest, width = 0.0, len(code.inputs)
    if height < lanes(slots, SLOT):  # spare lanes repeat a row, since leftovers could overflow
        for column in range(width):
            store(slots, item(code.inputs, column), splat(rows, column, SLOT))
    for top in range(0, height, lanes(slots, LINE)):  # more rows would evict each other
        count = min(height - top, lanes(slots, LINE))
        band = rows[top * width : (top + count) * width]
        largest = np.maximum(largest, largest_of(band))
        transpose_lines(band, code.row_starts[:count], slots[top:], code.inputs)
    return largest


@inline
def largest_of(values: NDArray) -> float:
    """Return the largest magnitude, or NaN."""
    step, largest = lanes(values, STRIP), 0.0
    if len(values) < step:
        for number in values:
            largest = np.maximum(largest, abs(number))
        return largest
    most = load(values, len(values) - step, STRIP)
    for index in range(0, len(values) - step, step):
        most = larger_magnitude(most, load(values, index, STRIP))
    return largest_magnitude(most)


@inline
def _sum(code: Program, neuron: int, slots: NDArray) -> Any:
    total = splat(code.biases, neuron, SLOT)
    for wire in range(item(code.starts, neuron), item(code.starts, neuron + 1)):
        prefetch(slots, item(code.sources, wire + AHEAD), SLOT)
        total += load(slots, item(code.sources, wire), SLOT) * item(code.weights, wire)
    return total


@inline
def _any_neuron(code: Program, neuron: int, safe: bool, slots: NDArray) -> bool:
    """Leave a neuron's activation in its target, and say whether that is in range."""
    target, place = item(code.targets, neuron), item(code.places, neuron)
    if place == FIRST:
        _bundle_sums(code, neuron, slots)
    elif place != LATER:
        store(slots, target, _sum(code, neuron, slots))
    shape, tap = item(code.shapes, neuron), item(code.taps, neuron)
    own = numbers_of(code.numbers, neuron)
    if tap:
        z = load(slots, target, SLOT)
        store(slots, tap, reported(own, z))
        store(slots, target, z * own[0] if shape <= CURVE else z)
    for row in range(0, lanes(slots, SLOT), lanes(slots, STRIP)):
        store(slots, target + row, value(shape, own, load(slots, target + row, STRIP), safe))
    return not item(code.checked, neuron) or largest_magnitude(load(slots, target, SLOT)) <= VALUE


@inline
def _plain_neurons(code: Program, neuron: int, shape: int, largest: float, slots: NDArray) -> int:
    """Go on while they are plain and of one shape, and return the next neuron."""
    while True:
        total, own = _sum(code, neuron, slots), numbers_of(code.numbers, neuron)
        safe = largest <= item(code.reaches, neuron)
        store(slots, item(code.targets, neuron), value(shape, own, total, safe))
        neuron += 1
        if item(code.places, neuron) != PLAIN + shape:
            return neuron


@inline
def _two_input_neurons(
    code: Program, neuron: int, shape: int, largest: float, slots: NDArray, coming: NDArray
) -> int:
    """Most gates are these. They go from sources to activation without leaving the registers.

    Go on while they are safe and of one shape, and return the next neuron.
    """
    wire = np.intp(item(code.starts, neuron))
    while True:
        a, b = item(code.sources, wire), item(code.sources, wire + 1)
        u, v = item(code.weights, wire), item(code.weights, wire + 1)
        bias, target = item(code.biases, neuron), item(code.targets, neuron)
        own = numbers_of(code.numbers, neuron)
        prefetch(coming, neuron * code.pace, LINE)
        prefetch(slots, item(code.sources, wire + AHEAD), SLOT)
        prefetch(slots, item(code.sources, wire + AHEAD + 1), SLOT)
        for row in range(0, lanes(slots, SLOT), lanes(slots, STRIP)):
            total = load(slots, a + row, STRIP) * u + bias + load(slots, b + row, STRIP) * v
            store(slots, target + row, value(shape, own, total, True))
        neuron, wire = neuron + 1, wire + 2
        if item(code.places, neuron) != PAIR + shape or largest > item(code.reaches, neuron):
            return neuron


@inline
def _bundle_sums(code: Program, first: int, slots: NDArray) -> None:
    """Leave six neurons' sums in their targets, with twelve registers as in a matrix product."""
    start = np.intp(item(code.starts, first))
    fan_in = item(code.starts, first + 1) - start
    for row in range(0, lanes(slots, SLOT), lanes(slots, BUNDLE_STRIP)):
        z0 = splat(code.biases, first, BUNDLE_STRIP)
        z1 = splat(code.biases, first + 1, BUNDLE_STRIP)
        z2 = splat(code.biases, first + 2, BUNDLE_STRIP)
        z3 = splat(code.biases, first + 3, BUNDLE_STRIP)
        z4 = splat(code.biases, first + 4, BUNDLE_STRIP)
        z5 = splat(code.biases, first + 5, BUNDLE_STRIP)
        for wire in range(fan_in):
            x = load(slots, item(code.sources, start + wire) + row, BUNDLE_STRIP)
            at = start + BUNDLE * wire
            z0 += x * item(code.weights, at)
            z1 += x * item(code.weights, at + 1)
            z2 += x * item(code.weights, at + 2)
            z3 += x * item(code.weights, at + 3)
            z4 += x * item(code.weights, at + 4)
            z5 += x * item(code.weights, at + 5)
        for member, z in enumerate((z0, z1, z2, z3, z4, z5)):
            store(slots, item(code.targets, first + member) + row, z)


@inline
def transpose_lines(
    source: NDArray, from_lines: NDArray, target: NDArray, to_lines: NDArray
) -> None:
    """Set target[to_lines[j] + i] to source[from_lines[i] + j], for every i and j."""
    side, height, width = lanes(source, REGISTER), len(from_lines), len(to_lines)
    if height < side or width < side:
        for i in range(height):
            for j in range(width):
                target[np.uintp(to_lines[j] + i)] = item(source, from_lines[i] + j)
        return
    for left in range(0, width, side):
        for top in range(0, height, side):
            i, j = min(top, height - side), min(left, width - side)  # the last squares overlap
            transpose(source, j, target, i, from_lines, i, to_lines, j)
