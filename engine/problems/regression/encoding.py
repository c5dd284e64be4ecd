"""Trees that are arithmetic formulas."""

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

from engine.core.encoding import Tables
from engine.encodings.trees import Trees
from engine.encodings.trees.nodes import symbol
from engine.problems.formulas.machine import Step

STEPS = {"+": Step.ADD, "-": Step.SUBTRACT, "*": Step.MULTIPLY, "/": Step.DIVIDE, "**": Step.POW}
STEPS |= {
    name: Step[name.upper()]
    for name in ("sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "tanh", "abs")
}
"""The functions that a formula may have. numpy has each under the same name."""
NODES = {name: symbol(int(step), 2 if step < Step.NEGATE else 1) for name, step in STEPS.items()}
ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, SQRT, EXP, LOG, SIN, COS = [*NODES.values()][:10]
FIRST_VARIABLE = 64
"""The number of the first variable's symbol. A function's number is its `Step`."""


class Formulas(Trees):
    """A symbol is the same node whichever functions are in use, so kernels can know its meaning."""

    operators: ClassVar[Mapping[str, Tables]] = {
        **Trees.operators,
        "recommended": {
            "population": {"kind": "multiset", "size": 40},
            "initialisation": {"name": "ramped-half-and-half", "most": 3},
            "selection": {"name": "tournament", "size": 2},
            "crossover": {"name": "subtree", "probability": 0.3, "functions": 0.6},
            "mutation": {"name": "any-move", "probability": 0.9},
            "local_search": {"name": "least-squares"},
            "replacement": {"name": "size-layers"},
            "extinction": {"name": "periodic", "period": 25},
            "stop": {"evaluations": 1_000_000, "optimum": True},
        },
        # A generation then costs far fewer evaluations, and gains less.
        "recommended, unfitted": {
            "population": {"kind": "multiset", "size": 60},
            "crossover": {"name": "subtree", "probability": 0.8, "functions": 0.6},
            "mutation": {"name": "any-move", "probability": 0.4},
            "extinction": {"name": "periodic", "period": 80},
        },
        "recommended, several": {
            "population": {"kind": "multiset", "size": 60},
            "local_search": {"name": "least-squares"},
            "replacement": {"name": "crowding-distance"},
            "extinction": {"name": "periodic", "period": 20, "archive": 0.5},
            "stop": {"evaluations": 500_000},
        },
    }

    @property
    def can_be_fitted(self) -> bool:
        """Whether a formula can be written as a sum of terms with coefficients."""
        return self.constants is not None and self.symbols.keys() >= {"+", "*"}

    @property
    def special_cases(self) -> tuple[str, ...]:
        return () if self.can_be_fitted else ("unfitted",)

    @cached_property
    def symbols(self) -> dict[str, int]:
        variables = {name: symbol(FIRST_VARIABLE + at, 0) for at, name in enumerate(self.terminals)}
        return variables | {name: NODES[name] for name, _ in self.functions}
