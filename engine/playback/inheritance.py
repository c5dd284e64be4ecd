"""What a child has from each parent. It is found by comparing, so it holds for any crossover."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import Ints
from engine.core.encoding import Encoding
from engine.encodings.tour import Tour
from engine.playback.figures import Donor


def donors_of(
    encoding: Encoding, parents: Sequence[Ints], child: Ints, cuts: Sequence[int], side: int
) -> Ints:
    """The `Donor` of each gene of a child.

    `side` is the parent that the child began as, which settles it where the parents are equal.
    """
    genes = encoding.unpack(child)
    donors = _donors(*(genes == encoding.unpack(parent) for parent in parents))
    if not cuts:
        return donors
    # The pieces alternate between the parents. Either may have given the first.
    pieces = (side + np.searchsorted(sorted(cuts), np.arange(encoding.length), "right")) % 2
    pieces = max(pieces, 1 - pieces, key=lambda guess: int((guess == donors).sum()))
    return np.where(donors == Donor.EITHER, pieces, donors)


def edge_donors(encoding: Tour, parents: Sequence[Ints], tour: Ints) -> Ints:
    """The `Donor` of the edge that leaves each position of a tour."""
    return _donors(*(shared_edges(encoding, tour, parent) for parent in parents))


def shared_edges(encoding: Tour, tour: Ints, other: Ints) -> NDArray[np.bool_]:
    """For each position of a tour, whether the other also has the edge to the next city."""
    following = np.empty_like(other)
    following[other] = np.roll(other, -1)
    ends = np.roll(tour, -1)
    shared: NDArray[np.bool_] = following[tour] == ends
    return shared if encoding.directed else shared | (following[ends] == tour)


def _donors(in_first: NDArray[np.bool_], in_second: NDArray[np.bool_]) -> Ints:
    cases = [in_first & in_second, in_first, in_second]
    return np.select(cases, [Donor.EITHER, Donor.FIRST, Donor.SECOND], Donor.NEITHER)
