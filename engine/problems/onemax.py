"""OneMax."""

from typing import Annotated

from engine.core.encodings.bits import Bits, count_ones
from engine.core.limits import MAX_LENGTH
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.core.structs import Ints

Length = Annotated[int, Param("Bits in the genome.", 1, MAX_LENGTH)]


class OneMax(Problem):
    def phenotype(self, words: Ints) -> str:
        return f"{self.encoding.unpack(words).sum()} of {self.encoding.length} ones"


@problem
def onemax(length: Length = 128) -> Problem:
    """Count the ones. The paper calls it MaxOnes."""
    return OneMax(encoding=Bits(length), fitness=count_ones, optimum=length)
