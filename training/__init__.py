"""Train networks from random weights, compare them with the hand-set one, and explain them."""

from .comparison import Comparison, Interrupted
from .result import Result, Run
from .retrain import retrain

__all__ = ["Comparison", "Interrupted", "Result", "Run", "retrain"]
