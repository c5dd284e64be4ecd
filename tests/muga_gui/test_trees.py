"""Trees in the window."""

import pytest

from muga_gui.pictures.trees import AntPicture
from muga_gui.shell.tabs import TABS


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


def test_the_ant_walks_and_then_begins_again(window, settle):
    picture = shown(window, settle, "santa-fe-ant", 1).panel.pictures.currentWidget()
    assert isinstance(picture, AntPicture)
    picture.step, steps = None, []
    for _ in range(700):
        picture.advance()
        steps.append(picture.step)
    assert steps[:3] == [0, 1, 2] and steps.count(0) == 2
