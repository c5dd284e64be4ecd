"""Orderings drawn as lines of boxes. Unlike a strip, a line may have gaps, and arrows to others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine.compiler.structs import Ints
from engine.core.canvas import Canvas, Colour
from engine.playback.figures import Figure, NumberTable
from engine.playback.steps.work import Genes, Work

BLANK, CHANGED, REPEATED, FADED = 3, 4, 5, 6
"""A box's ink is one of these, or 0 or 1 for a parent's colour, or 2 for neither parent's."""
_INKS: list[tuple[Colour, float]] = [
    (0, 0.3), (1, 0.3), (2, 0.3), ("faint", 0.15), ("changed", 1.0), ("bad", 0.45),
    ("faint", 0.08),
]  # fmt: skip
_MAX_BOXES = 24
_PITCH = 1.9


class Boxes(NamedTuple):
    label: str
    genes: Genes
    inks: Ints

    def marked(self, positions: ArrayLike, ink: int) -> "Boxes":
        inks = self.inks.copy()
        inks[np.asarray(positions, int)] = ink
        return self._replace(inks=inks)

    def faded_outside(self, positions: Sequence[int]) -> "Boxes":
        return self.marked(np.setdiff1d(np.arange(len(self.inks)), positions), FADED)


class Arrow(NamedTuple):
    from_line: int
    from_position: int
    to_line: int
    to_position: int
    label: str = ""


def _shown(lines: Sequence[Boxes], cuts: Sequence[int], arrows: Sequence[Arrow]) -> list[int]:
    """The positions to draw, with -1 for a gap. A long genome shows those where things happen."""
    length = len(lines[0].genes)
    if length <= _MAX_BOXES:
        return list(range(length))
    changed = [np.flatnonzero(each.inks == CHANGED).tolist() for each in lines]
    focus = [place for places in changed for place in places[:1] + places[-1:]]
    focus += [place for each in arrows[:3] for place in (each.from_position, each.to_position)]
    focus = focus or [min(cut, length - 1) for cut in cuts] or [0]
    nearness = np.abs(np.arange(length)[:, np.newaxis] - np.array(focus)).min(axis=1)
    kept = np.sort(np.argsort(nearness, kind="stable")[: _MAX_BOXES - 6]).tolist()
    shown: list[int] = []
    for previous, place in zip([-1, *kept], kept, strict=False):
        shown += [-1] * (place > previous + 1) + [place]
    return shown + [-1] * (kept[-1] < length - 1)


def boxes_figure(
    work: Work, lines: Sequence[Boxes], cuts: Sequence[int] = (), arrows: Sequence[Arrow] = (),
    table: NumberTable | None = None,
) -> Figure:  # fmt: skip
    canvas, shown = Canvas(), _shown(lines, cuts, arrows)
    columns = {position: column for column, position in enumerate(shown)}
    bottom = -_PITCH * (len(lines) - 1)
    for column, position in enumerate(shown):
        if position >= 0:
            canvas.text(column + 0.5, 1.35, position, "muted", room=(1, 0.5))
    for number, line in enumerate(lines):
        top = -_PITCH * number
        canvas.text(-0.25, top + 0.5, line.label, align="right", bold=True, room=(1.9, 0.9))
        for column, position in enumerate(shown):
            if position < 0:
                canvas.text(column + 0.5, top + 0.5, "…", "muted")
                continue
            colour, fill = _INKS[line.inks[position]]
            text = "" if line.inks[position] == BLANK else str(line.genes[position])
            canvas.rectangle(column, top, 1, 1, colour, text=text, fill=fill)
    for cut in cuts:
        if cut in columns or cut - 1 in columns:
            edge = columns[cut] if cut in columns else columns[cut - 1] + 1
            canvas.line([edge, edge], [bottom - 0.2, 1.2], width=2.5)
    for from_line, source, to_line, target, label in arrows:
        if source in columns and target in columns:
            is_down = to_line > from_line
            heights = -_PITCH * from_line + (not is_down), -_PITCH * to_line + is_down
            across = columns[source] + 0.5, columns[target] + 0.5
            canvas.line(across, heights, "text" if is_down else "bad", width=2, arrow=True)
            if label:
                beside = sum(across) / 2 + 0.3, sum(heights) / 2 + 0.1
                canvas.text(*beside, label, "accent", bold=True, room=(0.5, 0.7))
    canvas.limits(-2.2, len(shown) + 0.2, bottom - 0.3, 1.7)
    return work.figure(table=table, canvases=[canvas])
