"""Lays a figure out in pixels, for the report's template to write as SVG."""

import textwrap
from collections.abc import Sequence

import numpy as np

from engine.charts.figures import COLOURS, NEUTRAL, REFERENCE, Axis, Box, Figure, Line
from engine.charts.ticks import Ticks
from engine.compiler.structs import Floats

_LETTER = 6.6
"""The rough width of a character at the report's size."""
_TITLE_LETTER, _LINE = 8, 18
_LONGEST_NAME = 44
_TOP, _RIGHT, _BOTTOM = 8, 22, 42


class Drawing:
    width = 540

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        rows = len(figure.y.names)
        self.height = _TOP + _BOTTOM + (max(110, min(44 * rows, 240), 20 * rows) if rows else 240)
        y_ticks = [(value, _shortened(text)) for value, text in figure.y.ticks(5)]
        widest = max((len(text) for _, text in y_ticks), default=0)
        self.left = round(_LETTER * widest + (30 if figure.y.label else 14))
        self.right, self.top, self.bottom = self.width - _RIGHT, _TOP, self.height - _BOTTOM
        self.y_ticks = [(self.y([value])[0], text) for value, text in y_ticks]
        self.x_ticks = self._spaced(figure.x.ticks(6))

    def x(self, values: Floats | Sequence[float]) -> Floats:
        return _pixels(self.figure.x, values, self.left, self.right)

    def y(self, values: Floats | Sequence[float]) -> Floats:
        ends = (self.top, self.bottom) if self.figure.y.names else (self.bottom, self.top)
        return _pixels(self.figure.y, values, *ends)

    def path(self, line: Line) -> str:
        return self._points(line.x, line.y)

    def band(self, line: Line) -> str:
        low, high = line.band or (line.y, line.y)
        return self._points(np.append(line.x, line.x[::-1]), np.append(low, high[::-1]))

    def rectangle(self, box: Box) -> tuple[float, float, float, float]:
        """The box's left, top, width and height in pixels."""
        (left, right), (top, bottom) = self.x([box.left, box.right]), self.y([box.bottom, box.top])
        return left, top, round(max(right - left, 0.5), 1), round(bottom - top, 1)

    @staticmethod
    def fits(text: str, width: float) -> bool:
        return len(text) * _LETTER <= width

    @staticmethod
    def style(series: int) -> str:
        return {NEUTRAL: "neutral", REFERENCE: "reference"}.get(series, f"series{series % COLOURS}")

    def _points(self, x: Floats, y: Floats) -> str:
        pairs = [f"{a:g},{b:g}" for a, b in zip(self.x(x), self.y(y), strict=True)]
        return " ".join(pairs * 2 if len(pairs) == 1 else pairs)  # a lone point shows as a dot

    def _spaced(self, ticks: Ticks) -> Ticks:
        """Leave out the labels that would run into the one before."""
        kept, free = [], -np.inf
        for value, text in ticks:
            middle, half = self.x([value])[0], _LETTER * len(_shortened(text)) / 2
            if middle - half >= free:
                kept.append((middle, _shortened(text)))
                free = middle + half + 4
        return kept


class Heading:
    """The title and legend above a figure that stands alone. A page lays them out by itself."""

    margin, sample = 10, 18

    def __init__(self, figure: Figure) -> None:
        room = Drawing.width - 2 * self.margin
        lines = textwrap.wrap(figure.title, int(room / _TITLE_LETTER))
        self.title = [(_LINE * (place + 1), text) for place, text in enumerate(lines)]
        self.legend: list[tuple[float, int, str, Line]] = []
        x, y = float(room), _LINE * len(lines)
        for line in figure.legend:
            text = _shortened(line.label)
            width = self.sample + _LETTER * (len(text) + 3)
            if x + width > room:
                x, y = 0, y + _LINE
            self.legend.append((round(self.margin + x, 1), y, text, line))
            x += width
        self.height = y + 6


def _pixels(axis: Axis, values: Floats | Sequence[float], start: float, end: float) -> Floats:
    low, high = axis.scaled([axis.low, axis.high])
    pixels: Floats = start + (end - start) * (axis.scaled(values) - low) / ((high - low) or 1)
    return pixels.round(1)


def _shortened(text: str) -> str:
    half = _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}"
