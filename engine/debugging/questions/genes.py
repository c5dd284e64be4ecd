"""Questions that are answered by clicking on genes, or between them."""

import math
import re
from functools import cached_property

from engine.core.canvas import Canvas
from engine.debugging.choices import Wish
from engine.debugging.questions.base import Question, number_in
from engine.playback import Playback
from engine.playback.event import Event
from engine.playback.events.crossover import Mating
from engine.playback.steps.drawn import Drawn
from engine.playback.tables import Entry
from engine.setups.choices import DrawId
from engine.setups.draw_kinds import NO_GENE
from engine.support.errors import InputError

_MOST_GENES = 320
_WIDEST_SINGLE_LINE = 24


class PositionQuestion(Question):
    """It shows the genes of a child, or of both parents, in as many lines as they need."""

    @property
    def hint(self) -> str:
        return f"Click a gene, or type its position, {self.drawn.range_text}."

    @cached_property
    def _entries(self) -> list[Entry]:
        if self.scene.encoding.length > _MOST_GENES:
            return []
        return (
            [*self.event.parents]
            if isinstance(self.event, Mating)
            else [*filter(None, [self.child])]
        )

    @cached_property
    def _width(self) -> int:
        """The genes in each line of the picture."""
        length, cell = self.scene.encoding.length, self._cell
        if length * cell <= _WIDEST_SINGLE_LINE:
            return length
        # The picture is then about twice as wide as it is high.
        return 5 * math.ceil(math.sqrt(2 * length * (len(self._entries) + 1) / cell) / 5)

    @cached_property
    def _cell(self) -> int:
        """A cell is 1 high, and this wide."""
        return min(3, 1 + len(self.scene.encoding.widest_gene_text) // 3)

    def marked(self, wish: Wish) -> list[int]:
        return [wish] if isinstance(wish, int) else []

    def picture(self, wish: Wish) -> Canvas | None:
        if not (entries := self._entries):
            return None
        canvas, marked, cell = Canvas(), self.marked(wish), self._cell
        for side, entry in enumerate(entries):
            canvas.text(-0.2, -side - 0.5, entry.label, "muted", align="right")
            for position, text in enumerate(self.scene.encoding.gene_texts(entry.genes)):
                x, top = self._corner(position)
                colour, fill = ("changed", 1.0) if position in marked else (side, 0.2)
                canvas.rectangle(
                    x + 0.04, top - side - 0.96, cell - 0.08, 0.92, colour, text=text, fill=fill,
                    tip=f"Position {position}",
                )  # fmt: skip
                if side == 0 and (self._width <= 20 or position % 5 == 0):
                    canvas.text(
                        x + cell / 2,
                        top + 0.36,
                        position,
                        "muted",
                        room=(2 * cell, min(0.8, 0.3 + self._width / 50)),
                    )
        bottom = self._corner(self.scene.encoding.length - 1)[1] - len(entries)
        margin = 0.6 + 0.04 * self._width * cell
        canvas.limits(-1.5 * margin, self._width * cell + margin / 2, bottom - 0.4, 0.8)
        return canvas

    def clicked(self, x: float, y: float, wish: Wish) -> Wish:
        position = self._position_at(x, y)
        return position if self.drawn.low <= position <= self.drawn.high else wish

    def _corner(self, position: int) -> tuple[float, float]:
        line, column = divmod(position, self._width)
        return column * self._cell, -line * (len(self._entries) + 1)

    def _position_at(self, x: float, y: float, shift: float = 0.0) -> int:
        """The gene at a point, or -1 if there is none. A shift of 0.5 finds the nearest gap."""
        column = math.floor(x / self._cell + shift)
        line = math.floor((0.8 - y) / (len(self._entries) + 1))
        return (
            line * self._width + column if line >= 0 and 0 <= column < self._width + shift else -1
        )


class CutQuestion(PositionQuestion):
    @property
    def hint(self) -> str:
        return f"Click a gap, or type how many genes come before the cut, {self.drawn.range_text}."

    def marked(self, wish: Wish) -> list[int]:
        return []

    def picture(self, wish: Wish) -> Canvas | None:
        canvas = super().picture(wish)
        if canvas and isinstance(wish, int) and self.drawn.low <= wish <= self.drawn.high:
            x, top = self._corner(max(0, wish - 1))
            x += self._cell * (wish > 0)
            canvas.line([x, x], [top + 0.25, top - len(self._entries) - 0.25], "bad", width=5)
        return canvas

    def clicked(self, x: float, y: float, wish: Wish) -> Wish:
        gap = self._position_at(x, y, 0.5)
        return wish if gap < 0 else int(min(max(gap, self.drawn.low), self.drawn.high))


class GenesQuestion(PositionQuestion):
    """It stands for all the draws that say which genes of one child mutate."""

    is_toggled = True
    hint = f"Click the genes that mutate, or type their positions or {NO_GENE}."

    def __init__(self, playback: Playback, event: Event, drawn: Drawn) -> None:
        super().__init__(playback, event, drawn)
        self._positions = [drawn.whole] * (drawn.value < drawn.high)

    def include(self, drawn: Drawn) -> None:
        self.draws.append(DrawId(drawn.kind, drawn.number))
        self._positions += [drawn.whole] * (drawn.value < drawn.high)
        self.is_chosen |= drawn.chosen

    @property
    def present(self) -> Wish:
        return self._positions

    def marked(self, wish: Wish) -> list[int]:
        return wish if isinstance(wish, list) else []

    def read(self, text: str) -> Wish:
        words = [word for word in re.split(r"[\s,;]+", text.lower()) if word not in ("", NO_GENE)]
        positions = [number_in(word, self.hint) for word in words]
        if not all(isinstance(each, int) and 0 <= each < self.drawn.high for each in positions):
            raise InputError(f"The positions are from 0 to {self.drawn.high - 1:.0f}.")
        return sorted(set(map(int, positions)))

    def clicked(self, x: float, y: float, wish: Wish) -> Wish:
        position = self._position_at(x, y)
        return (
            sorted({*self.marked(wish)} ^ {position}) if 0 <= position < self.drawn.high else wish
        )


class MaskQuestion(PositionQuestion):
    is_toggled = True

    @property
    def _span(self) -> range:
        return range(int(self.drawn.a), int(self.drawn.a) + int(self.drawn.high).bit_length())

    @property
    def hint(self) -> str:
        span = self._span
        return f"Click genes, or type a 0 or a 1 for each position from {span[0]} to {span[-1]}."

    @property
    def present(self) -> Wish:
        return f"{self.drawn.whole:0{len(self._span)}b}"[::-1]

    def marked(self, wish: Wish) -> list[int]:
        return [at for at, digit in zip(self._span, str(wish), strict=False) if digit == "1"]

    def read(self, text: str) -> Wish:
        if not re.fullmatch(f"[01]{{{len(self._span)}}}", digits := "".join(text.split())):
            raise InputError(self.hint)
        return digits

    def clicked(self, x: float, y: float, wish: Wish) -> Wish:
        marked = {*self.marked(wish)} ^ {self._position_at(x, y)}
        return "".join(str(int(position in marked)) for position in self._span)
