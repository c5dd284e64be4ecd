"""The climbers of linkage learning set out, try changes, probe, learn a tree and hand over."""

from dataclasses import dataclass
from typing import Any

from engine.operators.linkage.probing import MAX_LINKS
from engine.operators.linkage.pyramid import Probing, Task
from engine.playback.event import Event
from engine.playback.figures import Figure, Tally
from engine.playback.tables import Entry
from engine.support.wording import count


@dataclass(eq=False)
class Mixing(Event):
    """No table of the generation changes, so the inner steps show the genotypes."""

    level: int
    evaluations: int
    successes: int
    """What the task counts: climbers that set out or improve, new links, or new donors."""

    def facts(self) -> dict[str, Any]:
        return {"evaluations": self.evaluations}

    def _tallies(self, *others: Tally) -> Figure:
        return self.scene.figure(tallies=[Tally.of(self.evaluations, "evaluation"), *others])


class SettingOut(Mixing):
    kind = "climbers"

    @property
    def title(self) -> str:
        return f"{count(self.successes, 'climber sets', 'climbers set')} out"

    @property
    def text(self) -> str:
        return (
            "A climber is a genotype apart from the population, which keeps every change that does "
            "not make it worse. The first starts as the best parent, and any others at random."
        )

    @property
    def figure(self) -> Figure:
        return self._tallies(Tally.of(self.successes, "climber"))


class Flipping(Mixing):
    kind = "flips"

    @property
    def title(self) -> str:
        return f"Flip single bits: {self._gains}"

    @property
    def _gains(self) -> str:
        return count(self.successes, "gain")

    @property
    def _outcome(self) -> str:
        return (
            f"This batch takes {count(self.evaluations, 'evaluation')}, and "
            f"{count(self.successes, 'climber improves', 'climbers improve')}."
        )

    @property
    def text(self) -> str:
        return f"The climbers try flips of one bit, until none helps any more. {self._outcome}"

    @property
    def figure(self) -> Figure:
        return self._tallies(Tally.of(self.successes, "climber improves", "climbers improve"))


class Donating(Flipping):
    kind = "groups"

    @property
    def title(self) -> str:
        return f"Take groups from level {self.level}: {self._gains}"

    @property
    def text(self) -> str:
        return (
            "For each group of the tree, smallest first, a climber tries the bits that a random "
            f"donor of level {self.level} has there. {self._outcome}"
        )


class Probes(Mixing):
    """Its `level` is the state of `Probing` afterwards."""

    kind = "probes"

    @property
    def title(self) -> str:
        return f"Probe: {count(self.successes, 'new link')}"

    @property
    def text(self) -> str:
        if self.level == Probing.FINISHED:
            return "Every bit has been probed. From now on, the trees follow the links found."
        ending = (
            f" A bit now has {MAX_LINKS} links or more, so the fitness is no sum of small parts. "
            "The probes end, and the trees rest on the donors alone."
        )
        return (
            "Two bits are linked if flipping one changes what a flip of the other does to the "
            "fitness. Each probe seeks a link for one bit, by halving the suspects."
            + ending
            * (self.level == Probing.GIVEN_UP)
        )

    @property
    def figure(self) -> Figure:
        return self._tallies(Tally.of(self.successes, "new link"))


class TreeLearning(Mixing):
    kind = "tree"

    @property
    def title(self) -> str:
        return f"Learn the groups of level {self.level}"

    @property
    def text(self) -> str:
        return (
            f"The climbers have nothing left to try, and go up to level {self.level} of the "
            "pyramid. Those that have improved join its donors, unless the pyramid has them "
            f"already. That gives {count(self.successes, 'new donor')}."
        )

    @property
    def figure(self) -> Figure:
        return self.scene.figure(tallies=[Tally.of(self.successes, "new donor")])


@dataclass(eq=False)
class HandOver(Event):
    after: Entry
    climber: int
    """Its number from 0, or -1 for the best genotype so far."""

    kind = "hand-over"

    @property
    def title(self) -> str:
        who = f"Climber {self.climber + 1}" if self.climber >= 0 else "The new best"
        return f"{who} becomes {self.after.label}"

    @property
    def text(self) -> str:
        cause = f"Climber {self.climber + 1} has reached the end of its ascent."
        if self.climber < 0:
            cause = "These trials have found the best genotype so far, so the climbers lead."
        return (
            f"{cause} It joins the children as {self.scene.name(self.after)}, and is neither "
            "crossed nor mutated."
        )


MIXINGS: dict[int, type[Mixing]] = {
    Task.SET_OUT: SettingOut,
    Task.FLIP: Flipping,
    Task.PROBE: Probes,
    Task.LEARN: TreeLearning,
    Task.DONATE: Donating,
}
