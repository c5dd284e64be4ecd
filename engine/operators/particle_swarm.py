"""Kennedy and Eberhart's particle swarm, with Clerc and Kennedy's constriction.

A row's genes are the best place that its particle has found, and its columns say where the particle
is and how it moves. A child is the particle's next place, so the replacement `one-to-one` updates
the best places. Constraints, noise, migration and edits thus treat them as they treat any row.
"""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.compiler.words import copy_words, either, rarely
from engine.core.declarations import Column, Span, State
from engine.core.details import Detail
from engine.core.draws import Draw, fraction, two_fractions
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note, Stage
from engine.encodings.reals import Reals
from engine.stages.births import NO_PARENT, ParentColumn, begin_child, finish_child, next_parent
from engine.stages.decorators import breeding

TRAIL_LENGTH = 4
_NUMBERS_IN_A_STEP = 80
# Constriction with φ = 4.1 multiplies the old velocity by χ, and each pull by χ φ / 2.
_CHI, _PULL = 0.7298, 1.49618


class Topology(IntEnum):
    GLOBAL = 0
    RING = 1


def _trail_size(genes: int) -> int:
    """Every checkpoint holds the trails, so the more genes there are, the fewer have one."""
    return TRAIL_LENGTH * max(1, _NUMBERS_IN_A_STEP // genes) * genes


@breeding(Reals, compiles_twice=True)
def particle_swarm(
    run: Run,
    parents: Population,
    children: Population,
    parent: ParentColumn,
    position: Annotated[Span, Column("Where the row's particle is.", math.nan, int)],
    velocity: Annotated[Span, Column("The particle's velocity along each gene.", 0.0, int)],
    age: Annotated[Floats, State("The generations flown since the start.", resets=True)],
    trails: Annotated[
        Floats, State("The first particles' last places, which are drawn.", math.nan, _trail_size)
    ],
    topology: Annotated[
        Topology, Param("A particle's leader is the best of all, or of its neighbours in a ring.")
    ] = Topology.GLOBAL,
    neighbours: Annotated[
        int,
        Param("Neighbours on each side.", 1, 100, applies=lambda own: own["topology"] == "ring"),
    ] = 1,
    inertia: Annotated[float, Param("Share of its velocity that a particle keeps.", 0, 2)] = _CHI,
    cognitive: Annotated[float, Param("The greatest pull to its own best place.", 0, 10)] = _PULL,
    social: Annotated[float, Param("The greatest pull to its leader's best place.", 0, 10)] = _PULL,
) -> None:
    """Each particle flies on, pulled towards the best place that it has found and its leader's.

    In a ring, news of a good place spreads slowly, so the swarm explores for longer. A particle
    that reaches a bound stops there along that gene.
    """
    run.note(Note.STAGE, Stage.BREEDING)
    best, lower, upper = parents.best_row(), run.lower, run.upper
    reach = neighbours if topology == Topology.RING else 0
    if run.breeding_round == 0:
        _extend_trails(parents, position, trails, int(age[0]), run.length)
        age[0] += 1
    while children.support < run.offspring_size:
        row = next_parent(run, children)
        leader = _best_neighbour(parents, row, reach) if reach > 0 else best
        x, v = parents.column(row, position), parents.column(row, velocity)
        p, g = parents.reals[row], parents.reals[leader]
        if rarely(math.isnan(x[0])):
            _launch(run, p, x, v)
        for gene in range(run.length):
            r1, r2 = two_fractions(run)
            old, speed = x[gene], v[gene]
            pull = cognitive * r1 * (p[gene] - old) + social * r2 * (g[gene] - old)
            new_speed = inertia * speed + pull
            place = x[gene] = min(max(old + new_speed, lower[gene]), upper[gene])
            v[gene] = either(place == old + new_speed, new_speed, 0.0)
            run.trace.detail(Detail.FLIGHT_GENE, gene, old, speed, new_speed, place)
        child = begin_child(run, children, row)
        copy_words(children.genes[child], x.view(np.int64))
        children.columns[child, parent[0]] = row
        run.trace.detail(Detail.FLIGHT, leader, reach, inertia, cognitive, social)
        finish_child(run, children, row, leader if leader != row else NO_PARENT)


@kernel
def _best_neighbour(swarm: Population, row: int, reach: int) -> int:
    """The best of a row and those within reach of it in the ring. The nearest wins a tie."""
    best = left = right = row
    for _ in range(min(reach, swarm.support // 2)):
        left = left - 1 if left > 0 else swarm.support - 1
        right = right + 1 if right + 1 < swarm.support else 0
        best = either(swarm.score[left] > swarm.score[best], left, best)
        best = either(swarm.score[right] > swarm.score[best], right, best)
    return best


@kernel
def _launch(run: Run, genes: Floats, x: Floats, v: Floats) -> None:
    """A new particle starts at its row's genes, with half the velocity to a random point."""
    for gene in range(run.length):
        aim = run.lower[gene] + fraction(run, Draw.FRACTION) * (run.upper[gene] - run.lower[gene])
        x[gene], v[gene] = genes[gene], (aim - genes[gene]) / 2
    run.trace.detail(Detail.LAUNCH)


@kernel
def _extend_trails(swarm: Population, position: Span, trails: Floats, age: int, n: int) -> None:
    """Note where the first particles are before they fly, over the oldest step of the trails."""
    width = len(trails) // TRAIL_LENGTH
    step = trails[age % TRAIL_LENGTH * width :].view(np.int64)
    for row in range(min(width // n, swarm.support)):
        x = swarm.column(row, position)
        place = swarm.genes[row] if math.isnan(x[0]) else x.view(np.int64)
        copy_words(step[row * n : (row + 1) * n], place)
