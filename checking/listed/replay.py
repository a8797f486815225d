"""Run a network on the listed rows, tick by tick, and find the first that is wrong."""

import time
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Indices, spans
from ...base.errors import counted, listing, option
from ...formats.courses.compare import FREE
from ...logic.tiles import Bits
from ...simulator import Network
from ...simulator.simulation import Simulation
from ..clocked.facts import firmness
from ..search import Progress
from ..survey import ties
from ..verdict import TIE, Facts
from .rows import Listed


def replayed(
    listed: Listed, network: Network, timeout: float, min_margin: float, progress: Progress
) -> Facts:
    facts, lines = firmness(network), listed.file.lines
    facts["method"] = "rows"
    deadline, wrong, tied = time.monotonic() + timeout, set[int](), list[int]()
    expected = np.hstack([shown.expected for shown in listed.shown])
    for at, bits, unsure in _results(listed, network):
        if time.monotonic() > deadline:
            late = f"No row was wrong when time ran out; give a longer {option('timeout')}."
            return {"verdict": "undecided", "reason": late} | facts
        rows = listed.rows[at]
        counts = expected[rows] != FREE
        faults = counts & ~unsure & (bits != expected[rows])
        for k in np.flatnonzero(faults.any(axis=1))[: not wrong]:
            facts |= _fault(listed, at.item(k), bits[k], bits[k] ^ faults[k])
        wrong.update(rows[faults.any(axis=1)].tolist())
        tied += rows[(counts & unsure).any(axis=1)].tolist()
        for row in rows[-1:]:
            progress(row / len(lines))
    if wrong:
        return facts | {"share": 1 - len(wrong) / len(lines)}
    if tied:
        reason = f"On line {lines[tied[0]]}, {TIE}."
        return facts | {"verdict": "undecided", "reason": reason}
    if facts.get("margin", np.inf if facts["digital"] else 0) < min_margin:
        reason = f"No listed row is wrong, but bounds do not show a margin of {min_margin:g}."
        return facts | {"verdict": "undecided", "reason": reason, "share": 1.0}
    rows = f"the {counted(len(lines), 'row')} listed in {listed.file.path}"
    reason = f"It is right on {rows}. No others were tried."
    return facts | {"verdict": "holds", "reason": reason, "share": 1.0}


def _results(listed: Listed, network: Network) -> Iterator[tuple[Indices, Bits, NDArray[np.bool_]]]:
    """Yield some rows of `listed.given`, the bits of their columns, and which of those are ties.

    Tick n takes the inputs of the first row that is later than n. At n+, the course's desktop
    simulator shows a part's new state and its web IDE may show the old, so either is right.
    """
    halves, count = listed.halves[listed.rows], len(network.registers)
    places = np.array([place for shown in listed.shown for place in shown.places])
    simulation = Simulation(network, total=(last := halves[-1] // 2) + 1)
    cuts = network.cuts[simulation.signals(states=True)[places]]
    near = np.append(np.full(count, -1), ties(network)[len(network.hidden_signals) :])[places]
    for tick in range(last + 1):
        start, ticking, stop = halves.searchsorted(2 * tick + np.arange(3))
        state = simulation.state
        for low, high in spans(stop - start, len(network.inputs)):
            at = np.arange(start + low, start + high)
            given = network.levelled(listed.given[np.append(at, min(ticking, len(halves) - 1))])
            simulation.state = state
            if network.proved_for_all_time:
                bits = simulation.bits(given[:, None], states=True)[:-1, 0, places]
                unsure = np.zeros(bits.shape, bool)
            else:
                leads = simulation.z(given[:, None], states=True)[:-1, 0, places] - cuts
                bits, unsure = (leads >= 0).view(np.uint8), np.abs(leads) <= near
            if count:
                simulation.state = simulation.state[-1]
                _either(listed, bits, at, simulation.state > np.mean(network.wiring.input_levels))
            yield at, bits, unsure


def _either(listed: Listed, bits: Bits, at: Indices, new: NDArray[np.bool_]) -> None:
    """On a half tick, put a part's new state in place of the old, where the file has that."""
    rows = listed.rows[at]
    for shown, columns in zip(listed.shown, _parted(listed, bits), strict=True):
        if shown.pin.kind == "state":
            fits = (shown.expected[rows] == new[shown.places]) | (shown.expected[rows] == FREE)
            columns[fits.all(axis=1) & (listed.halves[rows] % 2 == 1)] = new[shown.places]


def _parted(listed: Listed, bits: Bits) -> list[Bits]:
    return np.split(bits, np.cumsum([len(shown.places) for shown in listed.shown])[:-1], axis=-1)


def _fault(listed: Listed, at: int, ours: Bits, theirs: Bits) -> Facts:
    """Describe a wrong row, with a number for each pin."""
    row, file, inputs = listed.rows.item(at), listed.file, listed.inputs.position
    given = {
        pin.name: column.number(row, _digits(listed.given[at, [inputs[b] for b in pin.bits]]))
        for column, pin in listed.pairs
        if pin.kind == "input"
    }
    gives, expected, faults = {}, {}, []
    sides = (map(_digits, _parted(listed, bits)) for bits in (ours, theirs))
    for (column, pin, _, _), a, b in zip(listed.shown, *sides, strict=True):
        if column.cells[row].strip("*"):
            gives[pin.name], expected[pin.name] = column.number(row, a), column.number(row, b)
        if a != b:
            faults.append(f"{pin.name} is {column.spelled(row, a)}, not {column.cells[row]}")
    place = f"line {file.lines[row]} of {file.path}"
    if file.halves:
        place += f", at time {file.halves[row] // 2}" + "+" * (file.halves[row] % 2)
    return {
        "verdict": "differs",
        "reason": f"The first wrong row is on {place}: {listing(faults, 4, '; ')}.",
        "counterexample": given,
        "outputs": gives,
        "expected": expected,
        "line": file.lines[row],
    }


def _digits(bits: Bits) -> str:
    return "".join(map(str, bits.tolist()))
