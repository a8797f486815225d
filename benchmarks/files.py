"""Every reader and writer, loading beside networkx and cirbo, and growth to a million gates.

Give it EPFL's multiplier.aig. It needs ABC on the PATH, and times Verilog if Yosys is there.
"""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from cirbo.core.circuit import Circuit as CirboCircuit
from common import fastest, networkx_alone

from thetagate.formats import load, save
from thetagate.formats.registry import FILE_FORMATS
from thetagate.simulator import Network

MEASURE = """
import resource, sys, time
from thetagate.formats import load
from thetagate.simulator import Network
load("xnor")
before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.perf_counter()
network = Network(circuit := load(sys.argv[1]))
seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
gates = circuit.neuron_count
print(f"| {gates:,} | {seconds:.1f} s |", end=" ")
print(f"{seconds / gates * 1e6:.0f} | {(after - before) / gates:.2f} |")
"""


def beside_rivals(aiger: Path, folder: Path) -> None:
    abc, bench = shutil.which("berkeley-abc") or "abc", folder / "multiplier.bench"
    shutil.copy(aiger, folder / "in.aig")
    script = "read in.aig; write_bench -l multiplier.bench"
    subprocess.run([abc, "-c", script], cwd=folder, check=True, capture_output=True)
    ours, theirs, cirbo = fastest(
        lambda: (circuit := load(bench), Network(circuit)),
        partial(networkx_alone, list(load(bench).graph.edges)),
        partial(CirboCircuit.from_bench_file, str(bench)),
    )
    print("\n| thetagate | networkx | Ratio | cirbo |\n|--:|--:|--:|--:|")
    print(f"| {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.1f}x | {cirbo:.2f} s |")


def each_format(aiger: Path, folder: Path) -> None:
    circuits = {"EPFL multiplier": load(aiger), "`multiplier:8`": load("multiplier:8")}
    print("\n| Format | Circuit | Write | Read | Size |\n|---|---|--:|--:|--:|")
    for suffix, format in FILE_FORMATS.items():
        name = list(circuits)[suffix in (".pla", ".truth", ".csv", ".npz")]
        if format.writer:
            path = folder / f"out{suffix}"
            (write,) = fastest(partial(save, circuits[name], path), rounds=2)
            can_read = format.reader and (suffix != ".v" or shutil.which("yosys"))
            read = f"{fastest(partial(load, path), rounds=1)[0]:.2f} s" if can_read else ""
            size = f"{path.stat().st_size / 1e6:.1f} MB"
            print(f"| {suffix} | {name} | {write:.2f} s | {read} | {size} |")


def growth(folder: Path) -> None:
    print("\n| Gates | Time | µs per gate | kB per gate |\n|--:|--:|--:|--:|")
    for gates in 10**4, 10**5, 10**6:
        with (folder / "chain.bench").open("w") as file:
            file.writelines(f"INPUT(g{k})\n" for k in range(999))
            file.write(f"OUTPUT(g{gates + 998})\n")
            file.writelines(
                f"g{k} = NAND(g{k - 1 - k * k % 997}, g{k - 999})\n"
                for k in range(999, gates + 999)
            )
        subprocess.run([sys.executable, "-c", MEASURE, "chain.bench"], cwd=folder, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        growth(Path(name))  # first, since a child's peak memory starts from its parent's
        beside_rivals(Path(sys.argv[1]), Path(name))
        each_format(Path(sys.argv[1]), Path(name))
