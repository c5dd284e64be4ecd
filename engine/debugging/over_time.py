"""Measures over time that the statistics lack, which are found by replaying some generations."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.encoding import Encoding
from engine.core.trace import Stage
from engine.debugging.births import Progress, play_next
from engine.debugging.breeding import Breeding, Cause
from engine.debugging.schema_theorem import Prediction, pool_shares, predict
from engine.playback import Playback
from engine.playback.tables import Place, by_genotype
from engine.setups.setup import Setup
from engine.simulation.schema import Schema
from engine.simulation.state import Checkpoint, Rows
from engine.timeline.branches import Branch, TimelineSnapshot
from engine.timeline.timeline import Timeline

MAX_SURVEY_BYTES = 64 << 20
MAX_POSITIONS = 512
MAX_CHILDREN = 10_000
"""The most children that are traced to find the outcomes in one range of generations."""

OUTCOMES = ("better", "equal", "worse", "duplicate")
MAKERS: dict[str, Callable[[Collection[Cause]], bool]] = {
    "all children": lambda _: True,
    "crossover alone": lambda causes: Cause.CROSSOVER in causes and Cause.MUTATION not in causes,
    "mutation alone": lambda causes: Cause.MUTATION in causes and Cause.CROSSOVER not in causes,
    "crossover and mutation": lambda causes: {Cause.CROSSOVER, Cause.MUTATION} <= {*causes},
    "repair": lambda causes: Cause.REPAIR in causes,
    "local search": lambda causes: Cause.LOCAL_SEARCH in causes,
}
"""Each group of children, with the test that a child's causes must pass."""


@dataclass(frozen=True, eq=False)
class Takeover:
    genes: IntMatrix
    """The genotypes that reached the largest shares, in order of their peaks."""
    fitness: Floats
    copies: FloatMatrix
    """This has a line for each of them and one for all others, and a column for each sample."""


@dataclass(frozen=True, eq=False)
class Survey:
    """The population at some generations of a branch."""

    encoding: Encoding
    sign: float
    generations: Ints
    populations: list[Rows]
    memories: list[Mapping[str, Floats]]
    """The state that the components had declared, at each of those generations."""
    setups: list[Setup]
    pool_shares: list[Floats | None]
    """Each row's share of the next mating pool, in the samples where the schema theorem holds."""

    def prediction(self, schema: Schema, sample: int) -> Prediction | None:
        """What the schema theorem says of the generation after a sample."""
        if (shares := self.pool_shares[sample]) is None:
            return None
        return predict(self.setups[sample], schema, self.populations[sample], shares)

    def bounds(self, schema: Schema) -> Floats:
        """The lower bound for the generation after each sample, or NaN where there is none."""
        predictions = (self.prediction(schema, sample) for sample in range(len(self.setups)))
        return np.array([each.bound if each else np.nan for each in predictions])

    def share(self, schema: str) -> Floats:
        parsed = Schema.parse(schema, self.encoding)
        return np.array([parsed.share(rows) for rows in self.populations])

    def alleles(self) -> FloatMatrix:
        """A line for each sample, with the encoding's `alleles` at evenly spread positions."""
        length, lines = self.encoding.length, []
        shown = np.arange(0, length, -(-length // MAX_POSITIONS))
        for rows in self.populations:
            lines.append(self.encoding.alleles(rows.genes, rows.copies / rows.copies.sum(), shown))
        return np.array(lines)

    def declared(self) -> dict[str, Floats]:
        """Each one-number state, and the mean of each one-number column over the individuals.

        A value is NaN in the samples whose setup did not declare it.
        """
        curves = defaultdict[str, Floats](lambda: np.full(len(self.generations), np.nan))
        for sample, (rows, memory) in enumerate(zip(self.populations, self.memories, strict=True)):
            means = {
                f"mean {name}": np.average(values, axis=0, weights=rows.copies)
                for name, values in rows.columns.items()
            }
            for name, values in (means | dict(memory)).items():
                if len(values) == 1:
                    curves[name][sample] = values[0]
        return dict(curves)

    def takeover(self, most: int = 40) -> Takeover:
        sample = np.repeat(np.arange(len(self.populations)), list(map(len, self.populations)))
        genes, copies, score = (
            np.concatenate([getattr(rows, part) for rows in self.populations])
            for part in ("genes", "copies", "score")
        )
        whole_rows = genes.view(np.dtype((np.void, genes[0].nbytes))).ravel()
        _, first, kind = np.unique(whole_rows, return_index=True, return_inverse=True)
        # A simple population holds one genotype in many rows.
        cells, cell = np.unique(kind * len(self.populations) + sample, return_inverse=True)
        kind, sample = np.divmod(cells, len(self.populations))
        held = np.bincount(cell, copies)
        totals = np.bincount(sample, held)
        peaks = np.zeros(len(first))
        np.maximum.at(peaks, kind, held / totals[sample])
        chosen = np.argsort(-peaks, kind="stable")[:most]
        table = np.array(
            [np.bincount(sample[kind == k], held[kind == k], len(totals)) for k in chosen]
        )
        order = np.argsort(table.argmax(axis=1), kind="stable")
        shown = first[chosen[order]]
        lines = np.vstack((table[order], totals - table.sum(axis=0)))
        return Takeover(genes[shown], self.sign * score[shown] + 0.0, lines)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """How children compared with the better of their parents. Nothing extra is evaluated.

    A child with no parents is compared with the population's best row.
    A duplicate has the genotype of a member of the population, or of an earlier child.
    """

    generations: Ints
    counts: dict[str, IntMatrix]
    """Each of `MAKERS` has a table, with a line for each outcome and a column for each sample."""


def survey(
    past: TimelineSnapshot,
    first: int,
    last: int,
    samples: int = 240,
    progress: Progress = lambda _: None,
) -> Survey:
    timeline, problem = Timeline(past.setup), past.setup.problem
    found: dict[int, Checkpoint] = {}
    setups: dict[int, Setup] = {}
    shares: dict[int, Floats | None] = {}
    room = MAX_SURVEY_BYTES // max(s.checkpoints[-1].nbytes for s in past.branch.segments)
    wanted = _sampled(past.branch, first, last, min(samples, room))
    for done, generation in enumerate(wanted):
        progress(done / len(wanted))
        timeline.seek(generation)
        state = found[timeline.generation] = timeline.simulation.checkpoint()
        setups[state.generation] = timeline.setup
        shares[state.generation] = pool_shares(timeline.setup, state.population)
    populations = [state.population for state in found.values()]
    memories = [state.memory for state in found.values()]
    return Survey(
        problem.encoding,
        problem.fitness_sign,
        np.array(list(found)),
        populations,
        memories,
        [*setups.values()],
        [*shares.values()],
    )


def outcomes(
    past: TimelineSnapshot,
    first: int,
    last: int,
    samples: int = 60,
    progress: Progress = lambda _: None,
) -> Outcomes:
    """Count the outcomes of the children bred in the generations after `first`, up to `last`."""
    timeline = Timeline(past.setup)
    found: dict[int, Counter[tuple[str, str]]] = {}
    samples = min(samples, MAX_CHILDREN // max(s.setup.offspring for s in past.branch.segments))
    last = min(last, past.branch.end)
    wanted = _sampled(past.branch, first, last - 1, samples) if last > max(0, first) else []
    for done, generation in enumerate(wanted):
        progress(done / len(wanted))
        timeline.seek(generation)
        if playback := play_next(timeline, done % timeline.setup.islands + 1):  # islands take turns
            found[generation + 1] = _count_outcomes(playback)
    counts = {
        maker: np.array([[each[maker, name] for each in found.values()] for name in OUTCOMES], int)
        for maker in MAKERS
    }
    return Outcomes(np.array(list(found), np.int64), counts)


def _count_outcomes(playback: Playback) -> Counter[tuple[str, str]]:
    """The children of one generation, by maker and outcome. Rejected ones do not count."""
    phase = next(phase for phase in playback.phases if phase.stage == Stage.EVALUATION)
    scene = playback.scene
    evaluated = by_genotype(phase.at_end[scene.offspring])
    seen = {parent.genes.tobytes() for parent in scene.parents}
    best = max(scene.parents, key=scene.key)
    counts: Counter[tuple[str, str]] = Counter()
    for child in phase.at_end[Place.CHILDREN]:
        breeding, genotype = Breeding.of(playback, child), child.genes.tobytes()
        to_beat = max(breeding.parents, key=scene.key, default=best)
        compared = ("worse", "equal", "better")[1 + scene.compared(evaluated[genotype], to_beat)]
        outcome = "duplicate" if genotype in seen else compared
        seen.add(genotype)
        causes = breeding.causes
        counts.update((maker, outcome) for maker, made in MAKERS.items() if made(causes))
    return counts


def _sampled(branch: Branch, first: int, last: int, samples: int) -> list[int]:
    """Choose evenly spread generations, and prefer nearby checkpoints, which need no replay."""
    last = max(0, min(last, branch.end))
    first = max(0, min(first, last))
    even = np.unique(np.linspace(first, last, max(2, samples)).round().astype(np.int64)).tolist()
    slack = (last - first) // len(even) // 2
    for place, generation in enumerate(even[1:-1], 1):
        stored = branch.segment_at(generation).around(generation)[0].generation
        even[place] = stored if generation - stored <= slack else generation
    return list(even)
