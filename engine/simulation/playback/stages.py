"""The stages as a pipeline: what each shows, and the events that open and close it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from engine.simulation import wording
from engine.simulation.playback.breeding import Choice, Mating, Mutation, Rejection, gene_noun
from engine.simulation.playback.evaluating import Evaluation
from engine.simulation.playback.event import Event, Phase, Scene, StageName
from engine.simulation.playback.figures import Figure, Tally
from engine.simulation.playback.surviving import Killing, Newcomer
from engine.simulation.playback.tables import Entry, Place
from engine.simulation.setup import Setup
from engine.simulation.wording import change, count, listing, noun_for

PRODUCTS = {
    StageName.PARENTS: "Parents",
    StageName.SELECTION: "Mating pool",
    StageName.CROSSOVER: "Crossed",
    StageName.MUTATION: "Mutated",
    StageName.REPAIR: "Repaired",
    StageName.EVALUATION: "Evaluated",
    StageName.REPLACEMENT: "Survivors",
    StageName.RESCALING: "Rescaled",
    StageName.EXTINCTION: "Extinction",
}
"""What each stage makes."""


def product_of(phase: Phase) -> str:
    checking = phase.stage == StageName.REPAIR and not phase.scene.problem.repair
    return "Feasible" if checking else PRODUCTS[phase.stage]


def stages_of(setup: Setup) -> list[StageName]:
    """The stages that a generation of this setup goes through."""
    optional = {
        StageName.REPAIR: bool(setup.problem.repair or setup.problem.rejecting),
        StageName.RESCALING: setup["population.kind"] == "multiset",
        StageName.EXTINCTION: setup["extinction.name"] != "none",
    }
    return [stage for stage in StageName if optional.get(stage, True)]


class Panel(NamedTuple):
    """A table that a stage reads or writes."""

    title: str
    place: Place
    frozen: bool = False
    """Whether it is shown as it was when the stage began, since the stage changes it in place."""


def panels_of(stage: StageName, scene: Scene) -> list[Panel]:
    """The stage's inputs, then its output."""
    parents, pool = Panel("Parents", Place.PARENTS), Panel("Mating pool", Place.POOL)
    children, survivors = Place.CHILDREN, Place.SURVIVORS
    checked = "Repaired" if scene.problem.repair else "Feasible"
    newborn = Panel("Children", children, frozen=True)
    return {
        StageName.PARENTS: [parents],
        StageName.SELECTION: [parents, pool],
        StageName.CROSSOVER: [pool, Panel("Children", children)],
        StageName.MUTATION: [newborn, Panel("Mutated children", children)],
        StageName.REPAIR: [newborn, Panel(f"{checked} children", children)],
        StageName.EVALUATION: [newborn, Panel("Offspring", scene.offspring)],
        StageName.REPLACEMENT: [
            parents,
            Panel("Offspring", scene.offspring),
            Panel("Survivors", survivors),
        ],
        StageName.RESCALING: [Panel("Survivors", survivors, True), Panel("Rescaled", survivors)],
        StageName.EXTINCTION: [
            Panel("Before", survivors, True),
            Panel("Archive", Place.ARCHIVE),
            Panel("After", survivors),
        ],
    }[stage]


def _individuals(entries: Iterable[Entry]) -> int:
    return sum(entry.copies for entry in entries)


def _tally(amount: int, noun: str, plural: str = "") -> Tally:
    return Tally(f"{amount:,}", noun_for(amount, noun, plural))


def _census(scene: Scene, entries: list[Entry]) -> list[Tally]:
    genotypes = len({entry.genes.tobytes() for entry in entries})
    tallies = [_tally(_individuals(entries), "individual"), _tally(genotypes, "genotype")]
    if entries:
        best = max(entries, key=lambda entry: entry.score)
        tallies.append(Tally(scene.fitness(best), "best fitness"))
    return tallies


def _described(census: list[Tally]) -> str:
    amounts = " in ".join(f"{tally.value} {tally.caption}" for tally in census[:2])
    return amounts + "".join(f", and the best fitness is {tally.value}" for tally in census[2:])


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
        census = _described(_census(scene, scene.parents))
        return f"Generation {scene.generation - 1:,} has {census}. {form}{lower}"

    @property
    def figure(self) -> Figure:
        problem = Tally(self.scene.operator("problem"), "problem")
        return self.scene.figure(tallies=[problem, *_census(self.scene, self.scene.parents)])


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
        scene = self.scene
        if self.stage == StageName.SELECTION and self.phase.round > 1:
            return "Rejected children left empty places, so more parents are selected."
        if self.stage == StageName.REPAIR and scene.problem.rejecting:
            return "Each new child is checked against the constraints, and rejected if it fails."
        if self.stage == StageName.REPAIR and not scene.problem.violation:
            return "Repair improves each new child, as by a local search."
        if self.stage == StageName.EVALUATION and scene.merging:
            return (
                "The children are inserted in a multiset, the offspring. Equal children share a "
                "row, and so they share one evaluation."
            )
        return {
            StageName.SELECTION: "Selection fills the mating pool with parents.",
            StageName.CROSSOVER: "Crossover turns pairs from the mating pool into children.",
            StageName.MUTATION: "Mutation makes random changes to the children.",
            StageName.REPAIR: "Repair makes each new child satisfy the constraints.",
            StageName.EVALUATION: "Each child whose fitness is not known is evaluated.",
            StageName.REPLACEMENT: "Replacement decides which parents and children survive.",
            StageName.RESCALING: "Rescaling cuts the copies back, so that no row takes over.",
            StageName.EXTINCTION: "An extinction clears the way for new genotypes.",
        }[self.stage]


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return wording.number(value) if isinstance(value, float) else str(value)


@dataclass(eq=False)
class StageEnd(Event):
    is_last: bool = False
    """Whether the generation ends with it."""

    kind = "summary"

    @property
    def title(self) -> str:
        return f"End of {self.phase.title.lower()}"

    @property
    def text(self) -> str:
        outlook = f" This is generation {self.scene.generation:,}, the parents of the next."
        return _SUMMARIES[self.stage](self.phase)[0] + outlook * self.is_last

    @property
    def figure(self) -> Figure:
        return self.scene.figure(tallies=_SUMMARIES[self.stage](self.phase)[1])


Summary = tuple[str, list[Tally]]


def _how_many(phase: Phase, kind: type[Event]) -> int:
    return sum(isinstance(event, kind) for event in phase.events)


def _selection(phase: Phase) -> Summary:
    scene, pool = phase.scene, phase.at_end[Place.POOL]
    rows = len({event.winner.row for event in phase.events if isinstance(event, Choice)})
    old, new = (
        wording.number(
            scene.problem.sign
            * sum(e.score * e.copies for e in table)
            / max(1, _individuals(table)),
            4,
        )
        for table in (scene.parents, pool)
    )
    return (
        f"The mating pool has {count(len(pool), 'place')}, filled from {rows:,} of the "
        f"{count(len(scene.parents), 'row')}. The mean fitness is {old} among the parents and "
        f"{new} in the pool.",
        [
            _tally(len(pool), "place"),
            _tally(rows, "row chosen", "rows chosen"),
            Tally(change(old, new), "mean fitness"),
        ],
    )


def _crossover(phase: Phase) -> Summary:
    matings = [event for event in phase.events if isinstance(event, Mating)]
    crossed = sum(mating.crossed for mating in matings)
    born = phase.at_end[Place.CHILDREN][phase.newborn :]
    novel = sum(phase.scene.parent_like(child.genes) is None for child in born)
    return (
        f"Crossover took place in {crossed:,} of {count(len(matings), 'mating')}. Of the "
        f"{count(len(born), 'child', 'children')}, {count(novel, 'has', 'have')} a genotype that "
        "no parent has. A ? marks a fitness that is not known yet.",
        [
            Tally(f"{crossed:,} of {len(matings):,}", "matings crossed"),
            _tally(len(born), "child", "children"),
            Tally(f"{novel:,}", "unlike any parent"),
        ],
    )


def _alteration(phase: Phase) -> Summary:
    children = max(len(tables[Place.CHILDREN]) for tables in (phase.at_start, phase.at_end))
    children, noun = children - phase.newborn, gene_noun(phase.scene)
    out_of = f"of the {count(children, 'child', 'children')}"
    if phase.stage == StageName.REPAIR and phase.scene.problem.rejecting:
        rejected = _how_many(phase, Rejection)
        return (
            f"The check rejected {rejected:,} {out_of}.",
            [Tally(f"{rejected:,}", "rejected"), Tally(f"{children - rejected:,}", "feasible")],
        )
    changes = [int(e.changed.sum()) for e in phase.events if isinstance(e, Mutation)]
    changed = sum(map(bool, changes))
    return (
        f"{phase.stage.capitalize()} changed {count(sum(changes), noun)}, in {changed:,} {out_of}.",
        [
            _tally(sum(changes), f"{noun} changed", f"{noun}s changed"),
            Tally(f"{changed:,} of {children:,}", "children changed"),
        ],
    )


def _evaluation(phase: Phase) -> Summary:
    place = phase.scene.offspring
    offspring = phase.at_end[place]
    made = [e.entry for e in phase.events if isinstance(e, Evaluation) and e.entry.place == place]
    children, shared = _individuals(offspring), _individuals(made) - len(made)
    known = children - _individuals(made)
    reasons = [f"{known:,} because the fitness was known"] * (known > 0)
    reasons += [f"{shared:,} because equal children share a row"] * (shared > 0)
    saving = f" Saved: {listing(reasons)}." if reasons else " None was saved."
    again = _how_many(phase, Evaluation) - len(made)
    return (
        f"The {count(children, 'child', 'children')} took {count(len(made), 'evaluation')}.{saving}"
        + f" The parents took {again:,} more, since the fitness is noisy." * (again > 0),
        [
            _tally(children, "child", "children"),
            _tally(len(made) + again, "evaluation"),
            Tally(f"{known + shared:,}", "saved"),
        ],
    )


def _replacement(phase: Phase) -> Summary:
    scene, survivors = phase.scene, phase.at_end[Place.SURVIVORS]
    novel = sum(scene.parent_like(entry.genes) is None for entry in survivors)
    census = _census(scene, survivors)
    return (
        f"The survivors are {_described(census)}. Of their {count(len(survivors), 'row')}, "
        f"{count(novel, 'has', 'have')} a genotype that no parent had.",
        [*census, _tally(novel, "new row")],
    )


def _rescaling(phase: Phase) -> Summary:
    old, new = (_individuals(tables[Place.SURVIVORS]) for tables in (phase.at_start, phase.at_end))
    rows = len(phase.at_end[Place.SURVIVORS])
    result = f"stay at {new:,}" if old == new else f"go from {old:,} to {new:,}"
    return (
        f"The individuals {result}. Every row keeps at least one copy, so none of the "
        f"{count(rows, 'genotype')} is lost.",
        [Tally(change(f"{old:,}", f"{new:,}"), "individuals"), _tally(rows, "genotype")],
    )


def _extinction(phase: Phase) -> Summary:
    killed, newcomers = _how_many(phase, Killing), _how_many(phase, Newcomer)
    census = _census(phase.scene, phase.at_end[Place.SURVIVORS])
    if not killed:
        trigger = phase.scene.operator("extinction")
        return f"The trigger ({trigger}) does not fire, so there is no extinction.", census
    return (
        f"The extinction killed {count(killed, 'row')} and brought {count(newcomers, 'newcomer')}. "
        f"There are now {_described(census)}.",
        [Tally(f"{killed:,}", "killed"), _tally(newcomers, "newcomer"), *census[2:]],
    )


_SUMMARIES = {
    StageName.SELECTION: _selection,
    StageName.CROSSOVER: _crossover,
    StageName.MUTATION: _alteration,
    StageName.REPAIR: _alteration,
    StageName.EVALUATION: _evaluation,
    StageName.REPLACEMENT: _replacement,
    StageName.RESCALING: _rescaling,
    StageName.EXTINCTION: _extinction,
}
