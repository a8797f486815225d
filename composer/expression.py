"""Boolean expressions, such as `a ^ b` and `MAJ(a, b, c)`, as gates."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..gates import BUF, Gate
from ..gates.gate import Add
from ..logic import CircuitError
from ..logic.errors import listing
from ..logic.ports import count_ports, expand, natural_key
from .circuit import Circuit
from .grammar import NAME, RANGE, WORDS, Tree, parse_tree

_OPERAND = re.compile(rf"({NAME})({RANGE})?(\s*\()?")


class Expression(NamedTuple):
    """A gate, and the names of the wires that it reads: one for each time that a name is used."""

    gate: Gate
    inputs: list[str]


def parse(text: str) -> Expression:
    """Read an expression. Those that differ only in their names are parsed just once."""
    names: list[tuple[str, str]] = []  # each with any range

    def anonymous(match: re.Match[str]) -> str:
        name, bits, call = match.groups("")
        if call or (name.lower() in WORDS and not bits):
            return match[0]
        names.append((name.strip('"'), bits))
        return f" v{bits} "

    shape = _OPERAND.sub(anonymous, text)
    ranges = [name + bits for name, bits in names if bits]
    fan_in = len(names) - len(ranges) + (count_ports(*ranges) if ranges else 0)
    try:
        gate = _gate(shape)
    except CircuitError:
        parse_tree(text)  # raises the same error, pointing into the user's own text
        raise
    gate.steps(fan_in)  # refuses a huge one before its ranges are spelled out
    wires = [wire for name, bits in names for wire in (expand(name + bits) if bits else (name,))]
    return Expression(gate, wires)


def from_expression(text: str, inputs: Sequence[str] | None = None) -> Circuit:
    """Make a circuit with the output `out`. Inputs sort naturally unless `inputs` orders them."""
    gate, used = parse(text)
    circuit = Circuit(" ".join(text.split()))
    circuit.add_inputs(*(sorted(set(used), key=natural_key) if inputs is None else inputs))
    if missing := [name for name in dict.fromkeys(used) if name not in circuit.graph]:
        raise CircuitError(f"the expression also uses {listing(missing)}; list every input")
    circuit.add_output("out", circuit.add(gate, *used, name=circuit.fresh("out")))
    return circuit


@lru_cache(maxsize=4096)
def _gate(text: str) -> Gate:
    tree = parse_tree(text)
    if tree is None:
        return BUF
    # Reversed, this walk lists operands from left to right, each before its operator.
    postfix: list[Tree] = []
    pending: list[Tree] = [tree]
    while pending:
        postfix.append(node := pending.pop())
        pending += node[1] if node else ()

    def schematic(add: Add, *wires: int) -> int:
        unread, stack = iter(wires), []
        for node in reversed(postfix):
            if node is None:
                stack.append(next(unread))
            else:
                start = len(stack) - len(node[1])
                stack[start:] = [add(node[0], *stack[start:])]
        return stack[0]

    return Gate(
        "an expression names single wires, or a range such as a[3:0] in a call; this one",
        "",
        schematic,
        postfix.count(None),
    )
