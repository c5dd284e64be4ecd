"""The linkage tree: genes are joined into ever larger groups, the most closely linked first.

Thierens introduced it. Groups that would be of no use are left out, as in Goldman and Punch's P3.
"""

import math

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats, Ints
from engine.compiler.words import popcount
from engine.core.details import Detail
from engine.core.run import Run
from engine.encodings.bits import BitString, bit
from engine.operators.linkage.pyramid import ORDER, SIZE, START, STRENGTH, Probing, Pyramid

_UNCONFIRMED = 0.05
"""What is left of a pair's similarity if the probes found no link. They may have missed one."""
_ROUNDING = 1e-9


@kernel
def shuffled(run: Run, count: int) -> Ints:
    numbers = np.zeros(count, np.int64)
    for place in range(count):
        other = run.rng.below(place + 1)
        numbers[place] = numbers[other]
        numbers[other] = place
    return numbers


@kernel
def learn_tree(run: Run, pyramid: Pyramid) -> int:
    """Build the tree of the donors in `members`, and return the number of its groups."""
    _measure(run, pyramid)
    tree = pyramid.tree
    groups = _cluster(run, pyramid.similarity, tree)
    for place in range(run.length):
        run.trace.detail(
            Detail.TREE_COLUMN, tree[ORDER, place], tree[START, place], tree[SIZE, place],
            tree[STRENGTH, place],
        )  # fmt: skip
        for row in range(len(tree) if pyramid.level[0] == 1 else 0):
            pyramid.first_tree[row, place] = tree[row, place]
    run.trace.detail(Detail.LINKAGE_TREE, pyramid.member_count, pyramid.probing[0])
    return groups


@kernel
def _measure(run: Run, pyramid: Pyramid) -> None:
    """Two genes' similarity is their mutual information over their joint entropy, from 0 to 1."""
    length, count, columns = run.length, pyramid.member_count, pyramid.columns
    columns[:] = 0
    ones = np.zeros(length, np.int64)
    for place in range(count):
        donor = BitString(pyramid.donors[pyramid.members[place]], length)
        for gene in range(length):
            columns[gene, place >> 6] |= bit(donor, gene) << (place & 63)
            ones[gene] += bit(donor, gene)
    terms = np.zeros(count + 1)  # Entropies, times the count, are sums of these.
    for amount in range(1, count + 1):
        terms[amount] = amount * math.log(amount)
    is_probed = pyramid.probing[0] == Probing.FINISHED.value
    for gene in range(length):
        links, own = BitString(pyramid.links[gene], length), ones[gene]
        entropy = terms[count] - terms[own] - terms[count - own]
        for other in range(gene):
            both, theirs = 0, ones[other]
            for word in range((count + 63) >> 6):
                both += popcount(columns[gene, word] & columns[other, word])
            joint = terms[count] - terms[both] - terms[own - both] - terms[theirs - both]
            joint -= terms[count - own - theirs + both]
            shared = entropy + terms[count] - terms[theirs] - terms[count - theirs] - joint
            is_linked = is_probed and bit(links, other) == 1
            # If neither gene varies, only a probe can tell that they belong together.
            value = shared / joint if joint > _ROUNDING else 1.0 * is_linked
            value *= _UNCONFIRMED if is_probed and not is_linked else 1.0
            pyramid.similarity[gene, other] = pyramid.similarity[other, gene] = value


@kernel
def _cluster(run: Run, similarity: FloatMatrix, tree: FloatMatrix) -> int:
    """Average linkage, by following a chain of nearest neighbours until two choose each other.

    A cluster is known by its first gene, and `following` leads from there through the others.
    """
    length = run.length
    alive, chain = shuffled(run, length), np.zeros(length, np.int64)
    following, lasts = np.zeros(length, np.int64), np.arange(length)
    sizes, latest = np.ones(length, np.int64), np.full(length, -1)
    firsts, group_sizes = np.zeros(length, np.int64), np.zeros(length, np.int64)
    strengths, depth = np.zeros(length), 0
    for group in range(length - 1):
        left = length - group
        if depth == 0:
            chain[0], depth = alive[run.rng.below(left)], 1
        while True:
            previous = chain[depth - 2] if depth > 1 else -1
            nearest = _nearest(similarity[chain[depth - 1]], alive[:left], chain[:depth], previous)
            if nearest == previous:
                break
            chain[depth] = nearest
            depth += 1
        depth -= 2
        one, other = chain[depth], chain[depth + 1]
        strengths[group] = similarity[one, other]
        if strengths[group] > 1 - _ROUNDING:  # Parts that always go together are never parted.
            for part in (latest[one], latest[other]):
                if part >= 0:
                    group_sizes[part] = 0
        _join(similarity, alive[:left], one, other, sizes[one] / (sizes[one] + sizes[other]))
        following[lasts[one]], lasts[one] = other, lasts[other]
        sizes[one] += sizes[other]
        firsts[group], group_sizes[group], latest[one] = one, sizes[one], group

    places, gene = np.zeros(length, np.int64), alive[0]
    for place in range(length):
        tree[ORDER, place], places[gene] = gene, place
        gene = following[gene]
    count = 0
    tree[SIZE, :] = 0
    for size in range(2, length):  # All the genes together would only copy a donor.
        for group in range(length - 1):
            if group_sizes[group] == size:
                tree[START, count], tree[SIZE, count] = places[firsts[group]], size
                tree[STRENGTH, count] = strengths[group]
                count += 1
    return count


@kernel
def _nearest(similarity: Floats, alive: Ints, chain: Ints, previous: int) -> int:
    """The cluster most like the chain's last. The one before it wins a tie, so the chain ends."""
    nearest, best = previous, similarity[previous] + _ROUNDING if previous >= 0 else -1.0
    for other in alive:
        if similarity[other] > best and not _is_among(chain, other):
            nearest, best = other, similarity[other] + _ROUNDING
    return nearest


@kernel
def _is_among(chain: Ints, cluster: int) -> bool:
    found = False
    for each in chain:
        found |= each == cluster
    return found


@kernel
def _join(similarity: FloatMatrix, alive: Ints, one: int, other: int, share: float) -> None:
    """`one` becomes the union, of which it was that share, and `other` leaves `alive`."""
    for place in range(len(alive)):
        third = alive[place]
        if third == other:
            alive[place] = alive[-1]
            third = alive[place]
        if third != one and third != other:
            mean = share * similarity[one, third] + (1 - share) * similarity[other, third]
            similarity[one, third] = similarity[third, one] = mean
