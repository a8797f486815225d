"""One step of iRprop-, gradient descent, Adam or the perceptron rule, in the kernel.

A run's state is its parameters, the optimizer's first number for each, its second number for each,
and Adam's two corrections.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Indices
from ...base.vectors.tracing import span
from ...base.vectors.values import Value, cast, clamp, fma, maximum, minimum, sqrt, where
from ..settings import CANCELLED, DIVERGED
from .gradients import Scratch, per_run
from .problem import Problem

_ADAM_DECAY = 0.999


def first_states(p: Problem, parameters: NDArray) -> NDArray[np.floating]:
    """Return the state of each run before its first step."""
    states = np.zeros((len(parameters), 3 * p.parameters + 2), p.examples.dtype)
    states[:, : p.parameters] = parameters
    states[:, 2 * p.parameters : -2] = p.rate if p.form.optimizer == "rprop" else 0
    return states


def homes(p: Problem) -> Indices:
    """Return where the kernel keeps each number of its first run's state."""
    slots, room = p.net.slots, p.net.room
    parts = slots, room + slots, 2 * room + slots, [3 * room, 3 * room + 1]
    return np.concatenate(parts) * p.form.width


def _average(average: Value, value: Any, decay: Any) -> Value:
    return fma(average, decay, value * (1 - decay))


def _flushed(x: Value, least: Any) -> Value:
    return where(abs(x) < least, 0, x)


def _correction(p: Any, s: Scratch, at: Value, decay: Any) -> Value:
    """Adam's averages start from 0, so it divides them by the average of 1."""
    s.state[at] = _average(s.state.load(at, p.form.width), 1, decay)
    return 1 / per_run(p.form, s.state, at, p.form.lanes)


def step(p: Any, s: Scratch, rows: Value) -> None:
    """Move the parameters against the gradient, which is a sum over `rows`."""
    rule, side, part = p.form.optimizer, p.form.lanes, s.gradient.size
    rows, scales = cast(rows, s.state.element), []
    if rule == "adam":
        corrections = (3 * part, p.momentum), (3 * part + p.form.width, _ADAM_DECAY)
        scales = [_correction(p, s, *correction) for correction in corrections]
    for at in span(0, part, side):
        weight, first, second = (s.state.load(k * part + at, side) for k in range(3))
        gradient, s.gradient[at] = s.gradient.load(at, side), cast(0, weight.element, side)
        if p.decays:
            gradient = fma(p.decays.load(at, side) * rows, weight, gradient)
        if rule == "rprop":  # `first` is the last sign, and `second` the step
            sign = where(gradient > 0, 1, where(gradient < 0, -1, 0, like=gradient))
            agreement = sign * first
            second *= where(agreement > 0, 1.2, where(agreement < 0, 0.5, 1, like=second))
            second = clamp(second, minimum(p.rate, 1e-6), maximum(p.rate, 0.3))
            first = where(agreement < 0, 0, sign)
            change = first * second
        elif rule == "adam":
            gradient *= 1 / rows
            first = _average(first, gradient, p.momentum)
            second = _average(second, gradient * gradient, _ADAM_DECAY)
            change = scales[0] * p.rate * first / (sqrt(second * scales[1]) + 1e-8)
        else:
            first = fma(first, p.momentum, gradient * (1 / rows))
            change = first * p.rate
        weight -= change
        # What a dead ramp or weight decay lets fade away would become denormal, which is slow.
        if (p.shapes and rule != "rprop") or p.decays:
            first, second = _flushed(first, 1e-30), _flushed(second, 1e-30)
            weight = _flushed(weight, abs(change) * (CANCELLED * (rule == "perceptron")) + 1e-18)
        for k, x in enumerate([clamp(weight, -2 * DIVERGED, 2 * DIVERGED), first, second]):
            s.state[k * part + at] = x
