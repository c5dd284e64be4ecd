"""The 0-1 knapsack, in one dimension or several."""

from engine.problems.knapsack.items import Items
from engine.problems.knapsack.multi.problem import MultiKnapsack
from engine.problems.knapsack.problem import Knapsack, knapsack

__all__ = ["Items", "Knapsack", "MultiKnapsack", "knapsack"]
