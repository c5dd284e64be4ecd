"""The debugger and the playback with integers, newer stages, declarations and exact budgets."""

import numpy as np
import pytest

import engine
from engine.core.trace import Stage
from engine.debugging import edits
from engine.debugging.ancestry import ancestry
from engine.debugging.breeding import Cause
from engine.debugging.declared import columns_of, state_of
from engine.debugging.over_time import outcomes, survey
from engine.playback import Playback, stages
from engine.playback.handout import handout
from engine.playback.tracing import next_generation
from engine.simulation.schema import Schema
from tests.setups import small

MASTERMIND = {"name": "mastermind", "length": 12}
RANDOM_SEARCH = {"breeding": {"name": "random-search"}}
CLIMBING = {"local_search": {"name": "hill-climbing", "steps": 3}}
DECLARING = {
    "breeding": {"name": "mating"},
    "mutation": {"name": "self-adaptive"},
    "replacement": {"name": "best"},
    "extinction": {"name": "stagnation"},
}


def timeline_at(generation, problem, **tables):
    timeline = engine.Timeline(engine.load(small(problem, **tables)))
    timeline.reach(generation)
    return timeline


def ancestries(timeline):
    rows = range(len(timeline.snapshot().copies))
    return [ancestry(timeline.past(), timeline.generation, row, births=500) for row in rows]


def test_a_schema_of_integers_takes_ranges_and_refuses_values_out_of_bounds():
    encoding = engine.Integers(3, -5, 5)
    rows = np.array([[-3, 2, 0], [-1, 2, 5], [0, 2, 0], [-2, 1, 0]])
    assert Schema.parse("-3..-1 2 *", encoding).matches(rows).tolist() == [True, True, False, False]
    for text, cause in (("6 *", "outside -5 to 5"), ("1.5 *", "not a whole number")):
        with pytest.raises(engine.InputError, match=cause):
            Schema.parse(text, encoding)


def test_a_breakpoint_on_a_range_of_integers_fires_when_the_last_match_goes():
    timeline = timeline_at(0, MASTERMIND, replacement={"name": "best"})
    final = timeline_at(200, MASTERMIND, replacement={"name": "best"}).snapshot().genes
    place = int(np.ptp(final, axis=0).argmin())
    low, high = (0, 1) if final[0, place] > 1 else (2, 3)
    timeline.breakpoints = [engine.Breakpoint("leaves", schema=f"{'* ' * place}{low}..{high} *")]
    while not timeline.hits and timeline.generation < 200:
        timeline.advance(200 - timeline.generation)
    held = []
    for generation in (timeline.generation - 1, timeline.generation):
        timeline.seek(generation)
        held.append(np.isin(timeline.snapshot().genes[:, place], (low, high)).any())
    assert held == [True, False]


def test_each_integer_is_credited_to_an_ancestor_that_has_it():
    for tree in ancestries(timeline_at(10, MASTERMIND, **CLIMBING))[:4]:
        for position, place in enumerate(tree.origin_of_gene):
            assert tree.origins[place].ancestor.genes[position] == tree.ancestors[0].genes[position]


@pytest.mark.parametrize(
    ("tables", "expected"),
    [(RANDOM_SEARCH, set()), (RANDOM_SEARCH | CLIMBING, {Cause.LOCAL_SEARCH})],
)
def test_random_search_and_local_search_are_the_causes_of_their_genes(tables, expected):
    trees = ancestries(timeline_at(10, MASTERMIND, **tables))
    causes = {origin.cause for tree in trees for origin in tree.origins}
    assert causes - {Cause.FOUNDER} == {Cause.BREEDING, *expected}
    assert all(len(tree.ancestors) == 1 for tree in trees)


def test_the_new_edges_of_two_opt_are_counted_and_are_not_called_repair():
    stages = {"crossover": {"name": "order"}, "local_search": {"name": "two-opt"}}
    timeline = timeline_at(0, {"name": "tsp", "cities": 40}, **stages)

    def edges(tour):
        return {frozenset(pair) for pair in zip(tour, np.roll(tour, 1), strict=True)}

    searches = [e for e in next_generation(timeline).events if e.kind == "improvement"]
    new = [len(edges(each.after.genes) - edges(each.before.genes)) for each in searches]
    assert new and [len(each.positions) for each in searches] == new
    assert f"changes {new[0]} edges of" in searches[0].text
    timeline.reach(1)
    counts = outcomes(timeline.past(), 0, 1).counts
    assert (counts["local search"].sum(), counts["repair"].sum()) == (np.count_nonzero(new), 0)


def test_a_child_with_no_parent_is_compared_with_the_best_row():
    timeline = timeline_at(5, MASTERMIND, **RANDOM_SEARCH)
    best = timeline.snapshot().state.population.score.max()
    scores = np.array(
        [e.entry.score for e in next_generation(timeline).events if e.kind == "evaluation"]
    )
    timeline.reach(6)
    expected = [(scores > best).sum(), (scores == best).sum(), (scores < best).sum(), 0]
    assert outcomes(timeline.past(), 5, 6).counts["all children"][:, 0].tolist() == expected


def test_an_evaluation_that_local_search_paid_for_is_not_called_saved():
    playback = next_generation(timeline_at(0, MASTERMIND, **RANDOM_SEARCH, **CLIMBING))
    *events, summary = playback.matching(Stage.EVALUATION)
    texts = [event.text for event in events if event.kind == "saved"]
    assert len(texts) == 11 and not any("saves" in text for text in texts)
    assert "Local search had evaluated 11 already. No evaluation was saved." in summary.text


def test_a_stage_with_no_presentation_plays_plainly(monkeypatch):
    recording = timeline_at(0, MASTERMIND, **CLIMBING).trace()
    titles = [event.title for event in Playback(recording).events]
    for stage in (Stage.LOCAL_SEARCH, Stage.REPLACEMENT):
        monkeypatch.delitem(stages.PRESENTATIONS, stage)
    playback = Playback(recording)
    assert [event.title for event in playback.events] == titles
    events = playback.matching(Stage.LOCAL_SEARCH)
    assert events[-1].text == f"Local search took {len(events) - 2} steps."
    assert "local_search(children)" in handout(playback)


def test_declared_values_are_listed_and_sampled_over_time():
    timeline = timeline_at(6, {"name": "sphere"}, **DECLARING)
    now = timeline.snapshot()
    rows = now.state.population
    streak, (step,) = state_of(now)[1], columns_of(now, 3)
    assert streak[:2] == ("extinction stagnation", "streak") and "generations" in streak.help
    assert step.values == rows.columns["step_size"][3]
    timeline.reach(7)
    timeline.edit(setup=timeline.setup.changed({"mutation.name": "gaussian"}))
    curves = survey(timeline.past(), 0, 7).declared()
    assert curves["extinction.stagnation.streak"][6] == streak.values[0]
    mean = np.repeat(rows.columns["step_size"], rows.copies).mean()
    assert curves["mean step_size"][6] == pytest.approx(mean)
    assert np.isnan(curves["mean step_size"][7])


def ended_on(budget):
    timeline = timeline_at(0, MASTERMIND, stop={"evaluations": budget})
    while timeline.advance():
        pass
    assert timeline.snapshot().findings.evaluations == budget
    return timeline


@pytest.mark.parametrize("budget", [5, 40])
def test_a_run_that_ended_on_its_budget_is_traced_stepped_and_rewound(budget):
    timeline, whole = ended_on(budget), timeline_at(6, MASTERMIND)
    ending = timeline.snapshot()
    traced = next_generation(timeline).recording.after
    assert timeline.snapshot().summary == ending.summary
    timeline.reach(6)
    assert timeline.snapshot().state == whole.snapshot().state
    births = [[tree.birth.moment for tree in ancestries(each)] for each in (timeline, whole)]
    assert births[0] == births[1]
    timeline.seek(ending.generation)
    assert next_generation(timeline).recording.after == traced
    assert timeline.snapshot().state == ending.state
    assert outcomes(timeline.past(), 0, 6).counts["all children"].sum() == 6 * 11


@pytest.mark.parametrize("budget", [5, 40])
def test_an_edit_after_the_budget_ended_is_counted_and_lasts(budget):
    timeline = ended_on(budget)
    solved = engine.run(engine.load(small(MASTERMIND, stop={"optimum": True}))).summary
    edits.insert(timeline, solved["best_genotype"])
    summary = timeline.snapshot().summary
    assert (summary["evaluations"], summary["best_fitness"]) == (budget + 1, solved["best_fitness"])
    timeline.reach(timeline.generation + 1)
    assert timeline.snapshot().fitness.max() == solved["best_fitness"]


@pytest.mark.parametrize("kind", ["simple", "multiset"])
def test_rounds_of_rejection_play_with_random_search_and_local_search(kind):
    problem = {"name": "knapsack", "constraint": "reject"}
    timeline = timeline_at(1, problem, population={"kind": kind}, **RANDOM_SEARCH, **CLIMBING)
    playback = next_generation(timeline)
    page = handout(playback)
    assert "Breeding, round 2" in page and "empty places, so more are bred" in page
    timeline.reach(2)
    assert outcomes(timeline.past(), 1, 2).counts["all children"].sum() == 11
