"""The page keeps the reader's work, says nothing false, and can be used by any hand."""

import json
from pathlib import Path

import numpy as np
import pytest
from browser import download, drag, field, press, settled, table, type_in, verdict

from thetagate.base import limits
from thetagate.composer import from_theta
from thetagate.formats import load
from thetagate.training import retrain

pytestmark = pytest.mark.slow


def bias(tab):
    return field(tab, "Bias of h").input_value()


def is_inside(tab, inner, outer):
    a, b = (settled(tab).locator(one).first.bounding_box() for one in (inner, outer))
    return all(
        b[start] - 1 <= a[start] and a[start] + a[size] <= b[start] + b[size] + 1
        for start, size in [("x", "width"), ("y", "height")]
    )


def test_work_outlasts_a_reload_and_the_tab_and_reaches_other_tabs(visit):
    tab = visit("xnor")
    type_in(tab, "Bias of h", 7)
    tab.reload()
    assert bias(tab) == "7"
    assert "earlier work" in tab.inner_text("#notice")
    other = tab.context.new_page()
    other.goto(tab.url)
    type_in(other, "Bias of h", 8)
    other.close(run_before_unload=True)
    tab.wait_for_function("() => state.doc.neurons[2].bias === 8")
    tab.reload()
    for expected in "8", "7", "−10":
        assert bias(tab) == expected
        tab.keyboard.press("Control+z")


def test_a_browser_that_keeps_nothing_warns_before_leaving(visit):
    tab = visit("xnor")
    tab.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    type_in(tab, "Bias of h", 7)
    with tab.expect_event("dialog") as waiting:
        tab.close(run_before_unload=True)
    assert waiting.value.type == "beforeunload"
    waiting.value.dismiss()
    assert "will not keep your work" in tab.inner_text("#notice")


def test_undo_takes_back_a_reset_and_a_whole_drag(visit):
    tab = visit("xnor")
    drag(tab, ".tag:has-text('bias −10')", (0.5, 0.5), 60)
    for button, expected in ("Reset", "−10"), ("Undo", "10"), ("Undo", "−10"), ("Redo", "10"):
        press(tab, button)
        assert bias(tab) == expected


def test_what_was_undone_can_be_redone_after_a_reload(visit):
    tab = visit("xnor")
    type_in(tab, "Bias of h", 7)
    tab.reload()
    press(tab, "Undo")
    tab.reload()
    assert bias(tab) == "−10"
    press(tab, "Redo")
    assert bias(tab) == "7"


def test_escape_keeps_a_half_typed_target_and_cancel_drops_it(visit):
    tab = visit("xnor")
    press(tab, "Type a target")
    given = tab.input_value("#target-text")
    tab.fill("#target-text", "0 0 | 0")
    tab.keyboard.press("Escape")
    press(tab, "Type a target")
    assert tab.input_value("#target-text") == "0 0 | 0"
    press(tab, "Cancel", "Type a target")
    assert tab.input_value("#target-text") == given


def test_the_page_says_how_to_wire_a_new_neuron(visit):
    tab = visit("xnor")
    press(tab, "Apply")
    assert "Pick a change" in tab.inner_text("#notice")
    assert bias(tab) == "−10"
    assert tab.text_content("#change :checked").startswith("Wire")
    press(tab, "Add a neuron")
    assert "Nothing reads h1" in tab.inner_text("#notice")


@pytest.mark.parametrize("width", [375, 1280])
def test_long_names_can_be_told_apart(visit, width):
    names = ["kitchen_sensor_left", "kitchen_sensor_right"]
    tab = settled(visit(from_theta(names, [[[-30, 20, 20]]], ["alarm"]), width=width))
    for panel in "#input-list", "#weight-list":
        captions = tab.locator(f"{panel} .control > [title]:first-child")
        assert [text[-4:] for text in captions.all_text_contents()] == ["left", "ight"]
        assert captions.evaluate_all("""(all) => all.every((one) =>
          one.scrollWidth <= one.clientWidth && one.offsetHeight <= one.parentNode.offsetHeight)""")
    assert tab.locator("#found").evaluate("(one) => one.scrollWidth <= one.clientWidth")


def test_after_back_the_controls_match_the_network(visit):
    tab = visit("xnor")
    tab.select_option("#chosen", label="a1")
    type_in(tab, "Input x1", 1)
    type_in(tab, "Bias of a1", 5)
    tab.select_option("#kind", "tanh")
    values = "[...document.querySelectorAll('input, select')].map((control) => control.value)"
    before = settled(tab).evaluate(values), table(tab)
    tab.goto("about:blank")
    tab.go_back()
    assert (settled(tab).evaluate(values), table(tab)) == before


def test_a_tie_is_shown_as_check_has_it(visit, cli):
    tab = visit("a & b")
    name = tab.inner_text("#chosen")
    for value, shown, status in (-40, "? 1 of 4 rows tied", 3), (-20, "✗ 2 of 4 rows wrong", 1):
        type_in(tab, f"Bias of {name}", value)
        assert verdict(tab) == shown
        cli(f"check {download(tab)} --against 'a & b'", status)
    assert [row[-1] for row in table(tab)] == ["0.00", "tie", "tie", "1.00"]
    type_in(tab, f"Bias of {name}", -40)
    press(tab, "Flip a", "Flip b")
    assert settled(tab).text_content(".output").endswith("= tie")
    assert "tied" in tab.get_attribute("#canvas", "aria-label")


def test_a_task_is_stated_and_its_answer_is_the_students_own(visit, cli):
    tab = visit("xnor", target=load("xor"))
    assert tab.inner_text("#task") == "Task: make the network compute xor."
    assert [row[-1] for row in table(tab)] == list("0110")
    assert load(download(tab)).description == load("xnor").description
    for label, value in ("Bias of h", 10), *((f"Weight from a{k} to h", -20) for k in "12"):
        type_in(tab, label, value)
    assert verdict(tab) == "✓ 4 rows right"
    cli(f"check {(path := download(tab))} --against xor --no-library")
    saved = json.loads(Path(path).read_text("utf-8"))
    assert (saved["name"], saved.get("description")) == ("xnor, edited", None)


def swipe(tab, selector, right, up):
    tab.locator(selector).evaluate("(one) => one.scrollIntoView({ block: 'end' })")
    box, session = tab.locator(selector).bounding_box(), tab.context.new_cdp_session(tab)
    x, y = box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2
    before = tab.evaluate("scrollY")
    for kind, share in ("Start", 0), ("Move", 0.5), ("Move", 1), ("End", None):
        tab.wait_for_timeout(150 * (kind == "End"))  # a finger that rests does not fling the page
        touches = [] if share is None else [{"x": x + share * right, "y": y - share * up}]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    return before


def test_a_finger_scrolls_and_changes_nothing_and_has_room(visit):
    tab = visit("xnor", width=375)
    tab.locator(".tag:has-text('bias −30')").tap()
    assert field(tab, "Bias of a1").input_value() == "−30"
    swipe(tab, "#scale [type=range]", -50, 0)
    assert float(field(tab, "Scale").input_value()) < 1
    tab.keyboard.press("Control+z")
    for selector in ".tag:has-text('bias −30')", "#canvas", "#scale [type=range]":
        tab.wait_for_function(f"() => scrollY > {swipe(tab, selector, 0, 60)}")
        assert tab.evaluate("[state.past.length, ...state.row]") == [0, 0, 0]
    boxes = """() => [...document.querySelectorAll("button, select, .control input, .reach")]
      .map((one) => one.getBoundingClientRect()).filter(({ width }) => width)
      .map(({ width, height }) => Math.min(width, height))"""
    assert min(tab.evaluate(boxes)) >= 40


def test_a_typed_number_is_read_or_refused(visit):
    tab = visit("xnor")
    read = {
        "−20": "−20",
        "2,5": "2.5",
        " –1e1": "−10",
        "＋３": "3",
        "0,125": "0.125",
        "-.5": "−0.5",
    }
    for text, expected in read.items():
        type_in(tab, "Bias of h", text)
        assert (bias(tab), tab.inner_text("#notice")) == (expected, "")
    for text in "1,000", "1.2.3", "", "2 0", "0x10", "1e200", "2²":
        type_in(tab, "Bias of h", text)
        assert (bias(tab), f"“{text}”" in tab.inner_text("#notice")) == ("−0.5", True)


def set_bus(tab, name, value):
    tab.get_by_label(f"Bus {name}").fill(str(value))
    tab.keyboard.press("Enter")
    return settled(tab).inner_text("#readouts")


def test_a_row_outside_the_sample_is_judged(visit, monkeypatch):
    names = [f"x{k}" for k in range(20)]
    circuit = from_theta(names, [[[-1] + [0] * 20]], ["y"])
    row = {name: k % 3 == 0 for k, name in enumerate(names)}
    only = " & ".join(name if row[name] else f"~{name}" for name in reversed(names))
    target = load(f"y = {only}", ",".join(reversed(names)))
    tab = visit(circuit, target=target, row=row)
    assert verdict(tab) == "✓ 1,024 sampled rows right"
    assert tab.text_content(".output") == "y = 0 ✗"
    press(tab, "Flip x0")
    assert settled(tab).inner_text("#readouts") == "✓ y = 0.27"
    monkeypatch.setattr(limits, "PAGE_TARGET_WEIGHTS", 5)
    assert "not judged" in visit(circuit, target=target, row=row).inner_text("#readouts")


def test_buses_are_numbers(visit):
    tab = visit("multiplier:3")
    set_bus(tab, "a", 6)
    assert set_bus(tab, "b", "0b111").endswith("= 42")
    assert tab.inner_text("[aria-current=true]").split() == ["✓", "6", "7", "42", "42"]
    set_bus(tab, "b", 8)
    assert "from 0 to 7" in tab.inner_text("#notice")
    tab = visit("adder:60")
    set_bus(tab, "a", 2**60 - 1)
    assert set_bus(tab, "b", 2**55 + 2) == f"✓ sum = {2**60 + 2**55 + 1}"


def test_the_wrong_cell_comes_into_view(visit):
    weights = np.tile([-70, 20, 20, 20, 20], (40, 1))
    tab = visit(from_theta(list("abcd"), [weights], [f"y{k}" for k in range(40)]), width=375)
    tab.select_option("#chosen", index=37)
    type_in(tab, "Bias of y37", -90)
    assert verdict(tab) == "✗ 1 of 16 rows wrong, first at y37"
    assert is_inside(tab, "tr:visible [data-mark=wrong]", "#table-frame")


def test_a_large_diagram_opens_whole_and_keeps_to_its_neuron(visit):
    tab = visit(circuit := load("multiplier:5"))
    assert is_inside(tab, "#diagram", "#viewport")
    inner, outer = (tab.locator(one).bounding_box() for one in ("#diagram", "#viewport"))
    assert min(inner[size] / outer[size] for size in ("width", "height")) > 0.9
    for _ in range(5):
        press(tab, "Zoom in")
        assert is_inside(tab, ".chosen .body", "#viewport")
    tab.fill("#find", name := list(circuit.wires)[60])
    tab.keyboard.press("Enter")
    assert is_inside(tab, ".chosen .body", "#viewport")
    assert tab.text_content(".chosen title") == name
    before = tab.locator(".chosen .body").bounding_box()["x"]
    drag(tab, "#viewport", (0.02, 0.02), 80)
    assert tab.locator(".chosen .body").bounding_box()["x"] == pytest.approx(before + 80, abs=1)


def test_a_wire_of_weight_zero_shows_only_at_the_chosen_neuron(visit):
    tab = visit("xnor")
    type_in(tab, "Weight from a1 to h", 0)
    assert settled(tab).locator("#lines .zero").count() == 1
    tab.select_option("#chosen", label="a1")
    shown = "(lines) => lines.filter((line) => getComputedStyle(line).display !== 'none').length"
    assert settled(tab).locator("#lines path").evaluate_all(shown) == 5


def test_a_reports_tables_can_be_read_on_a_phone(visit, tmp_path):
    retrain("xnor", runs=4, epochs=50).save_report(path := tmp_path / "report.html")
    tab = visit(path, width=375)
    assert tab.evaluate("document.documentElement.scrollWidth") == 375
    widths = "(tables) => tables.map((table) => table.scrollWidth / table.clientWidth)"
    assert (
        1 < max(tab.locator("table").evaluate_all(widths)) < 2
    )  # cells wrap, and the rest scrolls
    assert tab.locator("table").first.evaluate("(one) => getComputedStyle(one).overflowX") == "auto"
