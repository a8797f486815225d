"""Turn whatever names a circuit into one, and save it again."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..circuits import BUNDLED
from ..composer import Circuit, from_expression
from ..composer.graph import collector_paused
from ..gates import GATES
from ..logic import CircuitError
from ..logic.errors import located, suggest
from ..logic.ports import split_names
from ..logic.render import encoded
from . import builtin, registry
from .files import FilePath, replacing

_SUFFIXES = "|".join(map(re.escape, registry.FILE_FORMATS))
_LIKE_A_FILE = re.compile(rf'[^"&|^+]*/[^"&|^+]*|[^"&|^]*({_SUFFIXES})|[a-z]:\\.*', re.IGNORECASE)
_OPERATOR = re.compile(
    r"[~!¬'’&*·∧^⊕|+∨→⇒↔⇔≡]|[-=]>|==|\w\s*\(|(?<![\w.-])(not|n?and|x?n?or)(?![\w.\[-])",
    re.IGNORECASE,
)


def load(
    source: FilePath, inputs: Sequence[str] | None = None, outputs: Sequence[str] | None = None
) -> Circuit:
    """Load a file, a bundled circuit, a gate, a generator or an expression, tried in that order.

    `inputs` orders an expression's inputs. For a CSV table, it and `outputs` name the columns.
    """
    text = os.fspath(source)
    inputs, outputs = (
        split_names(given) if isinstance(given, str) else given for given in (inputs, outputs)
    )
    with collector_paused():
        if is_table_file(text):
            return registry.read(Path(text), inputs or (), outputs or ())
        circuit = _named(text, only_file=not isinstance(source, str))
        if outputs:
            raise CircuitError(f"{text} has its own outputs; --outputs is for CSV tables")
        if circuit is None:
            with located("expression"):
                return from_expression(text, inputs)
        if inputs is not None:
            raise CircuitError(
                f"{text} has its own inputs; --inputs is for expressions and CSV tables"
            )
        return circuit


def save(circuit: Circuit, path: FilePath) -> None:
    """Write the format that the suffix names. If that fails, a file already there is kept."""
    write = registry.writer_for(path)
    with replacing(path) as stream, collector_paused(), located(path):
        stream.writelines(map(encoded, write(circuit)))
    registry.note_losses(circuit, path)


def is_table_file(text: str) -> bool:
    return registry.is_table(text) and _is_file(text)


def takes_columns(source: FilePath) -> bool:
    """Is this a table or an expression, for which `load` takes the names of ports?"""
    text = os.fspath(source)
    if _is_file(text):
        return registry.is_table(text)
    return (
        text not in BUNDLED and text.partition(":")[0].upper() not in GATES and _has_operator(text)
    )


def _has_operator(text: str) -> bool:
    return _OPERATOR.search(re.sub(r'"[^"]*"', '""', text)) is not None


def _is_file(text: str) -> bool:
    # Unlike Path's, these answer False for text that is too long to be a path.
    return os.path.exists(text) and not os.path.isdir(text)  # noqa: PTH110, PTH112


def _named(text: str, only_file: bool) -> Circuit | None:
    """Return the circuit that `text` names, or None if it is an expression."""
    if _is_file(text):
        return registry.read(Path(text))
    if only_file or _LIKE_A_FILE.fullmatch(text):
        _refuse_folder(text)
        hint = suggest(text, [*_beside(text), *BUNDLED])
        raise CircuitError(f"{text}: there is no such file; {hint}")
    if text in BUNDLED:
        return registry.read(BUNDLED[text])
    with located(text):
        if found := builtin.sized(text):
            return found.build()
    if _has_operator(text):
        return None
    _refuse_folder(text)
    raise CircuitError(
        f"{text!r} is not a file, a bundled circuit, a gate, a generator or an expression; "
        + suggest(text, [*builtin.NAMES, *_beside(text)])
    )


def _refuse_folder(text: str) -> None:
    if os.path.isdir(text):  # noqa: PTH112
        raise CircuitError(f"{text} is a folder; name files, as in {Path(text) / '*.json'}")


def _beside(text: str) -> list[str]:
    return [str(Path(text).parent / name) for name in builtin.files_beside(Path(text))]
