"""The brief report's one table, with the columns that tell this job's runs apart."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...base.text.document import Part, grid, percent
from ..result import Result
from . import in_time
from .findings import right_rows
from .records import holdout_scores

if TYPE_CHECKING:
    from ..comparison import Comparison


def summary(comparison: "Comparison") -> list[Part]:
    """Return the table, unless one run is all that there is, and then what its columns mean."""
    results, solved = comparison.results, comparison.chosen.solved
    columns: dict[str, Callable[[Result], str | int]] = {
        ">neurons": lambda result: result.template.neuron_count,
        ">runs": lambda result: result.runs,
    }
    if comparison.settings.tolerance and not comparison.by_accuracy:
        columns[">solved"] = lambda result: result.solved
    if lasting := in_time.meaning(comparison):
        columns[">stay right"] = lambda result: result.stayed_right
    if accuracy := right_rows(comparison):
        columns[">mean accuracy"] = lambda result: percent(result.accuracy.mean())
    if comparison.held_out:
        columns[">on held out"] = lambda result: percent((holdout_scores(result) or {})["accuracy"])
    elif solved:
        columns[">median epochs"] = lambda one: f"{one.spread.median:,.0f}" if one.spread else "-"
    lines = [(result.title, *(cell(result) for cell in columns.values())) for result in results]
    is_alone = sum(result.runs for result in results) == 1
    return ["" if is_alone else grid([["network"], list(columns)], lines), accuracy, lasting]
