"""The survivors' copies are cut back."""

import math
from dataclasses import dataclass

from engine.core.trace import Stage
from engine.playback.event import Event
from engine.playback.figures import Figure
from engine.playback.tables import Entry
from engine.support import wording
from engine.support.wording import change, noun_for


@dataclass(eq=False)
class Recount(Event):
    """A row's copies are set, as in rescaling."""

    before: Entry
    after: Entry

    kind = "copies"

    @property
    def entries(self) -> tuple[Entry, ...]:
        return self.before, self.after

    @property
    def title(self) -> str:
        return f"{self.after.label}: copies {change(self.before.copies, self.after.copies)}"

    @property
    def text(self) -> str:
        old, new, division = self.before.copies, self.after.copies, self._division()
        result = f"keeps its {new}" if new == old else f"goes from {old} to {new}"
        text = f"{self.scene.name(self.before)} {result} {noun_for(new, 'copy', 'copies')}"
        return f"{text}: {division}." if division else f"{text}."

    @property
    def figure(self) -> Figure:
        counts = change(self.before.copies, self.after.copies)
        strip = self.scene.strip(self.after, self._division().partition(",")[0], copies=counts)
        return self.scene.figure(("", [strip]))

    def _division(self) -> str:
        """The sum, where the operator has a factor that accounts for the result."""
        factor, old = self.scene.setup["rescaling"].get("factor"), self.before.copies
        if self.phase.stage != Stage.RESCALING or not isinstance(factor, float) or factor <= 0:
            return ""
        exact = round(old / factor, 9)
        if math.ceil(exact) != self.after.copies:
            return ""
        rounded = f", rounded up to {self.after.copies}" * (exact % 1 > 0)
        return f"{old} ÷ {factor:g} = {wording.number(round(exact, 2))}{rounded}"
