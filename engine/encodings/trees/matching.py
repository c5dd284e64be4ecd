"""Finds where the subtrees of a child stood in its parents, by comparing the trees."""

import numpy as np

from engine.compiler.structs import Ints
from engine.encodings.trees.nodes import end_of


def _subtrees(words: Ints) -> list[tuple[int, ...]]:
    used = words[words != 0].tolist()
    return [tuple(used[start : end_of(used, start)]) for start in range(len(used))]


def _common_start(one: tuple[int, ...], other: tuple[int, ...]) -> int:
    shorter = min(len(one), len(other))
    return next((place for place in range(shorter) if one[place] != other[place]), shorter)


def sources_of(child: Ints, parents: list[Ints]) -> tuple[Ints, Ints]:
    """For each subtree of a child, the number of its parent and its position there, or -1 twice.

    The child is taken to be the first parent with one stretch changed. Subtrees in that stretch
    are sought in the last parent first. A subtree that is found takes all its nodes with it.
    """
    own, theirs = _subtrees(child), [*map(_subtrees, parents)]
    nodes, before = own[0], theirs[0][0]
    start = _common_start(nodes, before)
    end = len(nodes) - _common_start(nodes[start:][::-1], before[start:][::-1])
    places: dict[tuple[int, ...], tuple[int, int]] = {}
    for parent, subtrees in enumerate(theirs):
        # Of equal subtrees, the one nearest to the change is written last, and so is kept.
        for place in sorted(range(len(subtrees)), key=lambda place: -abs(place - start)):
            places[subtrees[place]] = parent, place
    sources, positions = np.zeros((2, len(child)), np.int64)
    position = 0
    while position < len(own):
        size = len(own[position])
        parent, place = places.get(own[position], (-1, -1))
        if position + size <= start:
            parent, place = 0, position
        elif position >= end:
            parent, place = 0, position + len(before) - len(nodes)
        size = size if parent >= 0 else 1
        sources[position : position + size] = parent
        positions[position : position + size] = place + np.arange(size)
        position += size
    return sources, positions
