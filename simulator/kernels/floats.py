"""The forward pass for large jobs: a SIMD kernel, run on threads."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.limits import VALUE
from ...base.processor import WORKERS, aligned, in_parallel
from ...base.vectors.tracing import (
    Fixed,
    Variable,
    kernel,
    maybe,
    register_bytes,
    repeat,
    require,
    span,
    when,
)
from ...base.vectors.values import DOUBLE, Array, Value, cast, fma, maximum, minimum, where
from ...composer.wiring import Wiring
from .. import chunks
from .program import AHEAD, BUNDLE, END, FIRST, LINE, PAIR, PLAIN, SLOT, SPECIAL, program
from .shapes import CURVE, numbers_of, reported, value
from .tiles import fill_spare_lanes, largest_of, listed, spaced, transpose

STRIP = 4 * register_bytes()  # as much of a slot as a sigmoid has registers for

_TASK_WORK = 2**27  # wires × rows: about 10 ms
_TASK_VALUES = 2**19  # of inputs and results, if they are copied
_THREAD_WORK = 2**23  # below this, starting threads costs more than they save


class Plan:
    """Computes the `wanted` signals' activations or, with `sums`, their z."""

    def __init__(self, wiring: Wiring, wanted: NDArray, dtype: np.dtype, sums: bool) -> None:
        self.program, self.dtype = program(wiring, wanted, dtype, sums), dtype
        self._fixed = Fixed(self.program)
        self._in_numpy = partial(chunks.Plan, wiring, wanted, dtype, sums)
        self._idle: list[NDArray] = []  # slots that no thread is using

    def run(self, rows: NDArray, out: NDArray) -> None:
        """Fill `out`, of shape (rows, wanted)."""
        tile, width = SLOT // self.dtype.itemsize, 1 + rows.shape[1] + out.shape[1]
        work = len(self.program.sources) + 4 * (len(self.program.biases) + width)
        threads = WORKERS if work * len(rows) > _THREAD_WORK else 1
        copies = not (rows.dtype == out.dtype == self.dtype and rows.flags.c_contiguous)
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
        is_ready = out.dtype == self.dtype and out.flags.c_contiguous
        exact = out if is_ready else np.empty(out.shape, self.dtype)
        if not _run(self._fixed, len(rows), np.ascontiguousarray(rows, self.dtype), exact, slots):
            self._in_numpy().run(rows, exact, first)  # which says what is out of range
        if exact is not out:
            out[:] = exact
        self._idle.append(slots)


@kernel
def _run(code: Any, count: Value, rows: Array, out: Array, slots: Array) -> None:
    """Compute `count` rows, unless a value is out of range."""
    tile, width, wanted = slots.fit(SLOT), code.inputs.size, code.results.size
    for start in span(0, count, tile):
        height, given = minimum(count - start, tile), rows.after(start * width)
        largest = _load_tile(given, height, slots, width)
        run_neurons(code, largest, slots, given.after(height * width))
        results = spaced(out.after(start * wanted), wanted)
        transpose(listed(slots, code.results), wanted, results, height)


def _load_tile(rows: Array, height: Value, slots: Array, width: Value) -> Value:
    """Put the inputs in the first slots, and return the largest magnitude among them."""
    fill_spare_lanes(rows, height, slots, width)
    largest = Variable(cast(0, DOUBLE))
    for top in span(0, height, slots.fit(LINE)):  # more rows would evict each other
        count, band = minimum(height - top, slots.fit(LINE)), rows.after(top * width)
        require((most := largest_of(band, count * width)) <= VALUE)
        largest.set(maximum(largest, most))
        transpose(spaced(band, width), count, spaced(slots.after(top), slots.fit(SLOT)), width)
    return largest.get()


def run_neurons(code: Any, largest: Value, slots: Array, coming: Array) -> None:
    """Compute a tile from its inputs, of that magnitude, unless a value is out of range.

    Each loop goes on while the neurons suit it. Meanwhile, the rows `coming` next are fetched.
    """
    neuron = Variable(0)
    for _ in repeat(lambda: code.places[neuron] != END):
        for shape in sorted(code.form.shapes):
            _two_input_neurons(code, neuron, shape, largest, slots, coming)
            _plain_neurons(code, neuron, shape, largest, slots)
        maybe(code.form.special, _special_neurons, code, neuron, largest, slots)


def _two_input_neurons(
    code: Any, neuron: Variable, shape: int, largest: Value, slots: Array, coming: Array
) -> None:
    """Most gates are these. They go from sources to activation without leaving the registers."""
    wire, strip = Variable(code.starts[neuron]), slots.fit(STRIP)
    for _ in repeat(
        lambda: (code.places[neuron] == PAIR + shape) & (largest <= code.reaches[neuron])
    ):
        sources, weights = code.sources.after(wire), code.weights.after(wire)
        a, b, u, v = slots.after(sources[0]), slots.after(sources[1]), weights[0], weights[1]
        bias, target = code.biases[neuron], slots.after(code.targets[neuron])
        own = numbers_of(code.numbers, neuron)
        coming.prefetch(neuron * code.pace, LINE)
        slots.prefetch(sources[AHEAD], SLOT)
        slots.prefetch(sources[AHEAD + 1], SLOT)
        for row in range(0, slots.fit(SLOT), strip):
            total = fma(b.load(row, strip), v, fma(a.load(row, strip), u, bias))
            target[row] = value(shape, own, total)
        neuron.set(neuron + 1)
        wire.set(wire + 2)


def _plain_neurons(code: Any, neuron: Variable, shape: int, largest: Value, slots: Array) -> None:
    """These have any fan-in, or else have two inputs and need the clamp."""

    def suits() -> Value:
        place, safe = code.places[neuron], largest <= code.reaches[neuron]
        return (place == PLAIN + shape) | (place == PAIR + shape) & (safe == 0)

    for _ in repeat(suits):
        total, own = _sum(code, neuron, slots), numbers_of(code.numbers, neuron)
        slots[code.targets[neuron]] = value(shape, own, total, largest <= code.reaches[neuron])
        neuron.set(neuron + 1)


def _special_neurons(code: Any, neuron: Variable, largest: Value, slots: Array) -> None:
    """These have a tap or a check, or are in a bundle. Their sums wait in their targets."""
    tile, strip = slots.fit(SLOT), slots.fit(STRIP)
    for _ in repeat(lambda: code.places[neuron] < PLAIN):
        target, place = slots.after(code.targets[neuron]), code.places[neuron]
        maybe(code.form.bundles and place == FIRST, _bundle_sums, code, neuron.get(), slots)
        with when(place == SPECIAL):
            target[0] = _sum(code, neuron, slots)
        own, safe = numbers_of(code.numbers, neuron), largest <= code.reaches[neuron]
        with when((tap := code.taps[neuron]) != 0):
            slots[tap] = reported(own, z := target.load(0, tile))
            target[0] = z * where(code.shapes[neuron] <= CURVE, own[0], 1)
        for shape in sorted(code.form.shapes):
            with when(code.shapes[neuron] == shape):
                for row in span(0, tile, strip):
                    target[row] = value(shape, own, target.load(row, strip), safe)
        with when(code.checked[neuron] != 0):
            require(largest_of(target, tile) <= VALUE)
        neuron.set(neuron + 1)


def _sum(code: Any, neuron: Value, slots: Array) -> Value:
    total = Variable(cast(code.biases[neuron], slots.element, slots.fit(SLOT)))
    for wire in span(code.starts[neuron], code.starts[neuron + 1]):
        slots.prefetch(code.sources[wire + AHEAD], LINE)  # more would compete with the loads
        total.set(fma(slots.load(code.sources[wire], total.lanes), code.weights[wire], total))
    return total.get()


def _bundle_sums(code: Any, first: Value, slots: Array) -> None:
    """Leave six neurons' sums in their targets, with twelve registers as in a matrix product."""
    start, strip = code.starts[first], slots.fit(STRIP // 2)
    sources, fan_in = code.sources.after(start), code.starts[first + 1] - start
    for row in span(0, slots.fit(SLOT), strip):
        part = slots.after(row)
        sums = [Variable(cast(code.biases[first + k], part.element, strip)) for k in range(BUNDLE)]
        for wire in span(0, fan_in):
            x, weights = part.load(sources[wire], strip), code.weights.after(start + BUNDLE * wire)
            for k, z in enumerate(sums):
                z.set(fma(x, weights[k], z))
        for k, z in enumerate(sums):
            part[code.targets[first + k]] = z
