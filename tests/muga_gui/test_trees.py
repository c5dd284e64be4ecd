"""Trees in the window."""

import pytest
from PySide6.QtWidgets import QApplication

from muga_gui.pictures.trees import AntPicture
from muga_gui.shell.tabs import TABS
from tests.muga_gui.test_problem_files import drop  # noqa: F401

MOMENTA = "mass;momentum;speed\n" + "".join(
    f"{m},5;{(2 * m + 1) * (m % 4)};{2 * (m % 4)}\n" for m in range(12)
)


def shown(window, settle, preset, generations):
    window.session.load(preset)
    window.session.step(generations)
    settle(window)
    return window.open_workspace("simulate")


@pytest.mark.parametrize("preset", ["koza-quartic", "simple-or-exact"])
def test_every_workspace_opens_on_trees(window, settle, preset):
    assert "size.mean" in shown(window, settle, preset, 2).plots.plots
    for name in TABS:
        workspace = window.open_workspace(name)
        settle(window)
        assert not workspace.grab().isNull()


def test_a_dropped_table_gives_a_formula_for_the_chosen_column(
    window,
    settle,
    qtbot,
    drop,
    save_as,
    tmp_path,  # noqa: F811
):
    dialog = drop(MOMENTA)
    dialog.target.edited.emit("momentum")
    qtbot.waitUntil(lambda: not dialog.busy)
    dialog.open_button.click()
    settle(window)
    window.session.step(5)
    settle(window)
    window.commands["Copy the formula as LaTeX"].trigger()
    qtbot.waitUntil(lambda: QApplication.clipboard().text().startswith(r"$\mathit{momentum} = "))
    save_as(path := tmp_path / "formula.py")
    window.commands["Export the formula"].trigger()
    qtbot.waitUntil(path.exists)
    exec(path.read_text("utf-8"), module := {})
    assert module["predict"](mass=30.0, speed=7.0) == pytest.approx(210)


def test_the_ant_walks_and_then_begins_again(window, settle):
    picture = shown(window, settle, "santa-fe-ant", 1).panel.pictures.currentWidget()
    assert isinstance(picture, AntPicture)
    picture.step, steps = None, []
    for _ in range(700):
        picture.advance()
        steps.append(picture.step)
    assert steps[:3] == [0, 1, 2] and steps.count(0) == 2
