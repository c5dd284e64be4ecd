"""A function of real variables as a curve or a contour map, with the population on it."""

from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer, Slot
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QSpinBox

from engine.compiler.structs import FloatMatrix, Floats
from engine.core.problem import Problem
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.overlays.base import Overlay, overlay_of
from muga_gui.pictures.relief import Relief, Terrain, affordable, relief, section
from muga_gui.pictures.scatter import (
    Key,
    Markers,
    Scatter,
    free_variables,
    ground_keys,
    ground_ramps,
)
from muga_gui.session.runner import Runner
from muga_gui.shell.crashes import report
from muga_gui.style import theme
from muga_gui.widgets.canvas_view import ShapePlane, colour_of
from muga_gui.widgets.layout import row
from muga_gui.widgets.plane import lines
from muga_gui.widgets.shading import dyed_image


class Overlaid(Scatter, ShapePlane):
    """A landscape over which the algorithm may draw."""

    def draw_overlay(self, painter: QPainter, overlay: Overlay) -> None:
        painter.save()
        painter.setClipRect(self.plot.adjusted(1, 1, 0, 0))
        for _ in self.paint_shapes(painter, overlay.shapes):
            pass
        painter.restore()


def _keys_of(overlay: Overlay) -> list[Key]:
    return [(symbol, QColor(colour_of(ink)), text) for symbol, ink, text in overlay.keys]


class Curve(Overlaid):
    title = "Landscape"
    _extent = np.empty(0)
    _measured: Terrain | None = None

    @staticmethod
    def suits(problem: Problem) -> bool:
        return len(free_variables(problem)) == 1

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        markers, axis, terrain = Markers.of(snapshot), self.free[0], self.terrain
        points = np.column_stack((markers.variables[:, axis], snapshot.fitness[markers.rows]))
        overlay = overlay_of(snapshot, (axis,))
        heights = np.concatenate([points[:, 1], *(shape.points[:, 1] for shape in overlay.shapes)])
        bottom, top = self._heights_spanned(heights)
        top += 0.07 * (top - bottom) * bool(overlay.shapes)  # There may be words above a peak.
        view = self.in_view((self.lowest[axis], bottom), (self.highest[axis], top))
        curve, infeasible = self._curve(view[0][0], view[1][0])
        self.draw_request(painter, area)
        keys = ground_keys(bool(infeasible.any()))[:-1]
        self.draw_legend(painter, area, snapshot, *_keys_of(overlay), *keys)
        self.frame(painter, area, *view, (self.name_of(axis), "fitness"))
        if terrain:
            self._draw_curve(painter, self.pixels(curve), infeasible)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if len(self.optima):
            heights = np.full(len(self.optima), self.problem.optimum)
            self.draw_optima(painter, self.pixels(np.column_stack((self.optima[:, axis], heights))))
        found, fitness = self.found_optima(snapshot)
        self.draw_found(painter, self.pixels(np.column_stack((found[:, axis], fitness))))
        self.draw_overlay(painter, overlay)
        self.draw_markers(painter, snapshot, markers, self.pixels(points))

    def _draw_curve(self, painter: QPainter, pixels: FloatMatrix, infeasible: NDArray[Any]) -> None:
        painter.save()
        painter.setClipRect(self.plot.adjusted(1, 1, 0, 0))
        if infeasible.any():
            ramp = theme.colours.surface, theme.tint(theme.colours.bad, 0.2)
            painter.drawImage(self.plot, dyed_image(infeasible[np.newaxis], [ramp], None))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(self.pen(theme.colours.one))
        legs = np.hstack((pixels[:-1], pixels[1:]))
        painter.drawLines(lines(legs[np.isfinite(legs).all(axis=1)].clip(-1e5, 1e5)))
        painter.restore()

    def _curve(self, start: float, end: float) -> tuple[FloatMatrix, NDArray[Any]]:
        """Return points of the function, if it is known, and which of them are infeasible."""
        if not (terrain := self.terrain):
            return np.empty((0, 2)), np.empty(0, bool)
        x = np.linspace(start, end, max(2, min(self.width(), affordable(terrain) // 40)))
        heights, infeasible = section(terrain, self.lower_bounds, {self.free[0]: x})
        return np.column_stack((x, heights)), infeasible

    def _heights_spanned(self, fitness: Floats) -> tuple[float, float]:
        """The range only grows, so that the axis holds still while the population gathers."""
        if self.terrain is not self._measured:
            ends = self.lowest[self.free[0]], self.highest[self.free[0]]
            self._measured, self._extent = self.terrain, self._curve(*ends)[0][:, 1]
        seen = np.append(self._extent, fitness).clip(-1e300, 1e300)
        seen = seen[np.abs(seen) < 1e300]
        self._extent = np.array([seen.min(), seen.max()] if len(seen) else [0.0, 0.0])
        bottom, top = self._extent.tolist()
        margin = max(0.07 * (top - bottom), 1e-6 * abs(top)) or 1.0
        return bottom - margin, top + margin


class ContourMap(Overlaid):
    """With more than two variables, it shows a section through the best row."""

    title = "Landscape"

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.relief: Relief | None = None
        self._image: QImage | None = None
        self._asked: object = None
        self._runner = Runner(self)
        self._runner.busy_changed.connect(self.paint_again)
        self._runner.failed.connect(lambda error: report(error, self))
        self._pause = QTimer(self, singleShot=True)
        """The pause between reliefs leaves time for the run."""
        self._pause.timeout.connect(self.paint_again)
        self.across, self.up = map(self._chooser, self.free, ("across", "up"))
        self._choosers = row(self.across, self.up, spacing=4)
        self._choosers.setParent(self)
        self._choosers.hide()

    @staticmethod
    def suits(problem: Problem) -> bool:
        return len(free_variables(problem)) >= 2

    @property
    def is_ready(self) -> bool:
        return not self._runner.busy

    def twin(self) -> Self:
        twin = super().twin()
        twin.across.setValue(self.across.value())
        twin.up.setValue(self.up.value())
        twin.zoom_like(self)
        return twin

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
        markers, axes, terrain = Markers.of(snapshot), list(self.axes), self.terrain
        if len(self.free) > 2:
            text = "Section through the best row now" if terrain else ""
            self.draw_controls(painter, area, self._choosers, text)
        self.draw_request(painter, area)
        keys = ground_keys(bool(self.relief.infeasible.any())) if self.relief else []
        overlay = overlay_of(snapshot, self.axes)
        self.draw_legend(
            painter, area, snapshot, *_keys_of(overlay), *keys, rows_are=overlay.rows_are
        )
        view = self.in_view(*self.whole_view(overlay))
        self.frame(painter, area, *view, [self.name_of(axis) for axis in axes])
        if terrain:
            self._ask(terrain, markers.variables[0])
            self._draw_relief(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if len(self.optima):
            self.draw_optima(painter, self.pixels(self.optima[:, axes]))
        self.draw_found(painter, self.pixels(self.found_optima(snapshot)[0][:, axes]))
        self.draw_overlay(painter, overlay)
        self.draw_markers(painter, snapshot, markers, self.pixels(markers.variables[:, axes]))

    def whole_view(self, overlay: Overlay) -> tuple[Floats, Floats]:
        """The corners of what is shown before the user zooms."""
        return self.lowest[overlay.shown], self.highest[overlay.shown]

    def _pixel_size(self) -> QSize:
        return (self.plot.size() * self.devicePixelRatioF()).toSize()

    def _ask(self, terrain: Terrain, best: Floats) -> None:
        """Start on the relief of what is in view, unless that is done or another is under way."""
        through, size = best.copy(), self._pixel_size()
        through[list(self.axes)] = 0
        pixels = size.width(), size.height()
        wanted = (terrain, through.tobytes(), self.axes, *self.low, *self.high, pixels)
        is_free = not (self._runner.busy or self._pause.isActive())
        if wanted != self._asked and is_free and min(pixels) > 0:
            self._asked = wanted
            work = partial(relief, terrain, through, self.axes, self.low, self.high, pixels)
            self._runner.compute(lambda _: work(), self._take)
            if self.isVisible():
                self._pause.start(30 if len(through) == 2 or self.relief is None else 250)

    def _take(self, found: Relief) -> None:
        self.relief, self._image = found, None

    def _draw_relief(self, painter: QPainter) -> None:
        if (ground := self.relief) is None:
            return
        if self._image is None:
            image = dyed_image(ground.shades, ground_ramps(), ground.infeasible)
            smooth = Qt.TransformationMode.SmoothTransformation  # A large map has fewer samples.
            self._image = image.scaled(self._pixel_size(), mode=smooth)
        # Until a new relief arrives, the old one is stretched to where it belongs.
        (left, bottom), (right, top) = self.pixels([ground.low, ground.high]).clip(-1e6, 1e6)
        painter.save()
        painter.setClipRect(self.plot.adjusted(1, 1, 0, 0))
        painter.drawImage(QRectF(QPointF(left, top), QPointF(right, bottom)), self._image)
        painter.restore()
