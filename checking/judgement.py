"""Turn what a search found into the fields of a verdict."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..logic.tiles import Bits
from .search import Finding, Search


def judgement(search: Search, finding: Finding, goal: str) -> dict[str, Any]:
    """`goal` is what the network should compute, in words."""
    facts = _firmness(search) | {"method": finding.method}
    tie, inputs = search.tie, search.network.inputs
    if finding.row is not None:
        if replayed := _replayed(search, finding.row):
            reason = f"The network does not compute {goal}."
            return facts | replayed | {"verdict": "differs", "reason": reason}
        tie = finding.row
    if tie is not None:
        reason = (
            "An output's z is within rounding of 0 on a row. If that is meant to fire, as a "
            'perceptron does, add "activation": "step".'
        )
        return facts | {"verdict": "undecided", "reason": reason, "tie": _named(inputs, tie)}
    if finding.doubt:
        return facts | {"verdict": "undecided", "reason": finding.doubt}
    rows = f"all 2^{len(inputs)} rows" if len(inputs) > 20 else f"all {2 ** len(inputs):,} rows"
    rows = "every row that counts" if search.care else rows if inputs else "its one row"
    if not search.judged.all():
        reason = (
            f"Its outputs are clear of z = 0 on {rows}. Own weights intend no logic, so give "
            "--against to see whether they are right."
        )
        return facts | {"verdict": "holds", "reason": reason}
    return facts | {"verdict": "holds", "reason": f"The network computes {goal} on {rows}."}


def _firmness(search: Search) -> dict[str, Any]:
    """The margin is over all neurons if they act as gates, and otherwise over the outputs."""
    network, survey = search.network, search.survey
    signals = network.signals(neurons=True)
    if survey is None:
        margins, digital = network.proof.margins[signals], network.is_proved(neurons=True) or None
    else:
        margins, digital = survey.least, survey.digital and (search.whole or None)
    skipped = 0 if digital else len(network.hidden)
    if not np.isfinite(margin := margins[skipped:].min(initial=np.inf)):
        return {"digital": digital}
    weakest = network.names[signals[skipped + margins[skipped:].argmin()]]
    return {"digital": digital, "margin": float(margin), "weakest": weakest}


def _replayed(search: Search, row: Bits) -> dict[str, Any] | None:
    """Confirm a wrong row by the forward pass. Only a tie, in an unproved network, can fail."""
    network, care, expected = search.network, search.care, search.expected
    ours = network.z(row) >= 0
    theirs = np.where(
        search.judged & (care.replay(row) if care else True), expected.replay(row), ours
    )
    if (ours == theirs).all():
        if search.proved:
            raise RuntimeError(f"the forward pass does not confirm the wrong row {row}")
        return None
    outputs, wanted = (_named(network.outputs, bits) for bits in (ours, theirs))
    return {"counterexample": _named(network.inputs, row), "outputs": outputs, "expected": wanted}


def _named(names: Sequence[str], bits: Iterable[Any]) -> dict[str, int]:
    return dict(zip(names, map(int, bits), strict=True))
