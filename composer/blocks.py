"""Which neurons came from one use of a subcircuit, or of a gate that has several."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Block(NamedTuple):
    name: str  # empty for a gate that was given none
    kind: str  # such as "XOR" or "half_adder"
    inputs: Sequence[str] = ()  # wires, in the order of any `ports`
    ports: Sequence[str] = ()
    outputs: Mapping[str, str] | None = None  # each port's wire; a gate's is its last neuron


# A block's neurons are added one after another, so a range of their numbers finds them all.
Span = tuple[range, Block]
