import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from muga_gui.pictures.islands import Islands, facts_of, places_in
from muga_gui.session.session import STRIKE_ISLAND
from muga_gui.session.setup_text import summary


def test_an_island_is_struck_from_its_picture_or_the_menu(window, settle, qtbot):
    window.open_workspace("simulate")
    assert not window.findChild(Islands)
    window.session.change({"islands.count": 3, "islands.every": 2})
    window.session.step(3)
    assert summary(settle(window).setup, "islands") == "3 in a ring, every 2"
    picture = window.findChild(Islands)
    picture.grab()
    centre = QPoint(*picture.pixels(picture._places[1]).astype(int).tolist())
    assert picture.describe(centre.toPointF()).startswith("Island 2: best")
    qtbot.mouseClick(picture, Qt.MouseButton.LeftButton, pos=centre)
    picture.strike.click()
    assert [each.extinctions for each in facts_of(settle(window).snapshot)] == [0, 1, 0]
    menu = next(each for each in window.findChildren(QMenu) if each.title() == STRIKE_ISLAND)
    menu.actions()[2].trigger()
    assert settle(window).edits[-1] == (3, "extinction on island 3")


def test_step_through_keeps_its_stage_on_another_island(window, settle):
    window.session.change({"islands.count": 3, "islands.every": 1})
    steps = window.open_workspace("step_through")
    settle(window)
    steps.stepper.jump(len(steps.stepper.playback.events) - 1)
    window.commands["Next island"].trigger()
    settle(window)
    playback = steps.stepper.playback
    assert (playback.scene.island, playback.event.stage) == (2, "migration")
    assert steps.island.currentText() == "Island 2"


@pytest.mark.parametrize("count", [2, 3, 4, 7, 40, 256])
def test_islands_fit_their_picture_and_do_not_overlap(count):
    places, radius = places_in(700, 400, count)
    assert (np.abs(places) + radius <= (350, 200)).all()
    gaps = np.hypot(*(places[:, np.newaxis] - places).T)
    assert gaps[np.triu_indices(count, 1)].min() > 2 * radius
