"""Lay a wiring out as the three products of backpropagation.

The forward pass sums over each neuron's sources, the backward pass over its readers, and the
gradient over rows. Each goes faster where several sums share their loads, as in a dense layer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Indices, offsets, runs
from ...base.vectors.bundles import bundles
from ...composer.wiring import Wiring
from ..unrolling import Unrolled

SIDE = 4  # a tile has so many parameters for each neuron of a bundle

Table = NDArray[np.int32]


class Sums(NamedTuple):
    """Signal k has the terms from `starts[k]` up to `starts[k + 1]`."""

    bundles: Table  # in turn, the first signal and the count of some that have the same `places`
    starts: Table
    places: Table  # of what each term reads
    weights: Table  # where its weight is, in the state


class Layout(NamedTuple):
    """Signals are numbered as in `Wiring`, unrolled if it is clocked.

    A signal's *place* is its number times the size of a block. After the last comes one that is
    always 1, and has a δ of 0. A parameter's *slot* is its position among the tiles.
    """

    inputs: int
    signals: int
    forward: Sums
    biases: Table  # of each signal, in the state
    backward: Sums
    outputs: Table
    earlier: Table  # the δ that each output adds to: its own if it came before, or else the 0
    direct: Table  # likewise for each signal in the backward pass: itself if it is an output
    dense: Table  # for each tile, the places of a bundle and of SIDE sources, and where it starts
    loose: Table  # likewise, but with a neuron and a source for each of the tile's parameters
    slots: Indices
    room: int  # for so many slots


def layout(wiring: Wiring, whole: Unrolled, block: int, bundle: int, width: int) -> Layout:
    """`whole` is `wiring` unrolled. The state has `width` numbers for each slot."""
    net, outputs, shared = whole
    dense, loose = _tiles(wiring, bundle)
    slots = np.zeros(len(wiring.parameters()), np.intp)
    slots[np.append(dense, loose)] = np.arange(dense.size + loose.size)
    shared = np.arange(len(slots)) if shared is None else shared
    copies = np.argsort(shared, kind="stable").reshape(len(slots), -1)
    weights, biases = np.split(slots[shared] * width, [len(net.sources)])

    one, readers, neurons = net.signals, net.inputs + net.readers(), np.arange(net.signals)
    useful = net.cone(outputs) & (neurons >= net.inputs)  # the others have no gradient
    fan_ins = np.append(np.zeros(net.inputs, np.intp), np.diff(net.starts))
    back = np.flatnonzero(useful[net.sources] & useful[readers])
    back = back[np.argsort(net.sources[back], kind="stable")]
    fan_outs = np.bincount(net.sources[back], minlength=net.signals)
    backward = _sums(fan_outs, readers[back] * block, weights[back], fan_outs > 0, bundle)

    def tiles(left: NDArray, right: NDArray, first: int) -> Table:
        """A tile comes once for each tick."""
        owners = np.append(readers, neurons[net.inputs :])[copies[left]]
        sources = np.append(net.sources, np.full(len(net.biases), one))[copies[right]]
        own = (first + np.indices(owners[:, :1].shape)[0]) * bundle * SIDE * width
        return _table(np.hstack([owners * block, sources * block, own]).transpose(2, 0, 1))

    earlier, direct = outputs.copy(), np.full(net.signals, one)
    earlier[np.unique(outputs, return_index=True)[1]], direct[outputs] = one, outputs
    return Layout(
        inputs=int(net.inputs),
        signals=int(net.signals),
        forward=_sums(fan_ins, net.sources * block, weights, useful, bundle),
        biases=_table(np.append(np.zeros(net.inputs), biases)),
        backward=backward._replace(bundles=_table(backward.bundles[::-1])),
        outputs=_table(outputs),
        earlier=_table(earlier * block),
        direct=_table(direct * block),
        dense=tiles(dense[:, :, 0], dense[:, 0], 0),
        loose=tiles(loose, loose, len(dense)),
        slots=slots,
        room=dense.size + loose.size,
    )


def _table(numbers: NDArray) -> Table:
    return np.ascontiguousarray(numbers, np.int32)


def _sums(sizes: Indices, places: Indices, weights: Indices, wanted: NDArray, bundle: int) -> Sums:
    groups = bundles(sizes, places, wanted, bundle)
    return Sums._make(map(_table, [groups, offsets(sizes), places, weights]))


def _tiles(wiring: Wiring, bundle: int) -> tuple[Indices, Indices]:
    """Deal the parameters out to dense tiles, of shape (bundle, SIDE), and the rest to loose ones.

    Spare room in a dense tile goes to the biases. In a loose one, it repeats some parameters.
    """
    fan_ins, wires = np.diff(wiring.starts), len(wiring.sources)
    firsts, counts = bundles(fan_ins, wiring.sources, fan_ins > 0, bundle).T
    firsts = firsts[counts > 1]
    tiles = -(-fan_ins[firsts] // SIDE)
    neurons = np.repeat(firsts, tiles)[:, None, None] + np.arange(bundle)[:, None]
    turns = runs(0 * tiles, tiles)[:, None, None] * SIDE + np.arange(SIDE)
    dense = np.where(turns < fan_ins[neurons], wiring.starts[neurons] + turns, wires + neurons)
    is_left = np.ones(wires + len(fan_ins), bool)
    is_left[dense] = False
    rest = np.flatnonzero(is_left)
    return dense, np.resize(rest, (-(-len(rest) // (bundle * SIDE)), bundle * SIDE))
