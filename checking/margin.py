"""A network's margin, as the fields of a verdict."""

from typing import Any

from ..simulator import Network
from .verdict import Facts


def margin_at(network: Network, weakest: Any, margin: float) -> Facts:
    """`weakest` is a neuron's signal."""
    wiring = network.wiring
    if margin <= 2 * wiring.tolerances()[weakest - wiring.inputs] or margin < 1e-36:
        margin = 0  # a step whose z is 0 on a row
    elif wiring.activation(weakest - wiring.inputs).is_step:
        margin = float(f"{margin:.9g}")  # without its tolerance
    return {"margin": float(margin), "weakest": network.names[weakest]}


def too_small(facts: Facts, wanted: float) -> Facts:
    margin = facts["margin"]
    shown = f"{margin:.4g}" if float(f"{margin:.4g}") < wanted else margin
    reason = f"Its margin is {shown}, at {facts['weakest']!r}, but must be at least {wanted:g}."
    return facts | {"verdict": "invalid", "reason": reason}
