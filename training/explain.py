"""Say what each neuron of a network computes."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..composer import Circuit, Wire
from ..formats import load
from ..formats.files import FilePath
from ..gates import sigmoid
from ..logic import CircuitError, limits
from ..logic.errors import suggest
from ..logic.rows import Bits, Rows
from ..simulator import Network
from ..simulator.expected import cares
from ..simulator.wiring import Wiring
from .ablation import needed
from .census import CLEAN
from .explanation import Explanation, Reading
from .formulas import formula, gate_formula
from .matching import match

_WIDEST = 16  # inputs whose rows are all tried
_SAMPLES = range(64, 4096)  # the least rows and the most, where not all are tried
_USUAL_CELLS = 2**24  # rows × signals


def explain(
    circuit: Circuit | FilePath,
    *,
    against: Circuit | FilePath | None = None,
    neurons: str | Sequence[str] = (),
    scale: float | None = None,
    sample: int | None = None,
    seed: int = 0,
) -> Explanation:
    """Find what each neuron computes, or each of `neurons`, from its values on rows of bits.

    It tries every row where it can, and otherwise a sample. `against` matches the hidden neurons to
    those of another circuit. docs/explain.md has the rest.
    """
    circuit = circuit if isinstance(circuit, Circuit) else load(circuit)
    circuit = circuit if scale is None else circuit.scaled(scale)
    reference = against if against is None or isinstance(against, Circuit) else load(against)
    chosen = _chosen(circuit, [neurons] if isinstance(neurons, str) else neurons)
    largest = max(len(circuit.graph), len(reference.graph) if reference else 1)
    rows = _rows(len(circuit.inputs), largest, sample, seed)
    care = cares(circuit, rows)
    if not len(counted := np.flatnonzero(care.any(axis=1) | (not circuit.outputs))):
        raise CircuitError('there is nothing to explain: "care" is 0 on every row that was tried')
    network = Network(circuit)
    signal = {name: number for number, name in enumerate([*circuit.inputs, *_neurons(circuit)])}
    z = _every_z(circuit, network, rows)
    bits = z >= 0
    functions = _functions(circuit, rows, bits, chosen)
    if len(counted) < len(rows):
        z, bits = z[:, counted], bits[:, counted]
    matching = reference and match(network, reference, rows[counted], seed)
    margins, follows = np.abs(z).min(axis=1), _follows_its_logic(network.wiring, bits)
    picks = [signal[wire] for wire in chosen]
    needs = needed(network, rows[counted], care[counted], z, picks)
    outputs = set(circuit.drivers.values())
    readings = {}
    for wire, neuron, sources in circuit.neurons():
        if wire in chosen:
            k = signal[wire]
            error = float(sigmoid(-margins[k]))
            logic = gate_formula(neuron, sources)
            gate = logic if error < CLEAN and follows[k] else None
            on_inputs = all(source in circuit.inputs.position for source in sources)
            facts = error, float(margins[k]), needs.get(k), wire in outputs
            readings[wire] = Reading(
                wire, gate, functions.get(wire, logic if on_inputs else None), *facts
            )
    sampled = len(rows) < 2 ** len(circuit.inputs)
    return Explanation(
        circuit.name, len(counted), len(rows) - len(counted), sampled, readings, matching
    )


def _neurons(circuit: Circuit) -> list[Wire]:
    return [wire for wire in circuit.graph if wire not in circuit.inputs.position]


def _chosen(circuit: Circuit, names: Sequence[str]) -> dict[Wire, None]:
    """Return the neurons named, or all. An output's name stands for the neuron that drives it."""
    if not (neurons := dict.fromkeys(_neurons(circuit))):
        raise CircuitError(f"{circuit.name} has no neurons, so there is nothing to explain")
    wires = [name if name in neurons else circuit.drivers.get(name, name) for name in names]
    for wire in wires:
        if wire not in neurons:
            raise CircuitError(f"there is no neuron {wire!r}; {suggest(wire, neurons)}")
    return dict.fromkeys(wires) or neurons


def _rows(width: int, signals: int, sample: int | None, seed: int) -> Bits:
    room = _USUAL_CELLS // signals
    if sample is None:
        every = width <= _WIDEST and 2**width <= room
        sample = 2**width if every else min(max(room, _SAMPLES.start), _SAMPLES.stop)
    rows = Rows(width, sample=sample, seed=seed)
    fix = "take fewer with --sample N"
    limits.check(rows.count, limits.EXPLAINED_CELLS // signals, "rows", fix)
    return rows[:]


def _every_z(circuit: Circuit, network: Network, rows: Bits) -> NDArray:
    """Return shape (signals, rows), for the inputs and then the neurons."""
    z = np.empty((len(circuit.inputs) + circuit.neuron_count, len(rows)))
    z[np.append(network.hidden_signals, network.output_signals)] = network.z(rows, True).T
    z[: len(circuit.inputs)] = np.where(rows.T, np.inf, -np.inf)
    return z


def _follows_its_logic(wiring: Wiring, bits: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each signal: would it read the same on every row if its inputs were rounded to bits?"""
    follows = np.ones(len(bits), bool)
    for neurons, wires in wiring.groups():
        sums = np.einsum("nk,nkr->nr", wiring.weights[wires], bits[wiring.sources[wires]])
        own = wiring.inputs + neurons
        follows[own] = ((sums >= -wiring.biases[neurons, None]) == bits[own]).all(axis=1)
    return follows


def _functions(
    circuit: Circuit, rows: Bits, bits: NDArray[np.bool_], chosen: Collection[Wire]
) -> dict[Wire, str]:
    """Write neurons in terms of the inputs, where the rows show all that those inputs can be."""
    functions = {}
    for number, (wire, support) in enumerate(_supports(circuit, len(rows)), len(circuit.inputs)):
        if wire in chosen and support is not None:
            table = np.full(2 ** len(support), -1, np.int8)
            table[rows[:, support] @ (1 << np.arange(len(support)))[::-1]] = bits[number]
            if table.min() >= 0:
                functions[wire] = formula(table.view(bool), [circuit.inputs[k] for k in support])
    return functions


def _supports(circuit: Circuit, rows: int) -> Iterator[tuple[Wire, list[int] | None]]:
    """Yield each neuron with the inputs that reach it, or None if `rows` cannot cover those."""
    reach: dict[Wire, Any] = {name: [k] for k, name in enumerate(circuit.inputs)}
    for wire, _, sources in circuit.neurons():
        parts = [reach[source] for source in sources]
        joined = None if None in parts else set().union(*parts)
        reach[wire] = None if joined is None or 2 ** len(joined) > rows else sorted(joined)
        yield wire, reach[wire]
