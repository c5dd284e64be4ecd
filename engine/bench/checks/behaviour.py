"""Whether an operator is seeded, does anything at all, and favours the rows that it should."""

from itertools import islice

import numpy as np

from engine.bench.checks import examples
from engine.bench.checks.chance import could_be
from engine.bench.checks.findings import Check, Finding
from engine.bench.checks.probe import EXAMPLE_LENGTH, Probe
from engine.bench.differences import novel
from engine.bench.harness import Harness, Outcome
from engine.bench.rounds import LogField
from engine.bench.sample import Sample, unscored
from engine.bench.tallies.shares import intensity
from engine.bench.theory import expected_shares
from engine.plugins.state import global_generators

LONG = 100
_ROUNDS = 200
_SIGNIFICANT_INTENSITY = 0.25
"""Over the 2,400 picks or 200 rounds of a check, chance gives a few hundredths."""

STRAY_RANDOMNESS = (
    "Draw from `rng`, not from `random`, `np.random` or a generator of your own, and keep nothing "
    "between calls. Otherwise a run cannot be repeated or rewound."
)


def check_seeded(probe: Probe) -> Finding:
    before, rounds = global_generators(), _ROUNDS // 4 if probe.varies else _ROUNDS
    for length in (EXAMPLE_LENGTH, LONG):
        sample = probe.ordinary_sample(length)
        harness, again = probe.eager.harness(sample), probe.eager.harness(sample)
        first, second = harness.apply(rounds), again.apply(rounds)
        if first.rows != second.rows:
            row = _first_difference(first, second)
            went_in, came_out = examples.inputs_and_outputs(harness, first, row)
            repeated = tuple(
                (f"{x}, again", text)
                for x, text in examples.inputs_and_outputs(again, second, row)[1]
            )
            message = f"The same seed gave two different results. {STRAY_RANDOMNESS}"
            return Check.SEEDED.failed(message, went_in + came_out + repeated)
        if global_generators() != before:
            message = f"It uses the shared state of `random` or `np.random`. {STRAY_RANDOMNESS}"
            return Check.SEEDED.failed(message, examples.of_trial(harness, first, 0))
    if first.rows == probe.eager.harness(sample, 1).apply(rounds).rows:
        return Check.SEEDED.passed("It gives the same result under another seed too.")
    return Check.SEEDED.passed()


def _first_difference(first: Outcome, second: Outcome) -> int:
    both = slice(min(len(first.rows), len(second.rows)))
    differs = (first.genes[both] != second.genes[both]).any(axis=1)
    differs |= first.copies[both] != second.copies[both]
    differs |= np.nan_to_num(first.score[both]) != np.nan_to_num(second.score[both])
    return int(differs.argmax())


def pair_sample(probe: Probe, length: int, purpose: int = 0) -> Sample:
    """Two parents that differ everywhere."""
    encoding = probe.encoding.resized(length)
    genes = encoding.unlike_pair(probe.rng(1000 + purpose))
    copies = [4 if probe.subject.counts_clones else 1] * 2
    return Sample(encoding, unscored(genes, copies), unscored(genes[:0]))


def check_changes(probe: Probe) -> Finding:
    role = probe.subject.role
    if role == "crossover":
        return _crosses(probe.eager)
    samples = [*probe.samples(EXAMPLE_LENGTH), *probe.samples(LONG)]
    for sample in samples:
        harness = probe.eager.harness(sample)
        if _acts(harness, harness.apply(_ROUNDS)):
            return Check.CHANGES.passed()
    harness = probe.eager.harness(samples[0])
    example = examples.of_trial(harness, harness.apply(1), 0)
    if role == "extinction":
        message = f"It never struck in {_ROUNDS} generations of a population that stood still."
        return Check.CHANGES.warned(message, example)
    message = {
        "mutation": "Every child was equal to its parent. Does it change the array it returns?",
        "replacement": "No child ever survived, not even one fitter than every parent.",
        "rescaling": "The copies always stayed as they were.",
    }[role]
    return Check.CHANGES.failed(message, example)


def _acts(harness: Harness, outcome: Outcome) -> bool:
    origin, known = outcome[LogField.ORIGIN], harness.sample.known
    if harness.subject.role == "mutation":
        return bool(novel(outcome, known.genes).any())
    if harness.subject.role == "replacement":
        return bool((origin >= len(harness.sample.parents)).any())
    if harness.subject.role == "rescaling":
        return bool((outcome.copies != known.copies[origin]).any())
    return bool((outcome.score > 0).any())


def _crosses(probe: Probe) -> Finding:
    new = np.zeros(2, bool)
    for purpose, length in enumerate((LONG, LONG, 33, EXAMPLE_LENGTH)):
        harness = probe.harness(pair_sample(probe, length, purpose), purpose)
        outcome = harness.apply(_ROUNDS)
        flags = novel(outcome, harness.sample.known.genes)
        new |= flags.reshape(-1, 2).any(axis=0)
        if new.all():
            return Check.CHANGES.passed()
    example = examples.of_trial(harness, outcome, int(flags.argmax()))
    if not new.any():
        message = "It never crosses: each child was a copy of one parent, in every mating."
        return Check.CHANGES.failed(message, example)
    return Check.CHANGES.warned(
        f"The {'second' if new[0] else 'first'} child is always a copy of a parent. Slices of a "
        "numpy array are views, so `a[i:], b[i:] = b[i:], a[i:]` needs `.copy()`.",
        example,
    )


def check_direction(probe: Probe) -> Finding:
    """The first samples have different fitness values: maximised, minimised, negative, mixed."""
    for drawn in islice(probe.samples(LONG), 4):
        # Children as fit as their parents, so that preferring either side gains nothing.
        sample = drawn.scored(np.resize(drawn.parents.score, len(drawn.known)))
        harness = probe.harness(sample)
        outcome = harness.apply(_ROUNDS)
        kept = harness.copies_out(outcome)
        gain = intensity(sample.known, kept / kept.sum())
        # Treating every row alike, whatever its copies, is blind too.
        blind = intensity(sample.known, np.full(len(kept), 1 / len(kept)))
        if gain < min(0, blind) - _SIGNIFICANT_INTENSITY:
            return Check.DIRECTION.warned(
                f"The mean fitness gets worse by {-gain:.2f} standard deviations.",
                examples.of_trial(harness, outcome, 0),
            )
    return Check.DIRECTION.passed()


def check_theory(probe: Probe) -> Finding | None:
    for number, sample in enumerate(probe.samples(LONG)):
        expected = expected_shares(probe.subject, sample)
        if expected is None:
            return None
        harness = probe.harness(sample, number)
        picks = harness.copies_out(harness.apply(20 * _ROUNDS))
        shares, total = picks / picks.sum(), picks.sum()
        pairs = zip(shares, expected, strict=True)
        if not all(could_be(seen, total, due - 1e-6, due + 1e-6) for seen, due in pairs):
            lines = (
                ("expected", examples.numbers_text(expected.round(3))),
                ("observed", examples.numbers_text(shares.round(3))),
            )
            message = f"The rows' shares of {total:,.0f} picks differ from the formula's."
            return Check.THEORY.failed(message, examples.of_inputs(harness) + lines)
    return Check.THEORY.passed()
