"""Deal runs out in batches, to threads or to any executor, and gather what becomes of them."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from itertools import islice

import numpy as np

from ..base.processor import WORKERS
from ..simulator import Network
from .examples import Examples
from .kernels.epochs import Batch, advanced, new_batch
from .kernels.problem import Problem, problem
from .runs import KEPT_CURVES, WORST_LOSS, Interrupted, Runs, diverged
from .settings import Settings
from .unrolling import looped

_LOCAL_WORK = 2**26  # of one call: about 0.1 s, since Ctrl-C waits for it
_EXECUTOR_WORK = 2**29  # longer, since the batch may have far to go
_BATCH_PARAMETERS = 2**20  # over all its runs, unless one has more
_UNKNOWN_WORKERS = 32


class Trainer:
    """Trains one wiring. A run's result does not depend on how the runs are dealt out."""

    def __init__(
        self, network: Network, data: Examples, settings: Settings, held_out: Examples | None = None
    ) -> None:
        self.wiring, self.settings = looped(network), settings
        self.problem = problem(network, data, settings, held_out)

    def train(self, progress: Callable[[float], None], executor: Executor | None = None) -> Runs:
        """Train every run, telling `progress` the share that is done. Ctrl-C raises Interrupted."""
        ledger = _Ledger(self.settings, self.problem, progress)
        try:
            if executor is None:
                with ThreadPoolExecutor(WORKERS) as pool:
                    self._deal(pool, WORKERS, _LOCAL_WORK, ledger)
            else:  # executors have no public word for their size, but those of Python have this
                workers = getattr(executor, "_max_workers", _UNKNOWN_WORKERS)
                self._deal(executor, 2 * workers, _EXECUTOR_WORK, ledger)
        except KeyboardInterrupt:
            raise Interrupted(ledger.runs()) from None
        return ledger.runs()

    def _deal(self, executor: Executor, at_once: int, work: int, ledger: "_Ledger") -> None:
        """Keep `at_once` batches going. Each is sent back until done, so runs finish in order."""
        batches, calls = self._batches(at_once), dict[Future[Batch], tuple[int, Batch]]()

        def send(first: int, batch: Batch) -> None:
            calls[executor.submit(advanced, self.problem, batch, work)] = first, batch

        try:
            while True:
                for first, batch in islice(batches, at_once - len(calls)):
                    send(first, batch)
                if not calls:
                    return
                # Without a timeout, Windows would not deliver Ctrl-C.
                for call in wait(calls, timeout=0.5, return_when=FIRST_COMPLETED).done:
                    first, batch = calls.pop(call)
                    try:
                        batch = call.result()
                    except ValueError:  # Dask raises this if a worker dies just after it answers
                        batch = advanced(self.problem, batch, work)
                    if not batch.finished.all():
                        send(first, batch)
                    ledger.enter(first, batch)
        finally:
            for call in calls:
                call.cancel()

    def _batches(self, at_once: int) -> Iterator[tuple[int, Batch]]:
        """Yield batches, each with the number of its first run.

        A few for each worker even out their luck, but a small batch ends with idle lanes.
        """
        runs, lanes = self.settings.runs, self.problem.form.width
        share, most = -(-runs // at_once), _BATCH_PARAMETERS // (self.problem.parameters + lanes)
        size = min(share, max(64, 8 * lanes, share // 4), max(1, most))
        size += -size % lanes
        for index, parameters in enumerate(self.settings.first_weights(self.wiring, size)):
            yield index * size, new_batch(self.problem, parameters, KEPT_CURVES - index * size)


class _Ledger:
    """The latest news of every run. It tells `progress` the share that is done."""

    def __init__(self, settings: Settings, job: Problem, progress: Callable[[float], None]) -> None:
        runs, stops, self._progress = settings.runs, job.stops, progress
        self._finished, self._solved = np.zeros(runs, np.bool_), np.zeros(runs, np.bool_)
        self._epochs, self._losses = np.zeros(runs, np.int64), np.zeros((runs, 2))
        self._parameters = np.zeros((runs, job.parameters), settings.dtype)
        self._stops, self._curves = stops, np.zeros((min(runs, KEPT_CURVES), 2, len(stops)))
        self._holds_out = job.held_out > 0
        self._done: dict[int, float] = {}  # runs' worth, by batch

    def enter(self, first: int, batch: Batch) -> None:
        these, last = slice(first, first + len(batch.states)), max(self._stops[-1], 1)
        self._parameters[these] = parameters = batch.states[:, : self._parameters.shape[1]]
        sound = ~diverged(parameters) & np.isfinite(batch.losses[:, 0])
        self._solved[these], self._epochs[these] = batch.solved & sound, batch.epochs
        self._losses[these] = np.fmin(batch.losses, WORST_LOSS)
        self._curves[these] = np.minimum(batch.curves, WORST_LOSS)
        self._done[first] = float(np.where(batch.finished, 1, batch.epochs / last).sum())
        self._finished[these] = batch.finished  # last, since Ctrl-C may come at any line
        self._progress(sum(self._done.values()) / len(self._finished))

    def runs(self) -> Runs:
        """Return the runs before the first that has not finished."""
        count = int(np.append(self._finished, False).argmin())
        losses, curves = self._losses[:count].T, self._curves[:count].swapaxes(0, 1)
        each = np.arange(count), self._solved, self._epochs, losses[0], self._parameters
        held = (losses[1], curves[1]) if self._holds_out else (None, None)
        return Runs._make([*(array[:count] for array in each), self._stops, curves[0], *held])
