"""Find the one neuron that computes a Boolean function, if there is one."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from ..gates.library import WEIGHT
from ..gates.neuron import Neuron
from ..gates.role import library_role
from ..logic.covers import Flat, width_of
from ..simulator.margins import row_sums
from .separation import separate, table_of


@lru_cache(maxsize=4096)
def threshold_gate(weights: tuple[int, ...], least: int) -> Neuron:
    """Return the gate that is high when Σ weight·input ≥ `least`, with the textbook's margin."""
    scaled = [WEIGHT * weight for weight in weights]
    label = _name([w for w in weights if w], least)
    return Neuron(scaled, WEIGHT * (0.5 - least), library_role(label))


def _name(weights: Sequence[int], least: int) -> str:
    """Name a gate, reading a negative weight as an inverted input."""
    if not weights:
        return "ONE" if least <= 0 else "ZERO"
    inverted = weights.count(-1)
    needed, all_inverted = least + inverted, inverted == len(weights)
    if any(abs(weight) > 1 for weight in weights):
        return "THR"
    if needed == len(weights) == 1:
        return "NOT" if all_inverted else "BUF"
    if needed == len(weights):
        return "NOR" if all_inverted else "AND"
    if needed == 1:
        return "NAND" if all_inverted else "OR"
    return "MAJ" if needed == len(weights) // 2 + 1 else f"≥{needed}"


def one_neuron(on: Flat, off: Flat) -> Neuron | None:
    """Return a gate with small integer weights that is 1 on `on` and 0 on `off`, if any is."""
    width = width_of(on)
    if not (on.any() and off.any()):
        return threshold_gate((0,) * width, 0 if on.any() else 1)
    signs = []
    for position in range(width):
        ones, zeros = on.reshape(2**position, 2, -1), off.reshape(2**position, 2, -1)
        rises, falls = (zeros[:, 0] & ones[:, 1]).any(), (ones[:, 0] & zeros[:, 1]).any()
        if rises and falls:  # as in XOR: the weight would have to be of both signs
            return None
        signs.append(int(rises) - int(falls))
    return _with_weights(np.array(signs), on, off) or _by_linear_program(on, off)


def _with_weights(weights: NDArray, on: Flat, off: Flat) -> Neuron | None:
    sums = row_sums(weights)
    if (least := sums[on].min()) > sums[off].max():
        return threshold_gate(tuple(map(int, weights)), int(least))
    return None


def _by_linear_program(on: Flat, off: Flat) -> Neuron | None:
    width, side = width_of(on), on.astype(np.int8) - off
    for i, j in combinations(range(width), 2):  # this spares most tables the solver's start
        pair = side.reshape(2**i, 2, 2 ** (j - i - 1), 2, -1)
        if np.ptp(pair[:, 0, :, 1] - pair[:, 1, :, 0]) == 4:
            return None  # each of these inputs would have to outweigh the other
    rows = np.random.default_rng(0).permutation(np.flatnonzero(side))
    found = separate(table_of(rows, width), side[rows], np.arange(width + 1)).weights
    return None if found is None else threshold_gate(tuple(map(int, found[1:])), -int(found[0]))
