"""Line up a second network's ports with those of the network that is checked."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..logic import CircuitError, Ports
from ..logic.errors import counted, listing, located
from ..logic.ports import by_name, match_ports
from ..logic.tiles import Bits, Tiles
from ..simulator import Network


class Matched(NamedTuple):
    """A network that takes our rows, and answers in the order of our outputs."""

    network: Network
    inputs: list[int]  # our column for each of its inputs
    outputs: list[int]  # its column for each of our outputs
    note: str = ""  # on any guess at which port is which

    def packed(self, tiles: Tiles, total: int) -> Bits:
        return self.network.packed(tiles.columns(self.inputs), total)[self.outputs]

    def replay(self, row: Bits) -> NDArray[np.bool_]:
        """Take one row through the forward pass."""
        return self.network.z(row[self.inputs])[self.outputs] >= 0


def matched(
    ours: Network,
    theirs: Network,
    match: str | None = None,
    renames: Mapping[str, str] = {},
    in_class: bool = False,
) -> Matched:
    """`renames` pairs our ports or buses with theirs. `match` says how to pair the rest.

    `in_class`, a circuit need not have every name that is renamed.
    """
    sides = {"inputs": (ours.inputs, theirs.inputs), "outputs": (ours.outputs, theirs.outputs)}
    pairs: dict[str, list[tuple[str, str]]] = {kind: [] for kind in sides}
    for old, new in renames.items():
        with located(f"--map {old}={new}"):
            kinds = [k for k, (a, b) in sides.items() if _bits(a, old) and _bits(b, new)]
            if not (kinds or (in_class and any(_bits(b, new) for _, b in sides.values()))):
                raise CircuitError(
                    "name an input or output of the circuit, and then the one that it stands "
                    "for under --against"
                )
            for kind in kinds:
                left, right = _bits(sides[kind][0], old), _bits(sides[kind][1], new)
                if len(left) != len(right):
                    raise CircuitError(f"this pairs {counted(len(left), 'bit')} with {len(right)}")
                pairs[kind] += zip(left, right, strict=True)
    (inputs, first), (outputs, second) = (_places(*sides[k], k, match, pairs[k]) for k in sides)
    note = f"Matched by position: {listing(first + second)}." if first + second else ""
    return Matched(theirs, np.argsort(inputs).tolist(), outputs, note)


def _bits(ports: Ports, name: str) -> list[str]:
    return [name] if name in ports.position else ports.buses.get(name, [])


def _places(
    ours: Ports, theirs: Ports, kind: str, match: str | None, pairs: list[tuple[str, str]]
) -> tuple[list[int], list[str]]:
    """Return the place of each of our ports among theirs, and the pairs that were a guess."""
    partner, taken = dict(pairs), {name for _, name in pairs}
    if not len(pairs) == len(partner) == len(taken):
        raise CircuitError(f"--map names one of the {kind} twice; give each one partner")
    left, right = [n for n in ours if n not in partner], [n for n in theirs if n not in taken]
    places = match_ports(left, right, kind, match, "pair them with --map or --match position")
    partner.update(zip(left, (right[place] for place in places), strict=True))
    guessed = not match and len(left) > 1 and by_name(left, right) is None
    guesses = [f"{name} = {partner[name]}" for name in left] if guessed else []
    return [theirs.position[partner[name]] for name in ours], guesses
