"""The formula that a user types, which is read as arithmetic and never run as Python."""

from engine.problems.formulas.problem import Formula, formula

__all__ = ["Formula", "formula"]
