"""A second run that keeps in step with another, such as SGA beside MGA."""

from collections.abc import Callable

from engine.setups.setup import Setup
from engine.setups.variants import counterpart
from engine.timeline.branches import Segment
from engine.timeline.timeline import Timeline


class ComparedRun:
    """Follows a timeline's cursor, its changes of setup and the extinctions made by hand."""

    def __init__(self, leader: Timeline, vary: Callable[[Setup], Setup] = counterpart) -> None:
        """`vary` makes this run's setup from each of the leader's."""
        self._leader, self._vary = leader, vary
        self._restart()

    def follow(self) -> None:
        segments = self._leader.branch.segments
        if segments[: len(self._mirrored)] != self._mirrored:
            self._restart()
        for segment in segments[len(self._mirrored) :]:
            if not self._reach(segment.start):
                return
            if segment.is_extinction:
                island, count = segment.struck_island, self.timeline.setup.islands
                self.timeline.extinguish(island if island and island <= count > 1 else None)
            else:
                self.timeline.edit(segment.edit, self._vary(segment.setup))
            self._mirrored.append(segment)
        self._reach(self._leader.generation)

    def _restart(self) -> None:
        first = self._leader.branch.segments[0]
        self._mirrored: list[Segment] = [first]
        self.timeline = Timeline(self._vary(first.setup))

    def _reach(self, generation: int) -> bool:
        """False if it was interrupted. The next `follow` catches up."""
        known = min(generation, self.timeline.branch.end)
        if self.timeline.generation != known:
            self.timeline.seek(known)
        while self.timeline.generation < generation:
            if not self.timeline.advance(generation - self.timeline.generation, heed_stop=False):
                return False
        return True
