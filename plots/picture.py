"""What every kind of picture has."""

from abc import ABC, abstractmethod

from matplotlib.axes import Axes
from matplotlib.figure import Figure


class Picture(ABC):
    """Worked out when it is made, so that a request is refused before anything is drawn."""

    inches: tuple[float, float]  # the size of a figure of its own
    frame: tuple[float, float, float, float]  # where its axes go on that figure
    projection: str | None = None

    @abstractmethod
    def draw(self, ax: Axes) -> None: ...

    def fill(self, figure: Figure) -> Axes:
        """Draw on an empty figure, and return the main axes."""
        figure.set_layout_engine("none")  # one chosen in rcParams would warn about fixed axes
        ax = figure.add_axes(self.frame, projection=self.projection)
        self.draw(ax)
        return ax
