"""The sigmoid neuron."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..logic import CircuitError, limits
from ..logic.errors import counted


def sigmoid(z: ArrayLike) -> NDArray[np.floating]:
    """Return g(z) = 1 / (1 + e^-z)."""
    with np.errstate(over="ignore", under="ignore"):  # 1 / (1 + inf) is the right answer, 0
        return 1 / (1 + np.exp(np.negative(z)))


@dataclass(frozen=True, init=False)
class Neuron:
    """Computes g(z), where z = bias + Σ weight·input. It reads as 1 when z ≥ 0.

    `gate` names the library gate that these weights make. It is empty for your own neurons.
    """

    weights: tuple[float, ...]
    bias: float
    gate: str = field(compare=False)
    total_weight: float = field(compare=False, repr=False)  # Σ |weight|

    def __init__(self, weights: Sequence[float], bias: float, gate: str = "") -> None:
        weights, bias = tuple(map(float, weights)), float(bias)
        total = sum(map(abs, weights))
        if not total + abs(bias) <= limits.WEIGHT:
            number = max((bias, *weights), key=lambda number: (number != number, abs(number)))
            raise CircuitError(
                f"{number} cannot be a weight or a bias; keep their sum within ±{limits.WEIGHT:g}"
            )
        vars(self).update(weights=weights, bias=bias, gate=gate, total_weight=total)

    def z(self, inputs: ArrayLike) -> NDArray[np.floating]:
        """Return the weighted sum for one row of inputs, or for each of many."""
        return self.bias + np.asarray(inputs) @ np.array(self.weights)

    def __call__(self, inputs: ArrayLike) -> NDArray[np.floating]:
        return sigmoid(self.z(inputs))

    def check_fan_in(self, fan_in: int) -> None:
        if fan_in != len(self.weights):
            counts = f"{counted(len(self.weights), 'weight')} for {counted(fan_in, 'input')}"
            raise CircuitError(f"there are {counts}; give one weight per input, and the bias apart")

    def scaled(self, factor: float) -> "Neuron":
        """Multiply z: a factor above 1 sharpens the neuron, and -1 negates it."""
        weights = [factor * weight for weight in self.weights]
        return Neuron(weights, factor * self.bias, self.gate if factor > 0 else "")
