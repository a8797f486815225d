"""Public clocked circuits, found through THETAGATE_CORPUS, against ABC."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from oracles import abc, needs_abc, needs_yosys, yosys

from thetagate.formats import load
from thetagate.simulator import Network

CORPUS = Path(os.environ.get("THETAGATE_CORPUS", "no corpus")).absolute()
CLOCKED = [f"iscas89/s{number}.bench" for number in (27, 298, 1196, 5378)]
CLOCKED += ["itc99/b01.bench", "aiger/toggle.aag", "yosys-aiger/toggle.aig"]
CLOCKED += ["mcnc-blif/s27.blif", "mcnc-blif/s298.blif", "student-blif-zanhk/reg1.blif"]
TICKS = 10_000

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not CORPUS.is_dir(), reason="THETAGATE_CORPUS does not name the corpus folder"
    ),
]


def ticked_by_abc(path, rows):
    shutil.copy(path, name := f"in{path.suffix}")
    if path.suffix == ".aag":
        yosys(f"read_aiger {name}; write_aiger {(name := 'in.aig')}")
    abc(f"read {name}; strash; zero; write_blif plain.blif")
    text = Path("plain.blif").read_text()  # &sim needs an input, so each circuit gets one more
    Path("idle.blif").write_text(text.replace(".outputs", ".inputs idle\n.outputs", 1))
    np.savetxt("rows.txt", np.pad(rows, ((0, 0), (0, 1))), "%d", "")
    log = abc("read idle.blif; strash; &get; &sim -I rows.txt")
    assert Path("rows_out.txt").exists(), log
    return [list(map(int, line)) for line in Path("rows_out.txt").read_text().split()]


@needs_abc
@needs_yosys
@pytest.mark.parametrize("name", CLOCKED)
def test_every_tick_agrees_with_abc(name, write):
    network = Network(load(CORPUS / name))
    rng = np.random.default_rng(0)
    shares = rng.random((TICKS // 100, len(network.outer_inputs))).repeat(100, axis=0)
    rows = (rng.random(shares.shape) < shares).astype(np.uint8)  # so that resets are rare at times
    expected = ticked_by_abc(CORPUS / name, rows)
    assert network.proved_for_all_time
    np.testing.assert_array_equal(network.simulate_bits(rows, backend="numba"), expected)
    np.testing.assert_array_equal(network.simulate(rows, backend="numba").round(), expected)


def test_errors_build_up_in_s27_only_where_it_is_not_proved():
    exact = Network(load(CORPUS / "iscas89/s27.bench"))
    weak, least = exact.scaled(0.25), exact.proof_for_all_time.smallest_scale()
    np.testing.assert_array_equal(
        weak.truth_table().to_arrays()[1], exact.truth_table().to_arrays()[1]
    )
    rows = np.random.default_rng(0).integers(2, size=(500, 20, 4)).repeat([1, 1, 1, 9] * 5, axis=1)
    logic = exact.simulate_bits(rows, True, states=True)
    assert not weak.proved_for_all_time
    assert (weak.simulate_bits(rows) != logic[..., -1:]).any()
    assert 0.25 < least < 0.4
    assert exact.scaled(least).proved_for_all_time
    np.testing.assert_array_equal(
        exact.scaled(least).simulate(rows, True, states=True) >= 0.5, logic
    )
