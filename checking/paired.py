"""Line up a second network's ports with those of the network that is checked."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..base.errors import CircuitError, counted, listing, located, option
from ..composer import Circuit
from ..composer.registers import outer_inputs, outer_outputs
from ..logic import Ports
from ..logic.pairing import Partners, mismatch, pair
from ..logic.tiles import Bits, Tiles
from ..simulator import Network

_KINDS = "inputs", "outputs"


class Matched(NamedTuple):
    """A network that takes our rows, and answers in the order of our outputs."""

    network: Network
    inputs: list[int]  # our column for each of its inputs
    outputs: list[int]  # its column for each of our outputs

    @staticmethod
    def in_order(network: Network) -> "Matched":
        """For a network with our own ports."""
        return Matched(network, list(range(len(network.inputs))), list(range(len(network.outputs))))

    @staticmethod
    def in_time(network: Network) -> "Matched":
        """The same for its outer ports."""
        inputs, outputs = len(network.outer_inputs), len(network.outer_outputs)
        return Matched(network, list(range(inputs)), list(range(outputs)))

    def packed(self, tiles: Tiles, total: int) -> Bits:
        return self.network.packed(tiles.columns(self.inputs), total)[self.outputs]

    def replay(self, row: Bits) -> NDArray[np.bool_]:
        """Take one row through the forward pass."""
        return self.network.leads(self.network.levelled(row[self.inputs]))[self.outputs] >= 0


class Lineup:
    """A circuit's ports, paired with the specification's.

    `renames` pairs ports or buses, and `match` says how to pair the rest. `in_class`, a circuit
    need not have every name that is renamed. A row has our inputs, and then those `left_out`.
    `in_time`, the ports are only the outer ones: no state, next state or clock.
    """

    def __init__(
        self,
        circuit: Circuit,
        spec: Network,
        match: str | None,
        renames: Mapping[str, str],
        in_class: bool,
        in_time: bool = False,
    ) -> None:
        self._circuit, self._spec = circuit, spec
        self._sides = {kind: (getattr(circuit, kind), getattr(spec, kind)) for kind in _KINDS}
        if in_time:
            self._sides["inputs"] = outer_inputs(circuit), spec.outer_inputs
            self._sides["outputs"] = outer_outputs(circuit), spec.outer_outputs
        given = _renamed(self._sides, renames, in_class)
        self._pairings = {
            k: pair(*self._sides[k], k, match, given[k], self._fix(k)) for k in _KINDS
        }
        self.expected = self._matched(*(pairing.partners for pairing in self._pairings.values()))
        ours, theirs = self._sides["inputs"]
        columns = zip(theirs, self.expected.inputs, strict=True)
        self.left_out = [name for name, column in columns if column >= len(ours)]

    def _fix(self, kind: str) -> str:
        """Offer only what could mend a mismatch."""
        ours, theirs = self._sides[kind]
        if len(ours) == len(theirs):
            return f"pair them with {option('map')} or {option('match', 'position')}"
        if kind == "inputs":
            return f"pair them with {option('map')}"
        return "give both the same outputs"

    def _matched(self, inputs: Partners, outputs: Partners) -> Matched:
        (ours, given), spec = self._sides["inputs"], self._spec
        columns = {theirs: ours.position[name] for name, theirs in inputs.items()}
        left_out = [name for name in given if name not in columns]
        columns |= {name: column for column, name in enumerate(left_out, len(ours))}
        places = [spec.outputs.position[outputs[name]] for name in self._sides["outputs"][0]]
        return Matched(spec, [columns[name] for name in given], places)

    def widened(self, circuit: Circuit) -> Network:
        """Give a circuit the inputs that it leaves out, wired to nothing."""
        if self.left_out:
            circuit = circuit.copy()
            for name in self.left_out:
                circuit.add_inputs(circuit.wires.fresh(name))
        return Network(circuit)

    def rivals(self) -> Iterator[Matched]:
        """Yield the other pairings that may be meant. If they are too many, ask which is."""
        pairings = self._pairings.values()
        if any(pairing.rivals is None for pairing in pairings):
            raise self.question()
        ways = product(*([pairing.partners, *(pairing.rivals or ())] for pairing in pairings))
        return (self._matched(*way) for way in list(ways)[1:])

    def question(self) -> CircuitError:
        kind = next(k for k, p in self._pairings.items() if p.rivals is None or p.rivals)
        fix = f"the verdict may depend on which is which, so {self._fix(kind)}"
        return mismatch(*self._sides[kind], kind, fix)

    def note(self) -> str:
        """Say what the names alone did not."""
        pairs: dict[str, list[str]] = {}
        for partners, how, inferred, _ in self._pairings.values():
            pairs.setdefault(f"Matched by {how}", []).extend(
                f"{name} = {partners[name]}" for name in inferred
            )
        pairs["Inputs left out"] = self.left_out
        paired = self._pairings["inputs"].partners
        pairs["Extra inputs"] = [name for name in self._sides["inputs"][0] if name not in paired]
        return " ".join(f"{label}: {listing(names)}." for label, names in pairs.items() if names)


def _renamed(
    sides: dict[str, tuple[Ports, Ports]], renames: Mapping[str, str], in_class: bool
) -> dict[str, Partners]:
    pairs: dict[str, list[tuple[str, str]]] = {kind: [] for kind in sides}
    for old, new in renames.items():
        with located(f"{option('map')} {old}={new}"):
            kinds = [k for k, (a, b) in sides.items() if _bits(a, old) and _bits(b, new)]
            if not (kinds or (in_class and any(_bits(b, new) for _, b in sides.values()))):
                raise CircuitError(
                    "put an input or output of the circuit before the =, and its partner in the "
                    "specification after it"
                )
            for kind in kinds:
                left, right = _bits(sides[kind][0], old), _bits(sides[kind][1], new)
                if len(left) != len(right):
                    raise CircuitError(f"this pairs {counted(len(left), 'bit')} with {len(right)}")
                pairs[kind] += zip(left, right, strict=True)
    for kind, some in pairs.items():
        if not len(some) == len(dict(some)) == len({name for _, name in some}):
            twice = f"one of the {kind} twice"
            raise CircuitError(f"{option('map')} names {twice}; give each one partner")
    return {kind: dict(some) for kind, some in pairs.items()}


def _bits(ports: Ports, name: str) -> list[str]:
    return [name] if name in ports.position else ports.buses.get(name, [])
