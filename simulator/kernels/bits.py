"""A network's logic on many rows: a bitwise SIMD kernel, run on threads.

As in the forward kernel, a tile of rows goes through the steps, and slots are reused. Tiles are
visited in the order that leaves most stages as they were.
"""

import numpy as np
from numpy.typing import NDArray

from ...base.jit import inline, kernel
from ...base.processor import WORKERS, aligned, in_parallel
from ...logic.tiles import TILE, TILE_ROWS, Bits, Tiles
from ..ands import Ands, Literals
from .bit_code import Code, lowered
from .native import compiled, run_compiled
from .simd import align_stack, item, load, store
from .ternary import flipped, stream, ternary

_WORDS = TILE // 8
_SLOT = _WORDS + 8  # with a line to spare, so that slots do not crowd a few sets of the cache
_STRIP = 256  # bytes
_TASK_WORK = 2**20  # steps × tiles: about 15 ms
_THREAD_WORK = 2**15  # below this, starting threads costs more than they save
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
        return self._programs[key].run(tiles).view(np.uint8)[:, : -(-tiles.size // 8)]


class _Program:
    """Code, whose stages are compiled once they have run often enough to repay it."""

    def __init__(self, code: Code) -> None:
        self._code, self._sizes = code.widened(_SLOT), np.diff(code.starts)
        # LLVM's start costs 20 steps. Stages fall due in turn, so that no call waits for them all.
        self._due = _REPAID * (1 + 20 / self._sizes + code.starts[:-1] / code.starts[-1])
        self._addresses, self._engines = np.zeros(len(self._sizes), np.intp), []
        # A stage runs half as often for each of the busiest digits that leaves it as it was.
        self._idle = (code.masks[:, None] >> code.digits & 1 == 0).cumprod(axis=1)

    def run(self, tiles: Tiles) -> NDArray[np.uint64]:
        code, count = self._code, -(-tiles.size // TILE_ROWS)
        varies = code.digits < (count - 1).bit_length()
        digits, runs = code.digits[varies], count >> self._idle @ varies
        self._compile(runs)
        size = len(code.results) * count * _WORDS
        out = np.empty(size + 8, np.uint64)
        out = out[-out.ctypes.data % 64 // 8 :][:size].reshape(len(code.results), count * _WORDS)
        work = int(runs @ self._sizes) + count * (1 + len(tiles.picks) // 4 + 4 * len(out))
        threads = WORKERS if work > _THREAD_WORK else 1
        tasks, turns = threads * -(-work // (threads * _TASK_WORK)), 1 << len(digits)
        step = -(-count // max(1, tasks)) or 1
        given = tiles.bank.view(np.uint64).ravel(), tiles.picks, tiles.first

        def task(start: int) -> None:
            slots, stop = aligned(code.slots * _SLOT, np.uint64), min(turns, start + step)
            _run(code, self._addresses, *given, digits, start, stop, out, slots)

        in_parallel(task, range(0, turns, step))
        return out

    def _compile(self, runs: NDArray) -> None:
        code, self._due = self._code, self._due - runs
        for stage in np.flatnonzero(self._due < 0):
            span = slice(*code.starts[stage : stage + 2])
            address, engine = compiled(code.steps.reshape(-1, 5)[span], code.stored[span])
            self._engines.append(engine)
            self._addresses[stage], self._due[stage] = address, np.inf


@kernel
def _run(
    code: Code,
    addresses: NDArray,
    bank: NDArray,
    picks: NDArray,
    first: int,
    digits: NDArray,
    start: int,
    stop: int,
    out: NDArray,
    slots: NDArray,
) -> None:
    """Take the turns from `start` to `stop`. A turn's binary digits are its tile's, reordered."""
    align_stack()
    line, last = out.shape[1], -1
    for turn in range(start, stop):
        low = 0
        for place in range(len(digits)):
            low |= (turn >> place & 1) << item(digits, place)
        index = low - first & (1 << len(digits)) - 1
        tile, to = first + index, index * _WORDS
        if to >= line:
            continue
        changed, is_new, last = tile ^ last, last < 0, tile
        for signal in range(len(picks)):
            if is_new or changed & picks[signal, 1]:
                pick = picks[signal, 0] + ((tile & picks[signal, 1]) >> picks[signal, 2])
                copy(bank, pick * _WORDS, slots, (signal + 1) * _SLOT, _WORDS, 0)
        for stage in range(len(addresses)):
            if not (is_new or changed & item(code.masks, stage)):
                continue
            if item(addresses, stage):
                run_compiled(slots, 0, item(addresses, stage))
                continue
            for at in range(5 * item(code.starts, stage), 5 * item(code.starts, stage + 1), 5):
                a, b, c = item(code.steps, at), item(code.steps, at + 1), item(code.steps, at + 2)
                target, table = item(code.steps, at + 3), item(code.steps, at + 4)
                ternary(slots, a, slots, b, slots, c, slots, target, table, _WORDS, _STRIP)
        for k in range(len(out)):
            literal = item(code.results, k)
            for word in range(0, _WORDS, 8):
                value = flipped(load(slots, (literal >> 1) + word, 64), np.uint64(-(literal & 1)))
                stream(out, k * line + to + word, value)


@inline
def copy(source: NDArray, start: int, target: NDArray, to: int, words: int, invert: int) -> None:
    for word in range(0, words, 8):
        store(target, to + word, flipped(load(source, start + word, 64), np.uint64(-invert)))
