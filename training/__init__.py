"""Train networks from random weights, compare them with the hand-set one, and explain them."""

from .comparison import Comparison, Interrupted
from .explain import explain
from .explanation import Explanation
from .result import Result, Run
from .retrain import retrain

__all__ = ["Comparison", "Explanation", "Interrupted", "Result", "Run", "explain", "retrain"]
