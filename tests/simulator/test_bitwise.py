"""Both bitwise simulators, against integer arithmetic and the forward pass."""

import gc
import pickle
import random
import subprocess
import sys
import weakref

import numpy as np
import pytest
from support import near_gates

from thetagate.composer import Circuit
from thetagate.formats import load
from thetagate.gates import GATES, Neuron
from thetagate.logic import CircuitError
from thetagate.logic.rows import Rows, to_bits, to_numbers
from thetagate.logic.tiles import TILE_ROWS, Tiles, pack, unpack
from thetagate.simulator import Network, bitwise, broadcast
from thetagate.simulator.kernels import bit_code
from thetagate.simulator.kernels import bits as bit_kernel
from thetagate.synthesis.functions import from_table


@pytest.fixture(params=[bitwise, bit_kernel], ids=["integers", "kernel"])
def simulate(request):
    def simulate(network, rows):
        plan = request.param.BitPlan(network.ands, network.ands.signals[network.signals(True)])
        return unpack(plan.packed(Tiles.of_packed(pack(rows), len(rows))), len(rows))

    return simulate


def random_rows(count, width):
    rng = np.random.default_rng(count)
    return (rng.random((count, width)) < rng.random((count, 1))).view(np.uint8)


@pytest.mark.parametrize("repaid", [0, 10**9], ids=["compiled", "interpreted"])
def test_every_function_of_three_inputs(simulate, monkeypatch, repaid):
    monkeypatch.setattr(bit_kernel, "_REPAID", repaid)
    circuit = Circuit()
    wires = circuit.add_inputs("a", "b", "c")
    tables = to_bits(np.arange(256), 8).astype(bool)
    for number, on in enumerate(tables):
        circuit.add(from_table(on, ~on), *wires, name=f"f{number}")
        circuit.add_output(f"f{number}", f"f{number}")
    assert np.array_equal(simulate(Network(circuit), Rows(3)[:])[:, -256:], tables.T)


def random_gates(rng, inputs):
    circuit = Circuit()
    wires = circuit.add_inputs(*(f"x{i}" for i in range(inputs)))
    for gate in rng.choices(list(GATES.values()), k=rng.randint(0, 80)):
        fan_in = rng.choice([1, 2, 2, 2, 3, 5, 12]) if gate.fan_in is None else gate.fan_in
        wires.append(circuit.add(gate, *rng.choices(wires[-rng.choice([4, 99]) :], k=fan_in)))
    for number in range(rng.randint(0, 6)):
        circuit.add_output(f"y{number}", rng.choice(wires))
    return Network(circuit)


@pytest.mark.slow
def test_random_gates(simulate):
    for seed in range(60):
        network = random_gates(rng := random.Random(seed), rng.randint(1, 12))
        rows = random_rows(rng.choice([1, 9, 700, TILE_ROWS + 3]), len(network.inputs))
        assert np.array_equal(simulate(network, rows), network.z(rows, neurons=True) >= 0), seed


@pytest.mark.slow
@pytest.mark.parametrize("repaid", [0.5, 10**9], ids=["partly compiled", "interpreted"])
def test_any_stretch_of_counting_rows_with_the_inputs_in_any_order(monkeypatch, repaid):
    monkeypatch.setattr(bit_kernel, "_REPAID", repaid)
    monkeypatch.setattr(bit_kernel, "_TASK_WORK", 2000)
    monkeypatch.setattr(bit_kernel, "_THREAD_WORK", 0)
    monkeypatch.setattr(bit_code, "_LONGEST", 7)
    for seed in range(20):
        network = random_gates(rng := random.Random(seed), rng.choice([15, 19, 19, 90]))
        if seed < 6:
            network = Network(load(["adder:10", "comparator:12", "multiplier:8"][seed // 2]))
        width = len(network.inputs)
        monkeypatch.setattr(bit_code, "_MOST_KEPT", 1000 * (seed % 2))
        wanted = network.ands.signals[network.signals(neurons=seed % 5 == 4)]
        ours, theirs = (module.BitPlan(network.ands, wanted) for module in (bit_kernel, bitwise))
        for order in [list(range(width)), rng.sample(range(width), width)] * 2:
            start = rng.randrange(2 ** (min(width, 40) - 13)) * TILE_ROWS
            stop = min(2**width, start + 8 * rng.randint(1, 40_000))
            tiles = Tiles.counting(width, start, stop).columns(order)
            assert np.array_equal(ours.packed(tiles), theirs.packed(tiles)), seed


@pytest.mark.slow
def test_broadcasting_gives_the_table_that_integers_do():
    for seed in range(40):
        network = random_gates(random.Random(seed), width := [16, 17, 20, 24][seed % 4])
        wanted = network.ands.signals[network.signals(neurons=width < 20)]
        table = bitwise.BitPlan(network.ands, wanted).packed(Tiles.counting(width, 0, 2**width))
        assert np.array_equal(broadcast.whole_table(network.ands, wanted), table), seed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "ones", "compiles"),
    [("comparator:13", 2**26, False), ("multiplier:12", None, True)],
)
def test_a_table_waits_for_llvm_only_if_that_pays_and_never_for_numba(name, ones, compiles):
    script = f"""
import sys, numpy as np
from thetagate.formats import load
from thetagate.simulator import Network
packed = Network(load("{name}")).truth_table().packed
print(np.bitwise_count(packed).sum(), "llvmlite" in sys.modules, "numba" in sys.modules)"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    ones = ones or np.bitwise_count(np.outer(*[np.arange(4096, dtype=np.uint32)] * 2)).sum()
    assert printed.split() == [str(ones), str(compiles), "False"]


@pytest.mark.slow
def test_compiled_stages_are_freed_with_their_plan_even_from_a_cycle(monkeypatch):
    monkeypatch.setattr(bit_kernel, "_REPAID", 0)
    network = Network(load("adder:8"))
    plan = bit_kernel.BitPlan(network.ands, network.ands.signals[network.output_signals])
    plan.packed(Tiles.counting(16, 0, 2**16))
    (program,) = plan._programs.values()
    engines = [weakref.ref(made.versions[()][1]) for made in program._kernels]
    program.itself = program
    del plan, program
    gc.collect()
    assert engines
    assert not any(engine() for engine in engines)


def test_a_network_with_compiled_stages_can_be_pickled(monkeypatch):
    monkeypatch.setattr(bit_kernel, "_REPAID", 0)
    network = Network(load("multiplier:10"))
    table = network.truth_table()
    assert (bit_kernel.BitPlan, False) in network.plans
    assert pickle.loads(pickle.dumps(network)).truth_table() == table


@pytest.mark.slow
def test_any_proved_neuron(simulate):
    for seed in range(150):
        network = Network(near_gates(seed, most_inputs=12))
        rows = Rows(len(network.inputs))[:]
        proved = network.proof.margins[network.signals(neurons=True)] > 0
        same = simulate(network, rows) == (network.z(rows, neurons=True) >= 0)
        assert same[:, proved].all(), seed


@pytest.mark.slow
@pytest.mark.parametrize("largest", [1, 7, 10**6])
def test_wide_threshold_neurons(simulate, largest):
    weights = np.random.default_rng(0).integers(-largest, largest + 1, 301)
    circuit, rows = Circuit(), random_rows(5000, 301)
    least = int(np.median(rows @ weights))
    neuron = Neuron(weights, 0.5 - least).scaled(0.37)
    circuit.add_output("y", circuit.add(neuron, *circuit.add_inputs("x[300:0]")))
    assert Network(circuit).is_proved()
    assert np.array_equal(simulate(Network(circuit), rows)[:, 0], rows @ weights >= least)


@pytest.mark.slow
def test_a_table_of_24_inputs():
    table = Network(load("multiplier:12")).truth_table()
    rows = np.arange(2**24, dtype=np.uint32)
    products = (rows >> 12) * (rows & 4095)
    for line, place in zip(table.packed, reversed(range(24)), strict=True):
        assert np.array_equal(line, np.packbits((products >> place).astype(np.uint8) & 1))


def test_a_table_of_28_inputs_and_the_limit():
    packed = Network(load("majority:28")).truth_table().packed
    assert np.bitwise_count(packed).sum(dtype=np.int64) == (2**28 - 40_116_600) // 2
    with pytest.raises(CircuitError, match="rows, and the limit is"):
        Network(load("adder:17")).truth_table()


@pytest.mark.slow
def test_logic_stands_in_only_where_it_is_proved(backend):
    rows = Rows(16)[:]
    strong, weak = (Network(load("multiplier:8").scaled(scale)) for scale in (1, 0.15))
    products = to_numbers(rows[:, :8]) * to_numbers(rows[:, 8:])
    assert np.array_equal(to_numbers(strong.bits(rows, backend=backend)), products)
    assert "ands" in vars(strong)  # it did run on bits
    truth = weak.z(rows) >= 0
    assert (to_numbers(truth.view(np.uint8)) != products).any()
    assert np.array_equal(weak.bits(rows, backend=backend), truth)
    assert np.array_equal(weak.truth_table().to_arrays()[1], truth)
    real = np.where(np.arange(len(rows))[:, None] == 40_000, 0.6, rows)
    assert np.array_equal(strong.bits(real, backend=backend), strong.z(real) >= 0)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["csv", "text", "json", "latex"])
def test_a_long_table_is_printed_right_on_every_row(cli, format):
    text = cli(f"table adder:9 --set b[3]=1 --format {format}")
    start = {"csv": "sum[0]\n", "text": "-\n", "json": '"rows"', "latex": "hline"}[format]
    digits = np.frombuffer(text.partition(start)[2].encode(), np.uint8)
    cells = digits[(digits | 1) == ord("1")].reshape(2**17, 28) - ord("0")
    a, b, total = map(to_numbers, np.split(cells, [9, 18], axis=1))
    assert np.array_equal(512 * a + b, np.flatnonzero(np.arange(2**18) & 8))
    assert np.array_equal(a + b, total)


@pytest.mark.parametrize(("start", "stop"), [(0, 0), (3, 5), (8190, 8200), (70_001, 99_999)])
def test_any_slice_of_the_rows(start, stop):
    assert to_numbers(Rows(20)[start:stop]).tolist() == list(range(start, stop))


def test_rows_of_more_inputs_than_a_tile_number_has_digits():
    rows = Tiles.counting(100, 2**70, 2**70 + 3).rows(0, 3)
    assert to_numbers(rows).tolist() == [2**70, 2**70 + 1, 2**70 + 2]


def test_weights_that_are_powers_of_two_count_as_cheap_logic():
    """`check` only goes to the solver if this estimate leaves it time."""
    assert Network(load("multiplier:16:compact")).costs.to_logic() < 0.5
