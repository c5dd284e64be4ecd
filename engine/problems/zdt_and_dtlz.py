"""The standard test problems with several objectives, all of which are minimised.

ZDT is by Zitzler, Deb and Thiele, and DTLZ by Deb, Thiele, Laumanns and Zitzler. In each, the first
variables give the place along the front, and the others decide g, the distance from it.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations, islice, product
from typing import Annotated

import numpy as np

from engine.compiler import elementary
from engine.compiler.kernels import F, Function, kernel
from engine.compiler.structs import FloatMatrix, Floats
from engine.core.objectives import MAX_OBJECTIVES, Objectives, ReferencePoint, names_of
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.reals import Reals
from engine.problems.landscape import MAX_DIMENSIONS
from engine.problems.real_functions import point_meaning
from engine.support.errors import InputError

_FRONT_POINTS = 240
_MEANING = point_meaning("reals")


def _zdt(
    usual: int,
    second: Callable[[float], float],
    *stretches: tuple[float, float],
    reach: float = 0.0,
) -> Callable[[F], F]:
    """On the true front, f1 runs over the stretches and `second` gives f2."""

    def true_front() -> FloatMatrix:
        each = _FRONT_POINTS // len(stretches)
        firsts = np.concatenate([np.linspace(*stretch, each) for stretch in stretches])
        return np.array([(first, second(first)) for first in firsts.tolist()])

    def decorate(function: F) -> F:
        def build(
            dimensions: Annotated[int, Param("Variables.", 2, MAX_DIMENSIONS)] = usual,
            reference_point: ReferencePoint = (1.1, 1.1),
        ) -> Problem:
            lower, upper = np.array([(0, 1), *[(-reach, reach or 1)] * (dimensions - 1)]).T + 0.0
            return Problem(
                encoding=Reals(dimensions, lower, upper),
                fitness=function,
                goal="min",
                objectives=Objectives(names_of(2), reference_point or (1.1, 1.1), true_front),
                row_meaning=_MEANING,
            )

        return _registered(function, build)

    return decorate


def _registered(function: F, build: Function) -> F:
    build.__name__, build.__doc__ = function.__name__, function.__doc__
    problem(build)
    return kernel(function)


@kernel
def _mean_of_rest(x: Floats) -> float:
    total = 0.0
    for value in x[1:]:
        total += value
    return total / (len(x) - 1)


@_zdt(30, lambda first: 1 - math.sqrt(first), (0, 1))
def zdt1(x: Floats, f: Floats) -> None:
    """Lower two objectives at once, where the best trade-offs form a convex curve."""
    g = 1 + 9 * _mean_of_rest(x)
    f[0], f[1] = x[0], g * (1 - math.sqrt(x[0] / g))


@_zdt(30, lambda first: 1 - first * first, (0, 1))
def zdt2(x: Floats, f: Floats) -> None:
    """Lower two objectives whose front is concave, so that no weighted sum finds its middle."""
    g = 1 + 9 * _mean_of_rest(x)
    f[0], f[1] = x[0], g - x[0] * x[0] / g


@_zdt(
    30,
    lambda first: 1 - math.sqrt(first) - first * elementary.sin(10 * math.pi * first),
    (0, 0.0830015), (0.1822288, 0.2577623), (0.4093137, 0.4538821), (0.6183968, 0.6525117),
    (0.8233318, 0.8518328),
)  # fmt: skip
def zdt3(x: Floats, f: Floats) -> None:
    """Lower two objectives whose front is broken into five pieces."""
    g = 1 + 9 * _mean_of_rest(x)
    f[0], f[1] = x[0], g * (1 - math.sqrt(x[0] / g)) - x[0] * math.sin(10 * math.pi * x[0])


@_zdt(10, lambda first: 1 - math.sqrt(first), (0, 1), reach=5)
def zdt4(x: Floats, f: Floats) -> None:
    """Lower two objectives that have very many false fronts before the true one."""
    g = 1.0
    for value in x[1:]:
        g += 10 + value * value - 10 * math.cos(4 * math.pi * value)
    f[0], f[1] = x[0], g * (1 - math.sqrt(x[0] / g))


@_zdt(10, lambda first: 1 - first * first, (0.2807754, 1))
def zdt6(x: Floats, f: Floats) -> None:
    """Lower two objectives where random solutions crowd at one end, far from the front."""
    g, wave = 1 + 9 * math.sqrt(math.sqrt(_mean_of_rest(x))), math.sin(6 * math.pi * x[0])
    cube = wave * wave * wave
    f[0] = 1 - math.exp(-4 * x[0]) * cube * cube
    f[1] = g - f[0] * f[0] / g


def _dtlz(
    distance_variables: int,
    true_front: Callable[[int], FloatMatrix],
    worst: Callable[[int], list[float]] = lambda count: [1.1] * count,
) -> Callable[[F], F]:
    """`worst` gives the usual reference point, a tenth beyond the true front."""

    def decorate(function: F) -> F:
        def build(
            objectives: Annotated[int, Param("Objectives.", 2, MAX_OBJECTIVES)] = 3,
            dimensions: Annotated[
                int | None,
                Param(
                    f"Variables. Without it, {distance_variables - 1} more than the objectives.",
                    2,
                    MAX_DIMENSIONS,
                ),
            ] = None,
            reference_point: Annotated[
                tuple[float, ...] | None,
                Param("The hypervolume's corner. Without it, a tenth beyond the true front."),
            ] = None,
        ) -> Problem:
            if dimensions is not None and dimensions < objectives:
                key = "problem.dimensions"
                raise InputError(f"{key} must be at least the {objectives} objectives.", key)
            corner = reference_point or tuple(worst(objectives))
            return Problem(
                encoding=Reals(dimensions or objectives - 1 + distance_variables),
                fitness=function,
                goal="min",
                objectives=Objectives(
                    names_of(objectives), corner, partial(true_front, objectives)
                ),
                row_meaning=_MEANING,
            )

        return _registered(function, build)

    return decorate


def _simplex(count: int) -> FloatMatrix:
    """Evenly spaced points whose coordinates add up to 1 (Das and Dennis)."""
    parts = 1
    while math.comb(parts + count, count - 1) <= _FRONT_POINTS:
        parts += 1
    bars = np.array(
        [
            (-1, *each, parts + count - 1)
            for each in combinations(range(parts + count - 1), count - 1)
        ]
    )
    return np.asarray((np.diff(bars) - 1) / parts)


def _sphere(count: int) -> FloatMatrix:
    points = _simplex(count)
    return np.asarray(points / np.sqrt((points * points).sum(axis=1, keepdims=True)))


@kernel
def _bowl(x: Floats) -> float:
    total = 0.0
    for value in x:
        total += (value - 0.5) * (value - 0.5)
    return total


@kernel
def _rippled_bowl(x: Floats) -> float:
    total = _bowl(x)
    for value in x:
        total += 1 - math.cos(20 * math.pi * (value - 0.5))
    return 100 * total


@kernel
def _on_sphere(x: Floats, f: Floats, radius: float, bias: float) -> None:
    for gene in range(len(f) - 1):
        angle = math.pi / 2 * (x[gene] if bias == 1 else math.pow(x[gene], bias))
        f[len(f) - 1 - gene] = radius * math.sin(angle)
        radius *= math.cos(angle)
    f[0] = radius


@_dtlz(5, lambda count: _simplex(count) / 2, lambda count: [0.55] * count)
def dtlz1(x: Floats, f: Floats) -> None:
    """Lower any number of objectives, whose flat front lies behind very many false ones."""
    rest = (1 + _rippled_bowl(x[len(f) - 1 :])) / 2
    for gene in range(len(f) - 1):
        f[len(f) - 1 - gene] = rest * (1 - x[gene])
        rest *= x[gene]
    f[0] = rest


@_dtlz(10, _sphere)
def dtlz2(x: Floats, f: Floats) -> None:
    """Lower any number of objectives at once, where the best trade-offs lie on a sphere."""
    _on_sphere(x, f, 1 + _bowl(x[len(f) - 1 :]), 1.0)


@_dtlz(10, _sphere)
def dtlz3(x: Floats, f: Floats) -> None:
    """Lower any number of objectives, whose spherical front lies behind very many false ones."""
    _on_sphere(x, f, 1 + _rippled_bowl(x[len(f) - 1 :]), 1.0)


@_dtlz(10, _sphere)
def dtlz4(x: Floats, f: Floats) -> None:
    """Lower any number of objectives, where random solutions crowd at the edges of the front."""
    _on_sphere(x, f, 1 + _bowl(x[len(f) - 1 :]), 100.0)


def _patches(count: int) -> FloatMatrix:
    """Each objective but the last has two stretches on the front of DTLZ7."""
    steps = max(
        side for side in range(1, 121) if side == 1 or math.prod([2 * side] * (count - 1)) <= 256
    )
    values = np.append(
        np.linspace(0.2514118, 0, steps), np.linspace(0.8594008, 0.6316266, steps)
    ).tolist()
    heights = {value: value * (1 + elementary.sin(3 * math.pi * value)) for value in values}
    firsts = islice(
        product(values, repeat=count - 1), 0, None, 1 if count <= 9 else (1 << count - 9) + 1
    )
    return np.array([(*each, 2 * count - sum(heights[value] for value in each)) for each in firsts])


@_dtlz(20, _patches, lambda count: [0.95] * (count - 1) + [round(2.2 * count, 1)])
def dtlz7(x: Floats, f: Floats) -> None:
    """Lower any number of objectives, whose front is broken into separate patches."""
    last = len(f) - 1
    f[last] = (2 + 9 * _mean_of_rest(x[last - 1 :])) * len(f)
    for gene in range(last):
        f[gene] = x[gene]
        f[last] -= x[gene] * (1 + math.sin(3 * math.pi * x[gene]))
