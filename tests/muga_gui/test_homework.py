import csv

import pytest
from PySide6.QtCore import QSettings, Qt

from engine.teaching.exercises.exercise import read_exercise
from engine.teaching.exercises.tasks import Homework
from muga_gui.session.runner import Runner
from muga_gui.workspaces.homework import HomeworkWorkspace
from tests.muga_gui.conftest import PATIENCE, type_into

OWN = """
title = "<b>Mine</b>"
set = { algorithm = "sga", problem = { name = "x-squared" }, population.size = 4 }
[[question]]
name = "binary"
kind = "decoding"
answer = "integer"
text = "Which number is {genotype}?"
"""


@pytest.fixture
def wait(qtbot, window, settle):
    def until_done():
        settle(window)
        runners = window.findChildren(Runner)
        qtbot.waitUntil(lambda: not any(each.busy for each in runners), timeout=PATIENCE)

    return until_done


@pytest.fixture
def homework(window, wait):
    workspace = window.open_workspace("homework", "one-generation")
    wait()
    return workspace


def test_practice_shows_the_working_after_a_wrong_answer(qtbot, window, homework, wait):
    practice, run = homework.practice, window.session.frame.run_number
    type_into(qtbot, practice.view.field, "the third")
    assert "cannot be read" in practice.view.remark.text() and not practice.working.steps
    type_into(qtbot, practice.view.field, "p0")  # The wheel never stops in the first slot.
    right = practice.view.task.answer.text
    assert right in practice.view.remark.text()
    window.commands["Next"].trigger()
    assert right in practice.working.view.text and practice.working.view.figure.canvases
    type_into(qtbot, practice.view.field, right)
    assert practice.tally.text() == "0 of 1 right"

    seen = set()
    for command in ("Next question", "New numbers", "New numbers"):
        window.commands[command].trigger()
        wait()
        seen.add(practice.view.task.fingerprint)
        type_into(qtbot, practice.view.field, practice.view.task.answer.text)
        assert practice.view.task.question.name == "crossover" and not practice.working.steps
    assert (len(seen), practice.tally.text()) == (3, "3 of 4 right")
    assert window.session.frame.run_number == run


def test_typed_answers_outlive_another_student_and_the_window(qtbot, window, homework, wait):
    def typed_by(workspace, student):
        workspace.pages.setCurrentWidget(workspace.credit)
        type_into(qtbot, workspace.credit.student, student)
        wait()
        return workspace.credit.views[1].field

    qtbot.keyClicks(typed_by(homework, "007"), "0110, 1")
    assert typed_by(homework, "008").text() == ""
    window.settings.sync()
    window.settings = QSettings(window.settings.fileName(), QSettings.Format.IniFormat)
    reopened = HomeworkWorkspace(window)
    reopened.setParent(window)
    wait()
    assert typed_by(reopened, "007").text() == "0110, 1"
    reopened.shut_down()


def test_homework_is_set_answered_and_marked(
    qtbot, window, homework, wait, save_as, questions, tmp_path
):
    def command(name, path):
        save_as(tmp_path / path)
        window.commands[name].trigger()
        wait()

    (tmp_path / "roster.csv").write_text("student\n007\n008\n")
    (tmp_path / "in").mkdir()
    (tmp_path / "key.csv").write_text("my notes")
    homework.lecturer.class_code.setText("2027")
    command("Choose a roster", "roster.csv")
    command("Write sheets", "")
    assert (tmp_path / "key.csv").read_text() == "my notes"
    questions.answer = "Replace"
    command("Write sheets", "")
    assert len(list((tmp_path / "sheets").iterdir())) == 2

    credit = homework.credit
    credit.student.setText("007")
    credit.class_code.setText("2027")
    command("Show my questions", "")
    key = Homework(read_exercise("one-generation"), "2027").tasks("007")
    for view, task in zip(credit.views[:3], key, strict=False):
        type_into(qtbot, view.field, task.answer.text)
        assert view.remark.text() == task.answer.form  # It does not say whether that is right.
    questions.answer = "Save anyway"
    command("Save my answers", "in/mine.csv")
    assert "replacement" in questions.texts[-1]

    (tmp_path / "in/essay.txt").write_text("No table")
    command("Mark a folder", "in")
    assert "essay.txt" in homework.lecturer.results.notes.toPlainText()
    model = homework.lecturer.results.table.model()
    assert key[0].answer.text in model.index(0, 3).data(Qt.ItemDataRole.ToolTipRole)
    command("Save the marks", "marks.csv")
    with open(tmp_path / "marks.csv", newline="") as stream:
        rows = [row[:3] for row in csv.reader(stream)]
    assert rows == [["student", "score", "out_of"], ["007", "3", "4"], ["008", "0", "4"]]


def test_an_exercise_file_opens_here_and_a_bad_one_is_refused(qtbot, window, wait, tmp_path):
    (tmp_path / "mine.toml").write_text(OWN)
    window.open_path(tmp_path / "mine.toml")
    wait()
    workspace = window.workspace("homework")
    assert window.workspace_name == "homework"
    assert workspace.choice.currentText() == "<b>Mine</b> (mine.toml)"
    assert workspace.practice.view.task.question.name == "binary"
    for old, new in (("decoding", "decodeing"), ("{genotype}", "{genotyp}")):
        (tmp_path / "mine.toml").write_text(OWN.replace(old, new))
        window.open_path(tmp_path / "mine.toml")
        wait()
        assert new in window.notices.text
    qtbot.keyClick(workspace, Qt.Key.Key_F7)
    wait()
    assert workspace.practice.view is None
