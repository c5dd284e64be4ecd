from itertools import takewhile

import numpy as np
import pytest

import engine
from engine.problems.instances import generator
from tests.engine.problems.evaluating import all_bit_strings, build, fitness, holding


def chunks(bits, size):
    return [bits[start : start + size] for start in range(0, len(bits) - size + 1, size)]


def trap(bits, size):
    return sum(size if all(block) else size - 1 - sum(block) for block in chunks(bits, size))


def hiff(bits):
    half = len(bits) // 2
    below = hiff(bits[:half]) + hiff(bits[half:]) if half else 0
    return below + len(bits) * (len(set(bits)) == 1)


def r2(bits, sizes):
    return sum(size * all(block) for size in sizes for block in chunks(bits, size))


def shuffled_trap(bits):
    return trap([bits[position] for position in generator(1).permutation(75)], 5)


def jump(bits, gap):
    ones = sum(bits)
    return gap + ones if ones <= len(bits) - gap or all(bits) else len(bits) - ones


@pytest.mark.parametrize(
    ("problem", "definition"),
    [
        ({"name": "leading-ones", "length": 130}, lambda b: len(list(takewhile(bool, b)))),
        ({"name": "leading-ones", "length": 64}, lambda b: len(list(takewhile(bool, b)))),
        ({"name": "jump", "length": 70, "gap": 4}, lambda b: jump(b, 4)),
        ({"name": "two-max", "length": 70}, lambda b: max(sum(b), 70 - sum(b))),
        ({"name": "trap"}, lambda b: trap(b, 4)),
        ({"name": "trap", "blocks": 30, "block_size": 5}, lambda b: trap(b, 5)),
        ({"name": "trap", "blocks": 2, "block_size": 64}, lambda b: trap(b, 64)),
        ({"name": "shuffled-trap", "blocks": 15}, shuffled_trap),
        ({"name": "hiff", "levels": 8}, hiff),
        ({"name": "hiff", "levels": 4}, hiff),
        ({"name": "hiff", "levels": 0}, hiff),
        ({"name": "royal-road-r2"}, lambda b: r2(b, (8, 16, 32))),
        ({"name": "royal-road-r2", "blocks": 7, "block_size": 20}, lambda b: r2(b, (20, 40, 80))),
        ({"name": "royal-road-r2", "blocks": 1}, lambda b: r2(b, (8,))),
    ],
)
def test_fitness_and_optimum_follow_the_definition(problem, definition):
    built = build(**problem)
    densities = np.repeat([0, 0.02, 0.5, 0.9, 0.97, 0.99, 1], 12)[:, np.newaxis]
    draws = np.random.default_rng(1).random((len(densities), built.encoding.length))
    genotypes = (draws < densities).astype(int)
    expected = [definition(bits) for bits in genotypes.tolist()]
    assert fitness(problem, genotypes).tolist() == expected
    assert built.optimum == max(expected)


def test_two_max_counts_each_peak_once():
    def peaks(*genotypes):
        return holding({"name": "two-max", "length": 3}, genotypes).summary["peaks_found"]

    assert peaks([0, 1, 1], [0, 0, 1]) == 0
    assert peaks([1, 1, 1], [1, 1, 1], [0, 0, 1]) == 1
    assert peaks([1, 1, 1], [0, 0, 0]) == 2


@pytest.mark.parametrize("neighbours", ["adjacent", "random"])
@pytest.mark.parametrize("k", [0, 3, 8])
def test_nk_optimum_is_the_best_of_all_genotypes(neighbours, k):
    problem = {"name": "nk", "length": 9, "k": k, "neighbours": neighbours}
    built, genotypes = build(**problem), all_bit_strings(9)
    inputs, tables = built.data
    assert all(len(set(row)) == k + 1 and row[0] == gene for gene, row in enumerate(inputs))
    patterns = genotypes[:, inputs] @ 2 ** np.arange(k, -1, -1)
    values = fitness(problem, genotypes)
    assert values == pytest.approx(tables[np.arange(9), patterns].mean(axis=1))
    assert built.optimum == pytest.approx(values.max(), abs=1e-13)


def test_nk_instances_never_change():
    assert build("nk").optimum == pytest.approx(0.8028844543326583, abs=1e-13)
    assert build("nk", instance=2).optimum != build("nk").optimum
    assert build("nk", neighbours="random").optimum is None


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ({"name": "nk", "length": 4, "k": 4}, "below the length"),
        ({"name": "nk", "length": 5000, "k": 19}, "the limit is"),
        ({"name": "jump", "length": 3, "gap": 4}, "at most the length"),
    ],
)
def test_impossible_sizes_are_refused(problem, message):
    with pytest.raises(engine.InputError, match=message):
        build(**problem)
