"""State that a component declares, and columns that rows carry."""

import numpy as np
import pytest

import engine

ADAPTIVE = {
    "seed": 1,
    "problem": {"name": "sphere"},
    "breeding": {"name": "mating"},
    "crossover": {"probability": 0},
    "mutation": {"name": "self-adaptive"},
    "replacement": {"name": "best"},
    "extinction": {"name": "lost-patience"},
    "stop": {"generations": 200},
}


@pytest.mark.parametrize("kind", ["multiset", "simple"])
def test_step_sizes_are_inherited_and_shrink_with_the_distance_to_the_optimum(kind):
    setup = engine.load(ADAPTIVE, {"population.kind": kind})
    first = engine.Simulation(setup).checkpoint().population.columns["step_size"]
    assert first.shape == (48, 1) and (first == 0.1).all()
    result = engine.run(setup)
    steps = result.final.state.population.columns["step_size"]
    assert result.summary["best_fitness"] < 1e-8 and steps.max() < 1e-4
    assert len(np.unique(steps)) > 10


def test_state_and_columns_are_saved_and_rewound_by_name(tmp_path):
    setup = engine.load(ADAPTIVE)
    engine.run(setup).save(tmp_path / "run.muga")
    timeline = engine.Timeline(engine.load(tmp_path / "run.muga"))
    timeline.seek(20)
    then = timeline.snapshot().state
    assert then == engine.run(setup.changed({"stop.generations": 20})).final.state
    assert then.memory["extinction.lost-patience.record"] == then.population.score.max()


def test_an_extinction_resets_state_and_gives_newcomers_the_starting_values():
    timeline = engine.Timeline(engine.load(ADAPTIVE))
    timeline.reach(20)
    timeline.extinguish()
    state = timeline.snapshot().state
    assert (state.population.columns["step_size"] == 0.1).all()
    assert (state.archive.columns["step_size"] != 0.1).all()
    assert state.memory["extinction.lost-patience.climb"] == 0


def test_edits_keep_the_columns_of_other_rows():
    timeline = engine.Timeline(engine.load(ADAPTIVE))
    timeline.reach(10)
    before = timeline.snapshot().state.population.columns["step_size"].ravel().tolist()
    engine.edits.remove(timeline, [0])
    engine.edits.insert(timeline, [1.0] * 10)
    after = timeline.snapshot().state.population.columns["step_size"].ravel().tolist()
    assert after == [*before[1:], 0.1]


def test_another_operator_starts_with_its_own_state_and_columns():
    timeline = engine.Timeline(engine.load(ADAPTIVE))
    timeline.reach(10)
    changes = {"mutation.name": "gaussian", "extinction.name": "stagnation"}
    timeline.edit(setup=timeline.setup.changed(changes))
    state = timeline.snapshot().state
    assert not state.population.columns
    assert {name: values.tolist() for name, values in state.memory.items()} == {
        "extinction.stagnation.last_best": [0],
        "extinction.stagnation.streak": [0],
    }
