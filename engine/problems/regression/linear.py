"""Linear least squares, by modified Gram-Schmidt. It gives the same digits on every machine."""

import math

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats, Struct

_DEPENDENT = 1e-11  # the share of a column's square below which the others already hold it


class LinearFit(Struct):
    columns: FloatMatrix
    target: Floats
    rows: int  # a multiple of 4
    coefficients: Floats  # 0 for a column that is undefined, or that adds nothing to earlier ones
    # Working space.
    basis: FloatMatrix
    triangle: FloatMatrix
    residual: Floats
    scales: Floats
    solution: Floats

    def __init__(self, columns: int, rows: int) -> None:
        super().__init__()
        self.columns, self.basis = np.zeros((2, columns, rows))
        self.rows = rows
        self.target, self.residual = np.zeros((2, rows))
        self.coefficients, self.scales, self.solution = np.zeros((3, columns))
        self.triangle = np.zeros((columns, columns))

    @kernel
    def solve(self, count: int) -> float:
        """Fit the first `count` columns to the target, and return the sum of squared errors."""
        rows, residual = self.rows, self.residual
        for row in range(rows):
            residual[row] = self.target[row]
        for column in range(count):
            self.coefficients[column] = 0.0
            if self._extend_basis(column):
                self.coefficients[column] = _take_out(residual, self.basis[column], rows)
        for column in range(count - 1, -1, -1):
            if self.scales[column] != 0:
                for later in range(column + 1, count):
                    self.coefficients[column] -= (
                        self.triangle[column, later] * self.coefficients[later]
                    )
                self.coefficients[column] /= self.triangle[column, column]
        for column in range(count):
            self.coefficients[column] *= self.scales[column]
        return _dot(residual, residual, rows)

    @kernel
    def _extend_basis(self, column: int) -> bool:
        given, vector, rows = self.columns[column], self.basis[column], self.rows
        self.triangle[: column + 1, column] = 0.0
        self.scales[column], square = 0.0, _dot(given, given, rows)
        if not 1e-300 < square < 1e300:
            return False
        scale = 1 / math.sqrt(square)
        for row in range(rows):
            vector[row] = given[row] * scale
        for earlier in range(column):
            if self.scales[earlier] != 0:
                self.triangle[earlier, column] = _take_out(vector, self.basis[earlier], rows)
        left = _dot(vector, vector, rows)
        if left < _DEPENDENT:
            return False
        self.scales[column], self.triangle[column, column] = scale, math.sqrt(left)
        stretch = 1 / math.sqrt(left)
        for row in range(rows):
            vector[row] *= stretch
        return True

    @kernel
    def loss_without(self, column: int, count: int) -> float:
        """How much the last `solve` would have lost without a column that it used."""
        inverse, square = self.solution, 0.0  # that column's row of the triangle's inverse
        for later in range(column, count):
            inverse[later] = 0.0
            if self.scales[later] != 0:
                total = 1.0 if later == column else 0.0
                for between in range(column, later):
                    total -= inverse[between] * self.triangle[between, later]
                inverse[later] = total / self.triangle[later, later]
                square += inverse[later] * inverse[later]
        coefficient = self.coefficients[column] / self.scales[column]
        return float(coefficient * coefficient / square)


@kernel
def _dot(first: Floats, second: Floats, rows: int) -> float:
    """Four sums in a fixed order, which do not wait for each other."""
    a = b = c = d = 0.0
    for row in range(0, rows, 4):
        a += first[row] * second[row]
        b += first[row + 1] * second[row + 1]
        c += first[row + 2] * second[row + 2]
        d += first[row + 3] * second[row + 3]
    return (a + b) + (c + d)


@kernel
def _take_out(vector: Floats, unit: Floats, rows: int) -> float:
    """Subtract a vector's part along a unit vector, and return the length of that part."""
    along = _dot(vector, unit, rows)
    for row in range(rows):
        vector[row] -= along * unit[row]
    return along
