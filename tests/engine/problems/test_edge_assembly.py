from collections import Counter

import numpy as np
import pytest

import engine
from engine.core.details import Detail
from engine.playback import Playback
from engine.playback.events.crossover import Mating


def matrix_file(folder, cities, seed):
    lengths = np.random.default_rng(seed).integers(1, 1000, (cities, cities))
    np.fill_diagonal(lengths, 0)
    np.savetxt(folder / "roads.csv", lengths, "%d", ",")
    return {"file": str(folder / "roads.csv")}


@pytest.fixture(params=["random", "clusters", "one-way", "five"])
def problem(request, tmp_path):
    if request.param == "one-way":
        return {"name": "tsp", **matrix_file(tmp_path, 30, 1)}
    if request.param == "five":
        return {"name": "tsp", "cities": 5}
    return {"name": "tsp", "cities": 150, "layout": request.param}


def matings(problem, **changes):
    """Parents that are random tours differ in every way that the crossover must handle."""
    changes = {"population.size": 10, "local_search.name": "none", **changes}
    simulation = engine.Simulation(
        engine.load({"seed": 1, "problem": problem, "stop": {}}, changes)
    )
    for _ in range(4):
        playback = Playback(simulation.trace())
        for event in playback.events:
            if isinstance(event, Mating):
                yield simulation.setup.problem.cities, playback, event


def edges(tour, directed):
    return {
        (a, b) if directed or a < b else (b, a)
        for a, b in zip(tour, np.roll(tour, -1), strict=True)
    }


@pytest.mark.parametrize("start", ["random", "near-neighbour"])
def test_a_child_is_a_tour_that_is_shorter_by_the_stated_gain_or_is_its_parent(problem, start):
    improved = 0
    for cities, playback, event in matings(problem, **{"initialisation.name": start}):
        titles = [step.title for step in playback.steps(event)]
        for parent, child in zip(event.parents, event.children, strict=True):
            assert sorted(child.genes) == [*range(len(cities))]
            gain = cities.length(parent.genes) - cities.length(child.genes)
            stated = [t.split()[2] for t in titles if t.startswith(f"{child.label} is ")]
            if stated:
                improved += 1
                assert gain == pytest.approx(float(stated[0].replace(",", "")), rel=1e-3)
            assert gain > 0 if stated else np.array_equal(parent.genes, child.genes)
    assert improved


def test_the_cycles_use_each_edge_that_only_one_parent_has_exactly_once(problem):
    for cities, playback, event in matings(problem, **{"crossover.cycles": 1000}):
        rows = playback.recording.details.rows
        start = playback.events[event.index - 1].notes_read
        rows = rows[(rows[:, 0] >= start) & (rows[:, 0] < event.notes_read)]
        listed = rows[rows[:, 1] == Detail.CYCLE_CITY, 2:4].astype(int)
        found = [Counter(), Counter()]
        for number in set(listed[:, 0]):
            ring = listed[listed[:, 0] == number, 1]
            for side, heads in enumerate((ring[1::2], np.roll(ring[1::2], 1))):
                pairs = zip(ring[::2], heads, strict=True)
                found[side].update(p if cities.directed else tuple(sorted(p)) for p in pairs)
        a, b = (edges(parent.genes, cities.directed) for parent in event.parents)
        assert found == [Counter(a - b), Counter(b - a)]


def test_the_default_finds_the_shortest_tour_of_one_way_roads(tmp_path):
    setup = engine.load({"seed": 1, "problem": {"name": "tsp", **matrix_file(tmp_path, 40, 2)}})
    assert engine.run(setup).summary["best_fitness"] == setup.problem.optimum


def test_a_first_tour_is_near_enough_that_two_opt_has_little_to_do():
    def evaluations(start):
        changes = {"population.size": 2, "initialisation.name": start, "stop.generations": 0}
        setup = engine.load({"seed": 1, "problem": {"name": "tsp", "cities": 1000}}, changes)
        return engine.run(setup).summary["evaluations"]

    assert 2 * evaluations("near-neighbour") < evaluations("random")


def test_each_row_has_one_turn_and_each_child_meets_the_parent_that_it_began_as():
    changes = {"population.size": 10, "mutation.probability": 0.0}
    setup = engine.load({"seed": 1, "problem": {"name": "tsp", "cities": 200}}, changes)
    events = Playback(engine.Simulation(setup).trace()).events
    chosen = [event.winner.row for event in events if event.kind == "choice"]
    met = [event.parent.row for event in events if event.kind == "duel"]
    assert sorted(chosen) == [*range(10)] != chosen
    assert len(met) > 5 and met == [row for row in chosen if row in met]


def test_a_file_of_format_1_keeps_the_stages_that_tours_had_then():
    setup = engine.load({"format": 1, "problem": {"name": "tsp"}})
    keys = "initialisation.name", "selection.name", "crossover.name", "replacement.name"
    assert [setup[key] for key in keys] == ["random", "tournament", "pmx", "best"]
    assert (setup["population.size"], setup["mutation.probability"]) == (48, 0.4)
    assert (setup["extinction.generations"], setup["local_search.counted"]) == (50, False)
