"""The islands on their topology, with each one's best row, diversity and ancestry."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QVBoxLayout

from engine.compiler.structs import FloatMatrix, Floats
from engine.core.canvas import Canvas
from engine.core.problem import Problem
from engine.setups.setup import Setup
from engine.simulation import island_layout as layout
from engine.simulation.front import statistics_of
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import PlottedPicture
from muga_gui.session.session import STRIKE_ISLAND
from muga_gui.widgets.canvas_view import ShapePlane
from muga_gui.widgets.layout import Button
from muga_gui.widgets.plane import is_thumbnail
from muga_gui.widgets.text import counted

_MOST_DETAILED = 32  # With more islands, each is one dot, so that drawing stays quick.
_MOST_MIGRANTS_DRAWN = 5
_LEGEND = (
    "Inside are the {long} and the diversity. The rim shows where the ancestors lived.",
    "Inside: {short} and diversity. Rim: where the ancestors lived.",
    "Inside: {short}, diversity. Rim: ancestry.",
    "Rim: ancestry",
)


class IslandFacts(NamedTuple):
    number: int
    best: str
    is_leading: bool
    diversity: float
    origins: Floats
    """The share of its individuals whose line began on each island."""
    migration: Floats
    extinctions: int
    was_just_struck: bool
    measure: str
    """What `best` is."""

    @property
    def tip(self) -> str:
        arrivals = counted(self.migration[layout.SETTLED], "migrant")
        return (
            f"Island {self.number}: {self.measure} {self.best}, diversity {self.diversity:.3g}, "
            f"{counted(self.extinctions, 'extinction')}. {self.origins[self.number - 1]:.0%} of "
            f"its individuals descend from its own founders, and {arrivals} settled last time."
        )


def facts_of(snapshot: Snapshot) -> list[IslandFacts]:
    rows, memory, count = snapshot.state.population, snapshot.state.memory, snapshot.setup.islands
    homes = layout.islands_of(rows, count)
    origins = layout.islands_of(rows, count, layout.ORIGIN)
    shares = np.bincount((homes - 1) * count + origins - 1, rows.copies, count * count)
    found, measure = [], "hypervolume" if snapshot.problem.objectives else "best"
    for number, own in enumerate(shares.reshape(count, count), 1):
        best, is_leading = _best_of(snapshot, np.flatnonzero(homes == number))
        counters, migration = (
            np.nan_to_num(memory[layout.key_on(number, name)]).clip(0, 2**53)
            for name in (layout.COUNTERS, layout.MIGRATION)
        )
        extinctions = int(counters[layout.EXTINCTIONS])
        is_struck = extinctions > 0 and counters[layout.EXTINCT_AT] == snapshot.generation
        facts = best, is_leading, snapshot.diversities[number - 1], own / max(1, own.sum())
        found.append(IslandFacts(number, *facts, migration, extinctions, is_struck, measure))
    return found


def _best_of(snapshot: Snapshot, own: np.ndarray) -> tuple[str, bool]:
    """The best fitness or the hypervolume of these rows, and whether no other row is better."""
    scores, feasible = snapshot.state.population.score, snapshot.feasible
    if not feasible[own].any():
        return "infeasible" if len(own) else "empty", False
    if snapshot.problem.objectives:
        front = snapshot.state.population.take(own).front(snapshot.problem.sign)
        found = statistics_of(snapshot.problem, front.objectives, snapshot.reference_point)
        return _short(found["hypervolume"]), False
    best = scores[own][feasible[own]].max()
    return _short(snapshot.problem.sign * best + 0.0), bool(best == scores[feasible].max())


def _short(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.3g}"


def places_in(width: float, height: float, count: int) -> tuple[FloatMatrix, float]:
    """Centres at equal steps clockwise round an ellipse, and the radius that then fits."""
    start = math.pi / 2 + math.pi / count * (count <= 6)
    turn = start - np.linspace(0, 2 * math.pi, 64 * count + 1)
    radius = min(height / (2.1 if count == 2 else 4.6), width / 6)
    width = min(width, 2.6 * height)
    while True:
        curve = np.column_stack((width * np.cos(turn), height * np.sin(turn)))
        along = np.append(0, np.hypot(*np.diff(curve, axis=0).T).cumsum())
        # Four islands look best as corners, and many at equal distances.
        steps = np.arange(count) * 64
        if count > 6:
            steps = along.searchsorted(along[-1] * np.arange(count) / count)
        places = curve[steps] - (curve[steps].max(axis=0) + curve[steps].min(axis=0)) / 2
        reach = np.maximum(np.abs(places).max(axis=0), 1e-3)
        places *= (np.array([width, height]) / 2 - 1.08 * radius) / reach * (reach > 1e-3)
        gap = np.hypot(*(places - np.roll(places, 1, axis=0)).T).min()
        if gap >= 2.9 * radius or radius < 2:
            return places, radius
        radius *= 0.94


class Islands(PlottedPicture, ShapePlane):
    title = "Islands"
    rank = -5
    share = 60
    hint = f"Click an island to choose it. {ShapePlane.hint}"

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.chosen = 0
        """The island that the button would strike, or 0 if none has been clicked."""
        self._facts: list[IslandFacts] = []
        self._places, self._radius = np.empty((0, 2)), 1.0
        tip = "Click an island, and then this, to strike it with an extinction"
        self.strike = Button("", self._strike, tip, "extinction")
        corner = Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight
        over = QVBoxLayout(self)
        over.setContentsMargins(0, 0, 4, 2)
        over.addWidget(self.strike, 0, corner)
        self.choose(0)

    @staticmethod
    def applies(setup: Setup | None) -> bool:
        return setup is not None and setup.islands > 1

    def choose(self, island: int) -> None:
        self.chosen = island
        self.strike.setText(f"Strike island {island}" if island else "Strike an island")
        self.strike.setEnabled(island > 0)
        self.update()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        if self.chosen > snapshot.setup.islands:
            self.choose(0)
        super().show_snapshot(snapshot)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.strike.setHidden(self.is_copy or is_thumbnail(self))

    def _strike(self) -> None:
        self.run_command(STRIKE_ISLAND, self.chosen)

    def _island_at(self, pointer: QPointF) -> int:
        gaps = np.hypot(*(self.pixels(self._places) - (pointer.x(), pointer.y())).T)
        reach = max(6, self._radius * self.plot.width() / (self.high - self.low)[0])
        return int(gaps.argmin()) + 1 if len(gaps) and gaps.min() <= reach else 0

    def describe(self, pointer: QPointF) -> str:
        island = self._island_at(pointer)
        return self._facts[island - 1].tip if island else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.choose(self._island_at(event.position()))
        super().mousePressEvent(event)

    def draw(self, painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
        if snapshot.setup.islands == 1:
            return
        self._facts = facts = facts_of(snapshot)
        self.caption(painter, area, *_headings(snapshot, facts))
        legend = QRectF(area)
        if not self.strike.isHidden():
            legend.setRight(self.strike.x() - 6)
        long, short = ("hypervolume",) * 2 if self.problem.objectives else ("best fitness", "best")
        texts = (text.format(long=long, short=short) for text in _LEGEND)
        self.caption(painter, legend, *texts, below=True)
        area.setBottom(legend.bottom() if self.strike.isHidden() else self.strike.y())
        size = np.maximum((area.width(), area.height()), 20)
        self.fit(area, -size / 2, size / 2)
        self._places, self._radius = places_in(size[0], size[1], len(facts))
        canvas = Canvas()
        self._draw_routes(canvas, snapshot)
        for each in facts:
            self._draw_island(canvas, each)
        painter.setClipRect(area)
        for _ in self.paint_shapes(painter, canvas.shapes):
            pass

    def _draw_routes(self, canvas: Canvas, snapshot: Snapshot) -> None:
        """The last migrants travel along their routes until the next are due."""
        table, count, places = snapshot.setup["islands"], len(self._facts), self._places
        if not table["migrants"]:
            return
        if table["topology"] == "full" and count > 8:
            starts, ends = np.triu_indices(count, 1)
            some = slice(None, None, 1 + len(starts) // 1000)
            canvas.segments(places[starts[some]], places[ends[some]], "border")
            return
        for here, facts in enumerate(self._facts):
            record = facts.migration
            others = {
                "ring": [(here + 1) % count],
                "full": [*range(here), *range(here + 1, count)],
                "random": [(int(record[layout.DESTINATION]) - 1) % count][
                    : int(record[layout.SENT])
                ],
            }[table["topology"]]
            age = snapshot.generation - record[layout.MIGRATED_AT]
            sent = min(int(record[layout.SENT]), _MOST_MIGRANTS_DRAWN)
            for there in set(others) - {here}:
                self._draw_route(canvas, here, there, sent, age / table["every"])

    def _draw_route(self, canvas: Canvas, here: int, there: int, sent: int, age: float) -> None:
        start, end = self._places[here], self._places[there]
        way = (end - start) / max(np.hypot(*(end - start)), 1e-9)
        # Routes keep to their left, so that two in opposite directions are both seen.
        aside = 0.14 * self._radius * np.array([-way[1], way[0]])
        start, end = (
            start + 1.1 * self._radius * way + aside,
            end - 1.1 * self._radius * way + aside,
        )
        is_new = sent > 0 and age == 0
        x, y = np.column_stack((start, end))
        canvas.line(x, y, here if is_new else "faint", width=1.2 + 1.3 * is_new, arrow=True)
        if sent and age < 1 and len(self._facts) <= _MOST_DETAILED:
            # They have already arrived, so they stand by the head of the arrow.
            spacing = min(9.0, np.hypot(*(end - start)) / (sent + 2))
            dots = end - np.outer(np.arange(sent) + 1.7, spacing * way)
            canvas.points(dots[:, 0], dots[:, 1], here, size=0.55, hollow=not is_new)

    def _draw_island(self, canvas: Canvas, facts: IslandFacts) -> None:
        (x, y), radius = self._places[facts.number - 1], self._radius
        if facts.number == self.chosen or facts.was_just_struck:
            colour = "bad" if facts.was_just_struck else "text"
            canvas.circle(x, y, 1.05 * radius + 1, colour, fill=0, edge=2)
        if len(self._facts) > _MOST_DETAILED:
            canvas.circle(x, y, radius, int(facts.origins.argmax()), text=str(facts.number))
            return
        ends = np.append(0, facts.origins.cumsum())
        for origin in np.flatnonzero(facts.origins).tolist():
            if facts.origins[origin] == 1:
                canvas.circle(x, y, radius, origin)
            else:
                canvas.sector(x, y, radius, ends[origin], ends[origin + 1], origin)
        canvas.circle(x, y, (0.55 if is_thumbnail(self) else 0.8) * radius, "surface")
        if is_thumbnail(self):
            return
        canvas.text(
            x, y + 0.44 * radius, facts.number, facts.number - 1, bold=True,
            room=(radius, max(0.42 * radius, 12)),
        )  # fmt: skip
        colour = "good" if facts.is_leading else "text"
        room = 1.6 * radius, max(0.5 * radius, 12)
        canvas.text(x, y, facts.best, colour, bold=facts.is_leading, room=room)
        room = 1.1 * radius, max(0.38 * radius, 11)
        canvas.text(x, y - 0.44 * radius, f"{facts.diversity:.2f}", "muted", room=room)


def _headings(snapshot: Snapshot, facts: list[IslandFacts]) -> tuple[str, ...]:
    table = snapshot.setup["islands"]
    if not table["migrants"]:
        return ("The islands are isolated.",)
    records = np.array([each.migration for each in facts])
    due = (snapshot.generation // table["every"] + 1) * table["every"]
    if not records[:, layout.SENT].any():
        return f"The first migration is in generation {due:,}.", f"Migration at {due:,}"
    last = f"Generation {records[:, layout.MIGRATED_AT].max():,.0f}"
    sent, settled = records[:, [layout.SENT, layout.SETTLED]].sum(axis=0)
    sent *= len(facts) - 1 if table["topology"] == "full" else 1
    moved = f"{last}: {settled:,.0f} of {counted(sent, 'migrant')} settled."
    return f"{moved} The next leave in generation {due:,}.", moved
