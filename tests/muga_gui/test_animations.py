from itertools import pairwise

import pytest
from PIL import Image, ImageChops, ImageSequence
from PySide6.QtCore import QEvent

from muga_gui.views import recording
from muga_gui.views.animation_dialog import AnimationDialog
from muga_gui.views.recording import Stretch
from tests.muga_gui.conftest import PATIENCE

TOUR = {"seed": 5, "problem": {"name": "tsp", "cities": 12}, "algorithm": "sga"}


@pytest.fixture
def captions(monkeypatch):
    """The caption of each picture that is drawn."""
    drawn, as_image = [], recording.as_image

    def noting(widget, caption, **more):
        drawn.append(caption)
        return as_image(widget, caption, **more)

    monkeypatch.setattr(recording, "as_image", noting)
    return drawn


@pytest.fixture
def dialog(window, settle, save_as, tmp_path):
    def open_dialog(generations, title, compare=False):
        window.session.load(TOUR)
        window.session.compare(compare)
        window.session.step(generations)
        settle(window)
        save_as(tmp_path / "run.gif")
        window.commands["Save an animated GIF"].trigger()
        found = window.findChild(AnimationDialog)
        found.subject.setCurrentText(title)
        assert found.subject.currentText() == title
        return found

    return open_dialog


def saved_pictures(qtbot, dialog):
    with qtbot.waitSignal(dialog.saved, timeout=PATIENCE) as signal:
        dialog.save.click()
    with Image.open(signal.args[0]) as gif:
        return [each.convert("RGB") for each in ImageSequence.Iterator(gif)]


@pytest.mark.parametrize("lingers", [False, True])
@pytest.mark.parametrize("last", [8, 86, 87, 100, 10**7])
def test_a_stretch_has_both_ends_and_no_generation_twice(last, lingers):
    generations = Stretch(7, last, 8, lingers).generations()
    assert (generations[0], generations[-1]) == (7, last)
    assert len(generations) == min(80, last - 6)
    assert all(one < other for one, other in pairwise(generations))


def test_a_long_run_keeps_its_early_generations():
    assert Stretch(0, 5000, 8, True).generations()[:10] == list(range(10))


def test_a_tour_is_replayed_without_moving_the_run(qtbot, window, settle, dialog, captions):
    opened = dialog(4, "Tour")
    before = window.session.frame
    pictures = saved_pictures(qtbot, opened)
    assert len(pictures) == 5
    assert captions == [
        f"Tour: Travelling salesman, SGA, generation {n}, seed 5." for n in range(5)
    ]
    top = (0, 0, pictures[0].width, pictures[0].height // 2)
    assert ImageChops.difference(pictures[0].crop(top), pictures[-1].crop(top)).getbbox()
    after = settle(window)
    assert (after.snapshot.state, after.revision) == (before.snapshot.state, before.revision)


@pytest.mark.parametrize("title", ["Tour (2)", "Fitness"])
def test_a_run_that_has_not_started_is_run_on_a_copy(
    qtbot, window, settle, dialog, captions, title
):
    opened = dialog(0, title, compare=True)
    opened.last.setValue(2)
    assert len(saved_pictures(qtbot, opened)) == 3
    assert ("SGA" in captions[-1], "MGA" in captions[-1]) == (title == "Fitness", True)
    assert settle(window).end == 0


def test_cancelling_leaves_an_earlier_file_alone(qapp, qtbot, window, settle, dialog, tmp_path):
    (tmp_path / "run.gif").write_text("earlier")
    opened = dialog(300, "Tour")
    opened.save.click()
    runner = opened.findChild(recording.Recording).runner
    qtbot.waitUntil(lambda: opened.progress.value() > 0, timeout=PATIENCE)
    opened.reject()
    runner.close()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    settle(window)
    assert [path.read_text() for path in tmp_path.glob("*run*")] == ["earlier"]


def test_a_wrong_stretch_or_file_is_named(qtbot, dialog, save_as, tmp_path):
    opened = dialog(2, "Fitness")
    opened.first.setValue(2)
    assert not opened.save.isEnabled() and "must come after" in opened.note.text()
    opened.first.setValue(0)
    save_as(tmp_path / "run.png")
    opened.save.click()
    assert "ends in .gif" in opened.note.text()
    save_as(tmp_path / "run.gif")
    (tmp_path / "run.gif").mkdir()
    opened.save.click()
    qtbot.waitUntil(opened.save.isEnabled, timeout=PATIENCE)
    assert "run.gif" in opened.note.text()
