import itertools
import math
import random

import numpy as np
import pytest

from thetagate.composer import GENERATORS, Circuit, generate
from thetagate.formats import load, save
from thetagate.gates import NOT
from thetagate.logic import CircuitError
from thetagate.simulator import Network

ARITHMETIC = {
    "adder": lambda n, a, b: {"sum": a + b},
    "multiplier": lambda n, a, b: {"product": a * b},
    "comparator": lambda n, a, b: {"lt": a < b, "eq": a == b, "gt": a > b},
    "parity": lambda n, x: {"odd": x.bit_count() % 2},
    "majority": lambda n, x: {"most": 2 * x.bit_count() > n},
    "decoder": lambda n, x: {"y": 1 << x},
    "mux": lambda n, select, x: {"y": x >> select & 1},
}
STYLES = [(name, style or None) for name in GENERATORS for style in GENERATORS[name].styles]


def cases(widths):
    """Every value of narrow buses; otherwise edge values and seeded ones."""
    if sum(widths) <= 11:
        return list(itertools.product(*(range(2**width) for width in widths)))
    rng = random.Random(0)
    edges = itertools.product(*([0, 1, 2 ** (w - 1), 2**w - 2, 2**w - 1] for w in widths))
    return [*edges, *([rng.getrandbits(width) for width in widths] for _ in range(100))]


def read(ports, bits):
    values = {}
    for port, bit in zip(ports, bits, strict=True):
        bus, _, index = port.rstrip("]").partition("[")
        values[bus] = values.get(bus, 0) + (bit << int(index or 0))
    return values


@pytest.mark.slow
@pytest.mark.parametrize(("name", "style"), [pair for pair in STYLES if pair[0] in ARITHMETIC])
def test_against_integer_arithmetic(name, style, backend):
    large = {"decoder": [7], "mux": [9], "multiplier": [13, 33]}.get(name, [13, 64, 300])
    for n in [1, 2, 3, 4, 5, *large]:
        circuit = generate(name, n, style)
        widths = [len(bits) for bits in circuit.inputs.buses.values()]
        numbers = cases(widths)
        digits = ("".join(f"{v:0{w}b}" for v, w in zip(c, widths, strict=True)) for c in numbers)
        results = Network(circuit).bits([list(map(int, row)) for row in digits], backend=backend)
        for case, bits in zip(numbers, results.tolist(), strict=True):
            assert read(circuit.outputs, bits) == ARITHMETIC[name](n, *case)


@pytest.mark.parametrize(("name", "style"), STYLES)
def test_sizes_are_known_before_building(name, style):
    bounds = GENERATORS[name].styles[style or ""]
    for n in [1, 2, 3, 8, 9] + [64, 65] * (name in ("adder", "parity", "comparator")):
        circuit = generate(name, n, style)
        assert circuit.neuron_count <= bounds.neurons(n)
        assert circuit.wire_count <= bounds.wires(n)
    assert bounds.wires(n) < 1.5 * circuit.wire_count
    with pytest.raises(CircuitError, match="the limit is"):
        generate(name, 10**9, style)


@pytest.mark.parametrize(
    ("name", "widest", "neurons"),
    [
        ("adder", 32, lambda n: n + 1),
        ("comparator", 32, lambda n: 3),
        ("parity", 70, lambda n: math.ceil(math.log2(n + 1))),
        ("multiplier", 16, lambda n: n * n + 2 * n - 1),
        ("decoder", 6, lambda n: 2**n),
        ("mux", 6, lambda n: 2**n),
    ],
)
def test_compact_styles_have_the_known_sizes_and_are_proved(name, widest, neurons):
    for n in range(1, widest + 1):
        circuit = generate(name, n, "compact")
        assert circuit.neuron_count == neurons(n)
        assert Network(circuit).proof.margins.min() > 9


@pytest.mark.parametrize(
    "source", ["adder:33", "adder:999", "comparator:999", "multiplier:40", "parity:9999", "mux:10"]
)
def test_wide_compact_circuits_are_proved_and_stay_on_the_grid(source):
    circuit = load(f"{source}:compact")
    assert Network(circuit).proof.margins.min() > 9
    assert not (circuit.wiring.weights % 20).any()
    assert not (circuit.wiring.biases % 10).any()
    assert all(role.library for role in circuit.body.roles)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_gates_are_sharp_enough_for_the_compact_circuit_that_they_feed(dtype, tmp_path):
    circuit = Circuit()
    inverses = [circuit.add(NOT, wire) for wire in circuit.add_inputs("a[31:0]", "b[31:0]")]
    for port, wire in circuit.add_circuit(load("adder:32:compact"), *inverses).items():
        circuit.add_output(port, wire)
    save(circuit, tmp_path / "c.json")
    numbers = cases([32, 32])
    rows = np.array([list(f"{a:032b}{b:032b}") for a, b in numbers], dtype)
    for version in circuit, load(tmp_path / "c.json"):
        assert version.neuron("not1") == NOT.neuron().scaled(3)
        sums = Network(version).forward(rows).round().astype(int).tolist()
        for (a, b), bits in zip(numbers, sums, strict=True):
            assert read(version.outputs, bits) == {"sum": 2 * (2**32 - 1) - a - b}


def test_a_width_is_a_whole_number():
    with pytest.raises(CircuitError, match="whole number"):
        generate("adder", 2.0)
    with pytest.raises(CircuitError, match="the limit is"):
        generate("decoder", np.int64(64))


def test_ports_and_shapes():
    adder = load("adder:2")
    assert adder.inputs == ["a[1]", "a[0]", "b[1]", "b[0]"]
    assert adder.outputs == ["sum[2]", "sum[1]", "sum[0]"]
    assert load("mux:1").inputs == ["select[0]", "x[1]", "x[0]"]
    assert list(load("parity:6:count").levels().values()) == [0] * 6 + [1] * 6 + [2]
    depths = [max(load(f"adder:{n}:lookahead").levels().values()) for n in (16, 256)]
    assert depths[1] <= depths[0] + 2 * 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("adder", "as in adder:4"),
        ("adder:x", "whole number"),
        ("adder:-1", "whole number"),
        ("adder:0", "1 or more"),
        ("adder:4:lookahed", "did you mean 'lookahead'"),
        ("multiplier:4:fast", "no style 'fast'"),
        ("NOT:2", "NOT takes 1 input"),
        ("AND:99999999999", "the limit is"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(CircuitError, match=message):
        load(text)
