"""explain."""

from collections.abc import Sequence
from typing import Any

import click

from .. import training
from .options import (
    check_writes,
    circuit_options,
    load_circuit,
    output_options,
    outputs_option,
    reading_from,
    sample_options,
    verbose_option,
)
from .printing import REPORTS, chosen_format, in_words, report


@click.command()
@circuit_options
@outputs_option
@click.option(
    "--against", metavar="REFERENCE", help="Match hidden neurons to this circuit's gates."
)
@click.option(
    "--neuron", "neurons", multiple=True, metavar="NAME", help="Explain only this neuron."
)
@click.option("--rows", metavar="FILE", help="Try only the rows in this table or .npy file.")
@sample_options(
    "Try N random rows.", "Another seed chooses another sample, and other untrained networks."
)
@verbose_option
@output_options(*REPORTS)
def explain(
    circuit: str,
    scale: float | None,
    inputs: str | None,
    outputs: Sequence[str],
    against: str | None,
    verbose: bool,
    format: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Say which logic each neuron computes.

    Try it on a trained network, such as one that retrain --save has written. For a clocked
    network, it gives the state machine that the network acts as.

    \b
    Examples:
      thetagate explain full_adder
      thetagate explain xnor --scale 0.1 --verbose
      thetagate explain xor --against xnor
      thetagate explain sequence_detector
    """
    chosen_format(format, output, REPORTS)
    check_writes([output], [options["rows"]])
    loaded = load_circuit(circuit, scale, inputs, outputs, output, **reading_from(options))
    reference = None
    if against is not None:
        reference = load_circuit(against, None, None, (), output, known=loaded.inputs)
    explanation = training.explain(loaded, against=reference, **options)
    report(lambda: in_words(explanation.text, verbose), explanation.to_dict, format, output)
