"""A neuron's activation on vectors, which goes by its shape and a few numbers."""

import numpy as np
from numpy.typing import NDArray

from ...base.vectors.sigmoid import TO_POWER, clamped, of_power
from ...base.vectors.tracing import either
from ...base.vectors.values import Array, Value, fma, maximum, where
from ...composer.wiring import Wiring

# An S-curve from 0 to 1, one between other bits, and then the two whose sums are never scaled.
UNIT_CURVE, CURVE, RAMP, STEP = range(4)


def shapes(wiring: Wiring) -> NDArray[np.uint8]:
    found = [
        RAMP if g.is_ramp else STEP if g.is_step else CURVE if g.low or g.high != 1 else UNIT_CURVE
        for g in wiring.activations
    ]
    return np.array(found, np.uint8)[wiring.kinds]


def gains(wiring: Wiring) -> NDArray[np.float64]:
    """Return what turns each S-curve's z into a power. Other neurons have 1."""
    return np.where(shapes(wiring) <= CURVE, TO_POWER * wiring.each("steepness"), 1.0)


def numbers(wiring: Wiring, factors: NDArray, dtype: np.dtype) -> NDArray[np.floating]:
    """Return four for each neuron: the one that its shape needs, its bits, and its tolerance.

    An S-curve needs the factor from its sum to a power, a ramp its leak, and a step the least z
    at which it fires.
    """
    shape, near, tie = shapes(wiring), wiring.tolerances(), wiring.each("tie")
    cuts = wiring.switches(near).astype(dtype)
    np.nextafter(cuts, np.inf, out=cuts, where=tie == 0)
    own = np.select([shape == RAMP, shape == STEP], [wiring.each("leak"), cuts], factors)
    return np.stack([own, wiring.each("low"), wiring.each("high"), near], 1, dtype=dtype).ravel()


def numbers_of(numbers: Array, neuron: Value) -> list[Value]:
    own = numbers.after(4 * neuron)
    return [own[k] for k in range(4)]


def value(shape: int, numbers: list[Value], total: Value, safe: Value | None = None) -> Value:
    """Return g of a neuron's sum. An S-curve's must be a power, which may not be `safe`."""
    own, low, high, _ = numbers
    if shape == RAMP:
        return maximum(total, fma(total, own, 0.0))  # never -0, and not finite after an overflow
    if shape == STEP:
        return where(total < own, low, high, like=total)
    unit = of_power(total if safe is None else either(safe, lambda: total, lambda: clamped(total)))
    return unit if shape == UNIT_CURVE else fma(unit, high - low, low)


def reported(numbers: list[Value], z: Value) -> Value:
    """Take a step's z as 0 where it is within the tolerance."""
    return where(numbers[3] < abs(z), z, 0.0)
