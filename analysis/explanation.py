"""What `explain` found, as data and in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from ..base.errors import counted, listing, option
from ..base.text.document import Part, Report, grid, percent, rest
from ..composer.description import most_listed
from ..gates.activations import BITS, LOGIT, SIGMOID, Activation
from ..simulator.margins import CLEAN
from .hidden import Hidden
from .machine import Machine
from .matching import Matching

_WIDEST_TEXT = 80
_SIGNS = {
    "~": "A ~ means NOT.",
    "BUF(": "BUF copies its input.",
    "MAJ(": "MAJ is 1 when most of its inputs are.",
}


class Reading(NamedTuple):
    """What one neuron does on the rows that were tried."""

    name: str
    gate: str | None  # its function of its own inputs, or None if it is not a gate
    function: str | None  # what it rounds to, of the circuit's inputs, or None if not known
    error: float  # the furthest that it comes from its bit
    margin: float  # the nearest that z comes to its threshold
    needed: bool | None  # None if that was not tested
    output: bool
    activation: Activation


@dataclass(frozen=True, repr=False)
class Explanation(Report):
    """Print it for a report."""

    circuit: str
    rows: int
    dont_cares: int  # further rows, on which no neuron is judged
    sampled: bool
    given: bool  # the rows are the user's own
    neurons: dict[str, Reading]
    hidden: Hidden | None  # None if the gates say it all
    matching: Matching | None
    machine: Machine | None = None  # that a clocked network acts as
    no_machine: str | None = None  # or else why none is given

    def to_dict(self) -> dict[str, Any]:
        neurons = [
            reading._asdict()
            | {"gate": reading.gate or "not a gate", "is_gate": bool(reading.gate)}
            | {"activation": reading.activation.name}
            for reading in self.neurons.values()
        ]
        matching = self.matching and self.matching._asdict() | {
            "pairs": [pair._asdict() for pair in self.matching.pairs]
        }
        hidden = self.hidden and self.hidden.to_dict()
        machine = self.machine and self.machine.to_dict()
        found = {"neurons": neurons, "hidden": hidden, "matching": matching, "machine": machine}
        return vars(self) | found

    def parts(self, verbose: bool) -> Iterator[Part]:
        question = f"What state machine is {self.circuit}?"
        if self.machine:
            answer, *table = self.machine.report(verbose)
            yield from [f"{question} {answer}", *table]
            if not (verbose or self.matching or self.given):
                return
        elif self.no_machine:
            yield f"{question} No small one was found: {self.no_machine}."
        if self.machine or self.no_machine:
            yield "The rest is about a single tick, with clean bits in the registers."
        yield self._introduction()
        yield from self._neurons(verbose)
        if self.hidden and (verbose or self.given or self.hidden.is_short):
            yield from self.hidden.report(self.neurons, self.rows, verbose)
        if self.matching:
            yield from self._comparison(self.matching, verbose)

    def _neurons(self, verbose: bool) -> Iterator[Part]:
        shown = list(islice(self.neurons.values(), most_listed(verbose)))
        headings = [["neuron"], ["gate", "in terms of the inputs"]]
        lines = [_line(reading) for reading in shown]
        signs = [key for sign, key in _SIGNS.items() if any(sign in a + b for _, a, b in lines)]
        if any(reading.activation != SIGMOID for reading in shown):
            headings[0].append("activation")
            for line, reading in zip(lines, shown, strict=True):
                line.insert(1, reading.activation.name)
        if verbose:
            headings.append([">off by", "needed"])
            for line, reading in zip(lines, shown, strict=True):
                line += f"{reading.error:.6f}", self._need(reading)
        yield grid(headings, lines)
        yield rest(len(self.neurons) - len(shown), "neuron")
        yield " ".join([*signs, *_legend(shown)])
        yield _measures(shown) if verbose else self._spare()

    def _need(self, reading: Reading) -> str:
        no = "not on these rows" if self.sampled or self.given else "no"
        needs = {True: "yes", False: no, None: "not tested"}
        return "output" if reading.output else needs[reading.needed]

    def _spare(self) -> str:
        spare = [r.name for r in self.neurons.values() if r.needed is False and not r.output]
        if not spare:
            return ""
        where = " on these rows" * (self.sampled or self.given)
        which = "any one of them" if spare[1:] else "it"
        caveat = " That may not be true of several at once." * bool(spare[1:])
        return (
            f"Not needed{where}: {listing(spare)}. "
            f"A constant could take the place of {which}, and no output's bit would change.{caveat}"
        )

    def _introduction(self) -> str:
        rows = counted(self.rows, "given row" if self.given else "row")
        rows = f"a sample of {rows}" if self.sampled else f"the {rows}"
        rows += f" that matter{'s' * (self.rows == 1)}" * bool(self.dont_cares)
        gates, count = sum(bool(r.gate) for r in self.neurons.values()), len(self.neurons)
        text = (
            f"What does each neuron of {self.circuit} compute? On {rows}, {gates:,} of "
            f"{counted(count, 'neuron')} act{'s as a gate' if gates == 1 else ' as gates'}."
        )
        return text + " On other rows, some may not." * self.sampled

    def _comparison(self, matching: Matching, verbose: bool) -> list[Part]:
        lines = []
        for gate, neuron, negated, agreement in matching.pairs[: most_listed(verbose)]:
            reading = self.neurons.get(neuron or "")
            text = "NOT " * negated + (neuron or "none is left")
            text += " (not a gate)" if reading and not reading.gate else ""
            lines.append((gate, text, percent(agreement)))
        exact = sum(pair.agreement == 1 for pair in matching.pairs)
        return [
            f"Does it have the hidden gates of {matching.reference}, or their opposites? "
            f"It has {exact:,} of the {len(matching.pairs):,}.",
            grid([["its gate"], ["best match here", ">rows that agree"]], lines),
            rest(len(matching.pairs) - len(lines), "gate"),
            f"The score is {percent(matching.score)}, which is the average of the last column. "
            f"Untrained networks with this wiring score {percent(matching.chance)} by chance, and "
            f"{matching.as_good:,} of {matching.trials:,} do at least as well as this one.",
        ]


def _line(reading: Reading) -> list[str]:
    function = "rounds to " * (not reading.gate) + reading.function if reading.function else "?"
    return [reading.name, _cut(reading.gate or "not a gate"), _cut(function)]


def _cut(text: str) -> str:
    return text if len(text) <= _WIDEST_TEXT else text[: _WIDEST_TEXT - 3] + "..."


def _legend(shown: list[Reading]) -> Iterator[str]:
    if not all(reading.gate for reading in shown):
        yield (
            "A neuron is not a gate if its value is ever far from a clean bit, or if rounding its "
            "inputs to bits would flip it."
        )
    ramps = dict.fromkeys(reading.activation for reading in shown if reading.activation.is_ramp)
    for threshold in dict.fromkeys(kind.threshold for kind in ramps):
        names = " or ".join(kind.name for kind in ramps if kind.threshold == threshold)
        yield f"A {names} neuron counts as 1 when its value is {threshold:g} or more."
    if LOGIT in ramps:
        yield "A logit is judged by its sigmoid."
    if not all(reading.function for reading in shown):
        yield "A ? marks a neuron that depends on too many inputs for these rows to tell."


def _measures(shown: list[Reading]) -> str:
    kinds = dict.fromkeys(reading.activation for reading in shown)
    others = [f"{k.low:g} or {k.high:g} for a {k.name}" for k in kinds if (k.low, k.high) != BITS]
    bits = ", ".join(dict.fromkeys(others))
    bits = bits if len(others) == len(kinds) else "0 or 1" + f" ({bits})" * bool(others)
    limit = f"{CLEAN:.0%} of the gap between its bits" if others else f"{CLEAN:g}"
    text = (
        f'"Off by" is the furthest that a neuron\'s value strays from a clean {bits}. '
        f"A gate is off by less than {limit}. "
        "A neuron is needed if no constant can take its place, with all the others kept."
    )
    if any(reading.needed is None for reading in shown):
        text += f" Testing them all would be slow, so choose one with {option('neurons', 'NAME')}."
    return text
