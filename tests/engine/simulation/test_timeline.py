import pytest

import engine
from engine.simulation.timeline import Timeline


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
