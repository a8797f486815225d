"""What a neuron does to its z. Each activation is one line of the table below.

There are two shapes. An *S-curve* is the sigmoid of steepness·z, stretched between the neuron's two
bits, and a step is an S-curve that is infinitely steep. A *ramp* is max(z, leak·z). The proof and
the kernels know only these shapes, so a leaky ReLU would be one more line.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..base import limits
from ..base.errors import CircuitError, suggest
from ..logic.values import Levels

BITS: Levels = 0.0, 1.0
NUDGE = 1e-37  # moves a z that ties to one side of 0. It is near the least that float32 holds


def sigmoid(z: ArrayLike) -> NDArray[np.floating]:
    """Return g(z) = 1 / (1 + e^-z), which rises smoothly from 0 to 1 and is ½ at z = 0."""
    with np.errstate(over="ignore", under="ignore"):  # 1 / (1 + inf) is the right answer, 0
        return 1 / (1 + np.exp(np.negative(z)))


def tolerance(fan_in: ArrayLike, total: ArrayLike, smallest: ArrayLike) -> NDArray[np.floating]:
    """Return how near to 0 a step's z must be to count as 0, since 0.1 + 0.7 - 0.8 is meant to be.

    It is a few hundred roundings of `total`, |bias| + Σ|weight|, but far below any weight.
    """
    return np.minimum(np.add(fan_in, 8) * np.divide(total, 2**47), np.divide(smallest, 1024))


class Activation(NamedTuple):
    name: str
    steepness: float = 0.0  # of an S-curve; a ramp has 0
    leak: float = 0.0  # a ramp's slope below z = 0
    low: float = 0.0  # its value as a clean 0
    high: float = 1.0  # and as a clean 1
    threshold: float = 0.0  # it reads as 1 when z is above this
    tie: int = 1  # and as this when z is just that
    onnx: str = ""  # its name as an ONNX operator
    torch: str = ""  # and as a function of PyTorch

    def __call__(self, z: ArrayLike) -> NDArray[np.floating]:
        """Return the value, g(z)."""
        z = np.asarray(z)
        if self == SIGMOID:
            return sigmoid(z)
        if self.is_ramp:
            return np.maximum(z, self.leak * z) + 0.0  # adding 0 turns -0 into 0
        if self.is_step:
            return np.where(self.reads(z), self.high, self.low).astype(np.result_type(z, 1.0))
        half = (self.high - self.low) / 2  # the sigmoid of 2z is (1 + tanh z) / 2
        return self.low + half + half * np.tanh(self.steepness / 2 * z)

    def slope(self, a: NDArray) -> NDArray[np.floating]:
        """Return how fast the value grows with z, where the value is `a`."""
        if self.is_ramp:
            return np.where(a > 0, 1.0, self.leak)
        if self.is_step:
            return np.zeros_like(a)
        return self.steepness * (a - self.low) * (self.high - a) / (self.high - self.low)

    def reads(self, z: ArrayLike) -> NDArray[np.bool_]:
        """Return the bit."""
        return np.greater_equal(z, self.threshold) if self.tie else np.greater(z, self.threshold)

    def between(self, levels: Levels) -> "Activation":
        """Stretch an S-curve between other bits."""
        return self._replace(low=float(levels[0]), high=float(levels[1]))

    @property
    def is_ramp(self) -> bool:
        return not self.steepness

    @property
    def is_step(self) -> bool:
        return self.steepness == math.inf

    def __repr__(self) -> str:
        return ", ".join([self.name, *(f"{key} {value}" for key, value in changes(self).items())])


SIGMOID = Activation("sigmoid", steepness=1.0, onnx="Sigmoid", torch="sigmoid")
STEP = Activation("step", steepness=math.inf)
TANH = Activation("tanh", steepness=2.0, low=-1.0, onnx="Tanh", torch="tanh")
RELU = Activation("relu", leak=0.0, threshold=0.5, onnx="Relu", torch="relu")
LINEAR = Activation("linear", leak=1.0, threshold=0.5, onnx="Identity")

ACTIVATIONS = {kind.name: kind for kind in (SIGMOID, STEP, TANH, RELU, LINEAR)}
LOGIT = LINEAR._replace(threshold=0.0)  # the z of a sigmoid that a model leaves to its loss

Named = Activation | str


def without_dust(z: NDArray, weights: Sequence[float], bias: float) -> NDArray[np.floating]:
    """Take a step's z as 0 where it is within the tolerance."""
    sizes = [abs(weight) for weight in weights if weight]
    near = tolerance(len(weights), abs(bias) + sum(sizes), min(sizes, default=math.inf))
    return np.where(abs(z) <= near, 0.0, z)


def changes(activation: Activation, levels: Levels = BITS) -> dict[str, object]:
    """Say how an activation differs from the usual one of its name, in a circuit file's keys."""
    usual = ACTIVATIONS.get(activation.name, activation)
    ours, theirs = (
        {"levels": [kind.low, kind.high], "threshold": kind.threshold, "tie": kind.tie}
        for kind in (activation, usual.between(levels) if usual.is_step else usual)
    )
    return {key: value for key, value in ours.items() if value != theirs[key]}


def checked_levels(levels: Sequence[float]) -> Levels:
    if len(levels) != 2 or not -limits.VALUE < levels[0] < levels[1] < limits.VALUE:
        raise CircuitError('"levels" takes two values, the lower value first, as in [-1, 1]')
    return float(levels[0]), float(levels[1])


def named(given: Named) -> Activation:
    if isinstance(given, Activation):
        return given
    if (name := str(given).strip().lower()) not in ACTIVATIONS:
        raise CircuitError(f"there is no activation {given!r}; {suggest(name, ACTIVATIONS)}")
    return ACTIVATIONS[name]


def all_named(given: Named | Sequence[Named] | None) -> list[Activation]:
    """Take none, one, a list, or text with commas."""
    if isinstance(given, str):
        given = given.split(",")
    return [given] if isinstance(given, Activation) else [named(one) for one in given or ()]


def per_layer(given: Named | Sequence[Named], layers: int) -> list[Activation]:
    """One activation serves every layer."""
    if len(found := all_named(given)) not in (1, layers):
        raise CircuitError(
            f"{len(found)} activations are named, and the depth is {layers:,}; "
            "name one, or one for each layer"
        )
    return found if len(found) == layers else found * layers
