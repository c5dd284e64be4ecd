"""What a function that explains an inner step is given, and what it gives back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.compiler.structs import FloatMatrix
from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.core.trace import Stage
from engine.playback.event import Event, Phase
from engine.playback.figures import Figure, NumberTable, Strip
from engine.playback.steps.drawn import Drawn
from engine.playback.tables import Entry, Tables

Genes = NDArray[Any]
"""A genotype with an element for each gene."""
T = TypeVar("T")
BY_CHOICE = " This draw was fixed in advance, and not left to chance."


class Change(NamedTuple):
    side: int
    """0 for the first or only child, and 1 for the second."""
    positions: NDArray[np.intp]
    values: Genes


@dataclass(frozen=True, eq=False)
class Step:
    title: str
    text: str
    draw_figure: Callable[[], Figure]
    """The figure is made only when it is wanted."""
    draws: Sequence[Drawn] = ()
    changes: Sequence[Change] = ()
    outcome: Entry | int | None = None
    """The row that the step's numbers single out, or the copies that they give."""

    @property
    def figure(self) -> Figure:
        return self.draw_figure()


class StageNotes(Protocol):
    def stage_rows(self, phase: Phase, kind: int) -> FloatMatrix: ...


class Work:
    """One event, part of the way through its inner steps."""

    def __init__(
        self, event: Event, began_as: Sequence[Entry], labels: Sequence[str], tables: Tables,
        notes: StageNotes, memory: dict[Any, Any],
    ) -> None:  # fmt: skip
        self.event, self.phase, self.scene = event, event.phase, event.scene
        self.encoding = event.scene.encoding
        self.tables = tables
        """They are as the event found them, but only until its steps have been listed."""
        self.sources, self.labels = began_as, labels
        """The rows that the children began as, and the children's own labels."""
        self.parents: list[Genes] = [self.encoding.unpack(entry.genes) for entry in began_as]
        self.children: tuple[Genes, ...] = (*self.parents,)
        """The children so far. `write` replaces the arrays, so a figure may keep them."""
        self.waiting_draws: list[Drawn] = []
        self.waiting_details: dict[int, list[Sequence[float]]] = {}
        """What has been noted and has no explaining function, for a later one to take."""
        self.kept: dict[Any, Any] = {}
        """What one step of an operator leaves for its later ones."""
        self._notes, self._memory = notes, memory
        self._used: list[Drawn] = []
        self._changes: list[Change] = []

    def use(self, drawn: Drawn) -> Drawn:
        """Make a draw part of the next step."""
        self._used.append(drawn)
        return drawn

    def take(self, kind: Draw, most: int | None = None) -> list[Drawn]:
        """The waiting draws of a kind, earliest first. They become part of the next step."""
        taken = [each for each in self.waiting_draws if each.kind == kind][:most]
        gone = {*map(id, taken)}
        self.waiting_draws = [each for each in self.waiting_draws if id(each) not in gone]
        self._used += taken
        return taken

    def take_details(self, kind: Detail) -> list[Sequence[float]]:
        return self.waiting_details.pop(kind, [])

    def in_stage(self, kind: Detail | Draw) -> FloatMatrix:
        """The numbers of everything of a kind that the event's whole stage noted."""
        return self._notes.stage_rows(self.phase, kind)[:, 2:]

    def once_a_stage(self, make: Callable[..., T], *arguments: Any) -> T:
        """`make(work, ...)`, worked out once for all the events of the stage."""
        key = self.phase, make, arguments
        if key not in self._memory:
            self._memory[key] = make(self, *arguments)
        made: T = self._memory[key]
        return made

    def write(self, side: int, positions: ArrayLike, values: ArrayLike) -> None:
        """Change a child's genes, as part of the next step."""
        places, child = np.atleast_1d(np.asarray(positions, np.intp)), self.children[side].copy()
        child[places] = values
        self.children = (*self.children[:side], child, *self.children[side + 1 :])
        self._changes.append(Change(side, places, child[places]))

    def become(self, side: int, genes: Genes) -> None:
        positions = np.flatnonzero(genes != self.children[side])
        self.write(side, positions, genes[positions])

    def step(
        self, title: str, text: str, figure: Callable[[], Figure],
        outcome: Entry | int | None = None,
    ) -> Step:  # fmt: skip
        """Close a step, with the draws taken and the genes written since the last one."""
        draws, changes, self._used, self._changes = self._used, self._changes, [], []
        if any(each.chosen and not each.is_toss for each in draws):
            text += BY_CHOICE
        return Step(title, text, figure, draws, changes, outcome)

    def conclusion(self, outcome: Entry | None = None) -> Step:
        """The event's own sentence and figure, as its last step."""
        event = self.event
        return self.step(event.title, event.text, lambda: event.figure, outcome)

    def figure(
        self, *groups: tuple[str, list[Strip]], table: NumberTable | None = None,
        canvases: Iterable[Canvas | None] = (), **parts: Any,
    ) -> Figure:  # fmt: skip
        return self.scene.figure(*groups, table=table, canvases=[*filter(None, canvases)], **parts)

    def strip(self, side: int, genes: Genes, remark: str = "", **marks: Any) -> Strip:
        return Strip(self.labels[side], self.encoding.pack(genes), remark=remark, **marks)

    def before_and_after(
        self, before: Sequence[Genes], after: Sequence[Genes], **marks: Any
    ) -> list[tuple[str, list[Strip]]]:
        """Groups of strips for `figure`, with the genes that differ marked."""
        old = [self.strip(side, genes, **marks) for side, genes in enumerate(before)]
        new = [
            self.strip(side, genes, changed=genes != before[side], **marks)
            for side, genes in enumerate(after)
        ]
        return [("before", old), ("after", new)]


Explainer = Callable[..., Iterable[Step]]
EXPLAINERS: dict[Any, Explainer] = {}
E = TypeVar("E", bound=Explainer)


def explains(subject: Detail | Draw | type[Event] | tuple[type[Event], Stage]) -> Callable[[E], E]:
    """Registers a generator of steps, which takes the `Work` first.

    For a `Detail` it then takes the noted numbers, converted as it annotates them. For a `Draw` it
    takes the `Drawn`. For a kind of event, in any stage or in one, it takes the event and
    runs last.
    """

    def decorate(function: E) -> E:
        EXPLAINERS[subject] = function
        return function

    return decorate
