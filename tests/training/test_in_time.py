"""Training through time, against finite differences, PyTorch and integer arithmetic."""

import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from matplotlib.figure import Figure

from thetagate.checking import check
from thetagate.composer import Circuit
from thetagate.composer.registers import Clock
from thetagate.formats import load, save
from thetagate.gates import Neuron
from thetagate.gates.activations import all_named
from thetagate.logic import CircuitError
from thetagate.simulator import Network
from thetagate.training import by_hand, retrain
from thetagate.training.architectures import recast
from thetagate.training.examples import Examples
from thetagate.training.sequences import worst_errors
from thetagate.training.settings import Settings
from thetagate.training.trainer import Trainer

EXACT = Settings(1, 0, 1, "gd", 0.1, 0, "mse", "keep", 1, 0, "float64")
KINDS = ["sigmoid", "tanh", "relu", "linear"]


def tangled(kind="sigmoid", levels=(0, 1)):
    """Registers that hold an input, each other and the same neuron, and one that is an output."""
    circuit, rng = Circuit("tangled", levels=levels), np.random.default_rng(1)
    x = circuit.add_inputs("x")[0]
    for name, wire, init in ("p", "g", 1), ("q", "g", 0), ("r", "x", 1), ("s", "p", 0):
        circuit.add_register(name, wire, init)
    circuit.add_inputs("w")
    for name, reads in {"f": [x, "p", "q", "r"], "g": ["f", "s", "w"], "h": ["f", "g"]}.items():
        circuit.add(Neuron(list(rng.normal(0, 0.6, len(reads))), 0.3), *reads, name=name)
    circuit.add_output("y", "h")
    if kind == "sigmoid" and levels == (0, 1):
        circuit.add_output("late", "s")
    return recast(circuit, all_named(kind) * 3)


def lesson(circuit, count, ticks=5):
    network, rng = Network(circuit), np.random.default_rng(count)
    rows = rng.integers(2, size=(count, ticks, len(network.outer_inputs)), dtype=np.uint8)
    shape = 2, count, ticks, len(network.outer_outputs)
    return Examples(rows, *(rng.random(shape) < [[[[0.5]]], [[[0.8]]]]).astype(np.uint8))


def last_step(circuit, data, settings, steps=1):
    return list(islice(by_hand.steps(Network(circuit), data, settings), steps))[-1]


@pytest.mark.parametrize(("kind", "levels"), [*((k, (0, 1)) for k in KINDS), ("tanh", (-1, 1))])
def test_gradient_against_finite_differences_of_the_simulator(kind, levels):
    network, data = Network(circuit := tangled(kind, levels)), lesson(circuit, 3)
    aims = 2.0 * data.targets - 1 if kind == "tanh" else data.targets

    def loss(parameters):
        wiring = network.wiring.with_parameters(parameters)
        moved = Network.of_wiring(wiring, network.output_signals, network)
        outputs = moved.simulate(network.levelled(data.rows))
        return (data.care * (outputs - aims) ** 2).sum() / 2 / 3

    step, own = last_step(circuit, data, EXACT), network.wiring.parameters()
    slopes = [(loss(own + d) - loss(own - d)) / 2e-6 for d in 1e-6 * np.eye(len(own))]
    assert step.found.loss == pytest.approx(loss(own))
    assert step.gradient == pytest.approx(slopes, abs=1e-7)
    assert np.count_nonzero(slopes) > len(own) / 2


@pytest.mark.slow
@pytest.mark.parametrize(("count", "runs"), [(3, 1), (7, 9), (70, 2)])
@pytest.mark.parametrize(("kind", "optimizer"), [("sigmoid", "gd"), ("tanh", "adam")])
def test_kernel_against_the_definition(kind, optimizer, count, runs):
    data = lesson(circuit := tangled(kind), count)
    changes = {"optimizer": optimizer, "momentum": 0.5, "weight_decay": 0.01, "loss": "bce"}
    settings = replace(EXACT, runs=runs, epochs=6, init="centred", **changes)
    ours = Trainer(Network(circuit), data, settings).train(lambda share: None)
    step = last_step(circuit, data, replace(settings, epochs=7), 7)
    assert ours.parameters[0] == pytest.approx(step.before.parameters(), abs=1e-10)
    assert ours.losses[0] == pytest.approx(step.found.loss)


def test_batches_of_sequences_against_the_definition():
    data, settings = lesson(circuit := tangled(), 7), replace(EXACT, epochs=2, batch=3)
    ours = Trainer(Network(circuit), data, settings).train(lambda share: None)
    theirs = last_step(circuit, data, settings, 6).after.parameters()
    assert ours.parameters[0] == pytest.approx(theirs, abs=1e-10)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["tanh", "relu"])
def test_hidden_layers_train_as_pytorchs_rnn(kind):
    torch = pytest.importorskip("torch")
    torch.set_num_threads(1)
    options = {"hidden": [[3, 3]], "activation": kind, "runs": 1, "ticks": 6, "sample": 9}
    options |= {"dtype": "float64", "tolerance": 0, "rate": 0.05}
    start, end = (retrain("serial_adder", epochs=n, **options).results[0] for n in (0, 10))
    rnn, last = torch.nn.RNN(2, 3, 2, kind, batch_first=True), torch.nn.Linear(3, 1)
    rnn, last, places = rnn.double(), last.double(), {("sum", None): (last.bias, (0,))}
    for i, reads in enumerate([["a", "b"], ["h1_1", "h1_2", "h1_3"]]):
        given, held, bias, other_bias = rnn.all_weights[i]
        other_bias.requires_grad_(False).zero_()
        for j in range(3):
            places["sum", f"h2_{j + 1}"] = last.weight, (0, j)
            places[name := f"h{i + 1}_{j + 1}", None] = bias, (j,)
            places |= {(name, x): (given, (j, k)) for k, x in enumerate(reads)}
            places |= {(name, f"h{i + 1}_{k + 1}_last"): (held, (j, k)) for k in range(3)}
    assert set(places) == set(start.weight_names)
    places = [places[name] for name in start.weight_names]
    for (tensor, at), weight in zip(places, start.run(0).weights, strict=True):
        tensor.data[at] = weight
    adam = torch.optim.Adam([*rnn.parameters(), *last.parameters()], 0.05)
    x, y = (torch.tensor(part, dtype=torch.float64) for part in start.examples[:2])
    for _ in range(10):
        adam.zero_grad()
        (torch.nn.BCEWithLogitsLoss(reduction="sum")(last(rnn(x)[0]), y) / 9).backward()
        adam.step()
    theirs = [tensor[at].item() for tensor, at in places]
    assert end.run(0).weights == pytest.approx(theirs, abs=1e-7)


def added(bits):
    """What a serial adder gives, by integer arithmetic."""
    totals = (sum(int(a + b) << tick for tick, (a, b) in enumerate(one)) for one in bits)
    return np.array([[[total >> t & 1] for t in range(bits.shape[1])] for total in totals])


@pytest.fixture(scope="module")
def adders():
    return retrain("serial_adder", runs=24, epochs=400, hidden=[0, 8], ticks=6, holdout=0.25)


def test_the_targets_are_sums(adders):
    for part, shape in (adders.examples, (48, 6, 2)), (adders.fresh, (64, 60, 2)):
        assert part.rows.shape == shape
        assert np.array_equal(part.targets, added(part.rows))


def test_which_runs_stay_right(adders):
    forgetful, result = adders.results
    rows = adders.fresh.rows
    right = [
        np.array_equal(Network(result.run(k).circuit).simulate_bits(rows), added(rows))
        for k in range(24)
    ]
    assert result.stays_right.tolist() == (result.each.solved & right).tolist()
    assert forgetful.solved == 0 < result.stayed_right < result.solved
    assert adders.chosen is result
    assert result.typical.stays_right
    fading = result.run(int(np.argmax(result.each.solved & ~result.stays_right)))
    assert "does NOT stay right for 60 ticks" in fading.description


def test_the_saved_run_is_clocked(adders, tmp_path):
    save(adders.learned, tmp_path / "a.json")
    network, rows = Network(load(tmp_path / "a.json")), adders.fresh.rows
    assert (network.outer_inputs, network.outer_outputs) == (["a", "b"], ["sum"])
    assert len(network.registers) == 8
    assert np.array_equal(network.simulate_bits(rows), added(rows))


@pytest.mark.slow
def test_reports(adders, tmp_path):
    result, record = adders.results[1], json.loads(json.dumps(adders.to_dict(), allow_nan=False))
    assert (record["ticks"], record["fresh"]) == (6, {"sequences": 64, "ticks": 60})
    assert (record["inputs"], record["outputs"]) == (["a", "b"], ["sum"])
    entry = record["results"][1]
    assert entry["stayed_right"] == sum(run["stays_right"] for run in entry["each"]) > 0
    assert entry["census"] is None
    assert np.array_equal(np.round(entry["typical"]["outputs"]), record["targets"])
    assert record["results"][0]["failures"]["wrong"] == [24] * 48
    lines = adders.text(verbose=True).split("share of all")[1].splitlines()
    line = next(x for x in lines if "recurrent" in x)
    assert line.split("|")[1].split()[:2] == [str(result.solved), str(result.stayed_right)]
    assert "16 sequences held out" in " ".join(repr(adders).split())
    assert f"({result.stayed_right} stayed right)" in " ".join(repr(adders).split()[:30])
    adders.save_report(tmp_path / "r.svg")
    ax = adders.plot(Figure().add_subplot(), "census")
    assert f"{result.stayed_right} of 24" in [text.get_text() for text in ax.texts]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["toggle", "serial_adder", "sequence_detector", "counter:2"])
def test_the_defaults_mostly_solve_and_stay_right(name):
    assert retrain(name, runs=20, hidden=8).results[0].stayed_right > 10


def test_training_repairs_a_fading_carry():
    rows = np.array([[[1, 1]] + [[1, 0]] * 99])
    weak = load("serial_adder").scaled(0.18)
    assert not np.array_equal(Network(weak).simulate_bits(rows), added(rows))
    learned = retrain("serial_adder", scale=0.18, init="keep", runs=1).learned
    assert np.array_equal(Network(learned).simulate_bits(rows), added(rows))
    assert check(learned, against="serial_adder")


def test_without_its_registers_a_circuit_learns_one_tick():
    circuit = load("toggle")
    circuit.registers = {}
    comparison = retrain(circuit, runs=1, epochs=0)
    assert (comparison.examples.targets.shape, comparison.fresh) == ((4, 2), None)


def test_a_target_with_other_ports_and_a_first_state_of_1():
    target = Circuit("late")
    target.add_inputs("b", "a")
    target.add_output("sum", target.add_register("q", "a", init=1))
    rows, targets, _ = retrain("serial_adder", target=target, runs=1, epochs=0).examples
    assert np.array_equal(targets[..., 0], np.c_[np.ones(64), rows[:, :-1, 0]])


def test_dont_cares_and_all_after_an_open_next_state(tmp_path):
    (path := tmp_path / "m.kiss2").write_text(".i 1\n.o 1\n.r a\n0 a a 0\n1 a b -\n0 b a 1\n")
    rows, targets, care = retrain("toggle", target=path, ticks=4, runs=1, epochs=0).examples
    found = {
        "".join(map(str, x)): "".join(np.where(c, y.astype(str), "-"))
        for x, y, c in zip(rows[..., 0], targets[..., 0], care[..., 0], strict=True)
    }
    assert (found["0101"], found["0110"], found["1000"]) == ("0-1-", "0---", "-100")
    assert "1100" not in found


def test_no_neuron_reads_the_clock():
    circuit = load("toggle")
    circuit.add_inputs("clk")
    circuit.clock = Clock("clk", "falling")
    results = retrain(circuit, wiring="dense", hidden=[2, 0], runs=1, epochs=1).results
    assert [r.template.clock.edge for r in results] == ["falling", "falling", ""]
    for result in results:
        assert result.network.outer_inputs == ["x"]
        assert "clk" not in {source for _, source in result.weight_names}


def test_a_run_that_overflows_does_not_stay_right():
    circuit = Circuit()
    circuit.add_register("q", "y")
    circuit.add_output("y", circuit.add(Neuron([0], 1), "q", name="y"))
    ones = np.ones((1, 200, 1), np.uint8)
    network = Network(recast(circuit, all_named("relu")))
    runs = np.array([[0, 1], [5, 1], [0, 0.75]])
    assert worst_errors(network, runs, Examples(ones[..., :0], ones, ones)).tolist() == [0, 1, 0.25]


def test_a_trace_goes_tick_by_tick():
    comparison = retrain("toggle", ticks=2, sample=1, trace=1, runs=1, epochs=1, wiring="same")
    assert "Sequence 0, tick 1: x = " in repr(comparison)
    after = comparison.trace[0].after.parameters()
    assert comparison.results[0].run(0).weights == pytest.approx(after, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("xor", {"ticks": 4}, "no registers; remove `ticks`"),
        ("toggle", {"ticks": 0}, "`ticks` is 0"),
        ("toggle", {"ticks": 10**9}, "limit is 1,024; lower `ticks`"),
        ("toggle", {"hidden": 400}, "16 ticks, and the limit is 2"),
        ("toggle", {"ticks": 40, "sample": 10**6}, "1,000,000 sequences"),
        ("toggle", {"target": ([[0, 0]], [[0, 1]])}, "give a circuit as the `target`"),
        ("toggle", {"target": "serial_adder"}, "inputs"),
        ("toggle", {"optimizer": "perceptron"}, "back through time"),
        ("counter:2", {"holdout": 0.5}, "only one sequence"),
    ],
)
def test_refusals(name, options, message):
    with pytest.raises(CircuitError, match=message):
        retrain(name, **options)


def test_refuses_what_ticks_cannot_describe():
    faulty = load("toggle")
    faulty.clock = Clock(fault="it has two clocks")
    for circuit, target in (faulty, None), (faulty, "toggle"), ("toggle", faulty):
        with pytest.raises(CircuitError, match="since it has two clocks"):
            retrain(circuit, target=target)


def test_refuses_a_state_that_would_be_misread():
    with pytest.raises(CircuitError, match="output late is a register"):
        retrain(recast(tangled(), all_named("tanh") * 3))
