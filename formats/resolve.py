"""Turn whatever names a circuit into one, and save it again."""

import gc
import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..base import CircuitError
from ..base.errors import located, notices, option, suggest
from ..base.files import FilePath, replacing
from ..base.text.render import encoded
from ..circuits import BUNDLED
from ..composer import Circuit, from_expression
from ..composer.expressions.letters import AmbiguousExpression, could_be_product, known_factors
from ..composer.expressions.tokens import FACTOR, INFIX, SIGNS, WORDS
from ..gates import GATES
from ..gates.activations import Named
from ..logic.ports import split_names
from . import builtin, registry

_SUFFIXES = "|".join(map(re.escape, registry.FILE_FORMATS))
_LIKE_A_FILE = re.compile(rf'[^"&|^+]*/[^"&|^+]*|[^"&|^]*({_SUFFIXES})|[a-z]:\\.*', re.IGNORECASE)
_NOT_A_FILE = re.compile(r" = |\)=|/\\|\\/|['=+].*\.v$")  # the last is a product with v
_SIGNS = [sign for sign in SIGNS.keys() - WORDS if sign not in "01()[]{}.,;"]
_OPERATOR = re.compile(
    "|".join(map(re.escape, _SIGNS))
    + r"|[∑∏\u0304\u0305]|[\w)\]]\s*\(|[ΣΠ].?[\[{]"
    + rf"|(?<![\w.-])(not|n?and|x?n?or)(?![\w.\[-])|\s({'|'.join(INFIX)})\s",
    re.IGNORECASE,
)
_PRODUCT = re.compile(rf"\s*{FACTOR}(?:(?:\s*\.\s*|\s+){FACTOR})+\s*")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Python's cycle collector would scan a large file's gates over and over, for a third more."""
    if not gc.isenabled():  # whoever paused it, in this thread or another, will resume it
        yield
        return
    try:
        gc.disable()
        yield
    finally:
        gc.enable()


@_collector_paused()
def load(
    source: FilePath,
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
    *,
    known: Collection[str] = (),
    activation: Named | Sequence[Named] | None = None,
    bias: str | None = None,
    threshold: float | None = None,
) -> Circuit:
    """Load a file, a bundled circuit, a gate, a generator or an expression, tried in that order.

    `inputs` orders an expression's inputs. For a CSV table, it and `outputs` name the columns.
    `known` names settle only what is unclear: whether `AB` is a product, or a table's inputs.
    `activation` is that of every neuron whose file names none, or a list with one for each layer.
    `bias` and `threshold` say what a file of trained weights leaves open.
    """
    options = registry.Reading.of(activation, bias, threshold)
    circuit = _loaded(source, inputs, outputs, known, options)
    _note_unused(source, circuit, options)
    return circuit


def _note_unused(source: FilePath, circuit: Circuit, options: registry.Reading) -> None:
    kinds = circuit.wiring.activations
    asked, found = ({kind.name for kind in some} for some in (options.activation, kinds))
    if asked and circuit.neuron_count and not asked & found:
        notices.info("%s names its own activations, so %s is unused.", source, option("activation"))
    given = None if options.threshold is registry.FOR_ARGMAX else options.threshold
    is_unused = given not in {None, *(k.threshold for k in kinds if k.is_ramp)}
    if is_unused and ("linear" in found or registry.is_json(source)):  # else its reader has said
        unused = f'{option("threshold")} is unused. A circuit file has the key "threshold"'
        notices.info("%s says how its neurons read, so %s.", source, unused)


def _loaded(
    source: FilePath,
    inputs: Sequence[str] | None,
    outputs: Sequence[str] | None,
    known: Collection[str],
    options: registry.Reading,
) -> Circuit:
    text = os.fspath(source)
    inputs = split_names(inputs) if isinstance(inputs, str) else inputs
    outputs = split_names(outputs) if isinstance(outputs, str) else outputs
    if is_table_file(text):
        return registry.read(Path(text), options, inputs or (), outputs or (), list(known))
    circuit = _named(text, not isinstance(source, str), inputs or known, options)
    if outputs:
        raise CircuitError(f"{text} has its own outputs; {option('outputs')} is for CSV tables")
    if circuit is None:
        try:
            return registry.activated(from_expression(text, inputs, known), options)
        except CircuitError as error:  # an AmbiguousExpression stays one
            raise type(error)(f"expression: {error}") from None
    if inputs is not None:
        fix = f"{option('inputs')} is for expressions and CSV tables"
        raise CircuitError(f"{text} has its own inputs; {fix}")
    return circuit


def as_circuit(source: Circuit | FilePath, known: Collection[str] = ()) -> Circuit:
    return source if isinstance(source, Circuit) else load(source, known=known)


@_collector_paused()
def save(circuit: Circuit, path: FilePath) -> None:
    """Write the format that the suffix names. If that fails, a file already there is kept."""
    write = registry.writer_for(path)
    with replacing(path) as stream, located(path):
        stream.writelines(map(encoded, write(circuit)))
    registry.note_losses(circuit, path)


def is_table_file(text: str) -> bool:
    return registry.is_table(text) and _is_file(text)


def is_expression(source: object) -> bool:
    return isinstance(source, str) and not _is_file(source) and takes_columns(source)


def takes_columns(source: FilePath) -> bool:
    """Is this a table or an expression, for which `load` takes the names of ports?"""
    text = os.fspath(source)
    if _is_file(text):
        return registry.is_table(text)
    if text in BUNDLED or text.partition(":")[0].upper() in GATES:
        return False
    return _has_operator(text) or could_be_product(text)


def _has_operator(text: str, known: Collection[str] = ()) -> bool:
    """Has it an operator, or is it a product such as `A B`, `A.B` or, of known names, `AB`?"""
    bare = re.sub(r'"[^"]*"', "q", text)
    bare = unicodedata.normalize("NFD", bare) if bare.isupper() else bare  # ĀB has a bar
    if _OPERATOR.search(bare) or _PRODUCT.fullmatch(text):
        return True
    names = {name.lower() for name in known}
    runs = [known_factors(run, lambda name: name.lower() in names) for run in text.split()]
    return all(runs) and sum(len(factors or ()) for factors in runs) > 1


def _is_file(text: str) -> bool:
    # Unlike Path's, these answer False for text that is too long to be a path.
    text = registry.file_and_choice(text)[0]
    return os.path.exists(text) and not os.path.isdir(text)  # noqa: PTH110, PTH112


def _named(
    text: str, only_file: bool, known: Collection[str], options: registry.Reading
) -> Circuit | None:
    """Return the circuit that `text` names, or None if it is an expression."""
    if _is_file(text):
        return registry.read(text, options)
    text, *choice = registry.file_and_choice(text)
    like_a_file = (
        only_file or choice or (_LIKE_A_FILE.fullmatch(text) and not _NOT_A_FILE.search(text))
    )
    if not like_a_file:
        if text in BUNDLED:
            return registry.read(BUNDLED[text], options)
        with located(text):
            if found := builtin.sized(text):
                return registry.activated(found.build(), options)
        if _has_operator(text, known):
            return None
    if os.path.isdir(text):  # noqa: PTH112
        raise CircuitError(f"{text} is a folder; name files, as in {Path(text) / '*.json'}")
    beside = [str(Path(text).parent / name) for name in builtin.files_beside(Path(text))]
    if like_a_file:
        hint = suggest(text, [*beside, *BUNDLED], "check its name, and which folder you are in")
        raise CircuitError(f"{text}: there is no such file; {hint}")
    cause = f"{text!r} is not a file, a bundled circuit, a gate, a generator or an expression"
    hint = suggest(text, [*builtin.NAMES, *beside])
    if could_be_product(text):
        product = " & ".join(re.findall(FACTOR, text))
        raise AmbiguousExpression(f"{cause}; for a product write '{product}', or else {hint}")
    raise CircuitError(f"{cause}; {hint}")
