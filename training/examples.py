"""What a network is to learn."""

from typing import NamedTuple

import numpy as np

from ..composer import Circuit
from ..logic import CircuitError
from ..logic.errors import located
from ..logic.ports import match_ports
from ..logic.rows import Bits
from ..simulator import Network


class Examples(NamedTuple):
    rows: Bits  # (rows, inputs)
    targets: Bits  # (rows, outputs)
    care: Bits  # like targets, and 0 where an output does not matter


def examples(circuit: Circuit, target: Circuit, rows: Bits) -> Examples:
    """Take the target's outputs on the circuit's `rows`, leaving out rows that do not matter."""
    with located(f"target {target.name}"):
        inputs, outputs = _port_orders(circuit, target)
    theirs = rows[:, inputs]
    targets = Network(target).bits(theirs)[:, outputs]
    if target.care is None:
        return Examples(rows, targets, np.ones_like(targets))
    care_inputs, care_outputs = _port_orders(target, target.care)
    care = Network(target.care).bits(theirs[:, care_inputs])[:, care_outputs][:, outputs]
    if not (kept := care.any(axis=1)).any():
        raise CircuitError('there is nothing to learn: "care" is 0 on every row')
    return Examples(rows[kept], targets[kept], care[kept])


def _port_orders(ours: Circuit, theirs: Circuit) -> tuple[list[int], list[int]]:
    """Return the columns that turn our rows into theirs, and their results into ours."""
    inputs = match_ports(ours.inputs, theirs.inputs, "inputs")
    return np.argsort(inputs).tolist(), match_ports(ours.outputs, theirs.outputs, "outputs")
