"""Boolean functions without neurons: ports, rows, tables and the error type."""

from .errors import CircuitError
from .ports import Ports
from .table import Table, TruthTable

__all__ = ["CircuitError", "Ports", "Table", "TruthTable"]
