"""The encoding of trees."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from engine.compiler.kernels import Function, Hook, call, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats, IntMatrix, Ints
from engine.core.encoding import (
    Encoding,
    Flags,
    Genotype,
    Tables,
    on_row,
    stored_row,
    to_each_row,
)
from engine.core.random import Rng
from engine.core.run import Run
from engine.core.trace import NO_TRACE
from engine.encodings.trees import declaring, growing, matching, measuring, nodes
from engine.encodings.trees.tree import Tree, label_text
from engine.support.errors import InputError, suggestion
from engine.support.wording import count

MAX_SIZE = 2000
MAX_DEPTH = 100
SIZE, DEPTH = 64, 17
_LETTERS_IN_A_SENTENCE = 24


class OverLimit(InputError):
    """A tree is sound, but has too many nodes or levels."""


@dataclass(frozen=True, init=False, repr=False)
class Trees(Encoding):
    """Trees of `functions` and `terminals`, of at most `size` nodes and `depth` levels below the
    root. With `constants`, a lowest and a highest value, new leaves may be random numbers too.
    """

    functions: tuple[tuple[str, int], ...]
    """Each one's name and number of arguments."""
    terminals: tuple[str, ...]
    constants: tuple[float, float] | None
    depth: int

    name = "trees"
    operators: ClassVar[Mapping[str, Tables]] = {
        "recommended": {
            "population": {"kind": "multiset", "size": 200},
            "initialisation": {"name": "ramped-half-and-half", "most": 3},
            "selection": {"name": "tournament", "size": 4},
            "crossover": {"name": "subtree", "probability": 0.5, "functions": 0.7},
            "mutation": {"name": "any-move", "probability": 0.7},
            "replacement": {"name": "best"},
            "stop": {"evaluations": 500_000, "optimum": True},
        },
        "textbook": {
            "initialisation": {"name": "ramped-half-and-half"},
            "crossover": {"name": "subtree", "probability": 0.9},
            "mutation": {"name": "subtree", "probability": 0.0},
        },
    }
    gene_noun = "node"
    trait_noun = "subtree"
    is_aligned = False
    distance_label = "nodes changed"
    varies_in_size = True

    def __init__(
        self,
        functions: Mapping[str, declaring.Meaning] | Sequence[Callable[..., Any]],
        terminals: Sequence[str],
        constants: tuple[float, float] | None = None,
        size: int = SIZE,
        depth: int = DEPTH,
    ) -> None:
        for what, value, most in (("size", size, MAX_SIZE), ("depth", depth, MAX_DEPTH)):
            if not isinstance(value, int | np.integer) or not 1 <= value <= most:
                raise InputError(f"A tree's {what} is from 1 to {most:,}, not {value!r:.40}.")
        super().__init__(size)
        declared = declaring.functions_of(functions)
        vars(self).update(
            functions=tuple((name, arity) for name, (_, arity) in declared.items()),
            terminals=declaring.terminals_of(terminals, declared),
            constants=declaring.constants_of(constants),
            depth=int(depth),
            _callables={name: function for name, (function, _) in declared.items()},
        )

    def __repr__(self) -> str:
        parts = dict(self.functions), [*self.terminals], self.constants, self.length, self.depth
        return f"Trees({', '.join(map(repr, parts))})"

    @cached_property
    def symbols(self) -> dict[str, int]:
        """The node for each name. The terminals are numbered from 0, and then the functions."""
        arities = (*((name, 0) for name in self.terminals), *self.functions)
        return {name: nodes.symbol(at, arity) for at, (name, arity) in enumerate(arities)}

    @cached_property
    def _names(self) -> dict[int, str]:
        return {node: name for name, node in self.symbols.items()}

    # What a run needs.

    @property
    def view(self) -> Function:
        return stored_row

    def kernel_data(self) -> growing.Primitives:
        made, by_arity = growing.Primitives(), sorted(self.functions, key=lambda each: each[1])
        made.functions = np.array([self.symbols[name] for name, _ in by_arity], np.int64)
        made.terminals = np.array([self.symbols[name] for name in self.terminals], np.int64)
        made.has_constants, made.depth = self.constants is not None, self.depth
        made.lowest, made.highest = self.constants or (0.0, 0.0)
        return made

    def install(self, run: Run) -> None:
        values = self.kernel_data(), growing.LEAST_FIRST_DEPTH, growing.MOST_FIRST_DEPTH
        run.randomise = hook_of(on_row, growing.ramped, stored_row, values)
        holders = np.zeros((self.length, measuring.KINDS), np.int64)
        run.measure_diversity = hook_of(measuring.diversity, holders)

    def install_distance(self, run: Run) -> None:
        run.measure_distances = hook_of(to_each_row, measuring.changed_share, stored_row, ())

    def install_move(self, run: Run) -> None:
        run.move = hook_of(on_row, growing.relabel, stored_row, (self.kernel_data(),))

    def sizes_hook(self, into: Floats) -> Hook:
        return hook_of(measuring.sizes, into)

    # Which genotypes there are.

    @classmethod
    def example(cls, length: int) -> Self:
        return cls({"+": 2, "-": 2, "*": 2, "sin": 1, "cos": 1}, ["x", "y"], (-1, 1), length)

    def resized(self, length: int) -> Self:
        callables = vars(self)["_callables"]
        functions = {name: (callables[name], arity) for name, arity in self.functions}
        return type(self)(functions, self.terminals, self.constants, length, self.depth)

    @classmethod
    def of_description(cls, fields: Mapping[str, Any]) -> Self:
        rest = fields["terminals"], fields["constants"], fields["length"], fields["depth"]
        return cls(dict(fields["functions"]), *rest)

    @cached_property
    def bounds(self) -> tuple[Ints, Ints]:
        """A node is no number on a scale, so these are only the range of the symbols."""
        return np.zeros(self.length, np.int64), np.full(self.length, max(self._names))

    def flaw(self, genes: NDArray[Any]) -> str | None:
        levels, words = [0], genes.tolist()  # the levels of the nodes that are still to come
        for position, node in enumerate(words):
            if not levels:
                return "it has nodes after its end" if any(words[position:]) else None
            if node == 0:
                break
            if not (node in self._names or (self.constants and _is_a_constant(node))):
                return f"node {position} is none of its functions and terminals"
            if (level := levels.pop()) > self.depth:
                return f"it is deeper than the limit of {self.depth}"
            levels += [level + 1] * nodes.arity(node)
        return "a function lacks an argument" if levels else None

    def are_valid(self, words: IntMatrix) -> Flags:
        rows = words.reshape(-1, self.length)
        return np.array([not self.flaw(row) for row in rows], bool).reshape(words.shape[:-1])

    def random(self, count: int, rng: np.random.Generator) -> IntMatrix:
        depths = rng.integers(growing.LEAST_FIRST_DEPTH, growing.MOST_FIRST_DEPTH, count)
        rows = [self._random_row(rng, depth, rng.random() < 0.5) for depth in depths.tolist()]
        return np.array(rows, np.int64).reshape(count, self.length)

    def extremes(self) -> IntMatrix:
        """A single leaf, and a tree as large as the limits allow."""
        rng = np.random.default_rng(0)
        return np.stack([self._random_row(rng, depth, True) for depth in (0, self.depth)])

    def unlike_pair(self, rng: np.random.Generator) -> IntMatrix:
        rows = [self._random_row(rng, 3, True) for _ in range(20)]
        return np.stack((rows[0], next((r for r in rows if (r != rows[0]).any()), rows[0])))

    def _random_row(self, rng: np.random.Generator, depth: int, full: bool) -> Ints:
        run, row = Run(), np.zeros(self.length, np.int64)
        run.rng, run.trace = Rng(int(rng.integers(2**62))), NO_TRACE
        run.scratch = np.zeros((1, self.length + 1), np.int64)
        depth = min(depth, self.depth)
        call(hook_of(_grow_into, row, self.kernel_data(), depth, bool(full)), run)
        return row

    # Stored rows as trees and as text.

    def in_use(self, words: Ints) -> Flags:
        return np.asarray(words != 0)

    def label_of(self, node: int) -> str | float:
        return nodes.value_of(node) if nodes.is_constant(node) else self._names.get(node, "?")

    def decode(self, words: Ints) -> Tree:
        stack, callables = list[Tree](), vars(self)["_callables"]
        for node in words[words != 0][::-1].tolist():
            label, children = self.label_of(node), [stack.pop() for _ in range(nodes.arity(node))]
            stack.append(Tree(label, tuple(children), callables.get(label)))
        return stack[0]

    def decode_rows(self, words: IntMatrix) -> list[Tree]:
        return [*map(self.decode, words)]

    def decode_batch(self, words: IntMatrix) -> list[Tree]:
        return self.decode_rows(words)

    def plain(self, words: Ints) -> str:
        return self.text(words)

    def text(self, words: Ints) -> str:
        return self.decode(words).text()

    def gene_text(self, gene: float, digits: int = 3) -> str:
        return label_text(self.label_of(int(gene)), digits)

    def gene_texts(self, words: Ints, digits: int = 3) -> list[str]:
        return [self.gene_text(node, digits) for node in words[words != 0].tolist()]

    def short_text(self, words: Ints) -> str:
        if np.count_nonzero(words) > _LETTERS_IN_A_SENTENCE // 2:
            return ""
        text = self.decode(words).text(growing.CONSTANT_DIGITS)
        return text if len(text) <= _LETTERS_IN_A_SENTENCE else ""

    @property
    def widest_gene_text(self) -> str:
        return max(self.symbols, key=len)

    def parse(self, genotype: Genotype | Tree) -> Ints:
        """A stored row from a `Tree` or its text."""
        try:
            if not isinstance(genotype, str | Tree):
                raise InputError("it must be a tree, or the text of one")
            tree = Tree.parse(genotype) if isinstance(genotype, str) else genotype
            words = [*map(self._node_for, tree)]
            if len(words) > self.length:
                raise OverLimit(f"it has {len(words):,} nodes, and the limit is {self.length:,}")
            row = np.array(words + [0] * (self.length - len(words)), np.int64)
            if flaw := self.flaw(row):  # Its nodes are sound, so only its depth can be wrong.
                raise OverLimit(flaw)
        except InputError as error:
            cause = str(error).removesuffix(".")
            raise type(error)(f"{str(genotype)[:80]!r} is not a genotype: {cause}.") from None
        return row

    def _node_for(self, tree: Tree) -> int:
        label = tree.label
        if not isinstance(label, str):
            if not self.constants or tree.children or not math.isfinite(label):
                raise InputError(f"it cannot hold the constant {label:g}")
            return nodes.constant(float(label))
        if label not in self.symbols:
            raise InputError(f"{label[:40]} is unknown. {suggestion(label[:40], self.symbols)}")
        if (wanted := nodes.arity(self.symbols[label])) != len(tree.children):
            raise InputError(f"{label} takes {count(wanted, 'argument')}")
        return self.symbols[label]

    # Comparing genotypes.

    def shades(self, words: IntMatrix) -> NDArray[Any]:
        return np.asarray(words != 0, float)

    def differing(self, first: IntMatrix, second: IntMatrix) -> Flags:
        """The nodes of `second` that lie between the start and the end that it shares."""
        first, second = np.broadcast_arrays(first, second)
        places, size = np.arange(self.length), np.count_nonzero(second, axis=-1, keepdims=True)
        shifted = places - size + np.count_nonzero(first, axis=-1, keepdims=True)
        from_end = np.take_along_axis(first, shifted.clip(0, self.length - 1), -1)
        after_start = np.logical_or.accumulate(first != second, axis=-1)
        # What the start has taken of `first` cannot be part of the shared end too.
        is_taken = shifted < np.count_nonzero(~after_start, axis=-1, keepdims=True)
        unlike = ((from_end != second) | is_taken) & (places < size)
        before_end = np.logical_or.accumulate(unlike[..., ::-1], axis=-1)[..., ::-1]
        # Where nodes were only taken away, the one that now stands in their place is marked.
        at_start = np.diff(after_start, axis=-1, prepend=False)
        return np.asarray((after_start & before_end) | at_start)

    def shared_traits(self, words: Ints, other: Ints) -> Flags:
        """The trait at a position is the subtree that begins there, which may stand anywhere."""
        return self.positions_in(words, other) >= 0

    def positions_in(self, words: Ints, other: Ints) -> Ints:
        """It is -1 for a subtree that the other lacks."""
        return matching.sources_of(words, [other])[1]

    def trait_text(self, words: Ints, position: int) -> str:
        text = self.decode(words[position : nodes.end_of(words, position)]).text(4)
        return f"The subtree {text if len(text) <= 60 else text[:59] + '…'}"


@kernel
def _grow_into(run: Run, row: Ints, primitives: growing.Primitives, depth: int, full: bool) -> None:
    growing.grow(row, run, primitives, depth, full)


def _is_a_constant(node: int) -> bool:
    return nodes.is_constant(node) and nodes.constant(nodes.value_of(node)) == node
