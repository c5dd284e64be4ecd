import pytest

import engine
from engine.teaching.sandbox import paper, steps
from engine.teaching.sandbox.state import SandboxState
from engine.teaching.sandbox.undo_stack import UndoStack


def rows(state):
    genotypes = map(state.genotype, range(state.support))
    return list(zip(state.copies.tolist(), genotypes, state.fitness.tolist(), strict=True))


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
    operation = act(paper.example_state(), argument)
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
        act(paper.example_state(), argument)


def test_it_can_be_emptied_and_filled_again():
    state = paper.example_state()
    for _ in range(8):
        state = steps.remove(state, 0).result
    assert rows(state) == []
    assert rows(steps.insert(state, "00000111").result) == [(1, "00000111", 3)]


def test_a_simple_population_is_grouped_and_starts_a_run():
    simulation = engine.Simulation(engine.load("sga-knapsack"))
    simulation.step(40)
    state = SandboxState.of(simulation.snapshot())
    assert state.support == simulation.snapshot().distinct_genotypes < state.individuals == 128
    started = engine.Simulation(state.as_setup()).checkpoint().population
    assert started == state.rows.regrouped(merging=False)


def test_a_new_operation_replaces_what_was_undone():
    first, second, third, *_ = paper.tables_1_to_5()
    history = UndoStack(first)
    history.add(second, third)
    history.back()
    assert history.step is first.steps[-1]
    history.add(third)
    assert history.operations == [first, third]


def test_rows_keep_their_columns_and_new_ones_start():
    tables = {"problem": {"name": "sphere"}, "mutation": {"name": "self-adaptive"}, "seed": 1}
    simulation = engine.Simulation(engine.load(tables, {"population.kind": "multiset"}))
    simulation.step(5)
    state = SandboxState.of(simulation.snapshot())
    sizes = state.rows.columns["step_size"][:, 0].tolist()
    assert len(set(sizes)) > 1
    zeros = " ".join("0" * state.setup.problem.encoding.length)
    for _ in range(state.copies[0]):
        state = state.removed(0)
    state = state.inserted(zeros)[0].rescaled(2.0)
    assert state.rows.columns["step_size"][:, 0].tolist() == [*sizes[1:], 0.1]
    assert state.emptied().inserted(zeros)[0].rows.columns["step_size"].tolist() == [[0.1]]
    started = engine.Simulation(state.as_setup()).checkpoint().population
    assert set(started.columns["step_size"][:, 0]) == {0.1}
