"""Linear algebra on lower triangles, whose rows lie one after another in a flat array.

A library's results differ between machines in the last digit. These sums have a fixed order.
"""

import math

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats

_LEAST_VARIANCE = 1e-100
_LEAST_PIVOT = 1e-15  # as a share of its variance; below it, a pivot is only rounding error


@kernel
def triangle_size(rows: int) -> int:
    return rows * (rows + 1) >> 1


@kernel
def row_of(triangle: Floats, row: int) -> Floats:
    start = triangle_size(row)
    return triangle[start : start + row + 1]


@kernel
def dot(first: Floats, second: Floats, count: int) -> float:
    """Over the first `count` places. Two sums run side by side, so that neither has to wait."""
    even = odd = 0.0
    for pair in range(count >> 1):
        even += first[2 * pair] * second[2 * pair]
        odd += first[2 * pair + 1] * second[2 * pair + 1]
    if count & 1:
        even += first[count - 1] * second[count - 1]
    return even + odd


@kernel
def solve(a: Floats, y: FloatMatrix, z: FloatMatrix) -> None:
    """Make each row of `z` the solution of A z = y for a column of `y`."""
    for i in range(len(y)):
        a_i = row_of(a, i)
        inverse = 1 / a_i[i]
        for column in range(len(z)):
            z[column, i] = (y[i, column] - dot(a_i, z[column], i)) * inverse


@kernel
def factorise(c: Floats, a: Floats, n: int) -> None:
    """Find the A with A Aᵀ = C (Cholesky).

    Rounding may leave a very thin C with no such A. Its diagonal is then raised until it has one.
    """
    lift = 10 * _LEAST_PIVOT
    while not _try_to_factorise(c, a, n):
        for i in range(n):
            c_i = row_of(c, i)
            c_i[i] = max(abs(c_i[i]), _LEAST_VARIANCE) * (1 + lift)
            if lift > n:  # nothing sound is left, as after an edit by hand
                c_i[:] = 0.0
                c_i[i] = 1.0
        lift *= 100


@kernel
def _try_to_factorise(c: Floats, a: Floats, n: int) -> bool:
    for j in range(n):
        a_j, variance = row_of(a, j), row_of(c, j)[j]
        pivot = variance - dot(a_j, a_j, j)
        if not (pivot > _LEAST_PIVOT * variance and variance >= _LEAST_VARIANCE):
            return False
        a_j[j] = math.sqrt(pivot)
        inverse = 1 / a_j[j]
        for i in range(j + 1, n):
            a_i = row_of(a, i)
            a_i[j] = (row_of(c, i)[j] - dot(a_i, a_j, j)) * inverse
    return True
