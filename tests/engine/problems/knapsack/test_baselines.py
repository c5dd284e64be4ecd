import itertools

import numpy as np
import pytest

import engine
from engine.problems.knapsack import problem as problem_module
from engine.problems.knapsack.baselines import Budget, exact_optimum, greedy, relaxation_bound
from engine.problems.knapsack.built_in import generate
from engine.problems.knapsack.items import WholeItems

ONLY_THE_CORE, ONLY_THE_TABLE = Budget(table_cells=0), Budget(state_steps=0)


def knapsack(**table):
    problem = engine.load({"problem": {"name": "knapsack", **table}}).problem
    problem.settle()
    return problem


def by_plain_table(items):
    best = np.zeros(items.capacity + 1, np.int64)
    for value, weight in zip(items.values, items.weights, strict=True):
        if weight <= items.capacity:
            best[weight:] = np.maximum(best[weight:], best[: len(best) - weight] + value)
    return best[-1]


@pytest.mark.parametrize(
    ("items", "value", "weight", "optimum"),
    [("extinction-paper", 1019, 837, 1025), ("extinction-paper-misread", 1010, 827, 1010)],
)
def test_the_extinction_papers_baselines(items, value, weight, optimum):
    problem = knapsack(items=items)
    assert problem.totals(problem.greedy_selection) == (value, weight)
    assert problem.optimum == optimum
    assert list(problem.references.values()) == [value]


def test_the_default_items_are_the_multiset_papers():
    problem = knapsack()
    assert (len(problem.values), problem.capacity, problem.optimum) == (50, 1473.5, 1920)


@pytest.mark.parametrize("budget", [ONLY_THE_CORE, ONLY_THE_TABLE])
def test_each_method_agrees_with_a_plain_table(budget):
    rng = np.random.default_rng(1)
    for trial in range(600):
        weights = rng.integers(0, rng.choice([4, 30, 200]), rng.integers(1, 40))
        values = [
            rng.integers(0, 100, len(weights)),
            weights + 10,
            np.maximum(0, weights - 10),
            weights,
            3 * (weights // 3 + 1),
            weights + rng.integers(0, 4, len(weights)),
        ][trial % 6]
        weights = weights * rng.choice([1, 1, 2])
        items = WholeItems(values, weights, int(rng.integers(0, weights.sum() + 2)))
        optimum = by_plain_table(items)
        assert exact_optimum(items, budget) == optimum
        assert values[greedy(items)].sum() <= optimum <= relaxation_bound(items)


def test_huge_numbers_that_differ_in_their_last_digits():
    rng = np.random.default_rng(2)
    selections = np.array(list(itertools.product((0, 1), repeat=11)))
    for _ in range(100):
        weights = rng.integers(1, 4, 11) * 10**14 + rng.integers(0, 9, 11)
        values, capacity = weights + rng.integers(0, 3, 11), int(weights[:5].sum())
        optimum = (selections @ values)[selections @ weights <= capacity].max()
        assert exact_optimum(WholeItems(values, weights, capacity)) == optimum


def test_past_the_budget_the_bound_takes_the_optimums_place(monkeypatch):
    nothing = Budget(state_steps=0, table_cells=0)
    monkeypatch.setattr(problem_module, "exact_optimum", lambda it: exact_optimum(it, nothing))
    problem = knapsack(items="extinction-paper", capacity=878)
    assert problem.optimum is None
    assert list(problem.references.values()) == [problem.greedy, problem.bound]


@pytest.mark.parametrize("kind", ["uncorrelated", "weakly-correlated", "strongly-correlated"])
def test_generated_items_follow_their_class_and_their_seed(kind):
    items = generate(kind, 5000, 1000, seed=3)
    surplus = items.values - items.weights
    assert (items.weights.min(), items.weights.max()) == (1, 1000)
    assert items.values.min() >= 1
    assert items.capacity == items.weights.sum() // 2
    if kind == "uncorrelated":
        assert abs(np.corrcoef(items.values, items.weights)[0, 1]) < 0.06
    else:
        assert (surplus.min(), surplus.max()) == (-100 if kind[0] == "w" else 100, 100)
    assert (generate(kind, 5000, 1000, seed=3).values == items.values).all()
    assert (generate(kind, 5000, 1000, seed=4).values != items.values).any()
    assert knapsack(items=kind, size=5000, instance=3).optimum is not None


def test_the_papers_second_instance_is_generated():
    problem = knapsack(items="extinction-paper-100")
    assert (len(problem.values), problem.capacity) == (100, 20_000)
    assert problem.optimum == by_plain_table(problem.whole)
