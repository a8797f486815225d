"""Make neurons of Boolean functions: one where one will do, else two levels."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from ..gates import Gate, Neuron
from ..gates.library import WIDEST, strengthened
from ..gates.threshold import one_neuron, threshold_gate
from ..logic import limits
from ..logic.covers import Cover, Flat, flat, smaller_cover
from .circuit import Circuit, Wire

Part = Gate | Neuron | Cover

WIDEST_COVER = 12  # past this many inputs, a cover keeps its own cubes

_SIGNS = {"1": 1, "0": -1, "-": 0}


def from_table(on: Flat, off: Flat) -> Neuron | Cover:
    """Rows that are in neither table do not matter."""
    return _solved(np.packbits(on).tobytes(), np.packbits(off).tobytes(), len(on))


@lru_cache(maxsize=4096)
def _solved(packed_on: bytes, packed_off: bytes, rows: int) -> Neuron | Cover:
    on, off = (
        np.unpackbits(np.frombuffer(packed, np.uint8), count=rows).view(bool)
        for packed in (packed_on, packed_off)
    )
    return one_neuron(on, off) or smaller_cover(on, off)


@lru_cache(maxsize=4096)
def from_cover(cover: Cover, width: int) -> Neuron | Cover:
    if not cover.cubes:
        return cube_gate("-" * width, not cover.value)
    if len(cover.cubes) == 1:
        return cube_gate(cover.cubes[0], cover.value)
    if width > WIDEST_COVER:
        return cover
    on = flat(cover, width)
    return from_table(on, ~on)


def cube_gate(cube: str, value: bool = True) -> Neuron:
    """Return one neuron that is `value` on the cube. An inverted input has a negative weight."""
    if value:
        return threshold_gate(tuple(map(_SIGNS.__getitem__, cube)), cube.count("1"))
    return threshold_gate(tuple(-_SIGNS[c] for c in cube), 1 - cube.count("1"))


class Synthesizer:
    """Places parts in a circuit. A cube that several covers have becomes one neuron."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self._cubes: dict[tuple[str, tuple[Wire, ...]], Wire] = {}
        self._wires = 0

    def place(self, part: Part, inputs: Sequence[Wire], name: str) -> None:
        if isinstance(part, Cover):
            part, inputs = self._second_level(part, inputs, name)
        elif isinstance(part, Neuron) and 0 in part.weights:  # inputs that make no difference
            inputs = list(compress(inputs, part.weights))
            part = Neuron(list(filter(None, part.weights)), part.bias, part.gate)
        self.circuit.place(part, inputs, name)

    def _second_level(
        self, cover: Cover, inputs: Sequence[Wire], name: str
    ) -> tuple[Neuron, list[Wire]]:
        """Place the cubes, and return the gate that joins them, with its inputs."""
        terms: dict[tuple[Wire, str], None] = {}  # each with its value when its cube is false
        wide = len(cover.cubes) > WIDEST  # the cubes would be strengthened afterwards, at more cost
        for cube in cover.cubes:
            literals = cube.replace("-", "")
            wires = tuple(compress(inputs, map(_SIGNS.get, cube)))
            if len(wires) == 1:
                terms[wires[0], "1" if literals == "0" else "0"] = None
                continue
            if (literals, wires) not in self._cubes:
                self._wires += len(wires)
                limits.check_size(len(self.circuit.graph), self._wires)
                helper = self.circuit.fresh(f"{name}.cube{len(terms) + 1}")
                gate = strengthened(cube_gate(literals)) if wide else cube_gate(literals)
                self._cubes[literals, wires] = self.circuit.place(gate, wires, helper)
            terms[self._cubes[literals, wires], "0"] = None
        in_no_cube = "".join(value for _, value in terms)
        return cube_gate(in_no_cube, not cover.value), [wire for wire, _ in terms]
