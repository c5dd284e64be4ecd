"""What the checks report."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum
from textwrap import wrap
from typing import Any

from engine.core.registry import Component
from engine.plugins.invocation import Invocation

Example = tuple[tuple[str, str], ...]
"""The lines of an example, each as a label and a text."""
Steps = Mapping[Any, list[str]]
"""For the `invocation` of some findings, its steps as lines of text."""


class Verdict(StrEnum):
    PASSED = "passed"
    WARNING = "warning"
    """It is probably a mistake, though a correct operator might do it."""
    FAILED = "failed"
    SKIPPED = "skipped"


class Check(Enum):
    RUNS = "Runs without an error"
    VALID = "Gives valid results"
    SMALL = "Works at small lengths"
    UNTOUCHED = "Leaves the parents untouched"
    SEEDED = "Takes its randomness from rng"
    STATE = "Keeps nothing between calls"
    LOADING = "Is the same each time it is loaded"
    CHANGES = "Changes something"
    RATE = "Keeps its declared probability"
    DIRECTION = "Does not favour the worse"
    THEORY = "Chooses rows as theory expects"
    REPEATABLE = "Gives a genotype one fitness"
    OPTIMUM = "Never beats its optimum"
    VARIES = "Tells genotypes apart"

    def passed(self, message: str = "") -> "Finding":
        return Finding(self, Verdict.PASSED, message)

    def skipped(self, message: str) -> "Finding":
        return Finding(self, Verdict.SKIPPED, message)

    def warned(self, message: str, example: Example = ()) -> "Finding":
        return Finding(self, Verdict.WARNING, message, example)

    def failed(self, message: str, example: Example = ()) -> "Finding":
        return Finding(self, Verdict.FAILED, message, example)


_FAULTS = {
    Check.RUNS: "Does not run to its end",
    Check.VALID: "Gives an invalid result",
    Check.SMALL: "Fails at small lengths",
    Check.UNTOUCHED: "Changes the parents",
    Check.SEEDED: "Has randomness that is not from rng",
    Check.STATE: "Keeps something between calls",
    Check.LOADING: "Differs each time it is loaded",
    Check.CHANGES: "Changes too little",
    Check.RATE: "Does not keep its declared probability",
    Check.DIRECTION: "Favours the worse",
    Check.THEORY: "Chooses rows otherwise than theory expects",
    Check.REPEATABLE: "Gives a genotype more than one fitness",
    Check.OPTIMUM: "Beats its declared optimum",
    Check.VARIES: "Does not tell genotypes apart",
}


@dataclass(frozen=True)
class Finding:
    check: Check
    verdict: Verdict
    message: str = ""
    example: Example = ()
    invocation: Invocation | None = field(default=None, compare=False)
    """A call of the plug-in that shows the fault, and can be stepped through."""

    def shown_by(self, invocation: Invocation | None) -> "Finding":
        return replace(self, invocation=invocation)

    @property
    def failed(self) -> bool:
        return self.verdict is Verdict.FAILED

    @property
    def is_fault(self) -> bool:
        return self.verdict in (Verdict.FAILED, Verdict.WARNING)

    @property
    def headline(self) -> str:
        """What is wrong, or else the name of the check."""
        return _FAULTS.get(self.check, self.check.value) if self.is_fault else self.check.value


@dataclass(frozen=True)
class Report:
    component: Component
    findings: tuple[Finding, ...]

    def __getitem__(self, check: Check) -> Finding:
        return {finding.check: finding for finding in self.findings}[check]

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.failed]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict is Verdict.WARNING]

    def text(self, steps: Steps | None = None) -> str:
        lines = [f"{self.component.role} {self.component.name}"]
        for finding in self.findings:
            verdict = finding.verdict.upper() if finding.failed else finding.verdict
            lines.append(f"  {verdict:<8} {finding.check.value}")
            details = [part for line in finding.message.splitlines() for part in wrap(line, 86)]
            width = max((len(label) for label, _ in finding.example), default=0)
            details += [f"  {label:<{width}}  {text}" for label, text in finding.example]
            if stepped := (steps or {}).get(finding.invocation):
                details += ["", "Line by line:", *stepped, ""]
            lines += [f"{'':13}{detail}".rstrip() for detail in details]
        return "\n".join(lines)

    def plain(self, steps: Steps | None = None) -> dict[str, Any]:
        """The report as it appears in JSON."""
        return {
            "role": self.component.role,
            "name": self.component.name,
            "passed": not self.failures,
            "checks": [
                {
                    "check": finding.check.name.lower(),
                    "title": finding.check.value,
                    "verdict": finding.verdict.value,
                    "message": finding.message,
                    "example": [{"label": label, "text": text} for label, text in finding.example],
                    **({"lines": steps.get(finding.invocation, [])} if steps else {}),
                }
                for finding in self.findings
            ],
        }
