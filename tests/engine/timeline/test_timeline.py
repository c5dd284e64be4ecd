import numpy as np
import pytest

import engine
from engine.simulation.history import History
from engine.timeline import timeline as timeline_module
from engine.timeline.branches import spare_bytes
from engine.timeline.timeline import NotReplayable, Timeline
from tests.setups import EVERY_OPERATOR


def advance(timeline, generations):
    goal = timeline.generation + generations
    while timeline.generation < goal:
        timeline.advance(goal - timeline.generation)


def state_at(setup, generation):
    simulation = engine.Simulation(setup)
    simulation.step(generation)
    return simulation.checkpoint()


def test_seeking_equals_having_stopped_there():
    timeline = Timeline(engine.load("mga-knapsack"))
    advance(timeline, 2000)
    for generation in (1500, 0, 7, 2000, 1999):
        timeline.seek(generation)
        assert timeline.snapshot().state == state_at(timeline.setup, generation)
    with pytest.raises(engine.InputError, match="0 to 2,000"):
        timeline.seek(2001)


def test_an_edit_in_the_past_keeps_both_futures_and_replays():
    setup = engine.load("mga-knapsack")
    timeline = Timeline(setup)
    advance(timeline, 50)
    timeline.seek(20)
    timeline.edit("simple", setup.changed({"population.kind": "simple"}))
    advance(timeline, 10)
    timeline.extinguish()
    advance(timeline, 10)
    ending = timeline.snapshot().state
    assert [branch.end for branch in timeline.branches] == [50, 40]
    timeline.seek(5)
    advance(timeline, 35)
    assert timeline.snapshot().state == ending
    timeline.seek(50, timeline.branches[0])
    assert timeline.snapshot().state == state_at(setup, 50)


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_rewinding_equals_having_stopped_there_for_every_operator(document):
    setup = engine.load(document)
    timeline = Timeline(setup)
    timeline.reach(11)
    timeline.reach(30)
    for generation in (23, 4, 0, 11, 30):
        timeline.seek(generation)
        assert timeline.snapshot().state == state_at(setup, generation)


def test_a_change_of_stop_rules_in_the_past_makes_no_branch():
    timeline = Timeline(engine.load("mga-knapsack", {"stop.generations": 20}))
    advance(timeline, 20)
    timeline.seek(5)
    timeline.edit(setup=timeline.setup.changed({"stop.generations": 25}))
    while timeline.advance():
        pass
    assert [(branch.end, len(branch.segments)) for branch in timeline.branches] == [(25, 1)]


def test_stepping_around_an_edit_recovers_the_unedited_run():
    setup = engine.load("mga-knapsack")
    timeline = Timeline(setup)
    timeline.reach(10)
    timeline.extinguish()
    timeline.reach(15)
    edited = timeline.snapshot().state
    timeline.step_around_edit()
    timeline.reach(20)
    assert timeline.snapshot().state == state_at(setup, 20)
    timeline.remove(timeline.branch)
    assert (timeline.snapshot().state, len(timeline.branches)) == (edited, 1)
    assert timeline.branch.joined_history()[0].tolist() == list(range(15))
    with pytest.raises(engine.InputError, match="only branch"):
        timeline.remove(timeline.branch)


def test_memory_stays_bounded_across_branches_and_seeking_stays_exact(monkeypatch):
    monkeypatch.setattr(timeline_module, "MAX_HISTORY_ROWS", 200)
    setup = engine.load("mga-knapsack")
    timeline = Timeline(setup, budget=60_000)
    for branch in range(3):
        if branch:
            timeline.seek(branch)
            timeline.extinguish()
        for generation in range(10, 600, 10):
            timeline.reach(generation)
            segments = {segment for each in timeline.branches for segment in each.segments}
            assert spare_bytes(segments) <= 70_000
            assert sum(len(segment.history) for segment in segments) <= 300
    timeline.seek(333, timeline.branches[0])
    assert timeline.snapshot().state == state_at(setup, 333)


def test_a_full_history_thins_but_keeps_its_first_row_and_those_handed_out():
    history = History(limit=10)
    rows = np.outer(np.arange(7.0, 107), np.ones(len(history.table)))
    history.extend(rows[:8])
    handed_out = history.table
    history.extend(rows)
    assert history.table[0].tolist() == [7, 16, 32, 48, 64, 80, 96]
    np.testing.assert_array_equal(handed_out, rows[:8].T)


def test_a_plug_in_that_does_not_repeat_itself_never_shows_an_invented_past():
    outside = np.random.default_rng(1)

    @engine.mutation(engine.Bits)
    def wayward(genes, rng):
        return outside.integers(2, size=len(genes))

    timeline = Timeline(engine.load("mga-royal-road", {"mutation.name": "wayward"}))
    timeline.advance(1)
    timeline.simulation.seconds -= 1000  # so that no checkpoint falls due
    advance(timeline, 5)
    timeline.seek(5)
    assert timeline.generation == 6 and "cannot be replayed" in timeline.notice
    with pytest.raises(NotReplayable):
        timeline.reach(4)
