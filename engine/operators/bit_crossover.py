"""Crossover of bit strings."""

from typing import Annotated

from engine.compiler.kernels import kernel
from engine.core.details import Detail
from engine.core.draws import Draw, happens, mask, pick, pick_several
from engine.core.parameters import Param
from engine.core.run import Run
from engine.core.trace import Note
from engine.encodings.bits import Bits, BitString, exchange, exchange_tails
from engine.stages.decorators import crossover
from engine.support.limits import MAX_CUTS


@kernel
def _cut_at(first: BitString, second: BitString, run: Run, cut: int) -> None:
    run.note(Note.CUT, cut)
    run.trace.detail(Detail.TAILS, cut)
    exchange_tails(first, second, cut)


@crossover(Bits)
def n_point(
    first: BitString,
    second: BitString,
    run: Run,
    cuts: Annotated[int, Param("Cut points, all different.", 1, MAX_CUTS)] = 1,
) -> None:
    """Cut both parents at the same random points, and swap every other piece."""
    gaps = first.length - 1
    if cuts == 1 and gaps > 0:
        _cut_at(first, second, run, pick(run, Draw.CUT, gaps, 1))
        return
    for cut in pick_several(run, Draw.CUT, min(cuts, gaps), gaps, 1):
        _cut_at(first, second, run, cut)


@crossover(Bits)
def uniform(
    first: BitString,
    second: BitString,
    run: Run,
    swap: Annotated[float, Param("Chance that a position is swapped.", 0, 1)] = 0.5,
) -> None:
    """Toss a coin at each position to decide which child gets which parent's gene."""
    for word in range(len(first.words)):
        exchange(first, second, word, mask(run, swap, 64 * word, first.length))
    run.trace.detail(Detail.EXCHANGE, swap)


@crossover(Bits)
def midpoint(first: BitString, second: BitString, run: Run) -> None:
    """The first half of one parent and the second half of the other (Bandara and Liew)."""
    if first.length > 1:
        _cut_at(first, second, run, first.length // 2)


@crossover(Bits)
def multiset_n_point(first: BitString, second: BitString, run: Run, clone: int) -> None:
    """Two rows mate once for each pair of copies, and the k-th mating makes k cuts."""
    n_point(first, second, run, min(clone, MAX_CUTS))


@crossover(Bits)
def multiset_uniform(first: BitString, second: BitString, run: Run, clone: int) -> None:
    """Two rows mate once for each pair of copies, and the k-th swaps each position at 0.5 / k."""
    uniform(first, second, run, 0.5 / clone)


@crossover(Bits)
def mixed(
    first: BitString,
    second: BitString,
    run: Run,
    uniform_share: Annotated[float, Param("Share of the matings that are uniform.", 0, 1)] = 0.5,
    cuts: Annotated[int, Param("Cut points of the others.", 1, MAX_CUTS)] = 2,
) -> None:
    """Uniform crossover for some pairs and n-point for the rest.

    Cuts keep neighbouring genes together, and coins mix distant ones faster. Few problems say
    beforehand which they need.
    """
    is_uniform = happens(run, Draw.COIN, uniform_share)
    run.trace.detail(Detail.MIXED, is_uniform)
    if is_uniform:
        uniform(first, second, run, 0.5)
    else:
        n_point(first, second, run, cuts)
