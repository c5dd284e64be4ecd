"""One child of differential evolution, and one flight of a particle."""

import numpy as np

from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.events.breeding import Bred
from engine.support.wording import listing
from engine.teaching.exercises.answers import real
from engine.teaching.exercises.case import Case, Value, kind, need
from engine.teaching.exercises.sample import Sample, table


@kind
def trial(sample: Sample) -> Case:
    """A trial of differential evolution, with genes of both the target and the mutant."""
    event = sample.pick(sample.events(Bred), "no child is bred")
    donors, rows = sample.details(event, Detail.MUTANT), sample.parents
    need(len(donors), "this kind needs differential evolution")
    base, guide, head, tail = (rows[int(row)].label for row in donors[0, :4])
    mutant, child = sample.details(event, Detail.MUTANT_GENE)[:, 2:4].T
    lower, upper = sample.encoding.bounds
    need(((lower <= mutant) & (mutant <= upper)).all(), "the mutant passes a bound")
    need(0 < len(event.positions) < min(9, len(child)), "the trial is the target or the mutant")
    values: dict[str, Value] = {
        "genotypes": sample.table(rows, without="fitness violation"),
        "parents": sample.table(rows),
        "target": event.before.label,
        "base": base,
        "guide": guide,
        "head": head,
        "tail": tail,
        "factor": real(donors[0, 4]),
        "positions": listing(event.positions),
        "mutant": real(*mutant),
        "trial": real(*child),
    }
    return Case(values, lambda: sample.steps(event))


@kind
def flight(sample: Sample) -> Case:
    """A particle that is pulled both by its own best place and by another's."""
    sample.rounds_draws = True
    places = sample.state.population.columns.get("position", np.array([np.nan]))
    need(np.isfinite(places).all(), "this kind needs a particle swarm, and a start of 1 or more")
    unpack, rows = sample.encoding.unpack, sample.parents
    away = [
        e for e in sample.events(Bred) if (unpack(e.before.genes) != places[e.before.row]).any()
    ]
    event = sample.pick([each for each in away if each.mates], "no particle feels both pulls")
    old, speed, new_speed, place = sample.details(event, Detail.FLIGHT_GENE)[:, 1:5].T
    need((place == old + new_speed).all(), "the particle stops at a bound")
    leader = rows[int(sample.details(event, Detail.FLIGHT)[0, 0])]
    draws = sample.draws(event, Draw.FRACTION)
    values: dict[str, Value] = {
        "particle": table(
            gene=range(len(old)), place=old, velocity=speed, own_best=unpack(event.before.genes),
            leader=unpack(leader.genes), r1=draws[::2], r2=draws[1::2],
        ),
        "velocity": real(*new_speed),
        "place": real(*place),
    }  # fmt: skip
    return Case(values, lambda: sample.steps(event))
