"""Judge one circuit, or a whole class's."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..circuits import BUNDLED
from ..composer import Circuit
from ..formats import load
from ..formats.files import FilePath, files_used
from ..formats.resolve import is_table_file, takes_columns
from ..gates.perceptron import STEP
from ..logic import CircuitError, limits
from ..logic.errors import counted, notices_about
from ..simulator import Network
from .guard import Overrun, discreet, watched
from .judgement import judgement
from .matching import Matched, matched
from .search import Finding, Search
from .survey import sharpened
from .verdict import Grades, Verdict

Source = Circuit | FilePath


def check(circuit: Source, against: Source | None = None, **options: Any) -> Verdict:
    """Does the network compute its logic or, with `against`, the same as that circuit?

    The options are those of `Checker`. A circuit that cannot be read raises CircuitError.
    """
    return Checker(against, **options).check(circuit)


def grade(circuits: Iterable[Source], against: Source | None = None, **options: Any) -> Grades:
    """Check each circuit. One that cannot be read or matched is "invalid", and stops nothing."""
    return Checker(against, **options).grade(circuits)


@dataclass
class Checker:
    """The options of the `check` command. `progress` is told the share that is done."""

    against: Source | None = None
    scale: float | None = None
    match: str | None = None
    map: Mapping[str, str] = field(default_factory=dict)
    timeout: float = 60
    max_neurons: int | None = None
    library: bool = True
    inputs: Sequence[str] | None = None
    outputs: Sequence[str] | None = None
    progress: Callable[[float], None] = lambda share: None

    def __post_init__(self) -> None:
        if self.match not in (None, "name", "position"):
            raise CircuitError(f"--match is {self.match!r}; choose name or position")
        if not self.timeout >= 0:
            raise CircuitError(f"--timeout is {self.timeout}; give seconds, from 0 up")
        if self.against is None and (self.match or self.map):
            raise CircuitError("--match and --map pair ports with another circuit's; add --against")
        if self.scale is not None and not abs(self.scale) < 1e100:
            raise CircuitError(f"--scale is {self.scale}; give a number such as 0.5")
        self.files: set[Path] = set()  # all that have been read
        self._in_class = False
        self._spec = None if self.against is None else self._load(self.against)
        self._spec_network = self._spec and Network(self._spec)
        self._spec_care = self._spec and _care_network(self._spec)

    def grade(self, sources: Iterable[Source], marks: bool = True) -> Grades:
        """In `marks`, no error quotes another file."""
        sources = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
        grades, self._in_class = Grades(), len(sources) > 1

        def progress(share: float) -> None:
            self.progress((len(grades) + share) / len(sources))

        for source in sources:
            name = _name(source)
            try:
                with ExitStack() as guards:
                    if self._in_class:
                        guards.enter_context(notices_about(name))
                        guards.enter_context(watched(self.timeout + limits.BATCH_SECONDS))
                    if marks:
                        guards.enter_context(discreet(name))
                    verdict = self.check(source, progress)
            except CircuitError as error:
                verdict = Verdict(name, "invalid", str(error).removeprefix(f"{name}: ")[:1000])
            except (Exception, Overrun) as error:
                if not self._in_class or isinstance(error, BrokenPipeError):
                    raise
                cause = error if isinstance(error, Overrun) else f"It met a {type(error).__name__}"
                verdict = Verdict(name, "undecided", f"{cause}; check it alone.")
            grades.append(verdict)
        return grades

    def check(self, source: Source, progress: Callable[[float], None] | None = None) -> Verdict:
        circuit = self._load(source)
        given = Network(circuit)
        network = given if self.scale is None else given.scaled(self.scale)
        gates = [node["gate"] for _, node in circuit.graph.nodes(data=True) if node]
        depth = int(network.wiring.levels.max(initial=0))
        blank = Verdict(_name(source), "invalid", "", neurons=len(gates), depth=depth)
        if broken := self._broken_rule(circuit, gates):
            return replace(blank, reason=broken)

        if self._spec_network:
            expected = self._matched(network, self._spec_network)
            judged = [True] * len(given.outputs)
        else:
            expected, judged = matched(network, sharpened(given)), _from_gates_alone(circuit)
        counts = self._spec_care if self._spec else _care_network(circuit)
        care = counts and expected._replace(network=counts)
        search = Search(network, expected, care, np.array(judged, bool), self.timeout)
        # A scale below 0 makes other gates, which bounds prove just as well.
        same_gates = not any(judged) or self.scale is None or self.scale > 0
        if self._spec is None and search.survey is None and same_gates:
            finding = Finding("bounds")
        else:
            finding = search.run(progress or self.progress)
        goal = "its logic" if self.against is None else f"the same as {_name(self.against)}"
        facts = judgement(search, finding, goal)
        if facts["verdict"] == "differs" and self._spec and circuit.care:
            facts["reason"] += " Only the don't-cares under --against are left out, not its own."
        return replace(
            blank, smallest_scale=given.proof.smallest_scale(), note=expected.note, **facts
        )

    def _matched(self, network: Network, spec: Network) -> Matched:
        name = _name(self.against or "")
        try:
            return matched(network, spec, self.match, self.map, self._in_class)
        except CircuitError as error:
            guessed = is_table_file(name) and not (self.inputs or self.outputs)
            hint = ". If the table's columns are misread, name them with --inputs" * guessed
            raise CircuitError(f"against {name}: {error}{hint}") from None

    def _load(self, source: Source) -> Circuit:
        if not isinstance(source, Circuit):
            # --inputs and --outputs are for whichever side is a table or an expression.
            sides = source, self.against
            takers = [isinstance(s, str | os.PathLike) and takes_columns(s) for s in sides]
            own = takers[0] or (not takers[1] and source is not self.against)
            with files_used() as used:
                try:
                    source = load(source, self.inputs, self.outputs) if own else load(source)
                finally:  # those of a broken circuit must not be written over either
                    self.files.update(used)
        self.files.update(source.files)
        return source

    def _broken_rule(self, circuit: Circuit, gates: list[str]) -> str:
        if self.max_neurons is not None and len(gates) > self.max_neurons:
            return f"It has {counted(len(gates), 'neuron')}, and may have {self.max_neurons:,}."
        used = {path.resolve() for path in circuit.files[1:] if path not in BUNDLED.values()}
        if (
            self._in_class
            and self._spec
            and self._spec.files
            and self._spec.files[0].resolve() in used
        ):
            return "It uses the specification itself as a subcircuit."
        borrowed = [gate for gate in gates if gate not in ("", STEP)]
        borrowed += [name for name, path in BUNDLED.items() if path in circuit.files]
        if borrowed and not self.library:
            return f'It uses the library\'s {borrowed[0]}; give each neuron "weights" and a "bias".'
        return ""


def _care_network(circuit: Circuit) -> Network | None:
    care = circuit.ordered_care()
    return care and Network(care)


def _from_gates_alone(circuit: Circuit) -> list[bool]:
    """Say which outputs intend some logic. Bare weights intend none, nor does what they feed."""
    bare = {wire for wire, node in circuit.graph.nodes(data=True) if node and not node["gate"]}
    for wire, targets in circuit.graph.adjacency() if bare else ():
        if wire in bare:
            bare.update(targets)
    return [circuit.drivers[name] not in bare for name in circuit.outputs]


def _name(source: Source) -> str:
    return source.name if isinstance(source, Circuit) else os.fspath(source)
