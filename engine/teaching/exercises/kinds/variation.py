"""Crossover and mutation, of any encoding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.core.details import Detail
from engine.core.draws import Draw
from engine.core.trace import Stage
from engine.encodings.bits import Bits
from engine.playback.event import Event
from engine.playback.events.crossover import Mating
from engine.playback.events.mutation import Mutation
from engine.playback.steps.work import Step
from engine.playback.tables import Entry
from engine.support.wording import listing
from engine.teaching.exercises.answers import BitStrings, real, whole
from engine.teaching.exercises.case import Case, Value, kind, need
from engine.teaching.exercises.kinds.fitness import tree_of, tree_picture
from engine.teaching.exercises.sample import Sample

_MOST_POSITIONS = 8


def _need_within_bounds(sample: Sample, event: Event) -> None:
    need(not len(sample.details(event, Detail.BOUND)), "a gene passes a bound")


def _is_new(child: Entry, parents: Sequence[Entry]) -> bool:
    return not any(child.equals(parent) for parent in parents)


def _working(sample: Sample, event: Event, names: str) -> Iterator[Step]:
    """It leaves out steps that only toss a coin or skip genes, and a child that is not wanted."""
    unwanted = {"first_child": {1}, "second_child": {0}}.get(sample.asked)
    steps = [
        step
        for step in sample.steps(event)
        if {change.side for change in step.changes} != unwanted
        if step.changes or not any(d.is_toss or d.kind == Draw.NEXT_GENE for d in step.draws)
    ]
    yield replace(steps[0], text=f"{names} {steps[0].text}")
    yield from steps[1:]


@kind
def crossover(sample: Sample) -> Case:
    """A pair that is crossed, and whose children differ from both."""
    sample.rounds_draws = sample.encoding.is_continuous
    matings = [each for each in sample.events(Mating) if each.crossed and len(each.children) == 2]
    matings = [m for m in matings if all(_is_new(child, m.parents) for child in m.children)]
    event = sample.pick(matings, "no pair is crossed into two new children")
    _need_within_bounds(sample, event)
    names = "first", "second", "first_child", "second_child"
    values: dict[str, Value] = {
        name: sample.genotype(entry.genes) for name, entry in zip(names, event.entries, strict=True)
    }
    if isinstance(sample.encoding, Bits):
        values["children"] = BitStrings([sample.encoding.text(c.genes) for c in event.children])
    if 0 < len(event.cuts) <= _MOST_POSITIONS:
        values["cuts"] = listing(event.cuts)
    if len(masks := sample.details(event, Draw.MASK)) == 1:
        values["mask"] = f"{int(masks[0, 0]):032b}"[::-1][: sample.encoding.length]
    if len(weights := sample.details(event, Detail.WEIGH)):
        values["weights"] = real(*weights[:, 3])
    for start, end, *_ in sample.details(event, Detail.SEGMENT).astype(int).tolist():
        need(2 <= end - start <= sample.encoding.length - 3, "the segment is too short or too long")
        values |= {"start": str(start), "last": str(end - 1)}
    for side, node, _, fits, *_ in sample.details(event, Detail.GRAFT).astype(int).tolist():
        need(node and fits, "a tree is cut at its root, or a child would be too large")
        name, tree = names[side], tree_of(sample, event.parents[side])
        values[f"{name}_node"] = str(node)
        values[f"{name}_picture"] = tree_picture(tree, f"The {name} parent", node)
    pair, children = (
        listing(each.label for each in own) for own in (event.parents, event.children)
    )
    labels = f"The parents are called {pair}, and their children {children}."
    return Case(values, lambda: _working(sample, event, labels))


@kind
def mutation(sample: Sample) -> Case:
    """A child that a mutation changes."""
    sample.rounds_draws = sample.encoding.is_continuous
    events = sample.events(Mutation, Stage.MUTATION)
    events = [each for each in events if 0 < len(each.positions) <= _MOST_POSITIONS]
    event = sample.pick(events, f"no child mutates in from 1 to {_MOST_POSITIONS} genes")
    _need_within_bounds(sample, event)
    values: dict[str, Value] = {
        "before": sample.genotype(event.before.genes),
        "after": sample.genotype(event.after.genes),
        "positions": listing(event.positions),
    }
    if len(sample.details(event, Detail.GAUSSIAN)):
        values["normals"] = real(*sample.draws(event, Draw.NORMAL))
    for detail in (Detail.SWAP, Detail.INSERTION, Detail.INVERSION):
        for start, last, *_ in sample.details(event, detail):
            values |= {"start": whole(start), "last": whole(last)}
    is_swap = len(sample.details(event, Detail.INVERSION)) and np.ptp(event.positions) < 3
    need(not is_swap, "the inversion is no more than a swap")
    return Case(values, lambda: _working(sample, event, f"It is called {event.after.label}."))
