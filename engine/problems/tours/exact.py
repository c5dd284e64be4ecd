"""The length of the shortest tour of a small instance, by integer programming."""

import numpy as np

from engine.problems.tours.cities import Cities

MAX_SOLVED_CITIES = 60
# Work is bounded by counts, not by time, so that every machine reaches the same answer.
_MAX_ROUNDS = 25
_MAX_NODES = 200


def shortest_length(cities: Cities) -> float | None:
    """None if it is too much work.

    Choose the cheapest edges that enter and leave each city once; while they form several loops,
    forbid those loops and choose again (Dantzig, Fulkerson and Johnson).
    """
    size = len(cities)
    if size <= 2:
        return cities.length(np.arange(size))
    if size > MAX_SOLVED_CITIES:
        return None
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    pairs = ~np.eye(size, dtype=bool)
    starts, ends = np.nonzero(pairs if cities.directed else np.triu(pairs))
    lengths = cities.between(starts, ends)
    if not lengths.any():
        return 0.0
    costs = 1000 * lengths / np.median(lengths[lengths > 0])  # the solver's tolerances are absolute
    leaving, entering = (side == np.arange(size)[:, np.newaxis] for side in (starts, ends))
    if cities.directed:
        rules = [LinearConstraint(csr_array(np.vstack((leaving, entering))), 1, 1)]
    else:
        rules = [LinearConstraint(csr_array(leaving | entering), 2, 2)]
    whole = False  # fractional solutions expose most loops, and cost far less
    for _ in range(_MAX_ROUNDS):
        options = {"mip_rel_gap": 0, "node_limit": _MAX_NODES}
        result = milp(
            costs, integrality=whole, bounds=Bounds(0, 1), constraints=rules, options=options
        )
        if not result.success:
            return None
        used = result.x > 1e-4
        graph = csr_array((result.x[used], (starts[used], ends[used])), shape=(size, size))
        loops, loop_of = connected_components(graph, directed=False)
        if loops == 1 and used.sum() == size:
            return float(lengths[used].sum())
        if loops == 1:
            whole = True
            continue
        inside = loop_of == np.arange(loops)[:, np.newaxis]
        within = csr_array(inside[:, starts] & inside[:, ends])
        rules.append(LinearConstraint(within, ub=inside.sum(axis=1) - 1))
    return None
