"""Places a step's variables: arrays as rows of genes, and the others side by side above them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
)
from PySide6.QtWidgets import QWidget

from engine.core.encoding import Flags
from engine.debugging.lines.recording import LineRecording
from engine.debugging.lines.tracer import Kind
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
    frame: str = ""
    """The colour of its outline, if it has one."""


class _Marks(NamedTuple):
    changed: Flags
    repeated: Flags
    read: Flags


class Layout:
    """Places the items of one step, from the top down."""

    def __init__(
        self, view: QWidget, recording: LineRecording, index: int, pixels: int, width: float
    ) -> None:
        self.items: list[Item] = []
        self.focus, self.height = QRectF(), 0.0
        self.wraps = self.omits = False
        """Whether an array takes several rows, and whether some of them are left out."""
        self._step = step = recording.steps[index]
        self._encoding, self._width = recording.invocation.encoding, width - 4
        self._reads = recording.reads(index)
        # A correct operator repeats genes on its way too, so only a failed call has them in red.
        self._has_failed = recording.invocation.failure is not None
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
            frame = colours.accent * any(read.name == name for read in self._reads)
            ink = legible_on(ground).name()
            self.items.append(Item(area, text, ink, ground, name=name, frame=frame))
            left += width + 4
        self.height += 1.2 * self._row

    def _add_array(self, name: str, value: Value) -> None:
        step, colours, top = self._step, theme.colours, self.height
        sharing = step.sharing.get(name)
        repeated, flaws = value.flaws(self._encoding)
        changed, read = np.zeros_like(repeated), np.zeros_like(repeated)
        if name in self._changed and name not in step.results:
            changed = value.changed_from(step.before.get(name))
        for each in self._reads:
            if each.name == name and each.cells is not None and each.cells.shape == read.shape:
                read |= each.cells
        marks = _Marks(changed, repeated & self._has_failed, read)
        self._add_rows(name, value, marks)
        if sharing:
            self._add_remark(sharing.text, colours.accent)
        if flaws:
            self._add_remark(flaws, colours.bad if self._has_failed else colours.muted)
        if name in self._changed and self.focus.isNull():
            self.focus = QRectF(0, top, self._width, self.height - top)
        self.height += 0.15 * self._row

    def _add_rows(self, name: str, value: Value, marks: _Marks) -> None:
        """A slice stands under the genes that it is a view of."""
        changed, repeated, read = marks
        sharing, length = self._step.sharing.get(name), changed.shape[-1]
        whole = self._step.variables.get(sharing.other) if sharing else None
        is_slice = sharing and sharing.start is not None and whole and whole.cells is not None
        width = self._cell_width(whole if whole and is_slice else value)
        offset = (sharing and sharing.start) or 0
        across = max(1, int((self._width - self._margin) // width))
        offset *= offset + length <= across
        if length > across:
            self.wraps, across = True, across - across % 5 or across
        rows, total = _rows_shown(changed | read if (changed | read).any() else repeated, across)
        for number, (matrix_row, start) in enumerate(rows):
            places = [(*matrix_row, column) for column in range(start, length)[:across]]
            if value.keys:
                self._numbered = None
            elif not offset:
                self._add_positions(value, places, width)
            if matrix_row or not number:
                label = name + "".join(f"[{row}]" for row in matrix_row)
                area = QRectF(0, self.height, self._margin - 4, self._row)
                self.items.append(Item(area, label, theme.colours.text, name=name))
            for column, place in enumerate(places, offset):
                area = QRectF(self._margin + column * width, self.height, width, self._row)
                self._add_cell(area, name, value, place, marks)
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
            texts = [f" {_pair(value, place)} " for place in range(len(cells))]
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
        return round(min(max(needed, 0.9 * self._row), self._width / (2 if value.keys else 4)))

    def _add_positions(self, value: Value, places: list[tuple[int, ...]], width: float) -> None:
        """Write positions over the cells, unless the row above has the same."""
        first, last = places[0][-1], places[-1][-1]
        above, self._numbered = self._numbered, None if first else (width, last)
        if above and self._numbered and above[0] == width and last <= above[1]:
            self._numbered = above
            return
        height, size = 0.55, 0.68
        stride = 1 if size * self._measure(f"{last} ") < width else 5
        for column, place in list(enumerate(places))[::stride]:
            left = self._margin + (column - stride / 2 + 0.5) * width
            area = QRectF(left, self.height, stride * width, height * self._row)
            text = value.place_text(place[-1:])
            self.items.append(Item(area, text, theme.colours.muted, size=size, cell=place))
        self.height += height * self._row

    def _add_cell(
        self, area: QRectF, name: str, value: Value, place: tuple[int, ...], marks: _Marks
    ) -> None:
        is_changed, is_repeated, is_read = (bool(flags[place]) for flags in marks)
        assert value.cells is not None
        colours, cell = theme.colours, value.cells[place].item()
        is_bit = self._encoding.genes_per_word > 1 and type(cell) is int and value.holds_bits
        plain = colours.one if cell is True or (is_bit and cell) else colours.zero
        ground = QColor(
            colours.changed if is_changed else colours.bad_ground if is_repeated else plain
        )
        text = "FT"[cell] if isinstance(cell, bool) else cell_text(cell)
        text = _pair(value, place[0]) if value.keys else text
        size = max(0.6, min(1.0, (area.width() - 4) / self._measure(text or " ")))
        ink = legible_on(ground).name()
        frame = colours.accent if is_read else colours.bad * is_repeated
        self.items.append(Item(area, text, ink, ground, size, name, place, is_repeated, frame))

    def _add_remark(self, text: str, ink: str) -> None:
        area = QRectF(self._margin, self.height, self._width - self._margin, 0.7 * self._row)
        size = max(0.5, min(0.85, area.width() / self._measure(text)))
        self.items.append(Item(area, text, ink, size=size))
        self.height += area.height()


def _pair(value: Value, place: int) -> str:
    """A dict's key with its value."""
    assert value.keys and value.cells is not None
    return f"{value.keys[place]} → {value.cells[place]}"


def _rows_shown(marked: Flags, across: int) -> tuple[list[tuple[tuple[int, ...], int]], int]:
    """Return the rows to draw, as a matrix's row and a first position, and how many exist."""
    length = marked.shape[-1]
    parts, cells = -(-length // across), np.flatnonzero(marked)
    total = parts * (marked.size // length)
    rows = np.unique(cells // length * parts + cells % length // across)
    wanted = dict.fromkeys([*rows[:_MOST_ROWS].tolist(), *range(min(total, _MOST_ROWS))])
    chosen = sorted([*wanted][:_MOST_ROWS])
    return [((row // parts,) * (marked.ndim - 1), row % parts * across) for row in chosen], total
