"""Populations and genomes at which other genetic algorithms tend to break."""

import pytest

import engine
from engine.teaching.sandbox.state import SandboxState
from tests.setups import EVERY_OPERATOR, small

LENGTH_KEYS = {"onemax": "length", "sphere": "dimensions", "n-queens": "size"}


def assert_it_evolves(setup):
    simulation = engine.Simulation(setup)
    assert simulation.step(8) == 8
    now = simulation.snapshot()
    assert 1 <= len(now.genes) <= setup["population.size"]
    assert not any(map(now.problem.encoding.flaw, now.problem.encoding.unpack(now.genes)))


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_every_operator_takes_clones_a_lone_row_and_the_shortest_genomes(document):
    setup = engine.load(document)
    genotype = setup.problem.encoding.text(engine.Simulation(setup).snapshot().genes[0])
    assert_it_evolves(setup.changed({"population.first": [genotype] * 12}))
    fewest = setup.components["breeding"].fewest_rows
    alone = {"population.size": fewest, "population.initial": 1, "population.offspring": 1}
    no_elites = {"replacement.elites": 0} if "elites" in setup["replacement"] else {}
    assert_it_evolves(setup.changed(alone | no_elites))
    if key := LENGTH_KEYS.get(setup["problem.name"]):
        shortest = int(setup.parameters("problem")[key].low)
        for length in (shortest, shortest + 1):
            assert_it_evolves(setup.changed({f"problem.{key}": length}))


@pytest.mark.parametrize("goal", ["min", "max"])
@pytest.mark.parametrize(
    "selection", ["tournament", "roulette", "stochastic-universal", "rank", "truncation"]
)
def test_selection_alone_moves_negative_fitness_towards_the_goal(selection, goal):
    setup = small(
        {"name": "formula", "expression": "x - 10", "goal": goal},
        population={"kind": "simple", "size": 400, "offspring": 400},
        selection={"name": selection},
        replacement={"name": "generational"},
    )
    still = {"crossover.probability": 0, "mutation.probability": 0, "stop.generations": 3}
    mean = engine.run(engine.load(setup, still)).history["mean"]
    assert (mean[-1] - mean[0]) * (1 if goal == "max" else -1) > 1


def test_the_best_ever_outlives_its_genotype():
    setup = small({"name": "onemax", "length": 70}, replacement={"name": "generational"})
    at_random = {"population.offspring": 12, "mutation.probability": 0.5, "stop.generations": 99}
    result = engine.run(engine.load(setup, at_random))
    summary, history = result.summary, result.history
    assert summary["final_best_fitness"] == history["best"][-1] < summary["best_fitness"]
    assert summary["best_genotype"].count("1") == summary["best_fitness"] >= history["best"].max()
    assert history["best_ever"].tolist() == sorted(history["best_ever"])


def test_a_trace_with_too_many_steps_is_refused_and_leaves_the_run(monkeypatch):
    monkeypatch.setattr("engine.simulation.simulation.MAX_NOTES", 100)
    simulation = engine.Simulation(engine.load("mga-knapsack"))
    before = simulation.checkpoint()
    with pytest.raises(engine.InputError, match="small steps"):
        simulation.trace()
    assert simulation.checkpoint() == before


def test_copies_that_grow_past_the_limit_stop_the_run_and_name_the_cure(monkeypatch):
    monkeypatch.setattr("engine.simulation.simulation.MAX_INDIVIDUALS", 2000)
    growing = {"problem.blocks": 1, "rescaling.factor": 1, "stop.generations": 5000}
    with pytest.raises(engine.RunError, match="rescaling factor above 1"):
        engine.run(engine.load("mga-royal-road", growing))


def test_a_population_too_large_for_the_sandbox_is_refused():
    setup = engine.load("sga-royal-road", {"population.size": 5001})
    with pytest.raises(engine.InputError, match="at most 5,000 individuals"):
        SandboxState.of(engine.Simulation(setup).snapshot())
