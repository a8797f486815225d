"""Judge one circuit: set up a search, and turn what it finds into the fields of a verdict."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.errors import CircuitError, option
from ..composer import Circuit
from ..gates.activations import STEP
from ..logic.tiles import Bits
from ..simulator import Network
from . import clocked
from .access import Source
from .argmax import Strongest
from .margin import margin_at, too_small
from .paired import Lineup, Matched
from .rules import Rules
from .search import Finding, Progress, Search, bounds_suffice
from .survey import sharpened
from .verdict import OWN_LOGIC, TIE, Facts, no_answer, no_logic

_SECOND_LOOK = 2.0  # seconds for other pairings of a clocked circuit's ports, and for a hint


@dataclass
class Judge(Rules):
    """Judges a circuit that has been read. `given` is its network, before any `scale`."""

    against: Source | None = None
    scale: float | None = None
    match: str | None = None
    map: Mapping[str, str] = field(default_factory=dict)
    timeout: float = 60
    argmax: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.match not in (None, "name", "position"):
            raise CircuitError(f"{option('match')} is {self.match!r}; choose name or position")
        if not self.timeout >= 0:
            raise CircuitError(f"{option('timeout')} is {self.timeout}; give seconds, from 0 up")
        if self.against is None and (self.match or self.map):
            both = f"{option('match')} and {option('map')}"
            raise CircuitError(f"{both} pair ports with another circuit's; add {option('against')}")
        if self.scale is not None and not abs(self.scale) < 1e100:
            raise CircuitError(f"{option('scale')} is {self.scale}; give a number such as 0.5")
        self.spec_name = name_of(self.against or "")

    def compared(
        self, circuit: Circuit, given: Network, spec: Network, in_class: bool, progress: Progress
    ) -> Facts:
        lineup = Lineup(circuit, spec, self.match, self.map, in_class)
        network = self._read(lineup.widened(circuit) if lineup.left_out else given)
        answered = given.care and Matched.in_order(lineup.widened(given.care))
        judged, margin = np.ones(len(network.outputs), bool), self.min_margin or 0
        search = Search(network, lineup.expected, judged, self.timeout, margin, answered)
        facts = _facts(search, search.run(progress), f"the same as {self.spec_name}")
        if facts["verdict"] == "differs" and search.may_fit(lineup.rivals()):
            raise lineup.question()
        if steps := self._as_steps(circuit, network, facts):
            found = replace(search, network=steps, margin=0).run(lambda share: None)
            facts["reason"] += _step_hint() * (found.row is None and not found.doubt)
        one_tick = "Compared on one tick, with the states as inputs."
        notes = lineup.note(), one_tick * bool(given.registers or spec.registers)
        return facts | {"note": " ".join(filter(None, notes))}

    def compared_in_time(
        self, circuit: Circuit, given: Network, spec: Network, in_class: bool, progress: Progress
    ) -> Facts:
        lineup = Lineup(circuit, spec, self.match, self.map, in_class, in_time=True)
        names = [*given.outer_inputs, *map(circuit.wires.fresh, lineup.left_out)]
        network, judged = self._read(given), np.ones(len(lineup.expected.outputs), bool)

        def search(network: Network, expected: Matched) -> clocked.Search:
            return clocked.Search(clocked.Pair(network, expected, len(names), judged))

        found = search(network, lineup.expected).run(self.timeout, progress)
        facts = clocked.facts_of(
            found, names, f"the same as {self.spec_name}", self.min_margin or 0
        )
        deadline = time.monotonic() + _SECOND_LOOK
        for rival in lineup.rivals() if facts["verdict"] == "differs" else ():
            if (
                search(network, rival).run(deadline - time.monotonic(), shortest=False).wrong
                is None
            ):
                raise lineup.question()
        if steps := self._as_steps(circuit, network, facts):
            facts["reason"] += _step_hint() * search(steps, lineup.expected).run(_SECOND_LOOK).holds
        return facts | {"note": lineup.note()}

    def by_itself(
        self, circuit: Circuit, given: Network, tabled: bool, progress: Progress
    ) -> Facts:
        """In a table of marks, own weights are undecided, since they intend no logic."""
        network, body, margin = self._read(given), circuit.body, self.min_margin or 0
        judged = ~_fed_by(given, [not role.meant for role in body.roles])
        meant, outputs = body.meant(), given.output_signals
        # Edits, and a scale below 0, make other gates, which bounds prove just as well.
        saturates = not meant.has_ramps
        same_gates = meant is body.wiring and (self.scale is None or (self.scale > 0 and saturates))
        suffice = clocked.bounds_suffice if given.registers else bounds_suffice
        settled = (same_gates or not judged.any()) and suffice(network, margin)
        logic = network if settled else sharpened(Network.of_wiring(meant, outputs, like=given))
        if given.registers and settled:
            facts = clocked.by_bounds(network, bool(judged.all()))
        elif given.registers:
            inputs = given.outer_inputs
            expected = Matched.in_time(logic if judged.any() else network)
            found = clocked.Search(clocked.Pair(network, expected, len(inputs), judged))
            facts = clocked.facts_of(found.run(self.timeout, progress), inputs, OWN_LOGIC, margin)
        else:
            search = Search(network, Matched.in_order(logic), judged, self.timeout, margin)
            finding = Finding("bounds") if settled else search.run(progress)
            facts = _facts(search, finding, OWN_LOGIC)
        own = [not role.library for role in body.roles] if tabled else []
        if facts["verdict"] == "holds" and _fed_by(network, own).any():
            reason = f"It has its own weights, so nothing was compared; give {option('against')}."
            return facts | {"verdict": "undecided", "reason": reason, "share": None}
        return facts

    def _read(self, network: Network) -> Network:
        """Apply `scale` and `argmax`."""
        if self.argmax:
            network = Strongest.of_wiring(network.wiring, network.output_signals, like=network)
        return network if self.scale is None else network.scaled(self.scale)

    def _as_steps(self, circuit: Circuit, network: Network, facts: Facts) -> Network | None:
        """A small circuit's own weights may be wrong only as they were meant for perceptrons."""
        wiring, is_wrong = network.wiring, facts["verdict"] in ("differs", "undecided")
        is_small = len(network.inputs) <= 12 and wiring.signals < 1000
        if not (is_wrong and is_small and wiring.is_plain and self.scale is None):
            return None
        if all(role.library for role in circuit.body.roles):
            return None
        return network.of_wiring(
            wiring._replace(activations=(STEP,)), network.output_signals, network
        )


def _step_hint() -> str:
    return f" It holds with {option('activation', 'step')}."


def name_of(source: Source) -> str:
    return source.name if isinstance(source, Circuit) else os.fspath(source)


def _fed_by(network: Network, neurons: list[bool]) -> NDArray[np.bool_]:
    """Say which outer outputs depend on any of these neurons, on this tick or an earlier one."""
    wiring, (_, held, nexts, _) = network.wiring, network.feedback
    fed = wiring.fed_by(np.flatnonzero(neurons))
    while (fed[nexts] & ~fed[held]).any():
        fed[held] |= fed[nexts]
        fed |= wiring.fed_by(np.unique(wiring.readers()[fed[wiring.sources]]))
    return fed[network.output_signals[: len(network.outer_outputs)]]


def _facts(search: Search, finding: Finding, goal: str) -> Facts:
    """`goal` is what the network should compute, in words."""
    facts: Facts = _firmness(search) | {"method": finding.method}
    tie, inputs, min_margin = search.tie, search.network.inputs, search.margin
    if finding.row is not None:
        if replayed := _replayed(search, finding.row):
            reason = f"The network does not compute {goal}."
            if None in replayed["outputs"].values():
                reason = no_answer("row")
            share = finding.share if search.judged.all() else None
            return facts | replayed | {"verdict": "differs", "reason": reason, "share": share}
        tie = finding.row
    if facts.get("margin", min_margin) < min_margin:  # on a row, and not just a bound
        return too_small(facts, min_margin)
    if tie is not None:
        reason = (
            f"On some row, {TIE}. If a tie should give 1, as in a perceptron, "
            'add "activation": "step" to the file.'
        )
        if isinstance(search.network, Strongest):
            reason = "Its two largest outputs are within rounding of each other on a row."
        return facts | {"verdict": "undecided", "reason": reason, "tie": _named(inputs, tie)}
    if finding.doubt:
        return facts | {"verdict": "undecided", "reason": finding.doubt}
    if search.survey and not search.whole:
        reason = f"It is right, but its rows are too many to show a margin of {min_margin:g}."
        return facts | {"verdict": "undecided", "reason": reason, "share": 1.0}
    rows = f"all 2^{len(inputs)} rows" if len(inputs) > 20 else f"all {2 ** len(inputs):,} rows"
    rows = "every row but the don't-cares" if search.care else rows if inputs else "its one row"
    if not search.judged.all():
        return facts | {"verdict": "holds", "reason": no_logic(rows)}
    reason = f"The network computes {goal} on {rows}."
    return facts | {"verdict": "holds", "reason": reason, "share": 1.0}


def _firmness(search: Search) -> Facts:
    """The margin is over all neurons if they are digital, and otherwise over the outputs."""
    network, survey = search.network, search.survey
    signals = network.signals(neurons=True)
    if survey is None:
        margins, digital = network.proof.margins[signals], network.is_proved(neurons=True) or None
    else:
        known = search.whole or network.is_proved(neurons=True)
        margins, digital = survey.least, survey.digital and (known or None)
    skipped = 0 if digital else len(network.hidden)
    if not np.isfinite(margin := margins[skipped:].min(initial=np.inf)):
        return {"digital": digital}
    weakest = signals[skipped + margins[skipped:].argmin()]
    return {"digital": digital} | margin_at(network, weakest, margin)


def _replayed(search: Search, row: Bits) -> Facts | None:
    """Confirm a wrong row by the forward pass. Only a tie, in an unproved network, can fail."""
    network, care, answered = search.network, search.care, search.answered
    ours = Matched.in_order(network).replay(row)
    counts = search.judged & (care.replay(row) if care else True)
    theirs = np.where(counts, search.expected.replay(row), ours)
    missing = counts & ~answered.replay(row) if answered else np.zeros_like(counts)
    if (ours == theirs).all() and not missing.any():
        if search.proved:
            raise RuntimeError(f"the forward pass does not confirm the wrong row {row}")
        return None
    outputs, wanted = (_named(network.outputs, bits) for bits in (ours, theirs))
    outputs |= dict.fromkeys(compress(network.outputs, missing))
    return {"counterexample": _named(network.inputs, row), "outputs": outputs, "expected": wanted}


def _named(names: Sequence[str], bits: Iterable[Any]) -> dict[str, Any]:
    return dict(zip(names, map(int, bits), strict=True))
