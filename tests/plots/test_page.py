"""Drive the page in a browser, as its reader would, and compare it with the simulator."""

import json
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from browser import download, drag, numbers, outputs, press, settled, shade, table, type_in, verdict
from hypothesis import given, settings
from mixtures import mixture, worked
from support import all_rows, circuits, column

from thetagate.composer import Circuit, from_theta
from thetagate.formats import load
from thetagate.gates import AND, NOR, Neuron
from thetagate.gates.activations import STEP
from thetagate.logic import CircuitError
from thetagate.plots.page import page
from thetagate.simulator import Network

pytestmark = pytest.mark.slow

CUTS = [pytest.approx(cut, abs=1e-9) for cut in (0, 0.5)]  # the values at which outputs tie
NAMES = ["</script>", "<!--", "d<0>", "r&s", "__proto__", '"it\'s"', "$title", "入力", "22", "3"]


def test_clicks_walk_the_table(visit):
    tab = visit("xnor")
    assert ["".join(row[1:3]) + " " + row[-1] for row in table(tab)] == [
        *("00 1.00", "01 0.00", "10 0.00", "11 1.00")
    ]
    for name, row, expected in ("x1", "1 0", "h = 0"), ("x2", "1 1", "h = 1"):
        tab.get_by_role("switch", name=name).click()
        assert settled(tab).text_content(".output") == expected
        assert tab.inner_text("[aria-current=true]").split()[1:3] == row.split()
    tab.get_by_label("Set the inputs to row 01,").click()
    assert outputs(tab) == pytest.approx([4.548e-5], rel=1e-3)
    type_in(tab, "Input x1", 0.9)
    type_in(tab, "Input x2", 0.8)
    assert outputs(tab) == pytest.approx([0.99993495], abs=1e-8)
    assert tab.inner_text("#activation") == "0.99993"


def test_a_weak_scale_shows_the_rows_that_it_breaks(visit):
    tab = visit("xnor", scale=0.1)
    assert verdict(tab) == "✗ 2 of 4 rows wrong"
    assert [row[0] + row[-1] for row in table(tab)] == ["✓0.64", "✗0.52", "✗0.52", "✓0.64"]
    assert "1, 1 (wrong), 1 (wrong), 1" in tab.get_attribute("#canvas", "aria-label")
    assert column(download(tab)) == "1111"
    tab.get_by_label("Wrong rows only").check()
    assert [row[1:3] for row in table(tab)] == [["0", "1"], ["1", "0"]]
    drag(tab, "#scale [type=range]", (0.08, 0.5), 60)
    assert verdict(tab) == "✓ 4 rows right"
    assert table(tab) == []


def test_a_dragged_weight_reaches_every_view_and_the_file(visit, cli):
    tab = visit("xnor")
    assert shade(tab, 0.85, 0.85) < 80 < 240 < shade(tab, 0.5, 0.5)
    drag(tab, ".tag:has-text('bias −30')", (0.5, 0.5), -100)
    assert verdict(tab) == "✗ 1 of 4 rows wrong"
    assert shade(tab, 0.85, 0.85) > 240
    assert tab.get_by_label("Bias of a1, as a number").input_value() == "−63"
    assert "AND" not in tab.text_content("#units")
    gates = json.loads(Path(saved := download(tab)).read_text("utf-8"))["gates"]
    assert gates["a1"] == {"weights": [20, 20], "bias": -63, "inputs": ["x1", "x2"]}
    assert gates["a2"] == {"weights": [-20, -20], "bias": 10, "inputs": ["x1", "x2"]}
    assert cli(f"table {saved} --format csv").split()[1:] == ["0,0,1", "0,1,0", "1,0,0", "1,1,0"]
    press(tab, "Reset")
    assert verdict(tab) == "✓ 4 rows right"


def tab_to(tab, name):
    named = "() => document.activeElement.ariaLabel ?? document.activeElement.textContent"
    assert any(tab.keyboard.press("Tab") or tab.evaluate(named) == name for _ in range(90))


def test_the_keyboard_is_enough(visit):
    tab = visit("xnor")
    tab_to(tab, "x1")
    for key in ["ArrowDown", "Space", "ArrowRight", "Enter"]:
        tab.keyboard.press(key)
    assert settled(tab).get_by_role("switch", name="x2").is_checked()
    tab_to(tab, "Bias of a2")
    tab.keyboard.press("End")
    assert verdict(tab) == "✗ 2 of 4 rows wrong"
    tab.keyboard.press("Control+z")
    assert verdict(tab) == "✓ 4 rows right"
    tab_to(tab, "A change to this neuron")
    tab.keyboard.press("ArrowDown")
    for name in "Apply", "Add a hidden layer", "Step", "Remove the wire from x1":
        tab_to(tab, name)
        tab.keyboard.press("Enter")
        assert settled(tab).inner_text("#notice") == ""
    saved = load(download(tab))
    assert (saved.neuron_count, len(saved.neuron("a2").weights)) == (7, 1)
    snapshot = tab.locator("body").aria_snapshot().splitlines()
    roles = {"button", "slider", "textbox", "combobox", "switch", "checkbox", "img"}
    assert [
        line for line in snapshot if line.split()[1].rstrip(":") in roles and '"' not in line
    ] == []


def test_numbers_can_be_typed_a_key_at_a_time(visit):
    tab = visit("xnor", scale=0)
    tab.get_by_label("Bias of h, as a number").clear()
    for key in "-0.012345":
        tab.keyboard.type(key)
        settled(tab)
    assert load(download(tab)).neuron("h").bias == -0.012345


def test_numbers_equal_the_forward_pass(visit):
    @settings(max_examples=5)
    @given(circuits(most_inputs=12, most_layers=5))
    def check(circuit):
        row = np.random.default_rng(0).random(len(circuit.inputs))
        tab = visit(circuit, scale=0.7, row=dict(zip(circuit.inputs, row, strict=True)))
        weaker = Network(circuit.scaled(0.7))
        np.testing.assert_allclose(outputs(tab), weaker.forward(row), rtol=1e-12)
        np.testing.assert_allclose(outputs(tab), Network(load(download(tab))).forward(row), 1e-12)
        for _, *cells in table(tab, bits=True):
            shown = np.array(cells, float)
            expected = weaker.forward(shown[: len(row)])
            np.testing.assert_allclose(shown[-len(expected) :], expected, atol=0.00501)

    check()


@pytest.mark.parametrize("seed", range(8))
def test_every_activation_equals_its_definition_and_is_saved(visit, seed):
    circuit = mixture(seed)
    weaker, (low, high) = circuit.scaled(0.5), circuit.input_levels
    row = np.random.default_rng(0).uniform(low, high, 3)
    tab = visit(circuit, scale=0.5, row=dict(zip(circuit.inputs, row, strict=True)))
    values = [value for value, _ in worked(weaker, row).values()]
    np.testing.assert_allclose(tab.evaluate("[...state.now.values]"), values, atol=1e-12)
    lines, wrong = table(tab, bits=True), 0
    for (mark, *cells), row in zip(lines, product((low, high), repeat=3), strict=True):
        shown = [float(cell.replace("−", "-").replace("tie", "nan")) for cell in cells]
        ours, given = (
            [worked(one, row)[wire] for wire in circuit.drivers.values()]
            for one in (weaker, circuit)
        )
        assert shown[:3] == list(row)
        for cell, (value, _) in zip(shown[-2:], ours, strict=True):
            assert cell == pytest.approx(value, abs=0.00501) or (np.isnan(cell) and value in CUTS)
        wrong += (differs := [bit for _, bit in ours] != [bit for _, bit in given])
        assert mark == ("✗" if differs else "?" if "tie" in cells else "✓")
    assert (f"{wrong} of 8 rows wrong" in verdict(tab)) if wrong else "wrong" not in verdict(tab)
    saved = load(path := download(tab))
    assert json.loads(Path(path).read_text("utf-8"))["version"] == 2
    assert (numbers(saved), saved.input_levels) == (numbers(weaker), (low, high))


@pytest.mark.parametrize(("tie", "last"), [(1, "1.00"), (0, "0.00")])
def test_a_step_takes_dust_for_a_tie(visit, tie, last):
    step = STEP._replace(tie=tie)
    for weights in [-0.8, 0.1, 0.7], [-0.3, 0.1, 0.2]:  # a little below 0, and a little above
        tab = visit(from_theta(None, [[weights]], None, activation=step))
        assert [row[-1] for row in table(tab)] == ["0.00", "0.00", "0.00", last]
        assert tab.get_attribute("#canvas", "aria-label").endswith(f"0, 0, 0, {tie}.")


def test_the_controls_and_the_surface_run_between_the_levels(visit):
    tab = visit(from_theta(["a", "b"], [[[-1, 1, 1]]], ["y"], activation="step", levels=(-1, 1)))
    assert shade(tab, 0.85, 0.85) < 80 < 240 < shade(tab, 0.65, 0.65)
    assert tab.text_content(".output") == "y = −1"
    tab.get_by_role("switch", name="a").click()
    assert settled(tab).inner_text("[aria-current=true]").split()[1:3] == ["1", "−1"]
    drag(tab, "#canvas", (0.5, 0.47), -300)
    assert settled(tab).evaluate("[...state.now.values]") == pytest.approx([-1, 0, -1], abs=0.04)


def test_wrong_rows_are_counted_past_the_first_page(visit):
    adder, rows = load("adder:4"), all_rows(8)
    wrong = (Network(adder).bits(rows) != Network(adder.scaled(0.15)).bits(rows)).any(axis=1)
    assert 8 < wrong.sum() < 256
    tab = visit(adder, scale=0.15)
    assert verdict(tab).startswith(f"✗ {wrong.sum()} of 256 rows wrong")
    settled(tab).get_by_label("Wrong rows only").check()
    settled(tab).get_by_label("Later rows").click()
    assert (
        np.array(table(tab, bits=True))[:, 1:9].astype(int).tolist()
        == np.array(rows)[wrong][8:16].tolist()
    )


def test_the_surface_follows_its_menus_and_the_held_inputs(visit):
    tab = visit("full_adder")
    tab.get_by_label("Output or neuron on the surface").select_option("output 1")
    tab.get_by_label("Input on the vertical axis").select_option(label="cin")
    assert shade(tab, 0.85, 0.15) > 240
    tab.get_by_label("Flip b").click()
    assert shade(tab, 0.85, 0.15) < 80
    drag(tab, "#canvas", (0.5, 0.47), 300)
    assert settled(tab).evaluate("[...state.now.values.slice(0, 3)]") == pytest.approx(
        [1, 1, 0.5], abs=0.02
    )


def test_dont_cares_are_never_wrong_and_are_saved(visit, write):
    care = {
        "inputs": ["a[1]", "a[0]"],
        "gates": {"k": '"a[0]"'},
        "outputs": {"y": "k", "9": "k", "1": "k"},
    }
    content = {
        "inputs": ["a[0:1]"],
        "gates": {"g": {"type": "AND", "inputs": ["a[0:1]"]}},
        "outputs": {"9": "a[1]", "1": "g", "y": "g"},
        "care": care,
    }
    circuit = load(write(content))
    tab = visit(circuit)
    type_in(tab, "Bias of g", 5)
    assert [row[0] + row[-1] for row in table(tab)] == ["✓(0.99)", "✓(1.00)", "✗1.00", "✓1.00"]
    saved = load(download(tab))
    assert (saved.inputs.ranges(), saved.inputs.buses) == (
        circuit.inputs.ranges(),
        circuit.inputs.buses,
    )
    assert list(saved.drivers.items()) == [("9", "a[1]"), ("1", "g"), ("y", "g")]
    assert (column(saved, 1), column(saved.care)) == ("1111", "0011")


def test_a_target_decides_which_rows_are_wrong(visit):
    tab = visit("a & ~b", target=load("a ^ b", "b,a"))
    assert [row[0] for row in table(tab)] == ["✓", "✗", "✓", "✓"]


def test_names_stay_text(visit):
    circuit = Circuit("</title><script>alert(1)</script>", "<img src=x> & $data")
    wires = circuit.add_inputs(*NAMES[:5])
    for name in NAMES[5:]:
        wires.append(circuit.add(NOR if len(wires) % 2 else AND, *wires[-5:], name=name))
    for name, wire in zip(NAMES, reversed(wires), strict=True):
        circuit.add_output(name, wire)
    tab = visit(circuit, scale=2)
    assert tab.title() == tab.inner_text("h1") == circuit.name
    assert tab.inner_text("#description") == circuit.description
    assert tab.locator(".name").all_text_contents() == NAMES
    assert tab.locator("thead th").all_text_contents() == NAMES[:5] + NAMES
    saved = load(download(tab))
    assert list(saved.drivers.items()) == list(circuit.drivers.items())
    assert numbers(saved) == numbers(circuit.scaled(2))


def bare(inputs, neuron):
    circuit = Circuit()
    wires = circuit.add_inputs(*inputs)
    circuit.add_output("y", circuit.add(Neuron([], 3)) if neuron else wires[0])
    return circuit


@pytest.mark.parametrize(
    ("circuit", "rows"),
    [
        ("NOT", "2 rows"),
        (bare("", neuron=True), "1 row"),
        (bare("ab", neuron=False), "4 rows"),
        (Circuit(), "1 row"),
        ("adder:40", "1,024 sampled rows"),
        (from_theta(["x[3:0]"], [np.ones((40, 5)), np.ones((40, 41))], ["y[39:0]"]), "16 rows"),
    ],
)
def test_any_shape_of_circuit_fits_a_phone(visit, circuit, rows):
    tab = visit(circuit, width=320)
    assert verdict(tab) == f"✓ {rows} right"
    assert ("sample" in tab.inner_text("#table-note")) == ("sampled" in rows)
    assert tab.evaluate("document.documentElement.scrollWidth") == 320
    assert len(load(download(tab)).outputs) == len(outputs(tab))


def test_requests_that_no_page_can_meet():
    with pytest.raises(CircuitError, match=r"neurons, and a page takes 1,000; .* \.svg"):
        page(load("multiplier:32"))
    with pytest.raises(CircuitError, match="from 0 to 1; give x2"):
        page(load("xnor"), row={"x2": 2})
    with pytest.raises(CircuitError, match="nan"):
        page(load("xnor"), scale=float("nan"))


def test_the_page_needs_no_matplotlib_and_may_fetch_nothing():
    script = (
        "import sys; from thetagate.formats import load; from thetagate.plots.page import page;"
        "assert \"default-src 'none'\" in page(load('xnor'));"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_no_two_modules_declare_one_name():
    """They share a scope once they are joined."""
    names = re.findall(r"(?m)^(?:async )?(?:function\*?|class|const|let) (\w+)", page(load("xnor")))
    assert len(names) == len(set(names)) > 100
