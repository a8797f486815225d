"""Training, building and ticking in the page."""

import json
from pathlib import Path

import numpy as np
import pytest
from browser import download, numbers, outputs, press, settled, shade, table, type_in, verdict
from mixtures import mixture
from recurrent import DETECTOR, WITH_CLOCK
from support import all_rows, column

from thetagate.composer import from_theta
from thetagate.formats import load, save
from thetagate.gates import GATES
from thetagate.plots.page.facts import facts
from thetagate.simulator import Network
from thetagate.training.backprop import descend, gradient

pytestmark = pytest.mark.slow


def play(tab, until):
    press(tab, "Play")
    tab.wait_for_function(f"() => state.doc.losses.some(([step, loss]) => {until})")
    press(tab, "Pause")


def type_target(tab, text):
    press(tab, "Type a target")
    tab.fill("#target-text", text)
    press(tab, "Use this table")


def change(tab, text):
    settled(tab).select_option("#change", label=text)
    press(tab, "Apply")


def open_file(tab, path):
    tab.set_input_files("#file", path)
    tab.wait_for_function("() => !control('file').value")
    return settled(tab).inner_text("#notice")


def found(tab):
    return settled(tab).inner_text("#found").splitlines()


def test_from_one_neuron_to_a_file_that_check_accepts(visit, cli):
    tab = visit("xnor")
    type_target(tab, "0110")
    press(tab, "One neuron")
    play(tab, "step >= 100")
    assert not verdict(tab).startswith("✓")
    assert "loss 0.693" in tab.inner_text("#loss")  # ln 2: no better than a coin

    press(tab, "Add a hidden layer")
    play(tab, "loss < 0.02")
    assert verdict(tab) == "✓ 4 rows right"
    assert shade(tab, 0.1, 0.85) < 120 < 220 < shade(tab, 0.85, 0.85)
    assert tab.get_attribute("#losses", "d").count(",") > 50
    path, lines = download(tab), found(tab)
    assert "holds" in cli(f"check {path} --against 'x1 ^ x2' --no-library --format json")

    # Each gate that it names is what that neuron does.
    saved = load(path)
    hidden = [line.split(" = ") for line in lines[:4]]
    for name, formula in hidden:
        saved.add_output(f"is_{name}", name)
        words = formula.lower()
        bits = [int(eval(words, {"x1": a, "x2": b})) for a, b in all_rows(2)]
        assert column(saved, -1) == "".join(map(str, bits))
    assert tab.locator(".gate:not(:empty)").all_text_contents()[2:6].count("") == 0

    press(tab, "Hand-set")
    assert found(tab) == ["a1 = x1 AND x2", "a2 = NOT x1 AND NOT x2", "h = a1 OR a2"]
    type_in(tab, "Bias of h", 1)
    assert "hand-set" in tab.inner_text("#notice")
    press(tab, "Hand-set")
    assert found(tab) == lines


def test_backpropagation_equals_its_definition(visit):
    tab, rng = visit("xnor"), np.random.default_rng(0)
    script = """([doc, names, bits, rows, wanted]) => {
      const job = gradient(compile(doc, shapeOf(doc, names, bits)), rows, wanted);
      for (;;) {
        const { done, value } = job.next();
        if (done) return [value.loss, ...value.slopes];
      }
    }"""
    for seed in range(24):
        circuit = mixture(seed)
        wiring, signals, levels = circuit.wiring, circuit.output_signals, circuit.input_levels
        rows = rng.uniform(*levels, (6, 3))
        bits, care = rng.integers(0, 2, (2, 6, 2))
        expected = 0
        for k, signal in enumerate(signals):
            g = wiring.activation(signal - 3)
            ends = g.threshold + np.array([-0.5, 0.5]) if g.is_ramp else np.array([g.low, g.high])
            y, loss = ends[bits[:, [k]]], "mse" if g.is_step else "matched"
            part = gradient(wiring, signals[[k]], rows, y, care[:, [k]], loss)
            expected += np.r_[part.loss, part.weights, part.biases]
        wanted = list(map("".join, np.where(care, bits.astype(str), "-")))
        doc = json.loads(json.dumps(facts(circuit, 1, [], None)["doc"]))
        given = [doc, list(circuit.inputs), list(levels), rows.tolist(), wanted]
        np.testing.assert_allclose(tab.evaluate(script, given), expected, atol=1e-10)


def test_a_step_is_one_of_gradient_descent_and_can_be_undone(visit):
    circuit = load("half_adder")
    tab, rows = visit(circuit, scale=0.1), all_rows(2)
    tab.get_by_label("Learning rate").fill("0,5")
    wiring, wanted = circuit.scaled(0.1).wiring, Network(circuit).bits(rows)
    for _ in range(2):
        press(tab, "Step")
        settled(tab)
        wiring = descend(wiring, gradient(wiring, circuit.output_signals, rows, wanted), 0.5)
    np.testing.assert_allclose(load(download(tab)).wiring.parameters(), wiring.parameters())
    press(tab, "Randomise")
    assert np.abs(load(download(tab)).wiring.parameters()).max() < 1.5
    press(tab, "Undo")
    loss = gradient(wiring, circuit.output_signals, rows, wanted).loss
    assert settled(tab).inner_text("#loss").startswith(f"Step 2: loss {loss:.3g}")


def test_training_that_overflows_stops_and_says_so(visit):
    tab = visit(from_theta(None, [[[1, 2, 3]]], None, activation="linear"))
    tab.get_by_label("Learning rate").fill("1000")
    press(tab, "Play")
    assert "lower the rate" in settled(tab).inner_text("#notice")
    assert np.isfinite(load(download(tab)).wiring.weights).all()


def test_a_network_is_built_by_hand(visit):
    tab = visit("a | b", target=load("a ^ b"))
    first = tab.inner_text("#chosen")
    for gate in "NAND", "AND":
        press(tab, "Add a neuron")
        change(tab, f"Make it {gate}")
    for source in first, "h1":
        change(tab, f"Add a wire from {source}")
    press(tab, "Remove the wire from a", "Remove the wire from b")
    tab.select_option("#kind", "tanh")
    change(tab, "Make it AND")
    change(tab, f"Let it give {load('a | b').outputs[0]}")
    assert verdict(tab) == "✓ 4 rows right"
    saved = load(download(tab))
    assert (column(saved), saved.neuron("h2").activation.name) == ("0110", "tanh")

    change(tab, "Remove it")
    assert "h2 gives the output" in tab.inner_text("#notice")
    tab.select_option("#chosen", label="h1")
    assert "from h2" not in settled(tab).inner_text("#change")  # it would make a loop
    change(tab, "Remove it")
    assert list(numbers(load(download(tab)))) == [first, "h2"]


def test_gates_are_made_as_the_library_makes_them_and_are_known_again(visit):
    tab = visit("xnor")
    script = """([name, inputs]) => {
      const made = gateNumbers(name, inputKind(), inputs.map(() => inputKind()));
      const doc = { neurons: [{ name: "y", inputs, ...made }], drivers: [], scale: 1 };
      return [made.weights, made.bias, gateOf(compile(doc, shapeOf(doc, inputs)), 0).name];
    }"""
    for name in tab.evaluate("Object.keys(GATES)"):
        for size in [3, 5] if GATES[name].fan_in is None else [GATES[name].fan_in]:
            ((neuron, _),) = GATES[name].steps(size)
            made = tab.evaluate(script, [name, list("abcde"[:size])])
            assert made == [list(neuron.weights), neuron.bias, name]


def test_a_neuron_that_leans_on_unclean_values_is_called_no_gate(visit):
    assert found(visit("xnor", scale=0.1))[::2] == ["a1 = x1 AND x2", "h is no simple gate"]


def test_a_target_is_typed_as_a_table(visit):
    tab = visit("half_adder")
    for text, cause in ("0 0 | 1", "Line 1 needs"), ("0011\n\n0000", "Line 3 repeats"):
        type_target(tab, text)
        assert cause in tab.inner_text("#target-fault")
        press(tab, "Cancel")
    type_target(tab, "1\t1\t1\t1\r\n0,1,1,−\n00|00\n")
    shown = [row[0] + row[-3] + row[-1] for row in table(tab)]
    assert shown == ["✓00", "✓1–", "✓––", "✗11"]


@pytest.mark.parametrize("circuit", ["adder:2", mixture(1), WITH_CLOCK])
def test_a_file_opens_again(visit, write, circuit):
    if isinstance(circuit, str | dict):
        circuit = load(circuit if isinstance(circuit, str) else write(circuit))
    tab = visit(circuit)
    press(tab, "Add a hidden layer")
    edited = Path(download(tab)).read_text("utf-8")
    save(circuit, "given.json")
    assert open_file(tab, "given.json") == ""
    assert numbers(load(download(tab))) == numbers(circuit)
    for encoding in "utf-8-sig", "utf-16":
        press(tab, "One neuron")
        assert load(download(tab)).neuron_count == len(circuit.outputs)
        assert open_file(tab, write(edited.replace("\n", "\r\n").encode(encoding))) == ""
        assert Path(download(tab)).read_text("utf-8") == edited


def test_a_file_that_cannot_be_opened_changes_nothing(visit, write):
    tab = visit("xnor")
    good = Path(download(tab)).read_text("utf-8")
    for text, cause in [
        (good[:50], "not JSON"),
        ("null", "cannot be read"),
        (good.replace('"x1"', '"p"'), "other inputs"),
        (good.replace('"h": "h"', '"y": "h"'), "other outputs"),
        (good.replace('["a1","a2"]', '["a1","h"]'), "loop through h"),
        (good.replace('["a1","a2"]', '["a1","z"]'), "no wire called z"),
        (good.replace("-30", '"-30"'), "gate a1 cannot be read"),
    ]:
        assert cause in open_file(tab, write(text))
    assert Path(download(tab)).read_text("utf-8") == good


@pytest.mark.parametrize("content", [WITH_CLOCK, DETECTOR])
def test_ticks_equal_the_simulator_and_the_clock_is_saved(visit, write, content):
    circuit = load(write(content))
    tab, names = visit(circuit, scale=0.5), [n for n in content["inputs"] if n != "clk"]
    sequence = np.random.default_rng(1).integers(0, 2, (4, len(names)))
    expected = Network(circuit.scaled(0.5)).simulate(sequence)
    for row, values in zip(sequence, expected, strict=True):
        for name, bit in zip(names, row, strict=True):
            type_in(tab, f"Input {name}", bit)
        np.testing.assert_allclose(outputs(tab)[: len(values)], values, rtol=1e-9)
        press(tab, "Tick")
    trace = settled(tab).locator("#timing path").first.get_attribute("d")
    assert [step.split(",")[1].startswith("4.0") for step in trace.split("L")[:4]] == [
        *sequence[:, 0]
    ]
    press(tab, "Reset clock")
    assert settled(tab).inner_text("#tick-note") == "Tick 0"
    assert tab.evaluate("state.row.slice(-2)") == [r.init for r in circuit.registers.values()]
    saved = load(download(tab))
    assert (saved.registers, saved.clock) == (circuit.registers, circuit.clock)
    np.testing.assert_allclose(Network(saved).simulate(sequence), expected)
