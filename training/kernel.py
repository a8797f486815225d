"""Backpropagation and the optimizers, for a group of runs at once.

A register holds one number for each run of the group, so runs never mix. A vector of four
registers holds a signal on four rows, which share each load of a weight.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..simulator.jit import inline, kernel
from ..simulator.sigmoid import TO_POWER, of_power
from ..simulator.simd import (
    REGISTER,
    absolute,
    align_stack,
    clamp,
    fold,
    lanes,
    load,
    splat_each,
    sqrt,
    store,
    tile,
    where_less,
)
from .settings import DIVERGED

ROWS = 4
BLOCK = ROWS * REGISTER  # bytes
RPROP, GD, ADAM = range(3)

_Z_LIMIT = 30.0  # further out, products of activations would be denormal, which is slow
_RPROP_LEAST_SLOPE = 3e-7  # rprop reads only signs, so with this a saturated neuron still learns


class Problem(NamedTuple):
    """A wiring, the examples as (blocks, columns, ROWS), and the settings."""

    starts: NDArray[np.uintp]
    sources: NDArray[np.uintp]
    outputs: NDArray[np.uintp]
    rows: NDArray[np.floating]
    targets: NDArray[np.floating]
    care: NDArray[np.floating]  # also 0 on the rows that fill up the last block
    real_rows: int
    bce: bool
    optimizer: int
    rate: float
    momentum: float
    tolerance: float


class Scratch(NamedTuple):
    """Per signal, a block. Per parameter, or for the group as a whole, a register."""

    z: NDArray[np.floating]
    activations: NDArray[np.floating]
    by_activation: NDArray[np.floating]  # the loss's derivative by the signal's activation
    by_z: NDArray[np.floating]  # the part of that by its z which comes straight from the loss
    gradient: NDArray[np.floating]  # per parameter
    worst: NDArray[np.floating]  # one block: the largest error so far
    running: NDArray[np.floating]  # one register: 1 until the run has solved


@inline
def _forward(problem: Problem, block: int, weights: NDArray, s: Scratch) -> None:
    size, runs = lanes(weights, BLOCK), lanes(weights, REGISTER)
    inputs, biases = problem.rows.shape[1], len(problem.sources)
    for signal in range(inputs):
        x = splat_each(problem.rows, (block * inputs + signal) * ROWS, BLOCK)
        store(s.activations, signal * size, x)
        store(s.z, signal * size, (2 * x - 1) * _Z_LIMIT)
    for neuron in range(len(problem.starts) - 1):
        z = tile(load(weights, (biases + neuron) * runs, REGISTER), BLOCK)
        for wire in range(problem.starts[neuron], problem.starts[neuron + 1]):
            x = load(s.activations, problem.sources[wire] * size, BLOCK)
            z += x * tile(load(weights, wire * runs, REGISTER), BLOCK)
        store(s.z, (inputs + neuron) * size, z)
        activation = of_power(clamp(z, -_Z_LIMIT, _Z_LIMIT) * TO_POWER)
        store(s.activations, (inputs + neuron) * size, activation)


@inline
def _compare(problem: Problem, block: int, s: Scratch) -> None:
    """Start the derivatives at the outputs. Both losses' come out as activation - target."""
    derivatives = s.by_z if problem.bce else s.by_activation
    for output in range(len(problem.outputs)):
        at = problem.outputs[output] * lanes(derivatives, BLOCK)
        cell = (block * len(problem.outputs) + output) * ROWS
        error = load(s.activations, at, BLOCK) - splat_each(problem.targets, cell, BLOCK)
        error *= splat_each(problem.care, cell, BLOCK)
        store(derivatives, at, load(derivatives, at, BLOCK) + error)
        worst, miss = load(s.worst, 0, BLOCK), absolute(error)
        store(s.worst, 0, where_less(worst, miss, miss, worst))


@inline
def _add(array: NDArray, index: int, register: Any) -> None:
    store(array, index, load(array, index, REGISTER) + register)


@inline
def _backward(problem: Problem, weights: NDArray, s: Scratch) -> None:
    """Apply the chain rule from the last neuron to the first, clearing each one's derivatives."""
    size, runs = lanes(weights, BLOCK), lanes(weights, REGISTER)
    inputs, biases = problem.rows.shape[1], len(problem.sources)
    least = _RPROP_LEAST_SLOPE if problem.optimizer == RPROP else 0.0
    for neuron in range(len(problem.starts) - 2, -1, -1):
        at = (inputs + neuron) * size
        a = load(s.activations, at, BLOCK)
        slope = a * (1 - a)
        slope = where_less(least, slope, slope, least)
        by_z = load(s.by_z, at, BLOCK) + load(s.by_activation, at, BLOCK) * slope
        store(s.by_z, at, a * 0)
        store(s.by_activation, at, a * 0)
        _add(s.gradient, (biases + neuron) * runs, fold(by_z))
        for wire in range(problem.starts[neuron], problem.starts[neuron + 1]):
            source = problem.sources[wire] * size
            _add(s.gradient, wire * runs, fold(by_z * load(s.activations, source, BLOCK)))
            if source >= inputs * size:
                weight = tile(load(weights, wire * runs, REGISTER), BLOCK)
                store(s.by_activation, source, load(s.by_activation, source, BLOCK) + by_z * weight)


@inline
def _update(problem: Problem, epoch: int, state: NDArray, s: Scratch) -> None:
    """Take one step. `state` holds the weights, then the optimizer's two numbers for each."""
    count, rate, momentum = len(s.gradient), problem.rate, problem.momentum
    first_bias = second_bias = 1.0
    if problem.optimizer == ADAM:
        first_bias, second_bias = 1 - momentum ** (epoch + 1.0), 1 - 0.999 ** (epoch + 1.0)
    for at in range(0, count, lanes(state, REGISTER)):
        gradient = load(s.gradient, at, REGISTER) * (1 / problem.real_rows)
        store(s.gradient, at, load(s.running, 0, REGISTER) * 0)
        first, second = load(state, count + at, REGISTER), load(state, 2 * count + at, REGISTER)
        if problem.optimizer == RPROP:  # iRprop-: `first` is the last sign, `second` the step
            sign = where_less(0, gradient, 1, where_less(gradient, 0, -1, 0))
            agreement = sign * first
            second *= where_less(0, agreement, 1.2, where_less(agreement, 0, 0.5, 1))
            second = where_less(second, max(0.3, rate), second, max(0.3, rate))
            second = where_less(min(1e-6, rate), second, second, min(1e-6, rate))
            first = where_less(agreement, 0, 0, sign)
            step = first * second
        elif problem.optimizer == GD:
            first = momentum * first + gradient
            step = rate * first
        else:
            first = momentum * first + (1 - momentum) * gradient
            second = 0.999 * second + (1 - 0.999) * gradient * gradient
            step = rate / first_bias * first / (sqrt(second * (1 / second_bias)) + 1e-8)
        store(state, count + at, first)
        store(state, 2 * count + at, second)
        step = where_less(0, load(s.running, 0, REGISTER), step, 0)
        store(state, at, clamp(load(state, at, REGISTER) - step, -2 * DIVERGED, 2 * DIVERGED))


@inline
def _add_losses(problem: Problem, block: int, s: Scratch, losses: NDArray) -> None:
    runs = len(losses)
    for output in range(len(problem.outputs)):
        at = np.intp(problem.outputs[output]) * runs * ROWS
        for row in range(ROWS):
            target, care = problem.targets[block, output, row], problem.care[block, output, row]
            for run in range(runs):
                if problem.bce:  # -log g(z), or -log g(-z), in a form that cannot overflow
                    wrong = (1 - 2 * np.float64(target)) * s.z[at + row * runs + run]
                    loss = max(wrong, 0.0) + math.log1p(math.exp(-abs(wrong)))
                else:
                    loss = 0.5 * (np.float64(s.activations[at + row * runs + run]) - target) ** 2
                losses[run] += care * loss / problem.real_rows


@kernel
def advance(
    problem: Problem,
    states: NDArray,
    solved_at: NDArray,
    losses: NDArray,
    first: int,
    last: int,
    s: Scratch,
) -> None:
    """Train each group from epoch `first` up to `last`, or until all its runs have solved.

    `solved_at` has shape (groups, runs), and is -1 until then. If `losses` has that shape too,
    nothing is trained: it gets each run's loss.
    """
    align_stack()
    runs, measuring = lanes(states, REGISTER), len(losses) > 0
    for group in range(len(states)):
        state = states[group]
        for epoch in range(first, last):
            store(s.worst, 0, load(s.worst, 0, BLOCK) * 0)
            for block in range(len(problem.rows)):
                _forward(problem, block, state, s)
                _compare(problem, block, s)
                _backward(problem, state, s)
                if measuring:
                    _add_losses(problem, block, s, losses[group])
            running = 0
            for run in range(runs):
                worst = s.worst[run]
                for row in range(1, ROWS):
                    worst = max(worst, s.worst[row * runs + run])
                if solved_at[group, run] < 0 and worst < problem.tolerance:
                    solved_at[group, run] = epoch
                s.running[run] = solved_at[group, run] < 0 and not measuring
                running += solved_at[group, run] < 0
            _update(problem, epoch, state, s)
            if not running:
                break
