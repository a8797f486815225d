"""The command line. Each command is in commands/."""

import logging
import os
import signal
import sys
import threading
from typing import Any

import click

from .commands import check, explain, files, plot, retrain, tables
from .logic import CircuitError
from .logic.errors import notices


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


main.add_command(files.list_)
main.add_command(files.show)
main.add_command(tables.table)
main.add_command(tables.run)
main.add_command(check.check)
main.add_command(plot.plot)
main.add_command(retrain.retrain)
main.add_command(explain.explain)
main.add_command(files.convert)
main.add_command(files.schema)
