"""Published seeds and saved runs replay only while the engine draws the same numbers in the same
order. Change a value here only when a change of the draws is meant.
"""

import pytest

import engine

# A preset and, after 200 generations of seed 1, its evaluations, extinctions and mean fitness.
PINNED = [
    ("mga-knapsack", 19368, 0, 1901.1234042553192),
    ("sga-royal-road", 22407, 0, 48.0),
    ("extinction-knapsack", 2971, 2, 944.4),
    ("multiset-rastrigin", 10407, 0, 1.2870039621316298),
    ("queens", 25708, 0, 3.25),
    ("salesman", 25727, 0, 7018.117204421494),
]


@pytest.mark.parametrize(("preset", "evaluations", "extinctions", "mean"), PINNED)
def test_a_seed_still_gives_the_same_run(preset, evaluations, extinctions, mean):
    result = engine.run(engine.load(preset, {"seed": 1, "stop": {"generations": 200}}))
    assert result.summary["evaluations"] == evaluations
    assert result.summary["extinctions"] == extinctions
    assert result.history["mean"][-1] == pytest.approx(mean, rel=1e-8)
