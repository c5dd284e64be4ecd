"""The small example that comes with a failed check."""

import numpy as np

from engine.bench.checks.findings import Example
from engine.bench.rig import Outcome, Rig
from engine.bench.rounds import Column
from engine.bench.sample import Sample
from engine.bench.subject import VARIATION_ROLES
from engine.core.encodings.base import Encoding
from engine.core.encodings.reals import Reals
from engine.core.structs import Floats, IntMatrix, Ints
from engine.simulation.state import Rows

_EXAMPLE_CHARACTERS = 120


def shortened(text: str) -> str:
    return text if len(text) <= _EXAMPLE_CHARACTERS else f"{text[:_EXAMPLE_CHARACTERS]}…"


def genotype_text(encoding: Encoding, words: Ints) -> str:
    if isinstance(encoding, Reals):
        return shortened(" ".join(f"{gene:.4g}" for gene in encoding.unpack(words)[:60]))
    return shortened(encoding.text(words))


def numbers_text(values: Floats | Ints) -> str:
    return shortened(" ".join(f"{value:.10g}" for value in values + 0.0))


def _fitness_text(sample: Sample, rows: Rows) -> str:
    return numbers_text(rows.score if sample.goal == "max" else -rows.score)


def of_inputs(rig: Rig) -> Example:
    """What the operator was given."""
    sample, rows = rig.sample, rig.population
    if rig.subject.role in VARIATION_ROLES:
        return tuple(("parent", genotype_text(sample.encoding, row)) for row in rows.genes)
    example = [
        ("goal", sample.goal),
        ("fitness", _fitness_text(sample, rows)),
        ("copies", numbers_text(rows.copies)),
    ]
    if len(sample.children):
        example += [
            ("children's fitness", _fitness_text(sample, sample.children)),
            ("children's copies", numbers_text(sample.children.copies)),
        ]
    return tuple(example)


def of_genotypes(encoding: Encoding, genes: IntMatrix, label: str) -> Example:
    return tuple((label, genotype_text(encoding, row)) for row in genes)


def inputs_and_outputs(rig: Rig, outcome: Outcome, row: int) -> tuple[Example, Example]:
    """What went into the trial that gave a row of the outcome, and what came out of it."""
    sample, role = rig.sample, rig.subject.role
    if role in VARIATION_ROLES:
        rows = np.flatnonzero(outcome[Column.TRIAL] == outcome[Column.TRIAL][row])
        line = outcome.log[rows[0], [Column.ORIGIN, Column.PARTNER]]
        parents = sample.known.genes[line if role == "crossover" else line[:1]]
        return (
            of_genotypes(sample.encoding, parents, "parent"),
            of_genotypes(sample.encoding, outcome.genes[rows], "child"),
        )
    rows = np.flatnonzero(outcome[Column.ROUND] == outcome[Column.ROUND][row])
    if role == "extinction":
        return of_inputs(rig), (("size", numbers_text(outcome.score[rows])),)
    if role == "rescaling":
        return of_inputs(rig), (("copies after", numbers_text(outcome.copies[rows])),)
    names = (*sample.row_names, "unknown")
    kept = [names[origin] for origin in outcome[Column.ORIGIN][rows]]
    if role == "replacement":
        kept = [f"{count}×{name}" for name, count in zip(kept, outcome.copies[rows], strict=True)]
    return of_inputs(rig), (("chosen", shortened(" ".join(kept))),)


def of_trial(rig: Rig, outcome: Outcome, row: int) -> Example:
    went_in, came_out = inputs_and_outputs(rig, outcome, row)
    return went_in + came_out
