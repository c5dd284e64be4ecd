"""What a child has from each parent. It is found by comparing, so it holds for any crossover."""

from collections.abc import Sequence

import numpy as np

from engine.compiler.structs import Ints
from engine.core.encoding import Encoding
from engine.encodings.trees.matching import sources_of
from engine.playback.figures import Donor


def inherits_by_position(encoding: Encoding) -> bool:
    """Whether a child inherits genes in their places, rather than traits such as a tour's edges."""
    return encoding.is_aligned and encoding.trait_noun == encoding.gene_noun


def donors_of(
    encoding: Encoding, parents: Sequence[Ints], child: Ints, cuts: Sequence[int], side: int
) -> Ints:
    """The `Donor` of the trait at each position of a child.

    `side` is the parent that the child began as, which decides where the parents are equal.
    """
    if encoding.varies_in_size:
        return subtree_donors(parents, child, side)[0]
    in_first, in_second = (encoding.shared_traits(child, parent) for parent in parents)
    cases = [in_first & in_second, in_first, in_second]
    donors = np.select(cases, [Donor.EITHER, Donor.FIRST, Donor.SECOND], Donor.NEITHER)
    if not (cuts and inherits_by_position(encoding)):
        return donors
    # The pieces alternate between the parents. Either may have given the first.
    pieces = (side + np.searchsorted(sorted(cuts), np.arange(encoding.length), "right")) % 2
    pieces = max(pieces, 1 - pieces, key=lambda guess: int((guess == donors).sum()))
    return np.where(donors == Donor.EITHER, pieces, donors)


def subtree_donors(parents: Sequence[Ints], child: Ints, side: int) -> tuple[Ints, Ints]:
    """The `Donor` of each subtree of a child, and the subtree's position in that parent."""
    sources, positions = sources_of(child, [parents[side], parents[1 - side]])
    return np.where(sources < 0, Donor.NEITHER, sources ^ side), positions
