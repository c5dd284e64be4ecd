"""Questions with a tile for each answer."""

import math
from functools import cached_property

from engine.core.canvas import Canvas
from engine.core.draws import Draw
from engine.debugging.choices import Wish
from engine.debugging.questions.base import Question, parent_in
from engine.playback import Playback
from engine.playback.event import Event
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.replacement import urn
from engine.playback.tables import Place
from engine.setups.draw_kinds import Value
from engine.support.errors import InputError

_MOST_TILES = 130
_ANSWERS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


class TileQuestion(Question):
    """It has a tile for each answer, if there are few enough."""

    @cached_property
    def tiles(self) -> list[tuple[Value, str]]:
        """Each answer, with the text on its tile."""
        values = range(int(self.drawn.low), int(self.drawn.high) + 1)
        return [(value, str(value)) for value in values] if len(values) <= _MOST_TILES else []

    @property
    def hint(self) -> str:
        return f"{'Click an answer, or type' if self.tiles else 'Type'} {self.accepted}."

    @property
    def _columns(self) -> int:
        return min(len(self.tiles), max(4, math.ceil(math.sqrt(2 * len(self.tiles)))))

    def picture(self, wish: Wish) -> Canvas | None:
        if not self.tiles:
            return None
        canvas = Canvas()
        for place, (value, text) in enumerate(self.tiles):
            line, column = divmod(place, self._columns)
            colour, fill = ("changed", 1.0) if value == wish else ("accent", 0.16)
            canvas.rectangle(1.4 * column, -line, 1.3, 0.9, colour, text=text, fill=fill, tip=text)
        return canvas

    def clicked(self, x: float, y: float, wish: Wish) -> Wish:
        column, line = math.floor(x / 1.4), -math.floor(y)
        place = line * self._columns + column
        is_on_a_tile = 0 <= column < self._columns and 0 <= place < len(self.tiles)
        return self.tiles[place][0] if is_on_a_tile else wish


class YesOrNo(TileQuestion):
    accepted = "yes or no"

    @property
    def present(self) -> Wish:
        return bool(self.drawn.value)

    @cached_property
    def tiles(self) -> list[tuple[Value, str]]:
        return [(True, "Yes"), (False, "No")]

    def read(self, text: str) -> Wish:
        if (answer := _ANSWERS.get(text.strip().lower())) is None:
            raise InputError(self.hint)
        return answer


class VictimQuestion(TileQuestion):
    @property
    def title(self) -> str:
        return f"{Place.SURVIVORS}{self.drawn.a:.0f}: {self.kind.question}"

    @cached_property
    def tiles(self) -> list[tuple[Value, str]]:
        high, victims, own = int(self.drawn.high), self.drawn.b, self.drawn.whole
        dies = [(own if own < victims else 0, "It dies")] * (victims > 0)
        return [*dies, *[(own if own >= victims else high, "It lives")] * (high >= victims)]


class EntrantQuestion(TileQuestion):
    @property
    def accepted(self) -> str:
        return f"a row such as P0, a genotype, or an index {self.drawn.range_text}"

    @property
    def present(self) -> Wish:
        row = self.scene.parent_copies.cumsum().searchsorted(self.drawn.whole, "right")
        return self.scene.parents[row].label

    @cached_property
    def tiles(self) -> list[tuple[Value, str]]:
        scene = self.scene
        parents = scene.parents if len(scene.parents) <= _MOST_TILES else []
        if len(parents) > 16:
            return [(each.label, each.label) for each in parents]
        return [
            (each.label, f"{scene.name(each)}\nfitness {scene.fitness(each)}") for each in parents
        ]

    def read(self, text: str) -> Wish:
        return parent_in(text, self)


class TicketQuestion(TileQuestion):
    def __init__(self, playback: Playback, event: Event, drawn: Drawn) -> None:
        super().__init__(playback, event, drawn)
        place = Place.PARENTS if drawn.kind == Draw.PARENT_TICKET else self.scene.offspring
        if rows := urn(playback.inner_steps.work_of(event), drawn.kind, place):
            self.tiles = [(index, f"{index}\n{place}{row}") for index, row in enumerate(rows)]
