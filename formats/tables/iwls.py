"""IWLS .truth: a line per output. It ends with the all-zero row, and the first input is lowest."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...base import CircuitError, limits
from ...base.errors import located
from ...base.files import read_bytes
from ...composer import Circuit
from ...composer.netlists.netlist import mistake
from ...logic.covers import Flat, width_of
from ...logic.rows import lowest_first
from ...simulator.extraction import flat_tables
from ...synthesis.functions import from_tables
from ...synthesis.two_level import from_outputs
from ..netlists.words import Text


def read(path: Path) -> Circuit:
    outputs: list[Flat] = []
    rows = 0
    for line, text in enumerate(Text(read_bytes(path)).content.decode().split("\n"), 1):
        if not (text := text.strip()):
            continue
        rows = rows or len(text)
        if text.strip("01"):
            raise mistake(line, "a .truth file holds only 0 and 1")
        if len(text) != rows or rows & rows - 1:
            wanted = f"{rows:,}, like the first" if outputs else "a power of two"
            raise mistake(line, f"the line has {len(text):,} digits; it needs {wanted}")
        with located(f"line {line}"):
            limits.check(rows, 2**limits.COVER_INPUTS, "rows", "use a netlist format")
        outputs.append(lowest_first(np.frombuffer(text[::-1].encode(), np.uint8) == ord("1")))
    if not outputs:
        raise mistake(1, "the file is empty; it needs a line of 0s and 1s for each output")
    gates, reads = from_tables((on, ~on) for on in outputs), range(width_of(outputs[0]))
    logic = [(f"y{number}", gate, reads) for number, gate in enumerate(gates)]
    return from_outputs(path.stem, [f"x{number}" for number in reads], logic)


def write(circuit: Circuit) -> Iterator[bytes]:
    if not circuit.outputs:
        raise CircuitError("a truth table needs an output")
    limits.check(2 ** len(circuit.inputs), limits.FILE_ROWS, "rows", "use a netlist format")
    for table in flat_tables(circuit):
        yield (lowest_first(table)[::-1].view(np.uint8) + ord("0")).tobytes() + b"\n"
