"""retrain."""

from collections.abc import Sequence
from typing import Any

import click

from .. import formats, training
from ..formats.registry import writer_for
from ..logic.errors import notices
from ..logic.ports import split_names
from ..training import settings
from .options import check_writes, circuit_options, load_circuit, output_options, outputs_option
from .printing import REPORTS, chosen_format, progress_bar, report


def _setting(name: str, kind: Any, text: str, by: dict[str, float] | None = None) -> Any:
    """Make an option with the default that `retrain` has."""
    default = (training.retrain.__kwdefaults__ or {})[name.replace("-", "_")]
    shown = ", ".join(f"{key} {value:g}" for key, value in by.items()) if by else True
    kind = kind if isinstance(kind, type) else click.Choice(list(kind), case_sensitive=False)
    return click.option(f"--{name}", type=kind, default=default, show_default=shown, help=text)


@click.command()
@circuit_options
@outputs_option
@_setting("runs", int, "How many times to train, each from other weights.")
@_setting("seed", int, "Chooses the random weights, and the sample.")
@_setting("epochs", int, "When to give up.")
@_setting("optimizer", settings.RATES, "How to adjust the weights.")
@_setting("rate", float, "The learning rate; for rprop, the first step.", settings.RATES)
@_setting("momentum", float, "For gd, and as β1 for adam.", settings.MOMENTA)
@_setting("loss", settings.LOSSES, "Cross-entropy, or half the squared error.")
@_setting("init", settings.INIT_SCALES, "The first weights; keep takes the circuit's own.")
@_setting("init-scale", float, "Their deviation or bound.", settings.INIT_SCALES)
@_setting("tolerance", float, "A run has solved once every output is this near its target.")
@_setting("dtype", settings.DTYPES, "The precision of training.")
@click.option(
    "--wiring",
    type=click.Choice(["same", "dense"]),
    multiple=True,
    help="Train the circuit's own wires, or its layers fully joined.",
)
@click.option(
    "--hidden",
    multiple=True,
    metavar="N,N",
    help="Train dense hidden layers of these widths; 0 for none. Repeat it to compare.",
)
@click.option("--target", metavar="CIRCUIT", help="Learn another circuit's table.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Train on N random rows.")
@click.option(
    "--save", metavar="FILE", help="Write the best run, in any format that convert writes."
)
@output_options(*REPORTS)
def retrain(
    circuit: str,
    inputs: str | None,
    outputs: Sequence[str],
    hidden: Sequence[str],
    target: str | None,
    save: str | None,
    format: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Train from random weights, and compare with the hand-set ones.

    Without --wiring or --hidden, it trains the circuit's own wiring and then one wide layer.

    \b
    Examples:
      thetagate retrain xnor
      thetagate retrain xor --hidden 0 --hidden 2 --hidden 4 --runs 1000
      thetagate retrain full_adder --optimizer adam --save learned.json
    """
    if save:
        writer_for(save)
    check_writes([output], [save])
    chosen_format(format, output, REPORTS)
    widths = [[int(n) if n.isdecimal() else n for n in split_names(layers)] for layers in hidden]
    with progress_bar("Training") as progress:
        comparison = training.retrain(
            load_circuit(circuit, None, inputs, outputs, output, save),
            target=None if target is None else load_circuit(target, None, None, (), output, save),
            hidden=widths,  # pyright: ignore[reportArgumentType]
            progress=progress,
            **options,
        )
    if save:
        formats.save(comparison.learned, save)
        notices.info("Saved %s. %s.", save, comparison.learned.description)
    report(comparison.__repr__, comparison.to_dict, format, output)
