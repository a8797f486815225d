"""From 100,000 gates to a Network, beside networkx building and sorting the same graph."""

import json
import random
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import fastest, networkx_alone

from thetagate.composer import Circuit
from thetagate.formats import load, save
from thetagate.gates import GATES
from thetagate.simulator import Network

INPUTS = [f"x{i}" for i in range(64)]


def random_gates(count: int) -> dict[str, tuple[str, list[str]]]:
    rng, wires, gates = random.Random(0), list(INPUTS), {}
    for number in range(count):
        gates[f"g{number}"] = rng.choice(["AND", "OR", "NAND", "NOR"]), rng.sample(wires[-1000:], 2)
        wires.append(f"g{number}")
    return gates


def compose(gates: dict[str, tuple[str, list[str]]]) -> Circuit:
    circuit = Circuit()
    circuit.add_inputs(*INPUTS)
    for name, (kind, inputs) in gates.items():
        circuit.add(GATES[kind], *inputs, name=name)
    circuit.add_output("y", name)
    return circuit


def compare(name: str, make: Callable[[], Circuit]) -> None:
    edges = [(a, b) for b, _, sources in make().neurons() for a in sources]
    ours, theirs = fastest(
        lambda: (c := make(), Network(c)), partial(networkx_alone, edges), rounds=5
    )
    print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.1f}x |")


def main(folder: Path) -> None:
    gates = random_gates(100_000)
    typed = {name: {"type": kind, "inputs": inputs} for name, (kind, inputs) in gates.items()}
    files = {
        "JSON": typed,
        "JSON, last gate first": dict(reversed(typed.items())),
        "JSON of expressions": {name: f"{a} {kind} {b}" for name, (kind, (a, b)) in gates.items()},
        "JSON of own weights": {
            name: {"weights": [random.random(), random.random()], "bias": -0.5, "inputs": inputs}
            for name, (_, inputs) in gates.items()
        },
        "JSON of half adders": {
            name: {
                "type": "half_adder",
                "inputs": [w if w in INPUTS else f"{w}.sum" for w in wires],
            }
            for name, (_, wires) in random_gates(25_000).items()
        },
    }
    print("| From | thetagate | networkx | Ratio |\n|---|--:|--:|--:|")
    compare("`Circuit.add`", partial(compose, gates))
    compare("`multiplier:112`", partial(load, "multiplier:112"))
    save(load("multiplier:112"), folder / "saved.json")
    compare("`multiplier:112`, saved", partial(load, folder / "saved.json"))
    for name, entries in files.items():
        content = {"inputs": INPUTS, "gates": entries, "outputs": ["x0"]}
        (folder / "c.json").write_text(json.dumps(content))
        compare(name, partial(load, folder / "c.json"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
