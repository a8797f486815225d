"""Train a circuit's table again from random weights."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import islice, product
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..base import CircuitError, limits
from ..base.errors import notices, option
from ..base.files import FilePath
from ..composer import Circuit
from ..formats import load
from ..gates.activations import Named, all_named
from ..simulator import Network
from . import by_hand, choices, sequences
from . import runs as outcomes
from .architectures import Architecture
from .comparison import Comparison, Interrupted
from .examples import Examples, check_holdout
from .readout import NEAR, Readout, outer_sums
from .result import Result
from .settings import INIT_SCALES, MOMENTA, Settings
from .targets import Target, loaded, source

_LONG_WORK = 2e11  # runs × epochs × rows × weights: a minute or so


def retrain(
    circuit: Circuit | FilePath,
    *,
    scale: float | None = None,
    runs: int = 100,
    seed: int = 0,
    epochs: int = 5000,
    optimizer: str | None = None,
    rate: float | Sequence[float] | None = None,
    momentum: float | None = None,
    batch: int | None = None,
    weight_decay: float = 0.0,
    loss: str | None = None,
    init: str = "centred",
    init_scale: float | Sequence[float] | None = None,
    tolerance: float = NEAR,
    dtype: DTypeLike | None = None,
    wiring: str | Sequence[str] = (),
    hidden: int | Sequence[int | Sequence[int]] = (),
    activation: Named | Sequence[Named] | None = None,
    target: Target | None = None,
    sample: int | None = None,
    holdout: float = 0,
    ticks: int | None = None,
    trace: int = 0,
    executor: Executor | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Comparison:
    """Train `runs` networks of each architecture on the table of `target`, or of the circuit.

    `wiring` is "same", "dense" or both. Each entry of `hidden`, such as `[16, 8]`, is the widths
    of a dense network's hidden layers. With neither, it trains "same" and one wide hidden layer.
    `activation` is that of those hidden layers, or a list with one for the outputs too. Without
    `hidden` it is that of every layer. `trace` works the first steps in full, in plain NumPy.
    If either circuit has registers, it learns random sequences of so many `ticks`.
    `scale` changes the hand-set network, but not the table that is learned.
    Lists for `rate` and `init_scale` train each architecture with every pair of values.
    `progress` is told the share of the work that is done. Ctrl-C raises `Interrupted`, which holds
    the comparison so far. docs/retraining.md has the rest.
    """
    check_holdout(holdout)
    if not (isinstance(trace, Integral) and trace >= 0):
        raise CircuitError(f"{option('trace')} is {trace}; give a number of steps, such as 1")
    asked, wiring, hidden = all_named(activation), _listed(wiring), _listed(hidden)
    given = choices.subject(partial(_read, circuit), asked, bool(wiring or not hidden))
    # A copy either way, so that the result does not change when the caller's circuit does.
    circuit = given.copy() if scale is None else given.scaled(scale)
    own = circuit if scale is None else given
    teacher = loaded(circuit, own if target is None else target)
    ticks = sequences.ticks_for(circuit, teacher, ticks)
    chosen = choices.networks(circuit, wiring, hidden, asked, optimizer, init, ticks > 0)
    optimizer = choices.optimizer_for(chosen, optimizer, batch, trace, ticks > 0)
    if optimizer == "perceptron":  # the least rounding would tip a tie
        batch, dtype = 1 if batch is None else batch, dtype or "float64"
    rates = _listed(rate) or [choices.rate_for(chosen, optimizer, ticks)]
    scales = _listed(init_scale) or [INIT_SCALES.get(init, 1)]
    momentum = MOMENTA.get(optimizer, 0) if momentum is None else momentum
    dtype = dtype if isinstance(dtype, str) else np.dtype(dtype or "float32").name
    loss, rest = choices.loss_for(chosen, loss), (tolerance, dtype, batch, weight_decay)
    sweep = [
        Settings(runs, seed, epochs, optimizer, rate, momentum, loss, init, size, *rest)
        for rate, size in product(rates, scales)
    ]
    settings = sweep[0]
    lesson = source(circuit, teacher, sample, seed, choices.span_of(chosen), ticks)
    _check_size(circuit, chosen, lesson.rows, ticks, settings, len(sweep))
    (data, held_out), fresh = lesson.make().split(holdout, seed), lesson.fresh()
    steps = _traced(chosen[0], data, settings, trace) if trace else []

    from .trainer import Trainer  # imports LLVM, which the checks above should not wait for

    hand_set, count, is_data = Network(circuit), len(chosen) * len(sweep), lesson.circuit is None
    z, readout = (
        outer_sums(hand_set, data.rows),
        Readout.of(Network(choices.without_logits(circuit))),
    )
    own_loss = min(readout.loss(z, data, loss), outcomes.WORST_LOSS)
    if is_data and not readout.right(z, data, tolerance).all():
        hand_set = None  # the circuit is there only to give the ports and the wiring
    results: list[Result] = []
    name, files, planned = lesson.name, [*given.files, *lesson.files], count * settings.runs
    facts = data, held_out, settings, own_loss, results, planned, files, lesson.circuit, steps
    comparison = Comparison(circuit, name, *facts)

    def train(architecture: Architecture, template: Circuit, one: Settings) -> None:
        title = architecture.title + f", rate {one.rate:g}" * (len(rates) > 1)
        title += f", init scale {one.init_scale:g}" * (len(scales) > 1)
        network = Network(template)

        def keep(each: outcomes.Runs) -> None:
            if len(each.numbers):
                for part in filter(None, [data, held_out]):
                    outcomes.drop_overflows(network, each, part.rows)
                about = one, network, hand_set, data, held_out, is_data, fresh
                results.append(Result(architecture.name, title, template, each, *about))

        trainer = Trainer(network, data, one, held_out)
        try:
            keep(trainer.train(lambda share: progress((len(results) + share) / count), executor))
        except outcomes.Interrupted as stopped:
            keep(stopped.runs)
            raise

    try:
        for architecture in chosen:
            template = architecture.build()
            template.care = given.care if target is None and not ticks else None
            for one in sweep:
                train(architecture, template, one)
    except KeyboardInterrupt:
        raise Interrupted(comparison if results else None) from None
    return comparison


def _listed(values: Any) -> list[Any]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return list(values)
    return [] if values is None else [values]


def _read(circuit: Circuit | FilePath, asked: choices.Kinds) -> Circuit:
    if isinstance(circuit, Circuit):
        return choices.with_gates_of(circuit, asked)
    return load(circuit, activation=asked)


def _traced(one: Architecture, data: Examples, settings: Settings, most: int) -> list[by_hand.Step]:
    rows = min(len(data.rows), settings.batch or len(data.rows)) * (data.ticks or 1)
    fix = f"lower {option('trace')}, or take fewer {data.unit}s in a step with {option('batch')}"
    limits.check(most * (one.wires + (rows + 1) * one.neurons), limits.TRACE_LINES, "lines", fix)
    return list(islice(by_hand.steps(Network(one.build()), data, settings), most))


def _check_size(
    circuit: Circuit,
    chosen: list[Architecture],
    rows: int,
    ticks: int,
    settings: Settings,
    sweep: int,
) -> None:
    sizes = [architecture.neurons + architecture.wires for architecture in chosen]
    for architecture in chosen:
        limits.check_size(architecture.neurons, architecture.wires)
    largest = max(sizes) + len(circuit.inputs)
    if ticks:  # the fresh sequences must fit too
        largest = max(largest, circuit.neuron_count + circuit.wire_count) + len(circuit.outputs)
        most = limits.TRAINING_EPOCH // (largest * sequences.LONGER * sequences.FRESH)
        fix = f"lower {option('ticks')}" if most else "train a smaller network"
        limits.check(ticks, min(most, limits.TRAINING_TICKS), "ticks", fix)
    most = min(limits.TRAINING_EPOCH // largest, limits.TRAINING_ROWS) // (ticks or 1)
    fix = f"train on fewer with {option('sample', 'N')}"
    limits.check(rows, most, "sequences" if ticks else "rows", fix)
    total = sweep * sum(sizes)
    limits.check(settings.runs, limits.TRAINING_WEIGHTS // total, "runs", f"lower {option('runs')}")
    if settings.runs * settings.epochs * rows * (ticks or 1) * total > _LONG_WORK:
        fewer = f"{option('runs')}, {option('epochs')} or {option('sample')}"
        notices.info("This may take minutes or more. Less of %s is quicker.", fewer)
