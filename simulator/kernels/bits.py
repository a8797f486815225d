"""A network's logic on many rows: a bitwise SIMD kernel, run on threads.

As in the forward kernel, a tile of rows goes through the steps, and slots are reused. Tiles are
visited in the order that leaves most stages as they were.
"""

from functools import partial
from operator import setitem
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.processor import WORKERS, aligned, in_parallel
from ...base.vectors.machine import call, count_while, has_lookup, stream
from ...base.vectors.tracing import Fixed, Variable, kernel, span, when
from ...base.vectors.values import Array, Value, where
from ...logic.tiles import TILE, TILE_ROWS, Bits, Tiles
from ..ands import Ands, Literals
from .bit_code import Code, lowered
from .ternary import one_by_one, straight, tables_for

_WORDS, _LINE = TILE // 8, 8
_SLOT = _WORDS + _LINE  # with a line to spare, so that slots do not crowd a few sets of the cache
_HUGE_PAGE = 2**21  # bytes
_TASK_WORK = 2**20  # steps × tiles: about 15 ms
_THREAD_WORK = 2**18  # below this, starting threads costs more than they save
_REPAID = 10_000  # runs of a stage, which save as much time as compiling it takes


class BitPlan:
    """Computes the `wanted` literals."""

    def __init__(self, ands: Ands, wanted: Literals) -> None:
        self._ands, self._wanted, self._programs = ands, wanted, dict[bytes, _Program]()

    def __reduce__(self) -> tuple[type, tuple[Ands, Literals]]:
        """A copy starts afresh, since machine code stays in its own process."""
        return BitPlan, (self._ands, self._wanted)

    def packed(self, tiles: Tiles) -> Bits:
        """Return shape (wanted, bytes), with anything in the spare bits of the last byte."""
        masks = tiles.picks[:, 1]
        if (key := masks.tobytes()) not in self._programs:
            self._programs[key] = _Program(lowered(self._ands, self._wanted, masks))
        return self._programs[key].run(tiles)[:, : -(-tiles.size // 8)]


class _Program:
    """Code, whose stages are compiled once they have run often enough to repay it."""

    def __init__(self, code: Code) -> None:
        self._code, self._sizes = code.widened(_SLOT), np.diff(code.starts)
        # LLVM's start costs 20 steps. Stages fall due in turn, so that no call waits for them all.
        self._due = _REPAID * (1 + 20 / self._sizes + code.starts[:-1] / code.starts[-1])
        self._addresses, self._kernels = np.zeros(len(self._sizes), np.intp), []
        self._fixed = Fixed(self._code, tables_for(code), self._addresses)
        # A stage runs half as often for each of the busiest digits that leaves it as it was.
        self._idle = (code.masks[:, None] >> code.digits & 1 == 0).cumprod(axis=1)

    def run(self, tiles: Tiles) -> Bits:
        code, count = self._code, -(-int(tiles.size) // TILE_ROWS)
        varies = code.digits < (count - 1).bit_length()
        digits, runs = code.digits[varies], count >> self._idle @ varies
        self._compile(runs)
        out = empty_table(len(code.results), count * TILE)
        work = int(runs @ self._sizes) + count * (1 + len(tiles.picks) // 4 + 4 * len(out))
        threads = WORKERS if work > _THREAD_WORK else 1
        tasks, turns = threads * -(-work // (threads * _TASK_WORK)), 1 << len(digits)
        step = -(-count // max(1, tasks)) or 1
        given = tiles.bank.view(np.int64), tiles.picks, int(tiles.first), count, digits

        def task(start: int) -> None:
            slots, stop = aligned(code.slots * _SLOT, np.int64), min(turns, start + step)
            _run(slots, self._fixed, *given, start, stop, out.view(np.int64))

        in_parallel(task, range(0, turns, step))
        return out

    def _compile(self, runs: NDArray) -> None:
        code, self._due = self._code, self._due - runs
        for stage in np.flatnonzero(self._due < 0):
            part = slice(*code.starts[stage : stage + 2])
            steps = code.steps.reshape(-1, 5)[part]
            self._kernels.append(
                made := kernel(partial(straight, steps, code.stored[part], _WORDS))
            )
            self._addresses[stage], self._due[stage] = made.address(np.empty(0, np.int64)), np.inf


def empty_table(lines: int, size: int) -> Bits:
    """Start it on a cache line or, if it is large, on a huge page, which saves many page faults."""
    edge = _HUGE_PAGE if lines * size >= 16 * _HUGE_PAGE else 64
    spare = np.empty(lines * size + 2 * edge, np.uint8)
    return spare[-spare.ctypes.data % edge :][: lines * size].reshape(lines, size)


@kernel
def _run(
    slots: Array,
    code: Any,
    tables: frozenset[int],
    addresses: Array,
    bank: Array,
    picks: Array,
    first: Value,
    count: Value,
    digits: Array,
    start: Value,
    stop: Value,
    out: Array,
) -> None:
    """Take the turns from `start` to `stop`. A turn's binary digits are its tile's, reordered."""
    strip = _WORDS if has_lookup() else 4 * _LINE  # half of the registers
    last, before, low = Variable(-1), Variable(0), Variable(0)
    for turn in span(start, stop):
        flips = turn ^ before
        for place in count_while(lambda place, flips=flips: flips >> place != 0):
            low.set(low ^ (flips >> place & 1) << digits[place])
        before.set(turn)
        index = low - first & (1 << digits.size) - 1
        with when(index < count):
            tile = first + index
            changed = where(last < 0, -1, tile ^ last)
            last.set(tile)
            for k in count_while(lambda k, changed=changed: changed & code.input_masks[k] != 0):
                base, mask, shift = (picks[3 * code.inputs[k] + j] for j in range(3))
                line = bank.after((base + ((tile & mask) >> shift)) * _WORDS)
                copy(line, slots.after((code.inputs[k] + 1) * _SLOT), _WORDS, 4 * _LINE)
            for stage in span(0, addresses.size):
                with when(changed & code.masks[stage] != 0):
                    with when((address := addresses[stage]) == 0):
                        steps = code.steps, code.starts[stage], code.starts[stage + 1]
                        one_by_one(slots, *steps, tables, _WORDS, strip)
                    with when(address != 0):
                        call(address)
            for k in span(0, code.results.size):
                literal, line = code.results[k], out.after((k * count + index) * _WORDS)
                copy(slots.after(literal >> 1), line, _WORDS, _LINE, literal & 1, stream)


def copy(
    source: Array, target: Array, words: Any, strip: int, invert: Any = 0, store: Any = setitem
) -> None:
    for word in span(0, words, strip):
        store(target, word, source.load(word, strip) ^ 0 - invert)
