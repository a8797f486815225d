"""Truth tables in CSV, as people type them."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..composer import Circuit
from ..composer.synthesis import WIDEST_COVER
from ..logic import CircuitError, Ports, Table, limits
from ..logic.covers import as_cubes, covered
from ..logic.errors import counted, listing, located, notices
from ..logic.ports import check_name
from ..logic.render import DONT_CARE, Block, render
from ..simulator import Network
from .design import mistake
from .names import Namer
from .spreadsheet import SEPARATORS, read_lines, records, top_records, unguarded
from .two_level import Cubes, from_cubes

_SPELLINGS = {"0": ["0", "f", "false", "0.0", "0,0"], "1": ["1", "t", "true", "1.0", "1,0"]}
_SPELLINGS |= {"-": ["-", "x", "?", "–", "—", "×", "'-"], "|": ["", "|", "||"]}
_CELLS = {spelling: cell for cell, spellings in _SPELLINGS.items() for spelling in spellings}
_ROLES = dict.fromkeys(["i", "in", "input", "inputs"], "inputs")
_ROLES |= dict.fromkeys(["o", "out", "output", "outputs"], "outputs")


def read(path: Path, inputs: Sequence[str] = (), outputs: Sequence[str] = ()) -> Circuit:
    """`inputs` and `outputs` name columns. Given only one of them, the other is all the rest."""
    lines = read_lines(path)
    separator, start = _find_header(lines)
    above = [cells for _, cells in islice(records(lines, separator), start)]
    (line, header), *rows = islice(records(lines, separator), start, None)
    names = {k: unguarded(cell).strip() for k, cell in enumerate(header) if _cell(cell) != "|"}
    with located(f"line {line}"):
        for name in names.values():
            check_name(name)
        marked = _marked(list(names), above[-1] if above else [])
        left, right = (
            _named(names, inputs, outputs, marked) if inputs or outputs else marked or ([], [])
        )
    matrix = _matrix(rows, names, left + right or list(names))
    if not (left or right):
        count = _count_inputs(matrix)
        left, right = list(names)[:count], list(names)[count:]
        notices.info(
            "Taking %s as the inputs of %s.", listing(names[k] for k in left) or "none", path
        )

    cubes, values = matrix[:, : len(left)], matrix[:, len(left) :]
    on, off = values == ord("1"), values == ord("0")
    filled = len(left) <= limits.COVER_INPUTS and 16 * len(rows) >= 2 ** len(left)
    table = Cubes(cubes, [line for line, _ in rows], on, off, np.zeros_like(on), None)
    ports = [names[k] for k in left], [names[k] for k in right]
    circuit = from_cubes(path.stem, *ports, table, limits.COVER_INPUTS if filled else WIDEST_COVER)
    if len(left) > limits.COVER_INPUTS:
        notices.info("Any rows that %s leaves out are don't-cares.", path)
    elif missing := int((~covered(as_cubes(cubes), len(left))).sum()):
        notices.info("%s leaves out %s, taken as don't-care.", path, counted(missing, "row"))
    return circuit


def _cell(text: str) -> str:
    """Return 0, 1, - for either, | for none, or ! for anything else."""
    return _CELLS.get(text) or _CELLS.get(text.strip().lower(), "!")


def _is_role_row(cells: list[str]) -> bool:
    words = [cell.strip().lower().rstrip(":") for cell in cells if _cell(cell) != "|"]
    return all(word in _ROLES for word in words) and "outputs" in map(_ROLES.get, words)


def _find_header(lines: list[str]) -> tuple[str, int]:
    """Return the separator, and the number of the record that names each column of the next."""
    best = (0, ",", 0)
    for separator in SEPARATORS:
        top = top_records(lines, separator)
        for number, ((line, names), (_, below)) in enumerate(pairwise(top)):
            filled = {k for k, cell in enumerate(below) if _cell(cell) != "|"}
            named = {k for k, cell in enumerate(names) if _cell(cell) != "|"}
            has_bit = any(map(_is_plain_bit, below))
            only_values = all(_cell(cell) != "!" for cell in below)
            # Names such as x and f look like values, so under a role row it takes a plain bit.
            is_data = has_bit or (only_values and not _is_role_row(names))
            if not (filled and filled <= named and is_data):
                continue
            if all(_is_plain_bit(names[k]) for k in named):
                raise mistake(line, "the columns need names; add a first line such as a,b,y")
            best = max(best, (len(filled), separator, number), key=lambda found: found[0])
            break
    if not best[0]:
        raise mistake(1, "no table is found; it needs a line of names, then rows of 0 and 1")
    return best[1:]


def _is_plain_bit(cell: str) -> bool:
    return cell.strip().lower() in ("0", "1", "true", "false")


def _marked(columns: list[int], above: list[str]) -> tuple[list[int], list[int]] | None:
    """Return the inputs and outputs that a role row, or one gap between the columns, marks."""
    if _is_role_row(above):
        sides: dict[str, list[int]] = {"inputs": [], "outputs": []}
        for column in columns:  # a merged cell's role holds until the next
            words = [cell.strip().lower().rstrip(":") for cell in above[: column + 1]]
            sides[["inputs", *(_ROLES[w] for w in words if w in _ROLES)][-1]].append(column)
        return sides["inputs"], sides["outputs"]
    gaps = [index for index, (a, b) in enumerate(pairwise(columns), 1) if b > a + 1]
    return (columns[: gaps[0]], columns[gaps[0] :]) if len(gaps) == 1 else None


def _named(
    names: dict[int, str],
    inputs: Sequence[str],
    outputs: Sequence[str],
    marked: tuple[list[int], list[int]] | None,
) -> tuple[list[int], list[int]]:
    ports = Ports(names.values())
    first = {name: column for column, name in reversed(names.items())}
    last = {name: column for column, name in names.items()}
    left = [first[name] for given in inputs for name in ports.find(given, "column")]
    right = [last[name] for given in outputs for name in ports.find(given, "column")]
    if len({*left, *right}) < len(left) + len(right):
        raise CircuitError("a column is named twice in --inputs and --outputs; name each once")
    if marked and not left and set(right) <= set(marked[1]):
        return marked[0], right
    rest = [column for column in names if column not in {*left, *right}]
    if not (left or rest) or not (right or rest):
        raise CircuitError("every column is named on one side; leave some for the other")
    return left or rest, right or rest


def _matrix(
    rows: list[tuple[int, list[str]]], names: dict[int, str], columns: list[int]
) -> NDArray:
    """Return shape (rows, columns), of 0, 1 and - in ASCII."""
    width, texts = max(names) + 1, []
    unnamed = [column for column in range(width) if column not in names]
    for line, cells in rows:
        text = "".join([_CELLS.get(cell) or _cell(cell) for cell in cells]).ljust(width, "|")
        if text[width:].strip("|") or any(text[column] != "|" for column in unnamed):
            raise mistake(line, "there is a value in a column with no name; name it, or remove it")
        texts.append(text[:width])
    matrix = np.frombuffer("".join(texts).encode(), np.uint8).reshape(len(rows), width)[:, columns]
    for row, index in np.argwhere((matrix == ord("|")) | (matrix == ord("!")))[:1]:
        (line, cells), column = rows[row], columns[index]
        cell = "".join(cells[column : column + 1]).strip()
        found = f"{cell!r} is not a bit" if cell else "the cell is empty"
        raise mistake(
            f"line {line}, column {names[column]!r}", f"{found}; write 0, 1, or x for either"
        )
    return matrix


def _count_inputs(matrix: NDArray) -> int:
    """With 2^n rows, the first n columns are the inputs if they take every combination."""
    count = len(matrix).bit_length() - 1
    cubes = matrix[:, :count]
    whole = len(matrix) == 2**count and count < matrix.shape[1] and (cubes != ord("-")).all()
    if not whole or (count == 0 and matrix.shape[1] > 1) or len(set(as_cubes(cubes))) < len(matrix):
        raise CircuitError(
            "it is not clear which columns are the inputs; name them, as in --inputs A,B, "
            "or leave an empty column before the outputs"
        )
    return count


def write(circuit: Circuit) -> Iterator[str]:
    """The whole table. Its length shows where the inputs end, or else a role row does."""
    limits.check(2 ** len(circuit.inputs), limits.TABLE_ROWS, "rows", "use a netlist format")
    table = Network(circuit).table()
    if not circuit.outputs:
        raise CircuitError("a truth table needs an output")
    # No name may be taken for a bit or for a gap.
    namer = Namer(r"(?i)^\s*(?=(0|1|true|false|\|\|?|)\s*$)")
    names = namer.ports(circuit.inputs)
    namer.taken.clear()
    names += namer.ports(circuit.outputs)
    table.columns = [c._replace(name=name) for c, name in zip(table.columns, names, strict=True)]
    if not circuit.inputs and len(circuit.outputs) > 1:
        yield ",".join(["output"] * len(circuit.outputs)) + "\n"
    yield from render(table.columns, _with_dont_cares(circuit, table), "csv")


def _with_dont_cares(circuit: Circuit, table: Table) -> Iterator[Block]:
    if circuit.care is None:
        yield from table.blocks()
        return
    care = Network(circuit.care)
    inputs = [circuit.inputs.position[name] for name in care.inputs]
    outputs = [care.outputs.position[name] for name in circuit.outputs]
    for block in table.blocks():
        cells = np.hstack(block)
        counts = care.bits(cells[:, inputs])[:, outputs]
        cells[:, len(inputs) :][counts == 0] = DONT_CARE
        yield [cells]
