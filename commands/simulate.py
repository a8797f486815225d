"""simulate."""

from collections.abc import Sequence
from typing import Any

import click

from .. import formats
from ..base import CircuitError
from ..base.text.table import Table
from ..simulator import Network
from .options import assignments, check_writes, circuit_options, column_options
from .tables import print_table


def tick_values(values: Sequence[str], file: str | None) -> dict[str, str]:
    if file and values:
        raise CircuitError("give either NAME=VALUES or --rows, not both")
    return assignments(values, "NAME=VALUES, as in x=0110")


@click.command()
@circuit_options
@click.argument("values", nargs=-1, metavar="[NAME=VALUES]...")
@click.option(
    "--rows", "file", metavar="FILE", help="Read each tick's inputs from a table or a .npy file."
)
@click.option("--ticks", type=click.IntRange(0), metavar="N", help="Run for N ticks.")
@click.option("--states", is_flag=True, help="Show what each register holds.")
@column_options
def simulate(values: Sequence[str], file: str | None, ticks: int | None, **options: Any) -> None:
    """Run a clocked circuit, tick by tick.

    Give each input a bit for each tick, as in x=0110, or real values with commas between them. A
    bus takes whole numbers, as in a=1,2,3. An input with just one value keeps it on every tick.

    \b
    Examples:
      thetagate simulate toggle x=0110
      thetagate simulate serial_adder a=1100 b=1010 --states --analog
      thetagate simulate counter:4 --ticks 20 --buses
      thetagate simulate shift_register:8 x=1101 --buses -o ticks.csv
    """
    named = tick_values(values, file)
    check_writes([options["output"]], [file])

    def rows(network: Network, **columns: Any) -> Table:
        reading = network.outer_inputs, network.outer_outputs, network.wiring.input_levels
        given = formats.read_rows(file, *reading, network.clock.wire) if file else named
        return network.timeline(given, ticks=ticks, **columns)

    print_table(rows, over_time=True, **options)
