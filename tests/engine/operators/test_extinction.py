import numpy as np
import pytest

import engine
from engine.core.trace import Note
from tests.setups import SMALL_PROBLEMS

LONG = {"name": "onemax", "length": 70}


def simulation(extinction, problem=LONG, kind="multiset", size=20, seed=1, **tables):
    population = {"kind": kind, "size": size}
    document = {"problem": problem, "population": population, "extinction": extinction}
    return engine.Simulation(engine.load({"seed": seed, "stop": {}, **document, **tables}))


def genotypes(rows):
    return [row.tobytes() for row in rows.genes]


def strikes(run, generations):
    run.step(generations)
    return (np.flatnonzero(np.diff(run.history["extinctions"])) + 1).tolist()


def struck(run):
    before = run.checkpoint()
    run.extinguish()
    return before, run.checkpoint()


@pytest.mark.parametrize("kind", ["multiset", "simple"])
@pytest.mark.parametrize("problem", SMALL_PROBLEMS, ids=lambda problem: problem["name"])
def test_it_works_with_every_encoding_and_kind_of_population(problem, kind):
    run = simulation(
        {"name": "periodic", "period": 4}, problem, kind, stop={"extinctions": 3, "optimum": False}
    )
    assert strikes(run, 100) == [4, 8, 12]
    summary = run.summary
    assert (summary["stop_reason"], summary["support"]) == ("extinctions", 20)
    sign = run.setup.problem.sign
    assert sign * summary["archive_best_fitness"] <= sign * summary["best_fitness"]
    assert not np.isnan(run.snapshot().fitness).any()


def test_stagnation_counts_afresh_after_each_extinction():
    worthless = {"name": "knapsack", "table": "value,weight\n" + "0,1\n" * 9, "capacity": 4}
    run = simulation({"name": "stagnation", "generations": 10}, worthless)
    assert strikes(run, 35) == [10, 20, 30]


def test_low_diversity_strikes_as_soon_as_it_is_below_the_threshold():
    undisturbed = simulation({"name": "none"}, kind="simple")
    undisturbed.step(200)
    first_low = int(np.argmax(undisturbed.history["genetic_diversity"] < 0.3))
    run = simulation({"name": "low-diversity", "threshold": 0.3}, kind="simple")
    assert strikes(run, 200)[0] == first_low
    assert run.history["genetic_diversity"].min() >= 0.3


def test_power_law_events_have_their_rate_and_their_sizes():
    run, sizes = simulation({"name": "power-law", "rate": 0.5, "exponent": 2.0}), []
    for _ in range(3000):
        notes = run.trace().notes
        sizes += notes[notes[:, 0] == Note.EXTINCTION, 1].tolist()
    assert len(sizes) == pytest.approx(1500, abs=4 * 27.4)
    assert (min(sizes), max(sizes)) == (1, 20)
    for size in (2, 5, 10):
        at_least = (1 / size - 1 / 21) / (1 - 1 / 21)
        assert (np.array(sizes) >= size).mean() == pytest.approx(at_least, abs=0.05)


def test_victims_are_drawn_regardless_of_fitness():
    survived = np.zeros(20)
    for seed in range(300):
        before, after = struck(simulation({"name": "periodic", "kill": 0.25}, seed=seed))
        alive = np.array(
            [row in genotypes(after.population) for row in genotypes(before.population)]
        )
        assert alive.sum() == 15
        assert after.counters["evaluations"] == before.counters["evaluations"] + 5
        survived += alive[np.argsort(before.population.score)]
    assert survived / 300 == pytest.approx([0.75] * 20, abs=0.1)


@pytest.mark.parametrize("reseed", [False, True])
def test_the_best_are_archived_and_return_only_to_reseed(reseed):
    before, after = struck(simulation({"name": "periodic", "archive": 0.2, "reseed": reseed}))
    assert sorted(after.archive.score) == sorted(before.population.score)[-4:]
    survivors = set(genotypes(before.population)) & set(genotypes(after.population))
    assert survivors == (set(genotypes(after.archive)) if reseed else set())


def test_the_archive_takes_the_best_that_fit_when_overweight_rows_lead():
    table = "value,weight\n10,10\n10,10\n1,9\n"
    problem = {"name": "knapsack", "table": table, "capacity": 15, "constraint": "penalty"}
    before, after = struck(simulation({"name": "periodic"}, problem))
    assert before.population.score.max() == 15
    assert after.archive.score.tolist() == [10]


def test_a_full_archive_keeps_the_best():
    run = simulation({"name": "periodic", "period": 1, "archive": 1.0})
    run.step(20)
    full = run.checkpoint().archive
    run.step(100)
    later = run.checkpoint().archive
    assert len(full) == len(later) == len(set(genotypes(later))) == 256
    assert (np.sort(later.score) >= np.sort(full.score)).all()
    assert later.score.min() > full.score.min()


@pytest.mark.parametrize(("length", "size", "support"), [(2, 20, 4), (70, 1, 1)])
def test_tiny_spaces_and_lone_survivors_refill(length, size, support):
    extinction = {"name": "periodic", "period": 1, "reseed": True}
    run = simulation(extinction, {"name": "onemax", "length": length}, size=size)
    run.step(10)
    assert (run.summary["extinctions"], run.summary["support"]) == (10, support)
