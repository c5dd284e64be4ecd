"""The travelling salesman: cities, the files that hold them, and ways to shorten a tour."""

from engine.problems.tours import (  # noqa: F401 (importing them registers their operators)
    edge_assembly,
    local_search,
    starting,
)
from engine.problems.tours.problem import Salesman, tsp

__all__ = ["Salesman", "tsp"]
