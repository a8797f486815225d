"""Turn what a search of sequences found into the fields of a verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...base.errors import counted, option
from ...simulator import Network
from ..margin import margin_at, too_small
from ..verdict import OWN_LOGIC, TIE, Facts, no_answer, no_logic
from .pair import Pair
from .search import Search, random_ticks


def facts_of(search: Search, inputs: Sequence[str], goal: str, min_margin: float) -> Facts:
    """`goal` is what the network should compute, in words."""
    pair, tie, network = search.pair, search.tie, search.pair.sides[0].network
    facts: Facts = firmness(network) | {"method": search.method}
    if search.wrong is not None:
        if replayed := _replayed(search, search.wrong, inputs, goal):
            return facts | replayed
        tie = search.wrong
    if tie is not None:
        reason = f"On the last tick of some sequence, {TIE}."
        return facts | {"verdict": "undecided", "reason": reason, "tie": _spelled(inputs, tie)}
    if not search.holds:
        return facts | {"verdict": "undecided", "reason": _doubt(search), "ticks": search.ticks}
    if not facts["digital"] and search.margin < np.inf:
        facts["margin"] = search.margin
    if facts.get("margin", 0 if network.wiring.biases.size else np.inf) < min_margin:
        return facts | _without_margin(pair, min_margin)
    return facts | _holding(goal, bool(pair.judged.all()))


def bounds_suffice(network: Network, margin: float) -> bool:
    """Do bounds prove the network for all time, and that it has this margin?"""
    return network.proved_for_all_time and firmness(network).get("margin", margin) >= margin


def by_bounds(network: Network, judged: bool) -> Facts:
    return firmness(network) | {"method": "bounds"} | _holding(OWN_LOGIC, judged)


def _holding(goal: str, judged: bool) -> Facts:
    if judged:
        reason = f"The network computes {goal} on every sequence of inputs, however long."
        return {"verdict": "holds", "reason": reason, "share": 1.0}
    return {"verdict": "holds", "reason": no_logic("every sequence")}


def firmness(network: Network) -> Facts:
    """What bounds say of every neuron, on every tick."""
    if not network.proved_for_all_time:
        return {"digital": None}
    margins = network.proof_for_all_time.margins[(first := network.wiring.inputs) :]
    if not np.isfinite(margins.min(initial=np.inf)):
        return {"digital": True}
    return {"digital": True} | margin_at(network, first + margins.argmin(), margins.min())


def _doubt(search: Search) -> str:
    advice = search.advice or f"a longer {option('timeout')} may settle it"
    if search.gave_up and not search.advice:
        unproved = "on a longer one, small errors in the registers may build up"
        advice = "longer ones are too large to search" if search.pair.is_proved else unproved
    return f"Nothing is wrong on any sequence of {counted(search.ticks, 'tick')}; {advice}."


def _replayed(search: Search, sequence: NDArray, inputs: Sequence[str], goal: str) -> Facts | None:
    """Confirm a wrong sequence by the forward pass. Only an unproved network can fail to."""
    pair, seen = search.pair, search.pair.replay(sequence)
    if not seen.wrong[-1].any():
        if pair.is_proved:
            raise RuntimeError(f"the forward pass does not confirm the sequence {sequence}")
        return None
    names, ticks = pair.sides[0].network.outer_outputs, len(sequence)
    reason = f"The network does not compute {goal}."
    if seen.missing[-1].any():
        reason = no_answer("tick")
    return {
        "verdict": "differs",
        "reason": reason,
        "counterexample": _spelled(inputs, sequence),
        "outputs": _spelled(names, np.where(seen.missing, 2, seen.gives)),
        "expected": _spelled(names, np.where(seen.counts & pair.judged, seen.expected, seen.gives)),
        "ticks": ticks,
        "shortest": search.is_shortest,
    }


def _without_margin(pair: Pair, wanted: float) -> Facts:
    """Bounds fall short of the margin. Only a run can show that the network does too."""
    ours, runs = pair.sides[0], np.array(list(random_ticks(pair.width, 32))).swapaxes(0, 1)
    network, every = ours.network, ours.is_proved
    signals = network.signals(every)[: None if every else len(pair.judged)]
    least = np.full(len(signals), np.inf)
    for run in runs[:32]:
        states = pair.states_on(run)
        sizes = np.abs(network.leads(ours.rows(states, run), every)[:, : len(signals)])
        counts = pair.tick(states, run).counts
        sizes[:, len(network.hidden) * every :][:, : len(pair.judged)][~counts] = np.inf
        least = np.minimum(least, sizes[counts.any(axis=1)].min(axis=0, initial=np.inf))
    least[signals < network.wiring.inputs] = np.inf
    if least.min(initial=np.inf) < wanted:
        return too_small(margin_at(network, signals[least.argmin()], least.min()), wanted)
    reason = f"It is right, but bounds do not show a margin of {wanted:g} for all time."
    return {"verdict": "undecided", "reason": reason, "share": 1.0}


def _spelled(names: Sequence[str], ticks: NDArray) -> dict[str, Any]:
    """Write each port's ticks as `simulate` takes them. A 2 is a don't-care."""
    lines = np.frombuffer(b"01x", np.uint8)[ticks.T.astype(np.uint8)]
    return {name: line.tobytes().decode() for name, line in zip(names, lines, strict=True)}
