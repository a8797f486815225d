"""Seeded files of the kinds that thetagate only reads. Each has about `wires` wires."""

import json
import math
import random
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np
import safetensors.numpy
import scipy.io
import torch

MODELS = [".npz", ".mat", ".h5", ".safetensors", ".pt"]
LOGIC = [".hdl", ".circ", ".kiss2", ".json"]
INPUTS = [f"x{k}" for k in range(16)]


def write_models(wires: int) -> None:
    rng, width = np.random.default_rng(0), int(math.sqrt(wires + 144)) - 12
    arrays = {}
    for k, (a, b) in enumerate(pairwise([16, width, width, 8])):
        arrays[f"fc{k}.weight"] = rng.normal(size=(b, a)) / a**0.5
        arrays[f"fc{k}.bias"] = rng.normal(size=b)
    np.savez("c.npz", **arrays)
    scipy.io.savemat("c.mat", {name.replace(".", "_"): array for name, array in arrays.items()})
    with h5py.File("c.h5", "w") as file:
        file.update(arrays)
    safetensors.numpy.save_file(arrays, "c.safetensors")
    torch.save({name: torch.from_numpy(array) for name, array in arrays.items()}, "c.pt")


def write_logic(wires: int) -> None:
    rng, names, gates = random.Random(0), list(INPUTS), []
    for k in range(wires // 2):  # each NAND reads the last, so that all are needed
        gates.append((names[-1], rng.choice(names[-100:-1]), f"g{k}"))
        names.append(f"g{k}")
    Path("c.hdl").write_text(_hdl(gates))
    Path("c.circ").write_text(_drawing(gates))
    Path("c.kiss2").write_text(_state_table(rng, max(2, wires // 64)))
    equations = {y: f"({a} {b})'" for a, b, y in gates}
    circuit = {"inputs": INPUTS, "gates": equations, "outputs": names[-1:]}
    Path("c.json").write_text(json.dumps(circuit))


def _hdl(gates: list[tuple[str, str, str]]) -> str:
    parts = "".join(f"Nand(a={a}, b={b}, out={y});\n" for a, b, y in gates)
    return f"CHIP c {{ IN {', '.join(INPUTS)}; OUT {gates[-1][2]};\nPARTS:\n{parts}}}\n"


def _drawing(gates: list[tuple[str, str, str]]) -> str:
    def part(lib: int, name: str, x: int, y: int, **given: object) -> str:
        settings = "".join(f'<a name="{key}" val="{value}"/>' for key, value in given.items())
        return f'<comp lib="{lib}" loc="({x},{y})" name="{name}">{settings}</comp>\n'

    parts = []
    for k, name in enumerate([*INPUTS, gates[-1][2]]):
        parts.append(part(0, "Pin", 0, 100 * k, label=name, output=str(k == len(INPUTS)).lower()))
        parts.append(part(0, "Tunnel", 0, 100 * k, label=name))
    for k, names in enumerate(gates):
        x, y = 200 + k % 100 * 100, k // 100 * 100
        parts.append(part(1, "NAND Gate", x, y, inputs=2))
        for name, (right, down) in zip(names, [(-60, -20), (-60, 20), (0, 0)], strict=True):
            parts.append(part(0, "Tunnel", x + right, y + down, label=name))
    return (
        '<project source="2.7.1"><lib desc="#Wiring" name="0"/><lib desc="#Gates" name="1"/>'
        f'<main name="main"/><circuit name="main">{"".join(parts)}</circuit></project>'
    )


def _state_table(rng: random.Random, states: int) -> str:
    rows = (
        f"{row:02b} s{state} s{rng.randrange(states)} {rng.getrandbits(1)}\n"
        for state in range(states)
        for row in range(4)
    )
    return ".i 2\n.o 1\n" + "".join(rows)
