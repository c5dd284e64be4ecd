"""What linkage learning has learnt, as a matrix with a row and a column for each gene."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import FloatMatrix
from engine.core.canvas import Canvas
from engine.core.encoding import Flags
from engine.operators.linkage.pyramid import ORDER, START
from engine.support.wording import listing

_MOST_CELLS = 256
_GAP = 0.08
_DARKEST = np.uint8(255)

Shades = NDArray[np.uint8]
"""Bytes keep the picture of a thousand genes quick."""


class Group(NamedTuple):
    start: int
    """Its first place in the tree's order of genes."""
    size: int
    strength: float


def groups_in(tree: FloatMatrix) -> list[Group]:
    """A tree's groups, smallest first."""
    length = tree.shape[1]
    listed = np.nan_to_num(tree[START:]).clip(0, length).T.tolist()
    return [
        Group(int(start), int(size), strength)
        for start, size, strength in listed
        if 1 < size <= length - start
    ]


def _joints(tree: FloatMatrix) -> FloatMatrix:
    """For each two neighbours in the tree's order, the strength of the least group with both."""
    joints = np.zeros(tree.shape[1] - 1)
    for start, size, strength in reversed(groups_in(tree)):
        joints[start : start + size - 1] = strength
    return joints


def clearest_groups(tree: FloatMatrix) -> list[Group]:
    """Groups that share no gene, chosen by how much stronger they are than what surrounds them."""
    joints, length = np.pad(_joints(tree), 1), tree.shape[1]

    def contrast(group: Group) -> float:
        outside = max(joints[group.start], joints[group.start + group.size])
        return float(group.strength / (outside + 0.01))

    chosen, is_taken = [], np.zeros(length, bool)
    for group in sorted(groups_in(tree), key=contrast, reverse=True):
        places = slice(group.start, group.start + group.size)
        if contrast(group) > 2 and group.size <= length // 2 and not is_taken[places].any():
            is_taken[places] = True
            chosen.append(group)
    return sorted(chosen)


def genes_of(tree: FloatMatrix, group: Group) -> list[int]:
    return sorted(np.nan_to_num(tree[ORDER, group.start :][: group.size]).astype(int).tolist())


def linkage_canvas(tree: FloatMatrix, links: Flags | None = None) -> Canvas:
    """The matrix twice: with the genes in their own order, and with each group's side by side."""
    length, canvas = tree.shape[1], Canvas()
    places = np.argsort(tree[ORDER])
    shades = _shades(tree)
    if links is not None and links.any():
        order = np.argsort(places)
        shades = np.maximum(shades // 2, links.take(order, 0).take(order, 1) * _DARKEST)
    np.fill_diagonal(shades, _DARKEST)

    right = (1 + _GAP) * length
    for left, matrix, name in (
        (0, shades.take(places, 0).take(places, 1), "by position"),
        (right, shades, "sorted into groups"),
    ):
        canvas.grid(_shrunk(matrix)[::-1], "accent", x=(left, left + length), y=(0, length))
        canvas.rectangle(left, 0, length, length, "border", fill=0, edge=1)
        canvas.text(left + length / 2, -0.07 * length, name, "muted")
    for group in clearest_groups(tree):
        corner, size = (right + group.start, length - group.start - group.size), group.size
        tip = f"Genes {listing(genes_of(tree, group))}"
        canvas.rectangle(*corner, size, size, 1, fill=0, edge=1.5, tip=tip)
    canvas.limits(-0.02 * length, right + 1.02 * length, -0.14 * length, 1.02 * length)
    return canvas


def _shades(tree: FloatMatrix) -> Shades:
    """In the tree's order, two genes are as strongly linked as the weakest joint between them."""
    joints, length = _joints(tree), tree.shape[1]
    steps = (_DARKEST * joints / (joints.max(initial=0) or 1)).astype(np.uint8)
    shades = np.zeros((length, length), np.uint8)
    for place in range(1, length):
        shades[place, :place] = np.minimum(shades[place - 1, :place], steps[place - 1])
        shades[place, place - 1] = steps[place - 1]
    return np.maximum(shades, shades.T)


def _shrunk(matrix: Shades) -> Shades:
    """Where several cells share a pixel, the darkest shows."""
    step = -(-len(matrix) // _MOST_CELLS)
    padded, offsets = np.pad(matrix, (0, -len(matrix) % step)), np.ndindex(step, step)
    return np.asarray(np.max([padded[row::step, column::step] for row, column in offsets], axis=0))
