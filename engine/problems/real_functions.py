"""The standard test functions of real variables. `x` holds the variables."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from engine.compiler import elementary
from engine.compiler.kernels import F, kernel
from engine.core.parameters import Param, parameters_of
from engine.core.problem import Problem
from engine.core.registry import Component, register
from engine.encodings.reals import Reals
from engine.problems.landscape import (
    MAX_DIMENSIONS,
    TOLERANCE,
    VARIABLE_BITS,
    Coding,
    Landscape,
    Tolerance,
    VariableBits,
    encoded,
)
from engine.problems.ripples import Rippled

Optima = Callable[[int], Iterable[Iterable[float]]]


def point_meaning(coding: str) -> str:
    """The `row_meaning` of a function of real variables."""
    if coding == "reals":
        return "Each row is one point: its numbers are the point's coordinates."
    return "Each row is one point: its bits spell out the point's coordinates."


def real_function(
    lower: ArrayLike,
    upper: ArrayLike,
    optima: Optima,
    optimum: float | Callable[[int], float] = 0.0,
    goal: Literal["max", "min"] = "min",
    usual: int = 10,
    fewest: int = 1,
    most: int = MAX_DIMENSIONS,
    kind: type[Landscape] = Landscape,
) -> Callable[[F], F]:
    """Makes a kernel of the variables a problem. `usual`, `fewest` and `most` count them."""

    def decorate(function: F) -> F:
        def build(
            dimensions: Annotated[int, Param("Variables.")] = usual,
            encoding: Coding = "reals",
            bits: VariableBits = VARIABLE_BITS,
            tolerance: Tolerance = TOLERANCE,
        ) -> Problem:
            return kind(
                encoding=encoded(Reals(dimensions, lower, upper), encoding, bits),
                fitness=function,
                goal=goal,
                optimum=optimum(dimensions) if callable(optimum) else optimum,
                tolerance=tolerance,
                optima=np.array(list(optima(dimensions)), float),
                row_meaning=point_meaning(encoding),
            )

        parameters = parameters_of(build)
        parameters["dimensions"] = replace(parameters["dimensions"], low=fewest, high=most)
        if fewest == most:
            del parameters["dimensions"]
        register(Component("problem", wraps(function)(build), parameters))
        return kernel(function)

    return decorate


def _each_variable_at(*places: float) -> Optima:
    return lambda dimensions: product(places, repeat=dimensions)


@real_function(-5.12, 5.12, _each_variable_at(0))
def sphere(x: Any) -> Any:
    """Find the lowest point of a smooth bowl.

    It minimises Σ xᵢ².
    """
    total = 0.0
    for value in x:
        total = total + value * value
    return total


@real_function(-2.048, 2.048, _each_variable_at(1), usual=2, fewest=2)
def rosenbrock(x: Any) -> Any:
    """Find the lowest point of a narrow, curved valley.

    It minimises Σ 100·(xᵢ₊₁ − xᵢ²)² + (1 − xᵢ)².
    """
    total = 0.0
    for i in range(len(x) - 1):
        total = total + 100 * (x[i + 1] - x[i] ** 2) ** 2 + (1 - x[i]) ** 2
    return total


@real_function(-5.12, 5.12, _each_variable_at(0), kind=Rippled)
def rastrigin(x: Any, cosines: Any) -> Any:
    """Find the lowest point of a bowl that is covered with small dips.

    It minimises Σ xᵢ² + 10·(1 − cos 2πxᵢ), which has a local minimum at every whole number.
    """
    total = 0.0
    for i in range(len(x)):
        total = total + x[i] * x[i] + 10 * (1 - cosines[i])
    return total


@real_function(-32.768, 32.768, _each_variable_at(0), kind=Rippled)
def ackley(x: Any, cosines: Any) -> Any:
    """Find the bottom of the one deep funnel in a rippled plain.

    It minimises Ackley's function.
    """
    squares = ripples = 0.0
    for i in range(len(x)):
        squares = squares + x[i] * x[i]
        ripples = ripples + cosines[i]
    funnel = 20 * (1 - np.exp(-0.2 * np.sqrt(squares / len(x))))
    return funnel + math.e - np.exp(ripples / len(x))


@real_function(-600, 600, _each_variable_at(0))
def griewank(x: Any) -> Any:
    """Find the lowest point of a wide bowl with fine ripples.

    It minimises 1 + Σ xᵢ²/4000 − Π cos(xᵢ/√i), whose ripples couple the variables.
    """
    squares, ripples = 0.0, 1.0
    for i in range(len(x)):
        squares = squares + x[i] ** 2
        ripples = ripples * np.cos(x[i] / math.sqrt(i + 1))
    return 1 - ripples + squares / 4000


@real_function(-500, 500, _each_variable_at(420.968746))
def schwefel(x: Any) -> Any:
    """Find the deepest of many valleys, which lies in a corner, far from the next deepest.

    It minimises Σ 418.98 − xᵢ·sin √|xᵢ|.
    """
    total = 0.0
    for value in x:
        total = total + 418.9828872724338 - value * np.sin(np.sqrt(np.abs(value)))
    return total


_HIMMELBLAU_MINIMA = (3, 2), (-2.805118, 3.131313), (-3.77931, -3.283186), (3.584428, -1.848127)


@real_function(-6, 6, lambda _: _HIMMELBLAU_MINIMA, usual=2, fewest=2, most=2)
def himmelblau(x: Any) -> Any:
    """Find the lowest points of a surface that has four equally deep valleys.

    It minimises (x₁² + x₂ − 11)² + (x₁ + x₂² − 7)².
    """
    return (x[0] ** 2 + x[1] - 11) ** 2 + (x[0] + x[1] ** 2 - 7) ** 2


@real_function(
    (-1.9, -1.1),
    (1.9, 1.1),
    lambda _: ((0.089842, -0.712656), (-0.089842, 0.712656)),
    optimum=-1.0316284534898774,
    usual=2,
    fewest=2,
    most=2,
)
def six_hump_camel(x: Any) -> Any:
    """Find the two deepest of the six valleys of a surface.

    It minimises the six-hump camel back, which has two global minima and four local ones.
    """
    first, second = x[0] ** 2, x[1] ** 2
    return (4 - 2.1 * first + first * first / 3) * first + x[0] * x[1] + 4 * (second - 1) * second


_TROUGH, _CREST = -12.870885497725684, 14.508007927195035


def _shubert_minima(dimensions: int) -> Iterable[Iterable[float]]:
    """One factor of the product is in a trough, and all the others are on a crest."""
    periods = 2 * math.pi * np.arange(-1, 2)
    troughs, crests = periods - 1.42512843, periods - 0.8003211
    for low in range(dimensions):
        yield from product(*(troughs if axis == low else crests for axis in range(dimensions)))


@real_function(
    -10,
    10,
    _shubert_minima,
    optimum=lambda dimensions: _TROUGH * elementary.power(_CREST, dimensions - 1),
    usual=2,
    most=4,
)
def shubert(x: Any) -> Any:
    """Find the deepest pits of a surface that has a great many of them.

    It minimises Π Σⱼ j·cos((j + 1)·xᵢ + j). Two variables have 18 global minima, in pairs.
    """
    total = 1.0
    for value in x:
        waves = 0.0
        for j in range(1, 6):
            waves = waves + j * np.cos((j + 1) * value + j)
        total = total * waves
    return total


_VINCENT_CRESTS = [elementary.exp((0.5 + 2 * turn) * math.pi / 10) for turn in range(-2, 4)]


@real_function(0.25, 10, _each_variable_at(*_VINCENT_CRESTS), 1.0, "max", usual=2, most=4)
def vincent(x: Any) -> Any:
    """Find the peaks of a surface, which are equally high but far from equally wide.

    It maximises the mean of sin(10·ln xᵢ), which has 6ⁿ peaks.
    """
    total = 0.0
    for value in x:
        total = total + np.sin(10 * np.log(value))
    return total / len(x)


@real_function(0, 1, _each_variable_at(0.1, 0.3, 0.5, 0.7, 0.9), 1.0, "max", usual=1, most=4)
def equal_maxima(x: Any) -> Any:
    """Find the peaks of a wave, which are equally high and evenly spaced.

    It maximises the mean of sin⁶(5π·xᵢ), which has 5ⁿ peaks.
    """
    total = 0.0
    for value in x:
        total = total + np.sin(5 * math.pi * value) ** 6
    return total / len(x)
