"""The best tour on a map of the cities, over the edges that the rest of the population uses."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.problem import Problem
from engine.problems.tours import Salesman
from engine.problems.tours.cities import Cities
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import PlottedPicture, sampled_rows
from muga_gui.style import theme
from muga_gui.widgets.plane import is_thumbnail, lines, nearest, polygon
from muga_gui.widgets.text import number

_SAMPLED_EDGES = 30_000
_MAX_OTHER_EDGES = 400
_MAX_DRAWN_CITIES = 3_000
_SMOOTHED_PIXELS = 150_000  # the length of line beyond which antialiasing is too slow
_LANDMARKS = 100
_STRENGTHS = 4


def layout(cities: Cities) -> FloatMatrix:
    """A place on the page for each city, in which distances look about right."""
    if cities.points is None:
        return _scaled_from_distances(cities)
    points = cities.points[:, :2].copy()
    if cities.on_globe:  # degrees of longitude are shorter away from the equator
        middle = (points[:, 1].min() + points[:, 1].max()) / 2
        points[:, 0] *= max(0.2, math.cos(math.radians(middle)))
    return points


def _scaled_from_distances(cities: Cities) -> FloatMatrix:
    """Place the cities by classical multidimensional scaling, from distances to a few of them."""
    everyone = np.arange(len(cities))[:, np.newaxis]
    landmarks = everyone[:: 1 + len(cities) // _LANDMARKS].T
    apart = np.minimum(cities.between(everyone, landmarks), cities.between(landmarks, everyone))
    squares = np.minimum(apart, 4 * np.median(apart) or math.inf) ** 2 / 2  # huge means no road
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    directions, strengths, _ = np.linalg.svd(squares, full_matrices=False)
    points = np.zeros((len(cities), 2))
    points[:, : len(strengths)] = directions[:, :2] * np.sqrt(strengths[:2])
    return points


def edge_shares(tours: IntMatrix, copies: Ints, best: Ints) -> tuple[IntMatrix, Floats]:
    """The commonest edges that `best` lacks, with the share of individuals that use each."""
    size = len(best)

    def keys(rows: IntMatrix) -> IntMatrix:
        following = np.roll(rows, -1, axis=-1)
        return np.asarray(np.minimum(rows, following) * size + np.maximum(rows, following))

    edges, places = np.unique(keys(tours).ravel(), return_inverse=True)
    shares = np.bincount(places, np.repeat(copies, size)) / copies.sum()
    others = np.flatnonzero(~np.isin(edges, keys(best)))
    others = others[np.argsort(-shares[others], kind="stable")[:_MAX_OTHER_EDGES]]
    return np.column_stack(np.divmod(edges[others], size)), shares[others]


class TourMap(PlottedPicture):
    title = "Tour"
    share = 55
    problem: Salesman

    def __init__(self, problem: Salesman) -> None:
        super().__init__(problem)
        self.points = layout(problem.cities)

    @staticmethod
    def suits(problem: Problem) -> bool:
        return isinstance(problem, Salesman)

    def describe(self, pointer: QPointF) -> str:
        city = nearest(self.pixels(self.points), pointer)
        return "" if city is None else f"City {self.problem.cities.description(city)} (gene {city})"

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        colours, cities = theme.colours, self.problem.cities
        row = snapshot.best_row
        tour, optimal = snapshot.genes[row], snapshot.optimal[row]
        heading = f"Best tour now: {number(snapshot.fitness[row])}{' (optimal)' * bool(optimal)}."
        crowded = len(cities) > _MAX_DRAWN_CITIES
        self.caption(painter, area, heading + " Grey: other tours' edges." * (not crowded), heading)
        if cities.points is None:
            self.caption(painter, area, "Places are estimated from the distances.", below=True)
        self._fit(area)
        painter.setClipRect(area)
        pixels = self.pixels(self.points).clip(-1e6, 1e6)
        legs = self._legs(pixels[np.append(tour, tour[0])], area)
        length = np.abs(legs[:, 2:] - legs[:, :2]).sum()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, bool(length < _SMOOTHED_PIXELS))
        if not crowded:
            self._draw_others(painter, snapshot, tour, pixels)
        ink = QColor(colours.good if optimal else self.ink)
        # Wide lines are slow, so a long tangle is drawn thin.
        pen = self.pen(ink, 2) if length < _SMOOTHED_PIXELS / 4 else QPen(ink, 1)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        painter.setPen(pen)
        painter.drawLines(lines(legs))
        if cities.directed:
            self._draw_arrows(painter, legs, ink)
        if not crowded:
            self._draw_cities(painter, pixels)

    def _fit(self, area: QRectF) -> None:
        """Fit the cities into the area, with the same scale in both directions."""
        margin = self.fontMetrics().height() * 0.6
        inside = area.adjusted(margin, margin, -margin, -margin)
        self.fit(inside, self.points.min(axis=0), self.points.max(axis=0))

    def _legs(self, route: FloatMatrix, area: QRectF) -> FloatMatrix:
        """The ends of the legs in view. If there are too many, some cities are skipped."""
        starts, ends = route[:-1], route[1:]
        reaching = np.maximum(starts, ends) >= (area.left(), area.top())
        reaching &= np.minimum(starts, ends) <= (area.right(), area.bottom())
        shown = np.flatnonzero(reaching.all(axis=1))
        length = np.abs(ends - starts)[shown].clip(max=area.height()).sum()
        stride = 1 + int(max(len(shown) / _MAX_DRAWN_CITIES, length / (4 * _SMOOTHED_PIXELS)))
        shown = shown[::stride]
        return np.hstack((route[shown], route[np.minimum(shown + stride, len(starts))]))

    def _draw_others(
        self, painter: QPainter, snapshot: Snapshot, best: Ints, pixels: FloatMatrix
    ) -> None:
        sample = sampled_rows(snapshot, _SAMPLED_EDGES)
        edges, shares = edge_shares(snapshot.genes[sample], snapshot.copies[sample], best)
        strengths = np.ceil(_STRENGTHS * np.sqrt(shares).clip(0, 1))
        for strength in range(1, _STRENGTHS + 1):
            painter.setPen(QPen(theme.tint(theme.colours.muted, 0.75 * strength / _STRENGTHS), 1))
            painter.drawLines(lines(pixels[edges[strengths == strength]].reshape(-1, 4)))

    def _draw_arrows(self, painter: QPainter, legs: FloatMatrix, ink: QColor) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink)
        for leg in lines(legs[np.hypot(*(legs[:, 2:] - legs[:, :2]).T) > 24][:200]):
            along, middle = (leg.p2() - leg.p1()) * (5 / leg.length()), leg.center()
            aside = QPointF(along.y(), -along.x()) * 0.8
            painter.drawPolygon(
                QPolygonF([middle + along, middle - along + aside, middle - along - aside])
            )

    def _draw_cities(self, painter: QPainter, pixels: FloatMatrix) -> None:
        metrics, plot = self.fontMetrics(), self.plot
        inside = (pixels >= (plot.left() - 1, plot.top() - 1)) & (
            pixels <= (plot.right() + 1, plot.bottom() + 1)
        )
        shown = np.flatnonzero(inside.all(axis=1))
        size = 5.0 if len(shown) <= 150 else 3 if len(shown) <= 600 else 2
        size = min(size, 3.5) if is_thumbnail(self) else size * self.enlargement
        pen = QPen(QColor(theme.colours.text), size * theme.line_scale**0.5)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        painter.setPen(pen)
        painter.drawPoints(polygon(pixels[shown]))
        if len(shown) > 30 * self.enlargement or is_thumbnail(self):
            return
        taken: list[QRectF] = []
        for city in shown.tolist():
            name = metrics.elidedText(
                self.problem.cities.label(city), Qt.TextElideMode.ElideRight, 8 * metrics.height()
            )
            x, y = pixels[city]
            box = QRectF(
                x + 4 * self.enlargement,
                y - metrics.height(),
                metrics.horizontalAdvance(name) + 2,
                0,
            )
            box.setHeight(metrics.height())
            if box.right() > self.width() - 8:
                box.moveRight(x - 4)
            if box.top() < plot.top():
                box.moveTop(y)
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                painter.drawText(box, Qt.TextFlag.TextSingleLine, name)
