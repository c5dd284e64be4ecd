"""Graph colouring."""

from engine.problems.colouring.graph import Graph
from engine.problems.colouring.problem import GraphColouring, colouring

__all__ = ["Graph", "GraphColouring", "colouring"]
