import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QHelpEvent
from PySide6.QtWidgets import QToolTip

import engine
from engine.charts.ticks import ticks
from engine.problems.ioh_suites import usable_problems
from engine.problems.tours.cities import Cities, Metric
from muga_gui.pictures.base import pictures_for
from muga_gui.pictures.chessboard import attacks
from muga_gui.pictures.scatter import Markers
from muga_gui.pictures.tour import TourMap, edge_shares, layout
from muga_gui.pictures.traps import shares_by_ones
from muga_gui.style import theme
from tests.engine.problems.evaluating import holding
from tests.muga_gui.conftest import PATIENCE, scaled

AWKWARD = [
    {"name": "sphere", "dimensions": 1},
    {"name": "sphere", "dimensions": 3, "encoding": "gray", "bits": 1},
    {"name": "formula", "expression": "0 * x"},
    {"name": "formula", "expression": "0 * y"},
    {"name": "formula", "expression": "1 / floor(x)^2"},
    {"name": "n-queens", "size": 1},
    {"name": "n-queens", "size": 400},
    {"name": "tsp", "cities": 1},
    {"name": "tsp", "cities": 2},
    {"name": "trap", "blocks": 1, "block_size": 1},
    {"name": "trap", "blocks": 500},
]


@pytest.fixture
def shown(qtbot):
    def show(simulation):
        picture = pictures_for(simulation.setup.problem)[0]
        qtbot.addWidget(picture)
        picture.resize(scaled(600, 300))
        picture.show_snapshot(simulation.snapshot())
        picture.show()
        picture.grab()
        return picture

    return show


def colour_at(picture, point):
    x, y = picture.pixels(point).round().astype(int).tolist()
    return picture.grab().toImage().pixelColor(x, y)


def count_of(picture, colour):
    """Pixels of that colour below the legend."""
    legend = picture.fontMetrics().height() + 10
    image = picture.grab(picture.rect().adjusted(0, legend, 0, 0)).toImage()
    return int((np.frombuffer(image.constBits(), np.uint32) == QColor(colour).rgb()).sum())


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "problem", [{"name": name} for name in usable_problems()] + AWKWARD, ids=str
)
def test_every_problem_has_pictures_that_draw_at_any_size(qtbot, problem):
    setup = engine.load({"seed": 1, "problem": problem, "population": {"size": 8}})
    snapshot, pictures = engine.Simulation(setup).snapshot(), pictures_for(setup.problem)
    assert pictures
    for picture in pictures:
        qtbot.addWidget(picture)
        picture.resize(600, 300)
        blank = picture.grab().toImage()
        picture.show_snapshot(snapshot)
        if picture.title == "Optima":  # Its list is made on a thread.
            qtbot.waitUntil(lambda picture=picture: picture.is_ready, timeout=PATIENCE)
        assert picture.grab().toImage() != blank
        picture.resize(30, 70)
        picture.grab()


def test_markers_stand_on_the_map_and_grow_with_copies(qtbot, shown):
    def picture_of(copies):
        picture = shown(holding({"name": "himmelblau"}, [[3.0, 2.0]] + [[-1.0, 4.0]] * copies))
        qtbot.waitUntil(lambda: picture.relief is not None)
        return picture

    one, nine = picture_of(1), picture_of(9)
    assert colour_at(one, (-1, 4)) == QColor(theme.colours.simple)
    assert colour_at(one, (3, 2)) == QColor(theme.colours.good)
    assert count_of(nine, theme.colours.simple) > 6 * count_of(one, theme.colours.simple)
    assert "9 copies" in nine.describe(QPointF(*nine.pixels((-1, 4))))
    assert colour_at(one, (-3.6, -3.6)).lightness() < colour_at(one, (0, 0)).lightness()


def test_equal_genotypes_share_a_marker_and_the_best_comes_first():
    snapshot = holding({"name": "sphere", "dimensions": 1}, [[2.0], [1.0], [2.0]]).snapshot()
    markers = Markers.of(snapshot)
    assert (markers.variables.tolist(), markers.copies.tolist()) == ([[1], [2]], [1, 2])


def test_zooming_keeps_its_centre_and_redraws_the_relief(qtbot, shown):
    picture = shown(holding({"name": "himmelblau"}, [[0.0, 0.0]]))
    picture.zoom(4, (0.75, 0.5))
    qtbot.waitUntil(lambda: picture.relief is not None and picture.relief.low[0] == 0.75)
    assert picture.high.tolist() == [3.75, 1.5]
    qtbot.mousePress(picture, Qt.MouseButton.LeftButton, pos=QPoint(200, 100))
    qtbot.mouseMove(picture, QPoint(300, 100))
    qtbot.mouseRelease(picture, Qt.MouseButton.LeftButton)
    picture.grab()
    assert picture.low[0] < 0.5
    qtbot.keyClick(picture, Qt.Key.Key_Home)
    picture.grab()
    assert (picture.low.tolist(), picture.high.tolist()) == ([-6, -6], [6, 6])


def test_a_section_passes_through_the_best_row(qtbot, shown):
    picture = shown(holding({"name": "sphere", "dimensions": 3}, [[4.0, 4, 4], [1.0, 2, 3]]))
    qtbot.waitUntil(lambda: picture.relief is not None)
    assert picture.relief.values.min() == pytest.approx(9, abs=0.01)
    picture.up.setValue(3)
    qtbot.waitUntil(lambda: picture.relief is not None)
    assert picture.relief.values.min() == pytest.approx(4, abs=0.01)


def test_a_landscape_shows_the_variables_that_are_not_fixed(shown):
    @engine.problem(engine.Reals(2, [3, -1], [3, 1]))
    def one_free(genes):
        return genes @ genes

    @engine.problem(engine.Reals(3, [3, -1, -2], [3, 1, 2]))
    def two_free(genes):
        return genes @ genes

    curve = shown(holding({"name": "one-free"}, [[3.0, 0.5]]))
    assert (curve.low[0], curve.high[0]) == (-1, 1)
    assert colour_at(curve, (0.5, 9.25)) == QColor(theme.colours.simple)
    plane = shown(holding({"name": "two-free"}, [[3.0, 0.5, 1.0]]))
    assert (plane.low.tolist(), plane.high.tolist()) == ([-1, -2], [1, 2])


def test_a_plug_in_s_function_is_not_called_for_its_picture(shown):
    calls = []

    @engine.problem(engine.Reals(2, -1, 1))
    def counted_bowl(genes):
        calls.append(genes)
        return genes @ genes

    picture = shown(holding({"name": "counted-bowl"}, [[0.5, 0.5]]))
    assert colour_at(picture, (0.5, 0.5)) == QColor(theme.colours.simple)
    assert len(calls) == 1


def test_the_tour_joins_its_cities_and_names_them(shown):
    picture = shown(holding({"name": "tsp", "cities": 4, "optimum": 0}, [[0, 2, 1, 3]]))
    middle = picture.points[[0, 2]].mean(axis=0)
    assert colour_at(picture, middle).hue() == pytest.approx(
        QColor(theme.colours.simple).hue(), abs=8
    )
    pointer = QPointF(*picture.pixels(picture.points[2])).toPoint()
    picture.event(QHelpEvent(QEvent.Type.ToolTip, pointer, picture.mapToGlobal(pointer)))
    assert "City 3: x " in QToolTip.text()
    QToolTip.hideText()


def test_other_edges_are_weighed_by_copies():
    tours = np.array([[0, 1, 2, 3], [0, 2, 1, 3]])
    edges, shares = edge_shares(tours, np.array([3, 1]), tours[0])
    assert (edges.tolist(), shares.tolist()) == ([[0, 2], [1, 3]], [0.25, 0.25])


def test_a_matrix_alone_gives_places_at_its_distances():
    matrix = Cities(Metric.EUCLIDEAN, np.random.default_rng(1).random((20, 2))).matrix()
    places = layout(Cities(Metric.EXPLICIT, given=matrix))
    assert Cities(Metric.EUCLIDEAN, places).matrix() == pytest.approx(matrix)


def test_only_attacked_queens_are_marked(shown):
    assert attacks(np.array([0, 2, 1, 3])) == [(1, 2), (0, 3)]
    board = {"name": "n-queens", "size": 4}
    assert count_of(shown(holding(board, [[0, 2, 1, 3]])), theme.colours.bad) > 0
    assert count_of(shown(holding(board, [[1, 3, 0, 2]])), theme.colours.bad) == 0


def test_traps_count_individuals_by_the_ones_in_each_block():
    problem = {"name": "trap", "blocks": 2, "block_size": 2}
    rows = [[1, 1, 0, 0]] * 3 + [[0, 1, 0, 0]]
    snapshot = holding(problem, rows, kind="multiset", size=2).snapshot()
    assert shares_by_ones(snapshot, 2).tolist() == [[0, 0.25, 0.75], [1, 0, 0]]


def test_ticks_are_round():
    assert [text for _, text in ticks(-0.3, 0.31, 7)] == [
        "−0.3",
        "−0.2",
        "−0.1",
        "0",
        "0.1",
        "0.2",
        "0.3",
    ]
    assert ticks(1, 1, 5) == []


def test_the_window_shows_a_tour_and_exports_it(window, settle, tmp_path, monkeypatch, muga):
    export = window.commands["Export the best tour"]
    assert not export.isEnabled()
    cities, saved = tmp_path / "cities.csv", tmp_path / "best.tour"
    cities.write_text("city,x,y\n<b>A</b>,0,0\nB,3,4\nC,3,0\nD,0,4\n")
    window.session.load(engine.load({"problem": {"name": "tsp", "file": str(cities)}}))
    settle(window)
    assert any(picture.isVisible() for picture in window.findChildren(TourMap))
    monkeypatch.setattr("muga_gui.shell.saving.ask_save_path", lambda *_: saved)
    export.trigger()
    settle(window)
    assert '"tour_length": 14' in muga("inspect", cities, "--tour", saved, "--json")[1]
