"""Random trees, and the changes to a tree that several operators make."""

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints, Struct
from engine.compiler.words import rarely
from engine.core.details import Detail
from engine.core.draws import Draw, fraction, pick, quick_normal, settle_whole
from engine.core.run import Run
from engine.encodings.trees.nodes import (
    arity,
    constant,
    depth_of,
    is_constant,
    level_of,
    rounded,
    size_of,
    splice,
    value_of,
)

CONSTANT_DIGITS = 3
LEAST_FIRST_DEPTH, MOST_FIRST_DEPTH = 1, 5
_NUDGE = 0.1


class Primitives(Struct):
    """What trees are made of, as operators receive it."""

    functions: Ints  # their nodes, those with the fewest arguments first
    terminals: Ints
    has_constants: bool
    lowest: float
    highest: float
    depth: int  # the limit

    @kernel
    def leaf_count(self) -> int:
        """All constants together count as one kind of leaf."""
        return len(self.terminals) + self.has_constants

    @kernel
    def leaf(self, run: Run, kind: int) -> int:
        if kind < len(self.terminals):
            return int(self.terminals[kind])
        value = self.lowest + fraction(run, Draw.FRACTION) * (self.highest - self.lowest)
        return constant(rounded(value, CONSTANT_DIGITS))

    @kernel
    def functions_within(self, arguments: int) -> int:
        """How many of the functions take no more than that many arguments."""
        count = len(self.functions)
        while count > 0 and arity(self.functions[count - 1]) > arguments:
            count -= 1
        return count


@kernel
def grow(nodes: Ints, run: Run, primitives: Primitives, depth: int, full: bool) -> int:
    """Write a random tree that fits in `nodes`, and return its size. It uses `run.scratch[0]`.

    A full tree has functions down to that depth. Otherwise any node below the root may be a leaf.
    """
    levels, waiting, size = run.scratch[0], 1, 0  # the levels of the nodes that are still to come
    levels[0] = 0
    while waiting:
        waiting -= 1
        level, room = levels[waiting], len(nodes) - size - waiting - 1
        functions = primitives.functions_within(room) if level < depth else 0
        leaves = 0 if functions and (full or level == 0) else primitives.leaf_count()
        kind = pick(run, Draw.VALUE, functions + leaves)
        if kind < functions:
            nodes[size] = primitives.functions[kind]
        else:
            nodes[size] = primitives.leaf(run, kind - functions)
        for _ in range(arity(nodes[size])):
            levels[waiting] = level + 1
            waiting += 1
        size += 1
    return size


@kernel
def ramped(nodes: Ints, run: Run, primitives: Primitives, least: int, most: int) -> None:
    depth = min(min(least, most) + run.rng.below(abs(most - least) + 1), primitives.depth)
    nodes[:] = 0
    grow(nodes, run, primitives, depth, run.rng.chance(0.5))


@kernel
def pick_node(run: Run, nodes: Ints, size: int, side: int, functions: float) -> int:
    """The position of a function with that chance, and otherwise of a leaf.

    With a negative chance, every node is equally likely.
    """
    position = run.rng.below(size)
    if functions >= 0 and size > 1:
        wants_function = run.rng.chance(functions)
        while (arity(nodes[position]) > 0) != wants_function:
            position = run.rng.below(size)
    if rarely(run.trace.on):
        return settle_whole(run, Draw.NODE, position, 0, size - 1, side, functions)
    return position


@kernel
def relabel(nodes: Ints, run: Run, primitives: Primitives) -> bool:
    """Give one node another symbol with as many arguments. Returns whether it has changed."""
    position = pick_node(run, nodes, size_of(nodes), 0, -1.0)
    node, arguments = nodes[position], arity(nodes[position])
    if arguments:
        first = primitives.functions_within(arguments - 1)
        alike = primitives.functions[first : primitives.functions_within(arguments)]
        if len(alike) > 1:
            other = pick(run, Draw.VALUE, len(alike) - 1)
            nodes[position] = alike[-1] if alike[other] == node else alike[other]
    elif is_constant(node):
        # Half of the draws keep a constant, which then takes a small step.
        kind = pick(run, Draw.VALUE, max(1, 2 * len(primitives.terminals)))
        if kind < len(primitives.terminals):
            nodes[position] = primitives.terminals[kind]
        else:
            step = _NUDGE * (abs(value_of(node)) or primitives.highest - primitives.lowest)
            moved = value_of(node) + step * quick_normal(run)
            nodes[position] = constant(rounded(moved, CONSTANT_DIGITS + 2))
    elif primitives.leaf_count() > 1:
        last = primitives.leaf_count() - 1
        kind = pick(run, Draw.VALUE, last)
        nodes[position] = primitives.leaf(run, last if primitives.terminals[kind] == node else kind)
    made = nodes[position]
    run.trace.detail(Detail.RELABELLED, position, made >> 32, made & 0xFFFFFFFF)
    return bool(made != node)


@kernel
def graft(
    genes: Ints, size: int, start: int, end: int, piece: Ints, run: Run, primitives: Primitives
) -> bool:
    """Put `piece` in place of a subtree, unless that would break a limit."""
    if size - (end - start) + len(piece) > len(genes):
        return False
    if start + len(piece) - 1 > primitives.depth:  # otherwise even a chain would fit
        stack = run.scratch[0]
        level = level_of(genes, start, stack)
        if level + len(piece) - 1 > primitives.depth and (
            level + depth_of(piece, 0, len(piece), stack) > primitives.depth
        ):
            return False
    splice(genes, size, start, end, piece)
    return True
