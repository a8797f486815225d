"""The activations on vectors. Each signal has a line of numbers, which are worked out once.

Where `shapes` is None every neuron is a sigmoid, and the kernel has none of the other code.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.vectors.sigmoid import TO_POWER, of_power, top_power
from ...base.vectors.tracing import either
from ...base.vectors.values import Value, clamp, fma, maximum, minimum, where
from ...gates.activations import Activation
from ..readout import Readout

Z_LIMIT = 30.0  # further out, products of activations would be denormal, which is slow

_LOW, _HIGH, _SPAN, _STEEPNESS, _IS_RAMP, _TIE, _LEAK, _A2, _A1, _A0 = range(10)
_LINE = 10


def shapes_of(signals: Readout, dtype: np.dtype) -> NDArray[np.floating]:
    return signals.each_of(_line).astype(dtype)


def _line(g: Activation) -> list[float]:
    """An S-curve's slope is a quadratic in its value. The perceptron rule takes a step's as 1."""
    span, steepness = g.high - g.low, 1 if g.is_ramp or g.is_step else g.steepness
    slope = [0, 0, 1] if g.is_step else -steepness / span * np.poly([g.low, g.high])
    return [g.low, g.high, span, steepness, g.is_ramp, g.tie, g.leak, *slope]


def line_of(shapes: Any, signal: Value) -> Any:
    """Return the `g` that the functions below take."""
    return shapes and shapes.after(signal * _LINE)


def value(g: Any, z: Value) -> Value:
    """Return g(z), for any but a step."""
    if g is None:
        return of_power(clamp(z, -Z_LIMIT, Z_LIMIT) * TO_POWER)
    return either(
        g[_IS_RAMP] != 0,
        lambda: _ramp(g, z),
        lambda: fma(value(None, z * g[_STEEPNESS]), g[_SPAN], g[_LOW]),
    )


def _ramp(g: Any, z: Value) -> Value:
    return maximum(z, z * g[_LEAK])


def stepped(g: Any, z: Value, dust: Value) -> Value:
    """Return a step's value. A z within `dust` of 0 is 0."""
    return where(where(g[_TIE] != 0, z + dust >= 0, z > dust), g[_HIGH], g[_LOW], like=z)


def slope(g: Any, a: Value, least: float) -> Value:
    """Return how fast the value `a` grows with z, or `least` if that is more."""
    if g is None:
        return maximum(fma(-a, a, a), least)
    return either(
        g[_IS_RAMP] != 0,
        lambda: where(a > 0, 1, maximum(g[_LEAK], least), like=a),
        lambda: maximum(fma(a, fma(a, g[_A2], g[_A1]), g[_A0]), least),
    )


def share(g: Any, a: Value) -> Value:
    """Put a value on the sigmoid's scale, from 0 to 1."""
    return a if g is None else (a - g[_LOW]) / g[_SPAN]


def matched_slope(g: Any, error: Value) -> Value:
    """Return the derivative of the matched loss by z."""
    return error if g is None else error * where(g[_IS_RAMP] != 0, 1, -g[_A2])


def matched_loss(g: Any, z: Value, target: Value) -> Value:
    """For an S-curve, it is cross-entropy."""
    if g is None:
        return _cross_entropy(z, target)

    def of_ramp() -> Value:
        h = _ramp(g, z)
        return (h - target) * (h - target) * 0.5 + (z - h) * (h * 0.5 - target)

    return either(
        g[_IS_RAMP] != 0, of_ramp, lambda: _cross_entropy(z * g[_STEEPNESS], share(g, target))
    )


def _cross_entropy(z: Value, target: Value) -> Value:
    """Return -log g(z) for a target of 1, or -log g(-z) for 0, without overflow or cancellation.

    That is |z| if its sign is wrong, plus -log(1 - q) for q = g(-|z|), which is 2·atanh(q/(2 - q)).
    A target between them mixes the two.
    """
    q = of_power(minimum(abs(z) * -TO_POWER, top_power(z)))
    ratio = q / (2 - q)
    square, series = ratio * ratio, 0
    for power in range(15 if z.bits == 32 else 33, 0, -2):  # ample, since the ratio is ≤ 1/3
        series = fma(series, square, 2 / power)
    wrong, doubt = (1 - 2 * target) * z, minimum(target, 1 - target)
    return fma(ratio, series, fma(doubt, minimum(abs(z), 1e38), maximum(0, wrong)))
