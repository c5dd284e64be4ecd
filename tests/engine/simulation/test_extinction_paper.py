"""Bandara and Liew's runs against an independent implementation's means.

Each tolerance is four standard errors of the difference between the two means.
"""

import math

import numpy as np
import pytest

import engine

REAL, MISREAD, LARGE = "extinction-paper", "extinction-paper-misread", "extinction-paper-100"


def summaries(preset, items, size, stop, runs):
    """The 100 items are drawn anew for each run, since the reference's own are not known."""
    changes = {"problem.items": items, "population.size": size, "record.every": 10_000}
    setup = engine.load(preset, {**changes, "stop": stop})
    results = [
        engine.run(setup.changed({"seed": n, "problem.instance": n if items == LARGE else 1}))
        for n in range(1, runs + 1)
    ]
    return {name: np.array([each.summary[name] for each in results]) for name in results[0].summary}


def assert_agrees(ours, reference, rounding):
    error = 4 * ours.std() * math.sqrt(2 / len(ours))
    assert ours.mean() == pytest.approx(reference, abs=error + rounding)


@pytest.mark.parametrize(
    ("items", "size", "generations", "mean"),
    [
        (MISREAD, 10, 100, 982.5),
        (REAL, 10, 100, 995.1),
        (MISREAD, 20, 900, 1002.4),
        (REAL, 20, 900, 1017.4),
    ],
)
def test_the_basic_ga_on_twenty_items(items, size, generations, mean):
    found = summaries("basic-ga-knapsack", items, size, {"generations": generations}, 400)
    assert_agrees(found["final_best_fitness"], mean, 0.05)
    if size == 20:  # what the archive adds is a memory, which the best ever has too
        assert (found["gap"] == 0).all()


@pytest.mark.parametrize(
    ("items", "size", "mean", "generations"),
    [
        (MISREAD, 10, 1008.5, 589),
        (REAL, 10, 1022.9, 607),
        (MISREAD, 20, 1010, 887),
        (REAL, 20, 1025, 960),
    ],
)
def test_mass_extinction_on_twenty_items(items, size, mean, generations):
    found = summaries("extinction-knapsack", items, size, {"extinctions": size}, 400)
    assert_agrees(found["archive_best_fitness"], mean, 0.05)
    assert_agrees(found["generations"], generations, 0.5)


@pytest.mark.parametrize(
    ("size", "limit", "basic_share", "share", "generations"),
    [(10, 500, 0.940, 0.907, 773), (20, 1000, 0.977, 0.951, 1968)],
)
def test_the_basic_ga_wins_on_a_hundred_items(size, limit, basic_share, share, generations):
    basic = summaries("basic-ga-knapsack", LARGE, size, {"generations": limit}, 40)
    struck = summaries("extinction-knapsack", LARGE, size, {"extinctions": size}, 40)
    assert_agrees(basic["final_best_fitness"] / basic["optimum"], basic_share, 0.0005)
    assert_agrees(struck["archive_best_fitness"] / struck["optimum"], share, 0.0005)
    assert_agrees(struck["generations"], generations, 0.5)
    assert basic["final_best_fitness"].mean() > struck["archive_best_fitness"].mean()
