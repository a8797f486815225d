"""plot."""

from collections.abc import Sequence
from typing import Any

import click

from ..formats.resolve import is_table_file
from .options import assignments, circuit_options, load_circuit

_KINDS = ["network", "surface", "surface3d", "hidden", "sigmoid"]


@click.command()
@circuit_options
@click.option("-o", "--output", required=True, metavar="FILE", help="A .svg, .png or .pdf file.")
@click.option("--kind", type=click.Choice(_KINDS), default="network", help="What to draw.")
@click.option("--row", multiple=True, metavar="A=1,B=0", help="Light the network on this row.")
@click.option(
    "--labels",
    type=click.Choice(["all", "gates", "weights", "none"]),
    help="By default gates, and weights if they can be read on a slide.",
)
@click.option("--collapse", is_flag=True, help="Draw subcircuits as boxes.")
@click.option("--axes", metavar="A,B", help="The two inputs of a surface or a fold.")
@click.option("--set", "fixed", multiple=True, metavar="NAME=VALUE", help="Fix an input or bus.")
@click.option(
    "--outputs",
    multiple=True,
    metavar="A,B",
    help="The output to show; a CSV table's output columns.",
)
@click.option("--neuron", metavar="NAME", help="Show this neuron in place of an output.")
@click.option("--target", metavar="CIRCUIT", help="Mark the rows of this circuit's table.")
def plot(
    output: str,
    circuit: str,
    scale: float | None,
    inputs: str | None,
    outputs: Sequence[str],
    **options: Any,
) -> None:
    """Draw the network, an output's surface, the hidden layer's fold, or the sigmoid.

    \b
    Examples:
      thetagate plot xnor -o xnor.png
      thetagate plot "MAJ(a, b, c) & d" -o vote.svg
      thetagate plot adder:4 --collapse --row a=5,b=3 -o adder.pdf
      thetagate plot xor --kind hidden -o fold.svg
      thetagate plot full_adder --kind surface --axes a,b --set cin=1 --outputs carry -o carry.svg
    """
    columns, options["outputs"] = (outputs, ()) if is_table_file(circuit) else ((), outputs)
    loaded = load_circuit(circuit, scale, inputs, columns, output)
    options |= {name: assignments(options[name]) for name in ("row", "fixed")}
    if options["target"]:
        options["target"] = load_circuit(options["target"], None, None, (), output)
    from ..plots import save_plot

    save_plot(loaded, output, **{name: value for name, value in options.items() if value})
