"""retrain."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from .. import formats, training
from ..base import CircuitError
from ..base.errors import counted, notices
from ..base.files import unused
from ..composer import Circuit
from ..formats.registry import writer_for
from ..formats.resolve import is_table_file
from ..gates.activations import all_named
from ..logic.ports import split_names
from ..training import choices, settings
from ..training.cluster import cluster
from ..training.folders import check_folder, runs_in
from ..training.sequences import SEQUENCES, TICKS
from .interrupted import instead, spared
from .options import (
    check_writes,
    circuit_options,
    load_circuit,
    output_options,
    outputs_option,
    reading_from,
    verbose_option,
)
from .printing import REPORTS, chosen_format, in_words, progress_bar, report


def _setting(name: str, kind: Any, text: str, by: dict[str, float] | str | None = None) -> Any:
    """Make an option with the default that `retrain` has, or one that goes `by` other things."""
    default = (training.retrain.__kwdefaults__ or {})[name.replace("-", "_")]
    shown = ", ".join(f"{k} {v:g}" for k, v in by.items()) if isinstance(by, dict) else by or True
    kind = kind if isinstance(kind, type) else click.Choice(list(kind), case_sensitive=False)
    how: Any = {"multiple": True} if name in ("rate", "init-scale") else {"default": default}
    return click.option(f"--{name}", type=kind, show_default=shown, help=text, **how)


@click.command()
@circuit_options
@outputs_option
@_setting("runs", int, "How many times to train, each from new random weights.")
@_setting("seed", int, "Chooses the random weights, and any rows sampled or held out.")
@_setting("epochs", int, "Give up after this many passes through the rows.")
@_setting("optimizer", settings.RATES, "How to adjust the weights.", "usually rprop")
@_setting(
    "rate",
    float,
    "How far the weights move in a step. Repeat it to compare. For gd and adam, the default is "
    "lower with tanh and relu.",
    settings.RATES,
)
@_setting(
    "momentum",
    float,
    "How much of each step carries on into the next, in gd and adam.",
    settings.MOMENTA,
)
@_setting("batch", int, "Rows in each step, in order.", "all, or 1 for the perceptron")
@_setting("weight-decay", float, "Add this times each weight to its gradient.")
@_setting(
    "loss",
    settings.LOSSES,
    "bce is cross-entropy, mse is half the squared error, and matched suits relu outputs.",
    "usually bce",
)
@_setting("init", settings.INIT_SCALES, "The first weights; keep takes the circuit's own.")
@_setting(
    "init-scale",
    float,
    "How large the first weights are. Repeat it to compare.",
    settings.INIT_SCALES,
)
@_setting("tolerance", float, "A run has solved once every output is this near its target.")
@_setting("dtype", settings.DTYPES, "The precision of training.", "float32")
@_setting("trace", int, "First print this many steps in full, as worked by hand.")
@click.option(
    "--wiring",
    type=click.Choice(["same", "dense"]),
    multiple=True,
    help="Train the circuit's own wires. With dense, each neuron also reads the level before it.",
)
@click.option(
    "--hidden",
    multiple=True,
    metavar="N,N",
    help="Train dense hidden layers of these widths; 0 for none. Repeat it to compare.",
)
@click.option(
    "--target",
    metavar="CIRCUIT",
    help="Learn another circuit's table, or a CSV file of inputs and labels.",
)
@click.option(
    "--sample",
    type=click.IntRange(1),
    metavar="N",
    help=f"Train on N random rows. A clocked circuit takes N sequences, by default {SEQUENCES}.",
)
@_setting("ticks", int, "The length of the sequences that a clocked circuit learns.", str(TICKS))
@click.option(
    "--holdout",
    type=float,
    default=0.0,
    metavar="SHARE",
    help="Keep this share of the rows, such as 0.25, out of training, and test on it.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Train on the workers of a Dask cluster.")
@click.option(
    "--save", metavar="FILE", help="Write the run shown, in any format that convert writes."
)
@click.option("--save-all", metavar="DIR", help="Write every run to this folder, as JSON.")
@click.option(
    "--report", "pictures", metavar="FILE", help="Draw the comparison: .html, .pdf, .svg or .png."
)
@output_options(*REPORTS)
@verbose_option
def retrain(
    circuit: str,
    inputs: str | None,
    outputs: Sequence[str],
    hidden: Sequence[str],
    target: str | None,
    scheduler: str | None,
    save: str | None,
    save_all: str | None,
    pictures: str | None,
    format: str | None,
    output: str | None,
    verbose: bool,
    **options: Any,
) -> None:
    """Train from random weights, and compare with the hand-set ones.

    Without --wiring or --hidden, it trains the circuit's own wiring and then one wide layer.
    With --hidden, --activation chooses the hidden neurons; a list names the outputs' kind too.
    A clocked circuit learns sequences, and its hidden layers remember the tick before.
    Ctrl-C reports the runs that have finished, and replaces no file.

    \b
    Examples:
      thetagate retrain xnor --report xnor.html
      thetagate retrain xor --hidden 0 --hidden 2 --hidden 4 --runs 1000
      thetagate retrain full_adder --optimizer adam --save learned.json
      thetagate retrain xor --hidden 2 --optimizer gd --rate 1 --rate 4 --save-all runs
      thetagate retrain majority:5 --hidden 0 --hidden 8 --holdout 0.25
      thetagate retrain parity:4 --hidden 16 --activation relu
      thetagate retrain AND --optimizer perceptron --init zero --trace 4
      thetagate retrain serial_adder --hidden 4 --ticks 8
    """
    if save:
        writer_for(save)
    if save_all:
        check_folder(save_all)
    if pictures:
        from ..plots.report.slide import check_report

        check_report(pictures)
    writes = [output, save, pictures]
    check_writes([pictures], [output, save])
    check_writes([output], [save])
    check_writes(writes, [circuit, target, save_all])
    chosen_format(format, output, REPORTS)
    widths = [[int(n) if n.isdecimal() else n for n in split_names(layers)] for layers in hidden]
    reading = reading_from(options)
    asked = all_named(reading.pop("activation"))
    loaded = choices.subject(
        lambda kinds: _load(circuit, inputs, outputs, writes, activation=kinds, **reading),
        asked,
        own_wiring=bool(options["wiring"] or not hidden),
    )
    lesson = target
    if target and not is_table_file(target):
        lesson = load_circuit(target, None, None, (), *writes, known=loaded.inputs)
    workers, stopped = nullcontext() if scheduler is None else cluster(scheduler), None
    try:
        with workers as executor, progress_bar("Training") as progress:
            comparison = training.retrain(
                loaded,
                target=lesson,
                hidden=widths,  # pyright: ignore[reportArgumentType]
                activation=asked,
                executor=executor,
                progress=progress,
                **options,
            )
    except training.Interrupted as interruption:
        if interruption.comparison is None:
            raise
        comparison, stopped = interruption.comparison, interruption
        taken = [*writes, save_all]
        output, save, pictures = (spared(path, taken) for path in writes)
        if save_all and runs_in(Path(save_all)):
            save_all = instead(save_all, unused(Path(save_all, "interrupted"), taken))
    if save_all:
        runs = comparison.save_all(save_all)
        notices.info("Saved %s in %s.", counted(len(runs), "run"), save_all)
    if save:
        formats.save(comparison.learned, save)
        notices.info("Saved %s. %s.", save, comparison.chosen.typical.description)
    report(lambda: in_words(comparison.text, verbose), comparison.to_dict, format, output)
    if pictures:
        comparison.save_report(pictures)
    if stopped:
        raise stopped


def _load(
    circuit: str,
    inputs: str | None,
    outputs: Sequence[str],
    writes: list[str | None],
    **reading: Any,
) -> Circuit:
    try:
        return load_circuit(circuit, None, inputs, outputs, *writes, **reading)
    except CircuitError as error:
        if not is_table_file(circuit):
            raise
        raise CircuitError(
            f"{error}. If its inputs are not bits, give it as the --target of a circuit with as "
            f"many, as in: retrain AND:3 --target {circuit} --hidden 8"
        ) from None
