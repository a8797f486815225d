"""The parts of the report that only a clocked circuit has."""

from typing import TYPE_CHECKING

from ...base.errors import counted, option
from ...base.text.document import Part, grid, percent
from ..sequences import LONGER

if TYPE_CHECKING:
    from ..comparison import Comparison


def unrolling(comparison: "Comparison") -> str:
    if not (ticks := comparison.examples.ticks):
        return ""
    return (
        f"A sequence has {counted(ticks, 'tick')} of random inputs, from reset. Only the outputs "
        "have targets, so the network must find its own states. "
    )


def meaning(comparison: "Comparison") -> str:
    """Say what it is to stay right, if any runs were tried on the longer sequences."""
    fresh, tolerance = comparison.fresh, comparison.settings.tolerance
    if fresh is None or not (comparison.chosen.solved or tolerance == 0):
        return ""
    verdict = "That is a test and not a proof. The check command can look for a proof."
    if not comparison.chosen.stayed_right:
        verdict = f"None does. More {option('ticks')} or a lower {option('tolerance')} may help."
    return (
        f"A {'solved ' * (tolerance > 0)}run stays right if its outputs round to their targets all "
        f"through {counted(len(fresh.rows), 'fresh sequence')} of {fresh.ticks:,} ticks, which is "
        f"{LONGER} times as long as in training. {verdict}"
    )


def lasting(comparison: "Comparison") -> list[Part]:
    """Say how many runs are right for longer than they were trained."""
    if not (text := meaning(comparison)):
        return []
    results = comparison.results
    lines = [(r.title, r.solved, r.stayed_right, percent(r.stayed_right / r.runs)) for r in results]
    return [text, grid([["network"], [">solved", ">stay right", ">share of all"]], lines)]


def advice(comparison: "Comparison") -> str:
    if not any(result.template.registers for result in comparison.results):
        return f"Without registers, a network remembers nothing. Try {option('hidden', 8)}."
    epochs, ticks, hidden = map(option, ("epochs", "ticks", "hidden"))
    return f"More {epochs}, fewer {ticks} or a wider {hidden} may."
