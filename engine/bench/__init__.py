"""The operator bench: trials that measure an operator, and checks of its contract."""

from engine.bench.checks.findings import Check, Finding, Report, Verdict
from engine.bench.checks.operators import check_operator
from engine.bench.checks.plugins import check_components
from engine.bench.checks.problems import check_problem
from engine.bench.measurements import Chart, Cloud, Figure, Measurements
from engine.bench.sample import Sample, random_sample
from engine.bench.subject import Subject
from engine.bench.trials import apply_once, measure

__all__ = [
    "Chart",
    "Check",
    "Cloud",
    "Figure",
    "Finding",
    "Measurements",
    "Report",
    "Sample",
    "Subject",
    "Verdict",
    "apply_once",
    "check_components",
    "check_operator",
    "check_problem",
    "measure",
    "random_sample",
]
