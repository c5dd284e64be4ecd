import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor

import engine
from muga_gui.pictures.base import pictures_for
from muga_gui.pictures.block_diagram import Camera, Scale
from muga_gui.pictures.landscape import ContourMap
from muga_gui.pictures.sampling import Sampler
from muga_gui.style import theme
from tests.engine.problems.evaluating import holding
from tests.muga_gui.conftest import PATIENCE, scaled


def finished(qtbot, simulation, title):
    picture = next(p for p in pictures_for(simulation.setup.problem) if p.title == title)
    qtbot.addWidget(picture)
    picture.resize(scaled(600, 400))
    picture.show_snapshot(simulation.snapshot())
    picture.grab()
    qtbot.waitUntil(lambda: picture.is_ready, timeout=PATIENCE)
    return picture


def colour_at(picture, pixel):
    return picture.grab().toImage().pixelColor(*map(int, pixel))


def test_the_block_turns_by_keys_and_dragging_with_the_population_on_it(qtbot):
    surface = finished(qtbot, holding({"name": "himmelblau"}, [[3.0, 2.0], [-3.0, 0.0]]), "3-D")
    places = set()
    for turn in (
        lambda: None,
        lambda: qtbot.keyClick(surface, Qt.Key.Key_Left),
        lambda: (
            qtbot.mousePress(surface, Qt.MouseButton.LeftButton, pos=QPoint(200, 100)),
            qtbot.mouseMove(surface, QPoint(300, 130)),
        ),
    ):
        turn()
        surface.grab()
        top = surface.pixels_of(3 / 6, 2 / 6, surface.block.scale.heights(0.0))
        assert colour_at(surface, top) == QColor(theme.colours.good)
        places.add(tuple(top.round()))
    assert len(places) == 3
    qtbot.keyClick(surface, Qt.Key.Key_Home)
    assert surface.camera == Camera()


@pytest.mark.parametrize("turn", [0, 0.6, np.pi / 2, 4])
def test_the_block_is_drawn_where_its_points_project_and_hides_its_far_side(qtbot, turn):
    hill = holding({"name": "formula", "expression": "x^2 + y^2"}, [[0.0, 0.0]])
    block, camera = finished(qtbot, hill, "3-D").block, Camera(turn, 0.15)
    x, y = camera.floor_point(np.zeros(2), np.array([-0.8, 0.8]))
    rows, columns = ((1 - y) * 300).astype(int), ((1 + x) * 300).astype(int)
    z, cells = block.heights[rows, columns], np.arange(block.heights.size, dtype=np.uint32)
    assert block.hides(camera, x, y, z).tolist() == [False, True]
    (low, high), up = camera.span, camera.project(x, y, z)[1][0]
    seen = block.seen(camera, cells, 1, (201, 600), 600)[int(600 * (high - up) / (high - low)), 100]
    assert divmod(int(seen), 600) == pytest.approx((rows[0], columns[0]), abs=6)


@pytest.mark.parametrize("values", [[1.0, 1.0], [np.nan, np.inf], [0.0, 1e-9, 1e12], [-5, 0, 5]])
def test_heights_are_finite_and_the_best_is_never_below(values):
    heights = Scale.of(np.array([values], float), 1).heights(values)
    assert np.isfinite(heights).all() and (np.diff(heights) >= 0).all()


def test_infeasible_ground_and_rows_are_red(qtbot):
    disc = {"name": "formula", "expression": "x + y", "constraints": "x^2 + y^2 <= 9"}
    picture = finished(qtbot, holding(disc, [[0.0, 0.0], [4.0, 4.0]]), "Landscape")
    picture.grab()
    inside, outside = (colour_at(picture, picture.pixels(at)) for at in ((1, -1.5), (3, -3.5)))
    assert inside.red() <= inside.blue() and outside.red() > outside.blue() + 10
    cross = colour_at(picture, picture.pixels((4, 4)))
    assert cross.getRgb() == pytest.approx(QColor(theme.colours.bad).getRgb(), abs=50)


@pytest.mark.parametrize("batch", [False, True])
def test_samples_follow_a_user_s_function_and_leave_holes_where_it_fails(batch):
    @engine.problem(engine.Reals(2, [0, -2], [1, 2]), batch=batch, constraints=lambda g: g.T[1] - 1)
    def slope(genes):
        if np.any((genes.T[0] == 0) & (genes.T[1] == 0)):
            raise ValueError("no value here")
        return 3 * genes.T[0] + genes.T[1]

    sampler = Sampler(engine.load({"problem": {"name": "slope"}}).problem, (0, 1))
    while sampler.done < sampler.total:
        sampler.take_turn()
    x, y = np.array([0.3, 0.9, 0.0]), np.array([-1.1, 1.7, 0.0])
    assert sampler.samples.heights([x, y]) == pytest.approx([-0.2, 4.4, np.nan], nan_ok=True)
    assert (sampler.samples.violations([x, y]) > 0).tolist() == [False, True, False]
    assert sampler.failures == 1 and "no value here" in sampler.first_failure


def test_a_landscape_on_request_can_be_stopped_and_changes_no_run(qtbot, window, settle):
    calls = []

    @engine.problem(engine.Reals(2, -1, 1))
    def own_bowl(genes):
        calls.append(1)
        return -genes @ genes

    window.session.load({"seed": 1, "problem": {"name": "own-bowl"}, "algorithm": "sga"})
    before, paid = settle(window).snapshot, len(calls)
    picture = window.findChild(ContourMap)
    button = picture.sampling_bar.button
    button.click()
    button.click()
    settle(window)
    assert len(calls) == paid + 1
    button.click()
    after = settle(window).snapshot
    assert len(calls) == paid + 65 * 65
    assert after.state == before.state and after.statistics["evaluations"] == paid
    qtbot.waitUntil(lambda: picture.relief and picture.relief.values.max() > -0.001)
