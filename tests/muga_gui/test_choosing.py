"""Choosing draws in Step through."""

import pytest
from PySide6.QtCore import QPoint, Qt

import engine
from muga_gui.workspaces.step_through.choice_dialog import ChoiceDialog
from tests.muga_gui.conftest import type_into


class Lecturer:
    def __init__(self, window, settle, qtbot):
        self.window, self.settle, self.qtbot = window, settle, qtbot
        window.session.load("textbook")
        self.stepper = window.open_workspace("step_through").stepper
        settle(window)

    @property
    def event(self):
        return self.stepper.playback.event

    @property
    def children(self):
        playback = self.stepper.playback
        return [playback.scene.encoding.text(each.genes) for each in playback.survivors]

    def go_to(self, stage, place):
        phase = next(each for each in self.stepper.playback.phases if str(each.stage) == stage)
        self.stepper.jump(phase.events[place].index)

    def do(self, command):
        self.window.commands[command].trigger()
        self.settle(self.window)

    def ask(self):
        self.do("Choose a draw")
        return next(each for each in self.window.findChildren(ChoiceDialog) if each.isVisible())

    def click(self, dialog, x, y):
        dialog.picture.grab()  # Painting places the picture.
        place = QPoint(*dialog.picture.pixels((x, y)).round().astype(int).tolist())
        self.qtbot.mouseClick(dialog.picture, Qt.MouseButton.LeftButton, pos=place)

    def confirm(self, dialog):
        dialog.choose.click()
        self.settle(self.window)


@pytest.fixture
def lecturer(window, settle, qtbot):
    return Lecturer(window, settle, qtbot)


def test_clicks_choose_the_spin_the_cut_and_the_flips(lecturer, window, tmp_path, save_as):
    lecturer.go_to("selection", 1)
    index, dialog = lecturer.event.index, lecturer.ask()
    lecturer.click(dialog, -0.5, -0.5 / 1.3)  # at 0.65 of a turn, in the narrow slot of 01000
    assert dialog.answer.text() == "P2"
    lecturer.confirm(dialog)
    assert (lecturer.event.index, lecturer.event.winner.row) == (index, 2)

    lecturer.go_to("crossover", 2)
    lecturer.click(dialog := lecturer.ask(), 1.1, -1)
    lecturer.confirm(dialog)
    assert (lecturer.event.cuts, lecturer.children) == ([1], ["01000", "11000", "10011", "11000"])

    lecturer.go_to("mutation", -1)
    (dialog := lecturer.ask()).draws.setCurrentRow(1)
    for x in (0.5, 2.5, 4.5, 2.5):
        lecturer.click(dialog, x, -0.5)
    lecturer.confirm(dialog)
    assert (lecturer.event.after.row, lecturer.event.positions) == (1, [0, 4])

    save_as(tmp_path / "mine.toml")
    lecturer.do("Save setup as")
    lecturer.qtbot.waitUntil((tmp_path / "mine.toml").exists)
    final = engine.run(engine.load(tmp_path / "mine.toml", {"seed": 99})).final
    assert [final.problem.encoding.text(genes) for genes in final.genes] == lecturer.children

    for _ in range(3):
        lecturer.do("Undo the choice")
    assert lecturer.children == ["01100", "11001", "11011", "10000"]
    assert not window.commands["Undo the choice"].isEnabled()
    assert window.session.frame.edits == ()


def test_a_mating_offers_its_parents_and_a_refusal_keeps_the_dialog(lecturer, window, qtbot):
    window.session.compare(True)
    lecturer.settle(window)
    lecturer.go_to("crossover", 1)
    lecturer.do("Step into")
    index, dialog = lecturer.event.index, lecturer.ask()
    dialog.draws.setCurrentRow(1)
    type_into(qtbot, dialog.answer, "P9")
    lecturer.settle(window)
    assert "the parents are P0 to P3" in dialog.error.text()
    type_into(qtbot, dialog.answer, "10011")
    lecturer.settle(window)
    assert (lecturer.event.index, lecturer.stepper.inside) == (index, True)
    assert lecturer.children[:2] == ["01101", "10011"]
    window.session.step(3)
    frame = lecturer.settle(window)
    assert frame.compared.snapshot.generation == frame.generation == 3


def test_another_operator_passes_over_the_choices_that_it_has_no_draw_for(lecturer, window):
    window.session.change({"selection.name": "tournament"})
    lecturer.settle(window)
    assert 'selection "tournament"' in window.notices.text
    lecturer.go_to("crossover", 1)
    assert lecturer.event.cuts == [4]


def test_a_saved_setup_holds_the_choices_after_the_cursor_too(lecturer, window, tmp_path, save_as):
    window.session.step(2)
    lecturer.settle(window)
    lecturer.go_to("crossover", 1)
    lecturer.confirm(lecturer.ask())
    window.session.seek(0)
    lecturer.settle(window)
    save_as(tmp_path / "mine.toml")
    lecturer.do("Save setup as")
    lecturer.qtbot.waitUntil((tmp_path / "mine.toml").exists)
    assert engine.load(tmp_path / "mine.toml").choices.generations == [1, 3]
