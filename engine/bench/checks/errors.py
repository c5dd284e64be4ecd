"""An error of a user's function, as a finding."""

from engine.bench.checks.findings import Check, Example, Finding
from engine.core.errors import RunError


def finding_of(error: RunError, given: Example) -> Finding:
    return Check.RUNS.failed(str(error), given)
