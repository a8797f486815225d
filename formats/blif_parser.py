"""Parse BLIF text into models, without connecting them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from ..logic.covers import Cover
from ..logic.errors import counted, printable
from .design import Place, mistake

_REFUSED = {
    ".start_kiss": "holds a state machine; encode its states first, as SIS's state_assign does",
    ".gate": "is a library-mapped gate; unmap the design first, as ABC's `unmap` does",
    ".mlatch": "is a library-mapped latch; unmap the design first, as ABC's `unmap` does",
    ".blackbox": "has no logic to read; give the model a body",
}
_ABOUT_TIMING = {
    *(".area", ".delay", ".wire", ".wire_load_slope", ".cycle", ".clock_event", ".latch_order"),
    *(".input_arrival", ".output_required", ".input_drive", ".output_load", ".max_input_load"),
    *(
        ".and_gate_delay",
        ".input_required",
        ".output_arrival",
        ".attr",
        ".attrib",
        ".param",
        ".cname",
    ),
}


class Names(NamedTuple):
    wires: list[str]  # the inputs, then the output
    cover: Cover
    place: Place


class Latch(NamedTuple):
    wires: list[str]  # the next state, then the state
    place: Place


class Use(NamedTuple):
    wires: list[str]
    model: str
    ports: list[str]  # the model's, one for each wire
    place: Place


Item = Names | Latch | Use


@dataclass(eq=False)
class Model:
    name: str
    place: Place
    inputs: list[tuple[str, Place]] = field(default_factory=list)
    outputs: list[tuple[str, Place]] = field(default_factory=list)
    clocks: list[tuple[str, Place]] = field(default_factory=list)
    body: list[Item] = field(default_factory=list)
    exdc: "Model | None" = None

    def wires(self) -> list[str]:
        ports = [name for name, _ in self.inputs + self.outputs]
        return list(dict.fromkeys(chain(ports, *(item.wires for item in self.body))))

    def renamed(self, names: dict[str, str]) -> list[Item]:
        return [item._replace(wires=[names[wire] for wire in item.wires]) for item in self.body]

    def __str__(self) -> str:
        return self.name


def parse(
    lines: Iterable[tuple[int, str]], name: str, file: str
) -> tuple[list[Model], list[tuple[str, Place]]]:
    """Return the models, and the files to search. `file` is empty for the main file."""
    models: list[Model] = []
    searches: list[tuple[str, Place]] = []
    model: Model | None = None
    for place, (command, *words), rows in _statements(lines, file):
        if rows and command != ".names" and command not in _REFUSED:
            raise mistake(rows[0][0], "this row belongs to no .names")
        if command in _REFUSED:
            raise mistake(place, f"{command} {_REFUSED[command]}")
        if command == ".search":
            searches.append((" ".join(words), place))
        elif command == ".end":
            model = None
        elif command not in _ABOUT_TIMING and command.replace("default_", "") not in _ABOUT_TIMING:
            if command == ".model" or (model is None and not models):
                models.append(
                    model := Model(words[0] if command == ".model" and words else name, place)
                )
            if model is None:
                raise mistake(place, f"{command} follows .end; start another .model, or move .end")
            if command == ".exdc":
                models[-1].exdc = model = Model(name, place)
            elif command != ".model":
                _add(model, command, words, rows, place)
    return models, searches


_Rows = list[tuple[Place, list[str]]]


def _statements(
    lines: Iterable[tuple[int, str]], file: str
) -> Iterator[tuple[Place, list[str], _Rows]]:
    """Yield each command with the rows under it."""
    statement: tuple[Place, list[str], _Rows] | None = None
    for line, text in _joined(lines):
        place = f"{file}, line {line}" if file else line
        if text[0] == ".":
            if statement:
                yield statement
            statement = place, text.split(), []
        elif statement:
            statement[2].append((place, text.split()))
        else:
            raise mistake(place, f"{printable(text[:60])!r} is not BLIF, which starts with .model")
    if statement:
        place, words, rows = statement
        if words[0] == ".names" and len(words) > 2 and not rows:
            raise mistake(place, "the file ends at a .names with no rows; add its rows, or .end")
        yield statement


def _joined(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Join continued lines, adding no space: a backslash may stand in the middle of a cube."""
    pieces: list[str] = []
    first = 0
    for line, text in lines:
        first = first if pieces else line
        pieces.append(text.removesuffix("\\"))
        if not text.endswith("\\"):
            if whole := "".join(pieces).strip():
                yield first, whole
            pieces.clear()
    if pieces:
        raise mistake(first, "the file ends in a continued line; it may be cut short")


def _add(model: Model, command: str, words: list[str], rows: _Rows, place: Place) -> None:
    ports = {".inputs": model.inputs, ".outputs": model.outputs, ".clock": model.clocks}
    if command == ".names" and words:
        model.body.append(Names(words, _cover(rows, len(words) - 1), place))
    elif command in ports:
        ports[command] += [(word, place) for word in words]
    elif command == ".conn" and len(words) == 2:
        model.body.append(Names(words, Cover(("1",)), place))
    elif command == ".latch" and len(words) >= 2:
        if not re.fullmatch(r"((fe|re|ah|al|as) \S+ ?)?[0-3]?", " ".join(words[2:])):
            raise mistake(place, "a latch is .latch INPUT OUTPUT, then perhaps as in: re clock 0")
        model.body.append(Latch(words[:2], place))
    elif command == ".subckt" and words:
        pairs = [word.partition("=") for word in words[1:]]
        wires = {port: wire for port, _, wire in pairs if port and wire}
        if len(wires) < len(pairs):
            raise mistake(place, "connect each port once, as port=wire")
        model.body.append(Use(list(wires.values()), words[0], list(wires), place))
    elif command in (".names", ".conn", ".latch", ".subckt"):
        raise mistake(place, f"{command} cannot have {counted(len(words), 'name')}")
    else:
        raise mistake(place, f"{printable(command)} is not a BLIF command; correct or remove it")


def _cover(rows: _Rows, width: int) -> Cover:
    cubes, value = [], rows[0][1][-1] if rows else "1"
    for place, words in rows:
        cubes.append(cube := "".join(words[:-1]))
        if len(cube) != width or cube.strip("01-") or words[-1] not in ("0", "1"):
            form = f"{width} of 0, 1 and -, then a space and 0 or 1" if width else "just 0 or 1"
            raise mistake(place, f"this row must be {form}")
        if words[-1] != value:
            raise mistake(place, "rows of one .names must all end in 1, or all in 0")
    return Cover(tuple(cubes), value == "1")
