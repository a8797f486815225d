"""What training found, as data."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..composer import Circuit
from ..composer.description import neuron_records
from ..logic.errors import counted
from ..simulator import Network
from .examples import Examples
from .report import report
from .runs import Runs
from .settings import DIVERGED, Settings


@dataclass(frozen=True)
class Run:
    number: int
    solved: bool
    epochs: int
    loss: float
    circuit: Circuit  # with the learned weights


@dataclass(frozen=True, repr=False)
class Result:
    """The runs of one architecture."""

    architecture: str
    title: str
    template: Circuit
    each: Runs

    @property
    def runs(self) -> int:
        return len(self.each.solved)

    @property
    def solved(self) -> int:
        return int(self.each.solved.sum())

    @property
    def median_epochs(self) -> float | None:
        """Over the runs that solved."""
        return float(np.median(self.each.epochs[self.each.solved])) if self.solved else None

    @cached_property
    def best(self) -> Run:
        """The solved run with the lowest loss, else the run with the lowest loss."""
        return self.run(int(np.lexsort((self.each.losses, ~self.each.solved))[0]))

    def run(self, number: int) -> Run:
        solved, epochs, loss, parameters = (values[number] for values in self.each[1:5])
        circuit = self.template.with_parameters(parameters)
        outcome = "solved after" if solved else "NOT solved after"
        outcome = "NOT solved: diverged within" if np.abs(parameters).max() >= DIVERGED else outcome
        circuit.name += " (learned)"
        circuit.description = (
            f"Run {number} on {self.title}: {outcome} {counted(epochs, 'epoch')}, loss {loss:.6g}"
        )
        return Run(number, bool(solved), int(epochs), float(loss), circuit)

    def __repr__(self) -> str:
        return f"<Result {self.architecture}: {self.solved} of {self.runs} solved>"


@dataclass(frozen=True, repr=False)
class Comparison:
    """A hand-set circuit, and what training made of the same table. Print it for a report."""

    circuit: Circuit
    target: str
    examples: Examples
    settings: Settings
    hand_set_loss: float
    results: list[Result]

    @property
    def chosen(self) -> Result:
        """The first architecture that solved, else the one with the lowest loss."""
        solved = [result for result in self.results if result.solved]
        return solved[0] if solved else min(self.results, key=lambda r: r.each.losses.min())

    @property
    def learned(self) -> Circuit:
        """The chosen architecture's best run. Its description says whether it solved."""
        return self.chosen.best.circuit

    def outputs(self, circuit: Circuit) -> NDArray[np.floating]:
        """Return a network's activations on the training rows."""
        return Network(circuit).forward(self.examples.rows)

    def to_dict(self) -> dict[str, Any]:
        rows, targets, care = self.examples
        return {
            "circuit": self.circuit.name,
            "settings": asdict(self.settings),
            "inputs": list(self.circuit.inputs),
            "outputs": list(self.circuit.outputs),
            "rows": rows.tolist(),
            "targets": np.where(care, targets, np.array(None)).tolist(),
            "hand_set": self._network(self.circuit, self.hand_set_loss),
            "results": [
                {
                    "architecture": result.architecture,
                    "runs": result.runs,
                    "solved": result.solved,
                    "median_epochs": result.median_epochs,
                    "best": {
                        "run": result.best.number,
                        "solved": result.best.solved,
                        "epochs": result.best.epochs,
                        **self._network(result.best.circuit, result.best.loss),
                    },
                }
                for result in self.results
            ],
        }

    def _network(self, circuit: Circuit, loss: float) -> dict[str, Any]:
        outputs = self.outputs(circuit).tolist()
        return {"loss": loss, "outputs": outputs, "neurons": neuron_records(circuit)}

    def __repr__(self) -> str:
        return report(self)
