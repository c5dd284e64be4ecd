"""A landscape of two variables in three dimensions, which the user can turn."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QCheckBox

from engine.charts.ticks import ticks
from engine.compiler.structs import FloatMatrix, Floats
from engine.core.problem import Problem
from engine.problems.landscape import Landscape
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.block_diagram import HEIGHT, REACH, Block, Camera
from muga_gui.pictures.relief import relief
from muga_gui.pictures.sampling_bar import sampling_of
from muga_gui.pictures.scatter import Markers, Scatter, free_variables, ground_keys, ground_ramps
from muga_gui.session.runner import Runner
from muga_gui.shell.crashes import report
from muga_gui.style import theme
from muga_gui.widgets.plane import is_thumbnail
from muga_gui.widgets.shading import dyed_image

_CELLS = 600, 600
_CORNERS = (-1, -1), (-1, 1), (1, -1), (1, 1)
_TILTS = 0.12, math.pi / 2
_WIDEST = 1.6  # A low picture may stretch the block sideways by this much.
_QUICK, _FINE = (800, 400), (1500, 700)
"""The most columns and the steps along each, while the block turns and while it rests."""
_REST_MILLISECONDS = 200


class Surface(Scatter):
    title = "3-D"
    rank = 2
    hint = "Drag, or press the arrow keys, to turn it. Double-click or Home turns it back."

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.camera = Camera()
        self.block: Block | None = None
        self.best_on_top = QCheckBox("Upside down", self)
        self.best_on_top.setChecked(True)
        self.best_on_top.setToolTip("Show low values as peaks, so that the population is in sight")
        self.best_on_top.toggled.connect(self.paint_again)
        self.best_on_top.hide()
        self._asked: object = None
        self._colours: NDArray[np.uint32] | None = None
        self._image, self._drawn = QImage(), object()
        self._runner = Runner(self)
        self._runner.busy_changed.connect(self.paint_again)
        self._runner.failed.connect(lambda error: report(error, self))
        self._turning = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._turning.timeout.connect(self.paint_again)

    @staticmethod
    def suits(problem: Problem) -> bool:
        free = free_variables(problem)
        return len(free) == 2 and bool(isinstance(problem, Landscape) or sampling_of(problem, free))

    @property
    def is_ready(self) -> bool:
        return not self._runner.busy

    def twin(self) -> Self:
        twin = super().twin()
        twin.camera = self.camera
        twin.best_on_top.setChecked(self.best_on_top.isChecked())
        return twin

    def restyle(self) -> None:
        self._colours = None

    def pan(self, shares: Floats) -> None:
        tilt = min(max(self.camera.tilt + 1.2 * shares[1], _TILTS[0]), _TILTS[1])
        self.camera = Camera(float(self.camera.turn + 2.5 * shares[0]), float(tilt))
        self._turning.start()
        self.update()

    def zoom(self, factor: float, about: ArrayLike = (0.5, 0.5)) -> None:
        """It is always seen whole, so only the request to go back has an effect."""
        if not factor:
            self.camera = Camera()
            self.update()

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        self._ask()
        self.draw_request(painter, area)
        block = self.block
        keys = ground_keys(bool(block.relief.infeasible.any())) if block else []
        hint = [("", QColor(self.ink), "Drag to turn")] * (not self.is_copy)
        heading = QRectF(area)
        if block and self.problem.sign < 0:
            self.draw_controls(painter, area, self.best_on_top, "")
            if not self.best_on_top.isHidden():
                heading.setRight(self.best_on_top.x())
        self.draw_legend(
            painter, heading, snapshot, *keys[:-1], ("○", QColor(self.ink), "behind"), *hint
        )
        area.setTop(max(area.top(), heading.top()))
        self._fit(area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if block:
            self._draw_block(painter, block)
        if not is_thumbnail(self):
            self._draw_floor_axes(painter)
        if block is None:
            return
        if not is_thumbnail(self):
            self._draw_height_axis(painter, block)
        if len(self.optima):
            heights = block.scale.heights(np.full(len(self.optima), self.problem.optimum))
            x, y = self._on_floor(self.optima)
            self.draw_optima(painter, self.pixels_of(x, y, heights))
        found, fitness = self.found_optima(snapshot)
        x, y = self._on_floor(found)
        self.draw_found(painter, self.pixels_of(x, y, block.scale.heights(fitness)))
        markers = Markers.of(snapshot)
        x, y = self._on_floor(markers.variables)
        z = block.scale.heights(snapshot.fitness[markers.rows])
        hidden = block.hides(self.camera, x, y, z)
        self.draw_markers(painter, snapshot, markers, self.pixels_of(x, y, z), hidden)

    def pixels_of(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> NDArray[Any]:
        """Where points of the block are drawn."""
        right, up, _ = self.camera.project(x, y, z)
        return self.pixels(np.stack(np.broadcast_arrays(right, up), axis=-1))

    def _on_floor(self, variables: FloatMatrix) -> FloatMatrix:
        shares = (variables - self.lowest) / (self.highest - self.lowest)
        return np.asarray(2 * shares[:, list(self.free)].T - 1)

    def _ask(self) -> None:
        terrain, upward, free = self.terrain, self.best_on_top.isChecked(), list(self.free)
        if terrain and (terrain, upward) != self._asked:
            self._asked = terrain, upward
            where = self.lower_bounds, (free[0], free[1]), self.lowest[free], self.highest[free]
            self._runner.compute(
                lambda _: Block.of(relief(terrain, *where, _CELLS), terrain.sign, upward),
                self._take,
            )

    def _take(self, block: Block) -> None:
        self.block, self._colours = block, None

    def _fit(self, area: QRectF) -> None:
        margin = 0 if is_thumbnail(self) else self.fontMetrics().height()
        room, (low, high) = (
            area.adjusted(3.5 * margin, 0, -2 * margin, -margin),
            self.camera.span,
        )
        upward = max(1.0, min(room.height() / (high - low), room.width() / (2 * REACH)))
        across = max(1.0, min(room.width() / (2 * REACH), _WIDEST * upward))
        plot = QRectF(0, 0, 2 * REACH * across, (high - low) * upward)
        plot.moveCenter(room.center())
        self.plot = QRectF(plot.toRect())
        self.low, self.high = np.array([-REACH, low]), np.array([REACH, high])

    def _draw_block(self, painter: QPainter, block: Block) -> None:
        if self._colours is None:
            self._colours, self._drawn = _lit_colours(block), None
        columns, steps = _QUICK if self._turning.isActive() else _FINE
        # At rest it is drawn larger than it is shown, which smooths its outline.
        size = (self.plot.size() * min(2, columns / self.plot.width())).toSize()
        shown = (self.plot.size() * (2 if self.is_copy else self.devicePixelRatioF())).toSize()
        if (self.camera, size, shown) != self._drawn and not size.isEmpty():
            self._drawn = self.camera, size, shown
            wall = theme.tint(theme.colours.one, 0.3).rgba()
            width, height = size.width(), size.height()
            pixels = block.seen(self.camera, self._colours, wall, (width, height), steps)
            layout = QImage.Format.Format_ARGB32_Premultiplied
            self._image = QImage(pixels.data, width, height, layout).copy()
            if not self._turning.isActive():
                smooth = Qt.TransformationMode.SmoothTransformation
                self._image = self._image.scaled(shown, mode=smooth)
        painter.drawImage(self.plot, self._image)

    def _draw_floor_axes(self, painter: QPainter) -> None:
        """Number the two edges of the floor that face the viewer."""
        line = self.fontMetrics().height()
        nearest = min(_CORNERS, key=lambda at: self.camera.project(at[0], at[1], 0)[2])
        for side, axis in enumerate(self.free):

            def place(along: float, out: float = 1, side: int = side) -> QPointF:
                point = (along, out * nearest[1]) if side == 0 else (out * nearest[0], along)
                return QPointF(*self.pixels_of(*point, 0))

            edge, outward = QLineF(place(-1), place(1)), place(0, 2) - place(0)
            outward *= line / max(1e-9, math.hypot(outward.x(), outward.y()))
            painter.setPen(QColor(theme.colours.muted))
            painter.drawLine(edge)
            if edge.length() < 4 * line:
                continue  # This edge is seen nearly end on.
            low, high = self.lowest[axis], self.highest[axis]
            for value, text in ticks(low, high, min(7, edge.length() / (3 * line))):
                foot = place(2 * (value - low) / (high - low) - 1)
                painter.drawLine(foot, foot + outward * 0.25)
                _write_at(painter, foot + outward, text)
            painter.setPen(QColor(theme.colours.text))
            _write_at(painter, edge.center() + outward * 2.3, self.name_of(axis))

    def _draw_height_axis(self, painter: QPainter, block: Block) -> None:
        corner = min(_CORNERS, key=lambda at: self.camera.project(at[0], at[1], 0)[0])
        scale, line = block.scale, self.fontMetrics().height()
        bottom, top = (QPointF(*self.pixels_of(*corner, z)) for z in (0, HEIGHT))
        if bottom.y() - top.y() < 2 * line:
            return
        painter.setPen(QColor(theme.colours.muted))
        painter.drawLine(bottom, top)
        # On a squeezed scale, finer ticks are tried near the best.
        candidates = []
        for power in range(1 + int(math.log10(scale.squeeze or 1))):
            low, high = sorted((scale.best, scale.best + (scale.worst - scale.best) / 10**power))
            candidates += ticks(low, high, 4 if scale.squeeze else 9)
        taken: list[float] = []
        for value, text in candidates:
            x, y = self.pixels_of(*corner, scale.heights(value))
            if all(abs(y - other) > line for other in taken):
                taken.append(y)
                painter.drawLine(QLineF(x - 3, y, x, y))
                half = self.fontMetrics().horizontalAdvance(text) / 2
                _write_at(painter, QPointF(x - 6 - half, y), text)
        painter.setPen(QColor(theme.colours.text))
        _write_at(
            painter, top - QPointF(line, 1.1 * line), "fitness" + " (log)" * bool(scale.squeeze)
        )


def _lit_colours(block: Block) -> NDArray[np.uint32]:
    """Return the map's colour for each cell, darker where the ground faces away from the light."""
    shades = 0.12 + 0.7 * block.relief.shades  # So the worst ground differs from the background.
    flat = dyed_image(shades, ground_ramps(), block.relief.infeasible)
    flat = flat.convertToFormat(QImage.Format.Format_ARGB32)
    channels = np.frombuffer(flat.constBits(), np.uint8).reshape(-1, 4)
    lit = (channels * block.light.reshape(-1, 1)).astype(np.uint8)
    return np.asarray(lit.view(np.uint32).ravel() | np.uint32(0xFF000000))


def _write_at(painter: QPainter, middle: QPointF, text: str) -> None:
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
    painter.drawText(QRectF(middle, middle), flags, text)
