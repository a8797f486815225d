"""list, show, convert and schema."""

import json
from functools import partial
from typing import Any

import click

from .. import formats
from ..base import CircuitError
from ..composer.description import describe, summary
from ..formats.listing import catalogue, catalogue_text
from ..formats.registry import writer_for
from .options import (
    circuit_options,
    file_option,
    load_circuit,
    output_options,
    outputs_option,
    verbose_option,
)
from .printing import REPORTS, in_words, report, write


@click.command("list")
@output_options(*REPORTS)
def list_(format: str | None, output: str | None) -> None:
    """List gates, circuits, generators and file formats.

    \b
    Examples:
      thetagate list
      thetagate list --format json
    """
    report(catalogue_text, catalogue, format, output)


@click.command()
@circuit_options
@outputs_option
@click.option("--theta", is_flag=True, help="Show the Θ matrices, bias column first.")
@click.option("--formula", is_flag=True, help="Show each output as a minimal sum of products.")
@verbose_option
@output_options(*REPORTS)
def show(
    theta: bool, formula: bool, verbose: bool, format: str | None, output: str | None, **source: Any
) -> None:
    """Show a circuit's inputs, outputs, size and weights.

    \b
    Examples:
      thetagate show full_adder
      thetagate show xnor --theta
      thetagate show "F(A,B,C) = m(1,2,7) + d(3)" --formula
    """
    if theta and formula:
        raise CircuitError("--theta and --formula are two views; choose one")
    loaded = load_circuit(**source, output=output)
    if formula:
        from ..analysis.formulas import sums_of_products

        found = sums_of_products(loaded)
        facts = {"formulas": found.equations, "minimal": found.minimal}
        report(lambda: str(found), lambda: summary(loaded) | facts, format, output)
    else:
        text, verbose = partial(describe, loaded, theta), verbose or theta  # Θ has no brief form
        report(lambda: in_words(text, verbose), lambda: summary(loaded, theta), format, output)


@click.command()
@circuit_options
@outputs_option
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    help="The file to write. Its suffix names the format.",
)
def convert(output: str, **source: Any) -> None:
    """Write a circuit in another format.

    `thetagate list` shows all the formats.

    \b
    Examples:
      thetagate convert full_adder -o adder.blif
      thetagate convert adder.blif -o adder.npz
      thetagate convert "a ^ b" -o xor.csv
    """
    writer_for(output)
    formats.save(load_circuit(**source, output=output), output)


@click.command()
@file_option
def schema(output: str | None) -> None:
    """Print the JSON Schema of circuit files, for editors.

    \b
    Example:
      thetagate schema -o circuit.schema.json
    """
    write([json.dumps(formats.schema(), indent=2), "\n"], output)
