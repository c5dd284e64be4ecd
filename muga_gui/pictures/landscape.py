"""A function of real variables as a curve or a contour map, with the population on it."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QTimer, Slot
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtWidgets import QSpinBox

from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.core.problem import Problem
from engine.problems.landscape import Landscape, variable_name
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import PlottedPicture, population_colour
from muga_gui.pictures.relief import Relief, affordable, relief, section
from muga_gui.session.runner import Runner
from muga_gui.shell.crashes import report
from muga_gui.style import theme
from muga_gui.widgets.layout import row
from muga_gui.widgets.plane import polygon
from muga_gui.widgets.shading import shaded_image
from muga_gui.widgets.text import counted, number

_MAX_MARKERS = 600
_SAMPLED_GENES = 200_000
_DEEPEST = 0.7  # the darkest shade of the ground, on which markers must stand out


class Markers(NamedTuple):
    """Rows of the population, best first. Equal genotypes share one marker."""

    variables: FloatMatrix
    rows: Ints
    copies: Floats

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Markers":
        encoding = snapshot.problem.encoding
        order = np.argsort(-snapshot.state.population.score, kind="stable")
        most = max(1, min(_MAX_MARKERS, _SAMPLED_GENES // encoding.length))
        order = order[:: -(-len(order) // most)]
        twins: dict[bytes, int] = {}
        first = [twins.setdefault(snapshot.genes[row].tobytes(), row) for row in order.tolist()]
        rows = np.array(list(twins.values()))
        copies = np.bincount(first, snapshot.copies[order])[rows]
        return cls(np.asarray(encoding.variables(snapshot.genes[rows])), rows, copies)


def _free_variables(problem: Problem) -> list[int]:
    """The variables that are not fixed by equal bounds. If all are fixed, the first stands in."""
    bounds = problem.encoding.variable_bounds
    return [] if bounds is None else np.flatnonzero(np.less(*bounds)).tolist() or [0]


class Scatter(PlottedPicture):
    """What the curve and the map share. A plug-in's function is never called for a picture."""

    rank = 1
    share = 55

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        assert problem.encoding.variable_bounds
        lower, upper = problem.encoding.variable_bounds
        self.lower_bounds, self.free = lower, _free_variables(problem)
        margin = (lower == upper) * np.maximum(1, abs(lower)) / 1e5  # a fixed variable needs width
        self.lowest, self.highest = lower - margin, upper + margin
        self.known = problem if isinstance(problem, Landscape) else None
        self._marked: tuple[Markers, FloatMatrix] | None = None

    def draw_markers(
        self, painter: QPainter, snapshot: Snapshot, markers: Markers, points: FloatMatrix
    ) -> None:
        colours, self._marked = theme.colours, (markers, points)
        painter.setPen(QPen(QColor(colours.surface), 1))
        inks = QColor(population_colour(snapshot)), QColor(colours.good)
        radii = np.minimum(4.2, markers.copies**0.5) * self.fontMetrics().height() / 5.5
        pixels, optimal = self.pixels(points), snapshot.optimal[markers.rows]
        for place in np.lexsort((-radii, optimal)).tolist():  # small ones are not hidden
            centre = QPointF(*pixels[place])
            if self.plot.adjusted(-1, -1, 1, 1).contains(centre):
                painter.setBrush(inks[int(optimal[place])])
                painter.drawEllipse(centre, radii[place], radii[place])
        painter.setBrush(Qt.BrushStyle.NoBrush)

    def draw_optima(self, painter: QPainter, points: FloatMatrix) -> None:
        reach = self.fontMetrics().height() * 0.4
        pixels = self.pixels(np.unique(points, axis=0))
        arms = [
            QLineF(x - dx, y - dy, x + dx, y + dy)
            for x, y in pixels.tolist()
            for dx, dy in ((reach, 0), (0, reach))
            if self.plot.contains(x, y)
        ]
        for colour, width in ((theme.colours.surface, 3.5), (theme.colours.good, 1.5)):
            painter.setPen(QPen(QColor(colour), width))
            painter.drawLines(arms)

    def draw_legend(
        self, painter: QPainter, area: QRectF, snapshot: Snapshot, *more: tuple[str, QColor, str]
    ) -> None:
        """Draw a line of symbols with their meanings, as far as they fit."""
        colours, metrics = theme.colours, self.fontMetrics()
        ink = QColor(population_colour(snapshot))
        entries = [("●", ink, "larger with more copies"), *more]
        if self.known and (optima := len(self.known.optima)):
            held = f"optima: {snapshot.statistics['peaks_found']:.0f} of {optima} held"
            entries.insert(0, ("+", QColor(colours.good), held if optima > 1 else "optimum"))
        line = QRectF(area.left(), area.top(), area.width(), metrics.height() + 2)
        area.setTop(line.bottom() + 2)
        for symbol, colour, text in entries:
            if metrics.horizontalAdvance(f"{symbol} {text}") > line.width():
                return
            for words, pen in ((f"{symbol} ", colour), (f"{text}    ", QColor(colours.muted))):
                painter.setPen(pen)
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, words)
                line.setLeft(line.left() + metrics.horizontalAdvance(words))

    def describe(self, pointer: QPointF) -> str:
        if not (self._marked and self.snapshot):
            return ""
        markers, points = self._marked
        place = self.nearest(points, pointer)
        if place is None or markers.rows[place] >= len(self.snapshot.genes):
            return ""
        named = enumerate(markers.variables[place, :6].tolist())
        return "\n".join(
            (
                ", ".join(f"{variable_name(axis)} = {value:.7g}" for axis, value in named),
                f"fitness {number(self.snapshot.fitness[markers.rows[place]])}, "
                + counted(markers.copies[place], "copy", "copies"),
            )
        )


class Curve(Scatter):
    title = "Landscape"
    _extent: Floats | None = None

    @staticmethod
    def suits(problem: Problem) -> bool:
        return len(_free_variables(problem)) == 1

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        markers, axis = Markers.of(snapshot), self.free[0]
        points = np.column_stack((markers.variables[:, axis], snapshot.fitness[markers.rows]))
        bottom, top = self._heights_spanned(points[:, 1])
        self.draw_legend(painter, area, snapshot)
        view = self.in_view((self.lowest[axis], bottom), (self.highest[axis], top))
        self.frame(painter, area, *view, (variable_name(axis), "fitness"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.known:
            painter.save()
            painter.setClipRect(self.plot)
            painter.setPen(QPen(QColor(theme.colours.one), 1))
            curve = self._curve(self.low[0], self.high[0])
            for piece in np.split(curve, np.flatnonzero(~np.isfinite(curve[:, 1]))):
                pixels = self.pixels(piece[np.isfinite(piece[:, 1])])
                painter.drawPolyline(polygon(pixels.clip(-1e5, 1e5)))
            painter.restore()
            if len(optima := self.known.optima):
                heights = np.full(len(optima), self.known.optimum)
                self.draw_optima(painter, np.column_stack((optima[:, axis], heights)))
        self.draw_markers(painter, snapshot, markers, points)

    def _curve(self, start: float, end: float) -> FloatMatrix:
        assert self.known
        x = np.linspace(start, end, max(2, min(2 * self.width(), affordable(self.known) // 40)))
        return np.column_stack((x, section(self.known, self.lower_bounds, {self.free[0]: x})))

    def _heights_spanned(self, fitness: Floats) -> tuple[float, float]:
        """The range only grows, so that the axis holds still while the population gathers."""
        if self._extent is None:
            ends = self.lowest[self.free[0]], self.highest[self.free[0]]
            self._extent = self._curve(*ends)[:, 1] if self.known else fitness
        seen = np.append(self._extent, fitness).clip(-1e300, 1e300)
        seen = seen[np.abs(seen) < 1e300]
        self._extent = np.array([seen.min(), seen.max()] if len(seen) else [0.0, 0.0])
        bottom, top = self._extent.tolist()
        margin = max(0.07 * (top - bottom), 1e-6 * abs(top)) or 1.0
        return bottom - margin, top + margin


class ContourMap(Scatter):
    """With more than two variables, it shows a section through the best row."""

    title = "Landscape"

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.relief: Relief | None = None
        self._image: QImage | None = None
        self._asked: object = None
        self._runner = Runner(self)
        self._runner.busy_changed.connect(self._repaint)
        self._runner.failed.connect(lambda error: report(error, self))
        self._pause = QTimer(self, singleShot=True)
        """The pause between reliefs leaves time for the run."""
        self._pause.timeout.connect(self._repaint)
        self.across, self.up = map(self._chooser, self.free, ("across", "up"))
        self._choosers = row(self.across, self.up, spacing=4)
        self._choosers.setParent(self)
        self._choosers.setVisible(len(self.lowest) > 2)

    @staticmethod
    def suits(problem: Problem) -> bool:
        return len(_free_variables(problem)) >= 2

    def _chooser(self, variable: int, direction: str) -> QSpinBox:
        box = QSpinBox(prefix="x", suffix=f" {direction}", minimum=1, maximum=len(self.lowest))
        box.setValue(variable + 1)
        box.setToolTip(f"The variable that runs {direction} the picture")
        box.setAccessibleName(f"Variable {direction}")
        box.valueChanged.connect(self._choose)
        return box

    @Slot()
    def _choose(self) -> None:
        self.relief = None
        self.zoom(0)

    @property
    def axes(self) -> tuple[int, int]:
        across, up = self.across.value() - 1, self.up.value() - 1
        return across, up if up != across else (up + 1) % len(self.lowest)

    def restyle(self) -> None:
        self._image = None

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        markers, axes = Markers.of(snapshot), list(self.axes)
        self._draw_heading(painter, area, snapshot)
        view = self.in_view(self.lowest[axes], self.highest[axes])
        self.frame(painter, area, *view, [variable_name(axis) for axis in axes])
        if self.known:
            self._ask(self.known, markers.variables[0])
            self._draw_relief(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.known and len(self.known.optima):
            self.draw_optima(painter, self.known.optima[:, axes])
        self.draw_markers(painter, snapshot, markers, markers.variables[:, axes])

    def _draw_heading(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        if len(self.lowest) > 2:
            size = self._choosers.sizeHint()
            self._choosers.setGeometry(self.width() - size.width() - 8, 2, *size.toTuple())
            beside = area.adjusted(0, 0, -size.width() - 6, 0)
            self.caption(painter, beside, "Section through the best row now" if self.known else "")
            area.setTop(max(beside.top(), size.height() + 4))
        scale = []
        if self.relief and np.isfinite(self.relief.best):
            ends = (_DEEPEST, "map's best", self.relief.best), (0.1, "worst", self.relief.worst)
            scale = [
                ("■", theme.tint(theme.colours.one, strength), f"{name} {value:.4g}")
                for strength, name, value in ends
            ]
        self.draw_legend(painter, area, snapshot, *scale)

    def _ask(self, problem: Landscape, best: Floats) -> None:
        """Start on the relief of what is in view, unless that is done or another is under way."""
        through = best.copy()
        through[list(self.axes)] = 0
        ratio = self.devicePixelRatioF()
        pixels = int(ratio * self.plot.width()), int(ratio * self.plot.height())
        wanted = (through.tobytes(), self.axes, *self.low, *self.high, pixels)
        is_free = not (self._runner.busy or self._pause.isActive())
        if wanted != self._asked and is_free and min(pixels) > 0:
            self._asked = wanted
            work = partial(relief, problem, through, self.axes, self.low, self.high, pixels)
            self._runner.compute(lambda _: work(), self._take)
            self._pause.start(30 if len(through) == 2 or self.relief is None else 250)

    def _take(self, found: Relief) -> None:
        self.relief, self._image = found, None

    @Slot()
    def _repaint(self) -> None:
        self.update()

    def _draw_relief(self, painter: QPainter) -> None:
        if self.relief is None:
            return
        colours, ground = theme.colours, self.relief
        if self._image is None:
            self._image = shaded_image(
                ground.shades, colours.surface, theme.tint(colours.one, _DEEPEST)
            )
        # Until a new relief arrives, the old one is stretched to where it belongs.
        (left, bottom), (right, top) = self.pixels([ground.low, ground.high]).clip(-1e6, 1e6)
        painter.save()
        painter.setClipRect(self.plot.adjusted(1, 1, 0, 0))
        painter.drawImage(QRectF(left, top, right - left, bottom - top), self._image)
        painter.restore()
