"""Every check of a problem."""

from collections.abc import Callable

import numpy as np

from engine.bench.checks.examples import finding_of, genotype_text
from engine.bench.checks.findings import Check, Example, Finding, Report
from engine.bench.checks.hidden_state import Calls, check_loading, check_state, variables_of
from engine.bench.checks.shrinking import shrunk
from engine.bench.evaluator import Evaluator, default_problem
from engine.bench.sample import Sample, unscored
from engine.bench.watchdog import never
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.problem import Problem
from engine.core.registry import Component
from engine.plugins.components import Plugin
from engine.plugins.errors import PluginError
from engine.plugins.fitness import PythonProblem
from engine.plugins.invocation import Invocation
from engine.plugins.state import global_generators
from engine.support.errors import RunError

GENOTYPES = 30
"""They are few, since a fitness function may be costly."""


def check_problem(
    component: Component, seed: int = 0, cancelled: Callable[[], bool] = never
) -> Report:
    """Evaluate random and extreme genotypes of the problem with its default parameters."""
    before = variables_of(component)
    try:
        findings = _findings(default_problem(component), seed, cancelled)
        if isinstance(component, Plugin):
            calls = Calls((), cancelled)
            is_sound = not any(finding.failed for finding in findings)
            findings.append(check_state(component, before, calls))
            if is_sound:
                findings.append(check_loading(component, calls))
    except RunError as error:
        findings = [finding_of(error, ())]
    return Report(component, tuple(findings))


def _findings(problem: Problem, seed: int, cancelled: Callable[[], bool]) -> list[Finding]:
    encoding, rng = problem.encoding, np.random.default_rng(seed)
    genes = np.concatenate((encoding.random(GENOTYPES, rng), encoding.extremes()))
    before, evaluator = global_generators(), Evaluator(problem, seed, cancelled)
    try:
        scores = evaluator.scores(genes)
    except PluginError as error:
        return [_simplest(evaluator, genes, finding_of(error, ()))]
    strayed = global_generators() != before and _keeps_drawing(evaluator, genes)
    # Without noise, another seed and another order must make no difference.
    order = np.arange(len(genes)) if problem.noisy else rng.permutation(len(genes))
    again = np.empty_like(scores)
    again[order] = Evaluator(problem, seed + (not problem.noisy), cancelled).scores(genes[order])
    bounded = _within_optimum(evaluator, genes, scores)
    findings = [
        Check.RUNS.passed(),
        Check.VALID.passed(),
        _repeatable(problem, genes, scores, again, strayed),
        _simplest(evaluator, genes, bounded) if bounded.failed else bounded,
    ]
    if (scores != scores[0]).any():
        return [*findings, Check.VARIES.passed()]
    message = f"All {len(genes)} genotypes tried have the same fitness."
    warning = Check.VARIES.warned(message, _example(problem, genes, 0, scores))
    return [*findings, warning.shown_by(_call_of(problem, genes[0], scores[0]))]


def _simplest(evaluator: Evaluator, genes: IntMatrix, fault: Finding) -> Finding:
    """The same fault on the fewest and simplest genotypes. Their length is the problem's own."""

    def attempt(sample: Sample) -> Finding | None:
        tried = sample.parents.genes
        try:
            scores = evaluator.scores(tried)
        except PluginError as error:
            return finding_of(error, ())
        return _within_optimum(evaluator, tried, scores)

    sample = Sample(evaluator.problem.encoding, unscored(genes), unscored(genes[:0]))
    return shrunk(sample, fault, attempt)[1]


def _call_of(problem: Problem, words: Ints, score: float) -> Invocation | None:
    """A noisy fitness has no call to step through, since the seed of each call is unknown."""
    if not isinstance(problem, PythonProblem) or problem.code.takes("rng"):
        return None
    return problem.invocation(words[np.newaxis], (0, range(1))).returning(problem.sign * score)


def _keeps_drawing(evaluator: Evaluator, genes: IntMatrix) -> bool:
    """A function that seeds the shared generators itself leaves them the same after each call."""
    states = []
    for _ in range(2):
        evaluator.scores(genes)
        states.append(global_generators())
    return evaluator.problem.noisy or states[0] != states[1]


def _repeatable(
    problem: Problem, genes: IntMatrix, scores: Floats, again: Floats, strayed: bool
) -> Finding:
    check = Check.SEEDED if problem.noisy else Check.REPEATABLE
    # A matrix product may add up a row in another order at another place in the batch.
    scale = np.abs(scores[np.isfinite(scores)]).max(initial=0)
    same = np.isclose(scores, again, rtol=1e-9, atol=1e-9 * scale)
    if same.all() and not strayed:
        return check.passed()
    if problem.noisy:
        message = "Its noise does not come from the seed. Name `rng`, and draw from that."
    elif strayed:
        message = (
            "It draws from `random` or `np.random`, so one genotype can get two fitness values, "
            "and a lucky draw can pass for the optimum. Declare `noisy=True` and draw from `rng`."
        )
    else:
        message = (
            "One genotype got two fitness values. If that is meant, declare `noisy=True` and "
            "draw from `rng`. A batch function must treat each row alone."
        )
    row = int(same.argmin())
    fault = check.failed(message, _example(problem, genes, row, scores, again))
    return fault.shown_by(_call_of(problem, genes[row], scores[row]))


def _within_optimum(evaluator: Evaluator, genes: IntMatrix, scores: Floats) -> Finding:
    problem = evaluator.problem
    if problem.optimum is None or problem.noisy:
        return Check.OPTIMUM.skipped("It is noisy." if problem.noisy else "It declares none.")
    slack = problem.tolerance + 1e-9 * max(1, abs(problem.optimum))
    for row in np.flatnonzero(scores > problem.sign * problem.optimum + slack):
        if evaluator.is_feasible(genes[row]):
            return Check.OPTIMUM.failed(
                f"A genotype beats the declared optimum, {problem.optimum:.10g}. "
                f'Is goal="{problem.goal}" right?',
                _example(problem, genes, int(row), scores),
            ).shown_by(_call_of(problem, genes[row], scores[row]))
    return Check.OPTIMUM.passed()


def _example(problem: Problem, genes: IntMatrix, row: int, *results: Floats) -> Example:
    labels = ("fitness", "fitness, again")
    values = (f"{problem.sign * scores[row] + 0.0:.10g}" for scores in results)
    return ("genotype", genotype_text(problem.encoding, genes[row])), *zip(
        labels, values, strict=False
    )
