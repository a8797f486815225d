"""Check that a network computes its logic, or the same as another circuit."""

from .check import check, grade
from .verdict import Grades, Verdict

__all__ = ["Grades", "Verdict", "check", "grade"]
