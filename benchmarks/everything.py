"""Every command and public call, in every format, on seeded random circuits of three sizes.

Commands start from nothing. Calls start with the circuit loaded and the kernels in memory, and
their memory is what they add. Peak memory is read from /proc, so this needs Linux. Arguments choose
shapes and jobs, as in `deep table`. The smallest size shows little but a job's start, so each job
has it only once.
"""

import gc
import math
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import NamedTuple

import brought
import numpy as np
from common import dense, layered

from thetagate import checking, composer, formats, plots, synthesis, training
from thetagate.base.text.styles import FORMATS
from thetagate.formats.registry import FILE_FORMATS
from thetagate.logic import CircuitError
from thetagate.simulator import Network

WIRES = 200, 20_000, 200_000
ROWS, TICKS = 20_000, 2_000
PATIENCE = 30  # seconds
REMARKS = {2: ", refused", 3: ", undecided", 124: ", stopped"}
WRITTEN = [suffix for suffix, format in FILE_FORMATS.items() if format.writer]
READ = [suffix for suffix in WRITTEN if FILE_FORMATS[suffix].reader]
ON_ANY_SHAPE = ".json", ".blif", ".aig", ".csv", ".onnx"  # a format of each family
FEW_RUNS = {"sample": 64, "runs": 8, "epochs": 50}
STATUS = Path("/proc/self/status")
LAUNCH = f"""import sys
from thetagate.cli import main
try: main()
finally: print(open("{STATUS}").read(), file=sys.stderr)"""
RETRAIN = "retrain c.json --sample 64 --runs 8 --epochs 50"

ON_ONE_SHAPE = [  # these vary only how rows are read or results are written
    *(f"list --format {format}" for format in ("text", "json")),
    "schema",
    "show c.json --format json",
    *(f"table c.json --format {format}" for format in FORMATS if format != "text"),
    *(f"table c.json {option}" for option in ("--buses", "--argmax", "--neurons --sample 64")),
    "table c.json --neurons --sample 64 --analog",
    "run c.json x=5",
    *(f"run c.json --rows {rows}" for rows in ("bits.csv", "buses.csv", "real.csv", "real.npy")),
    *(f"plot c.json -o out.{suffix}" for suffix in ("png", "pdf", "html")),
    *(f"plot c.json --kind {kind} -o out.png" for kind in ("surface", "surface3d", "sigmoid")),
    *(f"{RETRAIN} --format {format}" for format in ("text", "json")),
    "explain c.json --format json",
    *(f"convert c.json -o c2{suffix}" for suffix in WRITTEN if suffix not in ON_ANY_SHAPE),
    *(f"show c2{suffix}" for suffix in READ if suffix not in ON_ANY_SHAPE),
]
COMMANDS = [
    *(f"show c.json{option}" for option in ("", " --theta", " --formula")),
    "table c.json",
    "table c.json --analog",
    "table c.json --activation tanh --analog --sample 4096",
    "check c.json",
    "check c.json --against c.json --format csv",
    "check c.json --activation relu",
    "plot c.json -o out.svg",
    "plot c.json --kind hidden -o out.png",
    "minimize c.json --timeout 2",
    f"{RETRAIN} --report out.html",
    "explain c.json",
    *(f"convert c.json -o c2{suffix}" for suffix in ON_ANY_SHAPE),
    *(f"show c2{suffix}" for suffix in ON_ANY_SHAPE),  # these read what convert wrote
]
NETLISTS = ".blif", ".aig", ".bench", ".v"
CLOCKED_COMMANDS = [
    *(f"simulate c.json --rows {rows}" for rows in ("bits.csv", "real.csv --analog", "real.npy")),
    "simulate c.json x=1,2,3",
    "check c.json",
    "check c.json --against c.json",
    "check c.json --scale 0.2 --timeout 2",
    *(f"plot c.json -o out.{suffix}" for suffix in ("svg", "html")),
    "plot c.json --kind timing x=1,2,3 -o out.svg",
    "retrain c.json --sample 16 --ticks 4 --runs 8 --epochs 50",
    "explain c.json",
    "minimize c.json --timeout 2",
    *(f"convert c.json -o c2{suffix}" for suffix in (*NETLISTS, ".onnx")),
    *(f"show c2{suffix}" for suffix in NETLISTS),
]


def calls(circuit: composer.Circuit, rows: np.ndarray) -> dict[str, Callable[[], object]]:
    network, bits = Network(circuit), rows.round().astype(np.uint8)
    if circuit.registers:
        sequences = rows.reshape(100, -1, 16)
        return {
            "simulate, float64": partial(network.simulate, sequences),
            "simulate, float32": partial(network.simulate, sequences.astype(np.float32)),
            "simulate_bits": partial(network.simulate_bits, bits.reshape(sequences.shape)),
            "timeline": lambda: network.timeline(bits).render("csv"),
            "check": partial(checking.check, circuit),
            "to_torch": partial(formats.to_torch, circuit),
        }
    return {
        "load": partial(formats.load, "c.json"),
        "save": partial(formats.save, circuit, "out.json"),
        "copy": circuit.copy,
        "scaled": partial(circuit.scaled, 2),
        "summary": partial(composer.summary, circuit),
        "layers": partial(composer.layers, circuit),
        "Network": partial(Network, circuit),
        "forward, float64": partial(network.forward, rows),
        "forward, float32": partial(network.forward, rows.astype(np.float32)),
        "z": partial(network.z, rows),
        "bits": partial(network.bits, bits),
        "truth_table": network.truth_table,
        "table": lambda: np.asarray(network.table()),
        "run": lambda: network.run(rows, analog=True).render("csv"),
        "read_rows": partial(formats.read_rows, "real.csv", network.inputs),
        "check": partial(checking.check, circuit),
        "grade": partial(checking.grade, ["c.json"] * 3, circuit),
        "retrain": lambda: repr(training.retrain(circuit, **FEW_RUNS)),
        "explain": lambda: repr(training.explain(circuit)),
        "minimize": partial(synthesis.minimize, circuit, timeout=2),
        "save_plot": partial(plots.save_plot, circuit, "out.svg"),
        "to_torch": lambda: formats.from_torch(formats.to_torch(circuit)),
    }


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    remark: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB{self.remark}"


Jobs = dict[str, Callable[[], Cost]]


def memory(status: str, key: str) -> float:
    return int(re.findall(rf"{key}:\s+(\d+) kB", status)[-1]) / 1024


def of_command(line: str, first: bool = True) -> Cost:
    start, quiet = time.perf_counter(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    arguments = ["timeout", str(PATIENCE), sys.executable, "-c", LAUNCH, *line.split()]
    done = subprocess.run(arguments, text=True, **quiet)
    seconds = time.perf_counter() - start
    if "Traceback" in done.stderr:
        raise RuntimeError(f"{line}: {done.stderr}")
    if "Compiling a loop" in done.stderr and first:
        return of_command(line, first=False)
    return Cost(seconds, memory(done.stderr, "VmHWM"), REMARKS.get(done.returncode, ""))


def of_call(call: Callable[[], object]) -> Cost:
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before, start, remark = memory(STATUS.read_text(), "VmRSS"), time.perf_counter(), ""
    try:
        call()
    except CircuitError:
        remark = REMARKS[2]
    return Cost(time.perf_counter() - start, memory(STATUS.read_text(), "VmHWM") - before, remark)


def jobs(circuit: composer.Circuit) -> Jobs:
    """Write the files that the jobs read, in the current folder."""
    rows = np.random.default_rng(0).random((TICKS if circuit.registers else ROWS, 16))
    formats.save(circuit, "c.json")
    np.save("real.npy", rows)
    header = ",".join(circuit.inputs[:16])
    np.savetxt("real.csv", rows, "%.6f", ",", header=header, comments="")
    np.savetxt("bits.csv", rows.round(), "%d", ",", header=header, comments="")
    np.savetxt("buses.csv", rows[:, 0] * 2**16, "%d", header="x", comments="")
    return named(
        CLOCKED_COMMANDS if circuit.registers else COMMANDS + ON_ONE_SHAPE, calls(circuit, rows)
    )


def reading_jobs(wires: int) -> Jobs:
    brought.write_models(wires)
    brought.write_logic(wires)
    lines = [f"show c{suffix}" for suffix in brought.LOGIC]
    lines += [f"show c{suffix} --activation relu" for suffix in brought.MODELS]
    lines += ["plot c.kiss2 --kind states -o out.svg", "explain c.kiss2"]
    loads = {f"load {suffix}": partial(formats.load, f"c{suffix}") for suffix in brought.LOGIC}
    for suffix in brought.MODELS:
        loads[f"load {suffix}"] = partial(formats.load, f"c{suffix}", activation="relu")
    return named(lines, loads)


def named(lines: list[str], calls: dict[str, Callable[[], object]]) -> Jobs:
    found: Jobs = {f"thetagate {line}": partial(of_command, line) for line in lines}
    return found | {f"{name}()": partial(of_call, call) for name, call in calls.items()}


SHAPES: dict[str, Callable[[int], Jobs]] = {
    "deep": lambda n: jobs(layered(16, 8, n // 16, 2, 8)),
    "wide": lambda n: jobs(layered(16, n // 8, 4, 2, 8)),
    "fan-in": lambda n: jobs(layered(16, min(256, n // 12), max(1, n // 3840), 15, 8)),
    "dense": lambda n: jobs(dense(16, *[int(math.sqrt(n + 144)) - 12] * 2, 8)),
    "clocked": lambda n: jobs(layered(16, n // 16, 8, 2, 8, registers=n // 200)),
    "brought": reading_jobs,
}


def main(words: list[str]) -> None:
    shapes = [word for word in words if word in SHAPES] or list(SHAPES)
    wanted = re.compile("|".join(word for word in words if word not in SHAPES))
    Network(formats.load("multiplier:13")).truth_table()  # load the kernels
    for dtype in np.float32, np.float64:
        Network(formats.load("xnor")).forward(np.zeros((1, 2), dtype), backend="numba")
    print("| Job | Circuit | " + " | ".join(f"{wires:,} wires" for wires in WIRES) + " | Growth |")
    print("|---|---|" + "--:|" * (len(WIRES) + 1))
    done, once = set[str](), {f"thetagate {line}" for line in ON_ONE_SHAPE}
    for shape in shapes:
        costs = defaultdict(list)
        for wires in WIRES:
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                for name, job in SHAPES[shape](wires).items():
                    if not wanted.search(name) or (name in done and name in once):
                        continue
                    if wires == WIRES[0] and name.endswith("()") and name not in done:
                        job()  # so that nothing is left to import
                    costs[name].append("" if wires == WIRES[0] and name in done else job())
        done.update(costs)
        for name, row in sorted(costs.items(), key=lambda item: -item[1][-1].seconds):
            growth = row[-1].seconds / row[-2].seconds
            print(
                f"| `{name}` | {shape} | {' | '.join(map(str, row))} | {growth:.1f}x |", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
