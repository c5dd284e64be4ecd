"""How constraints and niches change the rows' standing."""

from collections.abc import Iterator
from itertools import pairwise

from engine.core.details import Detail
from engine.core.trace import Stage
from engine.playback.steps.niches import niches_of
from engine.playback.steps.work import Step
from engine.playback.tables import Entry
from engine.simulation.distances import Distances
from engine.teaching.exercises.answers import real, shown
from engine.teaching.exercises.case import Case, Value, kind, need
from engine.teaching.exercises.sample import Sample, labels

_CLEAR_OF_THE_RADIUS = 0.002


@kind
def ranking(sample: Sample) -> Case:
    """The rows from best to worst, where constraints change that order."""
    rows, scene = sample.parents, sample.scene
    order = sorted(rows, key=scene.key, reverse=True)
    need(order != sorted(rows, key=lambda row: -row.score), "the fitness alone gives the order")
    need(not all(row.violation for row in rows), "no row is feasible")
    sample.need_no_ties(rows)
    for better, worse in pairwise(order):
        need(scene.key(better) - scene.key(worse) > 0.01, "two rows are too close to tell apart")
        is_tie = better.violation and shown(better.violation) == shown(worse.violation)
        need(not is_tie, "two rows tie in violation")
    values: dict[str, Value] = {
        "parents": sample.table(rows, without="genotype"),
        "genotypes": sample.table(rows, without="fitness violation"),
        "order": labels(order, rows, "given"),
    }

    def working() -> Iterator[Step]:
        for better, worse in pairwise(order):
            own, other = scene.fitness_pair(better, worse)
            text = (
                f"{better.label}, of fitness {own}, comes before {worse.label}, of {other}."
                f"{scene.ranking_rule(better, worse)}"
            )
            yield sample.step(
                f"{better.label} before {worse.label}", text, table=sample.table(order)
            )

    return Case(values, working)


def _niche_steps(sample: Sample, rows: list[Entry]) -> Iterator[Step]:
    work = sample.playback.inner_steps.work_of(sample.phase(Stage.SELECTION).events[0])
    if niches := niches_of(work):
        yield from (niches.of_row(work, row.row) for row in rows)


@kind
def sharing(sample: Sample) -> Case:
    """The niche count of a row that has neighbours."""
    notes, rows = sample.details(sample.phase(Stage.SELECTION), Detail.NICHE_COUNT), sample.parents
    need(len(notes), "this kind needs the selection sharing")
    crowded = [row for row in rows if notes[row.row, 2] > row.copies + 0.05]
    row = sample.pick(crowded, "no row has a neighbour")
    weight, niche_count = notes[row.row, 1:3]
    need(weight > 0.05 * notes[:, 1].max(), "the row has next to no weight")
    values: dict[str, Value] = {
        "parents": sample.table(rows),
        "row": row.label,
        "niche_count": real(niche_count),
    }
    if sample.setup["selection.power"] == 1 and shown(weight) == shown(sample.fitness_of(row)):
        values["shared"] = real(weight / niche_count)
    return Case(values, lambda: _niche_steps(sample, [row]))


@kind
def clearing(sample: Sample) -> Case:
    """The rows that win their niches."""
    notes, rows = sample.details(sample.phase(Stage.SELECTION), Detail.CLEARING), sample.parents
    need(len(notes), "this kind needs the selection clearing")
    sample.need_no_ties(rows)
    distances = Distances(sample.encoding, sample.state.population.genes)
    gaps = [abs(distances.from_row(row.row) - sample.setup["selection.radius"]) for row in rows]
    need(min(each.min() for each in gaps) > _CLEAR_OF_THE_RADIUS, "a row lies on a niche's edge")
    cleared = {int(row) for _, row, _, _, kept, *_ in notes if kept == 0}
    winners = [row for row in rows if row.row not in cleared]
    best_first = sorted(rows, key=sample.scene.key, reverse=True)
    need({*winners} != {*best_first[: len(winners)]}, "the winners are simply the best rows")
    values: dict[str, Value] = {"parents": sample.table(rows), "winners": labels(winners, rows)}
    return Case(values, lambda: _niche_steps(sample, [row for row in best_first if row in winners]))
