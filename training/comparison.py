"""What training found, as data."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..composer import Circuit
from ..formats import save
from ..formats.files import FilePath, check_destination, writing
from ..logic import CircuitError
from ..logic.errors import counted, notices
from ..simulator import Network
from .document import as_html, as_text
from .examples import Examples
from .records import record
from .report import report
from .result import Result
from .settings import Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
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
    def chosen(self) -> Result:
        """The first architecture that solved, else the one with the lowest loss."""
        solved = [result for result in self.results if result.solved]
        return solved[0] if solved else min(self.results, key=lambda r: r.each.losses.min())

    @property
    def learned(self) -> Circuit:
        """The chosen architecture's best run. Its description says whether it solved."""
        return self.chosen.best.circuit

    def outputs(self, circuit: Circuit, rows: NDArray | None = None) -> NDArray[np.floating]:
        """Return a network's activations on `rows`, by default those that were trained on."""
        network = self.chosen.hand_set if circuit is self.circuit else Network(circuit)
        return network.forward(self.examples.rows if rows is None else rows)

    def save_all(self, folder: FilePath) -> list[Path]:
        """Write each run to a file such as `hidden-16-8_007.json`, making the folder if need be."""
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
            present = set(Path(folder).glob("*_[0-9]*.json"))
        for path in present & runs.keys():
            check_destination(path, *self.files)
        if older := len(present - runs.keys()):
            notices.info("%s also holds %s from before.", folder, counted(older, "file"))
        for path, (result, number) in runs.items():
            save(result.run(number).circuit, path)
        return list(runs)

    def plot(self, ax: "Axes | None" = None, kind: str | None = None) -> "Axes | Figure":
        """Draw the report and return its figure, or draw one chart and return its axes.

        `kind` is "loss", "success" or "census". With only `ax`, it is "loss".
        """
        from ..plots.report import plot_comparison

        return plot_comparison(self, ax, kind)

    def save_report(self, path: FilePath) -> None:
        """Write the report as HTML, PDF, SVG or PNG, chosen by the suffix of `path`."""
        from ..plots.report import save_report

        save_report(self, path)

    def to_dict(self) -> dict[str, Any]:
        return record(self)

    def __repr__(self) -> str:
        return as_text(report(self))

    def _repr_html_(self) -> str:
        return as_html(report(self))


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during `retrain`. `comparison` has the runs that had finished, or is None."""

    def __init__(self, comparison: Comparison | None) -> None:
        super().__init__()
        self.comparison = comparison


def check_folder(folder: FilePath) -> None:
    with writing(folder):
        nearest = next(path for path in [Path(folder), *Path(folder).parents] if path.exists())
        if not nearest.is_dir():
            raise CircuitError(f"{nearest} is a file; name a folder for the runs")
