"""A circuit: neurons wired together in a networkx graph."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from ..gates import Gate, Neuron
from ..gates.library import needs_strong_inputs, strengthened
from ..logic import CircuitError, Ports
from ..logic.errors import counted, listing, suggest
from ..logic.ports import check_name, count_ports, expand
from .blocks import Block, Span
from .graph import NeuronGraph, collector_paused

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Wire = str  # the name of the input or neuron that drives it


class Circuit:
    """Inputs, neurons and outputs.

    `graph` has a node for each input and each neuron, always after the nodes that feed it.
    Outputs have names of their own: `drivers` gives each one's wire.
    """

    def __init__(self, name: str = "circuit", description: str = "") -> None:
        self.name = name
        self.description = description
        self.graph = NeuronGraph()
        self.inputs = Ports()
        self.outputs = Ports()
        self.drivers: dict[str, Wire] = {}
        self.care: Circuit | None = None  # same ports; its 0s mark the outputs that do not matter
        self.blocks: list[Span] = []  # the outermost subcircuits and gates of several neurons
        self.files: list[Path] = []  # those that it was read from
        self.reserved: Collection[str] = ()  # names that `fresh` must leave for later gates
        self._numbers: Counter[str] = Counter()

    def add_inputs(self, *names: str) -> list[Wire]:
        """Add inputs and return their wires. A name such as `a[3:0]` adds a bus."""
        wires: list[Wire] = []
        for name in names:
            check_name(name)
        count_ports(*names)
        for name in names:
            for wire in expand(name):
                self._check_unused(wire)
            added = self.inputs.declare(name)
            self.graph.add_nodes_from(added)
            wires += added
        return wires

    def add(self, part: "Gate | Neuron | Circuit", *inputs: Wire, name: str | None = None) -> Wire:
        """Add a gate, a neuron or a circuit with one output, and return its output wire."""
        if isinstance(part, Circuit):
            if len(part.outputs) != 1:
                raise CircuitError(f"{part.name} has {len(part.outputs)} outputs; use add_circuit")
            return self.add_circuit(part, *inputs, name=name)[part.outputs[0]]
        if not isinstance(part, Gate | Neuron):
            raise CircuitError(f"{part!r} is not a gate; use one from thetagate.gates, such as AND")
        self._check_wires(inputs)
        if name is not None:
            check_name(name)
            self._check_unused(name)
        if isinstance(part, Neuron):
            part.check_fan_in(len(inputs))
        return self.place(part, inputs, name)

    def place(self, part: Gate | Neuron, inputs: Sequence[Wire], name: str | None = None) -> Wire:
        """Like `add`, for a caller that has already checked the wires and the name."""
        if isinstance(part, Gate):
            steps = part.steps(len(inputs))
            if len(steps) > 1:
                return self._place_steps(part, inputs, name)
            part, inputs = steps[0].neuron, [inputs[i] for i in steps[0].wires]
        if needs_strong_inputs(part):
            for source in {wire for wire in inputs if wire not in self.inputs.position}:
                if (stronger := strengthened(neuron := self.neuron(source))) is not neuron:
                    self.graph.set_neuron(source, stronger, list(self.graph.pred[source]))
        name = name or self._numbered(part)
        self.graph.set_neuron(name, part, inputs)
        return name

    def _place_steps(self, gate: Gate, inputs: Sequence[Wire], name: str | None) -> Wire:
        *helpers, last = gate.steps(len(inputs))
        wires, prefix, start = list(inputs), f"{name}." if name else "", self.neuron_count
        for neuron, sources in helpers:
            helper = self._numbered(neuron, prefix)
            wires.append(self.place(neuron, [wires[i] for i in sources], helper))
        wire = self.place(last.neuron, [wires[i] for i in last.wires], name)
        self.group(start, Block(name or "", gate.name if gate.meaning else "expression", inputs))
        return wire

    def add_circuit(
        self, part: "Circuit", *inputs: Wire, name: str | None = None
    ) -> dict[str, Wire]:
        """Add a copy of a circuit, and return the wire of each of its outputs."""
        check_ports(part.name, part.inputs, len(inputs))
        self._check_wires(inputs)
        if name is None:
            self._numbers[part.name] += 1
            name = f"{part.name}{self._numbers[part.name]}"
        check_name(name)
        copies, start = dict(zip(part.inputs, inputs, strict=True)), self.neuron_count
        for wire, neuron, sources in list(part.neurons()):
            copy = self.fresh(f"{name}.{wire}")
            copies[wire] = self.place(neuron, [copies[source] for source in sources], copy)
        outputs = {output: copies[wire] for output, wire in part.drivers.items()}
        self.group(start, Block(name, part.name, inputs, part.inputs, dict(outputs)))
        return outputs

    def group(self, start: int, block: Block) -> None:
        """Record that the neurons from number `start` on are one block, in place of any inside."""
        while self.blocks and self.blocks[-1][0].start >= start:
            self.blocks.pop()
        if span := range(start, self.neuron_count):
            self.blocks.append((span, block))

    def add_output(self, name: str, *wires: Wire) -> None:
        """Make a wire an output. A name such as `sum[4:0]` takes a wire for each bit."""
        self._check_wires(wires)
        self.drivers.update(zip(self.outputs.declare(name, wires), wires, strict=True))

    @property
    def neuron_count(self) -> int:
        return len(self.graph) - len(self.inputs)

    @property
    def wire_count(self) -> int:
        return sum(len(targets) for _, targets in self.graph.adjacency())

    def neuron(self, wire: Wire) -> Neuron:
        """Return the neuron on a wire, with its weights in the order of `graph.pred[wire]`."""
        self._check_wires([wire])
        if not (node := self.graph.nodes[wire]):
            raise CircuitError(f"{wire!r} is an input, not a neuron")
        weights = [weight for *_, weight in self.graph.in_edges([wire], "weight")]
        return Neuron(weights, node["bias"], node["gate"])

    def neurons(self) -> Iterator[tuple[Wire, Neuron, list[Wire]]]:
        """Yield each neuron's wire, the neuron and its inputs, always after those that feed it."""
        seen: dict[tuple[Any, ...], Neuron] = {}
        for wire, edges in self.graph.reverse(copy=False).adjacency():
            if node := self.graph.nodes[wire]:
                key = tuple([edge["weight"] for edge in edges.values()]), node["bias"], node["gate"]
                yield wire, seen.get(key) or seen.setdefault(key, Neuron(*key)), list(edges)

    def levels(self) -> dict[Wire, int]:
        """Return each wire's depth: 0 for an input, else 1 more than any wire that feeds it."""
        levels = dict.fromkeys(self.inputs, 0)
        depth_of = levels.__getitem__
        for wire, sources in self.graph.reverse(copy=False).adjacency():
            if sources:
                levels[wire] = 1 + max(map(depth_of, sources))
            else:
                levels.setdefault(wire, 1)
        return levels

    @collector_paused()
    def copy(self) -> "Circuit":
        return self.with_neurons(list(self.neurons()), self.blocks)

    @collector_paused()
    def scaled(self, factor: float) -> "Circuit":
        """Return a copy with every weight and bias multiplied by `factor`."""
        scaled = cache(lambda neuron, gate: neuron.scaled(factor))  # few kinds, as a rule
        neurons = [(wire, scaled(n, n.gate), sources) for wire, n, sources in self.neurons()]
        return self.with_neurons(neurons, self.blocks if factor > 0 else ())

    @collector_paused()
    def with_parameters(self, parameters: Sequence[float] | NDArray) -> "Circuit":
        """Return a copy with other numbers: all the weights in order, then the biases."""
        numbers = list(map(float, parameters))
        weights, biases = iter(numbers), numbers[len(numbers) - self.neuron_count :]
        return self.with_neurons(
            [
                (wire, Neuron([next(weights) for _ in sources], bias), sources)
                for (wire, _, sources), bias in zip(self.neurons(), biases, strict=True)
            ]
        )

    def with_neurons(
        self, neurons: Sequence[tuple[Wire, Neuron, Sequence[Wire]]], blocks: Sequence[Span] = ()
    ) -> "Circuit":
        """Return a circuit with these ports, and exactly the given neurons in place of its own."""
        other = Circuit(self.name, self.description)
        other.inputs, other.outputs = self.inputs.copy(), self.outputs.copy()
        other.drivers, other.care, other.blocks = dict(self.drivers), self.care, list(blocks)
        other.graph.add_nodes_from(self.inputs)
        for wire, neuron, sources in neurons:
            other.graph.set_neuron(wire, neuron, sources)
        return other

    def ordered_care(self) -> "Circuit | None":
        """Return `care`, with its ports in this circuit's order."""
        if not self.care or (self.care.inputs, self.care.outputs) == (self.inputs, self.outputs):
            return self.care
        care = self.with_neurons(list(self.care.neurons()))
        care.drivers, care.care = {name: self.care.drivers[name] for name in self.outputs}, None
        return care

    def plot(self, ax: "Axes | None" = None, kind: str = "network", **options: Any) -> "Axes":
        """Draw the network diagram, or another `kind` of picture: see `thetagate.plots.plot`."""
        from ..plots import plot

        return plot(self, ax, kind, **options)

    def _repr_svg_(self) -> str:
        from ..plots.figures import as_svg

        return as_svg(self)

    def fresh(self, name: str) -> str:
        """Return `name` or, if that is taken, a name like it."""
        candidate = name
        while candidate in self.graph or candidate in self.reserved:
            self._numbers[name] += 1
            candidate = f"{name}_{self._numbers[name] + 1}"
        return candidate

    def __repr__(self) -> str:
        neurons = counted(self.neuron_count, "neuron")
        ports = f"{counted(len(self.inputs), 'input')}, {counted(len(self.outputs), 'output')}"
        return f"<Circuit {self.name!r}: {ports}, {neurons}>"

    def _numbered(self, neuron: Neuron, prefix: str = "") -> str:
        stem = prefix + (neuron.gate.lower() if neuron.gate.isalpha() else "n")
        self._numbers[stem] = number = self._numbers.get(stem, 0) + 1
        return self.fresh(f"{stem}{number}")

    def _check_wires(self, wires: Sequence[Wire]) -> None:
        for wire in wires:
            if not isinstance(wire, str):
                raise CircuitError(f"{wire!r} is not a wire; give each wire's name, as in *wires")
            if wire not in self.graph:
                raise CircuitError(f"there is no wire {wire!r}; {suggest(wire, self.graph)}")

    def _check_unused(self, name: str) -> None:
        if name in self.graph:
            raise CircuitError(f"{name!r} is declared twice; rename or remove one")


def check_circuit(circuit: object) -> None:
    if not isinstance(circuit, Circuit):
        raise CircuitError(f"{circuit!r} is not a Circuit; thetagate.formats.load makes one")


def check_ports(name: str, inputs: Ports, given: int) -> None:
    if given != len(inputs):
        wanted = f"{counted(len(inputs), 'input')} ({listing(inputs.ranges())})"
        raise CircuitError(f"{name} takes {wanted}, not {given:,}")
