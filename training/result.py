"""The runs of one architecture, and what they add up to."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..composer import Circuit
from ..formats.resolve import collector_paused
from ..logic import CircuitError
from ..logic.errors import counted
from ..simulator import Network
from .census import Census, census
from .examples import Examples
from .failures import Failures, failures
from .population import side_by_side, weighted_sums
from .runs import Runs, diverged
from .settings import Settings

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Run:
    number: int
    solved: bool
    epochs: int
    loss: float
    description: str
    _result: "Result" = field(repr=False)

    @property
    def weights(self) -> list[float]:
        """In the order of `Result.weight_names`."""
        return self._result.each.parameters[self.number].tolist()

    @cached_property
    def circuit(self) -> Circuit:
        """The architecture, with the learned weights."""
        with collector_paused():
            circuit = self._result.template.with_parameters(self.weights)
        circuit.name, circuit.description = f"{circuit.name} (learned)", self.description
        return circuit

    def outputs(self, rows: NDArray) -> NDArray[np.floating]:
        """Return the activations, as shape (rows, outputs)."""
        network, parameters = self._result.network, self._result.each.parameters[[self.number]]
        return side_by_side(network.wiring, parameters, network.output_signals).forward(rows)


class Spread(NamedTuple):
    least: float
    lower_quartile: float
    median: float
    upper_quartile: float
    most: float


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    architecture: str
    title: str  # in a sweep, with the values that set it apart
    template: Circuit
    each: Runs
    settings: Settings
    network: Network  # the template, lowered
    hand_set: Network
    examples: Examples
    held_out: Examples | None

    @property
    def runs(self) -> int:
        return len(self.each.solved)

    @property
    def solved(self) -> int:
        return int(self.each.solved.sum())

    @property
    def share(self) -> float:
        return self.solved / self.runs

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the chance that a run solves. Kept weights leave no chance."""
        if self.settings.init == "keep":
            return self.share, self.share
        failed = self.runs - self.solved
        return _lower_bound(self.solved, self.runs), 1 - _lower_bound(failed, self.runs)

    @cached_property
    def spread(self) -> Spread | None:
        """Of the epochs of the runs that solved."""
        epochs = self.each.epochs[self.each.solved]
        return Spread(*np.percentile(epochs, range(0, 101, 25)).tolist()) if self.solved else None

    @property
    def median_epochs(self) -> float | None:
        return None if self.spread is None else self.spread.median

    @cached_property
    def failures(self) -> Failures:
        return failures(self.network, self.each, self.examples, self.settings.tolerance)

    @cached_property
    def census(self) -> Census | None:
        """The circuits that the solved runs found. It takes hidden neurons, and rows of bits."""
        parts = [part for part in (self.examples, self.held_out) if part is not None]
        if not (len(self.network.hidden_signals) and self.examples.are_bits):
            return None
        return census(self.network, self.each, np.vstack([p.rows for p in parts]), self.hand_set)

    @cached_property
    def accuracy(self) -> NDArray[np.float64]:
        """For each run, the share of the training rows on which every output reads right."""
        return self._accuracy(self.examples)

    @cached_property
    def held_out_accuracy(self) -> NDArray[np.float64] | None:
        return None if self.held_out is None else self._accuracy(self.held_out)

    def _accuracy(self, data: Examples) -> NDArray[np.float64]:
        network = self.network
        sums = weighted_sums(
            network.wiring, self.each.parameters, data.rows, network.output_signals
        )
        return np.concatenate([data.right(z).mean(axis=1) for z in sums])

    @property
    def weight_names(self) -> list[tuple[str, str | None]]:
        """The neuron of each number in a run's weights, with its source, or None for a bias."""
        neurons = list(self.template.neurons())
        wires = [(wire, source) for wire, _, sources in neurons for source in sources]
        return [*wires, *((wire, None) for wire, _, _ in neurons)]

    @cached_property
    def best(self) -> Run:
        """The solved run with the lowest loss, else the run with the lowest loss."""
        return self.run(int(np.lexsort((self.each.losses, ~self.each.solved))[0]))

    def run(self, number: int) -> Run:
        if not (isinstance(number, Integral) and -self.runs <= number < self.runs):
            raise CircuitError(f"there is no run {number}; choose from 0 to {self.runs - 1}")
        each, number = self.each, int(number) % self.runs
        solved, epochs, loss = (a[number].item() for a in (each.solved, each.epochs, each.losses))
        outcome = "solved after" if solved else "NOT solved after"
        outcome = "NOT solved: diverged within" if diverged(each.parameters[number]) else outcome
        text = f"Run {number} on {self.title}: {outcome} {counted(epochs, 'epoch')}"
        return Run(number, solved, epochs, loss, f"{text}, loss {loss:.6g}", self)

    def __repr__(self) -> str:
        return f"<Result {self.architecture}: {self.solved} of {self.runs} solved>"


def _lower_bound(successes: int, trials: int) -> float:
    reach = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return (successes + _Z**2 / 2 - reach) / (trials + _Z**2) if successes else 0.0
