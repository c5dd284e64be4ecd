"""Makes the questions on an event's draws."""

from engine.core.draws import Draw
from engine.debugging.questions.base import Question
from engine.debugging.questions.genes import (
    CutQuestion,
    GenesQuestion,
    MaskQuestion,
    PositionQuestion,
)
from engine.debugging.questions.nodes import NodeQuestion
from engine.debugging.questions.spin import SpinQuestion
from engine.debugging.questions.tiles import (
    EntrantQuestion,
    TicketQuestion,
    TileQuestion,
    VictimQuestion,
    YesOrNo,
)
from engine.playback import Playback
from engine.playback.event import Event
from engine.playback.events.crossover import Mating
from engine.setups.draw_kinds import Form, kind_of

_BY_KIND: dict[Draw, type[Question]] = {
    Draw.ENTRANT: EntrantQuestion,
    Draw.CUT: CutQuestion,
    Draw.POSITION: PositionQuestion,
    Draw.NEXT_GENE: GenesQuestion,
    Draw.NODE: NodeQuestion,
    Draw.MASK: MaskQuestion,
    Draw.PARENT_TICKET: TicketQuestion,
    Draw.CHILD_TICKET: TicketQuestion,
    Draw.VICTIM: VictimQuestion,
    Draw.SPIN: SpinQuestion,
}
_BY_FORM: dict[Form, type[Question]] = {Form.ANSWER: YesOrNo, Form.WHOLE: TileQuestion}


def questions_on(playback: Playback, event: Event) -> list[Question]:
    """The draws of an event, in order. A mating begins with those that picked its parents."""
    parents = event.parents if isinstance(event, Mating) else ()
    earlier = [playback.events[index] for index in sorted({each.event for each in parents} - {-1})]
    questions: list[Question] = []
    genes: GenesQuestion | None = None
    for source in (*earlier, event):
        for drawn in playback.draws(source) if playback.inner_steps.are_ready(source) else ():
            if genes and drawn.kind == Draw.NEXT_GENE and drawn.low > 0:
                genes.include(drawn)
                continue
            kind = _BY_KIND.get(drawn.kind) or _BY_FORM.get(kind_of(drawn.kind).form, Question)
            questions.append(question := kind(playback, source, drawn))
            genes = question if isinstance(question, GenesQuestion) else genes
    return list({each.draws[0]: each for each in questions}.values())
