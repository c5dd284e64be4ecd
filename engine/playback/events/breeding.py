"""A breeding operator learns from the last generation, and makes children in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core.trace import Stage
from engine.playback.event import Event
from engine.playback.events.mutation import Mutation
from engine.playback.figures import Figure
from engine.playback.tables import Entry
from engine.support.wording import listing

_ROWS_DRAWN = 4


@dataclass(eq=False)
class Bred(Mutation):
    """A child begins as a copy of a parent, and the operator then changes it."""

    mates: Sequence[Entry] = ()

    kind = "birth"

    @property
    def title(self) -> str:
        return f"{self.after.label} is bred from {self._parents()}"

    @property
    def text(self) -> str:
        return (
            f"{self.after.label} is bred from {self._parents()} by "
            f"{self.scene.operator('breeding')}. Compared with {self.before.label}, "
            f"{self._what()}{self._values()}."
        )

    def _parents(self) -> str:
        return listing(entry.label for entry in (self.before, *self.mates))


@dataclass(eq=False)
class Sampled(Event):
    """A child has no parent of its own, since it is drawn from a distribution."""

    after: Entry

    kind = "birth"

    @property
    def title(self) -> str:
        return f"{self.after.label} is sampled"

    @property
    def text(self) -> str:
        return (
            f"{self.scene.name(self.after)} is drawn at random from the distribution that "
            f"{self.scene.operator('breeding')} has learnt. It has no parent of its own."
        )


class Learning(Event):
    """An operator changes its state. No table changes, so the inner steps tell the story."""

    kind = "learning"

    @property
    def title(self) -> str:
        return f"Learn from {self._generation}"

    @property
    def _generation(self) -> str:
        return f"{'the last' if self.phase.stage == Stage.BREEDING else 'this'} generation"

    @property
    def text(self) -> str:
        return (
            f"The operator {self.scene.operator('breeding')} updates what it remembers, according "
            f"to how {self._generation} did. The inner steps show how."
        )

    @property
    def figure(self) -> Figure:
        scene = self.scene
        best = sorted(scene.parents, key=scene.key, reverse=True)[:_ROWS_DRAWN]
        return scene.figure(("best parents", [*map(scene.strip, best)]))


class ChangeOfMethod(Learning):
    """An operator that has several ways to make children takes up another."""

    kind = "method"

    @property
    def title(self) -> str:
        return "Change the method"

    @property
    def text(self) -> str:
        return (
            f"The operator {self.scene.operator('breeding')} decides how children are made from "
            "now on. The inner steps show why."
        )
