"""Initialisation: where the first population and newcomers come from."""

from typing import Annotated

from engine.compiler.kernels import call
from engine.core.parameters import Param
from engine.core.population import Population
from engine.core.run import Run
from engine.encodings.bits import Bits, BitString, low_bits
from engine.stages.decorators import initialisation


@initialisation()
def random(run: Run, population: Population, row: int) -> None:
    """Every genotype is equally likely."""
    call(run.randomise, run, population, row)


@initialisation(Bits)
def biased(
    genes: BitString,
    run: Run,
    ones: Annotated[float, Param("Chance that each bit is a one.", 0, 1)] = 0.1,
) -> None:
    """Ones are rare, or common. That suits a knapsack in which only a few items fit."""
    for word in range(len(genes.words)):
        genes.words[word] = run.rng.coins(ones) & low_bits(min(64, genes.length - 64 * word))
