"""SGA beside MGA: the other kind of population, in lockstep from the same seed."""

from engine.setups.setup import Setup
from engine.timeline.branches import Segment
from engine.timeline.timeline import Timeline


def counterpart(setup: Setup) -> Setup:
    """The same setup with the other kind of population. A multiset gets the paper's rescaling."""
    if setup["population.kind"] == "multiset":
        simple = {"population.kind": "simple", "population.radius": 0, "rescaling.name": "none"}
        return setup.changed(simple)
    rescaling = "fixed" if setup["rescaling.name"] == "none" else setup["rescaling.name"]
    return setup.changed({"population.kind": "multiset", "rescaling.name": rescaling})


class ComparedRun:
    """Follows a timeline's cursor, its changes of setup and the extinctions made by hand."""

    def __init__(self, leader: Timeline) -> None:
        self._leader = leader
        self._restart()

    def follow(self) -> None:
        segments = self._leader.branch.segments
        if segments[: len(self._mirrored)] != self._mirrored:
            self._restart()
        for segment in segments[len(self._mirrored) :]:
            if not self._reach(segment.start):
                return
            if segment.is_extinction:
                self.timeline.extinguish()
            else:
                self.timeline.edit(segment.edit, counterpart(segment.setup))
            self._mirrored.append(segment)
        self._reach(self._leader.generation)

    def _restart(self) -> None:
        first = self._leader.branch.segments[0]
        self._mirrored: list[Segment] = [first]
        self.timeline = Timeline(counterpart(first.setup))

    def _reach(self, generation: int) -> bool:
        """False if it was interrupted. The next `follow` catches up."""
        known = min(generation, self.timeline.branch.end)
        if self.timeline.generation != known:
            self.timeline.seek(known)
        while self.timeline.generation < generation:
            if not self.timeline.advance(generation - self.timeline.generation, heed_stop=False):
                return False
        return True
