"""Who is left after replacement, migration or an extinction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.trace import Stage
from engine.playback.event import Phase
from engine.playback.events.extinction import Archiving, Extinction, Killing
from engine.playback.events.migration import Immigration
from engine.playback.events.replacement import Duel
from engine.playback.steps.work import Step
from engine.playback.tables import Entry, Place
from engine.support.wording import listing
from engine.teaching.exercises.answers import shown, whole
from engine.teaching.exercises.case import Case, Value, kind, need
from engine.teaching.exercises.sample import (
    Sample,
    across,
    conclusion,
    label,
    labels,
    numbers,
    table,
)


def surviving(phase: Phase, rows: Sequence[Entry]) -> list[Entry]:
    """Those of the rows that are left when the stage ends. Their genotypes must all differ."""
    need(len({row.genes.tobytes() for row in rows}) == len(rows), "two rows have one genotype")
    left = {row.genes.tobytes() for row in phase.at_end[Place.SURVIVORS]}
    return [row for row in rows if row.genes.tobytes() in left]


def _brief(sample: Sample, rows: Sequence[Entry]) -> Value:
    return across(sample.table(rows, without="genotype"))


@kind
def replacement(sample: Sample) -> Case:
    """The parents and children that make the next population."""
    phase = sample.phase(Stage.REPLACEMENT)
    parents, children = sample.parents, phase.at_start[sample.scene.offspring]
    rows = [*parents, *children]
    survivors = surviving(phase, rows)
    need(set(survivors) not in ({*parents}, {*children}), "only parents or all children survive")
    for kept in survivors:
        for other in set(rows) - set(survivors):
            is_tie = (shown(kept.score), kept.violation) == (shown(other.score), other.violation)
            need(not is_tie, "a survivor ties with a row that dies")
    values: dict[str, Value] = {
        "parents": _brief(sample, parents),
        "children": _brief(sample, children),
        "survivors": labels(survivors, rows),
    }
    if duels := sample.events(Duel):
        values["duels"] = "; ".join(f"{each.parent.label} and {each.child.label}" for each in duels)

    def working() -> Iterator[Step]:
        yield from map(conclusion, duels)
        order = rows if duels else sorted(rows, key=sample.scene.key, reverse=True)
        ranked = replace(sample.table(order, "genotype"), lit=[*map(order.index, survivors)])
        rule = "" if duels else f"{phase.events[0].text} The table has the best rows first. "
        text = f"{rule}The survivors are {listing(row.label for row in survivors)}."
        yield sample.step("The survivors", text, table=ranked)

    return Case(values, working)


@kind
def crowding(sample: Sample) -> Case:
    """The first child of restricted tournament replacement, and the row that is nearest to it."""
    duels, rows = sample.events(Duel)[:1], sample.parents
    event = sample.pick([each for each in duels if each.child.row == 0], "the child has no duel")
    distances = sorted(sample.details(event, Detail.DISTANCE)[:, 1].round(2))
    need(len(distances) == len(rows) > 1, "the window must be as large as the population")
    need(0 < distances[0] < distances[1], "the child equals a row, or two rows are as near")
    values: dict[str, Value] = {
        "parents": sample.table(rows),
        "genotypes": sample.table(rows, without="fitness violation"),
        "child": sample.genotype(event.child.genes),
        "nearest": label(event.parent, rows),
    }
    return Case(values, lambda: sample.steps(event))


@kind
def migration(sample: Sample) -> Case:
    """Migrants that arrive on the first island, of which some settle and some do not."""
    arrivals = sample.events(Immigration)
    need(len({each.settles for each in arrivals}) == 2, "no migrant settles, or all do")
    phase = arrivals[0].phase
    residents, migrants = phase.at_start[Place.SURVIVORS], [each.migrant for each in arrivals]
    rows = [*residents, *migrants]
    need(len({shown(row.score) for row in rows}) == len(rows), "rows tie in fitness")
    values: dict[str, Value] = {
        "residents": _brief(sample, residents),
        "migrants": _brief(sample, migrants),
        "survivors": labels(surviving(phase, rows), rows),
    }
    return Case(values, lambda: sample.steps(*arrivals))


@kind
def extinction(sample: Sample) -> Case:
    """An extinction: the rows that are archived, and those that are lost for good."""
    event = sample.pick(sample.events(Extinction), "no extinction strikes in this generation")
    archivings, killings = sample.events(Archiving), sample.events(Killing)
    sample.playback.seek(event.index)
    rows = sample.playback.table(Place.SURVIVORS)
    archived, victims = [each.source for each in archivings], [each.victim for each in killings]
    saved = {row.row for row in archived}
    scores = [{shown(row.score) for row in rows if (row.row in saved) == own} for own in (0, 1)]
    need(not scores[0] & scores[1], "rows tie for the last place in the archive")
    lost = [row for row in victims if row.row not in saved]
    need(len(lost) < len(victims), "no archived row is killed")
    need(len({row.genes.tobytes() for row in rows}) == len(rows), "two rows have one genotype")
    values: dict[str, Value] = {
        "rows": _brief(sample, rows),
        "victims": ", ".join(row.label for row in victims),
        "archived": labels(archived, rows),
        "lost": labels(lost, rows),
    }
    text = f"Of the victims, {listing(row.label for row in lost)} had no place in the archive."
    last = sample.step("Lost for good", text, *lost)
    return Case(values, lambda: [*sample.steps(event, *archivings), last])


@kind
def stagnation(
    sample: Sample, generations: Annotated[int, Param("Generations shown.", 3, 20)] = 12
) -> Case:
    """The best fitness of each generation, and the first that sets off an extinction."""
    need(sample.setup["extinction.name"] == "stagnation", "this kind needs the trigger stagnation")
    run, best, struck = sample.begin(), list[float](), list[int]()
    need(run.generation == 0, "this kind needs a start of 0")
    for generation in range(1, generations + 1):
        notes = run.trace().details.rows
        streak, wanted, score = notes[notes[:, 1] == Detail.STREAK][0, 2:5]
        best.append(sample.problem.sign * score)
        struck += [generation] * bool(streak >= wanted)
    need(struck and struck[0] > wanted + 1, "no extinction strikes, or one does at once")
    need(len({*map(shown, best)}) == len({*best}), "two values of the fitness look equal")
    history = {"generation": range(1, generations + 1), "best": best}
    values: dict[str, Value] = {
        "history": across(table((), **history)),
        "generation": whole(struck[0]),
        "best": numbers([best[struck[0] - 1]]),
    }
    first, plot = struck[0] - int(wanted) + 1, Canvas()
    plot.axes("generation", "best fitness")
    plot.line(history["generation"], best, "muted")
    plot.points(range(first, struck[0] + 1), best[first - 1 : struck[0]], "bad")
    text = (
        f"The best fitness is {shown(best[first])} in generations {first} to {struck[0]}. These "
        f"are the first {wanted:.0f} running, so the extinction strikes in generation {struck[0]}."
    )
    return Case(values, lambda: [sample.step("Count the streak", text, canvases=[plot])])
