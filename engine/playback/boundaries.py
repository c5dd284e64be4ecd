"""The events that open a generation, and those that begin and end each of its stages."""

from dataclasses import dataclass
from functools import cached_property

from engine.core.trace import Stage
from engine.playback.event import Event
from engine.playback.figures import Figure, Tally
from engine.playback.stages import presentation_of
from engine.playback.summaries import Summary
from engine.support import wording


class Opening(Event):
    """The first event of every generation. It changes nothing."""

    kind = "start"

    @property
    def title(self) -> str:
        return f"The parents: generation {self.scene.generation - 1:,}"

    @property
    def text(self) -> str:
        scene = self.scene
        form = "Each row is one individual, even where genotypes are equal."
        if scene.merging:
            form = (
                "Equal individuals share a row, which counts its copies and has an index for each."
            )
        verb = "are" if scene.objective_names else "is"
        lower = f" Lower {scene.fitness_noun} {verb} better." * (scene.problem.goal == "min")
        census = scene.census_in_words(scene.parents)
        where = f" of island {scene.island}" * bool(scene.island)
        return f"Generation {scene.generation - 1:,}{where} has {census}. {form}{lower}"

    @property
    def figure(self) -> Figure:
        problem = Tally(self.scene.operator("problem"), "problem")
        return self.scene.figure(tallies=[problem, *self.scene.census(self.scene.parents)])


class StageStart(Event):
    kind = "stage"
    evaluations = 0
    """Those of points that the stage tries for its own decisions, and that join no table."""

    @property
    def title(self) -> str:
        return self.phase.title

    @property
    def text(self) -> str:
        component = self.scene.setup.components.get(self.stage)
        how = f" {component.summary}" if component and component.summary else ""
        cost = f" Its tests take {wording.count(self.evaluations, 'evaluation')}."
        cost *= self.evaluations > 0
        return f"{presentation_of(self.phase).purpose}{how}{cost}"

    @property
    def figure(self) -> Figure:
        setup = self.scene.setup
        if self.phase.stage == Stage.MIGRATION:
            settings = {"island": self.scene.island, **setup["islands"]}
        elif self.stage in setup.components:
            settings = {"operator": setup[f"{self.stage}.name"], **setup.values(self.stage)}
        else:
            return self.scene.figure()
        tallies = [
            Tally(_setting(value), name.replace("_", " ")) for name, value in settings.items()
        ]
        return self.scene.figure(tallies=tallies)


@dataclass(eq=False)
class StageEnd(Event):
    is_last: bool = False
    """Whether the generation ends with this stage."""

    kind = "summary"

    @property
    def title(self) -> str:
        return f"End of {self.phase.title.lower()}"

    @property
    def text(self) -> str:
        outlook = f" This is generation {self.scene.generation:,}, the parents of the next."
        return self._summary.text + outlook * self.is_last

    @property
    def figure(self) -> Figure:
        return self.scene.figure(tallies=self._summary.tallies)

    @cached_property
    def _summary(self) -> Summary:
        return presentation_of(self.phase).summary(self.phase)


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return wording.number(value) if isinstance(value, float) else str(value)
