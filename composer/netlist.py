"""A circuit as a file gives it: parts wired by name, in any order, with subcircuits unexpanded."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ..gates import Gate, Neuron
from ..logic import CircuitError, Ports, limits
from ..logic.errors import counted, listing, located
from ..logic.ports import as_range, check_name, count_ports, expand
from ..logic.values import positions
from .blocks import Block
from .circuit import Circuit, Wire, check_ports
from .order import needed_first

_SIMPLE = (Gate, Neuron)


class Instance(NamedTuple):
    """One use of a part. It reads wires, buses or ranges: in order, or by a subcircuit's port."""

    part: "Gate | Neuron | Circuit | Netlist"
    inputs: Sequence[str] | dict[str, list[str]]


class Netlist:
    """Checks its wiring and counts its size when made, before `build` expands anything."""

    def __init__(
        self,
        name: str,
        inputs: Sequence[str],
        gates: Mapping[str, Instance],
        outputs: Sequence[tuple[str | None, Sequence[str]]],
    ) -> None:
        """Each output is a name and the wires that it takes. Without a name, it takes theirs."""
        self.name = name
        self.inputs, self.outputs = Ports(), Ports()
        with located("inputs"):
            count_ports(*inputs)
            for declaration in inputs:
                self.inputs.declare(declaration)
        self._gates = gates
        subcircuits = [part for part, _ in gates.values() if not isinstance(part, _SIMPLE)]
        limits.check_size(0, sum(len(part.inputs) + len(part.outputs) for part in subcircuits))
        self._owners = self._find_owners()
        self._sources: dict[str, list[str]] = {}
        self.neuron_count = self.wire_count = 0
        for gate, (part, given) in gates.items():
            try:
                check_name(gate)
                self._sources[gate] = self._connect(part, given)
            except CircuitError as error:
                raise CircuitError(f"gate {gate!r}: {error}") from None
        self._drivers: list[str] = []
        for output, given in outputs:
            with located("outputs"):
                self._add_output(output, given)
        loop = "feedback loop {}; remove one of these wires"
        self._order = needed_first(gates, self._needs, loop)

    def build(self) -> Circuit:
        circuit = Circuit(self.name)
        circuit.inputs, circuit.outputs = self.inputs.copy(), self.outputs.copy()
        circuit.graph.add_nodes_from(self.inputs)
        circuit.reserved = self._gates
        wires = {name: name for name in self.inputs}
        # A stack of generators stands in for recursion, so that subcircuits nest to any depth.
        stack = [self._expand(circuit, wires, "")]
        while stack:
            if (inner := next(stack[-1], None)) is not None:
                stack.append(inner)
            else:
                stack.pop()
        circuit.reserved = ()
        circuit.drivers = self._output_wires(wires)
        return circuit

    def _expand(self, circuit: Circuit, wires: dict[str, Wire], prefix: str) -> Iterator[Iterator]:
        """Add the parts to `circuit`, recording in `wires` the wire that each local name gets."""
        for gate in self._order:
            part = self._gates[gate].part
            sources = [wires[source] for source in self._sources[gate]]
            name = circuit.fresh(prefix + gate) if prefix else gate
            if isinstance(part, _SIMPLE):
                wires[gate] = circuit.place(part, sources, name)
                continue
            if isinstance(part, Circuit):
                results = circuit.add_circuit(part, *sources, name=name)
            else:
                inner, start = dict(zip(part.inputs, sources, strict=True)), circuit.neuron_count
                yield part._expand(circuit, inner, f"{name}."[-limits.PREFIX :])
                results = part._output_wires(inner)
                circuit.group(start, Block(name, part.name, sources, part.inputs, results))
            for local, port in _output_names(gate, part):
                if self._owners[local] == gate:
                    wires[local] = results[port]

    def _output_wires(self, wires: dict[str, Wire]) -> dict[str, Wire]:
        return {port: wires[name] for port, name in zip(self.outputs, self._drivers, strict=True)}

    def _find_owners(self) -> dict[str, str | None]:
        """Map each name that can be read to the gate behind it, or to None for an input."""
        owners: dict[str, str | None] = dict.fromkeys(self.inputs)
        for gate, (part, _) in self._gates.items():
            if gate in self.inputs.position:
                raise CircuitError(f"{gate!r} is both an input and a gate; rename one")
            if isinstance(part, _SIMPLE):
                owners[gate] = gate  # an exact name wins over a subcircuit's output
            else:
                for local, _ in _output_names(gate, part):
                    owners.setdefault(local, gate)
        return owners

    def _needs(self, gate: str) -> Iterator[str]:
        return filter(None, map(self._owners.get, self._sources[gate]))

    @cached_property
    def _names(self) -> Ports:
        ascending = set(self.inputs.ascending)
        for gate, (part, _) in self._gates.items():
            if isinstance(part, Circuit | Netlist):
                ascending.update(f"{gate}.{bus}" for bus in part.outputs.ascending)
        return Ports(self._owners, ascending)

    def _resolve(self, given: Sequence[str]) -> list[str]:
        """Spell out buses and ranges, checking that every wire exists."""
        names: list[str] = []
        for name in given:
            if name in self._owners:
                names.append(name)
            elif name in self._gates and isinstance(p := self._gates[name].part, Circuit | Netlist):
                choices = listing(f"{name}.{port}" for port in p.outputs.ranges())
                raise CircuitError(f"{name!r} has {len(p.outputs)} outputs; choose from {choices}")
            elif re.search(r"[&|^~]", name) and "[" not in name and name not in self._names.buses:
                raise CircuitError(f'there is no wire {name!r}; name an expression under "gates"')
            else:
                names += self._names.find(name, "wire")
                limits.check_size(0, len(names))
        return names

    def _connect(
        self,
        part: "Gate | Neuron | Circuit | Netlist",
        given: Sequence[str] | dict[str, list[str]],
    ) -> list[str]:
        """Return the wires that a part reads, in order, and add the part to the counts."""
        if not isinstance(given, dict):
            sources = self._resolve(given)
        elif isinstance(part, Circuit | Netlist):
            sources = self._by_port(part.inputs, given)
        else:
            raise CircuitError('only a subcircuit has named ports; give "inputs" as a list')
        if isinstance(part, Gate):
            steps = part.steps(len(sources))
            neurons, wires = len(steps), len(sources) + 2 * (len(steps) - 1)
        elif isinstance(part, Neuron):
            part.check_fan_in(len(sources))
            neurons, wires = 1, len(sources)
        else:
            check_ports(part.name, part.inputs, len(sources))
            # Ports count too, since a subcircuit without neurons still takes time to expand.
            neurons, wires = (
                part.neuron_count,
                part.wire_count + len(sources) + len(part.outputs) + 1,
            )
        self.neuron_count += neurons
        self.wire_count += wires
        limits.check_size(self.neuron_count, self.wire_count)
        return sources

    def _by_port(self, ports: Ports, given: dict[str, list[str]]) -> list[str]:
        sources = [""] * len(ports)
        for port, places in positions(ports, given, complete=True).items():
            names = self._resolve(given[port])
            if len(names) != len(places):
                wanted = counted(len(places), "wire")
                raise CircuitError(f"port {port!r} takes {wanted}, not {len(names)}")
            for place, name in zip(places, names, strict=True):
                sources[place] = name
        return sources

    def _add_output(self, name: str | None, given: Sequence[str]) -> None:
        sources = self._resolve(given)
        if name is None:
            name = sources[0] if sources == list(given) else as_range(sources)
        elif len(sources) > 1 and expand(name) == [name]:
            name = f"{name}[{len(sources) - 1}:0]"
        self.outputs.declare(name, sources)
        self._drivers += sources


def _output_names(gate: str, part: "Circuit | Netlist") -> list[tuple[str, str]]:
    """Pair each name by which a subcircuit's outputs are read with its port."""
    plain = [(gate, part.outputs[0])] if len(part.outputs) == 1 else []
    return plain + [(f"{gate}.{port}", port) for port in part.outputs]
