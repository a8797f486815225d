"""The networks from which a search may start, each equal to the circuit."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product

import numpy as np

from ...base import CircuitError
from ...composer import Circuit
from ...logic.covers import literals
from ...simulator import Network
from ...simulator.ands import AndGraph
from ...simulator.collapse import collapsed
from ...simulator.extraction import true_logic
from ...simulator.margins import common_step
from ..separation import all_rows, separate, signs_of
from .adders import find_adders
from .budget import Budget, Pace
from .counting import STRIDES, count, symmetric
from .diagrams import Diagrams, TooLarge, as_count, as_neuron, orders
from .factoring import factored
from .net import Bounds, Form, Net, all_of, combined, negated

_TABULATED = 12  # inputs of a neuron
_RELATED = 8  # outputs, among which one may be an AND of two others


def own_neurons(network: Network, bounds: Bounds, pace: Pace) -> Iterator[Net]:
    """Yield the network's own neurons, with whole weights, if they are proved to act as gates."""
    if not network.is_proved(neurons=True):
        return
    wiring, net = network.wiring.on_bits(), Net(len(network.inputs))
    known: dict[tuple[float, ...], list[int] | None] = {}
    for k, bias in enumerate(pace(wiring.biases.tolist())):
        if (key := (bias, *wiring.weights[wiring.wires(k)].tolist())) not in known:
            known[key] = _whole(*key)
        if not (whole := known[key]):
            return
        sources = [0, *(wiring.sources[wiring.wires(k)] + 1).tolist()]
        net.add(combined((1, dict(zip(sources, whole, strict=True)))))
    net.outputs = (network.output_signals + 1).tolist()
    yield net
    inputs = range(1, net.inputs + 1)
    if all(len({form.get(x) for x in inputs}) == 1 for form in net.forms.values()):
        counts = np.tri(net.inputs + 1, net.inputs, -1)  # all inputs are alike, so these rows serve
        net, bits = Net(net.inputs), [2 * x for x in inputs]
        net.outputs = [symmetric(net, bits, y.tolist(), bounds) for y in network.of_bits(counts).T]
        yield net


def _whole(bias: float, *weights: float) -> list[int] | None:
    if (width := len(weights)) <= _TABULATED:
        signs = signs_of(bias + weights @ all_rows(width)[1:] >= 0)
        found = separate(all_rows(width), signs, np.arange(width + 1)).weights
        return None if found is None else list(map(int, found))
    grid = common_step(np.array([weights]), np.array([bias]))
    if grid.margins(np.array([bias])).min() <= 0:
        return None
    return [int(bias // grid.step[0]), *grid.multiples[0].tolist()]


def from_logic(circuit: Circuit, bounds: Bounds, budget: Budget) -> Iterator[Net]:
    """Break the logic into ANDs, and rebuild whatever can be recognised."""
    logic, graph = true_logic(circuit), AndGraph(len(circuit.inputs))
    signals = graph.add(logic.nodes)
    outputs = [signals[driver] for driver in logic.drivers]
    yield (net := _counted(graph, outputs, bounds, budget))
    versions = [(graph, outputs)]
    if any(len(node.sources) > 3 for node in logic.nodes):
        versions.append(factored(logic, budget))
        yield _counted(*versions[-1], bounds, budget)
    with suppress(TooLarge):
        pairs, outputs = versions[-1][0].pairs(), versions[-1][1]
        for order in orders(pairs, outputs):
            diagrams, graph = Diagrams(pairs, order), AndGraph(net.inputs)
            wanted = list(map(diagrams.of, outputs))
            yield from _recognised(net.tidied(), wanted, diagrams, bounds, budget)
            if sums := diagrams.as_adders(wanted, graph):
                versions.append((graph, sums))
                yield _counted(graph, sums, bounds, budget)
    if bounds.depth < np.inf:  # one wide sum is deep, since each digit waits for those above it
        for version, strides in product(versions, ([1], [])):
            yield _counted(*version, bounds, budget, strides)


def _counted(
    graph: AndGraph,
    outputs: list[int],
    bounds: Bounds,
    budget: Budget,
    strides: Sequence[int] = STRIDES,
) -> Net:
    net, pairs = Net(len(graph.inputs)), graph.pairs()
    for pair in pairs.values():
        net.add(all_of(pair))
    net.outputs = [net.add(all_of([literal])) for literal in outputs]
    count(net, *find_adders(pairs, outputs, budget), strides, bounds, budget)
    if net.has_loop():  # adders that overlap may come to wait for each other
        return _counted(graph, outputs, bounds, budget, [1] if len(strides) > 1 else [])
    return net


def _recognised(
    net: Net, wanted: list[int], diagrams: Diagrams, bounds: Bounds, budget: Budget
) -> Iterator[Net]:
    """Rebuild each output that is one neuron, a function of a count, or an AND of two such."""
    made: dict[int, int] = {}
    for function in dict.fromkeys(wanted):
        budget.spend(100_000)
        if not (levels := diagrams.levels(function)):
            continue
        if (form := as_neuron(levels)) and bounds.allow(form):
            made[function] = net.add(form)
        elif (counted := as_count(levels)) and len(levels) < bounds.fan_in:
            made[function] = symmetric(net, *counted, bounds)
    for f, g in combinations(list(made) if len(wanted) <= _RELATED else (), 2):
        for a, b, flip in product((0, 1), repeat=3):
            if (function := diagrams.both(f ^ a, g ^ b) ^ flip) in wanted and function not in made:
                form = all_of([2 * made[f] + a, 2 * made[g] + b])
                made[function] = net.add(negated(form) if flip else form)
    if made:
        net.outputs = [made.get(f, old) for f, old in zip(wanted, net.outputs, strict=True)]
        yield net


def two_levels(circuit: Circuit, budget: Budget) -> Iterator[Net]:
    """Make each output an OR of ANDs, or the inverse of one, unless there are too many."""
    net, covers = Net(len(circuit.inputs)), {}
    for value in True, False:
        with suppress(CircuitError):
            covers[value] = collapsed(circuit, value)
    for k in range(len(circuit.outputs) if covers else 0):
        value = min(covers, key=lambda value: len(covers[value][k]))
        budget.spend(10_000 * len(covers[value][k]))
        terms = (literals(cube, range(1, net.inputs + 1)) for cube in covers[value][k])
        cubes = [net.add(all_of([2 * x + (not high) for x, high in term])) for term in terms]
        none: Form = all_of([2 * cube + 1 for cube in cubes])
        net.outputs.append(net.add(negated(none) if value else none))
    if covers:
        yield net
