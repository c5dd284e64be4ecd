"""The benchmark suites of IOHexperimenter, whose optional package `ioh` computes the fitness."""

import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import Hook, call, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats, IntMatrix, Ints, Struct
from engine.compiler.words import copy_words
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.problem import Problem, accept, problem, unevaluated
from engine.core.registry import components
from engine.core.run import Run
from engine.encodings.bits import Bits
from engine.encodings.reals import Reals
from engine.problems.landscape import TOLERANCE, Landscape, Tolerance
from engine.problems.real_functions import point_meaning
from engine.support.errors import InputError

SUITES = ("bbob", "cec2013", "cec2022", "pbo", "sbox")
FINEST_TARGET = 1e-8
_FIRST_NUMBERS = {"cec2013": 1100, "cec2022": 1000}  # `ioh` numbers their functions from here
_MOST_ROTATED = 640  # building a rotation of this size takes seconds
_POINTS_AT_A_TIME = 256  # a picture asks for many, and other threads wait during each call
_INDEPENDENT_SET, _QUEENS, _TRAP = 22, 23, 24

Instance = Annotated[int, Param("Which shifted and transformed copy of the function.", 1, 10**6)]
_BbobFunction = Annotated[int, Param("The function's number in the suite.", 1, 24)]
_BbobDimensions = Annotated[int, Param("Variables.", 2, _MOST_ROTATED)]


def usable_problems() -> list[str]:
    """Returns the names of all problems, but for the suites if `ioh` is not installed."""
    return [name for name in components("problem") if name not in SUITES or find_spec("ioh")]


class IohFunction:
    """One function of a suite, in one instance and dimension. It takes rows of genes."""

    def __init__(self, suite: str, function: int, instance: int, dimensions: int) -> None:
        try:
            import ioh
        except ImportError:
            raise InputError(
                f"problem.name: '{suite}' needs the package ioh, which is MuGA's extra of that "
                'name. Install it with: pip install "ioh>=0.4.2"',
                "problem.name",
            ) from None
        number, kind = function + _FIRST_NUMBERS.get(suite, 0), ioh.ProblemClass[suite.upper()]
        try:
            self.original = ioh.get_problem(number, instance, dimensions, kind)
        except ValueError as error:
            key = "problem.dimensions"
            raise InputError(
                f"{key}: function {function} of '{suite}' does not take {dimensions}. {error}.", key
            ) from None
        self.suite, self.facts = suite, self.original.meta_data
        self.optimum = float(self.original.optimum.y)
        self._lock = threading.Lock()  # each call changes the counters of the original

    def __call__(self, genes: NDArray[Any]) -> Floats:
        with self._lock:
            return np.asarray(self.original(genes), float)

    def logged(self, fitness: Floats) -> Floats:
        """Returns the values as `ioh` logs them, which is without the instance's scale and shift.

        On CEC 2013 it logs a value that falls as the fitness rises, yet tells readers to maximise
        it. There the fitness stays as it is.
        """
        if self.suite == "pbo":
            one, many = (_scaled_like_pbo(value, self.facts.instance) for value in (1, 1001))
            return np.asarray(1 + 1000 * (fitness - one) / (many - one)).round(10)
        return fitness if self.suite == "cec2013" else fitness - self.optimum


class _Batch(Struct):
    """The rows that await a fitness."""

    python: Hook
    words: IntMatrix
    values: Floats
    count: Ints


@kernel
def _evaluate_together(run: Run, population: Population, batch: _Batch) -> None:
    rows = unevaluated(run, population)
    batch.count[0] = min(len(rows), run.budget - run.evaluations)
    for place in range(batch.count[0]):
        copy_words(batch.words[place], population.genes[rows[place]])
    if batch.count[0] > 0:
        call(batch.python, run)
    for place in range(len(rows)):  # the first row beyond the budget is refused
        if run.fault or not accept(run, population, rows[place], batch.values[place]):
            return


@dataclass(eq=False, kw_only=True)
class IohProblem(Problem):
    fitness: IohFunction

    def evaluation_hook(self, run: Run, evaluation: Mapping[str, Any]) -> Hook:
        batch, shape = _Batch(), run.population.genes.shape
        words = batch.words = np.zeros(shape, np.int64)
        values = batch.values = np.zeros(len(words))
        count = batch.count = np.zeros(1, np.int64)

        def answer() -> float:
            rows = slice(count.item())
            values[rows] = self.fitness(self.encoding.unpack(words[rows]))
            return 0.0

        batch.python = Hook.python(answer, run.fail)
        return hook_of(_evaluate_together, batch)


@dataclass(eq=False, kw_only=True)
class _IohLandscape(IohProblem, Landscape):
    fitness: IohFunction

    @property
    def terms(self) -> int:
        return self.encoding.length * (20 + self.encoding.length)  # most functions are rotated

    def heights(self, variables: Sequence[Any]) -> Any:
        grids = np.broadcast_arrays(*variables)
        points = np.stack(grids, axis=-1).reshape(-1, len(grids)).astype(float)
        parts = np.split(points, range(_POINTS_AT_A_TIME, len(points), _POINTS_AT_A_TIME))
        return np.concatenate([self.fitness(part) for part in parts]).reshape(grids[0].shape)


def _landscape(function: IohFunction, tolerance: float) -> Problem:
    original, is_niching = function.original, function.suite == "cec2013"
    optima = original.optima if is_niching else [original.optimum]
    return _IohLandscape(
        encoding=Reals(function.facts.n_variables, original.bounds.lb, original.bounds.ub),
        fitness=function,
        goal="max" if is_niching else "min",
        optimum=function.optimum,
        tolerance=tolerance,
        optima=np.array([each.x for each in optima], float),
        row_meaning=point_meaning("reals"),
    )


@problem
def bbob(
    function: _BbobFunction = 1,
    instance: Instance = 1,
    dimensions: _BbobDimensions = 5,
    tolerance: Tolerance = FINEST_TARGET,
) -> Problem:
    """Minimise one of the 24 noiseless BBOB functions of real variables.

    It needs the `ioh` extra.
    """
    return _landscape(IohFunction("bbob", function, instance, dimensions), tolerance)


@problem
def sbox(
    function: _BbobFunction = 1,
    instance: Instance = 1,
    dimensions: _BbobDimensions = 5,
    tolerance: Tolerance = FINEST_TARGET,
) -> Problem:
    """Minimise one of the 24 SBOX functions, which are BBOB's with optima nearer the bounds.

    It needs the `ioh` extra.
    """
    return _landscape(IohFunction("sbox", function, instance, dimensions), tolerance)


@problem
def cec2013(
    function: Annotated[int, Param("The function's number, which fixes its variables.", 1, 20)] = 4,
    tolerance: Tolerance = TOLERANCE,
) -> Problem:
    """Find the highest peaks of one of the 20 functions of the CEC 2013 niching suite.

    It needs the `ioh` extra.
    """
    return _landscape(IohFunction("cec2013", function, 1, 1), tolerance)


@problem
def cec2022(
    function: Annotated[int, Param("The function's number in the suite.", 1, 12)] = 1,
    dimensions: Annotated[int, Param("Variables: 10 or 20.", 10, 20)] = 10,
    tolerance: Tolerance = FINEST_TARGET,
) -> Problem:
    """Minimise one of the 12 functions of the CEC 2022 suite with bounds.

    It needs the `ioh` extra.
    """
    if dimensions not in (10, 20):
        key = "problem.dimensions"
        raise InputError(f"{key} must be 10 or 20 for 'cec2022', not {dimensions}.", key)
    return _landscape(IohFunction("cec2022", function, 1, dimensions), tolerance)


@problem
def pbo(
    function: Annotated[int, Param("The function's number in the suite.", 1, 25)] = 1,
    instance: Instance = 1,
    dimensions: Annotated[int, Param("Bits. Functions 21 and 23 need a square.", 2, 10_000)] = 100,
) -> Problem:
    """Maximise one of the 25 functions of bits of IOHprofiler's PBO suite.

    It needs the `ioh` extra.
    """
    fitness = IohFunction("pbo", function, instance, dimensions)
    optimum = fitness.optimum
    # In these cases the optimum that `ioh` states is not the highest value of its function.
    if function == _INDEPENDENT_SET:
        optimum = _scaled_like_pbo(
            int(IohFunction("pbo", function, 1, dimensions).optimum), instance
        )
    elif (function == _QUEENS and dimensions < 16) or (function == _TRAP and dimensions % 5):
        optimum = math.inf
    return IohProblem(
        encoding=Bits(dimensions),
        fitness=fitness,
        optimum=optimum if math.isfinite(optimum) else None,
    )


def _scaled_like_pbo(value: int, instance: int) -> float:
    """An instance scales and shifts all functions alike, and OneMax's optimum is its length."""
    return IohFunction("pbo", 1, instance, value).optimum
