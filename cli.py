"""The command line: options and printing only."""

import gc
import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import click

from . import formats, training
from .composer import Circuit
from .composer.description import describe, summary
from .formats.files import check_destination, replacing, writing
from .formats.listing import catalogue, catalogue_text
from .formats.registry import FILE_FORMATS, writer_for
from .formats.resolve import collector_paused, is_table_file
from .logic import CircuitError, Table
from .logic.errors import notices
from .logic.ports import split_names
from .logic.render import FORMATS, render
from .simulator import Network
from .training import settings

_REPORTS = ("text", "json")
_SUFFIXES = {".csv": "csv", ".md": "markdown", ".tex": "latex", ".html": "html", ".json": "json"}


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


class _Commands(click.Group):
    """Reports a user's mistake in one message. A fault in thetagate keeps its traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        notices.setLevel(logging.INFO)
        notices.handlers = [_Notices()]
        sys.set_int_max_str_digits(0)  # a bus's value may have any number of digits
        if threading.current_thread() is threading.main_thread():  # tidy up when killed, too
            signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            return super().invoke(ctx)
        except CircuitError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(130)
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)


def _options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _output_options(*choices: str) -> Callable[[Any], Any]:
    return _options(
        click.option(
            "--format",
            type=click.Choice(choices, case_sensitive=False),
            help="By default text, or what the suffix of -o says.",
        ),
        click.option("-o", "--output", metavar="FILE", help="Write to a file."),
    )


_circuit_options = _options(
    click.argument("circuit"),
    click.option("--scale", type=float, metavar="C", help="Multiply every weight and bias by C."),
    click.option(
        "--inputs",
        metavar="A,B",
        help="A CSV table's input columns, or the order of an expression's.",
    ),
)
_outputs_option = click.option(
    "--outputs", multiple=True, metavar="A,B", help="A CSV table's output columns."
)
_column_options = _options(
    click.option("--neurons", is_flag=True, help="Add the hidden neurons before the outputs."),
    click.option("--analog", is_flag=True, help="Print activations in place of bits."),
    click.option("--buses", is_flag=True, help="Print buses as integers."),
    click.option("--argmax", is_flag=True, help="Name the strongest output."),
    click.option(
        "--outputs",
        multiple=True,
        metavar="A,B",
        help="Only these outputs or buses; a CSV table's output columns.",
    ),
    _output_options(*FORMATS),
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="thetagate", prog_name="thetagate")
def main() -> None:
    """Build neural networks out of logic gates.

    CIRCUIT is a file (.json, .blif, .csv, ...), a bundled circuit (xnor), a gate (AND, MAJ:5),
    a generator (adder:8) or an expression ("a ^ b").

    \b
    Examples:
      thetagate list
      thetagate table xnor --neurons
      thetagate plot xnor -o xnor.png
      thetagate retrain xnor
    """


@main.command("list")
@_output_options(*_REPORTS)
def list_(format: str | None, output: str | None) -> None:
    """List gates, circuits, generators and file formats.

    \b
    Examples:
      thetagate list
      thetagate list --format json
    """
    _report(catalogue_text, catalogue, format, output)


@main.command()
@_circuit_options
@_outputs_option
@click.option("--theta", is_flag=True, help="Show the Θ matrices, bias column first.")
@_output_options(*_REPORTS)
def show(
    theta: bool,
    format: str | None,
    output: str | None,
    circuit: str,
    scale: float | None,
    inputs: str | None,
    outputs: Sequence[str],
) -> None:
    """Show a circuit's ports, size, depth and weights.

    \b
    Examples:
      thetagate show full_adder
      thetagate show xnor --theta
    """
    loaded = _load(circuit, scale, inputs, outputs, output)
    _report(lambda: describe(loaded, theta), lambda: summary(loaded, theta), format, output)


@main.command()
@_circuit_options
@click.option("--set", "fixed", multiple=True, metavar="NAME=VALUE", help="Fix an input or bus.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Only N random rows.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Chooses the sample.")
@_column_options
def table(fixed: Sequence[str], sample: int | None, seed: int, **options: Any) -> None:
    """Print a truth table.

    \b
    Examples:
      thetagate table xnor --neurons --analog
      thetagate table "a & ~b" --format markdown
      thetagate table adder:4 --buses --set a=9
      thetagate table multiplier:32 --buses --sample 5
    """

    def rows(network: Network, **columns: Any) -> Table:
        return network.table(fixed=_values(fixed), sample=sample, seed=seed, **columns)

    _print_table(rows, **options)


@main.command()
@_circuit_options
@click.argument("values", nargs=-1, metavar="[NAME=VALUE]...")
@click.option("--rows", "file", metavar="FILE", help="Many rows: CSV by column name, or .npy.")
@_column_options
def run(values: Sequence[str], file: str | None, **options: Any) -> None:
    """Run a circuit on one row, or on a file of rows.

    An input takes 0, 1 or any real value, and a bus takes an integer.

    \b
    Examples:
      thetagate run xnor x1=0.9 x2=0.8 --analog
      thetagate run adder:8 a=200 b=0b101 --buses
      thetagate run classifier motor=1 large=0 --argmax
      thetagate run multiplier:32 --rows pairs.csv --buses -o products.csv
    """
    if file and values:
        raise CircuitError("give either NAME=VALUE or --rows, not both")
    _check_writes([options["output"]], [file])

    def rows(network: Network, **columns: Any) -> Table:
        given = formats.read_rows(file, network.inputs) if file else _values(values)
        return network.run(given, **columns)

    _print_table(rows, **options)


@main.command()
@_circuit_options
@_outputs_option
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
    loaded = _load(circuit, scale, inputs, outputs, output)
    from .plots import save_diagram

    save_diagram(loaded, output)


def _setting(name: str, kind: Any, text: str, by: dict[str, float] | None = None) -> Any:
    """Make an option with the default that `retrain` has."""
    default = (training.retrain.__kwdefaults__ or {})[name.replace("-", "_")]
    shown = ", ".join(f"{key} {value:g}" for key, value in by.items()) if by else True
    kind = kind if isinstance(kind, type) else click.Choice(list(kind), case_sensitive=False)
    return click.option(f"--{name}", type=kind, default=default, show_default=shown, help=text)


@main.command()
@_circuit_options
@_outputs_option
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
@_output_options(*_REPORTS)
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
    _check_writes([output], [save])
    _format(format, output, _REPORTS)
    widths = [[int(n) if n.isdecimal() else n for n in split_names(layers)] for layers in hidden]
    with _progress_bar() as progress:
        comparison = training.retrain(
            _load(circuit, None, inputs, outputs, output, save),
            target=None if target is None else _load(target, None, None, (), output, save),
            hidden=widths,  # pyright: ignore[reportArgumentType]
            progress=progress,
            **options,
        )
    if save:
        formats.save(comparison.learned, save)
        notices.info("Saved %s. %s.", save, comparison.learned.description)
    _report(comparison.__repr__, comparison.to_dict, format, output)


@main.command()
@_circuit_options
@_outputs_option
@click.option("-o", "--output", required=True, metavar="FILE", help="Its suffix names the format.")
def convert(
    output: str, circuit: str, scale: float | None, inputs: str | None, outputs: Sequence[str]
) -> None:
    """Write a circuit in another format. `thetagate list` shows them all.

    \b
    Examples:
      thetagate convert full_adder -o adder.blif
      thetagate convert adder.blif -o adder.npz
      thetagate convert "a ^ b" -o xor.csv
    """
    writer_for(output)
    formats.save(_load(circuit, scale, inputs, outputs, output), output)


@main.command()
@click.option("-o", "--output", metavar="FILE", help="Write to a file.")
def schema(output: str | None) -> None:
    """Print the JSON Schema of circuit files, for editors.

    \b
    Example:
      thetagate schema -o circuit.schema.json
    """
    _write([json.dumps(formats.schema(), indent=2), "\n"], output)


def _load(
    circuit: str,
    scale: float | None,
    inputs: str | None,
    outputs: Sequence[str],
    *writes: str | None,
) -> Circuit:
    """Load a circuit, and make sure that the command `writes` none of its files."""
    _check_writes(writes, [circuit])
    with collector_paused():
        columns = [name for names in outputs for name in split_names(names)]
        loaded = formats.load(circuit, inputs, columns)
        _check_writes(writes, loaded.files)
        loaded = loaded if scale is None else loaded.scaled(scale)
        gc.freeze()  # the graph lives until the command ends, so it need never be scanned
    return loaded


def _check_writes(writes: Iterable[str | None], reads: Sequence[str | Path | None]) -> None:
    for path in writes:
        if path not in (None, "-"):
            check_destination(path, *filter(None, reads))


def _values(assignments: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    lists = (split_names(text) if text.count("=") > 1 else [text] for text in assignments)
    for assignment in chain.from_iterable(lists):
        name, _, value = assignment.rpartition("=")
        if not name:
            raise CircuitError(f"{assignment!r} sets nothing; write NAME=VALUE, as in x1=1")
        if name in values:
            raise CircuitError(f"input {name!r} is given twice; remove one")
        values[name] = value
    return values


def _format(format: str | None, output: str | None, choices: Collection[str]) -> str:
    suffix = Path(output or "").suffix.lower()
    if format or _SUFFIXES.get(suffix) in choices:
        return format or _SUFFIXES[suffix]
    if suffix in (*_SUFFIXES, *FILE_FORMATS, ".png", ".svg", ".pdf", ".xlsx"):
        raise CircuitError(
            f"{output}: this command writes {', '.join(choices)}; choose one with --format, "
            "or use plot for pictures and convert for circuit files"
        )
    return "text"


def _print_table(
    make: Callable[..., Table],
    circuit: str,
    scale: float | None,
    inputs: str | None,
    outputs: Sequence[str],
    format: str | None,
    output: str | None,
    **columns: bool,
) -> None:
    format = _format(format, output, FORMATS)
    network = Network(
        _load(circuit, scale, inputs, outputs if is_table_file(circuit) else (), output)
    )
    names = [n for o in outputs for n in ([o] if o in network.outputs.position else split_names(o))]
    result = make(network, outputs=names, **columns)
    _write(render(result.columns, result.blocks(), format), output)


def _report(
    text: Callable[[], str], data: Callable[[], Any], format: str | None, output: str | None
) -> None:
    as_json = _format(format, output, _REPORTS) == "json"
    _write([json.dumps(data(), ensure_ascii=False) if as_json else text(), "\n"], output)


def _write(pieces: Iterable[str], output: str | None) -> None:
    encoded = (piece.encode(errors="backslashreplace") for piece in pieces)
    if output not in (None, "-"):
        with replacing(output) as stream:
            stream.writelines(encoded)
    else:
        with writing("standard output"):
            sys.stdout.buffer.writelines(encoded)
            sys.stdout.buffer.flush()


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal, once the work has gone on for a second."""
    with ExitStack() as stack:
        bar = click.progressbar(length=1000, label="Training", file=sys.stderr)
        due: list[float] = []

        def update(share: float) -> None:
            due[:] = due or [time.monotonic() + 1]
            if sys.stderr.isatty() and time.monotonic() > due[0]:
                if not bar.entered:
                    stack.enter_context(bar)
                bar.update(round(1000 * share) - bar.pos)

        yield update
