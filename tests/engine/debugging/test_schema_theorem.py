import numpy as np
import pytest

import engine
from engine.debugging.over_time import survey
from engine.debugging.schema_theorem import obstacles, pool_shares, predict
from engine.simulation.schema import Schema

SEEDS = 150
BASE = {
    "algorithm": "sga",
    "problem": {"name": "onemax", "length": 10},
    "population": {"size": 60},
    "selection": {"name": "roulette"},
    "crossover": {"probability": 0.8},
    "mutation": {"probability": 0.02},
    "replacement": {"name": "generational"},
    "stop": {},
}
VARIANTS = [
    {},
    {"selection.name": "tournament", "crossover.cuts": 3},
    {"selection.name": "rank", "crossover.name": "uniform", "crossover.swap": 0.2},
    {"selection.name": "sharing", "selection.radius": 0.4, "crossover.children": 1},
    {"selection.name": "truncation", "crossover.name": "mixed", "mutation.name": "one-bit"},
    {"crossover.name": "midpoint", "replacement.elites": 2},
    {"population.kind": "multiset"},
]


def excesses(changes, text, first=None):
    """The count less its bound in the first generation of many runs, and the mean bound."""
    found = []
    for seed in range(SEEDS):
        setup = engine.load({**BASE, "seed": seed}, {**changes, "population.first": first})
        simulation, schema = engine.Simulation(setup), Schema.parse(text, setup.problem.encoding)
        rows = simulation.checkpoint().population
        bound = predict(setup, schema, rows, pool_shares(setup, rows)).bound
        simulation.step()
        found.append((schema.count(simulation.checkpoint().population) - bound, bound))
    excess, bounds = np.transpose(found)
    return excess.mean(), excess.std() / SEEDS**0.5, bounds.mean()


@pytest.mark.parametrize("changes", VARIANTS, ids=str)
def test_the_mean_count_respects_the_bound(changes):
    mean, error, bound = excesses(changes, "***1*1*")
    assert mean > -3 * error and bound > 2


@pytest.mark.parametrize(
    "changes", [{}, {"crossover.name": "uniform", "crossover.swap": 0.2}], ids=str
)
def test_the_bound_is_reached_where_no_match_is_created(changes):
    """The few that match seldom meet, and all the others differ from them in every fixed gene."""
    first = ["1111000000"] * 3 + ["0000111100"] * 297
    mean, error, bound = excesses({**changes, "population.size": 300}, "1111*", first)
    assert abs(mean) < 3 * error < bound / 4


def test_the_textbooks_three_schemas():
    setup = engine.load("textbook", {"mutation.probability": 0})
    rows = engine.Simulation(setup).checkpoint().population
    # Their mean fitnesses are 468.5, 320 and 576, and that of the population is 292.5.
    for text, order, length, bound in (
        ("1****", 1, 0, 2 * 468.5 / 292.5),
        ("*10**", 2, 1, 2 * 320 / 292.5 * 0.75),
        ("1***0", 2, 4, 0),
    ):
        schema = Schema.parse(text, setup.problem.encoding)
        prediction = predict(setup, schema, rows, pool_shares(setup, rows))
        assert (schema.order, schema.defining_length) == (order, length)
        assert prediction.bound == pytest.approx(bound)
        assert prediction.selection.working.endswith("÷ 292.5")


def test_a_range_counts_as_a_fixed_gene():
    schema = Schema.parse("* 0..1 * 0.5 *", engine.Reals(6, -1, 1))
    assert (schema.order, schema.defining_length) == (2, 2)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"replacement.name": "best"}, "parents' places"),
        ({"population.offspring": 10}, "one child for each"),
        ({"crossover.name": "multiset-uniform"}, "crossover multiset-uniform"),
        ({"mutation.name": "wave"}, "mutation wave"),
        ({"population.kind": "multiset", "rescaling.name": "fixed"}, "Rescaling"),
        ({"problem.name": "knapsack"}, "Repair"),
        ({"local_search.name": "hill-climbing"}, "Local search"),
        ({"extinction.name": "periodic"}, "extinction"),
        ({"islands.count": 2}, "island"),
        ({"breeding.name": "umda"}, "does not select"),
    ],
)
def test_it_says_why_it_does_not_apply(changes, reason):
    [sentence] = obstacles(engine.load(BASE, changes))
    assert reason in sentence


def test_the_bound_follows_a_change_of_setup():
    timeline = engine.Timeline(engine.load({**BASE, "seed": 1}))
    timeline.reach(3)
    timeline.edit(setup=timeline.setup.changed({"replacement.name": "best"}))
    timeline.reach(5)
    found = survey(timeline.past(), 0, 5)
    bounds = found.bounds(Schema.parse("1*", found.encoding))
    assert np.isfinite(bounds).tolist() == [True] * 3 + [False] * 3
