from collections import Counter

import numpy as np
import pytest

import engine
from engine.compiler.kernels import call
from engine.compiler.native import compiled
from engine.core.ranking import nth_highest
from engine.playback import Playback
from engine.simulation import generation
from engine.simulation.distances import Distances
from tests.engine.operators.rig import assert_rate, fill, onemax, rows_of, run_of

NAMES = ["tournament", "generational", "best", "decimation", "restricted-tournament", "join"]


def replacing(name, size, offspring=None, kind="multiset", radius=0.0, **values):
    """A function from rows of parents and of children to the sorted rows that survive."""
    run = run_of(onemax(6), size, offspring, kind, radius, replacement={"name": name, **values})

    def survivors(parents, children):
        fill(run, run.population, parents)
        fill(run, run.offspring, children)
        compiled(generation.replace)(run)
        return sorted(rows_of(run, run.population), key=lambda row: row[1])

    return survivors


@pytest.mark.parametrize("name", ["tournament", "best", "restricted-tournament"])
@pytest.mark.parametrize(("ties", "winner"), [("child", "000001"), ("parent", "000000")])
def test_the_tie_rule(name, ties, winner):
    survivors = replacing(name, 1, ties=ties)([(1, "000000", 5)], [(1, "000001", 5)])
    assert survivors == [(1, winner, 5)]


def test_a_tournament_moves_one_copy_of_each_winner_until_there_are_enough_rows():
    survivors = replacing("tournament", 2)([(3, "000000", 9)], [(2, "000001", 1)])
    assert survivors == [(3, "000000", 9), (1, "000001", 1)]


@pytest.mark.parametrize("kind", ["multiset", "simple"])
@pytest.mark.parametrize(
    ("elites", "offspring", "scores"),
    [(0, 4, [1, 2, 3, 4]), (1, 4, [2, 3, 4, 8]), (3, 4, [4, 6, 7, 8]), (0, 1, [3, 6, 7, 8])],
)
def test_generational_replacement_keeps_elites_and_fills_spare_places(
    kind, elites, offspring, scores
):
    parents = [(1, f"{score:06b}", score) for score in (7, 5, 8, 6)]
    children = [(1, f"{score:06b}", score) for score in (3, 1, 4, 2)[:offspring]]
    survivors = replacing("generational", 4, offspring, kind, elites=elites)(parents, children)
    assert survivors == [(1, f"{score:06b}", score) for score in scores]


def test_the_best_rows_survive_with_the_copies_of_both_sides():
    parents, children = [(2, "000011", 3), (9, "000001", 1)], [(1, "000010", 2), (4, "000011", 3)]
    assert replacing("best", 2)(parents, children) == [(1, "000010", 2), (6, "000011", 3)]


def test_decimation_draws_a_rival_for_each_copy():
    # The middle row dies only when it meets the best alone: as its pivot, or as its one rival.
    survivors = replacing("decimation", 2)
    for best_copies, chance in ((1, 1 / 3), (2, 1 / 6)):
        parents, children = [(best_copies, "000011", 3), (1, "000010", 2)], [(1, "000001", 1)]
        outcomes = Counter(tuple(survivors(parents, children)) for _ in range(1500))
        assert {outcome[1] for outcome in outcomes} == {parents[0]}
        assert_rate(outcomes[children[0], parents[0]] / 1500, chance, 1500)


def test_a_child_challenges_only_its_nearest_parent():
    parents = [(3, "000000", 1), (2, "111111", 5)]
    survivors = replacing("restricted-tournament", 2, window=2)
    assert survivors(parents, [(1, "111110", 4)]) == parents
    assert survivors(parents, [(2, "111110", 6)]) == [parents[0], (2, "111110", 6)]
    assert survivors(parents, [(2, "000000", 1)]) == [(5, "000000", 1), parents[1]]


def test_a_small_window_misses_the_nearest_parent_as_often_as_expected():
    parents = [(1, "000000", 1), (1, "110000", 1), (1, "111111", 1)]
    survivors = replacing("restricted-tournament", 3, window=2)
    kept = [parents[0] in survivors(parents, [(1, "000001", 2)]) for _ in range(1500)]
    assert_rate(np.mean(kept), (2 / 3) ** 2, 1500)


@pytest.mark.parametrize(
    "problem",
    [
        onemax(70),
        {"name": "sphere"},
        {"name": "sphere", "encoding": "gray"},
        {"name": "n-queens"},
        {"name": "tsp", "cities": 12, "repair": "none"},
    ],
)
def test_a_window_is_measured_on_the_rows_that_were_drawn(problem):
    tables = {"problem": problem, "replacement": {"name": "restricted-tournament"}}
    run = engine.Simulation(engine.load({"seed": 1, **tables})).core
    call(run.measure_distances, run, run.population, 0, run.population)
    to_all, drawn = run.distances.copy(), [9, 0, 30, 9]
    run.shortlist[:4], run.sample_size = drawn, 4
    call(run.measure_distances, run, run.population, 0, run.population)
    assert run.distances[:4].tolist() == to_all[drawn].tolist()


def test_the_closest_pairs_join_and_the_fitter_takes_the_copies():
    parents = [(2, "000000", 1), (1, "111111", 9)]
    children = [(3, "000001", 2), (1, "111100", 8)]
    assert replacing("join", 3)(parents, children) == [(5, "000001", 2), children[1], parents[1]]
    assert replacing("join", 2)(parents, children) == [(5, "000001", 2), (2, "111111", 9)]


@pytest.mark.parametrize(
    "problem", [{"name": "mz1"}, {"name": "rastrigin", "dimensions": 2}, onemax(12)], ids=str
)
def test_in_a_large_population_too_it_is_the_closest_pair_that_joins(problem):
    changes = {"replacement.name": "join", "population.size": 300}
    setup = engine.load({"seed": 1, "algorithm": "mga", "problem": problem}, changes)
    events = Playback(engine.Simulation(setup).trace()).events
    joins = [(each.taker, each.giver) for each in events if each.kind == "absorption"]
    rows = [entry for pair in joins for entry in pair]
    genes = np.unique([entry.genes for entry in rows], axis=0)
    table = np.array([*map(Distances(setup.problem.encoding, genes).from_row, range(len(genes)))])
    np.fill_diagonal(table, np.inf)
    place = {bytes(each): row for row, each in enumerate(genes)}
    assert len(joins) > 100
    for taker, giver in ((place[bytes(a.genes)], place[bytes(b.genes)]) for a, b in joins):
        assert table[taker, giver] == table.min()
        table[giver] = table[:, giver] = np.inf


@pytest.mark.parametrize("pair", ["closest", "random"])
def test_joining_loses_neither_a_copy_nor_the_best(pair):
    rows = [(1 + code % 3, f"{code:06b}", code * 7 % 31) for code in range(0, 64, 4)]
    survivors = replacing("join", 3, 8, pair=pair)(rows[:8], rows[8:])
    assert len(survivors) == 3
    assert sum(row[0] for row in survivors) == sum(row[0] for row in rows)
    assert max(row[2] for row in survivors) == max(row[2] for row in rows)


@pytest.mark.parametrize("name", NAMES)
def test_within_the_radius_rows_merge_and_take_the_fitter_genotype(name):
    parents, children = [(1, "000000", 1), (1, "000001", 2)], [(1, "000000", 1), (1, "000001", 2)]
    ((copies, genotype, score),) = replacing(name, 2, radius=0.2)(parents, children)
    assert (genotype, score) == ("000001", 2)
    assert copies == (2 if name == "generational" else 4)


def test_rows_beyond_the_radius_stay_apart():
    rows = [(1, "000000", 1), (1, "000011", 2)]
    assert replacing("best", 2, radius=0.2)(rows[:1], rows[1:]) == rows


@pytest.mark.parametrize(
    ("rescaling", "before", "after"),
    [
        ({"name": "fixed"}, [1, 2, 3, 4, 9], [1, 2, 2, 3, 6]),
        ({"name": "fixed", "factor": 1.1}, [11], [10]),
        ({"name": "adaptive"}, [9, 4, 2, 1], [4, 2, 1, 1]),
        ({"name": "adaptive"}, [3, 1, 1, 1], [3, 1, 1, 1]),
    ],
)
def test_rescaling(rescaling, before, after):
    run = run_of(onemax(6), rescaling=rescaling)
    fill(run, run.population, [(copies, f"{row:06b}", 0) for row, copies in enumerate(before)])
    call(run.rescale, run)
    assert run.population.copies[: len(after)].tolist() == after
    assert run.population.individuals == sum(after)


def test_the_nth_highest_value_agrees_with_sorting():
    rng = np.random.default_rng(1)
    for count in range(1, 25):
        values = rng.integers(8, size=count).astype(float)
        found = [nth_highest(values.copy(), rank) for rank in range(count)]
        assert found == sorted(values, reverse=True)
