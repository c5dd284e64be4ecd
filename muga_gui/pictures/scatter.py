"""What the pictures of a landscape share: the population's markers, the legend and the ground."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Slot
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QWidget

from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.core.problem import Problem
from engine.problems.landscape import Landscape, variable_name
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import PlottedPicture
from muga_gui.pictures.relief import Terrain
from muga_gui.pictures.sampling_bar import SamplingBar, sampling_of
from muga_gui.style import theme
from muga_gui.widgets.plane import is_thumbnail, lines, nearest
from muga_gui.widgets.shading import Ramp
from muga_gui.widgets.text import counted, number

_MAX_MARKERS = 600
_SAMPLED_GENES = 200_000
_DEEPEST = 0.7  # the darkest shade of the ground, on which markers must stand out

Key = tuple[str, QColor, str]
"""A symbol of the legend, its colour and its meaning."""


class Markers(NamedTuple):
    """Rows of the population, best first. Equal genotypes share one marker."""

    variables: FloatMatrix
    rows: Ints
    copies: Floats

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Markers":
        encoding = snapshot.problem.encoding
        order = snapshot.order
        most = max(1, min(_MAX_MARKERS, _SAMPLED_GENES // encoding.length))
        order = order[:: -(-len(order) // most)]
        twins: dict[bytes, int] = {}
        first = [twins.setdefault(snapshot.genes[row].tobytes(), row) for row in order.tolist()]
        rows = np.array(list(twins.values()))
        copies = np.bincount(first, snapshot.copies[order])[rows]
        return cls(np.asarray(encoding.variables(snapshot.genes[rows])), rows, copies)


def free_variables(problem: Problem) -> tuple[int, ...]:
    """The variables that are not fixed by equal bounds. If all are fixed, the first stands in.

    A problem with several objectives has no one landscape, and so gets none.
    """
    bounds = None if problem.objectives else problem.encoding.variable_bounds
    return () if bounds is None else tuple(np.flatnonzero(np.less(*bounds)).tolist()) or (0,)


def ground_ramps() -> list[Ramp]:
    """Return the colours from worst to best of feasible ground, and then of infeasible ground."""
    colours = theme.colours
    return [
        (colours.surface, theme.tint(colours.one, _DEEPEST)),
        (theme.tint(colours.bad, 0.12), theme.tint(colours.bad, 0.42)),
    ]


def ground_keys(has_infeasible: bool) -> list[Key]:
    """The keys give no numbers, which could be taken for the run's."""
    colours = theme.colours
    keys = [("■", theme.tint(colours.bad, 0.3), "infeasible ground")] * has_infeasible
    return [*keys, ("■", theme.tint(colours.one, _DEEPEST), "better fitness")]


class Scatter(PlottedPicture):
    """A user's function is called for a picture only when the user asks."""

    rank = 1
    share = 55

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        assert problem.encoding.variable_bounds
        lower, upper = problem.encoding.variable_bounds
        self.lower_bounds, self.free = lower, free_variables(problem)
        margin = (lower == upper) * np.maximum(1, abs(lower)) / 1e5  # a fixed variable needs width
        self.lowest, self.highest = lower - margin, upper + margin
        self.optima = problem.optima if isinstance(problem, Landscape) else np.empty((0, 0))
        self._marked: tuple[Markers, FloatMatrix] | None = None
        self._sampling = sampling_of(problem, self.free)
        if self._sampling:
            self.sampling_bar = SamplingBar(self._sampling, self)
            self._sampling.changed.connect(self.paint_again)

    @property
    def terrain(self) -> Terrain | None:
        if isinstance(self.problem, Landscape):
            return self.problem
        return self._sampling.sampler.samples if self._sampling else None

    @Slot()
    def paint_again(self) -> None:
        self.update()

    def name_of(self, axis: int) -> str:
        if names := getattr(self.problem.encoding, "names", None):
            return str(names[axis])
        is_named = isinstance(self.problem, Landscape) and len(self.lowest) <= 2
        return self.problem.name_of(axis) if is_named else variable_name(axis)  # type: ignore[attr-defined]

    def draw_controls(self, painter: QPainter, area: QRectF, controls: QWidget, text: str) -> None:
        """Put controls in the top right corner beside a caption, and take their line off `area`."""
        controls.setHidden(self.is_copy or is_thumbnail(self))
        if controls.isHidden():
            if text:
                self.caption(painter, area, text)
            return
        size, top = controls.sizeHint(), int(area.top()) - 4
        controls.setGeometry(self.width() - size.width() - 8, top, size.width(), size.height())
        beside = area.adjusted(0, 0, -size.width() - 6, 0)
        self.caption(painter, beside, text, "")
        area.setTop(max(beside.top(), top + size.height() + 2))

    def draw_request(self, painter: QPainter, area: QRectF) -> None:
        """Offer to sample a user's function, and say how that has gone."""
        if not self._sampling:
            return
        sampler = self._sampling.sampler
        if sampler.done < sampler.total:
            text = f"Drawn from {sampler.samples.fitness.size:,} points" if sampler.samples else ""
            self.draw_controls(painter, area, self.sampling_bar, text)
        else:
            self.sampling_bar.hide()
        if sampler.failures:
            cause = sampler.first_failure.partition("\n")[0]
            points = counted(sampler.failures, "point")
            self.caption(painter, area, f"No value at {points}. {cause}", below=True)

    def draw_markers(
        self,
        painter: QPainter,
        snapshot: Snapshot,
        markers: Markers,
        pixels: FloatMatrix,
        hidden: NDArray[Any] | None = None,
    ) -> None:
        """Markers that are `hidden` behind the ground are drawn as rings."""
        colours, self._marked = theme.colours, (markers, pixels)
        inks = [QColor(ink) for ink in (colours.bad, self.ink, colours.good)]
        kinds = snapshot.feasible[markers.rows] * (1 + snapshot.optimal[markers.rows])
        size = self.fontMetrics().height() / 5.5 * self.enlargement
        radii, edge = np.minimum(4.2, markers.copies**0.5) * size, QPen(QColor(colours.surface), 1)
        inside = self.plot.adjusted(-1, -1, 1, 1)
        for place in np.lexsort((-radii, kinds)).tolist():  # small ones are not hidden
            centre, ink = QPointF(*pixels[place]), inks[kinds[place]]
            if inside.contains(centre) and kinds[place] == 0:  # A cross, as in the table.
                arms = QPointF(1, 1) * radii[place], QPointF(1, -1) * radii[place]
                painter.setPen(self.pen(ink, 1.6))
                painter.drawLines([QLineF(centre - arm, centre + arm) for arm in arms])
            elif inside.contains(centre):
                is_ring = hidden is not None and hidden[place]
                painter.setPen(ink if is_ring else edge)
                painter.setBrush(Qt.BrushStyle.NoBrush if is_ring else ink)
                painter.drawEllipse(centre, radii[place], radii[place])
        painter.setBrush(Qt.BrushStyle.NoBrush)

    def draw_optima(self, painter: QPainter, pixels: FloatMatrix) -> None:
        reach = self.fontMetrics().height() * 0.4 * self.enlargement
        arms = [
            QLineF(x - dx, y - dy, x + dx, y + dy)
            for x, y in np.unique(pixels, axis=0).tolist()
            for dx, dy in ((reach, 0), (0, reach))
            if self.plot.contains(x, y)
        ]
        for colour, width in ((theme.colours.surface, 3.5), (theme.colours.good, 1.5)):
            painter.setPen(self.pen(colour, width))
            painter.drawLines(arms)

    def found_optima(self, snapshot: Snapshot) -> tuple[FloatMatrix, Floats]:
        """The variables and the fitness of the optima that the run has recorded."""
        rows = snapshot.recorded_optima.take(slice(_MAX_MARKERS))
        variables = np.asarray(self.problem.encoding.variables(rows.genes))
        return variables, self.problem.sign * rows.score

    def draw_found(self, painter: QPainter, pixels: FloatMatrix) -> None:
        reach = self.fontMetrics().height() * 0.33 * self.enlargement
        corners = np.array([(-1, 0), (0, 1), (1, 0), (0, -1), (-1, 0)]) * reach
        inside = self.plot.adjusted(-1, -1, 1, 1)
        shown = pixels[[inside.contains(x, y) for x, y in pixels.tolist()]]
        outlines = shown[:, np.newaxis] + corners
        sides = lines(np.concatenate((outlines[:, :-1], outlines[:, 1:]), axis=2).reshape(-1, 4))
        for colour, width in ((theme.colours.surface, 3), (theme.colours.text, 1.2)):
            painter.setPen(self.pen(colour, width))
            painter.drawLines(sides)

    def draw_legend(
        self,
        painter: QPainter,
        area: QRectF,
        snapshot: Snapshot,
        *more: Key,
        rows_are: str = "individuals",
    ) -> None:
        """Draw a line of symbols with their meanings, as far as they fit."""
        if is_thumbnail(self):
            return
        colours, metrics = theme.colours, self.fontMetrics()
        entries = [("●", QColor(self.ink), rows_are), *more]
        if not snapshot.feasible.all():
            entries.insert(1, ("✕", QColor(colours.bad), "infeasible"))
        if len(snapshot.recorded_optima):
            entries.insert(0, ("◇", QColor(colours.text), "optima met"))
        if optima := len(self.optima):
            held = f"optima: {snapshot.statistics['peaks_found']:.0f} of {optima} held"
            held = f"{optima} optima" if snapshot.setup.all_optima else held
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
        markers, pixels = self._marked
        place = nearest(pixels, pointer)
        if place is None or markers.rows[place] >= len(self.snapshot.genes):
            return "A larger dot has more copies."
        named = enumerate(markers.variables[place, :6].tolist())
        return "\n".join(
            (
                ", ".join(f"{self.name_of(axis)} = {value:.7g}" for axis, value in named),
                f"fitness {number(self.snapshot.fitness[markers.rows[place]])}, "
                + counted(markers.copies[place], "copy", "copies"),
            )
        )
