"""Nothing that decides a run may come from the system's maths library, or from how it sorts."""

import math

import numpy as np
import pytest

import engine
from engine.compiler.elementary import IN_PLACE_OF
from engine.core.registry import components
from engine.problems.tours.cities import Cities, Metric
from engine.problems.tours.exact import shortest_length


@pytest.fixture
def system_calls(monkeypatch):
    """The names of the system's elementary functions that the problems' own code has called."""
    called = []

    class Watched:
        def __init__(self, module):
            self.module = module

        def __getattr__(self, name):
            called.extend({name} & IN_PLACE_OF.keys())
            return getattr(self.module, name)

    components("problem")
    for module in ("tours.cities", "tours.problem", "knapsack.items"):
        monkeypatch.setattr(f"engine.problems.{module}.math", Watched(math))
        monkeypatch.setattr(f"engine.problems.{module}.np", Watched(np))
    return called


def test_optima_use_none_of_the_systems_functions(system_calls):
    cities = Cities(Metric.GREAT_CIRCLE, np.array([[0.0, 0], [90, 0], [0, 90], [45, 0]]))
    assert shortest_length(cities) == pytest.approx(1.5 * math.pi * 6371.0088)
    for keys in ({"name": "knapsack"}, {"name": "tsp", "cities": 9, "layout": "clusters"}):
        engine.load({"problem": keys}).problem.settle()
    assert system_calls == []


def test_equally_near_cities_are_chosen_whatever_the_shape_of_the_tree(monkeypatch):
    from scipy import spatial

    grid = np.argwhere(np.ones((40, 40))).astype(float)
    usual, tree = Cities(Metric.EUC, grid).distances.outward.copy(), spatial.KDTree
    monkeypatch.setattr(spatial, "KDTree", lambda points: tree(points, 3, balanced_tree=False))
    assert (Cities(Metric.EUC, grid).distances.outward == usual).all()
    assert set(usual[41, :4]) == {1, 40, 42, 81}
