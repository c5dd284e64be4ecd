"""Every check of every component of a plug-in."""

from collections.abc import Iterator, Sequence

from engine.bench.checks.findings import Report
from engine.bench.checks.in_a_run import check_in_a_run, with_adaptation
from engine.bench.checks.operators import check_operator
from engine.bench.checks.problems import check_problem
from engine.bench.evaluator import default_problem
from engine.bench.roles import BENCH_ROLES
from engine.bench.subject import Subject
from engine.core.encoding import Encoding
from engine.core.registry import Component
from engine.plugins.components import Plugin


def check_components(
    components: Sequence[Component], encodings: Sequence[Encoding] = (), seed: int = 0
) -> Iterator[Report]:
    """Genes get the bounds of `encodings`, or else of a problem among the components."""
    problems = (default_problem(each) for each in components if each.role == "problem")
    encodings = [*encodings, *(problem.encoding for problem in problems)]
    for component in components:
        if component.role == "problem":
            yield check_problem(component, seed)
        elif isinstance(component, Plugin) and component.role not in BENCH_ROLES:
            yield check_in_a_run(component, encodings, seed)
        else:
            report = check_operator(Subject.of(component), encodings, seed)
            yield with_adaptation(report, encodings, seed)
