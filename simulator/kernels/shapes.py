"""A neuron's activation on vectors, which goes by its shape and a few numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.jit import inline
from ...composer.wiring import Wiring
from .sigmoid import TO_POWER, of_any_power, of_power
from .simd import absolute, fma, item, where_less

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


@inline
def numbers_of(numbers: NDArray, neuron: int) -> Any:
    at = 4 * neuron
    return item(numbers, at), item(numbers, at + 1), item(numbers, at + 2), item(numbers, at + 3)


@inline
def value(shape: int, numbers: Any, total: Any, safe: bool) -> Any:
    """Return g of a neuron's sum. An S-curve's must be a power, and `safe` spares it a clamp."""
    own, low, high, _ = numbers
    if shape == RAMP:
        leaked = fma(total, own, 0.0)  # never -0, and not finite after an overflow
        return where_less(leaked, total, total, leaked)
    if shape == STEP:
        return where_less(total, own, low, high)
    unit = of_power(total) if safe else of_any_power(total)
    return unit if shape == UNIT_CURVE else fma(unit, high - low, low)


@inline
def reported(numbers: Any, z: Any) -> Any:
    """Take a step's z as 0 where it is within the tolerance."""
    return where_less(numbers[3], absolute(z), z, 0.0)
