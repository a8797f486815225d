"""Run circuits: the forward pass, and tables of its results."""

from .network import Network

__all__ = ["Network"]
