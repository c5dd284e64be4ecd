"""The radius round the best of each niche, and what sharing or clearing makes of each fitness."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.core.ellipse import Ellipse
from engine.playback import chances
from engine.simulation.distances import Distances
from engine.simulation.island_layout import islands_of
from engine.simulation.state import Rows
from engine.support.wording import number
from muga_gui.pictures.overlays.base import Overlay, overlay

_INK, _SEEN_INK = "text", 3
_MOST_NICHES, _MOST_ROWS, _MOST_ISLANDS = 6, 200, 4
"""These keep the drawing of a large population quick and readable."""


def _populations(canvas: Overlay) -> Iterator[tuple[Rows, FloatMatrix]]:
    """Each island's rows from the best down, as selection sees them, with their places."""
    snapshot, places = canvas.snapshot, canvas.places
    everyone, count = snapshot.state.population, snapshot.setup.islands
    for island in range(1, min(count, _MOST_ISLANDS) + 1):
        own = np.flatnonzero((islands_of(everyone, count) == island) & np.isfinite(everyone.score))
        if len(own):
            rows = chances.as_selection_sees(everyone.take(own), snapshot.problem)
            order = np.argsort(-rows.score, kind="stable")
            yield rows.take(order), places[own[order]]


def _winners(canvas: Overlay, rows: Rows, radius: float, capacity: int = 1) -> Ints:
    """A row's fate depends only on better rows, so that of the best can be found alone."""
    best, encoding = rows.take(slice(_MOST_ROWS)), canvas.snapshot.problem.encoding
    return np.flatnonzero(chances.winning_copies(best, encoding, radius, capacity))


def _draw_radii(canvas: Overlay, centres: FloatMatrix, radius: float) -> None:
    reach = radius * canvas.spans
    if canvas.is_curve:
        canvas.segments(centres - [reach[0], 0], centres + np.array([reach[0], 0]), _INK, width=2)
    else:
        for centre in centres:
            canvas.line(*Ellipse(centre, reach).outline(points=49), _INK, width=1.5)


def _draw_losses(canvas: Overlay, places: FloatMatrix, lost: Floats) -> None:
    """A stem goes from each row to the fitness that its smaller weight stands for."""
    ends = places - np.outer(canvas.snapshot.problem.sign * lost, [0, 1])
    canvas.segments(places, ends, "border")
    canvas.points(ends[:, 0], ends[:, 1], _SEEN_INK, size=0.4)


def _radius_key(canvas: Overlay) -> None:
    canvas.key("—" if canvas.is_curve else "○", _INK, "radius")


@overlay("selection", "sharing", on_curves=True)
def _sharing(canvas: Overlay) -> None:
    values = canvas.snapshot.setup.values("selection")
    for rows, places in _populations(canvas):
        _draw_shares(canvas, rows, places, values)
    canvas.key(*("●", _SEEN_INK, "shared fitness") if canvas.is_curve else ("÷", _INK, "count"))
    _radius_key(canvas)


def _draw_shares(
    canvas: Overlay, rows: Rows, places: FloatMatrix, values: Mapping[str, Any]
) -> None:
    radius, distances = values["radius"], Distances(canvas.snapshot.problem.encoding, rows.genes)
    centres = _winners(canvas, rows, radius)[:_MOST_NICHES]

    def counts(some: Ints) -> Floats:
        measured = map(distances.from_row, some.tolist())
        return np.array([chances.niche_count(rows, d, radius, values["alpha"]) for d in measured])

    if canvas.is_curve:
        shown = np.arange(0, len(rows), -(-len(rows) // _MOST_ROWS))
        weights = chances.unshared_weights(rows, values["scaling"])
        shared = chances.unshared_weights(rows, values["scaling"], values["power"])[shown]
        _draw_losses(canvas, places[shown], weights[shown] - shared / counts(shown))
    _draw_radii(canvas, places[centres], radius)
    for (x, y), count in zip(places[centres], counts(centres), strict=True):
        # The line break lifts the text clear of the row, or of its circle.
        top = y if canvas.is_curve else y + radius * canvas.spans[1]
        canvas.text(x, top, f"÷ {number(count, 3)}\n", _INK, bold=True)


@overlay("selection", "clearing", on_curves=True)
def _clearing(canvas: Overlay) -> None:
    _draw_winners(canvas, canvas.snapshot.setup.values("selection"))


@overlay("replacement", "elitist-clearing", on_curves=True)
def _elitist_clearing(canvas: Overlay) -> None:
    setup = canvas.snapshot.setup
    if setup["selection.name"] not in ("clearing", "sharing"):  # Their own radius is drawn.
        _draw_winners(canvas, setup.values("replacement"))


def _draw_winners(canvas: Overlay, values: Mapping[str, Any]) -> None:
    is_weighed = canvas.is_curve and "scaling" in values
    for rows, places in _populations(canvas):
        winners = _winners(canvas, rows, values["radius"], values["capacity"])
        if is_weighed:
            cleared = np.setdiff1d(np.arange(min(len(rows), _MOST_ROWS)), winners)
            weights = chances.unshared_weights(rows, values["scaling"])
            _draw_losses(canvas, places[cleared], weights[cleared])
        _draw_radii(canvas, places[winners[:_MOST_NICHES]], values["radius"])
        canvas.points(places[winners, 0], places[winners, 1], _INK, size=0.95, hollow=True)
    canvas.key("◎", _INK, "winners")
    if is_weighed:
        canvas.key("●", _SEEN_INK, "cleared")
    _radius_key(canvas)
