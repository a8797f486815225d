"""What `retrain` makes of its runs: intervals, the census, stuck rows, sweeps and saved files."""

import itertools
import json
import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.stats import binomtest
from support import all_rows, by_hand, column

from thetagate.base.text.document import percent
from thetagate.cli import main
from thetagate.commands import retrain as command
from thetagate.formats import load
from thetagate.logic import CircuitError
from thetagate.simulator import Network
from thetagate.training import Interrupted, retrain


@pytest.mark.parametrize(("hidden", "runs"), [(0, 30), (2, 7), (2, 500), (16, 30)])
def test_the_interval_is_wilsons(hidden, runs):
    (result,) = retrain("xor", hidden=hidden, runs=runs).results
    expected = binomtest(result.solved, runs).proportion_ci(method="wilson")
    assert result.interval == pytest.approx(tuple(expected), abs=1e-12)


def test_a_share_is_never_rounded_to_none_or_all():
    shares = {0: "0.0%", 1e-6: "0.1%", 0.5: "50.0%", 1 - 1e-6: "99.9%", 1: "100.0%"}
    assert {share: percent(share) for share in shares} == shares


def test_json_has_every_run(cli):
    (result,) = json.loads(cli("retrain xnor --wiring same --runs 41 --format json"))["results"]
    assert [run["run"] for run in result["each"]] == list(range(41))
    epochs = sorted(run["epochs"] for run in result["each"] if run["solved"])
    assert list(result["epochs"].values())[::2] == [epochs[0], np.median(epochs), epochs[-1]]
    best = result["best"]
    named = dict(
        zip(map(tuple, result["weight_names"]), result["each"][best["run"]]["weights"], strict=True)
    )
    assert best["neurons"]["h"]["weights"] == [named["h", "a1"], named["h", "a2"]]
    assert best["neurons"]["a2"]["bias"] == named["a2", None]
    curves = result["curves"]
    assert {len(losses) for losses in curves["losses"]} == {len(curves["epochs"])}


def rounded_values(circuit, row):
    values = dict(zip(circuit.inputs, row, strict=True))
    for wire, neuron, sources in circuit.neurons():
        values[wire] = neuron.bias + np.dot(neuron.weights, [values[s] for s in sources]) >= 0
    return values


def found_by_hand(circuit):
    """Return the hidden functions, each made to start with 0, or None if rounding changes a bit."""
    rows, functions = all_rows(len(circuit.inputs)), set()
    exact, rounded = ([run(circuit, row) for row in rows] for run in (by_hand, rounded_values))
    for wire, *_ in circuit.neurons():
        table = [values[wire] >= 0.5 for values in exact]
        if table != [values[wire] for values in rounded]:
            return None
        if wire not in circuit.drivers.values() and len(set(table)) > 1:
            functions.add(tuple(bit != table[0] for bit in table))
    return frozenset(functions)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["xnor", "half_adder", "multiplexer"])
def test_the_census_against_plain_python(name):
    own = found_by_hand(load(name))
    for result in retrain(name, runs=80, wiring="same", hidden=[3, [3, 3]]).results:
        circuits = {k: result.run(k).circuit for k in range(80) if result.run(k).solved}
        found = {k: found_by_hand(circuit) for k, circuit in circuits.items()}
        census, rows = result.census, all_rows(len(load(name).inputs))
        assert census.not_gates == [k for k in found if found[k] is None]
        counts = [one.count for one in census.circuits]
        assert counts == sorted(counts, reverse=True)
        assert sum(counts) + len(census.not_gates) == result.solved
        assert census.rediscovered == sum(f is not None and f >= own for f in found.values())
        for one in census.circuits:
            functions = found[one.runs[0]]
            assert one.runs == [k for k in found if found[k] == functions]
            assert one.hand_set == (functions == own)
            values = (
                [v for row in rows for v in by_hand(circuits[k], row).values()] for k in one.runs
            )
            assert one.clean == sum(all(abs(v - 0.5) > 0.25 for v in run) for run in values)
        for one in census.circuits[:3]:
            tables = [column(load(gate, inputs=load(name).inputs)) for gate in one.gates]
            assert {tuple(bit != t[0] for bit in t) for t in tables} == found[one.runs[0]]


def test_xnor_has_two_circuits(cli):
    census = retrain("xnor", wiring="same", runs=1000).results[0].census
    names = {one.name: one.hand_set for one in census.circuits if one.count > 200}
    assert names == {"OR(AND(x1, x2), NOR(x1, x2))": True, "NOR(AND(x1, ~x2), AND(~x1, x2))": False}
    assert "AND(NAND(x1, x2), OR(x1, x2))  <- the hand-set gates" in cli("retrain xor -v")
    wide = retrain("xnor", hidden=8)
    census = wide.results[0].census
    extra = census.rediscovered - sum(one.count for one in census.circuits if one.hand_set)
    assert f"among others in {extra} runs" in wide.text(verbose=True)
    assert retrain("AND", wiring="same").results[0].census is None


def test_the_kernel_gives_the_same_account(monkeypatch):
    def account():
        return retrain("parity:7", hidden=8, runs=12, epochs=300, holdout=0.3).to_dict()["results"]

    monkeypatch.setattr(Network, "backend_for", lambda *_: "numpy")
    plain = account()
    monkeypatch.setattr(Network, "backend_for", lambda *_: "numba")
    for key in "census", "failures", "holdout":
        assert account()[0][key] == plain[0][key]


@pytest.mark.slow
def test_the_report_says_what_the_typical_run_found():
    kinds = set()
    for seed in range(40):
        comparison = retrain("xnor", wiring="same", runs=1 + seed % 3, seed=seed)
        run, text = comparison.chosen.typical, " ".join(str(comparison).split())
        if not run.solved:
            continue
        census = comparison.chosen.census
        found = [one for one in census.circuits if run.number in one.runs]
        assert ('it is "not gates"' in text) == (run.number in census.not_gates)
        for one in found:
            theirs = f"{'not ' * (not one.hand_set)}the hand-set"
            assert f"which is {theirs}" in text
            assert f"which is {one.name}: {theirs}" in " ".join(comparison.text(True).split())
        kinds.add(found[0].hand_set if found else None)
    assert kinds == {True, False, None}


def test_stuck_rows_against_plain_python():
    (result,) = retrain("half_adder", wiring="same", runs=120, epochs=60).results
    wrong = {}
    for run in map(result.run, range(120)):
        outputs = [by_hand(run.circuit, row) for row in all_rows(2)]
        drivers = run.circuit.drivers
        wrong[run.number] = [
            k
            for k, ((a, b), values) in enumerate(zip(all_rows(2), outputs, strict=True))
            if max(abs(values[drivers["sum"]] - (a ^ b)), abs(values[drivers["carry"]] - a * b))
            >= 0.1
        ]
    stuck = {k: group.rows.tolist() for group in result.failures.stuck for k in group.runs}
    assert stuck == {k: rows for k, rows in wrong.items() if rows} != {}
    counts = Counter(itertools.chain(*wrong.values()))
    assert result.failures.wrong.tolist() == [counts[row] for row in range(4)]


def test_diverged_runs_are_counted_apart():
    comparison = retrain("OR", optimizer="gd", rate=1e30, wiring="same", epochs=50)
    (result,) = comparison.results
    stuck, _, diverged = result.failures
    assert result.solved + sum(len(group.runs) for group in stuck) + len(diverged) == 100
    assert "diverged: the weights grew" in comparison.text(verbose=True)
    assert "The weights grew without bound" in str(comparison)


def test_held_out_rows_are_tested_and_never_trained_on():
    options = {"hidden": 3, "runs": 10, "epochs": 200}
    comparison = retrain("majority:5", holdout=0.25, **options)
    trained, held = comparison.examples, comparison.held_out
    assert (len(trained.rows), len(held.rows)) == (24, 8)
    assert sorted(map(tuple, [*trained.rows.tolist(), *held.rows.tolist()])) == all_rows(5)
    (result,) = comparison.results
    (alone,) = retrain("majority:5", target=(trained.rows, trained.targets), **options).results
    assert np.array_equal(result.each.parameters, alone.each.parameters)
    for number, accuracy in enumerate(result.held_out_accuracy):
        circuit = result.run(number).circuit
        right = [(by_hand(circuit, row)["most"] > 0.5) == (sum(row) > 2) for row in held.rows]
        assert accuracy == np.mean(right)
    assert "the 8 rows held out" in " ".join(str(comparison).split())
    scores = comparison.to_dict()["results"][0]["holdout"]
    assert scores["accuracy"] == pytest.approx(result.held_out_accuracy.mean())


@pytest.mark.parametrize(("share", "held"), [(0.01, 1), (0.5, 2), (0.99, 3)])
def test_both_sides_of_a_holdout_get_a_row(share, held):
    assert len(retrain("xor", holdout=share, runs=1).held_out.rows) == held


def test_a_sweep_is_its_separate_commands_in_one_table(cli):
    options = {"optimizer": "gd", "runs": 20, "epochs": 300}
    sweep = retrain("xor", hidden=[2, 3], rate=[1, 4], init_scale=[0.5, 2], **options)
    combinations = itertools.product([2, 3], [1, 4], [0.5, 2])
    for result, (hidden, rate, scale) in zip(sweep.results, combinations, strict=True):
        (alone,) = retrain("xor", hidden=hidden, rate=rate, init_scale=scale, **options).results
        assert np.array_equal(result.each.parameters, alone.each.parameters)
        assert f"(2-{hidden}-1), rate {rate}, init scale {scale} " in str(sweep)
    results = json.loads(cli("retrain xor --wiring same --rate 0.1 --rate 0.2 --format json"))[
        "results"
    ]
    assert [(r["rate"], r["init_scale"]) for r in results] == [(0.1, 2), (0.2, 2)]


def test_progress_rises_to_one():
    shares = []
    retrain("xor", rate=[0.1, 0.2], progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_an_executor_changes_nothing():
    with ThreadPoolExecutor(2) as executor:
        assert retrain("xor", executor=executor).to_dict() == retrain("xor").to_dict()


def press_ctrl_c(share):
    if share > 0.5:
        raise KeyboardInterrupt


def test_ctrl_c_keeps_the_runs_that_finished():
    options = {"hidden": [2, 3, 4, 5], "runs": 50}
    with pytest.raises(Interrupted) as caught:
        retrain("xor", **options, progress=press_ctrl_c)
    partial, whole = caught.value.comparison, retrain("xor", **options)
    assert (partial.interrupted, whole.interrupted) == (True, False)
    assert 2 <= len(partial.results) <= 3
    for ours, theirs in zip(partial.results, whole.results, strict=False):
        assert np.array_equal(ours.each.parameters, theirs.each.parameters[: ours.runs])


@pytest.fixture
def interrupted(write, monkeypatch):
    def interrupted(options):
        with monkeypatch.context() as patch:
            patch.setattr(command, "progress_bar", lambda _: nullcontext(press_ctrl_c))
            line = f"retrain xor --runs 9 --hidden 2 --hidden 3 --hidden 4 --hidden 5 {options}"
            result = CliRunner().invoke(main, line.split())
        assert result.exit_code == 130
        return result

    return interrupted


def files():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_ctrl_c_still_reports_and_saves(interrupted):
    assert "of 36 runs." in interrupted("--save best.json --save-all runs").stdout
    assert column("best.json") == "0110"
    assert "runs/hidden-2_0.json" in files()


@pytest.mark.slow
def test_ctrl_c_replaces_no_file(cli, interrupted):
    options = "--save good.json -o report --report r.v1.svg --save-all runs"
    cli(f"retrain xnor --runs 9 --hidden 2 {options}")
    for mark in "interrupted", "interrupted-2":
        before, told = files(), interrupted(options).stderr
        assert before.items() < files().items()
        for name in f"good.{mark}.json", f"report.{mark}", f"r.v1.{mark}.svg", f"runs/{mark}":
            assert Path(name).exists() and f"goes to {Path(name)}." in told
        assert column(f"good.{mark}.json") == "0110"
        assert "Interrupted" in Path(f"report.{mark}").read_text()
        assert Path(f"runs/{mark}/hidden-3_8.json").exists()


def test_ctrl_c_takes_no_name_that_another_option_has(interrupted, write):
    write("{}", "a.json")
    interrupted("--save a.json -o a.interrupted.json")
    assert json.loads(Path("a.interrupted.json").read_text())["interrupted"]
    assert (files()["a.json"], column("a.interrupted-2.json")) == (b"{}", "0110")


def test_a_folder_holds_one_jobs_runs_and_loses_none(cli, write):
    write("mine", "runs/notes_1.json")
    cli("retrain xor --runs 3 --rate 0.1 --rate 1e-5 --save-all runs")
    for aside in "earlier", "earlier-2":
        older = {path.name: path.read_bytes() for path in Path("runs").glob("[sh]*.json")}
        cli("retrain xnor --runs 2 --wiring same --save-all runs")
        assert {path.name: path.read_bytes() for path in Path("runs", aside).iterdir()} == older
        names = sorted(path.name for path in Path("runs").glob("*.json"))
        assert names == ["notes_1.json", "same_0.json", "same_1.json"]
    cli("retrain runs/same_1.json --runs 1 --hidden 2 --save-all runs")
    assert Path("runs/same_1.json").exists()


def test_every_run_can_be_saved(cli):
    command = "retrain xor --hidden 2,2 --runs 11 --rate 0.1 --rate 0.2 --save-all all/runs"
    results = json.loads(cli(command + " --format json"))["results"]
    assert len(list(Path("all/runs").iterdir())) == 22
    for run in results[1]["each"]:
        saved = load(f"all/runs/hidden-2-2_rate-0.2_{run['run']:02}.json")
        assert [neuron.bias for _, neuron, _ in saved.neurons()] == run["weights"][-5:]
        assert ("NOT solved" in saved.description) != run["solved"]


def test_saving_every_run_spares_the_files_in_use(cli, write):
    cli("retrain xor --wiring same --runs 2 --save-all .")
    before = Path("same_1.json").read_text()
    for source in "same_1.json", "xor --target same_1.json":
        error = cli(f"retrain {source} --wiring same --runs 2 --seed 5 --save-all .", status=2)
        assert "also uses that file" in error
    assert "is a file; name a folder" in cli("retrain xor --save-all same_1.json/runs", status=2)
    assert Path("same_1.json").read_text() == before


def test_names_stay_text_in_a_notebook():
    circuit = load('"<i>" ^ "r&s"')
    circuit.name = "<script>"
    page = retrain(circuit, holdout=0.25)._repr_html_() + retrain(circuit)._repr_html_()
    assert "<i>" not in page
    assert "<script>" not in page
    assert all(text in page for text in ("&lt;i&gt;", "&lt;script&gt;", "<table>"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"holdout": 1}, "`holdout` is 1; give a share"),
        ({"holdout": math.nan}, "`holdout` is nan"),
        ({"holdout": 0.5, "sample": 1}, "only one row"),
        ({"rate": [0.1, -1]}, "`rate` is -1"),
        ({"runs": 10**6, "rate": [0.1] * 50}, "lower `runs`"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(CircuitError, match=message):
        retrain("xnor", **options)
