"""Table 8's runs against an independent implementation's means of 256 runs.

Each tolerance is four standard errors of the difference between the two means.
"""

import math
from functools import cache

import numpy as np
import pytest

import engine

RUNS, ITS_RUNS = 128, 256
ERROR = 4 * math.sqrt(1 / RUNS + 1 / ITS_RUNS)


@cache
def summaries(preset):
    setup = engine.load(preset, {"record.every": 2500})
    return [engine.run(setup.changed({"seed": seed})).summary for seed in range(RUNS)]


def values(preset, name):
    return np.array([summary[name] for summary in summaries(preset)])


SUCCESS = {
    "sga-royal-road": 0.055,
    "mga-royal-road": 0.73,
    "sga-knapsack": 0.64,
    "mga-knapsack": 1.0,
    "sga-mz1": 0.55,
    "mga-mz1": 0.68,
}
# The mean, and half of the last digit to which it is known.
MEANS = {
    "sga-royal-road": {"evaluations": (278_100, 50)},
    "mga-royal-road": {"evaluations": (227_300, 50), "individuals": (160, 0.5)},
    "sga-knapsack": {
        "evaluations": (271_700, 50),
        "final_best_fitness": (1915.6, 0.05),
        "genetic_diversity": (0, 0.0005),
    },
    "mga-knapsack": {
        "evaluations": (235_900, 50),
        "individuals": (231, 0.5),
        "optima_found": (4, 0),
        "different_alleles": (0.473, 0.0005),
        "genetic_diversity": (0.198, 0.0005),
    },
    "sga-mz1": {},
    "mga-mz1": {"individuals": (337, 0.5)},
}


@pytest.mark.parametrize("preset", SUCCESS)
def test_the_reference_figures_are_reproduced(preset):
    share = SUCCESS[preset]
    found = (values(preset, "optima_found") > 0).mean()
    pooled = (found + share) / 2
    assert found == pytest.approx(share, abs=ERROR * math.sqrt(pooled * (1 - pooled)))
    for name, (mean, rounding) in MEANS[preset].items():
        ours = values(preset, name)
        assert ours.mean() == pytest.approx(mean, abs=ERROR * ours.std() + rounding), name


@pytest.mark.parametrize("preset", ["sga-royal-road", "mga-royal-road"])
def test_ties_to_the_child_always_solve_royal_road(preset):
    setup = engine.load(preset, {"replacement.ties": "child", "stop.optimum": True})
    reasons = {engine.run(setup.changed({"seed": s})).summary["stop_reason"] for s in range(32)}
    assert reasons == {"optimum"}
