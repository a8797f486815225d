"""The peer for truth tables: a circuit as straight-line C on the widest vectors, built by gcc."""

import ctypes
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from thetagate.simulator import Network
from thetagate.simulator.kernels.bits import empty_table

FLAGS = ["-O2", "-march=native", "-mprefer-vector-width=512"]
TUNINGS = ["-ftree-reassoc", "-fno-tree-reassoc"]  # each is much the quicker on some circuits


@cache
def vector_bytes() -> int:
    line = ["gcc", *FLAGS, "-dM", "-E", "-"]
    macros = subprocess.run(line, input="", capture_output=True, text=True, check=True).stdout
    return 64 if "__AVX512F__" in macros else 32 if "__AVX2__" in macros else 16


def source(network: Network) -> str:
    """The last inputs change within a vector, and are constants. Its number gives the others."""
    ands, size = network.ands, vector_bytes()
    inner = (8 * size).bit_length() - 1
    count = 2 ** max(0, ands.inputs - inner)

    def read(literal: int) -> str:
        return f"{'~' * (literal & 1)}n{literal >> 1}"

    values = ["{0}"]
    for place in reversed(range(ands.inputs)):
        if place < inner:
            words = np.packbits(np.arange(8 * size) >> place & 1).view(np.uint64)
            values.append("{" + ", ".join(map(hex, words)) + "}")
        else:
            values.append(f"n0 - (i >> {place - inner} & 1)")
    values += [f"{read(a)} & {read(b)}" for a, b in ands.pairs.tolist()]
    outputs = ands.signals[network.output_signals].tolist()
    lines = [
        f"typedef unsigned long V __attribute__((vector_size({size})));",
        "void fill(V *restrict out) {",
        f"for (unsigned long i = 0; i < {count}; i++) {{",
        *(f"const V n{node} = {value};" for node, value in enumerate(values)),
        *(f"out[{k * count} + i] = {read(literal)};" for k, literal in enumerate(outputs)),
        "}}",
    ]
    return "\n".join(lines)


def build(text: str, library: Path, tuning: str) -> None:
    line = ["gcc", *FLAGS, tuning, "-shared", "-fPIC", "-x", "c", "-o", library, "-"]
    subprocess.run(line, input=text, text=True, check=True)


def table_maker(network: Network, library: Path) -> Callable[[], np.ndarray]:
    """Like `truth_table`, each call gets a new table in the same way, and fills it."""
    fill, size = ctypes.CDLL(str(library)).fill, 2 ** len(network.inputs) // 8
    shape = len(network.outputs), max(size, vector_bytes())

    def table() -> np.ndarray:
        out = empty_table(*shape)
        fill(ctypes.c_void_p(out.ctypes.data))
        return out[:, :size]

    return table
