"""The loss and its gradient, on some rows. Nothing here mixes one run's lanes with another's."""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import product
from operator import add
from typing import Any, NamedTuple

from ...base.vectors.tracing import Variable, maybe, span, when
from ...base.vectors.values import Array, Value, as_bits, cast, clamp, fma, shuffle, where
from . import shapes
from .layout import SIDE
from .problem import Form

_RPROP_LEAST_SLOPE = 3e-7  # rprop reads only signs, so with this a saturated neuron still learns


class Scratch(NamedTuple):
    """The kernel's working memory."""

    state: Any  # those of the runs in training, interleaved
    gradient: Any  # by each slot, likewise
    values: Any  # each signal's activations on a block of rows
    deltas: Any  # likewise its δ. While a loss is measured, its z is here first
    losses: Any  # a register of float64 for the training rows, and one for those held out


def per_run(form: Form, state: Array, index: Any, lanes: int) -> Value:
    """Return a vector with, in each lane, that number of the state of the lane's run."""
    return shuffle((lane % form.width for lane in range(lanes)), state.load(index, form.width))


def _column(p: Any, column: Value, row: Value) -> Value:
    rows = p.examples.load(column * p.column + row, p.form.rows)
    return shuffle((lane // p.form.width for lane in range(p.form.block)), rows)


def _bundles(p: Any, sums: Any) -> Iterator[list[Value]]:
    """Loop over the bundles. There is a copy of the loop's body for each of their two sizes."""
    for at in span(0, sums.bundles.size, 2):
        first, count = sums.bundles[at], sums.bundles[at + 1]
        for size in p.form.bundle, 1:
            with when(count == size):
                yield [first + k for k in range(size)]


def _summed(
    p: Any, s: Scratch, sums: Any, signals: list[Value], totals: list[Value], term: Callable
) -> list[Value]:
    """Add `term(place, weight, total)` over each signal's terms, which share their places."""
    first, variables = sums.starts[signals[0]], [Variable(total) for total in totals]
    count = sums.starts[signals[0] + 1] - first
    places = sums.places.after(first)
    weights = [sums.weights.after(first + count * k) for k in range(len(signals))]
    for k in span(0, count):
        for total, its in zip(variables, weights, strict=True):
            total.set(term(places[k], per_run(p.form, s.state, its[k], p.form.block), total))
    return [total.get() for total in variables]


def _product(p: Any, factors: Array) -> Callable[[Value, Value, Value], Value]:
    return lambda place, weight, total: fma(factors.load(place, p.form.block), weight, total)


def _forward(p: Any, s: Scratch, row: Value, measuring: Any) -> None:
    form, net = p.form, p.net

    def keep_z(signals: list[Value], sums: list[Value]) -> None:
        for signal, z in zip(signals, sums, strict=True):
            s.deltas[signal * form.block] = z

    for signal in span(0, net.inputs):
        s.values[signal * form.block] = _column(p, signal, row)
    for signals in _bundles(p, net.forward):
        biases = [per_run(form, s.state, net.biases[k], form.block) for k in signals]
        sums = _summed(p, s, net.forward, signals, biases, _product(p, s.values))
        maybe(measuring, keep_z, signals, sums)
        for signal, bias, z in zip(signals, biases, sums, strict=True):
            g = shapes.line_of(p.shapes, signal)
            if form.optimizer == "perceptron":
                s.values[signal * form.block] = shapes.stepped(g, z, _dust(p, s, signal, bias))
            else:
                s.values[signal * form.block] = shapes.value(g, z)


def _dust(p: Any, s: Scratch, signal: Value, bias: Value) -> Value:
    """Return how near to 0 a step's z counts as 0, as in `gates.activations.tolerance`."""
    sums = p.net.forward
    (total,) = _summed(p, s, sums, [signal], [abs(bias)], lambda _, w, total: total + abs(w))
    return total * (sums.starts[signal + 1] - sums.starts[signal] + 8) * 2.0**-47


def _outputs(p: Any, s: Scratch, row: Value, end: Value) -> Iterator[tuple[Value, ...]]:
    """Loop over each output, with its number, signal, targets, errors and lanes that count."""
    form, net = p.form, p.net
    for output in span(0, net.outputs.size):
        signal, column = net.outputs[output], net.inputs + output
        target, care = (_column(p, k, row) for k in (column, column + net.outputs.size))
        numbers = Value(care.type([lane // form.width for lane in range(form.block)]))
        counts = (care > 0) & (numbers < end - row)
        error = where(counts, s.values.load(signal * form.block, form.block) - target, 0)
        yield output, signal, target, error, counts


def _measure(p: Any, s: Scratch, row: Value, end: Value) -> None:
    form, part = p.form, where(row < p.rows, 0, p.form.lanes)
    for _, signal, target, error, counts in _outputs(p, s, row, end):
        g, at = shapes.line_of(p.shapes, signal), signal * p.form.block
        if form.matched:  # an input counts as a sigmoid that is sure of its bit
            sure = clamp(2 * shapes.share(g, s.values.load(at, form.block)) - 1, -1, 1)
            z = where(signal < p.net.inputs, sure * shapes.Z_LIMIT, s.deltas.load(at, form.block))
            loss = where(counts, shapes.matched_loss(g, z, target), 0)
        else:
            loss = error * error * 0.5
        lanes = range(0, form.block, form.lanes)
        total = reduce(add, (shuffle(range(k, k + form.lanes), loss) for k in lanes))
        s.losses[part] = s.losses.load(part, form.lanes) + total


def _slope(p: Any, s: Scratch, signal: Value) -> Value:
    a = s.values.load(signal * p.form.block, p.form.block)
    least = _RPROP_LEAST_SLOPE if p.form.optimizer == "rprop" else 0
    return shapes.slope(shapes.line_of(p.shapes, signal), a, least)


def _compare(p: Any, s: Scratch, row: Value, end: Value, near: Variable) -> None:
    """Start δ at the outputs. In `near`, clear the bit of each lane that is not near enough."""
    for output, signal, _, error, _ in _outputs(p, s, row, end):
        near.set(near & as_bits(abs(error) < p.tolerance))
        g, earlier = shapes.line_of(p.shapes, signal), p.net.earlier[output]
        delta = shapes.matched_slope(g, error) if p.form.matched else error * _slope(p, s, signal)
        s.deltas[signal * p.form.block] = delta + s.deltas.load(earlier, p.form.block)


def _backward(p: Any, s: Scratch) -> None:
    """Find each δ from those of its readers, from the last neuron to the first."""
    form, net = p.form, p.net
    for signals in _bundles(p, net.backward):
        zeros = [cast(0, s.state.element, form.block)] * len(signals)
        sums = _summed(p, s, net.backward, signals, zeros, _product(p, s.deltas))
        for signal, total in zip(signals, sums, strict=True):
            direct = s.deltas.load(net.direct[signal], form.block)
            s.deltas[signal * form.block] = fma(total, _slope(p, s, signal), direct)


def _dots(p: Any, s: Scratch, tile: Array, pairs: list[tuple[int, int]]) -> list[Value]:
    """For each pair of a tile's places, sum δ times a value over the block's registers."""
    side, totals = p.form.lanes, [None] * len(pairs)
    arrays = {k: s.deltas.after(tile[k]) for k in dict(pairs)}
    arrays |= {k: s.values.after(tile[k]) for k in dict.fromkeys(k for _, k in pairs)}
    for at in range(0, p.form.block, side):
        x = {k: array.load(at, side) for k, array in arrays.items()}
        totals = [
            x[left] * x[right] if total is None else fma(x[left], x[right], total)
            for total, (left, right) in zip(totals, pairs, strict=True)
        ]
    return totals


def _by_run(form: Form, totals: list[Value]) -> list[Value]:
    """Add up each run's lanes of each register. The results come out side by side, in order."""
    side, bit = form.lanes, form.width
    while bit < side:
        own = [lane + side * bool(lane & bit) for lane in range(side)]
        other = [pick ^ bit for pick in own]
        pairs = zip(totals[::2], totals[1::2], strict=True)
        totals, bit = [shuffle(own, *pair) + shuffle(other, *pair) for pair in pairs], 2 * bit
    return totals


def _gradient(p: Any, s: Scratch) -> None:
    """Add the block's part to the gradient."""
    form, bundle, count = p.form, p.form.bundle, p.form.bundle * SIDE
    dense = list(product(range(bundle), range(bundle, bundle + SIDE)))
    loose = [(k, count + k) for k in range(count)]
    for tiles, pairs in (p.net.dense, dense), (p.net.loose, loose):
        end = pairs[-1][1] + 1
        for tile in map(tiles.after, span(0, tiles.size, end + 1)):
            gradient = s.gradient.after(tile[end])
            for k, total in enumerate(_by_run(form, _dots(p, s, tile, pairs))):
                gradient[k * form.lanes] = gradient.load(k * form.lanes, form.lanes) + total


def sweep(p: Any, s: Scratch, first: Any, end: Value, measuring: Any, learning: Any) -> Value:
    """Take those rows through the network. Return a bit for each run: is it within tolerance?

    If `measuring`, add to the losses, and if `learning`, to the gradient.
    """
    near = Variable(-1)
    for row in span(first, end, p.form.rows):
        _forward(p, s, row, measuring)
        maybe(measuring, _measure, p, s, row, end)
        _compare(p, s, row, end, near)
        maybe(learning, _backward, p, s)
        maybe(learning, _gradient, p, s)
    bits, half = near.get(), p.form.block
    while (half := half // 2) >= p.form.width:
        bits &= bits >> half
    return bits
