import math
import warnings

import numpy as np
import pytest

import engine
from engine.timeline.saved import recovery
from tests.engine.timeline.saved.test_reading import with_manifest

SPACE = engine.Reals(3, -5, 5)
MIXED = engine.Variables(depth=engine.Integer(1, 60), kind=engine.Choice("a", "b", "c"))


def cost(genes):
    if isinstance(genes, dict):
        return abs(genes["depth"] - 9) + (genes["kind"] != "b")
    return float(genes @ genes)


def measure(search):
    candidates = list(search.ask())
    search.tell([cost(each) for each in candidates])
    return candidates


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lab.muga"


@pytest.mark.parametrize(
    ("space", "options"),
    [
        (SPACE, {}),
        (MIXED, {}),
        (SPACE, {"noisy": True}),
        (SPACE, {"settings": {"population.offspring": 20}}),
        (SPACE, {"settings": {"population.size": 4, "local_search.name": "hill-climbing"}}),
    ],
    ids=["reals", "variables", "noisy", "small batches", "local search"],
)
def test_it_is_the_run_of_minimize_however_often_it_is_reopened(path, space, options):
    budget = 60 if "local_search.name" in options.get("settings", ()) else 130
    options, calls, asked = {"seed": 3, "evaluations": budget, **options}, [], []
    whole = engine.minimize(lambda genes: calls.append(genes) or cost(genes), space, **options)
    search = engine.Search(space, "min", **options)
    with warnings.catch_warnings(action="error"):  # no save takes the file for another run
        while len(candidates := search.ask()):
            if len(asked) % 10 == 0 or len(candidates) > 1:
                search.save(path)
                search = engine.Search.open(path)
            search.tell([cost(each) for each in candidates])
            asked += list(candidates)
            assert search.result.summary["evaluations"] == len(asked)
            assert search.result.best_fitness == min(map(cost, asked)) or "noisy" in options
    np.testing.assert_equal(asked, calls)
    np.testing.assert_equal(search.result.history, whole.history)
    assert search.stop_reason == "evaluations"


@pytest.mark.parametrize("size", [8, 96])
def test_a_batch_has_the_chosen_size(size):
    search = engine.Search(SPACE, "min", batch_size=size, seed=1)
    sizes = [len(measure(search)) for _ in range(9)]
    assert sizes[0] == max(sizes) == size


def test_a_failed_measurement_ranks_last():
    search = engine.Search(SPACE, "max", batch_size=4, seed=1)
    measured = search.ask()[2]
    search.tell([None, math.nan, -7, None])
    while search.result.summary["generations"] < 2:
        search.tell([None] * len(search.ask()))
    assert search.result.best_fitness == -7 and (search.result.best == measured).all()
    assert "<polyline" in search.result._repr_html_()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([1, 2], "3 fitness values.* got 2"),
        (1.5, "got the float"),
        ({0: 1, 1: 2, 2: 3}, "got the dict"),
        ([1, "2,5", 3], "index 1 is the str"),
        ([1, 2, -math.inf], "index 2 is -inf"),
        ([[1, 2]] * 3, "index 0 is 2 numbers"),
    ],
)
def test_a_wrong_tell_names_its_cause_and_changes_nothing(values, cause):
    search = engine.Search(SPACE, "min", batch_size=3, seed=1)
    candidates = search.ask()
    with pytest.raises(engine.InputError, match=cause):
        search.tell(values)
    assert np.array_equal(search.ask(), candidates)
    search.tell(np.array([9, 8, 7]))
    assert search.result.best_fitness == 7


def test_each_tell_needs_an_ask_even_after_opening(path):
    search = engine.Search(SPACE, "min", batch_size=3, evaluations=6)
    with pytest.raises(engine.InputError, match="no result yet"):
        _ = search.result
    measure(search)
    search.save(path)
    for each in (search, engine.Search.open(path)):
        with pytest.raises(engine.InputError, match="Call ask"):
            each.tell([1, 2, 3])
    measure(search)
    with pytest.raises(engine.InputError, match=r"ended \(evaluations\)"):
        search.tell([1, 2, 3])
    search.save(path)
    assert len(engine.Search.open(path, evaluations=8).ask()) == 2


def test_a_script_that_starts_again_cannot_erase_measurements(path):
    search = engine.Search(SPACE, "min", batch_size=3, seed=1)
    measure(search)
    search.save(path)
    with pytest.warns(UserWarning, match="held another run"):
        engine.Search(SPACE, "min", batch_size=3, seed=1).save(path)
    (copy,) = recovery.kept("replaced")
    assert engine.Search.open(copy).result.best_fitness == search.result.best_fitness


def test_choices_that_are_objects_are_given_again(path):
    space = engine.Variables(model=engine.Choice(int, float), depth=engine.Integer(1, 9))
    search = engine.Search(space, "min", seed=1)
    search.save(path)
    with pytest.raises(engine.InputError, match="choices of model"):
        engine.Search.open(path)
    assert engine.Search.open(path, space=space).ask() == search.ask()


def test_a_saved_search_rewinds_and_another_run_is_refused(path):
    search = engine.Search(SPACE, "min", seed=1)
    for _ in range(6):
        measure(search)
    search.save(path)
    timeline = engine.Timeline(engine.load(path))
    assert engine.ancestry(timeline.past(), 5, 0).is_complete
    timeline.seek(2)
    assert timeline.trace().after.generation == 3
    with pytest.raises(engine.InputError, match=r"Search\.open"):
        engine.run(engine.load(path))
    engine.run(engine.load("mga-knapsack", {"stop.generations": 0})).save(path, force=True)
    with pytest.raises(engine.InputError, match="no search"):
        engine.Search.open(path)


def limits(genes):
    return [1 - genes[0], genes[1] - 4]


@pytest.mark.parametrize("handling", ["feasibility-first", "repair"])
def test_constraints_are_computed_or_measured_alike(path, handling):
    options = {"seed": 1, "evaluations": 150, "settings": {"problem.constraint_handling": handling}}
    whole = engine.minimize(cost, SPACE, constraints=limits, **options)
    search = engine.Search(SPACE, "min", constraints=limits, **options)
    measure(search)
    search.save(path)
    search = engine.Search.open(path)
    with pytest.raises(engine.InputError, match="Give their values"):
        measure(search)
    while len(candidates := search.ask()):
        search.tell([*map(cost, candidates)], [*map(limits, candidates)])
    again = engine.Search.open(path, constraints=limits)
    while again.stop_reason is None:
        measure(again)
    assert search.result.best_fitness == again.result.best_fitness == whole.best_fitness >= 1


def test_a_failed_measurement_is_not_feasible():
    search = engine.Search(SPACE, "min", constraints=True, batch_size=3, seed=1)
    search.ask()
    with pytest.raises(engine.InputError, match="index 2 gave None"):
        search.tell([None, 1, 2], [None, 0.5, None])
    search.tell([None, 1, 2], [None, 0.5, [0.25, -1]])
    assert search.result.best is None and search.result.summary["violation"] == 0.25
    assert "no feasible" in repr(search.result) and "0.25" in search.result._repr_html_()


@pytest.mark.parametrize(
    "damage",
    [
        lambda problem: problem.update(callable={"other": 1}),
        lambda problem: problem.update(is_constrained=True),
    ],
)
def test_a_damaged_description_of_the_problem_gets_a_message(path, damage):
    search = engine.Search(SPACE, "min", seed=1)
    search.tell([cost(each) for each in search.ask()])
    search.save(path)
    with_manifest(path, lambda manifest: damage(manifest["problem"]))
    with pytest.raises(engine.InputError, match="damaged"):
        measure(engine.Search.open(path))
