"""The 0-1 knapsack."""

from engine.problems.knapsack.items import Items
from engine.problems.knapsack.problem import Knapsack, knapsack

__all__ = ["Items", "Knapsack", "knapsack"]
