"""What the built-in problems on trees have in common."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from engine.compiler.structs import Ints
from engine.core.parameters import Param
from engine.core.problem import Problem
from engine.encodings.trees import Trees
from engine.encodings.trees.encoding import MAX_DEPTH, MAX_SIZE
from engine.support.wording import count

MaxSize = Annotated[int, Param("The most nodes in a tree.", 1, MAX_SIZE)]
MaxDepth = Annotated[int, Param("The most levels below a tree's root.", 1, MAX_DEPTH)]


class Working(NamedTuple):
    """The values of a tree's nodes in some of the cases that it is tried on."""

    cases: list[str]
    values: list[list[str]]
    """For each node, its value in each case."""
    wanted: list[str]
    conclusion: str
    """A sentence on how the fitness follows from all the cases."""


@dataclass(eq=False, kw_only=True)
class TreeProblem(Problem):
    encoding: Trees

    def phenotype(self, words: Ints) -> str:
        return count(int(np.count_nonzero(words)), "node")

    def working(self, words: Ints) -> Working | None:
        """It is None if the nodes have no values, as in a program that acts."""
        return None
