"""Whether an operator runs, and gives valid results, on genomes of every length."""

from dataclasses import replace

import numpy as np

from engine.bench.checks import examples
from engine.bench.checks.findings import Check, Finding
from engine.bench.checks.probe import Probe
from engine.bench.harness import Harness
from engine.bench.rounds import LogField, Outcome
from engine.bench.watchdog import EndlessLoop
from engine.simulation.state import Rows
from engine.support.errors import RunError

SMALL_LENGTHS = (1, 2, 3, 4)
ORDINARY_LENGTHS = (8, 33, 64, 70)
"""The first gives short examples; the others are odd, fill a word of bits, and spill from one."""
_ROUNDS = 12

Flaw = tuple[int, str]
"""A row of an outcome, and what is wrong with it."""


def check_validity(probe: Probe) -> list[Finding]:
    ordinary = ORDINARY_LENGTHS if probe.role.varies else ORDINARY_LENGTHS[::3]
    faults = {length: fault for length in ordinary if (fault := _first_fault(probe, length))}
    findings = {check: check.passed() for check in (Check.RUNS, Check.VALID, Check.UNTOUCHED)}
    # A crash at only the shortest of these lengths counts as a failure at small lengths.
    only_short = set(faults) == {ordinary[0]} and faults[ordinary[0]].check is Check.RUNS
    general = [] if only_short else list(faults.values())
    findings |= {fault.check: fault for fault in reversed(general)}
    if general:
        small = Check.SMALL.skipped("It fails at ordinary lengths too.")
        if findings[Check.RUNS].failed and not findings[Check.VALID].failed:
            findings[Check.VALID] = Check.VALID.skipped("It must run first.")
    else:
        small = _small_lengths(probe, next(iter(faults.values()), None))
    if probe.role.takes_children:  # it may use up the parents
        del findings[Check.UNTOUCHED]
    runs, valid, *untouched = findings.values()
    return [runs, valid, small, *untouched]


def _small_lengths(probe: Probe, longer_fault: Finding | None) -> Finding:
    lengths = SMALL_LENGTHS if probe.role.varies else SMALL_LENGTHS[:2]
    fault = next(filter(None, (_first_fault(probe, length) for length in lengths)), longer_fault)
    return replace(fault, check=Check.SMALL) if fault else Check.SMALL.passed()


def _first_fault(probe: Probe, length: int) -> Finding | None:
    probes = (probe.eager, probe) if probe.owns_probability else (probe.eager,)
    for number, sample in enumerate(probe.samples(length)):
        for each in probes:
            harness = each.harness(sample, number)
            try:
                fault = _breach(harness, harness.apply(_ROUNDS))
            except RunError as error:
                fault = examples.finding_of(error, examples.of_inputs(harness))
                if isinstance(error, EndlessLoop) and length not in SMALL_LENGTHS:
                    raise GaveUp(fault) from None
            if fault and probe.role.varies:
                return replace(fault, message=f"At length {length}: {fault.message}")
            if fault:
                return fault
    return None


class GaveUp(Exception):
    """Further checks would only wait for the same endless loop."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding


def _breach(harness: Harness, outcome: Outcome) -> Finding | None:
    role, now = harness.role, replace(Rows.of(harness.run.population), columns={})
    if role.changes_copies:
        now = replace(now, copies=harness.population.copies)
    if not role.takes_children and now != harness.population:
        after = examples.of_genotypes(harness.sample.encoding, now.genes, "afterwards")
        return Check.UNTOUCHED.failed(
            "It changed the population itself.", examples.of_inputs(harness) + after
        )
    counts = np.bincount(outcome[LogField.ROUND], minlength=_ROUNDS)
    fewest, most = role.rows(harness.run)
    if counts.min() < fewest or counts.max() > most:
        count = counts.min() if counts.min() < fewest else counts.max()
        wanted = f"{fewest} to {most}" if fewest < most else str(most)
        return Check.VALID.failed(
            f"It gave {count} valid rows in place of {wanted}.", examples.of_inputs(harness)
        )
    if flaw := _flaw(harness, outcome):
        return Check.VALID.failed(flaw[1], examples.of_trial(harness, outcome, flaw[0]))
    return None


def _flaw(harness: Harness, outcome: Outcome) -> Flaw | None:
    encoding = harness.sample.encoding
    if harness.role.varies and not (valid := encoding.are_valid(outcome.genes)).all():
        row = int(valid.argmin())
        flaw = encoding.flaw(encoding.unpack(outcome.genes[row])) or "a spare bit is set"
        return row, f"A child is no genotype: {flaw}."
    rules = harness.role.rules(outcome, harness.sample).items()
    return next(((int(kept.argmin()), breach) for breach, kept in rules if not kept.all()), None)
