"""Wide neurons on their way to the SAT solver."""

import random

import numpy as np
import pytest
from support import all_rows

from thetagate.checking import check
from thetagate.checking.sums import Sums
from thetagate.composer import Circuit
from thetagate.composer.generators.textbook import ripple_add
from thetagate.formats import load
from thetagate.gates import AND, MAJ, NOT, OR, XOR, Neuron, at_least
from thetagate.logic.tiles import pack
from thetagate.simulator.adders import adders_in
from thetagate.simulator.ands import AndGraph
from thetagate.simulator.bitwise import literal_values

WIDTH = 6


def tangle(rng):
    """Return a graph with adders of every polarity in it, and the literals on their wires."""
    graph = AndGraph(WIDTH)
    bits = list(graph.inputs)
    for _ in range(8):
        a, b, c = (bit ^ rng.getrandbits(1) for bit in rng.sample(bits, 3))
        c = rng.choice([c, c, 0])
        pairs = [1 ^ graph.both(x, y) for x, y in [(a, b), (a, c), (b, c)]]
        bits += [a, b, c, graph.differ(a, graph.differ(b, c)), 1 ^ graph.all(pairs)]
    return graph, bits


def columns(graph):
    values = literal_values(graph.ands, pack(np.array(all_rows(WIDTH), np.uint8)))
    return np.array([[value >> row & 1 for row in range(2**WIDTH)] for value in values])


def test_the_adders_that_are_found_add():
    sizes = []
    for seed in range(40):
        graph, _ = tangle(random.Random(seed))
        values = columns(graph)
        for bits, total, carry in adders_in(graph.pairs(), lambda: None):
            sums = values[list(bits)].sum(0)
            assert (sums % 2 == values[total]).all()
            assert carry is None or (sums // 2 == values[carry]).all()
            sizes += [sum(bit > 1 for bit in bits)] * bool(carry)
    assert min(sizes.count(2), sizes.count(3)) > 100


@pytest.mark.slow
def test_sums_agree_with_integer_arithmetic():
    """The bits include constants, twins and opposites, and the results of earlier sums."""
    for seed in range(150):
        graph, bits = tangle(rng := random.Random(seed))
        (sums := Sums(graph, lambda: None)).study()
        for most in 1, 2, 9, 1:
            some = rng.sample(bits, rng.randint(1, 25))
            weights = [rng.randint(-most, most) for _ in some]
            totals = weights @ columns(graph)[some]
            least = rng.randint(totals.min() - 1, totals.max() + 1) * rng.choice([1, 1, 1, 50])
            bits.append(sums.reaches(some, weights, least))
            assert (columns(graph)[bits[-1]] == (totals >= least)).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("parity:64:compact", "parity:64"),
        ("parity:64", "parity:64:count"),
        ("parity:64:count", "parity:64:compact"),
        ("adder:32:compact", "adder:32"),
        ("adder:128:lookahead", "adder:128:compact"),
        ("comparator:64:compact", "comparator:64"),
        ("multiplier:16:compact", "multiplier:16"),
    ],
)
def test_compact_circuits_are_proved_against_their_gates(first, second):
    verdict = check(first, second)
    assert (verdict.verdict, verdict.method) == ("holds", "sat")


def counted_votes(voters, least):
    """Count shuffled votes in a tree of adders, and compare the count with `least`."""
    circuit = Circuit()
    numbers = [[wire] for wire in circuit.add_inputs(f"x[{voters - 1}:0]")]
    random.Random(0).shuffle(numbers)
    while len(numbers) > 1:
        numbers.append(ripple_add(circuit, numbers.pop(0), numbers.pop(0)))
    enough = numbers[0][0]  # `least` is odd
    for place, digit in list(enumerate(numbers[0]))[1:]:
        enough = circuit.add(AND if least >> place & 1 else OR, digit, enough)
    circuit.add_output("most", enough)
    return circuit


@pytest.mark.slow
@pytest.mark.parametrize("negated", [False, True])
def test_one_neuron_is_proved_against_a_tree_of_adders(negated):
    circuit = Circuit()
    votes, neuron = circuit.add_inputs("x[200:0]"), MAJ.neuron(201).scaled(-1 if negated else 1)
    wire = circuit.add(neuron, *votes)
    circuit.add_output("most", circuit.add(NOT, wire) if negated else wire)
    assert check(circuit, counted_votes(201, 101)).verdict == "holds"


@pytest.mark.slow
def test_a_wide_neuron_may_read_signals_of_minus_one_and_one():
    circuit = Circuit()
    signs = [
        circuit.add(Neuron([20], -10, activation="tanh"), x) for x in circuit.add_inputs("x[62:0]")
    ]
    circuit.add_output("most", circuit.add(Neuron([10] * 63, -20), *signs))  # 33 against 30
    assert check(circuit, counted_votes(63, 33)).verdict == "holds"


ROW = random.Random(0).choices([0, 1], k=64)


def disguised(part):
    """Invert some inputs, so that the row of all 1s moves to ROW, where no sample will look."""
    circuit = Circuit()
    inputs = circuit.add_inputs("x[63:0]")
    wires = [wire if bit else circuit.add(NOT, wire) for wire, bit in zip(inputs, ROW, strict=True)]
    circuit.add_output("y", circuit.add(part, *wires))
    return circuit


def test_a_rare_threshold_is_told_from_its_neighbour():
    verdict = check(disguised(at_least(62, 64)), disguised(counted_votes(64, 61)))
    assert (verdict.verdict, verdict.method) == ("differs", "sat")
    assert np.equal([*verdict.counterexample.values()], ROW).sum() == 61


def test_one_wrong_row_of_a_compact_circuit_is_found():
    circuit = load("parity:64:compact")
    rare = circuit.add(AND, *circuit.inputs)
    circuit.drivers["odd"] = circuit.add(XOR, circuit.drivers["odd"], rare)
    verdict = check(disguised(circuit), disguised(load("parity:64")))
    assert (verdict.method, [*verdict.counterexample.values()]) == ("sat", ROW)
