"""A run claims no success that it did not have."""

import numpy as np
import pytest

import engine
from engine.support.errors import InputError


def formula(expression, stop=None, **keys):
    problem = {"name": "formula", "expression": expression, **keys}
    return engine.load({"seed": 1, "problem": problem} | ({"stop": stop} if stop else {}))


@pytest.mark.parametrize("stop", [None, {"optimum": True, "evaluations": False}])
def test_a_beaten_optimum_is_dropped_and_the_run_goes_on(stop):
    result = engine.run(formula("x^2 + y^2 - 10", stop, optimum=0))
    summary = result.summary
    assert summary["best_fitness"] == pytest.approx(-10)
    assert summary["stop_reason"] == "evaluations"
    assert [summary[key] for key in ("optimum", "gap", "evaluations_to_optimum")] == [None] * 3
    assert "optimum, 0, is wrong" in summary["notes"][0]
    assert not result.history["optima_found"].any() and not result.final.optimal.any()


def test_a_forgotten_goal_is_named():
    summary = engine.run(formula("10 - x^2", optimum=10)).summary
    assert summary["stop_reason"] != "optimum" and 'should be "min"' in summary["notes"][0]


def test_a_true_optimum_still_ends_the_run():
    summary = engine.run(formula("x^2 + y^2 - 10", optimum=-10)).summary
    assert (summary["stop_reason"], summary["notes"]) == ("optimum", [])


def test_a_target_finer_than_the_tolerance_is_not_cut_short():
    summary = engine.run(
        engine.load({"problem": {"name": "sphere"}}, {"stop.target": 1e-8})
    ).summary
    assert summary["stop_reason"] == "target" and summary["best_fitness"] <= 1e-8
    study = engine.load_study({"runs": 3, "problems": {"sphere": {"target": 1e-8}}})
    for run in (1, 2, 3):
        assert engine.run(study.setup_of(study.cells[0], run)).summary["best_fitness"] <= 1e-8


def test_a_target_past_a_proven_optimum_is_refused():
    with pytest.raises(InputError, match=r"200 can never be reached.*maximum is 128"):
        engine.load({"problem": {"name": "onemax", "length": 128}}, {"stop.target": 200})
    with pytest.raises(InputError, match="never be reached"):
        engine.load_study({"problems": {"sphere": {"target": -1}}})
    with pytest.raises(InputError, match="maximum is 1920"):
        engine.run(engine.load("mga-knapsack", {"stop.target": 2000}))
    stated = formula("x^2 - 10", {"target": -9}, optimum=0)
    assert engine.run(stated).summary["stop_reason"] == "target"


def test_elites_must_leave_room_for_a_child():
    tables = {"problem": {"name": "onemax"}, "replacement": {"name": "generational", "elites": 48}}
    with pytest.raises(InputError, match=r"elites must be below population\.size"):
        engine.load(tables)
    saved_earlier = engine.load(tables | {"format": 1})
    with pytest.raises(InputError, match="elites must be below"):
        engine.run(saved_earlier)


def test_the_mean_of_huge_values_is_finite():
    means = engine.run(formula("1e308 * (0.5 + (x^2 + y^2) / 100)", {"generations": 2})).history
    assert ((means["mean"] >= 5e307) & (means["mean"] <= 1e308)).all()


@pytest.mark.parametrize("scaling", ["none", "window", "sigma"])
def test_roulette_favours_the_same_rows_however_large_the_fitness(scaling):
    changes = {"selection.name": "roulette", "selection.scaling": scaling}
    small, huge = (
        engine.run(formula(f"2^{power} * (1 + x^2 / 32)", {"generations": 5}).changed(changes))
        for power in (0, 1022)
    )
    assert np.array_equal(small.final.genes, huge.final.genes)


def noisy_onemax(length, deviation, **changes):
    @engine.problem(engine.Bits(length), optimum=length, noisy=True, batch=True)
    def noisy(genes, rng):
        return genes.sum(axis=1) + deviation * rng.normal(size=len(genes))

    return engine.load({"seed": 1, "problem": {"name": "noisy"}}, changes)


@pytest.mark.parametrize("seed", range(5))
def test_a_noisy_best_is_valued_on_repeated_evaluations(seed):
    summary = engine.run(noisy_onemax(50, 5, seed=seed)).summary
    ones = summary["best_genotype"].count("1")
    assert summary["stop_reason"] == "evaluations" and summary["evaluations_to_optimum"] is None
    assert abs(summary["best_fitness"] - ones) < 4 * summary["best_fitness_error"] < 10
    assert ones >= 44 and summary["optima_found"] == 0
    assert "standard error" in summary["notes"][0]


@pytest.mark.parametrize("seed", range(5))
def test_a_lucky_draw_does_not_reach_a_target(seed):
    summary = engine.run(noisy_onemax(50, 5, **{"seed": seed, "stop.target": 41.5})).summary
    assert summary["stop_reason"] == "target" and summary["best_genotype"].count("1") >= 42


def test_an_optimum_without_any_spread_ends_a_noisy_run():
    summary = engine.run(noisy_onemax(20, 0)).summary
    assert (summary["stop_reason"], summary["best_fitness"]) == ("optimum", 20)


def test_a_noisy_run_continues_as_if_it_had_never_stopped(tmp_path):
    setup = noisy_onemax(30, 2, **{"stop.generations": 40})
    engine.run(setup.changed({"stop.generations": 15})).save(tmp_path / "run.muga")
    continued = engine.run(engine.load(tmp_path / "run.muga", {"stop.generations": 40}))
    assert continued.summary | {"seconds": 0} == engine.run(setup).summary | {"seconds": 0}


@pytest.mark.parametrize("seeds_itself", [False, True])
def test_noise_that_was_not_declared_is_noticed_and_ends_no_run(seeds_itself):
    @engine.problem(engine.Bits(10), optimum=10)
    def unmarked(genes):
        if seeds_itself:
            np.random.seed(1)
        return genes.sum() + np.random.normal() * (not seeds_itself)

    tables = {"problem": {"name": "unmarked"}, "stop": {"evaluations": 3000, "optimum": True}}
    summary = engine.run(engine.load(tables, {"seed": 1})).summary
    if seeds_itself:
        assert (summary["stop_reason"], summary["notes"]) == ("optimum", [])
    else:
        assert (summary["stop_reason"], summary["gap"]) == ("evaluations", None)
        assert ["noisy=True" in note for note in summary["notes"]] == [True]


def test_a_large_whole_optimum_is_reached_only_exactly():
    @engine.problem(engine.Bits(50), optimum=2**50 - 1)
    def binary_value(genes):
        return genes @ 2 ** np.arange(50)

    summary = engine.run(engine.load({"seed": 1, "problem": {"name": "binary-value"}})).summary
    assert (summary["stop_reason"], summary["best_genotype"]) == ("optimum", "1" * 50)


def test_a_target_that_random_genotypes_beat_questions_the_goal():
    summary = engine.run(formula("10 - x^2 - y^2", {"target": 9.99})).summary
    assert 'should be "min"' in summary["notes"][0]


def test_a_setup_that_holds_an_old_definition_says_so():
    for worth in (1, 2):

        @engine.problem(engine.Bits(10))
        def edited(genes, worth=worth):
            return worth * genes.sum()

        if worth == 1:
            setup = engine.load({"problem": {"name": "edited"}, "stop": {"generations": 1}})
    with pytest.warns(UserWarning, match="still holds the old function"):
        engine.run(setup)
