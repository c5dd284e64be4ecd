"""Every check of an operator."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from engine.bench.checks import behaviour
from engine.bench.checks.examples import call_of, finding_of
from engine.bench.checks.findings import Check, Finding, Report, Verdict
from engine.bench.checks.hidden_state import Calls, check_state, variables_of
from engine.bench.checks.probe import EXAMPLE_LENGTH, Probe, fitting_encodings
from engine.bench.checks.rates import check_rate
from engine.bench.checks.validity import GaveUp, check_validity
from engine.bench.roles import BENCH_ROLES
from engine.bench.subject import Subject
from engine.bench.theory import has_formula
from engine.bench.watchdog import never
from engine.core.encoding import Encoding
from engine.plugins.components import Plugin
from engine.support.errors import InputError, RunError

_GRAVITY = (Verdict.PASSED, Verdict.SKIPPED, Verdict.WARNING, Verdict.FAILED)


def check_operator(
    subject: Subject,
    encodings: Sequence[Encoding] = (),
    seed: int = 0,
    cancelled: Callable[[], bool] = never,
) -> Report:
    """Try each kind of encoding that the operator takes, with the bounds of `encodings` if any.

    An operator that does not vary genes is tried on one kind.
    """
    fitting = fitting_encodings(subject.component, encodings)
    if not fitting:
        raise InputError(f"{subject.role} '{subject.name}' takes no encoding that the bench knows.")
    kinds = {encoding.name: encoding for encoding in reversed(fitting)}
    component = subject.component
    before = variables_of(component)
    gravest: dict[Check, Finding] = {}
    for encoding in kinds.values() if BENCH_ROLES[subject.role].varies else fitting[:1]:
        for finding in _findings(Probe(subject, encoding, seed, cancelled)):
            both = gravest.get(finding.check, finding), finding
            gravest[finding.check] = max(both, key=lambda each: _GRAVITY.index(each.verdict))
    if isinstance(component, Plugin) and not gravest[Check.RUNS].failed:
        gravest[Check.STATE] = check_state(component, before, Calls(encodings, cancelled, subject))
    return Report(component, tuple(gravest.values()))


def _findings(probe: Probe) -> list[Finding]:
    try:
        findings = {finding.check: finding for finding in check_validity(probe)}
    except GaveUp as stop:
        return [stop.finding]
    for check, function in _later_checks(probe).items():
        broken = findings[Check.RUNS].failed or findings[Check.VALID].failed
        if broken or (check is Check.RATE and findings[Check.CHANGES].failed):
            findings[check] = check.skipped("Mend the failure first.")
            continue
        try:
            findings[check] = function(probe.unfixed)
        except RunError as error:  # the fault is rare, or occurs only with short genomes
            fault = finding_of(error, ())
            if not findings[Check.SMALL].failed:
                findings[fault.check] = fault
            findings[check] = check.skipped("Mend the failure first.")
    return [_with_a_call(probe, finding) for finding in findings.values()]


def _with_a_call(probe: Probe, finding: Finding) -> Finding:
    """A wrong rate shows only over many calls, so any ordinary one serves to step through."""
    if finding.check is not Check.RATE or not finding.failed:
        return finding
    with suppress(RunError):
        harness = probe.eager.harness(next(probe.samples(EXAMPLE_LENGTH)))
        return finding.shown_by(call_of(harness, harness.apply(1), 0))
    return finding


def _later_checks(probe: Probe) -> dict[Check, Callable[[Probe], Finding]]:
    """The checks that apply to this operator, once it is known to run."""
    checks = (
        (Check.SEEDED, behaviour.check_seeded, True),
        (Check.CHANGES, behaviour.check_changes, probe.role.idle_message),
        (Check.RATE, check_rate, probe.role.has_probability),
        (Check.DIRECTION, behaviour.check_direction, probe.role.chosen),
        (Check.THEORY, behaviour.check_theory, has_formula(probe.subject)),
    )
    return {check: function for check, function, applies in checks if applies}
