import pytest

import engine
from engine.teaching.sandbox import paper, steps
from engine.teaching.sandbox.state import SandboxState
from engine.teaching.sandbox.undo_stack import UndoStack


def rows(board):
    genotypes = map(board.genotype, range(board.support))
    return list(zip(board.copies.tolist(), genotypes, board.fitness.tolist(), strict=True))


def test_the_tour_passes_through_the_papers_tables():
    tour = paper.tables_1_to_5()
    assert tour[0].result.first_indexes.tolist() == [0, 3, 5, 7]
    assert rows(tour[2].result) == [
        (4, "11111110", 7),
        (2, "11110000", 4),
        (2, "00001110", 3),
        (1, "00000010", 1),
        (1, "00000000", 0),
    ]
    assert rows(tour[4].result) == [
        (4, "11111110", 7),
        (2, "11110000", 4),
        (1, "00001110", 3),
        (1, "00000000", 0),
    ]


@pytest.mark.parametrize(
    ("act", "argument", "said", "answer"),
    [
        (steps.insert, "11111110", "copies go from 3 to 4", "4 rows, 9 individuals"),
        (steps.insert, "10101010", "takes index 8", "5 rows, 9 individuals"),
        (steps.remove, 1, "shift down by one", "4 rows, 7 individuals"),
        (steps.remove, 7, "the row goes", "3 rows, 7 individuals"),
        (steps.remove_copy, "11110000", "index 4", "4 rows, 7 individuals"),
        (steps.search, 5, "holds indexes 5 to 6", "00001110"),
        (steps.rescale, 1.5, "2 ÷ 1.5 = 1.33, which gives 2", "7"),
    ],
)
def test_operations_are_told_with_their_real_numbers(act, argument, said, answer):
    operation = act(paper.example_board(), argument)
    assert any(said in step.sentence for step in operation.steps)
    assert operation.question.answer == answer
    assert answer in operation.question.options
    assert len(set(operation.question.options)) == len(operation.question.options) > 1


@pytest.mark.parametrize(
    ("act", "argument", "cause"),
    [
        (steps.insert, "111", "3 genes, not 8"),
        (steps.remove, 8, "indexes 0 to 7"),
        (steps.remove_copy, "10101010", "No row has"),
        (steps.rescale, 0.5, "from 1 to"),
    ],
)
def test_bad_input_names_its_cause(act, argument, cause):
    with pytest.raises(engine.InputError, match=cause):
        act(paper.example_board(), argument)


def test_it_can_be_emptied_and_filled_again():
    board = paper.example_board()
    for _ in range(8):
        board = steps.remove(board, 0).result
    assert rows(board) == []
    assert rows(steps.insert(board, "00000111").result) == [(1, "00000111", 3)]


def test_a_simple_population_is_grouped_and_starts_a_run():
    simulation = engine.Simulation(engine.load("sga-knapsack"))
    simulation.step(40)
    board = SandboxState.of(simulation.snapshot())
    assert board.support == simulation.snapshot().distinct_genotypes < board.individuals == 128
    started = engine.Simulation(board.as_setup()).checkpoint().population
    assert started == board.rows.regrouped(merging=False)


def test_a_new_operation_replaces_what_was_undone():
    first, second, third, *_ = paper.tables_1_to_5()
    journal = UndoStack(first)
    journal.add(second, third)
    journal.back()
    assert journal.step is first.steps[-1]
    journal.add(third)
    assert journal.operations == [first, third]


def test_rows_keep_their_columns_and_new_ones_start():
    tables = {"problem": {"name": "sphere"}, "mutation": {"name": "self-adaptive"}, "seed": 1}
    simulation = engine.Simulation(engine.load(tables, {"population.kind": "multiset"}))
    simulation.step(5)
    board = SandboxState.of(simulation.snapshot())
    sizes = board.rows.columns["step_size"][:, 0].tolist()
    assert len(set(sizes)) > 1
    zeros = " ".join("0" * board.setup.problem.encoding.length)
    for _ in range(board.copies[0]):
        board = board.removed(0)
    board = board.inserted(zeros)[0].rescaled(2.0)
    assert board.rows.columns["step_size"][:, 0].tolist() == [*sizes[1:], 0.1]
    assert board.emptied().inserted(zeros)[0].rows.columns["step_size"].tolist() == [[0.1]]
    started = engine.Simulation(board.as_setup()).checkpoint().population
    assert set(started.columns["step_size"][:, 0]) == {0.1}
