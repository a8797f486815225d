"""Whole commands, small and large, beside importing the libraries that every command needs."""

import random
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import fastest

from thetagate.formats import load, save

COMMANDS = [
    "table xnor",
    "table 'a ^ b'",
    "list",
    "show xnor --theta",
    "plot xnor -o out.png",
    "retrain xnor",
    "table parity:20 -o out.csv",
    "run multiplier:32 --rows pairs.csv --buses",
    "run multiplier:32 --rows bits.csv --format csv",
    "show large.json",
    "show large.json --format json",
    "run large.json a=12345 b=67890 --buses",
    "table large.json --sample 1000 --buses",
    "table large.json --sample 100 --neurons",
    "plot large.json -o out.png",
    "retrain large.json --sample 16 --runs 8 --epochs 100 --save out.json",
]


def main(folder: Path) -> None:
    rng = random.Random(0)
    pairs = (f"{rng.getrandbits(32)},{rng.getrandbits(32)}\n" for _ in range(100_000))
    (folder / "pairs.csv").write_text("a,b\n" + "".join(pairs))
    save(load("multiplier:112"), folder / "large.json")

    def call(*arguments: object) -> partial:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return partial(subprocess.run, arguments, cwd=folder, check=True, **quiet)

    thetagate = Path(sys.executable).with_name("thetagate")
    call(thetagate, *shlex.split("table multiplier:32 --sample 100000 -o bits.csv"))()
    imports = call(sys.executable, "-c", "import numpy, networkx, click")
    print("| Command | Time | Imports alone | Ratio |\n|---|--:|--:|--:|")
    for command in COMMANDS:
        rounds = 25 if command == "table xnor" else 3
        ours, theirs = fastest(call(thetagate, *shlex.split(command)), imports, rounds=rounds)
        print(f"| `{command}` | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f}x |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
