"""Read circuit files, and the files that they use as subcircuits."""

import os
import re
from collections import ChainMap, Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import repeat
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET
from msgspec.structs import astuple, replace

from ...base import CircuitError, limits
from ...base.errors import located, suggest
from ...base.files import note_use, read_bytes, readable, reading
from ...circuits import BUNDLED
from ...composer import Circuit, from_theta
from ...composer.expressions.expression import Scope
from ...composer.expressions.tokens import PRIMES, RANGE
from ...composer.order import needed_first
from ...gates import GATES, Gate, Neuron
from ...gates.activations import SIGMOID, Activation
from ...logic.ports import count_ports
from .. import builtin, registry
from .connections import wired
from .neurons import Defaults, is_particular
from .schema import CircuitFile, GateEntry, decode

_LIKE_SYNTAX = re.compile(rf"0|1|true|false|.*[{PRIMES}]", re.IGNORECASE)
_GATE = rb'":\s*(?:\{\s*"(?:type|weights)"|"[^"&|^~]*+[&|^~])'


@dataclass(eq=False)
class _Definition:
    """One circuit of a file: the main one, or one under "define" or "care"."""

    name: str
    place: str  # for messages
    content: CircuitFile
    folder: Path
    scope: ChainMap[str, "_Definition"]
    types: dict[str, "_Type"] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.content.define:
            self.scope = self.scope.new_child()
        for name, content in self.content.define.items():
            self.scope[name] = self.inner(name, f"define {name!r}", content)

    def inner(self, name: str, label: str, content: CircuitFile) -> "_Definition":
        limits.check(len(self.scope.maps) - 1, limits.NESTING, 'levels of "define"', "use one list")
        for key in "activation", "levels", "tie", "threshold":
            outer = getattr(self.content, key)
            if getattr(content, key) is UNSET and not isinstance(outer, list):
                setattr(content, key, outer)
        return _Definition(name, f"{self.place}: {label}", content, self.folder, self.scope)

    @cached_property
    def uses(self) -> Counter[Any]:
        """How many gates name each type. Expressions and own neurons name UNSET."""
        return Counter(map(getattr, self.content.gates.values(), repeat("type"), repeat(UNSET)))

    def __str__(self) -> str:
        return self.place


_Type = Gate | Circuit | builtin.Unbuilt | _Definition


def read(path: Path, options: registry.Reading) -> Circuit:
    reader = _Reader(options)
    main, asked = reader.open(path), options.activation
    if len(asked) > 1 and main.content.theta is UNSET:  # its layers are not known until it is built
        circuit = reader.build(main, [])
        with located(path):
            if b'"activation"' in msgspec.json.encode(main.content) or not circuit.wiring.is_plain:
                raise CircuitError("it names activations of its own, so give one name, not a list")
            circuit = circuit.with_activation(asked)
    else:
        circuit = reader.build(main, asked)
    if main.content.care is not UNSET:
        care = main.inner("care", "care", main.content.care)
        circuit.care = found = reader.build(care, [])
        if (set(found.inputs), set(found.outputs)) != (set(circuit.inputs), set(circuit.outputs)):
            raise CircuitError(f"{care}: give it the same inputs and outputs as the circuit")
    circuit.files = reader.paths
    return circuit


class _Reader:
    def __init__(self, options: registry.Reading) -> None:
        self.paths: list[Path] = []
        self._files: dict[Path, _Definition] = {}
        self._parts: dict[_Type, Circuit] = {}
        self._sized, self._read = cache(builtin.sized), cache(lambda p: registry.read(p, options))

    def open(self, path: Path) -> _Definition:
        if (key := path.resolve()) not in self._files:
            self.paths.append(path)
            with located(path), reading():
                if (content := read_bytes(path)).count(b":") > limits.NEURONS:  # before parsing
                    limits.check_size(sum(1 for _ in re.finditer(_GATE, content)), 0)
                if path.suffix.lower() != ".json" and b"{" not in content.lstrip()[:8]:
                    raise registry.unknown_format(path)
                place = path.stem if path in BUNDLED.values() else str(path)
                found = _Definition(path.stem, place, decode(content), path.parent, ChainMap())
            self._files[key] = found
        return self._files[key]

    def build(self, main: _Definition, asked: Sequence[Activation]) -> Circuit:
        loop = "these circuits use each other: {}; none can contain itself"
        definitions = needed_first([main], self._subcircuits, loop)
        _check_size(definitions)
        users = Counter(inner for user in definitions for inner in set(user.types.values()))
        for definition in definitions:
            with located(definition):
                self._parts[definition] = self._circuit(definition, asked)
            users.subtract(inners := set(definition.types.values()))
            for done in (inner for inner in inners if not users[inner]):  # deep nests add up
                self._parts.pop(done, None)
        circuit = self._parts[main]
        circuit.name = main.name if main.content.name is UNSET else main.content.name
        circuit.description = main.content.description
        return circuit

    def _subcircuits(self, user: _Definition) -> list[_Definition]:
        """Look up every type that `user` names, and return those that are circuits in files."""
        for name in user.uses:
            try:
                if name is not UNSET and name not in user.types:
                    user.types[name] = self._look_up(name, user)
            except CircuitError as error:
                gates = user.content.gates
                gate = next(gate for gate in gates if getattr(gates[gate], "type", None) == name)
                raise CircuitError(f"{user}: gate {gate!r}: {error}") from None
        return [found for found in user.types.values() if isinstance(found, _Definition)]

    def _look_up(self, name: str, user: _Definition) -> _Type:
        if found := user.scope.get(name) or GATES.get(name.upper()):
            return found
        if name in BUNDLED:
            return self.open(BUNDLED[name])
        if unbuilt := self._sized(name):
            return unbuilt
        path = Path(registry.file_and_choice(named := user.folder / name.replace("\\", "/"))[0])
        if re.search(r"[./\\]", name):  # a plain word is more likely a gate, mistyped
            note_use(path)
        if readable(path) and os.path.isfile(path):  # noqa: PTH113 (Path's raises on a long name)
            if registry.is_json(path):
                return self.open(path)
            self.paths += (circuit := self._read(named)).files
            return circuit
        hint = suggest(name, [*user.scope, *builtin.NAMES, *builtin.files_beside(path)])
        raise CircuitError(f"type {name!r} is not a gate, a known circuit or a file; {hint}")

    def _circuit(self, definition: _Definition, asked: Sequence[Activation]) -> Circuit:
        content, defaults = definition.content, Defaults(definition.content, asked)
        if content.theta is not UNSET:
            if content.gates or not isinstance(content.outputs, list):
                raise CircuitError('with "theta", leave out "gates" and make "outputs" a list')
            if content.registers:
                raise CircuitError('"registers" need "gates"; put the "theta" under "define"')
            with located("theta"):
                given = content.inputs, content.theta, content.outputs, definition.name
                return from_theta(*given, defaults.layers, defaults.levels)
        if len(defaults.layers) > 1:
            raise CircuitError(
                'a list of activations is for "theta"; name one, or one on each gate'
            )
        usual, made_of = defaults.layers[0], cache(Gate.made_of)
        types = {name: self._part(found, usual) for name, found in definition.types.items()}
        parse = None
        particular: dict[object, Neuron | Gate] = {}
        parts, given = [], []
        for gate, entry in content.gates.items():
            try:
                if isinstance(entry, str):
                    part, wires = (parse := parse or _parser(content, types))(entry, gate)
                    part = part if usual == SIGMOID else made_of(part, usual)
                elif (
                    entry.weights is entry.bias is UNSET
                    and entry.type is not UNSET
                    and not is_particular(entry)
                ):
                    part, wires = types[entry.type], entry.inputs
                else:
                    if (key := astuple(replace(entry, inputs=UNSET))) not in particular:
                        particular[key] = _particular(entry, types, defaults)
                    part, wires = particular[key], entry.inputs
            except CircuitError as error:
                raise CircuitError(f"gate {gate!r}: {error}") from None
            parts.append(part)
            given.append(() if wires is UNSET else wires)
        return wired(definition.name, content, parts, given, defaults)

    def _part(self, found: _Type, activation: Activation) -> Gate | Circuit:
        """Library gates are built from the user's activation, unless their own file names one."""
        if isinstance(found, Gate):
            return found.made_of(activation)
        if isinstance(found, builtin.Unbuilt) and found not in self._parts:
            self._parts[found] = found.build()
        part = found if isinstance(found, Circuit) else self._parts[found]
        is_named = isinstance(found, _Definition) and found.content.activation is not UNSET
        if activation == SIGMOID or is_named or not all(role.library for role in part.body.roles):
            return part
        return part.with_activation(activation)


def _particular(
    entry: GateEntry, types: dict[str, Gate | Circuit], defaults: Defaults
) -> Neuron | Gate:
    """Make a neuron with its own weights, or a library gate with its own activation."""
    if entry.type is UNSET or not entry.weights is entry.bias is UNSET:
        return defaults.neuron(entry)
    if not isinstance(gate := types[entry.type], Gate):
        raise CircuitError('a subcircuit takes its "activation" from its own file or "define"')
    return gate.made_of(defaults.activation(entry))


def _check_size(definitions: list[_Definition]) -> None:
    """Count subcircuits, generators and ranges before building any. The rest are counted later."""
    sizes: dict[_Type, tuple[int, int]] = {}
    copied = 0
    for definition in definitions:
        with located(definition):
            content = definition.content
            neurons = 0 if content.theta is UNSET else sum(map(len, content.theta))
            wires = count_ports(*content.inputs, *content.registers)
            gates = content.gates.values() if UNSET in definition.uses else ()
            for text in (entry for entry in gates if isinstance(entry, str) and ":" in entry):
                wires += count_ports(*re.findall(rf".{RANGE}", text))
            for kind, uses in definition.uses.items():
                found = None if kind is UNSET else definition.types[kind]
                size = sizes[found] if isinstance(found, _Definition) else (1, 0)
                if isinstance(found, builtin.Unbuilt):
                    size = found.neurons, found.wires
                elif isinstance(found, Circuit):
                    size = found.neuron_count, found.wire_count
                neurons, wires = neurons + uses * size[0], wires + uses * size[1]
            limits.check_size(neurons, wires)
            copied += neurons
            limits.check(copied, limits.COPIED_NEURONS, "copies of neurons", "nest fewer levels")
        sizes[definition] = neurons, wires


def _parser(content: CircuitFile, types: dict[str, Gate | Circuit]) -> Callable[..., Any]:
    """Return a reader of the file's expressions, which knows the names of its wires."""
    entries = ((gate, getattr(entry, "type", "")) for gate, entry in content.gates.items())
    subcircuits = {gate for gate, kind in entries if isinstance(types.get(kind), Circuit)}
    given = [*content.inputs, *content.registers]
    scope = Scope(given, content.gates, subcircuits)
    syntax = set(filter(_LIKE_SYNTAX.fullmatch, [*given, *content.gates]))

    def parse(text: str, gate: str) -> tuple[Gate, tuple[str, ...]]:
        for word in re.findall(rf'"[^"]*"|[\w.\[\]]+[{PRIMES}]*', text) if syntax else ():
            if word in syntax:
                fix = "for the wire, put it in double quotes"
                raise CircuitError(f"{word} is both a name and syntax; {fix}")
        part, wires = scope.parse(text, gate)
        return part, tuple(wires)

    return parse
