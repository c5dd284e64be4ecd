"""The default for real genes: a method for each era, and an extinction when it has converged."""

import math

import numpy as np
import pytest

import engine
from engine.operators.eras import Era
from engine.playback import Playback

RASTRIGIN = {"name": "rastrigin", "dimensions": 4}
FORMER = "mating", "restricted-tournament", "lost-patience"


def simulation(problem=RASTRIGIN, **changes):
    return engine.Simulation(engine.load({"seed": 1, "problem": problem, "stop": {}}, changes))


def state(run, name):
    return run.checkpoint().memory[f"breeding.portfolio.{name}"]


def end_era(run):
    earlier = run.core.extinctions
    while run.core.extinctions == earlier:
        run.step(1)


def stages(setup):
    return tuple(setup[f"{role}.name"] for role in ("breeding", "replacement", "extinction"))


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        ({"name": "sphere", "dimensions": 100}, ("portfolio", "one-to-one", "convergence")),
        ({"name": "sphere", "dimensions": 101}, FORMER),
        ({"name": "zdt1"}, ("mating", "hypervolume", "none")),
        (
            {"name": "formula", "expression": "x + y", "constraints": "x <= y"},
            ("mating", "best", "lost-patience"),
        ),
    ],
)
def test_only_plain_problems_get_the_portfolio(problem, expected):
    assert stages(engine.load({"problem": problem})) == expected


def test_a_noisy_fitness_is_left_to_mating():
    result = engine.minimize(sum, engine.Reals(2), noisy=True, generations=0)
    assert stages(result.final.setup) == FORMER


def test_a_file_of_format_1_keeps_its_stages_through_a_change():
    setup = engine.load({"format": 1, "problem": RASTRIGIN}).changed({"population.size": 20})
    assert stages(setup) == FORMER and setup["replacement.window"] == 4
    assert setup.algorithm == "recommended"
    other = setup.changed({"algorithm": "de"})
    assert stages(other) == ("differential-evolution", "one-to-one", "none")


def test_it_follows_a_thin_slanting_valley_and_reaches_an_optimum_on_a_bound():
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6)))[0] * np.logspace(0, 3, 6)
    options = {"evaluations": 4000, "target": 1e-8, "batch": True, "seed": 1}
    valley = engine.minimize(lambda x: ((x @ turn) ** 2).sum(1), engine.Reals(6, -5, 5), **options)
    corner = engine.minimize(lambda x: x.sum(1), engine.Reals(6), **options)
    assert valley.best_fitness <= 1e-8 and corner.best_fitness <= 1e-8


def test_each_era_goes_to_the_method_that_has_bred_least_for_its_share():
    run, kinds = simulation(), []
    shares = [run.setup[f"breeding.{era.name.lower()}"] for era in Era]
    for _ in range(30):
        end_era(run)
        due = np.argmin(state(run, "spent") / shares)
        run.step(1)
        kinds.append(state(run, "kind")[0])
        assert kinds[-1] == due
    assert set(kinds) == set(Era)


def test_a_method_without_a_share_never_runs():
    run = simulation(breeding={"shade": 0, "large": 0})
    for _ in range(6):
        end_era(run)
    assert (state(run, "spent") > 0).tolist() == [True, False, False, True, True]


def test_a_nearby_era_starts_at_the_best_of_the_archive():
    run = simulation(breeding={"mating": 0, "shade": 0, "large": 0, "small": 0})
    end_era(run)
    archive = run.checkpoint().archive
    best = archive.genes[archive.score.argmax()].view(float)
    run.step(1)
    assert np.abs(state(run, "mean") - best).max() < 0.5


@pytest.mark.parametrize("role", ["mutation", "crossover"])
def test_naming_an_operator_swaps_only_that_and_changes_the_run(role):
    name = {"mutation": "gaussian", "crossover": "blend"}[role]
    usual, other = simulation(), simulation(**{role: {"name": name}})
    assert [key for key, table in usual.setup.tables.items() if other.setup[key] != table] == [role]
    usual.step(20)
    other.step(20)
    assert usual.best_fitness != other.best_fitness
    assert not usual.snapshot().notes
    assert f"{role} '{name}'" in other.snapshot().notes[0]


def test_a_given_number_of_children_holds_in_every_era():
    run = simulation(population={"offspring": 16}, stop={"extinctions": 6})
    run.step(100_000)
    assert state(run, "begun").all() and state(run, "spent").sum() == 16 * run.generation


@pytest.mark.parametrize("size", [1, 2, 3, 5])
def test_a_tiny_population_still_searches(size):
    run = simulation({"name": "sphere", "dimensions": 2}, population={"size": size})
    run.step(2000)
    assert run.best_fitness < 1e-8 and run.core.extinctions > 0


def test_fixed_genes_stay_and_values_that_are_not_finite_do_no_harm():
    def f(x):
        assert x[1] == 2 and abs(x).max() <= 5
        return math.inf if x[0] > 1.5 else (x[0] - 1) ** 2 + x[2] ** 2

    space = engine.Reals(3, [-5, 2, -5], [5, 2, 5])
    result = engine.minimize(f, space, evaluations=12_000, seed=1)
    assert result.best_fitness < 1e-12 and result.summary["extinctions"] > 1


def test_an_extinction_comes_once_the_search_has_converged_and_not_before():
    bowl = {"name": "formula", "expression": "1 + x^2 + y^2"}
    run = simulation(bowl)
    end_era(run)
    assert run.best_fitness < 1 + 1e-13 and run.evaluations < 1000


def test_an_era_that_settles_on_something_worse_is_cut_short():
    def eras(gap_share):
        only_small = {"mating": 0, "shade": 0, "large": 0, "nearby": 0}
        run = simulation(breeding=only_small, extinction={"gap_share": gap_share})
        run.step(3000)
        return run.core.extinctions

    assert eras(0.03) > 1.5 * eras(0)


def test_step_through_and_the_snapshot_name_each_method():
    run = simulation()
    run.step(1)
    assert run.snapshot().activity == "mating"
    run.step(3)
    assert run.snapshot().activity == "CMA-ES after mating"
    for name in ("SHADE", "large CMA-ES", "small CMA-ES", "CMA-ES near the best"):
        end_era(run)
        assert run.snapshot().activity == "random newcomers"
        playback = Playback(run.trace())
        choice = next(event for event in playback.events if event.kind == "method")
        assert playback.steps(choice)[0].title == f"This era goes to {name}"
        assert run.snapshot().activity == name
