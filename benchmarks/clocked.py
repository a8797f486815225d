"""Clocked circuits: real values beside a PyTorch loop, and bits beside ABC's &sim.

Give it .bench files, such as those of ISCAS-89. It needs ABC on the PATH. ABC has one thread, so
set NUMBA_NUM_THREADS=1 to compare like with like; PyTorch gets as many as Numba.
"""

import re
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from common import fastest
from forward import torch_levels

from thetagate.base.processor import WORKERS
from thetagate.formats import load
from thetagate.simulator import Network, Simulation

ABC = shutil.which("berkeley-abc") or "abc"
RNG = np.random.default_rng(0)


def torch_loop(network: Network, sequences: np.ndarray, batch: int) -> Callable[[], np.ndarray]:
    """On each tick, one CSR product and one sigmoid per level, in place in one buffer."""
    (levels, outputs), count = torch_levels(network), len(network.registers)
    given, held, _, first = map(torch.tensor, network.feedback)
    shown, nexts = outputs[:-count], outputs[-count:]
    signals = torch.zeros(network.wiring.signals, batch)
    steps = [(b, matrix, signals[before], signals[level]) for b, matrix, before, level in levels]

    @torch.inference_mode()
    def simulate() -> np.ndarray:
        out = torch.empty(*sequences.shape[:2], len(shown))
        for part, result in zip(
            torch.from_numpy(sequences).split(batch), out.split(batch), strict=True
        ):
            signals[held] = first[:, None].float()
            for tick in range(part.shape[1]):
                signals[given] = part[:, tick].T
                for biases, matrix, before, level in steps:
                    torch.addmm(biases, matrix, before, out=level).sigmoid_()
                result[:, tick] = signals[shown].T
                signals[held] = signals[nexts]
        return out.numpy()

    return simulate


def values(path: Path, network: Network) -> str:
    """4,096 sequences in float32. PyTorch takes them in the batches that suit it best."""
    ticks = min(200, 100_000 // network.wiring.signals)
    given = RNG.integers(2, size=(4096, ticks, len(network.outer_inputs))).astype(np.float32)
    rivals = [torch_loop(network, given, batch) for batch in (256, 1024, 4096)]
    simulate = partial(network.simulate, given, backend="numba")
    np.testing.assert_allclose(simulate(), rivals[-1](), atol=1e-4)
    ours, *theirs = (len(given) * ticks / 1e6 / s for s in fastest(simulate, *rivals, rounds=3))
    return f"{max(theirs):,.2f} | {ours:,.2f} ({ours / max(theirs):.1f}x)"


def abc_rate(path: Path, words: int, size: int) -> float:
    """Return millions of ticks a second by ABC's own clock. It makes its random inputs too."""
    frames = int(2e10 / (size + 100) / 32 / words)
    script = f"read {path}; strash; zero; &get; &sim -W {words} -F {frames}"
    log = subprocess.run([ABC, "-c", script], capture_output=True, text=True, check=True).stdout
    return frames * words * 32 / 1e6 / float(re.findall(r"Time = +([0-9.]+)", log)[-1])


def packed(path: Path, network: Network) -> str:
    """8,192 sequences, a bit each."""
    theirs = max(abc_rate(path, words, network.wiring.signals) for words in (64, 256, 1024))
    lines = RNG.integers(256, size=(1000, len(network.outer_inputs), 1024), dtype=np.uint8)
    (seconds,) = fastest(lambda: Simulation(network).packed(lines, "numba"))
    ours = 8192 * len(lines) / 1e6 / seconds
    return f"{theirs:,.0f} | {ours:,.0f} ({ours / theirs:.1f}x)"


def one_sequence(path: Path, network: Network) -> str:
    given = RNG.integers(2, size=(10_000, len(network.outer_inputs)), dtype=np.uint8)
    jobs = [
        partial(run, given, backend="numba") for run in (network.simulate, network.simulate_bits)
    ]
    return " | ".join(f"{len(given) / 1e6 / s:.3f}" for s in fastest(*jobs, rounds=3))


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Sparse")
    torch.set_num_threads(WORKERS)
    print(f"Millions of ticks a second, over all sequences. Threads: {WORKERS}\n")
    heads = "PyTorch | `simulate` | ABC | Packed | One sequence | One, as bits"
    print(f"| Circuit | Neurons | Registers | {heads} |\n|---|" + "--:|" * 8)
    for path in map(Path, sys.argv[1:]):
        network = Network(load(path))
        cells = " | ".join(part(path, network) for part in (values, packed, one_sequence))
        size = f"{len(network.wiring.biases):,} | {len(network.registers):,}"
        print(f"| {path.stem} | {size} | {cells} |", flush=True)
