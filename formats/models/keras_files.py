"""Keras's .keras and .h5 files, of versions 2 and 3, read without Keras."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ...base import CircuitError
from ...base.errors import located
from ...base.files import read_bytes
from ...composer import Circuit
from ...gates.activations import ACTIVATIONS, LINEAR, RELU
from ..registry import Reading
from .apart import apart
from .arranging import Arrays
from .bare import from_arrays
from .stack import Stack, refusal
from .unpacking import archive, check_unpacked, parsing

Config = dict[str, Any]

_MODELS = "Sequential", "Functional", "Model"
_IDLE = re.compile(
    "InputLayer|Flatten|Identity|ActivityRegularization|GaussianNoise|(Alpha|Gaussian)?Dropout"
)  # once training is over


def read(path: Path, options: Reading) -> Circuit:
    content = read_bytes(path)
    model, arrays, listed = apart(_contents, content, "this is not a whole Keras or HDF5 file")
    if not model:
        return from_arrays(_renamed(arrays, listed), path.stem, options)
    with parsing("its layers and its arrays do not match; the file is damaged"):
        stack = _Model(arrays, listed).whole(Stack(), model, "")
        stack, threshold = _as_trained(stack, model.get("compile_config"), options.threshold)
    return stack.circuit(path.stem, threshold)


def _contents(content: bytes) -> tuple[Config | None, Arrays, dict[str, list[str]]]:
    """Weights alone have no model, and nor has a subclass, whose code is not in the file."""
    model = None
    if content.startswith(b"PK"):
        parts = archive(content)
        model, content = json.loads(parts.read("config.json")), parts.read("model.weights.h5")
    with h5py.File(io.BytesIO(content)) as file:
        attributes: Any = file.attrs
        if "model_config" in attributes:
            model = json.loads(attributes["model_config"])
            model["compile_config"] = json.loads(attributes.get("training_config", "{}"))
        is_whole = model and model["class_name"] in _MODELS
        return model if is_whole else None, _arrays(file), _listed(file)


def _arrays(file: h5py.File) -> Arrays:
    links: dict[str, object] = {}
    file.visititems_links(links.__setitem__)
    found = {}
    for name, link in links.items():
        item = file[name] if isinstance(link, h5py.HardLink) else None
        if item is None or (isinstance(item, h5py.Dataset) and (item.external or item.is_virtual)):
            raise CircuitError(f"{name!r} is a link, which is not followed; save one whole file")
        if isinstance(item, h5py.Dataset) and item.dtype.kind in "iuf" and item.shape is not None:
            found[re.sub(r"\\|_layer_checkpoint_dependencies", _as_now, name)] = item
    check_unpacked(sum(item.nbytes for item in found.values()))
    return {name: np.asarray(item) for name, item in found.items()}


def _as_now(old: re.Match) -> str:
    """Keras 2.13 has another name for "layers", and on Windows it parts names by a backslash."""
    return "/" if old[0] == "\\" else "layers"


def _listed(file: h5py.File) -> dict[str, list[str]]:
    """The older layout lists its layers in order, and each one's arrays."""
    root: Any = file.get("model_weights", file)

    def names(group: Any, key: str) -> list[str]:
        return [n.decode() if isinstance(n, bytes) else n for n in group.attrs.get(key, ())]

    groups = {layer: root[layer] for layer in names(root, "layer_names")}
    return {
        layer: [f"{group.name[1:]}/{name}" for name in names(group, "weight_names")]
        for layer, group in groups.items()
    }


def _renamed(arrays: Arrays, listed: dict[str, list[str]]) -> Arrays:
    """Name bare weights so that their order, and which are the biases, can be seen."""
    found, number = {}, 0
    for key in (key for keys in listed.values() for key in keys):
        number += (last := key.rpartition("/")[2].removesuffix(":0")) == "kernel"
        if last not in ("kernel", "bias") or key not in arrays:
            raise refusal(f"{key!r} is no dense layer's, and")
        found[f"layer{number}.{last}"] = arrays[key]
    return found or {
        re.sub("/vars/0$", ".kernel", re.sub("/vars/1$", ".bias", key)): array
        for key, array in arrays.items()
        if not re.match("_?metrics|compiled_", key) and "seed_generator" not in key
    }


class _Model:
    def __init__(self, arrays: Arrays, listed: dict[str, list[str]]) -> None:
        self.arrays, self.listed = arrays, listed

    def whole(self, stack: Stack, model: Config, folder: str) -> Stack:
        """`folder` is where the arrays of a model are, if it is within another."""
        seen: Counter[str] = Counter()
        for layer in _chain(model):
            kind, config = layer["class_name"], layer["config"]
            place = f"{folder}layers/{_snake(kind)}{f'_{seen[kind]}' if seen[kind] else ''}/"
            seen[kind] += 1
            if self.listed:
                place = folder or config["name"]
            with located(f"layer {config['name']!r}"):
                if kind in _MODELS:
                    stack = self.whole(stack, layer, place)
                else:
                    stack = _layer(stack, kind, config, self._weights(place, config["name"]))
        return stack

    def _weights(self, place: str, name: str) -> Iterator[NDArray]:
        if self.listed:  # a model within a model has one list for all of its layers
            keys = [k for k in self.listed[place] if place == name or k.split("/")[-2] == name]
        else:
            keys = sorted(key for key in self.arrays if key.startswith(f"{place}vars/"))
        yield from (self.arrays[key].astype(float) for key in keys)


def _snake(kind: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", "_", kind).lower()


def _chain(model: Config) -> list[Config]:
    """Return a model's layers, once it is sure that each reads only the one before."""
    config = model["config"]
    if isinstance(config, list):  # an early Sequential
        return config
    layers = config["layers"]
    if model["class_name"] != "Sequential":
        names = [layer["name"] for layer in layers]
        readers = [layer["inbound_nodes"] for layer in layers[1:]] + [config["output_layers"]]
        for name, reader, links in zip(names, [*names[1:], "output"], readers, strict=True):
            if list(_sources(links)) != [name]:
                raise refusal(f"{reader!r} does not read just the layer before it, so it")
    return layers


def _sources(links: object) -> Iterator[str]:
    """Both versions name a source by a list: its layer's name, and then numbers."""
    if isinstance(links, list) and len(links) > 2 and isinstance(links[0], str):
        yield links[0]
    elif isinstance(links, list | dict):
        for inner in links.values() if isinstance(links, dict) else links:
            yield from _sources(inner)


def _layer(stack: Stack, kind: str, config: Config, weights: Iterator[NDArray]) -> Stack:
    if kind == "Dense" and not config.get("quantization_config"):
        stack = stack.dense(next(weights).T, next(weights) if config["use_bias"] else 0.0)
        if next(weights, None) is not None:
            raise refusal("a quantized Dense")
        return _activated(stack, config["activation"])
    if kind == "Activation":
        return _activated(stack, config["activation"])
    if kind == "Softmax":
        return stack.softmax()
    if kind == "ReLU":
        if config["max_value"] is not None or config["negative_slope"] or config["threshold"]:
            raise refusal("a ReLU with a cap, a leak or a threshold")
        return stack.through(RELU)
    if kind == "Rescaling":
        return stack.scaled(config["scale"], config["offset"])
    if kind == "BatchNormalization" and not config.get("renorm"):
        gain = next(weights) if config["scale"] else 1.0
        shift = next(weights) if config["center"] else 0.0
        return stack.normalised(next(weights), next(weights), config["epsilon"], gain, shift)
    if _IDLE.fullmatch(kind) and config.get("data_format") != "channels_first":
        return stack
    raise refusal(kind)


def _activated(stack: Stack, name: Any) -> Stack:
    if name in ("softmax", "log_softmax"):
        return stack.softmax()
    if not isinstance(name, str) or name not in ACTIVATIONS or ACTIVATIONS[name].is_step:
        raise refusal(f"the activation {name if isinstance(name, str) else name['class_name']}")
    return stack if ACTIVATIONS[name] == LINEAR else stack.through(ACTIVATIONS[name])


def _as_trained(
    stack: Stack, training: Config | None, threshold: float | None
) -> tuple[Stack, Any]:
    """The loss tells what a last linear layer gives: logits, or values between 0 and 1."""
    if threshold is not None or not stack.ends_linear:
        return stack, threshold
    loss = json.dumps((training or {}).get("loss")).lower().replace("_", "")
    if '"fromlogits": true' in loss:
        return (stack.softmax(), None) if "categorical" in loss else (stack, 0.0)
    if re.search(r'"(squared)?hinge"', loss):
        return stack, 0.0
    values = r'"(ms|ma|bc)e"|"mean(squared|absolute)error"|"huber|"logcosh"|"binarycrossentropy"'
    return stack, 0.5 if re.search(values, loss) else None
