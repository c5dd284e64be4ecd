"""The small example that comes with a failed check."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from engine.bench.checks.findings import Check, Example, Finding
from engine.bench.harness import Harness
from engine.bench.rounds import LogField, Outcome
from engine.bench.sample import Sample
from engine.compiler.structs import IntMatrix, Ints
from engine.core.encoding import Encoding
from engine.plugins.components import Plugin
from engine.plugins.errors import PluginError
from engine.plugins.invocation import Invocation, capturing
from engine.simulation.state import Rows
from engine.support.errors import RunError

_EXAMPLE_CHARACTERS = 120
_LONG_DECIMAL = re.compile(r"(\.\d{4})\d+")


def shortened(text: str) -> str:
    return text if len(text) <= _EXAMPLE_CHARACTERS else f"{text[:_EXAMPLE_CHARACTERS]}…"


def genotype_text(encoding: Encoding, words: Ints) -> str:
    if encoding.is_continuous:  # exact digits would leave room for only a few genes
        return shortened(" ".join(encoding.gene_texts(words, 4)))
    return shortened(encoding.text(words))


def values_text(values: Iterable[str | float]) -> str:
    return shortened(" ".join(it if isinstance(it, str) else f"{it + 0.0:.10g}" for it in values))


def _fitness_text(sample: Sample, rows: Rows) -> str:
    return values_text(rows.score if sample.goal == "max" else -rows.score)


def of_inputs(harness: Harness) -> Example:
    """What the operator was given."""
    sample, rows = harness.sample, harness.population
    if harness.role.varies:
        return of_genotypes(sample.encoding, rows.genes, "parent")
    example = [
        ("goal", sample.goal),
        ("fitness", _fitness_text(sample, rows)),
        ("copies", values_text(rows.copies)),
    ]
    if len(sample.children):
        example += [
            ("children's fitness", _fitness_text(sample, sample.children)),
            ("children's copies", values_text(sample.children.copies)),
        ]
    return tuple(example)


def of_genotypes(encoding: Encoding, genes: IntMatrix, label: str) -> Example:
    return tuple((label, genotype_text(encoding, row)) for row in genes)


def inputs_and_outputs(harness: Harness, outcome: Outcome, row: int) -> tuple[Example, Example]:
    """What went into the trial that gave a row of the outcome, and what came out of it."""
    sample, role = harness.sample, harness.role
    if role.result:
        one_round = outcome.where(outcome[LogField.ROUND] == outcome[LogField.ROUND][row])
        label, values = role.result(one_round, sample)
        return of_inputs(harness), ((label, values_text(values)),)
    trial = outcome.where(outcome[LogField.TRIAL] == outcome[LogField.TRIAL][row])
    parents = trial.log[0, [LogField.ORIGIN, LogField.PARTNER]][: role.parents]
    return (
        of_genotypes(sample.encoding, sample.known.genes[parents], "parent"),
        of_genotypes(sample.encoding, trial.genes, "child"),
    )


def of_trial(harness: Harness, outcome: Outcome, row: int) -> Example:
    went_in, came_out = inputs_and_outputs(harness, outcome, row)
    return went_in + came_out


def call_of(harness: Harness, outcome: Outcome, row: int) -> Invocation | None:
    """The call of a plug-in that gave a row of a new harness's first outcome."""
    if not isinstance(harness.subject.component, Plugin):
        return None
    rounds = int(outcome[LogField.ROUND][row]) + 1
    with capturing() as calls, suppress(RunError):
        harness.anew().apply(rounds)
    place = row // harness.role.parents if harness.role.varies else rounds - 1
    return calls[min(place, len(calls) - 1)] if calls else None


def with_trial(finding: Finding, harness: Harness, outcome: Outcome, row: int) -> Finding:
    """The finding, with the trial that gave a row as its example."""
    example = of_trial(harness, outcome, row)
    return replace(finding, example=example).shown_by(call_of(harness, outcome, row))


def finding_of(error: RunError, given: Example) -> Finding:
    """Report an error of a user's function. `given` is the example if it names no genomes."""
    invocation = getattr(error, "invocation", None)
    if not isinstance(error, PluginError):
        return Check.RUNS.failed(str(error), given).shown_by(invocation)
    failure = error.failure
    place = f"{failure.source.path.name}, line {failure.line}"
    # The line that hands back a wrong result is seldom the one that made it wrong.
    quoted = f"{place}: {failure.source.line(failure.line).strip()}" * failure.raised
    message = "\n".join(filter(None, (failure.summary, quoted, failure.hint)))
    example = tuple(
        (label, shortened(_LONG_DECIMAL.sub(r"\1", text))) for label, text in failure.values.items()
    )
    check = Check.RUNS if failure.raised else Check.VALID
    return check.failed(message, example or given).shown_by(invocation)
