import math

import numpy as np
import pytest
from PySide6.QtCore import Qt

import engine
from engine.teaching.lessons.lesson import lesson_titles, read_lesson

OWN_LESSON = """
title = "<b>Mine</b>"
setup = "classroom"
[[page]]
text = "<img src='x.png'> **bold**"
run = 5
question = "Better?"
explanation = "Now {best_ever}."
claims = ["best_ever < 0"]
answers = { Yes = "best_ever >= start.best_ever", No = "best_ever < start.best_ever" }
"""


def answer(qtbot, window, settle, option):
    lessons = window.workspace("lessons")
    qtbot.mouseClick(lessons.guide.quiz.buttons[option], Qt.MouseButton.LeftButton)
    window.session.set_speed(math.inf)
    settle(window)
    return lessons.outcome


@pytest.mark.parametrize("name", lesson_titles())
def test_each_lesson_plays_to_its_end_and_its_claims_hold(qtbot, window, settle, name):
    lessons = window.open_workspace("lessons", name)
    settle(window)
    for number, page in enumerate(read_lesson(name).pages):
        assert (lessons.page_number, lessons.outcome) == (number, None)
        guess = next(iter(page.answers))
        verdict = answer(qtbot, window, settle, guess)
        assert page.claims
        assert verdict.as_claimed, page.title
        assert len(verdict.right_answers) == 1, page.title
        assert "?" not in verdict.explanation
        assert lessons.guide.prediction.text().startswith("✓✗"[guess not in verdict.right_answers])
        lessons.grab()
        if number + 1 < len(lessons.lesson.pages):
            lessons.onward.click()
            settle(window)


def test_opening_the_tab_leaves_a_run_alone(window, settle):
    window.session.step(3)
    settle(window)
    window.open_workspace("lessons")
    assert settle(window).generation == 3


def test_a_lecturers_file_opens_and_a_false_claim_is_flagged(qtbot, window, settle, tmp_path):
    (tmp_path / "own.toml").write_text(OWN_LESSON)
    window.open_path(tmp_path / "own.toml")
    settle(window)
    guide = window.workspace("lessons").guide
    assert "&lt;img" in guide.text.text()
    assert answer(qtbot, window, settle, "Yes").right_answers == ("Yes",)
    assert "an exception" in guide.explanation.text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("run = 5", "runn = 5", "page 1: Unknown key page.runn. Did you mean 'run'"),
        ("run = 5", "", "a question needs"),
        ("{best_ever}", "{bets}", "Did you mean 'best'"),
        ("best_ever < 0", "__import__('os')", "not a comparison"),
        ("run = 5", "run = 5\nshow = ['tabel']", "Did you mean 'table'"),
        ('setup = "classroom"', "", "needs a setup"),
    ],
)
def test_a_bad_lesson_names_the_page_and_the_cause(tmp_path, old, new, message):
    (tmp_path / "own.toml").write_text(OWN_LESSON.replace(old, new))
    with pytest.raises(engine.InputError, match=message):
        read_lesson(tmp_path / "own.toml")


def test_the_start_page_offers_lesson_1(window, settle):
    window.open_workspace("start").lessons.linkActivated.emit("0")
    assert settle(window).snapshot.copies.tolist() == [3, 2, 2, 1]
    assert window.workspace_name == "lessons"


def test_the_curve_of_theory_does_not_give_the_answer_away(qtbot, window, settle):
    lessons = window.open_workspace("lessons", "5-pressure-and-drift")
    settle(window)
    theory = lessons.views.plots[0].plots["fitness"].theory
    assert np.isnan(theory(np.arange(9.0))).all()
    answer(qtbot, window, settle, "About half")
    assert theory(np.arange(9.0))[[0, 8]] == pytest.approx([0.01, 1 - 0.99**256])
