"""The events that open a generation and each of its stages."""

from dataclasses import dataclass

from engine.core.trace import Stage
from engine.playback.event import Event
from engine.playback.figures import Figure, Tally
from engine.support import wording


@dataclass(eq=False)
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
        lower = " Lower fitness is better." * (scene.problem.goal == "min")
        census = scene.census_in_words(scene.parents)
        return f"Generation {scene.generation - 1:,} has {census}. {form}{lower}"

    @property
    def figure(self) -> Figure:
        problem = Tally(self.scene.operator("problem"), "problem")
        return self.scene.figure(tallies=[problem, *self.scene.census(self.scene.parents)])


@dataclass(eq=False)
class StageStart(Event):
    kind = "stage"

    @property
    def title(self) -> str:
        return self.phase.title

    @property
    def text(self) -> str:
        component = self.scene.setup.components.get(self.stage)
        how = f" {component.summary}" if component and component.summary else ""
        return f"{self._purpose()}{how}"

    @property
    def figure(self) -> Figure:
        setup = self.scene.setup
        if self.stage not in setup.components:
            return self.scene.figure()
        settings = {"operator": setup[f"{self.stage}.name"], **setup.values(self.stage)}
        tallies = [
            Tally(_setting(value), name.replace("_", " ")) for name, value in settings.items()
        ]
        return self.scene.figure(tallies=tallies)

    def _purpose(self) -> str:
        scene, stage = self.scene, self.phase.stage
        if stage == Stage.SELECTION and self.phase.round > 1:
            return "Rejected children left empty places, so more parents are selected."
        if stage == Stage.REPAIR and scene.problem.rejecting:
            return "Each new child is checked against the constraints, and rejected if it fails."
        if stage == Stage.EVALUATION and scene.merging:
            return (
                "The children are inserted in a multiset, the offspring. Equal children share a "
                "row, and so they share one evaluation."
            )
        return {
            Stage.BREEDING: "Breeding makes the children.",
            Stage.LOCAL_SEARCH: "Local search improves each new child by small steps.",
            Stage.SELECTION: "Selection fills the mating pool with parents.",
            Stage.CROSSOVER: "Crossover turns pairs from the mating pool into children.",
            Stage.MUTATION: "Mutation makes random changes to the children.",
            Stage.REPAIR: "Repair makes each new child satisfy the constraints.",
            Stage.EVALUATION: "Each child whose fitness is not known is evaluated.",
            Stage.REPLACEMENT: "Replacement decides which parents and children survive.",
            Stage.RESCALING: "Rescaling cuts the copies back, so that no row takes over.",
            Stage.EXTINCTION: "An extinction clears the way for new genotypes.",
        }[stage]


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return wording.number(value) if isinstance(value, float) else str(value)
