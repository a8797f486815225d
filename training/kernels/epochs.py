"""Train a batch of runs for a while. When a run finishes, its lane takes up the next."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.processor import aligned
from ...base.vectors.tracing import Variable, kernel, repeat, span, when
from ...base.vectors.values import Value, cast, maximum, minimum, where
from .gradients import Scratch, sweep
from .optimizers import first_states, homes, step
from .problem import Problem

_FREE = -1
_LEAST_EPOCHS = 8  # so that a call's setting up is a small part of it


class Batch(NamedTuple):
    """Consecutive runs, as they stand. It does not matter in which lanes they have trained."""

    states: NDArray[np.floating]
    epochs: NDArray[np.int64]
    finished: NDArray[np.bool_]
    solved: NDArray[np.bool_]
    losses: NDArray[np.float64]  # (runs, 2): on the training rows, and on those held out
    next_stops: NDArray[np.intp]  # each an index into the problem's stops
    curves: NDArray[np.float64]  # (the first few runs, 2, stops)


class _Lanes(NamedTuple):
    runs: Any  # which run each has
    homes: Any  # of the numbers of a state, in the first lane


def new_batch(p: Problem, parameters: NDArray, curves: int) -> Batch:
    """Start a run from each row of `parameters`. The first `curves` of them keep a loss curve."""
    runs = len(parameters)
    return Batch(
        states=first_states(p, parameters),
        epochs=np.zeros(runs, np.int64),
        finished=np.zeros(runs, np.bool_),
        solved=np.zeros(runs, np.bool_),
        losses=np.zeros((runs, 2)),
        next_stops=np.where(np.arange(runs) < curves, 0, len(p.stops) - 1),
        curves=np.full((min(max(curves, 0), runs), 2, len(p.stops)), np.nan),
    )


def advanced(p: Problem, batch: Batch, work: int) -> Batch:
    """Return the batch after about `work` visits of a block to a wire, or when it has finished.

    The arguments stay as they were, so a cluster may repeat a call that it has lost.
    """
    batch, form, net = Batch._make(array.copy() for array in batch), p.form, p.net
    part, signals = net.room * form.width, (net.signals + 1) * form.block
    arrays = (
        aligned(n, p.examples.dtype) for n in (3 * part + 2 * form.width, part, signals, signals)
    )
    scratch = Scratch(*arrays, losses=np.zeros((2, form.lanes)))
    scratch.values[-form.block :] = 1
    steps = -(-p.rows // p.batch) if p.batch else 0
    visits = -(-p.rows // form.rows) * (2 if steps else 1) + 2 * steps + 1
    epoch_work = visits * (len(net.forward.places) + 4 * net.signals + 4 * len(net.outputs))
    lanes = _Lanes(np.full(form.width, _FREE), homes(p))
    _advance(p, scratch, batch, lanes, max(work // epoch_work, _LEAST_EPOCHS))
    return batch


def _move(s: Scratch, batch: Any, lanes: _Lanes, lane: Value, inward: bool) -> None:
    """Copy the state of a lane's run from the batch, or to it."""
    kept, own = batch.states.after(lanes.runs[lane] * lanes.homes.size), s.state.after(lane)
    for index in span(0, lanes.homes.size):
        if inward:
            own[lanes.homes[index]] = kept[index]
        else:
            kept[index] = own[lanes.homes[index]]


def _take_up(s: Scratch, batch: Any, lanes: _Lanes, lane: Value, waiting: Variable) -> None:
    """If the lane is free, give it the next run that has not finished."""
    for _ in repeat(lambda: (lanes.runs[lane] == _FREE) & (waiting < batch.epochs.size)):
        with when(batch.finished[waiting] == 0):
            lanes.runs[lane] = waiting
            _move(s, batch, lanes, lane, inward=True)
        waiting.set(waiting + 1)


def _record(p: Any, s: Scratch, batch: Any, run: Value, lane: Value, solved: Value) -> None:
    """Note a run's loss, and whether it has finished."""
    stop, side = batch.next_stops[run], p.form.lanes
    is_stop = batch.epochs[run] == p.stops[stop]
    for part in span(0, 2):
        loss, line = Variable(cast(0, s.losses.element)), 2 * run + part
        for its_lane in span(lane, side, p.form.width):
            loss.set(loss + s.losses[part * side + its_lane])
        batch.losses[line] = loss / where(part == 0, p.rows, maximum(p.held_out, 1))
        with when(is_stop & (line * p.stops.size < batch.curves.size)):
            batch.curves[line * p.stops.size + stop] = batch.losses[line]
    batch.next_stops[run], batch.solved[run] = stop + is_stop, solved
    batch.finished[run] = solved | (stop + is_stop == p.stops.size)


def _clear(p: Any, array: Any) -> None:
    for at in span(0, array.size, p.form.lanes):
        array[at] = cast(0, array.element, p.form.lanes)


def _assess(p: Any, s: Scratch, measuring: Value) -> Value:
    """Return a bit for each solved run. Without batches, find the gradient too."""
    solved = Variable(0)
    _clear(p, s.losses)
    for part in span(0, where(measuring, 2, 1)):
        first = part * (p.rows + p.form.rows)
        end = first + where(part == 0, p.rows, p.held_out)
        near = sweep(p, s, first, end, measuring, p.batch is None and part == 0)
        solved.set(where(part == 0, near, solved))
    return solved.get()


def _epoch(p: Any, s: Scratch) -> None:
    """Take one step on the gradient that has been found, or else a step for each batch of rows."""
    if p.batch is None:
        return step(p, s, p.rows)
    for first in span(0, p.rows, p.batch):
        end = minimum(first + p.batch, p.rows)
        sweep(p, s, first, end, False, True)
        step(p, s, end - first)


@kernel
def _advance(p: Any, s: Scratch, batch: Any, lanes: _Lanes, epochs: Value) -> None:
    """Train for up to so many epochs in each lane.

    They go in stretches. Each ends with a sweep that measures, when a run is solved or due a loss.
    """
    budget, waiting, busy, due, steps = map(Variable, [epochs, 0, 0, 0, 0])

    def start_stretch() -> Value:
        busy.set(0)
        steps.set(0)
        due.set(budget)
        for lane in span(0, where(budget > 0, p.form.width, 0)):
            _take_up(s, batch, lanes, lane, waiting)
            with when((run := lanes.runs[lane]) != _FREE):
                busy.set(busy | 1 << lane)
                due.set(minimum(due, p.stops[batch.next_stops[run]] - batch.epochs[run]))
        return busy != 0

    def end_stretch(solved: Value) -> None:
        budget.set(budget - steps - 1)
        for lane in span(0, p.form.width):
            with when((run := lanes.runs[lane]) != _FREE):
                batch.epochs[run] += steps
                _record(p, s, batch, run, lane, solved >> lane & 1)
                stays = (batch.finished[run] == 0) & (budget > 0)
                batch.epochs[run] += stays  # for the step that follows
                with when(stays == 0):
                    _move(s, batch, lanes, lane, inward=False)
                    lanes.runs[lane] = _FREE

    for _ in repeat(start_stretch):
        for _ in repeat(lambda: steps <= due):
            solved = _assess(p, s, measuring := steps == due) & busy
            with when(measuring):
                end_stretch(solved)
            with when((measuring == 0) & (solved != 0)):  # sweep again, to measure
                due.set(steps)
                _clear(p, s.gradient)
            with when(measuring | (solved == 0)):
                _epoch(p, s)
                steps.set(steps + 1)
