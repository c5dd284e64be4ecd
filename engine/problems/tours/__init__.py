"""The travelling salesman: cities, the files that hold them, and ways to shorten a tour."""

from engine.problems.tours import local_search  # noqa: F401 (importing it registers its operators)
from engine.problems.tours.problem import Salesman, tsp

__all__ = ["Salesman", "tsp"]
