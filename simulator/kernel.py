"""The forward pass for large jobs.

A tile of rows goes through the whole network before the next one starts. Each signal's values for
the tile sit in a slot, which is reused once no neuron needs them, so the work stays in the cache.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..logic.rows import check_values
from .jit import WORKERS, aligned, in_parallel, inline, kernel
from .sigmoid import sigmoid
from .simd import REGISTER, lanes, load, splat, store, transpose
from .wiring import Wiring

SLOT = 512  # bytes
SUM_STRIP, SIGMOID_STRIP = 256, 64  # bytes of a slot that are in registers at once
BLOCK = 16
BUNDLE, BUNDLE_STRIP = 6, 64  # neurons of a dense layer that share each load, and its bytes
ALONE, FIRST, LATER = 0, 1, 2  # a neuron's place in a bundle

_TASK_WORK = 2**28  # wires × rows: about 50 ms
_TASK_VALUES = 2**19  # of inputs and results, which bounds the copies
_THREAD_WORK = 2**22  # below this, starting threads costs more than they save


class Program(NamedTuple):
    """Wiring in terms of slots, each given as the index of its first element."""

    starts: NDArray[np.uint32]  # as in Wiring
    sources: NDArray[np.uint32]
    weights: NDArray[np.floating]
    biases: NDArray[np.floating]
    places: NDArray[np.uint8]
    targets: NDArray[np.uint32]  # where each neuron's activation goes
    taps: NDArray[np.uint32]  # where its z goes, or 0
    inputs: NDArray[np.intp]  # the slot for each column of the rows
    results: NDArray[np.intp]  # and for each column of the result
    row_starts: NDArray[np.intp]  # where each row of a tile starts
    out_starts: NDArray[np.intp]  # and each row of its result
    size: int  # of all the slots


class Plan:
    """Computes the `wanted` signals' activations or, with `sums`, their z."""

    def __init__(
        self, wiring: Wiring, wanted: NDArray[np.intp], dtype: np.dtype, sums: bool
    ) -> None:
        self.program, self.dtype = _program(wiring, wanted, dtype, sums), dtype
        self._idle: list[NDArray] = []  # slots that no thread is using

    def run(self, rows: NDArray, out: NDArray) -> None:
        """Fill `out`, of shape (rows, wanted)."""
        tile, width = SLOT // self.dtype.itemsize, 1 + rows.shape[1] + out.shape[1]
        work = len(self.program.sources) + 4 * (len(self.program.biases) + width)
        threads = WORKERS if work * len(rows) > _THREAD_WORK else 1
        most = max(tile, min(_TASK_WORK // work, _TASK_VALUES // width))
        tasks = threads * -(-len(rows) // (threads * most))
        step = -(-len(rows) // (tasks * tile)) * tile

        def task(start: int) -> None:
            check_values(rows[start : start + step], start)
            self._run_piece(rows[start : start + step], out[start : start + step])

        in_parallel(task, range(0, len(rows), step))

    def _run_piece(self, rows: NDArray, out: NDArray) -> None:
        try:
            slots = self._idle.pop()
        except IndexError:
            slots = aligned(self.program.size, self.dtype)
        given = np.require(
            rows, self.dtype, ["C_CONTIGUOUS", "ALIGNED", "WRITEABLE", "ENSUREARRAY"]
        )
        exact = out if out.dtype == self.dtype else np.empty(out.shape, self.dtype)
        _run(self.program, len(given), given.ravel(), exact.ravel(), slots)
        if exact is not out:
            out[:] = exact
        self._idle.append(slots)


def _program(wiring: Wiring, wanted: NDArray[np.intp], dtype: np.dtype, sums: bool) -> Program:
    inputs, signals = wiring.inputs, wiring.inputs + len(wiring.biases)
    last_use = np.full(signals, -1)
    np.maximum.at(last_use, wiring.sources, np.arange(len(wiring.sources)))
    last_use[wanted] = len(wiring.sources)
    slots, spare = np.arange(signals), np.empty(signals, np.intp)
    count = _assign_slots(inputs, wiring.starts, wiring.sources, last_use, slots, spare)
    taps, results = np.zeros(signals, np.intp), slots[wanted]
    if sums:
        tapped = np.unique(wanted[wanted >= inputs])
        taps[tapped] = count + np.arange(len(tapped))
        count, results = count + len(tapped), np.where(wanted < inputs, results, taps[wanted])
    tile = SLOT // dtype.itemsize
    places = np.zeros(len(wiring.biases), np.uint8)
    _find_bundles(wiring.starts, wiring.sources, places)
    return Program(
        starts=wiring.starts.astype(np.uint32),
        sources=(tile * slots[wiring.sources]).astype(np.uint32),
        weights=wiring.weights.astype(dtype),
        biases=wiring.biases.astype(dtype),
        places=places,
        targets=(tile * slots[inputs:]).astype(np.uint32),
        taps=(tile * taps[inputs:]).astype(np.uint32),
        inputs=tile * slots[:inputs],
        results=tile * results,
        row_starts=inputs * np.arange(tile),
        out_starts=len(wanted) * np.arange(tile),
        size=tile * count,
    )


@kernel
def _assign_slots(
    inputs: int,
    starts: NDArray,
    sources: NDArray,
    last_use: NDArray,
    slots: NDArray,
    spare: NDArray,
) -> int:
    """Give each neuron a slot, reusing the most recently freed, and return how many there are."""
    unread, count, free = inputs, inputs + 1, 0  # neurons that nothing reads share one slot
    for neuron in range(len(starts) - 1):
        if last_use[inputs + neuron] < 0:
            slots[inputs + neuron] = unread
        elif free:
            free -= 1
            slots[inputs + neuron] = spare[free]
        else:
            slots[inputs + neuron] = count
            count += 1
        for wire in range(starts[neuron], starts[neuron + 1]):
            if last_use[sources[wire]] == wire:
                spare[free] = slots[sources[wire]]
                free += 1
    return count


@kernel
def _find_bundles(starts: NDArray, sources: NDArray, places: NDArray) -> None:
    """Mark runs of neurons that read the same several wires."""
    run = 1
    for neuron in range(1, len(places)):
        start, fan_in = starts[neuron], starts[neuron + 1] - starts[neuron]
        same = run > 0 and fan_in >= 8 and fan_in == start - starts[neuron - 1]
        for wire in range(start, start + fan_in):
            same = same and sources[wire] == sources[wire - fan_in]
        run = run + 1 if same else 1
        if run == BUNDLE:
            for member in range(BUNDLE):
                places[neuron - member] = FIRST if member == BUNDLE - 1 else LATER
            run = 0


@inline
def _bundle_sums(program: Program, first: int, slots: NDArray) -> None:
    """Leave a bundle's z in its targets. Twelve registers accumulate, as in a matrix product."""
    start, weights = np.intp(program.starts[first]), program.weights
    fan_in = program.starts[first + 1] - start
    for row in range(0, lanes(slots, SLOT), lanes(slots, BUNDLE_STRIP)):
        z0 = splat(program.biases, first, BUNDLE_STRIP)
        z1 = splat(program.biases, first + 1, BUNDLE_STRIP)
        z2 = splat(program.biases, first + 2, BUNDLE_STRIP)
        z3 = splat(program.biases, first + 3, BUNDLE_STRIP)
        z4 = splat(program.biases, first + 4, BUNDLE_STRIP)
        z5 = splat(program.biases, first + 5, BUNDLE_STRIP)
        for wire in range(start, start + fan_in):
            x = load(slots, program.sources[np.uintp(wire)] + row, BUNDLE_STRIP)
            z0 += x * splat(weights, wire, BUNDLE_STRIP)
            z1 += x * splat(weights, wire + fan_in, BUNDLE_STRIP)
            z2 += x * splat(weights, wire + 2 * fan_in, BUNDLE_STRIP)
            z3 += x * splat(weights, wire + 3 * fan_in, BUNDLE_STRIP)
            z4 += x * splat(weights, wire + 4 * fan_in, BUNDLE_STRIP)
            z5 += x * splat(weights, wire + 5 * fan_in, BUNDLE_STRIP)
        for member, z in enumerate((z0, z1, z2, z3, z4, z5)):
            store(slots, program.targets[first + member] + row, z)


@inline
def _sum(program: Program, neuron: int, slots: NDArray) -> None:
    """Leave one neuron's z in its target."""
    for row in range(0, lanes(slots, SLOT), lanes(slots, SUM_STRIP)):
        z = splat(program.biases, neuron, SUM_STRIP)
        for wire in range(program.starts[neuron], program.starts[neuron + 1]):
            x = load(slots, program.sources[wire] + row, SUM_STRIP)
            z += x * splat(program.weights, wire, SUM_STRIP)
        store(slots, program.targets[neuron] + row, z)


@inline
def _transpose(
    source: NDArray, source_lines: NDArray, target: NDArray, target_lines: NDArray
) -> None:
    """Set target[target_lines[j] + i] to source[source_lines[i] + j], for every i and j."""
    side, height, width = lanes(source, REGISTER), len(source_lines), len(target_lines)
    if height < side or width < side:
        for i in range(height):
            for j in range(width):
                target[np.uintp(target_lines[j] + i)] = source[np.uintp(source_lines[i] + j)]
        return
    for left in range(0, width, BLOCK):
        for top in range(0, height, side):
            for column in range(left, min(left + BLOCK, width), side):
                i, j = min(top, height - side), min(column, width - side)  # edges overlap
                transpose(source, j, target, i, source_lines, i, target_lines, j)


@kernel
def _run(program: Program, count: int, rows: NDArray, out: NDArray, slots: NDArray) -> None:
    """Compute `count` rows. `rows` and `out` are flattened."""
    tile = lanes(slots, SLOT)
    for start in range(0, count, tile):
        row_starts, out_starts = (
            program.row_starts[: count - start],
            program.out_starts[: count - start],
        )
        _transpose(rows[start * len(program.inputs) :], row_starts, slots, program.inputs)
        for neuron in range(len(program.biases)):
            if program.places[neuron] == ALONE:
                _sum(program, neuron, slots)
            elif program.places[neuron] == FIRST:
                _bundle_sums(program, neuron, slots)
            target, tap = np.intp(program.targets[neuron]), program.taps[neuron]
            if tap:
                store(slots, tap, load(slots, target, SLOT))
            for at in range(target, target + tile, lanes(slots, SIGMOID_STRIP)):
                store(slots, at, sigmoid(load(slots, at, SIGMOID_STRIP)))
        _transpose(slots, program.results, out[start * len(program.results) :], out_starts)
