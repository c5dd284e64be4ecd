"""Choosing the draws of a run that is under way."""

import numpy as np
import pytest

import engine
from engine.core.draws import Draw
from engine.debugging.births import Births
from engine.debugging.choices import choose, undo
from engine.debugging.edits import remove
from engine.debugging.questions.asking import questions_on
from engine.playback.tracing import next_generation
from engine.setups.choices import DrawId
from engine.support.errors import InputError
from engine.timeline.compared_run import ComparedRun
from engine.timeline.saved.comparing import continues
from engine.timeline.saved.writing import save
from engine.timeline.timeline import Timeline
from tests.setups import EVERY_OPERATOR


def book(**changes):
    return Timeline(engine.load("textbook", changes))


def children(timeline):
    rows = next_generation(timeline).recording.after.population
    return [timeline.setup.problem.encoding.text(genes) for genes in rows.genes]


def draws_of(timeline):
    rows = next_generation(timeline).recording.details.rows
    return rows[rows[:, 1] < 100]


@pytest.mark.parametrize(
    "document", [each for each in EVERY_OPERATOR if not each.id.startswith("simple")]
)
def test_any_draw_can_be_chosen_and_all_before_it_stays(document):
    timeline = Timeline(engine.load(document))
    for kind in np.unique(draws_of(timeline)[:, 1]):
        before = draws_of(timeline)
        free = np.flatnonzero((before[:, 1] == kind) & (before[:, 3] < before[:, 4]))
        if not len(free):
            continue
        place = free[len(free) // 2]
        _, _, value, low, high, _, _, number, _ = before[place]
        wish = high if value == low else low
        draw = DrawId(Draw(int(kind)), int(number))
        try:
            choose(timeline, draw, f"{int(wish):b}" if kind == Draw.MASK else wish)
        except InputError as error:
            assert "must differ" in str(error)
            continue
        after = draws_of(timeline)
        assert np.array_equal(after[:place], before[:place], equal_nan=True)
        assert after[place, [1, 2, 8]].tolist() == [kind, wish, 1]
    traced = next_generation(timeline).recording.after
    timeline.reach(1)
    assert timeline.simulation.checkpoint() == traced
    assert timeline.setup.problem.encoding.are_valid(traced.population.genes).all()


@pytest.mark.parametrize(
    "document", [each for each in EVERY_OPERATOR if each.id.startswith("multiset")]
)
def test_every_question_reads_its_own_answer_and_takes_a_click(document):
    timeline = Timeline(engine.load(document))
    playback = next_generation(timeline)
    questions = [each for event in playback.events for each in questions_on(playback, event)]
    playback.close()
    for question in {each.drawn.kind: each for each in questions}.values():
        wish = question.present
        assert question.read(question.text(wish)) == wish
        if canvas := question.picture(wish):
            wish = question.clicked(*canvas.extent().mean(axis=0), wish)
            assert question.picture(wish).shapes
        try:
            choose(timeline, question.draws[0], wish)
        except InputError as error:
            assert "must differ" in str(error)
        else:
            assert timeline.setup.choices
            undo(timeline)


def test_choices_add_up_and_stay_with_their_child():
    timeline = book(**{"mutation.probability": 0.3})
    choose(timeline, DrawId(Draw.NEXT_GENE, 2), [4])
    choose(timeline, DrawId(Draw.NEXT_GENE, 0), [3, 0])
    assert children(timeline) == ["11110", "11001", "11010", "10000"]
    choose(timeline, DrawId(Draw.NEXT_GENE, 1), [])
    assert children(timeline) == ["01100", "11001", "11010", "10000"]


def test_a_cut_stays_with_its_pair_when_an_earlier_pair_is_not_crossed():
    timeline = book()
    assert "the 1st cut (4)" in choose(timeline, DrawId(Draw.CROSSING, 0), False)
    assert children(timeline) == ["01101", "11000", "11011", "10000"]


def test_a_pair_whose_cut_was_chosen_stays_crossed():
    for seed in range(12):
        timeline = book(**{"choices": [], "seed": seed, "crossover.probability": 0.5})
        choose(timeline, DrawId(Draw.CROSSING, 0), False)
        choose(timeline, DrawId(Draw.CROSSING, 1), None)
        if (draws_of(timeline)[:, 1] == Draw.CUT).any():
            choose(timeline, DrawId(Draw.CUT, 0), 3)
            assert not choose(timeline, DrawId(Draw.CROSSING, 0), True)
            matings = [each for each in next_generation(timeline).events if each.kind == "mating"]
            assert matings[1].cuts == [3]


def test_undoing_leaves_the_run_as_it_was():
    timeline = book()
    timeline.reach(5)
    timeline.seek(0)
    original, main = children(timeline), timeline.branch
    choose(timeline, DrawId(Draw.SPIN, 0), "P2")
    once = children(timeline)
    choose(timeline, DrawId(Draw.CROSSING, 0), False)
    assert (len(timeline.branches), main.end) == (2, 5)
    undo(timeline)
    assert children(timeline) == once == ["01000", "11000", "11011", "10000"]
    undo(timeline)
    assert (timeline.branches, timeline.generation, children(timeline)) == ([main], 0, original)
    with pytest.raises(InputError, match="not the choice of a draw"):
        undo(timeline)


def test_undoing_keeps_a_future_that_followed_from_the_choice():
    timeline = book()
    choose(timeline, DrawId(Draw.CUT, 0), 1)
    timeline.reach(3)
    timeline.seek(0)
    undo(timeline)
    assert children(timeline)[0] == "01100"
    assert sorted(branch.end for branch in timeline.branches) == [0, 3]


def test_a_choice_that_cannot_be_used_changes_nothing():
    timeline = book()
    for draw, wish, cause in (
        (DrawId(Draw.CUT, 0), 5, "from 1 to 4"),
        (DrawId(Draw.CUT, 2), 1, "does not make the 3rd cut"),
        (DrawId(Draw.SPIN, 0), 1.5, "share of a turn"),
    ):
        with pytest.raises(InputError, match=cause):
            choose(timeline, draw, wish)
    assert len(timeline.branch.segments) == 1


def test_a_chosen_branch_rewinds_saves_and_explains_its_births(tmp_path):
    timeline = book(**{"mutation.probability": 0.05, "stop.generations": 30})
    timeline.reach(6)
    save(timeline.past(), tmp_path / "run.muga")
    timeline.seek(3)
    compared = ComparedRun(timeline)
    choose(timeline, DrawId(Draw.NEXT_GENE, 0), [0, 1, 2, 3, 4])
    chosen = children(timeline)
    states = {}
    for generation in range(4, 10):
        timeline.reach(generation)
        states[generation] = timeline.simulation.checkpoint()
    compared.follow()
    assert compared.timeline.generation == 9
    assert continues(timeline.past(), tmp_path / "run.muga")
    save(timeline.past(), tmp_path / "run.muga")

    opened = Timeline(engine.load(tmp_path / "run.muga"))
    for generation in (8, 4, 6):
        opened.seek(generation)
        assert (opened.simulation.checkpoint(), opened.notice) == (states[generation], "")
    births = Births(opened.past())
    genes = opened.setup.problem.encoding.parse(chosen[0])
    birth = births.explain(genes, births.entered(genes, births.moment(4)))
    assert [each.positions for each in birth.events if each.kind == "mutation"] == [[0, 1, 2, 3, 4]]

    opened.setup.save(tmp_path / "setup.toml")
    again = engine.Simulation(engine.load(tmp_path / "setup.toml"))
    again.step(9)
    assert again.checkpoint() == states[9]


def test_an_edit_makes_the_stated_choices_optional():
    timeline = book()
    remove(timeline, [0])
    timeline.reach(1)
    assert "no parent has that genotype" in timeline.snapshot().notes[0]
    with pytest.raises(InputError, match="already been made"):
        timeline.edit(setup=timeline.setup.changed({"choices.1.cut": [1]}))
