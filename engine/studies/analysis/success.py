"""Says what counts as success in a study, and which results are only lucky draws."""

import math
import re
from collections.abc import Iterable

from engine.studies.design.measures import TARGET_DISTANCES
from engine.studies.design.study import Cell
from engine.studies.storage.records import has_undeclared_noise
from engine.studies.storage.results import Results
from engine.support.wording import listing

LUCKY_DRAWS = "Not judged: these values are lucky evaluations of a noisy fitness."
TARGET_MEASURES = ("success", "evaluations_to_target")
BEST_MEASURES = ("best_fitness", "kept_fitness", "final_best_fitness")
_LISTED_TARGETS = 4


def target_text(results: Results, cell: Cell) -> str:
    """Returns the target, where it comes from, and how near to it a run must come."""
    target, tolerance = results.target(cell), tolerance_of(results, cell)
    return f"{target} to within {tolerance:.10g}" if tolerance else str(target)


def tolerance_of(results: Results, cell: Cell) -> float:
    """Returns the problem's tolerance if the target is its optimum. Other targets have none."""
    problem, target = cell.setup.problem, results.target(cell).fitness
    # A problem that is slow to solve has no optimum until it has been run, but its runs have one.
    stored = (each["optimum"] for each in results.finished(cell).values())
    optimum = next(stored, None) if problem.optimum is None else problem.optimum
    if target is None or optimum is None:
        return 0.0
    return problem.tolerance if 0 <= problem.sign * (target - optimum) <= problem.tolerance else 0.0


def success_sentences(results: Results, cells: Iterable[Cell]) -> str:
    """Say what a run must reach on each problem. Problems with one target share a sentence."""
    targets: dict[str, dict[str, None]] = {}
    for cell in cells:
        if cell.setup.problem.objectives:
            continue
        if results.finished(cell) and not is_lucky_draw(results, cell, "success"):
            assured = ", assured by repeated evaluations" if cell.setup.problem.noisy else ""
            targets.setdefault(cell.problem, {})[target_text(results, cell) + assured] = None
    problems: dict[str, list[str]] = {}
    for problem, texts in targets.items():
        more = " and others" if len(texts) > _LISTED_TARGETS else ""
        problems.setdefault(" or ".join(list(texts)[:_LISTED_TARGETS]) + more, []).append(problem)
    if len(problems) > _LISTED_TARGETS:  # a suite has an optimum for each of its problems
        problems = _without_values(problems)
    return " ".join(
        f"Success on {listing(names) if len(names) > _LISTED_TARGETS else ', '.join(names)} is "
        f"reaching {text}."
        for text, names in problems.items()
    )


def _without_values(problems: dict[str, list[str]]) -> dict[str, list[str]]:
    merged: dict[str, list[str]] = {}
    for text, names in problems.items():
        merged.setdefault(re.sub(r"\S+ \((the optimum)\)", r"\1", text), []).extend(names)
    return merged


def cut_short_sentence(results: Results, cells: Iterable[Cell]) -> str:
    """Names the problems on which a stop rule kept runs from the finest of the 51 targets."""
    problems = {
        cell.problem: None
        for cell in cells
        for summary, hits in zip(
            results.finished(cell).values(), results.target_hits(cell), strict=True
        )
        if summary["stop_reason"] in ("target", "optimum") and math.isinf(hits[-1])
        if results.optimum(cell) is not None
    }
    if not problems:
        return ""
    return (
        f"On {listing(problems)}, runs were stopped by their target or tolerance before the finest "
        f"targets. Make that {TARGET_DISTANCES[-1]:g} to let them go on."
    )


def is_lucky_draw(results: Results, cell: Cell, measure: str) -> bool:
    """Whether this measure is the luckiest single evaluation of a noisy fitness."""
    if measure not in (*BEST_MEASURES, *TARGET_MEASURES, "targets_reached"):
        return False
    summaries = results.finished(cell).values()
    if not cell.setup.problem.noisy:
        return has_undeclared_noise(summaries)
    # MuGA 0.1 did not evaluate the best genotype again.
    is_old = any("best_fitness_assured" not in each for each in summaries)
    return is_old or measure == "final_best_fitness"
