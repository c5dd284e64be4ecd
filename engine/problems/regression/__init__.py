"""Symbolic regression: a formula that predicts one column of a table from the others."""

from engine.problems.regression import fitting
from engine.problems.regression.problem import Regression

__all__ = ["Regression", "fitting"]
