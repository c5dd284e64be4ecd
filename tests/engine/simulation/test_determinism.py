import pickle
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import engine
from engine.compiler.native import compiled
from engine.simulation import loop
from tests.setups import EVERY_OPERATOR, small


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


@pytest.mark.parametrize(
    "document",
    [
        *EVERY_OPERATOR,
        small({"name": "onemax", "length": 6}, evaluation={"reuse": "all"}),
        small({"name": "onemax", "length": 6}, population={"first": ["000111"] * 2}),
    ],
)
def test_a_restarted_run_is_the_run_of_its_new_seed(document):
    used, new = (engine.Simulation(engine.load(document, {"seed": seed})) for seed in (1, 2))
    used.step(20)
    used.restart(2)
    for simulation in (used, new):
        simulation.step(20)
    assert used.checkpoint() == new.checkpoint()
    assert used.summary | {"seconds": 0} == new.summary | {"seconds": 0}
    np.testing.assert_array_equal(used.log.table, new.log.table)


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_stored_fitness_is_what_the_genotype_really_scores(document):
    simulation = engine.Simulation(engine.load(document))
    simulation.step(25)
    now = simulation.snapshot()
    best = now.front.genes if now.problem.objectives else [now.best_genes]
    texts = [now.problem.encoding.text(genes) for genes in (*best, *now.genes)]
    afresh = {"population": {"kind": "simple", "radius": 0, "size": len(texts), "first": texts}}
    again = engine.Simulation(engine.load(document, afresh)).snapshot()
    if now.problem.objectives:
        assert again.objectives.tolist() == now.front.objectives.tolist() + now.objectives.tolist()
    else:
        assert again.fitness.tolist() == [now.summary["best_fitness"], *now.fitness.tolist()]
    assert now.copies.min() >= 1
    if now.setup["population.kind"] != "simple":
        assert len(set(texts[len(best) :])) == len(now.genes)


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


def test_a_run_is_the_same_on_another_thread_and_beside_other_runs():
    setup = engine.load("mga-knapsack", {"seed": 3, "stop.generations": 300})
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(engine.run, [setup, setup])
    assert first.final.state == second.final.state == engine.run(setup).final.state


def test_a_kernel_lets_other_threads_run():
    simulation = engine.Simulation(engine.load("sga-knapsack", {"record.every": 10**9, "stop": {}}))
    simulation.step(1)
    simulation.core.population.reserve(10**4)  # or the loop stops at once, to ask for room
    with ThreadPoolExecutor(1) as pool:
        one_call = pool.submit(compiled(loop.evolve), simulation.core, simulation.loop, 10**6, True)
        while simulation.generation == 1 and not one_call.done():
            time.sleep(0.001)
        simulation.loop.max_generations = 0  # too late, if that one call kept the GIL
    assert 1 < simulation.generation < 10**6
