"""The list of the distinct optima that a run has met."""

import csv
import itertools
import json

import numpy as np
import pytest

import engine
from engine.setups.variants import Variant
from engine.simulation.simulation import Simulation
from engine.support.errors import InputError
from engine.timeline.timeline import Timeline


def setup(problem, **more):
    return engine.load({"seed": 1, "problem": problem, "stop": {"evaluations": 30_000}, **more})


def restarting(problem, **more):
    extinction = {"name": "lost-patience", "generations": 10}
    return setup(problem, algorithm="mga", population={"size": 20}, extinction=extinction, **more)


TWO_MAX = {"name": "two-max", "length": 12}


def test_a_run_with_no_extinction_lists_its_best():
    result = engine.run(setup({"name": "sphere"}, algorithm="sga", stop={"generations": 5}))
    [(genes, fitness)] = result.optima
    assert genes.tolist() == result.best.tolist() and fitness == result.best_fitness
    assert result.optima.chance_of_new is None


def test_the_peaks_of_a_niching_population_are_listed_once_each():
    result = engine.run(engine.load("niching-himmelblau"))
    known = result.final.problem.optima
    nearest = [np.linalg.norm(known - genes, axis=1).argmin() for genes, _ in result.optima]
    assert sorted(nearest) == [0, 1, 2, 3]


@pytest.mark.parametrize("problem", [{"name": "rosenbrock"}, {"name": "onemax", "length": 300}])
def test_eras_that_end_on_a_slope_leave_nothing(problem):
    extinction = {"name": "periodic", "period": 8}
    result = engine.run(setup(problem, algorithm="mga", extinction=extinction))
    assert result.summary["extinctions"] > 20
    assert {fitness for _, fitness in result.optima} == {result.best_fitness}
    assert len(result.optima) <= 2 and result.optima.chance_of_new is None


def test_local_optima_that_eras_converge_on_are_real():
    extinction = {"name": "periodic", "period": 100}
    document = {"algorithm": "cma-es", "extinction": extinction}
    result = engine.run(setup({"name": "rastrigin", "dimensions": 2}, **document))
    genes = np.array([each.genes for each in result.optima])
    slopes = 2 * genes + 20 * np.pi * np.sin(2 * np.pi * genes)
    assert len(genes) > 5 and abs(slopes).max() < 0.01
    assert len(np.unique(genes.round(), axis=0)) == len(genes)
    fitness, copies = [each.fitness for each in result.optima], result.optima.copies
    assert fitness == sorted(fitness) and sum(copies) <= result.summary["extinctions"] + 1
    assert result.optima.chance_of_new == copies.count(1) / sum(copies)


def test_copies_count_the_eras_that_found_an_optimum():
    result = engine.run(restarting(TWO_MAX, all_optima=True))
    assert sorted(int(genes.sum()) for genes, _ in result.optima.best) == [0, 12]
    assert 10 < max(result.optima.copies) <= result.summary["extinctions"] + 1
    assert result.optima.chance_of_new == 0 and "unlikely" in result.summary["notes"][-1]


def test_a_survivor_is_no_rediscovery():
    extinction = {"name": "periodic", "period": 20, "reseed": True}
    result = engine.run(setup({"name": "onemax", "length": 12}, extinction=extinction))
    assert result.summary["extinctions"] > 5
    assert result.optima.copies == [1] and result.optima.chance_of_new is None


def test_every_solution_of_six_queens_is_found_though_the_setup_would_stop_at_one():
    stop = {"evaluations": 10_000, "optimum": True}
    result = engine.run(setup({"name": "n-queens", "size": 6}, all_optima=True, stop=stop))
    solutions = {
        order
        for order in itertools.permutations(range(6))
        if all(len({q + way * at for at, q in enumerate(order)}) == 6 for way in (1, -1))
    }
    assert {tuple(genes) for genes, _ in result.optima.best} == solutions


def test_a_tour_is_one_optimum_wherever_it_starts():
    problem = {"name": "tsp", "cities": 8, "layout": "circle"}
    result = engine.run(setup(problem, all_optima=True, local_search={"name": "none"}))
    assert len(result.optima.best) == 1 < result.optima.copies[0]


def test_a_function_of_named_variables_has_all_its_optima_found():
    space = engine.Variables(x=engine.Real(-2, 2), kind=engine.Choice("a", "b", "c"))
    result = engine.minimize(
        lambda v: (v["x"] ** 2 - 1) ** 2 + (v["kind"] == "c"),
        space, all_optima=True, evaluations=20_000, seed=1,
    )  # fmt: skip
    found = sorted((genes["kind"], round(genes["x"], 2)) for genes, _ in result.optima.best)
    assert found == [("a", -1), ("a", 1), ("b", -1), ("b", 1)]


@pytest.mark.parametrize("islands", [1, 3])
def test_optima_rewind_and_save(tmp_path, islands):
    chosen = restarting(TWO_MAX, all_optima=True, islands={"count": islands})
    whole, timeline = Simulation(chosen), Timeline(chosen)
    whole.step(60)
    early = whole.checkpoint().optima
    whole.step(60)
    while timeline.advance():
        pass
    timeline.seek(60)
    assert len(early) and timeline.snapshot().state.optima == early

    engine.run(chosen.changed({"stop.generations": 60})).save(tmp_path / "run.muga")
    resumed = engine.run(engine.load(tmp_path / "run.muga", {"stop.generations": 120}))
    assert resumed.final.state.optima == whole.checkpoint().optima
    assert len(resumed.optima.best) == 2


def test_the_key_changes_only_what_the_user_has_not_named():
    plain = setup(TWO_MAX, algorithm="sga", selection={"name": "rank"})
    every = engine.load(plain.document()).changed({"all_optima": True})
    assert (every["selection.name"], every["extinction.name"]) == ("rank", "lost-patience")
    assert engine.load(every.document()) == every != plain
    assert engine.load(every.document()).changed({"all_optima": False}) == plain


def test_it_is_refused_where_there_are_no_optima():
    with pytest.raises(InputError, match="all_optima: several objectives"):
        setup({"name": "zdt1"}, all_optima=True)
    with pytest.raises(InputError, match="all_optima: noise"):
        engine.minimize(sum, engine.Reals(2), noisy=True, all_optima=True)
    with pytest.raises(InputError, match="all_optima"):
        setup(TWO_MAX, all_optima="yes")


def test_the_command_writes_the_list(muga, tmp_path):
    restarting(TWO_MAX).save(source := tmp_path / "setup.toml")
    path = tmp_path / "optima.csv"
    done = muga("run", source, "--set", "all_optima=true", "--optima", path, "--json")
    assert json.loads(done[1])["best_optima"] == 2
    rows = list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert {row["x1"] for row in rows[:2]} == {"0", "1"} and int(rows[0]["times_found"]) > 1
    with pytest.raises(InputError, match="not a list of optima"):
        engine.run(engine.load(source)).optima.save(source)


@pytest.mark.parametrize("wanted", [True, False])
def test_a_search_for_every_optimum_can_be_compared_with_an_ordinary_one(wanted):
    one = engine.load({"seed": 1, "problem": {"name": "himmelblau"}, "all_optima": wanted})
    other = one.changed({"all_optima": not wanted})
    varied = Variant.between(one, other)(one)
    assert (varied.all_optima, varied["breeding.name"]) == (not wanted, other["breeding.name"])


def test_turning_to_every_optimum_is_an_edit_even_if_no_stage_changes():
    timeline = Timeline(restarting(TWO_MAX))
    timeline.reach(3)
    timeline.edit(setup=timeline.setup.changed({"all_optima": True}))
    assert timeline.setup.all_optima
    assert [segment.start for segment in timeline.branch.segments] == [0, 3]
