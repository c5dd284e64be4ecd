import pickle

import numpy as np
import pytest

import engine
from tests.setups import EVERY_OPERATOR


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_a_run_is_the_same_however_it_is_chunked_watched_or_resumed(document):
    setup = engine.load(document)
    whole, pieces = engine.Simulation(setup), engine.Simulation(setup)
    whole.step(40)
    for count in (1, 7, 2, 10):
        pieces.step(count)
        pieces.snapshot()
        pieces.trace()
    resumed = engine.Simulation(pickle.loads(pickle.dumps(setup)), pieces.checkpoint())
    pieces.step(16)
    resumed.step(16)
    assert whole.checkpoint() == pieces.checkpoint() == resumed.checkpoint()
    for name, column in whole.history.items():
        np.testing.assert_array_equal(column, pieces.history[name])


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_stored_fitness_is_what_the_genotype_really_scores(document):
    simulation = engine.Simulation(engine.load(document))
    simulation.step(25)
    now = simulation.snapshot()
    texts = [now.problem.encoding.text(genes) for genes in (now.best_genes, *now.genes)]
    afresh = {"population": {"kind": "simple", "size": len(texts), "first": texts}}
    fitness = engine.Simulation(engine.load(document, afresh)).snapshot().fitness
    assert fitness.tolist() == [now.summary["best_fitness"], *now.fitness.tolist()]
    assert now.copies.min() >= 1
    if document["population"].get("kind") != "simple":
        assert len(set(texts[1:])) == len(now.genes)


def test_sga_and_mga_start_from_the_same_population():
    simple, multiset = (
        engine.Simulation(engine.load(f"{name}-knapsack", {"seed": 9})).checkpoint()
        for name in ("sga", "mga")
    )
    assert simple.population == multiset.population


def test_a_missing_seed_is_drawn_and_reproduces_the_run():
    document = {"problem": {"name": "onemax"}, "stop": {"generations": 5}}
    first, other = (engine.run(engine.load(document)) for _ in range(2))
    again = engine.run(engine.load(document, {"seed": first.summary["seed"]}))
    assert first.final.state == again.final.state != other.final.state
