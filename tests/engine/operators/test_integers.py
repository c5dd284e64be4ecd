import numpy as np
import pytest

import engine
from engine.encodings.integers import creep, n_point, random_reset, uniform
from tests.engine.operators.rig import scripted


def test_scripted_crossovers():
    first, second = np.arange(5), np.arange(10, 15)
    n_point(first, second, scripted(below=[2, 0]), 2)
    assert (first.tolist(), second.tolist()) == ([0, 11, 12, 3, 4], [10, 1, 2, 13, 14])
    first, second = np.arange(3), np.arange(10, 13)
    uniform(first, second, scripted(coins=[0b101]), 0.5)
    assert (first.tolist(), second.tolist()) == ([10, 1, 12], [0, 11, 2])


@pytest.mark.parametrize(("draw", "value"), [(0, 2), (1, 4), (2, 5)])
def test_random_reset_gives_each_of_the_other_values(draw, value):
    genes = np.array([3])
    random_reset(genes, 0, scripted([2], [5], below=[draw]), 1.0)
    assert genes[0] == value


@pytest.mark.parametrize(("start", "upwards", "end"), [(3, True, 5), (3, False, 1), (5, True, 3)])
def test_creep_turns_back_at_a_bound(start, upwards, end):
    genes = np.array([start])
    creep(genes, 0, scripted([0], [5], below=[1], chance=[False, upwards]), 1.0, 2, 0.0)
    assert genes[0] == end


def test_the_default_finds_values_of_any_size_within_each_genes_bounds():
    lower, upper, wanted = [0, -5, 7, -(10**9)], [1, 5, 7, 10**9], np.array([1, -3, 7, 123_456_789])

    @engine.problem(engine.Integers(4, lower, upper), goal="min", optimum=0)
    def apart(genes):
        assert genes.dtype == np.int64 and (lower <= genes).all() and (genes <= upper).all()
        return np.abs(genes - wanted).sum()

    summary = engine.run(engine.load({"seed": 1, "problem": {"name": "apart"}})).summary
    assert summary["best_genotype"] == wanted.tolist()


@pytest.mark.parametrize("colours", [2, 6, 10**6])
def test_diversity_is_the_chance_that_two_individuals_differ(colours):
    problem = {"name": "mastermind", "length": 9, "colours": colours}
    now = engine.run(engine.load({"problem": problem, "stop": {"generations": 8}})).final
    genes = now.genes.repeat(now.copies, axis=0)
    differing = (genes[:, np.newaxis] != genes).mean() / (1 - 1 / colours)
    assert now.statistics["genetic_diversity"] == pytest.approx(differing)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: engine.Integers(3, 5, 4), "must not be above"),
        (lambda: engine.Integers(3, 0, 2.5), "whole numbers"),
        (lambda: engine.Integers(3, [0, 1], 4), "1 or 3 lower bounds"),
        (lambda: engine.Integers(2, 0, 4).parse("1 5"), "gene 1 is 5, outside 0 to 4"),
        (lambda: engine.Integers(2, 0, 4).parse("1 2.5"), "not a whole number"),
    ],
)
def test_bad_bounds_and_genes_are_refused(make, message):
    with pytest.raises(engine.InputError, match=message):
        make()
