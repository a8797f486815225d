"""A flat netlist, as the readers of logic formats collect it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..composer import Circuit
from ..composer.order import needed_first
from ..composer.synthesis import Part, Synthesizer
from ..gates import Gate
from ..logic import CircuitError, limits
from ..logic.errors import counted, listing, notices, suggest
from ..logic.ports import check_name
from .names import Namer, with_suffix

Place = int | str  # a line of the main file, another place in words, or 0 for none

_RANGE_COLON = r"(?<=[0-9 ]):(?= *[0-9]+ *\]$)"  # a port named a[3:0] would be read as a bus


def mistake(place: Place, message: object) -> CircuitError:
    return CircuitError(f"{where(place)}: {message}" if place else message)


def where(place: Place) -> str:
    return f"line {place}" if isinstance(place, int) and place else place or ""


class Driver(NamedTuple):
    part: Part | None  # None for an input, or for a latch's state
    inputs: Sequence[str]
    place: Place


class Design:
    """Names are opaque here, and may be used before they are defined."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.inputs: list[str] = []
        self.outputs: list[tuple[str, str, Place]] = []  # each with its wire
        self.latches: list[tuple[str, str, Place]] = []  # the state, and the next state's wire
        self.drivers: dict[str, Driver] = {}
        self._neurons = self._wires = 0

    def add_input(self, name: str, place: Place) -> None:
        self.add(name, None, (), place)
        self.inputs.append(name)

    def add_output(self, name: str, wire: str, place: Place) -> None:
        _check_name(name, place)
        self.outputs.append((name, wire, place))

    def add_latch(self, state: str, next_state: str, place: Place) -> None:
        self.add(state, None, (), place)
        self.latches.append((state, next_state, place))

    def add(self, name: str, part: Part | None, inputs: Sequence[str], place: Place) -> None:
        _check_name(name, place)
        if name in self.drivers:
            first = self.drivers[name].place and f", first at {where(self.drivers[name].place)}"
            raise mistake(place, f"{name!r} is driven twice{first or ''}; rename or remove one")
        self.drivers[name] = Driver(part, inputs, place)
        if part is not None:
            self._neurons += len(part.steps(len(inputs))) if isinstance(part, Gate) else 1
            self._wires += len(inputs)
            limits.check_size(self._neurons, self._wires)

    def keep_needed(self) -> None:
        """Drop the logic that no output or latch depends on."""
        needed, pending = set[str](), [wire for _, wire, _ in self.outputs + self.latches]
        while pending:
            if (wire := pending.pop()) not in needed and wire in self.drivers:
                needed.add(wire)
                pending += self.drivers[wire].inputs
        self.drivers = {w: d for w, d in self.drivers.items() if w in needed or d.part is None}

    def build(self) -> Circuit:
        """Latches are cut: their states follow the inputs, and their next states the outputs."""
        self._check_driven((name, (wire,), at) for name, wire, at in self.outputs + self.latches)
        loop = "feedback loop {}; remove a wire, or put a latch in the loop"
        try:
            order = needed_first(self.drivers, self._needs, loop, self._loop_place)
        except KeyError:
            self._check_driven((name, d.inputs, d.place) for name, d in self.drivers.items())
            raise
        limits.check_ports(max(len(self.inputs), len(self.outputs)) + len(self.latches))
        inputs = self.inputs + [state for state, _, _ in self.latches]
        outputs = self.outputs + [(with_suffix(q, "_next"), d, at) for q, d, at in self.latches]
        if self.latches:
            notices.info(
                "Cut %s: %s became inputs, and the next state outputs.",
                counted(len(self.latches), "latch"),
                listing(inputs[len(self.inputs) :], 6),
            )
        circuit = Circuit(self.name)
        circuit.reserved = self.drivers
        namer = Namer(_RANGE_COLON, self.drivers.keys() - inputs)
        wires = dict(zip(inputs, circuit.add_inputs(*namer.ports(inputs)), strict=True))
        renamed = any(name != wire for name, wire in wires.items())
        synthesizer = Synthesizer(circuit)
        for name in order:
            part, sources, place = self.drivers[name]
            if part is not None:
                try:
                    synthesizer.place(
                        part, [wires.get(s, s) for s in sources] if renamed else sources, name
                    )
                except CircuitError as error:
                    raise mistake(place, error) from None
        circuit.reserved = ()
        names = Namer(_RANGE_COLON).ports([name for name, _, _ in outputs])
        for name, (_, wire, _) in zip(names, outputs, strict=True):
            circuit.add_output(name, wires.get(wire, wire))
        return circuit

    def _needs(self, name: str) -> Sequence[str]:
        return self.drivers[name].inputs

    def _loop_place(self, name: str) -> str:
        return where(self.drivers[name].place)

    def _check_driven(self, readers: Iterable[tuple[str, Sequence[str], Place]]) -> None:
        for reader, wires, place in readers:
            for wire in wires:
                if wire not in self.drivers:
                    raise UndrivenWire(wire, reader, place, suggest(wire, self.drivers))


class UndrivenWire(CircuitError):
    def __init__(self, wire: str, reader: str, place: Place, hint: str) -> None:
        fix = f"define it, or {hint}" if hint.endswith("?") else "define it, or make it an input"
        super().__init__(*mistake(place, f"wire {wire!r} is undriven; {fix}").args)
        self.wire, self.reader = wire, reader


def _check_name(name: str, place: Place) -> None:
    try:
        check_name(name)
    except CircuitError as error:
        raise mistake(place, error) from None
