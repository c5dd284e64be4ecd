"""OneMax and its relatives, each of which is made hard in one way."""

from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import trailing_zeros
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.problem import Problem, problem
from engine.core.run import Run
from engine.encodings.bits import Bits, BitString, count_ones
from engine.support.errors import InputError
from engine.support.limits import MAX_LENGTH

Length = Annotated[int, Param("Bits in the genome.", 1, MAX_LENGTH)]


class OneMax(Problem):
    def phenotype(self, words: Ints) -> str:
        return f"{self.encoding.unpack(words).sum()} of {self.encoding.length} ones"


@problem
def onemax(length: Length = 128) -> Problem:
    """Find the string of bits that has the most ones.

    The paper calls it MaxOnes.
    """
    return OneMax(
        encoding=Bits(length),
        fitness=count_ones,
        optimum=length,
        row_meaning="Each row is one string of bits, and its fitness is its number of ones.",
    )


@kernel
def _leading_ones(genes: BitString) -> int:
    for word in range(len(genes.words)):
        if genes.words[word] != -1:
            return 64 * word + trailing_zeros(~genes.words[word])
    return genes.length


@problem
def leading_ones(length: Length = 64) -> Problem:
    """Find the string of bits that begins with the most ones.

    Only one bit at a time can improve a genotype.
    """
    return Problem(
        encoding=Bits(length),
        fitness=_leading_ones,
        optimum=length,
        row_meaning="Each row is one string of bits: only the ones before its first zero count.",
    )


@kernel
def _jump(genes: BitString, gap: int) -> int:
    ones = count_ones(genes)
    zeros = genes.length - ones
    return zeros if 0 < zeros < gap else gap + ones


@problem
def jump(
    length: Length = 32,
    gap: Annotated[int, Param("Bits that must flip at once to cross the moat.", 1, MAX_LENGTH)] = 3,
) -> Problem:
    """Find the string of all ones, although the strings closest to it score badly.

    This is OneMax with a moat of low fitness round the optimum, which crossover helps to jump. A
    genotype scores `gap` plus its ones, but with 1 to `gap` − 1 zeros it scores only its zeros.
    """
    if gap > length:
        raise InputError(
            f"problem.gap must be at most the length, {length:,}, not {gap:,}.", "problem.gap"
        )
    return OneMax(
        encoding=Bits(length),
        fitness=_jump,
        data=(gap,),
        optimum=length + gap,
        row_meaning="Each row is one string of bits: more ones are better, except near the top.",
    )


@kernel
def _two_max(genes: BitString) -> int:
    ones = count_ones(genes)
    return max(ones, genes.length - ones)


@kernel
def _held_extremes(run: Run, population: Population) -> int:
    all_zeros = all_ones = False
    for row in range(population.support):
        if population.score[row] >= run.optimal_score:
            all_zeros |= population.genes[row, 0] == 0
            all_ones |= population.genes[row, 0] != 0
    return int(all_zeros) + int(all_ones)


@problem
def two_max(length: Length = 32) -> Problem:
    """Find a string of all ones or of all zeros, which are equally good.

    Can a population hold both peaks?
    """
    return OneMax(
        encoding=Bits(length),
        fitness=_two_max,
        optimum=length,
        peaks=_held_extremes,
        row_meaning="Each row is one string of bits, and it scores whichever bit it has more of.",
    )
