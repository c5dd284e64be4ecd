import pytest

import engine
from engine.debugging import edits
from engine.timeline.timeline import Timeline


def timeline_of(kind, *first):
    population = {"kind": kind, "size": len(first), "first": first}
    problem = {"name": "onemax", "length": 4}
    return Timeline(engine.load({"seed": 1, "problem": problem, "population": population}))


def rows(timeline):
    now = timeline.snapshot()
    texts = map(now.problem.encoding.text, now.genes)
    return list(zip(now.copies.tolist(), texts, now.fitness.tolist(), strict=True))


def test_a_multiset_merges_and_only_a_new_genotype_is_evaluated():
    timeline = timeline_of("multiset", "0000", "0011", "0111")
    edits.insert(timeline, "0011", 2)
    edits.insert(timeline, "1111")
    edits.rewrite(timeline, 0, "0111")
    assert rows(timeline) == [(2, "0111", 3), (3, "0011", 2), (1, "1111", 4)]
    summary = timeline.snapshot().summary
    assert (summary["evaluations"], summary["best_fitness"]) == (4, 4)
    edits.remove(timeline, [0, 2])
    assert rows(timeline) == [(3, "0011", 2)]


def test_a_simple_population_gets_a_row_for_each_copy():
    timeline = timeline_of("simple", "0000", "0011")
    edits.insert(timeline, "0011", 2)
    assert rows(timeline) == [(1, "0000", 0)] + 3 * [(1, "0011", 2)]


@pytest.mark.parametrize("preset", ["mga-royal-road", "sga-royal-road"])
def test_edits_replay_and_leave_the_old_future_alone(preset):
    timeline = Timeline(engine.load(preset))
    timeline.reach(30)
    old_ending = timeline.snapshot().state
    timeline.seek(10)
    edits.insert(timeline, "1" * 32 + "0" * 32, 500)
    timeline.reach(15)
    edits.remove(timeline, range(1, len(timeline.snapshot().genes)))
    timeline.reach(25)
    new_ending = timeline.snapshot().state
    timeline.seek(0)
    while timeline.generation < 25:
        timeline.advance(25 - timeline.generation)
    assert timeline.snapshot().state == new_ending
    timeline.seek(30, timeline.branches[0])
    assert timeline.snapshot().state == old_ending


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda timeline: edits.insert(timeline, "101"), "3 genes, not 50"),
        (lambda timeline: edits.insert(timeline, "0" * 50, 0), "from 1 to"),
        (lambda timeline: edits.insert(timeline, "1" * 50), "breaks a constraint"),
        (lambda timeline: edits.rewrite(timeline, 128, "0" * 50), "rows 0 to 127"),
        (lambda timeline: edits.remove(timeline, range(128)), "at least one row"),
    ],
)
def test_a_refused_edit_changes_nothing(edit, message):
    timeline = Timeline(engine.load("mga-knapsack", {"problem.constraint": "repair"}))
    before = timeline.snapshot().state
    with pytest.raises(engine.InputError, match=message):
        edit(timeline)
    assert timeline.snapshot().state == before and len(timeline.branch.segments) == 1
