"""Trees in the window."""

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics

from engine import Tree
from engine.core.canvas import Label
from muga_gui.pictures.trees import AntPicture, _draw_legibly
from muga_gui.shell.tabs import TABS
from muga_gui.widgets.canvas_view import AdaptiveCanvas, CanvasView
from muga_gui.widgets.text import two_lines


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


@pytest.mark.parametrize("names", [("NAND", "OR"), ("+", "*"), ("if_food_ahead", "do2")])
def test_a_tree_of_sixty_nodes_is_shortened_to_fit_a_small_pane(qtbot, names):
    tree = Tree("x")
    for level in range(5):
        tree = Tree(names[level % 2], (tree, tree))
    view, canvas = CanvasView(), AdaptiveCanvas()
    qtbot.addWidget(view)
    _draw_legibly(tree, canvas, lit=tree.size - 1)
    view.show_canvas(canvas)
    line = view.fontMetrics().height()
    small = view.canvas_for(QRectF(0, 0, 20 * line, 16 * line))
    boxes = [shape for shape in small.shapes if isinstance(shape, Label) and shape.on]
    hidden = [int(box.text[1:]) for box in boxes if box.text.startswith("…")]
    assert hidden and len(boxes) - len(hidden) + sum(hidden) == tree.size == 63
    assert boxes[-1].on.colour == "changed"
    assert view.canvas_for(QRectF(0, 0, 200 * line, 160 * line)) is canvas


def test_the_caption_of_a_fit_goes_on_in_a_second_line(qapp):
    metrics = QFontMetrics(qapp.font())
    caption = "Mean squared error: 0.002345 in training, 0.003123 held out (hollow)"
    width = metrics.horizontalAdvance(caption)
    lines = two_lines(metrics, caption, 0.65 * width)
    assert " ".join(lines) == caption
    assert max(map(metrics.horizontalAdvance, lines)) <= 0.65 * width
    assert two_lines(metrics, caption, width + 5) == [caption]
