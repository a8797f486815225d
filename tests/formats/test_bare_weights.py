"""Files that hold only arrays, as people save them from NumPy, MATLAB and their libraries."""

import itertools
import logging
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import eye
from support import column

from thetagate.base import limits
from thetagate.composer import from_theta
from thetagate.formats import load, save
from thetagate.gates.activations import LOGIT, STEP
from thetagate.logic import CircuitError
from thetagate.simulator import Network

pytestmark = pytest.mark.slow

RNG = np.random.default_rng(0)
ROWS = RNG.normal(size=(9, 2))
W1, B1, W2, B2 = (RNG.normal(size=shape) for shape in [(2, 4), 4, (4, 1), 1])  # rows @ W
SQUARE = RNG.normal(size=(12, 2, 2))
THETA = {"Theta1": [[-30, 20, 20], [10, -20, -20]], "Theta2": [[-10, 20, 20]]}


def by_hand(*layers):
    values = ROWS
    for matrix, bias in layers:
        values = np.tanh(z := values @ matrix + bias)
    return 1 / (1 + np.exp(-z))


def saved(arrays, suffix=".npz"):
    if suffix == ".mat":
        savemat("c.mat", arrays, do_compression=True)
    elif suffix == ".safetensors":
        arrays = {name: np.array(array, order="C") for name, array in arrays.items()}
        pytest.importorskip("safetensors.numpy").save_file(arrays, "c.safetensors")
    elif suffix == ".h5":
        with pytest.importorskip("h5py").File("c.h5", "w") as file:
            file.update(arrays)
    else:
        np.savez("c.npz", **arrays)
    return f"c{suffix}"


def outputs(path, **options):
    return Network(load(path, **{"activation": "tanh"} | options)).forward(ROWS)


def unnamed(*arrays):
    return {f"arr_{number}": array for number, array in enumerate(arrays)}


NAMES = [
    "W1 b1 W2 b2",
    "w0 b0 w1 b1",
    "W2 b2 W1 b1",
    "wh bh wout bout",
    "hidden_w hidden_b output_w output_b",
    "hiddenWeights hiddenBias outputWeights outputBias",
    "weights_input_hidden bias_hidden weights_hidden_output bias_output",
    "block1.weight block1.bias block2.weight block2.bias",
    "zebra.weight zebra.bias apple.weight apple.bias",
    "initial.weight initial.bias final.weight final.bias",
    "W b V c",
    "U bias_u V bias_v",
]


@pytest.mark.parametrize("names", NAMES)
@pytest.mark.parametrize("suffix", [".npz", ".mat", ".safetensors", ".h5"])
def test_weights_and_biases_by_any_name_in_any_order_either_way_round(write, names, suffix):
    names = names.split()
    for arrays in (W1, B1, W2, B2), (W1.T, B1[:, None], W2.T, B2[None]), (W1, B1, W2, B2[0]):
        for order in 1, -1:
            path = saved(dict(list(zip(names, arrays, strict=True))[::order]), suffix)
            np.testing.assert_allclose(outputs(path), by_hand((W1, B1), (W2, B2)))


@pytest.mark.parametrize(
    "arrays",
    [
        unnamed(W1, B1, W2, B2),
        unnamed(W1, B1[None], W2, B2[None]),
        unnamed(W1, B1, W2, B2, np.ones(500)),
        {"W1": W1, "b1": B1, "W2": W2[:, 0], "b2": B2[0]},
        {"W1": W1.T, "b1": B1, "W2": W2[:, 0], "b2": B2},
        {"W1": W1, "b1": B1, "W2": W2, "b2": B2, "losses": np.ones(4), "J": np.ones(99), "lr": 0.1},
        {"W1": W1, "b1": B1, "W2": W2, "b2": B2, "X": np.ones((4, 2)), "y": np.ones((4, 1))},
        {"theta1": W1, "b1": B1, "theta2": W2, "b2": B2},
    ],
)
@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_archives_as_they_come(write, arrays, suffix):
    np.testing.assert_allclose(outputs(saved(arrays, suffix)), by_hand((W1, B1), (W2, B2)))


def test_all_the_weights_and_then_all_the_biases(write):
    np.savez("c.npz", W1.T, W2.T, B1, B2)
    np.testing.assert_allclose(outputs("c.npz"), by_hand((W1, B1), (W2, B2)))


@pytest.mark.parametrize(
    "arrays", [{"syn0": W1, "syn1": W2}, {"W1": W1.T, "W2": W2.T}, {"w1": W1, "w2": W2[:, 0]}]
)
def test_no_biases(write, arrays):
    np.testing.assert_allclose(outputs(saved(arrays)), by_hand((W1, 0), (W2, 0)))


@pytest.mark.parametrize("suffix", [".npz", ".safetensors"])
def test_square_layers_go_by_the_numbers_and_words_in_their_names(write, suffix):
    numbered = {f"fc{k + 1}.weight": matrix.T for k, matrix in enumerate(SQUARE)}
    expected = by_hand(*((matrix, 0) for matrix in SQUARE))
    np.testing.assert_allclose(outputs(saved(numbered, suffix)), expected)
    worded = {"output.kernel": SQUARE[2], "hidden.kernel": SQUARE[1], "input.kernel": SQUARE[0]}
    expected = by_hand(*((matrix, 0) for matrix in SQUARE[:3]))
    np.testing.assert_allclose(outputs(saved(worded, suffix)), expected)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"W1": SQUARE[0], "b1": [0, 0], "W2": SQUARE[1], "b2": [0, 0]}, "every matrix is square"),
        ({"W1": SQUARE[0], "b1": [0, 0], "W2": [1, 1], "b2": 0}, "a row or a column"),
        ({"this.weight": SQUARE[0], "that.weight": SQUARE[1]}, "more than one order"),
        ({"U": W1, "V": W2}, "more than one order"),
        (unnamed(SQUARE[0], [[1, 2]], [[3], [4]], [[5]]), "more than one"),
        ({"W1": np.ones((2, 3)), "W2": np.ones((3, 3))}, "--bias none if there are none"),
        ({"W1": W1, "b1": B1, "W2": W2, "b2": B2, "mean": [1, 2]}, "mean 2"),
        ({"W1": W1, "b1": B1, "W2": W2, "b2": B1}, "are not a network"),
        ({"wih": SQUARE[0], "hb": [[1, 2]], "who": [[3], [4]], "ob": [[5]]}, "hb, who may hold"),
        ({"W1": W1, "b1": B1, "W2": W2, "d": B2}, "d may be them"),
        ({"fc.weight": W1.T, "norm.weight": B1}, "'norm.weight', of shape (4,)"),
        ({"conv.weight": np.ones((2, 1, 3, 3))}, "'conv.weight', of shape (2, 1, 3, 3)"),
        ({"w": [1, 1], "threshold": 1.5}, "threshold 1"),
        ({"w": [1, 1], "theta": 1.5}, "theta 1"),
        ({"X": np.ones((4, 2)), "y": [0, 1, 1, 0]}, "are not a network"),
        ({}, "are not a network"),
        ({"a": np.array([None])}, "not a whole archive of numbers"),
        ({"theta": [[np.nan, 1]]}, "nan cannot be a weight"),
        ({"theta": [[1, np.inf]]}, "cannot be a weight"),
        ({"units1": ["y"], "theta1": [[0, 1]]}, "'inputs' is missing"),
    ],
)
def test_nothing_is_guessed(cli, arrays, message):
    assert message in cli(f"show {saved(arrays)} --activation tanh", status=2)


def test_biases_named_after_their_matrices_are_no_layers(write):
    arrays = {"V": SQUARE[0], "bv": B1[None, :2], "W": W2[:2], "bw": B2[None]}
    z = np.tanh(ROWS @ SQUARE[0] + B1[:2]) @ W2[:2] + B2
    np.testing.assert_allclose(Network(load(saved(arrays), activation="tanh")).z(ROWS), z)


@pytest.mark.parametrize(
    ("content", "name", "advice"),
    [
        (b"\x80\x04", "c.pkl", "from_sklearn"),
        (b"PK", "c.pth.tar", "end its name in .pt"),
        (b"\x93NUMPY", "c.npy", "numpy.savez"),
        (b'{"W1": [[1]], "b1": [0]}', "c.json", "another program's model"),
        (b'{"module": "keras", "class_name": "Sequential"}', "c.json", "another program's model"),
    ],
)
def test_a_model_in_no_known_format_gets_advice(cli, write, content, name, advice):
    assert advice in cli(f"show {write(content, name)}", status=2)


def test_a_threshold_that_a_file_overrules_is_noticed(write, caplog):
    circuit = from_theta(None, [[[0.2, 1]]], None, activation="linear")
    caplog.set_level(logging.INFO, "thetagate")
    for name in "c.json", "c.npz":
        save(circuit, name)
        caplog.clear()
        assert column(load(name, threshold=0.5)) == "01" and not caplog.text
        assert column(load(name, threshold=0)) == "01" and caplog.text.count("is unused") == 1


def test_bare_weights_ask_for_what_they_leave_open(cli):
    saved({"W1": [[1, 1], [1, 1]], "b1": [0, -1], "W2": [[1, -2]], "b2": [0]})
    assert "2-2-1 network" in (message := cli("table c.npz", status=2))
    assert "--activation" in message
    assert "--threshold 0.5" in cli("table c.npz --activation relu,linear", status=2)
    assert "relu,linear" in cli("table c.npz --activation relu --threshold 0.5", status=2)
    assert "depth is 2" in cli("table c.npz --activation relu,relu,relu", status=2)
    assert column(load("c.npz", activation="relu,linear", threshold=0.5)) == "0110"
    assert column(load("c.npz", activation="relu,linear", threshold=0)) == "1111"


def test_the_bias_may_be_first_last_or_absent(cli):
    np.savez("c.npz", [[20, 20, -30], [20, 20, -10]], [[-60, 60, -30]])
    assert "--bias first or --bias last" in cli("table c.npz --activation sigmoid", status=2)
    assert column(load("c.npz", activation="sigmoid", bias="last")) == "0110"
    np.savez("c.npz", *THETA.values())
    assert column(load("c.npz", activation="sigmoid", bias="first")) == "1001"
    first, second = RNG.normal(size=(2, 3)), RNG.normal(size=(3, 3))
    cli(f"show {saved({'W1': first, 'W2': second})} --activation tanh --bias none")
    np.testing.assert_allclose(outputs("c.npz", bias="none"), by_hand((first, 0), (second, 0)))


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_one_perceptron(write, suffix):
    circuit = load(saved({"w": [0.5, 0.5], "b": -0.7}, suffix), activation="step")
    assert Network(circuit).forward([[0, 1], [1, 1]]).tolist() == [[0], [1]]


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_theta_among_other_variables(write, suffix):
    others = {"initial_Theta1": np.ones((2, 3)), "Theta1_grad": np.ones((2, 3)), "a2": np.eye(3)}
    assert column(saved(others | THETA | {"note": "text", "b": 3}, suffix)) == "1001"
    assert column(saved({"Theta10": THETA["Theta2"], "Theta9": THETA["Theta1"]}, suffix)) == "1001"


def test_cells_and_structs(write):
    weights, biases = np.empty((2, 2), object)
    weights[0], weights[1], biases[0], biases[1] = W1, W2, B1, B2
    for variables in {"W": weights, "b": biases}, {"net": {"W1": W1, "b1": B1, "W2": W2, "b2": B2}}:
        np.testing.assert_allclose(outputs(saved(variables, ".mat")), by_hand((W1, B1), (W2, B2)))


def test_an_unknown_array_that_is_passed_over_is_named(write, caplog):
    with caplog.at_level(logging.INFO, "thetagate"):
        outputs(saved({"W1": W1, "W2": W2, "gain": 3.0, "losses": np.ones(50)}))
    assert caplog.messages == ["The network in c was read without gain."]


def test_a_mat_file_may_hold_other_things(write):
    notes = {"by": "me", "z": 1j, "s": eye(2), "none": {}, "cells": np.array([eye(2), 1j], object)}
    savemat("c.mat", {"w": [1.0, 1], "b": -1.5, "notes": notes})
    assert column(load("c.mat", activation="step")) == "0001"


@pytest.mark.parametrize(
    ("after", "offset", "byte"),
    [(b"cell", -5, 0x10), (b"me", -24, 0), (b"me", -4, 0)],
    ids=["268 million cells", "a shape of no length", "letters of no type"],
)
def test_a_damaged_mat_file_neither_crashes_nor_fills_memory(write, after, offset, byte):
    savemat("c.mat", {"w": [1.0, 1], "b": -1.5, "cell": np.array(["me", 1j], object)})
    content = bytearray(Path("c.mat").read_bytes())
    content[content.index(after, 128) + offset] = byte
    with pytest.raises(CircuitError, match=r"not a whole \.mat file"):
        load(write(bytes(content), "c.mat"), activation="step")


@pytest.mark.parametrize("fault", ["endless", "huge"])
def test_a_damaged_hdf5_file_neither_hangs_nor_fills_memory(write, monkeypatch, fault):
    monkeypatch.setattr(limits, "PARSING_SECONDS", 1)
    with pytest.importorskip("h5py").File("c.h5", "w") as file:
        file.attrs["layer_names"] = ["dense"]
    content = bytearray(Path("c.h5").read_bytes())
    heap = content.index(b"GCOL")  # of texts. One that says it is longer leads into zeros
    if fault == "endless":
        content[heap + 24] = 99
    else:  # the attribute gives the length of its text, and then the heap's address
        content[content.index(heap.to_bytes(8, "little")) - 1] = 0x70
    with pytest.raises(CircuitError, match="not a whole Keras or HDF5 file"):
        load(write(bytes(content), "c.h5"))


def test_other_kinds_of_mat_file_say_how_to_save(cli, write):
    write("# Created by Octave 8.4.0\n# name: Theta1\n", "text.mat")
    write(b"MATLAB 7.3 MAT-file".ljust(512), "new.mat")
    assert "Octave's text" in cli("show text.mat", status=2)
    assert "'-v7'" in cli("show new.mat", status=2)


@pytest.mark.parametrize("suffix", [".npz", ".mat", ".safetensors", ".h5"])
def test_limits_and_files_cut_short(write, monkeypatch, suffix):
    content = Path(path := saved({"Theta1": np.zeros((40, 41))}, suffix)).read_bytes()
    for limit in "UNPACKED_BYTES", "WIRES":
        with monkeypatch.context() as patch, pytest.raises(CircuitError, match="limit is 1,000"):
            patch.setattr(limits, limit, 1000)
            load(path)
    for length in 0, 3, len(content) // 2, len(content) - 9:
        with pytest.raises(CircuitError, match="not a whole"):
            load(write(content[:length], path))


@pytest.mark.parametrize(
    ("suffix", "package", "module"),
    [
        (".h5", "h5py", "keras_files"),
        (".pt", "torch", "state_dict"),
        (".onnx", "onnx", "onnx_reader"),
        (".safetensors", "safetensors", "safe_tensors"),
    ],
)
def test_a_missing_extra_names_itself(cli, write, monkeypatch, suffix, package, module):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, f"thetagate.formats.models.{module}", raising=False)
    assert f"pip install {package}" in cli(f"show {write('', 'c' + suffix)}", status=2)


KINDS = ["sigmoid", "tanh", "relu", "linear", "step", STEP._replace(tie=0), LOGIT]


@pytest.mark.parametrize("levels", [(0, 1), (-1, 1)])
def test_our_own_archives_keep_activations_and_levels(write, levels):
    for kinds in itertools.pairwise(["sigmoid", *KINDS]):
        theta = [np.c_[B1, W1.T], np.c_[B2, W2.T]]
        save(circuit := from_theta(None, theta, None, activation=kinds, levels=levels), "c.npz")
        found = load("c.npz")
        assert (list(found.neurons()), found.input_levels) == (list(circuit.neurons()), levels)


def test_an_archive_as_released_opens_as_it_did(write):
    arrays = {"inputs": ["a", "b"], "outputs": ["y"], "units1": ["p", "b"], "units2": ["y"]}
    arrays |= {"theta1": [[-30, 20, 20], [0, 0, 1]], "identity1": [False, True]}
    arrays |= {"theta2": [[-10, -20, 20]], "identity2": [False]}
    circuit = load(saved(arrays), activation="relu")
    assert column(circuit) == "0100"
    save(circuit, "again.npz")
    with np.load("again.npz") as again:
        assert {key: array.tolist() for key, array in again.items()} == arrays
