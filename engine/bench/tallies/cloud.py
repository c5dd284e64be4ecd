"""Children on the landscape of a function of real variables."""

from dataclasses import replace

import numpy as np

from engine.bench.evaluator import Evaluator
from engine.bench.measurements import Cloud
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.core.encoding import Encoding
from engine.problems.landscape import Landscape
from engine.support.errors import RunError

_GRID_POINTS = {1: 600, 2: 128 * 128}
_GRID_NUMBERS = 1 << 20
_FEWEST_POINTS = 100


def empty_cloud(evaluator: Evaluator, through: Ints) -> Cloud | None:
    """The slice of the landscape through a genotype, along the first two variables that can vary.

    There is none if the genotypes are not points in a space, or if every variable is fixed.
    """
    problem, encoding = evaluator.problem, evaluator.problem.encoding
    point, bounds = encoding.variables(through), encoding.variable_bounds
    if point is None or bounds is None or not len(axes := np.flatnonzero(np.less(*bounds))[:2]):
        return None
    lower, upper, ground = bounds[0][axes], bounds[1][axes], None
    count = min(_GRID_POINTS[len(axes)], _GRID_NUMBERS // len(point))
    if not isinstance(problem, Landscape):  # then the points of the grid must be genotypes
        count = min(count, evaluator.affordable // 4) if encoding.is_continuous else 0
    count = 0 if problem.objectives else count  # Several objectives have no single landscape.
    if count >= _FEWEST_POINTS:
        side = int(count ** (1 / len(axes)))
        steps = np.meshgrid(*np.linspace(lower, upper, side, axis=1), indexing="ij")
        grid = np.tile(point, (steps[0].size, 1))
        grid[:, axes] = np.stack(steps, -1).reshape(-1, len(axes))
        if (heights := _heights(evaluator, grid)) is not None:
            ground = heights.reshape(steps[0].shape)
    return Cloud(axes, lower, upper, ground, problem.goal, np.empty((0, 2)), np.empty((0, 2)))


def with_points(cloud: Cloud, encoding: Encoding, parents: IntMatrix, children: IntMatrix) -> Cloud:
    def points(words: IntMatrix) -> FloatMatrix:
        variables = np.asarray(encoding.variables(words))[:, cloud.axes]
        if len(cloud.axes) == 2:
            return variables
        curve = np.zeros(2) if cloud.ground is None else cloud.ground
        x = np.linspace(cloud.lower[0], cloud.upper[0], len(curve))
        return np.hstack((variables, np.interp(variables, x, curve)))

    return replace(cloud, parents=points(parents), children=points(children))


def _heights(evaluator: Evaluator, grid: FloatMatrix) -> Floats | None:
    problem = evaluator.problem
    if isinstance(problem, Landscape):
        return np.broadcast_to(problem.heights(list(grid.T)), len(grid)).astype(float)
    try:
        return problem.sign * evaluator.scores(problem.encoding.pack(grid))
    except RunError:  # the function may fail at a point that no child ever reaches
        return None
