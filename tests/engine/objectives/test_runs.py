"""Runs with several objectives: what they find, and that islands, extinctions and edits work."""

import csv
import json
import re

import numpy as np
import pytest

import engine
from engine.core.objectives import ranks_in
from engine.core.registry import components
from engine.debugging import edits
from engine.playback import Playback, report
from engine.setups.algorithms import ALGORITHMS, algorithms_for
from engine.setups.objectives import operators_for
from engine.simulation.front import front_among, keys_among
from engine.simulation.island_layout import part_of
from engine.simulation.islands import threads
from tests.setups import SEVERAL_OBJECTIVES, small

ZDT1, KNAPSACK = SEVERAL_OBJECTIVES
BOTH = pytest.mark.parametrize("algorithm", ["nsga2", "recommended"])
TWO_WELLS = {"name": "formula", "expression": "x^2 + y^2; (x - 2)^2 + y^2"}


def ran(problem, algorithm="recommended", changes=(), seed=1):
    document = {"seed": seed, "algorithm": algorithm, "problem": problem}
    return engine.run(engine.load(document, dict(changes)))


def is_front(costs):
    return len(front_among(costs)) == len(costs) > 0


@pytest.mark.parametrize(
    ("name", "algorithm", "least"),
    [
        ("zdt1", "nsga2", 0.868),
        ("dtlz2", "nsga2", 0.69),
        ("zdt1", "recommended", 0.8705),
        ("dtlz2", "recommended", 0.745),
    ],
)
def test_the_hypervolume_after_25_000_evaluations(name, algorithm, least):
    for seed in (1, 2):
        result = ran({"name": name}, algorithm, {"stop.evaluations": 25_000}, seed)
        assert result.summary["hypervolume"] > least
        assert result.summary["front_size"] == len(result.front) <= 100
        assert is_front(result.front.objectives)
        assert result.best is None and result.summary["best_fitness"] is None


def test_random_search_is_a_baseline_that_keeps_a_front():
    volumes = [
        ran(ZDT1, algorithm, {"stop.evaluations": 2000}).summary["hypervolume"]
        for algorithm in ("random-search", "nsga2")
    ]
    assert 0 < volumes[0] < volumes[1]


def test_nsga2_has_the_textbook_settings():
    setup = engine.load({"algorithm": "nsga2", "problem": {"name": "zdt1"}})
    expected = {
        "population.kind": "simple", "selection.name": "tournament", "selection.size": 2,
        "crossover.name": "simulated-binary", "crossover.index": 15, "crossover.probability": 0.9,
        "mutation.name": "polynomial", "mutation.index": 20, "mutation.probability": "auto",
    }  # fmt: skip
    assert {key: setup[key] for key in expected} == expected


def test_the_survivors_of_nsga2_are_the_best_by_front_and_crowding():
    simulation = engine.Simulation(engine.load(small(ZDT1, algorithm="nsga2")))
    for _ in range(10):
        playback = Playback(simulation.trace())
        first = next(event for event in playback.events if event.kind == "front")
        keys = keys_among(playback.scene.objectives_of(first.table))
        assert sorted(simulation.checkpoint().population.score) == sorted(keys)[-12:]


@BOTH
@pytest.mark.parametrize("islands", [1, 3])
@pytest.mark.parametrize("budget", [1, 7, 30, 100, 131])
def test_the_front_counts_every_evaluation_of_an_exact_budget(algorithm, islands, budget):
    seen = []

    def chain(x):
        """Its front is so small that nothing is thinned."""
        seen.append((x.sum(), x.sum() + 0.01 * x[0]))
        return seen[-1]

    settings = {"population.size": 12, "islands.count": islands, "islands.every": 2}
    result = engine.minimize(
        chain, engine.Reals(6, -1, 1), objectives=2, evaluations=budget, seed=1,
        algorithm=algorithm, settings=settings,
    )  # fmt: skip
    assert len(seen) == result.summary["evaluations"] == budget
    assert result.front.objectives.tolist() == np.array(seen)[front_among(np.array(seen))].tolist()
    assert result.summary["hypervolume"] > 0


@BOTH
@pytest.mark.parametrize("islands", [1, 3])
def test_a_saved_run_keeps_its_front_and_goes_on_as_if_it_had_not_stopped(
    algorithm, islands, tmp_path
):
    changes = {"population.size": 12, "islands.count": islands}
    short = ran(TWO_WELLS, algorithm, changes | {"stop.evaluations": 333})
    short.save(tmp_path / "short.muga")
    opened = engine.run(engine.load(tmp_path / "short.muga"))
    assert opened.front.objectives.tolist() == short.front.objectives.tolist()
    resumed = engine.run(engine.load(tmp_path / "short.muga", {"stop.evaluations": 700}))
    whole = ran(TWO_WELLS, algorithm, changes | {"stop.evaluations": 700})
    assert resumed.final.state == whole.final.state
    assert resumed.summary | {"seconds": 0} == whole.summary | {"seconds": 0}


@BOTH
def test_the_front_of_a_budget_is_the_same_on_any_number_of_cores(algorithm, monkeypatch):
    monkeypatch.setattr(threads, "WORTHWHILE_SECONDS", 0.0)
    changes, fronts = {"population.size": 12, "islands.count": 3, "stop.evaluations": 410}, []
    for cores in (1, 3):
        with threads.limited_to(cores):
            fronts.append(ran(ZDT1, algorithm, changes).front.objectives.tolist())
    assert fronts[0] == fronts[1]


@BOTH
def test_migrants_settle_and_are_ranked_where_they_arrive(algorithm):
    islands = {"count": 3, "every": 2}
    simulation = engine.Simulation(engine.load(small(ZDT1, algorithm=algorithm, islands=islands)))
    simulation.step(1)
    playback = Playback(simulation.trace(island=2))
    events = playback.phases[-1].events
    arrivals = [event for event in events if event.kind == "immigration"]
    assert len(arrivals) == 2 and all(each.settles for each in arrivals)
    assert "front" in {event.kind for event in events}
    assert "fitness" not in " ".join(event.text for event in events)
    for island in (1, 2, 3):
        rows = part_of(simulation.checkpoint(), island, 3).population
        assert rows.score.tolist() == keys_among(rows.objectives).tolist()


@BOTH
def test_an_extinction_loses_no_front_and_brings_back_what_is_best_now(algorithm):
    extinction = {"name": "periodic", "period": 10, "kill": 1.0, "archive": 0.25, "reseed": True}
    simulation = engine.Simulation(
        engine.load(small(ZDT1, algorithm=algorithm, extinction=extinction))
    )
    simulation.step(59)
    playback = Playback(simulation.trace())
    back = [event.entries[0] for event in playback.events if event.kind == "reseed"]
    archived, values = playback.recording.after.archive, playback.scene.objectives_of(back)
    assert len(back) == 3
    assert not (archived.objectives[:, None] < values).all(axis=2).any()
    rows = simulation.checkpoint().population
    assert rows.score.tolist() == keys_among(rows.objectives).tolist()
    volumes = simulation.history["hypervolume"]
    assert volumes[60] > volumes[10]
    assert algorithm == "nsga2" or (np.diff(volumes) > -1e-12).all()


def test_the_archive_keeps_to_its_size_and_solves_a_small_knapsack():
    result = ran(KNAPSACK, changes={"stop.generations": 60})
    assert result.summary["igd"] == 0 and result.summary["violation"] == 0
    for size in (2, 300):
        changes = {"replacement.archive": size, "stop.generations": 60}
        assert len(ran(TWO_WELLS, changes=changes).front) == size


@BOTH
@pytest.mark.parametrize("handling", ["feasibility-first", "repair"])
def test_constraints_keep_the_front_feasible(algorithm, handling):
    problem = {**TWO_WELLS, "constraints": "y >= 1", "constraint_handling": handling}
    x, y = ran(problem, algorithm, {"stop.evaluations": 8000}).front.genes.T
    assert y.min() >= 1 and np.median(y) < 1.02
    assert x.min() < 0.1 and x.max() > 1.9


def test_a_run_with_nothing_feasible_says_so():
    result = ran({**TWO_WELLS, "constraints": "x^2 <= -1"}, changes={"stop.evaluations": 500})
    assert len(result.front) == result.summary["front_size"] == 0
    assert "No feasible solution" in result.summary["message"]


@pytest.mark.parametrize("islands", [1, 2])
def test_stagnation_waits_for_the_front_to_stand_still(islands):
    result = ran(KNAPSACK, changes={"stop.stagnation": 15, "islands.count": islands})
    assert result.summary["stop_reason"] == "stagnation"
    assert result.summary["generations"] > 15
    assert np.ptp(result.history["hypervolume"][-15:]) == 0


@BOTH
@pytest.mark.parametrize("islands", [1, 2])
def test_an_inserted_row_is_ranked_and_joins_the_front(algorithm, islands):
    document = small(ZDT1, algorithm=algorithm, islands={"count": islands})
    timeline = engine.Timeline(engine.load(document))
    timeline.advance(1)
    edits.insert(timeline, "0.25 0 0 0")
    now = timeline.snapshot()
    assert [0.25, 0.5] in now.front.objectives.tolist()
    assert ranks_in(now.state.population.score).min() == 1
    timeline.extinguish()
    timeline.edit(setup=timeline.setup.changed({"algorithm": "nsga2", "population.size": 5}))
    timeline.advance(1)
    assert [0.25, 0.5] in timeline.snapshot().front.objectives.tolist()


@pytest.mark.parametrize("every", [1, 1000])
def test_a_breakpoint_watches_the_hypervolume_and_refuses_what_cannot_happen(every):
    volumes = ran(ZDT1, changes={"stop.generations": 40}).history["hypervolume"]
    timeline = engine.Timeline(engine.load({"seed": 1, "problem": ZDT1}, {"record.every": every}))
    timeline.breakpoints = [engine.Breakpoint("above", "hypervolume", 0.8)]
    while timeline.advance() and not timeline.hits:
        pass
    assert timeline.generation == np.argmax(volumes > 0.8) > 0
    for misfit in (engine.Breakpoint("best-lost"), engine.Breakpoint("below", "mean")):
        with pytest.raises(engine.InputError, match="has several objectives"):
            timeline.breakpoints = [misfit]


def test_only_what_makes_sense_is_offered_and_the_rest_is_refused_with_the_reason():
    problem = engine.load({"problem": ZDT1}).problem
    offered = algorithms_for(problem)
    assert {"recommended", "nsga2"} <= offered.keys() and "cma-es" not in offered
    refused = [{"algorithm": name} for name in ALGORITHMS if name not in offered]
    for role in ("breeding", "selection", "local_search", "replacement", "extinction"):
        names = components(role, problem.encoding).keys() - operators_for(role, problem).keys()
        refused += [{f"{role}.name": name} for name in names]
    assert {"selection.name": "roulette"} in refused
    for changes in (*refused, {"stop.target": 1}, {"population.radius": 0.1}):
        with pytest.raises(engine.InputError, match="this problem has several objectives"):
            engine.load({"problem": ZDT1}, changes)
    for changes in ({"algorithm": "nsga2"}, {"replacement.name": "hypervolume"}):
        with pytest.raises(engine.InputError, match="this problem has one"):
            engine.load({"problem": {"name": "sphere"}}, changes)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"reference_point": [1]}, "a number for each of the 2 objectives"),
        ({"reference_point": [1, float("nan")]}, "reference_point"),
        ({"optimum": 0}, "no one optimum"),
        ({"constraints": "x > 0", "constraint_handling": "penalty"}, "a penalty is taken"),
        ({"expression": "x; y +"}, "problem.expression"),
        ({"expression": "x;" * 21}, "the limit is 20"),
    ],
)
def test_a_bad_formula_is_refused(keys, cause):
    with pytest.raises(engine.InputError, match=cause):
        engine.load({"problem": TWO_WELLS | keys})


@BOTH
@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_step_through_peels_every_row_and_its_boxes_add_up(algorithm, objectives):
    problem = {"name": "dtlz2", "objectives": objectives}
    simulation = engine.Simulation(engine.load(small(problem, algorithm=algorithm)))
    simulation.step(4)
    playback = Playback(simulation.trace())
    peelings = [event for event in playback.events if event.kind == "front"]
    assert [each.rank for each in peelings] == [*range(1, len(peelings) + 1)]
    assert sum(len(each.rows) for each in peelings) == len(peelings[0].table)
    sums = []
    for event in playback.events:
        assert "nan" not in event.text.split()
        if event.kind in ("front", "elimination"):
            for step in playback.steps(event):
                assert step.figure
                sums += re.findall(r"distance of ([\d.e+ -]+) = ([\d.]+\d)", step.text)
    assert sums
    for sides, total in sums:
        assert sum(map(float, sides.split(" + "))) == pytest.approx(float(total), 2e-3)
    json.dumps(report.as_data(playback, playback.events), allow_nan=False)


def test_the_command_writes_the_front_and_replaces_no_other_file(muga, tmp_path):
    path, setup = tmp_path / "front.csv", ("value-and-room", "--set", "stop.generations=5")
    for _ in range(2):
        status, printed, _ = muga("run", *setup, "--json", "--front", path)
        assert status == 0
    with open(path, newline="", encoding="utf-8-sig") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == json.loads(printed)["front_size"]
    values = engine.load("value-and-room").problem.data[0]
    for row in rows:
        assert float(row["value"]) == values @ [int(row[f"x{n}"]) for n in range(1, 31)]
    path.write_text("my notes")
    assert muga("run", *setup, "--front", path)[0] != 0 and path.read_text() == "my notes"
    assert "several objectives" in muga("run", "classroom", "--front", tmp_path / "new.csv")[2]
