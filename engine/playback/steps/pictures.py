"""Tables and drawings that the steps of several operators share."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
from numpy.typing import ArrayLike

from engine.core.canvas import Canvas, Colour
from engine.playback.figures import NumberTable
from engine.support import wording

MAX_TABLE_ROWS = 10
_MAX_BARS = 150
_NAMED_BARS = 24


def short(value: float, digits: int = 4) -> str:
    return wording.number(float(value), digits)


def term(value: float, digits: int = 4) -> str:
    """A number inside a sum or a product, where a negative one needs brackets."""
    return f"({short(value, digits)})" if value < 0 else short(value, digits)


def table_of(
    headings: Sequence[str], count: int, cells: Callable[[int], Sequence[str]],
    lit: Collection[int] = (), totals: Sequence[Sequence[str]] = (),
) -> NumberTable:  # fmt: skip
    """A table of `count` rows. Of a long one it shows the lit rows and those nearest to them."""
    focus = np.array(sorted(lit)[:MAX_TABLE_ROWS] or [0])
    nearness = np.abs(np.arange(count)[:, np.newaxis] - focus).min(axis=1)
    shown = np.sort(np.argsort(nearness, kind="stable")[:MAX_TABLE_ROWS]).tolist()
    rows, marked, gap = list[Sequence[str]](), set[int](), ["⋮", *[""] * (len(headings) - 1)]
    for previous, row in zip([-1, *shown], shown, strict=False):
        rows += [gap] * (row > previous + 1)
        if row in lit:
            marked.add(len(rows))
        rows.append(cells(row))
    rows += [gap] * (bool(shown) and shown[-1] < count - 1)
    used = [place for place in range(len(headings)) if any(row[place] for row in rows)]

    def cut(lines: Sequence[Sequence[str]]) -> list[list[str]]:
        return [[line[place] for place in used] for line in lines]

    return NumberTable(cut([headings])[0], cut(rows), marked, cut(totals))


def bars(
    values: ArrayLike, label: Callable[[int], str], names: tuple[str, str],
    colour: Callable[[int], Colour], lit: Collection[int] = (), first: int = 1,
) -> Canvas:  # fmt: skip
    """A bar for each value, from `first` on. Of very many, it draws the lit and a sample."""
    canvas, heights = Canvas(), np.nan_to_num(np.asarray(values, float), posinf=0, neginf=0)
    canvas.axes(*names)
    total = len(heights)
    stride = -(-total // _MAX_BARS)
    for place in [*range(0, total, stride), *lit]:
        ink = "changed" if place in lit else colour(place)
        left, width = place + first - 0.42 * stride, 0.84 * stride
        canvas.rectangle(left, 0, width, heights[place], ink, tip=label(place))
    low, high = min(0.0, heights.min()), max(0.0, heights.max())
    room = 0.12 * ((high - low) or 1)
    for place in range(total) if total <= _NAMED_BARS else lit:
        is_lit, height = place in lit, max(0, heights[place]) + room / 2
        fitted = None if is_lit else (1.0, 0.8 * room)
        canvas.text(place + first, height, label(place), bold=is_lit, room=fitted)
    canvas.limits(first - 0.5 - 0.03 * total, first - 0.5 + 1.03 * total, low, high + room)
    return canvas


def gauge(value: float, limit: float, end: float, names: tuple[str, str, str, str]) -> Canvas:
    """A value on a line from 0 to `end` that a limit divides.

    The names are those of the value, the limit, the part below it and the part above it.
    """
    canvas, end = Canvas(), end or 1.0
    canvas.stretch()
    canvas.limits(-0.14 * end, 1.14 * end, -2.2, 3.2)
    limit = min(limit, end)
    canvas.rectangle(0, 0, limit, 1, 0, text=names[2], fill=0.45)
    canvas.rectangle(limit, 0, end - limit, 1, "faint", text=names[3], fill=0.35)
    canvas.line([limit, limit], [-0.5, 1], width=2)
    canvas.text(limit, -0.9, names[1])
    canvas.text(0, 0.5, "0  ", "muted", align="right")
    canvas.text(end, 0.5, f"  {short(end)}", "muted", align="left")
    if not np.isnan(value):
        canvas.line([value, value], [2, 1], "bad", width=3, arrow=True)
        canvas.text(value, 2.4, names[0], bold=True)
    return canvas
