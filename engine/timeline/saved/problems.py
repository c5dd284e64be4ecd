"""What a saved run or a study folder keeps of its problem, and setups that open without code."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.core.encoding import ENCODINGS, Encoding
from engine.core.objectives import names_of
from engine.core.problem import Problem
from engine.core.registry import Component
from engine.plugins.callables import is_of_callable
from engine.plugins.fitness import PythonProblem
from engine.plugins.placeholders import Absence, ProblemFacts, placeholder
from engine.plugins.requirements import Requirement, missing_needs, read_needs
from engine.problems.ioh_suites import SUITES
from engine.problems.legacy import as_saved
from engine.setups.documents import check_outline
from engine.setups.setup import Setup
from engine.support.errors import InputError
from engine.support.files import DataFile

INFERRED = (
    "An earlier version of MuGA stored these results without a description of the problem. Its "
    "encoding, goal and optimum were inferred from them."
)


def can_change(document: Mapping[str, Any]) -> bool:
    """Whether a setup's problem comes from a plug-in, an optional package, a file or a formula."""
    table = document["problem"]
    is_read = "expression" in table or any(isinstance(v, DataFile) for v in table.values())
    return is_read or table["name"] in SUITES or _need_of_problem(document) is not None


def described(problem: Problem) -> dict[str, Any]:
    """The problem as JSON, for `facts_of`."""
    origin = {}
    if isinstance(problem, PythonProblem) and is_of_callable(problem):
        origin["callable"] = {"takes_rng": problem.code.takes("rng")}
    return origin | {
        "encoding": type(problem.encoding).__name__,
        "fields": problem.encoding.description(),
        "goal": problem.goal,
        "optimum": None if problem.optimum is None else float(problem.optimum),
        "tolerance": float(problem.tolerance),
        "noisy": bool(problem.noisy),
        "notes": problem.notes,
        "is_constrained": problem.is_constrained,
        "objectives": problem.objectives.names if problem.objectives else (),
    }


def facts_of(description: Mapping[str, Any]) -> ProblemFacts:
    encoding = ENCODINGS[description["encoding"]].of_description(description["fields"])
    optimum = None if description["optimum"] is None else float(description["optimum"])
    goal, tolerance = description["goal"], float(description["tolerance"])
    if goal not in ("max", "min") or not math.isfinite(tolerance + (optimum or 0)):
        raise ValueError("impossible values in its problem")
    notes = tuple(map(str, description["notes"]))
    noisy, is_constrained = bool(description["noisy"]), bool(description.get("is_constrained"))
    names = tuple(map(str, description.get("objectives", ()))) or 1
    return ProblemFacts(encoding, goal, optimum, tolerance, noisy, notes, is_constrained, names)


def may_be(encoding: Encoding, facts: ProblemFacts) -> bool:
    """Whether stored genotypes may be of this encoding. An inferred one rules nothing out."""
    stored = facts.encoding
    return INFERRED in facts.notes or (stored.name, stored.length) == (
        encoding.name,
        encoding.length,
    )


def stored_setup(
    document: Mapping[str, Any],
    place: Path,
    facts: Callable[[], ProblemFacts],
    fits: Callable[[Encoding], bool],
    problem: Component | None = None,
) -> Setup:
    """A setup from the saved run or study folder at `place`. No plug-in file is run.

    A placeholder stands in for each component that is not loaded, and for a problem that can no
    longer be built or whose encoding no longer `fits` the stored genotypes. A `problem` that is
    given goes before any that is loaded.
    """
    check_outline(document)
    if document.get("format") == 1:  # version 0.1 stored it, and may have read its file otherwise
        document = {**document, "problem": as_saved(document["problem"])}
    held: dict[str, Component] = {f"problem.{problem.name}": problem} if problem else {}
    needs = tuple(need.near(place) for need in missing_needs(document, Path(), held))
    absence = Absence(place, needs)
    for need in needs:
        for key in need.components:
            role = key.partition(".")[0]
            known = facts() if role == "problem" else None
            table = document.get(role) or {"name": key.partition(".")[2]}  # a statistic has none
            held[key] = placeholder(role, table, need, absence, known)
    name = document["problem"]["name"]
    if f"problem.{name}" in held or not can_change(document):
        return Setup.of(document, held=held)
    try:
        setup = Setup.of(document, held=held)
        objectives = setup.problem.objectives
        if objectives and len(objectives) != len(names_of(facts().objectives)):
            change = "has another number of objectives now."
        elif fits(setup.problem.encoding):
            return setup
        else:
            change = "has another encoding now, which the stored genotypes do not fit."
    except InputError as error:
        change = f"no longer takes the stored setup: {error}"
    cause = f"its results can be shown, but cannot go on. The problem '{name}' {change}"
    need = _need_of_problem(document) or Requirement(None, "", ())
    held[f"problem.{name}"] = placeholder(
        "problem", document["problem"], need, replace(absence, cause=cause), facts()
    )
    return Setup.of(document, held=held)


def _need_of_problem(document: Mapping[str, Any]) -> Requirement | None:
    key = f"problem.{document['problem']['name']}"
    return next((need for need in read_needs(document, Path()) if key in need.components), None)
