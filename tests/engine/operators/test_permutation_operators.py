import numpy as np
import pytest

from engine.operators import permutation_crossover, permutation_mutation
from tests.engine.operators.rig import assert_rate, crossed, mutated, run_of, scripted


def queens(size):
    return {"name": "n-queens", "size": size}


def changed(operator, *parents, **draws):
    """Genes are written as the digits from 1, as in the textbooks."""
    genes = [np.array([int(digit) - 1 for digit in parent]) for parent in parents]
    operator(*genes, scripted(**draws))
    return ["".join(str(gene + 1) for gene in child) for child in genes]


def edges(tour):
    return {frozenset(pair) for pair in zip(tour, np.roll(tour, 1), strict=True)}


def test_scripted_order_crossover():
    children = changed(permutation_crossover.order, "123456789", "452187693", below=[3, 6])
    assert children == ["218456793", "345187692"]


def test_scripted_pmx():
    children = changed(permutation_crossover.pmx, "123456789", "452187693", below=[3, 6])
    assert children == ["423187659", "182456793"]


def test_pmx_follows_a_chain_of_pairs():
    children = changed(permutation_crossover.pmx, "123456789", "937826514", below=[3, 6])
    assert children == ["173826549", "932456718"]


def test_cycle_crossover_swaps_alternate_cycles():
    children = changed(permutation_crossover.cycle, "123456789", "937826514")
    assert children == ["137426589", "923856714"]


def test_scripted_edge_recombination():
    # From 1 the shared edge leads to 2. Of its neighbours, 3 has fewer left than 5 and goes first.
    # After the shared edge to 4, 5 and 6 tie, and the scripted luck favours the second parent's 6.
    draws = {"word": [2**30 - 1] * 12, "below": [0] * 12}
    first, _ = changed(permutation_crossover.edge_recombination, "1234567", "1257346", **draws)
    assert first == "1234657"


def test_edge_recombination_inherits_nearly_every_edge():
    rng = np.random.default_rng(1)
    parents = [rng.permutation(40), rng.permutation(40)]
    run = run_of(queens(40), 200, crossover={"name": "edge-recombination", "probability": 1.0})
    children = crossed(run, parents, [0, 1] * 100)
    known = edges(parents[0]) | edges(parents[1])
    assert np.mean([len(edges(child) - known) for child in children]) < 0.06 * 40
    assert len({child.tobytes() for child in children}) > 150


def test_edge_recombination_of_one_ring_gives_that_ring():
    ring = np.random.default_rng(2).permutation(40)
    run = run_of(queens(40), crossover={"name": "edge-recombination", "probability": 1.0})
    children = crossed(run, [ring, np.roll(ring, 7)[::-1]], [0, 1] * 8)
    assert all(edges(child) == edges(ring) for child in children)


@pytest.mark.parametrize(
    ("operator", "below", "child"),
    [
        (permutation_mutation.swap, [1, 3], "153426"),
        (permutation_mutation.insertion, [1, 3], "134526"),
        (permutation_mutation.insertion, [4, 1], "152346"),
        (permutation_mutation.inversion, [4, 1], "154326"),
        (permutation_mutation.any_move, [0, 1, 3], "153426"),
        (permutation_mutation.any_move, [1, 1, 3], "134526"),
        (permutation_mutation.any_move, [2, 1, 3], "154326"),
    ],
)
def test_scripted_mutations(operator, below, child):
    assert changed(operator, "123456", below=below) == [child]


def test_every_swap_is_equally_likely():
    run = run_of(queens(5), offspring=10_000, mutation={"name": "swap"})
    _, counts = np.unique(mutated(run, range(5), 10_000), axis=0, return_counts=True)
    assert len(counts) == 10
    assert_rate(counts / 10_000, 0.1, 10_000)


def test_the_permutation_wave_tosses_a_coin_for_each_gene():
    run = run_of(queens(30), mutation={"name": "permutation-wave"})
    touched = []
    for _ in range(2000):
        mutated(run, range(30), 4)
        touched.append(np.isnan(run.brood.score[:4]))
    rates = np.minimum(1, 1 / 30 + ((1 - np.cos(np.arange(4))) / 2) ** 3)
    assert_rate(np.mean(touched, axis=0), 1 - (1 - rates) ** 30, 2000)
