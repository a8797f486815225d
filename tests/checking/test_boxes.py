"""Boxes must hold every state: networks that are only just right, or only just wrong."""

import random

import numpy as np
import pytest
from support import all_rows
from test_sequences import machine, own

from thetagate.checking.argmax import Strongest
from thetagate.checking.clocked import Pair
from thetagate.checking.clocked.enclosure import enclose, right_ticks
from thetagate.checking.paired import Matched
from thetagate.composer import Circuit
from thetagate.formats import load
from thetagate.gates import BUF, ONE, Neuron
from thetagate.simulator import Network

TICKS = 7
SEQUENCES = np.array(all_rows(TICKS))[..., None]


def side_by_side(ours, theirs):
    judged = np.ones(len(ours.outer_outputs), bool)
    return Pair(ours, Matched.in_time(theirs), len(ours.outer_inputs), judged)


def margin_by_boxes(ours, theirs, grid=1):
    steps = enclose(side_by_side(ours, theirs), grid)
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


def soft(seed, shift=0.0):
    """Two registers that settle on no bits. y is a sum of them."""
    rng, circuit = random.Random(seed), Circuit()
    wires = [*circuit.add_inputs("x"), circuit.add_register("p"), circuit.add_register("q")]
    for state in "pq":
        weights = [rng.uniform(-most, most) for most in (0.5, 0.4, 0.4)]
        neuron = Neuron(weights, rng.uniform(-0.3, 0.3), activation=rng.choice(["tanh", "linear"]))
        circuit.set_next(state, circuit.add(neuron, *wires))
    weights = [rng.uniform(-1, 1) for _ in wires]
    circuit.add_output("y", circuit.add(Neuron(weights, shift, activation="linear"), *wires))
    return circuit


def leading_by(seed, lead):
    """Return a network whose y comes this near to its threshold, and each tick's least lead."""
    values = Network(soft(seed)).simulate(SEQUENCES).min(axis=0)[:, 0]
    return soft(seed, 0.5 + lead - values.min()), values - values.min() + lead


@pytest.fixture
def always():
    return Network(load("y = x | ~x"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_a_network_that_is_only_just_wrong_is_not_proved(seed, always):
    circuit, leads = leading_by(seed, -1e-6)
    for sides in (Network(circuit), always), (always, Network(circuit)):
        assert margin_by_boxes(*sides) is None
        for ticks in right_ticks(side_by_side(*sides), 2):
            assert ticks <= (leads < 0).argmax()


@pytest.mark.parametrize("seed", range(12))
def test_the_margin_is_a_lower_bound(seed, always):
    circuit, _ = leading_by(seed, 2)
    assert 1 < margin_by_boxes(Network(circuit), always, grid=4) <= 2


@pytest.mark.parametrize("lead", [-1e-6, 2])
def test_a_class_must_lead_the_others_throughout_its_box(lead):
    spec = Network(load("y = x | ~x; n = x & ~x"))
    for seed in range(6):
        circuit, _ = leading_by(seed, lead)
        rival = Neuron([-1], 1, activation="linear")  # it is as far below 0.5 as y is above
        circuit.add_output("n", circuit.add(rival, circuit.drivers["y"]))
        margin = margin_by_boxes(Strongest(circuit), spec)
        assert margin is None if lead < 0 else 2 < margin <= 4


def unproved(write, gates, inputs=("x",)):
    """A register that stays at ½ keeps bounds from proving it."""
    return Network(load(write(machine({"h": "d"}, {"d": own(0, h=0)} | gates, ["y"], inputs))))


@pytest.mark.parametrize(
    "gates",
    [
        pytest.param({"g": own(-50, x=0), "s": own(1, "linear", g=-1e16)}, id="a sigmoid's 1e-15"),
        pytest.param({"d": own(1, "linear", h=1e30), "s": own(1, "linear", x=0)}, id="overflow"),
    ],
)
def test_what_the_arithmetic_cannot_settle_is_not_proved(write, always, gates):
    assert margin_by_boxes(unproved(write, gates | {"y": own(-5, s=10)}), always) is None


def test_the_margin_holds_in_any_order_of_adding(write):
    """Where a and b are 1, s is just 1 if its bias is added first."""
    gates = {"s": own(1 + 2**-14, "linear", a=2**40, b=-(2**40)), "y": own(-5, s=10)}
    assert 4.9 < margin_by_boxes(unproved(write, gates, ["a", "b"]), Network(load("a | ~b"))) <= 5


def test_a_tie_in_the_specification_is_not_proved(write):
    network = unproved(write, {"y": own(3, x=1)})
    for bias, margin in (1e-13, None), (1e-3, pytest.approx(3)):
        spec = Network(load(write(machine({}, {"y": own(bias, x=1)}, ["y"]))))
        assert margin_by_boxes(network, spec) == margin


def test_the_margin_is_not_the_specifications(write):
    ours, theirs = (unproved(write, {"y": own(bias, x=1)}) for bias in (3, 1))
    assert margin_by_boxes(ours, theirs) == pytest.approx(3)


def test_a_step_fires_on_a_tie_in_a_box_too(write):
    gates = {"s": own(-0.8, "step", a=0.1, b=0.7), "y": own(-5, s=10)}
    network = unproved(write, gates, ["a", "b"])
    assert margin_by_boxes(network, Network(load("a & b"))) == pytest.approx(5)


def test_too_many_rows_prove_nothing(write):
    network = unproved(write, {"y": own(-5, h=0)}, ["x[19:0]"])
    assert margin_by_boxes(network, Network(load("AND:20"))) is None


def test_a_box_that_reaches_a_dont_care_is_not_proved(write, always):
    """It answers only while q is high. From 1, q sinks to 0.48 while x is 0."""
    gates = {"d": own(0.24, "linear", q=0.5, x=0.26), "y": own(5, x=1)}
    circuit = load(write(machine({"q": ("d", 1)}, gates, ["y"])))
    assert margin_by_boxes(Network(circuit), always) == pytest.approx(5)
    circuit.care = care = Circuit()
    care.add_inputs(*circuit.inputs)
    care.add_output("y", care.add(BUF, "q"))
    care.add_output(circuit.outputs[1], care.add(ONE))
    assert margin_by_boxes(Network(circuit), always) is None
