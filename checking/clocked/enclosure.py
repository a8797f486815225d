"""Prove a network whose states are no clean bits, by boxes that hold every state it can reach.

A box is a least and a greatest value for each register. One holds the first state. If every row
takes each box into one of the boxes, with its outputs right throughout, nothing ever goes wrong.
"""

from collections.abc import Generator, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ...base import CircuitError
from ...base.arrays import distinct_rows, spans
from ...gates.activations import NUDGE
from ...logic.tiles import Bits
from ...simulator import Network
from ...simulator.forward import Group
from ...simulator.states import as_bits, rows_of
from ..argmax import Strongest, best_of_others
from .pair import Pair

Boxes = NDArray[np.floating]  # the first axis has the least values, and then the greatest

_MOVES = 2**12  # at a time
_MOST_MOVES = 2**18  # boxes × rows
_SLACK = 0.03  # of its width: a box that must grow takes this much more, or it would only creep
_EPSILON = 2.0**-52


def enclose(pair: Pair, grid: int) -> Generator[None, None, float | None]:
    """Return a bound on the outputs' margin for all time, or None if no such boxes are found.

    Boxes are joined if their middles lie in one of the `cells`.
    """
    boxes, margin = {b"": np.array([pair.first] * 2)}, np.inf
    pending = dict.fromkeys(boxes)
    while pending and _are_few(pair, len(boxes)):
        some = list(islice(pending, 1 + (_MOVES >> pair.width)))
        for key in some:
            del pending[key]
        for nexts, least in _moves(pair, np.stack([boxes[key] for key in some], axis=1)):
            if not (margin := min(margin, least)) > 0:
                return None
            keys, images = _hulls(nexts, grid)
            for key, image in zip(map(bytes, keys), images.swapaxes(0, 1), strict=True):
                if (box := _grown(boxes.get(key), image)) is not None:
                    boxes[key], pending[key] = box, None
            yield
    return None if pending else margin


def right_ticks(pair: Pair, grid: int) -> Iterator[int]:
    """With new boxes for each tick, yield how many ticks are sure to be right so far."""
    boxes, ticks = np.array([[pair.first]] * 2), 0
    while boxes.size and _are_few(pair, boxes.shape[1]):
        images = []
        for nexts, least in _moves(pair, boxes):
            if not least > 0:
                return
            images.append(_hulls(nexts, grid)[1])
            yield ticks
        boxes = _hulls(np.concatenate(images, axis=1), grid)[1]
        yield (ticks := ticks + 1)


def cells(states: NDArray, grid: int) -> NDArray:
    """Round to multiples of 1 / `grid`, to tell which states are near each other."""
    return np.round(grid * states) + 0.0  # which makes -0 into 0


def _are_few(pair: Pair, boxes: int) -> bool:
    return boxes * max(2**pair.width, len(pair.first)) <= _MOST_MOVES


def _moves(pair: Pair, boxes: Boxes) -> Iterator[tuple[Boxes, float]]:
    """Take each box through each row, some at a time."""
    size = sum(s.network.wiring.signals + len(s.network.wiring.sources) for s in pair.sides)
    for start, stop in spans(boxes.shape[1] << pair.width, 8 * size):
        moves = np.arange(start, stop)
        yield _images(pair, boxes[:, moves >> pair.width], rows_of(moves, pair.width))


@np.errstate(over="ignore", invalid="ignore")
def _images(pair: Pair, boxes: Boxes, bits: Bits) -> tuple[Boxes, float]:
    """Return where each box goes, and our least margin, which is 0 if an output may be wrong."""
    try:
        middle = pair.tick(boxes.mean(axis=0), bits)
    except CircuitError:  # they have grown without end
        return boxes, 0
    nexts, least = np.array([middle.nexts] * 2), np.inf
    if (middle.wrong | middle.tied).any():
        return nexts, 0
    for side, judged in zip(pair.sides, (True, pair.judged), strict=True):
        if side.is_proved:  # its states are bits, so its boxes are points
            continue
        network, rows = side.network, np.array([side.rows(end, bits) for end in boxes])
        z, values = _forward(network, side.groups, rows)
        nexts[..., side.states] = values[..., len(side.outputs) :]
        low, high = _leads(network, z[..., : len(side.outputs)])[..., side.outputs]
        clear = np.where(middle.counts & judged, np.maximum(low, -high), np.inf)
        unsure = side.care and np.not_equal(*as_bits(network, rows)).any()
        if unsure or not ((clear > side.ties.clip(min=0)).all() and np.isfinite(values).all()):
            return nexts, 0
        least = float(clear.min(initial=np.inf)) if side is pair.sides[0] else least
    return nexts[:, middle.nexts[:, -1] > 0], least


def _forward(network: Network, groups: list[Group], rows: Boxes) -> tuple[Boxes, Boxes]:
    """The forward pass on intervals. Return the outputs' z, and their values."""
    z, a = np.empty((2, 2, network.wiring.signals, rows.shape[1]))
    a[:, : rows.shape[2]] = rows.mT
    z[:, : rows.shape[2]] = rows.mT - np.mean(network.wiring.input_levels)
    outwards = np.array([-1, 1])[:, None, None]
    for neurons, sources, weights, biases, activation, tolerances in groups:
        terms = np.sort(weights[..., None] * a[:, sources], axis=0)
        blur = (
            (weights.shape[1] + 2) * _EPSILON * (abs(biases) + abs(terms).max(axis=0).sum(axis=1))
        )
        sums = biases + terms.sum(axis=2) + outwards * blur
        if activation.is_step:
            sums[np.abs(sums) <= tolerances] = 0
        z[:, neurons], a[:, neurons] = sums, activation(sums)
        if not activation.is_step:  # which is exact
            a[:, neurons] += outwards * 1e-15 * (abs(activation.low) + abs(activation.high))
    return z[:, network.output_signals].mT, a[:, network.output_signals].mT


def _leads(network: Network, z: Boxes) -> Boxes:
    """As `Network.leads`. A step that fires on a tie has a little more, so as to be clear of 0."""
    wiring, signals = network.wiring, network.output_signals[: z.shape[2]]
    if isinstance(network, Strongest):  # this z of an input is not one to compare
        return (z - best_of_others(z[::-1])) * (signals >= wiring.inputs).all()
    fires = np.append(np.zeros(wiring.inputs), wiring.each("is_step") * wiring.each("tie"))
    return z - (network.cuts - NUDGE * fires)[signals]


def _hulls(boxes: Boxes, grid: int) -> tuple[NDArray, Boxes]:
    """Return the cells that the boxes' middles lie in, and a box for each that holds them."""
    numbers, firsts = distinct_rows(*(keys := cells(boxes.mean(axis=0), grid)).T)
    hulls = boxes[:, firsts]
    np.minimum.at(hulls[0], numbers, boxes[0])
    np.maximum.at(hulls[1], numbers, boxes[1])
    return keys[firsts], hulls


def _grown(box: Boxes | None, image: Boxes) -> Boxes | None:
    """Return a box that holds both, or None if the first does."""
    if box is None:
        return image.copy()
    if not (outside := np.array([image[0] < box[0], image[1] > box[1]])).any():
        return None
    hull = np.where(outside, image, box)
    return hull + outside * np.outer([-_SLACK, _SLACK], hull[1] - hull[0])
