"""Line up a second network's ports with those of the network that is checked."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..logic import CircuitError, Ports
from ..logic.errors import counted, located
from ..logic.ports import match_ports
from ..logic.tiles import Bits, Tiles
from ..simulator import Network


class Matched(NamedTuple):
    """A network that takes our rows, and answers in the order of our outputs."""

    network: Network
    inputs: list[int]  # our column for each of its inputs
    outputs: list[int]  # its column for each of our outputs

    def packed(self, tiles: Tiles, total: int) -> Bits:
        return self.network.packed(tiles.columns(self.inputs), total)[self.outputs]

    def replay(self, row: Bits) -> NDArray[np.bool_]:
        """Take one row through the forward pass."""
        return self.network.z(row[self.inputs])[self.outputs] >= 0

    def beside(self, care: Network) -> "Matched":
        """Match the same way a network that has this one's names, in any order."""
        own = self.network
        inputs = [self.inputs[own.inputs.position[name]] for name in care.inputs]
        return Matched(care, inputs, [care.outputs.position[own.outputs[k]] for k in self.outputs])


def matched(
    ours: Network, theirs: Network, match: str | None = None, renames: Mapping[str, str] = {}
) -> Matched:
    """`renames` pairs our ports or buses with theirs. `match` says how to pair the rest."""
    sides = {"inputs": (ours.inputs, theirs.inputs), "outputs": (ours.outputs, theirs.outputs)}
    pairs: dict[str, list[tuple[str, str]]] = {kind: [] for kind in sides}
    for old, new in renames.items():
        with located(f"--map {old}={new}"):
            kinds = [k for k, (a, b) in sides.items() if _bits(a, old) and _bits(b, new)]
            # In a class, some files may need no such pair.
            if not kinds and not any(_bits(a, new) and _bits(b, new) for a, b in sides.values()):
                raise CircuitError(
                    "name an input or output of the circuit, and then the one that it stands "
                    "for under --against"
                )
            for kind in kinds:
                left, right = _bits(sides[kind][0], old), _bits(sides[kind][1], new)
                if len(left) != len(right):
                    raise CircuitError(f"this pairs {counted(len(left), 'bit')} with {len(right)}")
                pairs[kind] += zip(left, right, strict=True)
    inputs, outputs = (_places(*sides[kind], kind, match, pairs[kind]) for kind in sides)
    return Matched(theirs, np.argsort(inputs).tolist(), outputs)


def _bits(ports: Ports, name: str) -> list[str]:
    return [name] if name in ports.position else ports.buses.get(name, [])


def _places(
    ours: Ports, theirs: Ports, kind: str, match: str | None, pairs: list[tuple[str, str]]
) -> list[int]:
    partner, taken = dict(pairs), {name for _, name in pairs}
    if not len(pairs) == len(partner) == len(taken):
        raise CircuitError(f"--map names one of the {kind} twice; give each one partner")
    left, right = [n for n in ours if n not in partner], [n for n in theirs if n not in taken]
    places = match_ports(left, right, kind, match, "pair them with --map or --match position")
    partner.update(zip(left, (right[place] for place in places), strict=True))
    return [theirs.position[partner[name]] for name in ours]
