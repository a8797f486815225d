"""Seeded circuits, and timing that takes rivals in turns so that both meet the same noise."""

import gc
import random
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from thetagate.composer import Circuit, from_theta
from thetagate.gates import AND, MAJ, NAND, NOR, OR


def layered(
    inputs: int, width: int, depth: int, fan_in: int, outputs: int, registers: int = 0
) -> Circuit:
    """Random gates, each reading the layer before. The registers take the last layer back."""
    rng, circuit = random.Random(0), Circuit()
    wires = circuit.add_inputs(f"x[{inputs - 1}:0]")
    wires += [circuit.add_register(f"q{k}") for k in range(registers)]
    gates = [AND, OR, NAND, NOR] if fan_in == 2 else [MAJ]
    for _ in range(depth):
        wires = [circuit.add(rng.choice(gates), *rng.sample(wires, fan_in)) for _ in range(width)]
    circuit.add_output(f"y[{outputs - 1}:0]", *wires[:outputs])
    for k in range(registers):
        circuit.set_next(f"q{k}", wires[-1 - k])
    return circuit


def dense(*widths: int) -> Circuit:
    rng = np.random.default_rng(0)
    theta = [rng.normal(size=(b, a + 1)) / a**0.5 for a, b in pairwise(widths)]
    return from_theta([f"x[{widths[0] - 1}:0]"], theta, [f"y[{widths[-1] - 1}:0]"])


def command(folder: Path, line: str) -> Callable[[], object]:
    """Return a job that runs a whole thetagate command, and drops what it prints."""
    arguments = [Path(sys.executable).with_name("thetagate"), *shlex.split(line)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return partial(subprocess.run, arguments, cwd=folder, check=True, **quiet)


def fastest(*jobs: Callable[[], object], rounds: int = 7, pause: float = 0) -> list[float]:
    """Return each job's least time. `pause` lets the last job's threads stop spinning."""
    times = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            gc.collect()
            time.sleep(pause)
            start = time.perf_counter()
            result = job()
            times[index] = min(times[index], time.perf_counter() - start)
            del result
    return times
