"""Truth tables: read them as people type and save them, and write them as CSV."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base import CircuitError, limits
from ...base.errors import counted, listing, located, notices, option
from ...base.names import Namer
from ...base.text.render import render
from ...composer import Circuit
from ...composer.netlists.netlist import mistake
from ...logic import Ports
from ...logic.covers import as_matrix, coverage
from ...logic.ports import check_name, split_bit
from ...logic.rows import Rows
from ...simulator import Network
from ...simulator.tabulate import tabulate
from ...synthesis.functions import WIDEST_COVER
from ...synthesis.two_level import Cubes, from_cubes
from .cells import filled
from .columns import bus_names, bus_reader, is_aside
from .sheet import Sheet, read_sheet
from .sides import UnclearSides, as_port, count_inputs, marked_sides, named_sides

# A corner such as A\B before the values of B, or values in Gray code
_KARNAUGH = re.compile(r"\w *[\\/]+ *[^\W\d]\w*\W+0+\W+0*1\b|\b00\W+01\W+11\W+10\W*$")
_LIKE_A_CELL = r"(?i)^\s*(?=(0|1|true|false|\|\|?|)\s*$)"  # no name may pass for a bit or a gap


class _Bit(NamedTuple):
    name: str
    column: int  # in the file, which the bits of a bus share
    cells: NDArray[np.uint8]  # each cell's meaning, in ASCII


def read(
    path: Path, inputs: Sequence[str] = (), outputs: Sequence[str] = (), known: Sequence[str] = ()
) -> Circuit:
    """`inputs` and `outputs` name columns. If nothing else shows the inputs, `known` names do."""
    sheet = read_sheet(path, Ports())
    try:
        return as_circuit(sheet, path, inputs, outputs)
    except UnclearSides:
        if known and sheet.has_names:
            with suppress(CircuitError):
                return as_circuit(sheet, path, known, ())
        raise


def as_circuit(sheet: Sheet, path: Path, inputs: Sequence[str], outputs: Sequence[str]) -> Circuit:
    if any(map(_KARNAUGH.search, sheet.lines[sheet.line - 1 : sheet.line])):
        raise mistake(sheet.line, "this is a Karnaugh map; write a row for each of its cells")
    inputs, outputs = list(map(as_port, inputs)), list(map(as_port, outputs))
    lines, meanings = sheet.meanings()
    bits, passed, gaps = _bits(sheet, meanings, [*inputs, *outputs])
    if not (bits and lines):
        raise mistake(1, "no table is found; it needs rows of 0 and 1, under a line of names")
    with located(f"line {sheet.line}"):
        for bit in bits:
            check_name(bit.name)
        roles = [] if inputs else sheet.roles
        sides = marked_sides([bit.column for bit in bits], roles, gaps)
        if inputs or outputs:
            sides = named_sides([bit.name for bit in bits], inputs, outputs, sides)
    used = [bits[k] for k in sides[0] + sides[1]] if sides else bits
    cells = np.array([bit.cells for bit in used]).T
    _check_cells(sheet, used, cells)
    if (minus := cells == ord("m")).any():
        cells[minus] = ord("0")
        notices.info("Taking -1 as false in %s.", path)
    count = len(sides[0]) if sides else count_inputs(cells, [bit.column for bit in bits])
    left, right = [bit.name for bit in used[:count]], [bit.name for bit in used[count:]]
    if not (sheet.has_names or outputs):
        right = ["y"] if len(right) == 1 else [f"y{k + 1}" for k in range(len(right))]
        notices.info("%s has no names, so its columns are %s.", path, listing(left + right))
    elif not sides:
        notices.info("Taking %s as the inputs of %s.", listing(left) or "none", path)
    if passed:
        notices.info("Passing over %s in %s, as row numbers or remarks.", listing(passed), path)
    for name in (name for name, times in Counter(left).items() if times > 1):
        raise mistake(sheet.line, f"two inputs are named {name!r}; rename one")
    circuit = _circuit(path, left, right, cells, lines)
    for first, second in pairwise(bits):
        if first.column == second.column and split_bit(first.name) < split_bit(second.name):
            for ports in circuit.inputs, circuit.outputs:
                ports.ascending.add(split_bit(first.name)[0])  # as in a[0:3]
    return circuit


def _bits(
    sheet: Sheet, meanings: NDArray, wanted: list[str]
) -> tuple[list[_Bit], list[str], list[int]]:
    """Return the columns of data bit by bit, the names of the others, and the empty columns."""
    bits, passed, gaps, count = [], [], [], 0
    for column, cells in enumerate(meanings.T):
        name, kinds = "".join(filled(sheet.header[column : column + 1])), cells.tobytes()
        is_plain = not kinds.translate(None, b"01m-")
        if not (name or kinds.strip(b"|")):
            gaps.append(column)
        elif not (is_plain or name in wanted or name.endswith("]")) and is_aside(sheet, column):
            passed += [name] if name else []
        elif not name:
            line = sheet.rows[np.argmax(cells != ord("|"))][0]
            raise mistake(line, "there is a value in a column with no name; name it, or remove it")
        else:
            name = name if sheet.has_names else f"x{(count := count + 1)}"
            is_bit = is_plain and ":" not in as_port(name)
            bits += (not is_bit and _bus(sheet, column, name)) or [_Bit(name, column, cells)]
    return bits, passed, gaps


def _bus(sheet: Sheet, column: int, name: str) -> list[_Bit]:
    texts = sheet.cells(column)
    if not (names := bus_names(name, set(texts))):
        return []
    limits.check(len(names) * len(texts), limits.FILE_CELLS, "cells", f"narrow {name}")
    read, known = bus_reader(name, set(texts), len(names)), {}
    for (line, _), text in zip(sheet.rows, texts, strict=True):
        if text not in known:
            with located(f"line {line}, column {name!r}"):
                known[text] = read(text)
    cells = as_matrix([known[text] for text in texts], len(names))
    return [_Bit(bit, column, cells[:, k]) for k, bit in enumerate(names)]


def _check_cells(sheet: Sheet, bits: list[_Bit], cells: NDArray) -> None:
    is_unclear = (cells == ord("m")) & (cells == ord("0")).any(axis=0)
    is_wrong = is_unclear | np.logical_and.reduce([cells != kind for kind in b"01m-"])
    for row, k in np.argwhere(is_wrong)[:1] if is_wrong.any() else ():
        texts, name = sheet.cells(bits[k].column), bits[k].name
        found = f"{texts[row]!r} is not a bit" if texts[row] else "the cell is empty"
        fix = "write 0, 1, or x for either"
        if is_unclear[row, k]:
            found = "-1 is false only in a column with no 0"
        elif texts[row].isdecimal():
            most = max(float(text) for text in texts if text.isdecimal())
            top = int(min(most, 2**64 - 1)).bit_length() - 1
            top = max(map(len, texts)) - 1 if set("".join(texts)) <= set("01") else top
            fix += f", or head each bus with its range of bits, as in {name}[{top}:0]"
        elif cells[row, k] != ord("|"):
            both = f"{option('inputs')} and {option('outputs')}"
            fix += f", or leave the column out by giving both {both}"
        raise mistake(f"line {sheet.rows[row][0]}, column {name!r}", f"{found}; {fix}")


def _circuit(
    path: Path, inputs: list[str], outputs: list[str], cells: NDArray, lines: Sequence[int]
) -> Circuit:
    cubes, values = np.hsplit(cells, [len(inputs)])
    on, off, narrow = values == ord("1"), values == ord("0"), len(inputs) <= limits.COVER_INPUTS
    table = Cubes(cubes, lines, on, off, np.zeros_like(on), None)
    widest = limits.COVER_INPUTS if narrow and 16 * len(on) >= 2 ** len(inputs) else WIDEST_COVER
    circuit = from_cubes(path.stem, inputs, outputs, table, widest)
    if not narrow:
        notices.info("Any rows that %s leaves out are don't-cares.", path)
    elif missing := int((~coverage(cubes)(np.ones(len(cubes), bool))).sum()):
        notices.info("%s leaves out %s, taken as don't-care.", path, counted(missing, "row"))
    return circuit


def write(circuit: Circuit) -> Iterator[str | bytes]:
    """The whole table. Its length shows where the inputs end, or else a role row does."""
    limits.check(2 ** len(circuit.inputs), limits.FILE_ROWS, "rows", "use a netlist format")
    rows = Rows(len(circuit.inputs), levels=circuit.input_levels)
    table = tabulate(Network(circuit), rows, False, False, False, False, None, in_levels=False)
    if not circuit.outputs:
        raise CircuitError("a truth table needs an output")
    names = Namer(_LIKE_A_CELL).ports(circuit.inputs) + Namer(_LIKE_A_CELL).ports(circuit.outputs)
    table.columns = [c._replace(name=name) for c, name in zip(table.columns, names, strict=True)]
    if not circuit.inputs and len(circuit.outputs) > 1:
        yield ",".join(["output"] * len(circuit.outputs)) + "\n"
    yield from render(table.columns, table.printed(), "csv")
