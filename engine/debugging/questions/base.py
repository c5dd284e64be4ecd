"""A question on a draw: its wording, and how a typed answer is read."""

from contextlib import suppress

import numpy as np

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.trace import Stage
from engine.debugging.choices import Wish
from engine.playback import Playback
from engine.playback.event import Event
from engine.playback.events.mutation import Mutation
from engine.playback.steps.drawn import Drawn
from engine.playback.tables import Entry, Place
from engine.setups.choices import DrawId
from engine.setups.draw_kinds import NO_GENE, Form, Value, kind_of, row_named, value_text
from engine.support.errors import InputError
from engine.support.wording import number


class Question:
    """It is answered by typing a number. Subclasses add a picture to click on.

    It reads the playback only while it is made, since that may be closed before it is answered.
    """

    is_toggled = False
    """Whether a click changes one part of the answer, so that more clicks may follow."""

    def __init__(self, playback: Playback, event: Event, drawn: Drawn) -> None:
        self.event, self.drawn = event, drawn
        self.scene, self.kind = event.scene, kind_of(drawn.kind)
        self.draws = [DrawId(drawn.kind, drawn.number)]
        """The draws that the answer decides."""
        self.child = _child_of(playback, event, drawn)
        """The child that is being mutated, if one is."""
        self.is_chosen = drawn.chosen

    @property
    def title(self) -> str:
        subject = self.child or getattr(self.event, "chosen", None)
        return f"{subject.label}: {self.kind.question}" if subject else self.kind.question

    @property
    def present(self) -> Wish:
        """The answer as it stands."""
        return float(number(self.drawn.value)) if self.kind.form == Form.REAL else self.drawn.whole

    @property
    def accepted(self) -> str:
        return f"a {'whole ' * (self.kind.form != Form.REAL)}number {self.drawn.range_text}"

    @property
    def hint(self) -> str:
        return f"Type {self.accepted}."

    def text(self, wish: Wish) -> str:
        if isinstance(wish, list):
            return ", ".join(map(str, wish)) or NO_GENE
        return "" if wish is None else value_text(wish)

    def read(self, text: str) -> Wish:
        return number_in(text, self.hint)

    def picture(self, wish: Wish) -> Canvas | None:
        return None

    def clicked(self, x: float, y: float, wish: Wish) -> Wish:
        """The answer after a click at that point of the picture."""
        return wish


def _child_of(playback: Playback, event: Event, drawn: Drawn) -> Entry | None:
    """A child that did not mutate has no event, so the marker before its draws tells which."""
    if isinstance(event, Mutation):
        return event.before
    if event.phase.stage != Stage.MUTATION:
        return None
    rows = playback.inner_steps.stage_details(event.phase)
    own = ((rows[:, 1] == drawn.kind) & (rows[:, 7] == drawn.number)).argmax()
    markers = np.flatnonzero(rows[:own, 1] == Detail.SUBJECT)
    return event.phase.at_start[Place.CHILDREN][int(rows[markers[-1], 2])] if len(markers) else None


def number_in(text: str, hint: str) -> int | float:
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        return float(text.replace(",", ".").replace("−", "-"))
    raise InputError(hint)


def parent_in(text: str, question: Question) -> Value:
    """A genotype names its row. Text that could be a genotype or a number is a genotype."""
    scene, text = question.scene, text.strip()
    if row_named(text) is not None:
        return text.upper()
    try:
        parent = scene.parent_like(scene.encoding.parse(text))
    except InputError:
        return number_in(text, question.hint)
    if parent:
        return parent.label
    if scene.encoding.length == 1:
        return number_in(text, question.hint)
    raise InputError("No parent has that genotype.")
