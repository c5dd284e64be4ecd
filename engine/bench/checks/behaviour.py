"""Whether an operator is seeded, does anything at all, and favours the rows that it should."""

from functools import partial
from itertools import islice

import numpy as np

from engine.bench.checks import examples
from engine.bench.checks.chance import could_be
from engine.bench.checks.findings import Check, Finding
from engine.bench.checks.probe import EXAMPLE_LENGTH, Probe
from engine.bench.checks.shrinking import shrunk
from engine.bench.rounds import Outcome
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
    rounds = _ROUNDS // 4 if probe.role.varies else _ROUNDS
    attempt = partial(_unseeded, probe.eager, rounds)
    for length in (EXAMPLE_LENGTH, LONG):
        sample = next(probe.samples(length))
        if fault := attempt(sample):
            return shrunk(sample, fault, attempt, probe.samples if probe.role.varies else None)[1]
    first, other = (probe.eager.harness(sample, seed).apply(rounds) for seed in range(2))
    if first == other:
        return Check.SEEDED.passed("It gives the same result under another seed too.")
    return Check.SEEDED.passed()


def _unseeded(probe: Probe, rounds: int, sample: Sample) -> Finding | None:
    before, harness, again = global_generators(), probe.harness(sample), probe.harness(sample)
    first, second = harness.apply(rounds), again.apply(rounds)
    if first != second:
        row = _first_difference(first, second)
        went_in, came_out = examples.inputs_and_outputs(harness, first, row)
        repeated = tuple(
            (f"{x}, again", text) for x, text in examples.inputs_and_outputs(again, second, row)[1]
        )
        message = f"The same seed gave two different results. {STRAY_RANDOMNESS}"
        fault = Check.SEEDED.failed(message, went_in + came_out + repeated)
        return fault.shown_by(examples.call_of(harness, first, row))
    if global_generators() != before:
        message = f"It uses the shared state of `random` or `np.random`. {STRAY_RANDOMNESS}"
        return examples.with_trial(Check.SEEDED.failed(message), harness, first, 0)
    return None


def _first_difference(first: Outcome, second: Outcome) -> int:
    both = slice(min(len(first), len(second)))
    differs = (first.genes[both] != second.genes[both]).any(axis=1)
    differs |= first.copies[both] != second.copies[both]
    differs |= np.nan_to_num(first.score[both]) != np.nan_to_num(second.score[both])
    return int(differs.argmax())


def check_changes(probe: Probe) -> Finding:
    role = probe.role
    if role.parents == 2:
        return _crosses(probe.eager)
    samples = [*probe.samples(EXAMPLE_LENGTH), *probe.samples(LONG)]
    for sample in samples:
        if role.acts and role.acts(probe.eager.harness(sample).apply(_ROUNDS), sample).any():
            return Check.CHANGES.passed()
    harness = probe.eager.harness(samples[0])
    verdict = Check.CHANGES.warned if role.may_be_idle else Check.CHANGES.failed
    return examples.with_trial(verdict(role.idle_message), harness, harness.apply(1), 0)


def _crosses(probe: Probe) -> Finding:
    """Both children must sometimes be new, given parents that differ everywhere."""
    new, copies = np.zeros(2, bool), [4 if probe.subject.counts_clones else 1] * 2
    for purpose, length in enumerate((LONG, LONG, 33, EXAMPLE_LENGTH)):
        encoding = probe.encoding.resized(length)
        pair = encoding.unlike_pair(probe.rng(1000 + purpose))
        sample = Sample(encoding, unscored(pair, copies), unscored(pair[:0]))
        harness = probe.harness(sample, purpose)
        outcome = harness.apply(_ROUNDS)
        new |= outcome.novel(sample.known.genes).reshape(-1, 2).any(axis=0)
        if new.all():
            return Check.CHANGES.passed()
    if not new.any():
        return examples.with_trial(
            Check.CHANGES.failed(probe.role.idle_message), harness, outcome, 0
        )
    attempt = partial(_one_sided, probe)
    # The fault may have shown on an earlier sample, so this one need not repeat it.
    fault = attempt(sample) or Check.CHANGES.warned(_one_sided_message(bool(new[0])))
    return shrunk(sample, fault, attempt, lambda _: ())[1]


def _one_sided(probe: Probe, sample: Sample) -> Finding | None:
    """The warning for a crossover of which just one child is ever new."""
    outcome = (harness := probe.harness(sample)).apply(_ROUNDS)
    flags = outcome.novel(sample.known.genes)
    first, second = bool(flags[::2].any()), bool(flags[1::2].any())
    if first == second:
        return None
    warning = Check.CHANGES.warned(_one_sided_message(first))
    return examples.with_trial(warning, harness, outcome, int(flags.argmax()))


def _one_sided_message(first_is_new: bool) -> str:
    return (
        f"The {'second' if first_is_new else 'first'} child is always a copy of a parent. A slice "
        "of a numpy array is a view, which changes with the array. To swap two slices, first "
        "take a `.copy()` of one."
    )


def check_direction(probe: Probe) -> Finding:
    """The first samples have different fitness values: maximised, minimised, negative, mixed."""
    for drawn in islice(probe.samples(LONG), 4):
        # The children are as fit as their parents, so preferring either side gains nothing.
        sample = drawn.scored(np.resize(drawn.parents.score, len(drawn.known)))
        harness = probe.harness(sample)
        outcome = harness.apply(_ROUNDS)
        kept = harness.copies_out(outcome)
        gain = intensity(sample.known, kept / kept.sum())
        # Treating every row alike, whatever its copies, is blind too.
        blind = intensity(sample.known, np.full(len(kept), 1 / len(kept)))
        if gain < min(0, blind) - _SIGNIFICANT_INTENSITY:
            message = f"The mean fitness gets worse by {-gain:.2f} standard deviations."
            return examples.with_trial(Check.DIRECTION.warned(message), harness, outcome, 0)
    return Check.DIRECTION.passed()


def check_theory(probe: Probe) -> Finding:
    for number, sample in enumerate(probe.samples(LONG)):
        expected = expected_shares(probe.subject, sample)
        assert expected is not None
        harness = probe.harness(sample, number)
        picks = harness.copies_out(harness.apply(20 * _ROUNDS))
        shares, total = picks / picks.sum(), picks.sum()
        pairs = zip(shares, expected, strict=True)
        if not all(could_be(seen, total, due - 1e-6, due + 1e-6) for seen, due in pairs):
            lines = (
                ("expected", examples.values_text(expected.round(3))),
                ("observed", examples.values_text(shares.round(3))),
            )
            message = f"The rows' shares of {total:,.0f} picks differ from the formula's."
            return Check.THEORY.failed(message, examples.of_inputs(harness) + lines)
    return Check.THEORY.passed()
