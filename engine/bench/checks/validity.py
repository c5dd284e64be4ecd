"""Whether an operator runs, and gives valid results, on genomes of every length."""

from dataclasses import dataclass, replace

import numpy as np

from engine.bench.checks import examples
from engine.bench.checks.findings import Check, Finding
from engine.bench.checks.probe import Probe
from engine.bench.checks.shrinking import shrunk
from engine.bench.harness import Harness
from engine.bench.rounds import LogField, Outcome
from engine.bench.sample import Sample
from engine.bench.watchdog import EndlessLoop
from engine.simulation.state import Rows
from engine.support.errors import RunError

SMALL_LENGTHS = (1, 2, 3, 4)
ORDINARY_LENGTHS = (8, 33, 64, 70)
"""The first gives short examples; the others are odd, fill a word of bits, and spill from one."""
_ROUNDS = 12
_SHRINKING_ROUNDS = 60

Flaw = tuple[int, str]
"""A row of an outcome, and what is wrong with it."""


@dataclass(frozen=True)
class _Case:
    """A sample on which an operator failed."""

    probe: Probe
    sample: Sample
    seed: int
    fault: Finding
    is_endless: bool = False


def check_validity(probe: Probe) -> list[Finding]:
    ordinary = ORDINARY_LENGTHS if probe.role.varies else ORDINARY_LENGTHS[::3]
    cases = {length: case for length in ordinary if (case := _first_case(probe, length))}
    findings = {check: check.passed() for check in (Check.RUNS, Check.VALID, Check.UNTOUCHED)}
    # A crash at only the shortest of these lengths counts as a failure at small lengths.
    only_short = set(cases) == {ordinary[0]} and cases[ordinary[0]].fault.check is Check.RUNS
    general = {} if only_short else {case.fault.check: case for case in reversed(cases.values())}
    findings |= {check: _smallest(case) for check, case in general.items()}
    if general:
        small = Check.SMALL.skipped("It fails at ordinary lengths too.")
        if findings[Check.RUNS].failed and not findings[Check.VALID].failed:
            findings[Check.VALID] = Check.VALID.skipped("It must run first.")
    else:
        small = _small_lengths(probe, next(iter(cases.values()), None))
    if probe.role.takes_children:  # it may use up the parents
        del findings[Check.UNTOUCHED]
    runs, valid, *untouched = findings.values()
    return [runs, valid, small, *untouched]


def _small_lengths(probe: Probe, longer: _Case | None) -> Finding:
    lengths = SMALL_LENGTHS if probe.role.varies else SMALL_LENGTHS[:2]
    case = next(filter(None, (_first_case(probe, length) for length in lengths)), longer)
    return replace(_smallest(case), check=Check.SMALL) if case else Check.SMALL.passed()


def _first_case(probe: Probe, length: int) -> _Case | None:
    probes = (probe.eager, probe) if probe.owns_probability else (probe.eager,)
    for number, sample in enumerate(probe.samples(length)):
        for each in probes:
            if case := _try(each, sample, number):
                if case.is_endless and length not in SMALL_LENGTHS:
                    raise GaveUp(case.fault)
                return case
    return None


def _try(probe: Probe, sample: Sample, seed: int, is_shrinking: bool = False) -> _Case | None:
    harness, rounds = probe.harness(sample, seed), _ROUNDS
    if is_shrinking:
        # A smaller sample makes fewer calls in a round, and may meet an endless loop of its own.
        rounds, harness.patience = _SHRINKING_ROUNDS, harness.patience / 10
    try:
        fault = _breach(harness, harness.apply(rounds), rounds)
    except RunError as error:
        fault = examples.finding_of(error, examples.of_inputs(harness))
        return _Case(probe, sample, seed, fault, isinstance(error, EndlessLoop))
    return _Case(probe, sample, seed, fault) if fault else None


def _smallest(case: _Case) -> Finding:
    """Each try of an endless loop would take seconds, so such a case stays as it is."""
    probe, sample, fault = case.probe, case.sample, case.fault

    def attempt(smaller: Sample) -> Finding | None:
        found = _try(probe, smaller, case.seed, is_shrinking=True)
        return found.fault if found else None

    if not case.is_endless:
        sample, fault = shrunk(sample, fault, attempt, probe.samples if probe.role.varies else None)
    if not probe.role.varies:
        return fault
    found, least = case.sample.encoding.length, sample.encoding.length
    lengths = f"At length {found}" + f", and shrunk to length {least}" * (least < found)
    return replace(fault, message=f"{lengths}: {fault.message}")


class GaveUp(Exception):
    """Further checks would only wait for the same endless loop."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


def _breach(harness: Harness, outcome: Outcome, rounds: int) -> Finding | None:
    role, now = harness.role, replace(Rows.of(harness.run.population), columns={})
    if role.changes_copies:
        now = replace(now, copies=harness.population.copies)
    if not role.takes_children and now != harness.population:
        after = examples.of_genotypes(harness.sample.encoding, now.genes, "afterwards")
        return Check.UNTOUCHED.failed(
            "It changed the population itself.", examples.of_inputs(harness) + after
        )
    counts = np.bincount(outcome[LogField.ROUND], minlength=rounds)
    fewest, most = role.rows(harness.run)
    if counts.min() < fewest or counts.max() > most:
        count = counts.min() if counts.min() < fewest else counts.max()
        wanted = f"{fewest} to {most}" if fewest < most else str(most)
        return Check.VALID.failed(
            f"It gave {count} valid rows in place of {wanted}.", examples.of_inputs(harness)
        )
    if flaw := _flaw(harness, outcome):
        return examples.with_trial(Check.VALID.failed(flaw[1]), harness, outcome, flaw[0])
    return None


def _flaw(harness: Harness, outcome: Outcome) -> Flaw | None:
    encoding = harness.sample.encoding
    if harness.role.varies and not (valid := encoding.are_valid(outcome.genes)).all():
        row = int(valid.argmin())
        flaw = encoding.flaw(encoding.unpack(outcome.genes[row])) or "a spare bit is set"
        return row, f"A child is no genotype: {flaw}."
    rules = harness.role.rules(outcome, harness.sample).items()
    return next(((int(kept.argmin()), breach) for breach, kept in rules if not kept.all()), None)
