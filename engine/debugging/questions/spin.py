"""The question of where the wheel stops."""

import math

import numpy as np

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.debugging.choices import Wish
from engine.debugging.questions.base import Question, parent_in
from engine.playback import Playback
from engine.playback.event import Event
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.wheel import Wheel
from engine.setups.draw_kinds import row_named


class SpinQuestion(Question):
    def __init__(self, playback: Playback, event: Event, drawn: Drawn) -> None:
        super().__init__(playback, event, drawn)
        work = playback.inner_steps.work_of(event)
        self._wheel, self._pointers = work.once_a_stage(Wheel), len(work.in_stage(Detail.POINTER))

    @property
    def hint(self) -> str:
        others = "a row such as P0, a genotype, or " * (not self._pointers)
        return f"Click the wheel, or type {others}a number from 0 to below 1."

    @property
    def present(self) -> Wish:
        wheel, turn = self._wheel, self.drawn.value
        row = wheel.row_at(turn)
        if not self._pointers and math.isclose(turn, wheel.ends[row] - wheel.shares[row] / 2):
            return self.scene.parents[row].label  # A choice of a row stops in its middle.
        return math.floor(1e6 * turn) / 1e6

    def read(self, text: str) -> Wish:
        return super().read(text) if self._pointers else parent_in(text, self)

    def picture(self, wish: Wish) -> Canvas:
        wheel, scene, turn = self._wheel, self.scene, None
        if isinstance(wish, int | float) and 0 <= wish < 1:
            turn = float(wish)
        elif isinstance(wish, str) and (row := row_named(wish)) in range(len(wheel.ends)):
            turn = float(wheel.ends[row] - wheel.shares[row] / 2)
        if self._pointers:
            turns = (np.arange(self._pointers) + (turn or 0.0)) / self._pointers
            return wheel.drawing(turns.tolist())
        canvas = wheel.drawing(lit=turn)
        if turn is not None:
            parent = scene.parents[wheel.row_at(turn)]
            canvas.caption(f"{scene.name(parent)}, with fitness {scene.fitness(parent)}")
        return canvas

    def clicked(self, x: float, y: float, wish: Wish) -> Wish:
        turn = math.atan2(x, y) / (2 * math.pi) % 1
        if self._pointers:
            return math.floor(1000 * (turn * self._pointers % 1)) / 1000
        return self.scene.parents[self._wheel.row_at(turn)].label
