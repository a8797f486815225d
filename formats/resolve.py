"""Turn whatever names a circuit into one, and save it again."""

import gc
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..circuits import BUNDLED
from ..composer import Circuit, from_expression
from ..logic import CircuitError
from ..logic.errors import located, suggest
from . import builtin, json_reader, json_writer
from .files import FilePath, replacing

FILE_FORMATS = {".json": "thetagate's own circuit file"}

_LIKE_A_FILE = re.compile(r"[^\"&|^]*(/.*|\.json)|[A-Za-z]:\\.*", re.IGNORECASE)
_OPERATOR = re.compile(r"[~!¬'’&*∧^⊕|+∨→↔]|[-=]>|\w\s*\(|\b(not|n?and|x?n?or)\b(?![.\[])", re.I)


def load(source: FilePath, inputs: Sequence[str] | None = None) -> Circuit:
    """Load a file, a bundled circuit, a gate, a generator or an expression, tried in that order.

    `inputs` orders an expression's inputs.
    """
    text = os.fspath(source)
    with collector_paused():
        if circuit := _named(text, only_file=not isinstance(source, str)):
            if inputs is not None:
                raise CircuitError(f"{text} has its own inputs; --inputs is for expressions")
            return circuit
        with located("expression"):
            return from_expression(text, inputs)


def save(circuit: Circuit, path: FilePath) -> None:
    """Write a circuit file. If that fails, a file already there is left as it was."""
    check_suffix(path)
    with replacing(path) as stream, collector_paused():
        stream.write(json_writer.write(circuit))


def check_suffix(path: FilePath) -> None:
    if Path(path).suffix.lower() not in FILE_FORMATS:
        raise CircuitError(f"{path}: a circuit file's name must end in {', '.join(FILE_FORMATS)}")


def _named(text: str, only_file: bool) -> Circuit | None:
    """Return the circuit that `text` names, or None if it is an expression."""
    # Unlike Path's, these answer False for text that is too long to be a path.
    if os.path.exists(text) and not os.path.isdir(text):  # noqa: PTH110, PTH112
        return json_reader.read(Path(text))
    if only_file or _LIKE_A_FILE.fullmatch(text):
        hint = suggest(text, [*_beside(text), *BUNDLED])
        raise CircuitError(f"{text}: there is no such file; {hint}")
    if text in BUNDLED:
        return json_reader.read(BUNDLED[text])
    with located(text):
        circuit = builtin.sized(text)
    if circuit or _OPERATOR.search(re.sub(r'"[^"]*"', '""', text)):
        return circuit
    raise CircuitError(
        f"{text!r} is not a file, a bundled circuit, a gate, a generator or an expression; "
        + suggest(text, [*builtin.NAMES, *_beside(text)])
    )


def _beside(text: str) -> list[str]:
    return [str(Path(text).parent / name) for name in builtin.files_beside(Path(text))]


@contextmanager
def collector_paused() -> Iterator[None]:
    """Python's cycle collector would scan a growing graph again and again, doubling the time."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
