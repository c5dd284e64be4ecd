"""Writes a `Canvas` as SVG, in the colours of the light theme."""

import math
from html import escape

import numpy as np

from engine.charts.ticks import ticks
from engine.compiler.structs import FloatMatrix
from engine.core.canvas import Canvas, Colour, Dots, Heat, Label, Outline

_SERIES = "#0072b2", "#d98700", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a6fd0", "#7c8794"
_MEANINGS = {
    "text": "#1b2430", "muted": "#5b6675", "faint": "#98a2b0", "border": "#d3d9e2",
    "surface": "#ffffff", "accent": "#0072b2", "good": "#00875f", "bad": "#c2410c",
    "changed": "#f2c200",
}  # fmt: skip
_FONT, _LINE, _LETTER = 12, 15, 7.2
_TEXT_SCALES = 0.55, 1.2
_HEAT_CELLS, _HEAT_LEVELS = 32, 8


def svg_of(canvas: Canvas, width: int = 400, height: int = 230) -> str:
    """The picture, at most that many pixels wide and high. Its texts are escaped."""
    return _Writer(canvas, width, height).svg()


def _ink(colour: Colour, strength: float = 1.0) -> str:
    full = (
        _MEANINGS.get(colour, colour) if isinstance(colour, str) else _SERIES[colour % len(_SERIES)]
    )
    return (
        "#" + bytes(round(255 + strength * (part - 255)) for part in bytes.fromhex(full[1:])).hex()
    )


def _is_dark(ink: str) -> bool:
    return bool(np.dot([*bytes.fromhex(ink[1:])], [0.3, 0.59, 0.11]) < 130)


def _path(pixels: FloatMatrix) -> str:
    """A point that is not finite breaks the line."""
    parts, command = [], "M"
    for x, y in pixels.tolist():
        is_finite = math.isfinite(x + y)
        parts += [f"{command}{x:g} {y:g}"] * is_finite
        command = "L" if is_finite else "M"
    return "".join(parts)


def _text(x: float, y: float, text: str, ink: str, more: str = 'text-anchor="middle"') -> str:
    shown = escape(text).replace("  ", "\u00a0\u00a0")  # SVG would drop the spaces of padding
    return f'<text x="{x:g}" y="{y:g}" dy=".35em" fill="{ink}" {more}>{shown}</text>'


class _Writer:
    def __init__(self, canvas: Canvas, width: int, height: int) -> None:
        self._canvas, (self._low, self._high) = canvas, canvas.extent()
        left, bottom = (62, 2.4 * _LINE) if canvas.axis_names else (0, 0)
        self._corner = np.array([left, 1.4 * _LINE if canvas.heading else 4])
        self._size = np.array([width - 12, height - bottom]) - self._corner
        spans = self._high - self._low
        if canvas.keeps_proportions:
            self._size = spans * (self._size / spans).min()
        self._scale = self._size / spans
        self._width, self._height = width, round(self._corner[1] + self._size[1] + bottom)

    def svg(self) -> str:
        canvas, (left, top), (width, height) = self._canvas, self._corner, self._size
        writers = {Outline: self._outline, Dots: self._dots, Label: self._label, Heat: self._heat}
        shapes = "".join(writers[type(shape)](shape) for shape in canvas.shapes)  # type: ignore[operator]
        heading = _text(left, _LINE / 2, canvas.heading, _ink("muted"), "") * bool(canvas.heading)
        width = width if canvas.axis_names else self._width
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{self._width}" '
            f'viewBox="0 0 {self._width} {self._height}" font-size="{_FONT}" '
            f'font-family="sans-serif" stroke-linecap="round">{heading}{self._axes()}'
            f'<svg x="{left:g}" y="{top:g}" width="{width:.1f}" height="{height:.1f}" '
            f'overflow="hidden">{shapes}</svg></svg>'
        )

    def _pixels(self, points: FloatMatrix) -> FloatMatrix:
        """Places within the plot, whose y runs downwards."""
        pixels = (points - (self._low[0], self._high[1])) * self._scale * (1, -1)
        return np.asarray(pixels.clip(-1e5, 1e5).round(1))

    def _axes(self) -> str:
        if not self._canvas.axis_names:
            return ""
        (left, top), (width, height), muted = self._corner, self._size, _ink("muted")
        (x_name, y_name), middle = self._canvas.axis_names, top + height / 2
        parts = [
            f'<path d="M{left:g} {top:g}v{height:g}h{width:g}" fill="none" stroke="{muted}"/>',
            _text(left + width / 2, top + height + 1.8 * _LINE, x_name, muted),
            _text(
                8,
                middle,
                y_name,
                muted,
                f'text-anchor="middle" transform="rotate(-90 8 {middle:g})"',
            ),
        ]
        for value, text in ticks(self._low[0], self._high[0], 5):
            x = left + (value - self._low[0]) * self._scale[0]
            parts.append(_text(x, top + height + 0.7 * _LINE, text, muted))
        for value, text in ticks(self._low[1], self._high[1], 4):
            y = top + (self._high[1] - value) * self._scale[1]
            parts.append(_text(left - 4, y, text, muted, 'text-anchor="end"'))
        return "".join(parts)

    def _outline(self, shape: Outline) -> str:
        pixels, ink = self._pixels(shape.points), _ink(shape.colour)
        fill = _ink(shape.colour, shape.fill) if shape.fill else "none"
        stroke = (
            f'stroke="{ink}" stroke-width="{0.75 * shape.width:g}"'
            if shape.width
            else 'stroke="#fff"'
        )
        stroke += ' stroke-dasharray="4 4"' * shape.dashed
        tip = f"<title>{escape(shape.tip)}</title>" * bool(shape.tip)
        drawn = f'<path d="{_path(pixels)}" fill="{fill}" {stroke}>{tip}</path>'
        if shape.arrow and len(pixels) > 1 and (along := pixels[-1] - pixels[-2]).any():
            along *= (4 + 1.5 * shape.width) / np.hypot(*along)
            aside = 0.45 * np.array([along[1], -along[0]])
            head = pixels[-1] - np.array([[0, 0], along + aside, along - aside])
            drawn += f'<path d="{_path(head.round(1))}" fill="{ink}"/>'
        return drawn

    def _dots(self, shape: Dots) -> str:
        pixels, size = self._pixels(shape.points), shape.size * _LINE
        dots = "".join(f"M{x:g} {y:g}h0" for x, y in pixels[np.isfinite(pixels).all(axis=1)])
        layers = [
            (_ink(shape.colour), size),
            *[("#fff", max(0.4 * size, size - 3.5))] * shape.hollow,
        ]
        return "".join(
            f'<path d="{dots}" stroke="{ink}" stroke-width="{n:g}"/>' for ink, n in layers
        )

    def _label(self, shape: Label) -> str:
        (x, y), lines, scale = self._pixels(shape.points)[0], shape.text.split("\n"), 1.0
        if shape.room:
            needed = _LETTER * max(1, *map(len, lines)), _LINE * len(lines)
            scale = min(0.9 * (self._scale * shape.room / needed).min(), _TEXT_SCALES[1])
        if not (scale >= _TEXT_SCALES[0] and np.isfinite([x, y]).all()):
            return ""
        is_on_dark = shape.on and _is_dark(_ink(shape.on.colour, shape.on.fill))
        anchor = {"left": "start", "centre": "middle", "right": "end"}[shape.align]
        style = f'text-anchor="{anchor}" font-size="{_FONT * scale:.1f}"'
        style += ' font-weight="bold"' * shape.bold
        heights = y + _LINE * scale * (np.arange(len(lines)) - (len(lines) - 1) / 2)
        ink = "#fff" if is_on_dark else _ink(shape.colour)
        return "".join(
            _text(x, at, line, ink, style) for at, line in zip(heights, lines, strict=True)
        )

    def _heat(self, shape: Heat) -> str:
        """A coarse grid in a few shades, with one path for each shade, keeps the page small."""
        rows, columns = (
            np.linspace(0, count - 1, min(count, _HEAT_CELLS)).round().astype(int)
            for count in shape.values.shape
        )
        levels = (shape.values[np.ix_(rows, columns)] * _HEAT_LEVELS).round()
        start, end = self._pixels(shape.points)
        across, up = (end - start) / (len(columns), len(rows))
        paths = "".join(
            f'<path fill="{_ink(shape.colour, level / _HEAT_LEVELS)}" d="'
            + "".join(f"M{x} {y}h1v1h-1" for y, x in np.argwhere(levels == level).tolist())
            + '"/>'
            for level in range(1, _HEAT_LEVELS + 1)
        )
        placing = f"matrix({across:g} 0 0 {up:g} {start[0]:g} {start[1]:g})"
        return f'<g transform="{placing}" shape-rendering="crispEdges">{paths}</g>'
