"""Every check of an operator."""

from collections.abc import Callable, Sequence

from engine.bench.checks import behaviour
from engine.bench.checks.errors import finding_of
from engine.bench.checks.findings import Check, Finding, Report, Verdict
from engine.bench.checks.hidden_state import Calls, check_state, variables_of
from engine.bench.checks.probe import Probe, fitting_encodings
from engine.bench.checks.rates import check_rate
from engine.bench.checks.validity import GaveUp, check_validity
from engine.bench.subject import VARIATION_ROLES, Subject
from engine.bench.watchdog import never
from engine.core.encoding import Encoding
from engine.plugins.components import Plugin
from engine.support.errors import InputError, RunError

_LATER_CHECKS: dict[Check, tuple[Callable[[Probe], Finding | None], tuple[str, ...]]] = {
    Check.SEEDED: (behaviour.check_seeded, ()),
    Check.CHANGES: (
        behaviour.check_changes,
        (*VARIATION_ROLES, "replacement", "rescaling", "extinction"),
    ),
    Check.RATE: (check_rate, VARIATION_ROLES),
    Check.DIRECTION: (behaviour.check_direction, ("selection", "replacement")),
    Check.THEORY: (behaviour.check_theory, ("selection",)),
}
"""Those that need an operator that runs, each with the roles that it is limited to."""
_GRAVITY = (Verdict.PASSED, Verdict.SKIPPED, Verdict.WARNING, Verdict.FAILED)


def check_operator(
    subject: Subject,
    encodings: Sequence[Encoding] = (),
    seed: int = 0,
    cancelled: Callable[[], bool] = never,
) -> Report:
    """Tries each kind of encoding that the operator takes; `encodings` may give bounds for reals.

    An operator that does not vary genes is tried on one kind.
    """
    fitting = fitting_encodings(subject.component, encodings)
    if not fitting:
        raise InputError(f"{subject.role} '{subject.name}' takes no encoding that the bench knows.")
    kinds = {encoding.name: encoding for encoding in reversed(fitting)}
    component = subject.component
    before = variables_of(component) if isinstance(component, Plugin) else {}
    gravest: dict[Check, Finding] = {}
    for encoding in kinds.values() if subject.role in VARIATION_ROLES else fitting[:1]:
        for finding in _findings(Probe(subject, encoding, seed, cancelled)):
            rivals = gravest.get(finding.check, finding), finding
            gravest[finding.check] = max(rivals, key=lambda each: _GRAVITY.index(each.verdict))
    if isinstance(component, Plugin) and not gravest[Check.RUNS].failed:
        gravest[Check.STATE] = check_state(component, before, Calls(encodings, cancelled, subject))
    return Report(component, tuple(gravest.values()))


def _findings(probe: Probe) -> list[Finding]:
    try:
        findings = {finding.check: finding for finding in check_validity(probe)}
    except GaveUp as stop:
        return [stop.finding]
    for check, (function, roles) in _LATER_CHECKS.items():
        if roles and probe.subject.role not in roles:
            continue
        broken = findings[Check.RUNS].failed or findings[Check.VALID].failed
        if broken or (check is Check.RATE and findings[Check.CHANGES].failed):
            if check is not Check.THEORY:
                findings[check] = check.skipped("Mend the failure above first.")
            continue
        try:
            if finding := function(probe):
                findings[check] = finding
        except RunError as error:  # a fault too rare for the first checks, or one of short genomes
            fault = finding_of(error, ())
            if not findings[Check.SMALL].failed:
                findings[fault.check] = fault
            findings[check] = check.skipped("Mend the failure above first.")
    return list(findings.values())
