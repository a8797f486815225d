"""What training found, as data."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.files import FilePath, check_destination, writing
from ..base.text.document import Part, Report
from ..composer import Circuit
from ..formats import save
from .by_hand import Step
from .examples import Examples
from .folders import check_folder, set_aside
from .report.overall import report
from .report.records import record
from .report.trace import traced
from .result import Result
from .settings import Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_DESCRIBED = 12  # neurons


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Report):
    """A hand-set circuit, and what training made of the same table. Print it for a report."""

    circuit: Circuit
    target: str
    examples: Examples  # the rows that were trained on
    held_out: Examples | None
    settings: Settings  # in a sweep, with the first of each value
    hand_set_loss: float
    results: list[Result]
    planned: int  # runs in all, of which Ctrl-C may have left some undone
    files: list[Path]  # those that it was read from
    target_circuit: Circuit | None = None  # unless the target is data
    trace: Sequence[Step] = ()  # the first steps of the first result's first run

    @property
    def fresh(self) -> Examples | None:
        """If it learned sequences: the longer ones, on which runs should stay right."""
        return self.results[0].fresh

    @property
    def interrupted(self) -> bool:
        return sum(result.runs for result in self.results) < self.planned

    @property
    def swept(self) -> list[str]:
        """The settings in which the results differ."""
        values = {
            name: {getattr(result.settings, name) for result in self.results}
            for name in ("rate", "init_scale")
        }
        return [name for name in values if len(values[name]) > 1]

    @property
    def has_hand_set(self) -> bool:
        """Labelled data is compared only with a hand-set network that gets it all right."""
        return self.results[0].hand_set is not None

    @property
    def by_accuracy(self) -> bool:
        """Is this labelled data that no run fits, so that only the share of right rows counts?"""
        return self.target_circuit is None and not any(result.solved for result in self.results)

    @cached_property
    def ranking(self) -> list[Result]:
        """The best first: at staying right or on rows held out, then at solving, then by rows."""

        def rank(result: Result) -> tuple[float, ...]:
            held = 0 if result.held_out_accuracy is None else result.held_out_accuracy.mean()
            held = result.stayed_right / result.runs if self.fresh else held
            then = -result.spread.median if result.spread else result.accuracy.mean()
            return float(held), result.share, float(then), -result.best.loss

        return sorted(self.results, key=rank, reverse=True)

    @property
    def chosen(self) -> Result:
        """The first architecture that stayed right, or else solved, or else did best."""
        lasting = [result for result in self.results if result.stayed_right]
        return (lasting or [result for result in self.results if result.solved] or self.ranking)[0]

    @cached_property
    def learned(self) -> Circuit:
        """The chosen architecture's typical run. Its description gives its outcome and gates."""
        run = self.chosen.typical
        if run.solved and 0 < len(run.gates) <= _MOST_DESCRIBED:
            gates = "; ".join(f"{wire}: {gate}" for wire, gate in run.gates.items())
            run.circuit.description = f"{run.description}. {gates}"
        return run.circuit

    def save_all(self, folder: FilePath) -> list[Path]:
        """Write each run to a file such as `hidden-16-8_007.json`.

        It makes the folder if need be. Runs that are there already move to a folder inside it.
        """
        check_folder(folder)
        digits, runs = len(str(self.settings.runs - 1)), {}
        for result in self.results:
            stem = result.architecture.replace(" ", "-").replace(",", "-")
            for name in self.swept:
                stem += f"_{name.replace('_', '-')}-{getattr(result.settings, name)}"
            for number in range(result.runs):
                runs[Path(folder, f"{stem}_{number:0{digits}}.json")] = result, number
        with writing(folder):
            Path(folder).mkdir(parents=True, exist_ok=True)
            for path in filter(Path.exists, runs):
                check_destination(path, *self.files)
            set_aside(Path(folder), self.files)
        for path, (result, number) in runs.items():
            save(result.run(number).circuit, path)
        return list(runs)

    def plot(self, ax: "Axes | None" = None, kind: str | None = None) -> "Axes | Figure":
        """Draw the report and return its figure, or draw one chart and return its axes.

        `kind` is "loss", "success" or "census". With only `ax`, it is "loss".
        """
        from ..plots.report.slide import plot_comparison

        return plot_comparison(self, ax, kind)

    def save_report(self, path: FilePath) -> None:
        """Write the report as HTML, PDF, SVG or PNG, chosen by the suffix of `path`."""
        from ..plots.report.slide import save_report

        save_report(self, path)

    def to_dict(self) -> dict[str, Any]:
        return record(self)

    def parts(self, verbose: bool) -> list[Part]:
        return [*traced(self), *report(self, verbose)]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `retrain`. `comparison` has the runs that had finished, or is None."""

    def __init__(self, comparison: Comparison | None) -> None:
        super().__init__()
        self.comparison = comparison
