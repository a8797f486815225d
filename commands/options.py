"""Options that several commands share."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from glob import glob
from itertools import chain
from pathlib import Path
from typing import Any

import click

from .. import formats
from ..base import CircuitError
from ..base.files import check_destination
from ..base.text.styles import FORMATS
from ..composer import Circuit
from ..formats.registry import FILE_FORMATS, FOR_ARGMAX, Reading, file_and_choice
from ..gates import ACTIVATIONS
from ..logic.ports import split_names


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def output_options(*choices: str) -> Callable[[Any], Any]:
    choice = click.Choice(choices, case_sensitive=False)
    default = "How to write it. By default the suffix of -o decides, or else it is text."
    return stacked(click.option("--format", type=choice, help=default), file_option)


def sample_options(sample: str, seed: str) -> Callable[[Any], Any]:
    """Each argument is that option's help."""
    return stacked(
        click.option("--sample", type=click.IntRange(1), metavar="N", help=sample),
        click.option("--seed", type=click.IntRange(0), default=0, metavar="S", help=seed),
    )


_inputs = partial(click.option, "--inputs", metavar="A,B")
_outputs = partial(click.option, "--outputs", multiple=True, metavar="A,B")

file_option = click.option("-o", "--output", metavar="FILE", help="Write to a file.")
set_option = click.option(
    "--set", "fixed", multiple=True, metavar="NAME=VALUE", help="Hold an input or a bus at a value."
)
verbose_option = click.option("-v", "--verbose", is_flag=True, help="Print the details too.")
outputs_option = _outputs(help="The output columns, if CIRCUIT is a table.")
reading_options = stacked(
    click.option(
        "--activation",
        metavar="NAME",
        help=f"The neurons' activation, if the file names none: {', '.join(ACTIVATIONS)}. "
        "A list gives one for each layer.",
    ),
    click.option(
        "--bias",
        type=click.Choice(["first", "last", "none"]),
        help="Where a trained model's matrices hold their biases.",
    ),
    click.option(
        "--threshold",
        type=float,
        metavar="T",
        help="The z from which a trained model's linear output is 1.",
    ),
)
circuit_settings = stacked(
    click.option("--scale", type=float, metavar="C", help="Multiply every weight and bias by C."),
    _inputs(help="The inputs of an expression, in order, or the input columns of a table."),
    reading_options,
)
circuit_options = stacked(click.argument("circuit"), circuit_settings)
column_options = stacked(
    click.option("--neurons", is_flag=True, help="Add the hidden neurons before the outputs."),
    click.option("--analog", is_flag=True, help="Print values in place of bits."),
    click.option("--buses", is_flag=True, help="Print each bus as one number."),
    click.option(
        "--argmax", is_flag=True, help="Print only the name of the output with the largest z."
    ),
    _outputs(help="Print only these outputs. If CIRCUIT is a table, they are its outputs."),
    output_options(*FORMATS),
)


def expand_wildcards(ctx: click.Context, _: click.Parameter, circuits: Sequence[str]) -> list[str]:
    """Find the files of a pattern such as `class/*.json`, which the shells of Windows pass on."""
    return [file for text in circuits for file in _matching_files(text) or [text]]


def _matching_files(text: str) -> list[str]:
    """`a*b` is an expression, whatever files there are."""
    text, *choice = file_and_choice(text)
    path = Path(text)
    like_a_path = path.name != text or text != text.strip("*")
    if not (like_a_path or path.suffix.lower() in FILE_FORMATS) or os.path.lexists(text):
        return []
    files = sorted(glob(text.replace("[", "[[]"), recursive=True))  # noqa: PTH207
    return [":".join([file, *choice]) for file in files]


def load_circuit(
    circuit: str,
    scale: float | None,
    inputs: str | None,
    outputs: Sequence[str],
    output: str | None = None,
    *others: str | None,
    known: Sequence[str] = (),
    **reading: Any,
) -> Circuit:
    """Load a circuit, and make sure that none of its files is the `output`, or among `others`."""
    check_writes([output, *others], [circuit])
    columns = [name for names in outputs for name in split_names(names)]
    loaded = formats.load(circuit, inputs, columns, known=known, **reading)
    check_writes([output, *others], loaded.files)
    return loaded if scale is None else loaded.scaled(scale)


def reading_from(options: dict[str, Any]) -> dict[str, Any]:
    """Take out the options that say how to read a circuit."""
    if options.get("argmax") and options["threshold"] is None:
        options["threshold"] = FOR_ARGMAX
    return {key: options.pop(key) for key in Reading._fields}


def check_writes(writes: Iterable[str | None], reads: Sequence[str | Path | None]) -> None:
    for path in writes:
        if path not in (None, "-"):
            check_destination(path, *filter(None, reads))


def assignments(
    texts: Sequence[str], form: str = "NAME=VALUE, as in x1=1", kind: str = "input"
) -> dict[str, str]:
    values: dict[str, str] = {}
    lists = (split_names(text) if text.count("=") > 1 else [text] for text in texts)
    for assignment in chain.from_iterable(lists):
        name, _, value = assignment.rpartition("=")
        if not name:
            fix = f"write {form}, with no spaces round the ="
            raise CircuitError(f"cannot tell what {assignment!r} sets; {fix}")
        if name in values:
            raise CircuitError(f"{kind} {name!r} is given twice; remove one")
        values[name] = value
    return values
