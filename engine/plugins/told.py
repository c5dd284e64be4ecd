"""A problem that has no fitness function. Its values are in the run's journal, or are awaited."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, NamedTuple

from engine.compiler.kernels import Hook
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.fitness_cache import keys_of
from engine.core.run import Run
from engine.plugins.evaluation import Evaluation
from engine.plugins.fitness import PythonProblem
from engine.support.errors import RunError

NO_FUNCTION = (
    "This run holds its fitness values, but no function that gives new ones. Go on with it in "
    "Python, by engine.Search.open or by the `resume` of engine.minimize."
)


class Awaited(NamedTuple):
    """A batch that lacks values. Writing them into `values` puts them in the journal."""

    words: IntMatrix
    values: Floats
    places: Ints


_awaited: ContextVar[list[Awaited] | None] = ContextVar("awaited", default=None)


@contextmanager
def awaiting_values() -> Iterator[list[Awaited]]:
    """Within this, a run stops at the first value that it lacks, and adds its batch to the list.

    It stops just as it would at the end of its budget, so every value before that one counts.
    """
    found: list[Awaited] = []
    token = _awaited.set(found)
    try:
        yield found
    finally:
        _awaited.reset(token)


@dataclass(eq=False, kw_only=True)
class ToldProblem(PythonProblem):
    @classmethod
    def like(cls, problem: PythonProblem) -> "ToldProblem":
        given = (each.name for each in fields(PythonProblem) if each.init)
        return cls(**{name: getattr(problem, name) for name in given})

    def evaluation_hook(self, run: Run, evaluation: Mapping[str, Any]) -> Hook:
        reusing = evaluation["reuse"] == "all" and not self.noisy
        scorer = partial(self._stop, run, reusing)
        return Evaluation(run, scorer, self, reusing, self.code.takes("rng")).hook

    def fill(self, *_batch: Any, **_run: Any) -> None:
        raise RunError(NO_FUNCTION)

    def _stop(
        self, run: Run, reusing: bool, words: IntMatrix, values: Floats, places: Ints, _seed: int
    ) -> None:
        if (awaited := _awaited.get()) is None:
            return self.fill()
        awaited.append(Awaited(words.copy(), values, places))
        counted = int(places[0])
        if reusing and run.cache:
            counted = sum(not run.cache.holds(key) for key in set(keys_of(words[:counted])))
        run.budget = run.evaluations + counted
        return None
