"""The search for every optimum of real genes."""

import itertools

import numpy as np
import pytest

import engine
from engine.playback import Playback
from engine.simulation.simulation import Simulation

VINCENT = {"seed": 1, "all_optima": True, "problem": {"name": "vincent"}}


def search(f, space, **options):
    options = {"evaluations": 10_000, "seed": 1, "batch": True, "all_optima": True, **options}
    return engine.minimize(f, space, **options)


def places(result, digits=3):
    return sorted(tuple(genes.round(digits).tolist()) for genes, _ in result.optima.best)


def corners(genes, size=1.0):
    return sorted(itertools.product((-size, size), repeat=genes))


def wells(x):
    return ((x * x - 1) ** 2).sum(-1)


def test_the_preset_lists_each_of_its_peaks_once():
    result = engine.run(engine.load("every-optimum"))
    known = result.final.problem.optima
    nearest = [np.linalg.norm(known - genes, axis=1).argmin() for genes, _ in result.optima.best]
    assert sorted(nearest) == [*range(36)] and result.summary["best_optima"] == 36


def test_optima_on_the_bounds_are_found():
    assert places(search(lambda x: -(x * x).sum(1), engine.Reals(3, -1, 1)), 6) == corners(3)


def test_optima_on_the_edge_of_the_feasible_region_are_found():
    result = search(
        lambda x: -abs(x[0] * x[1]), engine.Reals(2, -2, 2), constraints=lambda x: x @ x - 1,
        batch=False,
    )  # fmt: skip
    assert places(result, 2) == corners(2, 0.71)
    assert all(genes @ genes <= 1 + 1e-9 for genes, _ in result.optima)


def test_a_valley_parts_two_optima_however_close_they_are():
    result = search(lambda x: np.minimum(abs(x - 0.5), abs(x - 0.503)).sum(1), engine.Reals(1))
    assert places(result, 4) == [(0.5,), (0.503,)]


def test_a_level_top_is_one_optimum():
    result = search(lambda x: np.floor(2 * abs(abs(x) - 2)).sum(1), engine.Reals(2, -5, 5))
    assert sorted(tuple(np.sign(genes)) for genes, _ in result.optima.best) == corners(2)


def test_steep_walls_do_not_make_a_lesser_optimum_pass_for_the_best():
    result = search(lambda x: wells(x) + 0.01 * x[:, 0], engine.Reals(2, -100, 100))
    assert places(result, 1) == [(-1, -1), (-1, 1)]


def test_a_known_hill_is_left_early_and_counts_as_a_find():
    quick = search(wells, engine.Reals(2, -2, 2))
    slow = search(wells, engine.Reals(2, -2, 2), settings={"extinction.name": "convergence"})
    assert places(quick) == places(slow) == corners(2)
    assert sum(quick.optima.copies) > 1.5 * sum(slow.optima.copies)
    assert quick.optima.chance_of_new == 0


def test_the_budget_is_exact_wherever_it_ends_and_the_run_goes_on_unchanged():
    calls = []

    def counted(x):
        calls.append(len(x))
        return wells(x)

    space = engine.Reals(2, -2, 2)
    whole, result = search(wells, space, evaluations=3000), None
    for budget in [*range(1500, 3000, 37), 3000]:
        options = {"resume": result} if result else {"seed": 1, "all_optima": True}
        result = engine.minimize(counted, space, batch=True, evaluations=budget, **options)
        assert result.summary["evaluations"] == budget
    assert result.final.state == whole.final.state
    assert result.final.state.optima == whole.final.state.optima


@pytest.mark.parametrize("islands", [1, 2])
def test_a_saved_search_goes_on_as_if_it_had_never_stopped(tmp_path, islands):
    setup = engine.load({**VINCENT, "islands": {"count": islands}, "stop": {"generations": 400}})
    engine.run(setup).save(tmp_path / "run.muga")
    resumed = engine.run(engine.load(tmp_path / "run.muga", {"stop.generations": 800})).final.state
    whole = engine.run(setup.changed({"stop.generations": 800})).final.state
    assert resumed == whole and resumed.optima == whole.optima and len(whole.optima) > 10


def test_every_decision_is_explained_and_tracing_changes_nothing():
    setup = engine.load({**VINCENT, "stop": {}})
    traced, plain, titles = Simulation(setup), Simulation(setup), set()
    for _ in range(1500):
        begins, before = plain.core.extinct_at == plain.core.generation, plain.core.extinctions
        plain.step(1)
        if not begins and plain.core.extinctions == before:
            traced.step(1)
            continue
        playback = Playback(traced.trace())
        for event in playback.events:
            if event.kind in ("method", "extinction") or "xtinction" in event.title:
                for step in playback.steps(event):
                    assert step.text and step.figure is not None
                    titles.add(step.title)
    assert traced.checkpoint() == plain.checkpoint()
    starts = "a newcomer", "a known optimum", "a difference of optima", "a crossover of optima"
    assert {f"Start from {each}" for each in starts} <= titles
    assert {"A valley lies between", "No valley lies between", "Record the climb"} <= titles
