"""Pictures of circuits."""

from .figures import diagram, save_diagram

__all__ = ["diagram", "save_diagram"]
