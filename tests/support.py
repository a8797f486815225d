"""References that share no code with the simulator, and random circuits."""

import itertools
import math

from hypothesis import strategies as st

from thetagate.composer import Circuit
from thetagate.formats import load
from thetagate.gates import Neuron
from thetagate.simulator import Network


def column(source, output=0):
    """Return an output from the all-zero row upward, as in '0110'."""
    circuit = load(source) if isinstance(source, str) else source
    return "".join(map(str, Network(circuit).truth_table().to_arrays()[1][:, output]))


def all_rows(width):
    return list(itertools.product((0, 1), repeat=width))


def by_hand(circuit, row):
    """Return every wire's value on one row, in plain Python."""
    values = dict(zip(circuit.inputs, map(float, row), strict=True))
    for wire, node in circuit.graph.nodes(data=True):
        if wire not in values:
            edges = circuit.graph.in_edges(wire, data="weight")
            z = math.fsum([node["bias"], *(weight * values[source] for source, _, weight in edges)])
            values[wire] = (1 + math.tanh(z / 2)) / 2
    return values


@st.composite
def circuits(draw, most_inputs=20, most_layers=8):
    """Skipping wires, constants, unread neurons, dense layers, and outputs on any wire."""
    random = draw(st.randoms(use_true_random=True))
    circuit = Circuit()
    wires = circuit.add_inputs(*(f"x{i}" for i in range(draw(st.integers(0, most_inputs)))))
    for _ in range(draw(st.integers(1, most_layers))):
        sources = random.sample(wires, random.randint(0, min(len(wires), 12)))
        for _ in range(random.choice([1, 1, 1, 2, 6, 13])):
            weights = [random.gauss(0, 1.5) for _ in sources]
            wires.append(circuit.add(Neuron(weights, random.gauss(0, 1)), *sources))
    for number in range(draw(st.integers(1, 20))):
        circuit.add_output(f"y{number}", random.choice(wires))
    return circuit
