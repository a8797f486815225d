"""Espresso's PLA format."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from ...base import limits
from ...base.errors import located, printable
from ...base.files import read_text
from ...base.names import Namer, numbered
from ...composer import Circuit
from ...composer.netlists.netlist import mistake
from ...logic.covers import as_matrix
from ...simulator.collapse import collapsed
from ...synthesis.two_level import Cubes, from_cubes
from ..netlists.named import port_names

_Header = dict[str, tuple[list[str], int]]  # each command's words and line
_Rows = list[tuple[int, str]]  # each line of the matrix, with spaces between its words

_TYPES = ("f", "fd", "fr", "fdr", "r", "dr")
_HINTS = (".phase", ".pair", ".model")  # they leave the matrix's meaning as it is
_COMMENT = re.compile(r"#(?!\.phase\b).*")
_SYNONYMS = str.maketrans("243", "-1~")


def read(path: Path) -> Circuit:
    header, rows, ended = _sections(path)
    inputs, outputs = (int(header[key][0][0]) for key in (".i", ".o"))
    limits.check(inputs * outputs, limits.FILE_CELLS, "inputs × outputs", "use a netlist format")
    promised = int(header[".p"][0][0]) if ".p" in header else None
    cubes, lines = _cubes(rows, inputs, outputs, promised)
    if promised is not None and len(cubes) != promised:  # it is only advice, if all else is well
        found = f".p gives {promised:,} cubes, but there are {len(cubes):,}"
        if len(cubes) < promised and not ended:
            raise mistake(header[".p"][1], f"{found}; if the file is whole, end it with .e")
        if len(cubes) != len(rows):
            raise mistake(header[".p"][1], f"{found}; correct .i, .o or .p")
    kind = header.get(".type", (["fd"], 0))[0][0]
    matrix = as_matrix(cubes, inputs + outputs)
    on, off, free = ((matrix[:, inputs:] == ord(c)) & (k in kind) for c, k in ("1f", "0r", "-d"))
    elsewhere = None if kind == "fr" else "f" not in kind
    names = _names(header, ".ilb", "x", inputs), _names(header, ".ob", "z", outputs)
    said = Cubes(matrix[:, :inputs], lines, on, off, free, elsewhere, _inverted(header, outputs))
    return from_cubes(path.stem, *names, said)


def _inverted(header: _Header, outputs: int) -> set[int]:
    """`.phase` asks Espresso to complement outputs. It writes `#.phase` once it has done so."""
    words, line = header.get("#.phase", (["1" * outputs], 0))
    if len(phases := "".join(words)) != outputs or phases.strip("01"):
        raise mistake(line, "#.phase takes a 1 for each output, or a 0 if its cubes are of the 0s")
    return {index for index, phase in enumerate(phases) if phase == "0"}


def _sections(path: Path) -> tuple[_Header, _Rows, bool]:
    """Return the commands, the lines of the matrix, and whether .e ends it."""
    header: _Header = {}
    rows, ended = [], False
    for line, whole in enumerate(read_text(path, "replace").split("\n"), 1):
        if ".i" in header and ".o" in header and not whole.strip("01-~ "):  # as most lines are
            rows += [(line, whole)] * bool(whole.strip())
            continue
        if not (text := _COMMENT.sub("", whole).strip()):
            continue
        if "\ufffd" in text:
            raise mistake(line, "this is not UTF-8 text; save the file as UTF-8")
        command, *words = text.split()
        if ended := command in (".e", ".end"):
            break
        if command in header and command in (".ilb", ".ob"):
            header[command][0].extend(words)
        elif text[0] in ".#":
            if command not in _HINTS:
                _check_command(command, words, line, header)
                header[command] = words, line
        elif ".i" in header and ".o" in header:
            rows.append((line, " ".join(text.replace("|", " ").split())))
        elif header or not text.strip("01-~| \t"):  # anything else is a title
            raise mistake(line, "give .i and .o before the first cube")
    if ".i" not in header or ".o" not in header:
        raise mistake(1, "a PLA file starts with its sizes, as in .i 3 and .o 1")
    return header, rows, ended


def _cubes(
    rows: _Rows, inputs: int, outputs: int, promised: int | None
) -> tuple[list[str], list[int]]:
    """Count characters, since a line may break anywhere. Return the cubes and their first lines."""
    cubes, lines, pending, size = [], [], "", inputs + outputs
    whole = [text.replace(" ", "") for _, text in rows]
    if size and set(map(len, whole)) == {size} and re.fullmatch("[01-]*", "".join(whole)):
        return whole, [line for line, _ in rows]
    out_of_step = 0  # the line of the first cube that ends where no cube should
    for line, text in rows:
        words = text.split()
        lines += [line] * bool(words and not pending)
        word_ends = list(accumulate(map(len, words), initial=len(pending)))
        pending += "".join(words)
        while len(pending) >= size > 0:
            cube, pending = pending[:size], pending[size:]
            if cube[:inputs].strip("01-2") or cube[inputs:].strip("01-~234"):
                raise mistake(line, f"a cube is {inputs} and then {outputs} of 0, 1 and -")
            cubes.append(cube.translate(_SYNONYMS))
            if pending and (len(pending) % size or word_ends[-1] - len(pending) not in word_ends):
                out_of_step = out_of_step or lines[-1]
            lines += [line] * bool(pending)
    if out_of_step and (pending or len(cubes) != promised):
        raise mistake(out_of_step, f"this cube does not have the {size} characters of .i and .o")
    if pending:
        found = f"{len(pending)} of its {size} characters"
        raise mistake(lines[-1], f"the last cube has only {found}; the file may be cut short")
    return cubes, lines


def _check_command(command: str, words: list[str], line: int, header: _Header) -> None:
    if command in header:
        raise mistake(line, f"{command} is given twice; remove one")
    if command in (".i", ".o", ".p"):
        if len(words) != 1 or not words[0].isdecimal() or len(words[0]) > 18:
            raise mistake(line, f"{command} takes one whole number")
        with located(f"line {line}"):
            limits.check_ports(int(words[0]) * (command != ".p"))
    elif command == ".type":
        if len(words) != 1 or words[0] not in _TYPES:
            raise mistake(line, f".type takes one of {', '.join(_TYPES)}")
    elif command in (".mv", ".symbolic", ".symbolic-output", ".label"):
        raise mistake(line, f"{command} is for multi-valued variables; encode them as bits first")
    elif command in (".kiss", ".s", ".r", ".start_kiss"):
        raise mistake(line, f"{command} belongs to a state machine; encode its states first")
    elif command not in (".ilb", ".ob", "#.phase"):
        raise mistake(line, f"{printable(command)} is not a PLA command; correct or remove it")


def _names(header: _Header, key: str, stem: str, count: int) -> list[str]:
    names, line = header.get(key) or (numbered(stem, count), 0)
    if len(names) != count:
        raise mistake(line, f"{key} has {len(names)} names; give it {count}")
    return names


def write(circuit: Circuit) -> Iterator[str]:
    """Type fd, with a don't-care cube over any 1s that do not matter."""
    rows: dict[tuple[str, str], bytearray] = {}
    sides = [("1", collapsed(circuit, True))]
    sides += [("-", collapsed(care, False))] if (care := circuit.care) else []
    for mark, covers in sides:
        for index, cubes in enumerate(covers):
            for cube in cubes:
                rows.setdefault((mark, cube), bytearray(b"0" * len(covers)))[index] = ord(mark)
    if not rows:  # ABC cannot read a file without a cube
        rows["0", "-" * len(circuit.inputs)] = bytearray(b"0" * len(circuit.outputs))
    inputs, outputs = port_names(circuit, Namer(r"[^!-~]|[#|]"), share=False)
    yield f".i {len(inputs)}\n.o {len(outputs)}\n"
    yield from (f"{key} {' '.join(n)}\n" for key, n in ((".ilb", inputs), (".ob", outputs)) if n)
    yield f".p {len(rows)}\n"
    yield from (f"{cube} {marks.decode()}\n" for (_, cube), marks in rows.items())
    yield ".e\n"
