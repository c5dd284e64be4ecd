"""`stop.evaluations` is exact, and going on past it equals never having stopped."""

import numpy as np
import pytest

import engine
from tests.setups import EVERY_OPERATOR

VARIANTS = {
    "plain": {},
    "all reused": {"evaluation.reuse": "all"},
    "extinctions": {"algorithm": "me-ga", "extinction.generations": 2},
    "local search": {"local_search.name": "hill-climbing"},
}


def counting(calls, **options):
    @engine.problem(engine.Bits(40), **options)
    def counted(genes):
        values = genes.sum(axis=-1)
        calls.extend(np.atleast_1d(values).tolist())
        return values

    return engine.load({"seed": 1, "problem": {"name": "counted"}})


def outcome(result):
    history = {name: column.tolist() for name, column in result.history.items()}
    return result.summary | {"seconds": 0}, result.final.state, repr(history)


@pytest.mark.parametrize("budget", [1, 7, 48, 49, 333, 2000])
@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_fitness_is_called_exactly_that_often(variant, batch, budget):
    calls = []
    setup = counting(calls, batch=batch).changed({"stop.evaluations": budget, **VARIANTS[variant]})
    result = engine.run(setup)
    assert (
        len(calls) == result.summary["evaluations"] == result.history["evaluations"][-1] == budget
    )
    assert result.summary["best_fitness"] == max(calls)
    assert result.summary["best_genotype"].count("1") == max(calls)
    assert result.summary["stop_reason"] == "evaluations"


@pytest.mark.parametrize("first", [7, 100, 333])
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_continued_run_pays_for_nothing_twice(variant, first, tmp_path):
    calls = []
    setup = counting(calls).changed({"stop.evaluations": 900, **VARIANTS[variant]})
    whole = engine.run(setup)
    part = engine.run(setup.changed({"stop.evaluations": first}))
    part.save(tmp_path / "run.muga")
    assert engine.Simulation(engine.load(tmp_path / "run.muga")).summary == part.summary
    calls.clear()
    continued = engine.run(engine.load(tmp_path / "run.muga", {"stop.evaluations": 900}))
    assert outcome(continued) == outcome(whole)
    assert 900 - first <= len(calls) <= 900 - first + 8  # it checks a few stored genotypes


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_every_operator_stops_at_the_budget_and_goes_on_the_same(document):
    setup = engine.load(document, {"stop": {"evaluations": 150, "generations": 40}})
    part = engine.run(setup.changed({"stop.evaluations": 41}))
    assert part.summary["evaluations"] == 41 or part.summary["generations"] == 40
    continued = engine.run(part.past.setup.changed({"stop.evaluations": 150}))
    assert outcome(continued) == outcome(engine.run(setup))


@pytest.mark.parametrize("batch", [False, True])
def test_noise_keeps_to_the_budget_too(batch, tmp_path):
    calls = []

    @engine.problem(engine.Bits(20), noisy=True, batch=batch)
    def shaky(genes, rng):
        calls.extend(np.atleast_2d(genes))
        return genes.sum(axis=-1) + rng.normal(size=genes.shape[:-1])

    setup = engine.load({"seed": 1, "problem": {"name": "shaky"}, "stop": {"evaluations": 777}})
    part = engine.run(setup)
    assert len(calls) == part.summary["evaluations"] == 777
    continued = engine.run(part.past.setup.changed({"stop.evaluations": 1500}))
    assert outcome(continued) == outcome(engine.run(setup.changed({"stop.evaluations": 1500})))


def test_an_optimum_in_the_unfinished_generation_counts():
    setup = engine.load({"seed": 1, "problem": {"name": "onemax", "length": 30}})
    needed = engine.run(setup).summary["evaluations_to_optimum"]
    for budget, reason in ((needed, "optimum"), (needed - 1, "evaluations")):
        summary = engine.run(
            setup.changed({"stop.evaluations": budget, "stop.optimum": True})
        ).summary
        assert (summary["stop_reason"], summary["evaluations"]) == (reason, budget)
        assert (summary["best_fitness"] == 30) == (reason == "optimum")


def test_a_larger_budget_in_a_running_timeline_finishes_the_first_population():
    setup = engine.load({"seed": 1, "problem": {"name": "trap"}, "stop": {"evaluations": 500}})
    timeline = engine.Timeline(setup.changed({"stop.evaluations": 5}))
    assert (timeline.advance(), len(timeline.snapshot().genes)) == (0, 5)
    timeline.edit(setup=setup)
    while timeline.advance():
        pass
    assert timeline.snapshot().state == engine.run(setup).final.state
    timeline.seek(1)
    assert (
        timeline.snapshot().state == engine.run(setup.changed({"stop.generations": 1})).final.state
    )


@pytest.mark.parametrize("budget", [5, 130])
def test_an_extinction_by_hand_holds_after_the_budget_has_run_out(budget):
    setup = engine.load({"seed": 1, "problem": {"name": "trap"}, "stop": {"evaluations": 500}})
    timeline = engine.Timeline(setup.changed({"stop.evaluations": budget}))
    while timeline.advance():
        pass
    timeline.extinguish()
    timeline.edit(setup=setup)
    while timeline.advance():
        pass
    assert timeline.snapshot().state.counters["extinctions"] >= 1
    assert timeline.snapshot().state != engine.run(setup).final.state


def test_two_opt_counts_its_work_unless_told_otherwise():
    problem, stop = {"name": "tsp", "cities": 60}, {"generations": 3}
    tables = {"seed": 1, "problem": problem, "stop": stop, "crossover": {"name": "pmx"}}
    counted = engine.run(engine.load(tables))
    for free in (
        engine.load(tables, {"local_search.counted": False}),
        engine.load(tables, {"problem.repair": "2-opt"}),
    ):
        result = engine.run(free)
        assert result.summary["evaluations"] <= 4 * 100 < counted.summary["evaluations"] / 5
        assert result.final.state.population == counted.final.state.population
