"""table and run."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from .. import formats
from ..base import CircuitError
from ..base.errors import notices
from ..base.text.render import Block, render
from ..base.text.styles import FORMATS
from ..base.text.table import Table
from ..formats.resolve import is_table_file
from ..logic.ports import split_names
from ..simulator import Network
from .options import (
    assignments,
    check_writes,
    circuit_options,
    column_options,
    load_circuit,
    reading_from,
    sample_options,
    set_option,
)
from .printing import chosen_format, progress_bar, write


@click.command()
@circuit_options
@set_option
@sample_options("Print only N random rows.", "Another seed chooses another sample.")
@column_options
def table(fixed: Sequence[str], sample: int | None, seed: int, **options: Any) -> None:
    """Print a truth table.

    \b
    Examples:
      thetagate table xnor --neurons --analog
      thetagate table "a & ~b" --format markdown
      thetagate table adder:4 --buses --set a=9
      thetagate table multiplier:32 --buses --sample 5
    """

    def rows(network: Network, **columns: Any) -> Table:
        return network.table(fixed=assignments(fixed), sample=sample, seed=seed, **columns)

    print_table(rows, **options)


@click.command()
@circuit_options
@click.argument("values", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--rows", "file", metavar="FILE", help="Read many rows from a table or a .npy file.")
@column_options
def run(values: Sequence[str], file: str | None, **options: Any) -> None:
    """Run a circuit on one row, or on a file of rows.

    Give each input 0, 1 or any real value, as in x1=1. Give a bus a whole number.

    \b
    Examples:
      thetagate run xnor x1=0.9 x2=0.8 --analog
      thetagate run adder:8 a=200 b=0b101 --buses
      thetagate run classifier motor=1 large=0 --argmax
      thetagate run multiplier:32 --rows pairs.csv --buses -o products.csv
    """
    if file and values:
        raise CircuitError("give either NAME=VALUE or --rows, not both")
    check_writes([options["output"]], [file])

    def rows(network: Network, **columns: Any) -> Table:
        if not file:
            return network.run(assignments(values), **columns)
        ports = network.inputs, network.outputs
        return network.run(formats.read_rows(file, *ports, network.wiring.input_levels), **columns)

    print_table(rows, **options)


def print_table(
    make: Callable[..., Table],
    circuit: str,
    scale: float | None,
    inputs: str | None,
    outputs: Sequence[str],
    format: str | None,
    output: str | None,
    over_time: bool = False,
    **columns: Any,
) -> None:
    format = chosen_format(format, output, FORMATS)
    of_file = outputs if is_table_file(circuit) else ()
    loaded = load_circuit(circuit, scale, inputs, of_file, output, **reading_from(columns))
    if over_time:
        loaded.clock.check(loaded.name)
    elif loaded.registers:
        notices.info("This is one tick, with the registers as inputs; simulate runs it over time.")
    network = Network(loaded)
    names = [n for o in outputs for n in ([o] if o in network.outputs.position else split_names(o))]
    result = make(network, outputs=names, **columns)
    with progress_bar("Writing") as progress:

        def blocks() -> Iterator[Block]:
            done = 0
            for block in result.printed():
                yield block
                done += len(block[0])
                if output not in (None, "-") or not sys.stdout.isatty():  # else rows show it
                    progress(done / max(1, result.count))

        write(render(result.columns, blocks(), format), output)
