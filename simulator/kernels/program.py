"""Turn a wiring into a program for the kernel.

The kernel takes a tile of rows through the whole network before it starts the next. A signal's
values for the tile sit in a slot.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import offsets, runs
from ...base.limits import VALUE
from ...base.vectors.bundles import bundles
from ...base.vectors.sigmoid import SAFE_POWER
from ...composer.wiring import Wiring
from ..chunks import watched
from .shapes import CURVE, RAMP, gains, numbers, shapes
from .slots import assign_slots

SLOT = 256  # bytes: 64 rows of float32, which eight registers hold
LINE = 64  # bytes, of the cache
BUNDLE = 6  # neurons of a dense layer that share each load
AHEAD = 16  # wires: how early a slot is asked for
WINDOW = 1024  # neurons: how far one may move, which bounds the extra slots

# A neuron's place chooses its loop. Most are plain or have two inputs, and add their shape to that.
SPECIAL, FIRST, LATER = range(3)  # it has a tap or a check, starts a bundle, or follows in one
PLAIN, PAIR, END = 3, 7, 11


@dataclass(frozen=True)
class Form:
    """What is compiled into the kernel."""

    shapes: frozenset[int]
    special: bool  # is any neuron neither plain nor a pair?
    bundles: bool


class Program(NamedTuple):
    """Wiring in terms of slots, each given as the index of its first element."""

    form: Form
    starts: NDArray[np.uint32]  # as in Wiring
    sources: NDArray[np.uint32]  # with spares at the end, for looking ahead
    weights: NDArray[np.floating]  # those of a bundle are interleaved
    biases: NDArray[np.floating]
    shapes: NDArray[np.uint8]
    numbers: NDArray[np.floating]  # of the activations
    reaches: NDArray[np.float64]  # with inputs up to this size, it needs no clamp; and a spare
    checked: NDArray[np.bool_]  # whether it is a ramp that must stay in range
    places: NDArray[np.uint8]  # and then END
    targets: NDArray[np.uint32]  # where each neuron's activation goes
    taps: NDArray[np.uint32]  # where its z goes, or 0
    inputs: NDArray[np.intp]  # the slot for each column of the rows
    results: NDArray[np.intp]  # and for each column of the result
    values: NDArray[np.intp]  # and for its activation, which is the same unless it is a z
    pace: int  # elements of the next rows that each neuron asks for
    size: int  # of all the slots


def program(wiring: Wiring, wanted: NDArray[np.intp], dtype: np.dtype, sums: bool) -> Program:
    """Compute the `wanted` signals' activations or, with `sums`, their z."""
    wiring, renumbered = _side_by_side(wiring)
    inputs, shape, wanted = wiring.inputs, shapes(wiring), renumbered[wanted]
    paired = _paired(wiring)
    slots, count = assign_slots(inputs, paired.starts, paired.sources, wanted)

    taps, results = np.zeros_like(slots), slots[wanted]
    if sums:
        tapped = np.unique(wanted[wanted >= inputs])
        taps[tapped] = count + np.arange(len(tapped))
        count, results = count + len(tapped), np.where(wanted < inputs, results, taps[wanted])
    # Scaling the weights saves an S-curve a multiplication, but would round a z of exactly 0.
    is_tapped, tile, gain = taps[inputs:] > 0, SLOT // dtype.itemsize, gains(wiring)
    scale, checked = np.where(is_tapped, 1.0, gain), np.zeros(len(shape), bool)
    checked[watched(wiring, wanted) - inputs] = True
    places = np.where(np.diff(paired.starts) == 2, PAIR, PLAIN).astype(np.uint8) + shape
    places[is_tapped | checked] = SPECIAL
    order = _bundled(paired, places)
    return Program(
        form=Form(frozenset(shape.tolist()), bool((places < PLAIN).any()), FIRST in places),
        starts=paired.starts.astype(np.uint32),
        sources=np.pad(tile * slots[paired.sources], (0, AHEAD + 1)).astype(np.uint32),
        weights=(scale[paired.readers()] * paired.weights)[order].astype(dtype),
        biases=(scale * wiring.biases).astype(dtype),
        shapes=shape,
        numbers=numbers(wiring, gain / scale, dtype),
        reaches=np.pad(_reaches(wiring, shape, gain), (0, 1)),
        checked=checked,
        places=np.append(places, np.uint8(END)),
        targets=(tile * slots[inputs:]).astype(np.uint32),
        taps=(tile * taps[inputs:]).astype(np.uint32),
        inputs=tile * slots[:inputs],
        results=tile * results,
        values=tile * slots[wanted],
        pace=min(LINE // dtype.itemsize, tile * int(inputs) // max(1, len(shape))),
        size=tile * count,
    )


def _side_by_side(wiring: Wiring) -> tuple[Wiring, NDArray[np.intp]]:
    """Sort nearby neurons by level, so that the processor can start one before the last ends.

    Also return each signal's new number. `Wiring.only` would spend long finding the levels again.
    """
    fan_ins, renumbered = np.diff(wiring.starts), np.arange(wiring.signals)
    windows = np.arange(len(fan_ins)) // WINDOW
    order = np.lexsort((wiring.kinds, fan_ins.clip(min=2), wiring.levels, windows))
    renumbered[wiring.inputs + order] = np.arange(wiring.inputs, wiring.signals)
    wires = runs(wiring.starts[order], fan_ins[order])
    return wiring._replace(
        starts=offsets(fan_ins[order]),
        sources=renumbered[wiring.sources[wires]],
        weights=wiring.weights[wires],
        biases=wiring.biases[order],
        levels=wiring.levels[order],
        kinds=wiring.kinds[order],
    ), renumbered


def _paired(wiring: Wiring) -> Wiring:
    """Give each lone wire a twin of weight 0, since neurons with two inputs are the quickest."""
    fan_ins = np.diff(wiring.starts)
    lone = wiring.starts[:-1][fan_ins == 1]
    return wiring._replace(
        starts=offsets(fan_ins + (fan_ins == 1)),
        sources=np.insert(wiring.sources, lone + 1, wiring.sources[lone]),
        weights=np.insert(wiring.weights, lone + 1, 0),
    )


def _reaches(wiring: Wiring, shape: NDArray, gain: NDArray) -> NDArray[np.float64]:
    """Return how large the inputs can be before each S-curve needs a clamp, or -1."""
    direct, (low, high) = wiring.sources < wiring.inputs, wiring.bits()
    ramps = wiring.inputs + np.flatnonzero(shape == RAMP)
    low[ramps], high[ramps] = -VALUE, VALUE
    inner = np.where(direct, 0, wiring.weights)  # on signals that lie between low and high
    middle = wiring.biases + wiring.per_neuron(inner * ((low + high) / 2)[wiring.sources])
    swing = wiring.per_neuron(np.abs(inner) * ((high - low) / 2)[wiring.sources])
    room = SAFE_POWER / np.abs(gain) - np.abs(middle) - swing
    per_input = wiring.per_neuron(np.abs(wiring.weights) * direct)
    reaches = np.where(room > 0, room / (per_input + 1e-35), -1)
    return np.where(shape <= CURVE, reaches, np.inf)


def _bundled(wiring: Wiring, places: NDArray) -> NDArray[np.intp]:
    """Mark neurons that read the same several wires. Return an order that interleaves weights."""
    fan_ins, order = np.diff(wiring.starts), np.arange(len(wiring.sources))
    firsts, counts = bundles(fan_ins, wiring.sources, fan_ins >= 8, BUNDLE).T
    firsts = firsts[counts > 1]
    members = firsts[:, None] + np.arange(BUNDLE)
    places[members], places[firsts], sizes = LATER, FIRST, fan_ins[firsts]
    turns = runs(0 * sizes, sizes)[:, None]
    wires = np.repeat(wiring.starts[members], sizes, axis=0) + turns
    order[runs(wiring.starts[firsts], BUNDLE * sizes)] = wires.ravel()
    return order
