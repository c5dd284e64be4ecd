"""The operator bench: trials that measure an operator, and checks of its contract.

A `Harness` applies a `Subject` (an operator and its values) to a `Sample` (its parents), round
after round. `trials` feeds the outcomes to one of `tallies/`, which gives `Measurements`; `checks/`
judges the outcomes on samples of its own, and gives a `Report`. Whatever differs from one role to
another is in that role's record, in `roles`.
"""

from engine.bench.checks.findings import Check, Finding, Report, Verdict
from engine.bench.checks.operators import check_operator
from engine.bench.checks.plugins import check_components
from engine.bench.checks.problems import check_problem
from engine.bench.measurements import Cloud, KeyFigure, Measurements
from engine.bench.roles import random_sample
from engine.bench.sample import Sample
from engine.bench.subject import Subject
from engine.bench.trials import apply_once, measure

__all__ = [
    "Check",
    "Cloud",
    "Finding",
    "KeyFigure",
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
