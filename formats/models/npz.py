"""A network's layers as NumPy matrices: thetagate's own archives, and other people's."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.lib.format import read_array
from numpy.typing import NDArray

from ...base import CircuitError, limits
from ...base.errors import located
from ...base.files import read_bytes
from ...composer import Circuit, Layer, layers
from ...gates import Neuron
from ...gates.activations import BITS, LINEAR, SIGMOID, Activation, checked_levels, named
from ..registry import Reading
from .bare import from_arrays
from .unpacking import archive, parsing

_PORTS = "inputs", "outputs"


def write(circuit: Circuit) -> Iterator[bytes]:
    """Layer k has `theta{k}`, `identity{k}` and `units{k}`. The last one's rows are the outputs.

    Unless every neuron is a plain sigmoid, it has `activation{k}` and `reading{k}` too.
    """
    count, drivers = len(circuit.inputs), list(circuit.drivers.values())
    *hidden, last = layers(circuit) or [
        Layer(list(circuit.inputs), np.eye(count, count + 1, 1), [True] * count, [LINEAR] * count)
    ]
    row = {wire: index for index, wire in enumerate(last.units)}
    picks = [row[wire] for wire in drivers]
    identity, kinds = [last.identity[i] for i in picks], [last.activations[i] for i in picks]
    last = Layer(drivers, last.theta[picks], identity, kinds)
    arrays: dict = {key: np.array(getattr(circuit, key), str) for key in _PORTS}
    if circuit.input_levels != BITS:
        arrays["levels"] = np.array(circuit.input_levels)
    for number, (units, theta, identity, kinds) in enumerate([*hidden, last], 1):
        arrays[f"theta{number}"] = theta
        arrays[f"identity{number}"] = np.array(identity, bool)
        arrays[f"units{number}"] = np.array(units, str)
        if set(circuit.wiring.activations) - {SIGMOID}:
            arrays[f"activation{number}"] = np.array([kind.name for kind in kinds], str)
            readings = [(kind.low, kind.high, kind.threshold, kind.tie) for kind in kinds]
            arrays[f"reading{number}"] = np.reshape(readings, (-1, 4))
    np.savez_compressed(buffer := io.BytesIO(), **arrays)
    yield buffer.getvalue()


def read(path: Path, options: Reading) -> Circuit:
    arrays = _arrays(path)
    if "units1" in arrays:
        return _own(arrays, path.stem)
    has_names = {key for key in _PORTS if key in arrays and arrays[key].dtype.kind == "U"}
    ports = [_array(arrays, k, "U", None).tolist() if k in has_names else None for k in _PORTS]
    return from_arrays(arrays, path.stem, options, *ports)


def _arrays(path: Path) -> dict[str, NDArray]:
    content = read_bytes(path)
    fix = "write it with numpy.savez, and give that arrays, not a dictionary or a list of them"
    with parsing(f"this is not a whole archive of numbers; {fix}"):
        found = archive(content)
        arrays = {n.removesuffix(".npy"): read_array(found.open(n)) for n in found.namelist()}
    # An empty array takes no room, however long it says that it is.
    longest = max((length for array in arrays.values() for length in array.shape), default=0)
    limits.check_size(longest - 1, sum(array.size for array in arrays.values() if array.ndim > 1))
    return arrays


def _array(arrays: dict[str, NDArray], key: str, kinds: str, *shape: int | None) -> NDArray:
    """Return an array, checking its kind of element and its shape. None allows any length."""
    if (array := arrays.get(key)) is None:
        raise CircuitError(f"the array {key!r} is missing")
    lengths = zip(shape, array.shape, strict=False)
    fits = array.ndim == len(shape) and all(n in (None, m) for n, m in lengths)
    if not fits or array.dtype.kind not in kinds:
        found = f"{array.dtype} in shape {array.shape}"
        wanted = " × ".join("any" if n is None else str(n) for n in shape)
        kind = {"U": "names", "b": "bools"}.get(kinds, "numbers")
        raise CircuitError(f"{key!r} holds {found}; it needs {wanted} {kind}")
    codes = np.frombuffer(array.tobytes() if kinds == "U" else b"", f"{array.dtype.str[0]}u4")
    if (codes > sys.maxunicode).any():
        raise CircuitError(f"{key!r} holds something other than text; the file is damaged")
    return array


def _own(arrays: dict[str, NDArray], name: str) -> Circuit:
    levels = _array(arrays, "levels", "iuf", 2).tolist() if "levels" in arrays else BITS
    circuit = Circuit(name, levels=checked_levels(levels))
    wires = circuit.add_inputs(*_array(arrays, "inputs", "U", None).tolist())
    is_plain = not any(key.startswith(("activation", "reading")) for key in arrays)
    for number in range(1, 1 + sum(key.startswith("units") for key in arrays)):
        units = _array(arrays, f"units{number}", "U", None).tolist()
        theta = _array(arrays, f"theta{number}", "iuf", len(units), 1 + len(wires))
        identity = _array(arrays, f"identity{number}", "b", len(units))
        kinds = [SIGMOID] * len(units) if is_plain else _activations(arrays, number, len(units))
        before, wires, made = wires, [], {}
        for unit, row, carried, kind in zip(units, theta, identity, kinds, strict=True):
            used = np.flatnonzero(row[1:])
            sources, weights = [before[index] for index in used], row[1:][used].tolist()
            with located(f"theta{number}, unit {unit!r}"):
                if carried and (row[0] or weights != [1]):
                    raise CircuitError("an identity unit has a bias of 0 and a single weight of 1")
                key = unit, kind, row[0], *weights, *sources  # two outputs may share a neuron
                if not carried and key not in made:
                    neuron = Neuron(weights, row[0], activation=kind)
                    made[key] = circuit.add(neuron, *sources, name=circuit.wires.fresh(unit))
            wires.append(sources[0] if carried else made[key])
    for name, wire in zip(_array(arrays, "outputs", "U", len(wires)).tolist(), wires, strict=True):
        circuit.add_output(name, wire)
    return circuit


def _activations(arrays: dict[str, NDArray], number: int, count: int) -> list[Activation]:
    names = _array(arrays, f"activation{number}", "U", count).tolist()
    readings = _array(arrays, f"reading{number}", "iuf", count, 4).tolist()
    with located(f"activation{number}"):
        return [saved_activation(name, *row) for name, row in zip(names, readings, strict=True)]


def saved_activation(
    name: str, low: float, high: float, threshold: float, tie: float
) -> Activation:
    usual = named(name)
    kind = usual.between(checked_levels([low, high]))._replace(
        threshold=threshold, tie=int(tie == 1)
    )
    fixed = ("low", "high") if usual.is_ramp else ("threshold",)
    changed = any(getattr(kind, key) != getattr(usual, key) for key in fixed)
    if changed or tie not in (0, 1) or not abs(threshold) <= limits.VALUE:
        raise CircuitError(f"a {usual.name} cannot have the reading {[low, high, threshold, tie]}")
    return kind
