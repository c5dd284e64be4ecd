"""Places a step's variables: arrays as rows of genes, and the others side by side above them."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
)
from PySide6.QtWidgets import QWidget

from engine.core.encoding import Encoding, Flags
from engine.debugging.lines.tracer import Kind, Step
from engine.debugging.lines.values import Value, cell_text
from muga_gui.style import theme
from muga_gui.views.strips import sized
from muga_gui.widgets.shading import legible_on

_MOST_ROWS = 4
"""A larger array shows that many rows, chosen by where it changed."""
_MOST_VARIABLES = 40
_ROW = 1.75  # This is the height of a row, as a multiple of the size of its text.


@dataclass(frozen=True)
class Item:
    """One text on show. If it has a `name`, it stands for that variable or for one of its cells."""

    area: QRectF
    text: str
    ink: str
    ground: QColor | None = None
    size: float = 1.0
    name: str = ""
    cell: tuple[int, ...] | None = None
    is_repeated: bool = False


class Layout:
    """Places the items of one step, from the top down."""

    def __init__(
        self, view: QWidget, encoding: Encoding, step: Step, pixels: int, width: float
    ) -> None:
        self.items: list[Item] = []
        self.focus, self.height = QRectF(), 0.0
        self.wraps = self.omits = False
        """Whether an array takes several rows, and whether some of them are left out."""
        self._encoding, self._step, self._width = encoding, step, width - 4
        self._row = round(_ROW * pixels)
        self._measure = QFontMetricsF(sized(view.font(), pixels, True)).horizontalAdvance
        self._changed = [] if step.kind is Kind.ENTER else step.changed
        names = sorted(step.variables, key=lambda name: name not in self._changed)[:_MOST_VARIABLES]
        shown = {name: value for name, value in step.variables.items() if name in names}
        arrays = {name: value for name, value in shown.items() if value.cells is not None}
        widest = max(map(self._measure, ("returned[0]", *arrays)))
        self._margin = min(widest + pixels, width / 3)
        self._numbered: tuple[float, int] | None = None
        self._add_scalars({name: shown[name] for name in shown if name not in arrays})
        for name, value in arrays.items():
            self._add_array(name, value)

    def _add_scalars(self, scalars: dict[str, Value]) -> None:
        colours, left = theme.colours, 0.0
        for name, value in scalars.items():
            text = f"{name} = {value.text[:200]}"
            width = min(self._measure(text) + self._row / 2, self._width)
            if left and left + width > self._width:
                left, self.height = 0.0, self.height + self._row
            area = QRectF(left, self.height, width, self._row)
            ground = QColor(colours.changed if name in self._changed else colours.window)
            self.items.append(Item(area, text, legible_on(ground).name(), ground, name=name))
            left += width + 4
        self.height += 1.2 * self._row

    def _add_array(self, name: str, value: Value) -> None:
        step, colours, top = self._step, theme.colours, self.height
        sharing = step.sharing.get(name)
        repeated, flaws = value.flaws(self._encoding)
        changed = np.zeros_like(repeated)
        if name in self._changed and name not in step.results:
            changed = value.changed_from(step.before.get(name))
        self._add_rows(name, value, changed, repeated, (sharing and sharing.start) or 0)
        if sharing:
            self._add_remark(sharing.text, colours.accent)
        if flaws:
            self._add_remark(flaws, colours.bad)
        if name in self._changed and self.focus.isNull():
            self.focus = QRectF(0, top, self._width, self.height - top)
        self.height += 0.15 * self._row

    def _add_rows(
        self, name: str, value: Value, changed: Flags, repeated: Flags, offset: int
    ) -> None:
        """A slice stands `offset` cells to the right, under the genes that it is a view of."""
        width, length = self._cell_width(value), changed.shape[-1]
        across = max(1, int((self._width - self._margin) // width))
        offset *= offset + length <= across
        if length > across:
            self.wraps, across = True, across - across % 5 or across
        rows, total = _rows_shown(changed if changed.any() else repeated, across)
        for number, (matrix_row, start) in enumerate(rows):
            places = [(*matrix_row, column) for column in range(start, length)[:across]]
            if not offset:
                self._add_positions(value, places, width)
            if matrix_row or not number:
                label = name + "".join(f"[{row}]" for row in matrix_row)
                area = QRectF(0, self.height, self._margin - 4, self._row)
                self.items.append(Item(area, label, theme.colours.text, name=name))
            for column, place in enumerate(places, offset):
                area = QRectF(self._margin + column * width, self.height, width, self._row)
                self._add_cell(area, name, value, place, changed[place], repeated[place])
            self.height += self._row
        if total > len(rows):
            self.omits = True
            size = " by ".join(f"{side:,}" for side in changed.shape)
            self._add_remark(f"a part of {size}", theme.colours.muted)

    def _cell_width(self, value: Value) -> float:
        """Arrays of whole numbers get equal cells if they can, so that their positions line up."""
        assert value.cells is not None
        cells = value.cells
        if value.keys:
            texts = [*value.keys, *cells.tolist()]
        elif cells.dtype.kind == "f" and (np.nan_to_num(cells, posinf=0, neginf=0) % 1).any():
            texts = ["-0.0000"]
        else:
            known = cells[cells == cells].astype(float)
            ends = known.min(initial=0), known.max(initial=0)
            texts = [*map(cell_text, map(float, ends)), "-1" * self._encoding.is_ordering]
            texts += ["-0.0000"] * (
                self._encoding.is_continuous and value.is_genotype(self._encoding)
            )
        needed = max(map(self._measure, texts)) + self._row / 4
        return round(min(max(needed, 0.9 * self._row), self._width / 4))

    def _add_positions(self, value: Value, places: list[tuple[int, ...]], width: float) -> None:
        """Write positions or keys over the cells, unless the row above has the same."""
        first, last = places[0][-1], places[-1][-1]
        above, self._numbered = self._numbered, None if value.keys or first else (width, last)
        if above and self._numbered and above[0] == width and last <= above[1]:
            self._numbered = above
            return
        height, size = (0.8, 0.9) if value.keys else (0.55, 0.68)
        stride = 1 if value.keys or size * self._measure(f"{last} ") < width else 5
        for column, place in list(enumerate(places))[::stride]:
            left = self._margin + (column - stride / 2 + 0.5) * width
            area = QRectF(left, self.height, stride * width, height * self._row)
            text = value.place_text(place[-1:])
            self.items.append(Item(area, text, theme.colours.muted, size=size, cell=place))
        self.height += height * self._row

    def _add_cell(
        self, area: QRectF, name: str, value: Value, place: tuple[int, ...], is_changed: bool,
        is_repeated: bool,
    ) -> None:  # fmt: skip
        assert value.cells is not None
        colours, cell = theme.colours, value.cells[place].item()
        is_bit = self._encoding.genes_per_word > 1 and type(cell) is int and value.holds_bits
        plain = colours.one if cell is True or (is_bit and cell) else colours.zero
        ground = QColor(
            colours.changed if is_changed else colours.bad_ground if is_repeated else plain
        )
        text = "FT"[cell] if isinstance(cell, bool) else cell_text(cell)
        size = max(0.6, min(1.0, (area.width() - 4) / self._measure(text or " ")))
        ink = legible_on(ground).name()
        self.items.append(Item(area, text, ink, ground, size, name, place, bool(is_repeated)))

    def _add_remark(self, text: str, ink: str) -> None:
        area = QRectF(self._margin, self.height, self._width - self._margin, 0.7 * self._row)
        self.items.append(Item(area, text, ink, size=0.85))
        self.height += area.height()


def _rows_shown(marked: Flags, across: int) -> tuple[list[tuple[tuple[int, ...], int]], int]:
    """Return the rows to draw, as a matrix's row and a first position, and how many exist."""
    length = marked.shape[-1]
    parts, cells = -(-length // across), np.flatnonzero(marked)
    total = parts * (marked.size // length)
    rows = np.unique(cells // length * parts + cells % length // across)
    wanted = dict.fromkeys([*rows[:_MOST_ROWS].tolist(), *range(min(total, _MOST_ROWS))])
    chosen = sorted([*wanted][:_MOST_ROWS])
    return [((row // parts,) * (marked.ndim - 1), row % parts * across) for row in chosen], total
