"""Truth tables beside C, ABC and cirbo, writing beside copying, and proving beside loading.

Give it the folder of the EPFL benchmarks, as .aig, and then any more circuits to tabulate, or the
names of the parts to run. It needs ABC and gcc on the PATH.
"""

import gc
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import straight
from common import command, dense, fastest, layered

from thetagate.base import processor
from thetagate.cli import main
from thetagate.formats import load, save
from thetagate.logic import TruthTable
from thetagate.simulator import Network
from thetagate.simulator.kernels import bits
from thetagate.simulator.proof import Proof

ABC = shutil.which("berkeley-abc") or "abc"
FRESH = """
import pathlib, pickle, time
from thetagate.simulator import Network
circuit = pickle.loads(pathlib.Path("circuit.pickle").read_bytes())
start = time.perf_counter()
Network(circuit).truth_table()
print(time.perf_counter() - start)
"""
CIRBO = """
import csv, itertools, sys
from cirbo.core.circuit import Circuit
circuit = Circuit.from_bench_file("parity.bench")
rows = itertools.product((0, 1), repeat=len(circuit.inputs))
out = csv.writer(sys.stdout)
out.writerow(circuit.inputs + circuit.outputs)
out.writerows(row + tuple(map(int, ys)) for row, ys in zip(rows, zip(*circuit.get_truth_table())))
"""


def abc_rate(folder: Path, words: int, gates: int) -> float:
    """Return rows per second by ABC's own clock, over about a quarter of a second."""
    frames = max(4, int(1.5e10 / (gates + 200) / 32 / words))
    script = f"read {folder}/latched.blif; strash; &get; &sim -W {words} -F {frames}"
    log = subprocess.run([ABC, "-c", script], capture_output=True, text=True, check=True).stdout
    return frames * words * 32 / float(re.findall(r"Time = +([0-9.]+)", log)[-1])


def write_latched(circuit: object, folder: Path) -> int:
    """&sim runs only on sequential circuits, so each output gets a latch. Return ABC's ANDs."""
    save(circuit, folder / "plain.aig")
    script = f"read {folder}/plain.aig; print_stats; short_names; write_blif {folder}/plain.blif"
    log = subprocess.run([ABC, "-c", script], capture_output=True, text=True, check=True).stdout
    text = (folder / "plain.blif").read_text().replace("\\\n", "")
    outputs = re.findall(r"^\.outputs (.*)", text, re.MULTILINE)[0].split()
    latches = "".join(f"\n.latch {name} q_{name} 0" for name in outputs)
    ports = ".outputs " + " ".join(f"q_{name}" for name in outputs) + latches
    (folder / "latched.blif").write_text(re.sub(r"\.outputs .*", ports, text))
    return int(re.findall(r"and = *([0-9]+)", log)[0])


def on_threads(network: Network, threads: int) -> TruthTable:
    bits.WORKERS = processor.WORKERS = threads
    return network.truth_table()


def from_a_new_process(circuit: object, folder: Path) -> float:
    """Return the seconds from a loaded circuit to its table, with no kernel yet compiled."""
    (folder / "circuit.pickle").write_bytes(pickle.dumps(circuit))
    line, threads = [sys.executable, "-c", FRESH], os.environ | {"NUMBA_NUM_THREADS": "1"}
    return float(subprocess.check_output(line, cwd=folder, env=threads))


def full_table(circuit: object, folder: Path, stem: Path) -> tuple[str, str]:
    """Return a circuit's cells in the warm comparison, and in the one that counts compiling."""
    gates, network = write_latched(circuit, folder), Network(circuit)
    abc = max(abc_rate(folder, words, gates) for words in (256, 1024, 4096))
    text, libraries = straight.source(network), {t: f"{stem}{t}.so" for t in straight.TUNINGS}
    builds = [partial(straight.build, text, Path(path), t) for t, path in libraries.items()]
    gcc = min(fastest(*builds, rounds=1))
    in_c = [straight.table_maker(network, Path(path)) for path in libraries.values()]
    jobs = [partial(on_threads, network, threads) for threads in (1, 2)]
    assert np.array_equal(jobs[0]().packed, in_c[0]())
    warm = time.perf_counter() + max(1, gcc)  # the kernel compiles stages once they repay it
    while time.perf_counter() < warm:
        jobs[0]()
    assert np.array_equal(jobs[0]().packed, in_c[1]())
    gc.freeze()  # so that collecting between the jobs neither takes long nor empties the caches
    jobs.append(lambda: on_threads(Network(circuit), 1))
    one, two, first, *theirs = fastest(*jobs, *in_c, rounds=5)
    c = min(theirs)
    fresh = min(from_a_new_process(circuit, folder) for _ in range(2))

    def cells(theirs: float, *ours: float) -> str:
        return " | ".join(f"{1000 * s:,.2f} ({theirs / s:.2g}x)" for s in ours)

    abc, size = 2 ** len(circuit.inputs) / abc, f"{len(circuit.inputs)} | {gates:,}"
    return (
        f"{size} | {1000 * abc:,.2f} | {1000 * c:,.2f} | {cells(c, one, two)} | {abc / one:.0f}x",
        f"{1000 * (gcc + c):,.0f} | {cells(gcc + c, first, fresh)}",
    )


def full_tables(epfl: Path, folder: Path) -> None:
    names = ["multiplier:12", "multiplier:13", "adder:12", "comparator:13"]
    names += ["majority:27", "parity:28", "adder:13:lookahead"]
    circuits = {"EPFL sin": load(epfl / "sin.aig")} | {name: load(name) for name in names}
    circuits["random, 12 levels of 100"] = layered(22, 100, 12, 3, 16)
    circuits |= {Path(name).name: load(name) for name in sys.argv[2:] if name not in PARTS}
    print("Milliseconds for a table, and in brackets how many times as quick as C that is.\n")
    heads = "Inputs | ANDs | ABC | C | One thread | Two threads | One, beside ABC"
    print(f"| Circuit | {heads} |\n|---|" + "--:|" * 7)
    later = ["| Circuit | gcc, then C | From a `Circuit` | In a new process |", "|---|--:|--:|--:|"]
    for number, (name, circuit) in enumerate(circuits.items()):
        warm, cold = full_table(circuit, folder, folder / str(number))
        print(f"| {name} | {warm} |", flush=True)
        later.append(f"| {name} | {cold} |")
    print("", *later, sep="\n")


def printed_tables(epfl: Path, folder: Path) -> None:
    lines = [f"INPUT(x{i})" for i in range(16)]  # its best case: fifteen XORs of its own
    lines += ["OUTPUT(x30)", *(f"x{16 + i} = XOR(x{2 * i}, x{2 * i + 1})" for i in range(15))]
    (folder / "parity.bench").write_text("\n".join(lines))
    ours, theirs = fastest(
        command(folder, "table parity:16 --format csv"),
        partial(
            subprocess.run,
            [sys.executable, "-c", CIRBO],
            cwd=folder,
            check=True,
            stdout=subprocess.DEVNULL,
        ),
        rounds=3,
    )
    print(f"`table parity:16 --format csv`: {ours:.2f} s; cirbo: {theirs:.2f} s\n")
    imports = partial(subprocess.run, [sys.executable, "-c", "import numpy, networkx, click"])
    ours, theirs = fastest(command(folder, "table xnor"), imports, rounds=25)
    print(f"`table xnor`: {ours:.2f} s; the imports alone: {theirs:.2f} s; {ours / theirs:.2f}x\n")
    print("| Table | Size | `cp` | Whole command | Once started |\n|---|--:|--:|--:|--:|")
    table, copy = folder / "table.csv", folder / "copy.csv"
    for name in "parity:22", "multiplier:11", "multiplier:12":
        arguments = ["table", name, "-o", str(table)]
        jobs = [
            partial(table.unlink, missing_ok=True),
            command(folder, " ".join(arguments)),
            table.unlink,
            partial(main, arguments, standalone_mode=False),
            partial(subprocess.run, ["cp", "--reflink=never", table, copy], check=True),
            copy.unlink,
        ]
        _, whole, _, started, copying, _ = fastest(*jobs, rounds=3)
        cells = " | ".join(f"{s:.2f} s ({s / copying:.1f}x)" for s in (whole, started))
        print(f"| `{name}` | {table.stat().st_size / 1e6:,.0f} MB | {copying:.2f} s | {cells} |")


def proofs(epfl: Path, folder: Path) -> None:
    made = {"fan-in 64": layered(256, 512, 8, 64, 16), "dense 16-512-512": dense(16, 512, 512)}
    made["deep: 10,000 levels of 4"] = layered(8, 4, 10_000, 2, 4)
    sources = {"`xnor`": "xnor", "`multiplier:112`": "multiplier:112", "EPFL div": epfl / "div.aig"}
    for number, (name, circuit) in enumerate(made.items()):
        save(circuit, sources.setdefault(name, folder / f"{number}.json"))
    print("| Circuit | Loading | Proving | With the smallest scale |\n|---|--:|--:|--:|")
    for name, source in sources.items():
        wiring = Network(load(source)).wiring
        times = fastest(
            lambda source=source: Network(load(source)),
            lambda wiring=wiring: Proof(wiring).margins,
            lambda wiring=wiring: ((done := Proof(wiring)).margins, done.smallest_scale()),
            rounds=3,
        )
        print(f"| {name} | " + " | ".join(f"{1000 * s:,.1f} ms" for s in times) + " |")


PARTS = {part.__name__: part for part in (full_tables, printed_tables, proofs)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in [name for name in sys.argv[2:] if name in PARTS] or PARTS:
            PARTS[part](Path(sys.argv[1]), Path(scratch))
            print()
