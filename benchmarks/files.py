"""Every reader and writer. Give it EPFL's multiplier.aig. It times Verilog if Yosys is there."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import command, fastest

from thetagate.formats import load, save
from thetagate.formats.registry import FILE_FORMATS
from thetagate.logic.rows import to_bits
from thetagate.synthesis import functions, threshold


def afresh(path: Path) -> object:
    """Load a file without the gates that an earlier round has left in the caches."""
    for value in [*vars(functions).values(), *vars(threshold).values()]:
        getattr(value, "cache_clear", lambda: None)()
    return load(path)


def reading(path: Path) -> str:
    """Time `load`, and a whole command."""
    jobs = partial(afresh, path), command(path.parent, f"show {path.name}")
    return " | ".join(f"{seconds:.2f} s" for seconds in fastest(*jobs, rounds=3))


def each_format(aiger: Path, folder: Path) -> None:
    circuits = {"EPFL multiplier": load(aiger), "`multiplier:8`": load("multiplier:8")}
    print("\n| Format | Circuit | Write | Read | `show` | Size |\n|---|---|--:|--:|--:|--:|")
    for suffix, format in FILE_FORMATS.items():
        name = list(circuits)[suffix in (".pla", ".truth", ".csv", ".npz")]
        if format.writer:
            path = folder / f"out{suffix}"
            (write,) = fastest(partial(save, circuits[name], path), rounds=2)
            can_read = format.reader and (suffix != ".v" or shutil.which("yosys"))
            read, size = reading(path) if can_read else "|", path.stat().st_size / 1e6
            print(f"| {suffix} | {name} | {write:.2f} s | {read} | {size:.1f} MB |")


def other_tables(folder: Path) -> None:
    rng, rows, path = np.random.default_rng(0), np.arange(2**16), folder / "table.csv"
    products = to_bits((rows >> 8) * (rows & 255), 16).astype(str)
    tables = {
        "Random bits": rng.integers(0, 2, products.shape).astype(str),
        "`multiplier:8`, a tenth don't-care": np.where(rng.random((2**16, 1)) < 0.1, "-", products),
    }
    for name, outputs in tables.items():
        header = ",".join(f"{side}{k}" for side in "xy" for k in range(16))
        cells = np.c_[to_bits(rows, 16).astype(str), outputs]
        np.savetxt(path, cells, "%s", ",", header=header, comments="")
        print(f"| .csv | {name} | | {reading(path)} | {path.stat().st_size / 1e6:.1f} MB |")


def bare_parse(path: Path) -> None:
    parse = ["yosys", "-q", "-p", f"read_verilog {path.name}"]
    (seconds,) = fastest(partial(subprocess.run, parse, cwd=path.parent, check=True), rounds=3)
    print(f"\nYosys's `read_verilog` alone takes {seconds:.2f} s.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        each_format(Path(sys.argv[1]), Path(name))
        other_tables(Path(name))
        if shutil.which("yosys"):
            bare_parse(Path(name, "out.v"))
