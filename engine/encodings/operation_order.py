"""Permutations read as the order in which operations are put on their machines."""

from collections.abc import Mapping
from typing import ClassVar

from engine.core.encoding import Tables
from engine.encodings.permutation import Permutation


class OperationOrder(Permutation):
    """What matters in such an order is which gene comes before which."""

    operators: ClassVar[Mapping[str, Tables]] = {
        "recommended": {
            "population": {"kind": "multiset", "size": 10},
            "crossover": {"name": "precedence", "probability": 1.0},
            "mutation": {"name": "insertion"},
            "local_search": {"name": "tabu-search"},
            # Each step of the search counts as one or two evaluations.
            "stop": {"evaluations": 3_000_000, "optimum": True},
        },
        "textbook": {
            "crossover": {"name": "order"},
            "mutation": {"name": "swap", "probability": 0.2},
        },
    }
