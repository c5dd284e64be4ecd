"""Ask and tell, for a fitness that comes from a laboratory, a person or a queue of jobs."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from engine.compiler.kernels import Function
from engine.compiler.structs import Floats, IntMatrix
from engine.core.encoding import Encoding, Flags
from engine.plugins.callables import told_problem
from engine.plugins.errors import Unusable
from engine.plugins.results import objective_values, one_number
from engine.plugins.told import Awaited, awaiting_values
from engine.plugins.violations import violation_of
from engine.scripting.setups import (
    changes_from,
    checked_space,
    continued,
    new_setup,
    ready_to_go_on,
)
from engine.setups.checks import check_sense
from engine.setups.setup import Setup
from engine.support.errors import InputError, within
from engine.timeline.branches import TimelineSnapshot, unstarted_past
from engine.timeline.result import Result, save_safely
from engine.timeline.saved.archive import opened
from engine.timeline.saved.reading import read
from engine.timeline.timeline import Timeline

_NAME = "search"

Constraining = Function | Sequence[Function] | bool | None


class Search:
    """A run that hands out candidates with `ask`, and is given their fitness with `tell`.

    With the same seed and keywords, it is the run that `minimize` or `maximize` makes.
    `batch_size` is the most candidates that one `ask` gives, and the children of a generation.
    `constraints` is a function of the genes, or True if their values are measured and told.
    With several `objectives`, each candidate is told a row of values.
    """

    def __init__(
        self,
        space: Encoding,
        goal: Literal["min", "max"],
        *,
        seed: int | None = None,
        batch_size: int | None = None,
        evaluations: int | None = None,
        generations: int | None = None,
        target: float | None = None,
        constraints: Constraining = None,
        objectives: int | Sequence[str] = 1,
        reference_point: Sequence[float] | None = None,
        noisy: bool = False,
        first: Any = None,
        algorithm: str | None = None,
        all_optima: bool | None = None,
        settings: Mapping[str, Any] | None = None,
        describe: Function | None = None,
        draw: Function | None = None,
    ) -> None:
        self._constraints = _functions_in(constraints)
        problem = told_problem(
            _NAME, checked_space(space), is_constrained=bool(constraints), goal=goal, noisy=noisy,
            describe=describe, draw=draw, objectives=objectives, reference_point=reference_point,
        )  # fmt: skip
        stop = {"evaluations": evaluations, "generations": generations, "target": target}
        changes = changes_from(space, settings, seed, algorithm, first, all_optima, **stop)
        setup = new_setup(problem, changes)
        if batch_size is not None:
            with within("batch_size"):
                setup = setup.changed({"population.offspring": batch_size})
            if batch_size > setup["population.size"] and "size" not in setup.named["population"]:
                setup = setup.changed({"population.size": batch_size})
        check_sense(setup)
        self._start(setup)

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        space: Encoding | None = None,
        constraints: Constraining = None,
        evaluations: int | None = None,
        generations: int | None = None,
        settings: Mapping[str, Any] | None = None,
        describe: Function | None = None,
        draw: Function | None = None,
    ) -> "Search":
        """Go on with a saved search. A file holds no code, so functions are given here again.

        So is the `space`, if a choice in it is an object, such as a class.
        """
        past = read(Path(path))
        with opened(Path(path)) as (_, manifest):
            if "callable" not in manifest.get("problem", ()):
                raise InputError("this run is no search. Go on with it by engine.run.")
            takes_rng = manifest["problem"]["callable"]["takes_rng"] is True
        old = past.setup.problem
        with within(path):
            if space is None and (unsaved := manifest.get("unsaved_choices")):
                raise InputError(
                    f"the choices of {unsaved!s:.80} are objects, which a file cannot hold. Give "
                    "them again, as in Search.open(path, space=space)."
                )
            problem = told_problem(
                past.setup["problem.name"], checked_space(space or old.encoding), takes_rng,
                is_constrained=old.is_constrained or bool(constraints),
                goal=old.goal, noisy=old.noisy, describe=describe, draw=draw,
                objectives=old.objectives.names if old.objectives else 1,
            )  # fmt: skip
            stop = {"evaluations": evaluations, "generations": generations}
            changes = changes_from(old.encoding, settings, None, None, None, None, **stop)
            setup = continued(past, problem, changes)
        search = cls.__new__(cls)
        search._constraints = _functions_in(constraints)
        search._start(setup)
        search._has_asked = manifest.get("asked") == search._texts()
        return search

    def ask(self) -> Any:
        """The genes to measure next, which stay the same until `tell`. There are none at the end.

        They come as the rows of a matrix, or as a list of dicts for named variables.
        """
        if self._awaited and not np.isnan(self._awaited.values[self._awaited.places[0]]).any():
            self._go_on()  # Ctrl-C or an error ended the last tell after it had stored its values
        self._has_asked = True
        return self._setup.problem.encoding.decode_rows(self._candidates())

    def tell(self, fitness: Sequence[Any], constraints: Sequence[Any] | None = None) -> None:
        """Give the fitness of each candidate, in the order of `ask`.

        None or NaN is a failed measurement, which ranks below every other. `constraints` has the
        measured values of each candidate, which are all at most 0 if it is feasible.
        """
        if self._awaited is None:
            raise InputError(f"The search has ended ({self.stop_reason}), and awaits no values.")
        if not self._has_asked:
            raise InputError("There are no candidates for these values. Call ask before each tell.")
        places = self._awaited.places[: self._setup.offspring]
        given = _listed(fitness, len(places), "fitness values")
        problem = self._setup.problem
        values = np.array([self._fitness(*each) for each in enumerate(given)])
        has_failed = np.isnan(values).reshape(len(values), -1).any(axis=1)
        values[has_failed] = -problem.sign * math.inf
        if problem.is_constrained:
            values = np.column_stack((values, self._violations(constraints, has_failed)))
        elif constraints is not None:
            raise InputError("This search has no constraints. Make one with constraints=True.")
        self._awaited.values[places] = values
        self._has_asked = False
        self._go_on()

    @property
    def result(self) -> Result:
        """The run so far. It counts every value that has been told."""
        if self._timeline is None:
            raise InputError("The search has no result yet. Call ask, and then tell.")
        return Result.of(self._timeline)

    @property
    def stop_reason(self) -> str | None:
        """Why the search has ended, or None while it has candidates."""
        if self._awaited or self._timeline is None:
            return None
        return self._timeline.simulation.stop_reason

    @property
    def past(self) -> TimelineSnapshot:
        """The run as `engine.show` and the `resume` of `minimize` take it."""
        return self._timeline.past() if self._timeline else self._unstarted

    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Write the search, at any moment. The old file stays until the new one is complete.

        Without `force`, it replaces only a saved run, and keeps a copy of one that this run lacks.
        """
        unsaved = ", ".join(getattr(self._setup.problem.encoding, "unsaved", ()))
        extra = {"asked": self._texts() if self._has_asked else None, "unsaved_choices": unsaved}
        save_safely(self.past, Path(path), force, extra)

    def __repr__(self) -> str:
        now = self._timeline.simulation if self._timeline else None
        told = f"{now.evaluations:,} told, best fitness {now.best_fitness}" if now else "none told"
        if now and self._setup.problem.objectives:
            told = f"{now.evaluations:,} told, {now.snapshot().front_text}"
        state = f"{len(self._candidates()):,} waiting" if self._awaited else "ended"
        return f"<Search: {told}, {state}, seed {self._setup.seed}>"

    def _start(self, setup: Setup) -> None:
        self._setup, self._has_asked = setup, False
        self._timeline: Timeline | None = None
        self._awaited: Awaited | None = None
        self._go_on()

    def _go_on(self) -> None:
        """Run until a value is lacking or a stop rule is met. Known values cost nothing."""
        if self._timeline and self._timeline.branch.segments[-1].checkpoints[-1].is_partial:
            self._setup, self._timeline = ready_to_go_on(self.past).setup, None
        with awaiting_values() as awaited:
            try:
                self._timeline = self._timeline or Timeline(self._setup)
            except InputError as error:
                if not (awaited and (past := unstarted_past(error))):
                    raise
                self._setup, self._unstarted = past.setup, past
            while self._timeline and not awaited and self._timeline.advance():
                pass
        self._awaited = awaited[0] if awaited else None

    def _candidates(self) -> IntMatrix:
        if self._awaited is None:
            return np.empty((0, self._setup.problem.encoding.words), np.int64)
        return self._awaited.words[self._awaited.places[: self._setup.offspring]]

    def _texts(self) -> list[str]:
        return [self._setup.problem.encoding.text(words) for words in self._candidates()]

    def _fitness(self, place: int, given: object) -> float | Floats:
        problem = self._setup.problem
        value: float | Floats
        try:
            if not problem.objectives:
                value = math.nan if given is None else one_number(given)
            elif given is None or (isinstance(given, float) and math.isnan(given)):
                value = np.full(len(problem.objectives), math.nan)
            else:
                value = objective_values(given, problem.objectives.names)
            if np.any(value == problem.sign * math.inf):
                raise Unusable(f"{value}, which no measurement could beat")
        except Unusable as flaw:
            wanted = "a row of numbers" if problem.objectives else "a number"
            raise InputError(
                f"The fitness at index {place} is {flaw}. Give {wanted}, or None for a failed "
                "measurement. Nothing was told."
            ) from None
        return value

    def _violations(self, measured: Sequence[Any] | None, has_failed: Flags) -> Floats:
        """The violation of each candidate, by the search's functions and by what was measured."""
        if measured is None and not self._constraints:
            raise InputError(
                "This search has constraints. Give their values as tell(fitness, constraints), or "
                "their function as Search.open(path, constraints=...). Nothing was told."
            )
        count, decode = len(has_failed), self._setup.problem.encoding.decode
        rows = [()] * count if measured is None else _listed(measured, count, "constraint rows")
        violations = np.zeros(count)
        for place, (words, row) in enumerate(zip(self._candidates(), rows, strict=True)):
            results = [row, *(function(decode(words)) for function in self._constraints)]
            try:
                violations[place] = sum(map(violation_of, results))
            except Unusable as flaw:
                if not has_failed[place]:
                    raise InputError(
                        f"The constraints at index {place} gave {flaw}. Nothing was told."
                    ) from None
        violations[has_failed & (violations == 0)] = math.inf  # it must not pass for feasible
        return violations


def _functions_in(constraints: Constraining) -> list[Any]:
    if constraints is None or isinstance(constraints, bool):
        return []
    functions = list(constraints) if isinstance(constraints, list | tuple) else [constraints]
    if not all(map(callable, functions)):
        raise InputError(
            "constraints must be a function of the genes, or True if they are measured, not "
            f"{constraints!r:.60}."
        )
    return functions


def _listed(given: Any, count: int, what: str) -> list[Any]:
    try:
        items = None if isinstance(given, str | Mapping | set) else list(given)
    except TypeError:
        items = None
    if items is None or len(items) != count:
        found = f"the {type(given).__name__} {given!r:.40}" if items is None else len(items)
        raise InputError(
            f"tell needs a list of {count} {what}, one for each candidate of ask, and got "
            f"{found}. Nothing was told, and ask gives the same candidates again."
        )
    return items
