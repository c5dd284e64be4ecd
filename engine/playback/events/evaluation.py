"""Children gather in a multiset, and their fitness is computed or saved."""

from dataclasses import dataclass
from typing import Any

from engine.playback.event import Event
from engine.playback.figures import Figure
from engine.playback.inserts import Insert
from engine.playback.tables import Entry, Place
from engine.support import wording


@dataclass(eq=False)
class Gathering(Event):
    child: Entry
    insert: Insert

    kind = "insert"

    @property
    def title(self) -> str:
        return f"Insert {self.child.label}: {self.insert.outcome}"

    @property
    def text(self) -> str:
        scene = self.scene
        return (
            f"{scene.name(self.child)} is inserted in the offspring. {self.insert.sentence(scene)}"
        )

    @property
    def figure(self) -> Figure:
        scene = self.scene
        return scene.figure(
            ("child", [scene.strip(self.child)]), self.insert.group(scene, "offspring")
        )

    @property
    def lines(self) -> tuple[str, ...]:
        return self.kind, self.insert.line


@dataclass(eq=False)
class Evaluation(Event):
    """One call of the fitness function."""

    entry: Entry
    number: int
    """The evaluation's number, counted from the start of the run."""

    kind = "evaluation"

    @property
    def title(self) -> str:
        return f"Evaluate {self.entry.label}: {self.scene.fitness(self.entry)}"

    @property
    def text(self) -> str:
        scene, entry = self.scene, self.entry
        meaning = scene.problem.phenotype(entry.genes)
        text = (
            f"{scene.name(entry)} is evaluated, since {self._cause()}. "
            f"{scene.its_fitness(entry)}{f' ({meaning})' * bool(meaning)}. "
            f"That is evaluation {self.number:,} of the run"
        )
        if entry.copies > 1:
            return f"{text}, and it serves all {entry.copies} copies: {entry.copies - 1} saved."
        return f"{text}."

    @property
    def figure(self) -> Figure:
        scene, entry = self.scene, self.entry
        found = wording.change("?", scene.marked_fitness(entry))
        strip = scene.strip(entry, scene.problem.phenotype(entry.genes), fitness=found)
        return scene.figure(("evaluated", [strip]))

    def facts(self) -> dict[str, Any]:
        return {"evaluation": self.number}

    def _cause(self) -> str:
        if self.entry.place == Place.SURVIVORS:
            return "it is new"
        if self.scene.problem.noisy:
            return "a noisy fitness is never reused"
        twin = self.scene.parent_like(self.entry.genes)
        if twin:
            return f"it was crossed or mutated (it equals {twin.label}, but that is not checked)"
        return "its fitness is not known"


@dataclass(eq=False)
class Saving(Event):
    """A row whose fitness is known without a call."""

    entry: Entry
    recalled: bool
    """Whether an operator had touched it, and its genotype was looked up."""
    searched: bool = False
    """Whether a repair, the local search or a climber has paid for its fitness."""

    kind = "saved"

    @property
    def twin(self) -> Entry | None:
        """The parent whose fitness it has."""
        if self.searched:
            return None
        if not self.recalled:
            for source in self.entry.lineage():
                if source.place == Place.PARENTS and source.equals(self.entry):
                    return source
        return self.scene.parent_like(self.entry.genes)

    @property
    def payer(self) -> str:
        """The stage that evaluated a `searched` row, in words."""
        if self.scene.problem.is_constrained and self.scene.problem.repairs:
            return "the repair"
        has_search = self.scene.operator("local_search") != "none"
        return "the local search" if has_search else "an earlier stage"

    @property
    def title(self) -> str:
        return f"{self.entry.label} needs no evaluation"

    @property
    def text(self) -> str:
        scene, entry, twin = self.scene, self.entry, self.twin
        if self.searched:
            cause = f"{self.payer} has evaluated it"
        elif twin is None:
            cause = "its genotype was evaluated earlier in the run"
        elif self.recalled:
            cause = f"it came out equal to {twin.label}"
        else:
            cause = f"it {'holds' if entry.copies > 1 else 'is'} an untouched copy of {twin.label}"
        saved = entry.copies - self.searched
        return (
            f"{scene.name(entry)} needs no evaluation: {cause}, so its fitness is known to be "
            f"{scene.fitness(entry)}."
            + f" That saves {wording.count(saved, 'evaluation')}."
            * (saved > 0)
        )

    @property
    def figure(self) -> Figure:
        scene, twin = self.scene, self.twin
        return scene.figure(
            ("parent", [scene.strip(twin)] if twin else []),
            ("child", [scene.strip(self.entry, "same fitness" if twin else "known fitness")]),
        )
