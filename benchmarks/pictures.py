"""Pictures as whole commands, beside a bare matplotlib script that saves an empty figure."""

import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import fastest

from thetagate.circuits import BUNDLED

BARE = "import matplotlib.pyplot as plt; plt.figure().savefig('empty.{}')"
OTHERS = [
    "adder:4 --row a=5,b=3",
    *(f"xnor --kind {kind}" for kind in ("surface", "surface3d", "hidden", "sigmoid")),
    "multiplier:6",
    "multiplier:112",
]


def main(folder: Path, arguments: list[str]) -> None:
    def call(*words: object) -> partial:
        return partial(subprocess.run, words, cwd=folder, check=True, stderr=subprocess.DEVNULL)

    thetagate = Path(sys.executable).with_name("thetagate")
    print("| `plot` | PNG | Ratio | SVG | Ratio |\n|---|--:|--:|--:|--:|")
    for argument in arguments:
        cells = []
        for suffix in ("png", "svg"):
            ours, bare = fastest(
                call(thetagate, "plot", *shlex.split(argument), "-o", f"out.{suffix}"),
                call(sys.executable, "-c", BARE.format(suffix)),
                rounds=3,
            )
            cells.append(f"{ours:.2f} s | {ours / bare:.1f}x")
        print(f"| `{argument}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), sys.argv[1:] or [*BUNDLED, *OTHERS])
