"""The picture of a tree."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, repeat

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.core.canvas import Canvas, Colour
from engine.encodings.trees.tree import Tree, label_text

# The boxes are tall and close together, so that a small picture has room for their texts.
_HEIGHT = 0.7  # The levels are 1 apart.
_GAP = 0.08
_LEAST_WIDTH, _LEAST_LEVELS = 7.0, 4


def _width_of(text: str) -> float:
    """An estimate of a text's width. Texts are scaled to their boxes, so errors vary their size."""
    letters = sum(0.55 if c in "fijlrt.,-I " else 1.5 if c in "mwMW=+−∗÷^…" else 1 for c in text)
    return 0.08 + 0.26 * (letters + 0.2 * sum(map(str.isupper, text)))


def laid_out(tree: Tree, widths: Sequence[float]) -> FloatMatrix:
    """The x and y of each node. A parent stands over the middle of its children, and each subtree
    is pushed as near to its left neighbours as their outlines allow.
    """
    nodes, places = list(tree), np.zeros((len(widths), 2))
    stack: list[tuple[int, int, list[list[float]]]] = []  # start, end, and each level's two edges
    for start in range(len(nodes) - 1, -1, -1):
        outline, roots, end = list[list[float]](), [], start + 1
        for _ in nodes[start].children:
            first, end, own = stack.pop()
            gaps = (left[1] + _GAP - right[0] for left, right in zip(outline, own, strict=False))
            places[first:end, 0] += (shift := max(gaps, default=0.0))
            own = [[low + shift, high + shift] for low, high in own]
            shared = [[a[0], b[1]] for a, b in zip(outline, own, strict=False)]
            outline = shared + max(outline, own, key=len)[len(shared) :]
            roots.append(places[first, 0])
        places[start + 1 : end, 1] -= 1
        places[start, 0] = middle = (roots[0] + roots[-1]) / 2 if roots else 0.0
        stack.append(
            (start, end, [[middle - widths[start] / 2, middle + widths[start] / 2], *outline])
        )
    return places


def _width_in_all(tree: Tree) -> float:
    widths = np.array([_width_of(label_text(node.label)) for node in tree])
    middles = laid_out(tree, widths.tolist())[:, 0]
    return float((middles + widths / 2).max() - (middles - widths / 2).min())


@lru_cache(maxsize=16)
def shortened(tree: Tree, width: int, levels: int) -> tuple[Tree, list[int]]:
    """As many of the tree's top levels as fit that room. A leaf such as …7 stands for 7 nodes.

    The list gives the position in `tree` of each node that is kept.
    """
    kept: list[int] = []

    def top_of(node: Tree, position: int, depth: int) -> Tree:
        kept.append(position)
        if node.children and not depth:
            return Tree(f"…{node.size}")
        starts = accumulate((child.size for child in node.children), initial=position + 1)
        return Tree(node.label, tuple(map(top_of, node.children, starts, repeat(depth - 1))))

    depth = max(1, min(tree.depth, levels - 1))
    while _width_in_all(top := top_of(tree, 0, depth)) > width and depth > 1:
        depth -= 1
        kept.clear()
    return top, kept


def draw_tree(
    tree: Tree,
    canvas: Canvas,
    colours: Mapping[int, Colour] | None = None,
    values: Mapping[int, str] | None = None,
    cut: int | None = None,
) -> FloatMatrix:
    """Returns where the nodes are. `colours` marks some, and `values` are written in others.

    The edge above the node at `cut` is drawn as being cut.
    """
    nodes, written = list(tree), values or {}
    texts = [label_text(node.label) for node in nodes]
    texts = [f"{text} = {written[at]}" if at in written else text for at, text in enumerate(texts)]
    widths = np.array([*map(_width_of, texts)])
    places, parents, waiting = laid_out(tree, widths.tolist()), [], list[int]()
    for position, node in enumerate(nodes):
        parents.append(waiting.pop() if waiting else 0)
        waiting += [position] * len(node.children)
    half = np.array([0, _HEIGHT / 2])
    tops, bottoms, is_whole = places + half, places[parents] - half, np.arange(len(nodes)) > 0
    if cut:
        is_whole[cut] = False
        canvas.segments(tops[cut], bottoms[cut], "bad", width=2, dashed=True)
    canvas.segments(tops[is_whole], bottoms[is_whole], "muted", width=1.2)
    for position, (x, y) in enumerate(places.tolist()):
        node, marked, width = nodes[position], (colours or {}).get(position), widths[position]
        plain: Colour = "faint" if colours is not None or not node.children else "accent"
        canvas.rectangle(
            x - width / 2, y - _HEIGHT / 2, width, _HEIGHT, plain if marked is None else marked,
            text=texts[position], fill=0.18 if marked is None else 0.45, edge=1,
            tip=f"Node {position}: {node.text(4)[:200] if len(nodes) < 300 else texts[position]}",
        )  # fmt: skip
    left, right = (places[:, 0] - widths / 2).min(), (places[:, 0] + widths / 2).max()
    margin = max(0.2, (_LEAST_WIDTH - right + left) / 2)
    canvas.stretch()
    canvas.limits(left - margin, right + margin, min(places[:, 1].min(), -_LEAST_LEVELS) - 0.5, 0.5)
    return places
