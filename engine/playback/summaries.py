"""The totals with which each stage ends, as a sentence and as tallies."""

from typing import NamedTuple

from engine.core.trace import Stage
from engine.playback.event import Event, Phase
from engine.playback.events.crossover import Mating
from engine.playback.events.evaluation import Evaluation, Saving
from engine.playback.events.extinction import Killing, Newcomer
from engine.playback.events.linkage import HandOver, Mixing
from engine.playback.events.migration import Emigration, Immigration
from engine.playback.events.mutation import Improvement, Mutation, Rejection
from engine.playback.events.selection import Choice
from engine.playback.figures import Tally
from engine.playback.scene import Scene
from engine.playback.tables import Entry, Place, individuals_in
from engine.support import wording
from engine.support.wording import change, count, listing


class Summary(NamedTuple):
    text: str
    tallies: list[Tally]


def _how_many(phase: Phase, kind: type[Event]) -> int:
    return sum(isinstance(event, kind) for event in phase.events)


def _mean_fitness(scene: Scene, entries: list[Entry]) -> str:
    """With several objectives, it is the mean number of their fronts."""
    if scene.objective_names:
        total: float = sum(scene.front_of(entry) * entry.copies for entry in entries)
    else:
        total = scene.problem.sign * sum(entry.score * entry.copies for entry in entries)
    return wording.number(total / max(1, individuals_in(entries)), 4)


def plain(phase: Phase) -> Summary:
    steps = sum(event.kind not in ("stage", "summary") for event in phase.events)
    return Summary(f"{phase.name} took {count(steps, 'step')}.", [Tally.of(steps, "step")])


def mixing(phase: Phase) -> Summary:
    evaluations = sum(event.evaluations for event in phase.events if isinstance(event, Mixing))
    children = _how_many(phase, HandOver)
    return Summary(
        f"The climbers took {count(evaluations, 'evaluation')}, and gave "
        f"{count(children, 'child', 'children')}. Mating fills the other places.",
        [Tally.of(evaluations, "evaluation"), Tally.of(children, "child", "children")],
    )


def selection(phase: Phase) -> Summary:
    scene, pool = phase.scene, phase.at_end[Place.POOL]
    rows = len({event.winner.row for event in phase.events if isinstance(event, Choice)})
    old, new = _mean_fitness(scene, scene.parents), _mean_fitness(scene, pool)
    mean = "mean front" if scene.objective_names else "mean fitness"
    return Summary(
        f"The mating pool has {count(len(pool), 'place')}, filled from {rows:,} of the "
        f"{count(len(scene.parents), 'row')}. The {mean} is {old} among the parents and "
        f"{new} in the pool.",
        [
            Tally.of(len(pool), "place"),
            Tally.of(rows, "row chosen", "rows chosen"),
            Tally(change(old, new), mean),
        ],
    )


def crossover(phase: Phase) -> Summary:
    matings = [event for event in phase.events if isinstance(event, Mating)]
    crossed = sum(mating.crossed for mating in matings)
    born = phase.at_end[Place.CHILDREN][phase.newborn :]
    novel = sum(phase.scene.parent_like(child.genes) is None for child in born)
    return Summary(
        f"Crossover took place in {crossed:,} of {count(len(matings), 'mating')}. Of the "
        f"{count(len(born), 'child', 'children')}, {count(novel, 'has', 'have')} a genotype that "
        "no parent has. A ? marks a fitness that is not known yet.",
        [
            Tally(f"{crossed:,} of {len(matings):,}", "matings crossed"),
            Tally.of(len(born), "child", "children"),
            Tally(f"{novel:,}", "unlike any parent"),
        ],
    )


def alteration(phase: Phase) -> Summary:
    children = max(len(tables[Place.CHILDREN]) for tables in (phase.at_start, phase.at_end))
    children, noun = children - phase.newborn, phase.scene.encoding.gene_noun
    out_of = f"of the {count(children, 'child', 'children')}"
    if phase.stage == Stage.REPAIR and phase.scene.problem.rejecting:
        rejected = _how_many(phase, Rejection)
        return Summary(
            f"The check rejected {rejected:,} {out_of}.",
            [Tally(f"{rejected:,}", "rejected"), Tally(f"{children - rejected:,}", "feasible")],
        )
    changes = [int(e.changed.sum()) for e in phase.events if isinstance(e, Mutation)]
    changed = sum(map(bool, changes))
    return Summary(
        f"{phase.name} changed {count(sum(changes), noun)}, in {changed:,} {out_of}.",
        [
            Tally.of(sum(changes), f"{noun} changed", f"{noun}s changed"),
            Tally(f"{changed:,} of {children:,}", "children changed"),
        ],
    )


def evaluation(phase: Phase) -> Summary:
    place = phase.scene.offspring
    offspring = phase.at_end[place]
    made = [e.entry for e in phase.events if isinstance(e, Evaluation) and e.entry.place == place]
    children, shared = individuals_in(offspring), individuals_in(made) - len(made)
    paid = [e for e in phase.events if isinstance(e, Saving) and e.searched]
    searched = [each.entry for each in paid]
    shared += individuals_in(searched) - len(searched)
    known = children - individuals_in(made + searched)
    reasons = [f"{known:,} because the fitness was known"] * (known > 0)
    reasons += [f"{shared:,} because equal children share a row"] * (shared > 0)
    saving = f" Saved: {listing(reasons)}." if reasons else " No evaluation was saved."
    if searched:
        payer = paid[0].payer.removeprefix("the ").capitalize()
        saving = f" {payer} had evaluated {len(searched):,} already.{saving}"
    again = _how_many(phase, Evaluation) - len(made)
    return Summary(
        f"The {count(children, 'child', 'children')} took {count(len(made), 'evaluation')}.{saving}"
        + f" The parents took {again:,} more, since the fitness is noisy." * (again > 0),
        [
            Tally.of(children, "child", "children"),
            Tally.of(len(made) + again, "evaluation"),
            Tally(f"{known + shared:,}", "saved"),
        ],
    )


def replacement(phase: Phase) -> Summary:
    scene, survivors = phase.scene, phase.at_end[Place.SURVIVORS]
    novel = sum(scene.parent_like(entry.genes) is None for entry in survivors)
    return Summary(
        f"The survivors are {scene.census_in_words(survivors)}. Of their "
        f"{count(len(survivors), 'row')}, "
        f"{count(novel, 'has', 'have')} a genotype that no parent had.",
        [*scene.census(survivors), Tally.of(novel, "new row")],
    )


def rescaling(phase: Phase) -> Summary:
    old, new = (
        individuals_in(tables[Place.SURVIVORS]) for tables in (phase.at_start, phase.at_end)
    )
    rows = len(phase.at_end[Place.SURVIVORS])
    result = f"stay at {new:,}" if old == new else f"go from {old:,} to {new:,}"
    return Summary(
        f"The individuals {result}. Every row keeps at least one copy, so none of the "
        f"{count(rows, 'genotype')} is lost.",
        [Tally(change(f"{old:,}", f"{new:,}"), "individuals"), Tally.of(rows, "genotype")],
    )


def extinction(phase: Phase) -> Summary:
    killed, newcomers = _how_many(phase, Killing), _how_many(phase, Newcomer)
    scene, survivors = phase.scene, phase.at_end[Place.SURVIVORS]
    census = scene.census(survivors)
    if not killed:
        trigger = scene.operator("extinction")
        return Summary(f"The trigger ({trigger}) does not fire, so there is no extinction.", census)
    return Summary(
        f"The extinction killed {count(killed, 'row')} and brought {count(newcomers, 'newcomer')}. "
        f"There are now {scene.census_in_words(survivors)}.",
        [Tally(f"{killed:,}", "killed"), Tally.of(newcomers, "newcomer"), *census[2:]],
    )


def migration(phase: Phase) -> Summary:
    scene, survivors = phase.scene, phase.at_end[Place.SURVIVORS]
    sent, arrived = _how_many(phase, Emigration), _how_many(phase, Immigration)
    settled = sum(isinstance(event, Immigration) and event.settles for event in phase.events)
    numbers = {"sent": sent, "arrived": arrived, "settled": settled}
    return Summary(
        f"Island {scene.island} sent {count(sent, 'migrant')} and received {arrived:,}, of which "
        f"{settled:,} settled. It now has {scene.census_in_words(survivors)}.",
        [*(Tally(f"{n:,}", name) for name, n in numbers.items()), *scene.census(survivors)[2:]],
    )


def breeding(phase: Phase) -> Summary:
    born = len(phase.at_end[Place.CHILDREN]) - phase.newborn
    return Summary(
        f"Breeding made {count(born, 'child', 'children')}.", [Tally.of(born, "child", "children")]
    )


def local_search(phase: Phase) -> Summary:
    searches = [event for event in phase.events if isinstance(event, Improvement)]
    changed = sum(bool(search.positions) for search in searches)
    spent = sum(search.evaluations for search in searches)
    cost = f"It took {count(spent, 'evaluation')}" if spent else "It needed no evaluations"
    return Summary(
        f"Local search changed {count(changed, 'child', 'children')}. {cost}.",
        [Tally.of(changed, "child changed", "children changed"), Tally.of(spent, "evaluation")],
    )
