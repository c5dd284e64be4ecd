from collections import Counter

import numpy as np
import pytest

import engine
from engine.debugging.marks import changes
from engine.debugging.over_time import OUTCOMES, outcomes, survey
from engine.timeline.timeline import Timeline
from tests.setups import EVERY_OPERATOR


def run_to(generation, source, overrides=None):
    timeline = Timeline(engine.load(source, overrides))
    timeline.reach(generation)
    return timeline


@pytest.mark.parametrize("preset", ["sga-knapsack", "mga-knapsack"])
def test_takeover_and_schema_share_count_the_real_population(preset):
    timeline = run_to(200, preset)
    found = survey(timeline.past(), 0, 200, samples=11)
    takeover, shares, text = found.takeover(5), found.share("*1*0*"), found.encoding.text
    assert len(found.generations) == 11 and found.generations[[0, -1]].tolist() == [0, 200]
    for sample, generation in enumerate(found.generations):
        timeline.seek(generation)
        now = timeline.snapshot()
        held = Counter(np.repeat([text(genes) for genes in now.genes], now.copies).tolist())
        named = [held[text(genes)] for genes in takeover.genes]
        assert takeover.copies[:, sample].tolist() == [*named, held.total() - sum(named)]
        matching = sum(n for genotype, n in held.items() if genotype[1] + genotype[3] == "10")
        assert shares[sample] == matching / held.total()
        assert found.alleles()[sample] == pytest.approx(now.ones / held.total())


@pytest.mark.parametrize("kind", ["simple", "multiset"])
def test_one_flip_of_all_zeros_is_better_or_a_duplicate(kind):
    document = {
        "seed": 1,
        "problem": {"name": "onemax", "length": 3},
        "population": {"kind": kind, "size": 1, "offspring": 40, "first": ["000"]},
        "crossover": {"name": "n-point", "probability": 0},
        "mutation": {"name": "one-bit"},
    }
    counts = outcomes(run_to(1, document).past(), 0, 1).counts
    expected = {"better": 3, "equal": 0, "worse": 0, "duplicate": 37}
    assert dict(zip(OUTCOMES, counts["mutation alone"][:, 0], strict=True)) == expected
    assert counts["crossover alone"].sum() == counts["crossover and mutation"].sum() == 0


def test_every_child_has_one_outcome_and_fewer_improve_as_a_run_matures():
    counts = outcomes(run_to(300, "mga-knapsack").past(), 0, 300, samples=4).counts["all children"]
    assert counts.sum(axis=0).tolist() == [128] * 4
    assert counts[0, 0] > counts[0, -1]


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_the_children_of_any_operator_are_all_counted(document):
    timeline = run_to(4, document)
    counts = outcomes(timeline.past(), 0, 4).counts["all children"]
    # L-SHADE makes as many children as it has rows left.
    rows = timeline.simulation.history["support"][:4].tolist()
    is_shrinking = document.get("algorithm") == "l-shade"
    assert counts.sum(axis=0).tolist() == (rows if is_shrinking else [timeline.setup.offspring] * 4)


def test_one_tour_from_any_start_and_in_either_direction_has_every_edge_fixed():
    first = ["0 1 2 3 4", "2 3 4 0 1", "3 2 1 0 4"]
    changes = {"problem.cities": 5, "population.size": 3, "population.first": first}
    found = survey(run_to(0, "salesman", changes).past(), 0, 0)
    assert found.alleles()[0] == pytest.approx(np.ones(5))


def test_marks_are_the_generations_in_which_the_best_improved():
    timeline = run_to(3000, "mga-royal-road")
    history, best = timeline.branch.history(), timeline.simulation.history["best_ever"]
    expected = (1 + np.flatnonzero(np.diff(best))).tolist()
    assert changes(history, "best_ever").tolist() == expected
    few = changes(history, "best_ever", most=8).tolist()
    assert few[0] == expected[0] and set(few) < set(expected)
