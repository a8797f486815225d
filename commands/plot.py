"""plot."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ..base import CircuitError
from ..base.errors import option
from ..composer import Circuit
from ..formats.resolve import is_table_file
from .options import (
    assignments,
    check_writes,
    circuit_options,
    load_circuit,
    reading_from,
    set_option,
)
from .simulate import tick_values

_KINDS = ["network", "surface", "surface3d", "hidden", "sigmoid", "activation", "timing", "states"]


@click.command()
@circuit_options
@click.argument("values", nargs=-1, metavar="[NAME=VALUES]...")
@click.option(
    "-o", "--output", required=True, metavar="FILE", help="A .svg, .png, .pdf or .html file."
)
@click.option("--kind", type=click.Choice(_KINDS), default="network", help="What to draw.")
@click.option("--row", multiple=True, metavar="A=1,B=0", help="Light the network on this row.")
@click.option(
    "--labels",
    type=click.Choice(["all", "gates", "weights", "none"]),
    help="What to label. By default the gates, and the weights if they can be read on a slide.",
)
@click.option("--collapse", is_flag=True, help="Draw subcircuits as boxes.")
@click.option(
    "--axes", metavar="A,B", help="The two inputs to draw, for a surface or for --kind hidden."
)
@set_option
@click.option(
    "--outputs",
    multiple=True,
    metavar="A,B",
    help="The output to show. If CIRCUIT is a table, its output columns.",
)
@click.option("--neuron", metavar="NAME", help="Show this neuron in place of an output.")
@click.option(
    "--target",
    metavar="CIRCUIT",
    help="Mark this circuit's rows, or a CSV file's data. On a page, make this circuit the task.",
)
@click.option(
    "--rows",
    metavar="FILE",
    help="For timing, read each tick's inputs from a table or a .npy file.",
)
@click.option("--ticks", type=click.IntRange(1), metavar="N", help="For timing, run for N ticks.")
@click.option("--neurons", is_flag=True, help="For timing, add the hidden neurons.")
@click.option(
    "--analog", is_flag=True, help="For timing, draw values even if they are near clean bits."
)
def plot(
    output: str,
    circuit: str,
    values: Sequence[str],
    scale: float | None,
    inputs: str | None,
    outputs: Sequence[str],
    **options: Any,
) -> None:
    """Draw a network, or make a page on which to play with it.

    By default it draws the neurons and their wires. --kind chooses another picture: an output's
    surface, what the hidden layer does to the inputs, or a neuron's activation. For a clocked
    circuit it can draw the states, or the timing, which takes its inputs as simulate does. A .html
    file gets the page.

    \b
    Examples:
      thetagate plot xnor -o xnor.png
      thetagate plot "MAJ(a, b, c) & d" -o vote.svg
      thetagate plot xnor -o xnor.html
      thetagate plot adder:4 --collapse --row a=5,b=3 -o adder.pdf
      thetagate plot xor --kind hidden -o fold.svg
      thetagate plot full_adder --kind surface --axes a,b --set cin=1 --outputs carry -o carry.svg
      thetagate plot serial_adder --kind timing a=1100 b=1010 -o timing.svg
      thetagate plot sequence_detector --kind states -o states.svg
    """
    if (suffix := Path(output).suffix.lower()) not in (".svg", ".png", ".pdf", ".html", ".htm"):
        fix = "end it in .svg, .png or .pdf, or in .html for a page"
        raise CircuitError(f"{output}: cannot tell the kind of picture; {fix}")
    check_writes([output], [options["rows"]])
    if values and options["kind"] != "timing":
        raise CircuitError(f"{values[0]!r} is for --kind timing; to light one row, use --row")
    options["rows"] = tick_values(values, options["rows"]) or options["rows"]
    is_page = suffix.startswith(".htm")
    columns, options["outputs"] = (outputs, ()) if is_table_file(circuit) else ((), outputs)
    reading = reading_from(options)
    loaded = load_circuit(circuit, None if is_page else scale, inputs, columns, output, **reading)
    options |= {name: assignments(options[name]) for name in ("row", "fixed")}
    if options["target"]:
        options["target"] = _load_target(loaded, options["target"], output, is_page)
    given = {name: value for name, value in options.items() if value}
    if is_page:
        _save_page(loaded, output, scale, **given)
        return
    from ..plots import save_plot

    save_plot(loaded, output, **given)


def _load_target(circuit: Circuit, target: str, output: str, is_page: bool) -> Any:
    """Read a circuit or labelled data, as `retrain` does."""
    from ..training.targets import source

    check_writes([output], [target])
    lesson = source(circuit, target)
    check_writes([output], lesson.files)
    if is_page and not lesson.circuit:
        raise CircuitError(
            f"a page is judged by a circuit or a truth table, and {target} holds other data; "
            "draw it with --kind surface, as .svg, .png or .pdf"
        )
    return lesson.circuit or lesson.make()


def _save_page(circuit: Circuit, path: str, scale: float | None, kind: str, **options: Any) -> None:
    """A page is given the circuit unscaled, since its slider starts at `scale`."""
    from ..plots.page import save_page

    flags = [option("kind", kind)] * (kind != "network")
    flags += [option(name) for name in options if name not in ("row", "target")]
    if flags:
        raise CircuitError(
            f"a page has its own controls, and takes no {flags[0]}; "
            "give it --row, --scale or --target, or save as .svg, .png or .pdf"
        )
    save_page(circuit, path, scale=scale, **options)
