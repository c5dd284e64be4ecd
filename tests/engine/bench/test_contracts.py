"""Every built-in keeps the contract that `muga check` holds plug-ins to."""

import pytest

import engine
from engine.bench import Check, Subject, Verdict, check_operator, check_problem
from engine.bench.roles import BENCH_ROLES
from engine.core.registry import all_components, components
from engine.problems.ioh_suites import usable_problems

UNEVEN_BOUNDS = [
    engine.Reals(3, [-5, 0, 100], [10, 1e-3, 101]),
    engine.Integers(3, [-3, 0, 100], [9, 1, 10**6]),
]


def variants(component):
    """Its defaults, and each other choice of each parameter."""
    yield {}
    for name, parameter in component.parameters.items():
        yield from ({name: each} for each in parameter.choices if each != parameter.default)


OPERATORS = [
    pytest.param(
        component,
        values,
        id="-".join((role, component.name, component.encodings[0].name, *values.values())),
    )
    for role in BENCH_ROLES
    for component in all_components(role)
    if component.name != "none" and not component.mates
    for values in variants(component)
]


@pytest.mark.parametrize(("component", "values"), OPERATORS)
def test_operator_passes_every_check(component, values):
    report = check_operator(Subject.of(component, **values), UNEVEN_BOUNDS)
    assert {finding.verdict for finding in report.findings} == {Verdict.PASSED}, report.text()
    assert {Check.RUNS, Check.VALID, Check.SMALL, Check.SEEDED} <= {
        finding.check for finding in report.findings
    }


@pytest.mark.parametrize(
    "encoding",
    [engine.Reals(2, [1, -3], [1, 3]), engine.Reals(1, 2, 2), engine.Integers(2, [4, 0], [4, 1])],
    ids=str,
)
@pytest.mark.parametrize("role", ["crossover", "mutation"])
def test_fixed_genes_fail_no_operator(role, encoding):
    for name, component in components(role, encoding).items():
        if name != "none":
            report = check_operator(Subject.of(component), [encoding])
            assert not report.failures + report.warnings, report.text()


@pytest.mark.parametrize("name", usable_problems())
def test_problem_passes_every_check(name):
    report = check_problem(components("problem")[name])
    assert not report.failures, report.text()


@pytest.mark.parametrize(
    ("role", "name", "values", "check"),
    [
        ("selection", "tournament", {"size": 1}, Check.THEORY),
        ("selection", "tournament", {"size": 5}, Check.THEORY),
        ("selection", "rank", {"pressure": 2}, Check.THEORY),
        ("selection", "truncation", {"share": 0.2}, Check.THEORY),
        ("crossover", "n-point", {"cuts": 1000, "probability": 0.3}, Check.RATE),
        ("crossover", "uniform", {"swap": 0.005, "children": 1}, Check.RATE),
        ("mutation", "bit-flip", {"probability": 0.0}, Check.RATE),
        ("mutation", "bit-flip", {"probability": 1.0}, Check.RATE),
        ("mutation", "one-bit", {"probability": 0.5}, Check.RATE),
    ],
)
def test_rates_and_frequencies_follow_theory_at_other_values(role, name, values, check):
    report = check_operator(Subject.named(role, name, **values))
    assert not report.failures, report.text()
    assert report[check].verdict is Verdict.PASSED
