"""The rules of an exercise."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

from ..base.errors import CircuitError, counted, listing, option, suggest
from ..circuits import BUNDLED
from ..composer import Circuit
from ..formats.registry import is_table
from ..gates import GATES, MUX, XNOR, XOR, Gate, Neuron
from ..logic.ports import split_names

_TABLES = (".pla", ".truth", ".kiss2", ".kiss")  # with spreadsheets, these say what, not how
_FOLDED = (".v", ".sv", ".aig", ".aag")  # their readers fold inverters into the gates
_OF_SEVERAL = {gate.name: gate for gate in (XOR, XNOR, MUX)}


class Part(NamedTuple):
    wire: str
    neuron: Neuron
    sources: list[str]


@dataclass(kw_only=True)
class Rules:
    max_neurons: int | None = None
    max_depth: int | None = None
    min_margin: float | None = None
    gates: str | Sequence[str] | None = None
    library: bool = True

    def __post_init__(self) -> None:
        if self.min_margin is not None and not self.min_margin >= 0:
            fix = "give a size of z, from 0 up"
            raise CircuitError(f"{option('min_margin')} is {self.min_margin}; {fix}")
        lists = [self.gates] if isinstance(self.gates, str) else self.gates or ()
        self._gates = [name.upper() for names in lists for name in split_names(names)]
        for name in (name for name in self._gates if name not in GATES):
            hint = suggest(name, GATES)
            raise CircuitError(f"{option('gates')}: there is no gate {name!r}; {hint}")

    @property
    def has_rules(self) -> bool:
        bounds = self.max_neurons, self.max_depth, self.min_margin
        return bounds != (None, None, None) or bool(self._gates) or not self.library

    def broken_by(self, circuit: Circuit) -> Iterator[str]:
        """Say what is against the rules. The margin is known only after the check."""
        if self.max_neurons is not None and (count := circuit.neuron_count) > self.max_neurons:
            yield f"It has {counted(count, 'neuron')}, but may have at most {self.max_neurons:,}."
        if self.max_depth is not None and (depth := circuit.depth) > self.max_depth:
            yield f"It has a depth of {depth:,}, but may have at most {self.max_depth:,}."
        if not self.library:
            borrowed = [role.label or "weights" for role in circuit.body.roles if role.library]
            for name in borrowed + [n for n, path in BUNDLED.items() if path in circuit.files]:
                yield f'It uses the library\'s {name}; give each neuron "weights" and a "bias".'
        if self._gates:
            for fault in _other_gates(circuit, set(self._gates)):
                yield f"{fault}, and may use only {listing(self._gates)}."


def _other_gates(circuit: Circuit, allowed: set[str]) -> Iterator[str]:
    suffixes = {path.suffix.lower() for path in circuit.files}
    if suffixes.intersection(_TABLES) or any(map(is_table, circuit.files)):
        yield "It uses a table in place of gates"
    on_bits = circuit.with_body(circuit.body.on_bits())
    neurons, excused = list(map(Part._make, on_bits.neurons())), set()
    for block in circuit.blocks:
        if block.outputs is None and block.kind in _OF_SEVERAL:  # and not a subcircuit's name
            if block.kind not in allowed:
                yield f"It uses {block.kind}"
            excused.update(block.neurons)
    for name in allowed.intersection(_OF_SEVERAL):
        excused.update(_arranged_as(_OF_SEVERAL[name], neurons, circuit))
    if "NOT" in allowed and suffixes.intersection(_FOLDED) and allowed & {"AND", "OR"}:
        allowed = allowed | {"AND", "OR", "NAND", "NOR"}
    for part in (part for number, part in enumerate(neurons) if number not in excused):
        ways = _ways(part)
        if not any(way <= allowed for way in ways):
            used = " and ".join(sorted(ways[0])) if ways else "a neuron that is none of the gates"
            yield f"It uses {used}, at {part.wire!r}"


def _ways(part: Part) -> list[set[str]]:
    """Return the sets of gates that a neuron may stand for, going by what it does on clean bits."""
    weights, role = [weight for weight in part.neuron.weights if weight], part.neuron.role
    sizes, inverted = sorted(map(abs, weights)), sum(weight < 0 for weight in weights)
    least = part.neuron.bias + sum(weight for weight in weights if weight < 0)

    def needs(count: int) -> bool:
        """Does it fire on any `count` inputs that are in its favour, and on no fewer?"""
        return least + sum(sizes[len(sizes) - count + 1 :]) < 0 <= least + sum(sizes[:count])

    if least >= 0 or least + sum(sizes) < 0 or (len(sizes), inverted) == (1, 0):
        return [set()]  # a constant, or a plain wire
    if len(sizes) == 1:  # a NAND or a NOR may have its inputs tied together
        names = [name for name in ("NOT", "NAND", "NOR") if not role.library or role.label == name]
        return [{name} for name in names or ["NOT"]]
    counts = ("AND", "NOR", len(sizes)), ("OR", "NAND", 1), ("MAJ", "", len(sizes) // 2 + 1)
    for name, of_inverses, count in counts:
        if needs(count):
            if inverted == len(sizes) and of_inverses:
                return [{of_inverses}]
            return [{name, "NOT"} if inverted else {name}]
    return []


def _arranged_as(gate: Gate, neurons: list[Part], circuit: Circuit) -> Iterator[int]:
    """Yield the numbers of the neurons that form this gate, as within an expression."""
    steps = gate.steps(gate.usual_fan_in)
    uses = Counter([*circuit.drivers.values(), *(wire for n in neurons for wire in n.sources)])
    for start in range(len(neurons) - len(steps) + 1):
        some = neurons[start : start + len(steps)]
        wires = dict(enumerate((part.wire for part in some), gate.usual_fan_in))
        if all(uses[part.wire] == 1 for part in some[:-1]) and all(
            part.neuron.role == step.neuron.role
            and len(part.sources) <= len(step.wires)
            and all(wires.setdefault(k, w) == w for k, w in zip(step.wires, cycle(part.sources)))
            for part, step in zip(some, steps, strict=True)
        ):
            yield from range(start, start + len(steps))
