"""plot."""

from collections.abc import Sequence

import click

from .options import circuit_options, load_circuit, outputs_option


@click.command()
@circuit_options
@outputs_option
@click.option("-o", "--output", required=True, metavar="FILE", help="A .svg, .png or .pdf file.")
@click.option("--kind", type=click.Choice(["network"]), expose_value=False, help="What to draw.")
def plot(
    output: str, circuit: str, scale: float | None, inputs: str | None, outputs: Sequence[str]
) -> None:
    """Draw the network diagram.

    \b
    Examples:
      thetagate plot xnor -o xnor.png
      thetagate plot "MAJ(a, b, c) & d" -o vote.svg
    """
    loaded = load_circuit(circuit, scale, inputs, outputs, output)
    from ..plots import save_diagram

    save_diagram(loaded, output)
