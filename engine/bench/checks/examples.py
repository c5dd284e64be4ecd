"""The small example that comes with a failed check."""

import numpy as np

from engine.bench.checks.findings import Example
from engine.bench.harness import Harness, Outcome
from engine.bench.rounds import LogField
from engine.bench.sample import Sample
from engine.bench.subject import VARIATION_ROLES
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.encoding import Encoding
from engine.encodings.reals import Reals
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


def of_inputs(harness: Harness) -> Example:
    """What the operator was given."""
    sample, rows = harness.sample, harness.population
    if harness.subject.role in VARIATION_ROLES:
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


def inputs_and_outputs(harness: Harness, outcome: Outcome, row: int) -> tuple[Example, Example]:
    """What went into the trial that gave a row of the outcome, and what came out of it."""
    sample, role = harness.sample, harness.subject.role
    if role in VARIATION_ROLES:
        rows = np.flatnonzero(outcome[LogField.TRIAL] == outcome[LogField.TRIAL][row])
        line = outcome.log[rows[0], [LogField.ORIGIN, LogField.PARTNER]]
        parents = sample.known.genes[line if role == "crossover" else line[:1]]
        return (
            of_genotypes(sample.encoding, parents, "parent"),
            of_genotypes(sample.encoding, outcome.genes[rows], "child"),
        )
    rows = np.flatnonzero(outcome[LogField.ROUND] == outcome[LogField.ROUND][row])
    if role == "extinction":
        return of_inputs(harness), (("size", numbers_text(outcome.score[rows])),)
    if role == "rescaling":
        return of_inputs(harness), (("copies after", numbers_text(outcome.copies[rows])),)
    names = (*sample.row_names, "unknown")
    kept = [names[origin] for origin in outcome[LogField.ORIGIN][rows]]
    if role == "replacement":
        kept = [f"{count}×{name}" for name, count in zip(kept, outcome.copies[rows], strict=True)]
    return of_inputs(harness), (("chosen", shortened(" ".join(kept))),)


def of_trial(harness: Harness, outcome: Outcome, row: int) -> Example:
    went_in, came_out = inputs_and_outputs(harness, outcome, row)
    return went_in + came_out
