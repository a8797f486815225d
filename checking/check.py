"""Read the circuits to be checked, one or a whole class's, each within its limits."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from ..base import CircuitError, limits
from ..base.errors import located, notices_about, option
from ..base.files import FilePath, files_used, note_use
from ..composer import AmbiguousExpression, Circuit
from ..composer.expressions.tokens import FACTOR
from ..formats import load
from ..formats.registry import FOR_ARGMAX, Reading, file_and_choice
from ..formats.resolve import is_expression, is_table_file, takes_columns
from ..gates.activations import all_named
from ..simulator import Network
from .access import Access, Source, file_of
from .clocked import in_time
from .guard import Overrun, watched
from .judgement import Judge, name_of
from .listed import Listed, compare_file, replayed
from .search import Progress
from .verdict import Grades, Verdict


def check(circuit: Source, against: Source | None = None, **options: Any) -> Verdict:
    """Does the network compute its logic or, with `against`, the same as that circuit?

    The options are those of `Checker`. A circuit that cannot be read raises CircuitError.
    """
    return Checker(against, **options).check(circuit)


def grade(circuits: Iterable[Source], against: Source | None = None, **options: Any) -> Grades:
    """Check each circuit. One that cannot be read or matched is "invalid", and stops nothing."""
    return Checker(against, **options).grade(circuits)


class _Batch(NamedTuple):
    """The circuits that are checked together."""

    access: Access
    several: bool
    tabled: bool  # are their verdicts rows of a table?
    guarded: bool  # are time and memory limited?


@dataclass
class Checker(Judge):
    """The options of the `check` command. `progress` is told the share that is done."""

    allow: FilePath | Sequence[FilePath] = ()
    inputs: Sequence[str] | None = None
    outputs: Sequence[str] | None = None
    activation: str | Sequence[str] | None = None  # these three are as in `load`, and not for
    bias: str | None = None  # the specification
    threshold: float | None = None
    progress: Progress = lambda share: None

    def __post_init__(self) -> None:
        super().__post_init__()
        folders = [self.allow] if isinstance(self.allow, str | os.PathLike) else self.allow or ()
        for folder in filterfalse(os.path.isdir, folders):
            raise CircuitError(f"{option('allow', folder)}: there is no such folder")
        self._allow = [Path(folder) for folder in folders]
        self._spec = self._spec_network = None
        all_named(self.activation)  # a mistake here is no submission's
        self._reading = {key: getattr(self, key) for key in Reading._fields}
        if self.argmax and self.threshold is None:
            self._reading["threshold"] = FOR_ARGMAX
        self._listed = compare_file(self.against, self.argmax)
        is_table = is_table_file(self.spec_name)
        with suppress(CircuitError if is_table else AmbiguousExpression):  # names may settle it
            self._read_spec()
        self._unsettled_table = is_table and not self._spec_network

    def _read_spec(self, known: Sequence[str] = ()) -> None:
        if self._listed:  # no circuit, but a file that submissions are kept from just the same
            self._spec = Circuit()
            self._spec.files.append(self._listed.path)
            return
        self._spec = None if self.against is None else self._load(self.against, known)
        self._spec_network = self._spec and Network(self._spec)

    def check(self, source: Source) -> Verdict:
        return self._verdict(source, self._batch([source], marks=False), self.progress)

    def grade(self, sources: Iterable[Source], marks: bool = True) -> Grades:
        """Without `marks`, it takes a rule, or several circuits to compare, to make it marking."""
        sources = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
        grades, batch = Grades(), self._batch(sources, marks)

        def progress(share: float) -> None:
            self.progress((len(grades) + share) / len(sources))

        for source in sources:
            name = name_of(source)
            try:
                with notices_about(name) if batch.several else nullcontext():
                    verdict = self._verdict(source, batch, progress)
            except CircuitError as error:
                verdict = _invalid(name, error)
            except Exception as error:
                if not batch.several or isinstance(error, BrokenPipeError):
                    raise
                reason = f"It met a {type(error).__name__}; check it alone."
                verdict = Verdict(name, "undecided", reason)
            grades.append(verdict)
        return grades

    def _batch(self, sources: Sequence[Source], marks: bool) -> _Batch:
        several, compared = len(sources) > 1, self.against is not None
        marking = marks or self.has_rules or bool(self._allow) or (several and compared)
        if self._unsettled_table:  # a submission has no say in which columns are the inputs
            self._read_spec(
                self._load(sources[0], **self._reading).inputs if sources and not marking else ()
            )
        access = Access([*sources], self._spec, self._allow if marking else None, compared)
        return _Batch(access, several, tabled=marks or several, guarded=marking or several)

    def _verdict(self, source: Source, batch: _Batch, progress: Progress) -> Verdict:
        name, file = name_of(source), file_of(source)
        try:
            with watched(self.timeout + limits.BATCH_SECONDS) if batch.guarded else nullcontext():
                with batch.access.given_to(file) as allowed, files_used() as used:
                    try:
                        if file:  # it may itself be a link
                            note_use(file)
                        known = self._spec.inputs if self._spec else ()
                        circuit = self._load(source, known, **self._reading)
                    except CircuitError as error:
                        if all(map(allowed, used)):
                            raise
                        return _invalid(name, error)
                return self._judged(circuit, name, batch, progress)
        except Overrun as error:
            return Verdict(name, "undecided", f"{error}; check it alone.")

    def _load(self, source: Source, known: Sequence[str] = (), **reading: Any) -> Circuit:
        """Both sides come in here. `reading` has more options for `load`."""
        if not isinstance(source, Circuit):
            # `inputs` and `outputs` are for whichever side is a table or an expression.
            sides = source, self.against
            takers = [isinstance(s, str | os.PathLike) and takes_columns(s) for s in sides]
            own = takers[0] or not (takers[1] or self._listed or source is self.against)
            columns = (self.inputs, self.outputs) if own else (None, None)
            source = load(source, *columns, known=known, **reading)
        elif activation := reading.get("activation"):
            source = source.with_activation(activation)
        for path in source.files:  # a circuit that comes ready made is held to the same rule
            note_use(path)
        return source

    def _judged(self, circuit: Circuit, name: str, batch: _Batch, progress: Progress) -> Verdict:
        given = Network(circuit)
        blank = Verdict(name, "invalid", "", neurons=circuit.neuron_count, depth=circuit.depth)
        blank = replace(blank, activations=sorted({k.name for k in given.wiring.activations}))
        if broken := next(self.broken_by(circuit), ""):
            return replace(blank, reason=broken)
        if self.argmax and len(given.outer_outputs) < 2:
            fix = "a softmax over two classes is read as one sigmoid, which needs no option"
            raise CircuitError(f"{name}: {option('argmax')} takes two outputs or more; {fix}")
        if self._listed:
            timed, sides = True, (self.inputs, self.outputs)
            given.clock.check(name)
            with located(f"{name}: against {self.spec_name}"):
                rows = Listed(self._listed, circuit, self.map, self.match, sides)
            facts = replayed(rows, self._read(given), self.timeout, self.min_margin or 0, progress)
            facts["note"] = rows.note(batch.tabled)
        elif spec := self._spec_for(circuit, batch):
            try:
                timed = in_time(given, spec, batch.guarded)
                compare = self.compared_in_time if timed else self.compared
                facts = compare(circuit, given, spec, batch.several, progress)
            except CircuitError as error:  # the ports do not match
                if is_table_file(self.spec_name) and not (self.inputs or self.outputs):
                    fix = f"name them with {option('inputs')}"
                    error = f"{error}. If the table's columns are misread, {fix}"
                raise CircuitError(f"{name}: against {self.spec_name}: {error}") from None
        else:
            timed = True
            given.clock.check(name)
            facts = self.by_itself(circuit, given, batch.tabled, progress)
        proof = given.proof_for_all_time if timed else given.proof
        return replace(blank, smallest_scale=proof.smallest_scale(), **facts)

    def _spec_for(self, circuit: Circuit, batch: _Batch) -> Network | None:
        """The circuit's inputs tell whether an expression's AB is a product or one name.

        A submission has no say in what the exercise is: it cannot make AB a name.
        """
        settled = batch.guarded and self._spec
        if self.against is None or settled or not is_expression(self.against):
            return self._spec_network
        known = [name for name in circuit.inputs if not batch.guarded or re.fullmatch(FACTOR, name)]
        return Network(self._load(self.against, known))


def _invalid(name: str, error: CircuitError) -> Verdict:
    file = file_and_choice(name)[0]
    names = "|".join(map(re.escape, (name, file, str(Path(file)))))  # as the error may spell it
    return Verdict(name, "invalid", re.sub(f"^(?:{names}): ", "", str(error))[:1000])
