"""The one draw of a migration: where an island's migrants go, in a random topology."""

from collections.abc import Iterator

from engine.core.draws import Draw
from engine.playback.figures import Tally
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.work import Step, Work, explains
from engine.support.wording import count


@explains(Draw.DESTINATION)
def _destination(work: Work, drawn: Drawn) -> Iterator[Step]:
    here = work.scene.island or 1
    there = (here - 1 + drawn.whole) % work.scene.setup.islands + 1
    numbers = {"this island": here, "drawn": drawn.whole, "destination": there}
    yield work.step(
        f"Island {there} is drawn",
        f"A number {drawn.range_text} is drawn: {drawn.whole}. So the migrants go "
        f"{count(drawn.whole, 'island')} further round from island {here}, to island {there}.",
        lambda: work.figure(tallies=[Tally(str(n), name) for name, n in numbers.items()]),
    )
