"""Keras 3 is the judge of its own files. Those in keras2/ came from Keras 2, with its outputs."""

import json
import os
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from support import all_rows

from thetagate.formats import load
from thetagate.logic import CircuitError
from thetagate.simulator import Network

pytestmark = pytest.mark.slow

h5py = pytest.importorskip("h5py")
OLD = Path(__file__).parent / "keras2"
SAID = json.loads((OLD / "outputs.json").read_text())
ROWS = np.float32(SAID["rows"])


@pytest.fixture
def keras(write):
    pytest.importorskip("torch", reason="PyTorch is not installed")
    os.environ["KERAS_BACKEND"] = "torch"
    with warnings.catch_warnings(action="ignore"):
        found = pytest.importorskip("keras")
        found.utils.set_random_seed(1)
        yield found


def assert_same(path, expected, **options):
    found = Network(load(path, **options)).forward(ROWS.astype(float))
    np.testing.assert_allclose(found, np.reshape(expected, (len(ROWS), -1)), atol=2e-5)


def saved(model):
    for path in "c.keras", "c.h5":
        model.save(path)
        yield path


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("xor.h5", {}),
        ("xor.onnx", {}),
        ("xor_weights.h5", {"activation": "tanh"}),
        ("normalised.h5", {}),
        ("normalised.keras", {}),
        ("normalised.onnx", {"threshold": 0}),
    ],
)
def test_keras_2(name, options):
    if name.endswith("onnx"):
        pytest.importorskip("onnx")
    assert_same(OLD / name, SAID[name.split(".")[0].removesuffix("_weights")], **options)


def test_a_trained_xor_saved_each_way(cli, keras):
    layers = keras.layers
    model = keras.Sequential([keras.Input((2,)), layers.Dense(8), layers.Activation("tanh")])
    model.add(layers.Dense(1, activation="sigmoid"))
    model.compile(keras.optimizers.Adam(0.1), "binary_crossentropy")
    for _ in range(60):
        model.train_on_batch(np.float32(all_rows(2)), np.float32([0, 1, 1, 0]))
    expected = model.predict_on_batch(ROWS)
    model.export("c.onnx", format="onnx", verbose=False)
    for path in "c.onnx", *saved(model):
        assert_same(path, expected)
        assert "holds" in cli(f"check {path} --against 'a ^ b'")
    model.save_weights("c.weights.h5")  # with the optimiser's arrays
    np.savez("c.npz", *model.get_weights())
    for path in "c.weights.h5", "c.npz":
        assert "--activation" in cli(f"table {path}", status=2)
        assert_same(path, expected, activation="tanh")
    assert "h1_8" in cli("explain c.keras")
    cli("plot c.keras -o c.svg")
    assert "<svg" in Path("c.svg").read_text()


def test_many_square_layers_and_a_model_within(keras):
    layers = keras.layers
    inner = keras.Sequential([layers.Dense(2, "tanh"), layers.Dense(2, "relu", use_bias=False)])
    deep = [layers.Dense(2, "tanh", bias_initializer="normal") for _ in range(11)]
    model = keras.Sequential([keras.Input((2,)), layers.Flatten(), inner, *deep])
    model.add(layers.Dense(2, "softmax"))
    for path in saved(model):
        assert_same(path, model.predict_on_batch(ROWS)[:, 1])
    model.save_weights("c.weights.h5")
    with pytest.raises(CircuitError, match="order"):
        load("c.weights.h5", activation="tanh")
    (flat := keras.Sequential([keras.Input((2,)), *deep])).save_weights("c.weights.h5")
    assert_same("c.weights.h5", flat.predict_on_batch(ROWS), activation=["tanh"] * 11)


def test_a_subclass_is_bare_weights(keras):
    class Net(keras.Model):
        def __init__(self):
            super().__init__()
            self.out, self.hidden = keras.layers.Dense(1, "sigmoid"), keras.layers.Dense(3, "relu")

        def call(self, rows):
            return self.out(self.hidden(rows))

    expected = (model := Net()).predict_on_batch(ROWS)
    model.save("c.keras")
    assert_same("c.keras", expected, activation="relu")


def test_the_loss_says_how_a_linear_layer_is_read(keras):
    layers, losses = keras.layers, keras.losses
    values = rows = keras.Input((2,))
    for layer in layers.Rescaling(2, -1), layers.Dense(4), layers.BatchNormalization(center=False):
        values = layer(values)
    model = keras.Model(rows, layers.Dense(2)(layers.Dropout(0.5)(layers.ReLU()(values))))
    model(ROWS, training=True)  # moves the running means
    z = model.predict_on_batch(ROWS)
    for path in saved(model):
        with pytest.raises(CircuitError, match="threshold=0"):
            load(path)
    for loss, bits in [
        ("mse", z >= 0.5),
        (losses.BinaryCrossentropy(from_logits=True), z >= 0),
        (losses.SparseCategoricalCrossentropy(from_logits=True), z[:, 1:] >= z[:, :1]),
    ]:
        model.compile("sgd", loss)
        for path in saved(model):
            assert np.array_equal(Network(load(path)).bits(ROWS), bits)
            assert_same(path, z, threshold=0.5)
    assert not np.array_equal(z >= 0.5, z >= 0)


def test_refusals_name_the_layer(keras):
    layers, rows = keras.layers, keras.Input((2,))
    shared = layers.Dense(2, name="odd")
    for values, message in [
        (layers.Dense(2, "gelu", name="odd")(rows), "'odd': the activation gelu cannot"),
        (layers.LayerNormalization()(rows), "LayerNormalization cannot"),
        (layers.ReLU(max_value=6)(layers.Dense(2)(rows)), "a ReLU with a cap"),
        (layers.Add(name="odd")([rows, layers.Dense(2)(rows)]), "'odd' does not read just"),
        (shared(shared(rows)), "'odd' does not read just"),
    ]:
        for path in saved(keras.Model(rows, values)):
            with pytest.raises(CircuitError, match=message):
                load(path, threshold=0)


@pytest.mark.parametrize("kind", ["link", "storage", "virtual"])
def test_no_other_file_is_read(cli, write, kind):
    write(np.ones(8, "f4").tobytes(), "raw")
    shutil.copyfile(OLD / "xor.h5", "other.h5")
    shutil.copyfile(OLD / "xor.h5", "c.h5")
    with h5py.File("c.h5", "a") as file:
        del file[name := "model_weights/dense/dense/bias:0"]
        if kind == "link":
            file[name] = h5py.ExternalLink("other.h5", name)
        elif kind == "storage":
            file.create_dataset(name, (8,), "f4", external=[("raw", 0, 32)])
        else:
            layout = h5py.VirtualLayout((8,), "f4")
            layout[:] = h5py.VirtualSource("other.h5", name, (8,))
            file.create_virtual_dataset(name, layout)
    assert "is a link, which is not followed" in cli("show c.h5", status=2)
