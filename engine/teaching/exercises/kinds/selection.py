"""Who joins the mating pool."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from engine.core.draws import Draw
from engine.core.parameters import Param
from engine.core.trace import Stage
from engine.playback.events.selection import Choice, Tournament
from engine.playback.steps.wheel import Wheel
from engine.playback.steps.work import Step
from engine.support.wording import listing
from engine.teaching.exercises.answers import real, shown, whole
from engine.teaching.exercises.case import Case, Value, kind, need
from engine.teaching.exercises.sample import Sample, conclusion, label, labels

_CLEAR_OF_AN_EDGE = 0.005
"""A pointer this far from a slot's edge is in that slot, even if the shares were rounded."""


def _wheel(sample: Sample) -> Wheel:
    opening = sample.phase(Stage.SELECTION).events[0]
    wheel = Wheel(sample.playback.inner_steps.work_of(opening))
    need(wheel.is_known and not wheel.is_even, "the selection has no known, unequal chances")
    return wheel


def _need_clear(wheel: Wheel, pointers: list[float]) -> None:
    gaps = np.subtract.outer(pointers, np.append(0, wheel.ends))
    need(abs(gaps).min() > _CLEAR_OF_AN_EDGE, "a pointer is too near the edge of a slot")


def _opening(sample: Sample, *titles: str) -> Iterator[Step]:
    steps = sample.steps(sample.phase(Stage.SELECTION).events[0])
    return (step for step in steps if step.title not in titles)


@kind
def spin(sample: Sample) -> Case:
    """One spin of the roulette wheel."""
    wheel, rows = _wheel(sample), sample.parents
    event = sample.pick(sample.events(Choice))
    spins = sample.details(event, Draw.SPIN)
    need(
        len(spins) and sample.setup["selection.name"] != "stochastic-universal", "no wheel is spun"
    )
    _need_clear(wheel, [spins[0, 0]])
    need(event.winner.row > 0, "the wheel stops in the first slot")
    values: dict[str, Value] = {
        "parents": sample.table(rows),
        "genotypes": sample.table(rows, without="fitness violation"),
        "spin": shown(spins[0, 0]),
        "winner": label(event.winner, rows),
    }
    return Case(values, lambda: [*_opening(sample, "The expected counts"), *sample.steps(event)])


@kind
def chances(sample: Sample) -> Case:
    """One row's chance of being selected."""
    wheel, rows = _wheel(sample), sample.parents
    sample.need_no_ties(rows)
    row, places = sample.pick(rows), len(sample.events(Choice))
    share = wheel.shares[row.row]
    need(share > 0.02, "the row has next to no chance")
    values: dict[str, Value] = {
        "parents": sample.table(rows),
        "genotypes": sample.table(rows, without="fitness violation"),
        "row": row.label,
        "places": str(places),
        "share": real(share, decimals=3),
        "expected": real(places * share),
    }

    def working() -> Iterator[Step]:
        reason = f"{row.label} has rank {sample.scene.rank(row)} of {len(rows)}, so its chance is"
        if wheel.is_spun:
            reason = (
                f"The weights add up to {shown(wheel.total)}. So the chance of {row.label} is "
                f"{shown(wheel.widths[row.row])} ÷ {shown(wheel.total)} ="
            )
        yield sample.step(
            f"The chance of {row.label}", f"{reason} {shown(share)}.",
            table=wheel.slots_table([row.row]), canvases=[wheel.drawing()] * wheel.is_spun,
        )  # fmt: skip
        text = (
            f"Selection picks {places} times. So on average it picks {row.label} {places} × "
            f"{shown(share)} = {shown(places * share)} times."
        )
        yield sample.step("The expected count", text, table=wheel.counts_table(places))

    return Case(values, working)


@kind
def pointers(sample: Sample) -> Case:
    """The evenly spaced pointers of stochastic universal sampling."""
    wheel, rows, choices = _wheel(sample), sample.parents, sample.events(Choice)
    spins = sample.details(sample.phase(Stage.SELECTION), Draw.SPIN)
    need(len(spins) == 1 < len(choices), "the wheel is not spun just once")
    turns = [(place + spins[0, 0]) / len(choices) for place in range(len(choices))]
    _need_clear(wheel, turns)
    counts = np.bincount([choice.winner.row for choice in choices], minlength=len(rows))
    need(np.ptp(counts) > 0, "every row is chosen equally often")
    values: dict[str, Value] = {
        "parents": sample.table(rows),
        "places": str(len(choices)),
        "pointer": shown(turns[0]),
        "counts": whole(*counts),
    }
    ending = sample.phase(Stage.SELECTION).events[-1]
    return Case(values, lambda: [*_opening(sample, "The shuffle"), *sample.playback.steps(ending)])


@kind
def tournaments(
    sample: Sample, tournaments: Annotated[int, Param("Tournaments in a row.", 1, 8)] = 4
) -> Case:
    """The first few tournaments of a generation."""
    rows, events = sample.parents, sample.events(Tournament)[:tournaments]
    need(events and 1 < len(events[0].indexes) <= 8, "no tournament of 2 to 8 entrants is held")
    walkovers = sum(len({entrant.row for entrant in each.entrants}) == 1 for each in events)
    need(2 * walkovers < len(events), "the winners have no opponents")
    for event in events:
        sample.need_no_ties(event.entrants)
    values: dict[str, Value] = {
        "parents": sample.table(rows),
        "indexes": "; ".join(listing(event.indexes) for event in events),
        "entrants": "; ".join(listing(each.label for each in event.entrants) for event in events),
        "winners": labels([event.winner for event in events], rows, "given"),
    }
    return Case(values, lambda: map(conclusion, events))
