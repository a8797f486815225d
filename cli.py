"""The command line. Each command is in commands/."""

import logging
import os
import signal
import sys
import threading
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

import click

from .base.errors import CircuitError, spelling, suggest

COMMANDS = {  # each is imported only when it is used
    "list": "files.list_",
    "show": "files.show",
    "table": "tables.table",
    "run": "tables.run",
    "simulate": "simulate.simulate",
    "check": "check.check",
    "plot": "plot.plot",
    "retrain": "retrain.retrain",
    "explain": "explain.explain",
    "minimize": "minimize.minimize",
    "convert": "files.convert",
    "schema": "files.schema",
}


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _tell(record.getMessage())


def _flag(keyword: str, value: str) -> str:
    """Spell one of the library's keywords as its option."""
    ours = {one.name: one.opts[-1] for one in click.get_current_context().command.params}
    usual = "--format json" if keyword == "to_dict()" else "--" + keyword.replace("_", "-")
    return f"{ours.get(keyword, usual)} {value}".rstrip()


def _tell(message: str) -> None:
    """A message that cannot be shown must not change the results, or the exit status."""
    try:
        click.echo(message, err=True)
    except OSError:
        _discard(sys.stderr)


def _discard(stream: TextIO) -> None:
    """Python would try again at exit to write what is left in the stream's buffer."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Commands(click.Group):
    """Reports a user's mistake in one message. A fault in thetagate keeps its traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            ctx.fail(f"there is no command {cmd_name!r}; {suggest(cmd_name, COMMANDS)}")
        module, name = COMMANDS[cmd_name].split(".")
        return getattr(import_module(f".commands.{module}", __package__), name)

    def main(self, *args: Any, **options: Any) -> Any:
        sys.stdout, sys.stderr = (s or Path(os.devnull).open("w") for s in (sys.stdout, sys.stderr))  # noqa: SIM115
        try:
            # Click would take ~a and a*b for paths on Windows.
            return super().main(*args, **options | {"windows_expand_args": False})
        except (OSError, MemoryError) as error:  # the machine's trouble, such as a full disk
            _tell(f"Error: {str(error) or 'there is not enough memory'}")
            _discard(sys.stdout)
            sys.exit(2)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The shells of Windows leave the home folder as ~."""
        home = "~/", f"~{os.sep}"
        return super().parse_args(
            ctx, [str(Path.home()) + arg[1:] if arg.startswith(home) else arg for arg in args]
        )

    def invoke(self, ctx: click.Context) -> Any:
        notices = logging.getLogger("thetagate")
        notices.setLevel(logging.INFO)
        notices.handlers = [_Notices()]
        sys.set_int_max_str_digits(0)  # a bus's value may have any number of digits
        if threading.current_thread() is threading.main_thread():  # tidy up when killed, too
            signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            ctx.call_on_close(partial(spelling.reset, spelling.set(_flag)))
            return super().invoke(ctx)
        except CircuitError as error:
            _tell(f"Error: {error}")
            ctx.exit(2)
        except click.UsageError as error:
            if "unexpected extra argument" not in error.message:
                raise
            fix = "if an expression or a file's name has spaces, put it in quotes"
            raise click.UsageError(f"{error.message}; {fix}", error.ctx) from None
        except KeyboardInterrupt:
            if sys.stderr is sys.__stderr__:  # files are tidy by now, so another may end it at once
                signal.signal(signal.SIGINT, signal.SIG_DFL)
            _tell("\nInterrupted.")
            ctx.exit(130)
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            _discard(sys.stdout)
            ctx.exit(141)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="thetagate", prog_name="thetagate")
def main() -> None:
    """Build neural networks out of logic gates.

    Most commands take a CIRCUIT. That is a file (.json, .blif, .csv, ...), a bundled circuit
    (xnor), a gate (AND, MAJ:5), a generator (adder:8) or an expression in quotes ("a ^ b").
    To learn more about a command, put --help after it.

    \b
    Examples:
      thetagate list
      thetagate table xnor --neurons
      thetagate plot xnor -o xnor.png
      thetagate retrain xnor
    """
