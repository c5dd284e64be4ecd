import random
from dataclasses import replace

import pytest

import engine
from engine.playback import Playback
from engine.playback.events.crossover import Mating
from engine.playback.events.selection import Tournament
from engine.playback.tables import Place
from tests.setups import EVERY_OPERATOR, small

SEEDS, GENERATIONS = 6, 4


def recordings(document, seeds=SEEDS):
    for seed in range(seeds):
        simulation = engine.Simulation(engine.load(document, {"seed": seed}))
        for _ in range(GENERATIONS):
            yield simulation.trace()


def state(playback):
    return [
        [
            (entry.genes.tobytes(), entry.copies, repr(entry.score))
            for entry in playback.table(place)
        ]
        for place in Place
    ]


def plain(rows):
    """Events show no declared columns."""
    return replace(rows, columns={})


def assert_leads_from_before_to_after(playback):
    before, after = playback.recording.before, playback.recording.after
    playback.seek(len(playback.events))
    assert playback.rows(Place.SURVIVORS) == plain(after.population)
    assert playback.rows(Place.ARCHIVE) == plain(after.archive)
    made = sum(event.kind == "evaluation" for event in playback.events)
    made += sum(getattr(event, "evaluations", 0) for event in playback.events)
    assert made == after.counters["evaluations"] - before.counters["evaluations"]
    playback.seek(0)
    assert playback.rows(Place.PARENTS) == plain(before.population)
    assert playback.rows(Place.ARCHIVE) == plain(before.archive)


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_a_traced_generation_is_the_untraced_one_and_its_events_lead_there(document):
    for recording in recordings(document):
        if recording.before.generation == 0:
            untraced = engine.Simulation(recording.setup)
        untraced.step()
        assert recording.after == untraced.checkpoint()
        assert_leads_from_before_to_after(Playback(recording))


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_stepping_back_and_jumping_restore_each_state(document):
    for recording in recordings(document, seeds=2):
        playback, states = Playback(recording), []
        indexes = range(len(playback.events))
        for index in indexes:
            playback.seek(index)
            states.append(state(playback))
        for index in [*reversed(indexes), *random.Random(0).sample(indexes, 10)]:
            playback.seek(index)
            assert state(playback) == states[index]


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_every_event_has_words_and_a_figure_and_every_row_a_story(document):
    for recording in recordings(document, seeds=1):
        playback = Playback(recording)
        for event in playback.events:
            assert event.title and event.text.endswith(".") and " nan" not in event.text
            assert event.figure.groups or event.figure.tallies or event.kind == "stage"
        for row in range(len(playback.survivors)):
            assert {event.kind for event in playback.story(row)} & {
                "duel",
                "keep",
                "newcomer",
                "reseed",
            }


def test_a_new_rows_story_holds_its_tournaments_mating_and_duel():
    playback = Playback(engine.Simulation(engine.load("mga-knapsack")).trace())
    scene = playback.scene
    novel = [entry for entry in playback.survivors if not scene.parent_like(entry.genes)]
    assert novel
    for entry in novel:
        story = playback.story(entry.row)
        mating = next(event for event in story if isinstance(event, Mating))
        chosen = {event.chosen for event in story if isinstance(event, Tournament)}
        assert chosen >= set(mating.parents) if mating.crossed else chosen & set(mating.parents)
        assert any(event.kind == "duel" and event.child_wins for event in story)


def test_a_generation_larger_than_the_first_buffer_is_complete():
    setup = engine.load(small({"name": "onemax"}, selection={"name": "tournament", "size": 500}))
    playback, untraced = Playback(engine.Simulation(setup).trace()), engine.Simulation(setup)
    untraced.step()
    tournaments = [event for event in playback.events if isinstance(event, Tournament)]
    assert [len(event.indexes) for event in tournaments] == [500] * 12
    assert playback.recording.after == untraced.checkpoint()
    assert_leads_from_before_to_after(playback)


def test_stage_steps_visit_the_end_of_each_stage_in_both_directions():
    playback, visited = Playback(engine.Simulation(engine.load("classroom")).trace()), []
    while not playback.at_end:
        playback.seek(playback.stage_end(1))
        visited.append(playback.event.stage)
    assert visited == [
        "selection",
        "crossover",
        "mutation",
        "evaluation",
        "replacement",
        "rescaling",
    ]
    for stage in [*visited[-2::-1], "parents", "parents"]:
        playback.seek(playback.stage_end(-1))
        assert playback.event is playback.event.phase.events[-1]
        assert playback.event.stage == stage
