"""Pictures of circuits. Matplotlib is imported when one of these names is first used."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .figures import diagram, plot, save_diagram, save_plot, surface

__all__ = ["diagram", "plot", "save_diagram", "save_plot", "surface"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import figures

    return getattr(figures, name)
