"""MAX-SAT: clauses, DIMACS files, and a proof that they can all be satisfied."""

from engine.problems.sat.problem import MaxSat, maxsat

__all__ = ["MaxSat", "maxsat"]
