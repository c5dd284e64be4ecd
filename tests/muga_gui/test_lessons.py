import math

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QTextTable

from engine.teaching.lessons.lesson import lesson_titles, read_lesson
from engine.teaching.lessons.playing import play
from engine.teaching.lessons.views import VIEWS
from muga_gui.lesson_pages.dialog import LessonPageDialog
from muga_gui.session.runner import Runner
from muga_gui.workspaces.lessons.course import Course
from muga_gui.workspaces.lessons.views.base import REGISTRY
from tests.muga_gui.conftest import PATIENCE

FORMAT_1 = """
format = 1
title = "<b>Mine</b>"
setup = "classroom"
[[page]]
text = "<img src='x.png'> **bold**"
show = ["table", "event", "fitness"]
watch = "event"
event = "duel"
compare = true
run = 5
question = "Better?"
explanation = "Now {best_ever} and {rival.support}."
claims = ["best_ever < 0"]
answers = { Yes = "best_ever >= start.best_ever", No = "best_ever < start.best_ever" }
"""


@pytest.fixture
def lessons(window, settle):
    def opened(source):
        workspace = window.open_workspace("lessons", source)
        settle(window)
        return workspace

    return opened


@pytest.fixture
def answer(qtbot, window, settle):
    def click(option=None):
        workspace = window.workspace("lessons")
        guide = workspace.guide
        button = guide.quiz.buttons[option] if option else guide.go
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        window.session.set_speed(math.inf)
        qtbot.waitUntil(lambda: workspace.outcome is not None, timeout=PATIENCE)
        settle(window)
        return workspace.outcome

    return click


def one_page_for_each_arrangement():
    found = {}
    for name in lesson_titles():
        for number, page in enumerate(read_lesson(name).pages):
            found.setdefault((page.show[0], page.then[:1], page.compare), (name, number))
    return found.values()


def test_each_kind_of_page_plays_in_the_window_as_it_does_without_one(window, lessons, answer):
    for place in one_page_for_each_arrangement():
        tab = lessons(place)
        page = tab.page
        assert (tab.key, tab.page_number, tab.outcome) == (*place, None)
        if page.acts:
            guess = next(iter(page.answers))
            outcome = answer(guess)
            assert outcome == play(page)[1], place
            assert tab.guide.prediction.text().startswith("✓✗"[guess not in outcome.right_answers])
        assert list(tab.views.shown) == page.views(answered=True)
        tab.grab()
        watched, *others = tab.views.shown.values()
        assert all(watched.width() > 2 * other.width() for other in others), place
        assert not window.notices.text
    assert set(REGISTRY) == set(VIEWS)


def test_a_finished_lesson_is_ticked_and_leads_to_the_next(window, settle, lessons, answer):
    tab = lessons("02-by-hand")
    assert tab.course.pages_done("02-by-hand") == 0
    for page in tab.lesson.pages:
        if page.acts:
            answer(next(iter(page.answers)))
        tab.onward.click()
        settle(window)
    assert (tab.key, tab.page_number) == ("03-one-generation", 0)
    assert tab.choice.title_of("02-by-hand") == "✓ 2. The textbook example by hand"


def test_opening_the_tab_leaves_a_run_alone(window, settle):
    window.session.step(3)
    settle(window)
    window.open_workspace("lessons")
    assert settle(window).generation == 3


def test_the_start_page_offers_lesson_1(window, settle):
    window.open_workspace("start").lessons.linkActivated.emit("0")
    settle(window)
    assert window.workspace_name == "lessons"
    assert window.workspace("lessons").lesson.title == "1. What a genetic algorithm is"


def test_a_lesson_of_format_1_opens_and_a_false_claim_is_flagged(window, settle, answer, tmp_path):
    (tmp_path / "own.toml").write_text(FORMAT_1)
    window.open_path(tmp_path / "own.toml")
    settle(window)
    tab = window.workspace("lessons")
    assert tab.guide.text.toPlainText() == "<img src='x.png'> bold"
    assert list(tab.views.shown) == ["event", "table", "fitness"]
    assert "meets child" in tab.views.shown["event"].view.currentWidget().text
    assert answer("Yes").right_answers == ("Yes",)
    assert "an exception" in tab.guide.explanation.toPlainText()
    assert tab.outcome.explanation.endswith("and 8.")


def test_the_run_is_held_until_the_prediction(window, settle, lessons, answer):
    tab = lessons("07-rescaling")
    moving = [window.commands[name] for name in ("Run", "Generation", "Go to generation")]
    assert not any(action.isEnabled() for action in moving)
    window.commands["Run this page"].trigger()
    assert settle(window).generation == 0 and "answers first" in window.notices.text
    # Another tab may move the run, but the page then neither shows nor judges that.
    window.open_workspace("simulate")
    assert all(action.isEnabled() for action in moving)
    window.session.step(250)
    settle(window)
    window.open_workspace("lessons")
    assert (tab.views, tab.outcome, tab.guide.quiz.isEnabled()) == (None, None, False)
    tab.again.click()
    assert not any(action.isEnabled() for action in moving)
    settle(window)
    assert answer("A few hundred").right_answers == ("More than a thousand",)
    assert all(action.isEnabled() for action in moving)


def test_later_steps_and_the_curve_of_theory_wait_for_the_answer(window, settle, lessons, answer):
    steps = lessons("03-one-generation").views.shown["steps"]
    window.commands["Next step of the view"].trigger()
    assert "winner" not in steps.view.text
    answer("P1")
    assert "The winner, P1" in steps.view.text
    tab = lessons("04-pressure-and-drift")
    tab.onward.click()
    settle(window)
    theory = tab.views.shown["fitness"].plots.plots["fitness"].theory
    assert np.isnan(theory(np.arange(9.0))).all()
    answer("About half")
    assert theory(np.arange(9.0))[[0, 8]] == pytest.approx([0.01, 1 - 0.99**256])


def test_progress_and_own_lessons_are_remembered(
    window, settle, lessons, answer, questions, tmp_path
):
    path = tmp_path / "own.toml"
    path.write_text("week = 2\n" + FORMAT_1)
    lessons(path)
    tab = lessons("1-multisets")
    answer("Nothing changes")
    tab.onward.click()
    settle(window)
    later = Course(window.settings)
    assert (later.place, later.first_open_page("05-multisets")) == (("05-multisets", 1), 1)
    assert later.listings[str(path)].title == "<b>Mine</b>"
    listed = [tab.choice.itemText(place) for place in range(tab.choice.count())]
    assert listed[:2] + listed[-2:] == [
        "Week 1",
        "01-what-it-is",
        "Your lessons, week 2",
        str(path),
    ]
    path.rename(tmp_path / "moved.toml")
    lessons(str(path))
    assert "no longer there" in window.notices.text and tab.choice.currentText() == "05-multisets"
    lessons(tmp_path / "moved.toml")
    window.commands["Remove this lesson from the list"].trigger()
    questions.answer = "Forget it"
    window.commands["Forget my progress"].trigger()
    later = Course(window.settings)
    assert str(tmp_path / "moved.toml") not in later.listings and (tmp_path / "moved.toml").exists()
    assert later.pages_done("05-multisets") == 0


@pytest.mark.parametrize("stored", ["", "[1]", '{"own": 3}', '{"own": {"a": [1]}}', ["a", "b"]])
def test_damaged_progress_starts_afresh(window, stored):
    window.settings.setValue("lessons", stored)
    assert Course(window.settings).place == ("01-what-it-is", 0)


def test_text_has_tables_and_only_pictures_from_its_folder(lessons, tmp_path):
    folder, image = tmp_path / "course", QImage(3000, 300, QImage.Format.Format_RGB32)
    folder.mkdir()
    image.fill(Qt.GlobalColor.red)
    for path in (folder / "wide.png", tmp_path / "secret.png"):
        image.save(str(path))
    (folder / "own.toml").write_text(
        "[[page]]\nsetup = 'classroom'\nshow = []\ntext = '''| a | b |\n|---|---|\n| 1 | 2 |\n\n"
        "![](wide.png) ![mine](../secret.png) ![this][it] <img src='wide.png'>\n\n"
        f"[it]: {(tmp_path / 'secret.png').as_uri()}'''"
    )
    text = lessons(folder / "own.toml").guide.text
    document = text.document()
    assert [type(frame) for frame in document.rootFrame().childFrames()] == [QTextTable]
    assert document.toHtml().count("<img ") == 1 and text.toPlainText().count("outside") == 2
    shown = text.grab().toImage()
    middle = [shown.pixelColor(shown.width() // 2, y).name() for y in range(shown.height())]
    assert "#ff0000" in middle and text.horizontalScrollBar().maximum() == 0


@pytest.fixture
def add_page(qtbot, window, settle, save_as, tmp_path):
    def add(**typed):
        qtbot.waitUntil(
            lambda: not any(runner.busy for runner in window.findChildren(Runner)), timeout=PATIENCE
        )
        settle(window)
        save_as(tmp_path / "mine.toml")
        window.commands["Add this view as a lesson page"].trigger()
        dialog = window.findChildren(LessonPageDialog)[-1]
        for name, value in typed.items():
            field = getattr(dialog, name)
            setters = (
                getattr(field, each, None) for each in ("setValue", "setPlainText", "setText")
            )
            next(filter(None, setters))(value)
        errors = []
        dialog.show_error = errors.append
        dialog.add.click()
        settle(window)
        return errors

    return add


def test_a_page_from_simulate_repeats_the_run_and_asks_its_question(
    window, settle, lessons, answer, add_page, tmp_path
):
    window.session.change_compared({"selection.size": 5}, afresh=True)
    window.session.step(4)
    seen = settle(window)
    answers = "Up: best > start.best\nNot: best <= start.best"
    assert add_page(title="One", run=30, question="Well?", answers=answers) == []
    tab = lessons(tmp_path / "mine.toml")
    for again, view in zip(window.session.frame.views, seen.views, strict=True):
        assert np.array_equal(again.snapshot.genes, view.snapshot.genes)
    assert list(tab.views.shown) == ["picture", "table", "fitness"]
    assert answer("Up").right_answers == ("Up",)


def test_a_run_that_was_changed_on_the_way_is_refused(window, settle, add_page, tmp_path):
    window.session.step(2)
    window.session.change({"mutation.probability": 0.3})
    window.session.step(2)
    (error,) = add_page()
    assert "a page cannot repeat" in str(error) and not list(tmp_path.glob("mine*"))


def test_each_workspace_can_add_its_view(
    qtbot, window, settle, lessons, answer, add_page, tmp_path
):
    window.session.load("textbook")
    settle(window)
    stepper = window.open_workspace("step_through", (1, 9)).stepper
    settle(window)
    stepper.set_inside(True)
    stepper.advance(1)
    step = stepper.step.text
    assert add_page() == []
    for name, payload in (("debug", "1****"), ("multiset", None), ("bench", None)):
        window.open_workspace(name, payload)
        assert add_page() == []
    studies = window.open_workspace("studies", "tie-rule")
    studies.designer.draft = studies.designer.draft.with_value(("runs",), 2)
    assert add_page() == []
    tab, shown = lessons(tmp_path / "mine.toml"), []
    assert tab.views.shown["steps"].view.text == step
    for page in tab.lesson.pages:
        shown.append(next(iter(tab.views.shown)))
        if page.measures:
            answer()
            figure = tab.views.shown[shown[-1]].figure.figure
            assert figure.lines or figure.boxes
        tab.onward.click()
        settle(window)
    assert shown == ["steps", "schema", "ribbons", "bench", "study"]
