from itertools import combinations, permutations

import pytest

from tests.engine.problems.evaluating import build, fitness


@pytest.mark.parametrize(("size", "best_boards"), [(1, 1), (2, 2), (3, 4), (4, 2), (6, 4)])
def test_every_board_scores_its_attacking_pairs(size, best_boards):
    boards = list(permutations(range(size)))
    expected = [
        sum(abs(rows[a] - rows[b]) == b - a for a, b in combinations(range(size), 2))
        for rows in boards
    ]
    assert fitness({"name": "n-queens", "size": size}, boards).tolist() == expected
    assert build("n-queens", size=size).optimum == min(expected)
    assert expected.count(min(expected)) == best_boards
