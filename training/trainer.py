"""Drive the kernel: pack runs into groups, and pack them closer as they finish."""

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np
from numpy.typing import NDArray

from ..simulator import Network
from ..simulator.jit import WORKERS, aligned, in_parallel
from ..simulator.simd import REGISTER
from . import kernel
from .examples import Examples
from .runs import KEPT_CURVES, Interrupted, Runs, curve_epochs
from .settings import DIVERGED, Settings

_TASK_WORK = 2**24  # epochs × blocks × parameters: about 50 ms
_BATCH = 1024  # runs
_THREAD_WORK = 2**18  # below this, starting threads costs more than they save
_OPTIMIZERS = {"rprop": kernel.RPROP, "gd": kernel.GD, "adam": kernel.ADAM}


class Trainer:
    def __init__(self, network: Network, examples: Examples, settings: Settings) -> None:
        self.wiring, self.settings = network.wiring, settings
        self.dtype = np.dtype(settings.dtype)
        self.lanes = REGISTER // self.dtype.itemsize
        self.count = len(self.wiring.weights) + len(self.wiring.biases)
        self.problem = kernel.Problem(
            self.wiring.starts.astype(np.uintp),
            self.wiring.sources.astype(np.uintp),
            network.output_signals.astype(np.uintp),
            self._in_blocks(examples.rows),
            self._in_blocks(examples.targets),
            self._in_blocks(examples.care),
            real_rows=len(examples.rows),
            bce=settings.loss == "bce",
            optimizer=_OPTIMIZERS[settings.optimizer],
            rate=float(settings.rate),
            momentum=float(settings.momentum),
            tolerance=float(settings.tolerance),
        )
        self._epoch_work = (len(self.problem.rows) + 1) * (self.count + self.wiring.inputs + 8)

    def train(self, progress: Callable[[float], None], executor: Executor | None = None) -> Runs:
        """Train every run, telling `progress` the share that is done. Ctrl-C raises Interrupted."""
        first, parts = self.settings.first_weights(self.wiring), []
        batches = np.split(first, range(_BATCH, len(first), _BATCH))
        try:
            for part in (executor.map if executor else map)(self._train, batches):
                parts.append(part)
                progress(len(parts) / len(batches))
        except KeyboardInterrupt:
            raise Interrupted(self._join(parts or [self._train(first[:0])])) from None
        return self._join(parts)

    def _join(self, parts: list[tuple[NDArray, ...]]) -> Runs:
        solved, epochs, losses, parameters, curves = map(np.concatenate, zip(*parts, strict=True))
        points, numbers = curve_epochs(self.settings.epochs), np.arange(len(solved))
        return Runs(numbers, solved, epochs, losses, parameters, points, curves[:KEPT_CURVES])

    def _train(self, parameters: NDArray) -> tuple[NDArray, ...]:
        runs, last = len(parameters), self.settings.epochs
        solved_at, points = np.full(runs, -1), curve_epochs(last)
        curves = np.full((min(runs, KEPT_CURVES), len(points)), np.nan)
        memory = np.zeros((runs, 2 * self.count), self.dtype)
        if self.settings.optimizer == "rprop":
            memory[:, self.count :] = self.settings.rate
        active, epoch = np.arange(runs), 0
        for point, stop in enumerate(points):
            if not len(active):
                break
            states, marks = self._pack(parameters[active], memory, solved_at[active])
            self._advance(states, marks, np.empty((0, self.lanes)), epoch, int(stop))
            epoch = int(stop)
            unpacked = states.reshape(len(states), -1, self.lanes).swapaxes(1, 2)
            unpacked = unpacked.reshape(-1, 3 * self.count)[: len(active)]
            parameters[active] = unpacked[:, : self.count]
            solved_at[active] = marks.ravel()[: len(active)]
            memory = unpacked[solved_at[active] < 0, self.count :]
            active = active[solved_at[active] < 0]
            kept = active[active < KEPT_CURVES]
            curves[kept, point] = self._measure(parameters[kept], solved_at[kept], epoch)[2]
        return *self._measure(parameters, solved_at, last), curves

    def own_loss(self) -> float:
        """Return the loss with the weights that the network came with."""
        parameters = self.wiring.parameters().clip(-1e30, 1e30)[None]
        return float(self._measure(parameters, np.array([-1]), 0)[2][0])

    def _measure(self, parameters: NDArray, solved_at: NDArray, epoch: int) -> tuple[NDArray, ...]:
        """Judge runs as they stand at `epoch`."""
        states, marks = self._pack(parameters, 0, solved_at)
        losses, runs = np.zeros(marks.shape), len(parameters)
        self._advance(states, marks, losses, epoch, epoch + 1)
        solved_at = marks.ravel()[:runs]
        solved = (solved_at >= 0) & (np.abs(parameters).max(axis=1, initial=0) < DIVERGED)
        return solved, np.where(solved, solved_at, epoch), losses.ravel()[:runs], parameters

    def _in_blocks(self, values: NDArray) -> NDArray:
        padded = np.pad(values, ((0, -len(values) % kernel.ROWS), (0, 0)))
        blocks = padded.reshape(len(padded) // kernel.ROWS, kernel.ROWS, values.shape[1])
        return blocks.swapaxes(1, 2).astype(self.dtype, order="C")

    def _pack(
        self, parameters: NDArray, memory: NDArray | int, solved_at: NDArray
    ) -> tuple[NDArray, NDArray]:
        """Put a run in each lane. Lanes left over in the last group count as solved."""
        groups = -(-len(parameters) // self.lanes)
        states = aligned(groups * 3 * self.count * self.lanes, self.dtype)
        group, lane = np.divmod(np.arange(len(parameters)), self.lanes)
        by_lane = states.reshape(groups, 3 * self.count, self.lanes)
        by_lane[group, : self.count, lane], by_lane[group, self.count :, lane] = parameters, memory
        marks = np.zeros((groups, self.lanes), np.int64)
        marks[group, lane] = solved_at
        return states.reshape(groups, 3 * self.count * self.lanes), marks

    def _advance(
        self, states: NDArray, marks: NDArray, losses: NDArray, first: int, last: int
    ) -> None:
        work = self._epoch_work * max(1, last - first)
        threads = WORKERS if work * len(states) > _THREAD_WORK else 1
        step = max(1, min(_TASK_WORK // work, -(-len(states) // threads)))
        signals, block = self.wiring.inputs + len(self.wiring.biases), kernel.ROWS * self.lanes
        sizes = [signals * block] * 4 + [self.count * self.lanes, block, self.lanes]

        def task(start: int) -> None:
            scratch = kernel.Scratch(*(aligned(size, self.dtype) for size in sizes))
            mine = (array[start : start + step] for array in (states, marks, losses))
            kernel.advance(self.problem, *mine, first, last, scratch)

        in_parallel(task, range(0, len(states), step))
