"""The crossover for permutations in which it matters what comes before what, as in a schedule."""

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import copy_words
from engine.core.details import Detail
from engine.core.draws import Draw, happens
from engine.core.run import Run
from engine.encodings.permutation import Permutation
from engine.stages.decorators import crossover


@crossover(Permutation)
def precedence(first: Ints, second: Ints, run: Run) -> None:
    """At each position, a coin picks the parent whose earliest unused gene comes next.

    A gene that comes before another in both parents does so in the children too. This is
    Bierwirth, Mattfeld and Kopfer's PPX.
    """
    mother, father = run.scratch[0, : len(first)], run.scratch[1, : len(first)]
    copy_words(mother, first)
    copy_words(father, second)
    _merge(first, mother, father, run, 0)
    _merge(second, father, mother, run, 1)


@kernel
def _merge(child: Ints, own: Ints, other: Ints, run: Run, side: int) -> None:
    """The first child tosses the coins, and the second follows them."""
    coins, is_used = run.scratch[2], run.scratch[3]
    is_used[:] = 0
    in_own = in_other = 0
    for position in range(len(child)):
        while is_used[own[in_own]]:
            in_own += 1
        while is_used[other[in_other]]:
            in_other += 1
        if side == 0:
            coins[position] = happens(run, Draw.COIN, 0.5)
        child[position] = other[in_other] if coins[position] else own[in_own]
        is_used[child[position]] = 1
        source = in_other if coins[position] else in_own
        run.trace.detail(Detail.EARLIEST, side, position, side ^ coins[position], source)
