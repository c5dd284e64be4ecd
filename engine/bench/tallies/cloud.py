"""Children on the landscape of a function of real variables."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.bench.evaluator import Evaluator
from engine.bench.measurements import Cloud
from engine.compiler.structs import FloatMatrix, Floats, IntMatrix, Ints
from engine.encodings.coded_reals import CodedReals
from engine.encodings.reals import Reals
from engine.problems.landscape import Landscape
from engine.support.errors import RunError

_GRID_POINTS = {1: 600, 2: 128 * 128}
_GRID_NUMBERS = 1 << 20
_FEWEST_POINTS = 100


@dataclass(frozen=True, eq=False)
class Terrain:
    """The slice of the landscape along the first two variables, through one genotype."""

    encoding: Reals | CodedReals
    goal: str
    ground: NDArray[np.float64] | None

    @classmethod
    def of(cls, evaluator: Evaluator, through: Ints) -> "Terrain | None":
        problem, encoding = evaluator.problem, evaluator.problem.encoding
        if not isinstance(encoding, Reals | CodedReals):
            return None
        point = encoding.variables(through)
        axes = min(2, len(point))
        count = min(_GRID_POINTS[axes], _GRID_NUMBERS // len(point))
        if not isinstance(problem, Landscape):
            count = min(count, evaluator.affordable // 4) if isinstance(encoding, Reals) else 0
        if count < _FEWEST_POINTS:
            return cls(encoding, problem.goal, None)
        side = int(count ** (1 / axes))
        lines = np.linspace(encoding.lower[:axes], encoding.upper[:axes], side, axis=1)
        grid = np.tile(point, (side**axes, 1))
        grid[:, :axes] = np.stack(np.meshgrid(*lines, indexing="ij"), -1).reshape(-1, axes)
        heights = _heights(evaluator, grid)
        ground = None if heights is None else heights.reshape((side,) * axes)
        return cls(encoding, problem.goal, ground)

    def cloud(self, parents: IntMatrix, children: IntMatrix) -> Cloud:
        lower, upper = np.array(self.encoding.lower[:2]), np.array(self.encoding.upper[:2])

        def points(words: IntMatrix) -> FloatMatrix:
            variables = self.encoding.variables(words)[:, :2]
            if len(lower) == 2:
                return variables
            curve = np.zeros(2) if self.ground is None else self.ground
            heights = np.interp(variables, np.linspace(lower[0], upper[0], len(curve)), curve)
            return np.hstack((variables, heights))

        return Cloud(lower, upper, self.ground, self.goal, points(parents), points(children))


def _heights(evaluator: Evaluator, grid: FloatMatrix) -> Floats | None:
    problem = evaluator.problem
    if isinstance(problem, Landscape):
        return np.broadcast_to(problem.heights(list(grid.T)), len(grid)).astype(float)
    try:
        return problem.sign * evaluator.scores(problem.encoding.pack(grid))
    except RunError:  # a point that no child need ever reach
        return None
