"""Train a circuit's table again from random weights."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import DTypeLike

from ..composer import Circuit
from ..formats import load
from ..formats.files import FilePath
from ..logic import CircuitError, limits
from ..logic.errors import notices
from ..logic.rows import Rows
from ..simulator import Network
from . import architectures
from .architectures import Architecture
from .comparison import Comparison, Result
from .examples import examples
from .settings import INIT_SCALES, MOMENTA, RATES, Settings

_LONG_WORK = 2e11  # runs × epochs × rows × weights: a minute or so


def retrain(
    circuit: Circuit | FilePath,
    *,
    scale: float | None = None,
    runs: int = 100,
    seed: int = 0,
    epochs: int = 5000,
    optimizer: str = "rprop",
    rate: float | None = None,
    momentum: float | None = None,
    loss: str = "bce",
    init: str = "centred",
    init_scale: float | None = None,
    tolerance: float = 0.1,
    dtype: DTypeLike = "float32",
    wiring: str | Sequence[str] = (),
    hidden: int | Sequence[int | Sequence[int]] = (),
    target: Circuit | FilePath | None = None,
    sample: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Comparison:
    """Train `runs` networks of each architecture on the table of `target`, or of the circuit.

    `wiring` is "same", "dense" or both. Each entry of `hidden`, such as `[16, 8]`, is the widths
    of a dense network's hidden layers. With neither, it trains "same" and one wide hidden layer.
    `scale` changes the hand-set network, but not the table that is learned.
    `progress` is told the share of the work that is done. docs/retraining.md has the rest.
    """
    settings = Settings(
        runs=runs,
        seed=seed,
        epochs=epochs,
        optimizer=optimizer,
        rate=RATES.get(optimizer, 1) if rate is None else rate,
        momentum=MOMENTA.get(optimizer, 0) if momentum is None else momentum,
        loss=loss,
        init=init,
        init_scale=INIT_SCALES.get(init, 1) if init_scale is None else init_scale,
        tolerance=tolerance,
        dtype=dtype if isinstance(dtype, str) else np.dtype(dtype).name,
    )
    given = circuit if isinstance(circuit, Circuit) else load(circuit)
    circuit = (
        given.copy() if scale is None else given.scaled(scale)
    )  # the result must not change later
    wiring = [wiring] if isinstance(wiring, str) else list(wiring)
    chosen = _architectures(
        circuit, wiring, list(hidden) if isinstance(hidden, Iterable) else [hidden], init
    )
    rows = Rows(len(circuit.inputs), sample=sample, seed=seed)
    _check_size(circuit, chosen, rows.count, settings)
    target = given if target is None else target if isinstance(target, Circuit) else load(target)
    data = examples(circuit, target, rows[:])

    from .trainer import Trainer  # imports Numba, which the checks above should not wait for

    results: list[Result] = []
    for architecture in chosen:
        template = architecture.build()
        template.care = given.care if target is given else None
        trainer = Trainer(Network(template), data, settings)
        each = trainer.train(lambda share: progress((len(results) + share) / len(chosen)))
        results.append(Result(architecture.name, architecture.title, template, each))
    hand_set_loss = Trainer(Network(circuit), data, settings).own_loss()
    return Comparison(circuit, target.name, data, settings, hand_set_loss, results)


def _architectures(
    circuit: Circuit, wiring: Sequence[str], hidden: Sequence[int | Sequence[int]], init: str
) -> list[Architecture]:
    if not circuit.outputs:
        raise CircuitError(f"{circuit.name} has no outputs, so there is nothing to learn")
    if init == "keep" and (hidden or set(wiring) - {"same"}):
        raise CircuitError(
            "--init keep trains the circuit's own wiring; remove --hidden and --wiring"
        )
    if not (wiring or hidden):
        wide = [] if init == "keep" else [architectures.wide(circuit)]
        return _architectures(circuit, ["same"], (), init) + wide
    makers = {"same": architectures.same, "dense": architectures.dense}
    for name in wiring:
        if name not in makers:
            raise CircuitError(f"there is no wiring {name!r}; choose same or dense")
        if not circuit.neuron_count:
            raise CircuitError(
                f"{circuit.name} has no neurons to train; give --hidden, as in 0 or 8"
            )
    named = [makers[name](circuit) for name in wiring]
    return named + [architectures.hidden(circuit, widths) for widths in hidden]


def _check_size(
    circuit: Circuit, chosen: list[Architecture], rows: int, settings: Settings
) -> None:
    sizes = [architecture.neurons + architecture.wires for architecture in chosen]
    for architecture in chosen:
        limits.check_size(architecture.neurons, architecture.wires)
    largest = max(sizes) + len(circuit.inputs)
    most = min(limits.TRAINING_EPOCH // largest, limits.TRAINING_ROWS)
    limits.check(rows, most, "rows", "train on fewer with --sample N")
    limits.check(settings.runs, limits.TRAINING_WEIGHTS // sum(sizes), "runs", "lower --runs")
    if settings.runs * settings.epochs * rows * sum(sizes) > _LONG_WORK:
        notices.info(
            "This may take minutes or more. Less of --runs, --epochs or --sample is quicker."
        )
