import xml.etree.ElementTree as ET

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QImage, QShortcut
from PySide6.QtWidgets import QLabel

from muga_gui.features.panes import Panes
from muga_gui.widgets.filling import set_shown
from muga_gui.widgets.layout import Split, column
from muga_gui.widgets.pane import PaneButtons
from tests.muga_gui.conftest import PATIENCE


@pytest.fixture
def parts(qtbot):
    """A pane with its buttons, a neighbour, a note that is hidden, and the window that has them."""
    neighbour, note, pane = QLabel("beside"), QLabel("note"), column()
    pane.layout().addWidget(buttons := PaneButtons(pane, "Pane"))
    top = column(note, (Split("", (neighbour, 70), (pane, 30)), 1))
    qtbot.addWidget(top)
    note.hide()
    top.resize(600, 400)
    top.show()
    return buttons, neighbour, note, top


def test_a_pane_fills_and_escape_restores_the_layout(qtbot, parts):
    buttons, neighbour, note, top = parts
    width, escapes = buttons.pane.width(), []
    QShortcut(Qt.Key.Key_Escape, top).activated.connect(lambda: escapes.append(1))
    buttons.fill.trigger()
    qtbot.waitUntil(lambda: buttons.pane.size() == top.size())
    qtbot.keyClick(buttons, Qt.Key.Key_Escape)
    qtbot.waitUntil(lambda: buttons.pane.width() == width)
    assert (neighbour.isVisible(), note.isVisible(), escapes) == (True, False, [])


def test_what_is_shown_or_hidden_meanwhile_waits_for_the_end(parts):
    buttons, neighbour, note, _top = parts
    buttons.fill.trigger()
    note.show()
    set_shown(neighbour, False)
    assert not note.isVisible()
    buttons.fill.trigger()
    assert (neighbour.isVisible(), note.isVisible()) == (False, True)


@pytest.mark.parametrize("fate", ["hide", "deleteLater"])
def test_the_rest_comes_back_when_the_pane_goes(qapp, parts, fate):
    buttons, neighbour, _note, _top = parts
    buttons.fill.trigger()
    getattr(buttons.pane, fate)()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert neighbour.isVisible()


def test_a_saved_plot_has_its_own_size_a_caption_and_the_seed(window, settle, save_as, tmp_path):
    window.session.change({"seed": 77})
    window.session.step(12)
    settle(window)
    plot = window.open_workspace("simulate").plots.plots["fitness"]
    geometry, panes = plot.geometry(), window.findChild(Panes)
    for name in ("small.png", "plot.svg"):
        save_as(tmp_path / name)
        plot.buttons.save.trigger()
    assert plot.geometry() == geometry
    panes.fill_menu.aboutToShow.emit()
    next(each for each in panes.fill_menu.actions() if each.text() == "Fitness").trigger()
    window.session.step(1)
    settle(window)
    assert plot.width() > 0.9 * window.width()
    save_as(tmp_path / "large.png")
    plot.buttons.save.trigger()
    settle(window)
    assert QImage(tmp_path / "small.png").size() == QImage(tmp_path / "large.png").size()
    text = "".join(ET.parse(tmp_path / "plot.svg").getroot().itertext())
    assert "MGA, generation 12, seed 77." in text


def test_one_escape_ends_the_filling_and_the_next_the_presentation(qtbot, window):
    plot = window.open_workspace("simulate").plots.plots["fitness"]
    presentation = window.commands["Presentation mode"]
    presentation.setChecked(True)
    try:
        plot.buttons.fill.trigger()
        qtbot.keyClick(plot.canvas, Qt.Key.Key_Escape)
        assert (plot.buttons.is_filling, window.presenting) == (False, True)
        qtbot.keyClick(plot.canvas, Qt.Key.Key_Escape)
        assert not window.presenting
    finally:
        presentation.setChecked(False)


def test_a_saved_landscape_waits_for_its_ground(qtbot, window, settle, save_as, tmp_path):
    window.session.load("niching-himmelblau")
    settle(window)
    save_as(path := tmp_path / "map.svg")
    window.workspace("simulate").panel.pictures.cornerWidget().save.trigger()
    qtbot.waitUntil(path.exists, timeout=PATIENCE)
    drawing = ET.parse(path).getroot()
    assert drawing.find(".//{*}image") is not None
    assert "Landscape: Himmelblau, MGA, generation 0, seed 1." in "".join(drawing.itertext())
