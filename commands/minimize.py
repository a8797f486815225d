"""minimize."""

from typing import Any

import click

from .. import formats, synthesis
from ..formats.registry import writer_for
from .options import circuit_options, load_circuit, outputs_option
from .printing import REPORTS, progress_bar, report

_SEARCH = "depth", "fan_in", "max_weight", "to", "timeout", "effort"


@click.command()
@circuit_options
@outputs_option
@click.option("-o", "--output", metavar="FILE", help="Save it. The suffix names the format.")
@click.option("--depth", type=int, metavar="D", help="Allow a depth of at most D.")
@click.option("--fan-in", type=int, metavar="K", help="Allow a fan-in of at most K.")
@click.option("--max-weight", type=int, metavar="W", help="Allow whole weights of at most W.")
@click.option(
    "--to",
    default="sigmoid",
    metavar="NAME",
    help="The new activation: sigmoid, step, tanh or relu.",
)
@click.option("--effort", type=float, default=1, metavar="X", help="Search X times as long.")
@click.option("--timeout", type=float, metavar="S", help="Give the best so far after S seconds.")
@click.option(
    "--format", type=click.Choice(REPORTS, case_sensitive=False), help="The format of the report."
)
def minimize(output: str | None, format: str | None, **source: Any) -> None:
    """Find a network with fewer neurons.

    The new network is proved to give the same outputs as the old one.

    \b
    Examples:
      thetagate minimize full_adder -o two.json
      thetagate minimize "a ^ b" --to step -o xor.json
      thetagate minimize parity:8 --depth 2
    """
    if output:
        writer_for(output)
    options, stopped = {key: source.pop(key) for key in _SEARCH}, None
    loaded = load_circuit(**source, output=output)
    try:
        with progress_bar("Minimizing") as progress:
            result = synthesis.minimize(loaded, progress=progress, **options)
    except synthesis.Interrupted as interruption:
        from .interrupted import spared  # which imports all of training

        result, stopped, output = interruption.result, interruption, spared(output, [output])
    if output:
        formats.save(result.circuit, output)
    unsaved = "" if output else "\nTo save the new network, add -o FILE."
    report(lambda: f"{result}{unsaved}", result.to_dict, format, None)
    if stopped:
        raise stopped
