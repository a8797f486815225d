"""The neuron, and the logic gates that hand-set weights make of it."""

from .gate import Gate
from .library import AND, BUF, GATES, MAJ, MUX, NAND, NOR, NOT, ONE, OR, XNOR, XOR, ZERO, at_least
from .neuron import Neuron, sigmoid

__all__ = [
    "AND",
    "BUF",
    "GATES",
    "MAJ",
    "MUX",
    "NAND",
    "NOR",
    "NOT",
    "ONE",
    "OR",
    "XNOR",
    "XOR",
    "ZERO",
    "Gate",
    "Neuron",
    "at_least",
    "sigmoid",
]
