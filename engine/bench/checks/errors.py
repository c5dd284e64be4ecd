"""An error of a user's function, as a finding."""

import re

from engine.bench.checks.examples import shortened
from engine.bench.checks.findings import Check, Example, Finding
from engine.plugins.errors import PluginError
from engine.support.errors import RunError

_LONG_DECIMAL = re.compile(r"(\.\d{4})\d+")


def finding_of(error: RunError, given: Example) -> Finding:
    """`given` is the example for an error that names no genomes of its own."""
    if not isinstance(error, PluginError):
        return Check.RUNS.failed(str(error), given)
    failure = error.failure
    place = f"{failure.source.path.name}, line {failure.line}"
    message = f"{failure.summary}\n{place}: {failure.source.line(failure.line).strip()}"
    example = tuple(
        (label, shortened(_LONG_DECIMAL.sub(r"\1", text)))
        for label, text in failure.genomes.items()
    )
    return (Check.RUNS if failure.raised else Check.VALID).failed(message, example or given)
