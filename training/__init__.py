"""Train networks from random weights, and compare them with the hand-set one."""

from .comparison import Comparison, Result, Run
from .retrain import retrain

__all__ = ["Comparison", "Result", "Run", "retrain"]
