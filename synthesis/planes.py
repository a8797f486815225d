"""Make the neurons of a two-level circuit with arrays: a plane of cubes, and then the outputs.

They are the ones that each output's gate would make, one by one, in a netlist.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..base import limits
from ..base.arrays import offsets, take
from ..base.names import Namer
from ..composer import Circuit
from ..composer.storage.body import Body
from ..composer.storage.strength import strengthened
from ..composer.storage.wires import Wires
from ..composer.wiring import Wiring
from ..gates import Gate
from ..gates.library import WEIGHT
from ..gates.role import Role, library_role
from ..logic.covers import Cover, as_cubes, as_matrix
from .functions import TwoLevels, cube_gate

_ROLES = [library_role(label) for label in ("AND", "NOR", "ONE")]  # of cubes


def with_planes(shell: Circuit, logic: Sequence[tuple[Gate, Sequence[int]]]) -> Circuit:
    """Replace each neuron of `shell` with a gate, and the inputs that it reads, in their order."""
    planes, known = _Planes(shell), {}
    for name, (gate, reads) in zip(shell.wires.neurons, logic, strict=True):
        planes.add_output(name, gate, np.array(reads, np.intp))
        known[name] = planes.inputs + len(planes.names) - 1
    wires = Wires(shell.inputs, planes.names, known)
    return shell.with_body(planes.body(), wires) if logic else shell


class _Planes:
    def __init__(self, shell: Circuit) -> None:
        self.inputs, self.names = len(shell.inputs), list[str]()
        self._namer = Namer(taken=shell.wires)
        self._roles: list[Role] = []
        self._arrays: list[tuple] = []  # fan-ins, sources, weights, biases and levels
        self._wires = 0
        self._signals: dict[str, int] = {}  # of the cubes, spelled over all the inputs

    def _add(self, names: list[str], roles: list[Role], *arrays: Sequence | NDArray) -> None:
        self.names += names
        self._roles += roles
        self._arrays.append(arrays)
        self._wires += len(arrays[1])
        limits.check_size(len(self.names), self._wires)

    def add_output(self, name: str, gate: Gate, reads: NDArray) -> None:
        if isinstance(gate, TwoLevels):
            sources, in_no_cube = self._add_cubes(name, gate.cover, reads)
            neuron = cube_gate(in_no_cube, not gate.cover.value)
        else:
            ((neuron, wires),) = gate.steps(len(reads))
            sources = reads[list(wires)]
        weights = dict(zip(sources.tolist(), neuron.weights, strict=True))
        if len(weights) < len(sources):  # an input and its inverse cancel out
            weights |= dict.fromkeys(np.flatnonzero(np.bincount(sources) > 1).tolist(), 0.0)
        level = 1 + (sources >= self.inputs).any()
        wires = np.fromiter(weights, np.intp), np.fromiter(weights.values(), float)
        arrays = [len(weights)], *wires, [neuron.bias], [level]
        self._add([name], [neuron.role], *arrays)

    def _add_cubes(self, name: str, cover: Cover, reads: NDArray) -> tuple[NDArray, str]:
        """Return each cube's signal, and the values that these have when no cube is true."""
        narrow = as_matrix(list(dict.fromkeys(cover.cubes)), len(reads))
        cubes = np.full((len(narrow), self.inputs), ord("-"), np.uint8)
        cubes[:, reads] = narrow
        ones, zeros = (np.einsum("ij->i", narrow == digit, dtype=np.intp) for digit in b"10")
        is_lone = ones + zeros == 1  # it needs no neuron
        signals = np.full(len(cubes), -1)
        signals[~is_lone] = [self._signals.get(cube, -1) for cube in as_cubes(cubes[~is_lone])]
        signals[is_lone] = np.nonzero(cubes[is_lone] != ord("-"))[1]
        new = np.flatnonzero(signals < 0)
        signals[new] = self.inputs + len(self.names) + np.arange(len(new))
        self._signals.update(zip(as_cubes(cubes[new]), signals[new].tolist(), strict=True))

        kinds = np.select([is_lone, ones > 0, zeros > 0], [-1, 0, 1], 2)
        numbers = np.choose(kinds[new], [np.cumsum(kinds == kind)[new] for kind in range(3)])
        stems = take([f"{name}.{role.label.lower()}" for role in _ROLES], kinds[new])
        names = [f"{stem}{k}" for stem, k in zip(stems, numbers.tolist(), strict=True)]
        if not self._namer.taken.isdisjoint(names):  # the file's own names win
            names = list(map(self._namer.fresh, names))

        places = np.flatnonzero((digits := narrow[new].ravel()) != ord("-"))
        weights = np.where(digits[places] == ord("1"), WEIGHT, -WEIGHT)
        wires = np.tile(reads, len(new))[places], weights
        rest = WEIGHT * (0.5 - ones[new]), np.ones(len(new), np.intp)
        self._add(names, take(_ROLES, kinds[new]), (ones + zeros)[new], *wires, *rest)
        return signals, (is_lone * zeros + ord("0")).astype(np.uint8).tobytes().decode()

    def body(self) -> Body:
        columns = zip(*self._arrays, strict=True)
        fan_ins, sources, weights, biases, levels = map(np.concatenate, columns)
        arrays = sources, weights, biases, levels, np.zeros(len(biases), np.uint8)
        return strengthened(Body(Wiring(self.inputs, offsets(fan_ins), *arrays), self._roles))
