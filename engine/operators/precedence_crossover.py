"""The crossover for permutations in which it matters what comes before what, as in a schedule."""

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import copy_words
from engine.core.run import Run
from engine.encodings.permutation import Permutation
from engine.stages.decorators import crossover


@crossover(Permutation)
def precedence(first: Ints, second: Ints, run: Run) -> None:
    """At each position, a coin picks the parent whose earliest unused gene comes next.

    A gene that comes before another in both parents does so in the children too. This is
    Bierwirth, Mattfeld and Kopfer's PPX.
    """
    length = len(first)
    mother, father, coins = run.scratch[0, :length], run.scratch[1, :length], run.scratch[2]
    copy_words(mother, first)
    copy_words(father, second)
    for position in range(length):
        coins[position] = run.rng.chance(0.5)
    _merge(first, mother, father, coins, run.scratch[3])
    _merge(second, father, mother, coins, run.scratch[3])


@kernel
def _merge(child: Ints, own: Ints, other: Ints, coins: Ints, is_used: Ints) -> None:
    is_used[:] = 0
    in_own = in_other = 0
    for position in range(len(child)):
        while is_used[own[in_own]]:
            in_own += 1
        while is_used[other[in_other]]:
            in_other += 1
        child[position] = other[in_other] if coins[position] else own[in_own]
        is_used[child[position]] = 1
