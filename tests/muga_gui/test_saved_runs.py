import shutil

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import engine
from engine.support.outputs import recovery_folder
from engine.timeline.saved import recovery
from engine.timeline.saved.writing import save
from engine.timeline.timeline import Timeline
from muga_gui.features import saved_runs
from muga_gui.features.recent_files import RecentFiles
from muga_gui.features.safety_copies import SafetyCopies
from muga_gui.features.saved_runs import Answer, ask_to_save


@pytest.fixture
def answers(window, monkeypatch):
    """What the user will answer when asked to save. Being asked once too often is an error."""
    waiting = []
    monkeypatch.setattr(saved_runs, "ask_to_save", lambda *_: waiting.pop(0))
    return waiting


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_runs, "ask_save_path", lambda *_: tmp_path / "a & b.muga")
    return tmp_path / "a & b.muga"


@pytest.fixture
def begun(window, settle):
    window.session.step(12)
    return settle(window)


def test_a_saved_run_reopens_from_the_recent_files(window, settle, begun, path, answers):
    window.commands["Save run"].trigger()
    assert not settle(window).unsaved and window.windowTitle().startswith("a & b.muga —")
    window.session.step()
    assert settle(window).unsaved and window.windowTitle().startswith("a & b.muga*")
    answers.append(Answer.Discard)
    window.session.load("sga-mz1")
    assert settle(window).file is None
    menu = window.findChild(RecentFiles).menu
    menu.aboutToShow.emit()
    assert menu.actions()[0].text().startswith("a && b.muga")
    menu.actions()[0].trigger()
    assert settle(window).snapshot.state == begun.snapshot.state


@pytest.mark.parametrize(("answer", "stored"), [(Answer.Cancel, 30), (Answer.Yes, 13)])
def test_saving_asks_if_another_program_has_extended_the_file(
    window, settle, begun, path, monkeypatch, answer, stored
):
    window.commands["Save run"].trigger()
    settle(window)
    engine.run(engine.load(path, {"stop.generations": 30, "stop.optimum": False})).save(path)
    monkeypatch.setattr(saved_runs, "ask_to_replace", lambda *_: answer)
    window.session.step()
    window.commands["Save run"].trigger()
    assert settle(window).unsaved == (answer == Answer.Cancel)
    assert engine.load(path).past.last_state.generation == stored


def test_saving_over_the_file_that_was_opened_does_not_ask(window, settle, path, monkeypatch):
    timeline = Timeline(engine.load("mga-knapsack"))
    timeline.reach(5)
    timeline.seek(2)
    timeline.extinguish()
    save(timeline.past(), path)
    monkeypatch.setattr(saved_runs, "ask_to_replace", lambda *_: Answer.Cancel)
    window.open_path(path)
    settle(window)
    window.session.submit(lambda run: run.timeline.remove(run.timeline.branch))
    window.commands["Save run"].trigger()
    assert not settle(window).unsaved and len(engine.load(path).past.branches) == 1


def test_closing_asks_and_can_be_cancelled_or_save_first(window, begun, path, answers):
    answers += [Answer.Cancel, Answer.Save]
    assert not window.close() and not path.exists()
    assert window.close()
    assert engine.load(path).past.last_state == begun.snapshot.state


def test_the_window_stays_open_if_saving_fails(window, begun, path, answers):
    path.mkdir()
    answers.append(Answer.Save)
    assert not window.close() and "cannot be written" in window.notices.text


def test_the_real_prompt_takes_being_dismissed_as_cancel(window):
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().close())
    assert ask_to_save(window, "It has 12 generations.") == Answer.Cancel


@pytest.mark.parametrize("change", [{"seed": 5}, {"problem.name": "onemax"}])
def test_a_new_seed_or_problem_never_silently_discards_a_run(
    window, settle, begun, answers, change
):
    window.session.change(change)
    assert settle(window).end == 0 and "generation 12" in window.notices.text
    window.commands["Bring back the previous run"].trigger()
    assert settle(window).snapshot.state == begun.snapshot.state
    window.session.extinguish()
    edited = settle(window)
    answers.append(Answer.Cancel)
    assert not window.session.change(change)
    assert settle(window) is edited


def test_a_bad_file_leaves_the_open_run_alone(window, settle, begun, path):
    path.write_bytes(b"not a run")
    window.open_path(path)
    assert settle(window).snapshot.state == begun.snapshot.state
    assert "not a saved run" in window.notices.text


def test_a_run_is_recovered_from_the_copy_that_a_crash_left(window, settle, begun, qtbot):
    copies = window.findChild(SafetyCopies)
    copies.make()
    qtbot.waitUntil(lambda: window.session.idle and not copies.runner.busy, timeout=60_000)
    (own,) = recovery.kept("window")
    assert copies.abandoned() == []
    left = shutil.copy(own, recovery.new_path("window"))
    assert copies.abandoned() == [left]
    window.session.load("sga-mz1")
    settle(window)
    copies.recover(left)
    qtbot.waitUntil(lambda: not left.exists(), timeout=60_000)
    frame = settle(window)
    assert (frame.snapshot.state, frame.file, frame.unsaved) == (begun.snapshot.state, None, True)
    assert window.findChild(RecentFiles).paths == []
    assert window.close() and list(recovery_folder().iterdir()) == []
