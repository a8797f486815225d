import itertools
import json
import math

import numpy as np
import pytest
from support import all_rows

from thetagate.checking import check
from thetagate.composer import Circuit, from_theta
from thetagate.formats import load, save
from thetagate.gates import ACTIVATIONS, AND, NOT, OR, Neuron, at_least
from thetagate.logic import CircuitError
from thetagate.simulator import Network

BY_HAND = {
    "sigmoid": (lambda z: 1 / (1 + math.exp(-max(z, -700))), 0, (0, 1)),
    "step": (lambda z: float(z >= -1e-11), -1e-11, (0, 1)),
    "tanh": (math.tanh, 0, (-1, 1)),
    "relu": (lambda z: max(z, 0), 0.5, (0, 1)),
    "linear": (lambda z: z, 0.5, (0, 1)),
}
KINDS = ["step", "tanh", "relu"]

pytestmark = pytest.mark.usefixtures("write")


def column(circuit):
    return "".join(map(str, Network(circuit).of_bits(all_rows(len(circuit.inputs))).T.ravel()))


def neuron(weights, bias, *inputs, **keys):
    return {"weights": weights, "bias": bias, "inputs": list(inputs or "ab")} | keys


def file(gates, **keys):
    return {"inputs": ["a", "b"], "gates": gates, "outputs": ["y"]} | keys


def by_hand(circuit, row, clean=False):
    """Return each neuron's z above its threshold, and its value: real, or as a clean bit."""
    values, leads = dict(zip(circuit.inputs, row, strict=True)), []
    for wire, own, sources in circuit.neurons():
        g, threshold, bits = BY_HAND[own.activation.name]
        z = own.bias + sum(w * values[s] for w, s in zip(own.weights, sources, strict=True))
        values[wire] = bits[int(z >= threshold)] if clean else g(z)
        leads.append(z - threshold)
    return np.array(leads), np.array([values[wire] for wire in circuit.wires.neurons])


def near_the_edge(rng, kinds):
    """Threshold gates with margins so thin, or weights so shaken, that about half are provable."""
    circuit = Circuit()
    wires, names = circuit.add_inputs("x[3:0]"), {}
    shake = rng.choice([0, 0.02, 0.1])
    for _ in range(rng.integers(2, 7)):
        name = rng.choice(kinds)
        sources = list(rng.choice(wires[-5:], rng.integers(1, 4), replace=False))
        weights = rng.choice([-2, -1, -1, 1, 1, 2], len(sources)).astype(float)
        bias = rng.integers(-2, 2) + (0.5 if name in ("sigmoid", "tanh") else 0)
        bias += 0.5 * (name == "step") * rng.integers(2)
        for k, source in enumerate(sources):
            if names.get(source) == "tanh":
                weights[k] /= 2
                bias += weights[k]
        gain = rng.uniform(1, 7) if name in ("sigmoid", "tanh") else 1
        numbers = gain * (np.append(weights, bias) + shake * rng.normal(size=len(sources) + 1))
        wires.append(circuit.add(Neuron(numbers[:-1], numbers[-1], activation=name), *sources))
        names[wires[-1]] = name
    for wire in circuit.wires.neurons:
        circuit.add_output(wire, wire)
    return circuit


@pytest.mark.slow
@pytest.mark.parametrize("kinds", [*([name] for name in ACTIVATIONS), list(ACTIVATIONS)], ids=str)
def test_the_proof_is_sound(kinds):
    rng, proved, wrong = np.random.default_rng(len(kinds[0])), 0, 0
    for _ in range(250):
        network = Network(circuit := near_the_edge(rng, kinds))
        real, clean = (
            np.array([by_hand(circuit, row, c)[0] for row in all_rows(4)]) for c in (0, 1)
        )
        kept = (real * np.where(clean >= 0, 1, -1)).min(axis=0)
        margins = network.proof.margins[4:]
        assert (margins <= kept + 1e-9).all()
        assert ((real >= 0) == (clean >= 0))[:, margins > 0].all()
        assert np.array_equal(network.bits(all_rows(4)), real >= 0)
        proved += network.is_proved()
        wrong += (kept < 0).any()
    assert proved > 20
    assert wrong > 3 or kinds == ["step"]


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["numpy", "numba"])
def test_any_mixture_runs_on_real_inputs(backend):
    rng = np.random.default_rng(0)
    for _ in range(30):
        circuit, rows = near_the_edge(rng, list(ACTIVATIONS)), rng.normal(size=(20, 4))
        expected = [by_hand(circuit, row)[1] for row in rows.tolist()]
        assert np.allclose(Network(circuit).forward(rows, backend=backend), expected, 0, 1e-12)


@pytest.mark.parametrize("name", [name for name in ACTIVATIONS if name != "step"])
def test_slopes_are_finite_differences(name):
    g, z = ACTIVATIONS[name], np.linspace(-3, 3, 14)
    assert np.allclose(g.slope(g(z)), (g(z + 1e-6) - g(z - 1e-6)) / 2e-6, atol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "source",
    ["xnor", "full_adder", "MAJ:9", "ONE", "ZERO", "NAND:3", "parity:7:count", "comparator:3",
     "mux:2", "seven_segment", "F(A,B,C) = m(1,2,7) + d(3)", "a & a | ~b"],
)  # fmt: skip
def test_library_gates_keep_their_logic(source, kind):
    circuit = load(source, activation=kind)
    network, rows = Network(circuit), all_rows(len(circuit.inputs))
    assert {n.activation.name for _, n, _ in circuit.neurons()} == {kind}
    assert column(circuit) == column(load(source))
    assert network.is_proved(neurons=True) and check(circuit).method == "bounds"
    if kind != "tanh":
        assert np.array_equal(network.forward(rows), network.bits(rows))
    save(circuit, "saved.json")
    assert list(load("saved.json").neurons()) == list(circuit.neurons())
    save(load(source), "plain.json")
    assert column(again := load("plain.json", activation=kind)) == column(circuit)
    assert again.neuron_count == circuit.neuron_count
    save(circuit, "logic.blif")
    assert column(load("logic.blif")) == column(circuit)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_library_gates_are_proved_at_any_depth_and_width(kind):
    adder = Network(load("adder:700", activation=kind))
    assert adder.is_proved(neurons=True) and adder.proof.holds_in_float32
    a, b = 2**700 - 1, 3**400
    assert list(adder.run({"a": a, "b": b}, buses=True)) == [(a, b, a + b)]
    wide = Circuit()
    wide.add_output("y", wide.add(AND, *(wide.add(NOT, x) for x in wide.add_inputs("x[29999:0]"))))
    assert Network(wide.with_activation(kind)).is_proved(neurons=True)
    assert Network(load("majority:301", activation=kind)).is_proved(neurons=True)


def test_a_list_gives_each_layer_its_kind():
    circuit = load("xnor", activation="relu,sigmoid")
    assert [n.activation.name for _, n, _ in circuit.neurons()] == ["relu", "relu", "sigmoid"]
    assert column(circuit) == column(load("xnor", activation=["tanh", "step"])) == "1001"
    with pytest.raises(CircuitError, match="3 activations are named, and the depth is 2"):
        load("xnor", activation="relu,relu,step")
    with pytest.raises(CircuitError, match="linear neurons make no gates"):
        load("xnor", activation="linear")
    with pytest.raises(CircuitError, match="did you mean 'tanh'"):
        load("xnor", activation="tan")


def test_library_gates_convert_at_their_ports():
    circuit = Circuit(levels=(-1, 1))
    a, b = circuit.add_inputs("a", "b")
    same = circuit.add(Neuron([9], 0, activation="tanh"), a)
    circuit.add_output("y", circuit.add(OR, circuit.add(at_least(2, 2), same, b), same))
    circuit.add_output("z", circuit.add(load("xor"), same, b))
    assert column(circuit) == "00110110"
    save(circuit, "saved.json")
    assert list(load("saved.json").neurons()) == list(circuit.neurons())
    assert column(circuit.with_activation("relu")) == "00110110"


def test_scaling_a_relu_gate_is_noticed():
    circuit = load("xor", activation="relu")
    assert check(circuit.scaled(0.3)).verdict == check(circuit, scale=0.3).verdict == "differs"


def test_perceptrons_draw_a_triangle(write, cli):
    theta = [[[-0.5, 1, 0], [-0.5, 0, 1], [4, -1, -1]], [[-3, 1, 1, 1]]]
    path = write({"activation": "step", "inputs": ["x", "y"], "theta": theta, "outputs": ["in"]})
    points = np.random.default_rng(0).uniform(-1, 5, (300, 2))
    inside = (points >= 0.5).all(axis=1) & (points.sum(axis=1) <= 4)
    network = Network(load(path))
    for rows in points, points.astype(np.float32):
        assert np.array_equal(network.forward(rows)[:, 0], inside)
    assert network.bits([[1, 1], [3, 0.7], [3, 3], [0.2, 1]]).ravel().tolist() == [1, 1, 0, 0]
    assert json.loads(cli(f"show {path} --theta --format json"))["theta"] == theta


@pytest.mark.parametrize("weights, bias", [([1, 1], -2), ([0.1, 0.7], -0.8), ([0.1, 0.2], -0.3)])
def test_a_step_settles_its_ties(write, weights, bias):
    fires = load(write(file({"y": neuron(weights, bias)}, activation="step")))
    verdict = check(fires, "a & b")
    assert (verdict.verdict, verdict.margin, column(fires)) == ("holds", 0, "0001")
    assert Network(fires).is_proved() and fires.neuron("y")([1, 1]) == 1
    assert Network(fires).forward(np.ones((1, 2), np.float32)) == 1
    for keys in {"activation": "step", "tie": 0}, {}:
        own = {} if keys else {"activation": "step", "tie": 0}
        silent = load(write(file({"y": neuron(weights, bias, **own)}, **keys)))
        save(silent, "saved.json")
        save(silent, "saved.aig")
        assert column(silent) == column(load("saved.json")) == column(load("saved.aig")) == "0000"


def test_weights_meant_for_perceptrons_get_a_hint(write):
    gates = {"p": neuron([1, 1], -1.5), "q": neuron([1, 1], -0.5)}
    path = write(file(gates | {"y": neuron([-1, 1], -0.5, "p", "q")}))
    verdict = check(path, "a ^ b")
    assert verdict.verdict == "differs" and "holds with `activation=step`" in verdict.reason
    assert check(path, "a ^ b", activation="step")
    assert "activation" not in check(path, "a & b").reason


def test_levels_stay_with_the_circuit(write, cli):
    path = write(file({"y": neuron([1, 1], 1)}, levels=[-1, 1]))
    assert cli(f"run {path} a=-1 b=true --format csv") == "a,b,y\n-1,1,1\n"
    assert cli(f"table {path} --format csv") == "a,b,y\n-1,-1,-1\n-1,1,1\n1,-1,1\n1,1,1\n"
    assert "takes -1 for false and 1 for true" in cli(f"run {path} a=0 b=1", status=2)
    assert check(path, "a | b") and check("a | b", path)
    save(load(path), "t.csv")
    assert column(load("t.csv")) == "0111"
    buses = {"inputs": ["x[1:0]"], "gates": {"y": "x[1] ^ x[0]"}, "outputs": ["y"]}
    path = write(buses | {"levels": [-1, 1]})
    write("x\n2\n3\n", "rows.csv")
    assert cli(f"run {path} --rows rows.csv --buses --format csv") == "x,y\n2,1\n3,-1\n"


def test_goodfellows_xor_is_exact():
    circuit = from_theta(None, [[[0, 1, 1], [-1, 1, 1]], [[0, 1, -2]]], None, "xor", "relu,linear")
    assert Network(circuit).forward(all_rows(2)).ravel().tolist() == [0, 1, 1, 0]
    assert check(circuit, "XOR").margin == 0.5


STYLES = [
    {},
    {"activation": "step"},
    {"levels": [-1, 1]},
    {"levels": [-1, 1], "activation": "sigmoid"},
]


def own_and(style, *inputs):
    """An AND as each style of book writes it. A perceptron's sits on a tie."""
    if style.get("activation", "step" if style else "sigmoid") == "step":
        return neuron([1, 1], -2, *inputs)
    return neuron([20, 20], -20 if style else -30, *inputs)


@pytest.mark.slow
@pytest.mark.parametrize("inner, outer", list(itertools.product(STYLES, STYLES)), ids=str)
def test_files_of_any_two_styles_work_together(write, inner, outer):
    write(file({"n": "~b", "y": own_and(inner, "a", "n")}, **inner), "inner.json")
    gates = {
        "p": own_and(outer, "a", "a"),
        "q": {"type": "half_adder", "inputs": ["a", "b"]},
        "r": {"type": "inner.json", "inputs": ["p", "q.carry"]},
        "y": own_and(outer, "r", "q.sum"),
    }
    circuit = load(write(file(gates, **outer)))
    assert column(circuit) == "0010" and check(circuit, "a & ~b")
    save(circuit, "saved.json")
    assert list(load("saved.json").neurons()) == list(circuit.neurons())
    whole = Circuit()
    a, b = whole.add_inputs("a", "b")
    part = whole.add(load("inner.json"), whole.add(NOT, a), b)
    whole.add_output("y", whole.add(Neuron([-20], 10), whole.add(Neuron([-20], 10), part)))
    assert column(whole) == "1000"


@pytest.mark.parametrize(
    "keys, gate, message",
    [
        ({"activation": "gelu"}, {}, "activation: choose from sigmoid, step, tanh, relu, linear"),
        ({"activation": ["relu", "step"]}, {}, 'a list of activations is for "theta"'),
        ({"levels": [1, -1]}, {}, "the lower value first"),
        ({"levels": [1]}, {}, "levels: write the values of false and of true"),
        ({"tie": 2}, {}, "write 0 or 1"),
        ({}, {"tie": 0}, "gate 'y': \"tie\" is for a step, and this is a sigmoid"),
        ({}, {"activation": "Tanh", "levels": [0, 1]}, "a tanh has levels of its own"),
    ],
)
def test_mistakes_are_named(write, keys, gate, message):
    with pytest.raises(CircuitError) as error:
        load(write(file({"y": neuron([1, 1], -2, **gate)}, **keys)))
    assert message in str(error.value)
