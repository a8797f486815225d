"""check."""

import json
import os
from collections.abc import Sequence
from typing import Any

import click

from ..base.errors import notices
from ..base.files import files_used
from ..base.text.styles import FORMATS
from ..checking import Grades
from ..checking.check import Checker
from ..logic.ports import split_names
from .options import (
    assignments,
    check_writes,
    circuit_settings,
    expand_wildcards,
    output_options,
    outputs_option,
    verbose_option,
)
from .printing import REPORTS, chosen_format, in_words, progress_bar, write

_STATUSES = {"invalid": 2, "differs": 1, "undecided": 3, "holds": 0}  # the first that applies


@click.command()
@click.argument(
    "circuits", nargs=-1, required=True, metavar="CIRCUIT...", callback=expand_wildcards
)
@click.option(
    "--against", metavar="SPEC", help="The specification: a circuit, a table or an expression."
)
@circuit_settings
@outputs_option
@click.option("--argmax", is_flag=True, help="Read the largest output as 1, and the rest as 0.")
@click.option(
    "--match", type=click.Choice(["name", "position"]), help="Pair the ports only in this way."
)
@click.option(
    "--map", multiple=True, metavar="A=X", help="Pair the circuit's port A with SPEC's port X."
)
@click.option(
    "--timeout",
    type=float,
    default=Checker.timeout,
    show_default=True,
    metavar="S",
    help="Allow S seconds for each circuit.",
)
@click.option("--max-neurons", type=click.IntRange(0), metavar="N", help="Allow at most N neurons.")
@click.option(
    "--max-depth", type=click.IntRange(0), metavar="D", help="Allow a depth of at most D."
)
@click.option("--min-margin", type=float, metavar="M", help="Require a margin of at least M.")
@click.option("--gates", multiple=True, metavar="NAND,NOT", help="Allow only these gates.")
@click.option("--no-library", is_flag=True, help="Allow only neurons with their own weights.")
@click.option("--allow", multiple=True, metavar="DIR", help="Let submissions read this folder.")
@verbose_option
@output_options(*FORMATS)
def check(
    circuits: Sequence[str],
    map: Sequence[str],
    no_library: bool,
    outputs: Sequence[str],
    verbose: bool,
    format: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Prove a network right on every row, or find a wrong row.

    With --against, the network is compared with that specification. Without it, the network is
    compared with its intended logic, which is what its gates compute on clean bits. A clocked
    circuit is checked on every sequence of inputs. Name several circuits to mark a class.

    The exit status is 0 if the network is right, 1 if a row is wrong, 2 if it is invalid or
    cannot be read, and 3 if the check is undecided.

    \b
    Examples:
      thetagate check xnor
      thetagate check serial_adder
      thetagate check adder:8 --against adder:8:lookahead
      thetagate check xor "a ^ b" --against XOR --max-neurons 3 --format csv
      thetagate check xor --against "a ^ b" --gates AND,OR,NAND --max-depth 2
    """
    format = chosen_format(format, output, FORMATS)
    check_writes([output], [*circuits, options["against"]])
    columns = [name for names in outputs for name in split_names(names)]
    renames = assignments(map, "A=X, as in a=x1", "--map")
    alone = len(circuits) == 1 and format == "text"
    if len(circuits) == 2 and options["against"] is None:
        notices.info("Each is checked by itself. To compare one with the other, use --against.")
    with progress_bar("Checking") as progress, files_used() as used:
        options |= {"map": renames, "library": not no_library, "outputs": columns}
        checker = Checker(progress=progress, **options)
        if alone:
            grades = Grades([checker.check(circuits[0])])
        else:
            grades = checker.grade(circuits, marks=format not in REPORTS)
    check_writes([output], list(filter(os.path.exists, used)))
    if format == "json":
        text = json.dumps([verdict.to_dict() for verdict in grades], ensure_ascii=False) + "\n"
    elif format == "text":
        text = in_words((grades[0] if alone else grades).text, verbose) + "\n"
    else:
        text = grades.table().render(format)
    write([text], output)
    found = {verdict.verdict for verdict in grades}
    click.get_current_context().exit(next(n for word, n in _STATUSES.items() if word in found))
