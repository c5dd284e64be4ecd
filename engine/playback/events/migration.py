"""Copies of an island's best rows leave it, and those of other islands arrive."""

from dataclasses import dataclass
from typing import Any

from engine.playback.event import Event
from engine.playback.figures import Fate, Figure
from engine.playback.inserts import Insert
from engine.playback.tables import Entry
from engine.simulation.island_layout import ALL_OTHERS


@dataclass(eq=False)
class Emigration(Event):
    migrant: Entry
    destination: int

    kind = "emigration"

    @property
    def where(self) -> str:
        is_for_all = self.destination == ALL_OTHERS
        return "every other island" if is_for_all else f"island {self.destination}"

    @property
    def title(self) -> str:
        return f"{self.migrant.label} is sent to {self.where}"

    @property
    def text(self) -> str:
        scene, migrant = self.scene, self.migrant
        return (
            f"{scene.with_fitness(migrant)} is among the best of "
            f"island {scene.island}. A copy of it goes to {self.where}, and the row itself stays."
        )

    @property
    def figure(self) -> Figure:
        return self.scene.figure((f"to {self.where}", [self.scene.strip(self.migrant)]))

    def facts(self) -> dict[str, Any]:
        others = set(range(1, self.scene.setup.islands + 1)) - {self.scene.island}
        return {"to": sorted(others) if self.destination == ALL_OTHERS else [self.destination]}


@dataclass(eq=False)
class Immigration(Event):
    migrant: Entry
    source: int
    worst: Entry | None = None
    """The row that it has to beat, unless it finds an equal row or a free place."""
    settled: Entry | None = None
    """That row after the migrant has taken its place."""
    insert: Insert | None = None

    kind = "immigration"

    @property
    def settles(self) -> bool:
        return bool(self.settled or self.insert)

    @property
    def title(self) -> str:
        subject = f"{self.migrant.label} from island {self.source}"
        if self.insert:
            return f"{subject}: {self.insert.outcome}"
        return f"{subject} " + (
            f"replaces {self.settled.label}" if self.settled else "is turned away"
        )

    @property
    def text(self) -> str:
        scene, migrant, worst = self.scene, self.migrant, self.worst
        arrives = f"{scene.name(migrant)} arrives from island {self.source}."
        if self.insert:
            return f"{arrives} {self.insert.sentence(scene)}"
        assert worst
        if scene.objective_names and not (migrant.violation or worst.violation):
            if not self.settled:
                return f"{arrives} Other migrants have taken every place, so it is turned away."
            return (
                f"{arrives} It has no front here yet. It takes the place of the last-ranked row, "
                f"{worst.label}, and the island sorts its rows again when all have arrived."
            )
        its, theirs = scene.fitness_pair(migrant, worst)
        outcome = "is fitter, so it takes that row's place"
        if not self.settled:
            outcome = "is no fitter, so it is turned away"
        return (
            f"{arrives} Its fitness is {its}, and that of the worst row here, {worst.label}, is "
            f"{theirs}.{scene.ranking_rule(migrant, worst)} The migrant {outcome}."
        )

    @property
    def figure(self) -> Figure:
        scene, origin = self.scene, f"from island {self.source}"
        if self.insert:
            arriving = origin, [scene.strip(self.migrant)]
            return scene.figure(arriving, self.insert.group(scene, "survivors"))
        assert self.worst
        its, theirs = (Fate.WINS, Fate.LOSES) if self.settled else (Fate.LOSES, Fate.WINS)
        return scene.figure(
            (origin, [scene.strip(self.migrant, verdict=its)]),
            ("the worst row here", [scene.strip(self.worst, verdict=theirs)]),
        )

    @property
    def lines(self) -> tuple[str, ...]:
        if self.insert:
            return ("same row" if self.insert.before else "new row",)
        return ("settles" if self.settled else "turned away",)

    def facts(self) -> dict[str, Any]:
        return {"from": self.source, "settles": self.settles}
