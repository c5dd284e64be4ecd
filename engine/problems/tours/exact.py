"""The length of the shortest tour of a small instance, by integer programming.

Choose the cheapest edges that enter and leave each city once; while some group of cities is all
but cut off from the rest, forbid that and choose again (Dantzig, Fulkerson and Johnson).
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import FloatMatrix, Floats
from engine.problems.tours.cities import Cities

MAX_SOLVED_CITIES = 60
MAX_SOLVED_DIRECTED_CITIES = 40
# Work is bounded by counts, not by time, so that every machine reaches the same answer.
_FRACTIONAL_ROUNDS = 25
_WHOLE_ROUNDS = 10
_MAX_NODES = 100
_FIRST_EDGES, _MOST_EDGES = 4, 12  # These are numbers of edges for each city.
_SLACK = 1e-6

Mask = NDArray[np.bool_]


def shortest_length(cities: Cities) -> float | None:
    """The length of the shortest tour, or None if proving it is too much work."""
    size = len(cities)
    if size > (MAX_SOLVED_DIRECTED_CITIES if cities.directed else MAX_SOLVED_CITIES):
        return None
    if size <= 2 or not cities.matrix().any():
        return cities.length(np.arange(size))
    model = _Model(cities)
    relaxed = model.relax()
    if relaxed is None:
        return None
    # A tour costs at least the bound plus the surcharge of any edge in it, so few edges matter.
    bound, surcharges = relaxed
    ranked = np.lexsort((model.costs, surcharges.round(6)))
    count = _FIRST_EDGES * size
    for _ in range(_WHOLE_ROUNDS):
        used = model.choose(ranked[:count])
        if used is None and count >= _MOST_EDGES * size:
            return None
        if used is None:
            count = _MOST_EDGES * size
        elif not model.forbid_subtours(used):
            needed = int((surcharges < math.fsum(model.costs * used) - bound - _SLACK).sum())
            if needed <= count:
                return math.fsum(model.lengths * used)
            if needed > _MOST_EDGES * size:
                return None
            count = needed
    return None


class _Model:
    """The linear program. Each edge has a variable that says how much of it the tour uses."""

    def __init__(self, cities: Cities) -> None:
        self._size = size = len(cities)
        pairs = ~np.eye(size, dtype=bool)
        self._starts, self._ends = np.nonzero(pairs if cities.directed else np.triu(pairs))
        self.lengths: Floats = cities.between(self._starts, self._ends)
        # The solver's tolerances are absolute.
        self.costs = 1000 * self.lengths / np.median(self.lengths[self.lengths > 0])
        leaving, entering = (
            np.equal.outer(range(size), side) for side in (self._starts, self._ends)
        )
        self._touching = np.vstack((leaving, entering)) if cities.directed else leaving | entering
        self._degrees = np.full(len(self._touching), 1 if cities.directed else 2)
        self._groups: Mask = np.zeros((0, size), bool)

    def relax(self) -> tuple[float, Floats] | None:
        """A lower bound from fractions of edges, and what using each other edge would add to it."""
        for _ in range(_FRACTIONAL_ROUNDS):
            result = self._solve(slice(None), whole=False)
            if not result.success:
                return None
            if not self.forbid_subtours(result.x):
                break
        return result.fun, np.where(result.x > _SLACK, -1.0, result.lower.marginals)

    def choose(self, edges: NDArray[np.intp]) -> Floats | None:
        """The cheapest whole choice among these edges, as 0 or 1 for every edge."""
        result, used = self._solve(edges, whole=True), np.zeros(len(self.costs))
        if not result.success:
            return None
        used[edges] = result.x.round()
        return used

    def forbid_subtours(self, used: Floats) -> bool:
        """Adds a constraint against each subtour in a solution, and returns whether it had any."""
        weights = np.zeros((self._size, self._size))
        weights[self._starts, self._ends] = used
        groups = _loose_groups(weights + weights.T)
        self._groups = np.vstack((self._groups, *groups))
        return bool(groups)

    def _solve(self, edges: Any, whole: bool) -> Any:
        from scipy.optimize import linprog

        groups = self._groups
        within = groups[:, self._starts[edges]] & groups[:, self._ends[edges]]
        return linprog(
            self.costs[edges],
            within,
            groups.sum(axis=1) - 1,
            self._touching[:, edges],
            self._degrees,
            bounds=(0, 1),
            integrality=int(whole),
            options={"mip_rel_gap": 0, "mip_max_nodes": _MAX_NODES},
        )


def _loose_groups(weights: FloatMatrix) -> list[Mask]:
    """Groups joined to the rest by less than two edges' worth (Stoer and Wagner's minimum cut)."""
    size, found = len(weights), []
    members, merged = np.eye(size, dtype=bool), np.zeros(size, bool)
    for remaining in range(size, 1, -1):
        pull, last = np.where(merged, -math.inf, 0), 0
        for _ in range(remaining):
            before, last = last, int(pull.argmax())
            cut = pull[last]
            pull += weights[last]
            pull[last] = -math.inf
        if cut < 2 - 1e-4:
            found.append(members[last] ^ (2 * members[last].sum() > size))  # Take the smaller side.
        members[before] |= members[last]
        weights[before] += weights[last]
        weights[:, before] += weights[:, last]
        merged[last] = True
    return found
