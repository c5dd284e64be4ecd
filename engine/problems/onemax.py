"""OneMax."""

from typing import Annotated

from engine.compiler.structs import Ints
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.bits import Bits, count_ones
from engine.support.limits import MAX_LENGTH

Length = Annotated[int, Param("Bits in the genome.", 1, MAX_LENGTH)]


class OneMax(Problem):
    def phenotype(self, words: Ints) -> str:
        return f"{self.encoding.unpack(words).sum()} of {self.encoding.length} ones"


@problem
def onemax(length: Length = 128) -> Problem:
    """Count the ones. The paper calls it MaxOnes."""
    return OneMax(encoding=Bits(length), fitness=count_ones, optimum=length)
